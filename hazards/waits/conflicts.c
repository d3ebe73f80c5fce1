#include "hazards/waits/conflicts.h"

#include "hazards/plan.h"
#include "hazards/waits/lanes.h"
#include "hazards/waits/reservations.h"

/* The waits that cure an instruction's conflicts. */
struct needed {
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

static void add_to_needed(const struct wl_scanner *scanner,
			  const struct wl_reservation *reservation, struct needed *needed)
{
	const struct wl_inflight *inflight = &scanner->inflight;
	const struct wl_open_finding *open = &scanner->open;
	unsigned queue = reservation->queue[0];
	ask_for(inflight->plan, queue, wl_younger(inflight, reservation, 0), &needed->here);
	bool was_in_flight = inflight->now - reservation->time > inflight->now - open->time;
	if (was_in_flight && open->counters & WL_DRAIN(inflight->plan->counter[queue]))
		ask_for(inflight->plan, queue, open->issued[queue] - reservation->place[0],
			&needed->at_open_finding);
	else
		needed->fits_open_finding = false;
}

static bool add_to_open_finding(struct wl_scanner *scanner, const struct conflict *conflict,
				const struct needed *needed)
{
	if (!needed->fits_open_finding)
		return false;
	struct wl_hazard *hazard = &scanner->analysis->hazards.items[scanner->open.hazard];
	/* The wait is assumed here, so it must not do more than it would at the earlier place. */
	if (hazard->severity != conflict->severity ||
	    wl_ends_newer_reservation(&scanner->inflight, &needed->here, scanner->open.issued))
		return false;
	wl_tighten_waits(&hazard->guard.waits, &needed->at_open_finding);
	hazard->further_uses++;
	if ((int32_t)conflict->distance < hazard->distance)
		hazard->distance = (int32_t)conflict->distance;
	return true;
}

static void open_last_finding(struct wl_scanner *scanner, const struct wl_waits *waits)
{
	if (scanner->analysis->options->wait_for_each_use)
		return;
	scanner->open.hazard = scanner->analysis->hazards.count - 1;
	scanner->open.counters = wl_counters_in(waits);
	scanner->open.time = scanner->inflight.now;
	memcpy(scanner->open.issued, scanner->inflight.issued, sizeof(scanner->open.issued));
}

static void report(struct wl_scanner *scanner, uint32_t index, const struct conflict *conflict,
		   const struct wl_waits *waits)
{
	const struct wl_wait_row *row = &wl_wait_rows[conflict->rule];
	struct wl_hazard *hazard =
		wl_add_hazard(scanner->analysis, &row->rule, index, conflict->cause);
	const struct wl_inst *cause = &scanner->code->insts[conflict->cause];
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

/* The gravest, then the tightest. The order of the reservations must not show. */
static bool is_worse(const struct conflict *a, const struct conflict *b)
{
	if (b->rule == WL_NO_CONFLICT || a->severity != b->severity)
		return b->rule == WL_NO_CONFLICT || a->severity > b->severity;
	return a->distance != b->distance ? a->distance < b->distance : a->rule < b->rule;
}

/* No wait is assumed for a note, as that could hide an error. Its reservation gives no second one.
 */
static void take_note(struct wl_reservation *reservation, enum wl_wait_rule rule)
{
	if (rule == WL_WAIT_XCNT || rule == WL_WAIT_OTHER_LANES)
		reservation->flags |= WL_RESERVED_NOTED;
	else if (rule != WL_WAIT_INDEXED)
		wl_end_reservation(reservation);
}

/* The rule that `inst` breaks, if any, while `reservation` is still on the list. */
static enum wl_wait_rule broken_rule(struct wl_scanner *scanner, enum wl_reservation_set set,
				     const struct wl_reservation *reservation,
				     const struct wl_inst *inst, struct wl_operand *shared)
{
	if (wl_has_ended(&scanner->inflight, reservation)) {
		scanner->stale_sets |= 1U << set;
		return WL_NO_CONFLICT;
	}
	enum wl_wait_rule rule = wl_conflict(scanner->code, inst, reservation, shared);
	if (rule == WL_NO_CONFLICT || !wl_is_pushed_out(&scanner->inflight, reservation))
		return rule;
	scanner->stale_sets |= 1U << set;
	return rule == WL_WAIT_RAW || rule == WL_WAIT_WAW ? WL_WAIT_COUNTER_FULL : WL_NO_CONFLICT;
}

static void gather_suspect(struct wl_scanner *scanner, enum wl_reservation_set set,
			   struct wl_reservation *reservation)
{
	wl_include(&scanner->gathered->first[set], reservation->registers.reg);
	wl_end_reservation(reservation);
	scanner->stale_sets |= 1U << set;
	scanner->saw_conflict = true;
}

/* Finds the worst conflict of `inst`, and the waits that cure all. Notes are looked at apart. */
static void find_conflicts(struct wl_scanner *scanner, enum wl_reservation_set set,
			   const struct wl_inst *inst, bool notes, struct conflict *worst,
			   struct needed *needed)
{
	struct wl_inflight *inflight = &scanner->inflight;
	struct wl_reservations *reservations = &inflight->sets[set];
	bool any_reservation = inst->classes & scanner->always_examined[set];
	for (struct wl_reservation *reservation = reservations->items,
				   *end = reservation + reservations->count;
	     reservation != end; reservation++) {
		if ((!wl_holds_operand(&scanner->named, reservation->registers) &&
		     !any_reservation) ||
		    wl_is_probe(reservation) || (notes && reservation->flags & WL_RESERVED_NOTED))
			continue;
		struct conflict conflict = { .cause = reservation->cause,
					     .distance = inflight->now - reservation->time - 1 };
		conflict.rule = broken_rule(scanner, set, reservation, inst, &conflict.shared);
		if (conflict.rule == WL_NO_CONFLICT)
			continue;
		if (scanner->gathered) {
			gather_suspect(scanner, set, reservation);
			continue;
		}
		if (conflict.rule <= WL_WAIT_WAW &&
		    wl_uses_other_lanes(&scanner->walk, scanner->block, inst, reservation->cause))
			conflict.rule = WL_WAIT_OTHER_LANES;
		conflict.severity = severity_of(inst, conflict.rule);
		if (!(scanner->active_rules >> conflict.rule & 1) ||
		    notes != (conflict.severity == WL_NOTE))
			continue;
		add_to_needed(scanner, reservation, needed);
		if (conflict.rule == WL_XCNT_ATOMIC)
			needed->here.count[WL_XCNT] = 0;
		if (notes)
			take_note(reservation, conflict.rule);
		if (is_worse(&conflict, worst))
			*worst = conflict;
	}
}

/* `sets` has a bit for each set of reservations that the instruction may disturb. */
static void examine_as(struct wl_scanner *scanner, uint32_t index, unsigned sets, bool notes)
{
	struct conflict worst = { .rule = WL_NO_CONFLICT };
	struct needed needed = { wl_no_waits(), wl_no_waits(), !notes };
	for (unsigned set = 0; set < WL_RESERVATION_SETS; set++)
		if (sets >> set & 1 && scanner->inflight.sets[set].count)
			find_conflicts(scanner, set, &scanner->code->insts[index], notes, &worst,
				       &needed);
	if (worst.rule == WL_NO_CONFLICT)
		return;
	scanner->saw_conflict = true;
	scanner->hangs_on_path |=
		!notes && (worst.cause < scanner->block_start || worst.cause >= index);
	if (scanner->reporting && !add_to_open_finding(scanner, &worst, &needed)) {
		report(scanner, index, &worst, &needed.here);
		if (!notes)
			open_last_finding(scanner, &needed.here);
	}
	if (!notes)
		wl_apply_waits(&scanner->inflight, &needed.here);
}

__attribute__((noinline)) static void examine(struct wl_scanner *scanner, uint32_t index,
					      unsigned sets)
{
	WL_FOR_OPERANDS(operand, &scanner->code->insts[index])
		wl_put_operand(&scanner->named, *operand, true);
	scanner->stale_sets = 0;
	examine_as(scanner, index, sets, false);
	if (scanner->analysis->options->severity == WL_NOTE)
		examine_as(scanner, index, sets, true);
	WL_FOR_OPERANDS(operand, &scanner->code->insts[index])
		wl_put_operand(&scanner->named, *operand, false);
	for (unsigned set = 0; set < WL_RESERVATION_SETS; set++)
		if (scanner->stale_sets >> set & 1)
			wl_drop_ended_reservations(&scanner->inflight, set);
}

/* As bits: the sets that only exports, GDS, replay and expert mode put reservations in. */
static unsigned disturbed_sources(const struct wl_scanner *scanner, const struct wl_inst *inst)
{
	const struct wl_inflight *inflight = &scanner->inflight;
	unsigned sets = inst->classes & scanner->always_examined[WL_SOURCES] ? 1U << WL_SOURCES : 0;
	WL_FOR_DEFS(def, inst)
		sets |= wl_holds_operand(&inflight->sets[WL_SOURCES].held, *def) ? 1U << WL_SOURCES
										 : 0;
	if ((inst->classes & (WL_EXPERT | WL_VALU)) == WL_EXPERT &&
	    wl_names_held(inflight->plan, &inflight->sets[WL_VALU_OPERANDS], inst))
		sets |= 1U << WL_VALU_OPERANDS;
	return sets;
}

static void apply_waits_of(struct wl_scanner *scanner, const struct wl_inst *inst)
{
	if (!(inst->classes & WL_MAY_WAIT)) {
		wl_apply_implicit_waits(&scanner->inflight, scanner->code, inst);
		return;
	}
	struct wl_waits waits = wl_waits_of(scanner->code->processor, inst);
	wl_apply_waits(&scanner->inflight, &waits);
	if (scanner->open.counters)
		scanner->open.counters &= ~wl_counters_in(&waits);
}

static void issue(struct wl_scanner *scanner, const struct wl_inst *inst, uint32_t index)
{
	unsigned queues = inst->classes & WL_EXPORT ? wl_queues_of(scanner->code->processor, inst)
						    : scanner->kinds[index]->queues;
	queues &= scanner->tracked_queues;
	/* Any reservation can keep a later use out of the open finding. */
	if (scanner->followed)
		scanner->inflight.followed = scanner->open.counters ? NULL : scanner->followed;
	if (queues && inst->classes & WL_WRITES_SGPR && wl_writes(inst, WL_EXEC, 2))
		scanner->always_examined[WL_RESULTS] |= WL_READS_EXEC;
	wl_issue(&scanner->inflight, inst, index, queues);
	if (inst->classes & scanner->reserves_sources)
		wl_reserve_sources(&scanner->inflight, inst, index, queues);
}

static bool disturbs_results(const struct wl_scanner *scanner, const struct wl_inst *inst)
{
	const struct wl_inflight *inflight = &scanner->inflight;
	return (inst->classes & scanner->always_examined[WL_RESULTS]) |
	       wl_names_held(inflight->plan, &inflight->sets[WL_RESULTS], inst);
}

static void run_inst(struct wl_scanner *scanner, const struct wl_inst *inst, uint32_t index)
{
	struct wl_inflight *inflight = &scanner->inflight;
	if (inflight->live_queues && inst->classes & scanner->may_wait)
		apply_waits_of(scanner, inst);
	unsigned sets = (unsigned)disturbs_results(scanner, inst) << WL_RESULTS;
	if (inflight->sets[WL_SOURCES].count | inflight->sets[WL_VALU_OPERANDS].count)
		sets |= disturbed_sources(scanner, inst);
	if (sets)
		examine(scanner, index, sets);
	if (inst->classes & WL_MAY_RESERVE)
		issue(scanner, inst, index);
}

/* Gives the first instruction from `inst` that can change or disturb what is in flight. */
static const struct wl_inst *skip_bystanders(const struct wl_scanner *scanner,
					     const struct wl_inst *inst, const struct wl_inst *end)
{
	const struct wl_inflight *inflight = &scanner->inflight;
	if (inflight->sets[WL_SOURCES].count)
		return inst;
	if (!inflight->live_queues) {
		while (inst != end && !(inst->classes & WL_MAY_RESERVE))
			inst++;
		return inst;
	}
	uint64_t classes =
		WL_MAY_RESERVE | scanner->may_wait | scanner->always_examined[WL_RESULTS];
	while (inst != end && !(inst->classes & classes) &&
	       !wl_names_held(inflight->plan, &inflight->sets[WL_RESULTS], inst))
		inst++;
	return inst;
}

void wl_scan_block(struct wl_scanner *scanner, uint32_t index)
{
	const struct wl_block *block = &scanner->code->blocks[index];
	scanner->block = index;
	scanner->block_start = block->first;
	scanner->inflight.facts = wl_facts_at(scanner->code, index);
	const struct wl_inst *insts = scanner->code->insts;
	const struct wl_inst *end = insts + block->end;
	uint32_t before_first = scanner->inflight.now - block->first;
	for (const struct wl_inst *inst = insts + block->first;
	     (inst = skip_bystanders(scanner, inst, end)) != end; inst++) {
		scanner->inflight.now = before_first + (uint32_t)(inst - insts) + 1;
		run_inst(scanner, inst, (uint32_t)(inst - insts));
	}
	scanner->inflight.now = before_first + block->end;
	/* By the calling convention, the callee waits for everything as it starts and returns. */
	if (end[-1].classes & WL_LEAVES && !block->callee)
		wl_clear_inflight(&scanner->inflight);
}

/* On gfx8, a flat load's reservation on lgkmcnt can give only one note, and is seldom waited for.
 */
static unsigned tracked_queues(const struct wl_analysis *analysis)
{
	bool is_moot = wl_is(analysis->code->processor, WL_GFX8) &&
		       !(analysis->plan->wait_rules >> WL_WAIT_FLAT_LDS & 1);
	return is_moot ? ~(1U << WL_QUEUE_FLAT_LDS) : ~0U;
}

void wl_scanner_init(struct wl_scanner *scanner, struct wl_analysis *analysis)
{
	const struct wl_code *code = analysis->code;
	bool replays = wl_tracks_xcnt(code);
	*scanner = (struct wl_scanner){
		.analysis = analysis,
		.code = code,
		.kinds = analysis->classified.kinds,
		.active_rules = analysis->plan->wait_rules,
		.tracked_queues = tracked_queues(analysis),
		.always_examined[WL_RESULTS] =
			WL_LEAVES |
			(analysis->plan->wait_rules >> WL_WAIT_INDEXED & 1 ? WL_INDEXED : 0),
		.always_examined[WL_SOURCES] = replays ? WL_ATOMIC : 0,
		.may_wait = WL_MAY_WAIT | WL_BARRIER | (replays ? WL_SALU | WL_SMEM | WL_VMEM : 0),
		.reserves_sources =
			WL_EXPERT | WL_EXPORT | WL_GDS | (replays ? WL_VMEM | WL_SMEM : 0),
		.walk = { .arena = analysis->arena, .code = code },
		.reporting = true,
	};
	wl_inflight_init(&scanner->inflight, analysis->arena, code, &analysis->plan->queues,
			 scanner->active_rules >> WL_WAIT_COUNTER_FULL & 1);
}
