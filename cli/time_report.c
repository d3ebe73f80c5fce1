#include "cli/time_report.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "cli/devices.h"
#include "cli/messages.h"
#include "lib/names.h"
#include "lib/report/json.h"

/* 0 unless it is known to be the clock that the kernel ran at. */
static uint32_t kernel_mhz(const struct wl_time_report *report)
{
	return wl_clock_sensor_flaw(report->device) ? 0 : report->timing.clock_mhz;
}

double wl_estimated_ns(const struct wl_time_report *report)
{
	uint32_t mhz = kernel_mhz(report);
	if (!mhz)
		mhz = report->device->max_clock_mhz;
	return mhz ? report->estimate.cycles * 1e3 / mhz : 0;
}

/* The distance between the quartiles, as a part of the median. */
static double spread(const struct wl_statistics *times)
{
	return times->median > 0 ? (times->upper_quartile - times->lower_quartile) / times->median
				 : 0;
}

static double measured_cycles(const struct wl_measurement *timing)
{
	return timing->kernel.median * timing->clock_mhz / 1e3;
}

static void put_duration(struct wl_text *text, const char *before, double ns)
{
	if (ns < 1e6)
		wl_printf(text, "%s%.2f us", before, ns / 1e3);
	else
		wl_printf(text, "%s%.3f ms", before, ns / 1e6);
}

static void put_label(struct wl_text *text, const char *label)
{
	wl_printf(text, "\n  %-10s", label);
}

static void put_dispatch(struct wl_text *text, const struct wl_call_plan *plan)
{
	const uint32_t *grid = plan->call->grid;
	const uint32_t *block = plan->call->block;
	put_label(text, "dispatch");
	wl_printf(text, "grid %u,%u,%u, block %u,%u,%u, wave%u", grid[0], grid[1], grid[2],
		  block[0], block[1], block[2], plan->wave_size);
	if (plan->lds_bytes)
		wl_printf(text, ", %u bytes of LDS", plan->lds_bytes);
	if (plan->scratch_bytes)
		wl_printf(text, ", %u bytes of scratch a lane", plan->scratch_bytes);
}

static void put_times(struct wl_text *text, const struct wl_time_report *report)
{
	const struct wl_measurement *timing = &report->timing;
	put_label(text, "time");
	wl_style(text, WL_BOLD);
	put_duration(text, "median ", timing->kernel.median);
	wl_style(text, WL_PLAIN);
	put_duration(text, ", minimum ", timing->kernel.minimum);
	put_duration(text, ", maximum ", timing->kernel.maximum);
	wl_printf(text, ", spread %.1f%%", 100 * spread(&timing->kernel));

	put_label(text, "runs");
	wl_printf(text, "%u timed with %s caches, after %u to warm up", timing->repeats,
		  report->cold || timing->too_long ? "cold" : "warm", timing->warmups);
	put_duration(text, "; the first took ", timing->first_ns);

	put_label(text, "empty");
	put_duration(text, "", timing->empty.median);
	wl_put(text, " for a dispatch that does nothing; the times include this");

	put_label(text, "clock");
	if (kernel_mhz(report))
		wl_printf(text, "%u MHz (%s), so the median is %.0f cycles", timing->clock_mhz,
			  report->clock_mode, measured_cycles(timing));
	else if (timing->clock_mhz)
		wl_printf(text, "%u MHz (%s); no cycles, as the sensor %s", timing->clock_mhz,
			  report->clock_mode, wl_clock_sensor_flaw(report->device));
	else
		wl_printf(text, "not reported by the driver (%s)", report->clock_mode);
}

static void put_estimate(struct wl_text *text, const struct wl_time_report *report)
{
	const struct wl_grid_estimate *estimate = &report->estimate;
	if (!estimate->rounds)
		return;
	put_label(text, "estimate");
	put_duration(text, "", wl_estimated_ns(report));
	wl_put(text, ": ");
	wl_put_count(text, estimate->rounds, "round");
	wl_printf(text, " of %" PRIu64 " cycles at ", estimate->wave.cycles);
	wl_put_count(text, estimate->wave.waves_per_simd, "wave");
	wl_put(text, " a SIMD");
	if (estimate->wave.loop_count)
		wl_put(text, ", with each loop run once");
	if (!estimate->wave.validated)
		wl_put(text, " (unvalidated model)");
}

/* Cuts the first note off `*rest`. Null after the last. */
static const char *next_note(char **rest)
{
	return *rest && **rest ? strsep(rest, "\n") : NULL;
}

void wl_put_time_text(struct wl_text *text, struct wl_time_report *report)
{
	wl_style(text, WL_BOLD);
	wl_put_symbol(text, report->plan->function->name);
	wl_style(text, WL_PLAIN);
	wl_put(text, " in ");
	wl_put_object(text, report->plan->object);
	put_label(text, "device");
	wl_put_device(text, report->device);
	put_dispatch(text, report->plan);
	put_times(text, report);
	put_estimate(text, report);
	wl_put_char(text, '\n');

	char *notes = wl_copy_string(wl_text_string(&report->notes));
	char *rest = notes;
	for (const char *note; (note = next_note(&rest));) {
		wl_put_styled(text, WL_CYAN, "note: ");
		wl_printf(text, "%s\n", note);
	}
	free(notes);
}

static void json_extent(struct wl_json *json, const char *key, const uint32_t extent[3])
{
	wl_json_array(json, key);
	for (size_t axis = 0; axis < 3; axis++)
		wl_json_uint(json, NULL, extent[axis]);
	wl_json_end(json);
}

static void json_dispatch(struct wl_json *json, const struct wl_call_plan *plan)
{
	wl_json_object(json, "dispatch");
	json_extent(json, "grid", plan->call->grid);
	json_extent(json, "block", plan->call->block);
	wl_json_uint(json, "wave_size", plan->wave_size);
	wl_json_uint(json, "lds_bytes", plan->lds_bytes);
	wl_json_uint(json, "scratch_bytes", plan->scratch_bytes);
	wl_json_end(json);
}

static void json_times(struct wl_json *json, const struct wl_time_report *report)
{
	const struct wl_measurement *timing = &report->timing;
	wl_json_object(json, "time");
	wl_json_double(json, "minimum_ns", timing->kernel.minimum);
	wl_json_double(json, "median_ns", timing->kernel.median);
	wl_json_double(json, "maximum_ns", timing->kernel.maximum);
	wl_json_double(json, "spread", spread(&timing->kernel));
	wl_json_double(json, "first_ns", timing->first_ns);
	wl_json_double(json, "empty_ns", timing->empty.median);
	wl_json_uint(json, "warmups", timing->warmups);
	wl_json_uint(json, "repeats", timing->repeats);
	wl_json_bool(json, "cold", report->cold || timing->too_long);
	wl_json_array(json, "samples_ns");
	for (size_t i = 0; i < timing->repeats; i++)
		wl_json_double(json, NULL, timing->samples[i]);
	wl_json_end(json);
	wl_json_end(json);

	wl_json_object(json, "clock");
	wl_json_string(json, "mode", report->clock_mode);
	wl_json_double(json, "mhz", timing->clock_mhz ? timing->clock_mhz : (double)NAN);
	wl_json_double(json, "median_cycles", kernel_mhz(report) ? measured_cycles(timing) : NAN);
	wl_json_end(json);
}

static void json_estimate(struct wl_json *json, const struct wl_time_report *report)
{
	const struct wl_grid_estimate *estimate = &report->estimate;
	if (!estimate->rounds) {
		wl_json_string(json, "estimate", NULL);
		return;
	}
	wl_json_object(json, "estimate");
	wl_json_double(json, "ns", wl_estimated_ns(report));
	wl_json_uint(json, "wave_cycles", estimate->wave.cycles);
	wl_json_uint(json, "waves_per_simd", estimate->wave.waves_per_simd);
	wl_json_uint(json, "rounds", estimate->rounds);
	wl_json_uint(json, "loops", estimate->wave.loop_count);
	wl_json_bool(json, "validated", estimate->wave.validated);
	wl_json_end(json);
}

void wl_put_time_json(struct wl_text *text, struct wl_time_report *report)
{
	struct wl_json json = wl_json_start_report(text, 2);
	wl_json_place(&json, report->plan->object);
	wl_json_string(&json, "function", report->plan->function->name);
	wl_json_object(&json, "device");
	wl_json_device(&json, report->device);
	wl_json_end(&json);
	json_dispatch(&json, report->plan);
	json_times(&json, report);
	json_estimate(&json, report);
	wl_json_bool(&json, "faults_visible", !report->timing.why_faults_are_unseen);

	wl_json_array(&json, "notes");
	char *notes = wl_copy_string(wl_text_string(&report->notes));
	char *rest = notes;
	for (const char *note; (note = next_note(&rest));)
		wl_json_string(&json, NULL, note);
	free(notes);
	wl_json_end(&json);
	wl_json_end(&json);
}
