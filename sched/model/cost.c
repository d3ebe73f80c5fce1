/* Sorts instructions into the model's classes. The tags of evidence are those of model.c. */
#include "sched/model/cost.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "analyzer/isa/counters.h"
#include "analyzer/isa/decode.h"
#include "analyzer/isa/print.h"

enum {
	CYCLES_PER_PASS = 4,
	CYCLES_PER_SLEEP = 64, /* the unit of s_sleep, by the ISA manuals */
	FETCH_BYTES = 32,
};

enum trait {
	CLASS_BITS = 0xf,	/* an enum wl_alu_class */
	PACKED_F32 = 1 << 4,	/* it cannot run beneath an MFMA [pyhip] [flydsl] */
	F32_INPUTS = 1 << 5,	/* an MFMA that runs on the VALU's multipliers on gfx942 [amd] */
	WIDE_INPUTS = 1 << 6,	/* a gfx950 MFMA that reads its sources for two slots [flydsl] */
	SCALED_INPUTS = 1 << 7, /* an MFMA with a prefix that takes a slot of its own [flydsl] */
	NARROW_BF16 = 1 << 8,	/* gfx908's bf16 shapes */
};

static const uint16_t traits[WL_OP_COUNT] = {
	[WL_OP_V_CVT_F32_I32] = WL_ALU_CONVERT,
	[WL_OP_V_CVT_F32_U32] = WL_ALU_CONVERT,
	[WL_OP_V_CVT_I32_F32] = WL_ALU_CONVERT,
	[WL_OP_V_CVT_U32_F32] = WL_ALU_CONVERT,
	[WL_OP_V_CVT_F32_F16] = WL_ALU_CONVERT,
	[WL_OP_V_CVT_F16_F32] = WL_ALU_CONVERT,
	[WL_OP_V_CVT_FLR_I32_F32] = WL_ALU_CONVERT,
	[WL_OP_V_CVT_F32_UBYTE0] = WL_ALU_CONVERT,
	[WL_OP_V_CVT_F32_UBYTE1] = WL_ALU_CONVERT,
	[WL_OP_V_CVT_F32_UBYTE2] = WL_ALU_CONVERT,
	[WL_OP_V_CVT_F32_UBYTE3] = WL_ALU_CONVERT,

	[WL_OP_V_MUL_LO_U32] = WL_ALU_MULTIPLY,
	[WL_OP_V_MUL_LO_I32] = WL_ALU_MULTIPLY,
	[WL_OP_V_MUL_HI_U32] = WL_ALU_MULTIPLY,
	[WL_OP_V_MUL_HI_I32] = WL_ALU_MULTIPLY,
	[WL_OP_V_MUL_U64] = WL_ALU_MULTIPLY,
	[WL_OP_V_MAD_U32] = WL_ALU_MULTIPLY,
	[WL_OP_V_MAD_U64_U32] = WL_ALU_MULTIPLY,
	[WL_OP_V_MAD_I64_I32] = WL_ALU_MULTIPLY,
	[WL_OP_V_MAD_NC_U64_U32] = WL_ALU_MULTIPLY,
	[WL_OP_V_MAD_NC_I64_I32] = WL_ALU_MULTIPLY,

	[WL_OP_V_LSHLREV_B64] = WL_ALU_SHIFT64,
	[WL_OP_V_LSHRREV_B64] = WL_ALU_SHIFT64,
	[WL_OP_V_ASHRREV_I64] = WL_ALU_SHIFT64,

	[WL_OP_V_PERMLANE16_SWAP_B32] = WL_ALU_TWO_PASS,
	[WL_OP_V_PERMLANE32_SWAP_B32] = WL_ALU_TWO_PASS,
	[WL_OP_V_FMA_MIXLO_F16] = WL_ALU_TWO_PASS,
	[WL_OP_V_FMA_MIXHI_F16] = WL_ALU_TWO_PASS,
	[WL_OP_V_BITOP3_B16] = WL_ALU_TWO_PASS,

	[WL_OP_V_PK_ADD_F32] = PACKED_F32,
	[WL_OP_V_PK_MUL_F32] = PACKED_F32,
	[WL_OP_V_PK_FMA_F32] = PACKED_F32,

	[WL_OP_V_MFMA_F32_4X4X1F32] = F32_INPUTS,
	[WL_OP_V_MFMA_F32_16X16X1F32] = F32_INPUTS,
	[WL_OP_V_MFMA_F32_16X16X4F32] = F32_INPUTS,
	[WL_OP_V_MFMA_F32_32X32X1F32] = F32_INPUTS,
	[WL_OP_V_MFMA_F32_32X32X2F32] = F32_INPUTS,

	[WL_OP_V_MFMA_F32_4X4X2BF16] = NARROW_BF16,
	[WL_OP_V_MFMA_F32_16X16X2BF16] = NARROW_BF16,
	[WL_OP_V_MFMA_F32_16X16X8BF16] = NARROW_BF16,
	[WL_OP_V_MFMA_F32_32X32X2BF16] = NARROW_BF16,
	[WL_OP_V_MFMA_F32_32X32X4BF16] = NARROW_BF16,

	[WL_OP_V_MFMA_F32_16X16X32_F16] = WIDE_INPUTS,
	[WL_OP_V_MFMA_F32_16X16X32_BF16] = WIDE_INPUTS,
	[WL_OP_V_MFMA_F32_32X32X16_F16] = WIDE_INPUTS,
	[WL_OP_V_MFMA_F32_32X32X16_BF16] = WIDE_INPUTS,
	[WL_OP_V_MFMA_I32_16X16X64_I8] = WIDE_INPUTS,
	[WL_OP_V_MFMA_I32_32X32X32_I8] = WIDE_INPUTS,
	[WL_OP_V_MFMA_F32_16X16X128_F8F6F4] = WIDE_INPUTS,
	[WL_OP_V_MFMA_F32_32X32X64_F8F6F4] = WIDE_INPUTS,
	[WL_OP_V_MFMA_SCALE_F32_16X16X128_F8F6F4] = WIDE_INPUTS | SCALED_INPUTS,
	[WL_OP_V_MFMA_SCALE_F32_32X32X64_F8F6F4] = WIDE_INPUTS | SCALED_INPUTS,
};

static unsigned lanes(const struct wl_timing *timing)
{
	return timing->code->wave32 ? 32 : 64;
}

/* The shape is in the name, as in "v_mfma_f32_32x32x8f16". A sparse one counts its zeros too. */
static uint32_t matrix_flops(const struct wl_timing *timing, const struct wl_inst *inst)
{
	const char *name = wl_op_name(inst->op);
	const char *shape = strchr(name, 'x');
	if (!shape || !inst->defs)
		return 0;
	while (shape[-1] != '_')
		shape--;
	char *rest = NULL;
	unsigned long results = strtoul(shape, &rest, 10);
	results *= strtoul(rest + 1, &rest, 10);
	/* An MFMA with more results than that multiplies several blocks. */
	if (inst->classes & WL_MFMA)
		results = inst->operands[0].count * lanes(timing) /
			  (inst->classes & WL_DGEMM ? 2 : 1);
	return (uint32_t)(2 * results * strtoul(rest + 1, NULL, 10));
}

/* Shapes that a later generation has kept beside ones of twice the rate [amd] [llvm]. */
static bool is_half_rate(const struct wl_processor *processor, const struct wl_inst *inst)
{
	if (!(inst->classes & WL_MFMA) || traits[inst->op] & (F32_INPUTS | WIDE_INPUTS))
		return false;
	if (inst->classes & WL_DGEMM)
		return inst->op == WL_OP_V_MFMA_F64_4X4X4F64;
	if (wl_is(processor, WL_GFX90A))
		return traits[inst->op] & NARROW_BF16;
	const struct wl_operand *b = wl_operand(inst, WL_SRC1);
	bool is_wide_sparse = inst->classes & WL_SPARSE && b && b->count == 8;
	return wl_is(processor, WL_GFX950) && !is_wide_sparse;
}

/* gfx942 doubled the rate of f16 and quadrupled i8's, but not in shapes of several blocks [amd]. */
static unsigned multi_block_halvings(const struct wl_processor *processor,
				     const struct wl_inst *inst, const struct wl_cost *cost)
{
	enum {
		GFX90A_FLOPS_PER_CYCLE = 256
	};
	if (!wl_is(processor, WL_GFX942_UP) ||
	    cost->amount != (uint32_t)inst->passes * CYCLES_PER_PASS * GFX90A_FLOPS_PER_CYCLE)
		return 0;
	const char *name = wl_op_name(inst->op);
	return strstr(name, "xf32") ? 0 : strstr(name, "i8") ? 2 : 1;
}

static void price_matrix(const struct wl_timing *timing, const struct wl_inst *inst,
			 struct wl_cost *cost)
{
	unsigned slot = timing->model->issue->slot;
	unsigned trait = traits[inst->op];
	unsigned blocked = timing->model->valu_under_matrix;

	cost->kind = inst->classes & WL_MFMA ? WL_KIND_MAI : WL_KIND_WMMA;
	cost->unit = WL_UNIT_MATRIX;
	cost->port = WL_PORT_MATRIX;
	cost->amount = matrix_flops(timing, inst);
	cost->halvings = (is_half_rate(timing->code->processor, inst) +
			  multi_block_halvings(timing->code->processor, inst, cost)) &
			 3;
	cost->waits_in_alu = timing->model->issue->exposes_latency;
	cost->latency = cost->busy = (uint16_t)(inst->passes * CYCLES_PER_PASS);

	if (!blocked || inst->classes & WL_DGEMM ||
	    (trait & F32_INPUTS && wl_is(timing->code->processor, WL_GFX942_UP)))
		blocked = cost->busy;
	else if (inst->classes & WL_SPARSE || trait & WIDE_INPUTS)
		blocked = 2 * slot;
	if (trait & SCALED_INPUTS) {
		cost->issue = (uint8_t)(2 * slot);
		blocked += slot;
	}
	if (trait & WIDE_INPUTS)
		cost->memory_gap = (uint8_t)blocked;
	cost->valu = (uint8_t)MIN(blocked, UINT8_MAX);
}

static enum wl_alu_class alu_class(const struct wl_inst *inst)
{
	if (inst->classes & WL_TRANS)
		return inst->classes & WL_F64 ? WL_ALU_TRANS_F64 : WL_ALU_TRANS;
	return inst->classes & WL_F64 ? WL_ALU_F64 : traits[inst->op] & CLASS_BITS;
}

static enum wl_issue_kind alu_kind(uint64_t classes)
{
	if (!(classes & (WL_TRANS | WL_F64 | WL_DOT | WL_PACKED)))
		return WL_KIND_VALU;
	if (classes & WL_TRANS)
		return WL_KIND_TRANS;
	if (classes & WL_F64)
		return WL_KIND_F64;
	return classes & WL_DOT ? WL_KIND_DOT : WL_KIND_PACKED;
}

static void price_alu(const struct wl_timing *timing, const struct wl_inst *inst,
		      struct wl_cost *cost)
{
	const struct wl_model *model = timing->model;
	enum wl_alu_class class = alu_class(inst);

	cost->kind = alu_kind(inst->classes);
	cost->unit = WL_UNIT_VALU;
	cost->port = WL_PORT_VALU;
	cost->writes_sgpr = inst->classes & WL_WRITES_SGPR;
	cost->amount = (inst->classes & (WL_READS_MODE | WL_DOT)) != 0;
	if (inst->classes & WL_VOPD || traits[inst->op] & PACKED_F32)
		cost->amount *= 2;
	cost->busy = model->interval[class];
	if (!model->issue->exposes_latency) {
		/* Only some products have the fast f64 unit, and LLVM's model has the slow one. */
		if (class == WL_ALU_F64 &&
		    wl_has(timing->code->processor, WL_FEATURE_HALF_RATE_64_OPS))
			cost->busy = (uint16_t)MIN(cost->busy, 2 * model->interval[WL_ALU_PLAIN]);
		cost->latency = cost->busy;
		cost->memory_gap =
			(uint8_t)(cost->busy - model->issue->slot + model->issue->valu_to_memory);
		if (traits[inst->op] & PACKED_F32)
			cost->port = WL_PORT_PACKED;
		return;
	}

	/* From gfx11, only s_delay_alu holds a wave back until its sources are ready. */
	cost->waits_in_alu = !wl_is(timing->code->processor, WL_GFX10);
	uint8_t passes = timing->code->wave32 ? 1 : 2; /* [aco] */
	if (class == WL_ALU_TRANS) {
		cost->unit = WL_UNIT_TRANS;
		cost->port = WL_PORT_TRANS;
		cost->valu = passes;
		/* v_s_rcp_f32 and its kin compute one lane [tiny]. */
		if (inst->classes & WL_WRITES_SGPR)
			cost->busy = passes = cost->valu = 1;
	}
	cost->latency = (uint16_t)(model->alu_latency[class] + (passes - 1) * cost->busy);
	cost->issue = passes;
	cost->busy = (uint16_t)(cost->busy * passes);
}

/* Dwords that a lane loads or stores. Anything narrower still takes one. */
static unsigned dwords_moved(const struct wl_inst *inst, unsigned *stored)
{
	unsigned loaded = 0;
	*stored = 0;
	WL_FOR_OPERANDS(operand, inst) {
		if (operand->role == WL_DST)
			loaded += operand->count;
		else if (operand->role == WL_DATA || operand->role == WL_DATA1)
			*stored += operand->count;
	}
	if (inst->classes & WL_LDS_DMA)
		loaded = wl_access_bytes(inst) / 4;
	return MAX(1, MAX(loaded, *stored));
}

static uint32_t bytes_moved(const struct wl_timing *timing, const struct wl_inst *inst,
			    unsigned dwords)
{
	unsigned bytes = wl_access_bytes(inst);
	return lanes(timing) * (bytes && bytes < 4 ? bytes : 4 * dwords);
}

static void price_lds(const struct wl_timing *timing, const struct wl_inst *inst,
		      struct wl_cost *cost)
{
	const struct wl_model *model = timing->model;
	unsigned slot = model->issue->slot;
	unsigned stored;
	unsigned dwords = MIN(dwords_moved(inst, &stored), 4);

	cost->kind = WL_KIND_LDS;
	cost->unit = WL_UNIT_LDS;
	cost->port = stored ? WL_PORT_LDS_WRITE : WL_PORT_LDS_READ;
	cost->amount = bytes_moved(timing, inst, dwords);
	/* Each dword of data takes a slot after the address [flydsl] [rocm]. */
	cost->issue = (uint8_t)(slot * (1 + MIN(stored, 4)));
	/* A write's address shares a bus with its data, and a read's does not [gluon] [hk]. */
	unsigned dword_cycles = 4 * lanes(timing) / model->lds_bandwidth;
	if (inst->classes & WL_STORE && !model->issue->exposes_latency)
		cost->address_cycles = (uint8_t)dword_cycles;
	cost->busy = (uint16_t)(dwords * dword_cycles + cost->address_cycles);
	cost->latency = (uint16_t)(timing->latency[WL_LDS_LATENCY] + cost->issue - slot +
				   model->lds_b128_latency * (dwords - 1) / 3);
}

bool wl_is_scratch(const struct wl_code *code, const struct wl_inst *inst)
{
	const struct wl_kernel *kernel = code->function->kernel;
	if (!(inst->classes & WL_BUFFER) || !kernel || !kernel->scratch_bytes)
		return inst->classes & WL_SCRATCH;
	/* s[0:3] holds the scratch buffer, as LLVM's convention has it. */
	const struct wl_operand *resource = wl_operand(inst, WL_RESOURCE);
	return kernel->initial[WL_SGPRS_SCRATCH_RESOURCE].count && resource &&
	       resource->reg == WL_SGPR0;
}

static void price_vmem(const struct wl_timing *timing, const struct wl_inst *inst,
		       struct wl_cost *cost)
{
	unsigned stored;
	unsigned dwords = MIN(dwords_moved(inst, &stored), 4);

	cost->kind = WL_KIND_VMEM;
	cost->unit = WL_UNIT_VMEM;
	cost->port = WL_PORT_VMEM;
	cost->stores = stored;
	cost->busy = (uint16_t)(4 * dwords * lanes(timing) / timing->model->vmem_bandwidth);
	if (wl_is_scratch(timing->code, inst)) {
		cost->latency = timing->scratch_latency;
		return;
	}
	cost->latency = timing->latency[WL_VMEM_LATENCY];
	if (!(inst->classes & WL_CACHE_CONTROL))
		cost->amount = bytes_moved(timing, inst, dwords);
}

static void price_scalar(const struct wl_timing *timing, const struct wl_inst *inst,
			 struct wl_cost *cost)
{
	const struct wl_issue_model *issue = timing->model->issue;

	if (inst->classes & WL_WAIT) {
		cost->kind = WL_KIND_WAIT;
		if (inst->op == WL_OP_S_WAITCNT_DEPCTR)
			cost->issue = 0;
	} else if (inst->classes & (WL_BRANCH | WL_JUMP)) {
		cost->kind = WL_KIND_BRANCH;
	} else if (inst->classes & WL_END) {
		cost->issue = 0;
	} else if (inst->classes & WL_BARRIER) {
		cost->kind = WL_KIND_BARRIER;
	} else if (inst->op == WL_OP_S_NOP) {
		cost->kind = WL_KIND_NOP;
		cost->issue = 0;
		cost->latency =
			(uint16_t)(issue->slot * wl_wait_states(timing->code->processor, inst));
	} else if (inst->op == WL_OP_S_SLEEP) {
		cost->kind = WL_KIND_NOP;
		cost->latency =
			(uint16_t)(CYCLES_PER_SLEEP * (wl_field(inst, WL_FIELD_SIMM16, 0) & 0x7f));
	} else if (inst->op == WL_OP_S_DELAY_ALU) {
		cost->kind = WL_KIND_DELAY;
		cost->issue = 0;
	} else {
		cost->kind = WL_KIND_SALU;
		cost->unit = WL_UNIT_SALU;
		cost->sets_priority = inst->op == WL_OP_S_SETPRIO;
		cost->port = cost->sets_priority ? WL_NO_PORT : WL_PORT_SALU;
		cost->busy = issue->slot;
		cost->latency = issue->scalar_latency;
	}
}

/* Four 8-byte instructions in a row, of which the last crosses into the next fetch. */
static bool starves_fetch(const struct wl_code *code, const struct wl_inst *inst)
{
	if (inst->size != 8 || wl_address(code, inst) % FETCH_BYTES != FETCH_BYTES - 4)
		return false;
	return inst - code->insts >= 3 && inst[-1].size == 8 && inst[-2].size == 8 &&
	       inst[-3].size == 8;
}

struct wl_cost wl_cost_of(const struct wl_timing *timing, const struct wl_inst *inst)
{
	uint8_t slot = timing->model->issue->slot;
	struct wl_cost cost = { .kind = WL_KIND_OTHER, .unit = WL_NO_UNIT, .issue = slot };

	if (inst->classes & (WL_MFMA | WL_WMMA)) {
		price_matrix(timing, inst, &cost);
	} else if (inst->classes & WL_VALU) {
		price_alu(timing, inst, &cost);
		if (timing->model->slow_unaligned_fetch && starves_fetch(timing->code, inst))
			cost.issue += slot;
	} else if (inst->classes & WL_SALU) {
		price_scalar(timing, inst, &cost);
	} else if (inst->classes & (WL_DS | WL_SMEM | WL_VMEM | WL_TENSOR)) {
		cost.queues = wl_queues_of(timing->code->processor, inst);
		if (inst->classes & WL_DS) {
			price_lds(timing, inst, &cost);
		} else if (inst->classes & WL_SMEM) {
			cost.kind = WL_KIND_SMEM;
			cost.unit = WL_UNIT_SALU;
			cost.port = WL_PORT_SALU;
			cost.busy = slot;
			cost.latency = timing->latency[WL_SMEM_LATENCY];
		} else {
			price_vmem(timing, inst, &cost);
		}
	}
	return cost;
}

const char *wl_kind_name(enum wl_issue_kind kind)
{
	static const char *const names[WL_KIND_COUNT] = {
		"valu", "packed", "f64",  "trans", "dot",   "mai",    "wmma",	 "salu",  "lds",
		"vmem", "smem",	  "wait", "nop",   "delay", "branch", "barrier", "other",
	};
	return names[kind];
}

const char *wl_unit_name(enum wl_unit unit)
{
	static const char *const names[WL_UNIT_COUNT] = {
		"mai", "valu", "trans", "salu", "lds", "vmem",
	};
	return names[unit];
}
