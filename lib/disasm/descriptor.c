/* Names and bits are from LLVM's AMDGPUUsage, "Code Object V3 Kernel Descriptor". */
#include "lib/disasm/descriptor.h"

#include <inttypes.h>
#include <sys/param.h>

#include "analyzer/load/descriptor.h"

enum {
	BEFORE_GFX11_7 = WL_ANY_ARCH & ~(WL_GFX11_7 | WL_GFX12),
	SETS_FLAT_SCRATCH = WL_GFX942_UP | WL_GFX11 | WL_GFX12,
};

struct directive {
	const char *name;
	uint8_t offset, first_bit, width;
	uint16_t archs;
	bool has_default; /* other than 0, so it is always written */
};

#define RSRC1 WL_DESCRIPTOR_RSRC1
#define RSRC2 WL_DESCRIPTOR_RSRC2
#define RSRC3 WL_DESCRIPTOR_RSRC3
#define PROPERTIES WL_DESCRIPTOR_PROPERTIES

static const struct directive directives[] = {
	{ "group_segment_fixed_size", WL_DESCRIPTOR_LDS, 0, 32, WL_ANY_ARCH, true },
	{ "private_segment_fixed_size", WL_DESCRIPTOR_SCRATCH, 0, 32, WL_ANY_ARCH, false },
	{ "kernarg_size", WL_DESCRIPTOR_KERNARG, 0, 32, WL_ANY_ARCH, false },
	{ "user_sgpr_count", RSRC2, 1, 5, WL_ANY_ARCH & ~WL_GFX12_5, true },
	{ "user_sgpr_count", RSRC2, 1, 6, WL_GFX12_5, true },
	{ "user_sgpr_private_segment_buffer", PROPERTIES, 0, 1, WL_ANY_ARCH, false },
	{ "user_sgpr_dispatch_ptr", PROPERTIES, 1, 1, WL_ANY_ARCH, false },
	{ "user_sgpr_queue_ptr", PROPERTIES, 2, 1, WL_ANY_ARCH, false },
	{ "user_sgpr_kernarg_segment_ptr", PROPERTIES, 3, 1, WL_ANY_ARCH, false },
	{ "user_sgpr_dispatch_id", PROPERTIES, 4, 1, WL_ANY_ARCH, false },
	{ "user_sgpr_flat_scratch_init", PROPERTIES, 5, 1, WL_ANY_ARCH, false },
	{ "user_sgpr_private_segment_size", PROPERTIES, 6, 1, WL_ANY_ARCH, false },
	{ "user_sgpr_kernarg_preload_length", PROPERTIES, 16, 7, WL_ANY_ARCH, false },
	{ "user_sgpr_kernarg_preload_offset", PROPERTIES, 23, 9, WL_ANY_ARCH, false },
	{ "wavefront_size32", PROPERTIES, 10, 1, WL_GFX10_UP, true },
	{ "uses_dynamic_stack", PROPERTIES, 11, 1, WL_ANY_ARCH, false },
	{ "enable_private_segment", RSRC2, 0, 1, SETS_FLAT_SCRATCH, false },
	{ "system_sgpr_private_segment_wavefront_offset", RSRC2, 0, 1,
	  WL_ANY_ARCH & ~SETS_FLAT_SCRATCH, false },
	{ "system_sgpr_workgroup_id_x", RSRC2, 7, 1, WL_ANY_ARCH, true },
	{ "system_sgpr_workgroup_id_y", RSRC2, 8, 1, WL_ANY_ARCH, false },
	{ "system_sgpr_workgroup_id_z", RSRC2, 9, 1, WL_ANY_ARCH, false },
	{ "system_sgpr_workgroup_info", RSRC2, 10, 1, WL_ANY_ARCH, false },
	{ "system_vgpr_workitem_id", RSRC2, 11, 2, WL_ANY_ARCH, false },
	{ "float_round_mode_32", RSRC1, 12, 2, WL_ANY_ARCH, false },
	{ "float_round_mode_16_64", RSRC1, 14, 2, WL_ANY_ARCH, false },
	{ "float_denorm_mode_32", RSRC1, 16, 2, WL_ANY_ARCH, true },
	{ "float_denorm_mode_16_64", RSRC1, 18, 2, WL_ANY_ARCH, true },
	{ "dx10_clamp", RSRC1, 21, 1, BEFORE_GFX11_7, true },
	{ "round_robin_scheduling", RSRC1, 21, 1, WL_GFX12, false },
	{ "ieee_mode", RSRC1, 23, 1, BEFORE_GFX11_7, true },
	{ "fp16_overflow", RSRC1, 26, 1, WL_ANY_ARCH, false },
	{ "workgroup_processor_mode", RSRC1, 29, 1, WL_GFX10_UP & ~WL_GFX12_5, true },
	{ "memory_ordered", RSRC1, 30, 1, WL_GFX10_UP, true },
	{ "forward_progress", RSRC1, 31, 1, WL_GFX10_UP, true },
	{ "tg_split", RSRC3, 16, 1, WL_GFX90A_UP, false },
	{ "shared_vgpr_count", RSRC3, 0, 4, WL_GFX10 | WL_GFX11, false },
	{ "inst_pref_size", RSRC3, 4, 6, WL_GFX11, false },
	{ "inst_pref_size", RSRC3, 4, 8, WL_GFX12, false },
	{ "exception_fp_ieee_invalid_op", RSRC2, 24, 1, WL_ANY_ARCH, false },
	{ "exception_fp_denorm_src", RSRC2, 25, 1, WL_ANY_ARCH, false },
	{ "exception_fp_ieee_div_zero", RSRC2, 26, 1, WL_ANY_ARCH, false },
	{ "exception_fp_ieee_overflow", RSRC2, 27, 1, WL_ANY_ARCH, false },
	{ "exception_fp_ieee_underflow", RSRC2, 28, 1, WL_ANY_ARCH, false },
	{ "exception_fp_ieee_inexact", RSRC2, 29, 1, WL_ANY_ARCH, false },
	{ "exception_int_div_zero", RSRC2, 30, 1, WL_ANY_ARCH, false },
};

static void put_directive(struct wl_text *text, const char *name, uint32_t value)
{
	wl_printf(text, "\t.amdhsa_%s %" PRIu32 "\n", name, value);
}

static void put_registers(struct wl_text *text, const struct wl_processor *processor,
			  struct wl_bytes descriptor)
{
	/* The assembler adds VCC, XNACK_MASK and FLAT_SCRATCH to those that can be named. */
	const uint32_t special_sgprs = 6;
	const uint32_t named_sgprs = 102;
	struct wl_kernel kernel;
	wl_read_kernel_header(processor, descriptor, &kernel);
	put_directive(text, "next_free_vgpr", kernel.vgprs);
	put_directive(text, "next_free_sgpr", MIN(kernel.sgprs - special_sgprs, named_sgprs));
	if (kernel.accum_offset)
		put_directive(text, "accum_offset", kernel.accum_offset);
}

void wl_put_descriptor(struct wl_text *text, const struct wl_processor *processor, const char *name,
		       struct wl_bytes descriptor)
{
	wl_printf(text, ".amdhsa_kernel %s\n", name);
	put_registers(text, processor, descriptor);
	for (const struct directive *row = directives; row < directives + WL_COUNT_OF(directives);
	     row++) {
		uint32_t value = wl_le32(descriptor.data + row->offset) >> row->first_bit &
				 (uint32_t)((UINT64_C(1) << row->width) - 1);
		if (wl_is(processor, row->archs) && (value || row->has_default))
			put_directive(text, row->name, value);
	}
	wl_put(text, ".end_amdhsa_kernel\n");
}
