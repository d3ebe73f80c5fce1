/* The table by rule that ends the text report. */
#ifndef WL_LIB_REPORT_TALLY_H
#define WL_LIB_REPORT_TALLY_H

#include "analyzer/base/text.h"
#include "include/wavelint.h"

/* All zeros is an empty one. */
struct wl_tally {
	struct wl_tally_row *rows;
	size_t count;
};

/*
 * `function` and `file` number the finding's function and file, from 1, and never go down. False if
 * there is no memory.
 */
bool wl_tally_add(struct wl_tally *tally, const struct wl_finding *finding, uint64_t function,
		  uint64_t file);
/* Writes the table, unless it is empty, and frees it. */
void wl_tally_finish(struct wl_tally *tally, struct wl_text *text);

#endif
