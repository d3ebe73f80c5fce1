/* Lets the evaluator compute with the values of value.h. */
#ifndef WL_VALUES_VALUE_DOMAIN_H
#define WL_VALUES_VALUE_DOMAIN_H

#include "analyzer/values/evaluator.h"
#include "analyzer/values/launch.h"

enum {
	WL_SMALL_CONSTANTS = 65
};

struct wl_value_context {
	const struct wl_launch *launch;
	const struct wl_value *full_exec[2];		  /* as it is at the entry, if known */
	const struct wl_value *small[WL_SMALL_CONSTANTS]; /* made on first use */
	uint32_t waves;					  /* a bit for each that is running */
	bool in_cycle;
};

extern const struct wl_domain wl_value_domain;

static inline bool wl_is_exact_mask(const struct wl_workgroup *group, const void *const mask[2])
{
	return wl_is_exact(mask[0]) && (group->lanes == 32 || wl_is_exact(mask[1]));
}

static inline uint64_t wl_mask_in_wave(const struct wl_workgroup *group, const void *const mask[2],
				       unsigned wave)
{
	uint64_t high = group->lanes == 32 ? 0 : wl_value_at(group, mask[1], wave, 0);
	return high << 32 | wl_value_at(group, mask[0], wave, 0);
}

#endif
