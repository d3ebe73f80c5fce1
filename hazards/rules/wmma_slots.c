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

static enum shape shape_of(unsigned op)
{
	switch (op) {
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
	return shape_of(inst->op) == MIXED_FORMATS &&
	       wl_field(inst, WL_FIELD_FORMAT_A, 0) == FORMAT_FP4 &&
	       wl_field(inst, WL_FIELD_FORMAT_B, 0) == FORMAT_FP4;
}

/* The figures are those of llvm-project #202522 and ROCm/llvm-project pull request 3197. */
static unsigned gfx1250_slots(enum shape shape, uint64_t classes)
{
	if (classes & WL_SPARSE)
		return shape == INTEGER ? 4 : 2;
	return shape == INTEGER ? 8 : shape == BYTES_K64 ? 1 : 4;
}

/* The figures are those of llvm-project #203145. */
static unsigned gfx1251_slots(enum shape shape)
{
	return shape == OTHER_SHAPE || shape == BYTES_K64 ? 8 : 16;
}

/* With nothing but FP4, as many bytes go in as with a K of 64. */
static enum shape shape_with_formats(const struct wl_inst *inst)
{
	return is_all_fp4(inst) ? BYTES_K64 : shape_of(inst->op);
}

unsigned wl_gfx1250_slots(const struct wl_inst *inst)
{
	return gfx1250_slots(shape_with_formats(inst), inst->classes);
}

static unsigned slots_on(const struct wl_processor *processor, enum shape shape, uint64_t classes)
{
	return wl_is(processor, WL_GFX1251) ? gfx1251_slots(shape) : gfx1250_slots(shape, classes);
}

unsigned wl_wmma_slots(const struct wl_processor *processor, const struct wl_inst *inst)
{
	return slots_on(processor, shape_with_formats(inst), inst->classes);
}

unsigned wl_most_slots(const struct wl_processor *processor, const struct wl_kind *wmma)
{
	return slots_on(processor, shape_of(wmma->op), wmma->classes);
}
