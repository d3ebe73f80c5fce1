/* What `time` prints. */
#ifndef WL_CLI_TIME_REPORT_H
#define WL_CLI_TIME_REPORT_H

#include "analyzer/base/text.h"
#include "drm/timing.h"
#include "sched/model/estimate.h"

/* The model's figure for one wave, scaled to the grid. All zeros if there is none. */
struct wl_grid_estimate {
	struct wl_estimate wave;
	uint64_t rounds; /* how many times the grid fills the GPU */
	double cycles;
};

struct wl_time_report {
	const struct wl_device *device;
	const struct wl_call_plan *plan;
	struct wl_grid_estimate estimate;
	struct wl_measurement timing;
	const char *clock_mode;
	bool cold;
	struct wl_text notes; /* each ends in a newline, and is safe for a terminal */
};

/* At the clock that the kernel is known to have run at, or else at the highest. 0 if neither is
 * known. */
double wl_estimated_ns(const struct wl_time_report *report);

void wl_put_time_text(struct wl_text *text, struct wl_time_report *report);
void wl_put_time_json(struct wl_text *text, struct wl_time_report *report);

#endif
