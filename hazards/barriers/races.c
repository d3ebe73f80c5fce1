/* Which of the pairs of accesses that a run finds out of order are races, and how to say so. */
#include "hazards/barriers/races.h"

#include <inttypes.h>

#include "analyzer/flow/uses.h"
#include "analyzer/values/likely_size.h"
#include "hazards/barriers/suspects.h"
#include "hazards/barriers/touches.h"
#include "hazards/rules/races.h"

enum {
	STEPS_FOR_FREE = 1 << 17,
	STEPS_PER_INST = 256,
};

/* What is known of an access, from all runs so far. */
struct verdict {
	bool is_reported, is_cause;
	const struct wl_trail *unused_at; /* of a read: where a run last found it of no use */
};

struct checker {
	struct wl_analysis *analysis;
	const struct wl_values *values;
	bool *undecided; /* see wl_flag_of_pair() */
	struct wl_pair_finder finder;
	struct wl_uses uses, uses_in_runs; /* each has a budget of its own */
	struct verdict *verdicts;
	struct wl_likely_size size; /* found when it is first needed */
};

static struct verdict *verdict_of(const struct checker *checker, const struct wl_touch *touch)
{
	return &checker->verdicts[touch->footprint.access - checker->values->accesses];
}

static bool is_unused_read(struct checker *checker, const struct wl_touch *touch)
{
	return touch->effect == WL_READS_LDS &&
	       checker->values->code->insts[touch->inst].classes & WL_DS &&
	       !wl_may_be_used(&checker->uses, touch->at->block, touch->inst);
}

/* Such as the last prefetch of a loop, which only the trip that does not come would use. */
static bool is_unused_on_the_way(struct checker *checker, const struct wl_touch *read,
				 unsigned wave, const struct wl_touch *later)
{
	if (read->effect != WL_READS_LDS ||
	    !(checker->values->code->insts[read->inst].classes & WL_DS))
		return false;
	struct verdict *verdict = verdict_of(checker, read);
	if (verdict->unused_at == later->at)
		return true;
	size_t count = 1;
	for (const struct wl_trail *at = later->at; at != read->at; at = at->earlier)
		count++;
	checker->finder.runner.work += count;
	uint32_t *end = WL_NEW(checker->analysis->arena, uint32_t, count) + count;
	uint32_t *blocks = end;
	for (const struct wl_trail *at = later->at; at != read->at->earlier; at = at->earlier)
		if (at->waves >> wave & 1 && at->block == WL_NONE)
			end = blocks;
		else if (at->waves >> wave & 1)
			*--blocks = at->block;
	/* Out of steps, it is not known to be used. */
	if (wl_may_be_used_along(&checker->uses_in_runs, blocks, (size_t)(end - blocks),
				 read->inst) &&
	    checker->uses_in_runs.steps_left >= 0)
		return false;
	verdict->unused_at = later->at;
	return true;
}

/* Of two writes that meet. Waves often fill one place with copies of what they all loaded. */
static bool store_different_values(const struct checker *checker, const struct wl_touch *a,
				   const struct wl_touch *b, const struct wl_overlap *overlap)
{
	const struct wl_workgroup *group = &checker->values->launch.group;
	const struct wl_value *first = a->data;
	const struct wl_value *second = b->data;
	if (!wl_is_exact(first) || !wl_is_exact(second))
		return wl_is_constant(first) || wl_is_constant(second) || a->inst != b->inst;
	for (unsigned i = 0; i < group->lanes; i++)
		for (unsigned k = 0; k < group->lanes; k++)
			if (wl_value_at(group, first, overlap->waves[0], i) ==
			    wl_value_at(group, second, overlap->waves[1], k))
				return false;
	return true;
}

/* Whether the kernel can be meant to run with both of those waves. */
static bool is_launched(struct checker *checker, const struct wl_overlap *overlap)
{
	const struct wl_launch *launch = &checker->values->launch;
	if (!checker->size.work_items)
		checker->size = wl_likely_size_of(checker->values);
	if (launch->size_is_stated)
		return true;
	unsigned last =
		overlap->waves[0] > overlap->waves[1] ? overlap->waves[0] : overlap->waves[1];
	if (last * launch->group.lanes >= checker->size.work_items)
		return false;
	/* Else only a barrier shows that it is meant for more than one wave. */
	return checker->size.is_inferred ||
	       (last == 1 && checker->values->code->classes & WL_BARRIER);
}

static const char put_barrier[] =
	"put a barrier that every wave reaches between the two: `__syncthreads()` in HIP, "
	"`tl.debug_barrier()` in Triton, and in assembly a wait for the first and then the "
	"barrier. A wait alone holds back only its own wave";
static const char share_out[] =
	"give each wave its own place, let only one of them write, or use an atomic";

static const char *verb_for(const struct wl_touch *touch)
{
	return touch->effect == WL_READS_LDS	? "reads"
	       : touch->effect == WL_WRITES_LDS ? "writes"
						: "updates";
}

static void report(struct checker *checker, const struct wl_touch *first,
		   const struct wl_touch *second, const struct wl_overlap *overlap)
{
	struct wl_arena *arena = checker->analysis->arena;
	const struct wl_launch *launch = &checker->values->launch;
	struct wl_hazard *hazard =
		wl_add_hazard(checker->analysis, wl_race_rules, second->inst, first->inst);
	unsigned bytes = first->footprint.access->bytes < second->footprint.access->bytes
				 ? first->footprint.access->bytes
				 : second->footprint.access->bytes;
	hazard->message = wl_arena_printf(
		arena,
		"wave %u %s LDS that wave %u %s, with no barrier between (%s offset 0x%" PRIx32 ")",
		overlap->waves[1], verb_for(second), overlap->waves[0], verb_for(first),
		bytes ? wl_arena_printf(arena, "%u byte%s at", bytes, bytes == 1 ? "" : "s")
		      : "from",
		(uint32_t)overlap->address);
	if (!launch->stated.size_from)
		hazard->message = wl_arena_printf(arena, "%s, in %s", hazard->message,
						  wl_describe_size(launch, checker->size));
	hazard->cause_label =
		wl_arena_printf(arena, "wave %u %s it", overlap->waves[0], verb_for(first));
	hazard->label =
		wl_arena_printf(arena, "wave %u %s it", overlap->waves[1], verb_for(second));
	hazard->help = first == second ? share_out : put_barrier;
}

/* What can be told without comparing their lanes. */
static bool may_be_witness(const struct checker *checker, const struct wl_touch *a,
			   const struct wl_touch *b)
{
	if (a->is_doubtful || b->is_doubtful || checker->values->launch.shape_is_assumed)
		return false;
	return a->footprint.is_exact ? b->footprint.is_exact || wl_has_few_choices(&b->footprint)
				     : b->footprint.is_exact && wl_has_few_choices(&a->footprint);
}

static bool is_witness(struct checker *checker, const struct wl_touch *a, const struct wl_touch *b,
		       const struct wl_overlap *overlap)
{
	if (overlap->kind != WL_OVERLAP_PROVED || !may_be_witness(checker, a, b))
		return false;
	if (a->effect == WL_WRITES_LDS && b->effect == WL_WRITES_LDS &&
	    !store_different_values(checker, a, b, overlap))
		return false;
	/* The other wave may have left a loop that this one is about to leave, read unused. */
	if (b->effect == WL_READS_LDS && !(a->at->waves & b->at->waves) && b->is_led &&
	    !wl_is_used_in_block(checker->values->code, b->at->block, b->inst))
		return false;
	return is_launched(checker, overlap) &&
	       !is_unused_on_the_way(checker, a, overlap->waves[0], b);
}

static bool race(void *context, const struct wl_touch *first, const struct wl_touch *second)
{
	struct checker *checker = context;
	if (first->effect == WL_UPDATES_LDS && second->effect == WL_UPDATES_LDS)
		return false;
	bool *is_undecided = wl_flag_of_pair(checker->undecided, checker->values, &first->footprint,
					     &second->footprint);
	if (*is_undecided && !may_be_witness(checker, first, second))
		return false;
	const uint32_t waves[2] = { first->phase.waves, second->phase.waves };
	struct wl_overlap overlap = wl_find_clash(&checker->finder.footprints, &first->footprint,
						  &second->footprint, waves);
	checker->finder.runner.work += checker->finder.footprints.work / 8;
	checker->finder.footprints.work = 0;
	if (overlap.kind == WL_DISJOINT || is_unused_read(checker, first) ||
	    is_unused_read(checker, second))
		return false;
	struct verdict *verdict = verdict_of(checker, second);
	if (!is_witness(checker, first, second, &overlap)) {
		*is_undecided = true;
		return false;
	}
	if (second->is_guessed && wl_retry_with_paths(checker->analysis))
		checker->finder.runner.budget = 0;
	else if (!verdict->is_reported && !verdict_of(checker, first)->is_cause)
		report(checker, first, second, &overlap);
	verdict->is_reported = verdict_of(checker, first)->is_cause = true;
	return true;
}

static void run_workgroup(struct wl_analysis *analysis, const bool *suspects, bool *undecided)
{
	const struct wl_values *values = wl_values_of(analysis);
	unsigned waves = wl_waves_that_fill_apart(analysis);
	struct checker checker = {
		.analysis = analysis,
		.values = values,
		.uses = wl_uses_in(analysis->arena, analysis->code),
		.uses_in_runs = wl_uses_in(analysis->arena, analysis->code),
		.verdicts = WL_ZEROED(analysis->arena, struct verdict, values->access_count),
		.finder = { .footprints = wl_lds_map_of(analysis)->finder,
			    .race = race,
			    .context = &checker,
			    .runner.budget = STEPS_FOR_FREE + (uint64_t)STEPS_PER_INST *
								      analysis->code->inst_count },
	};
	checker.undecided = undecided;
	checker.finder.footprints.waves = waves;
	analysis->undecided += waves < values->launch.group.waves;
	if (waves < 2)
		return;
	bool *is_reached = WL_ZEROED(analysis->arena, bool, values->access_count);
	checker.finder.runner.is_watched = suspects;
	checker.finder.runner.is_reached = is_reached;
	wl_find_unordered_pairs(&checker.finder, analysis->code);
	for (uint32_t i = 0; i < values->access_count; i++)
		undecided[i] |=
			!is_reached[i] && (suspects ? suspects[i] : !!values->first_samples[i]);
	analysis->undecided += checker.finder.runner.is_incomplete && !analysis->wants_paths;
}

static bool writes_lds(const struct wl_code *code)
{
	for (uint32_t i = 0; code->classes & WL_MAY_TOUCH_LDS && i < code->inst_count; i++)
		if (code->insts[i].classes & WL_MAY_TOUCH_LDS &&
		    wl_lds_effect_of(&code->insts[i]) >= WL_WRITES_LDS)
			return true;
	return false;
}

void wl_check_races(struct wl_analysis *analysis)
{
	const struct wl_code *code = analysis->code;
	if (!code->is_kernel || code->function->is_shader || !writes_lds(code) ||
	    !wl_rule_active(analysis, wl_race_rules) ||
	    wl_launch_of(analysis->arena, code).group.waves < 2)
		return;
	if (wl_syncs_of(analysis)->has_lds_barriers) {
		analysis->undecided++;
		return;
	}
	const struct wl_values *values = wl_values_of(analysis);
	bool *undecided = WL_ZEROED(analysis->arena, bool, values->access_count);
	struct wl_suspects suspects = wl_find_suspects(analysis, undecided);
	if (suspects.are_any)
		run_workgroup(analysis, suspects.accesses, undecided);
	for (uint32_t i = 0; !analysis->wants_paths && i < values->access_count; i++)
		analysis->undecided += undecided[i];
}
