/* Checks and times the two sides of a diff, and keeps the results for when both are known. */
#include <stdlib.h>

#include "analyzer/load/metadata.h"
#include "lib/checker.h"
#include "lib/diff/versions.h"
#include "lib/report/format.h"
#include "lib/timing.h"
#include "lib/waivers.h"

struct reader {
	struct wl_diff_settings *settings;
	struct wl_side *side;
	struct wl_json *problems;
};

static void *start_thread(void *context)
{
	const struct reader *reader = context;
	return wl_start_checker(&reader->settings->check);
}

static void keep_findings(struct wl_task *task, size_t count, struct wl_version *version)
{
	const struct reader *reader = task->context;
	struct wl_waivers waivers = { .arena = task->arena,
				      .object = task->object,
				      .function = task->function,
				      .configuration = &reader->settings->configuration };
	version->findings = wl_allocate(count, sizeof(*version->findings));
	for (size_t i = 0; i < count; i++) {
		const struct wl_finding *finding = wl_take_finding(task->thread);
		if (wl_is_waived(&waivers, finding))
			continue;
		struct wl_kept_finding *kept = &version->findings[version->finding_count++];
		*kept = (struct wl_kept_finding){
			.rule = finding->rule,
			.severity = finding->severity,
			.address = finding->address,
			.message = wl_copy_string(finding->message),
		};
		memcpy(kept->fingerprint, finding->fingerprint, sizeof(kept->fingerprint));
	}
}

static void keep_figures(const struct wl_schedule *schedule, uint64_t *figures)
{
	const struct wl_code *code = schedule->code;
	const struct wl_kernel *kernel = code->function->kernel;
	const struct wl_metadata *metadata = wl_metadata_of(code->object, code->function);
	const struct wl_resources *resources = &schedule->occupancy.resources;
	figures[WL_FIGURE_VGPRS] = resources->vgprs;
	figures[WL_FIGURE_SGPRS] = resources->sgprs;
	figures[WL_FIGURE_LDS] = resources->lds_bytes;
	figures[WL_FIGURE_SCRATCH] = kernel ? kernel->scratch_bytes : 0;
	figures[WL_FIGURE_SPILLS] =
		metadata ? (uint64_t)metadata->vgpr_spills + metadata->sgpr_spills : 0;
	figures[WL_FIGURE_OCCUPANCY] = schedule->occupancy.waves;
	figures[WL_FIGURE_INSTRUCTIONS] = code->inst_count;
}

static void keep_cycles(const struct wl_schedule *schedule, struct wl_version *version)
{
	const struct wl_code *code = schedule->code;
	version->waves = schedule->waves;
	version->scope_count = (size_t)schedule->loops.count + 1;
	version->scopes = wl_allocate(version->scope_count, sizeof(*version->scopes));
	version->scopes[0] = (struct wl_timed_scope){ code->function->address,
						      schedule->function->summary.cycles,
						      schedule->function->cycles_alone, 0 };
	for (uint32_t loop = 0; loop < schedule->loops.count; loop++)
		version->scopes[loop + 1] = (struct wl_timed_scope){
			.address = wl_address(code, &code->insts[schedule->scopes[loop].first]),
			.cycles = schedule->scopes[loop].summary.cycles,
			.cycles_alone = schedule->scopes[loop].cycles_alone,
			.depth = wl_loop_depth(schedule, loop),
		};
}

/* The result is a wl_version, whose memory then belongs to the side. */
static void read_function(struct wl_task *task)
{
	const struct reader *reader = task->context;
	struct wl_result result = wl_check_task(task);
	const struct wl_schedule *schedule =
		wl_time_task(task, result.code, &reader->settings->model);
	struct wl_version version = {
		.name = wl_copy_string(task->function->name),
		.processor = task->object->target.processor,
	};
	keep_findings(task, result.finding_count, &version);
	if (schedule) {
		keep_figures(schedule, version.figures);
		keep_cycles(schedule, &version);
	}
	wl_put_bytes(task->result, &version, sizeof(version));
}

static void keep_version(void *context, struct wl_bytes result)
{
	struct wl_side *side = ((struct reader *)context)->side;
	if (side->count == side->capacity) {
		side->capacity = 2 * side->capacity + 1;
		side->versions =
			wl_reallocate(side->versions, side->capacity, sizeof(*side->versions));
	}
	memcpy(&side->versions[side->count], result.data, sizeof(*side->versions));
	side->versions[side->count].order = side->count;
	side->count++;
}

static void note_problem(void *context, const struct wl_problem *problem)
{
	const struct reader *reader = context;
	wl_json_problem(reader->problems, problem);
}

bool wl_read_sides(struct wl_side *before, struct wl_side *after, struct wl_diff_settings *settings,
		   struct wl_json *problems)
{
	struct reader reader = { .settings = settings, .problems = problems };
	const struct wl_job job = {
		.context = &reader,
		.start_thread = start_thread,
		.end_thread = wl_end_checker,
		.work = read_function,
		.emit = keep_version,
		.problem = note_problem,
	};
	const struct wl_arguments *arguments = settings->arguments;
	struct wl_selection selection;
	wl_selection_init(&selection, arguments->kernels);
	bool complete = true;
	for (size_t n = 0; n < 2; n++) {
		reader.side = n ? after : before;
		struct wl_strings path = { &arguments->operands.items[n], 1 };
		bool was_read = wl_sweep_part(arguments, path, &job, &selection, n == 1);
		reader.side->is_unread = !was_read && !reader.side->count;
		complete &= was_read;
	}
	wl_selection_free(&selection);
	return complete;
}

void wl_free_side(struct wl_side *side)
{
	for (size_t i = 0; i < side->count; i++) {
		struct wl_version *version = &side->versions[i];
		for (size_t n = 0; n < version->finding_count; n++)
			free(version->findings[n].message);
		free(version->findings);
		free(version->scopes);
		free(version->name);
	}
	free(side->versions);
}
