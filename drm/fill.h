/* What a buffer holds before the first dispatch. */
#ifndef WL_DRM_FILL_H
#define WL_DRM_FILL_H

#include <stddef.h>
#include <stdint.h>

enum wl_fill {
	WL_FILL_ZERO,
	WL_FILL_RANDOM, /* any bits */
	/* Uniform from -1 up to 1, so that there is no NaN or infinity: */
	WL_FILL_RANDOM_F16,
	WL_FILL_RANDOM_BF16,
	WL_FILL_RANDOM_F32,
	WL_FILL_RANDOM_F64,
};

/* The same seed gives the same bytes. `data` is only written, in order, to suit video memory. */
void wl_fill(enum wl_fill fill, uint64_t seed, uint8_t *data, size_t size);

#endif
