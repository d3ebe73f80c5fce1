/* Instructions and data as statements, with labels for the distances and relocations in them. */
#ifndef WL_LIB_DISASM_STATEMENTS_H
#define WL_LIB_DISASM_STATEMENTS_H

#include "lib/disasm/labels.h"
#include "lib/disasm/trial.h"

enum {
	WL_SHORTEST_FILL = 8 /* equal words */
};

struct wl_statement_writer {
	struct wl_text *text;
	const struct wl_labels *labels;
	const struct wl_trial *trial;
	uint64_t numeric_distances; /* that would not follow an edit */
	uint64_t unlinkable;	    /* of those, the ones between sections */
};

void wl_put_inst_statement(struct wl_statement_writer *writer, const struct wl_inst *inst,
			   struct wl_position at);
/* `bytes.data` is null for zeros. */
void wl_put_data_statements(struct wl_statement_writer *writer, struct wl_bytes bytes,
			    struct wl_position at);
/* Without regard to relocations. */
void wl_put_numbers(struct wl_text *text, struct wl_bytes bytes);
/* How many words at the start are alike. `bytes` has at least one. */
size_t wl_equal_words(struct wl_bytes bytes);

#endif
