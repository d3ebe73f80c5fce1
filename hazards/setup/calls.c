#include "hazards/setup/calls.h"

#include "analyzer/flow/calls.h"
#include "analyzer/isa/operands.h"

enum {
	RESULT_VGPRS = 32,
	STEPS_PER_INST = 16,
	SPARE_STEPS = 1 << 14,
};

struct searcher {
	struct wl_setup *setup;
	struct wl_path_walk walk;
	int64_t steps_left;
};

static struct searcher searcher_for(struct wl_setup *setup, bool is_forward)
{
	return (struct searcher){
		.setup = setup,
		.walk = { .arena = setup->arena,
			  .code = setup->code,
			  .is_forward = is_forward,
			  .callee_classes = WL_UNKNOWN },
		.steps_left = (int64_t)setup->code->own_inst_count * STEPS_PER_INST + SPARE_STEPS,
	};
}

/* Whether `inst`, which writes `reg`, may be bringing a saved value back. */
static bool may_restore(const struct wl_inst *inst)
{
	return inst->classes & WL_SMEM || inst->op == WL_OP_V_READLANE_B32 ||
	       inst->op == WL_OP_V_READFIRSTLANE_B32 ||
	       (inst->uses && (inst->op == WL_OP_S_MOV_B32 || inst->op == WL_OP_S_MOV_B64 ||
			       inst->op == WL_OP_S_CSELECT_B32 || inst->op == WL_OP_S_CSELECT_B64));
}

/* An instruction on a path to `jump` after which `reg` holds no return address; or WL_NONE. */
static uint32_t find_loss(struct searcher *searcher, uint32_t block, uint32_t jump, unsigned reg)
{
	const struct wl_code *code = searcher->setup->code;
	bool is_saved = wl_holds(&searcher->setup->survey.read_on_entry, reg);
	wl_start_walk(&searcher->walk, block, jump);
	for (struct wl_span span; wl_next_span(&searcher->walk, &span);) {
		if ((searcher->steps_left -= span.end - span.first + 1) < 0)
			break;
		uint32_t i = span.end;
		/* A sum with itself may step over an instruction, so what counts is what came
		 * before. */
		while (i > span.first && (!wl_writes(&code->insts[i - 1], reg, 1) ||
					  (wl_reads(&code->insts[i - 1], reg, 1) &&
					   !(code->insts[i - 1].classes & (WL_CALL | WL_SMEM)))))
			i--;
		if (i == span.first)
			wl_walk_on(&searcher->walk, &span);
		else if (span.end == jump && code->insts[i - 1].op == WL_OP_S_GETPC_B64)
			break; /* a long branch, or a tail call */
		else if (!is_saved || !may_restore(&code->insts[i - 1]))
			return i - 1;
	}
	return WL_NONE;
}

static bool is_tail_call(const struct wl_code *code, uint32_t inst)
{
	for (size_t n = 0; !(code->insts[inst].classes & WL_CALL) && n < code->calls_out.count; n++)
		if (code->calls_out.items[n].inst == inst)
			return !code->calls_out.items[n].function->kernel;
	return false;
}

void wl_check_return_address(struct wl_setup *setup)
{
	const struct wl_code *code = setup->code;
	if (code->is_kernel || code->function->is_snippet ||
	    !wl_holds_any(&setup->survey.written, WL_RETURN_ADDRESS_SGPR, 2))
		return;
	struct searcher searcher = searcher_for(setup, false);
	for (uint32_t b = 0; b < code->block_count; b++) {
		uint32_t jump = code->blocks[b].end - 1;
		const struct wl_inst *inst = &code->insts[jump];
		bool returns =
			inst->op == WL_OP_S_SETPC_B64 && wl_reads(inst, WL_RETURN_ADDRESS_SGPR, 2);
		if (jump >= code->own_inst_count || code->blocks[b].rank < code->main_rank ||
		    !(returns || (inst->classes & WL_LEAVES && is_tail_call(code, jump))))
			continue;
		uint32_t loss = find_loss(&searcher, b, jump, WL_RETURN_ADDRESS_SGPR);
		if (loss == WL_NONE)
			loss = find_loss(&searcher, b, jump, WL_RETURN_ADDRESS_SGPR + 1);
		if (loss == WL_NONE)
			continue;
		struct wl_hazard *hazard = wl_report_setup(setup, WL_RETURN_ADDRESS, jump, loss);
		hazard->message = "the return address in s[30:31] is overwritten and not restored";
		hazard->cause_label = "overwrites it";
		hazard->label = returns ? "returns through it" : "passes it on in a tail call";
		hazard->help = code->insts[loss].classes & WL_CALL
				       ? "save s[30:31] before the call, and restore them after it"
				       : "use other SGPRs, or save and restore s[30:31]";
		return;
	}
}

/* A call, and what is known of it. */
struct call {
	uint32_t inst;
	const struct wl_needs *needs; /* or null */
	bool has_note;
};

/* Compiled gfx8 code sets M0 to -1 for LDS, and LLVM counts on callees to leave it so. */
static bool is_only_lds_bound(const struct wl_code *code, const struct wl_inst *inst)
{
	return wl_is(code->processor, WL_GFX8) && inst->classes & WL_DS &&
	       !(inst->classes & WL_GDS) && inst->op != WL_OP_DS_APPEND &&
	       inst->op != WL_OP_DS_CONSUME;
}

/* False if it is harmless, so that later reads are still of interest. */
static bool report_m0(struct wl_setup *setup, struct call *call, uint32_t inst)
{
	bool is_harmless = is_only_lds_bound(setup->code, &setup->code->insts[inst]) &&
			   !(call->needs && call->needs->sets_m0_bound);
	if (is_harmless && (call->needs || call->has_note))
		return false;
	struct wl_hazard *hazard = wl_report_setup(setup, WL_CALL_CLOBBER, inst, call->inst);
	hazard->severity = is_harmless ? WL_NOTE : call->needs ? WL_ERROR : WL_WARNING;
	hazard->message = "m0 is read after a call that does not keep it";
	hazard->cause_label =
		call->needs ? "the callee overwrites m0" : "the callee may overwrite m0";
	hazard->label = "reads m0";
	hazard->help = "set m0 again after the call";
	call->has_note |= is_harmless;
	return !is_harmless;
}

/* The registers of `operand`, as bits of one word of a set. */
static uint64_t bits_in_word(const struct wl_operand *operand, unsigned word)
{
	if (!operand->count || !wl_overlaps(operand, 64 * word, 64))
		return 0;
	uint64_t run = (UINT64_C(1) << operand->count) - 1;
	return operand->reg >= 64 * word ? run << operand->reg % 64
					 : run >> (64 * word - operand->reg);
}

/* Gives those of `lost` that instruction `index` reads. */
static uint64_t note_reads(struct wl_setup *setup, struct call *call, uint32_t index, unsigned word,
			   uint64_t lost)
{
	const struct wl_inst *inst = &setup->code->insts[index];
	uint64_t read = 0;
	WL_FOR_USES(use, inst)
		read |= use->role == WL_OLD ? 0 : bits_in_word(use, word) & lost;
	for (uint64_t left = read; left; left &= left - 1) {
		unsigned reg = 64 * word + (unsigned)__builtin_ctzll(left);
		if (reg != WL_M0)
			wl_add_origin(setup, WL_CLOBBERED_REGISTER, index, reg, call->inst);
		else if (inst->op != WL_OP_S_MOV_B32 && !(inst->classes & WL_SENDS_MESSAGE) &&
			 !report_m0(setup, call, index))
			read &= ~(UINT64_C(1) << WL_M0 % 64);
	}
	return read;
}

/* The call changes `lost`, in that word of a set. The state of the walk is what is set again. */
static void find_reads(struct searcher *searcher, struct call call, unsigned word, uint64_t lost)
{
	struct wl_setup *setup = searcher->setup;
	const struct wl_code *code = setup->code;
	wl_start_walk(&searcher->walk, wl_block_index(code, call.inst), call.inst);
	for (struct wl_span span; lost && wl_next_span(&searcher->walk, &span);) {
		if ((searcher->steps_left -= span.end - span.first + 1) < 0)
			return;
		for (uint32_t i = span.first; i < span.end && lost & ~span.state; i++) {
			const struct wl_inst *inst = &code->insts[i];
			if (inst->classes & (WL_CALL | WL_UNKNOWN))
				span.state = UINT64_MAX;
			if (!wl_may_touch(inst, 64 * word, 64))
				continue;
			lost &= ~note_reads(setup, &call, i, word, lost & ~span.state);
			WL_FOR_DEFS(def, inst)
				span.state |= bits_in_word(def, word) & lost;
		}
		if (lost & ~span.state)
			wl_walk_on(&searcher->walk, &span);
	}
}

/* `left` is the mode that the callee returns with. */
static void check_mode(struct searcher *searcher, uint32_t call, struct wl_mode_bits left)
{
	struct wl_setup *setup = searcher->setup;
	const struct wl_code *code = setup->code;
	struct wl_mode_bits before = wl_float_modes(setup->arena, code)[call];
	searcher->steps_left -= code->inst_count;
	if (!((before.value ^ left.value) & before.known & left.known))
		return;
	wl_start_walk(&searcher->walk, wl_block_index(code, call), call);
	for (struct wl_span span; wl_next_span(&searcher->walk, &span);) {
		uint32_t i = span.first;
		while (i < span.end && !wl_mode_write_of(&code->insts[i]).mask &&
		       !(code->insts[i].classes & (WL_CALL | WL_READS_MODE)))
			i++;
		if (i == span.end) {
			wl_walk_on(&searcher->walk, &span);
		} else if (code->insts[i].classes & WL_VALU) {
			struct wl_hazard *hazard = wl_report_setup(setup, WL_CALL_CLOBBER, i, call);
			hazard->severity = WL_WARNING;
			hazard->message =
				"a callee leaves another rounding or denormal mode behind";
			hazard->cause_label = "the callee changes MODE and does not restore it";
			hazard->label = "computes in that mode";
			hazard->help = "restore MODE before the callee returns, or after the call";
			return;
		}
	}
}

void wl_check_clobbers(struct wl_setup *setup, const struct wl_needs *const *callees)
{
	const struct wl_code *code = setup->code;
	if (!(code->classes & WL_CALL))
		return;
	struct searcher searcher = searcher_for(setup, true);
	struct wl_registers kept = setup->survey.written;
	wl_put_run(&kept, WL_VGPR0, RESULT_VGPRS, false);
	wl_put_run(&kept, WL_EXEC, 2, false);
	wl_exclude(&kept, WL_MODE);
	for (const struct wl_block *block = code->blocks;
	     block != code->blocks + code->block_count && block->first < code->own_inst_count;
	     block++) {
		uint32_t call = block->end - 1;
		if (!(code->insts[call].classes & WL_CALL))
			continue;
		size_t n = 0;
		for (; n < code->calls_out.count && code->calls_out.items[n].inst != call; n++)
			searcher.steps_left--;
		const struct wl_needs *needs = n < code->calls_out.count ? callees[n] : NULL;
		for (unsigned word = 0; needs && word < WL_REGISTER_WORDS; word++)
			if (needs->clobbered.words[word] & kept.words[word])
				find_reads(&searcher, (struct call){ call, needs, false }, word,
					   needs->clobbered.words[word] & kept.words[word]);
		if (needs && needs->mode.known)
			check_mode(&searcher, call, needs->mode);
		if (!needs && code->insts[call].classes & WL_LEAVES && wl_holds(&kept, WL_M0))
			find_reads(&searcher, (struct call){ .inst = call }, WL_M0 / 64,
				   UINT64_C(1) << WL_M0 % 64);
		if (searcher.steps_left < 0)
			return;
	}
}
