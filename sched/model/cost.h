/* What one instruction asks of the wave and of the SIMD, before any stall. */
#ifndef WL_SCHED_MODEL_COST_H
#define WL_SCHED_MODEL_COST_H

#include "analyzer/flow/code.h"
#include "sched/model/model.h"

/* The classes of the instruction mix. */
enum wl_issue_kind {
	WL_KIND_VALU,
	WL_KIND_PACKED,
	WL_KIND_F64,
	WL_KIND_TRANS,
	WL_KIND_DOT,
	WL_KIND_MAI,
	WL_KIND_WMMA,
	WL_KIND_SALU,
	WL_KIND_LDS,
	WL_KIND_VMEM,
	WL_KIND_SMEM,
	WL_KIND_WAIT,
	WL_KIND_NOP,
	WL_KIND_DELAY, /* s_delay_alu */
	WL_KIND_BRANCH,
	WL_KIND_BARRIER,
	WL_KIND_OTHER,
	WL_KIND_COUNT,
};

/* What the waves of a SIMD share. */
enum wl_unit {
	WL_UNIT_MATRIX,
	WL_UNIT_VALU,
	WL_UNIT_TRANS, /* RDNA only; elsewhere TRANS runs in the VALU */
	WL_UNIT_SALU,  /* SMEM issues there too */
	WL_UNIT_LDS,
	WL_UNIT_VMEM,
	WL_UNIT_COUNT,
	WL_NO_UNIT = WL_UNIT_COUNT,
};

struct wl_cost {
	uint8_t kind;	    /* enum wl_issue_kind */
	uint8_t unit;	    /* enum wl_unit */
	uint8_t issue;	    /* until the wave can go on */
	uint8_t valu;	    /* for which TRANS or a matrix instruction also blocks the VALU */
	uint16_t busy;	    /* for which it keeps its unit */
	uint16_t latency;   /* until its result; of a nop, sleep or barrier, how long it idles */
	uint16_t counters;  /* bits of the wl_counters that count it */
	uint8_t memory_gap; /* until an LDS or VMEM instruction may follow */
	uint8_t bank_ways;  /* of an LDS access whose bank conflicts are known; else 0 */
	bool avoids_matrix; /* it cannot run beneath a matrix instruction */
};

/* The model for one function, with the user's latencies. */
struct wl_timing {
	const struct wl_code *code;
	const struct wl_model *model;
	uint16_t latency[WL_LATENCY_COUNT];
};

struct wl_cost wl_cost_of(const struct wl_timing *timing, const struct wl_inst *inst);

static inline bool wl_is_vector_kind(enum wl_issue_kind kind)
{
	return kind <= WL_KIND_WMMA;
}

/* In lower case, as the reports have them. */
const char *wl_kind_name(enum wl_issue_kind kind);
const char *wl_unit_name(enum wl_unit unit);

#endif
