#include "analyzer/isa/lds_access.h"

#include "analyzer/isa/decode.h"
#include "analyzer/isa/operation.h"

enum wl_lds_effect wl_lds_effect_of(const struct wl_inst *inst)
{
	if (inst->op == WL_OP_TENSOR_LOAD_TO_LDS)
		return WL_WRITES_LDS;
	if (inst->op == WL_OP_TENSOR_STORE_FROM_LDS)
		return WL_READS_LDS;
	if (inst->classes & WL_LDS_DMA)
		return inst->classes & WL_LOAD ? WL_WRITES_LDS : WL_READS_LDS;
	if ((inst->classes & (WL_DS | WL_GDS | WL_ASYNC)) != WL_DS)
		return WL_LEAVES_LDS_ALONE;
	switch (inst->op) {
	/* These use the crossbar of the LDS, but not its memory. */
	case WL_OP_DS_PERMUTE_B32:
	case WL_OP_DS_BPERMUTE_B32:
	case WL_OP_DS_BPERMUTE_FI_B32:
	case WL_OP_DS_SWIZZLE_B32:
		return WL_LEAVES_LDS_ALONE;
	default:
		break;
	}
	if (inst->classes & WL_ATOMIC)
		return WL_UPDATES_LDS;
	if (inst->classes & WL_STORE)
		return WL_WRITES_LDS;
	return inst->classes & WL_LOAD ? WL_READS_LDS : WL_LEAVES_LDS_ALONE;
}

/* In elements, the unit of the two offsets; 0 for an instruction with one address. */
static unsigned pair_unit(enum wl_op op)
{
	switch (op) {
	case WL_OP_DS_READ2_B32:
	case WL_OP_DS_READ2_B64:
	case WL_OP_DS_WRITE2_B32:
	case WL_OP_DS_WRITE2_B64:
	case WL_OP_DS_WRXCHG2_RTN_B32:
	case WL_OP_DS_WRXCHG2_RTN_B64:
		return 1;
	case WL_OP_DS_READ2ST64_B32:
	case WL_OP_DS_READ2ST64_B64:
	case WL_OP_DS_WRITE2ST64_B32:
	case WL_OP_DS_WRITE2ST64_B64:
	case WL_OP_DS_WRXCHG2ST64_RTN_B32:
	case WL_OP_DS_WRXCHG2ST64_RTN_B64:
		return 64;
	default:
		return 0;
	}
}

struct wl_lds_access wl_lds_access_of(const struct wl_inst *inst)
{
	if (inst->classes & WL_TENSOR) {
		/* The LDS address is the second word of the first descriptor. */
		const struct wl_operand *descriptors = inst->operands + inst->defs;
		bool has_both = inst->uses >= 2;
		return (struct wl_lds_access){
			.reg = has_both ? descriptors[0].reg + 1 : WL_NEVER_KNOWN,
			.tile = has_both ? descriptors[1].reg : WL_NEVER_KNOWN,
			.effect = (uint8_t)wl_lds_effect_of(inst),
			.is_tensor = true,
		};
	}

	struct wl_lds_access access = { .bytes = (uint8_t)wl_access_bytes(inst),
					.effect = (uint8_t)wl_lds_effect_of(inst) };
	unsigned unit = pair_unit(inst->op) * access.bytes;
	if (unit) {
		access.offsets[0] = unit * (uint32_t)wl_field(inst, WL_FIELD_OFFSET0, 0);
		access.offsets[1] = unit * (uint32_t)wl_field(inst, WL_FIELD_OFFSET1, 0);
	} else {
		access.offsets[0] = (uint32_t)wl_field(inst, WL_FIELD_OFFSET, 0);
		access.offsets[1] = access.offsets[0];
	}

	if ((inst->classes & (WL_LDS_DMA | WL_ASYNC)) == WL_LDS_DMA ||
	    inst->op == WL_OP_DS_READ_ADDTID_B32 || inst->op == WL_OP_DS_WRITE_ADDTID_B32) {
		/* Each lane has a slot of one dword, or of four for the wider transfers. */
		access.reg = WL_M0;
		access.bytes = access.bytes > 4 ? access.bytes : 4;
		access.lane_stride = access.bytes > 4 ? 16 : 4;
	} else {
		/* An async copy has two addresses, and the one in LDS comes first. */
		const struct wl_operand *address = wl_operand(inst, WL_ADDRESS);
		access.reg = address ? address->reg : WL_NEVER_KNOWN;
	}
	return access;
}

const uint8_t wl_tile_words[WL_TILE_WORDS] = { 0, 3, 4 };

/* The layout is the one that Triton's AMD back end fills in (TDMUtility.cpp). */
uint32_t wl_tile_bytes(const uint32_t words[WL_TILE_WORDS], bool is_load)
{
	uint32_t control = words[0];
	uint64_t width = words[1] >> 16;
	uint64_t height = words[2] & 0xffff;
	bool repeats_or_goes_deeper = control >> 19 & 1 || words[2] >> 16;
	uint64_t bytes = width * (height ? height : 1) << (control >> 16 & 3);
	/* AITER's stores leave the pad fields set and widen the tile instead, so only loads pad. */
	if (is_load && bytes && control >> 20 & 1) {
		uint64_t interval = UINT64_C(8) << (control >> 22 & 7);
		bytes += (bytes - 1) / interval * 4 * ((control >> 25) + 1);
	}
	return repeats_or_goes_deeper || bytes >> 24 ? 0 : (uint32_t)bytes;
}
