/* A forward dataflow. A pointer is followed by its high word, to which offsets add only a carry. */
#include "hazards/ordering/origins.h"

#include <string.h>

#include "analyzer/isa/decode.h"
#include "analyzer/values/slice.h"
#include "hazards/ordering/caches.h"

#define KERNARG_SEGMENT (UINT64_C(1) << 61)
#define NOT_ZERO (UINT64_C(1) << 62)
#define VARIABLES (UINT64_C(1) << 55)
#define CARRIED (WL_POINTERS | KERNARG_SEGMENT | WL_FLOW_MASK)

enum {
	MOST_ARGUMENTS = 55,
	TTMP7 = 115,
	TTMP9 = 117,
	ARGUMENT_VGPRS = 32, /* of the calling convention */
	WIDEST_OPERAND = 64,
};

struct finder {
	const struct wl_code *code;
	unsigned registers; /* that are followed: up to the highest VGPR in use */
	struct wl_origins *origins;
};

static wl_origin argument_at(uint64_t offset)
{
	return WL_NOT_CONSTANT | (offset / 8 < MOST_ARGUMENTS ? UINT64_C(1) << offset / 8 : 0);
}

static void start_kernel(const struct wl_kernel *kernel, wl_origin *state)
{
	const struct wl_sgpr_range *initial = kernel->initial;
	for (unsigned n = 0; n < initial[WL_SGPRS_KERNARG].count; n++)
		state[initial[WL_SGPRS_KERNARG].first + n] |= KERNARG_SEGMENT;
	for (unsigned n = 0; n < initial[WL_SGPRS_PRELOAD].count; n++)
		state[initial[WL_SGPRS_PRELOAD].first + n] |=
			argument_at(kernel->preload_offset + 4 * n);
	wl_origin x = WL_FROM_WORKGROUP & -WL_FROM_WORKGROUP;
	for (unsigned axis = 0; axis < 3; axis++) {
		struct wl_sgpr_range id = initial[WL_SGPRS_WORKGROUP_ID_X + axis];
		if (kernel->workgroup_ids_in_ttmps)
			state[axis ? TTMP7 : TTMP9] |= x << axis;
		else if (id.count)
			state[id.first] |= x << axis;
	}
	for (unsigned n = 0; n < (kernel->packs_workitem_ids ? 1 : 3); n++)
		state[WL_VGPR0 + n] |= WL_FROM_WORK_ITEM;
}

static void start(const struct finder *finder, wl_origin *state)
{
	for (unsigned reg = 0; reg < WL_VGPR0 + ARGUMENT_VGPRS; reg++)
		state[reg] |= WL_NOT_CONSTANT;
	if (finder->code->function->kernel) {
		start_kernel(finder->code->function->kernel, state);
		return;
	}
	for (unsigned n = 0; n < ARGUMENT_VGPRS; n++)
		state[WL_VGPR0 + n] |= argument_at(UINT64_C(8) * n) | WL_FROM_WORK_ITEM;
}

static bool carries_pointer(unsigned op)
{
	switch (op) {
	case WL_OP_S_MOV_B32:
	case WL_OP_S_MOV_B64:
	case WL_OP_S_ADD_U32:
	case WL_OP_S_ADDC_U32:
	case WL_OP_S_SUBB_U32:
	case WL_OP_S_ADD_U64:
	case WL_OP_S_AND_B32:
	case WL_OP_S_OR_B32:
	case WL_OP_S_BITSET1_B32:
	case WL_OP_S_SEXT_I32_I16:
	case WL_OP_S_CSELECT_B32:
	case WL_OP_S_CSELECT_B64:
	case WL_OP_V_MOV_B32:
	case WL_OP_V_MOV_B64:
	case WL_OP_V_PK_MOV_B32:
	case WL_OP_V_ADDC_U32:
	case WL_OP_V_ADD_U64:
	case WL_OP_V_LSHL_ADD_U64:
	case WL_OP_V_MAD_U64_U32:
	case WL_OP_V_MAD_I64_I32:
	case WL_OP_V_MAD_NC_U64_U32:
	case WL_OP_V_MAD_NC_I64_I32:
	case WL_OP_V_CNDMASK_B32:
	case WL_OP_V_READFIRSTLANE_B32:
		return true;
	default:
		return false;
	}
}

static bool combines_masks(unsigned op)
{
	return op == WL_OP_S_AND_B32 || op == WL_OP_S_AND_B64 || op == WL_OP_S_ANDN2_B32 ||
	       op == WL_OP_S_ANDN2_B64 || op == WL_OP_S_OR_B32 || op == WL_OP_S_OR_B64 ||
	       op == WL_OP_S_XOR_B32 || op == WL_OP_S_XOR_B64;
}

static wl_origin origin_of(const struct finder *finder, const wl_origin *state, unsigned reg)
{
	return reg < finder->registers ? state[reg] : WL_NOT_CONSTANT;
}

static wl_origin origin_of_all(const struct finder *finder, const wl_origin *state,
			       const struct wl_operand *operand)
{
	wl_origin origin = 0;
	for (unsigned n = 0; n < operand->count; n++)
		origin |= origin_of(finder, state, operand->reg + n);
	return origin;
}

static struct wl_origins origins_of_access(const struct finder *finder, const wl_origin *state,
					   const struct wl_inst *inst)
{
	struct wl_origins origins = { 0 };
	WL_FOR_USES(use, inst) {
		wl_origin all = origin_of_all(finder, state, use);
		bool is_pointer = use->role == WL_BASE || use->role == WL_RESOURCE ||
				  (use->role == WL_ADDRESS && !(inst->classes & WL_BUFFER));
		if (use->role == WL_DATA)
			origins.data |= all & ~WL_FLOW_MASK;
		else if (is_pointer || use->role == WL_ADDRESS || use->role == WL_OFFSET)
			origins.address |= all & ~CARRIED;
		if (is_pointer && use->count > 1)
			origins.address |=
				origin_of(finder, state, use->reg + 1) & CARRIED & ~WL_FLOW_MASK;
	}
	return origins;
}

/* Of a result that is computed from registers and constants. */
static void compute(const struct finder *finder, const wl_origin *state, const struct wl_inst *inst,
		    const struct wl_operand *def, wl_origin *words)
{
	bool second = def->flags & WL_SECOND_HALF;
	unsigned op = second ? (unsigned)wl_field(inst, WL_FIELD_SECOND_OP, 0) : inst->op;
	bool carries = def->role == WL_DST && carries_pointer(op);
	uint64_t constant = 1;
	if (carries)
		wl_constant_of_half(inst, WL_SRC0, second, &constant);
	wl_origin common = constant ? NOT_ZERO : 0;
	if (op == WL_OP_V_MBCNT_LO_U32_B32 || op == WL_OP_V_MBCNT_HI_U32_B32)
		common |= WL_FROM_WORK_ITEM | WL_NOT_CONSTANT;
	else if (op == WL_OP_S_GETPC_B64)
		common |= VARIABLES | WL_NOT_CONSTANT;
	else if (!(inst->classes & (WL_VALU | WL_SALU)))
		common |= WL_NOT_CONSTANT;
	else if ((op == WL_OP_S_MOV_B32 || op == WL_OP_S_MOV_B64) && (uint32_t)constant + 1 <= 1)
		common |= WL_FLOW_MASK;

	memset(words, 0, def->count * sizeof(*words));
	WL_FOR_USES(use, inst) {
		if ((use->flags ^ def->flags) & WL_SECOND_HALF)
			continue;
		wl_origin all = origin_of_all(finder, state, use);
		common |= all & ~CARRIED;
		if (combines_masks(op) && use->reg != WL_EXEC)
			common |= all & WL_FLOW_MASK;
		if (carries && use->role <= WL_SRC2 && use->count == def->count)
			for (unsigned n = 0; n < def->count; n++)
				words[n] |= origin_of(finder, state, use->reg + n);
	}
	for (unsigned n = 0; n < def->count; n++)
		words[n] |= common;
}

static void run(const struct finder *finder, wl_origin *state, uint32_t index)
{
	const struct wl_inst *inst = &finder->code->insts[index];
	bool loads_arguments = false;
	if (wl_is_global_access(inst)) {
		struct wl_origins origins = origins_of_access(finder, state, inst);
		loads_arguments = origins.address & KERNARG_SEGMENT && inst->classes & WL_SMEM;
		finder->origins[index] = origins;
	}
	if (inst->classes & (WL_MFMA | WL_WMMA))
		return;
	/* A later result may be computed from the register of an earlier one. */
	wl_origin words[2][WIDEST_OPERAND];
	unsigned defs = inst->defs < 2 ? inst->defs : 2;
	for (unsigned d = 0; d < defs; d++)
		compute(finder, state, inst, &inst->operands[d], words[d]);
	for (unsigned n = 0; loads_arguments && defs && n < inst->operands->count; n++)
		words[0][n] = argument_at((uint64_t)wl_field(inst, WL_FIELD_OFFSET, 0) + 4 * n);
	for (unsigned d = 0; d < inst->defs; d++) {
		const struct wl_operand *def = &inst->operands[d];
		for (unsigned n = 0; n < def->count && def->reg + n < finder->registers; n++)
			state[def->reg + n] = d < defs ? words[d][n] : words[0][0] & ~CARRIED;
	}
}

static unsigned registers_in_use(const struct wl_code *code)
{
	unsigned end = WL_VGPR0 + ARGUMENT_VGPRS;
	for (uint32_t i = 0; i < code->inst_count; i++)
		WL_FOR_DEFS(def, &code->insts[i])
			if (def->reg < WL_AGPR0 && (unsigned)def->reg + def->count > end)
				end = (unsigned)def->reg + def->count;
	return end;
}

const struct wl_origins *wl_find_origins(struct wl_arena *arena, const struct wl_code *code)
{
	struct finder finder = { code, registers_in_use(code),
				 WL_ZEROED(arena, struct wl_origins, code->inst_count) };
	size_t size = finder.registers;
	wl_origin *entries = WL_ZEROED(arena, wl_origin, size * code->block_count);
	wl_origin *state = WL_NEW(arena, wl_origin, size);
	struct wl_worklist work = wl_worklist(arena, code);
	for (uint32_t b; (b = wl_next_block(&work)) != WL_NONE;) {
		const struct wl_block *block = &code->blocks[b];
		memcpy(state, entries + b * size, size * sizeof(*state));
		if (block->is_entry)
			start(&finder, state);
		for (uint32_t i = block->first; i < block->end; i++)
			run(&finder, state, i);
		unsigned tested = wl_tested_register(code, block);
		if (tested)
			finder.origins[block->end - 1].address =
				state[tested] & ~(tested == WL_VCC ? 0 : WL_FLOW_MASK);
		for (uint32_t s = 0; s < block->onward_count; s++) {
			wl_origin *entry = entries + block->onward[s] * size;
			wl_origin added = 0;
			for (size_t reg = 0; reg < size; reg++) {
				added |= state[reg] & ~entry[reg];
				entry[reg] |= state[reg];
			}
			if (added)
				wl_revisit(&work, block->onward[s]);
		}
	}
	return finder.origins;
}
