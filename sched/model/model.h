/* The timing of each family of processors, as data. All figures are shader clock cycles. */
#ifndef WL_SCHED_MODEL_MODEL_H
#define WL_SCHED_MODEL_MODEL_H

#include "analyzer/isa/target.h"

/* Vector ALU operations that share their timing. */
enum wl_alu_class {
	WL_ALU_PLAIN, /* 32-bit and packed operations, DOT, and a VOPD pair */
	WL_ALU_CONVERT,
	WL_ALU_MULTIPLY, /* 32-bit integers */
	WL_ALU_SHIFT64,
	WL_ALU_TWO_PASS, /* lane swaps, and some that merge a 16-bit result */
	WL_ALU_TRANS,
	WL_ALU_F64,
	WL_ALU_TRANS_F64,
	WL_ALU_CLASS_COUNT,
};

/* What the code cannot tell: from a request's issue until a wait for it can end. */
enum wl_latency {
	WL_VMEM_LATENCY,
	WL_LDS_LATENCY, /* of one dword */
	WL_SMEM_LATENCY,
	WL_BARRIER_LATENCY, /* the wait for the workgroup's waves on the other SIMDs */
	WL_LATENCY_COUNT,
};

enum {
	WL_MAX_LATENCY = 10000,
	WL_SCRATCH_LATENCY = 180, /* a reload hits in the cache, as on gfx942 [hk] */
	WL_BARRIER_IN_STEP = 4,	  /* between waves that have used no memory, as on gfx942 [hk] */
};

/* How a wave issues. There is one of these for GCN and CDNA, and one for RDNA. */
struct wl_issue_model {
	uint8_t slot; /* between two instructions of one wave */
	/* Whether a result takes longer than its instruction keeps the unit, as on RDNA. */
	bool exposes_latency;
	uint8_t taken_branch;
	uint8_t valu_to_memory;	  /* on RDNA, only if they share a register */
	uint8_t valu_to_scalar;	  /* after an SGPR result; on RDNA, only where a wait asks */
	uint8_t scalar_latency;	  /* these three matter only if latency is exposed */
	uint8_t scalar_to_branch; /* also what a wait for a scalar result takes */
	uint8_t memory_to_wait;	  /* the least, even if the wait is satisfied */
};

struct wl_model {
	unsigned archs;
	const char *compared; /* what it has been compared with on hardware, or null */
	const struct wl_issue_model *issue;

	uint8_t interval[WL_ALU_CLASS_COUNT]; /* for which the unit is busy; wave32 on RDNA */
	const uint8_t *alu_latency;	      /* by class; null where it equals the interval */

	uint8_t valu_under_matrix;   /* when VALU may follow a matrix instruction; 0 for its end */
	uint8_t packed_after_matrix; /* packed f32 starts this long after its end */
	uint8_t matrix_queue;	     /* how far issue may run ahead of the matrix pipe */
	bool slow_unaligned_fetch;   /* of 8-byte instructions at an address of 4 modulo 8 */

	uint16_t latency[WL_LATENCY_COUNT];
	uint8_t lds_b128_latency; /* beyond that of one dword */
	uint8_t lds_banks;
	/* Bytes a cycle that fall to one SIMD when all that share the path are busy. */
	uint8_t lds_bandwidth, vmem_bandwidth;
	/* How many cycles of requests can wait for the unit before issue stalls. */
	uint16_t lds_read_queue, lds_write_queue, vmem_queue;
};

/* A generic processor has the model of its oldest member. */
const struct wl_model *wl_model_of(const struct wl_processor *processor);
/* What the model has been compared with on this processor, or null. */
const char *wl_compared_with(const struct wl_processor *processor);

#endif
