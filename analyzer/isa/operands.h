/* Questions about the registers of a decoded instruction. */
#ifndef WL_ISA_OPERANDS_H
#define WL_ISA_OPERANDS_H

#include <string.h>

#include "analyzer/base/registers.h"
#include "analyzer/isa/inst.h"

_Static_assert(WL_REGISTER_END <= 64 * WL_REGISTER_WORDS, "a set has room for every register");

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

/* 64 * reg + count, which is the same for two operands only if their registers are. */
static inline uint32_t wl_registers_of(struct wl_operand operand)
{
	return (union wl_packed_operand){ operand }.bits >> WL_COUNT_SHIFT;
}

/* A bit for the number of each of its registers, modulo 64. */
static inline uint64_t wl_modulo_64(struct wl_operand operand)
{
	uint64_t run = (UINT64_C(1) << operand.count) - 1;
	return run << operand.reg % 64 | run >> (-operand.reg & 63);
}

static inline void wl_put_operand(struct wl_registers *set, struct wl_operand operand, bool held)
{
	wl_put_run(set, operand.reg, operand.count, held);
}

/* Whether the set has any register of the operand. */
static inline bool wl_holds_operand(const struct wl_registers *set, struct wl_operand operand)
{
	return wl_holds_any(set, operand.reg, operand.count);
}

static inline bool wl_holds_any_operand(const struct wl_registers *set, const struct wl_inst *inst)
{
	bool found = false;
#pragma GCC unroll 4
	for (unsigned n = 0; n < WL_USUAL_OPERANDS; n++)
		found |= wl_holds_operand(set, inst->operands[n]);
	for (unsigned n = WL_USUAL_OPERANDS; __builtin_expect(n < inst->defs + inst->uses, 0); n++)
		found |= wl_holds_operand(set, inst->operands[n]);
	return found;
}

/* The registers that two overlapping operands share. */
static inline struct wl_operand wl_intersection(struct wl_operand a, struct wl_operand b)
{
	unsigned first = a.reg > b.reg ? a.reg : b.reg;
	unsigned end = a.reg + a.count < b.reg + b.count ? a.reg + a.count : b.reg + b.count;
	return (struct wl_operand){ .reg = first & 0x7ff, .count = (end - first) & 0x3f };
}

#endif
