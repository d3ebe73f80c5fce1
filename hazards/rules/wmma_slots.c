#include "hazards/rules/wmma_slots.h"

#include "analyzer/isa/decode.h"

enum {
	FORMAT_FP4 = 4
};

enum shape {
	OTHER_SHAPE,
	BYTES_K64,
	BYTES_K128,
	FP4_32X16,
	MIXED_FORMATS,
	INTEGER
};

static enum shape shape_of(const struct wl_inst *inst)
{
	switch (inst->op) {
	case WL_OP_V_WMMA_F32_16X16X64_FP8_FP8:
	case WL_OP_V_WMMA_F32_16X16X64_FP8_BF8:
	case WL_OP_V_WMMA_F32_16X16X64_BF8_FP8:
	case WL_OP_V_WMMA_F32_16X16X64_BF8_BF8:
	case WL_OP_V_WMMA_F16_16X16X64_FP8_FP8:
	case WL_OP_V_WMMA_F16_16X16X64_FP8_BF8:
	case WL_OP_V_WMMA_F16_16X16X64_BF8_FP8:
	case WL_OP_V_WMMA_F16_16X16X64_BF8_BF8:
		return BYTES_K64;
	case WL_OP_V_WMMA_F32_16X16X128_FP8_FP8:
	case WL_OP_V_WMMA_F32_16X16X128_FP8_BF8:
	case WL_OP_V_WMMA_F32_16X16X128_BF8_FP8:
	case WL_OP_V_WMMA_F32_16X16X128_BF8_BF8:
	case WL_OP_V_WMMA_F16_16X16X128_FP8_FP8:
	case WL_OP_V_WMMA_F16_16X16X128_FP8_BF8:
	case WL_OP_V_WMMA_F16_16X16X128_BF8_FP8:
	case WL_OP_V_WMMA_F16_16X16X128_BF8_BF8:
		return BYTES_K128;
	case WL_OP_V_WMMA_F32_32X16X128_F4:
	case WL_OP_V_WMMA_SCALE_F32_32X16X128_F4:
	case WL_OP_V_WMMA_SCALE16_F32_32X16X128_F4:
		return FP4_32X16;
	case WL_OP_V_WMMA_F32_16X16X128_F8F6F4:
	case WL_OP_V_WMMA_SCALE_F32_16X16X128_F8F6F4:
	case WL_OP_V_WMMA_SCALE16_F32_16X16X128_F8F6F4:
		return MIXED_FORMATS;
	case WL_OP_V_WMMA_I32_16X16X64_IU8:
	case WL_OP_V_SWMMAC_I32_16X16X128_IU8:
		return INTEGER;
	default:
		return OTHER_SHAPE;
	}
}

static bool is_all_fp4(const struct wl_inst *inst)
{
	return shape_of(inst) == MIXED_FORMATS &&
	       wl_field(inst, WL_FIELD_FORMAT_A, 0) == FORMAT_FP4 &&
	       wl_field(inst, WL_FIELD_FORMAT_B, 0) == FORMAT_FP4;
}

/* The figures are those of llvm-project #202522 and ROCm/llvm-project pull request 3197. */
unsigned wl_gfx1250_slots(const struct wl_inst *inst)
{
	enum shape shape = shape_of(inst);
	if (inst->classes & WL_SPARSE)
		return shape == INTEGER ? 4 : 2;
	return shape == INTEGER ? 8 : shape == BYTES_K64 || is_all_fp4(inst) ? 1 : 4;
}

/* The figures are those of llvm-project #203145. */
unsigned wl_gfx1251_slots(const struct wl_inst *inst)
{
	enum shape shape = shape_of(inst);
	return shape == OTHER_SHAPE || shape == BYTES_K64 || is_all_fp4(inst) ? 8 : 16;
}
