/* A forward dataflow. A pointer is followed by its high word, to which offsets add only a carry. */
#include "hazards/ordering/origins.h"

#include "analyzer/isa/decode.h"
#include "analyzer/isa/operands.h"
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
	/* The second takes in what one trip of each loop hands to the next. */
	MOST_SWEEPS = 2,
};

struct finder {
	const struct wl_code *code;
	struct wl_origins *origins;
	wl_origin state[WL_REGISTER_END];
	/* Only registers that are written, and that some block reads first, pass between blocks. */
	uint16_t passed[WL_REGISTER_END];
	size_t passed_count;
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

static void start(struct finder *finder)
{
	wl_origin *state = finder->state;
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

static wl_origin origin_of(const wl_origin *state, const struct wl_operand *operand)
{
	wl_origin origin = state[operand->reg];
	for (unsigned n = 1; n < operand->count; n++)
		origin |= state[operand->reg + n];
	return origin;
}

static struct wl_origins origins_of_access(const wl_origin *state, const struct wl_inst *inst)
{
	struct wl_origins origins = { 0 };
	WL_FOR_USES(use, inst) {
		wl_origin all = origin_of(state, use);
		bool is_pointer = use->role == WL_BASE || use->role == WL_RESOURCE ||
				  (use->role == WL_ADDRESS && !(inst->classes & WL_BUFFER));
		if (use->role == WL_DATA)
			origins.data |= all & ~WL_FLOW_MASK;
		else if (is_pointer || use->role == WL_ADDRESS || use->role == WL_OFFSET)
			origins.address |= all & ~CARRIED;
		if (is_pointer && use->count > 1)
			origins.address |= state[use->reg + 1] & CARRIED & ~WL_FLOW_MASK;
	}
	return origins;
}

/* What all the results of an operation take from it and from its sources. */
static wl_origin common_origin(const wl_origin *state, const struct wl_inst *inst, unsigned op,
			       unsigned half)
{
	wl_origin sources = 0;
	wl_origin masks = 0;
	WL_FOR_USES(use, inst) {
		wl_origin origin =
			(use->flags & WL_SECOND_HALF) == half ? origin_of(state, use) : 0;
		sources |= origin;
		masks |= use->reg == WL_EXEC ? 0 : origin;
	}
	sources &= ~CARRIED;
	if (op == WL_OP_S_MOV_B32 || op == WL_OP_S_MOV_B64 || op == WL_OP_V_MOV_B32 ||
	    op == WL_OP_V_MOV_B64) {
		uint64_t constant = 0;
		if (sources || !wl_constant_of_half(inst, WL_SRC0, half, &constant))
			return sources;
		bool is_mask = inst->classes & WL_SALU && (uint32_t)constant + 1 <= 1;
		return (constant ? NOT_ZERO : 0) | (is_mask ? WL_FLOW_MASK : 0);
	}
	if (op == WL_OP_V_MBCNT_LO_U32_B32 || op == WL_OP_V_MBCNT_HI_U32_B32)
		return sources | WL_FROM_WORK_ITEM | WL_NOT_CONSTANT;
	if (op == WL_OP_S_GETPC_B64)
		return VARIABLES | WL_NOT_CONSTANT;
	if (combines_masks(op))
		sources |= masks & WL_FLOW_MASK;
	return sources | (inst->classes & (WL_VALU | WL_SALU) ? NOT_ZERO : WL_NOT_CONSTANT);
}

/* The words of a result, of which there are at most two if it can be a pointer. */
struct result {
	wl_origin common, carried[2];
};

static struct result compute(const wl_origin *state, const struct wl_inst *inst,
			     const struct wl_operand *def)
{
	unsigned half = def->flags & WL_SECOND_HALF;
	unsigned op = half ? (unsigned)wl_field(inst, WL_FIELD_SECOND_OP, 0) : inst->op;
	struct result result = { .common = common_origin(state, inst, op, half) };
	if (carries_pointer(op))
		WL_FOR_USES(use, inst)
			if (use->role <= WL_SRC2 && use->count == def->count &&
			    (use->flags & WL_SECOND_HALF) == half) {
				result.carried[0] |= state[use->reg];
				result.carried[1] |= state[use->reg + use->count - 1];
			}
	return result;
}

static void run(struct finder *finder, uint32_t index)
{
	wl_origin *state = finder->state;
	const struct wl_inst *inst = &finder->code->insts[index];
	const struct wl_operand *first = inst->operands;
	if (wl_is_global_access(inst))
		finder->origins[index] = origins_of_access(state, inst);
	if (!inst->defs || inst->classes & (WL_MFMA | WL_WMMA))
		return;
	if (inst->classes & WL_SMEM && finder->origins[index].address & KERNARG_SEGMENT) {
		uint64_t offset = (uint64_t)wl_field(inst, WL_FIELD_OFFSET, 0);
		for (unsigned n = 0; n < first->count; n++)
			state[first->reg + n] = argument_at(offset + UINT64_C(4) * n);
		return;
	}
	struct result result = compute(state, inst, first);
	struct result second = { .common = result.common };
	if (inst->classes & WL_VOPD)
		second = compute(state, inst, first + inst->defs - 1);
	WL_FOR_DEFS(def, inst) {
		const struct result *own = def == first ? &result : &second;
		for (unsigned n = 0; n < def->count; n++)
			state[def->reg + n] = own->common | own->carried[n > 0];
	}
}

static void list_passed_registers(struct finder *finder)
{
	const struct wl_code *code = finder->code;
	struct wl_registers written = { 0 };
	struct wl_registers read_first = { 0 };
	for (uint32_t b = 0; b < code->block_count; b++) {
		struct wl_registers here = { 0 };
		for (uint32_t i = code->blocks[b].first; i < code->blocks[b].end; i++) {
			WL_FOR_USES(use, &code->insts[i])
				if (use->count > 1 || !wl_holds(&here, use->reg))
					wl_put_operand(&read_first, *use, true);
			WL_FOR_DEFS(def, &code->insts[i])
				wl_put_operand(&here, *def, true);
		}
		wl_include_all(&written, &here);
	}
	for (unsigned word = 0; word < WL_AGPR0 / 64; word++)
		for (uint64_t bits = written.words[word] & read_first.words[word]; bits;
		     bits &= bits - 1)
			finder->passed[finder->passed_count++] =
				(uint16_t)(64 * word + (unsigned)__builtin_ctzll(bits));
}

/* Says whether `entry` grew. */
static bool pass_on(const struct finder *finder, wl_origin *entry)
{
	wl_origin added = 0;
	for (size_t n = 0; n < finder->passed_count; n++) {
		added |= finder->state[finder->passed[n]] & ~entry[n];
		entry[n] |= finder->state[finder->passed[n]];
	}
	return added;
}

static bool continues(const struct wl_code *code, uint32_t block, uint32_t next)
{
	const struct wl_block *after = &code->blocks[next];
	return after->backward_count == 1 && !after->is_entry &&
	       after->rank == code->blocks[block].rank + 1;
}

/* One pass over the blocks whose entry has grown. Says whether another is needed. */
static bool sweep(struct finder *finder, wl_origin *entries, bool *is_settled)
{
	const struct wl_code *code = finder->code;
	bool goes_on = false;
	uint32_t resident = WL_NONE;
	for (uint32_t rank = 0; rank < code->block_count; rank++) {
		uint32_t b = code->order[rank];
		const struct wl_block *block = &code->blocks[b];
		if (b != resident && is_settled[b])
			continue;
		is_settled[b] = true;
		for (size_t n = 0; b != resident && n < finder->passed_count; n++)
			finder->state[finder->passed[n]] = entries[b * finder->passed_count + n];
		if (block->is_entry)
			start(finder);
		for (uint32_t i = block->first; i < block->end; i++)
			run(finder, i);
		unsigned tested = wl_tested_register(code, block);
		if (tested)
			finder->origins[block->end - 1].address =
				finder->state[tested] & ~(tested == WL_VCC ? 0 : WL_FLOW_MASK);
		for (uint32_t s = 0; s < block->onward_count; s++) {
			uint32_t next = block->onward[s];
			if (continues(code, b, next)) {
				resident = next;
			} else if (pass_on(finder, entries + next * finder->passed_count)) {
				is_settled[next] = false;
				goes_on |= code->blocks[next].rank <= rank;
			}
		}
	}
	return goes_on;
}

const struct wl_origins *wl_find_origins(struct wl_arena *arena, const struct wl_code *code)
{
	struct finder *finder = WL_ZEROED(arena, struct finder, 1);
	finder->code = code;
	finder->origins = WL_ZEROED(arena, struct wl_origins, code->inst_count);
	list_passed_registers(finder);
	wl_origin *entries = WL_ZEROED(arena, wl_origin, finder->passed_count * code->block_count);
	bool *is_settled = WL_ZEROED(arena, bool, code->block_count);
	for (unsigned n = 0; n < MOST_SWEEPS && sweep(finder, entries, is_settled); n++)
		continue;
	return finder->origins;
}
