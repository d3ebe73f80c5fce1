#include "drm/fill.h"

#include "analyzer/load/slices.h"

/* SplitMix64 (Steele, Lea and Flood). */
static uint64_t next_random(uint64_t *state)
{
	uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
	bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
	return bits ^ bits >> 31;
}

/* The encoding of a float in [-1, 1), by the low `width` bits of `random`. It is exact. */
static uint32_t uniform_float(uint64_t random, unsigned width)
{
	int32_t half = 1 << (width - 1);
	float value = (float)((int32_t)(random & ((1U << width) - 1)) - half) / (float)half;
	uint32_t bits;
	memcpy(&bits, &value, sizeof(bits));
	return bits;
}

static uint64_t uniform_double(uint64_t random)
{
	double value = (double)(int64_t)(random >> 11) * 0x1p-52 - 1;
	uint64_t bits;
	memcpy(&bits, &value, sizeof(bits));
	return bits;
}

/* Of a float that is 0 or a normal half-precision number. */
static uint32_t to_half(uint32_t single)
{
	uint32_t magnitude = single & 0x7fffffff;
	return magnitude ? (single >> 16 & 0x8000) | ((magnitude >> 13) - ((127 - 15) << 10)) : 0;
}

static uint64_t eight_bytes(enum wl_fill fill, uint64_t random)
{
	uint64_t bytes = 0;
	switch (fill) {
	case WL_FILL_ZERO:
		break;
	case WL_FILL_RANDOM:
		return random;
	case WL_FILL_RANDOM_F16:
		for (unsigned shift = 0; shift < 64; shift += 16)
			bytes |= (uint64_t)to_half(uniform_float(random >> shift, 12)) << shift;
		break;
	case WL_FILL_RANDOM_BF16:
		for (unsigned shift = 0; shift < 64; shift += 16)
			bytes |= (uint64_t)(uniform_float(random >> shift, 9) >> 16) << shift;
		break;
	case WL_FILL_RANDOM_F32:
		return uniform_float(random, 25) | (uint64_t)uniform_float(random >> 32, 25) << 32;
	case WL_FILL_RANDOM_F64:
		return uniform_double(random);
	}
	return bytes;
}

void wl_fill(enum wl_fill fill, uint64_t seed, uint8_t *data, size_t size)
{
	size_t whole = size - size % sizeof(uint64_t);
	for (size_t at = 0; at < whole; at += sizeof(uint64_t))
		wl_store_le(data + at, eight_bytes(fill, next_random(&seed)), sizeof(uint64_t));
	wl_store_le(data + whole, eight_bytes(fill, next_random(&seed)), size - whole);
}
