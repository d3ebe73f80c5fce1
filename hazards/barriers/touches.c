/*
 * In a run of the workgroup each wave counts the barriers that it has signalled and waited for. One
 * access is before another only if the second wave has waited for a barrier that the first signals
 * after its access. That holds for staggered groups, split barriers and waves that end alike.
 */
#include "hazards/barriers/touches.h"

#include <string.h>
#include <sys/param.h>

struct touches {
	const struct wl_touch *last;
	struct wl_extent extent; /* of them all */
};

/* A part of a run over which the counts of barriers stay the same. */
struct spell {
	struct touches reads, writes;
	struct wl_phase bounds; /* all waves of its touches, their most signals and fewest waits */
	uint32_t most_signals;	/* of this one and all earlier */
	const struct spell *earlier;
};

struct wl_past {
	struct spell now;
	/* The earlier spells that may not be in order with it, nearest first. */
	WL_LIST(const struct spell *) rivals;
	const struct wl_phase *phases;
	unsigned phase_count;
	bool has_joined; /* the waves of this block are in `now`, with their present counts */
	const struct wl_trail *at; /* runs fork only between blocks, so in this one it may change */
};

static void forget_touches(struct wl_past *past)
{
	past->now.reads = past->now.writes = (struct touches){ NULL, WL_NO_BYTES };
	past->now.earlier = NULL;
	past->rivals.count = 0;
}

static bool are_unordered(const struct wl_phase *a, const struct wl_phase *b)
{
	return a->signals >= b->waits && a->waits <= b->signals;
}

/* The nearest, from `other` back, that is not in order with `touch` and may share a byte. */
static inline const struct wl_touch *next_rival(struct wl_pair_finder *finder,
						const struct wl_touch *other,
						const struct wl_touch *touch)
{
	const struct wl_extent extent = touch->footprint.extent;
	uint64_t steps = 0;
	for (; other; steps++) {
		if (!wl_may_overlap(&other->group, &extent)) {
			other = other->before_group;
		} else if (wl_may_overlap(&other->footprint.extent, &extent) &&
			   are_unordered(&other->phase, &touch->phase)) {
			finder->runner.work += steps + 1;
			return other;
		} else {
			other = other->earlier;
		}
	}
	finder->runner.work += steps;
	return NULL;
}

static const struct wl_touch *first_rival(struct wl_pair_finder *finder,
					  const struct touches *touches,
					  const struct wl_touch *touch)
{
	return wl_may_overlap(&touches->extent, &touch->footprint.extent)
		       ? next_rival(finder, touches->last, touch)
		       : NULL;
}

static inline bool races_in(struct wl_pair_finder *finder, const struct spell *spell,
			    const struct wl_touch *touch)
{
	uint32_t waves = spell->bounds.waves | touch->phase.waves;
	if (!(waves & (waves - 1)))
		return false;
	const struct wl_touch *read =
		touch->effect == WL_READS_LDS ? NULL : first_rival(finder, &spell->reads, touch);
	const struct wl_touch *write = first_rival(finder, &spell->writes, touch);
	while (read || write) {
		const struct wl_touch **nearer =
			!write || (read && read->number > write->number) ? &read : &write;
		if (finder->race(finder->context, *nearer, touch))
			return true;
		*nearer = next_rival(finder, (*nearer)->earlier, touch);
	}
	return false;
}

/* Compares `touch` with itself and all that is not in order with it, nearest first. */
static bool races(struct wl_pair_finder *finder, const struct wl_past *past,
		  const struct wl_touch *touch)
{
	if (touch->effect != WL_READS_LDS && touch->footprint.extent.granules &&
	    are_unordered(&touch->phase, &touch->phase) &&
	    finder->race(finder->context, touch, touch))
		return true;
	finder->runner.work += past->rivals.count;
	for (size_t n = 0; n <= past->rivals.count; n++)
		if (races_in(finder, n ? past->rivals.items[n - 1] : &past->now, touch))
			return true;
	return false;
}

static void append(struct touches *touches, struct wl_touch *touch)
{
	const struct wl_touch *last = touches->last;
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

static void begin_spell(struct wl_pair_finder *finder, struct wl_past *past, struct wl_phase bounds)
{
	struct wl_arena *arena = finder->arena;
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
		finder->runner.work++;
		if (are_unordered(&earlier->bounds, &bounds))
			*WL_APPEND(arena, &past->rivals) = earlier;
	}
}

static void join_spell(struct wl_pair_finder *finder, struct wl_past *past, uint32_t waves)
{
	struct wl_phase bounds = { .waits = UINT32_MAX };
	for (const struct wl_phase *phase = past->phases; phase != past->phases + past->phase_count;
	     phase++)
		if (phase->waves & waves)
			bounds = (struct wl_phase){ bounds.waves | (phase->waves & waves),
						    MAX(bounds.signals, phase->signals),
						    MIN(bounds.waits, phase->waits) };
	if (bounds.signals == past->now.bounds.signals && bounds.waits == past->now.bounds.waits)
		past->now.bounds.waves |= bounds.waves;
	else if (bounds.waves)
		begin_spell(finder, past, bounds);
}

static void add_access(struct wl_pair_finder *finder, const struct wl_step *step,
		       struct wl_past *past)
{
	if (!past->has_joined)
		join_spell(finder, past, step->at->waves);
	past->has_joined = true;
	for (unsigned n = 0; n < past->phase_count; n++) {
		struct wl_phase phase = past->phases[n];
		phase.waves &= step->at->waves;
		if (!phase.waves)
			continue;
		struct wl_touch *touch = WL_NEW(finder->arena, struct wl_touch, 1);
		touch->number = finder->touch_count++;
		touch->phase = phase;
		touch->at = step->at;
		touch->data = step->data;
		touch->inst = step->inst;
		touch->is_guessed = step->is_guessed;
		touch->is_led = step->is_led;
		touch->is_doubtful = step->is_doubtful;
		touch->effect = step->access->effect;
		wl_find_footprint(&finder->footprints, step->access, &step->sample, phase.waves,
				  &touch->footprint);
		touch->sample = step->sample;
		touch->footprint.sample = &touch->sample;
		finder->runner.work += 8;
		/* One barrier before it cures what else would meet the accesses so far. */
		if (races(finder, past, touch))
			forget_touches(past);
		append(touch->effect == WL_READS_LDS ? &past->now.reads : &past->now.writes, touch);
	}
}

static void pass_barrier(struct wl_arena *arena, struct wl_past *past, uint32_t waves,
			 unsigned sync)
{
	struct wl_phase *phases = WL_NEW(arena, struct wl_phase, 2 * past->phase_count);
	unsigned count = 0;
	for (unsigned n = 0; n < 2 * past->phase_count; n++) {
		struct wl_phase phase = past->phases[n / 2];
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
	struct wl_pair_finder *finder = context;
	struct wl_past *past = finder->past;
	if (past != history->state || past->at != step->at) {
		past = finder->past = WL_NEW(finder->arena, struct wl_past, 1);
		*past = *(const struct wl_past *)history->state;
		past->at = step->at;
		past->has_joined = false;
		history->state = past;
	}
	if (step->access) {
		add_access(finder, step, past);
		history->key = history->key * 31 + step->inst + 1;
		return finder->runner.work <= finder->runner.budget;
	}
	unsigned sync = sync_at(finder->footprints.values->code, step);
	if (sync == WL_OTHER_BARRIER) {
		/* It may put any earlier access in order, and pass any number of barriers. */
		forget_touches(past);
		finder->runner.is_incomplete = true;
		return step->is_whole_workgroup;
	}
	pass_barrier(finder->arena, past, step->at->waves, sync);
	if (sync & WL_AWAITS && step->is_whole_workgroup) {
		history->key = 0;
		for (unsigned n = 1; n < past->phase_count; n++)
			history->key += past->phases[n].waves;
	}
	return true;
}

void wl_find_unordered_pairs(struct wl_pair_finder *finder, const struct wl_code *code)
{
	const struct wl_values *values = finder->footprints.values;
	const struct wl_phase first = { .waves = wl_first_waves(finder->footprints.waves) };
	struct wl_past start = { .phases = &first, .phase_count = 1 };
	forget_touches(&start);
	finder->arena = values->launch.group.arena;
	finder->runner.step = take_step;
	finder->runner.context = finder;
	wl_run_workgroup(code, values, &finder->runner, (struct wl_history){ .state = &start });
}
