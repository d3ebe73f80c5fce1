/*
 * In a run of the workgroup each wave counts the barriers that it has signalled and waited for. One
 * access is before another only if the second wave has waited for a barrier that the first signals
 * after its access. That holds for staggered groups, split barriers and waves that end alike.
 */
#include "hazards/barriers/races.h"

#include <inttypes.h>

#include "analyzer/flow/uses.h"
#include "analyzer/values/likely_size.h"
#include "analyzer/values/runs.h"
#include "hazards/barriers/suspects.h"
#include "hazards/lds/events.h"
#include "hazards/rules/races.h"

enum {
	STEPS_FOR_FREE = 1 << 17,
	STEPS_PER_INST = 256,
};

/* Waves that have passed equally many barriers. */
struct phase {
	uint32_t waves, signals, waits;
};

/* One access, by the waves of one phase. */
struct touch {
	struct wl_footprint footprint;
	struct phase phase;
	uint32_t most_signals; /* of this one and all earlier */
	enum wl_lds_effect effect;
	struct wl_step step;
	const struct touch *earlier, *earlier_write;
};

struct past {
	const struct touch *last, *last_write;
	const struct phase *phases;
	unsigned phase_count;
};

/* What is known of an access, from all runs so far. */
struct verdict {
	bool is_reported, is_cause;
	const struct wl_trail *unused_at; /* of a read: where a run last found it of no use */
};

struct checker {
	struct wl_analysis *analysis;
	const struct wl_values *values;
	bool *undecided; /* see wl_leave_undecided() */
	struct wl_footprints footprints;
	struct wl_runner runner;
	struct wl_uses uses, uses_in_runs; /* each has a budget of its own */
	struct verdict *verdicts;
	struct wl_likely_size size; /* found when it is first needed */
};

static struct verdict *verdict_of(const struct checker *checker, const struct touch *touch)
{
	return &checker->verdicts[touch->step.access - checker->values->accesses];
}

static bool is_unused_read(struct checker *checker, const struct touch *touch)
{
	return touch->effect == WL_READS_LDS &&
	       checker->values->code->insts[touch->step.inst].classes & WL_DS &&
	       !wl_may_be_used(&checker->uses, touch->step.at->block, touch->step.inst);
}

/* Such as the last prefetch of a loop, which only the trip that does not come would use. */
static bool is_unused_on_the_way(struct checker *checker, const struct touch *read, unsigned wave,
				 const struct touch *later)
{
	if (read->effect != WL_READS_LDS ||
	    !(checker->values->code->insts[read->step.inst].classes & WL_DS))
		return false;
	struct verdict *verdict = verdict_of(checker, read);
	if (verdict->unused_at == later->step.at)
		return true;
	size_t count = 1;
	for (const struct wl_trail *at = later->step.at; at != read->step.at; at = at->earlier)
		count++;
	checker->runner.work += count;
	uint32_t *end = WL_NEW(checker->analysis->arena, uint32_t, count) + count;
	uint32_t *blocks = end;
	for (const struct wl_trail *at = later->step.at; at != read->step.at->earlier;
	     at = at->earlier)
		if (at->waves >> wave & 1)
			*--blocks = at->block;
	/* Out of steps, it is not known to be used. */
	if (wl_may_be_used_along(&checker->uses_in_runs, blocks, (size_t)(end - blocks),
				 read->step.inst) &&
	    checker->uses_in_runs.steps_left >= 0)
		return false;
	verdict->unused_at = later->step.at;
	return true;
}

/* Of two writes that meet. Waves often fill one place with copies of what they all loaded. */
static bool store_different_values(const struct checker *checker, const struct touch *a,
				   const struct touch *b, const struct wl_overlap *overlap)
{
	const struct wl_workgroup *group = &checker->values->launch.group;
	const struct wl_value *first = a->step.data;
	const struct wl_value *second = b->step.data;
	if (!wl_is_exact(first) || !wl_is_exact(second))
		return wl_is_constant(first) || wl_is_constant(second) ||
		       a->step.inst != b->step.inst;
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
	if (launch->shape_is_assumed)
		return false;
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

static const char *verb_for(const struct touch *touch)
{
	return touch->effect == WL_READS_LDS	? "reads"
	       : touch->effect == WL_WRITES_LDS ? "writes"
						: "updates";
}

static void report(struct checker *checker, const struct touch *first, const struct touch *second,
		   const struct wl_overlap *overlap)
{
	struct wl_arena *arena = checker->analysis->arena;
	const struct wl_launch *launch = &checker->values->launch;
	struct wl_hazard *hazard = wl_add_hazard(checker->analysis, wl_race_rules,
						 second->step.inst, first->step.inst);
	unsigned bytes = first->step.access->bytes < second->step.access->bytes
				 ? first->step.access->bytes
				 : second->step.access->bytes;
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

static bool is_witness(struct checker *checker, const struct touch *a, const struct touch *b,
		       const struct wl_overlap *overlap)
{
	if (overlap->kind != WL_OVERLAP_PROVED || a->step.is_doubtful || b->step.is_doubtful)
		return false;
	if (a->effect == WL_WRITES_LDS && b->effect == WL_WRITES_LDS &&
	    !store_different_values(checker, a, b, overlap))
		return false;
	/* The other wave may have left a loop that this one is about to leave, read unused. */
	if (b->effect == WL_READS_LDS && !(a->step.at->waves & b->step.at->waves) &&
	    b->step.is_led &&
	    !wl_is_used_in_block(checker->values->code, b->step.at->block, b->step.inst))
		return false;
	return is_launched(checker, overlap) &&
	       !is_unused_on_the_way(checker, a, overlap->waves[0], b);
}

/* `first` and `second` are not in order, and one of them writes. True if they race. */
static bool race(struct checker *checker, const struct touch *first, const struct touch *second)
{
	if (first->effect == WL_UPDATES_LDS && second->effect == WL_UPDATES_LDS)
		return false;
	const uint32_t waves[2] = { first->phase.waves, second->phase.waves };
	struct wl_overlap overlap =
		wl_find_clash(&checker->footprints, &first->footprint, &second->footprint, waves);
	checker->runner.work += checker->footprints.work / 8;
	checker->footprints.work = 0;
	if (overlap.kind == WL_DISJOINT || is_unused_read(checker, first) ||
	    is_unused_read(checker, second))
		return false;
	struct verdict *verdict = verdict_of(checker, second);
	if (!is_witness(checker, first, second, &overlap)) {
		wl_leave_undecided(checker->undecided, checker->values, &first->footprint,
				   &second->footprint);
		return false;
	}
	if (second->step.is_guessed && wl_retry_with_paths(checker->analysis))
		checker->runner.budget = 0;
	else if (!verdict->is_reported && !verdict_of(checker, first)->is_cause)
		report(checker, first, second, &overlap);
	verdict->is_reported = verdict_of(checker, first)->is_cause = true;
	return true;
}

/* Compares `touch` with itself and all that is not in order with it, nearest first. */
static bool races(struct checker *checker, const struct touch *touch)
{
	bool only_writes = touch->effect == WL_READS_LDS;
	for (const struct touch *other = only_writes ? touch->earlier_write : touch;
	     other && other->most_signals >= touch->phase.waits;
	     other = only_writes ? other->earlier_write : other->earlier) {
		checker->runner.work++;
		if (wl_may_overlap(&other->footprint.extent, &touch->footprint.extent) &&
		    other->phase.signals >= touch->phase.waits &&
		    other->phase.waits <= touch->phase.signals && race(checker, other, touch))
			return true;
	}
	return false;
}

static void add_access(struct checker *checker, const struct wl_step *step, struct past *past)
{
	for (unsigned n = 0; n < past->phase_count; n++) {
		struct phase phase = past->phases[n];
		phase.waves &= step->at->waves;
		if (!phase.waves)
			continue;
		struct touch *touch = WL_NEW(checker->analysis->arena, struct touch, 1);
		uint32_t most = past->last ? past->last->most_signals : 0;
		*touch = (struct touch){
			.phase = phase,
			.most_signals = most > phase.signals ? most : phase.signals,
			.effect = wl_lds_effect_of(&checker->values->code->insts[step->inst]),
			.step = *step,
			.earlier = past->last,
			.earlier_write = past->last_write,
		};
		wl_find_footprint(&checker->footprints, step->access, &touch->step.sample,
				  phase.waves, &touch->footprint);
		checker->runner.work += 8;
		/* One barrier before it cures what else would meet the accesses so far. */
		if (races(checker, touch))
			touch->earlier = touch->earlier_write = past->last_write = NULL;
		past->last = touch;
		if (touch->effect != WL_READS_LDS)
			past->last_write = touch;
	}
}

static void pass_barrier(struct wl_arena *arena, struct past *past, uint32_t waves, unsigned sync)
{
	struct phase *phases = WL_NEW(arena, struct phase, 2 * past->phase_count);
	unsigned count = 0;
	for (unsigned n = 0; n < 2 * past->phase_count; n++) {
		struct phase phase = past->phases[n / 2];
		phase.waves &= n % 2 ? waves : ~waves;
		phase.signals += n % 2 && sync & WL_SIGNALS;
		phase.waits += n % 2 && sync & WL_AWAITS;
		unsigned at = 0;
		while (at < count &&
		       (phases[at].signals != phase.signals || phases[at].waits != phase.waits))
			at++;
		if (at < count)
			phases[at].waves |= phase.waves;
		else if (phase.waves)
			phases[count++] = phase;
	}
	past->phases = phases;
	past->phase_count = count;
}

static unsigned sync_at(const struct wl_code *code, const struct wl_step *step)
{
	const struct wl_inst *inst = &code->insts[step->inst];
	const struct wl_callee *callee = code->blocks[step->at->block].callee;
	if (inst->classes & WL_BARRIER)
		return wl_sync_of(inst);
	return callee && !(callee->classes & (WL_BARRIER | WL_LEAVES)) ? 0 : WL_OTHER_BARRIER;
}

static bool take_step(void *context, const struct wl_step *step, struct wl_history *history)
{
	struct checker *checker = context;
	struct past *past = WL_NEW(checker->analysis->arena, struct past, 1);
	*past = *(const struct past *)history->state;
	history->state = past;
	if (step->access) {
		add_access(checker, step, past);
		history->key = history->key * 31 + step->inst + 1;
		return checker->runner.work <= checker->runner.budget;
	}
	unsigned sync = sync_at(checker->values->code, step);
	if (sync == WL_OTHER_BARRIER) {
		/* It may put any of the accesses so far in order, and pass any number of barriers.
		 */
		past->last = past->last_write = NULL;
		checker->runner.is_incomplete = true;
		return step->is_whole_workgroup;
	}
	pass_barrier(checker->analysis->arena, past, step->at->waves, sync);
	if (sync & WL_AWAITS && step->is_whole_workgroup) {
		history->key = 0;
		for (unsigned n = 1; n < past->phase_count; n++)
			history->key += past->phases[n].waves;
	}
	return true;
}

static void run_workgroup(struct wl_analysis *analysis, bool *undecided)
{
	const struct wl_values *values = wl_values_of(analysis);
	unsigned waves = wl_waves_that_fill_apart(values);
	struct checker checker = {
		.analysis = analysis,
		.values = values,
		.footprints = { .values = values, .waves = waves },
		.uses = wl_uses_in(analysis->arena, analysis->code),
		.uses_in_runs = wl_uses_in(analysis->arena, analysis->code),
		.verdicts = WL_ZEROED(analysis->arena, struct verdict, values->access_count),
		.runner = { .step = take_step,
			    .context = &checker,
			    .budget = STEPS_FOR_FREE +
				      (uint64_t)STEPS_PER_INST * analysis->code->inst_count },
	};
	checker.undecided = undecided;
	analysis->undecided += waves < values->launch.group.waves;
	if (waves < 2)
		return;
	const struct phase first = { .waves = UINT32_MAX >> (32 - waves) };
	const struct past start = { .phases = &first, .phase_count = 1 };
	wl_run_workgroup(analysis->code, values, &checker.runner,
			 (struct wl_history){ .state = &start });
	analysis->undecided += checker.runner.is_incomplete && !analysis->wants_paths;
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
	if (wl_has_lds_barriers(code)) {
		analysis->undecided++;
		return;
	}
	const struct wl_values *values = wl_values_of(analysis);
	bool *undecided = WL_ZEROED(analysis->arena, bool, values->access_count);
	if (wl_has_suspects(values, undecided))
		run_workgroup(analysis, undecided);
	for (uint32_t i = 0; !analysis->wants_paths && i < values->access_count; i++)
		analysis->undecided += undecided[i];
}
