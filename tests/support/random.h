/* Seeded numbers for property tests, the same on every platform. */
#ifndef WL_TESTS_RANDOM_H
#define WL_TESTS_RANDOM_H

#include <stdint.h>

/* The upper half of a linear congruential generator with Knuth's MMIX constants. */
static inline uint32_t random_bits(uint64_t *seed)
{
	*seed = *seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
	return (uint32_t)(*seed >> 32);
}

static inline uint32_t random_below(uint64_t *seed, uint32_t limit)
{
	return (uint32_t)((uint64_t)random_bits(seed) * limit >> 32);
}

#endif
