/* Questions about the registers of a decoded instruction. */
#ifndef WL_ISA_OPERANDS_H
#define WL_ISA_OPERANDS_H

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

/* The registers that two overlapping operands share. */
static inline struct wl_operand wl_intersection(struct wl_operand a, struct wl_operand b)
{
	unsigned first = a.reg > b.reg ? a.reg : b.reg;
	unsigned end = a.reg + a.count < b.reg + b.count ? a.reg + a.count : b.reg + b.count;
	return (struct wl_operand){ .reg = first & 0x7ff, .count = (end - first) & 0x3f };
}

#endif
