#include "analyzer/flow/machine.h"

#include "analyzer/flow/operation.h"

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

static const void *name_of(struct wl_machine *machine, unsigned reg, enum occasion occasion)
{
	if (reg > WL_SCC)
		return NULL;
	uint64_t inst = occasion == ON_ENTRY ? 0 : machine->at;
	return machine->domain->name(machine->context, (inst << 2 | occasion) << 8 | (reg + 1));
}

static const void *constant(struct wl_machine *machine, uint32_t bits)
{
	return machine->domain->constant(machine->context, bits);
}

static const void *apply(struct wl_machine *machine, enum wl_operator op, const void *a,
			 const void *b)
{
	return op == WL_KEEP ? a : machine->domain->apply(machine->context, op, a, b);
}

static const void *read_register(struct wl_machine *machine, unsigned reg)
{
	const void *value = wl_machine_value(machine, reg);
	if (!value && reg <= WL_SCC) {
		value = name_of(machine, reg, ON_READ);
		wl_machine_set(machine, reg, value);
	}
	return value;
}

static const void *read_source(struct wl_machine *machine, const struct wl_source *source,
			       unsigned word)
{
	if (source->reg == WL_IS_CONSTANT)
		return constant(machine, (uint32_t)(source->constant >> 32 * word));
	return read_register(machine, source->reg + word);
}

static void read_mask(struct wl_machine *machine, unsigned reg, const void *mask[2])
{
	mask[0] = read_register(machine, reg);
	mask[1] = machine->code->wave32 ? NULL : read_register(machine, reg + 1);
}

static const void *any_bit(struct wl_machine *machine, const void *const value[2], unsigned words)
{
	const void *bits = words == 2 ? apply(machine, WL_OR, value[0], value[1]) : value[0];
	return apply(machine, WL_UNEQUAL, bits, constant(machine, 0));
}

static void give(struct results *results, unsigned reg, const void *const *value, unsigned words)
{
	for (unsigned word = 0; word < words; word++) {
		results->items[results->count].reg = reg + word;
		results->items[results->count++].value = value[word];
	}
}

static const void *compute(struct wl_machine *machine, const struct wl_operation *operation,
			   unsigned word)
{
	const struct wl_source *sources = operation->sources;
	const void *value = read_source(machine, &sources[0], word);
	if (operation->first != WL_KEEP)
		value = apply(machine, operation->first, value,
			      read_source(machine, &sources[1], word));
	if (operation->second != WL_KEEP)
		value = apply(machine, operation->second, value,
			      read_source(machine, &sources[2], word));
	return value;
}

static const void *compare(struct wl_machine *machine, const struct wl_operation *operation)
{
	if (operation->words == 2)
		return apply(machine, operation->first == WL_EQUAL ? WL_AND : WL_OR,
			     compute(machine, operation, 0), compute(machine, operation, 1));
	if (operation->second != WL_AND_NOT)
		return compute(machine, operation, 0);
	/* s_bitcmp0, in the terms of s_bitcmp1, so that the two are seen to be opposites. */
	struct wl_operation opposite = *operation;
	opposite.second = WL_AND;
	return apply(machine, WL_EQUAL, compute(machine, &opposite, 0), constant(machine, 0));
}

static void run_comparison(struct wl_machine *machine, const struct wl_inst *inst,
			   const struct wl_operation *operation, struct results *results)
{
	const void *condition = compare(machine, operation);
	if (!(inst->classes & WL_VALU)) {
		give(results, WL_SCC, &condition, 1);
		return;
	}
	unsigned words = wl_mask_words(machine->code);
	const void *mask[2] = { NULL, NULL };
	for (unsigned word = 0; word < words; word++)
		mask[word] = apply(machine, WL_AND, read_register(machine, WL_EXEC + word),
				   machine->domain->to_mask(machine->context, condition, word));
	if (operation->result)
		give(results, operation->result->reg, mask, words);
	if (inst->classes & WL_CMPX)
		give(results, WL_EXEC, mask, words);
}

static const void *choose(struct wl_machine *machine, const struct wl_inst *inst,
			  const struct wl_operation *operation, unsigned word)
{
	const void *condition = NULL;
	if (inst->classes & WL_VALU) {
		const void *mask[2];
		read_mask(machine, operation->sources[2].reg, mask);
		condition = machine->domain->from_mask(machine->context, mask);
	} else {
		condition = read_register(machine, WL_SCC);
	}
	const void *a = read_source(machine, &operation->sources[0], word);
	const void *b = read_source(machine, &operation->sources[1], word);
	return machine->domain->select(machine->context, condition, a, b);
}

static const void *first_lane(struct wl_machine *machine, const struct wl_operation *operation)
{
	if (!machine->domain->first_lane)
		return NULL;
	const void *exec[2];
	read_mask(machine, WL_EXEC, exec);
	return machine->domain->first_lane(machine->context,
					   read_source(machine, &operation->sources[0], 0), exec);
}

static const void *lanes_below(struct wl_machine *machine, const struct wl_operation *operation)
{
	if (!machine->domain->lane_number)
		return NULL;
	const void *lane = machine->domain->lane_number(machine->context);
	const void *count = apply(machine, WL_MIN, lane, constant(machine, 32));
	if (operation->sources[2].constant)
		count = apply(machine, WL_SUB, lane, count);
	return apply(machine, WL_ADD, count, read_source(machine, &operation->sources[1], 0));
}

static const void *word_of_result(struct wl_machine *machine, const struct wl_inst *inst,
				  const struct wl_operation *operation, unsigned word)
{
	switch (operation->shape) {
	case WL_SELECTS:
		return choose(machine, inst, operation, word);
	case WL_FIRST_LANE:
		return first_lane(machine, operation);
	case WL_LANES_BELOW:
		return lanes_below(machine, operation);
	default:
		return compute(machine, operation, word);
	}
}

static void run_operation(struct wl_machine *machine, const struct wl_inst *inst,
			  const struct wl_operation *operation, struct results *results)
{
	if (operation->shape == WL_COMPARES) {
		run_comparison(machine, inst, operation, results);
		return;
	}
	const void *value[2] = { NULL, NULL };
	for (unsigned word = 0; word < operation->words; word++)
		value[word] = word_of_result(machine, inst, operation, word);

	const void *exec[2] = { NULL, NULL };
	bool saves_exec = operation->shape == WL_SAVES_EXEC;
	if (saves_exec)
		read_mask(machine, WL_EXEC, exec);
	if (operation->result)
		give(results, operation->result->reg, saves_exec ? exec : value, operation->words);
	if (saves_exec)
		give(results, WL_EXEC, value, operation->words);
	if (operation->scc_if_set) {
		const void *is_set = any_bit(machine, value, operation->words);
		give(results, WL_SCC, &is_set, 1);
	}

	bool writes_whole_mask =
		saves_exec || (operation->result && operation->result->reg == WL_EXEC);
	bool keeps_within_a = operation->first == WL_AND || operation->first == WL_AND_NOT;
	results->narrows_exec =
		writes_whole_mask &&
		((keeps_within_a && operation->sources[0].reg == WL_EXEC) ||
		 (operation->first == WL_AND && operation->sources[1].reg == WL_EXEC));
}

/* Lanes may wake up that missed the writes made under a partial EXEC. */
static void forget_partial_writes(struct wl_machine *machine)
{
	for (unsigned i = WL_VGPR0 / 64; i < WL_REGISTER_WORDS; i++) {
		machine->present.words[i] &= ~machine->active_only.words[i];
		machine->active_only.words[i] = 0;
	}
}

static bool has_every_lane(struct wl_machine *machine)
{
	const void *exec[2] = { wl_machine_value(machine, WL_EXEC),
				wl_machine_value(machine, WL_EXEC_HI) };
	return machine->domain->has_every_lane &&
	       machine->domain->has_every_lane(machine->context, exec);
}

static void store(struct wl_machine *machine, const struct wl_inst *inst,
		  const struct results *results)
{
	WL_FOR_DEFS(operand, inst) {
		unsigned end = operand->reg + operand->count;
		for (unsigned reg = operand->reg; reg < end && reg < WL_REGISTER_END; reg++)
			wl_exclude(&machine->present, reg);
		if (wl_overlaps(operand, WL_EXEC, 2) && !results->narrows_exec &&
		    !(inst->classes & WL_CMPX))
			forget_partial_writes(machine);
	}
	for (unsigned i = 0; i < results->count; i++) {
		unsigned reg = results->items[i].reg;
		if (!results->items[i].value || reg >= WL_REGISTER_END)
			continue;
		wl_machine_set(machine, reg, results->items[i].value);
		if (reg >= WL_VGPR0 && !has_every_lane(machine))
			wl_include(&machine->active_only, reg);
		else
			wl_exclude(&machine->active_only, reg);
	}
	/* A name given here, and not at the first read, is the same in every later block. */
	WL_FOR_DEFS(operand, inst)
		for (unsigned reg = operand->reg;
		     reg < (unsigned)operand->reg + operand->count && reg <= WL_SCC; reg++)
			if (!wl_machine_value(machine, reg))
				wl_machine_set(machine, reg, name_of(machine, reg, ON_WRITE));
}

/* A callee returns with EXEC as it found it, and indexed moves stay within their register file. */
static void clobber(struct wl_machine *machine, const struct wl_inst *inst)
{
	bool is_indexed = !(inst->classes & (WL_LEAVES | WL_UNKNOWN));
	for (unsigned i = WL_VGPR0 / 64; i < WL_REGISTER_WORDS; i++)
		if (!is_indexed || inst->classes & WL_VALU)
			machine->present.words[i] = 0;
	for (unsigned reg = 0; reg <= WL_SCC; reg++)
		if (reg != WL_EXEC && reg != WL_EXEC_HI && (!is_indexed || inst->classes & WL_SALU))
			wl_exclude(&machine->present, reg);
}

static void step(struct wl_machine *machine)
{
	const struct wl_inst *inst = &machine->code->insts[machine->at];
	struct results results;
	results.count = 0;
	results.narrows_exec = false;
	unsigned halves = inst->classes & WL_VOPD ? 2 : 1;
	for (unsigned half = 0; half < halves && machine->slice->follows(inst); half++) {
		struct wl_operation operation;
		if (wl_operation_of(inst, half, &operation))
			run_operation(machine, inst, &operation, &results);
	}
	if (inst->classes & WL_CLOBBERS)
		clobber(machine, inst);
	store(machine, inst, &results);
}

void wl_machine_run(struct wl_machine *machine, uint32_t end)
{
	while ((machine->at = wl_next_in_slice(machine->slice, machine->at, end)) < end) {
		step(machine);
		machine->at++;
	}
}

void wl_machine_init(struct wl_machine *machine, struct wl_slice *slice,
		     const struct wl_domain *domain, void *context)
{
	machine->code = slice->code;
	machine->slice = slice;
	machine->domain = domain;
	machine->context = context;
}

void wl_machine_enter(struct wl_machine *machine, uint32_t block, const struct wl_cell *cells)
{
	machine->at = machine->code->blocks[block].first;
	machine->present = (struct wl_registers){ 0 };
	machine->active_only = (struct wl_registers){ 0 };
	size_t count = 0;
	const struct wl_live_register *live = wl_live_registers(machine->slice, block, &count);
	for (size_t i = 0; i < count; i++) {
		wl_machine_set(machine, live[i].reg,
			       cells ? cells[i].value : name_of(machine, live[i].reg, ON_ENTRY));
		if (cells && cells[i].active_only)
			wl_include(&machine->active_only, live[i].reg);
	}
}

void wl_machine_start(struct wl_machine *machine, uint32_t block)
{
	wl_machine_enter(machine, block, NULL);
}

const void *wl_machine_any_lane(struct wl_machine *machine, unsigned reg)
{
	const void *mask[2];
	read_mask(machine, reg, mask);
	return any_bit(machine, mask, wl_mask_words(machine->code));
}

const void *wl_machine_branch(struct wl_machine *machine, const struct wl_block *block)
{
	unsigned reg = wl_tested_register(machine->code, block);
	if (!reg)
		return NULL;
	machine->at = block->end - 1;
	const void *is_set =
		reg == WL_SCC ? read_register(machine, reg) : wl_machine_any_lane(machine, reg);
	unsigned op = machine->code->insts[block->end - 1].op;
	if (op == WL_OP_S_CBRANCH_SCC0 || op == WL_OP_S_CBRANCH_VCCZ || op == WL_OP_S_CBRANCH_EXECZ)
		return apply(machine, WL_EQUAL, is_set, constant(machine, 0));
	return is_set;
}
