/* Where a guard goes, and whether one that is there already can take it. */
#include "lib/fix/guard.h"
#include "analyzer/isa/decode.h"

enum {
	DEPCTR_HOLD_CNT = 1 << 7,
	CLAUSE_LENGTH_MASK = 63,
	GUARD_BYTES = 4, /* if one is longer, wl_survey_offsets() notices in the next round */
	/* Each counter has its wait, and the longest delay takes two s_nop. */
	MOST_GUARDS = WL_COUNTER_COUNT + 2,
};

/* The edits that make up a guard. */
struct plan {
	struct {
		uint32_t inst;
		const char *text;
	} tightened[MOST_GUARDS];
	size_t tightened_count;
	const char *inserted; /* or null */
	uint32_t before;      /* the instruction that it goes before */
	uint32_t top;	      /* see wl_insert_before() */
	uint32_t clause;      /* an s_clause that must end there, or WL_NONE */
	const char *obstacle;
};

static bool has_waits(const struct wl_waits *waits)
{
	struct wl_waits none = wl_no_waits();
	return memcmp(waits, &none, sizeof(none)) != 0;
}

enum wl_guard_form wl_form_of_guard(const struct wl_missing_guard *missing)
{
	const struct wl_guard *guard = &missing->guard;
	if (guard->text || guard->valu_slots || (guard->wait_states && has_waits(&guard->waits)))
		return WL_OTHER_GUARD;
	return guard->wait_states ? WL_NOP_GUARD : WL_WAIT_GUARD;
}

static struct wl_line *line_of(const struct wl_draft *draft, uint32_t inst)
{
	return &draft->round->listing.lines[draft->written[inst].line];
}

bool wl_has_label_between(const struct wl_lines *listing, uint32_t first, uint32_t last)
{
	for (uint32_t number = first + 1; number <= last; number++)
		if (wl_parts_of(&listing->lines[number]).has_label)
			return true;
	return false;
}

/* Whether the instruction before `inst` always runs just before it, however the file is built. */
static bool follows_directly(const struct wl_draft *draft, uint32_t inst)
{
	if (draft->starts_block[inst] || !draft->written[inst - 1].is_alone ||
	    line_of(draft, inst)->above)
		return false;
	const struct wl_lines *listing = &draft->round->listing;
	uint32_t first = draft->written[inst - 1].line;
	uint32_t last = draft->written[inst].line;
	for (uint32_t number = first + 1; number < last; number++)
		if (!wl_parts_of(&listing->lines[number]).makes_no_code)
			return false;
	return first < last && !wl_has_label_between(listing, first, last);
}

/* s_delay_alu and s_clause speak of the next instruction, so a guard goes before them. */
static uint32_t skip_prefixes(const struct wl_draft *draft, uint32_t inst)
{
	while (follows_directly(draft, inst) && !line_of(draft, inst - 1)->above &&
	       (draft->code->insts[inst - 1].op == WL_OP_S_DELAY_ALU ||
		draft->code->insts[inst - 1].op == WL_OP_S_CLAUSE))
		inst--;
	return inst;
}

/* The nops and waits just before `inst` that can be written anew, nearest first. */
static size_t guards_before(const struct wl_draft *draft, uint32_t inst, size_t most,
			    uint32_t guards[MOST_GUARDS])
{
	size_t count = 0;
	for (; most > 0 && follows_directly(draft, inst); most--) {
		const struct wl_inst *guard = &draft->code->insts[--inst];
		if (guard->op != WL_OP_S_NOP && !(guard->classes & WL_WAIT))
			break;
		struct wl_parts parts = wl_parts_of(line_of(draft, inst));
		if (wl_operands_are_literal(&parts))
			guards[count++] = inst;
	}
	return count;
}

static void tighten(struct plan *plan, uint32_t inst, const char *text)
{
	plan->tightened[plan->tightened_count].inst = inst;
	plan->tightened[plan->tightened_count++].text = text;
}

static void merge_nops(const struct wl_draft *draft, const struct wl_missing_guard *missing,
		       const uint32_t *guards, size_t count, struct plan *plan)
{
	for (size_t i = 0; i < count && plan->inserted; i++) {
		const struct wl_inst *nop = &draft->code->insts[guards[i]];
		unsigned states =
			wl_wait_states(draft->code->processor, nop) + missing->guard.wait_states;
		if (nop->op == WL_OP_S_NOP && states <= wl_longest_nop(draft->code->processor)) {
			tighten(plan, guards[i],
				wl_arena_printf(draft->round->arena, "s_nop %u", states - 1));
			plan->inserted = NULL;
		}
	}
}

static const char *waits_text(const struct wl_draft *draft, const struct wl_waits *waits)
{
	char text[WL_WAITS_TEXT_SIZE];
	return wl_arena_printf(draft->round->arena, "%s",
			       wl_print_waits(draft->code->processor, waits, text));
}

/* gfx12's waits for two counters at once. Null if `waits` has a third. */
static const char *pair_text(const struct wl_draft *draft, enum wl_counter first,
			     struct wl_waits waits)
{
	const struct wl_processor *processor = draft->code->processor;
	unsigned high = waits.count[first] & wl_counter_limit(processor, first);
	unsigned low = waits.count[WL_DSCNT] & wl_counter_limit(processor, WL_DSCNT);
	waits.count[first] = waits.count[WL_DSCNT] = WL_NO_WAIT;
	if (has_waits(&waits))
		return NULL;
	return wl_arena_printf(draft->round->arena, "s_wait_%s_dscnt 0x%x",
			       wl_counter_name(processor, first), high << 8 | low);
}

/* One instruction that waits for `waits` and can stand for `inst`, or null. */
static const char *respell(const struct wl_draft *draft, const struct wl_inst *inst,
			   const struct wl_waits *waits)
{
	const struct wl_processor *processor = draft->code->processor;
	if (inst->op == WL_OP_S_WAIT_LOADCNT_DSCNT)
		return pair_text(draft, WL_LOADCNT, *waits);
	if (inst->op == WL_OP_S_WAIT_STORECNT_DSCNT)
		return pair_text(draft, WL_STORECNT, *waits);

	/* It must do nothing that the counters do not describe. */
	struct wl_waits old = wl_waits_of(processor, inst);
	bool holds = inst->op == WL_OP_S_WAITCNT_DEPCTR && !wl_is(processor, WL_GFX10_1) &&
		     !(wl_field(inst, WL_FIELD_SIMM16, 0) & DEPCTR_HOLD_CNT);
	if (holds || (!has_waits(&old) && inst->op != WL_OP_S_WAITCNT))
		return NULL;
	const char *text = waits_text(draft, waits);
	return strchr(text, '\n') ? NULL : text;
}

/* A wait that stands before the instruction, as it is being tightened. */
struct old_wait {
	const struct wl_inst *inst;
	struct wl_waits waits;
	const char *text; /* null while it is unchanged */
};

/* Takes what it can of `needed`: only counters that it has already, unless `widen` is set. */
static void absorb(const struct wl_draft *draft, struct old_wait *old, struct wl_waits *needed,
		   bool widen)
{
	for (size_t counter = 0; counter < WL_COUNTER_COUNT; counter++) {
		struct wl_waits tighter = old->waits;
		uint8_t *count = &tighter.count[counter];
		if (needed->count[counter] >= *count || (*count == WL_NO_WAIT && !widen))
			continue;
		*count = needed->count[counter];
		const char *text = respell(draft, old->inst, &tighter);
		if (text) {
			*old = (struct old_wait){ old->inst, tighter, text };
			needed->count[counter] = WL_NO_WAIT;
		}
	}
}

static void merge_waits(const struct wl_draft *draft, const struct wl_missing_guard *missing,
			const uint32_t *guards, size_t count, struct plan *plan)
{
	struct wl_waits needed = missing->guard.waits;
	struct old_wait old[MOST_GUARDS];
	for (size_t i = 0; i < count; i++) {
		const struct wl_inst *inst = &draft->code->insts[guards[i]];
		old[i] = (struct old_wait){ inst, wl_waits_of(draft->code->processor, inst), NULL };
		absorb(draft, &old[i], &needed, false);
	}
	for (size_t i = 0; i < count; i++) {
		absorb(draft, &old[i], &needed, true);
		if (old[i].text)
			tighten(plan, guards[i], old[i].text);
	}
	plan->inserted = has_waits(&needed) ? waits_text(draft, &needed) : NULL;
}

/* A wait may not stand in a clause, and anything else would push its last member out. */
static void plan_clause(const struct wl_draft *draft, struct plan *plan)
{
	if (!wl_is(draft->code->processor, WL_GFX10_UP))
		return;
	for (uint32_t members = 0; members <= CLAUSE_LENGTH_MASK && members < plan->before;
	     members++) {
		uint32_t at = plan->before - members - 1;
		const struct wl_inst *inst = &draft->code->insts[at];
		if (inst->op != WL_OP_S_CLAUSE)
			continue;
		/* An earlier guard of this round may have ended the clause already. */
		struct wl_parts parts = wl_parts_of(line_of(draft, at));
		struct wl_number number = { .value = wl_field(inst, WL_FIELD_SIMM16, 0) };
		bool is_alone = draft->written[at].is_alone;
		if (is_alone && parts.start == parts.end)
			return;
		bool is_literal = is_alone && wl_operands_are_literal(&parts) &&
				  wl_last_number(&parts, &number);
		if (members > (number.value & CLAUSE_LENGTH_MASK))
			return;
		plan->clause = at;
		if (!is_literal)
			plan->obstacle =
				"it is in a clause whose length is not written as a number";
		return;
	}
}

/* A waiver on a line of its own is for the next instruction, and must stay next to it. */
static void plan_waivers(const struct wl_draft *draft, struct plan *plan)
{
	static const char mark[] = "wavelint:";
	const struct wl_lines *listing = &draft->round->listing;
	uint32_t line = draft->written[plan->before].line;

	plan->top = line;
	for (uint32_t number = line - 1;
	     number > 0 && wl_parts_of(&listing->lines[number]).makes_no_code; number--)
		if (memmem(listing->lines[number].text, listing->lines[number].size, mark,
			   strlen(mark)))
			plan->top = number;
	if (plan->top < line && (plan->top == 1 || listing->lines[plan->top].in_comment ||
				 wl_has_label_between(listing, plan->top - 1, line)))
		plan->obstacle = "the guard would come between a waiver and its instruction";
}

static struct plan make_plan(const struct wl_draft *draft, const struct wl_missing_guard *missing)
{
	struct plan plan = { .inserted = missing->text,
			     .before = missing->inst,
			     .clause = WL_NONE };
	if (missing->has_cause)
		plan.before = skip_prefixes(draft, missing->inst);

	uint32_t guards[MOST_GUARDS];
	size_t count =
		guards_before(draft, plan.before, missing->has_cause ? MOST_GUARDS : 1, guards);
	if (wl_form_of_guard(missing) == WL_NOP_GUARD)
		merge_nops(draft, missing, guards, count, &plan);
	else if (wl_form_of_guard(missing) == WL_WAIT_GUARD)
		merge_waits(draft, missing, guards, count, &plan);

	if (plan.inserted) {
		plan_clause(draft, &plan);
		plan_waivers(draft, &plan);
	}
	return plan;
}

const char *wl_obstacle_to(const struct wl_draft *draft, const struct wl_missing_guard *missing,
			   bool may_insert)
{
	const struct wl_written *written = &draft->written[missing->inst];
	if (!missing->text)
		return "no inserted instruction cures it";
	if (!written->line)
		return "it is in an included file";
	if (written->in_macro)
		return "it is in a macro or a repetition";
	if (!written->is_alone)
		return "it is not written as an instruction on a line of its own";
	struct plan plan = make_plan(draft, missing);
	if (plan.inserted && !may_insert)
		return "the function has a branch or an address that an insertion would move; "
		       "give it a label";
	return plan.obstacle;
}

static void end_clause(const struct wl_draft *draft, uint32_t clause, uint32_t members)
{
	struct wl_round *round = draft->round;
	struct wl_line *line = line_of(draft, clause);
	struct wl_parts parts = wl_parts_of(line);
	struct wl_number number;
	if (members >= 2 && wl_last_number(&parts, &number)) {
		wl_replace_number(round->arena, line, &number,
				  (number.value & ~CLAUSE_LENGTH_MASK) | (members - 1));
	} else {
		wl_replace_in_line(round->arena, line, parts.start, parts.end, "");
		round->growth[draft->written[clause].line] -= GUARD_BYTES;
	}
}

void wl_add_guard(const struct wl_draft *draft, const struct wl_missing_guard *missing)
{
	struct wl_round *round = draft->round;
	struct plan plan = make_plan(draft, missing);

	for (size_t i = 0; i < plan.tightened_count; i++) {
		struct wl_line *line = line_of(draft, plan.tightened[i].inst);
		struct wl_parts parts = wl_parts_of(line);
		wl_replace_in_line(round->arena, line, parts.start, parts.end,
				   plan.tightened[i].text);
	}
	if (!plan.inserted || plan.obstacle)
		return;
	if (plan.clause != WL_NONE)
		end_clause(draft, plan.clause, plan.before - plan.clause - 1);

	uint32_t number = draft->written[plan.before].line;
	wl_insert_before(round->arena, &round->listing, number, plan.top, plan.inserted);
	for (const char *next = plan.inserted; next; next = strchr(next + 1, '\n'))
		round->growth[number] += GUARD_BYTES;
}
