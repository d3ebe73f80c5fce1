/*
 * What is known of one 32-bit register, in every work-item of a workgroup.
 *
 * LDS addresses are mostly functions of the work-item id, with shifts, masks, padding and xor
 * swizzles that no range describes. So a value holds the number itself for each work-item, and a
 * range only for what it cannot know. A null pointer is a value of which nothing is known.
 */
#ifndef WL_VALUES_WORKGROUP_H
#define WL_VALUES_WORKGROUP_H

#include <stdint.h>

#include "analyzer/base/arena.h"
#include "analyzer/load/kernel.h"

enum {
	WL_MAX_WAVES = WL_MOST_WORK_ITEMS / 32,
};

struct wl_workgroup {
	struct wl_arena *arena;
	unsigned lanes, waves;
	struct wl_value_memory *memory; /* may outlive the arena; see memory.h */
};

/* A bit for each of the first `count` waves, of which there is at least one. */
static inline uint32_t wl_first_waves(unsigned count)
{
	return UINT32_MAX >> (WL_MAX_WAVES - count);
}

/* Spreads keys over the slots of a cache. */
static inline unsigned wl_slot(uint64_t key, unsigned slots)
{
	return (unsigned)((uint64_t)wl_hash(key, 32) * slots >> 32);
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

#endif
