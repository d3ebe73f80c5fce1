/* The table by rule that ends the text report. */
#ifndef WL_LIB_REPORT_TALLY_H
#define WL_LIB_REPORT_TALLY_H

#include "lib/patterns.h"

/* All zeros is an empty one. */
struct wl_tally {
	struct wl_tally_row *rows;
	size_t count;
};

/* It uses the words only of a finding that is its pattern's example. False without memory. */
bool wl_tally_add(struct wl_tally *tally, const struct wl_reported *reported);
/* Writes the table, unless it is empty, and frees it. */
void wl_tally_finish(struct wl_tally *tally, struct wl_text *text);

#endif
