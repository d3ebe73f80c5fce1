#include "hazards/waits/inflight.h"

#include <stdlib.h>
#include <string.h>

/* Numbers start above every limit, so that a resumed reservation can be as old as it needs. */
enum {
	FIRST_NUMBER = 256,
	FIRST_TIDY = 32,
	FIRST_JOIN = 128,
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
	for (unsigned queue = 0; queue <= WL_NO_QUEUE; queue++)
		plan->oldest[queue] = wl_is_unordered(queue) ? 0 : plan->limit[queue];
	for (unsigned shape = 0; shape < WL_RUN_SHAPES; shape++)
		plan->run_masks[shape] = ((UINT64_C(1) << shape % 64) - 1) << shape / 64;
}

void wl_inflight_init(struct wl_inflight *inflight, struct wl_arena *arena,
		      const struct wl_code *code, const struct wl_queue_plan *plan,
		      bool keeps_pushed_out)
{
	*inflight = (struct wl_inflight){ .arena = arena,
					  .code = code,
					  .plan = plan,
					  .forgetful_queues = ~(
						  WL_ALL_UNORDERED_QUEUES | 1U << WL_NO_QUEUE |
						  (keeps_pushed_out ? NOTED_WHEN_PUSHED_OUT : 0U)),
					  .join_at = FIRST_JOIN };
	for (unsigned queue = 0; queue <= WL_NO_QUEUE; queue++)
		inflight->issued[queue] = FIRST_NUMBER;
	for (unsigned set = 0; set < WL_RESERVATION_SETS; set++)
		inflight->sets[set].tidy_at = FIRST_TIDY;
}

static void release_all(struct wl_reservations *reservations)
{
	reservations->held = (struct wl_registers){ 0 };
	reservations->share_registers = false;
}

static void clear_set(struct wl_inflight *inflight, struct wl_reservations *reservations)
{
	release_all(reservations);
	reservations->count = 0;
	reservations->tidy_at = FIRST_TIDY;
	reservations->queues[0] = reservations->queues[1] = 0;
	inflight->live_queues = 0;
	for (unsigned set = 0; set < WL_RESERVATION_SETS; set++)
		inflight->live_queues |=
			inflight->sets[set].queues[0] | inflight->sets[set].queues[1];
}

void wl_clear_inflight(struct wl_inflight *inflight)
{
	for (unsigned set = 0; inflight->live_queues; set++)
		clear_set(inflight, &inflight->sets[set]);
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

static void drop_ended(struct wl_inflight *inflight, struct wl_reservations *reservations)
{
	/* A reservation cannot give back registers that it may share, so those are all taken anew.
	 */
	bool shares = reservations->share_registers;
	if (shares)
		release_all(reservations);
	struct wl_reservation *kept = reservations->items;
	for (const struct wl_reservation *reservation = kept, *end = kept + reservations->count;
	     reservation != end; reservation++) {
		if (!wl_has_ended(inflight, reservation))
			*kept++ = *reservation;
		else if (!shares)
			wl_put_operand(&reservations->held, reservation->registers, false);
	}
	reservations->count = (size_t)(kept - reservations->items);
	if (!reservations->count)
		clear_set(inflight, reservations);
	for (const struct wl_reservation *reservation = reservations->items;
	     shares && reservation != kept; reservation++)
		wl_hold(reservations, reservation->registers);
}

void wl_drop_ended_reservations(struct wl_inflight *inflight, enum wl_reservation_set set)
{
	complete_pushed_out(inflight);
	if (inflight->sets[set].count)
		drop_ended(inflight, &inflight->sets[set]);
}

static int by_key(const void *left, const void *right)
{
	const struct wl_reservation *a = left;
	const struct wl_reservation *b = right;
	return (a->key > b->key) - (a->key < b->key);
}

/* Reservations mostly come in the order of their registers, which makes insertion the quick way. */
static void sort_reservations(struct wl_reservation *reservations, size_t count)
{
	if (count > FIRST_JOIN) {
		qsort(reservations, count, sizeof(*reservations), by_key);
		return;
	}
	for (size_t n = 1; n < count; n++) {
		if (reservations[n - 1].key <= reservations[n].key)
			continue;
		struct wl_reservation reservation = reservations[n];
		size_t at = n;
		for (; at && reservations[at - 1].key > reservation.key; at--)
			reservations[at] = reservations[at - 1];
		reservations[at] = reservation;
	}
}

/* Both are in a snapshot's terms. The result is the worst of both; says whether `into` changed. */
static bool join_reservation(struct wl_reservation *into, const struct wl_reservation *other,
			     const struct wl_code *code)
{
	/* A wait may end the nearer operation, so the one named is the last to leave its queue. */
	if (other->place[0] < into->place[0] ||
	    (other->place[0] == into->place[0] && other->time < into->time))
		into->cause = other->cause;
	uint32_t facts = wl_common_facts(code, into->facts, other->facts);
	bool changed = facts != into->facts;
	into->facts = facts;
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

static void make_room(struct wl_arena *arena, struct wl_snapshot *snapshot, size_t count)
{
	if (count <= snapshot->capacity)
		return;
	snapshot->capacity = count + snapshot->capacity;
	struct wl_reservation *items = WL_NEW(arena, struct wl_reservation, snapshot->capacity);
	if (snapshot->count)
		memcpy(items, snapshot->items, snapshot->count * sizeof(*items));
	snapshot->items = items;
}

static void put_in_snapshot_terms(const struct wl_inflight *inflight,
				  const struct wl_reservation *reservation,
				  struct wl_reservation *aged)
{
	for (unsigned which = 0; which < 2; which++) {
		uint32_t younger = wl_younger(inflight, reservation, which);
		uint32_t oldest = inflight->plan->oldest[reservation->queue[which]];
		aged->place[which] = younger < oldest ? younger : oldest;
	}
	uint32_t elapsed = inflight->now - reservation->time;
	aged->time = elapsed < FARTHEST ? elapsed : FARTHEST;
	aged->key = reservation->key;
	aged->cause = reservation->cause;
	aged->facts = reservation->facts;
}

void wl_tidy_snapshot(struct wl_snapshot *snapshot, const struct wl_code *code)
{
	struct wl_reservation *items = snapshot->items;
	for (size_t n = 0; code->paths && n < snapshot->count; n++)
		if (!wl_is_probe(&items[n]))
			items[n].flags = (uint16_t)(items[n].flags % (1 << WL_RESERVED_AGE_SHIFT) |
						    items[n].place[0] << WL_RESERVED_AGE_SHIFT);
	sort_reservations(items, snapshot->count);
	size_t count = snapshot->count != 0;
	for (size_t n = 1; n < snapshot->count; n++) {
		if (items[count - 1].key == items[n].key)
			join_reservation(&items[count - 1], &items[n], code);
		else
			items[count++] = items[n];
	}
	snapshot->count = count;
}

const struct wl_snapshot *wl_snapshot_of(struct wl_inflight *inflight)
{
	struct wl_snapshot *snapshot = &inflight->scratch;
	complete_pushed_out(inflight);
	snapshot->count = 0;
	for (unsigned set = 0; set < WL_RESERVATION_SETS; set++) {
		const struct wl_reservations *reservations = &inflight->sets[set];
		if (!reservations->count)
			continue;
		make_room(inflight->arena, snapshot, snapshot->count + reservations->count);
		size_t count = snapshot->count;
		for (size_t n = 0; n < reservations->count; n++)
			if (!wl_has_ended(inflight, &reservations->items[n]))
				put_in_snapshot_terms(inflight, &reservations->items[n],
						      &snapshot->items[count++]);
		snapshot->count = count;
	}
	wl_tidy_snapshot(snapshot, inflight->code);
	return snapshot;
}

void wl_resume_from(struct wl_inflight *inflight, const struct wl_snapshot *snapshot)
{
	wl_clear_inflight(inflight);
	for (size_t n = 0; n < snapshot->count; n++) {
		const struct wl_reservation *aged = &snapshot->items[n];
		struct wl_reservations *reservations =
			&inflight->sets[wl_reservation_set_of(aged->flags)];
		struct wl_reservation *reservation = WL_APPEND(inflight->arena, reservations);
		*reservation = *aged;
		for (unsigned which = 0; which < 2; which++) {
			reservation->place[which] =
				inflight->issued[aged->queue[which]] - aged->place[which];
			inflight->completed[aged->queue[which]] = 0;
		}
		reservation->time = inflight->now - aged->time;
		wl_hold(reservations, aged->registers);
		wl_note_queues(inflight, reservations, aged->queue[0], aged->queue[1]);
		reservations->tidy_at += 2;
	}
	inflight->join_at = 2 * snapshot->count + FIRST_JOIN;
}

bool wl_join_snapshots(struct wl_arena *arena, struct wl_snapshot *into,
		       const struct wl_snapshot *other, const struct wl_code *code)
{
	if (!into->count && other->count) {
		make_room(arena, into, other->count);
		memcpy(into->items, other->items, other->count * sizeof(*into->items));
		into->count = other->count;
		return true;
	}
	bool changed = false;
	size_t added = 0;
	for (size_t n = 0, at = 0; n < other->count; n++) {
		while (at < into->count && into->items[at].key < other->items[n].key)
			at++;
		if (at < into->count && into->items[at].key == other->items[n].key)
			changed |= join_reservation(&into->items[at], &other->items[n], code);
		else
			added++;
	}
	if (!added)
		return changed;

	/* Merge from the back, so that nothing is overwritten before it has moved. */
	make_room(arena, into, into->count + added);
	size_t old = into->count;
	size_t end = into->count += added;
	for (size_t n = other->count; end > old;) {
		uint64_t key = other->items[n - 1].key;
		if (old && into->items[old - 1].key >= key) {
			n -= into->items[old - 1].key == key;
			into->items[--end] = into->items[--old];
		} else {
			into->items[--end] = other->items[--n];
		}
	}
	return true;
}

/* Code that never waits would otherwise pile up reservations on the same registers. */
void wl_make_room_for_reservation(struct wl_inflight *inflight, enum wl_reservation_set set)
{
	struct wl_reservations *reservations = &inflight->sets[set];
	if (reservations->count >= reservations->tidy_at) {
		wl_drop_ended_reservations(inflight, set);
		if (reservations->count >= inflight->join_at)
			wl_resume_from(inflight, wl_snapshot_of(inflight));
		reservations->tidy_at = 2 * reservations->count + FIRST_TIDY;
	}
	if (reservations->count == reservations->capacity)
		reservations->items =
			wl_arena_grow(inflight->arena, reservations->items, &reservations->capacity,
				      sizeof(*reservations->items));
}

/* Gives the queues in which anything more is complete. */
static uint32_t complete(struct wl_inflight *inflight, uint32_t queues, unsigned left)
{
	uint32_t advanced = 0;
	queues &= inflight->live_queues & (left ? ~WL_ALL_UNORDERED_QUEUES : ~0U);
	for (; queues; queues &= queues - 1) {
		unsigned queue = (unsigned)__builtin_ctz(queues);
		uint32_t completed = inflight->issued[queue] - left;
		if (completed <= inflight->completed[queue])
			continue;
		inflight->completed[queue] = completed;
		advanced |= 1U << queue;
	}
	return advanced;
}

static void drop_after_wait(struct wl_inflight *inflight, uint32_t advanced, uint32_t drained)
{
	for (unsigned set = 0; set < WL_RESERVATION_SETS; set++) {
		struct wl_reservations *reservations = &inflight->sets[set];
		if (!(reservations->queues[0] & advanced))
			continue;
		if (!(reservations->queues[0] & ~drained))
			clear_set(inflight, reservations);
		else if (set == WL_RESULTS)
			drop_ended(inflight, reservations);
	}
}

void wl_apply_waits(struct wl_inflight *inflight, const struct wl_waits *waits)
{
	uint32_t advanced = 0;
	uint32_t drained = 0;
	for (uint32_t left = inflight->live_queues & ((1U << WL_QUEUE_VALU_ANY) - 1); left;) {
		unsigned counter = inflight->plan->counter[__builtin_ctz(left)];
		uint32_t queues = inflight->plan->queues[counter];
		left &= ~queues;
		if (waits->count[counter] != WL_NO_WAIT)
			advanced |= complete(inflight, queues, waits->count[counter]);
		drained |= waits->count[counter] ? 0 : queues;
	}
	/* What cannot be replayed any more has read its sources (rocm-systems #11864). */
	if (waits->count[WL_XCNT] == 0)
		advanced |=
			complete(inflight, 1U << WL_QUEUE_VSRC_FLAT | 1U << WL_QUEUE_VSRC_VMEM, 0);
	drop_after_wait(inflight, advanced, drained);
}

/* Gives the number up to which `waits` completes a queue that has had `issued` operations. */
static uint32_t completed_by(const struct wl_queue_plan *plan, const struct wl_waits *waits,
			     unsigned queue, uint32_t issued)
{
	unsigned count =
		queue < WL_QUEUE_VALU_ANY ? waits->count[plan->counter[queue]] : WL_NO_WAIT;
	return count == WL_NO_WAIT || (count && wl_is_unordered(queue)) ? 0 : issued - count;
}

bool wl_ends_newer_reservation(const struct wl_inflight *inflight, const struct wl_waits *waits,
			       const uint32_t *issued_before)
{
	uint32_t reached[WL_NO_QUEUE + 1] = { 0 };
	bool any = false;
	for (uint32_t left = inflight->live_queues; left; left &= left - 1) {
		unsigned queue = (unsigned)__builtin_ctz(left);
		reached[queue] =
			completed_by(inflight->plan, waits, queue, inflight->issued[queue]);
		any |= reached[queue] > issued_before[queue];
	}
	for (const struct wl_reservations *reservations = inflight->sets;
	     any && reservations != inflight->sets + WL_RESERVATION_SETS; reservations++)
		for (size_t n = 0; n < reservations->count; n++)
			for (unsigned which = 0; which < 2; which++) {
				const struct wl_reservation *reservation = &reservations->items[n];
				unsigned queue = reservation->queue[which];
				if (reservation->place[which] > issued_before[queue] &&
				    reservation->place[which] <= reached[queue] &&
				    !wl_has_ended(inflight, reservation))
					return true;
			}
	return false;
}

void wl_drain_queues(struct wl_inflight *inflight, uint32_t queues)
{
	drop_after_wait(inflight, complete(inflight, queues, 0), queues);
}
