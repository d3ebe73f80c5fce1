/* How a rule row says which instructions it is about. */
#ifndef WL_HAZARDS_PATTERN_H
#define WL_HAZARDS_PATTERN_H

#include "analyzer/isa/operands.h"

/* Operands, by role and direction, as bits. */
#define WL_USE(role) (UINT64_C(1) << (role))
#define WL_DEF(role) (UINT64_C(1) << (32 + (role)))
#define WL_READS UINT64_C(0xffffffff)
#define WL_WRITES (WL_READS << 32)

/* Scalar results that several rules single out. */
enum wl_special_write {
	WL_WRITES_M0 = 1,
	WL_WRITES_EXEC = 2,
	WL_WRITES_VCC = 4,
	WL_WRITES_HALF_OF_VCC = 8
};

/* An instruction matches if it meets every part that is filled in. */
struct wl_pattern {
	/* It has one of the classes `any`, or is one of `ops`. */
	uint64_t any;
	uint16_t ops[6];
	uint64_t all, none;
	unsigned writes; /* one of these wl_special_write bits */
	/* In a rule about a pair: the operands through which the two meet. */
	uint64_t operands;
};

/* Each engine numbers its active rows, and a lane holds one bit for each. */
enum wl_lane {
	WL_STATES_FIRST,
	WL_STATES_SECOND,
	WL_SLOTS_FIRST,
	WL_SLOTS_SECOND,
	WL_EVENT_FIRST,
	WL_EVENT_SECOND,
	WL_ERRATUM,
	WL_LANE_COUNT,
};

/* A bit for each row of a lane. */
__extension__ typedef unsigned __int128 wl_rows;

enum {
	WL_LANE_WIDTH = 128,
	WL_MOST_TABLE_ROWS = 16
};

/*
 * Defines a table of rows. Together with WL_ASSERT_LANE_HOLDS(), which an engine applies to its
 * list of tables, this stops the build before a row could be left without a bit.
 */
#define WL_DEFINE_ROWS(name, rows)                                                                 \
	_Static_assert(WL_COUNT_OF(rows) <= WL_MOST_TABLE_ROWS, "split this table");               \
	const struct wl_rule_table name = WL_RULE_TABLE(rows)
#define WL_ASSERT_LANE_HOLDS(tables)                                                               \
	_Static_assert(WL_COUNT_OF(tables) * WL_MOST_TABLE_ROWS <= WL_LANE_WIDTH, "too many "      \
										  "tables")

static inline wl_rows wl_row_bit(unsigned row)
{
	return (wl_rows)1 << row;
}

/* The lowest row, which is then taken out. */
static inline unsigned wl_take_row(wl_rows *rows)
{
	uint64_t low = (uint64_t)*rows;
	int row = low ? __builtin_ctzll(low) : 64 + __builtin_ctzll((uint64_t)(*rows >> 64));
	*rows &= *rows - 1;
	return (unsigned)row;
}

#endif
