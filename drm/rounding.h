/* Sizes in whole units. */
#ifndef WL_DRM_ROUNDING_H
#define WL_DRM_ROUNDING_H

#include <stdint.h>

static inline uint64_t wl_units_for(uint64_t size, uint64_t unit)
{
	return size / unit + (size % unit != 0);
}

static inline uint64_t wl_round_up(uint64_t size, uint64_t unit)
{
	return wl_units_for(size, unit) * unit;
}

#endif
