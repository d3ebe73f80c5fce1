/* sched --format json. docs/sched.md describes the fields. */

#include "lib/report/json.h"
#include "lib/names.h"
#include "lib/report/sched/study.h"
#include "sched/model/summary.h"

static void put_instruction_fields(struct wl_json *json, const struct wl_study *study,
				   uint32_t inst)
{
	char text[WL_INST_TEXT_SIZE];
	wl_json_uint(json, "address", wl_study_address(study, inst));
	wl_json_string(json, "instruction", wl_study_text(study, inst, text));
}

static void put_source(struct wl_json *json, const struct wl_source_line *source)
{
	wl_json_string(json, "file", source->file);
	wl_json_uint(json, "line", source->line);
}

static void put_line(struct wl_json *json, const struct wl_study *study, uint32_t inst)
{
	struct wl_source_line source;
	if (wl_study_author_line(study, inst, &source))
		put_source(json, &source);
}

static void put_instruction(struct wl_json *json, const char *key, const struct wl_study *study,
			    uint32_t inst)
{
	if (inst == WL_NONE) {
		wl_json_string(json, key, NULL);
		return;
	}
	wl_json_object(json, key);
	put_instruction_fields(json, study, inst);
	put_line(json, study, inst);
	wl_json_end(json);
}

/* An index into "loops". Addresses cannot tell, since a loop need not lie in one piece. */
static void put_loop_index(struct wl_json *json, const char *key, uint32_t loop)
{
	if (loop != WL_NONE)
		wl_json_uint(json, key, loop);
}

static void put_range(struct wl_json *json, const struct wl_study *study, uint32_t first,
		      uint32_t end)
{
	uint64_t stop = end ? wl_end_address(study->code, end) : wl_study_address(study, 0);
	wl_json_uint(json, "begin", first < end ? wl_study_address(study, first) : stop);
	wl_json_uint(json, "end", stop);
}

static void put_stalls(struct wl_json *json, const struct wl_study *study,
		       const struct wl_totals *summary)
{
	wl_json_array(json, "stalls");
	for (uint32_t i = 0; i < summary->worst_count; i++) {
		const struct wl_step *step = &study->schedule->steps[summary->worst[i]];
		wl_json_object(json, NULL);
		put_instruction_fields(json, study, summary->worst[i]);
		put_line(json, study, summary->worst[i]);
		wl_json_uint(json, "cycles", step->stall);
		wl_json_string(json, "reason", wl_stall_name(step->reason));
		put_instruction(json, "waits_for", study, step->cause);
		wl_json_end(json);
	}
	wl_json_end(json);
}

static void put_summary(struct wl_json *json, const struct wl_study *study,
			const struct wl_totals *summary)
{
	wl_json_uint(json, "cycles", summary->cycles);
	wl_json_string(json, "bound", wl_bound(study->schedule, summary));
	wl_json_uint(json, "matrix_percent",
		     wl_percent_busy(study->schedule, summary, WL_UNIT_MATRIX));
	wl_json_object(json, "mix");
	for (enum wl_issue_kind kind = 0; kind < WL_KIND_COUNT; kind++)
		if (summary->mix[kind])
			wl_json_uint(json, wl_kind_name(kind), summary->mix[kind]);
	wl_json_end(json);
	put_stalls(json, study, summary);
}

static void put_route(struct wl_json *json, const struct wl_study *study, struct wl_route route)
{
	wl_json_array(json, "route");
	WL_FOR_LEGS(leg, route) {
		wl_json_object(json, NULL);
		if (leg->loop == WL_NONE)
			put_range(json, study, leg->first, leg->end);
		else
			wl_json_uint(json, "loop", leg->loop);
		wl_json_end(json);
	}
	wl_json_end(json);
}

static void put_work(struct wl_json *json, const struct wl_schedule *schedule,
		     const struct wl_totals *summary)
{
	wl_json_int(json, "matrix_flops", summary->work.matrix_flops);
	wl_json_int(json, "global_bytes", summary->work.global_bytes);
	wl_json_int(json, "lds_bytes", summary->work.lds_bytes);
	if (!summary->work.matrix_flops)
		return;
	wl_json_double(json, "flops_per_cycle",
		       wl_per_cycle_and_cu(schedule, summary,
					   wl_simd_work(schedule, summary).matrix_flops));
	wl_json_uint(json, "peak_percent", wl_percent_of_peak(schedule, summary));
}

static void put_lane(struct wl_json *json, const struct wl_wave_lane *lane)
{
	wl_json_object(json, NULL);
	wl_json_uint(json, "workgroup", lane->workgroup);
	wl_json_uint(json, "wave", lane->number);
	wl_json_uint(json, "barriers_behind", lane->behind);
	wl_json_array(json, "issues");
	for (size_t i = 0; i < lane->issues.count; i++) {
		const struct wl_issue *issue = &lane->issues.items[i];
		wl_json_array(json, NULL);
		wl_json_uint(json, NULL, issue->inst);
		wl_json_int(json, NULL, issue->start);
		if (issue->stall || issue->contention) {
			wl_json_uint(json, NULL, issue->stall);
			wl_json_uint(json, NULL, issue->contention);
		}
		if (issue->stall)
			wl_json_string(json, NULL, wl_stall_name(issue->reason));
		wl_json_end(json);
	}
	wl_json_end(json);
	wl_json_end(json);
}

static void put_timeline(struct wl_json *json, const struct wl_timeline *timeline)
{
	wl_json_object(json, "timeline");
	wl_json_uint(json, "cycles", timeline->cycles);
	wl_json_array(json, "waves");
	for (unsigned i = 0; i < timeline->lane_count; i++)
		put_lane(json, &timeline->lanes[i]);
	wl_json_end(json);
	wl_json_end(json);
}

static void put_scope(struct wl_json *json, const struct wl_study *study,
		      const struct wl_scope *scope)
{
	const struct wl_totals *summary = &scope->summary;
	put_range(json, study, scope->first, scope->end);
	put_summary(json, study, summary);
	wl_json_uint(json, "cycles_alone", scope->cycles_alone);
	wl_json_uint(json, "instructions", summary->instructions);
	put_work(json, study->schedule, summary);
	if (study->measured && study->measured->scope_cycles[scope - study->schedule->scopes] > 0)
		wl_json_double(json, "measured_cycles",
			       study->measured->scope_cycles[scope - study->schedule->scopes]);
	wl_json_object(json, "busy_percent");
	for (enum wl_unit unit = 0; unit < WL_UNIT_COUNT; unit++)
		if (summary->work.busy[unit])
			wl_json_uint(json, wl_unit_name(unit),
				     wl_percent_busy(study->schedule, summary, unit));
	wl_json_end(json);
	wl_json_object(json, "stall_cycles");
	for (enum wl_stall reason = 0; reason < WL_STALL_COUNT; reason++)
		if (summary->stalled[reason])
			wl_json_uint(json, wl_stall_name(reason), summary->stalled[reason]);
	if (summary->contention)
		wl_json_uint(json, "other-waves", summary->contention);
	wl_json_end(json);
	if (study->annotate)
		put_route(json, study, scope->route);
	if (scope->timeline.lane_count)
		put_timeline(json, &scope->timeline);
}

static void put_loops(struct wl_json *json, const struct wl_study *study)
{
	const struct wl_schedule *schedule = study->schedule;
	wl_json_array(json, "loops");
	for (uint32_t loop = 0; loop < schedule->loops.count; loop++) {
		wl_json_object(json, NULL);
		put_scope(json, study, &schedule->scopes[loop]);
		wl_json_uint(json, "depth", wl_loop_depth(schedule, loop));
		put_loop_index(json, "parent", schedule->loops.loops[loop].parent);
		put_line(json, study, schedule->scopes[loop].first);
		if (schedule->scopes[loop].is_staggered)
			wl_json_bool(json, "staggered", true);
		wl_json_uint(json, "entry_stall", schedule->scopes[loop].entry_stall);
		wl_json_end(json);
	}
	wl_json_end(json);
	struct wl_main_loop main = wl_main_loop(schedule);
	put_loop_index(json, "main_loop", main.loop);
	if (main.reason)
		wl_json_string(json, "main_loop_reason", main.reason);
}

static void put_regions(struct wl_json *json, const struct wl_study *study)
{
	wl_json_array(json, "regions");
	for (size_t i = 0; i < study->barriers.regions.count; i++) {
		struct wl_region region = study->barriers.regions.items[i];
		struct wl_totals summary = { 0 };
		wl_add_steps(&summary, study->schedule->steps, region.first, region.end);
		wl_json_object(json, NULL);
		put_range(json, study, region.first, region.end);
		put_summary(json, study, &summary);
		put_loop_index(json, "loop", study->schedule->steps[region.first].loop);
		if (study->schedule->steps[region.first].aside)
			wl_json_bool(json, "off_path", true);
		wl_json_end(json);
	}
	wl_json_end(json);
}

static void put_mask(struct wl_json *json, uint32_t mask)
{
	wl_json_uint(json, "mask", mask);
	wl_json_array(json, "classes");
	for (unsigned bit = 0; bit < WL_MASK_BITS; bit++)
		if (mask >> bit & 1)
			wl_json_string(json, NULL, wl_mask_bit_name(bit));
	wl_json_end(json);
}

static void put_barrier(struct wl_json *json, const struct wl_study *study,
			const struct wl_barrier *barrier)
{
	const struct wl_comment *comment = barrier->comment;
	wl_json_object(json, NULL);
	wl_json_string(json, "kind", wl_barrier_name(comment->kind));
	wl_json_uint(json, "address", comment->address);
	wl_json_uint(json, "line", comment->line);
	put_loop_index(json, "loop", wl_loop_of_barrier(study->schedule, barrier));
	if (comment->kind == WL_IGLP_OPT) {
		wl_json_uint(json, "mask", comment->mask);
		wl_json_string(json, "strategy", wl_strategy_name(comment->mask));
	} else {
		put_mask(json, comment->mask);
	}
	if (comment->kind == WL_SCHED_BARRIER)
		wl_json_uint(json, "cost", barrier->cost);
	if (comment->kind == WL_SCHED_GROUP_BARRIER) {
		wl_json_uint(json, "size", comment->size);
		wl_json_uint(json, "sync_id", comment->sync_id);
	}
	wl_json_end(json);
}

static void put_pipeline(struct wl_json *json, const struct wl_study *study,
			 const struct wl_pipeline *pipeline)
{
	wl_json_object(json, NULL);
	put_range(json, study, pipeline->first, pipeline->end);
	if (pipeline->first < pipeline->end)
		put_loop_index(json, "loop", study->schedule->steps[pipeline->first].loop);
	wl_json_uint(json, "sync_id", pipeline->groups[0]->sync_id);
	wl_json_uint(json, "groups", pipeline->group_count);
	wl_json_string(json, "verdict", wl_verdict_name(pipeline->verdict));
	if (pipeline->verdict != WL_CONSISTENT) {
		const struct wl_comment *group = pipeline->groups[pipeline->group];
		wl_json_object(json, "unmet");
		wl_json_uint(json, "group", pipeline->group + 1);
		wl_json_uint(json, "line", group->line);
		put_mask(json, group->mask);
		wl_json_uint(json, "size", group->size);
		wl_json_uint(json, "found", pipeline->found);
		put_instruction(json, "instead", study, pipeline->departure);
		wl_json_end(json);
	}
	wl_json_end(json);
}

static void put_barriers(struct wl_json *json, const struct wl_study *study)
{
	const struct wl_barriers *barriers = &study->barriers;
	wl_json_bool(json, "barriers_recorded", barriers->recorded);
	wl_json_array(json, "barriers");
	for (size_t i = 0; i < barriers->barriers.count; i++)
		put_barrier(json, study, &barriers->barriers.items[i]);
	wl_json_end(json);
	wl_json_array(json, "pipelines");
	for (size_t i = 0; i < barriers->pipelines.count; i++)
		put_pipeline(json, study, &barriers->pipelines.items[i]);
	wl_json_end(json);
}

static void put_advice(struct wl_json *json, const struct wl_study *study)
{
	const struct wl_schedule *schedule = study->schedule;
	wl_json_array(json, "advice");
	for (size_t i = 0; i < study->advice.count; i++) {
		const struct wl_advice *advice = &study->advice.items[i];
		struct wl_source_line source;
		wl_json_object(json, NULL);
		wl_json_string(json, "rule", advice->rule->name);
		wl_json_string(json, "group", advice->rule->group);
		put_instruction_fields(json, study, advice->inst);
		if (wl_advice_line(study, advice, &source))
			put_source(json, &source);
		put_loop_index(json, "loop", schedule->steps[advice->inst].loop);
		wl_json_uint(json, "cycles", advice->cycles);
		wl_json_uint(json, "depth",
			     wl_loop_depth(schedule, schedule->steps[advice->inst].loop));
		wl_json_uint(json, "weight", advice->weight);
		wl_json_string(json, "message", advice->message);
		wl_json_string(json, "help", advice->help);
		if (advice->replacement)
			wl_json_string(json, "replacement", advice->replacement);
		if (advice->cause != WL_NONE)
			put_instruction(json, "cause", study, advice->cause);
		wl_json_end(json);
	}
	wl_json_end(json);
}

static void put_measured(struct wl_json *json, const struct wl_trace_row *row)
{
	wl_json_object(json, "measured");
	wl_json_uint(json, "hits", row->hits);
	wl_json_double(json, "cycles", wl_mean_cycles(row));
	wl_json_double(json, "stall", (double)row->stall / (double)row->hits);
	wl_json_end(json);
}

static void put_differences(struct wl_json *json, const struct wl_study *study)
{
	wl_json_array(json, "trace_differences");
	for (unsigned i = 0; i < study->measured->difference_count; i++) {
		uint32_t inst = study->measured->differences[i];
		wl_json_object(json, NULL);
		put_instruction_fields(json, study, inst);
		put_line(json, study, inst);
		put_loop_index(json, "loop", study->schedule->steps[inst].loop);
		wl_json_uint(json, "cycles", wl_step_cycles(&study->schedule->steps[inst]));
		put_measured(json, study->measured->rows[inst]);
		wl_json_end(json);
	}
	wl_json_end(json);
}

static void put_lines(struct wl_json *json, const struct wl_study *study)
{
	wl_json_array(json, "lines");
	for (size_t i = 0; i < study->lines.count; i++) {
		const struct wl_line_cycles *line = &study->lines.items[i];
		wl_json_object(json, NULL);
		wl_json_string(json, "file", line->file ? line->file : "");
		wl_json_uint(json, "line", line->line);
		wl_json_uint(json, "cycles", line->cycles);
		wl_json_uint(json, "stall", line->stall);
		wl_json_uint(json, "other_waves", line->contention);
		wl_json_uint(json, "off_path_cycles", line->off_path_cycles);
		wl_json_uint(json, "instructions", line->instructions);
		wl_json_uint(json, "depth", line->depth);
		wl_json_uint(json, "weight", line->weight);
		if (line->worst != WL_NONE)
			wl_json_string(json, "reason",
				       wl_stall_name(study->schedule->steps[line->worst].reason));
		if (study->measured)
			wl_json_double(json, "measured_cycles", line->measured);
		wl_json_end(json);
	}
	wl_json_end(json);
}

static void put_step(struct wl_json *json, const struct wl_study *study, uint32_t inst)
{
	const struct wl_step *step = &study->schedule->steps[inst];
	wl_json_object(json, NULL);
	put_instruction_fields(json, study, inst);
	put_line(json, study, inst);
	put_loop_index(json, "loop", step->loop);
	if (study->measured && study->measured->rows[inst])
		put_measured(json, study->measured->rows[inst]);
	wl_json_string(json, "kind", wl_kind_name(step->cost.kind));
	wl_json_uint(json, "cycles", wl_step_cycles(step));
	wl_json_uint(json, "issue", step->cost.issue);
	if (step->cost.unit != WL_NO_UNIT) {
		wl_json_string(json, "unit", wl_unit_name(step->cost.unit));
		wl_json_uint(json, "busy", step->cost.busy);
	}
	if (step->stall) {
		wl_json_uint(json, "stall", step->stall);
		wl_json_string(json, "reason", wl_stall_name(step->reason));
		if (step->cause != WL_NONE)
			wl_json_uint(json, "waits_for", wl_study_address(study, step->cause));
	}
	if (step->aside)
		wl_json_bool(json, "off_path", true);
	wl_json_end(json);
}

static void put_model(struct wl_json *json, const struct wl_study *study)
{
	static const char *const names[WL_LATENCY_COUNT] = { "vmem_latency", "lds_latency",
							     "smem_latency", "barrier_latency" };
	const char *compared = wl_compared_with(study->code->processor);
	wl_json_object(json, "model");
	wl_json_bool(json, "validated", compared != NULL);
	wl_json_string(json, "compared_with", compared);
	for (unsigned which = 0; which < WL_LATENCY_COUNT; which++)
		wl_json_uint(json, names[which], study->schedule->timing.latency[which]);
	wl_json_end(json);
}

void wl_json_study(struct wl_json *json, const struct wl_study *study)
{
	const struct wl_schedule *schedule = study->schedule;
	wl_json_place(json, study->code->object);
	wl_json_string(json, "function", study->code->function->name);
	wl_json_uint(json, "waves_per_simd", schedule->waves);
	wl_json_uint(json, "waves_of_one_workgroup", schedule->mates);
	if (schedule->occupancy.waves) {
		wl_json_uint(json, "occupancy", schedule->occupancy.waves);
		wl_json_string(json, "limited_by",
			       wl_occupancy_limit_name(schedule->occupancy.limit));
	}
	put_model(json, study);
	put_scope(json, study, schedule->function);
	wl_json_bool(json, "leaves_out_calls", wl_leaves_out_calls(study->code));
	put_loops(json, study);
	put_barriers(json, study);
	put_regions(json, study);
	put_advice(json, study);
	if (study->lines.count)
		put_lines(json, study);
	if (study->measured)
		put_differences(json, study);
	if (!study->annotate)
		return;

	char name[WL_MAX_NAME_SIZE];
	wl_json_string(json, "name", wl_demangle(study->code->function->name, WL_SHORT_NAME, name));
	wl_json_array(json, "listing");
	for (uint32_t inst = 0; inst < study->code->inst_count; inst++)
		put_step(json, study, inst);
	wl_json_end(json);
}
