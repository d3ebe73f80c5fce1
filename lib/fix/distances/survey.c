/*
 * What the functions do not reach is data if something reads it, and is otherwise taken for code,
 * whose distances are kept too. Where it may be either, they must stay as they are.
 */
#include "lib/fix/distances/survey.h"

#include <inttypes.h>
#include <sys/param.h>

#include "analyzer/flow/unreached.h"
#include "analyzer/load/descriptor.h"
#include "lib/fix/distances/addresses.h"

enum {
	KERNEL_ALIGNMENT = 256,
	DATA_ALIGNMENT = 64, /* of the widest scalar load */
};

/* A run of instructions that a function reaches. */
struct reached {
	struct wl_position at;
	uint64_t end;
};

struct surveyor {
	struct wl_survey *survey;
	const struct wl_object *object;
	struct wl_reliance reliance;
	struct wl_arena scratch;
	WL_LIST(struct reached) reached;
	/* Where code starts that has no symbol of a function. */
	WL_LIST(struct wl_position) labelled;
};

bool wl_is_data(const struct wl_stretch *unreached)
{
	return unreached->uses & (WL_READ_AS_DATA | WL_PASSED_ON) &&
	       !(unreached->uses & WL_JUMPED_TO);
}

static void survey_followed(struct surveyor *surveyor, const struct wl_code *code)
{
	struct wl_arena *arena = surveyor->reliance.arena;
	const struct wl_function *function = code->function;
	struct wl_position at = wl_start_of_function(surveyor->object, function);
	for (uint32_t b = 0; b < code->block_count; b++) {
		const struct wl_inst *last = &code->insts[code->blocks[b].end - 1];
		at.address = wl_address(code, &code->insts[code->blocks[b].first]);
		*WL_APPEND(arena, &surveyor->reached) =
			(struct reached){ at, wl_address(code, last) + last->size };
	}
	wl_find_distances(&surveyor->reliance, &surveyor->scratch, code);

	/* There is no telling what a jump that was not followed, or an unknown instruction, does.
	 */
	bool is_understood = !(code->classes & WL_UNKNOWN);
	for (size_t i = 0; i < code->gaps.count; i++) {
		uint32_t inst = code->gaps.items[i].inst;
		is_understood &= inst == WL_NONE || !(code->insts[inst].classes & WL_JUMP) ||
				 code->insts[inst].classes & WL_CALL;
	}
	for (uint32_t i = 1; i < code->inst_count; i++)
		is_understood &=
			code->insts[i - 1].bytes + code->insts[i - 1].size <= code->insts[i].bytes;
	if (!is_understood)
		wl_keep_together(&surveyor->reliance, function);
}

static void survey_function(struct surveyor *surveyor, const struct wl_function *function)
{
	struct wl_code *code = wl_follow(&surveyor->scratch, surveyor->object, function);
	struct wl_unreached labelled = wl_find_unreached(&surveyor->scratch, code);
	survey_followed(surveyor, code);
	for (size_t i = 0; i < labelled.functions.count; i++) {
		const struct wl_code *own = labelled.functions.items[i];
		survey_followed(surveyor, own);
		*WL_APPEND(surveyor->reliance.arena, &surveyor->labelled) =
			wl_start_of_function(surveyor->object, own->function);
	}
}

static void add_unreached(struct surveyor *surveyor, struct wl_position at, uint64_t end)
{
	if (at.address < end)
		*WL_APPEND(surveyor->reliance.arena, &surveyor->survey->unreached) =
			(struct wl_stretch){ at, end - at.address, 0 };
}

static void find_unreached(struct surveyor *surveyor)
{
	const struct wl_object_state *state = surveyor->object->state;
	WL_SORT(&surveyor->reached, wl_compare_positions);
	const struct reached *all = surveyor->reached.items;
	size_t count = surveyor->reached.count;
	for (size_t i = 0; i < state->region_count; i++) {
		const struct wl_section *section = &state->regions[i].section;
		if (!state->regions[i].executable)
			continue;
		struct wl_position at =
			wl_position_in(surveyor->object, section->index, section->address);
		uint64_t end = section->address + section->code.size;
		for (size_t n = wl_count_before(all, count, sizeof(*all), at);
		     n < count && all[n].at.section == at.section && all[n].at.address < end; n++) {
			add_unreached(surveyor, at, all[n].at.address);
			at.address = MAX(at.address, all[n].end);
		}
		add_unreached(surveyor, at, end);
	}
	WL_SORT(&surveyor->survey->unreached, wl_compare_positions);
}

struct wl_stretch *wl_unreached_at(const struct wl_survey *survey, struct wl_position at)
{
	struct wl_stretch *all = survey->unreached.items;
	size_t count = wl_count_before(all, survey->unreached.count, sizeof(*all), wl_plus(at, 1));
	struct wl_stretch *last = count ? &all[count - 1] : NULL;
	return last && last->at.section == at.section && at.address - last->at.address < last->size
		       ? last
		       : NULL;
}

/* An address in running code that is more than a place to go to. */
static bool is_computed_with(const struct surveyor *surveyor, const struct wl_reference *reference)
{
	if (reference->is_indexed || reference->use == WL_READ_AS_DATA)
		return true;
	return reference->use == WL_PASSED_ON &&
	       !bsearch(&reference->to, surveyor->reached.items, surveyor->reached.count,
			sizeof(struct reached), wl_compare_positions);
}

static void note_reference(struct surveyor *surveyor, const struct wl_reference *reference)
{
	struct wl_reliance *reliance = &surveyor->reliance;
	struct wl_stretch *unreached = wl_unreached_at(surveyor->survey, reference->to);
	bool in_code = wl_code_section_at(surveyor->object, reference->to);
	bool is_table_jump = reference->is_indexed && reference->use == WL_JUMPED_TO;
	if (unreached)
		unreached->uses |= reference->use;
	if (!is_table_jump && (unreached || !in_code || !is_computed_with(surveyor, reference)))
		return;

	/* The index of a jump is taken to stay within its function. Any other may lead to data. */
	const struct wl_function *function = wl_function_around(surveyor->object, reference->to);
	if (function && (is_table_jump || !reference->is_indexed))
		wl_keep_together(reliance, function);
	else if (!reliance->obstacle)
		reliance->obstacle = wl_arena_printf(
			reliance->arena,
			"something that is not known is added to the address %#" PRIx64,
			reference->to.address);
}

static void note_references(struct surveyor *surveyor)
{
	struct wl_reliance *reliance = &surveyor->reliance;
	for (size_t i = 0; i < reliance->references.count; i++)
		note_reference(surveyor, &reliance->references.items[i]);
	reliance->references.count = 0;
}

static void note_named_data(struct surveyor *surveyor)
{
	const struct wl_tables *tables = &surveyor->survey->tables;
	for (size_t i = 0; i < tables->symbols.count; i++) {
		const struct wl_symbol_entry *symbol = &tables->symbols.items[i];
		struct wl_stretch *unreached = wl_unreached_at(surveyor->survey, symbol->at);
		if (unreached && (symbol->type == STT_OBJECT || wl_names_kernel_header(symbol)))
			unreached->uses |= WL_READ_AS_DATA;
	}
	for (size_t i = 0; i < tables->relocations.count; i++) {
		const struct wl_relocation_entry *relocation = &tables->relocations.items[i];
		struct wl_position to = relocation->symbol->at;
		if (relocation->type == WL_R_RELATIVE64)
			to = (struct wl_position){ 0 };
		else if (wl_is_pc_relative(relocation->type) &&
			 !wl_is_through_got(relocation->type))
			continue;
		if (!wl_is_through_got(relocation->type))
			to = wl_plus(to, relocation->addend);
		struct wl_stretch *unreached = wl_unreached_at(surveyor->survey, to);
		if (unreached)
			unreached->uses |= WL_PASSED_ON;
	}
}

/* What LLVM fills the room between functions with. */
static bool is_padding(const struct wl_inst *inst)
{
	return inst->op == WL_OP_S_CODE_END || (inst->op == WL_OP_S_NOP && !wl_simm16(inst));
}

/* How many of the `most` bytes before `end` are padding. */
static uint64_t padding_in(const struct wl_object *object, struct wl_position end, uint64_t most)
{
	const struct wl_section *section = wl_code_section_at(object, wl_plus(end, -1));
	const uint8_t *last =
		section ? section->code.data + (end.address - section->address) : NULL;
	most = section ? MIN(most, end.address - section->address) : 0;
	uint64_t size = 0;
	for (; most - size >= 4; size += 4) {
		struct wl_operand operands[WL_MAX_OPERANDS];
		struct wl_inst inst;
		const uint8_t *word = last - size - 4;
		bool repeats = size && wl_le32(word) == wl_le32(word + 4);
		if (!repeats &&
		    !(wl_decode(object->target.processor, false, word, 4, &inst, operands) &&
		      is_padding(&inst)))
			break;
	}
	return size;
}

/* Reads unreached bytes as straight code, in blocks that end where control cannot go on. */
static void survey_as_code(struct surveyor *surveyor, const struct wl_stretch *unreached)
{
	struct wl_arena *scratch = &surveyor->scratch;
	const struct wl_section *section = wl_code_section_at(surveyor->object, unreached->at);
	if (!section ||
	    padding_in(surveyor->object, wl_plus(unreached->at, (int64_t)unreached->size),
		       unreached->size) == unreached->size)
		return;
	struct wl_function function = { .section = section };
	struct wl_code code = {
		.object = surveyor->object,
		.function = &function,
		.processor = surveyor->object->target.processor,
		.is_kernel = true,
		.insts = WL_NEW(scratch, struct wl_inst, unreached->size / 4),
	};
	WL_LIST(struct wl_block) blocks = { 0 };
	const uint8_t *next = section->code.data + (unreached->at.address - section->address);
	const uint8_t *end = next + unreached->size;
	struct wl_operand operands[WL_MAX_OPERANDS];
	bool goes_on = false;
	for (struct wl_inst inst;
	     wl_decode(code.processor, false, next, (size_t)(end - next), &inst, operands);
	     next += inst.size) {
		size_t count = (size_t)(wl_end_of_padding(&inst) - operands);
		inst.operands = memcpy(WL_NEW(scratch, struct wl_operand, count), operands,
				       count * sizeof(*operands));
		if (!goes_on)
			*WL_APPEND(scratch, &blocks) =
				(struct wl_block){ .first = code.inst_count };
		code.insts[code.inst_count++] = inst;
		blocks.items[blocks.count - 1].end = code.inst_count;
		goes_on = wl_falls_through(&inst);
	}
	code.blocks = blocks.items;
	code.block_count = (uint32_t)blocks.count;
	wl_find_distances(&surveyor->reliance, scratch, &code);
}

/* Takes the distances over, but for those that turned out to lie in data. */
static void keep_distances(struct surveyor *surveyor)
{
	struct wl_survey *survey = surveyor->survey;
	struct wl_distance *all = surveyor->reliance.distances.items;
	survey->distances.items = all;
	for (size_t i = 0; i < surveyor->reliance.distances.count; i++) {
		struct wl_distance distance = all[i];
		const struct wl_stretch *home =
			distance.field ? wl_unreached_at(survey, distance.holder) : NULL;
		if (home && (home->uses == WL_READ_AS_DATA ||
			     (distance.field == WL_IN_BRANCH &&
			      !wl_code_section_at(surveyor->object, distance.to))))
			continue;
		distance.is_fixed |= home && home->uses & (WL_READ_AS_DATA | WL_PASSED_ON);
		all[survey->distances.count++] = distance;
	}
	survey->distances.capacity = survey->distances.count;
}

static uint32_t padding_before(const struct surveyor *surveyor, struct wl_position at)
{
	const struct wl_stretch *before = wl_unreached_at(surveyor->survey, wl_plus(at, -1));
	if (!before || before->uses)
		return 0;
	return (uint32_t)padding_in(surveyor->object, at,
				    MIN(at.address - before->at.address, KERNEL_ALIGNMENT));
}

static void add_anchor(struct surveyor *surveyor, struct wl_position at, uint32_t alignment)
{
	*WL_APPEND(surveyor->reliance.arena, &surveyor->survey->anchors) =
		(struct wl_anchor){ at, alignment,
				    MIN(padding_before(surveyor, at), alignment - 4) };
}

static void anchor_if_padded(struct surveyor *surveyor, struct wl_position at)
{
	uint32_t alignment = 1U << __builtin_ctzll(at.address | KERNEL_ALIGNMENT);
	if (alignment > 4 && padding_before(surveyor, at))
		add_anchor(surveyor, at, alignment);
}

static void anchor_function(struct surveyor *surveyor, const struct wl_function *function)
{
	const struct wl_object *object = surveyor->object;
	struct wl_position start = wl_start_of_function(object, function);
	if (function->kernel || function->is_shader)
		add_anchor(surveyor, start, KERNEL_ALIGNMENT);
	else
		anchor_if_padded(surveyor, start);

	/* Firmware that preloads arguments enters here, whatever the code looks like. */
	if (function->kernel && function->kernel->initial[WL_SGPRS_PRELOAD].count &&
	    wl_is(object->target.processor, WL_GFX90A_UP) && function->size > WL_PRELOAD_ENTRY) {
		struct wl_position entry = wl_plus(start, WL_PRELOAD_ENTRY);
		add_anchor(surveyor, entry, KERNEL_ALIGNMENT);
		*WL_APPEND(surveyor->reliance.arena, &surveyor->survey->distances) =
			(struct wl_distance){ start, start, entry, .is_fixed = true };
	}
}

static void find_anchors(struct surveyor *surveyor)
{
	struct wl_survey *survey = surveyor->survey;
	for (size_t i = 0; i < surveyor->object->function_count; i++)
		anchor_function(surveyor, &surveyor->object->functions[i]);
	for (size_t i = 0; i < surveyor->labelled.count; i++)
		anchor_if_padded(surveyor, surveyor->labelled.items[i]);
	for (size_t i = 0; i < survey->unreached.count; i++)
		if (wl_is_data(&survey->unreached.items[i]))
			add_anchor(surveyor, survey->unreached.items[i].at, DATA_ALIGNMENT);
	for (size_t i = 0; i < survey->tables.symbols.count; i++) {
		const struct wl_symbol_entry *symbol = &survey->tables.symbols.items[i];
		const struct wl_stretch *home = wl_unreached_at(survey, symbol->at);
		if (home && symbol->type == WL_STT_HSA_KERNEL)
			add_anchor(surveyor, home->at, KERNEL_ALIGNMENT);
	}
	WL_SORT(&survey->anchors, wl_compare_positions);
}

static bool survey_code(void *context, struct wl_error *error)
{
	struct surveyor *surveyor = context;
	struct wl_survey *survey = surveyor->survey;
	(void)error;
	for (size_t i = 0; i < surveyor->object->function_count; i++) {
		survey_function(surveyor, &surveyor->object->functions[i]);
		wl_arena_reset(&surveyor->scratch);
	}
	find_unreached(surveyor);
	note_references(surveyor);
	note_named_data(surveyor);
	for (size_t i = 0; i < survey->unreached.count; i++) {
		if (survey->unreached.items[i].uses != WL_READ_AS_DATA)
			survey_as_code(surveyor, &survey->unreached.items[i]);
		wl_arena_reset(&surveyor->scratch);
	}
	note_references(surveyor);
	keep_distances(surveyor);
	find_anchors(surveyor);
	WL_SORT(&survey->distances, wl_compare_positions);
	survey->obstacle = surveyor->reliance.obstacle;
	return true;
}

static bool survey_in_scratch(void *context, struct wl_error *error)
{
	struct surveyor *surveyor = context;
	return wl_arena_run(&surveyor->scratch, survey_code, surveyor, error);
}

bool wl_survey(struct wl_arena *arena, const struct wl_object *object, struct wl_survey *survey,
	       struct wl_error *error)
{
	*survey = (struct wl_survey){ 0 };
	if (!wl_read_tables(arena, object, &survey->tables, error))
		return false;
	struct surveyor surveyor = {
		.survey = survey,
		.object = object,
		.reliance = { .arena = arena, .tables = &survey->tables },
	};
	/* Whichever arena runs out, the scratch one has to be freed. */
	bool done = wl_arena_run(arena, survey_in_scratch, &surveyor, error);
	wl_arena_free(&surveyor.scratch);
	return done;
}
