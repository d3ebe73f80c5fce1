/* A scheduling barrier, and the classes of instructions that its mask names. */
#ifndef WL_SCHED_BARRIERS_MASK_H
#define WL_SCHED_BARRIERS_MASK_H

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

/* The mask bits that select the instruction. None for what is added after scheduling. */
unsigned wl_mask_of(const struct wl_schedule *schedule, uint32_t inst);

const char *wl_mask_bit_name(unsigned bit); /* below WL_MASK_BITS */

#endif
