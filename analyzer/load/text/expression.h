/* The arithmetic that counts in assembly text are written with. */
#ifndef WL_LOAD_TEXT_EXPRESSION_H
#define WL_LOAD_TEXT_EXPRESSION_H

#include "analyzer/base/bytes.h"

struct wl_symbols {
	/* False if the symbol's value is not known. */
	bool (*value_of)(const void *context, struct wl_bytes name, uint64_t *value);
	const void *context;
};

/*
 * Of numbers, symbols, parentheses and + - * / % << >>, up to the end of `text` or a comma. False
 * for anything else, and if any part is negative or too large.
 */
bool wl_evaluate(struct wl_bytes text, struct wl_symbols symbols, uint64_t *value);

#endif
