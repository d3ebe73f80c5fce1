/* A set of registers that answers for a whole operand with one load. */
#ifndef WL_ISA_REGISTER_SET_H
#define WL_ISA_REGISTER_SET_H

#include "analyzer/isa/inst.h"

enum {
	WL_REGISTER_RUN_WORDS = (1 << 11) / 32
};

/* Word n + 1 has 64 registers from 32 * n on, so the longest operand, of 32, lies within one. */
struct wl_register_set {
	uint64_t words[WL_REGISTER_RUN_WORDS + 2];
};

/* By 64 * (reg % 32) + count: the bits of an operand in such a word. */
extern __attribute__((visibility("hidden"))) const uint64_t wl_register_runs[32 * 64];

/* 64 * reg + count */
static inline uint32_t wl_registers_of(struct wl_operand operand)
{
	return (union wl_packed_operand){ operand }.bits >> WL_COUNT_SHIFT;
}

static inline uint64_t wl_run_of(struct wl_operand operand)
{
	return wl_register_runs[wl_registers_of(operand) % (32 * 64)];
}

static inline size_t wl_word_of(struct wl_operand operand)
{
	return wl_registers_of(operand) / (32 * 64);
}

static inline void wl_put_registers(struct wl_register_set *set, struct wl_operand operand,
				    bool held)
{
	uint64_t *word = &set->words[wl_word_of(operand)];
	uint64_t bits = wl_run_of(operand);
	const uint64_t parts[] = { bits << 32, bits, bits >> 32 };
	for (unsigned n = 0; n < 3; n++)
		word[n] = held ? word[n] | parts[n] : word[n] & ~parts[n];
}

/* Not zero if the set has any register of the operand. */
static inline uint64_t wl_held_part(const struct wl_register_set *set, struct wl_operand operand)
{
	return set->words[wl_word_of(operand) + 1] & wl_run_of(operand);
}

static inline bool wl_holds_any_operand(const struct wl_register_set *set,
					const struct wl_inst *inst)
{
	uint64_t found = 0;
#pragma GCC unroll 4
	for (unsigned n = 0; n < WL_USUAL_OPERANDS; n++)
		found |= wl_held_part(set, inst->operands[n]);
	for (unsigned n = WL_USUAL_OPERANDS; __builtin_expect(n < inst->defs + inst->uses, 0); n++)
		found |= wl_held_part(set, inst->operands[n]);
	return found;
}

#endif
