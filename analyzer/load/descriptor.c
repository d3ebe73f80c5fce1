#include "analyzer/load/descriptor.h"

#include <sys/param.h>

enum {
	KERNEL_CODE_SCRATCH_AT = 60,
	KERNEL_CODE_LDS_AT = 64,
	KERNEL_CODE_KERNARG_AT = 72,
	KERNEL_CODE_WAVE_LOG2_AT = 103,
	KERNEL_CODE_DYNAMIC_STACK_BIT = 20,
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

static void read_registers(const struct wl_processor *processor, uint8_t wave_size,
			   struct wl_kernel *kernel)
{
	kernel->vgprs = (field(kernel->rsrc1, 0, 6) + 1) * vgpr_unit(processor, wave_size);
	/* From gfx10 the field is unused, and every wave gets 128. */
	kernel->sgprs = wl_is(processor, WL_GFX8_9) ? (field(kernel->rsrc1, 6, 4) + 1) * 8 : 128;
	if (kernel->descriptor.size && wl_is(processor, WL_GFX90A_UP))
		kernel->accum_offset = (field(kernel->rsrc3, 0, 6) + 1) * 4;
	if (wave_size == 64 && wl_is(processor, WL_GFX10 | WL_GFX11))
		kernel->shared_vgprs = field(kernel->rsrc3, 0, 4) * 8;
}

static void read_modes(const struct wl_processor *processor, struct wl_kernel *kernel)
{
	uint32_t rsrc1 = kernel->rsrc1;
	kernel->float_mode = (uint8_t)field(rsrc1, 12, 8);
	kernel->workgroup_processor_mode = wl_is(processor, WL_GFX10_UP) &&
					   !wl_is(processor, WL_GFX12_5) && field(rsrc1, 29, 1);
	kernel->splits_workgroups = wl_is(processor, WL_GFX90A_UP) && field(kernel->rsrc3, 16, 1);
}

/* Returns the next free SGPR. */
static unsigned place(struct wl_kernel *kernel, unsigned kind, unsigned first, unsigned count)
{
	if (count)
		kernel->initial[kind] = (struct wl_sgpr_range){ (uint8_t)first, (uint8_t)count };
	return first + count;
}

static void read_user_sgprs(const struct wl_processor *processor, const uint8_t *header,
			    struct wl_kernel *kernel)
{
	/* Each has the bit of the properties that its number gives. */
	static const uint8_t sizes[WL_SGPRS_GRID_SIZE] = { 4, 2, 2, 2, 2, 2, 1 };
	uint32_t properties = wl_le16(header + WL_DESCRIPTOR_PROPERTIES);
	unsigned next = 0;
	for (unsigned kind = 0; kind < WL_COUNT_OF(sizes); kind++)
		next = place(kernel, kind, next, field(properties, kind, 1) * sizes[kind]);

	if (kernel->descriptor.size) {
		uint32_t preload = wl_le16(header + WL_DESCRIPTOR_PRELOAD);
		next = place(kernel, WL_SGPRS_PRELOAD, next, field(preload, 0, 7));
		kernel->preload_offset = 4 * field(preload, 7, 9);
	} else {
		next = place(
			kernel, WL_SGPRS_GRID_SIZE, next,
			(unsigned)__builtin_popcount(field(properties, WL_SGPRS_GRID_SIZE, 3)));
	}
	kernel->wanted_user_sgprs = (uint8_t)next;
	kernel->user_sgprs = (uint8_t)field(kernel->rsrc2, 1, wl_is(processor, WL_GFX12_5) ? 6 : 5);
}

/* LLVM's "architected SGPRs", "architected flat scratch" and "packed work-item IDs". */
static void read_system_registers(const struct wl_processor *processor, struct wl_kernel *kernel)
{
	uint32_t rsrc2 = kernel->rsrc2;
	bool sets_flat_scratch = wl_is(processor, WL_GFX942_UP | WL_GFX11 | WL_GFX12);
	kernel->workgroup_ids_in_ttmps = wl_is(processor, WL_GFX12);
	kernel->packs_workitem_ids = wl_is(processor, WL_GFX90A_UP | WL_GFX11 | WL_GFX12);
	kernel->workitem_id_dimensions = (uint8_t)MIN(field(rsrc2, 11, 2) + 1, 3);
	kernel->enables_scratch = field(rsrc2, 0, 1);

	unsigned next = kernel->user_sgprs;
	for (unsigned axis = 0; axis < 3; axis++) {
		kernel->enables_workgroup_id[axis] = field(rsrc2, 7 + axis, 1);
		next = place(kernel, WL_SGPRS_WORKGROUP_ID_X + axis, next,
			     kernel->enables_workgroup_id[axis] && !kernel->workgroup_ids_in_ttmps);
	}
	next = place(kernel, WL_SGPRS_WORKGROUP_INFO, next, field(rsrc2, 10, 1));
	next = place(kernel, WL_SGPRS_SCRATCH_OFFSET, next,
		     kernel->enables_scratch && !sets_flat_scratch);
	kernel->initial_sgprs = (uint8_t)next;
}

uint8_t wl_read_kernel_header(const struct wl_processor *processor, struct wl_bytes header,
			      struct wl_kernel *kernel)
{
	const uint8_t *at = header.data;
	uint32_t properties = wl_le32(at + WL_DESCRIPTOR_PROPERTIES);
	bool wave32 = false;

	*kernel = (struct wl_kernel){
		.rsrc1 = wl_le32(at + WL_DESCRIPTOR_RSRC1),
		.rsrc2 = wl_le32(at + WL_DESCRIPTOR_RSRC2),
	};
	if (header.size == WL_DESCRIPTOR_SIZE) {
		kernel->descriptor = header;
		kernel->rsrc3 = wl_le32(at + WL_DESCRIPTOR_RSRC3);
		kernel->lds_bytes = wl_le32(at + WL_DESCRIPTOR_LDS);
		kernel->scratch_bytes = wl_le32(at + WL_DESCRIPTOR_SCRATCH);
		kernel->kernarg_bytes = wl_le32(at + WL_DESCRIPTOR_KERNARG);
		kernel->has_dynamic_stack = properties & WL_HAS_DYNAMIC_STACK;
		wave32 = properties & WL_RUNS_WAVE32;
	} else {
		kernel->lds_bytes = wl_le32(at + KERNEL_CODE_LDS_AT);
		kernel->scratch_bytes = wl_le32(at + KERNEL_CODE_SCRATCH_AT);
		kernel->kernarg_bytes = wl_le32(at + KERNEL_CODE_KERNARG_AT);
		kernel->has_dynamic_stack = field(properties, KERNEL_CODE_DYNAMIC_STACK_BIT, 1);
		wave32 = at[KERNEL_CODE_WAVE_LOG2_AT] == 5;
	}

	uint8_t wave_size = wl_fixed_wave_size(processor);
	if (!wave_size)
		wave_size = wave32 ? 32 : 64;
	read_registers(processor, wave_size, kernel);
	read_modes(processor, kernel);
	read_user_sgprs(processor, at, kernel);
	read_system_registers(processor, kernel);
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
	if (!kernel->initial[WL_SGPRS_PRELOAD].count || !wl_is(processor, WL_GFX90A_UP) ||
	    code.size <= WL_PRELOAD_ENTRY)
		return false;
	uint32_t last = wl_le32(code.data + WL_PRELOAD_ENTRY - 4);
	uint32_t opcode = last >> 16;
	return last == 0 || opcode == S_NOP || opcode == S_ENDPGM || opcode == S_BRANCH;
}
