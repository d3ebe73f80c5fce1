#include "hazards/rules/ordering.h"

#include "analyzer/isa/target.h"

#define MEMORY_MODEL(section) "LLVM, AMDGPUUsage.rst, \"Memory Model " section "\""
#define SEVERITIES                                                                                 \
	" It is an error where the code shows that the flag announces this data, and a warning "   \
	"where that is only likely."
#define UNCACHED                                                                                   \
	" Uncached memory needs no such care, so it is a warning in a function that gives no "     \
	"vector access a scope and maintains no cache."

/* The examples have the data at s[4:5] and the flag at s[6:7]. */
#define START                                                                                      \
	"// whole kernel, with its arguments at s[0:1]\n"                                          \
	"s_load_dwordx4 s[4:7], s[0:1], 0\n"                                                       \
	"v_lshlrev_b32 v1, 2, v0\n"                                                                \
	"v_mov_b32 v2, 0\n"                                                                        \
	"v_mov_b32 v3, 1\n"                                                                        \
	"s_waitcnt lgkmcnt(0)\n"
#define UNTIL_SET                                                                                  \
	"s_waitcnt vmcnt(0)\n"                                                                     \
	"v_cmp_eq_u32 vcc, 0, v4\n"                                                                \
	"s_cbranch_vccnz .Lpoll\n"
#define POLL ".Lpoll:\nglobal_load_dword v4, v2, s[6:7] sc1\n" UNTIL_SET

const struct wl_rule wl_ordering_rules[] = {
	[WL_FLAG_BEFORE_STORES] = {
		.name = "flag-before-stores",
		.group = "ordering",
		.severity = WL_ERROR,
		.targets = WL_ANY_ARCH,
		.summary = "a flag is set while the data's stores, or their write-back, are in flight",
		.why = "Writes to different addresses take different channels to memory, so a flag "
		       "or an arrival counter can overtake the data, and another workgroup then "
		       "reads the old contents. From gfx10, stores have a counter of their own. A "
		       "write-back counts as a store does, and so, as a warning, does a load of "
		       "data that the flag's reader changes." SEVERITIES,
		.sources = { MEMORY_MODEL("GFX942"), MEMORY_MODEL("GFX10-GFX11"),
			     "https://github.com/llvm/llvm-project/pull/178316" },
		.example = { "gfx942", START "global_store_dword v1, v0, s[4:5]\n"
				       "buffer_wbl2 sc1\n"
				       "+s_waitcnt vmcnt(0)\n"
				       "global_store_dword v2, v3, s[6:7] sc1\n" },
	},
	[WL_BARRIER_BEFORE_STORES] = {
		.name = "barrier-before-stores",
		.group = "ordering",
		.severity = WL_ERROR,
		.targets = WL_ANY_ARCH,
		.summary = "stores are in flight at a barrier, after which one wave sets a flag for all",
		.why = "A barrier waits for waves, not for their stores, and the wave that sets the "
		       "flag can wait only for its own. Where a workgroup has one vector cache, a "
		       "full release after the barrier is accepted, since LLVM relies on it." SEVERITIES,
		.sources = { MEMORY_MODEL("GFX10-GFX11"),
			     "https://github.com/ROCm/rocm-libraries/issues/12341" },
		.example = { "gfx942", START "global_store_dword v1, v0, s[4:5] sc1\n"
				       "+s_waitcnt vmcnt(0)\n"
				       "s_barrier\n"
				       "global_store_dword v2, v3, s[6:7] sc1\n" },
	},
	[WL_FLAG_WITHOUT_WRITE_BACK] = {
		.name = "flag-without-writeback",
		.group = "ordering",
		.severity = WL_ERROR,
		.targets = WL_GFX8_9 | WL_GFX10 | WL_GFX12_5,
		.summary = "a flag is set while the data can still be in a cache that the reader "
			   "does not share",
		.why = "gfx942, gfx950 and gfx12.5 can have several L2 caches, and a store of less "
		       "than device scope completes in the nearest. A scalar store without glc "
		       "completes in the scalar cache." SEVERITIES UNCACHED,
		.sources = { MEMORY_MODEL("GFX942") },
		.example = { "gfx942", START "global_store_dword v1, v0, s[4:5]\n"
				       "s_waitcnt vmcnt(0)\n"
				       "s_barrier\n"
				       "+buffer_wbl2 sc1\n"
				       "+s_waitcnt vmcnt(0)\n"
				       "global_store_dword v2, v3, s[6:7] sc1\n" },
	},
	[WL_CACHED_FLAG_STORE] = {
		.name = "cached-flag-store",
		.group = "ordering",
		.severity = WL_ERROR,
		.targets = WL_GFX8_9 | WL_GFX10 | WL_GFX12_5,
		.summary = "a flag that other workgroups poll is stored into a cache that they do "
			   "not share",
		.why = "The store stays in the nearest L2 of gfx942, gfx950 or gfx12.5, or in the "
		       "scalar cache, until something evicts it. The workgroups that wait for it can "
		       "wait for ever." UNCACHED,
		.sources = { MEMORY_MODEL("GFX942") },
		.example = { "gfx942", START "global_store_dword v1, v0, s[4:5] sc1\n"
				       "s_waitcnt vmcnt(0)\n"
				       "-global_store_dword v2, v3, s[6:7] offset:4\n"
				       "+global_store_dword v2, v3, s[6:7] offset:4 sc1\n"
				       POLL
				       "global_load_dword v4, v1, s[4:5] sc1\n" },
	},
	[WL_CACHED_POLL] = {
		.name = "cached-poll",
		.group = "ordering",
		.severity = WL_ERROR,
		.targets = WL_ANY_ARCH,
		.summary = "a loop polls a flag through a cache that it never bypasses or invalidates",
		.why = "Another workgroup's store does not reach this one's caches, so the loop can "
		       "read its first answer again for ever. A poll among the waves of one "
		       "workgroup needs only the caches that they do not share to be passed.",
		.sources = { MEMORY_MODEL("GFX942"), MEMORY_MODEL("GFX10-GFX11"),
			     "https://github.com/ROCm/rocm-libraries/pull/8726" },
		.example = { "gfx942", START ".Lpoll:\n"
				       "-global_load_dword v4, v2, s[6:7]\n"
				       "+global_load_dword v4, v2, s[6:7] sc1\n"
				       UNTIL_SET },
	},
	[WL_STALE_READ] = {
		.name = "stale-read-after-flag",
		.group = "ordering",
		.severity = WL_ERROR,
		.targets = WL_ANY_ARCH,
		.summary = "data that a flag announces is read through a cache that may be stale",
		.why = "Seeing the flag does nothing to the reader's caches. A line that an earlier "
		       "access brought in, of this workgroup or a neighbour, still has the old "
		       "contents." SEVERITIES UNCACHED,
		.sources = { MEMORY_MODEL("GFX942"), MEMORY_MODEL("GFX10-GFX11"),
			     "https://github.com/ROCm/rocm-libraries/pull/11691" },
		.example = { "gfx942", START POLL "+buffer_inv sc1\n"
				       "global_load_dword v4, v1, s[4:5]\n" },
	},
};

const struct wl_rule_table wl_ordering_table = WL_RULE_TABLE(wl_ordering_rules);
