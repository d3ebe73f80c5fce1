/* A set of registers that answers for a whole operand with one load. */
#ifndef WL_HAZARDS_REGISTER_SET_H
#define WL_HAZARDS_REGISTER_SET_H

#include "analyzer/isa/inst.h"

/* Word n + 1 has 64 registers from 32 * n on, so that any operand lies within one word. */
struct wl_register_set {
	uint64_t words[(1 << 11) / 32 + 2];
};

/* Entry n has n bits set. A load is cheaper than a second variable shift. */
#define WL_LOW_1(n) ((UINT64_C(1) << (n)) - 1)
#define WL_LOW_4(n) WL_LOW_1(n), WL_LOW_1((n) + 1), WL_LOW_1((n) + 2), WL_LOW_1((n) + 3)
#define WL_LOW_16(n) WL_LOW_4(n), WL_LOW_4((n) + 4), WL_LOW_4((n) + 8), WL_LOW_4((n) + 12)
static const uint64_t wl_low_bits[64] = { WL_LOW_16(0), WL_LOW_16(16), WL_LOW_16(32),
					  WL_LOW_16(48) };

static inline void wl_put_registers(struct wl_register_set *set, unsigned reg, unsigned count,
				    bool held)
{
	uint64_t *word = &set->words[reg / 32];
	uint64_t bits = wl_low_bits[count] << reg % 32;
	const uint64_t parts[] = { bits << 32, bits, bits >> 32 };
	for (unsigned n = 0; n < 3; n++)
		word[n] = held ? word[n] | parts[n] : word[n] & ~parts[n];
}

static inline uint64_t wl_held_part(const struct wl_register_set *set, struct wl_operand operand)
{
	return set->words[operand.reg / 32 + 1] >> operand.reg % 32 & wl_low_bits[operand.count];
}

static inline bool wl_holds_any_operand(const struct wl_register_set *set,
					const struct wl_inst *inst)
{
	/* Nearly all instructions have up to four, and reading past the last is cheaper than a
	 * loop. */
	static const uint32_t wanted[8] = { ~0U, ~0U, ~0U, ~0U };
	unsigned count = inst->defs + inst->uses;
	const uint32_t *mask = &wanted[count < 4 ? 4 - count : 0];
	uint64_t found = 0;
#pragma GCC unroll 4
	for (unsigned n = 0; n < 4; n++)
		found |= wl_held_part(set, inst->operands[n]) & mask[n];
	for (unsigned n = 4; n < count; n++)
		found |= wl_held_part(set, inst->operands[n]);
	return found;
}

#endif
