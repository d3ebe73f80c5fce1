/* A view of bytes, and little-endian reads that need no alignment. */
#ifndef WL_BASE_BYTES_H
#define WL_BASE_BYTES_H

#include <endian.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define WL_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define WL_ALWAYS_INLINE __attribute__((always_inline)) inline

struct wl_bytes {
	const uint8_t *data;
	size_t size;
};

/* False if the range leaves `whole`. Both numbers may come from a file, so no sum is formed. */
static inline bool wl_slice(struct wl_bytes whole, uint64_t offset, uint64_t size,
			    struct wl_bytes *part)
{
	if (offset > whole.size || size > whole.size - offset)
		return false;
	*part = (struct wl_bytes){ whole.data + offset, size };
	return true;
}

static inline uint16_t wl_le16(const uint8_t *at)
{
	uint16_t value;
	memcpy(&value, at, sizeof(value));
	return le16toh(value);
}

static inline uint32_t wl_le32(const uint8_t *at)
{
	uint32_t value;
	memcpy(&value, at, sizeof(value));
	return le32toh(value);
}

static inline uint64_t wl_le64(const uint8_t *at)
{
	uint64_t value;
	memcpy(&value, at, sizeof(value));
	return le64toh(value);
}

/* Takes a word into a hash that starts at 0. Fibonacci hashing: top bits depend on every bit. */
static inline uint64_t wl_mix(uint64_t hash, uint64_t word)
{
	return (hash ^ hash >> 29 ^ word) * UINT64_C(0x9e3779b97f4a7c15);
}

/* A number below 2 to the `bits`. */
static inline size_t wl_hash(uint64_t key, unsigned bits)
{
	return (size_t)(wl_mix(0, key) >> (64 - bits));
}

#endif
