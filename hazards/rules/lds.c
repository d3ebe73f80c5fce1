#include "hazards/lds/lds.h"

#define WITH_TRANSFERS (WL_GFX8_9 | WL_GFX10 | WL_GFX12_5)
#define SEVERITIES                                                                                 \
	" It is an error where the addresses are proved to overlap. Where they are not known it "  \
	"is a warning, or a note if the code shows signs of a second buffer."

const struct wl_rule wl_lds_rules[] = {
	[WL_LDS_WRITE_BARRIER] = {
		.name = "lds-write-barrier",
		.group = "lds",
		.severity = WL_ERROR,
		.targets = WL_ANY_ARCH,
		.summary = "an LDS write or DMA is in flight at a barrier, after which another wave "
			   "uses its bytes",
		.why = "A barrier waits for waves, not for their memory operations. A wave that "
		       "passes it can read the old contents of bytes that another wave's write, "
		       "or its transfer into LDS, has yet to fill." SEVERITIES,
		.sources = { "AMD CDNA3 ISA guide, section 4.4",
			     "https://github.com/ROCm/rocm-libraries/pull/10893" },
		.example = { "gfx942", "v_lshlrev_b32 v1, 2, v0\n"
				       "v_xor_b32 v2, 0x100, v1\n"
				       "ds_write_b32 v1, v0\n"
				       "+s_waitcnt lgkmcnt(0)\n"
				       "s_barrier\n"
				       "ds_read_b32 v3, v2\n" },
	},
	[WL_LDS_READ_BARRIER] = {
		.name = "lds-read-barrier",
		.group = "lds",
		.severity = WL_ERROR,
		.targets = WL_ANY_ARCH,
		.summary = "an LDS read is in flight at a barrier, after which another wave "
			   "overwrites its bytes",
		.why = "A barrier waits for waves, not for their memory operations. A wave that "
		       "passes it can refill a buffer, by a write or a transfer, while another "
		       "wave's read of it is still queued; that read then returns the new "
		       "contents." SEVERITIES,
		.sources = { "AMD CDNA3 ISA guide, section 4.4" },
		.example = { "gfx942", "v_lshlrev_b32 v1, 2, v0\n"
				       "v_xor_b32 v2, 0x100, v1\n"
				       "ds_read_b32 v3, v2\n"
				       "+s_waitcnt lgkmcnt(0)\n"
				       "s_barrier\n"
				       "ds_write_b32 v1, v0\n" },
	},
	[WL_LDS_DMA_THEN_ACCESS] = {
		.name = "lds-dma-then-access",
		.group = "lds",
		.severity = WL_ERROR,
		.targets = WITH_TRANSFERS,
		.summary = "a wave uses LDS bytes while its own transfer to or from them is in "
			   "flight",
		.why = "A direct-to-LDS load, an async copy or a tensor transfer goes through the "
		       "memory system, and no later LDS instruction waits for it. A read can see "
		       "the old contents, and a write can be undone, or can change what an "
		       "outgoing copy stores." SEVERITIES,
		.sources = { "https://github.com/llvm/llvm-project/pull/170660",
			     "https://github.com/ROCm/rocm-libraries/pull/7839" },
		.example = { "gfx950", "v_lshlrev_b32 v1, 2, v0\n"
				       "s_mov_b32 m0, 0\n"
				       "s_nop 0\n"
				       "buffer_load_dword v1, s[4:7], 0 offen lds\n"
				       "+s_waitcnt vmcnt(0)\n"
				       "ds_read_b32 v2, v1\n" },
	},
	[WL_LDS_ACCESS_THEN_DMA] = {
		.name = "lds-access-then-dma",
		.group = "lds",
		.severity = WL_ERROR,
		.targets = WITH_TRANSFERS,
		.summary = "a wave starts a transfer on LDS bytes while its own access to them is "
			   "in flight",
		.why = "A wave's LDS instructions run in order among themselves, but a transfer "
		       "takes another route and can overtake them. It can then refill a buffer "
		       "before an earlier read, or be undone by an earlier write." SEVERITIES,
		.sources = { "https://github.com/llvm/llvm-project/pull/220288",
			     "https://github.com/ROCm/rocm-libraries/pull/7878" },
		.example = { "gfx942", "v_lshlrev_b32 v1, 2, v0\n"
				       "s_mov_b32 m0, 0\n"
				       "ds_write_b32 v1, v0\n"
				       "+s_waitcnt lgkmcnt(0)\n"
				       "buffer_load_dword v1, s[4:7], 0 offen lds\n" },
	},
};

const struct wl_rule_table wl_lds_table = WL_RULE_TABLE(wl_lds_rules);
