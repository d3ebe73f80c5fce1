#include "drm/timing.h"

#include <stdlib.h>
#include <sys/param.h>

/* A twentieth of the driver's limit, which leaves room for a kernel that slows down. */
#define SUBMISSION_NS 1e8
#define WARMUP_NS 1e8	      /* for the clocks to rise */
#define LEAST_DISPATCH_NS 2e3 /* even if the timestamps show less */
#define MEASUREMENT_NS 1e9

enum {
	MAX_BATCH = 64,
	/* A batch is at most this many times the one before, as one dispatch says little. */
	BATCH_GROWTH = 4,
	MIN_REPEATS = 5,
	MAX_REPEATS = 100,
	EMPTY_REPEATS = 21,
};

struct timer {
	struct wl_gpu *gpu;
	const struct wl_device *device;
	const struct wl_timing_options *options;
	struct wl_memory commands, timestamps;
	struct wl_error *error;
};

/* The dispatches of one kernel. */
struct series {
	const struct wl_dispatch *dispatch;
	uint32_t batch; /* the size of the next */
	double busy_ns;
	uint64_t clock_sum, clock_count;
};

static uint32_t count_within(double total_ns, double each_ns, uint32_t least, uint32_t most)
{
	if (each_ns * most <= total_ns)
		return most;
	return MAX((uint32_t)(total_ns / each_ns), least);
}

static bool submit_batch(const struct timer *timer, struct series *series, uint32_t count)
{
	struct wl_commands commands = {
		.processor = timer->device->processor,
		.words = (void *)timer->commands.data,
	};
	memset(timer->timestamps.data, 0, 2 * sizeof(uint64_t) * count);
	for (size_t i = 0; i < count; i++) {
		/* The CPU and other programs' jobs may have run since the last submission. */
		bool all = timer->options->cold || i == 0;
		wl_emit_timed(&commands, series->dispatch, all ? WL_FLUSH_ALL : WL_FLUSH_NEAR_DATA,
			      timer->timestamps.address + 2 * sizeof(uint64_t) * i);
	}
	wl_emit_padding(&commands);
	struct wl_submission submission = {
		.address = timer->commands.address,
		.dwords = commands.count,
		.timeout_seconds = timer->options->timeout_seconds,
	};
	if (!wl_gpu_run(timer->gpu, &submission, timer->error))
		return false;
	series->clock_sum += submission.clock_mhz;
	series->clock_count += submission.clock_mhz != 0;
	return true;
}

static bool read_time(const struct timer *timer, size_t index, double *ns)
{
	const uint8_t *pair = timer->timestamps.data + 2 * sizeof(uint64_t) * index;
	uint64_t start = wl_le64(pair);
	uint64_t end = wl_le64(pair + sizeof(uint64_t));
	*ns = (double)(end - start) * 1e6 / timer->device->timestamp_khz;
	return (start && end >= start) ||
	       wl_fail(timer->error, "the GPU finished without writing its timestamps; see dmesg");
}

/* Runs `count` dispatches, and keeps their times unless `samples` is null. */
static bool run(const struct timer *timer, struct series *series, uint32_t count, double *samples)
{
	while (count) {
		/* A submission starts with empty caches, so its first dispatch warms them. */
		uint32_t lead = samples && !timer->options->cold && series->batch > 1;
		uint32_t batch = MIN(lead + count, series->batch);
		if (!submit_batch(timer, series, batch))
			return false;
		double longest = 0;
		for (size_t i = 0; i < batch; i++) {
			double ns;
			if (!read_time(timer, i, &ns))
				return false;
			longest = MAX(longest, ns);
			series->busy_ns += MAX(ns, LEAST_DISPATCH_NS);
			if (samples && i >= lead)
				*samples++ = ns;
		}
		uint32_t most = MIN(batch * BATCH_GROWTH, MAX_BATCH);
		series->batch = count_within(SUBMISSION_NS, longest, 1, most);
		count -= batch - lead;
	}
	return true;
}

static int compare_samples(const void *left, const void *right)
{
	double a = *(const double *)left;
	double b = *(const double *)right;
	return (a > b) - (a < b);
}

/* Between two samples, it is interpolated. */
static double quartile(const double *sorted, size_t count, size_t quarters)
{
	size_t place = (count - 1) * quarters;
	const double *below = &sorted[place / 4];
	return place % 4 ? below[0] + (below[1] - below[0]) * (double)(place % 4) / 4 : below[0];
}

struct wl_statistics wl_statistics_of(double *samples, size_t count)
{
	qsort(samples, count, sizeof(*samples), compare_samples);
	return (struct wl_statistics){
		.minimum = samples[0],
		.lower_quartile = quartile(samples, count, 1),
		.median = quartile(samples, count, 2),
		.upper_quartile = quartile(samples, count, 3),
		.maximum = samples[count - 1],
	};
}

static void choose_counts(const struct wl_timing_options *options, struct wl_measurement *timing)
{
	timing->too_long = timing->first_ns > WL_LONGEST_DISPATCH_NS && !options->repeat_long;
	timing->warmups = timing->too_long ? 0 : options->warmups;
	timing->repeats = timing->too_long ? 1 : options->repeats;
	if (timing->repeats == WL_AUTOMATIC)
		timing->repeats =
			count_within(MEASUREMENT_NS, timing->first_ns, MIN_REPEATS, MAX_REPEATS);
}

/* By the time that the dispatches really take: the first, with cold caches, says too little. */
static bool warm_up(const struct timer *timer, struct series *series, struct wl_measurement *timing)
{
	if (timing->warmups != WL_AUTOMATIC)
		return run(timer, series, timing->warmups, NULL);
	double each_ns = series->busy_ns;
	series->busy_ns = 0;
	timing->warmups = 0;
	while (series->busy_ns + each_ns <= WARMUP_NS) {
		uint32_t count = count_within(WARMUP_NS - series->busy_ns, each_ns, 1, MAX_BATCH);
		if (!run(timer, series, count, NULL))
			return false;
		timing->warmups += count;
		each_ns = series->busy_ns / timing->warmups;
	}
	return true;
}

static bool time_kernel(const struct timer *timer, const struct wl_dispatch *dispatch,
			struct wl_measurement *timing)
{
	const struct wl_timing_options *options = timer->options;
	struct series series = { .dispatch = dispatch, .batch = 1 };
	if (!run(timer, &series, 1, &timing->first_ns))
		return false;
	if (options->after_first)
		options->after_first(options->context);
	choose_counts(options, timing);

	/* The second half is for sorting. */
	timing->samples = calloc(timing->repeats, 2 * sizeof(double));
	if (!timing->samples)
		return wl_fail(timer->error, "out of memory");
	timing->samples[0] = timing->first_ns;
	if (!timing->too_long) {
		if (!warm_up(timer, &series, timing))
			return false;
		series.clock_sum = series.clock_count = 0;
		if (!run(timer, &series, timing->repeats, timing->samples))
			return false;
	}
	if (series.clock_count)
		timing->clock_mhz = (uint32_t)(series.clock_sum / series.clock_count);
	double *sorted = timing->samples + timing->repeats;
	memcpy(sorted, timing->samples, timing->repeats * sizeof(double));
	timing->kernel = wl_statistics_of(sorted, timing->repeats);
	return true;
}

bool wl_time_launch(struct wl_gpu *gpu, const struct wl_device *device,
		    const struct wl_gpu_launch *launch, const struct wl_timing_options *options,
		    struct wl_measurement *timing, struct wl_error *error)
{
	*timing = (struct wl_measurement){ 0 };
	struct timer timer = { .gpu = gpu, .device = device, .options = options, .error = error };
	if (!wl_gpu_allocate(gpu, WL_MEMORY_HOST,
			     sizeof(uint32_t) * WL_TIMED_DISPATCH_DWORDS * MAX_BATCH,
			     &timer.commands, error) ||
	    !wl_gpu_allocate(gpu, WL_MEMORY_HOST, 2 * sizeof(uint64_t) * MAX_BATCH,
			     &timer.timestamps, error) ||
	    !time_kernel(&timer, &launch->kernel, timing))
		return false;

	/* Last, so that it runs at the clocks that the kernel ran at. */
	double samples[EMPTY_REPEATS];
	struct series empty = { .dispatch = &launch->empty, .batch = MAX_BATCH };
	if (!run(&timer, &empty, EMPTY_REPEATS, samples))
		return false;
	timing->why_faults_are_unseen = wl_why_faults_are_unseen(gpu);
	timing->empty = wl_statistics_of(samples, EMPTY_REPEATS);
	return true;
}
