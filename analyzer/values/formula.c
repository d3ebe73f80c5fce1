#include "analyzer/values/formula.h"

static bool add_step(struct wl_formula *formula, const struct wl_term *term, unsigned depth,
		     uint8_t *place)
{
	for (*place = 0; *place < formula->count; ++*place)
		if (formula->steps[*place].term == term)
			return true;
	struct wl_formula_step step = { .term = term };
	if (term->kind == WL_TERM_ATOM || depth == WL_MOST_FORMULA_STEPS ||
	    (term->subject && !add_step(formula, term->subject, depth + 1, &step.subject)) ||
	    (term->a && !(add_step(formula, term->a, depth + 1, &step.a) &&
			  add_step(formula, term->b, depth + 1, &step.b))) ||
	    formula->count == WL_MOST_FORMULA_STEPS)
		return false;
	*place = (uint8_t)formula->count;
	formula->steps[formula->count++] = step;
	return true;
}

bool wl_formula_of(const struct wl_term *term, const struct wl_term *given,
		   struct wl_formula *formula)
{
	uint8_t place = 0;
	formula->steps[0].term = given;
	formula->count = 1;
	return term->atoms == given->atoms && add_step(formula, term, 0, &place);
}

uint32_t wl_formula_value(const struct wl_formula *formula, uint32_t number)
{
	uint32_t values[WL_MOST_FORMULA_STEPS] = { number };
	for (unsigned n = 1; n < formula->count; n++) {
		const struct wl_formula_step *step = &formula->steps[n];
		const struct wl_term *term = step->term;
		if (term->kind == WL_TERM_CONSTANT)
			values[n] = (uint32_t)term->number;
		else if (term->kind == WL_TERM_CHOICE)
			values[n] = values[wl_interval_holds(term->interval, values[step->subject])
						   ? step->a
						   : step->b];
		else
			values[n] = wl_fold(term->op, values[step->a], values[step->b]);
	}
	return values[formula->count - 1];
}
