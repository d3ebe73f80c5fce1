#include "hazards/setup/control.h"

#include "analyzer/isa/decode.h"
#include "analyzer/isa/operands.h"

enum {
	/* No one puts a compare further from its branch, and this keeps the time linear. */
	FURTHEST_COMPARE = 256
};

static bool is_scalar_compare(const struct wl_inst *inst)
{
	return inst->defs == 1 && inst->operands[0].reg == WL_SCC;
}

/* The instruction before `inst` if control can come from nowhere else; or WL_NONE. */
static uint32_t only_predecessor(const struct wl_code *code, const struct wl_block **block,
				 uint32_t inst)
{
	if (inst > (*block)->first)
		return inst - 1;
	if ((*block)->predecessor_count != 1 || (*block)->is_entry || (*block)->is_called)
		return WL_NONE;
	*block = &code->blocks[(*block)->predecessors[0]];
	return (*block)->end - 1;
}

/* Whether any path from the compare reads its SCC. */
static bool is_tested(struct wl_setup *setup, uint32_t compare)
{
	const struct wl_code *code = setup->code;
	struct wl_path_walk walk = { .arena = setup->arena, .code = code, .is_forward = true };
	wl_start_walk(&walk, wl_block_index(code, compare), compare);
	unsigned steps = 0;
	for (struct wl_span span; wl_next_span(&walk, &span);) {
		uint32_t i = span.first;
		for (; i < span.end; i++) {
			if (wl_reads(&code->insts[i], WL_SCC, 1) || ++steps > 4 * FURTHEST_COMPARE)
				return true;
			if (wl_writes(&code->insts[i], WL_SCC, 1))
				break;
		}
		if (i == span.end)
			wl_walk_on(&walk, &span);
	}
	return false;
}

static void check_scc_test(struct wl_setup *setup, uint32_t test)
{
	const struct wl_code *code = setup->code;
	if (test && is_scalar_compare(&code->insts[test - 1]))
		return;
	const struct wl_block *block = wl_block_of(code, test);
	uint32_t clobber = WL_NONE;
	uint32_t i = test;
	for (unsigned steps = 0;; steps++) {
		i = only_predecessor(code, &block, i);
		if (i == WL_NONE || steps == FURTHEST_COMPARE)
			return;
		const struct wl_inst *inst = &code->insts[i];
		if (!(inst->classes & WL_SALU))
			continue;
		if (is_scalar_compare(inst))
			break;
		bool writes = wl_writes(inst, WL_SCC, 1);
		/* An add with carry passes on no compare, so the search goes on past it. */
		if (inst->classes & WL_CALL || (!writes && wl_reads(inst, WL_SCC, 1)))
			return;
		clobber = writes ? i : clobber;
	}
	if (clobber == WL_NONE || !wl_can_run(code, test) || is_tested(setup, i))
		return;
	struct wl_hazard *hazard = wl_report_setup(setup, WL_SCC_CLOBBERED, clobber, i);
	hazard->message = wl_arena_printf(
		setup->arena, "SCC is overwritten between a compare and the %s at %#llx",
		code->insts[test].classes & WL_BRANCH ? "branch" : "select",
		(unsigned long long)wl_address(code, &code->insts[test]));
	hazard->cause_label = "its result is never read";
	hazard->label = "sets SCC too";
	hazard->help = "move the compare down to what tests it, or remove it if it is left over; "
		       "in inline assembly, list \"scc\" among the clobbers";
}

static bool needs_lanes(const struct wl_inst *inst)
{
	return inst->classes & (WL_VMEM | WL_DS) && !(inst->classes & WL_GDS) &&
	       inst->classes & (WL_STORE | WL_ATOMIC | WL_SCRATCH);
}

/* EXEC is empty from instruction `first` of `block` on, because of `cause`. */
static void check_without_lanes(struct wl_setup *setup, const struct wl_block *block,
				uint32_t first, uint32_t cause)
{
	const struct wl_code *code = setup->code;
	for (uint32_t i = first; i < block->end; i++) {
		const struct wl_inst *inst = &code->insts[i];
		if (inst->classes & WL_WRITES_SGPR && wl_writes(inst, WL_EXEC, 2))
			return;
		if (!needs_lanes(inst) || !wl_can_run(code, i))
			continue;
		struct wl_hazard *hazard = wl_report_setup(setup, WL_EMPTY_EXEC, i, cause);
		hazard->message = inst->classes & WL_LOAD
					  ? "nothing is reloaded, because EXEC is empty here"
					  : "nothing is stored, because EXEC is empty here";
		hazard->cause_label = cause + 1 == first && first != block->first
					      ? "empties EXEC"
					      : "comes here with no lane";
		hazard->label = "runs for no lane";
		hazard->help = "move it below the instruction that restores EXEC";
		return;
	}
}

/* The successor that the branch at the end of `block` takes without lanes, or WL_NONE. */
static uint32_t way_without_lanes(const struct wl_code *code, const struct wl_block *block)
{
	unsigned op = code->insts[block->end - 1].op;
	if (block->successor_count != 2 || block->successors[0] == block->successors[1] ||
	    (op != WL_OP_S_CBRANCH_EXECZ && op != WL_OP_S_CBRANCH_EXECNZ))
		return WL_NONE;
	/* Where LLVM branches to a trap with any lane, what follows is not meant to run at all. */
	const struct wl_block *with_lanes =
		&code->blocks[block->successors[op != WL_OP_S_CBRANCH_EXECZ]];
	if (code->insts[with_lanes->first].op == WL_OP_S_TRAP)
		return WL_NONE;
	return block->successors[op == WL_OP_S_CBRANCH_EXECZ];
}

static void check_exec_branches(struct wl_setup *setup)
{
	const struct wl_code *code = setup->code;
	const struct wl_block *end = code->blocks + code->block_count;
	for (const struct wl_block *block = code->blocks;
	     block != end && block->first < code->own_inst_count; block++) {
		bool is_empty = block->predecessor_count && !block->is_entry && !block->is_called;
		for (uint32_t p = block->predecessor_count; is_empty && p--;)
			is_empty = way_without_lanes(code, &code->blocks[block->predecessors[p]]) ==
				   block - code->blocks;
		if (is_empty)
			check_without_lanes(setup, block, block->first,
					    code->blocks[block->predecessors[0]].end - 1);
	}
}

void wl_check_control(struct wl_setup *setup)
{
	const struct wl_code *code = setup->code;
	const struct wl_setup_survey *survey = &setup->survey;
	for (size_t n = 0; n < survey->scc_tests.count; n++)
		check_scc_test(setup, survey->scc_tests.items[n]);
	for (size_t n = 0; n < survey->exec_moves.count; n++) {
		uint32_t move = survey->exec_moves.items[n];
		uint64_t mask = 0;
		if (wl_constant(&code->insts[move], WL_SRC0, &mask) && !mask &&
		    (code->insts[move].operands[0].count == 2 ||
		     (code->wave32 && !code->wave_size_guessed)))
			check_without_lanes(setup, wl_block_of(code, move), move + 1, move);
	}
	check_exec_branches(setup);
}
