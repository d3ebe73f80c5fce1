/* Dispatches a kernel again and again, in submissions that stay short, and sums up the times. */
#ifndef WL_DRM_TIMING_H
#define WL_DRM_TIMING_H

#include "drm/launch.h"

/* The driver resets a job after as little as 2 s. A dispatch longer than this is not repeated. */
#define WL_LONGEST_DISPATCH_NS 1e9
#define WL_AUTOMATIC UINT32_MAX

struct wl_timing_options {
	uint32_t warmups, repeats; /* or WL_AUTOMATIC, to go by time */
	uint32_t timeout_seconds;  /* for each submission */
	bool cold;		   /* flush every cache before each dispatch */
	bool repeat_long;	   /* repeat even past WL_LONGEST_DISPATCH_NS */
	/* Called when the buffers hold the result of exactly one dispatch. May be null. */
	void (*after_first)(void *context);
	void *context;
};

/* In nanoseconds. */
struct wl_statistics {
	double minimum, lower_quartile, median, upper_quartile, maximum;
};

struct wl_measurement {
	double first_ns;
	uint32_t warmups; /* after the first */
	uint32_t repeats;
	double *samples; /* the repeats, in order; release with free() even after a failure */
	struct wl_statistics kernel, empty;
	uint32_t clock_mhz;		   /* the mean of samples taken during the repeats, or 0 */
	bool too_long;			   /* the first dispatch is the only sample */
	const char *why_faults_are_unseen; /* null if the kernel is known to have made none */
};

bool wl_time_launch(struct wl_gpu *gpu, const struct wl_device *device,
		    const struct wl_gpu_launch *launch, const struct wl_timing_options *options,
		    struct wl_measurement *timing, struct wl_error *error);

/* Sorts the samples, of which there is at least one. */
struct wl_statistics wl_statistics_of(double *samples, size_t count);

#endif
