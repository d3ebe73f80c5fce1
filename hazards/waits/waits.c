/*
 * Each block keeps a snapshot of what can be in flight at its end. A join keeps every claim, as
 * young as it is on any path, and snapshots only ever grow, so the iteration ends. Findings are
 * made once that has settled, in one pass that assumes each missing wait as it goes.
 */
#include "hazards/waits/waits.h"

#include "hazards/plan.h"
#include "hazards/waits/claims.h"

/* The last finding, while its wait could still be made to cure later uses too. */
struct open_finding {
	size_t hazard;
	unsigned counters; /* WL_DRAIN bits: not waited for since */
	uint32_t time;
	uint32_t issued[WL_NO_QUEUE + 1];
};

struct engine {
	struct wl_analysis *analysis;
	const struct wl_code *code;
	uint32_t active_rules;
	unsigned tracked_queues;
	/* Classes that can conflict with results, or with sources, without a shared register. */
	uint64_t always_examined[WL_CLAIM_SET_COUNT];
	uint64_t may_wait; /* classes that can complete operations */
	bool claims_sources;
	struct wl_inflight inflight;
	struct wl_snapshot *leaving; /* for each block */
	struct wl_snapshot joined;
	uint32_t resident;	   /* the block whose end `inflight` stands for, or WL_NONE */
	struct wl_registers named; /* by the instruction that is being examined */
	unsigned stale_sets;	   /* bits: it has met a claim there that may be dropped */
	struct open_finding open;
	bool *to_report; /* for each block: it has a conflict, or less may now enter it */
	bool reporting, saw_conflict;
	bool abandoned; /* a conflict hangs on a path, and there is a pruned graph to turn to */
	uint32_t block_start;
	bool counts_dma_as_lds; /* as LLVM 22 does, wrongly */
};

/* The waits that cure an instruction's conflicts. */
struct cure {
	struct wl_waits here;
	struct wl_waits at_open_finding;
	bool fits_open_finding;
};

struct conflict {
	enum wl_wait_rule rule;
	enum wl_severity severity;
	struct wl_operand shared;
	uint32_t cause, distance;
};

/* In single-group replay mode, only a run of memory instructions is replayed together. */
static enum wl_severity severity_of(const struct wl_inst *inst, enum wl_wait_rule rule)
{
	if (rule != WL_WAIT_XCNT || inst->classes & WL_REPLAYS)
		return wl_wait_rows[rule].rule.severity;
	return inst->classes & WL_SMEM ? WL_WARNING : WL_NOTE;
}

/* The largest count that completes an operation with so many younger ones. */
static void ask_for(const struct wl_queue_plan *plan, unsigned queue, uint32_t younger,
		    struct wl_waits *waits)
{
	uint32_t count = wl_is_unordered(queue) ? 0 : younger;
	if (count >= plan->limit[queue])
		count = plan->limit[queue] - 1U;
	uint8_t *asked = &waits->count[plan->counter[queue]];
	*asked = count < *asked ? (uint8_t)count : *asked;
}

static void add_to_cure(const struct engine *engine, const struct wl_claim *claim,
			struct cure *cure)
{
	const struct wl_inflight *inflight = &engine->inflight;
	const struct open_finding *open = &engine->open;
	unsigned queue = claim->queue[0];
	ask_for(inflight->plan, queue, wl_younger(inflight, claim, 0), &cure->here);
	bool was_in_flight = inflight->now - claim->time > inflight->now - open->time;
	if (was_in_flight && open->counters & WL_DRAIN(inflight->plan->counter[queue]))
		ask_for(inflight->plan, queue, open->issued[queue] - claim->place[0],
			&cure->at_open_finding);
	else
		cure->fits_open_finding = false;
}

static unsigned counters_in(const struct wl_waits *waits)
{
	unsigned counters = 0;
	for (unsigned counter = 0; counter < WL_COUNTER_COUNT; counter++)
		counters |= waits->count[counter] == WL_NO_WAIT ? 0 : WL_DRAIN(counter);
	return counters;
}

static bool add_to_open_finding(struct engine *engine, const struct conflict *conflict,
				const struct cure *cure)
{
	if (!cure->fits_open_finding)
		return false;
	struct wl_hazard *hazard = &engine->analysis->hazards.items[engine->open.hazard];
	/* The wait is assumed here, so it must not do more than it would at the earlier place. */
	if (hazard->severity != conflict->severity ||
	    wl_ends_newer_claim(&engine->inflight, &cure->here, engine->open.issued))
		return false;
	wl_tighten_waits(&hazard->guard.waits, &cure->at_open_finding);
	hazard->further_uses++;
	if ((int32_t)conflict->distance < hazard->distance)
		hazard->distance = (int32_t)conflict->distance;
	return true;
}

static void open_last_finding(struct engine *engine, const struct wl_waits *waits)
{
	if (engine->analysis->options->wait_for_each_use)
		return;
	engine->open.hazard = engine->analysis->hazards.count - 1;
	engine->open.counters = counters_in(waits);
	engine->open.time = engine->inflight.now;
	memcpy(engine->open.issued, engine->inflight.issued, sizeof(engine->open.issued));
}

static void report(struct engine *engine, uint32_t index, const struct conflict *conflict,
		   const struct wl_waits *waits)
{
	const struct wl_wait_row *row = &wl_wait_rows[conflict->rule];
	struct wl_hazard *hazard =
		wl_add_hazard(engine->analysis, &row->rule, index, conflict->cause);
	const struct wl_inst *cause = &engine->code->insts[conflict->cause];
	hazard->severity = conflict->severity;
	hazard->message = row->message;
	hazard->guard.waits = *waits;
	hazard->distance = (int32_t)conflict->distance;
	if (conflict->rule == WL_XCNT_ATOMIC)
		return;
	hazard->reg = conflict->shared.reg;
	hazard->count = conflict->shared.count;
	hazard->cause_label =
		wl_writes(cause, hazard->reg, hazard->count) ? "writes it" : "reads it";
}

/* The gravest, then the tightest. The order of the claims must not show. */
static bool is_worse(const struct conflict *a, const struct conflict *b)
{
	if (b->rule == WL_NO_CONFLICT || a->severity != b->severity)
		return b->rule == WL_NO_CONFLICT || a->severity > b->severity;
	return a->distance != b->distance ? a->distance < b->distance : a->rule < b->rule;
}

/* No wait is assumed for a note, as that could hide an error. Its claim gives no second one. */
static void take_note(struct wl_claim *claim, enum wl_wait_rule rule)
{
	if (rule == WL_WAIT_XCNT)
		claim->flags |= WL_CLAIM_NOTED;
	else if (rule != WL_WAIT_INDEXED)
		wl_end_claim(claim);
}

/* The rule that `inst` breaks, if any, while `claim` is still on the list. */
static enum wl_wait_rule broken_rule(struct engine *engine, enum wl_claim_set set,
				     const struct wl_claim *claim, const struct wl_inst *inst,
				     struct wl_operand *shared)
{
	if (wl_has_ended(&engine->inflight, claim)) {
		engine->stale_sets |= 1U << set;
		return WL_NO_CONFLICT;
	}
	enum wl_wait_rule rule = wl_conflict(engine->code, inst, claim, shared);
	if (rule == WL_NO_CONFLICT || !wl_is_pushed_out(&engine->inflight, claim))
		return rule;
	engine->stale_sets |= 1U << set;
	return rule == WL_WAIT_RAW || rule == WL_WAIT_WAW ? WL_WAIT_COUNTER_FULL : WL_NO_CONFLICT;
}

/* Finds the worst conflict of `inst`, and the waits that cure all. Notes are looked at apart. */
static void find_conflicts(struct engine *engine, enum wl_claim_set set, const struct wl_inst *inst,
			   bool notes, struct conflict *worst, struct cure *cure)
{
	struct wl_inflight *inflight = &engine->inflight;
	struct wl_claims *claims = &inflight->sets[set];
	bool any_claim = inst->classes & engine->always_examined[set];
	for (struct wl_claim *claim = claims->items, *end = claim + claims->count; claim != end;
	     claim++) {
		if ((!wl_holds_operand(&engine->named, claim->registers) && !any_claim) ||
		    (notes && claim->flags & WL_CLAIM_NOTED))
			continue;
		struct conflict conflict = { .cause = claim->cause,
					     .distance = inflight->now - claim->time - 1 };
		conflict.rule = broken_rule(engine, set, claim, inst, &conflict.shared);
		if (conflict.rule == WL_NO_CONFLICT)
			continue;
		conflict.severity = severity_of(inst, conflict.rule);
		if (!(engine->active_rules >> conflict.rule & 1) ||
		    notes != (conflict.severity == WL_NOTE))
			continue;
		add_to_cure(engine, claim, cure);
		if (conflict.rule == WL_XCNT_ATOMIC)
			cure->here.count[WL_XCNT] = 0;
		if (notes)
			take_note(claim, conflict.rule);
		if (is_worse(&conflict, worst))
			*worst = conflict;
	}
}

/* `sets` has a bit for each set of claims that the instruction may disturb. */
static void examine_as(struct engine *engine, uint32_t index, unsigned sets, bool notes)
{
	struct conflict worst = { .rule = WL_NO_CONFLICT };
	struct cure cure = { wl_no_waits(), wl_no_waits(), !notes };
	for (unsigned set = 0; set < WL_CLAIM_SET_COUNT; set++)
		if (sets >> set & 1 && engine->inflight.sets[set].count)
			find_conflicts(engine, set, &engine->code->insts[index], notes, &worst,
				       &cure);
	if (worst.rule == WL_NO_CONFLICT)
		return;
	engine->saw_conflict = true;
	if (!notes && (worst.cause < engine->block_start || worst.cause >= index) &&
	    !engine->code->unpruned)
		engine->abandoned = wl_pruned_code(engine->analysis) != NULL;
	if (engine->reporting && !add_to_open_finding(engine, &worst, &cure)) {
		report(engine, index, &worst, &cure.here);
		if (!notes)
			open_last_finding(engine, &cure.here);
	}
	if (!notes)
		wl_apply_waits(&engine->inflight, &cure.here);
}

__attribute__((noinline)) static void examine(struct engine *engine, uint32_t index, unsigned sets)
{
	WL_FOR_OPERANDS(operand, &engine->code->insts[index])
		wl_put_operand(&engine->named, *operand, true);
	engine->stale_sets = 0;
	examine_as(engine, index, sets, false);
	if (engine->analysis->options->severity == WL_NOTE)
		examine_as(engine, index, sets, true);
	WL_FOR_OPERANDS(operand, &engine->code->insts[index])
		wl_put_operand(&engine->named, *operand, false);
	for (unsigned set = 0; set < WL_CLAIM_SET_COUNT; set++)
		if (engine->stale_sets >> set & 1)
			wl_drop_ended_claims(&engine->inflight, set);
}

/* As bits: the sets of claims that only exports, GDS, replay and expert mode make possible. */
static unsigned disturbed_sources(const struct engine *engine, const struct wl_inst *inst)
{
	const struct wl_inflight *inflight = &engine->inflight;
	unsigned sets = inst->classes & engine->always_examined[WL_SOURCES] ? 1U << WL_SOURCES : 0;
	WL_FOR_DEFS(def, inst)
		sets |= wl_holds_operand(&inflight->sets[WL_SOURCES].held, *def) ? 1U << WL_SOURCES
										 : 0;
	if ((inst->classes & (WL_EXPERT | WL_VALU)) == WL_EXPERT &&
	    wl_holds_any_operand(&inflight->sets[WL_VALU_OPERANDS].held, inst))
		sets |= 1U << WL_VALU_OPERANDS;
	return sets;
}

static bool is_global_load_into_lds(const struct wl_inst *inst)
{
	return (inst->classes & (WL_LDS_DMA | WL_BUFFER | WL_ASYNC | WL_TENSOR)) == WL_LDS_DMA;
}

static void apply_waits_of(struct engine *engine, const struct wl_inst *inst)
{
	if (!(inst->classes & WL_MAY_WAIT)) {
		wl_apply_implicit_waits(&engine->inflight, engine->code, inst);
		return;
	}
	struct wl_waits waits = wl_waits_of(engine->code->processor, inst);
	wl_apply_waits(&engine->inflight, &waits);
	if (engine->open.counters)
		engine->open.counters &= ~counters_in(&waits);
}

static void issue(struct engine *engine, uint32_t index, unsigned queues)
{
	const struct wl_inst *inst = &engine->code->insts[index];
	if (inst->classes & WL_EXPORT)
		queues = wl_queues_of(engine->code->processor, inst);
	queues &= engine->tracked_queues;
	if (engine->counts_dma_as_lds && is_global_load_into_lds(inst))
		queues |= 1U << WL_QUEUE_LDS;
	if (queues && inst->classes & WL_WRITES_SGPR && wl_writes(inst, WL_EXEC, 2))
		engine->always_examined[WL_RESULTS] |= WL_READS_EXEC;
	wl_issue(&engine->inflight, engine->code, index, queues);
}

static void run_inst(struct engine *engine, const struct wl_inst *inst, uint32_t index)
{
	struct wl_inflight *inflight = &engine->inflight;
	if (inflight->live_queues && inst->classes & engine->may_wait)
		apply_waits_of(engine, inst);
	if (inflight->live_queues) {
		unsigned sets =
			(unsigned)wl_holds_any_operand(&inflight->sets[WL_RESULTS].held, inst)
			<< WL_RESULTS;
		if (inst->classes & engine->always_examined[WL_RESULTS])
			sets = 1U << WL_RESULTS;
		if (engine->claims_sources)
			sets |= disturbed_sources(engine, inst);
		if (sets)
			examine(engine, index, sets);
	}
	if (inst->classes & WL_MAY_CLAIM)
		issue(engine, index, engine->analysis->classified.kinds[index]->queues);
}

/* Gives the first instruction from `inst` that can change or disturb what is in flight. */
static const struct wl_inst *skip_bystanders(const struct engine *engine,
					     const struct wl_inst *inst, const struct wl_inst *end)
{
	const struct wl_inflight *inflight = &engine->inflight;
	if (inflight->sets[WL_SOURCES].count)
		return inst;
	if (!inflight->live_queues) {
		while (inst != end && !(inst->classes & WL_MAY_CLAIM))
			inst++;
		return inst;
	}
	uint64_t classes = WL_MAY_CLAIM | engine->may_wait | engine->always_examined[WL_RESULTS];
	while (inst != end && !(inst->classes & classes) &&
	       !wl_holds_any_operand(&inflight->sets[WL_RESULTS].held, inst))
		inst++;
	return inst;
}

static void run_block(struct engine *engine, const struct wl_block *block)
{
	const struct wl_inst *insts = engine->code->insts;
	const struct wl_inst *end = insts + block->end;
	uint32_t before_first = engine->inflight.now - block->first;
	for (const struct wl_inst *inst = insts + block->first;
	     (inst = skip_bystanders(engine, inst, end)) != end; inst++) {
		uint32_t index = (uint32_t)(inst - insts);
		engine->inflight.now = before_first + index + 1;
		run_inst(engine, inst, index);
	}
	engine->inflight.now = before_first + block->end;
	/* By the calling convention, the callee waits for everything as it starts and returns. */
	if (end[-1].classes & WL_LEAVES)
		wl_clear_inflight(&engine->inflight);
}

static void enter_block(struct engine *engine, const struct wl_block *block)
{
	if (block->predecessor_count == 1 && block->predecessors[0] == engine->resident)
		return;
	const struct wl_snapshot *entering = &engine->joined;
	engine->open.counters = 0;
	engine->joined.count = 0;
	if (block->predecessor_count == 1)
		entering = &engine->leaving[block->predecessors[0]];
	else
		for (uint32_t p = 0; p < block->predecessor_count; p++)
			wl_join_snapshots(engine->analysis->arena, &engine->joined,
					  &engine->leaving[block->predecessors[p]]);
	wl_resume_from(&engine->inflight, entering);
}

/* Says whether more can now be in flight at the block's end. */
static bool visit(struct engine *engine, uint32_t b)
{
	const struct wl_block *block = &engine->code->blocks[b];
	enter_block(engine, block);
	engine->saw_conflict = false;
	engine->block_start = block->first;
	run_block(engine, block);
	engine->to_report[b] |= engine->saw_conflict;
	engine->resident = b;
	/* A wait that is assumed may end claims which an earlier round let through. */
	if (engine->reporting)
		engine->leaving[b].count = 0;
	return block->successor_count && engine->inflight.live_queues &&
	       wl_join_snapshots(engine->analysis->arena, &engine->leaving[b],
				 wl_snapshot_of(&engine->inflight));
}

/* The rank after the loops that begin at `first` or overlap those; `first` if none does. */
static uint32_t end_of_loops(const struct wl_code *code, uint32_t first)
{
	uint32_t end = first;
	for (uint32_t rank = first; rank == first || rank < end; rank++) {
		const struct wl_block *block = &code->blocks[code->order[rank]];
		for (uint32_t p = 0; p < block->predecessor_count; p++) {
			uint32_t from = code->blocks[block->predecessors[p]].rank;
			end = from >= rank && from >= end ? from + 1 : end;
		}
	}
	return end;
}

/* `work` holds all ranks from the first of the loops on. */
static void settle(struct engine *engine, struct wl_worklist *work, uint32_t end)
{
	const struct wl_code *code = engine->code;
	engine->reporting = false;
	for (uint32_t b = 0; !engine->abandoned && (b = wl_next_block(work)) != WL_NONE;) {
		if (code->blocks[b].rank >= end) {
			wl_revisit(work, b);
			break;
		}
		if (visit(engine, b))
			for (uint32_t s = 0; s < code->blocks[b].successor_count; s++)
				wl_revisit(work, code->blocks[b].successors[s]);
	}
	engine->resident = WL_NONE;
	engine->reporting = true;
}

static void report_in_loops(struct engine *engine, uint32_t first, uint32_t end)
{
	const struct wl_code *code = engine->code;
	for (uint32_t rank = first; rank < end && !engine->abandoned; rank++) {
		uint32_t b = code->order[rank];
		if (!engine->to_report[b])
			continue;
		size_t leaving = engine->leaving[b].count;
		visit(engine, b);
		for (uint32_t s = 0;
		     engine->leaving[b].count < leaving && s < code->blocks[b].successor_count; s++)
			engine->to_report[code->blocks[b].successors[s]] = true;
	}
}

/* Outside loops nothing has to settle, and one visit is enough. */
static void visit_all(struct engine *engine)
{
	const struct wl_code *code = engine->code;
	struct wl_worklist work = wl_worklist(engine->analysis->arena, code);
	for (uint32_t rank = 0; rank < code->block_count && !engine->abandoned;) {
		uint32_t end = code->has_cycle ? end_of_loops(code, rank) : rank;
		if (end == rank) {
			visit(engine, wl_next_block(&work));
			rank++;
		} else {
			settle(engine, &work, end);
			report_in_loops(engine, rank, end);
			rank = end;
		}
	}
}

/* On gfx8, a flat load's claim on lgkmcnt can give only one note, and is seldom waited for. */
static unsigned tracked_queues(const struct wl_analysis *analysis)
{
	bool is_moot = wl_is(analysis->code->processor, WL_GFX8) &&
		       !(analysis->plan->wait_rules >> WL_WAIT_FLAT_LDS & 1);
	return is_moot ? ~(1U << WL_QUEUE_FLAT_LDS) : ~0U;
}

/* False if it has to be repeated on the pruned graph. */
static bool run_on(struct wl_analysis *analysis, const struct wl_code *code, bool counts_dma_as_lds)
{
	bool replays = wl_tracks_xcnt(code);
	struct engine engine = {
		.analysis = analysis,
		.code = code,
		.active_rules = analysis->plan->wait_rules,
		.tracked_queues = tracked_queues(analysis),
		.always_examined[WL_RESULTS] =
			WL_LEAVES |
			(analysis->plan->wait_rules >> WL_WAIT_INDEXED & 1 ? WL_INDEXED : 0),
		.always_examined[WL_SOURCES] = replays ? WL_ATOMIC : 0,
		.may_wait = WL_MAY_WAIT | WL_BARRIER | (replays ? WL_SALU | WL_SMEM | WL_VMEM : 0),
		.claims_sources = replays || code->classes & (WL_EXPERT | WL_EXPORT | WL_GDS),
		.leaving = WL_ZEROED(analysis->arena, struct wl_snapshot, code->block_count),
		.to_report = WL_ZEROED(analysis->arena, bool, code->block_count),
		.resident = WL_NONE,
		.reporting = true,
		.counts_dma_as_lds = counts_dma_as_lds,
	};
	wl_inflight_init(&engine.inflight, analysis->arena, &analysis->plan->queues,
			 engine.active_rules >> WL_WAIT_COUNTER_FULL & 1);
	visit_all(&engine);
	return !engine.abandoned;
}

static void run(struct wl_analysis *analysis, bool counts_dma_as_lds)
{
	size_t first = analysis->hazards.count;
	if (!analysis->pruned && run_on(analysis, analysis->code, counts_dma_as_lds))
		return;
	analysis->hazards.count = first;
	run_on(analysis, analysis->pruned, counts_dma_as_lds);
}

static bool may_be_miscount(const struct wl_hazard *hazard)
{
	return hazard->severity == WL_ERROR && hazard->guard.waits.count[WL_DSCNT] != WL_NO_WAIT;
}

/* Findings that vanish when loads into LDS are counted as in LLVM 22 get their own rule. */
static void single_out_miscounts(struct wl_analysis *analysis, size_t first)
{
	struct wl_analysis as_llvm = *analysis;
	memset(&as_llvm.hazards, 0, sizeof(as_llvm.hazards));
	run(&as_llvm, true);
	bool *remains = WL_ZEROED(analysis->arena, bool, analysis->code->inst_count);
	for (size_t n = 0; n < as_llvm.hazards.count; n++)
		remains[as_llvm.hazards.items[n].inst] |=
			as_llvm.hazards.items[n].severity > WL_NOTE;

	const struct wl_wait_row *row = &wl_wait_rows[WL_WAIT_DMA_MISCOUNTED];
	size_t count = first;
	for (size_t n = first; n < analysis->hazards.count; n++) {
		struct wl_hazard hazard = analysis->hazards.items[n];
		if (!remains[hazard.inst] && may_be_miscount(&hazard)) {
			hazard.rule = &row->rule;
			hazard.message = row->message;
		}
		if (wl_rule_active(analysis, hazard.rule))
			analysis->hazards.items[count++] = hazard;
	}
	analysis->hazards.count = count;
}

static bool has_global_load_into_lds(const struct wl_code *code)
{
	for (uint32_t i = 0; code->classes & WL_LDS_DMA && i < code->inst_count; i++)
		if (is_global_load_into_lds(&code->insts[i]))
			return true;
	return false;
}

void wl_check_waits(struct wl_analysis *analysis)
{
	size_t first = analysis->hazards.count;
	run(analysis, false);
	bool any = false;
	for (size_t n = first; n < analysis->hazards.count; n++)
		any |= may_be_miscount(&analysis->hazards.items[n]);
	if (any && has_global_load_into_lds(analysis->code))
		single_out_miscounts(analysis, first);
}
