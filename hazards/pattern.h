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

enum {
	WL_LANE_WIDTH = 64
};

#endif
