#include "lib/rank/builds.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "analyzer/load/metadata.h"
#include "analyzer/load/triton.h"
#include "sched/model/summary.h"

/* The mean errors in docs/sched-model.md, in per cent. */
enum {
	ERROR_OF_ONE_WAVE = 5,
	ERROR_OF_SEVERAL_WAVES = 11,
	ERROR_ON_MEMORY = 28, /* also taken for a processor that has not been compared */
};

/* For each cycle and CU, in a traced GEMM. A loop that needs more depends on its caches. */
enum {
	MOST_SUSTAINED_BYTES = 24
};

static unsigned error_of(const struct wl_schedule *schedule, const char *bound,
			 double bytes_per_cycle)
{
	if (!wl_compared_with(schedule->code->processor) || strncmp(bound, "vmem", 4) == 0 ||
	    bytes_per_cycle > MOST_SUSTAINED_BYTES)
		return ERROR_ON_MEMORY;
	return schedule->waves > 1 ? ERROR_OF_SEVERAL_WAVES : ERROR_OF_ONE_WAVE;
}

static void measure(struct wl_build *build, const struct wl_schedule *schedule)
{
	const struct wl_scope *scope = schedule->function;
	uint32_t loop = wl_main_loop(schedule).loop;
	const struct wl_work *inner = loop == WL_NONE ? NULL : &schedule->scopes[loop].summary.work;
	build->is_loop = inner && (inner->matrix_flops ||
				   (inner->global_bytes && !scope->summary.work.matrix_flops));
	if (build->is_loop)
		scope = &schedule->scopes[loop];

	const struct wl_totals *summary = &scope->summary;
	struct wl_work work = wl_simd_work(schedule, summary);
	const int64_t amounts[] = { work.matrix_flops, work.global_bytes, schedule->waves };
	build->measure = work.matrix_flops   ? WL_BY_FLOPS
			 : work.global_bytes ? WL_BY_BYTES
					     : WL_BY_WAVES;
	build->repetition = wl_repetition_of(&schedule->code->object->tiling, build->is_loop,
					     work.matrix_flops ? WL_TILED_FLOPS : WL_TILED_BYTES,
					     work.matrix_flops ? summary->work.matrix_flops
							       : summary->work.global_bytes);
	double times = MAX(1, build->repetition.times);
	build->speed = wl_per_cycle_and_cu(schedule, summary, amounts[build->measure]) / times;
	build->peak_percent =
		(unsigned)((wl_percent_of_peak(schedule, summary) + times / 2) / times);
	build->address = wl_address(schedule->code, &schedule->code->insts[scope->first]);
	build->cycles = summary->cycles;
	build->bound = wl_bound(schedule, summary);
	build->error_percent = error_of(schedule, build->bound,
					wl_per_cycle_and_cu(schedule, summary, work.global_bytes));
}

struct wl_build wl_build_of(const struct wl_schedule *schedule)
{
	const struct wl_object *object = schedule->code->object;
	const struct wl_function *function = schedule->code->function;
	const struct wl_metadata *metadata = wl_metadata_of(object, function);
	const struct wl_resources *resources = &schedule->occupancy.resources;
	struct wl_build build = {
		.path = object->path,
		.member = object->member,
		.function = function->name,
		.processor = schedule->code->processor,
		.warps = resources->workgroup_size ? wl_waves_of_workgroup(resources) : 0,
		.stages = object->launch_file.stages,
		.lds_bytes = resources->lds_bytes,
		.spills = metadata ? metadata->vgpr_spills + metadata->sgpr_spills : 0,
		.vgpr_spills = metadata ? metadata->vgpr_spills : 0,
		.vgprs = resources->vgprs,
		.scratch_bytes = function->kernel->scratch_bytes,
		.has_too_much_lds = resources->lds_bytes > schedule->code->processor->max_lds_bytes,
		.occupancy = schedule->waves,
		.lacks_launch_lds = schedule->occupancy.lacks_launch_lds,
	};
	measure(&build, schedule);
	if (build.has_too_much_lds) {
		build.speed = 0;
		build.peak_percent = 0;
		build.bound = "too-much-lds";
	}
	return build;
}

static int compare_kernels(const struct wl_build *a, const struct wl_build *b)
{
	int order = strcmp(a->processor->name, b->processor->name);
	return order ? order : strcmp(a->function, b->function);
}

/* Triton's cache has each build as a binary and as assembly. */
static size_t length_of_build(const char *name)
{
	size_t stem = wl_triton_stem_length(name);
	return stem ? stem : strlen(name);
}

static int compare_stems(const char *a, const char *b)
{
	const size_t lengths[] = { length_of_build(a), length_of_build(b) };
	int order = memcmp(a, b, MIN(lengths[0], lengths[1]));
	return order ? order : (lengths[0] > lengths[1]) - (lengths[0] < lengths[1]);
}

static int compare_builds(const struct wl_build *a, const struct wl_build *b)
{
	int order = compare_kernels(a, b);
	order = order ? order : compare_stems(a->path, b->path);
	return order ? order : compare_stems(a->member, b->member);
}

/* Of two forms of one build, the binary comes first. */
static int by_identity(const void *left, const void *right)
{
	const struct wl_build *a = left;
	const struct wl_build *b = right;
	int order = compare_builds(a, b);
	order = order ? order : strcmp(b->path, a->path);
	return order ? order : strcmp(b->member, a->member);
}

static int compare_groups(const struct wl_build *a, const struct wl_build *b)
{
	int order = strcmp(a->processor->name, b->processor->name);
	if (!order && a->has_namesake != b->has_namesake)
		return a->has_namesake ? -1 : 1;
	if (!order && a->has_namesake)
		order = strcmp(a->function, b->function);
	return order ? order : (int)a->measure - (int)b->measure;
}

static int by_speed(const void *left, const void *right)
{
	const struct wl_build *a = left;
	const struct wl_build *b = right;
	int order = compare_groups(a, b);
	order = order ? order : (a->speed < b->speed) - (a->speed > b->speed);
	return order ? order : (a->order > b->order) - (a->order < b->order);
}

/* The first of the `count` ahead of it whose lead is within its error. They get slower in turn. */
static size_t first_within_error(const struct wl_build *group, size_t count,
				 const struct wl_build *build)
{
	size_t first = count;
	for (size_t low = 0; low < first;) {
		size_t middle = (low + first) / 2;
		if (100 * group[middle].speed <= (100 + build->error_percent) * build->speed)
			first = middle;
		else
			low = middle + 1;
	}
	/* The error of the one just ahead counts too. */
	bool neighbour_is_unsure =
		count && 100 * group[count - 1].speed <=
				 (100 + group[count - 1].error_percent) * build->speed;
	return first == count && neighbour_is_unsure ? count - 1 : first;
}

/*
 * Triton's builds of a kernel share its name, and are kept apart from other kernels. A library
 * gives each build a name of its own, so kernels without a namesake are ranked together, unless
 * Triton made them.
 */
size_t wl_rank_builds(struct wl_build *builds, size_t count)
{
	if (!count)
		return 0;
	qsort(builds, count, sizeof(*builds), by_identity);
	size_t kept = 0;
	for (size_t i = 0; i < count; i++) {
		struct wl_build *last = kept ? &builds[kept - 1] : NULL;
		if (last && !compare_builds(last, &builds[i]) && last->cycles == builds[i].cycles)
			continue;
		builds[i].has_namesake = builds[i].stages;
		if (last && !compare_kernels(last, &builds[i]))
			last->has_namesake = builds[i].has_namesake = true;
		builds[kept++] = builds[i];
	}
	qsort(builds, kept, sizeof(*builds), by_speed);
	for (size_t i = 0, first = 0; i < kept; i++) {
		first = compare_groups(&builds[first], &builds[i]) ? i : first;
		builds[i].rank = i - first + 1;
		size_t tied = first_within_error(builds + first, i - first, &builds[i]) + 1;
		builds[i].tied_with =
			tied < builds[i].rank && !builds[i].has_too_much_lds ? tied : 0;
	}
	return kept;
}
