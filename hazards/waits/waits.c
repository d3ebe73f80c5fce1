/*
 * Each block keeps a snapshot of what can be in flight at its end. A join keeps every reservation,
 * as young as it is on any path, and snapshots only ever grow, so the iteration ends. Findings are
 * made once that has settled, in one pass that assumes each missing wait as it goes.
 *
 * Where paths are told apart, each reservation carries what the branches since its issue have
 * shown, and is dropped at a branch that contradicts that (Das, Lerner and Seigle, "ESP:
 * path-sensitive program verification in polynomial time"). That is costly, so a run over all paths
 * first finds the suspects, which are the few reservations that meet anything, and only those are
 * followed.
 */
#include "hazards/waits/waits.h"

#include "analyzer/flow/calls.h"
#include "hazards/plan.h"
#include "hazards/waits/conflicts.h"
#include "hazards/waits/edges.h"
#include "hazards/waits/reservations.h"

struct engine {
	struct wl_scanner scanner;
	struct wl_analysis *analysis;
	const struct wl_code *code;
	struct wl_edges edges;
	struct wl_snapshot *leaving; /* for each block */
	struct wl_snapshot entering;
	uint32_t resident; /* the block whose end the scanner stands at, or WL_NONE */
	bool *to_report;   /* for each block: it has a conflict, or less may now enter it */
	/* If only suspects are followed, for each block: whether it may reserve one that matters.
	 */
	const bool *has_suspect;
	struct wl_worklist work;
};

static bool has_one_way_in(const struct wl_block *block)
{
	return block->predecessor_count == 1 && !block->is_called;
}

/* Behind an idle call, a block is visited as a part of the one before, with no snapshot between. */
static bool continues_call(const struct wl_code *code, const struct wl_block *block)
{
	return has_one_way_in(block) && code->blocks[block->predecessors[0]].rank < block->rank &&
	       wl_is_idle_call(code, &code->blocks[block->predecessors[0]]);
}

static void enter_block(struct engine *engine, uint32_t index)
{
	const struct wl_code *code = engine->code;
	const struct wl_block *block = &code->blocks[index];
	bool is_plain = has_one_way_in(block) && !code->paths &&
			!code->blocks[block->predecessors[0]].callee;
	if (is_plain && block->predecessors[0] == engine->resident)
		return;
	if (!has_one_way_in(block) || block->predecessors[0] != engine->resident ||
	    code->blocks[block->predecessors[0]].callee)
		engine->scanner.open.counters = 0;
	if (!is_plain)
		wl_gather_entering(&engine->edges, index, &engine->entering);
	wl_resume_from(&engine->scanner.inflight,
		       is_plain ? &engine->leaving[block->predecessors[0]] : &engine->entering);
}

/* The blocks that what leaves `block` comes to. While reporting, that is only ever less. */
static void disturb(struct engine *engine, const uint32_t *blocks, uint32_t count)
{
	for (uint32_t n = 0; n < count; n++) {
		if (engine->scanner.reporting)
			engine->to_report[blocks[n]] = true;
		else
			wl_revisit(&engine->work, blocks[n]);
	}
}

static void leave_block(struct engine *engine, uint32_t index)
{
	const struct wl_block *block = &engine->code->blocks[index];
	struct wl_snapshot *leaving = &engine->leaving[index];
	struct wl_inflight *inflight = &engine->scanner.inflight;
	size_t before = leaving->count;
	/* A wait that is assumed may end reservations which an earlier round let through. */
	if (engine->scanner.reporting)
		leaving->count = 0;
	bool grew = block->onward_count && inflight->live_queues &&
		    wl_join_snapshots(engine->analysis->arena, leaving, wl_snapshot_of(inflight),
				      engine->code);
	if (engine->scanner.reporting ? leaving->count >= before : !grew)
		return;
	disturb(engine, block->onward, block->onward_count);
	if (block->callee)
		disturb(engine, block->successors, block->successor_count);
}

static bool callee_may_disturb(const struct wl_inflight *inflight, const struct wl_callee *callee)
{
	bool meets = false;
	for (unsigned set = 0; set < WL_RESERVATION_SETS; set++)
		meets |= inflight->sets[set].count &&
			 wl_share_any(&inflight->sets[set].held, &callee->named);
	return meets;
}

static void visit(struct engine *engine, uint32_t first)
{
	const struct wl_code *code = engine->code;
	if (continues_call(code, &code->blocks[first]) || wl_facts_at(code, first) == WL_CANNOT_RUN)
		return;
	enter_block(engine, first);
	engine->scanner.saw_conflict = false;
	for (uint32_t b = first; b != WL_NONE;) {
		const struct wl_block *block = &code->blocks[b];
		if (!engine->has_suspect || engine->has_suspect[first] ||
		    engine->scanner.inflight.live_queues || engine->scanner.open.counters)
			wl_scan_block(&engine->scanner, b);
		uint32_t next = block->callee ? wl_return_site(block) : WL_NONE;
		if (next != WL_NONE && !continues_call(code, &code->blocks[next]))
			next = WL_NONE;
		if (next == WL_NONE || callee_may_disturb(&engine->scanner.inflight, block->callee))
			leave_block(engine, b);
		engine->resident = b;
		b = next;
	}
	engine->to_report[first] |= engine->scanner.saw_conflict;
}

/* It is then run again, with the paths told apart. */
static bool is_abandoned(const struct engine *engine)
{
	return engine->scanner.hangs_on_path && wl_retry_with_paths(engine->analysis);
}

/* The worklist holds all ranks from the first of the loops on. */
static void settle(struct engine *engine, uint32_t end)
{
	engine->scanner.reporting = false;
	for (uint32_t b = 0;
	     !is_abandoned(engine) && (b = wl_next_block(&engine->work)) != WL_NONE;) {
		if (engine->code->blocks[b].rank >= end) {
			wl_revisit(&engine->work, b);
			break;
		}
		visit(engine, b);
	}
	engine->resident = WL_NONE;
	engine->scanner.reporting = true;
}

static void report_between(struct engine *engine, uint32_t first, uint32_t end)
{
	/* Settling has met every suspect. */
	if (engine->scanner.gathered)
		return;
	for (uint32_t rank = first; rank < end && !is_abandoned(engine); rank++)
		if (engine->to_report[engine->code->order[rank]])
			visit(engine, engine->code->order[rank]);
}

/* Outside loops nothing has to settle, and one visit is enough. */
static void visit_all(struct engine *engine)
{
	const struct wl_code *code = engine->code;
	for (uint32_t rank = 0; rank < code->block_count && !is_abandoned(engine);) {
		uint32_t end = wl_end_of_loops(code, rank);
		if (end == rank) {
			visit(engine, wl_next_block(&engine->work));
			rank++;
		} else {
			settle(engine, end);
			report_between(engine, rank, end);
			rank = end;
		}
	}
}

/* Those in which the function may have reservations. */
static uint32_t queues_in_use(const struct wl_analysis *analysis)
{
	const struct wl_code *code = analysis->code;
	uint32_t queues = 0;
	for (uint32_t i = 0; i < code->inst_count; i++)
		queues |= code->insts[i].classes & WL_EXPORT
				  ? wl_queues_of(code->processor, &code->insts[i])
				  : analysis->classified.kinds[i]->queues;
	if (code->classes & WL_EXPERT)
		queues |= (1U << WL_NO_QUEUE) - (1U << WL_QUEUE_VALU_PLAIN);
	else if (!wl_tracks_xcnt(code))
		queues &= ~(1U << WL_QUEUE_VMEM_STORE);
	return queues;
}

/* The queues that the waits at the start of `block` empty. */
static uint32_t drained_at_start(const struct engine *engine, const struct wl_block *block)
{
	const struct wl_code *code = engine->code;
	uint32_t queues = 0;
	for (uint32_t i = block->first; i < block->end && code->insts[i].classes & WL_WAIT; i++)
		for (unsigned left = wl_drains_of(code->processor, &code->insts[i]); left;
		     left &= left - 1)
			queues |= engine->analysis->plan->queues.queues[__builtin_ctz(left)];
	return queues;
}

/* A compiled function starts by waiting for nearly everything, and needs no probes for that. */
static uint32_t queues_entering_callees(const struct engine *engine)
{
	const struct wl_code *code = engine->code;
	uint32_t queues = 0;
	for (const struct wl_block *block = code->blocks; block != code->blocks + code->block_count;
	     block++) {
		bool gets_probes = false;
		for (uint32_t p = 0; block->is_called && p < block->backward_count; p++) {
			const struct wl_block *from = &code->blocks[block->backward[p]];
			gets_probes |= from->callee && !wl_is_idle_call(code, from);
		}
		if (gets_probes)
			queues |= ~drained_at_start(engine, block);
	}
	return queues;
}

static void visit_with_calls(struct engine *engine)
{
	const struct wl_code *code = engine->code;
	uint32_t probed = queues_entering_callees(engine);
	if (probed)
		wl_make_probes(&engine->edges, &engine->analysis->plan->queues,
			       probed & queues_in_use(engine->analysis));
	settle(engine, code->block_count);
	report_between(engine, code->main_rank, code->block_count);
	report_between(engine, 0, code->main_rank);
}

static struct engine *new_engine(struct wl_analysis *analysis)
{
	const struct wl_code *code = analysis->code;
	struct wl_snapshot *leaving =
		WL_ZEROED(analysis->arena, struct wl_snapshot, code->block_count);
	struct engine *engine = WL_NEW(analysis->arena, struct engine, 1);
	wl_scanner_init(&engine->scanner, analysis);
	engine->analysis = analysis;
	engine->code = code;
	engine->edges =
		(struct wl_edges){ .arena = analysis->arena, .code = code, .leaving = leaving };
	engine->leaving = leaving;
	engine->entering = (struct wl_snapshot){ 0 };
	engine->resident = WL_NONE;
	engine->to_report = WL_ZEROED(analysis->arena, bool, code->block_count);
	engine->has_suspect = NULL;
	engine->work = wl_worklist(analysis->arena, code);
	return engine;
}

static void run(struct engine *engine)
{
	if (engine->code->callee_count)
		visit_with_calls(engine);
	else
		visit_all(engine);
}

static bool holds_suspect(const struct wl_snapshot *snapshot, const struct wl_suspects *suspects)
{
	bool holds = false;
	for (size_t n = 0; n < snapshot->count; n++)
		holds |= wl_holds(&suspects->first[wl_reservation_set_of(snapshot->items[n].flags)],
				  snapshot->items[n].registers.reg);
	return holds;
}

/* Adds to the blocks that have a conflict those from which a suspect comes to one. */
static void mark_ways_to_conflicts(const struct engine *survey, bool *is_marked)
{
	const struct wl_code *code = survey->code;
	uint32_t *stack = WL_NEW(survey->analysis->arena, uint32_t, code->block_count);
	uint32_t count = 0;
	for (uint32_t b = 0; b < code->block_count; b++)
		if (is_marked[b])
			stack[count++] = b;
	while (count) {
		const struct wl_block *block = &code->blocks[stack[--count]];
		for (uint32_t n = 0; n < block->predecessor_count + block->backward_count; n++) {
			bool is_own = n < block->predecessor_count;
			uint32_t from = is_own ? block->predecessors[n]
					       : block->backward[n - block->predecessor_count];
			if (!is_marked[from] &&
			    ((is_own && continues_call(code, block)) ||
			     holds_suspect(&survey->leaving[from], survey->scanner.gathered)))
				is_marked[stack[count++] = from] = true;
		}
	}
}

/* What meets nothing on any path, with no wait assumed, meets nothing on those that can run. */
static void follow_only_suspects(struct engine *engine)
{
	struct wl_code code = *engine->code;
	code.paths = NULL;
	struct wl_analysis analysis = *engine->analysis;
	analysis.code = &code;
	struct wl_suspects *suspects = WL_ZEROED(analysis.arena, struct wl_suspects, 1);
	struct engine *survey = new_engine(&analysis);
	survey->scanner.gathered = suspects;
	run(survey);

	mark_ways_to_conflicts(survey, survey->to_report);
	engine->has_suspect = survey->to_report;
	engine->scanner.followed = suspects;
}

void wl_check_waits(struct wl_analysis *analysis)
{
	struct engine *engine = new_engine(analysis);
	/* With xcnt, a reservation that meets nothing can still end others. */
	if (analysis->code->paths && !wl_tracks_xcnt(analysis->code))
		follow_only_suspects(engine);
	run(engine);
}
