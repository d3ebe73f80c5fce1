#include "hazards/waits/edges.h"

#include "analyzer/flow/calls.h"
#include "hazards/waits/reservations.h"

enum {
	AGES = 64,
	MEMORY_COUNTERS = (1 << WL_VA_VDST) - 1,
};

bool wl_is_idle_call(const struct wl_code *code, const struct wl_block *block)
{
	const struct wl_callee *callee = block->callee;
	return wl_calls_within(code, block) && callee->return_count &&
	       !(callee->classes & (WL_MAY_RESERVE | WL_BARRIER | WL_LEAVES)) &&
	       !(callee->awaited & (code->classes & WL_EXPERT ? ~0U : MEMORY_COUNTERS));
}

void wl_make_probes(struct wl_edges *edges, const struct wl_queue_plan *plan, uint32_t queues)
{
	for (; queues; queues &= queues - 1) {
		uint8_t queue = (uint8_t)__builtin_ctz(queues);
		for (uint32_t age = 0; age <= plan->oldest[queue]; age++)
			*WL_APPEND(edges->arena, &edges->probes) = (struct wl_reservation){
				.queue = { queue, WL_NO_QUEUE },
				.flags = WL_RESERVED_RESULT,
				.registers.reg = age & (AGES - 1),
				.place = { age },
			};
	}
	wl_tidy_snapshot(&edges->probes, edges->code);
}

static void join_scratch(struct wl_edges *edges, struct wl_snapshot *entering)
{
	wl_tidy_snapshot(&edges->scratch, edges->code);
	wl_join_snapshots(edges->arena, entering, &edges->scratch, edges->code);
	edges->scratch.count = 0;
}

static void add_across(struct wl_edges *edges, struct wl_reservation reservation, uint32_t from,
		       uint32_t to)
{
	reservation.facts = wl_facts_across(edges->code, reservation.facts, from, to);
	if (reservation.facts != WL_CANNOT_RUN)
		*WL_APPEND(edges->arena, &edges->scratch) = reservation;
}

static void come_by_branch(struct wl_edges *edges, uint32_t from, uint32_t to,
			   struct wl_snapshot *entering)
{
	const struct wl_snapshot *leaving = &edges->leaving[from];
	if (!leaving->count)
		return;
	if (!edges->code->paths) {
		wl_join_snapshots(edges->arena, entering, leaving, edges->code);
		return;
	}
	for (size_t n = 0; n < leaving->count; n++)
		add_across(edges, leaving->items[n], from, to);
	/* No key has changed, so they are still in order. */
	wl_join_snapshots(edges->arena, entering, &edges->scratch, edges->code);
	edges->scratch.count = 0;
}

/* Only what the callee could disturb goes in. All else is left to its summary. */
static void come_by_call(struct wl_edges *edges, uint32_t call, struct wl_snapshot *entering)
{
	const struct wl_block *block = &edges->code->blocks[call];
	const struct wl_snapshot *leaving = &edges->leaving[call];
	for (size_t n = 0; n < leaving->count; n++) {
		struct wl_reservation reservation = leaving->items[n];
		reservation.flags |= WL_RESERVED_INHERITED;
		reservation.facts = WL_NO_FACTS;
		if (wl_holds_operand(&block->callee->named, reservation.registers))
			*WL_APPEND(edges->arena, &edges->scratch) = reservation;
	}
	if (edges->scratch.count)
		join_scratch(edges, entering);
	if (!wl_is_idle_call(edges->code, block))
		wl_join_snapshots(edges->arena, entering, &edges->probes, edges->code);
}

/* False if the operation is complete by the time that the callee returns. */
static bool outlasts_callee(const struct wl_reservation *probes[][AGES],
			    struct wl_reservation *reservation)
{
	for (unsigned which = 0; which < 2 && reservation->queue[which] != WL_NO_QUEUE; which++) {
		const struct wl_reservation *probe =
			probes[reservation->queue[which]][reservation->place[which]];
		if (!probe)
			return false;
		reservation->place[which] = probe->place[0];
		reservation->time += which ? 0 : probe->time;
	}
	return true;
}

static void come_by_return(struct wl_edges *edges, uint32_t call, uint32_t to,
			   struct wl_snapshot *entering)
{
	const struct wl_callee *callee = edges->code->blocks[call].callee;
	edges->returning.count = 0;
	for (uint32_t n = 0; n < callee->return_count; n++)
		wl_join_snapshots(edges->arena, &edges->returning,
				  &edges->leaving[callee->returns[n]], edges->code);
	if (!edges->returning.count)
		return;

	const struct wl_reservation *probes[WL_NO_QUEUE][AGES] = { 0 };
	for (size_t n = 0; n < edges->returning.count; n++) {
		const struct wl_reservation *reservation = &edges->returning.items[n];
		if (wl_is_probe(reservation)) {
			probes[reservation->queue[0]][reservation->registers.reg] = reservation;
		} else if (!(reservation->flags & WL_RESERVED_INHERITED)) {
			struct wl_reservation own = *reservation;
			own.facts = wl_facts_at(edges->code, call);
			add_across(edges, own, call, to);
		}
	}
	for (size_t n = 0; n < edges->leaving[call].count; n++) {
		struct wl_reservation reservation = edges->leaving[call].items[n];
		if (outlasts_callee(probes, &reservation))
			add_across(edges, reservation, call, to);
	}
	join_scratch(edges, entering);
}

void wl_gather_entering(struct wl_edges *edges, uint32_t block, struct wl_snapshot *entering)
{
	const struct wl_block *blocks = edges->code->blocks;
	const struct wl_block *entered = &blocks[block];
	entering->count = 0;
	for (uint32_t p = 0; p < entered->predecessor_count; p++) {
		uint32_t from = entered->predecessors[p];
		if (blocks[from].callee && !wl_is_idle_call(edges->code, &blocks[from]))
			come_by_return(edges, from, block, entering);
		else
			come_by_branch(edges, from, block, entering);
	}
	for (uint32_t p = 0; entered->is_called && p < entered->backward_count; p++)
		if (blocks[entered->backward[p]].callee)
			come_by_call(edges, entered->backward[p], entering);
}
