#include "hazards/inflight.h"

#include <stdlib.h>
#include <string.h>

/* Numbers start above every limit, so that a resumed claim can be as old as it needs. */
enum {
	FIRST_NUMBER = 256,
	FIRST_TIDY = 64,
	FARTHEST = 1 << 30
};

#define NOTED_WHEN_PUSHED_OUT                                                                      \
	(1U << WL_QUEUE_VMEM | 1U << WL_QUEUE_SAMPLE | 1U << WL_QUEUE_BVH | 1U << WL_QUEUE_LDS |   \
	 1U << WL_QUEUE_GDS | 1U << WL_QUEUE_LDSDIR)

void wl_plan_queues(struct wl_queue_plan *plan, const struct wl_processor *processor)
{
	for (unsigned queue = 0; queue < WL_QUEUE_VALU_ANY; queue++) {
		enum wl_counter counter = queue >= WL_QUEUE_VSRC_DS	 ? WL_VM_VSRC
					  : queue >= WL_QUEUE_VALU_PLAIN ? WL_VA_VDST
					  : queue >= WL_QUEUE_XCNT_VMEM
						  ? WL_XCNT
						  : wl_counter_of(processor, queue);
		plan->counter[queue] = counter;
		plan->limit[queue] = (uint8_t)wl_counter_limit(processor, counter);
		plan->queues[counter] |= 1U << queue;
	}
	/*
	 * VALUs start in order, and va_vdst holds 15. So after that many more than the longest WMMA
	 * runs beside, a VALU has finished that could have overwritten the sources, or read a
	 * WMMA's result.
	 */
	plan->limit[WL_QUEUE_VALU_ANY] = (uint8_t)(wl_counter_limit(processor, WL_VA_VDST) + 1 +
						   (wl_is(processor, WL_GFX1251) ? 16 : 8));
	plan->limit[WL_NO_QUEUE] = 1;
}

void wl_inflight_init(struct wl_inflight *inflight, struct wl_arena *arena,
		      const struct wl_queue_plan *plan, bool keeps_pushed_out)
{
	*inflight = (struct wl_inflight){ .arena = arena,
					  .plan = plan,
					  .forgetful_queues = ~(
						  WL_ALL_UNORDERED_QUEUES |
						  (keeps_pushed_out ? NOTED_WHEN_PUSHED_OUT : 0U)),
					  .tidy_at = FIRST_TIDY };
	for (unsigned queue = 0; queue <= WL_NO_QUEUE; queue++)
		inflight->issued[queue] = FIRST_NUMBER;
}

static enum wl_claim_set set_of(const struct wl_claim *claim)
{
	return claim->flags & WL_CLAIM_BY_VALU	? WL_VALU_OPERANDS
	       : claim->flags & WL_CLAIM_RESULT ? WL_RESULTS
						: WL_SOURCES;
}

static inline void hold(struct wl_inflight *inflight, const struct wl_claim *claim)
{
	struct wl_register_set *held = &inflight->held[set_of(claim)];
	inflight->overlapping_sets |= (unsigned)(wl_held_part(held, wl_claimed(claim)) != 0)
				      << set_of(claim);
	wl_put_registers(held, claim->reg, claim->count, true);
	inflight->live_queues |= 1U << claim->queue[0] | 1U << claim->queue[1];
}

static void release(struct wl_inflight *inflight, const struct wl_claim *claim)
{
	wl_put_registers(&inflight->held[set_of(claim)], claim->reg, claim->count, false);
}

void wl_clear_inflight(struct wl_inflight *inflight)
{
	for (size_t n = 0; n < inflight->claims.count; n++)
		release(inflight, &inflight->claims.items[n]);
	inflight->claims.count = 0;
	inflight->live_queues = 0;
	inflight->overlapping_sets = 0;
}

static bool has_ended(const struct wl_inflight *inflight, const struct wl_claim *claim)
{
	return claim->place[0] <= inflight->completed[claim->queue[0]] ||
	       claim->place[1] <= inflight->completed[claim->queue[1]];
}

/* Counts as completed what a full counter has pushed out, unless notes are to be made of it. */
static void complete_pushed_out(struct wl_inflight *inflight)
{
	for (uint32_t left = inflight->live_queues & inflight->forgetful_queues; left;
	     left &= left - 1) {
		unsigned queue = (unsigned)__builtin_ctz(left);
		uint32_t pushed_out = inflight->issued[queue] - inflight->plan->limit[queue];
		if (inflight->completed[queue] < pushed_out)
			inflight->completed[queue] = pushed_out;
	}
}

/* A claim cannot give back registers that it may share, so such a set is made anew. */
static void hold_again(struct wl_inflight *inflight, unsigned sets)
{
	inflight->overlapping_sets &= ~sets;
	for (unsigned set = 0; set < WL_CLAIM_SET_COUNT; set++)
		if (sets >> set & 1)
			inflight->held[set] = (struct wl_register_set){ 0 };
	for (size_t n = 0; n < inflight->claims.count; n++)
		if (sets >> set_of(&inflight->claims.items[n]) & 1)
			hold(inflight, &inflight->claims.items[n]);
}

void wl_drop_ended_claims(struct wl_inflight *inflight)
{
	complete_pushed_out(inflight);
	struct wl_claim *claims = inflight->claims.items;
	unsigned thinned_sets = 0;
	size_t count = 0;
	for (size_t n = 0, before = inflight->claims.count; n < before; n++) {
		if (has_ended(inflight, &claims[n])) {
			unsigned set = 1U << set_of(&claims[n]);
			if (!(set & inflight->overlapping_sets))
				release(inflight, &claims[n]);
			thinned_sets |= set;
		} else if (count++ != n) {
			claims[count - 1] = claims[n];
		}
	}
	inflight->claims.count = count;
	if (thinned_sets & inflight->overlapping_sets)
		hold_again(inflight, thinned_sets & inflight->overlapping_sets);
	if (!count)
		wl_clear_inflight(inflight);
}

static uint64_t key_of(const struct wl_claim *claim)
{
	return (uint64_t)claim->reg << 32 | (uint32_t)claim->count << 24 |
	       (uint32_t)claim->flags << 16 | (uint32_t)claim->queue[0] << 8 | claim->queue[1];
}

static int by_key(const void *left, const void *right)
{
	return (key_of(left) > key_of(right)) - (key_of(left) < key_of(right));
}

/* Claims mostly come in the order of their registers, which makes insertion the quick way. */
static void sort_claims(struct wl_claim *claims, size_t count)
{
	if (count > 2 * FIRST_TIDY) {
		qsort(claims, count, sizeof(*claims), by_key);
		return;
	}
	for (size_t n = 1; n < count; n++) {
		struct wl_claim claim = claims[n];
		size_t at = n;
		for (; at && key_of(&claims[at - 1]) > key_of(&claim); at--)
			claims[at] = claims[at - 1];
		claims[at] = claim;
	}
}

/* Both are in a snapshot's terms. The result is the worst of both; says whether `into` changed. */
static bool join_claim(struct wl_claim *into, const struct wl_claim *other)
{
	/* A wait may end the nearer operation, so the one named is the last to leave its queue. */
	if (other->place[0] < into->place[0] ||
	    (other->place[0] == into->place[0] && other->time < into->time))
		into->cause = other->cause;
	bool changed = false;
	for (unsigned which = 0; which < 2; which++) {
		changed |= other->place[which] < into->place[which];
		if (other->place[which] < into->place[which])
			into->place[which] = other->place[which];
	}
	if (other->time < into->time) {
		into->time = other->time;
		changed = true;
	}
	return changed;
}

static void reserve(struct wl_arena *arena, struct wl_snapshot *snapshot, size_t count)
{
	if (count <= snapshot->capacity)
		return;
	snapshot->capacity = count + snapshot->capacity;
	struct wl_claim *items = WL_NEW(arena, struct wl_claim, snapshot->capacity);
	if (snapshot->count)
		memcpy(items, snapshot->items, snapshot->count * sizeof(*items));
	snapshot->items = items;
}

static void take_snapshot(struct wl_inflight *inflight, struct wl_snapshot *snapshot)
{
	complete_pushed_out(inflight);
	snapshot->count = 0;
	reserve(inflight->arena, snapshot, inflight->claims.count);
	struct wl_claim *items = snapshot->items;
	size_t count = 0;
	for (size_t n = 0; n < inflight->claims.count; n++) {
		const struct wl_claim *claim = &inflight->claims.items[n];
		if (has_ended(inflight, claim))
			continue;
		items[count] = *claim;
		for (unsigned which = 0; which < 2; which++) {
			uint32_t younger = wl_younger(inflight, claim, which);
			uint32_t limit = wl_is_unordered(claim->queue[which])
						 ? 0
						 : inflight->plan->limit[claim->queue[which]];
			items[count].place[which] = younger < limit ? younger : limit;
		}
		uint32_t elapsed = inflight->now - claim->time;
		items[count++].time = elapsed < FARTHEST ? elapsed : FARTHEST;
	}
	sort_claims(items, count);
	for (size_t n = 0; n < count; n++) {
		if (snapshot->count && key_of(&items[snapshot->count - 1]) == key_of(&items[n]))
			join_claim(&items[snapshot->count - 1], &items[n]);
		else
			items[snapshot->count++] = items[n];
	}
}

void wl_resume_from(struct wl_inflight *inflight, const struct wl_snapshot *snapshot)
{
	wl_clear_inflight(inflight);
	for (size_t n = 0; n < snapshot->count; n++) {
		struct wl_claim *claim = WL_APPEND(inflight->arena, &inflight->claims);
		*claim = snapshot->items[n];
		for (unsigned which = 0; which < 2; which++) {
			claim->place[which] =
				inflight->issued[claim->queue[which]] - claim->place[which];
			inflight->completed[claim->queue[which]] = 0;
		}
		claim->time = inflight->now - claim->time;
		hold(inflight, claim);
	}
	inflight->tidy_at = 2 * snapshot->count + FIRST_TIDY;
}

bool wl_join_snapshots(struct wl_arena *arena, struct wl_snapshot *into,
		       const struct wl_snapshot *other)
{
	bool changed = false;
	size_t added = 0;
	for (size_t n = 0, at = 0; n < other->count; n++) {
		while (at < into->count && key_of(&into->items[at]) < key_of(&other->items[n]))
			at++;
		if (at < into->count && key_of(&into->items[at]) == key_of(&other->items[n]))
			changed |= join_claim(&into->items[at], &other->items[n]);
		else
			added++;
	}
	if (!added)
		return changed;

	/* Merge from the back, so that nothing is overwritten before it has moved. */
	reserve(arena, into, into->count + added);
	size_t old = into->count;
	size_t end = into->count += added;
	for (size_t n = other->count; end > old;) {
		uint64_t key = key_of(&other->items[n - 1]);
		if (old && key_of(&into->items[old - 1]) >= key) {
			n -= key_of(&into->items[old - 1]) == key;
			into->items[--end] = into->items[--old];
		} else {
			into->items[--end] = other->items[--n];
		}
	}
	return true;
}

const struct wl_snapshot *wl_snapshot_of(struct wl_inflight *inflight)
{
	take_snapshot(inflight, &inflight->scratch);
	return &inflight->scratch;
}

void wl_add_claim(struct wl_inflight *inflight, struct wl_claimant claimant,
		  struct wl_operand operand)
{
	/* Code that never waits would otherwise pile up claims on the same registers. */
	if (inflight->claims.count >= inflight->tidy_at) {
		wl_drop_ended_claims(inflight);
		if (inflight->claims.count >= inflight->tidy_at / 2)
			wl_resume_from(inflight, wl_snapshot_of(inflight));
	}
	struct wl_claim *claim = WL_APPEND(inflight->arena, &inflight->claims);
	claim->place[0] = inflight->issued[claimant.queue];
	claim->place[1] = inflight->issued[claimant.other_queue];
	claim->time = inflight->now;
	claim->cause = claimant.cause;
	claim->reg = operand.reg;
	claim->count = operand.count;
	claim->flags = claimant.flags | (operand.flags & (WL_LOW_HALF | WL_HIGH_HALF));
	claim->queue[0] = claimant.queue;
	claim->queue[1] = claimant.other_queue;
	hold(inflight, claim);
}

static bool complete(struct wl_inflight *inflight, uint32_t queues, unsigned left)
{
	bool any = false;
	for (queues &= inflight->live_queues; queues; queues &= queues - 1) {
		unsigned queue = (unsigned)__builtin_ctz(queues);
		uint32_t completed = inflight->issued[queue] - left;
		if ((left && wl_is_unordered(queue)) || completed <= inflight->completed[queue])
			continue;
		inflight->completed[queue] = completed;
		any = true;
	}
	return any;
}

void wl_apply_waits(struct wl_inflight *inflight, const struct wl_waits *waits)
{
	bool any = false;
	for (uint32_t left = inflight->live_queues & ((1U << WL_QUEUE_VALU_ANY) - 1); left;) {
		unsigned counter = inflight->plan->counter[__builtin_ctz(left)];
		left &= ~inflight->plan->queues[counter];
		if (waits->count[counter] != WL_NO_WAIT)
			any |= complete(inflight, inflight->plan->queues[counter],
					waits->count[counter]);
	}
	/* An instruction that cannot be replayed any more has read its sources (rocm-systems
	 * #11864). */
	if (waits->count[WL_XCNT] == 0)
		any |= complete(inflight, 1U << WL_QUEUE_VSRC_FLAT | 1U << WL_QUEUE_VSRC_VMEM, 0);
	if (any)
		wl_drop_ended_claims(inflight);
}

void wl_drain_queues(struct wl_inflight *inflight, uint32_t queues)
{
	if (complete(inflight, queues, 0))
		wl_drop_ended_claims(inflight);
}
