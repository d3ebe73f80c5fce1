/*
 * In a run of the workgroup each wave counts the barriers that it has signalled and waited for. One
 * access is before another only if the second wave has waited for a barrier that the first signals
 * after its access. That holds for staggered groups, split barriers and waves that end alike.
 */
#include "hazards/barriers/races.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "analyzer/flow/uses.h"
#include "analyzer/values/likely_size.h"
#include "analyzer/values/runs.h"
#include "hazards/barriers/suspects.h"
#include "hazards/rules/races.h"

enum {
	STEPS_FOR_FREE = 1 << 17,
	STEPS_PER_INST = 256,
};

/* Waves that have passed equally many barriers. */
struct phase {
	uint32_t waves, signals, waits;
};

/*
 * One access, by the waves of one phase. It also sums up a group of itself and those just before it
 * in its list, so that a search can pass them all at once. A group has one touch, or one more than
 * two equal groups, as in Myers's random-access stack (1983).
 */
struct touch {
	struct wl_extent group;
	const struct touch *earlier, *before_group;
	uint32_t group_size;
	uint32_t number; /* later ones have higher numbers */
	struct phase phase;
	struct wl_footprint footprint;
	struct wl_lds_sample sample;
	/* These are as in wl_step. */
	const struct wl_trail *at;
	const struct wl_value *data;
	uint32_t inst;
	bool is_guessed, is_led, is_doubtful;
	uint8_t effect;
};

struct touches {
	const struct touch *last;
	struct wl_extent extent; /* of them all */
};

/* A part of a run over which the counts of barriers stay the same. */
struct spell {
	struct touches reads, writes;
	struct phase bounds;   /* all waves of its touches, their most signals and fewest waits */
	uint32_t most_signals; /* of this one and all earlier */
	const struct spell *earlier;
};

struct past {
	struct spell now;
	/* The earlier spells that may not be in order with it, nearest first. */
	WL_LIST(const struct spell *) rivals;
	const struct phase *phases;
	unsigned phase_count;
	bool has_joined; /* the waves of this block are in `now`, with their present counts */
	const struct wl_trail *at; /* runs fork only between blocks, so in this one it may change */
};

static void forget_touches(struct past *past)
{
	past->now.reads = past->now.writes = (struct touches){ NULL, WL_NO_BYTES };
	past->now.earlier = NULL;
	past->rivals.count = 0;
}

/* What is known of an access, from all runs so far. */
struct verdict {
	bool is_reported, is_cause;
	const struct wl_trail *unused_at; /* of a read: where a run last found it of no use */
};

struct checker {
	struct wl_analysis *analysis;
	const struct wl_values *values;
	bool *undecided; /* see wl_flag_of_pair() */
	struct wl_footprints footprints;
	struct wl_runner runner;
	struct wl_uses uses, uses_in_runs; /* each has a budget of its own */
	struct verdict *verdicts;
	struct past *past; /* the latest */
	uint32_t touch_count;
	struct wl_likely_size size; /* found when it is first needed */
};

static struct verdict *verdict_of(const struct checker *checker, const struct touch *touch)
{
	return &checker->verdicts[touch->footprint.access - checker->values->accesses];
}

static bool is_unused_read(struct checker *checker, const struct touch *touch)
{
	return touch->effect == WL_READS_LDS &&
	       checker->values->code->insts[touch->inst].classes & WL_DS &&
	       !wl_may_be_used(&checker->uses, touch->at->block, touch->inst);
}

/* Such as the last prefetch of a loop, which only the trip that does not come would use. */
static bool is_unused_on_the_way(struct checker *checker, const struct touch *read, unsigned wave,
				 const struct touch *later)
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
	checker->runner.work += count;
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
static bool store_different_values(const struct checker *checker, const struct touch *a,
				   const struct touch *b, const struct wl_overlap *overlap)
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
static bool may_be_witness(const struct checker *checker, const struct touch *a,
			   const struct touch *b)
{
	if (a->is_doubtful || b->is_doubtful || checker->values->launch.shape_is_assumed)
		return false;
	return a->footprint.is_exact ? b->footprint.is_exact || wl_has_few_choices(&b->footprint)
				     : b->footprint.is_exact && wl_has_few_choices(&a->footprint);
}

static bool is_witness(struct checker *checker, const struct touch *a, const struct touch *b,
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

/* `first` and `second` are not in order, and one of them writes. True if they race. */
static bool race(struct checker *checker, const struct touch *first, const struct touch *second)
{
	if (first->effect == WL_UPDATES_LDS && second->effect == WL_UPDATES_LDS)
		return false;
	bool *is_undecided = wl_flag_of_pair(checker->undecided, checker->values, &first->footprint,
					     &second->footprint);
	if (*is_undecided && !may_be_witness(checker, first, second))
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
		*is_undecided = true;
		return false;
	}
	if (second->is_guessed && wl_retry_with_paths(checker->analysis))
		checker->runner.budget = 0;
	else if (!verdict->is_reported && !verdict_of(checker, first)->is_cause)
		report(checker, first, second, &overlap);
	verdict->is_reported = verdict_of(checker, first)->is_cause = true;
	return true;
}

static bool are_unordered(const struct phase *a, const struct phase *b)
{
	return a->signals >= b->waits && a->waits <= b->signals;
}

/* The nearest, from `other` back, that is not in order with `touch` and may share a byte. */
static inline const struct touch *next_rival(struct checker *checker, const struct touch *other,
					     const struct touch *touch)
{
	const struct wl_extent extent = touch->footprint.extent;
	uint64_t steps = 0;
	for (; other; steps++) {
		if (!wl_may_overlap(&other->group, &extent)) {
			other = other->before_group;
		} else if (wl_may_overlap(&other->footprint.extent, &extent) &&
			   are_unordered(&other->phase, &touch->phase)) {
			checker->runner.work += steps + 1;
			return other;
		} else {
			other = other->earlier;
		}
	}
	checker->runner.work += steps;
	return NULL;
}

static const struct touch *first_rival(struct checker *checker, const struct touches *touches,
				       const struct touch *touch)
{
	return wl_may_overlap(&touches->extent, &touch->footprint.extent)
		       ? next_rival(checker, touches->last, touch)
		       : NULL;
}

static inline bool races_in(struct checker *checker, const struct spell *spell,
			    const struct touch *touch)
{
	uint32_t waves = spell->bounds.waves | touch->phase.waves;
	if (!(waves & (waves - 1)))
		return false;
	const struct touch *read =
		touch->effect == WL_READS_LDS ? NULL : first_rival(checker, &spell->reads, touch);
	const struct touch *write = first_rival(checker, &spell->writes, touch);
	while (read || write) {
		const struct touch **nearer =
			!write || (read && read->number > write->number) ? &read : &write;
		if (race(checker, *nearer, touch))
			return true;
		*nearer = next_rival(checker, (*nearer)->earlier, touch);
	}
	return false;
}

/* Compares `touch` with itself and all that is not in order with it, nearest first. */
static bool races(struct checker *checker, const struct past *past, const struct touch *touch)
{
	if (touch->effect != WL_READS_LDS && touch->footprint.extent.granules &&
	    are_unordered(&touch->phase, &touch->phase) && race(checker, touch, touch))
		return true;
	checker->runner.work += past->rivals.count;
	for (size_t n = 0; n <= past->rivals.count; n++)
		if (races_in(checker, n ? past->rivals.items[n - 1] : &past->now, touch))
			return true;
	return false;
}

static void append(struct touches *touches, struct touch *touch)
{
	const struct touch *last = touches->last;
	touch->earlier = touch->before_group = last;
	touch->group = touch->footprint.extent;
	touch->group_size = 1;
	if (last && last->before_group && last->before_group->group_size == last->group_size) {
		wl_extend(&touch->group, &last->group);
		wl_extend(&touch->group, &last->before_group->group);
		touch->group_size += 2 * last->group_size;
		touch->before_group = last->before_group->before_group;
	}
	touches->last = touch;
	wl_extend(&touches->extent, &touch->footprint.extent);
}

static void begin_spell(struct checker *checker, struct past *past, struct phase bounds)
{
	struct wl_arena *arena = checker->analysis->arena;
	const struct spell *earlier = past->now.earlier;
	if (past->now.reads.last || past->now.writes.last)
		earlier = memcpy(WL_NEW(arena, struct spell, 1), &past->now, sizeof(past->now));
	forget_touches(past);
	past->now.bounds = bounds;
	past->now.most_signals = MAX(earlier ? earlier->most_signals : 0, bounds.signals);
	past->now.earlier = earlier;
	/* Other runs may share the list so far. */
	memset(&past->rivals, 0, sizeof(past->rivals));
	for (; earlier && earlier->most_signals >= bounds.waits; earlier = earlier->earlier) {
		checker->runner.work++;
		if (are_unordered(&earlier->bounds, &bounds))
			*WL_APPEND(arena, &past->rivals) = earlier;
	}
}

static void join_spell(struct checker *checker, struct past *past, uint32_t waves)
{
	struct phase bounds = { .waits = UINT32_MAX };
	for (const struct phase *phase = past->phases; phase != past->phases + past->phase_count;
	     phase++)
		if (phase->waves & waves)
			bounds = (struct phase){ bounds.waves | (phase->waves & waves),
						 MAX(bounds.signals, phase->signals),
						 MIN(bounds.waits, phase->waits) };
	if (bounds.signals == past->now.bounds.signals && bounds.waits == past->now.bounds.waits)
		past->now.bounds.waves |= bounds.waves;
	else if (bounds.waves)
		begin_spell(checker, past, bounds);
}

static void add_access(struct checker *checker, const struct wl_step *step, struct past *past)
{
	if (!past->has_joined)
		join_spell(checker, past, step->at->waves);
	past->has_joined = true;
	for (unsigned n = 0; n < past->phase_count; n++) {
		struct phase phase = past->phases[n];
		phase.waves &= step->at->waves;
		if (!phase.waves)
			continue;
		struct touch *touch = WL_NEW(checker->analysis->arena, struct touch, 1);
		touch->number = checker->touch_count++;
		touch->phase = phase;
		touch->at = step->at;
		touch->data = step->data;
		touch->inst = step->inst;
		touch->is_guessed = step->is_guessed;
		touch->is_led = step->is_led;
		touch->is_doubtful = step->is_doubtful;
		touch->effect = step->access->effect;
		wl_find_footprint(&checker->footprints, step->access, &step->sample, phase.waves,
				  &touch->footprint);
		touch->sample = step->sample;
		touch->footprint.sample = &touch->sample;
		checker->runner.work += 8;
		/* One barrier before it cures what else would meet the accesses so far. */
		if (races(checker, past, touch))
			forget_touches(past);
		append(touch->effect == WL_READS_LDS ? &past->now.reads : &past->now.writes, touch);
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
	past->has_joined = false;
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
	struct past *past = checker->past;
	if (past != history->state || past->at != step->at) {
		past = checker->past = WL_NEW(checker->analysis->arena, struct past, 1);
		*past = *(const struct past *)history->state;
		past->at = step->at;
		past->has_joined = false;
		history->state = past;
	}
	if (step->access) {
		add_access(checker, step, past);
		history->key = history->key * 31 + step->inst + 1;
		return checker->runner.work <= checker->runner.budget;
	}
	unsigned sync = sync_at(checker->values->code, step);
	if (sync == WL_OTHER_BARRIER) {
		/* It may put any of the accesses so far in order, and pass any number of barriers.
		 */
		forget_touches(past);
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
	unsigned waves = wl_waves_that_fill_apart(analysis);
	struct checker checker = {
		.analysis = analysis,
		.values = values,
		.footprints = wl_lds_map_of(analysis)->finder,
		.uses = wl_uses_in(analysis->arena, analysis->code),
		.uses_in_runs = wl_uses_in(analysis->arena, analysis->code),
		.verdicts = WL_ZEROED(analysis->arena, struct verdict, values->access_count),
		.runner = { .step = take_step,
			    .context = &checker,
			    .budget = STEPS_FOR_FREE +
				      (uint64_t)STEPS_PER_INST * analysis->code->inst_count },
	};
	checker.undecided = undecided;
	checker.footprints.waves = waves;
	analysis->undecided += waves < values->launch.group.waves;
	if (waves < 2)
		return;
	const struct phase first = { .waves = UINT32_MAX >> (32 - waves) };
	struct past start = { .phases = &first, .phase_count = 1 };
	forget_touches(&start);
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
	if (wl_syncs_of(analysis)->has_lds_barriers) {
		analysis->undecided++;
		return;
	}
	const struct wl_values *values = wl_values_of(analysis);
	bool *undecided = WL_ZEROED(analysis->arena, bool, values->access_count);
	if (wl_has_suspects(analysis, undecided))
		run_workgroup(analysis, undecided);
	for (uint32_t i = 0; !analysis->wants_paths && i < values->access_count; i++)
		analysis->undecided += undecided[i];
}
