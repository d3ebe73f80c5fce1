/*
 * Scheduling barriers, and the regions that they leave. They have no bytes and take no cycles, and
 * survive only as comments in a compiler's assembly.
 */
#ifndef WL_SCHED_BARRIERS_BARRIERS_H
#define WL_SCHED_BARRIERS_BARRIERS_H

#include "analyzer/load/source.h"
#include "sched/model/schedule.h"

/* The bits of a barrier's mask, from LLVM's AMDGPUIGroupLP.cpp. */
enum wl_mask_bit {
	WL_MASK_ALU = 0x1,
	WL_MASK_VALU = 0x2,
	WL_MASK_SALU = 0x4,
	WL_MASK_MFMA = 0x8,
	WL_MASK_VMEM = 0x10,
	WL_MASK_VMEM_READ = 0x20,
	WL_MASK_VMEM_WRITE = 0x40,
	WL_MASK_DS = 0x80,
	WL_MASK_DS_READ = 0x100,
	WL_MASK_DS_WRITE = 0x200,
	WL_MASK_TRANS = 0x400,
	WL_MASK_BITS = 11,
};

struct wl_barrier {
	const struct wl_comment *comment;
	uint32_t inst; /* that follows it; may be inst_count */
	/* Of a sched_barrier: stall cycles that what it holds back could have filled. */
	uint32_t cost;
};

enum wl_verdict {
	WL_CONSISTENT, /* the code has the groups in that order, if only by luck */
	WL_TOO_FEW,    /* it has, as far as there are instructions to fill them */
	WL_DEPARTS,
};

/* The sched_group_barriers with one SyncID between two full fences or ends of a block. */
struct wl_pipeline {
	const struct wl_comment *const *groups;
	uint32_t group_count;
	uint32_t first, end; /* instructions */
	enum wl_verdict verdict;
	uint32_t group;	    /* unless consistent: the first that is not met, from 0 */
	uint32_t found;	    /* how many instructions that group got */
	uint32_t departure; /* WL_DEPARTS: the instruction that stands in its place, or WL_NONE */
};

/* A part of a block with no s_barrier, sched_barrier or wave barrier inside. */
struct wl_region {
	uint32_t first, end;
};

struct wl_barriers {
	bool recorded;			     /* false for a binary */
	WL_LIST(struct wl_barrier) barriers; /* by address */
	WL_LIST(struct wl_pipeline) pipelines;
	WL_LIST(struct wl_region) regions; /* by address; they cover every instruction */
};

struct wl_barriers wl_find_barriers(struct wl_arena *arena, const struct wl_schedule *schedule);

/* The mask bits that select the instruction. None for what is added after scheduling. */
unsigned wl_mask_of(const struct wl_schedule *schedule, uint32_t inst);

const char *wl_mask_bit_name(unsigned bit); /* below WL_MASK_BITS */
const char *wl_barrier_name(enum wl_comment_kind kind);
const char *wl_strategy_name(uint32_t strategy); /* of an iglp_opt */
const char *wl_verdict_name(enum wl_verdict verdict);

#endif
