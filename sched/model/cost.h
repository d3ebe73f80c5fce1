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

/* Instructions that wait for the same thing to be free. */
enum wl_port {
	WL_NO_PORT,
	WL_PORT_VALU,
	WL_PORT_PACKED, /* packed f32, which cannot run beneath a matrix instruction */
	WL_PORT_TRANS,
	WL_PORT_MATRIX,
	WL_PORT_SALU,
	WL_PORT_LDS_READ,
	WL_PORT_LDS_WRITE,
	WL_PORT_VMEM,
	WL_PORT_COUNT,
};

struct wl_cost {
	uint8_t kind;		/* enum wl_issue_kind */
	uint8_t unit;		/* enum wl_unit */
	uint8_t port;		/* enum wl_port */
	uint8_t issue;		/* until the wave can go on */
	uint16_t busy;		/* for which it keeps its unit */
	uint16_t latency;	/* until its result; of a nop, sleep or call, how long it idles */
	uint32_t queues;	/* bits of the wl_queues that it takes a place in */
	uint32_t amount;	/* of the work that its unit does: see wl_work */
	uint16_t awaits;	/* of a wait: bits of the wl_counters for memory that it names */
	uint8_t valu;		/* for which TRANS or a matrix instruction also blocks the VALU */
	uint8_t memory_gap;	/* until an LDS or VMEM instruction may follow */
	uint8_t bank_ways;	/* of an LDS access whose bank conflicts are known; else 0 */
	uint8_t address_cycles; /* of an LDS write: the part of `busy` that no conflict repeats */
	bool stores : 1;
	bool writes_sgpr : 1;
	bool sets_priority : 1;
	/* It issues before its sources are ready, and holds up other waves. */
	bool waits_in_alu : 1;
	/* Of a matrix instruction: how often the best rate for its types is halved. */
	unsigned halvings : 2;
};

/* The model for one function, with the user's latencies. */
struct wl_timing {
	const struct wl_code *code;
	const struct wl_model *model;
	uint16_t latency[WL_LATENCY_COUNT];
	uint16_t scratch_latency;
	uint16_t barrier_in_step; /* a barrier's latency if no memory was used since the last */
};

struct wl_cost wl_cost_of(const struct wl_timing *timing, const struct wl_inst *inst);

/* Whether it reads or writes the wave's private memory. */
bool wl_is_scratch(const struct wl_code *code, const struct wl_inst *inst);

static inline bool wl_is_vector_kind(enum wl_issue_kind kind)
{
	return kind <= WL_KIND_WMMA;
}

/* In lower case, as the reports have them. */
const char *wl_kind_name(enum wl_issue_kind kind);
const char *wl_unit_name(enum wl_unit unit);

#endif
