/* Instructions that need certain neighbours. */
#include "analyzer/isa/hwreg.h"
#include "analyzer/isa/messages.h"
#include "hazards/errata/errata.h"
#include "hazards/rules/sources.h"

#define ALL_DEPCTR_FIELDS (WL_DRAIN(WL_COUNTER_COUNT) - WL_DRAIN(WL_VA_VDST))

static bool is_op(const struct wl_inst *inst, enum wl_op op)
{
	return inst && inst->op == op;
}

static bool drains(const struct wl_site *site, const struct wl_inst *inst, unsigned counters)
{
	return inst && (wl_drains_of(site->code->processor, inst) & counters) == counters;
}

static void check_nop_before_deallocation(const struct wl_site *site)
{
	if (wl_deallocates_vgprs(site->inst) && !is_op(wl_earlier_inst(site, 1), WL_OP_S_NOP))
		wl_flag(site, site->inst);
}

static void check_idle_before_getreg(const struct wl_site *site)
{
	unsigned id = wl_hwreg_of(site->inst).id;
	bool reflects_alus = id == WL_HWREG_STATUS || id == WL_HWREG_STATE_PRIV ||
			     id == WL_HWREG_EXCP_FLAG_PRIV || id == WL_HWREG_EXCP_FLAG_USER;
	if (reflects_alus && !drains(site, wl_earlier_inst(site, 1), ALL_DEPCTR_FIELDS))
		wl_flag(site, site->inst);
}

static void check_nops_before_setreg(const struct wl_site *site)
{
	uint8_t there = 0;
	while (there < 2 && is_op(wl_earlier_inst(site, there + 1U), WL_OP_V_NOP))
		there++;
	if (wl_field(site->inst, WL_FIELD_SIMM16, 0) == WL_HWREG_MODE && there < 2)
		wl_flag(site, site->inst)->guard.valu_slots = (uint8_t)(2 - there);
}

static void check_waits_around_arrive(const struct wl_site *site)
{
	const struct wl_inst *next = wl_next_inst(site->code, site->inst);
	if (!drains(site, wl_earlier_inst(site, 1), WL_DRAIN(WL_VM_VSRC)))
		wl_flag(site, site->inst);
	if (next && !drains(site, next, WL_DRAIN(WL_VM_VSRC)))
		wl_flag(site, next);
}

static void check_wait_after_ordered_gds(const struct wl_site *site)
{
	const struct wl_inst *next = wl_next_inst(site->code, site->inst);
	if (!next || !wl_is_ordered_gds(site->inst))
		return;
	if (!drains(site, next, WL_DRAIN(WL_DSCNT))) {
		wl_flag(site, next)->guard.wait_states = (next->classes & WL_END) != 0;
		return;
	}
	next = wl_next_inst(site->code, next);
	if (next && next->classes & WL_END) {
		struct wl_hazard *hazard = wl_flag(site, next);
		hazard->guard = (struct wl_guard){ .waits = wl_no_waits(), .wait_states = 1 };
		hazard->message =
			"the wave ends directly after the wait for an ordered GDS operation";
	}
}

static bool is_graphics(const struct wl_analysis *analysis)
{
	return !analysis->code->function->kernel;
}

static void check_priority_after_exports(const struct wl_site *site)
{
	const struct wl_inst *next = wl_next_inst(site->code, site->inst);
	if (!next || next->classes & WL_EXPORT ||
	    (next->op == WL_OP_S_SETPRIO && !wl_field(next, WL_FIELD_SIMM16, 0)))
		return;
	wl_flag(site, next)->guard.text =
		next->classes & WL_END
			? "s_setprio 0\ns_nop 0\ns_nop 0"
			: "s_setprio 0\ns_waitcnt_expcnt null, 0x0\ns_nop 0\ns_nop 0\ns_setprio 2";
}

#define ARRIVE "ds_atomic_async_barrier_arrive_b64 v0\n"
#define SOURCES_READ "s_wait_alu depctr_vm_vsrc(0)\n"

static const struct wl_erratum_row rows[] = {
	{
		.rule.name = "async-barrier-arrive",
		.rule.group = "errata",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX12_5,
		.rule.in_llvm22 = true,
		.rule.summary = "ds_atomic_async_barrier_arrive_b64 lacks a vm_vsrc wait before or "
				"after it",
		.rule.why = "It must have the pipe that reads memory operands to itself.",
		.rule.sources = { LLVM_HAZARDS("fixDsAtomicAsyncBarrierArriveB64") },
		.rule.example = { "gfx1250", SOURCES_READ ARRIVE "+" SOURCES_READ },
		.pattern = { .ops = { WL_OP_DS_ATOMIC_ASYNC_BARRIER_ARRIVE_B64 } },
		.check = check_waits_around_arrive,
		.guard = { .drains = WL_DRAIN(WL_VM_VSRC) },
		.message = "the barrier arrival needs a vm_vsrc wait on both sides",
	},
	{
		.rule.name = "dealloc-nop",
		.rule.group = "errata",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX11 | WL_GFX12_0,
		.rule.in_llvm22 = false,
		.rule.summary =
			"the message that frees the VGPRs does not directly follow an s_nop",
		.rule.why = "LLVM and ACO both put one there when they add the message. LLVM does "
			    "not check a message that is already there.",
		.rule.sources = { LLVM_WAITS, ACO },
		.rule.example = { "gfx1100", "global_store_b32 v0, v1, s[0:1]\n"
					     "+s_nop 0\n"
					     "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)" },
		.pattern = { .ops = { WL_OP_S_SENDMSG } },
		.check = check_nop_before_deallocation,
		.guard = { .wait_states = 1 },
		.message = "the VGPRs are freed with no s_nop directly before",
	},
	{
		.rule.name = "getreg-idle",
		.rule.group = "errata",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX12_5,
		.rule.in_llvm22 = true,
		.rule.summary = "s_getreg reads the wave's status or exception flags while the "
				"ALUs may be busy",
		.rule.why = "Instructions in flight can still change those registers.",
		.rule.sources = { LLVM_HAZARDS("fixGetRegWaitIdle"), LLVM_THREAD(153848) },
		.rule.example = { "gfx1250", "+s_wait_alu 0\n"
					     "s_getreg_b32 s0, hwreg(HW_REG_WAVE_STATUS)" },
		.pattern = { .ops = { WL_OP_S_GETREG_B32 } },
		.check = check_idle_before_getreg,
		.guard = { .text = "s_wait_alu 0" },
		.message = "the register is read without waiting for the ALUs to be idle",
	},
	{
		.rule.name = "setreg-mode",
		.rule.group = "errata",
		.rule.severity = WL_WARNING,
		.rule.targets = WL_GFX12_5,
		.rule.in_llvm22 = true,
		.rule.summary = "s_setreg writes bit 0 of MODE without two v_nop before it",
		.rule.why = "LLVM means to pad every write of MODE, but matches only this form, "
			    "and its own kernel prologue writes MODE unpadded. So only this form "
			    "is reported.",
		.rule.sources = { LLVM_HAZARDS("fixSetRegMode") },
		.rule.example = { "gfx1250", "v_nop\n"
					     "+v_nop\n"
					     "s_setreg_b32 hwreg(HW_REG_WAVE_MODE, 0, 1), s0" },
		.pattern = { .ops = { WL_OP_S_SETREG_B32, WL_OP_S_SETREG_IMM32_B32 } },
		.check = check_nops_before_setreg,
		.message = "MODE is written without two v_nop before",
	},
	{
		.rule.name = "wait-gds-after",
		.rule.group = "counters",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX8_9 | WL_GFX10 | WL_GFX11,
		.rule.in_llvm22 = true,
		.rule.summary = "ds_ordered_count or a GWS instruction is not directly followed by "
				"lgkmcnt(0)",
		.rule.why = "Nothing may issue until it has completed, and the wave may not end "
			    "directly after that wait.",
		.rule.sources = { LLVM_WAITS },
		.rule.example = { "gfx900", "ds_gws_sema_v gds\n"
					    "+s_waitcnt lgkmcnt(0)\n"
					    "v_mov_b32 v0, 0" },
		.pattern = { .all = WL_GDS },
		.check = check_wait_after_ordered_gds,
		.guard = { .drains = WL_DRAIN(WL_DSCNT) },
		.message = "an ordered GDS operation is not waited for at once",
	},
	{
		.rule.name = "export-priority",
		.rule.group = "errata",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX11_5,
		.rule.in_llvm22 = true,
		.rule.summary = "a shader does not drop its priority after a run of exports",
		.rule.why = "gfx11.5 needs s_setprio 0, a wait for the exports, two s_nop and "
			    "s_setprio 2; before s_endpgm only the first and the nops. Compute "
			    "kernels are exempt.",
		.rule.sources = { LLVM_HAZARDS("fixRequiredExportPriority"), ACO },
		.rule.example = { "gfx1150", "// In a function with no descriptor.\n"
					     "exp mrt0 v0, v1, v2, v3 done\n"
					     "+s_setprio 0\n"
					     "+s_nop 0\n"
					     "+s_nop 0" },
		.pattern = { .all = WL_EXPORT },
		.can_occur = is_graphics,
		.check = check_priority_after_exports,
		.message = "the priority is not dropped after the last export",
	},
};

WL_DEFINE_ROWS(wl_neighbour_errata, rows);
