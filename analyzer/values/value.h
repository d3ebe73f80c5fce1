/* Arithmetic on the values of workgroup.h. */
#ifndef WL_VALUES_VALUE_H
#define WL_VALUES_VALUE_H

#include "analyzer/isa/operator.h"
#include "analyzer/values/workgroup.h"

/* With a memory of its own, of so many slots. */
struct wl_workgroup wl_workgroup_new(struct wl_arena *arena, unsigned lanes, unsigned waves,
				     unsigned remembered);

const struct wl_value *wl_constant_value(const struct wl_workgroup *group, uint32_t bits);
const struct wl_value *wl_symbol_value(const struct wl_workgroup *group, uint64_t symbol);
/* Some number from 0 to `most`. */
const struct wl_value *wl_range_value(const struct wl_workgroup *group, uint32_t most);
/* Any number that leaves the same remainder as `number`. The modulus is a power of two. */
const struct wl_value *wl_remainder_value(const struct wl_workgroup *group, uint32_t number,
					  uint32_t modulus);
/* Copies `entries`, and drops what they do not depend on. */
const struct wl_value *wl_table_value(const struct wl_workgroup *group, unsigned shape,
				      const uint32_t *entries);

const struct wl_value *wl_combine(const struct wl_workgroup *group, enum wl_operator op,
				  const struct wl_value *a, const struct wl_value *b);
/* `a` in the work-items where `condition` is not zero, and `b` in the others. */
const struct wl_value *wl_choose(const struct wl_workgroup *group, const struct wl_value *condition,
				 const struct wl_value *a, const struct wl_value *b);
/* A value that covers both. */
const struct wl_value *wl_either(const struct wl_workgroup *group, const struct wl_value *a,
				 const struct wl_value *b);
bool wl_same_contents(const struct wl_workgroup *group, const struct wl_value *a,
		      const struct wl_value *b, uint32_t waves);

/* Whether the two say the same of every wave that has its bit in `waves`. */
static inline bool wl_same_value(const struct wl_workgroup *group, const struct wl_value *a,
				 const struct wl_value *b, uint32_t waves)
{
	return a == b || !waves || (a && b && wl_same_contents(group, a, b, waves));
}

/* The bits that must be set in one work-item, and those that may be. */
struct wl_known_bits {
	uint32_t must, may;
};
struct wl_known_bits wl_bits_at(const struct wl_workgroup *group, const struct wl_value *value,
				unsigned wave, unsigned lane);

#endif
