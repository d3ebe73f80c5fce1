/* Hazards ended by an event that came with gfx10.1, and those of gfx11's LDS direct loads. */
#include "analyzer/isa/decode.h"
#include "hazards/events/events.h"
#include "hazards/rules/llvm22.h"
#include "hazards/rules/shared.h"
#include "hazards/rules/sources.h"

#define EXEC_BITS wl_sgpr_bits(WL_EXEC, 2)

/* Whether draining these counters shows that memory instructions have read their sources. */
static bool drains_sources(unsigned drains)
{
	return drains & WL_DRAIN(WL_VM_VSRC) || drains == WAITCNT_COUNTERS;
}

/* The pending sets of vmem-scalar-write: by the counter that tells when the reader is done. */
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
		state->pending[BY_LOAD] |= queues >> WL_QUEUE_VMEM & 1 ? read : 0;
		state->pending[BY_STORE] |= queues >> WL_QUEUE_VMEM_STORE & 1 || !queues ? read : 0;
		state->pending[BY_LDS] |= inst->classes & (WL_DS | WL_FLAT) ? read : 0;
		return;
	}
	unsigned drains = wl_drains_of(code->processor, inst);
	if (inst->classes & WL_VALU || drains_sources(drains))
		wl_end_hazard(state);
	state->pending[BY_LOAD] &= drains & WL_DRAIN(WL_LOADCNT) ? 0 : WL_ALL_BITS;
	state->pending[BY_STORE] &= drains & WL_DRAIN(WL_STORECNT) ? 0 : WL_ALL_BITS;
	state->pending[BY_LDS] &= drains & WL_DRAIN(WL_DSCNT) ? 0 : WL_ALL_BITS;
}

static void scalar_results(const struct wl_code *code, const struct wl_inst *inst,
			   wl_bits pending[WL_PENDING_SETS])
{
	(void)code;
	pending[0] = pending[1] = pending[2] = wl_sgprs_written(inst);
}

static bool assess_scalar_write(const struct wl_code *code, struct wl_conflict *conflict)
{
	(void)code;
	wl_bits *pending = conflict->pending;
	wl_bits named = 0;
	WL_FOR_DEFS(def, conflict->inst)
		named |= def->flags & WL_IMPLICIT ? 0 : wl_sgpr_bits(def->reg, def->count);
	if (!((pending[BY_LOAD] | pending[BY_STORE] | pending[BY_LDS]) & named))
		conflict->severity = WL_NOTE;
	return true;
}

static void step_smem_reads_sgprs(const struct wl_code *code, const struct wl_inst *inst,
				  struct wl_event_state *state)
{
	bool breaks_chain = inst->classes & WL_SALU && !(inst->classes & (WL_SOPP | WL_WAIT)) &&
			    inst->op != WL_OP_S_SETVSKIP && inst->op != WL_OP_S_VERSION;
	if (inst->classes & WL_SMEM)
		state->pending[0] |= wl_sgprs_read(inst);
	else if (breaks_chain || wl_drains_of(code->processor, inst) & WL_DRAIN(WL_DSCNT))
		wl_end_hazard(state);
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
			wl_end_hazard(state);
	} else if (inst->classes & WL_READS_EXEC || wl_sgprs_read(inst) & EXEC_BITS) {
		state->pending[0] = 1;
	} else if (wl_drains_of(code->processor, inst) & WL_DRAIN(WL_SA_SDST)) {
		wl_end_hazard(state);
	}
}

static bool assess_exec_reader(const struct wl_code *code, struct wl_conflict *conflict)
{
	(void)code;
	if (conflict->cause->classes & WL_SENDS_MESSAGE) {
		conflict->severity = WL_NOTE;
		conflict->excuse = "a message is sent for the whole wave";
	}
	return true;
}

/* For lds-branch-vmem, `marked` is the kind of the last access, and a branch makes it pending. */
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
		state->pending[0] |= state->marked;
}

static void other_access_kind(const struct wl_code *code, const struct wl_inst *inst,
			      wl_bits pending[WL_PENDING_SETS])
{
	(void)code;
	pending[0] = access_kind(inst) ^ (LDS_ACCESS | VMEM_ACCESS);
}

static void step_cmpx(const struct wl_code *code, const struct wl_inst *inst,
		      struct wl_event_state *state)
{
	(void)code;
	if (inst->classes & WL_VALU && inst->op != WL_OP_V_NOP)
		state->pending[0] = inst->classes & WL_COMPARE && wl_writes(inst, WL_EXEC, 2);
}

static void step_memory_uses_vgprs(const struct wl_code *code, const struct wl_inst *inst,
				   struct wl_event_state *state)
{
	unsigned drains = wl_drains_of(code->processor, inst);
	if (inst->classes & (WL_VMEM | WL_DS))
		state->pending[0] = 1;
	else if (inst->classes & (WL_VALU | WL_EXPORT) || drains_sources(drains))
		wl_end_hazard(state);
}

static void unless_it_waits(const struct wl_code *code, const struct wl_inst *inst,
			    wl_bits pending[WL_PENDING_SETS])
{
	pending[0] = !(wl_drains_of(code->processor, inst) & WL_DRAIN(WL_VM_VSRC));
}

static bool assess_vgpr_user(const struct wl_code *code, struct wl_conflict *conflict)
{
	const struct wl_inst *user = conflict->cause;
	const struct wl_operand *result = wl_operand(conflict->inst, WL_DST);
	if (!result || !(wl_reads(user, result->reg, 1) || wl_writes(user, result->reg, 1)))
		return false;
	unsigned counters = 0;
	for (unsigned left = wl_queues_of(code->processor, user); left; left &= left - 1)
		counters |= WL_DRAIN(
			wl_counter_of(code->processor, (enum wl_queue)__builtin_ctz(left)));
	if (counters && !(counters & ~conflict->drained_between)) {
		conflict->severity = WL_NOTE;
		conflict->excuse = "that instruction has been waited for";
	}
	return true;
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
		.rule.escapes_llvm22 = wl_llvm22_overlooks_saveexec,
		.rule.summary = "a scalar instruction overwrites an SGPR that a memory instruction "
				"has yet to read",
		.rule.why = "VMEM and LDS instructions read their SGPRs, M0 and EXEC after issue. "
			    "Any VALU between the two ends the hazard, as does a wait for the "
			    "instruction itself. Where s_*_saveexec changes EXEC this is a note: "
			    "ACO guards it, but LLVM looks only at named results, so its output "
			    "has the sequence unguarded throughout.",
		.rule.sources = { LLVM_HAZARDS("fixVMEMtoScalarWriteHazards"), ACO },
		.rule.example = { "gfx1010", "global_store_dword v0, v1, s[4:5]\n"
					     "+s_waitcnt_depctr depctr_vm_vsrc(0)\n"
					     "s_mov_b32 s4, 0" },
		.first = MEMORY,
		.second = { .any = WL_SALU | WL_SMEM, .all = WL_WRITES_SGPR },
		.step = step_memory_reads_sgprs,
		.needs = scalar_results,
		.pending_are_sgprs = true,
		.guard = DRAIN_SOURCES,
		.assess = assess_scalar_write,
		.assesses_each_pair = true,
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
		.needs = scalar_results,
		.pending_are_sgprs = true,
		.guard = { .text = "s_mov_b32 null, 0" },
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
			    "that writes an SGPR also ends the hazard. LLVM counts s_sendmsg among "
			    "the readers of EXEC and ACO does not, so that is a note.",
		.rule.sources = { LLVM_HAZARDS("fixVcmpxExecWARHazard"), ACO },
		.rule.example = { "gfx1010", "s_mov_b32 s6, exec_lo\n"
					     "+s_waitcnt_depctr depctr_sa_sdst(0)\n"
					     "v_cmpx_gt_u32 16, v0" },
		.first = { .any = WL_READS_EXEC | WL_READS_SGPR, .none = WL_VALU },
		.second = { .all = WL_VALU, .writes = WL_WRITES_EXEC },
		.step = step_exec_read,
		.guard = { .drains = WL_DRAIN(WL_SA_SDST) },
		.assess = assess_exec_reader,
		.assesses_each_pair = true,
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
		.needs = other_access_kind,
		.guard = { .drains = WL_DRAIN(WL_STORECNT) },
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
		.guard = { .text = "v_mov_b32 v0, v0" },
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
			    "vm_vsrc field. After a wait for the instruction's own counter this is "
			    "a note: ACO accepts that, and LLVM only a wait for all counters.",
		.rule.sources = { LLVM_HAZARDS("fixLdsDirectVMEMHazard"), ACO },
		.rule.example = { "gfx1100", "global_store_b32 v0, v1, s[0:1]\n"
					     "+s_waitcnt_depctr depctr_vm_vsrc(0)\n"
					     "lds_direct_load v1 wait_vdst:0" },
		.first = MEMORY,
		.second = { .all = WL_LDSDIR },
		.step = step_memory_uses_vgprs,
		.needs = unless_it_waits,
		.guard = DRAIN_SOURCES,
		.assess = assess_vgpr_user,
		.assesses_each_pair = true,
		.watched_counters = WL_DRAIN(WL_LOADCNT) | WL_DRAIN(WL_STORECNT) |
				    WL_DRAIN(WL_DSCNT) | WL_DRAIN(WL_SAMPLECNT) |
				    WL_DRAIN(WL_BVHCNT),
		.message = "the load overwrites a VGPR before a memory instruction has read it",
		.cause_label = "uses it",
	},
};

WL_DEFINE_ROWS(wl_gfx10_event_rows, rows);
