#include "hazards/setup/resolver.h"

#include "analyzer/isa/operands.h"
#include "hazards/setup/survey.h"

enum {
	DEEPEST = 8,
	STEPS_PER_INST = 4,
	SPARE_STEPS = 4096,
	REMEMBERED_FOLDS = 8,
	REMEMBERED_RESULT_BITS = 5,
};

/* In place of an instruction. */
#define THE_ENTRY (WL_NONE - 1)

/* What earlier searches for one register have found out about a block. */
struct wl_passage {
	bool is_clear;	   /* nothing in it writes the register */
	bool knows_writer; /* at its start, by all paths */
	uint32_t writer;   /* as find_writer() gives it */
};

/* What an instruction leaves in a register. One divisor or stride feeds many others in a row. */
struct wl_result_memo {
	uint64_t key; /* the instruction, the register and the depth; never 0 */
	const struct wl_value *value;
};

struct wl_resolver wl_resolver_for(struct wl_arena *arena, const struct wl_code *code)
{
	return (struct wl_resolver){
		/* No callee is entered: a call is judged by all that it may write. */
		.walk = { .arena = arena, .code = code, .callee_classes = WL_UNKNOWN },
		.steps_left = (int64_t)code->inst_count * STEPS_PER_INST + SPARE_STEPS,
	};
}

static bool may_write(const struct wl_block *block, const struct wl_inst *inst, unsigned reg)
{
	if (inst->classes & WL_CALL && reg != WL_STACK_POINTER &&
	    (inst->classes & WL_LEAVES ||
	     (block->callee && wl_holds(&block->callee->written, reg))))
		return true;
	return inst->classes & WL_UNKNOWN || wl_writes(inst, reg, 1);
}

/* Just after the last instruction of the span that writes `reg`; or else the span's start. */
static uint32_t after_last_write(const struct wl_code *code, const struct wl_span *span,
				 unsigned reg, bool counts_calls)
{
	const struct wl_inst *first = code->insts + span->first;
	const struct wl_inst *inst = code->insts + span->end;
	for (; inst != first; inst--)
		if ((inst[-1].classes & (WL_CALL | WL_UNKNOWN) || wl_may_touch(inst - 1, reg, 1)) &&
		    (counts_calls ? may_write(&code->blocks[span->block], inst - 1, reg)
				  : wl_writes(inst - 1, reg, 1)))
			break;
	return (uint32_t)(inst - code->insts);
}

/* Pointers and constants stay in scalar registers throughout, and are asked for again and again. */
static struct wl_passage *passages_of(struct wl_resolver *resolver, unsigned reg)
{
	struct wl_arena *arena = resolver->walk.arena;
	if (!resolver->passages)
		resolver->passages = WL_ZEROED(arena, struct wl_passage *, WL_SGPR_END);
	if (!resolver->passages[reg])
		resolver->passages[reg] =
			WL_ZEROED(arena, struct wl_passage, resolver->walk.code->block_count);
	return resolver->passages[reg];
}

/* What one walk found holds for others only if it left out no path, and entered no callee. */
static void remember_writer(const struct wl_path_walk *walk, struct wl_passage *passages,
			    uint32_t writer)
{
	if (!passages || walk->code->paths || walk->code->classes & WL_UNKNOWN)
		return;
	for (size_t n = 0; n < (writer == WL_NONE ? 1 : walk->count); n++) {
		struct wl_passage *passage = &passages[walk->items[n].span.block];
		if (!n || passage->is_clear) {
			passage->knows_writer = true;
			passage->writer = writer;
		}
	}
}

struct search {
	struct wl_resolver *resolver;
	unsigned reg;
	bool counts_calls;
	struct wl_passage *passages; /* null until the search leaves its block */
	uint32_t writer;	     /* so far */
};

/* False if that makes two. */
static bool take_writer(struct search *search, uint32_t writer)
{
	bool is_only = writer != WL_NONE && (search->writer == WL_NONE || search->writer == writer);
	search->writer = is_only ? writer : WL_NONE;
	return is_only;
}

/* Goes on from a span that has no writer. False if there is more than one. */
static bool pass_span(struct search *search, const struct wl_span *span)
{
	struct wl_resolver *resolver = search->resolver;
	const struct wl_block *block = &resolver->walk.code->blocks[span->block];
	if (block->backward_count && search->reg < WL_SGPR_END && search->counts_calls)
		search->passages = passages_of(resolver, search->reg);
	if (search->passages) {
		struct wl_passage *passage = &search->passages[span->block];
		passage->is_clear |= span->end == block->end;
		if (passage->knows_writer)
			return take_writer(search, passage->writer);
	}
	if (block->is_entry && !take_writer(search, THE_ENTRY))
		return false;
	wl_walk_on(&resolver->walk, span);
	return true;
}

/* The one instruction that wrote `reg` last on every path, or THE_ENTRY; else WL_NONE. */
static uint32_t find_writer(struct wl_resolver *resolver, uint32_t inst, unsigned reg,
			    bool counts_calls)
{
	const struct wl_code *code = resolver->walk.code;
	struct search search = { resolver, reg, counts_calls, NULL, WL_NONE };
	wl_start_walk(&resolver->walk, wl_block_index(code, inst), inst);
	for (struct wl_span span; wl_next_span(&resolver->walk, &span);) {
		uint32_t i = search.passages && search.passages[span.block].is_clear
				     ? span.first
				     : after_last_write(code, &span, reg, counts_calls);
		if ((resolver->steps_left -= span.end - i + 1) < 0)
			return WL_NONE;
		if (!(i == span.first ? pass_span(&search, &span) : take_writer(&search, i - 1)))
			break;
	}
	remember_writer(&resolver->walk, search.passages, search.writer);
	return search.writer;
}

static const struct wl_value *value_of(struct wl_resolver *resolver, uint32_t inst,
				       struct wl_source source, unsigned word, unsigned depth);

/* With one side unknown, the other is then not worth a search. */
static bool is_sum(enum wl_operator op)
{
	return op == WL_ADD || op == WL_SUB;
}

static const struct wl_value *result_of(struct wl_resolver *resolver, uint32_t inst,
					const struct wl_operation *operation, unsigned word,
					unsigned depth)
{
	const enum wl_operator operators[] = { operation->first, operation->second };
	const struct wl_value *value = value_of(resolver, inst, operation->sources[0], word, depth);
	for (unsigned n = 0; n < 2; n++)
		if (operators[n] != WL_KEEP && (value || !is_sum(operators[n])))
			value = wl_combine(
				&resolver->group, operators[n], value,
				value_of(resolver, inst, operation->sources[n + 1], word, depth));
	return value;
}

static const struct wl_value *written_by(struct wl_resolver *resolver, uint32_t writer,
					 unsigned reg, unsigned depth)
{
	const struct wl_inst *definition = &resolver->walk.code->insts[writer];
	for (unsigned half = 0; half < (definition->classes & WL_VOPD ? 2 : 1); half++) {
		struct wl_operation operation;
		if (wl_operation_of(definition, half, &operation) &&
		    operation.shape == WL_COMPUTES && operation.result &&
		    reg - operation.result->reg < operation.words)
			return result_of(resolver, writer, &operation, reg - operation.result->reg,
					 depth);
	}
	return NULL;
}

static const struct wl_value *value_of(struct wl_resolver *resolver, uint32_t inst,
				       struct wl_source source, unsigned word, unsigned depth)
{
	struct wl_arena *arena = resolver->walk.arena;
	if (!resolver->results) {
		resolver->group = wl_workgroup_new(arena, 1, 1, REMEMBERED_FOLDS);
		resolver->results =
			WL_ZEROED(arena, struct wl_result_memo, 1 << REMEMBERED_RESULT_BITS);
	}
	if (source.reg == WL_IS_CONSTANT)
		return wl_constant_value(&resolver->group,
					 (uint32_t)(source.constant >> 32 * word));
	unsigned reg = source.reg + word;
	uint32_t writer = depth < DEEPEST && reg < WL_REGISTER_END && resolver->steps_left > 0
				  ? find_writer(resolver, inst, reg, true)
				  : WL_NONE;
	if (writer == THE_ENTRY && reg < WL_SGPR_END)
		return wl_symbol_value(&resolver->group, wl_entry_symbol(reg));
	if (writer >= THE_ENTRY)
		return NULL;
	uint64_t key = (uint64_t)writer << 32 | reg << 8 | (depth + 1);
	struct wl_result_memo *memo = &resolver->results[wl_hash(key, REMEMBERED_RESULT_BITS)];
	if (memo->key != key) {
		const struct wl_value *value = written_by(resolver, writer, reg, depth + 1);
		*memo = (struct wl_result_memo){ key, value };
	}
	return memo->value;
}

const struct wl_value *wl_resolve(struct wl_resolver *resolver, uint32_t inst, unsigned reg)
{
	const struct wl_value *value =
		value_of(resolver, inst, (struct wl_source){ .reg = (uint16_t)reg }, 0, 0);
	if (!value || !value->table)
		return value;
	/* The workgroup here is one work-item, so a table has one entry. */
	struct wl_value *plain = WL_NEW(resolver->walk.arena, struct wl_value, 1);
	*plain = (struct wl_value){ .symbol = value->symbol,
				    .offset = wl_value_at(&resolver->group, value, 0, 0),
				    .stride = value->stride,
				    .steps = value->steps };
	return plain;
}

bool wl_has_one_writer(struct wl_resolver *resolver, uint32_t inst, unsigned reg)
{
	return find_writer(resolver, inst, reg, false) < THE_ENTRY;
}

bool wl_resolve_constant(struct wl_resolver *resolver, uint32_t inst, struct wl_source source,
			 unsigned word, uint32_t *bits)
{
	const struct wl_value *value = value_of(resolver, inst, source, word, 0);
	*bits = value ? value->offset : 0;
	return wl_is_constant(value);
}
