#include "analyzer/values/evaluator.h"

#include "analyzer/flow/calls.h"
#include "analyzer/isa/operands.h"
#include "analyzer/values/forecast.h"
#include "analyzer/values/readings.h"

/* The results of one instruction. They are stored only after all its sources were read. */
struct results {
	struct {
		unsigned reg;
		const void *value;
	} items[8];
	unsigned count;
	bool narrows_exec;
};

enum occasion {
	ON_ENTRY,
	ON_READ,
	ON_WRITE,
};

static const void *name_of(struct wl_evaluator *evaluator, unsigned reg, enum occasion occasion)
{
	if (reg > WL_SCC)
		return NULL;
	uint64_t inst = occasion == ON_ENTRY ? 0 : evaluator->at;
	return evaluator->domain->name(evaluator->context, (inst << 2 | occasion) << 8 | (reg + 1));
}

static const void *constant(struct wl_evaluator *evaluator, uint32_t bits)
{
	return evaluator->domain->constant(evaluator->context, bits);
}

static const void *apply(struct wl_evaluator *evaluator, enum wl_operator op, const void *a,
			 const void *b)
{
	return op == WL_KEEP ? a : evaluator->domain->apply(evaluator->context, op, a, b);
}

static const void *read_register(struct wl_evaluator *evaluator, unsigned reg)
{
	const void *value = wl_evaluator_value(evaluator, reg);
	if (!value && reg <= WL_SCC) {
		value = name_of(evaluator, reg, ON_READ);
		wl_evaluator_set(evaluator, reg, value);
	}
	return value;
}

static const void *read_source(struct wl_evaluator *evaluator, const struct wl_source *source,
			       unsigned word)
{
	const void *value = source->reg == WL_IS_CONSTANT
				    ? constant(evaluator, (uint32_t)(source->constant >> 32 * word))
				    : read_register(evaluator, source->reg + word);
	if (!source->bits)
		return value;
	value = apply(evaluator, WL_SHIFT_RIGHT, value, constant(evaluator, source->first_bit));
	return apply(evaluator, WL_AND, value, constant(evaluator, (1U << source->bits) - 1));
}

static void read_mask(struct wl_evaluator *evaluator, unsigned reg, const void *mask[2])
{
	mask[0] = read_register(evaluator, reg);
	mask[1] = evaluator->code->wave32 ? NULL : read_register(evaluator, reg + 1);
}

static const void *any_bit(struct wl_evaluator *evaluator, const void *const value[2],
			   unsigned words)
{
	const void *bits = words == 2 ? apply(evaluator, WL_OR, value[0], value[1]) : value[0];
	return apply(evaluator, WL_UNEQUAL, bits, constant(evaluator, 0));
}

static void give(struct results *results, unsigned reg, const void *const *value, unsigned words)
{
	for (unsigned word = 0; word < words; word++) {
		results->items[results->count].reg = reg + word;
		results->items[results->count++].value = value[word];
	}
}

static const void *compute(struct wl_evaluator *evaluator, const struct wl_operation *operation,
			   unsigned word)
{
	const struct wl_source *sources = operation->sources;
	const void *value = read_source(evaluator, &sources[0], word);
	if (operation->first != WL_KEEP)
		value = apply(evaluator, operation->first, value,
			      read_source(evaluator, &sources[1], word));
	if (operation->second != WL_KEEP)
		value = apply(evaluator, operation->second, value,
			      read_source(evaluator, &sources[2], word));
	return value;
}

static const void *compare(struct wl_evaluator *evaluator, const struct wl_operation *operation)
{
	if (operation->words == 2)
		return apply(evaluator, operation->first == WL_EQUAL ? WL_AND : WL_OR,
			     compute(evaluator, operation, 0), compute(evaluator, operation, 1));
	if (operation->second != WL_AND_NOT)
		return compute(evaluator, operation, 0);
	/* s_bitcmp0, in the terms of s_bitcmp1, so that the two are seen to be opposites. */
	struct wl_operation opposite = *operation;
	opposite.second = WL_AND;
	return apply(evaluator, WL_EQUAL, compute(evaluator, &opposite, 0), constant(evaluator, 0));
}

static void run_comparison(struct wl_evaluator *evaluator, const struct wl_inst *inst,
			   const struct wl_operation *operation, struct results *results)
{
	const void *condition = compare(evaluator, operation);
	if (!(inst->classes & WL_VALU)) {
		give(results, WL_SCC, &condition, 1);
		return;
	}
	unsigned words = wl_mask_words(evaluator->code);
	const void *mask[2] = { NULL, NULL };
	for (unsigned word = 0; word < words; word++)
		mask[word] = apply(evaluator, WL_AND, read_register(evaluator, WL_EXEC + word),
				   evaluator->domain->to_mask(evaluator->context, condition, word));
	if (operation->result)
		give(results, operation->result->reg, mask, words);
	if (inst->classes & WL_CMPX)
		give(results, WL_EXEC, mask, words);
}

static const void *choose(struct wl_evaluator *evaluator, const struct wl_inst *inst,
			  const struct wl_operation *operation, unsigned word)
{
	const void *condition = NULL;
	if (inst->classes & WL_VALU) {
		const void *mask[2];
		read_mask(evaluator, operation->sources[2].reg, mask);
		condition = evaluator->domain->from_mask(evaluator->context, mask);
	} else {
		condition = read_register(evaluator, WL_SCC);
	}
	const void *a = read_source(evaluator, &operation->sources[0], word);
	const void *b = read_source(evaluator, &operation->sources[1], word);
	return evaluator->domain->select(evaluator->context, condition, a, b);
}

/* The function of the sources from `index` on that `table` gives. It reads only those it needs. */
static const void *look_up(struct wl_evaluator *evaluator, const struct wl_operation *operation,
			   unsigned index, unsigned table)
{
	if (index == 3)
		return constant(evaluator, table & 1 ? UINT32_MAX : 0);
	unsigned half = 4 >> index;
	unsigned if_clear = table & ((1U << half) - 1);
	unsigned difference = if_clear ^ table >> half;
	const void *base = look_up(evaluator, operation, index + 1, if_clear);
	if (!difference)
		return base;
	const void *change =
		apply(evaluator, WL_AND, read_source(evaluator, &operation->sources[index], 0),
		      look_up(evaluator, operation, index + 1, difference));
	return apply(evaluator, WL_XOR, base, change);
}

static const void *first_lane(struct wl_evaluator *evaluator, const struct wl_operation *operation)
{
	if (!evaluator->domain->first_lane)
		return NULL;
	const void *exec[2];
	read_mask(evaluator, WL_EXEC, exec);
	return evaluator->domain->first_lane(
		evaluator->context, read_source(evaluator, &operation->sources[0], 0), exec);
}

static const void *lanes_below(struct wl_evaluator *evaluator, const struct wl_operation *operation)
{
	if (!evaluator->domain->lane_number)
		return NULL;
	const void *lane = evaluator->domain->lane_number(evaluator->context);
	const void *count = apply(evaluator, WL_MIN, lane, constant(evaluator, 32));
	if (operation->sources[2].constant)
		count = apply(evaluator, WL_SUB, lane, count);
	return apply(evaluator, WL_ADD, count, read_source(evaluator, &operation->sources[1], 0));
}

static bool has_every_lane(struct wl_evaluator *evaluator)
{
	const void *exec[2] = { wl_evaluator_value(evaluator, WL_EXEC),
				wl_evaluator_value(evaluator, WL_EXEC_HI) };
	return evaluator->domain->has_every_lane &&
	       evaluator->domain->has_every_lane(evaluator->context, exec);
}

static const void *permute(struct wl_evaluator *evaluator, const struct wl_operation *operation)
{
	if (!evaluator->domain->permute_quads || !has_every_lane(evaluator))
		return NULL;
	return evaluator->domain->permute_quads(evaluator->context,
						read_source(evaluator, &operation->sources[0], 0),
						(unsigned)operation->sources[1].constant);
}

static const void *word_of_result(struct wl_evaluator *evaluator, const struct wl_inst *inst,
				  const struct wl_operation *operation, unsigned word)
{
	switch (operation->shape) {
	case WL_SELECTS:
		return choose(evaluator, inst, operation, word);
	case WL_LOOKS_UP:
		return look_up(evaluator, operation, 0, operation->truth_table);
	case WL_PERMUTES:
		return permute(evaluator, operation);
	case WL_FIRST_LANE:
		return first_lane(evaluator, operation);
	case WL_LANES_BELOW:
		return lanes_below(evaluator, operation);
	default:
		return compute(evaluator, operation, word);
	}
}

static const void *condition_code(struct wl_evaluator *evaluator,
				  const struct wl_operation *operation, const void *const value[2])
{
	if (operation->scc == WL_SCC_IF_SET)
		return any_bit(evaluator, value, operation->words);
	const void *a = read_source(evaluator, &operation->sources[0], 0);
	if (operation->scc == WL_SCC_CARRY)
		return apply(evaluator, WL_LESS, value[0], a);
	return apply(evaluator, WL_LESS, a, read_source(evaluator, &operation->sources[1], 0));
}

static void run_operation(struct wl_evaluator *evaluator, const struct wl_inst *inst,
			  const struct wl_operation *operation, struct results *results)
{
	if (operation->shape == WL_COMPARES) {
		run_comparison(evaluator, inst, operation, results);
		return;
	}
	const void *value[2] = { NULL, NULL };
	for (unsigned word = 0; word < operation->words; word++)
		value[word] = word_of_result(evaluator, inst, operation, word);

	const void *exec[2] = { NULL, NULL };
	bool saves_exec = operation->shape == WL_SAVES_EXEC;
	if (saves_exec)
		read_mask(evaluator, WL_EXEC, exec);
	if (operation->result)
		give(results, operation->result->reg, saves_exec ? exec : value, operation->words);
	if (saves_exec)
		give(results, WL_EXEC, value, operation->words);
	if (operation->scc) {
		const void *scc = condition_code(evaluator, operation, value);
		give(results, WL_SCC, &scc, 1);
	}

	bool writes_whole_mask =
		saves_exec || (operation->result && operation->result->reg == WL_EXEC);
	bool keeps_within_a = operation->first == WL_AND || operation->first == WL_AND_NOT;
	results->narrows_exec =
		writes_whole_mask &&
		((keeps_within_a && operation->sources[0].reg == WL_EXEC) ||
		 (operation->first == WL_AND && operation->sources[1].reg == WL_EXEC));
}

static void forget_all_of(struct wl_evaluator *evaluator, unsigned word, uint64_t bits)
{
	for (; bits; bits &= bits - 1)
		evaluator->cells[64 * word + __builtin_ctzll(bits)] = (struct wl_cell){ 0 };
}

/* Lanes may wake up that missed the writes made under a partial EXEC. */
static void forget_partial_writes(struct wl_evaluator *evaluator)
{
	if (!evaluator->may_have_partial_writes)
		return;
	evaluator->may_have_partial_writes = false;
	for (unsigned i = WL_VGPR0 / 64; i < evaluator->slice->words; i++)
		for (uint64_t bits = evaluator->present.words[i]; bits; bits &= bits - 1) {
			struct wl_cell *cell = &evaluator->cells[64 * i + __builtin_ctzll(bits)];
			if (cell->active_only)
				*cell = (struct wl_cell){ 0 };
		}
}

/* A name given here, and not at the first read, is the same in every later block. */
static void store_unknown(struct wl_evaluator *evaluator, unsigned reg)
{
	wl_evaluator_set(evaluator, reg, name_of(evaluator, reg, ON_WRITE));
}

static void store(struct wl_evaluator *evaluator, const struct wl_inst *inst,
		  const struct wl_reading *reading, const struct results *results)
{
	if (reading->writes_exec && !results->narrows_exec && !(inst->classes & WL_CMPX))
		forget_partial_writes(evaluator);
	if (results->count != reading->result_count)
		WL_FOR_DEFS(operand, inst)
			for (unsigned reg = operand->reg;
			     reg < (unsigned)operand->reg + operand->count && reg < WL_REGISTER_END;
			     reg++)
				store_unknown(evaluator, reg);
	for (unsigned i = 0; i < results->count; i++) {
		unsigned reg = results->items[i].reg;
		if (reg >= WL_REGISTER_END)
			continue;
		if (!results->items[i].value) {
			store_unknown(evaluator, reg);
			continue;
		}
		wl_evaluator_set(evaluator, reg, results->items[i].value);
		if (reg >= WL_VGPR0 && !has_every_lane(evaluator))
			evaluator->may_have_partial_writes = evaluator->cells[reg].active_only =
				true;
	}
}

/* A callee returns with EXEC as it found it, and indexed moves stay within their register file. */
static void clobber(struct wl_evaluator *evaluator, const struct wl_inst *inst)
{
	bool is_indexed = !(inst->classes & (WL_LEAVES | WL_UNKNOWN));
	for (unsigned i = WL_VGPR0 / 64; i < evaluator->slice->words; i++)
		if (!is_indexed || inst->classes & WL_VALU)
			forget_all_of(evaluator, i, evaluator->present.words[i]);
	for (unsigned reg = 0; reg <= WL_SCC; reg++)
		if (reg != WL_EXEC && reg != WL_EXEC_HI && (!is_indexed || inst->classes & WL_SALU))
			evaluator->cells[reg].value = NULL;
}

static const struct wl_reading *reading_of(struct wl_evaluator *evaluator)
{
	const struct wl_reading **slot =
		&evaluator->readings[wl_place_in_slice(evaluator->slice, evaluator->at)];
	if (!*slot)
		*slot = wl_reading_of(evaluator->slice, evaluator->at, evaluator->memory);
	return *slot;
}

static void step(struct wl_evaluator *evaluator)
{
	const struct wl_inst *inst = &evaluator->code->insts[evaluator->at];
	struct results results;
	results.count = 0;
	results.narrows_exec = false;
	const struct wl_reading *reading = reading_of(evaluator);
	for (unsigned i = 0; i < reading->count; i++)
		run_operation(evaluator, inst, &reading->operations[i], &results);
	/* Addresses count from where the object is loaded, so the high word stays unknown. */
	if (inst->op == WL_OP_S_GETPC_B64 || inst->op == WL_OP_S_SWAPPC_B64) {
		const void *next = constant(evaluator, (uint32_t)wl_address(evaluator->code, inst) +
							       inst->size);
		give(&results, inst->operands[0].reg, &next, 1);
	}
	if (inst->classes & WL_CLOBBERS)
		clobber(evaluator, inst);
	store(evaluator, inst, reading, &results);
}

void wl_evaluator_run(struct wl_evaluator *evaluator, uint32_t end)
{
	while ((evaluator->at = wl_next_in_slice(evaluator->slice, evaluator->at, end)) < end) {
		step(evaluator);
		evaluator->at++;
	}
}

void wl_evaluator_finish(struct wl_evaluator *evaluator, const struct wl_block *block)
{
	wl_evaluator_run(evaluator, block->end);
	const struct wl_callee *callee = block->callee;
	if (!wl_calls_within(evaluator->code, block))
		return;
	for (unsigned i = 0; i < WL_REGISTER_WORDS; i++)
		forget_all_of(evaluator, i,
			      evaluator->present.words[i] &
				      (callee->classes & WL_CLOBBERS ? UINT64_MAX
								     : callee->written.words[i]));
	if (wl_holds_any(&callee->written, WL_EXEC, 2))
		forget_partial_writes(evaluator);
}

void wl_evaluator_init(struct wl_evaluator *evaluator, struct wl_slice *slice,
		       const struct wl_domain *domain, void *context,
		       struct wl_value_memory *memory)
{
	evaluator->memory = memory;
	evaluator->code = slice->code;
	evaluator->slice = slice;
	evaluator->domain = domain;
	evaluator->context = context;
	evaluator->present = (struct wl_registers){ 0 };
	evaluator->readings =
		WL_ZEROED(slice->arena, const struct wl_reading *, wl_close_slice(slice));
}

static inline const struct wl_live_register *go_to(struct wl_evaluator *evaluator, uint32_t block,
						   size_t *count)
{
	evaluator->at = evaluator->code->blocks[block].first;
	wl_get_live_set(evaluator->slice, block, &evaluator->present);
	evaluator->may_have_partial_writes = false;
	return wl_live_registers(evaluator->slice, block, count);
}

void wl_evaluator_enter(struct wl_evaluator *evaluator, uint32_t block, const struct wl_cell *cells)
{
	size_t count = 0;
	const struct wl_live_register *live = go_to(evaluator, block, &count);
	bool has_partial_writes = false;
	for (size_t i = 0; i < count; i++) {
		evaluator->cells[live[i].reg] = cells[i];
		has_partial_writes |= cells[i].active_only;
	}
	evaluator->may_have_partial_writes = has_partial_writes;
}

void wl_evaluator_start(struct wl_evaluator *evaluator, uint32_t block)
{
	size_t count = 0;
	const struct wl_live_register *live = go_to(evaluator, block, &count);
	for (size_t i = 0; i < count; i++)
		wl_evaluator_set(evaluator, live[i].reg, name_of(evaluator, live[i].reg, ON_ENTRY));
}

const void *wl_evaluator_any_lane(struct wl_evaluator *evaluator, unsigned reg)
{
	const void *mask[2];
	read_mask(evaluator, reg, mask);
	return any_bit(evaluator, mask, wl_mask_words(evaluator->code));
}

const void *wl_evaluator_branch(struct wl_evaluator *evaluator, const struct wl_block *block)
{
	unsigned reg = wl_tested_register(evaluator->code, block);
	if (!reg || !wl_decides(evaluator->slice, (uint32_t)(block - evaluator->code->blocks)))
		return NULL;
	evaluator->at = block->end - 1;
	const void *is_set = reg == WL_SCC ? read_register(evaluator, reg)
					   : wl_evaluator_any_lane(evaluator, reg);
	unsigned op = evaluator->code->insts[block->end - 1].op;
	if (op == WL_OP_S_CBRANCH_SCC0 || op == WL_OP_S_CBRANCH_VCCZ || op == WL_OP_S_CBRANCH_EXECZ)
		return apply(evaluator, WL_EQUAL, is_set, constant(evaluator, 0));
	return is_set;
}
