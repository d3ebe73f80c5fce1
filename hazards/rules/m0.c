/* Wait states after a write of M0, on gfx8 and gfx9. */
#include "hazards/rules/sources.h"
#include "hazards/spacing/spacing.h"

static unsigned reads_lds_direct(struct wl_pair *pair)
{
	return wl_reads(pair->second, WL_LDS_DIRECT, 1);
}

#define SALU_WRITES_M0                                                                             \
	{                                                                                          \
		.all = WL_SALU, .writes = WL_WRITES_M0                                             \
	}

static const struct wl_spacing_row rows[] = {
	{
		.rule.name = "m0-message",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX8_9,
		.rule.in_llvm22 = true,
		.rule.summary =
			"a message, trace or GDS instruction directly follows a write of M0",
		.rule.why = "The instruction can take the old M0.",
		.rule.sources = { GUIDE_WAIT_STATES, LLVM_HAZARDS("checkReadM0Hazards"), ACO },
		.rule.example = { "gfx900", "s_mov_b32 m0, s0\n"
					    "+s_nop 0\n"
					    "s_sendmsg sendmsg(MSG_INTERRUPT)" },
		.first = SALU_WRITES_M0,
		.second = { .any = WL_GDS,
			    .ops = { WL_OP_S_SENDMSG, WL_OP_S_SENDMSGHALT, WL_OP_S_TTRACEDATA } },
		.distance = 1,
		.message = "m0 is read $n before it is written",
	},
	{
		.rule.name = "m0-movrel",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX9,
		.rule.in_llvm22 = true,
		.rule.summary = "s_movrels or s_movreld directly follows a write of M0",
		.rule.why = "The move can be indexed by the old M0.",
		.rule.sources = { GUIDE_WAIT_STATES, LLVM_HAZARDS("checkReadM0Hazards"), ACO },
		.rule.example = { "gfx900", "s_mov_b32 m0, s0\n"
					    "+s_nop 0\n"
					    "s_movrels_b32 s1, s4" },
		.first = SALU_WRITES_M0,
		.second = { .all = WL_SALU | WL_MOVREL },
		.distance = 1,
		.message = "m0 is used as an index $n before it is written",
	},
	{
		.rule.name = "m0-lds",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX9,
		.rule.in_llvm22 = true,
		.rule.summary = "an instruction that addresses LDS through M0 directly follows a "
				"write of M0",
		.rule.why = "The add-TID instructions, buffer_store_lds_dword and v_interp can "
			    "take the old M0.",
		.rule.sources = { GUIDE_WAIT_STATES, LLVM_HAZARDS("checkReadM0Hazards"), ACO },
		.rule.example = { "gfx942", "s_mov_b32 m0, s0\n"
					    "+s_nop 0\n"
					    "ds_write_addtid_b32 v0" },
		.first = SALU_WRITES_M0,
		.second = { .any = WL_INTERP,
			    .ops = { WL_OP_DS_READ_ADDTID_B32, WL_OP_DS_WRITE_ADDTID_B32,
				     WL_OP_BUFFER_STORE_LDS_DWORD } },
		.distance = 1,
		.message = "m0 is used as an LDS address $n before it is written",
	},
	{
		.rule.name = "m0-lds-direct",
		.rule.group = "spacing",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX9,
		.rule.in_llvm22 = true,
		.rule.summary = "an lds_direct operand directly follows a write of M0",
		.rule.why = "The operand can be read from the old address.",
		.rule.sources = { LLVM_HAZARDS("checkReadM0Hazards") },
		.rule.example = { "gfx900", "s_mov_b32 m0, s0\n"
					    "+s_nop 0\n"
					    "v_mov_b32 v0, src_lds_direct" },
		.first = SALU_WRITES_M0,
		.second = { .all = WL_VALU | WL_READS_SGPR },
		.distance = 1,
		.need = reads_lds_direct,
		.message = "m0 is used as an LDS address $n before it is written",
	},
	{
		.rule.name = "m0-lds-dma",
		.rule.group = "spacing",
		.rule.severity = WL_WARNING,
		.rule.targets = WL_GFX9,
		.rule.in_llvm22 = true,
		.rule.summary = "a global or scratch load into LDS directly follows a write of M0",
		.rule.why =
			"The guides ask for a wait state, or the data can land at the old address. "
			"A few of AMD's assembly kernels ship without it, so this is a warning.",
		.rule.sources = { GUIDE_WAIT_STATES, LLVM_HAZARDS("checkReadM0Hazards") },
		.rule.example = { "gfx942", "s_mov_b32 m0, s0\n"
					    "+s_nop 0\n"
					    "global_load_lds_dword v0, s[2:3]" },
		.first = SALU_WRITES_M0,
		.second = { .all = WL_LDS_DMA, .none = WL_BUFFER },
		.distance = 1,
		.message = "m0 is used as an LDS address $n before it is written",
	},
	{
		.rule.name = "m0-buffer-load-lds",
		.rule.group = "spacing",
		.rule.severity = WL_NOTE,
		.rule.targets = WL_GFX9,
		.rule.in_llvm22 = true,
		.rule.summary = "a buffer load into LDS directly follows a write of M0",
		.rule.why = "LLVM pads here. The guides and ACO list every other user of M0 but "
			    "not this one, and most of AMD's assembly kernels do not pad.",
		.rule.sources = { LLVM_HAZARDS("checkReadM0Hazards") },
		.rule.example = { "gfx942", "s_mov_b32 m0, s0\n"
					    "+s_nop 0\n"
					    "buffer_load_dword v0, s[4:7], 0 offen lds" },
		.first = SALU_WRITES_M0,
		.second = { .all = WL_LDS_DMA | WL_BUFFER | WL_LOAD },
		.distance = 1,
		.message = "LLVM would wait $n between the write of m0 and a load into LDS",
	},
};

WL_DEFINE_ROWS(wl_m0_spacing_rows, rows);
