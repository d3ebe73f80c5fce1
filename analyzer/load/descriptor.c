#include "analyzer/load/descriptor.h"

#include <sys/param.h>

enum {
	KERNEL_CODE_SCRATCH_AT = 60,
	KERNEL_CODE_LDS_AT = 64,
	KERNEL_CODE_KERNARG_AT = 72,
	KERNEL_CODE_WAVE_LOG2_AT = 103,
};

static uint32_t field(uint32_t word, unsigned first, unsigned width)
{
	return word >> first & ((1U << width) - 1);
}

uint8_t wl_fixed_wave_size(const struct wl_processor *processor)
{
	if (wl_is(processor, WL_GFX8_9))
		return 64;
	return wl_is(processor, WL_GFX12_5) ? 32 : 0;
}

/* The unit of the descriptor's field, which may be finer than what the hardware allocates. */
static uint32_t vgpr_unit(const struct wl_processor *processor, uint8_t wave_size)
{
	if (wl_is(processor, WL_GFX12_5))
		return 16;
	return wl_is(processor, WL_GFX90A_UP) || wave_size == 32 ? 8 : 4;
}

static void read_registers(const struct wl_processor *processor, const uint8_t *header,
			   uint8_t wave_size, struct wl_kernel *kernel)
{
	uint32_t rsrc1 = wl_le32(header + WL_DESCRIPTOR_RSRC1);
	uint32_t rsrc2 = wl_le32(header + WL_DESCRIPTOR_RSRC2);
	bool gfx12_5 = wl_is(processor, WL_GFX12_5);

	kernel->vgprs = (field(rsrc1, 0, 6) + 1) * vgpr_unit(processor, wave_size);
	/* From gfx10 the field is unused, and every wave gets 128. */
	kernel->sgprs = wl_is(processor, WL_GFX8_9) ? (field(rsrc1, 6, 4) + 1) * 8 : 128;
	kernel->workgroup_processor_mode =
		wl_is(processor, WL_GFX10_UP) && !gfx12_5 && field(rsrc1, 29, 1);
	kernel->user_sgprs = (uint8_t)field(rsrc2, 1, gfx12_5 ? 6 : 5);
	kernel->workitem_id_dimensions = (uint8_t)MIN(field(rsrc2, 11, 2) + 1, 3);
}

uint8_t wl_read_kernel_header(const struct wl_processor *processor, struct wl_bytes header,
			      struct wl_kernel *kernel)
{
	const uint8_t *at = header.data;
	bool wave32 = false;

	*kernel = (struct wl_kernel){ 0 };
	if (header.size == WL_DESCRIPTOR_SIZE) {
		kernel->descriptor = header;
		kernel->lds_bytes = wl_le32(at + WL_DESCRIPTOR_LDS);
		kernel->scratch_bytes = wl_le32(at + WL_DESCRIPTOR_SCRATCH);
		kernel->kernarg_bytes = wl_le32(at + WL_DESCRIPTOR_KERNARG);
		kernel->preloads_arguments = field(wl_le16(at + WL_DESCRIPTOR_PRELOAD), 0, 7);
		if (wl_is(processor, WL_GFX90A_UP))
			kernel->accum_offset =
				(field(wl_le32(at + WL_DESCRIPTOR_RSRC3), 0, 6) + 1) * 4;
		wave32 = wl_le16(at + WL_DESCRIPTOR_PROPERTIES) & WL_RUNS_WAVE32;
	} else {
		kernel->lds_bytes = wl_le32(at + KERNEL_CODE_LDS_AT);
		kernel->scratch_bytes = wl_le32(at + KERNEL_CODE_SCRATCH_AT);
		kernel->kernarg_bytes = wl_le32(at + KERNEL_CODE_KERNARG_AT);
		wave32 = at[KERNEL_CODE_WAVE_LOG2_AT] == 5;
	}

	uint8_t wave_size = wl_fixed_wave_size(processor);
	if (!wave_size)
		wave_size = wave32 ? 32 : 64;
	read_registers(processor, at, wave_size, kernel);
	return wave_size;
}

/*
 * On gfx90a to gfx950, firmware that preloads arguments skips 256 bytes, where compilers put a
 * padded prologue for firmware that does not. gfx1250 always preloads, and skips nothing. Without
 * the padding, or a branch in its place, byte 256 may be the middle of an instruction.
 */
bool wl_has_preload_entry(const struct wl_processor *processor, const struct wl_kernel *kernel,
			  struct wl_bytes code)
{
	enum {
		S_NOP = 0xbf80,
		S_ENDPGM = 0xbf81,
		S_BRANCH = 0xbf82,
	};
	if (!kernel->preloads_arguments || !wl_is(processor, WL_GFX90A_UP) ||
	    code.size <= WL_PRELOAD_ENTRY)
		return false;
	uint32_t last = wl_le32(code.data + WL_PRELOAD_ENTRY - 4);
	uint32_t opcode = last >> 16;
	return last == 0 || opcode == S_NOP || opcode == S_ENDPGM || opcode == S_BRANCH;
}
