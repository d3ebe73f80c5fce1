/* Questions about the registers of a decoded instruction. */
#ifndef WL_ISA_OPERANDS_H
#define WL_ISA_OPERANDS_H

#include <string.h>

#include "analyzer/isa/inst.h"

static inline bool wl_writes(const struct wl_inst *inst, unsigned reg, unsigned count)
{
	WL_FOR_DEFS(def, inst)
		if (wl_overlaps(def, reg, count))
			return true;
	return false;
}

/* Only listed sources count; see WL_READS_EXEC. */
static inline bool wl_reads(const struct wl_inst *inst, unsigned reg, unsigned count)
{
	WL_FOR_USES(use, inst)
		if (wl_overlaps(use, reg, count))
			return true;
	return false;
}

/* False if no operand has any of those registers. It is true a little too often, and quick. */
static inline bool wl_may_touch(const struct wl_inst *inst, unsigned reg, unsigned count)
{
	typedef uint32_t packed __attribute__((vector_size(WL_USUAL_OPERANDS * sizeof(uint32_t))));
	typedef int32_t numbers __attribute__((vector_size(sizeof(packed))));
	typedef uint64_t halves __attribute__((vector_size(sizeof(packed))));
	packed operands;
	memcpy(&operands, inst->operands, sizeof(operands));
	numbers first = (numbers)(operands >> WL_REG_SHIFT);
	numbers end = first + (numbers)(operands >> WL_COUNT_SHIFT & 63);
	halves meets = (halves)((first < (int32_t)(reg + count)) & (end > (int32_t)reg));
	return meets[0] | meets[1] | (inst->defs + inst->uses > WL_USUAL_OPERANDS);
}

/* The registers that two overlapping operands share. */
static inline struct wl_operand wl_intersection(struct wl_operand a, struct wl_operand b)
{
	unsigned first = a.reg > b.reg ? a.reg : b.reg;
	unsigned end = a.reg + a.count < b.reg + b.count ? a.reg + a.count : b.reg + b.count;
	return (struct wl_operand){ .reg = first & 0x7ff, .count = (end - first) & 0x3f };
}

#endif
