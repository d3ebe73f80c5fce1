#include "hazards/rules/races.h"

#include "analyzer/isa/target.h"

const struct wl_rule wl_race_rules[] = { {
	.name = "barrier-missing",
	.group = "barriers",
	.severity = WL_ERROR,
	.targets = WL_ANY_ARCH,
	.summary = "two waves touch the same LDS bytes, one writing, with no barrier between",
	.why = "The waves of a workgroup run at their own pace, and only a barrier puts the access "
	       "of one before that of another. A wait does not: it holds back only the wave that "
	       "runs it. The lanes of one wave do not race, nor do atomics with atomics, nor "
	       "writes of one value.",
	.sources = { "https://github.com/ROCm/MIOpen/pull/1336",
		     "https://github.com/triton-lang/triton/pull/11719",
		     "https://github.com/ROCm/aiter/pull/4995" },
	.example = { "gfx942", "// whole kernel\n"
			       "v_lshlrev_b32 v1, 2, v0\n"
			       "v_xor_b32 v2, 0x100, v1\n"
			       "ds_write_b32 v1, v0\n"
			       "s_waitcnt lgkmcnt(0)\n"
			       "s_barrier\n"
			       "ds_read_b32 v3, v2\n"
			       "s_waitcnt lgkmcnt(0)\n"
			       "+s_barrier\n"
			       "ds_write_b32 v1, v3\n" },
} };

const struct wl_rule_table wl_race_table = WL_RULE_TABLE(wl_race_rules);
