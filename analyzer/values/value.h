/*
 * What is known of one 32-bit register, in every work-item of a workgroup.
 *
 * LDS addresses are mostly functions of the work-item id, with shifts, masks, padding and xor
 * swizzles that no range describes. So a value holds the number itself for each work-item, and a
 * range only for what it cannot know. A null pointer is a value of which nothing is known.
 */
#ifndef WL_VALUES_VALUE_H
#define WL_VALUES_VALUE_H

#include "analyzer/base/arena.h"
#include "analyzer/isa/operator.h"

enum {
	WL_MAX_WORK_ITEMS = 1024,
	WL_MAX_WAVES = 32,
};

struct wl_workgroup {
	struct wl_arena *arena;
	unsigned lanes, waves;
	struct wl_value_memory *memory; /* may outlive the arena; see memory.h */
};

/* With a memory of its own, of so many slots. */
struct wl_workgroup wl_workgroup_new(struct wl_arena *arena, unsigned lanes, unsigned waves,
				     unsigned remembered);

/* Spreads keys over the slots of a cache. */
static inline unsigned wl_slot(uint64_t key, unsigned slots)
{
	return (unsigned)((key * UINT64_C(0x9e3779b97f4a7c15) >> 32) * slots >> 32);
}

/* What a table's entries depend on. With both, the lanes of one wave lie together. */
enum {
	WL_BY_LANE = 1 << 0,
	WL_BY_WAVE = 1 << 1,
};

/* Modulo 2^32: table[work-item] + offset + the symbol + stride * k, for some k from 0 to steps. */
struct wl_value {
	const uint32_t *table; /* null for all zeros */
	/* If not null, sharper than the stride: the value is table[i] | some bits of loose[i]. */
	const uint32_t *loose;
	uint64_t symbol; /* if not 0, an unknown number that one wave sees the same at all times */
	uint32_t offset, stride, steps;
	unsigned shape; /* of both tables */
};

static inline unsigned wl_table_index(const struct wl_workgroup *group, unsigned shape,
				      unsigned wave, unsigned lane)
{
	if (shape & WL_BY_LANE)
		return shape & WL_BY_WAVE ? wave * group->lanes + lane : lane;
	return shape ? wave : 0;
}

/* The known part of the value in one work-item: all of it, if it is exact. */
static inline uint32_t wl_value_at(const struct wl_workgroup *group, const struct wl_value *value,
				   unsigned wave, unsigned lane)
{
	if (!value->table)
		return value->offset;
	return value->offset + value->table[wl_table_index(group, value->shape, wave, lane)];
}

static inline bool wl_is_exact(const struct wl_value *value)
{
	return value && !value->steps && !value->symbol;
}

static inline bool wl_is_constant(const struct wl_value *value)
{
	return wl_is_exact(value) && !value->table;
}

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
