#include "hazards/rules/barrier_counts.h"

#include "analyzer/isa/target.h"

#define EXECUTION_MODEL "LLVM, AMDGPUExecutionSynchronization.rst, \"Barriers\""
#define IS_FIRST_WAVE                                                                              \
	"// whole kernel\n"                                                                        \
	"v_readfirstlane_b32 s4, v0\n"                                                             \
	"s_cmp_eq_u32 s4, 0\n"

const struct wl_rule wl_barrier_count_rules[] = {
	[WL_BARRIER_COUNT] = {
		.name = "barrier-count",
		.group = "barriers",
		.severity = WL_ERROR,
		.targets = WL_ANY_ARCH,
		.summary = "waves of one workgroup pass different numbers of barriers",
		.why = "The hardware counts arrivals and does not look at which barrier they are "
		       "from. After one wave has passed a barrier more, each of its barriers pairs "
		       "with a later one of the others, and orders the wrong things. It is an error "
		       "if the waves drift further apart on each trip of a loop, and otherwise a "
		       "warning. Waves that end early are correct, and so is a stagger that is "
		       "undone later or that leads into a ping-pong loop.",
		.sources = { EXECUTION_MODEL, "https://github.com/ROCm/hcc/issues/902" },
		.example = { "gfx900", IS_FIRST_WAVE "s_cbranch_scc0 others\n"
						     "-s_barrier\n"
						     "others:\n"
						     "+s_barrier\n"
						     "s_barrier\n" },
	},
	[WL_SPLIT_BARRIER] = {
		.name = "split-barrier",
		.group = "barriers",
		.severity = WL_ERROR,
		.targets = WL_GFX12,
		.summary = "the signals and waits of a split barrier do not alternate",
		.why = "A wave that waits for the workgroup's barrier without having signalled it "
		       "waits for itself. One that signals twice is counted twice, and the barrier "
		       "opens before a slower wave has arrived.",
		.sources = { EXECUTION_MODEL },
		.example = { "gfx1200", "// whole kernel\n"
					"s_barrier_signal -1\n"
					"+s_barrier_wait -1\n"
					"s_barrier_signal -1\n"
					"s_barrier_wait -1\n" },
	},
	[WL_CLUSTER_BARRIER] = {
		.name = "cluster-barrier",
		.group = "barriers",
		.severity = WL_ERROR,
		.targets = WL_GFX12_5,
		.summary = "the cluster barrier is signalled before the whole workgroup has waited "
			   "for its last phase",
		.why = "One wave signals the cluster barrier for its workgroup, and all waves wait "
		       "for it. With no workgroup barrier between a wait and the next signal, that "
		       "wave can start a new phase while a slower one has yet to wait for the last.",
		.sources = { EXECUTION_MODEL, "https://github.com/ROCm/rocm-libraries/pull/9177" },
		.example = { "gfx1250", IS_FIRST_WAVE "s_cbranch_scc0 first\n"
						      "s_barrier_signal -3\n"
						      "first:\n"
						      "s_barrier_wait -3\n"
						      "+s_barrier_signal -1\n"
						      "+s_barrier_wait -1\n"
						      "s_cbranch_scc0 second\n"
						      "s_barrier_signal -3\n"
						      "second:\n"
						      "s_barrier_wait -3\n" },
	},
};

const struct wl_rule_table wl_barrier_count_table = WL_RULE_TABLE(wl_barrier_count_rules);
