/* A set of registers, by the numbers of enum wl_register. All zeros is the empty set. */
#ifndef WL_BASE_REGISTERS_H
#define WL_BASE_REGISTERS_H

#include <stdbool.h>
#include <stdint.h>

enum {
	WL_REGISTER_WORDS = 24
};

struct wl_registers {
	uint64_t words[WL_REGISTER_WORDS];
};

static inline bool wl_holds(const struct wl_registers *set, unsigned reg)
{
	return set->words[reg / 64] >> reg % 64 & 1;
}

static inline void wl_include(struct wl_registers *set, unsigned reg)
{
	set->words[reg / 64] |= UINT64_C(1) << reg % 64;
}

static inline void wl_exclude(struct wl_registers *set, unsigned reg)
{
	set->words[reg / 64] &= ~(UINT64_C(1) << reg % 64);
}

/* A run is fewer than 64 registers in a row. Few reach into a second word. */
static inline bool wl_run_spills(unsigned reg, unsigned count)
{
	return __builtin_expect(reg % 64 + count > 64, 0);
}

/* A bit for each register of the run that the set holds. */
static inline uint64_t wl_held_in_run(const struct wl_registers *set, unsigned reg, unsigned count)
{
	uint64_t held = set->words[reg / 64] >> reg % 64;
	if (wl_run_spills(reg, count))
		held |= set->words[reg / 64 + 1] << (64 - reg % 64);
	return held & ((UINT64_C(1) << count) - 1);
}

static inline bool wl_holds_any(const struct wl_registers *set, unsigned reg, unsigned count)
{
	return wl_held_in_run(set, reg, count);
}

static inline void wl_put_run(struct wl_registers *set, unsigned reg, unsigned count, bool held)
{
	uint64_t run = (UINT64_C(1) << count) - 1;
	uint64_t *word = &set->words[reg / 64];
	word[0] = held ? word[0] | run << reg % 64 : word[0] & ~(run << reg % 64);
	if (wl_run_spills(reg, count)) {
		run >>= 64 - reg % 64;
		word[1] = held ? word[1] | run : word[1] & ~run;
	}
}

static inline bool wl_share_any(const struct wl_registers *a, const struct wl_registers *b)
{
	uint64_t shared = 0;
	for (unsigned n = 0; n < WL_REGISTER_WORDS; n++)
		shared |= a->words[n] & b->words[n];
	return shared;
}

/* Says whether `set` grew. */
static inline bool wl_include_all(struct wl_registers *set, const struct wl_registers *other)
{
	uint64_t added = 0;
	for (unsigned n = 0; n < WL_REGISTER_WORDS; n++) {
		added |= other->words[n] & ~set->words[n];
		set->words[n] |= other->words[n];
	}
	return added;
}

#endif
