/* Hazards ended by an event that came with gfx10.1, and those of gfx11's LDS direct loads. */
#include "analyzer/isa/decode.h"
#include "hazards/events/events.h"
#include "hazards/rules/sources.h"

#define WAITCNT_COUNTERS (WL_DRAIN(WL_LOADCNT) | WL_DRAIN(WL_DSCNT) | WL_DRAIN(WL_EXPCNT))
#define EXEC_BITS wl_sgpr_bits(WL_EXEC, 2)

static void disarm(struct wl_event_state *state)
{
	memset(state->armed, 0, sizeof(state->armed));
}

/* The armed sets of vmem-scalar-write: by the counter that tells when the reader is done. */
enum {
	BY_LOAD,
	BY_STORE,
	BY_LDS
};

static void step_memory_reads_sgprs(const struct wl_code *code, const struct wl_inst *inst,
				    struct wl_event_state *state)
{
	if (inst->classes & (WL_VMEM | WL_DS)) {
		unsigned queues = wl_queues_of(code->processor, inst);
		wl_bits read =
			wl_sgprs_read(inst) | (inst->classes & WL_READS_EXEC ? EXEC_BITS : 0);
		state->armed[BY_LOAD] |= queues >> WL_QUEUE_VMEM & 1 ? read : 0;
		state->armed[BY_STORE] |= queues >> WL_QUEUE_VMEM_STORE & 1 || !queues ? read : 0;
		state->armed[BY_LDS] |= inst->classes & (WL_DS | WL_FLAT) ? read : 0;
		return;
	}
	unsigned drains = wl_drains_of(code->processor, inst);
	if (inst->classes & WL_VALU || drains & WL_DRAIN(WL_VM_VSRC) || drains == WAITCNT_COUNTERS)
		disarm(state);
	state->armed[BY_LOAD] &= drains & WL_DRAIN(WL_LOADCNT) ? 0 : ~(wl_bits)0;
	state->armed[BY_STORE] &= drains & WL_DRAIN(WL_STORECNT) ? 0 : ~(wl_bits)0;
	state->armed[BY_LDS] &= drains & WL_DRAIN(WL_DSCNT) ? 0 : ~(wl_bits)0;
}

static void named_results(const struct wl_code *code, const struct wl_inst *inst,
			  wl_bits armed[WL_ARMED_SETS])
{
	(void)code;
	WL_FOR_DEFS(def, inst)
		if (!(def->flags & WL_IMPLICIT))
			armed[0] |= wl_sgpr_bits(def->reg, def->count);
	armed[1] = armed[2] = armed[0];
}

static void implicit_results(const struct wl_code *code, const struct wl_inst *inst,
			     wl_bits armed[WL_ARMED_SETS])
{
	named_results(code, inst, armed);
	armed[0] = armed[1] = armed[2] = wl_sgprs_written(inst) & ~armed[0];
}

static void all_results(const struct wl_code *code, const struct wl_inst *inst,
			wl_bits armed[WL_ARMED_SETS])
{
	(void)code;
	armed[0] = wl_sgprs_written(inst);
}

static void step_smem_reads_sgprs(const struct wl_code *code, const struct wl_inst *inst,
				  struct wl_event_state *state)
{
	bool breaks_chain = inst->classes & WL_SALU && !(inst->classes & (WL_SOPP | WL_WAIT)) &&
			    inst->op != WL_OP_S_SETVSKIP && inst->op != WL_OP_S_VERSION;
	if (inst->classes & WL_SMEM)
		state->armed[0] |= wl_sgprs_read(inst);
	else if (breaks_chain || wl_drains_of(code->processor, inst) & WL_DRAIN(WL_DSCNT))
		disarm(state);
}

static void step_exec_read(const struct wl_code *code, const struct wl_inst *inst,
			   struct wl_event_state *state)
{
	if (inst->classes & WL_VALU) {
		/* A compare or carry into `null` goes down the same path as one into an SGPR. */
		bool writes_scalar = inst->classes & (WL_WRITES_SGPR | WL_COMPARE);
		bool reads_lane =
			inst->op == WL_OP_V_READLANE_B32 || inst->op == WL_OP_V_READFIRSTLANE_B32;
		if (writes_scalar && !reads_lane)
			disarm(state);
	} else if (inst->classes & WL_READS_EXEC || wl_sgprs_read(inst) & EXEC_BITS) {
		state->armed[0] = 1;
	} else if (wl_drains_of(code->processor, inst) & WL_DRAIN(WL_SA_SDST)) {
		disarm(state);
	}
}

/* For lds-branch-vmem, `marked` is the kind of the last access, and a branch arms it. */
enum {
	LDS_ACCESS = 1,
	VMEM_ACCESS = 2
};

static unsigned access_kind(const struct wl_inst *inst)
{
	return inst->classes & (WL_DS | WL_LDS_DMA) ? LDS_ACCESS
	       : inst->classes & WL_VMEM	    ? VMEM_ACCESS
						    : 0;
}

static void step_access_then_branch(const struct wl_code *code, const struct wl_inst *inst,
				    struct wl_event_state *state)
{
	if (access_kind(inst) || wl_drains_of(code->processor, inst) & WL_DRAIN(WL_STORECNT))
		*state = (struct wl_event_state){ .marked = access_kind(inst) };
	else if (inst->classes & WL_BRANCH)
		state->armed[0] |= state->marked;
}

static void other_access_kind(const struct wl_code *code, const struct wl_inst *inst,
			      wl_bits armed[WL_ARMED_SETS])
{
	(void)code;
	armed[0] = access_kind(inst) ^ (LDS_ACCESS | VMEM_ACCESS);
}

static void step_cmpx(const struct wl_code *code, const struct wl_inst *inst,
		      struct wl_event_state *state)
{
	(void)code;
	if (inst->classes & WL_VALU && inst->op != WL_OP_V_NOP)
		state->armed[0] = inst->classes & WL_COMPARE && wl_writes(inst, WL_EXEC, 2);
}

/* For lds-direct-vmem the first two sets hold the VGPRs, 128 each. */
static void add_vgprs(wl_bits armed[WL_ARMED_SETS], const struct wl_operand *operand)
{
	for (unsigned n = 0; operand->reg >= WL_VGPR0 && n < operand->count; n++) {
		unsigned number = (operand->reg - WL_VGPR0 + n) % 256;
		armed[number / 128] |= (wl_bits)1 << number % 128;
	}
}

static void step_memory_uses_vgprs(const struct wl_code *code, const struct wl_inst *inst,
				   struct wl_event_state *state)
{
	const unsigned completion = WL_DRAIN(WL_LOADCNT) | WL_DRAIN(WL_DSCNT);
	unsigned drains = wl_drains_of(code->processor, inst);
	if (inst->classes & (WL_VMEM | WL_DS))
		WL_FOR_OPERANDS(operand, inst)
			add_vgprs(state->armed, operand);
	else if (inst->classes & (WL_VALU | WL_EXPORT) || drains & WL_DRAIN(WL_VM_VSRC) ||
		 (drains & completion) == completion)
		disarm(state);
}

static void vgpr_results(const struct wl_code *code, const struct wl_inst *inst,
			 wl_bits armed[WL_ARMED_SETS])
{
	if (!(wl_drains_of(code->processor, inst) & WL_DRAIN(WL_VM_VSRC)))
		WL_FOR_DEFS(def, inst)
			add_vgprs(armed, def);
}

#define MEMORY                                                                                     \
	{                                                                                          \
		.any = WL_VMEM | WL_DS                                                             \
	}
#define DRAIN_SOURCES                                                                              \
	{                                                                                          \
		.drains = WL_DRAIN(WL_VM_VSRC)                                                     \
	}

static const struct wl_event_row rows[] = {
	{
		.rule.name = "vmem-scalar-write",
		.rule.group = "events",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX10_1,
		.rule.in_llvm22 = true,
		.rule.summary = "a scalar instruction overwrites an SGPR that a memory instruction "
				"has yet to read",
		.rule.why = "VMEM and LDS instructions read their SGPRs, M0 and EXEC after issue. "
			    "Any VALU between the two ends the hazard, as does a wait for the "
			    "instruction itself.",
		.rule.sources = { LLVM_HAZARDS("fixVMEMtoScalarWriteHazards"), ACO },
		.rule.example = { "gfx1010", "global_store_dword v0, v1, s[4:5]\n"
					     "+s_waitcnt_depctr depctr_vm_vsrc(0)\n"
					     "s_mov_b32 s4, 0" },
		.first = MEMORY,
		.second = { .any = WL_SALU | WL_SMEM, .all = WL_WRITES_SGPR },
		.step = step_memory_reads_sgprs,
		.threats = named_results,
		.armed_sets_are_sgprs = true,
		.cure = DRAIN_SOURCES,
		.message = "$r is overwritten before the memory instruction has read it",
		.cause_label = "reads it",
	},
	{
		.rule.name = "vmem-saveexec",
		.rule.group = "events",
		.rule.severity = WL_NOTE,
		.rule.targets = WL_GFX10_1,
		.rule.in_llvm22 = false,
		.rule.summary = "s_*_saveexec changes EXEC before a memory instruction has read it",
		.rule.why = "ACO treats this as vmem-scalar-write. LLVM looks only at named "
			    "results, so its output has the sequence unguarded throughout.",
		.rule.sources = { ACO },
		.rule.example = { "gfx1010", "global_store_dword v0, v1, s[4:5]\n"
					     "+s_waitcnt_depctr depctr_vm_vsrc(0)\n"
					     "s_and_saveexec_b32 s0, s1" },
		.first = MEMORY,
		.second = { .all = WL_SALU, .writes = WL_WRITES_EXEC },
		.step = step_memory_reads_sgprs,
		.threats = implicit_results,
		.armed_sets_are_sgprs = true,
		.cure = DRAIN_SOURCES,
		.message = "$r is overwritten before the memory instruction has read it",
		.cause_label = "reads it",
	},
	{
		.rule.name = "smem-vector-write",
		.rule.group = "events",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX10_1,
		.rule.in_llvm22 = true,
		.rule.summary = "a VALU overwrites an SGPR that a scalar load has yet to read",
		.rule.why = "Any SALU between the two that is not a SOPP instruction or a wait "
			    "ends the hazard, as does lgkmcnt(0).",
		.rule.sources = { LLVM_HAZARDS("fixSMEMtoVectorWriteHazards"), ACO },
		.rule.example = { "gfx1010", "s_load_dword s8, s[4:5], 0\n"
					     "-s_nop 0\n"
					     "+s_mov_b32 null, 0\n"
					     "v_readfirstlane_b32 s4, v0" },
		.first = { .all = WL_SMEM },
		.second = { .all = WL_VALU | WL_WRITES_SGPR },
		.step = step_smem_reads_sgprs,
		.threats = all_results,
		.armed_sets_are_sgprs = true,
		.cure = { .text = "s_mov_b32 null, 0" },
		.message = "$r is overwritten before the scalar memory instruction has read it",
		.cause_label = "reads it",
	},
	{
		.rule.name = "exec-war",
		.rule.group = "events",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX10_1,
		.rule.in_llvm22 = true,
		.rule.summary = "a VALU writes EXEC before another kind of instruction has read it",
		.rule.why = "The earlier instruction can see the new mask. A VALU between the two "
			    "that writes an SGPR also ends the hazard.",
		.rule.sources = { LLVM_HAZARDS("fixVcmpxExecWARHazard"), ACO },
		.rule.example = { "gfx1010", "s_mov_b32 s6, exec_lo\n"
					     "+s_waitcnt_depctr depctr_sa_sdst(0)\n"
					     "v_cmpx_gt_u32 16, v0" },
		.first = { .any = WL_READS_EXEC | WL_READS_SGPR, .none = WL_VALU },
		.second = { .all = WL_VALU, .writes = WL_WRITES_EXEC },
		.step = step_exec_read,
		.cure = { .drains = WL_DRAIN(WL_SA_SDST) },
		.message = "EXEC is overwritten before an earlier instruction has read it",
		.cause_label = "reads EXEC",
	},
	{
		.rule.name = "lds-branch-vmem",
		.rule.group = "events",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX10_1,
		.rule.in_llvm22 = true,
		.rule.summary = "an LDS and a VMEM instruction have a branch between them and no "
				"vscnt wait",
		.rule.why = "In either order, the later one can overtake the earlier. Only "
			    "`s_waitcnt_vscnt null, 0` ends the hazard, even after a load.",
		.rule.sources = { LLVM_HAZARDS("fixLdsBranchVmemWARHazard"), ACO },
		.rule.example = { "gfx1010", "ds_write_b32 v0, v1\n"
					     "s_cbranch_scc1 1f\n"
					     "1:\n"
					     "+s_waitcnt_vscnt null, 0\n"
					     "global_store_dword v0, v1, s[0:1]" },
		.first = { .any = WL_VMEM | WL_DS | WL_BRANCH, .ops = { WL_OP_S_WAITCNT_VSCNT } },
		.second = MEMORY,
		.step = step_access_then_branch,
		.threats = other_access_kind,
		.cure = { .drains = WL_DRAIN(WL_STORECNT) },
		.message = "an LDS and a VMEM instruction meet across a branch",
		.cause_label = "follows an access of the other kind",
	},
	{
		.rule.name = "cmpx-permlane",
		.rule.group = "events",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX10_1 | WL_GFX11 | WL_GFX12,
		.rule.in_llvm22 = true,
		.rule.summary = "v_permlane* is the first VALU after v_cmpx",
		.rule.why = "The permutation can use the old EXEC. It takes a real VALU between "
			    "them: gfx10.1 discards v_nop, and later processors accept it "
			    "according to ACO but not LLVM.",
		.rule.sources = { LLVM_HAZARDS("fixVcmpxPermlaneHazards"), ACO },
		.rule.example = { "gfx1010", "v_cmpx_gt_u32 16, v0\n"
					     "-v_nop\n"
					     "+v_mov_b32 v0, v0\n"
					     "v_permlane16_b32 v1, v0, 0, 0" },
		.first = { .all = WL_COMPARE, .writes = WL_WRITES_EXEC },
		.second = { .all = WL_PERMLANE },
		.step = step_cmpx,
		.cure = { .text = "v_mov_b32 v0, v0" },
		.message = "lanes are permuted before the compare has written EXEC",
		.cause_label = "writes EXEC",
	},
	{
		.rule.name = "lds-direct-vmem",
		.rule.group = "events",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX11 | WL_GFX12_0,
		.rule.in_llvm22 = true,
		.rule.summary =
			"an LDS direct or parameter load overwrites a VGPR of a memory instruction",
		.rule.why = "The VMEM or LDS instruction may not have read it yet. A VALU or an "
			    "export between them also ends the hazard, and on gfx12 the load's own "
			    "vm_vsrc field.",
		.rule.sources = { LLVM_HAZARDS("fixLdsDirectVMEMHazard"), ACO },
		.rule.example = { "gfx1100", "global_store_b32 v0, v1, s[0:1]\n"
					     "+s_waitcnt_depctr depctr_vm_vsrc(0)\n"
					     "lds_direct_load v1 wait_vdst:0" },
		.first = MEMORY,
		.second = { .all = WL_LDSDIR },
		.step = step_memory_uses_vgprs,
		.threats = vgpr_results,
		.cure = DRAIN_SOURCES,
		.message = "the load overwrites a VGPR before a memory instruction has read it",
		.cause_label = "uses it",
	},
};

const struct wl_rule_table wl_gfx10_event_rows = WL_RULE_TABLE(rows);
