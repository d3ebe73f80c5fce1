#include "lib/diff/versions.h"

#include "analyzer/load/metadata.h"
#include "lib/finding.h"
#include "lib/timing.h"

struct reader {
	struct wl_request *request;

	/* In order. */
	struct wl_side *side;
	const struct result *result;
	const struct wl_full_finding *last_finding;
};

/* What a thread sends: a wl_version with its scopes after it, and then each packed finding. */
struct result {
	_Alignas(max_align_t) bool is_finding;
};

static void read_figures(const struct wl_schedule *schedule, uint64_t *figures)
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

static void read_function(struct wl_task *task)
{
	const struct reader *reader = task->context;
	struct wl_result checked = wl_check_task(task);
	const struct wl_schedule *schedule =
		wl_time_task(task, checked.code, &reader->request->options->model);
	struct wl_version version = {
		.name = task->function->name,
		.processor = task->object->target.processor,
		.finding_count = checked.finding_count, /* at most: some may be waived */
	};
	if (schedule) {
		read_figures(schedule, version.figures);
		version.waves = schedule->waves;
		version.scopes.count = (size_t)schedule->loops.count + 1;
	}
	wl_put_bytes(task->result, &(struct result){ false }, sizeof(struct result));
	wl_put_bytes(task->result, &version, sizeof(version));
	if (schedule)
		wl_put_timed_scopes(task->result, schedule);

	for (const struct wl_full_finding *full;
	     (full = wl_take_outline(task->check)) && wl_add_words(task->check);) {
		wl_task_send(task);
		wl_put_bytes(task->result, &(struct result){ true }, sizeof(struct result));
		wl_pack_finding(task->result, full);
	}
}

static void keep_version(struct wl_side *side, const struct wl_version *sent)
{
	struct wl_version version = *sent;
	version.name = wl_arena_printf(&side->arena, "%s", sent->name);
	version.order = side->versions.count;
	struct wl_timed_scope *scopes =
		WL_NEW(&side->arena, struct wl_timed_scope, sent->scopes.count);
	version.scopes.items = memcpy(scopes, sent + 1, sent->scopes.count * sizeof(*scopes));
	version.findings = WL_NEW(&side->arena, struct wl_match, sent->finding_count);
	version.finding_count = 0;
	*WL_APPEND(&side->arena, &side->versions) = version;
}

static bool keep_result(void *context, struct wl_error *error)
{
	(void)error;
	struct reader *reader = context;
	struct wl_side *side = reader->side;
	if (!reader->result->is_finding) {
		keep_version(side, (const void *)(reader->result + 1));
		return true;
	}
	struct wl_full_finding full;
	wl_unpack_finding(reader->result + 1, &full);
	reader->last_finding = wl_keep_finding(&side->arena, &full, reader->last_finding);
	struct wl_version *version = &side->versions.items[side->versions.count - 1];
	version->findings[version->finding_count++] =
		(struct wl_match){ .full = reader->last_finding };
	return true;
}

static void emit(void *context, struct wl_bytes result)
{
	struct reader *reader = context;
	struct wl_text *text = &reader->request->text;
	struct wl_error error;
	reader->result = (const void *)result.data;
	text->failed =
		text->failed || !wl_arena_run(&reader->side->arena, keep_result, reader, &error);
}

bool wl_read_sides(struct wl_request *request, struct wl_side *before, struct wl_side *after)
{
	struct reader reader = { .request = request };
	const struct wl_job job = {
		.context = &reader,
		.check = wl_check_for(request->options),
		.needs_tiling = true,
		.work = read_function,
		.emit = emit,
	};
	struct wl_selection selection;
	bool complete = wl_selection_init(&selection, request->options);
	request->text.failed |= !complete;
	for (size_t n = 0; n < 2 && !wl_request_failed(request); n++) {
		reader.side = n ? after : before;
		bool was_read = wl_sweep_input(request, n, &job, &selection);
		reader.side->is_unread = !was_read && !reader.side->versions.count;
		complete &= was_read;
	}
	wl_selection_free(&selection);
	return complete;
}
