#include "hazards/setup/survey.h"

#include "analyzer/isa/operands.h"
#include <sys/param.h>

enum {
	LONGEST_OPERAND = 32,
};

struct surveyor {
	struct wl_arena *arena;
	const struct wl_code *code;
	struct wl_setup_survey *survey;
	uint64_t listed_classes;
	struct wl_registers written;	     /* on some path to here */
	const struct wl_registers *snapshot; /* a copy of that, or null if it has changed since */
	const struct wl_registers **at_end;  /* of each block */
	uint32_t chain;			     /* from this rank on, each block led to the next */
					     /*
					      * For each register, the longest operand from it on that is all named and written, packed.
					      * One within that holds no news, which is true of nearly all.
					      */
	uint32_t settled[1 << (32 - WL_REG_SHIFT)];
};

enum listing {
	UNLISTED,
	LANE_MOVE,
	SCC_TEST,
	SCALAR_MOVE,
	ALLOCATION,
};

static const uint8_t listings[WL_OP_COUNT] = {
	[WL_OP_V_READLANE_B32] = LANE_MOVE, [WL_OP_V_WRITELANE_B32] = LANE_MOVE,
	[WL_OP_S_CBRANCH_SCC0] = SCC_TEST,  [WL_OP_S_CBRANCH_SCC1] = SCC_TEST,
	[WL_OP_S_CSELECT_B32] = SCC_TEST,   [WL_OP_S_CSELECT_B64] = SCC_TEST,
	[WL_OP_S_MOV_B32] = SCALAR_MOVE,    [WL_OP_S_MOV_B64] = SCALAR_MOVE,
	[WL_OP_S_ALLOC_VGPR] = ALLOCATION,
};

static void write_everything(struct surveyor *surveyor)
{
	memset(&surveyor->written, 0xff, sizeof(surveyor->written));
	surveyor->snapshot = NULL;
}

static void list_operation(struct wl_arena *arena, struct wl_setup_survey *survey,
			   const struct wl_inst *inst, uint32_t index)
{
	enum listing listing = listings[inst->op];
	if (listing == SCALAR_MOVE) {
		if (inst->operands[0].reg == WL_EXEC && !inst->uses)
			*WL_APPEND(arena, &survey->exec_moves) = index;
	} else if (listing == SCC_TEST) {
		*WL_APPEND(arena, &survey->scc_tests) = index;
	} else if (listing == LANE_MOVE) {
		*WL_APPEND(arena, &survey->lane_moves) = index;
	} else {
		survey->allocates_vgprs = true;
	}
}

static void list_inst(struct surveyor *surveyor, const struct wl_inst *inst)
{
	struct wl_setup_survey *survey = surveyor->survey;
	struct wl_arena *arena = surveyor->arena;
	uint32_t index = (uint32_t)(inst - surveyor->code->insts);
	if (listings[inst->op])
		list_operation(arena, survey, inst, index);
	else if (inst->classes & WL_HIDES_OPERANDS)
		write_everything(surveyor);
	else if (!(inst->classes & WL_SMEM))
		*WL_APPEND(arena, &survey->scratch_accesses) = index;
	else if (inst->classes & WL_LOAD)
		*WL_APPEND(arena, &survey->scalar_loads) = index;
}

/* The greatest packed operand of those registers. */
static uint32_t packed_run(unsigned reg, unsigned count)
{
	return reg << WL_REG_SHIFT | (((count + 1) << WL_COUNT_SHIFT) - 1);
}

static bool is_settled(const struct surveyor *surveyor, struct wl_operand operand)
{
	uint32_t bits = (union wl_packed_operand){ operand }.bits;
	return bits <= surveyor->settled[bits >> WL_REG_SHIFT];
}

static bool is_real(struct wl_operand operand)
{
	return operand.reg + operand.count <= WL_REGISTER_END;
}

/* A bit for each register of the operand that the set lacks. */
static uint64_t missing_from(const struct wl_registers *set, struct wl_operand operand)
{
	return wl_held_in_run(set, operand.reg, operand.count) ^
	       ((UINT64_C(1) << operand.count) - 1);
}

static void note_read(struct surveyor *surveyor, const struct wl_inst *inst, struct wl_operand use)
{
	struct wl_setup_survey *survey = surveyor->survey;
	uint64_t unwritten = missing_from(&surveyor->written, use);
	/* It may also have been written by a callee alone. */
	if (!unwritten && !missing_from(&survey->written, use)) {
		surveyor->settled[use.reg] = packed_run(use.reg, use.count);
		return;
	}
	wl_put_operand(&survey->named, use, true);
	for (uint64_t left = unwritten; left; left &= left - 1)
		wl_include(&survey->read_on_entry, use.reg + (unsigned)__builtin_ctzll(left));
	if (unwritten)
		*WL_APPEND(surveyor->arena, &survey->entry_reads) =
			(struct wl_entry_read){ (uint32_t)(inst - surveyor->code->insts), use,
						unwritten };
}

static void note_write(struct surveyor *surveyor, struct wl_operand def)
{
	wl_put_operand(&surveyor->written, def, true);
	wl_put_operand(&surveyor->survey->written, def, true);
	surveyor->snapshot = NULL;
	for (unsigned n = 0; n < def.count; n++)
		surveyor->settled[def.reg + n] =
			MAX(surveyor->settled[def.reg + n], packed_run(def.reg + n, def.count - n));
}

static __attribute__((noinline)) void note_operands(struct surveyor *surveyor,
						    const struct wl_inst *inst)
{
	WL_FOR_USES(use, inst)
		if (!is_settled(surveyor, *use) && is_real(*use))
			note_read(surveyor, inst, *use);
	WL_FOR_DEFS(def, inst)
		if (!is_settled(surveyor, *def) && is_real(*def))
			note_write(surveyor, *def);
}

static inline bool has_news(const struct surveyor *surveyor, const struct wl_inst *inst)
{
	const struct wl_operand *operands = inst->operands;
	if (!is_settled(surveyor, operands[0]) || !is_settled(surveyor, operands[1]) ||
	    !is_settled(surveyor, operands[2]) || !is_settled(surveyor, operands[3]))
		return true;
	for (unsigned n = inst->defs + inst->uses; __builtin_expect(n > WL_USUAL_OPERANDS, 0); n--)
		if (!is_settled(surveyor, operands[n - 1]))
			return true;
	return false;
}

static void survey_block(struct surveyor *surveyor, const struct wl_block *block)
{
	const struct wl_inst *insts = surveyor->code->insts;
	const uint64_t listed_classes = surveyor->listed_classes;
	for (const struct wl_inst *inst = insts + block->first, *end = insts + block->end;
	     inst != end; inst++) {
		if (has_news(surveyor, inst))
			note_operands(surveyor, inst);
		if (inst->classes & listed_classes || listings[inst->op])
			list_inst(surveyor, inst);
	}
}

/* With argument preload, a kernel has a second entry that is set up like the first. */
static bool starts_function(const struct wl_code *code, const struct wl_block *block)
{
	const struct wl_kernel *kernel = code->function->kernel;
	return block->is_entry &&
	       (wl_address(code, &code->insts[block->first]) == code->function->address ||
		(kernel && kernel->initial[WL_SGPRS_PRELOAD].count));
}

/* Ends the settled runs that may hold any of these registers, which are bits of one word. */
static void unsettle(struct surveyor *surveyor, unsigned word, uint64_t bits)
{
	unsigned first = 64 * word + (unsigned)__builtin_ctzll(bits);
	unsigned end = 64 * word + 64 - (unsigned)__builtin_clzll(bits);
	for (unsigned n = 1; n <= first && n < LONGEST_OPERAND; n++)
		surveyor->settled[first - n] =
			MIN(surveyor->settled[first - n], packed_run(first - n, n));
	memset(surveyor->settled + first, 0, (end - first) * sizeof(*surveyor->settled));
}

static void enter_block(struct surveyor *surveyor, const struct wl_block *block)
{
	const struct wl_code *code = surveyor->code;
	if (block->is_called || (block->is_entry && !starts_function(code, block))) {
		write_everything(surveyor);
		return;
	}
	bool continues = false;
	bool joins_older = false;
	for (uint32_t p = 0; p < block->predecessor_count; p++) {
		uint32_t rank = code->blocks[block->predecessors[p]].rank;
		continues |= rank + 1 == block->rank;
		joins_older |= rank < surveyor->chain;
	}
	if (continues && !joins_older)
		return;
	struct wl_registers before = surveyor->written;
	if (!continues) {
		surveyor->chain = block->rank;
		surveyor->written = (struct wl_registers){ 0 };
	}
	surveyor->snapshot = NULL;
	for (uint32_t p = 0; p < block->predecessor_count; p++)
		if (surveyor->at_end[block->predecessors[p]])
			wl_include_all(&surveyor->written,
				       surveyor->at_end[block->predecessors[p]]);
	for (unsigned word = 0; !continues && word < WL_REGISTER_WORDS; word++)
		if (before.words[word] & ~surveyor->written.words[word])
			unsettle(surveyor, word,
				 before.words[word] & ~surveyor->written.words[word]);
}

static void leave_block(struct surveyor *surveyor, const struct wl_block *block)
{
	if (block->callee) {
		wl_include_all(&surveyor->written, &block->callee->written);
		surveyor->snapshot = NULL;
		if (block->callee->classes & WL_HIDES_OPERANDS)
			write_everything(surveyor);
	}
	/* Where only the next block follows, that starts from `written` itself. */
	if (block->successor_count <= 1 &&
	    (!block->successor_count ||
	     surveyor->code->blocks[block->successors[0]].rank <= block->rank + 1))
		return;
	if (!surveyor->snapshot) {
		struct wl_registers *copy = WL_NEW(surveyor->arena, struct wl_registers, 1);
		*copy = surveyor->written;
		surveyor->snapshot = copy;
	}
	surveyor->at_end[block - surveyor->code->blocks] = surveyor->snapshot;
}

void wl_survey_setup(struct wl_arena *arena, const struct wl_code *code,
		     struct wl_setup_survey *survey)
{
	const struct wl_kernel *kernel = code->function->kernel;
	bool may_use_buffer = kernel ? kernel->initial[WL_SGPRS_SCRATCH_RESOURCE].count
				     : wl_is(code->processor, WL_GFX8_9 | WL_GFX10);
	*survey = (struct wl_setup_survey){ 0 };
	struct surveyor surveyor = {
		.arena = arena,
		.code = code,
		.survey = survey,
		.listed_classes =
			WL_SMEM | WL_SCRATCH | WL_HIDES_OPERANDS | (may_use_buffer ? WL_BUFFER : 0),
		.at_end = WL_ZEROED(arena, const struct wl_registers *, code->block_count),
	};
	for (uint32_t rank = 0; rank < code->block_count; rank++) {
		const struct wl_block *block = &code->blocks[code->order[rank]];
		if (block->first >= code->own_inst_count)
			continue;
		enter_block(&surveyor, block);
		survey_block(&surveyor, block);
		leave_block(&surveyor, block);
	}
	wl_include_all(&survey->named, &survey->written);
}

bool wl_survey_leaf(struct wl_arena *arena, const struct wl_code *code,
		    struct wl_setup_survey *survey)
{
	if (code->function->kernel || code->classes & WL_CALL)
		return false;
	*survey = (struct wl_setup_survey){ 0 };
	const struct wl_inst *inst = code->insts;
	for (uint32_t i = 0, end = code->own_inst_count; i < end; i++, inst++) {
		if (wl_may_touch(inst, WL_RETURN_ADDRESS_SGPR, 2) &&
		    wl_writes(inst, WL_RETURN_ADDRESS_SGPR, 2))
			return false;
		if (listings[inst->op])
			list_operation(arena, survey, inst, i);
	}
	return true;
}

unsigned wl_extent(const struct wl_registers *set, unsigned first, unsigned end)
{
	for (unsigned word = (end + 63) / 64; word-- > first / 64;) {
		uint64_t bits = set->words[word];
		if (end < 64 * word + 64)
			bits &= (UINT64_C(1) << end % 64) - 1;
		if (bits)
			return 64 * word + 64 - (unsigned)__builtin_clzll(bits) - first;
	}
	return 0;
}
