/* sched's summary of a function, for a terminal. */
#include <inttypes.h>
#include <limits.h>
#include <sys/param.h>

#include "lib/names.h"
#include "lib/report/diagnostic.h"
#include "lib/report/sched/study.h"
#include "sched/model/summary.h"

enum {
	SHOWN_ADVICE = 5,
	SHOWN_DIFFERENCES = 5,
	SHOWN_LINES = 20,
};

static void put_address(struct wl_text *text, uint64_t address)
{
	wl_put(text, "0x");
	wl_put_hexadecimal(text, address, 0);
}

static void put_range(struct wl_text *text, const struct wl_study *study, uint32_t first,
		      uint32_t end)
{
	put_address(text, wl_study_address(study, first));
	wl_put_char(text, '-');
	put_address(text, wl_end_address(study->code, end));
}

static void put_instruction(struct wl_text *text, const struct wl_study *study, uint32_t inst)
{
	char printed[WL_INST_TEXT_SIZE];
	wl_style(text, WL_DIM);
	put_address(text, wl_study_address(study, inst));
	wl_style(text, WL_PLAIN);
	wl_put_char(text, ' ');
	wl_put(text, wl_study_text(study, inst, printed));
}

static void put_place(struct wl_text *text, const struct wl_source_line *source)
{
	wl_put(text, " (");
	wl_put_location(text, &(struct wl_location){ .file = source->file, .line = source->line });
	wl_put_char(text, ')');
}

static void put_source_line(struct wl_text *text, const struct wl_study *study, uint32_t inst)
{
	struct wl_source_line source;
	if (wl_study_author_line(study, inst, &source))
		put_place(text, &source);
}

static void put_work(struct wl_text *text, const struct wl_schedule *schedule,
		     const struct wl_totals *summary)
{
	const struct wl_work *work = &summary->work;
	if (!work->matrix_flops)
		return;
	wl_printf(text,
		  "    work:  %" PRId64 " matrix FLOPs, %" PRId64 " global and %" PRId64
		  " LDS bytes a wave\n           %.0f FLOPs a cycle and CU, %u%% of peak\n",
		  work->matrix_flops, work->global_bytes, work->lds_bytes,
		  wl_per_cycle_and_cu(schedule, summary,
				      wl_simd_work(schedule, summary).matrix_flops),
		  wl_percent_of_peak(schedule, summary));
}

static void put_busy_and_mix(struct wl_text *text, const struct wl_study *study,
			     const struct wl_totals *summary)
{
	const char *separator = "\n    busy:  ";
	for (enum wl_unit unit = 0; unit < WL_UNIT_COUNT; unit++) {
		if (!summary->work.busy[unit])
			continue;
		wl_put(text, separator);
		wl_put(text, wl_unit_name(unit));
		wl_put_char(text, ' ');
		wl_put_unsigned(text, wl_percent_busy(study->schedule, summary, unit));
		wl_put_char(text, '%');
		separator = ", ";
	}
	separator = "\n    mix:   ";
	for (enum wl_issue_kind kind = 0; kind < WL_KIND_COUNT; kind++) {
		if (!summary->mix[kind])
			continue;
		wl_put(text, separator);
		wl_put_unsigned(text, summary->mix[kind]);
		wl_put_char(text, ' ');
		wl_put(text, wl_kind_name(kind));
		separator = ", ";
	}
	wl_put_char(text, '\n');
}

static void put_stall(struct wl_text *text, const struct wl_study *study, uint32_t inst)
{
	const struct wl_step *step = &study->schedule->steps[inst];
	wl_put(text, "    stall: ");
	wl_put_count(text, step->stall, "cycle");
	wl_put(text, " (");
	wl_put(text, wl_stall_name(step->reason));
	wl_put(text, ") at ");
	put_instruction(text, study, inst);
	put_source_line(text, study, inst);
	if (step->cause != WL_NONE) {
		wl_put(text, "\n           waits for ");
		put_instruction(text, study, step->cause);
		put_source_line(text, study, step->cause);
	}
	wl_put_char(text, '\n');
}

static void put_scope(struct wl_text *text, const struct wl_study *study,
		      const struct wl_scope *scope)
{
	const struct wl_totals *summary = &scope->summary;
	wl_put(text, ": ");
	wl_style(text, WL_BOLD);
	wl_put_count(text, summary->cycles, "cycle");
	wl_style(text, WL_PLAIN);
	if (study->schedule->waves > 1) {
		wl_put(text, " (");
		wl_put_unsigned(text, scope->cycles_alone);
		wl_put(text, " alone)");
	}
	wl_put(text, ", bound by ");
	wl_put_styled(text, WL_YELLOW, wl_bound(study->schedule, summary));
	if (study->measured && study->measured->scope_cycles[scope - study->schedule->scopes] > 0)
		wl_printf(text, "; measured %.0f",
			  study->measured->scope_cycles[scope - study->schedule->scopes]);
	if (scope->is_staggered)
		wl_put(text,
		       "\n    waves: staggered, so that some run behind the others by a barrier");
	put_busy_and_mix(text, study, summary);
	if (scope != study->schedule->function || !study->schedule->loops.count)
		put_work(text, study->schedule, summary);
	/* Those of an inner loop are listed with it. */
	uint32_t loop = study->schedule->steps[scope->first].loop;
	for (uint32_t i = 0; i < summary->worst_count; i++)
		if (study->schedule->steps[summary->worst[i]].loop ==
		    (scope == study->schedule->function ? WL_NONE : loop))
			put_stall(text, study, summary->worst[i]);
}

static void put_heading(struct wl_text *text, const struct wl_study *study)
{
	const struct wl_schedule *schedule = study->schedule;
	const struct wl_occupancy *occupancy = &schedule->occupancy;
	wl_style(text, WL_BOLD);
	wl_put_symbol(text, study->code->function->name);
	wl_style(text, WL_PLAIN);
	wl_put(text, " in ");
	wl_put_object(text, study->code->object);
	wl_put(text, "\n  ");
	wl_put_count(text, schedule->waves, "wave");
	if (!occupancy->waves)
		wl_put(text, " per SIMD; without a kernel descriptor the occupancy is unknown\n");
	else if (occupancy->waves != schedule->waves)
		wl_printf(text, " per SIMD, as asked; the occupancy is %u\n", occupancy->waves);
	else
		wl_printf(text, " per SIMD, limited by %s\n",
			  wl_occupancy_limit_name(occupancy->limit));
	if (occupancy->waves && occupancy->lacks_launch_lds)
		wl_put(text, "  its launch may add LDS, and so lower the occupancy: give --lds\n");
	if (wl_leaves_out_calls(study->code))
		wl_put(text, "  the time in the functions that it calls is left out\n");
}

static void put_loops(struct wl_text *text, const struct wl_study *study)
{
	struct wl_main_loop main = wl_main_loop(study->schedule);
	for (uint32_t loop = 0; loop < study->schedule->loops.count; loop++) {
		const struct wl_scope *scope = &study->schedule->scopes[loop];
		wl_put(text, "  ");
		wl_put_styled(text, WL_CYAN, "loop ");
		put_range(text, study, scope->first, scope->end);
		put_source_line(text, study, scope->first);
		wl_put(text, ", depth ");
		wl_put_unsigned(text, wl_loop_depth(study->schedule, loop));
		if (loop == main.loop && study->schedule->loops.count > 1)
			wl_printf(text, ", the main one as %s", main.reason);
		put_scope(text, study, scope);
	}
}

static void put_classes(struct wl_text *text, uint32_t mask)
{
	const char *separator = "";
	for (unsigned bit = 0; bit < WL_MASK_BITS; bit++) {
		if (mask >> bit & 1) {
			wl_printf(text, "%s%s", separator, wl_mask_bit_name(bit));
			separator = "|";
		}
	}
	if (!*separator)
		wl_put(text, "nothing");
}

void wl_put_barrier(struct wl_text *text, const struct wl_barrier *barrier)
{
	const struct wl_comment *comment = barrier->comment;
	wl_printf(text, "%s, line %u", wl_barrier_name(comment->kind), comment->line);
	if (comment->kind == WL_IGLP_OPT) {
		wl_printf(text, ": strategy %u (%s)", comment->mask,
			  wl_strategy_name(comment->mask));
	} else if (comment->kind == WL_SCHED_GROUP_BARRIER) {
		wl_printf(text, ": %u of ", comment->size);
		put_classes(text, comment->mask);
		wl_printf(text, ", SyncID %u", comment->sync_id);
	} else if (comment->kind == WL_SCHED_BARRIER) {
		wl_put(text, ": ");
		put_classes(text, comment->mask);
		wl_put(text, " may cross");
		if (barrier->cost) {
			wl_put(text, "; costs about ");
			wl_put_count(text, barrier->cost, "cycle");
		}
	}
}

void wl_put_region_figures(struct wl_text *text, const struct wl_study *study,
			   struct wl_region region)
{
	struct wl_totals summary = { 0 };
	wl_add_steps(&summary, study->schedule->steps, region.first, region.end);
	wl_put_count(text, summary.cycles, "cycle");
	wl_printf(text, ", bound by %s", wl_bound(study->schedule, &summary));
	if (summary.work.busy[WL_UNIT_MATRIX])
		wl_printf(text, ", mai %u%%",
			  wl_percent_busy(study->schedule, &summary, WL_UNIT_MATRIX));
	if (study->schedule->steps[region.first].aside)
		wl_put(text, "; off the timed path");
}

/* Writes the barriers that stand before `end`, but for groups. Returns the next one. */
static size_t put_barriers_before(struct wl_text *text, const struct wl_study *study, size_t next,
				  uint32_t end)
{
	const struct wl_barrier *barriers = study->barriers.barriers.items;
	for (; next < study->barriers.barriers.count && barriers[next].inst < end; next++) {
		if (barriers[next].comment->kind == WL_SCHED_GROUP_BARRIER)
			continue;
		wl_put(text, "  ");
		wl_style(text, WL_BLUE);
		wl_put_barrier(text, &barriers[next]);
		wl_style(text, WL_PLAIN);
		wl_put_char(text, '\n');
	}
	return next;
}

/* Without --all, those that have a scheduling barrier in them or at an end. */
static void put_regions(struct wl_text *text, const struct wl_study *study)
{
	const struct wl_barriers *found = &study->barriers;
	size_t next = 0;
	size_t near = 0;
	for (size_t i = 0; i < found->regions.count; i++) {
		struct wl_region region = found->regions.items[i];
		while (near < found->barriers.count &&
		       found->barriers.items[near].inst < region.first)
			near++;
		next = put_barriers_before(text, study, next, region.first + 1);
		if (!study->all && (near == found->barriers.count ||
				    found->barriers.items[near].inst > region.end))
			continue;
		wl_put(text, "  region ");
		put_range(text, study, region.first, region.end);
		wl_put(text, ": ");
		wl_put_region_figures(text, study, region);
		wl_put_char(text, '\n');
	}
	put_barriers_before(text, study, next, WL_NONE);
}

static void put_pipeline(struct wl_text *text, const struct wl_study *study,
			 const struct wl_pipeline *pipeline)
{
	const struct wl_comment *group = pipeline->groups[pipeline->group];
	wl_put(text, "  pipeline of ");
	wl_put_count(text, pipeline->group_count, "group");
	wl_printf(text, ", SyncID %u, from line %u: ", group->sync_id, pipeline->groups[0]->line);
	if (pipeline->verdict == WL_CONSISTENT) {
		wl_put_styled(text, WL_GREEN, "the code is consistent with the request");
		wl_put_char(text, '\n');
		return;
	}
	wl_put_styled(text, WL_YELLOW,
		      pipeline->verdict == WL_DEPARTS ? "the code departs from it"
						      : "too few instructions");
	wl_printf(text, "\n    group %u (line %u) asks for %u of ", pipeline->group + 1,
		  group->line, group->size);
	put_classes(text, group->mask);
	wl_printf(text, " and gets %u", pipeline->found);
	if (pipeline->departure != WL_NONE) {
		wl_put(text, "\n    before ");
		put_instruction(text, study, pipeline->departure);
	}
	wl_put_char(text, '\n');
}

static void put_advice(struct wl_text *text, const struct wl_study *study)
{
	size_t shown = study->all ? study->advice.count : MIN(study->advice.count, SHOWN_ADVICE);
	for (size_t i = 0; i < shown; i++) {
		const struct wl_advice *advice = &study->advice.items[i];
		wl_put(text, "  ");
		wl_put_headline(text, advice->rule->severity, advice->rule->name, advice->message);
		wl_put(text, "\n    ");
		put_instruction(text, study, advice->inst);
		struct wl_source_line source;
		if (wl_advice_line(study, advice, &source))
			put_place(text, &source);
		wl_put(text, "\n    ");
		wl_put_count(text, advice->cycles, "cycle");
		bool in_loop = study->schedule->steps[advice->inst].loop != WL_NONE;
		wl_put(text, in_loop ? " at stake in each iteration: " : " at stake: ");
		wl_put(text, advice->help);
		wl_put_char(text, '\n');
	}
	if (shown < study->advice.count)
		wl_printf(text, "  and %zu more with less at stake; --all shows them\n",
			  study->advice.count - shown);
}

static void put_differences(struct wl_text *text, const struct wl_study *study)
{
	const struct wl_measured *measured = study->measured;
	unsigned shown = MIN(measured->difference_count, study->all ? UINT_MAX : SHOWN_DIFFERENCES);
	wl_put(text, shown ? "  the trace differs most at:\n"
			   : "  the trace agrees with the estimate at every instruction\n");
	for (unsigned i = 0; i < shown; i++) {
		uint32_t inst = measured->differences[i];
		wl_put(text, "    ");
		put_instruction(text, study, inst);
		put_source_line(text, study, inst);
		wl_printf(text, "\n      measured %.0f, estimated %" PRIu64 ", in ",
			  wl_mean_cycles(measured->rows[inst]),
			  wl_step_cycles(&study->schedule->steps[inst]));
		wl_put_count(text, measured->rows[inst]->hits, "hit");
		wl_put_char(text, '\n');
	}
}

static void put_line(struct wl_text *text, const struct wl_study *study,
		     const struct wl_line_cycles *line)
{
	wl_printf(text, "  %8" PRIu64 " %7" PRIu64 " %7" PRIu64, line->cycles, line->stall,
		  line->contention);
	if (study->measured)
		wl_printf(text, " %8.0f", line->measured);
	wl_printf(text, " %6u  ", line->depth);
	if (line->file)
		wl_put_location(text,
				&(struct wl_location){ .file = line->file, .line = line->line });
	else
		wl_put(text, "no line");
	if (line->worst != WL_NONE)
		wl_printf(text, " (%s)", wl_stall_name(study->schedule->steps[line->worst].reason));
	if (line->off_path_cycles)
		wl_printf(text, ", and %" PRIu64 " off the timed path", line->off_path_cycles);
	wl_put_char(text, '\n');
}

static void put_lines(struct wl_text *text, const struct wl_study *study)
{
	const struct wl_timed_lines *lines = &study->lines;
	if (lines->count == 1 && !lines->items->file) {
		wl_put(text, "  it has no source lines: compile with -gline-tables-only\n");
		return;
	}
	size_t shown = study->all ? lines->count : MIN(lines->count, SHOWN_LINES);
	wl_put_styled(text, WL_BOLD,
		      study->measured ? "    cycles   stall  others measured  depth  line\n"
				      : "    cycles   stall  others  depth  line\n");
	for (size_t i = 0; i < shown; i++)
		put_line(text, study, &lines->items[i]);
	if (shown < lines->count)
		wl_printf(text, "  and %zu more lines; --all shows them\n", lines->count - shown);
}

void wl_put_study(struct wl_text *text, const struct wl_study *study)
{
	put_heading(text, study);
	wl_put(text, "  ");
	wl_put_styled(text, WL_CYAN, "one pass");
	put_scope(text, study, study->schedule->function);
	put_loops(text, study);
	put_regions(text, study);
	for (size_t i = 0; i < study->barriers.pipelines.count; i++)
		put_pipeline(text, study, &study->barriers.pipelines.items[i]);
	put_advice(text, study);
	if (study->measured)
		put_differences(text, study);
	if (study->lines.count)
		put_lines(text, study);
	if (study->annotate)
		wl_put_listing(text, study);
	wl_put_char(text, '\n');
}
