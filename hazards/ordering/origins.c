/*
 * One pass in reverse postorder, so a loop is seen on its first trip, and a subroutine knows no
 * pointers. A pointer is followed by its high word, to which offsets add only a carry.
 */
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
	ARGUMENT_VGPRS = 32,  /* of the calling convention */
	SCALARS = WL_SCC + 2, /* even */
};

struct finder {
	const struct wl_code *code;
	struct wl_origins *origins;
	struct wl_arena *arena;
	wl_provenance state[WL_REGISTER_END];
	unsigned vgprs;	       /* up to the highest that has been written */
	struct entry *entries; /* for each block */
};

/* The scalar registers and then `vgprs` vector ones. Those beyond have no origin yet. */
struct entry {
	wl_provenance *origins;
	unsigned vgprs;
};

static wl_provenance argument_at(uint64_t offset)
{
	return WL_NOT_CONSTANT | (offset / 8 < MOST_ARGUMENTS ? UINT64_C(1) << offset / 8 : 0);
}

static void start_kernel(const struct wl_kernel *kernel, wl_provenance *state)
{
	const struct wl_sgpr_range *initial = kernel->initial;
	for (unsigned n = 0; n < initial[WL_SGPRS_KERNARG].count; n++)
		state[initial[WL_SGPRS_KERNARG].first + n] |= KERNARG_SEGMENT;
	for (unsigned n = 0; n < initial[WL_SGPRS_PRELOAD].count; n++)
		state[initial[WL_SGPRS_PRELOAD].first + n] |=
			argument_at(kernel->preload_offset + 4 * n);
	wl_provenance x = WL_FROM_WORKGROUP & -WL_FROM_WORKGROUP;
	for (unsigned axis = 0; axis < 3; axis++) {
		struct wl_sgpr_range id = initial[WL_SGPRS_WORKGROUP_ID_X + axis];
		if (kernel->workgroup_ids_in_ttmps)
			state[axis ? WL_TTMP7 : WL_TTMP9] |= x << axis;
		else if (id.count)
			state[id.first] |= x << axis;
	}
	for (unsigned n = 0; n < (kernel->packs_workitem_ids ? 1 : 3); n++)
		state[WL_VGPR0 + n] |= WL_FROM_WORK_ITEM;
}

static void start(struct finder *finder)
{
	wl_provenance *state = finder->state;
	for (unsigned reg = 0; reg < WL_VGPR0 + ARGUMENT_VGPRS; reg++)
		state[reg] |= WL_NOT_CONSTANT;
	if (finder->code->function->kernel) {
		start_kernel(finder->code->function->kernel, state);
		return;
	}
	for (unsigned n = 0; n < ARGUMENT_VGPRS; n++)
		state[WL_VGPR0 + n] |= argument_at(UINT64_C(8) * n) | WL_FROM_WORK_ITEM;
}

enum effect {
	CARRIES_POINTER = 1,
	COMBINES_MASKS = 2,
	MOVES = 4,
	COUNTS_LANES = 8,
};

static const uint8_t effects[WL_OP_COUNT] = {
	[WL_OP_S_ADDC_U32] = CARRIES_POINTER,
	[WL_OP_S_ADD_U32] = CARRIES_POINTER,
	[WL_OP_S_ADD_U64] = CARRIES_POINTER,
	[WL_OP_S_ANDN2_B32] = COMBINES_MASKS,
	[WL_OP_S_ANDN2_B64] = COMBINES_MASKS,
	[WL_OP_S_AND_B32] = CARRIES_POINTER | COMBINES_MASKS,
	[WL_OP_S_AND_B64] = COMBINES_MASKS,
	[WL_OP_S_BITSET1_B32] = CARRIES_POINTER,
	[WL_OP_S_CSELECT_B32] = CARRIES_POINTER,
	[WL_OP_S_CSELECT_B64] = CARRIES_POINTER,
	[WL_OP_S_MOV_B32] = CARRIES_POINTER | MOVES,
	[WL_OP_S_MOV_B64] = CARRIES_POINTER | MOVES,
	[WL_OP_S_OR_B32] = CARRIES_POINTER | COMBINES_MASKS,
	[WL_OP_S_OR_B64] = COMBINES_MASKS,
	[WL_OP_S_SEXT_I32_I16] = CARRIES_POINTER,
	[WL_OP_S_SUBB_U32] = CARRIES_POINTER,
	[WL_OP_S_XOR_B32] = COMBINES_MASKS,
	[WL_OP_S_XOR_B64] = COMBINES_MASKS,
	[WL_OP_V_ADDC_U32] = CARRIES_POINTER,
	[WL_OP_V_ADD_U64] = CARRIES_POINTER,
	[WL_OP_V_CNDMASK_B32] = CARRIES_POINTER,
	[WL_OP_V_LSHL_ADD_U64] = CARRIES_POINTER,
	[WL_OP_V_MAD_I64_I32] = CARRIES_POINTER,
	[WL_OP_V_MAD_NC_I64_I32] = CARRIES_POINTER,
	[WL_OP_V_MAD_NC_U64_U32] = CARRIES_POINTER,
	[WL_OP_V_MAD_U64_U32] = CARRIES_POINTER,
	[WL_OP_V_MBCNT_HI_U32_B32] = COUNTS_LANES,
	[WL_OP_V_MBCNT_LO_U32_B32] = COUNTS_LANES,
	[WL_OP_V_MOV_B32] = CARRIES_POINTER | MOVES,
	[WL_OP_V_MOV_B64] = CARRIES_POINTER | MOVES,
	[WL_OP_V_PK_MOV_B32] = CARRIES_POINTER,
	[WL_OP_V_READFIRSTLANE_B32] = CARRIES_POINTER,
};

static inline wl_provenance origin_of(const wl_provenance *state, const struct wl_operand *operand)
{
	wl_provenance origin = state[operand->reg] | state[operand->reg + operand->count - 1];
	for (unsigned n = 2; n < operand->count; n++)
		origin |= state[operand->reg + n - 1];
	return origin;
}

static struct wl_origins origins_of_access(const wl_provenance *state, const struct wl_inst *inst)
{
	struct wl_origins origins = { 0 };
	WL_FOR_USES(use, inst) {
		wl_provenance all = origin_of(state, use);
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

/* What a move gives if no register with an origin is its source. */
static wl_provenance origin_of_constant(const struct wl_inst *inst, unsigned half)
{
	uint64_t constant = 0;
	if (!wl_constant_of_half(inst, WL_SRC0, half, &constant))
		return 0;
	bool is_mask = inst->classes & WL_SALU && (uint32_t)constant + 1 <= 1;
	return (constant ? NOT_ZERO : 0) | (is_mask ? WL_FLOW_MASK : 0);
}

/* The words of a result, of which there are at most two if it can be a pointer. */
struct result {
	wl_provenance common, carried[2];
};

static inline wl_provenance only_if(bool holds, wl_provenance origin)
{
	return origin & -(wl_provenance)holds;
}

static inline struct result compute(const wl_provenance *state, const struct wl_inst *inst,
				    const struct wl_operand *def)
{
	unsigned half = def->flags & WL_SECOND_HALF;
	unsigned op = half ? (unsigned)wl_field(inst, WL_FIELD_SECOND_OP, 0) : inst->op;
	unsigned effect = effects[op];
	struct result result = { 0 };
	wl_provenance masks = 0;
	WL_FOR_USES(use, inst) {
		if ((use->flags & WL_SECOND_HALF) != half)
			continue;
		wl_provenance origin = origin_of(state, use);
		result.common |= origin & ~CARRIED;
		masks |= only_if(use->reg != WL_EXEC, origin);
		bool carries = effect & CARRIES_POINTER && use->role <= WL_SRC2 &&
			       use->count == def->count;
		result.carried[0] |= only_if(carries, state[use->reg]);
		result.carried[1] |= only_if(carries, state[use->reg + use->count - 1]);
	}
	if (effect & MOVES)
		result.common = result.common ? result.common : origin_of_constant(inst, half);
	else if (effect & COUNTS_LANES)
		result.common |= WL_FROM_WORK_ITEM | WL_NOT_CONSTANT;
	else if (op == WL_OP_S_GETPC_B64)
		result.common = VARIABLES | WL_NOT_CONSTANT;
	else
		result.common |= only_if(effect & COMBINES_MASKS, masks & WL_FLOW_MASK) |
				 (inst->classes & (WL_VALU | WL_SALU) ? NOT_ZERO : WL_NOT_CONSTANT);
	return result;
}

static void run(struct finder *finder, uint32_t index)
{
	wl_provenance *state = finder->state;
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
		if (def->reg >= WL_AGPR0)
			continue;
		if ((unsigned)def->reg + def->count > WL_VGPR0 + finder->vgprs)
			finder->vgprs = (def->reg + def->count - WL_VGPR0 + 1U) & ~1U;
		const struct result *own = def == first ? &result : &second;
		/* One register and two are both common, and neither takes the loop. */
		for (unsigned n = 2; n < def->count; n++)
			state[def->reg + n - 1] = own->common | own->carried[1];
		state[def->reg + def->count - 1] = own->common | own->carried[1];
		state[def->reg] = own->common | own->carried[0];
	}
}

/* `count` is even. */
static void include(wl_provenance *into, const wl_provenance *from, size_t count)
{
	typedef wl_provenance pair __attribute__((vector_size(16), aligned(8), may_alias));
#pragma GCC unroll 4
	for (size_t n = 0; n < count; n += 2)
		*(pair *)(into + n) |= *(const pair *)(from + n);
}

static void pass_on(struct finder *finder, struct entry *entry)
{
	const wl_provenance *vectors = finder->state + WL_VGPR0;
	struct entry old = *entry;
	if (old.origins && old.vgprs == finder->vgprs) {
		include(entry->origins, finder->state, SCALARS);
		include(entry->origins + SCALARS, vectors, old.vgprs);
		return;
	}
	*entry = (struct entry){ WL_NEW(finder->arena, wl_provenance, SCALARS + finder->vgprs),
				 finder->vgprs };
	memcpy(entry->origins, finder->state, SCALARS * sizeof(wl_provenance));
	memcpy(entry->origins + SCALARS, vectors, entry->vgprs * sizeof(wl_provenance));
	if (old.origins)
		include(entry->origins, old.origins, SCALARS + old.vgprs);
}

static void enter(struct finder *finder, const struct entry *entry)
{
	wl_provenance *vectors = finder->state + WL_VGPR0;
	memset(vectors + entry->vgprs, 0, (finder->vgprs - entry->vgprs) * sizeof(wl_provenance));
	if (!entry->origins) {
		memset(finder->state, 0, SCALARS * sizeof(wl_provenance));
		return;
	}
	memcpy(finder->state, entry->origins, SCALARS * sizeof(wl_provenance));
	memcpy(vectors, entry->origins + SCALARS, entry->vgprs * sizeof(wl_provenance));
}

static bool continues(const struct wl_code *code, uint32_t block, uint32_t next)
{
	const struct wl_block *after = &code->blocks[next];
	return after->predecessor_count == 1 && !after->is_entry &&
	       after->rank == code->blocks[block].rank + 1;
}

static void visit(struct finder *finder, const struct wl_block *block)
{
	if (block->is_entry)
		start(finder);
	for (uint32_t i = block->first; i < block->end; i++)
		run(finder, i);
	unsigned tested = wl_tested_register(finder->code, block);
	if (tested)
		finder->origins[block->end - 1].address =
			finder->state[tested] & ~(tested == WL_VCC ? 0 : WL_FLOW_MASK);
}

const struct wl_origins *wl_find_origins(struct wl_arena *arena, const struct wl_code *code)
{
	struct finder *finder = WL_ZEROED(arena, struct finder, 1);
	finder->code = code;
	finder->arena = arena;
	finder->vgprs = ARGUMENT_VGPRS;
	finder->origins = WL_ZEROED(arena, struct wl_origins, code->inst_count);
	finder->entries = WL_ZEROED(arena, struct entry, code->block_count);
	uint32_t resident = WL_NONE;
	for (uint32_t rank = 0; rank < code->block_count; rank++) {
		uint32_t b = code->order[rank];
		const struct wl_block *block = &code->blocks[b];
		if (b != resident)
			enter(finder, &finder->entries[b]);
		visit(finder, block);
		for (uint32_t s = 0; s < block->successor_count; s++) {
			uint32_t next = block->successors[s];
			if (continues(code, b, next))
				resident = next;
			else if (code->blocks[next].rank > rank)
				pass_on(finder, &finder->entries[next]);
		}
	}
	return finder->origins;
}
