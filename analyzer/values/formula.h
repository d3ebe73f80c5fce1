/* A term as a function of one of its parts, laid out to be worked out for many numbers. */
#ifndef WL_VALUES_FORMULA_H
#define WL_VALUES_FORMULA_H

#include "analyzer/values/terms.h"

/* A division by a constant through its reciprocal takes 20. */
enum {
	WL_MOST_FORMULA_STEPS = 48
};

struct wl_formula {
	struct wl_formula_step {
		const struct wl_term *term;
		uint8_t subject, a, b;	/* earlier steps */
	} steps[WL_MOST_FORMULA_STEPS]; /* the first is the given part, and the last the whole */
	unsigned count;
};

/* False if `term` depends on anything but `given`, or takes too many steps. */
bool wl_formula_of(const struct wl_term *term, const struct wl_term *given,
		   struct wl_formula *formula);
uint32_t wl_formula_value(const struct wl_formula *formula, uint32_t number);

#endif
