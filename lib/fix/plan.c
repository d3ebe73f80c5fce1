#include "lib/fix/plan.h"

enum {
	CLAUSE_LENGTH_MASK = 63,
	/* Each counter has its wait, and the longest delay takes two s_nop. */
	MOST_GUARDS = WL_COUNTER_COUNT + 2,
	/* s_delay_alu: its first delay, how far ahead the second applies, and the second. */
	DELAY_SKIP_AT = 4,
	DELAY_SKIP_MASK = 7,
	DELAY_SECOND_AT = 7,
	LONGEST_DELAY_SKIP = 5,
};

/* The edits that add one guard. */
struct plan {
	uint32_t before; /* the instruction that it goes before */
	struct {
		uint32_t inst, word;
	} old[MOST_GUARDS]; /* the nops and waits there, nearest first, as they are to be */
	size_t old_count;
	struct wl_guard rest; /* that has to be inserted */
};

enum wl_guard_kind wl_kind_of_guard(const struct wl_guard *guard)
{
	if (guard->text || guard->valu_slots || (guard->wait_states && wl_has_waits(&guard->waits)))
		return WL_OTHER_GUARD;
	return guard->wait_states ? WL_NOP_GUARD : WL_WAIT_GUARD;
}

bool wl_is_empty_guard(const struct wl_guard *guard)
{
	return wl_kind_of_guard(guard) == WL_WAIT_GUARD && !wl_has_waits(&guard->waits);
}

static const char *obstacle_at(const struct wl_planner *planner, uint32_t inst,
			       enum wl_edit_kind kind)
{
	return planner->draft->form->obstacle(planner->draft, planner->code, inst, kind);
}

/* Whether the instruction before `inst` always runs just before it. */
static bool follows_directly(const struct wl_planner *planner, uint32_t inst)
{
	return wl_block_of(planner->code, inst)->first != inst &&
	       planner->draft->form->adjoins(planner->draft, planner->code, inst);
}

/* s_delay_alu and s_clause speak of the next instruction, so a guard goes before them. */
static uint32_t skip_prefixes(const struct wl_planner *planner, uint32_t inst)
{
	const struct wl_inst *insts = planner->code->insts;
	while (inst > 0 &&
	       (insts[inst - 1].op == WL_OP_S_DELAY_ALU || insts[inst - 1].op == WL_OP_S_CLAUSE) &&
	       follows_directly(planner, inst))
		inst--;
	return inst;
}

static void find_old_guards(const struct wl_planner *planner, size_t most, struct plan *plan)
{
	for (uint32_t inst = plan->before; most > 0 && follows_directly(planner, inst); most--) {
		const struct wl_inst *guard = &planner->code->insts[--inst];
		if (guard->op != WL_OP_S_NOP && !(guard->classes & WL_WAIT))
			break;
		if (obstacle_at(planner, inst, WL_REPLACE))
			continue;
		plan->old[plan->old_count].inst = inst;
		plan->old[plan->old_count++].word = wl_le32(guard->bytes);
	}
}

static void lengthen_nop(const struct wl_code *code, struct plan *plan)
{
	for (size_t i = 0; i < plan->old_count && plan->rest.wait_states; i++) {
		const struct wl_inst *nop = &code->insts[plan->old[i].inst];
		unsigned states = wl_wait_states(code->processor, nop) + plan->rest.wait_states;
		if (nop->op == WL_OP_S_NOP && states <= wl_longest_nop(code->processor)) {
			plan->old[i].word = wl_with_immediate(plan->old[i].word, states - 1);
			plan->rest.wait_states = 0;
		}
	}
}

/* A wait that has the counter already comes before one that only has room for it. */
static void tighten_waits(struct wl_encoder *encoder, struct plan *plan)
{
	for (int widen = 0; widen < 2; widen++)
		for (size_t i = 0; i < plan->old_count && wl_has_waits(&plan->rest.waits); i++)
			plan->old[i].word = wl_tighten_wait(encoder, plan->old[i].word,
							    &plan->rest.waits, widen);
}

static struct plan make_plan(const struct wl_planner *planner,
			     const struct wl_missing_guard *missing)
{
	struct plan plan = { .before = missing->inst, .rest = missing->guard };
	if (missing->has_cause)
		plan.before = skip_prefixes(planner, missing->inst);
	find_old_guards(planner, missing->has_cause ? MOST_GUARDS : 1, &plan);
	if (wl_kind_of_guard(&missing->guard) == WL_NOP_GUARD)
		lengthen_nop(planner->code, &plan);
	else if (wl_kind_of_guard(&missing->guard) == WL_WAIT_GUARD)
		tighten_waits(planner->encoder, &plan);
	return plan;
}

static uint32_t clause_length(const struct wl_inst *clause)
{
	return (wl_simm16(clause) & CLAUSE_LENGTH_MASK) + 1;
}

/* The s_clause of which `inst` is a member, or WL_NONE. */
static uint32_t clause_around(const struct wl_code *code, uint32_t inst)
{
	for (uint32_t back = 1;
	     wl_is(code->processor, WL_GFX10_UP) && back <= inst && back <= CLAUSE_LENGTH_MASK + 1;
	     back++)
		if (code->insts[inst - back].op == WL_OP_S_CLAUSE)
			return back <= clause_length(&code->insts[inst - back]) ? inst - back
										: WL_NONE;
	return WL_NONE;
}

/* Fills in `edit`, or says why it cannot be made. */
static const char *plan_insertion(struct wl_planner *planner, const struct plan *plan,
				  struct wl_edit *edit)
{
	const struct wl_inst *inst = &planner->code->insts[plan->before];
	*edit = (struct wl_edit){ .at = wl_position_of(planner->code, inst),
				  .kind = WL_INSERT_BEFORE,
				  .size = inst->size };
	const char *obstacle = obstacle_at(planner, plan->before, WL_INSERT_BEFORE);
	if (!obstacle)
		obstacle = wl_pin_at(planner->pins, edit->at);
	if (obstacle)
		return obstacle;
	uint32_t clause = clause_around(planner->code, plan->before);
	if (clause != WL_NONE && obstacle_at(planner, clause, WL_REPLACE))
		return "it is in a clause whose length is not written as a number";

	if (planner->draft->form->has_assembler)
		edit->text = plan->rest.text;
	if (!wl_encode_guard(planner->encoder, &plan->rest, &edit->words) ||
	    (!edit->text && !wl_encode_text(planner->encoder, plan->rest.text, &edit->words)))
		return "its guard needs an assembler; `disasm --format asm` gives text to fix";
	return NULL;
}

const char *wl_obstacle_to(struct wl_planner *planner, const struct wl_missing_guard *missing)
{
	if (wl_is_empty_guard(&missing->guard))
		return "no inserted instruction guards against it";
	struct plan plan = make_plan(planner, missing);
	struct wl_edit unused;
	return wl_is_empty_guard(&plan.rest) ? NULL : plan_insertion(planner, &plan, &unused);
}

static struct wl_edit *add_edit(struct wl_planner *planner, uint32_t at, enum wl_edit_kind kind)
{
	const struct wl_inst *inst = &planner->code->insts[at];
	struct wl_edit *edit = WL_APPEND(planner->encoder->arena, planner->edits);
	*edit = (struct wl_edit){ .at = wl_position_of(planner->code, inst),
				  .kind = kind,
				  .size = inst->size };
	return edit;
}

static void replace(struct wl_planner *planner, uint32_t inst, uint32_t word)
{
	if (word == wl_le32(planner->code->insts[inst].bytes))
		return;
	struct wl_edit *edit = add_edit(planner, inst, WL_REPLACE);
	*WL_APPEND(planner->encoder->arena, &edit->words) = word;
}

static int32_t count_lines(const char *text)
{
	int32_t count = 0;
	for (; text; text = strchr(text + 1, '\n'))
		count++;
	return count;
}

void wl_plan_guard(struct wl_planner *planner, const struct wl_missing_guard *missing)
{
	struct wl_arena *arena = planner->encoder->arena;
	struct plan plan = make_plan(planner, missing);
	for (size_t i = 0; i < plan.old_count; i++)
		replace(planner, plan.old[i].inst, plan.old[i].word);

	struct wl_edit edit;
	if (wl_is_empty_guard(&plan.rest) || (planner->added && planner->added[plan.before]) ||
	    plan_insertion(planner, &plan, &edit))
		return;
	*WL_APPEND(arena, planner->edits) = edit;
	if (!planner->added)
		planner->added = WL_ZEROED(arena, int32_t, (size_t)planner->code->inst_count + 1);
	planner->added[plan.before] = (int32_t)edit.words.count + count_lines(edit.text);
}

/* A wait may not stand in a clause, and anything else would push its last member out. */
static void end_clause(struct wl_planner *planner, uint32_t clause)
{
	const struct wl_inst *inst = &planner->code->insts[clause];
	uint32_t members = 0;
	while (members < clause_length(inst) && clause + 1 + members < planner->code->inst_count &&
	       planner->added[clause + 1 + members] <= 0)
		members++;
	if (members == clause_length(inst) || clause + 1 + members == planner->code->inst_count ||
	    obstacle_at(planner, clause, WL_REPLACE))
		return;
	if (members >= 2) {
		replace(planner, clause,
			(wl_le32(inst->bytes) & ~CLAUSE_LENGTH_MASK) | (members - 1));
	} else {
		add_edit(planner, clause, WL_REPLACE);
		planner->added[clause + 1]--;
	}
}

/* A second delay that can no longer reach its instruction is dropped. It is only a hint. */
static void stretch_delay(struct wl_planner *planner, uint32_t delay)
{
	uint32_t word = wl_le32(planner->code->insts[delay].bytes);
	uint32_t skip = word >> DELAY_SKIP_AT & DELAY_SKIP_MASK;
	int32_t stretched = (int32_t)skip;
	for (uint32_t at = delay + 1; at <= delay + 1 + skip && at < planner->code->inst_count;
	     at++)
		stretched += planner->added[at];
	if (!((word & 0xffff) >> DELAY_SECOND_AT) || stretched == (int32_t)skip ||
	    obstacle_at(planner, delay, WL_REPLACE))
		return;
	if (stretched < 0 || stretched > LONGEST_DELAY_SKIP)
		word = wl_with_immediate(word, word & ((1U << DELAY_SKIP_AT) - 1));
	else
		word = (word & ~(DELAY_SKIP_MASK << DELAY_SKIP_AT)) | (uint32_t)stretched
									      << DELAY_SKIP_AT;
	replace(planner, delay, word);
}

void wl_plan_counts(struct wl_planner *planner)
{
	const struct wl_code *code = planner->code;
	if (!planner->added || !wl_is(code->processor, WL_GFX10_UP))
		return;
	for (uint32_t at = 0; at < code->inst_count; at++)
		if (code->insts[at].op == WL_OP_S_CLAUSE)
			end_clause(planner, at);
	for (uint32_t at = 0; at < code->inst_count; at++)
		if (code->insts[at].op == WL_OP_S_DELAY_ALU)
			stretch_delay(planner, at);
}

bool wl_has_bad_offset(const struct wl_code *code, const struct wl_inst *inst)
{
	return wl_is(code->processor, WL_GFX10_1) && inst->classes & WL_BRANCH &&
	       inst->classes & WL_SOPP && wl_simm16(inst) == 0x3f;
}

bool wl_plan_branch_padding(struct wl_planner *planner, uint32_t inst)
{
	struct wl_position at = wl_position_of(planner->code, &planner->code->insts[inst]);
	if (obstacle_at(planner, inst, WL_INSERT_AFTER) || wl_pin_at(planner->pins, wl_plus(at, 4)))
		return false;
	struct wl_edit *edit = add_edit(planner, inst, WL_INSERT_AFTER);
	*WL_APPEND(planner->encoder->arena, &edit->words) = (uint32_t)WL_S_NOP;
	return true;
}
