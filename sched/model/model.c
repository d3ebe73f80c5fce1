/*
 * Each figure names its evidence. docs/sched-model.md gives the sources in full.
 *
 *	[flydsl]  MI350X thread traces, jhinpan/flydsl-kernel-profiling-lib
 *	[rocm]    MI300, Navi 3 and Navi 4 traces, ROCm/rocm-systems
 *	[tiny]    gfx11 and gfx12 traces, tinygrad/tinygrad
 *	[pyhip]   gfx942 microbenchmarks, tingqli/pyhip
 *	[hk]      MI325X traces of GEMMs with eight waves, HazyResearch/HipKittens
 *	[gluon]   LDS and VMEM throughput, ROCm/gfx950-gluon-tutorials
 *	[amd]     AMD's matrix instruction calculator and Compute Profiler manual
 *	[llvm]    LLVM 22's SISchedule.td
 *	[aco]     the cycle estimator of Mesa's ACO
 *	[assumed] taken over from the nearest processor that has been measured
 */
#include "sched/model/model.h"

/* A CU visits its four SIMDs in turn [amd]. The delays are gfx950's [flydsl]. */
static const struct wl_issue_model gcn_issue = {
	.slot = 4,
	.taken_branch = 20,
	.valu_to_memory = 12,
	.valu_to_scalar = 20,
};

/* From gfx11 and gfx12 [rocm] [tiny], but for the scalar latency [llvm]. */
static const struct wl_issue_model rdna_issue = {
	.slot = 1,
	.exposes_latency = true,
	.taken_branch = 9,
	.valu_to_memory = 18,
	.valu_to_scalar = 18,
	.scalar_latency = 2,
	.scalar_to_branch = 10,
	.memory_to_wait = 3,
};

/*
 * The ALU columns: plain, convert, multiply, shift64, two-pass, trans, f64, f64 trans.
 * These latencies are from [llvm]; the plain one is also measured [rocm].
 */
static const uint8_t gfx10_latency[WL_ALU_CLASS_COUNT] = { 5, 5, 8, 6, 5, 10, 22, 24 };
static const uint8_t gfx11_latency[WL_ALU_CLASS_COUNT] = { 5, 5, 8, 6, 5, 10, 38, 40 };
static const uint8_t gfx1250_latency[WL_ALU_CLASS_COUNT] = { 5, 5, 11, 7, 5, 7, 32, 38 };

/*
 * Latencies are for VMEM, LDS, SMEM and a barrier. They are at the low end of what the traces
 * show, so that a result is nearer a lower bound than an average. No barrier took less than 24
 * cycles [flydsl] [rocm]; for RDNA that is [assumed].
 */
/* Three or four reads wait for the LDS, but only one write. The queue for VMEM is fitted [hk]. */
#define GCN_QUEUES .lds_read_queue = 48, .lds_write_queue = 12, .vmem_queue = 1000
/* The latency is gfx942's [pyhip]. A CU has 32 banks of 4 bytes [gluon]. */
#define GCN_MEMORY                                                                                 \
	.latency = { 500, 52, 40, 24 }, .lds_b128_latency = 12, .lds_banks = 32,                   \
	.lds_bandwidth = 32, GCN_QUEUES
/* Latency [tiny] [rocm]. A CU of two SIMDs moves 128 bytes of LDS and 64 of VMEM [assumed]. */
#define RDNA_MEMORY                                                                                \
	.latency = { 500, 20, 20, 24 }, .lds_b128_latency = 12, .lds_banks = 32,                   \
	.lds_bandwidth = 64, .vmem_bandwidth = 32, .lds_read_queue = 64, .lds_write_queue = 64,    \
	.vmem_queue = 1000

/*
 * gfx11 and gfx12: intervals [aco] [tiny], with f64 at half gfx10's rate as its latency suggests.
 * No VALU runs under a WMMA [amd], but some six wait in a queue [tiny].
 */
#define GFX11_TIMING                                                                               \
	.issue = &rdna_issue, .interval = { 1, 1, 4, 2, 1, 4, 32, 32 },                            \
	.alu_latency = gfx11_latency, .matrix_queue = 96, RDNA_MEMORY

static const struct wl_model models[] = {
	{
		.archs = WL_GFX8 | WL_GFX900 | WL_GFX908,
		.issue = &gcn_issue,
		.interval = { 4, 16, 16, 8, 4, 16, 32, 64 }, /* [llvm] */
		.valu_under_matrix = 8,			     /* [amd] */
		GCN_MEMORY,				     /* [assumed] */
		.vmem_bandwidth = 16, /* the L1 cache's 64 bytes for a CU [amd] */
	},
	{
		.archs = WL_GFX90A,
		.issue = &gcn_issue,
		/* [llvm], whose 16 for a conversion gfx950 belies; 4 is [assumed]. */
		.interval = { 4, 4, 4, 4, 4, 16, 4, 16 },
		.valu_under_matrix = 4,	  /* [amd] */
		.packed_after_matrix = 8, /* [assumed] */
		GCN_MEMORY,		  /* [assumed] */
		.vmem_bandwidth = 16,	  /* the L1 cache's 64 bytes for a CU [amd] */
	},
	{
		.archs = WL_GFX942,
		.compared = "MI300 traces and microbenchmarks",
		.issue = &gcn_issue,
		/* Plain, multiply and trans [pyhip]; conversion [assumed]; the rest [llvm]. */
		.interval = { 4, 4, 4, 4, 4, 16, 4, 16 },
		.valu_under_matrix = 4,	      /* [amd] [pyhip] */
		.packed_after_matrix = 8,     /* [pyhip] */
		.slow_unaligned_fetch = true, /* [pyhip] */
		GCN_MEMORY,
		.vmem_bandwidth = 6, /* the most that a trace of a GEMM sustains [hk] */
	},
	{
		.archs = WL_GFX950,
		.compared = "MI350X traces",
		.issue = &gcn_issue,
		.interval = { 4, 4, 4, 4, 8, 8, 4, 16 }, /* [flydsl]; f64 [llvm] */
		.valu_under_matrix = 4,			 /* [flydsl] */
		.packed_after_matrix = 12,		 /* [flydsl] */
		.latency = { 270, 48, 40, 24 },		 /* [flydsl]; for VMEM, the median */
		.lds_b128_latency = 4,			 /* [flydsl] */
		.lds_banks = 64,			 /* these three [gluon] */
		.lds_bandwidth = 64,
		.vmem_bandwidth = 16,
		.lds_read_queue = 48, /* one queue for both [gluon] */
		.lds_write_queue = 48,
		.vmem_queue = 1000, /* [assumed] */
	},
	{
		.archs = WL_GFX10,
		.issue = &rdna_issue,			  /* [assumed] */
		.interval = { 1, 1, 4, 2, 1, 4, 16, 16 }, /* [aco] */
		.alu_latency = gfx10_latency,
		RDNA_MEMORY, /* [assumed] */
	},
	{
		.archs = WL_GFX11_0,
		.compared = "Navi 3 traces without WMMA",
		GFX11_TIMING,
	},
	{
		.archs = WL_GFX11_5 | WL_GFX11_7 | WL_GFX13, /* [assumed] */
		GFX11_TIMING,
	},
	{
		.archs = WL_GFX12_0,
		.compared = "Navi 4 traces",
		GFX11_TIMING,
	},
	{
		.archs = WL_GFX12_5,
		.issue = &rdna_issue,			  /* [assumed] */
		.interval = { 1, 1, 4, 2, 1, 2, 16, 16 }, /* [assumed], to fit the latencies */
		.alu_latency = gfx1250_latency,
		.valu_under_matrix = 1, /* [llvm] has hazards for VALU beside a running WMMA */
		RDNA_MEMORY,		/* [assumed] */
	},
};

const struct wl_model *wl_model_of(const struct wl_processor *processor)
{
	const struct wl_model *model = models;
	while (!wl_is(processor, model->archs))
		model++;
	return model;
}

const char *wl_compared_with(const struct wl_processor *processor)
{
	return processor->generic ? NULL : wl_model_of(processor)->compared;
}
