/*
 * A jump's register is followed backward as a sum of registers, so that a base and an offset that
 * were set on one path stay together. Each sum at the start of a block is one unknown of a system
 * that all jumps share, and the numbers that the sums end in then flow forward to the jumps.
 *
 * On the way back across another computed jump, that jump's register must have led there. This
 * condition is followed too, so that code which returns through s_getpc keeps its callers apart.
 */
#include "analyzer/flow/targets.h"

#include "analyzer/flow/jumps.h"
#include "analyzer/isa/operands.h"

enum {
	MOST_TERMS = 3,
	MOST_CONDITIONS = 2,
	MOST_NUMBERS = 1024,
	MOST_TABLE_ENTRIES = 64,
	MOST_LAUNCH_SGPRS = 40, /* up to 32 user SGPRs, and the system's few */
	MOST_CHOICES = 32,	/* selects that one sum passes within a block */
	STEPS_PER_INST = 256,
	SPARE_STEPS = 1 << 20,
};

/* Terms are sorted by register, and unused ones are all zeros. */
struct sum {
	struct term {
		uint32_t reg, factor;
	} terms[MOST_TERMS];
	uint16_t count;
	uint8_t has_pc;	  /* one address in the code has gone into it */
	uint8_t is_vague; /* and so has something unknown */
};

/* The sum and the offset come to zero, on the paths that can run. Without terms it holds. */
struct condition {
	struct sum sum;
	uint32_t offset;
};

/* Newest first; those that hold make room at once, so that equal sets compare equal. */
struct conditions {
	struct condition items[MOST_CONDITIONS];
};

/* What a sum can be: a number, beside one of these in its upper word. */
enum origin {
	FROM_PC = WL_SGPR_END, /* lower ones: so far from the return address in that register */
	ANY,
	NEAR,
	UNSET, /* no launch sets the register, so no path that is meant to run gives this */
};

struct user {
	uint32_t unknown, offset;
};

struct unknown {
	struct sum sum;
	struct conditions conditions;
	uint32_t block, next_in_block;
	WL_LIST(uint64_t) numbers;
	WL_LIST(struct user) users;
};

struct news {
	uint32_t unknown;
	uint64_t number;
};

struct solver {
	struct wl_arena *arena;
	const struct wl_code *code;
	struct wl_registers *plain_links;
	WL_LIST(struct unknown) unknowns; /* the jumps come first */
	uint32_t *first_in_block;	  /* 0 for none */
	WL_LIST(struct news) news;
	int64_t steps_left;
	bool has_used_returns;
};

/* A sum on its way back through a block. */
struct cursor {
	struct sum sum;
	uint32_t offset;
	struct conditions conditions;
	uint32_t user;
	uint32_t block, end;
	unsigned choices;
	bool is_condition; /* which is given up where a sum would branch off */
};

static uint64_t number_of(unsigned origin, uint32_t bits)
{
	return (uint64_t)origin << 32 | (origin > FROM_PC ? 0 : bits);
}

static void learn(struct solver *solver, uint32_t index, uint64_t number)
{
	struct unknown *unknown = &solver->unknowns.items[index];
	if (unknown->numbers.count >= MOST_NUMBERS)
		number = number_of(NEAR, 0);
	solver->steps_left -= 1 + (int64_t)unknown->numbers.count / 8;
	for (size_t n = 0; n < unknown->numbers.count; n++)
		if (unknown->numbers.items[n] == number)
			return;
	*WL_APPEND(solver->arena, &unknown->numbers) = number;
	*WL_APPEND(solver->arena, &solver->news) = (struct news){ index, number };
}

static void conclude(struct solver *solver, const struct cursor *at)
{
	const struct sum *sum = &at->sum;
	enum origin origin = sum->count || sum->is_vague ? NEAR : FROM_PC;
	if (sum->count && sum->terms[sum->count - 1].reg >= MOST_LAUNCH_SGPRS &&
	    solver->code->function->kernel)
		origin = UNSET;
	learn(solver, at->user, number_of(sum->has_pc ? origin : ANY, at->offset));
}

static void add_term(struct sum *sum, uint32_t reg, uint32_t factor)
{
	unsigned n = 0;
	while (n < sum->count && sum->terms[n].reg < reg)
		n++;
	struct term *term = &sum->terms[n];
	if (n < sum->count && term->reg == reg) {
		if ((term->factor += factor))
			return;
		memmove(term, term + 1, (--sum->count - n) * sizeof(*term));
		sum->terms[sum->count] = (struct term){ 0 };
	} else if (sum->count == MOST_TERMS || reg >= WL_SGPR_END) {
		sum->is_vague = true;
	} else if (factor) {
		memmove(term + 1, term, (sum->count++ - n) * sizeof(*term));
		*term = (struct term){ reg, factor };
	}
}

static void add_source(struct cursor *at, const struct wl_source *source, unsigned word,
		       uint32_t factor)
{
	if (source->reg == WL_IS_CONSTANT)
		at->offset += factor * (uint32_t)(source->constant >> 32 * word);
	else
		add_term(&at->sum, source->reg + word, factor);
}

static void go_back(struct solver *solver, struct cursor at);

static void branch_off(struct solver *solver, struct cursor at, const struct wl_source *source,
		       unsigned word, uint32_t factor)
{
	add_source(&at, source, word, factor);
	go_back(solver, at);
}

/* The index of a jump table is masked or clamped. Gives whether it was, to few enough values. */
static bool try_each_index(struct solver *solver, struct cursor *at, enum wl_operator op,
			   uint32_t bound, uint32_t factor)
{
	if (op == WL_AND ? 1ULL << __builtin_popcount(bound) > MOST_TABLE_ENTRIES
			 : op != WL_MIN || bound >= MOST_TABLE_ENTRIES)
		return false;
	at->choices += MOST_CHOICES / 2;
	for (uint32_t index = bound; index; index = op == WL_AND ? (index - 1) & bound : index - 1)
		branch_off(solver, *at,
			   &(struct wl_source){ .reg = WL_IS_CONSTANT, .constant = index }, 0,
			   factor);
	return true;
}

static void add_computed(struct solver *solver, struct cursor *at,
			 const struct wl_operation *operation, unsigned word, uint32_t factor)
{
	const struct wl_source *a = &operation->sources[0];
	const struct wl_source *b = &operation->sources[1];
	enum wl_operator op = operation->first;
	if (operation->second == WL_ADD)
		add_source(at, &operation->sources[2], word, factor);
	else
		at->sum.is_vague |= operation->second != WL_KEEP;
	if (a->reg == WL_IS_CONSTANT && (op == WL_MUL || op == WL_AND || op == WL_MIN)) {
		a = b;
		b = &operation->sources[0];
	}
	uint32_t constant = (uint32_t)b->constant;
	if (op == WL_KEEP || op == WL_ADD || op == WL_SUB) {
		add_source(at, a, word, factor);
		if (op != WL_KEEP)
			add_source(at, b, word, op == WL_ADD ? factor : -factor);
	} else if (b->reg == WL_IS_CONSTANT && (op == WL_MUL || op == WL_SHIFT_LEFT)) {
		add_source(at, a, word, wl_fold(op, factor, constant));
	} else if (b->reg != WL_IS_CONSTANT || word || at->is_condition ||
		   !try_each_index(solver, at, op, constant, factor)) {
		at->sum.is_vague = true;
	}
}

/* Puts what `inst` computes in the place of a term that it writes. */
static void add_result(struct solver *solver, struct cursor *at, const struct wl_inst *inst,
		       struct term term)
{
	unsigned word = term.reg - inst->operands[0].reg;
	struct wl_operation operation;
	bool is_plain_call = inst->classes & WL_CALL && wl_holds(solver->plain_links, term.reg);
	if ((inst->op == WL_OP_S_GETPC_B64 || is_plain_call) && !word && term.factor == 1 &&
	    !at->sum.has_pc) {
		at->sum.has_pc = true;
		at->offset += (uint32_t)wl_address(solver->code, inst) + inst->size;
	} else if (at->choices >= MOST_CHOICES ||
		   !wl_linked_operation_of(solver->code, inst, &operation) ||
		   word >= operation.words ||
		   (operation.shape != WL_SELECTS && operation.shape != WL_COMPUTES)) {
		/* The linker's literal leads to another section, so not to anywhere near. */
		bool is_linkers = inst->size > 4 && wl_is_modelled(inst) && inst->classes & WL_SALU;
		at->sum = is_linkers && at->choices < MOST_CHOICES ? (struct sum){ 0 } : at->sum;
		at->sum.is_vague = true;
	} else if (operation.shape == WL_SELECTS && at->is_condition) {
		at->sum.is_vague = true;
	} else if (operation.shape == WL_SELECTS) {
		at->choices++;
		branch_off(solver, *at, &operation.sources[1], word, term.factor);
		add_source(at, &operation.sources[0], word, term.factor);
	} else {
		add_computed(solver, at, &operation, word, term.factor);
	}
}

static void step_back(struct solver *solver, struct cursor *at, const struct wl_inst *inst)
{
	struct term written = { 0 };
	struct sum before = at->sum;
	for (unsigned n = 0; n < before.count; n++) {
		if (!wl_writes(inst, before.terms[n].reg, 1))
			continue;
		at->sum.is_vague |= written.factor != 0;
		written = before.terms[n];
		add_term(&at->sum, written.reg, -written.factor);
	}
	if (written.factor)
		add_result(solver, at, inst, written);
}

/* False if one turns out not to hold. */
static bool step_conditions_back(struct solver *solver, struct conditions *conditions,
				 const struct wl_inst *inst)
{
	unsigned kept = 0;
	for (unsigned n = 0; n < MOST_CONDITIONS && conditions->items[n].sum.count; n++) {
		struct cursor at = { .sum = conditions->items[n].sum,
				     .offset = conditions->items[n].offset,
				     .is_condition = true };
		conditions->items[n] = (struct condition){ 0 };
		step_back(solver, &at, inst);
		if (at.sum.is_vague)
			continue;
		if (at.sum.count)
			conditions->items[kept++] = (struct condition){ at.sum, at.offset };
		else if (at.sum.has_pc && at.offset)
			return false;
	}
	return true;
}

static uint32_t unknown_for(struct solver *solver, const struct cursor *at)
{
	uint32_t *first = &solver->first_in_block[at->block];
	for (uint32_t index = *first; index; solver->steps_left--) {
		const struct unknown *known = &solver->unknowns.items[index];
		if (!memcmp(&known->sum, &at->sum, sizeof(at->sum)) &&
		    !memcmp(&known->conditions, &at->conditions, sizeof(at->conditions)))
			return index;
		index = known->next_in_block;
	}
	*WL_APPEND(solver->arena, &solver->unknowns) =
		(struct unknown){ .sum = at->sum,
				  .conditions = at->conditions,
				  .block = at->block,
				  .next_in_block = *first };
	return *first = (uint32_t)solver->unknowns.count - 1;
}

static bool is_settled(const struct cursor *at)
{
	return !at->sum.count && !at->conditions.items[0].sum.count;
}

/* One bit stands for two SGPRs, so masks that meet only suggest a shared register. */
static uint64_t mask_of_terms(const struct sum *sum)
{
	uint64_t mask = 0;
	for (unsigned n = 0; n < sum->count; n++)
		mask |= UINT64_C(1) << sum->terms[n].reg % 64;
	return mask;
}

static uint64_t mask_of_results(const struct wl_inst *inst)
{
	uint64_t mask = 0;
	WL_FOR_DEFS(def, inst)
		mask |= def->reg < WL_SGPR_END ? wl_modulo_64(*def) : 0;
	return mask;
}

/* Moves back to the next instruction that may write a term. False at the start of the block. */
static bool go_to_writer(const struct wl_code *code, struct cursor *at)
{
	uint64_t terms = mask_of_terms(&at->sum);
	for (unsigned n = 0; n < MOST_CONDITIONS; n++)
		terms |= mask_of_terms(&at->conditions.items[n].sum);
	uint32_t first = code->blocks[at->block].first;
	for (uint32_t i = at->end; i-- != first;) {
		if (code->insts[i].classes & WL_WRITES_SGPR &&
		    mask_of_results(&code->insts[i]) & terms) {
			at->end = i;
			return true;
		}
	}
	return false;
}

static void go_back(struct solver *solver, struct cursor at)
{
	const struct wl_code *code = solver->code;
	uint32_t first = code->blocks[at.block].first;
	if ((solver->steps_left -= 1 + at.end - first) < 0)
		return;
	while (!is_settled(&at) && go_to_writer(code, &at)) {
		const struct wl_inst *inst = &code->insts[at.end];
		if (!step_conditions_back(solver, &at.conditions, inst))
			return;
		step_back(solver, &at, inst);
	}
	if (is_settled(&at)) {
		conclude(solver, &at);
		return;
	}
	uint32_t index = unknown_for(solver, &at);
	*WL_APPEND(solver->arena, &solver->unknowns.items[index].users) =
		(struct user){ at.user, at.offset };
}

static void go_back_from_end(struct solver *solver, struct cursor at, uint32_t block)
{
	at.block = block;
	at.end = solver->code->blocks[block].end;
	go_back(solver, at);
}

static bool has_term_in(const struct sum *sum, const struct wl_registers *set)
{
	bool found = false;
	for (unsigned n = 0; n < sum->count; n++)
		found |= wl_holds(set, sum->terms[n].reg);
	return found;
}

static void go_to_caller(struct solver *solver, struct cursor at, uint32_t caller)
{
	const struct wl_code *code = solver->code;
	unsigned link = wl_link_register(&code->insts[code->blocks[caller].end - 1]);
	bool has_link = false;
	for (unsigned n = 0; n < at.sum.count; n++)
		has_link |= at.sum.terms[n].reg == link;
	at.conditions = (struct conditions){ 0 };
	if (!has_link)
		go_back_from_end(solver, at, caller);
	else if (at.sum.count == 1 && at.sum.terms[0].factor == 1 && !at.sum.has_pc &&
		 !at.sum.is_vague)
		learn(solver, at.user, number_of(link, 0));
	else
		wl_include(solver->plain_links, link);
}

static void go_across_edge(struct solver *solver, struct cursor at, uint32_t from,
			   const struct wl_block *to)
{
	const struct wl_code *code = solver->code;
	const struct wl_inst *jump = &code->insts[code->blocks[from].end - 1];
	if (jump->op == WL_OP_S_SETPC_B64) {
		uint32_t target = (uint32_t)wl_address(code, &code->insts[to->first]);
		struct condition *newest = at.conditions.items;
		memmove(newest + 1, newest, (MOST_CONDITIONS - 1) * sizeof(*newest));
		*newest = (struct condition){ .offset = -target };
		add_term(&newest->sum, wl_jump_register(jump)->reg, 1);
	}
	go_back_from_end(solver, at, from);
}

static void go_to_predecessors(struct solver *solver, uint32_t index)
{
	const struct wl_block *blocks = solver->code->blocks;
	const struct wl_block *block = &blocks[solver->unknowns.items[index].block];
	const struct cursor at = { .sum = solver->unknowns.items[index].sum,
				   .conditions = solver->unknowns.items[index].conditions,
				   .user = index };
	if (block->is_entry)
		conclude(solver, &at);
	for (uint32_t p = 0; p < block->predecessor_count; p++) {
		const struct wl_callee *callee = blocks[block->predecessors[p]].callee;
		struct cursor next = at;
		if (callee)
			next.conditions = (struct conditions){ 0 };
		if (!callee || !has_term_in(&at.sum, &callee->written)) {
			go_across_edge(solver, next, block->predecessors[p], block);
			continue;
		}
		solver->has_used_returns = true;
		for (uint32_t r = 0; r < callee->return_count; r++)
			go_back_from_end(solver, next, callee->returns[r]);
	}
	for (uint32_t p = 0; block->is_called && p < block->backward_count; p++)
		if (blocks[block->backward[p]].callee)
			go_to_caller(solver, at, block->backward[p]);
}

static void spread_numbers(struct solver *solver)
{
	while (solver->news.count && solver->steps_left >= 0) {
		struct news news = solver->news.items[--solver->news.count];
		const struct unknown *unknown = &solver->unknowns.items[news.unknown];
		for (size_t n = 0; n < unknown->users.count; n++)
			learn(solver, unknown->users.items[n].unknown,
			      number_of((unsigned)(news.number >> 32),
					(uint32_t)news.number + unknown->users.items[n].offset));
	}
}

static struct wl_targets targets_of(struct solver *solver, const struct unknown *unknown)
{
	const struct wl_code *code = solver->code;
	const struct wl_inst *jump = &code->insts[code->blocks[unknown->block].end - 1];
	uint64_t *addresses = WL_NEW(solver->arena, uint64_t, unknown->numbers.count);
	struct wl_targets targets = { .addresses = addresses };
	bool may_be_unset = false;
	for (size_t n = 0; n < unknown->numbers.count; n++) {
		unsigned origin = (unsigned)(unknown->numbers.items[n] >> 32);
		uint32_t bits = (uint32_t)unknown->numbers.items[n];
		targets.may_be_any |= origin == ANY;
		targets.may_be_near |= origin == NEAR;
		may_be_unset |= origin == UNSET;
		targets.returns |= origin < FROM_PC;
		if (origin == FROM_PC)
			addresses[targets.count++] = wl_address_near(wl_address(code, jump), bits);
		else if (origin < FROM_PC && (bits || jump->classes & WL_CALL))
			wl_include(solver->plain_links, origin);
	}
	targets.may_be_near |= may_be_unset && !targets.count;
	/* So many come from a sum that grows in a loop, and most of them are never jumped to. */
	if (unknown->numbers.count > MOST_NUMBERS || solver->steps_left < 0)
		return (struct wl_targets){ .may_be_near = true };
	return targets;
}

struct wl_found_targets wl_find_targets(struct wl_arena *arena, const struct wl_code *code,
					const uint32_t *blocks, size_t count,
					struct wl_registers *plain_links)
{
	struct solver solver = {
		.arena = arena,
		.code = code,
		.plain_links = plain_links,
		.first_in_block = WL_ZEROED(arena, uint32_t, code->block_count),
		.steps_left = (int64_t)code->inst_count * STEPS_PER_INST + SPARE_STEPS,
	};
	for (size_t n = 0; n < count; n++)
		*WL_APPEND(arena, &solver.unknowns) = (struct unknown){ .block = blocks[n] };
	for (uint32_t n = 0; n < count; n++) {
		struct cursor at = { .user = n,
				     .block = blocks[n],
				     .end = code->blocks[blocks[n]].end - 1 };
		add_term(&at.sum, wl_jump_register(&code->insts[at.end])->reg, 1);
		go_back(&solver, at);
	}
	for (size_t n = count; n < solver.unknowns.count && solver.steps_left >= 0; n++)
		go_to_predecessors(&solver, (uint32_t)n);
	spread_numbers(&solver);

	struct wl_targets *targets = WL_NEW(arena, struct wl_targets, count);
	for (size_t n = 0; n < count; n++)
		targets[n] = targets_of(&solver, &solver.unknowns.items[n]);
	return (struct wl_found_targets){ targets, solver.has_used_returns };
}
