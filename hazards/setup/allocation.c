#include "hazards/setup/allocation.h"

#include <sys/param.h>

#include "analyzer/isa/operands.h"

enum {
	/* Before gfx10. The numbers above are those of FLAT_SCRATCH and XNACK_MASK. */
	ADDRESSABLE_SGPRS = 102,
	SGPR_GRANULE = 16,
	/* A mask of a byte or more tells of the type of an index, not of the length of an array. */
	WIDEST_INDEX_BYTES = 255 * 4,
};

struct checker {
	struct wl_setup *setup;
	const struct wl_needs *const *callees;
	struct wl_registers named; /* with those of the callees */
};

/* Reports the lowest register that is named in [first, end), or the call that leads to it. */
static struct wl_hazard *report_use(const struct checker *checker, enum wl_setup_rule rule,
				    unsigned first, unsigned end)
{
	const struct wl_code *code = checker->setup->code;
	unsigned reg = first;
	while (reg + 1 < end && !wl_holds(&checker->named, reg))
		reg++;
	bool is_own = wl_holds(&checker->setup->survey.named, reg);
	uint32_t inst = 0;
	while (is_own && inst + 1 < code->own_inst_count &&
	       !wl_writes(&code->insts[inst], reg, 1) && !wl_reads(&code->insts[inst], reg, 1))
		inst++;
	for (size_t n = code->calls_out.count; !is_own && n--;)
		if (checker->callees[n] && wl_holds(&checker->callees[n]->named, reg))
			inst = code->calls_out.items[n].inst;
	struct wl_hazard *hazard = wl_report_setup(checker->setup, rule, inst, WL_NONE);
	hazard->reg = (uint16_t)reg;
	hazard->count = 1;
	hazard->label = is_own ? "uses $r" : "calls a function that uses $r";
	return hazard;
}

static void report_vgprs(const struct checker *checker, unsigned file, unsigned given,
			 unsigned needed)
{
	const struct wl_setup *setup = checker->setup;
	const struct wl_code *code = setup->code;
	bool is_agpr = file == WL_AGPR0;
	struct wl_hazard *hazard = report_use(checker, WL_REGISTER_ALLOCATION, file + given,
					      is_agpr ? WL_REGISTER_END : WL_AGPR0);
	hazard->message =
		wl_arena_printf(setup->arena, "$r is past the %u %s that the descriptor allocates",
				given, is_agpr ? "AGPRs" : "VGPRs");
	hazard->help = wl_arena_printf(setup->arena,
				       "raise `.amdhsa_next_free_vgpr` to at least %u", needed);
	unsigned granule = code->processor->vgpr_granule;
	if (wl_is(code->processor, WL_GFX10_UP) && !code->wave32)
		granule /= 2;
	if (needed <= roundup(setup->kernel->vgprs, granule))
		hazard->severity = WL_WARNING;
}

/* Whether one register is named both as a VGPR and as an AGPR. */
static bool has_alias(const struct checker *checker, unsigned vgprs)
{
	unsigned offset = checker->setup->kernel->accum_offset;
	for (unsigned n = offset; n < vgprs; n++)
		if (wl_holds(&checker->named, WL_VGPR0 + n) &&
		    wl_holds(&checker->named, WL_AGPR0 + n - offset))
			return true;
	return false;
}

static void check_vector_registers(const struct checker *checker)
{
	const struct wl_setup *setup = checker->setup;
	const struct wl_kernel *kernel = setup->kernel;
	unsigned vgprs = wl_extent(&checker->named, WL_VGPR0, WL_AGPR0);
	unsigned agprs = wl_extent(&checker->named, WL_AGPR0, WL_REGISTER_END);
	unsigned total = kernel->vgprs + kernel->shared_vgprs;
	unsigned offset = kernel->accum_offset;
	if (vgprs > total) {
		report_vgprs(checker, WL_VGPR0, total,
			     offset && agprs ? roundup(vgprs, 4) + agprs : vgprs);
	} else if (agprs && offset + agprs > total) {
		report_vgprs(checker, WL_AGPR0, total - MIN(offset, total), offset + agprs);
	} else if (offset && vgprs > offset) {
		struct wl_hazard *hazard =
			report_use(checker, WL_ACCUM_OFFSET, WL_VGPR0 + offset, WL_AGPR0);
		hazard->severity = !agprs		       ? WL_NOTE
				   : has_alias(checker, vgprs) ? WL_ERROR
							       : WL_WARNING;
		hazard->message = wl_arena_printf(
			setup->arena, "$r lies among the AGPRs, which start after %u VGPRs",
			offset);
		hazard->help = wl_arena_printf(setup->arena,
					       "raise `.amdhsa_accum_offset` to %u, and "
					       "`.amdhsa_next_free_vgpr` to at least %u",
					       roundup(vgprs, 4), roundup(vgprs, 4) + agprs);
	}
}

/* From gfx10 every wave has them all. Before, VCC and the like are the last of the allocation. */
static void check_scalar_registers(const struct checker *checker)
{
	struct wl_setup *setup = checker->setup;
	const struct wl_kernel *kernel = setup->kernel;
	unsigned reserved = wl_holds_any(&checker->named, ADDRESSABLE_SGPRS, 2)	      ? 6
			    : wl_holds_any(&checker->named, ADDRESSABLE_SGPRS + 2, 2) ? 4
			    : wl_holds_any(&checker->named, WL_VCC, 2)		      ? 2
										      : 0;
	unsigned used = wl_extent(&checker->named, WL_SGPR0, ADDRESSABLE_SGPRS);
	unsigned needed = MAX(used + reserved, kernel->initial_sgprs);
	if (needed <= kernel->sgprs)
		return;
	struct wl_hazard *hazard = NULL;
	if (used + reserved > kernel->sgprs) {
		hazard = report_use(checker, WL_REGISTER_ALLOCATION,
				    WL_SGPR0 + kernel->sgprs - reserved, ADDRESSABLE_SGPRS);
		hazard->message = wl_arena_printf(
			setup->arena, "$r is past the %u SGPRs that the descriptor allocates%s",
			kernel->sgprs - reserved,
			reserved ? " besides VCC and the other special ones" : "");
	} else {
		hazard = wl_report_setup(setup, WL_REGISTER_ALLOCATION, 0, WL_NONE);
		hazard->message = wl_arena_printf(
			setup->arena, "the launch fills %u SGPRs, but the descriptor allocates %u",
			kernel->initial_sgprs, kernel->sgprs);
		hazard->label = "the kernel starts here";
	}
	hazard->help = wl_arena_printf(
		setup->arena, "raise `.amdhsa_next_free_sgpr` to at least %u%s",
		MAX(used, kernel->initial_sgprs),
		reserved ? ", and leave the `.amdhsa_reserve_*` directives on" : "");
	if (needed <= roundup(kernel->sgprs, SGPR_GRANULE))
		hazard->severity = WL_WARNING;
}

/* The access that reaches furthest past the end. One that must do so goes before one that may. */
struct overrun {
	uint32_t inst, end;
	bool is_sure;
};

static void weigh_access(const struct wl_setup *setup, const struct wl_scratch_access *access,
			 struct overrun *worst)
{
	uint32_t inst = access->inst;
	uint32_t size = setup->kernel->scratch_bytes;
	struct overrun overrun = { inst, access->is_known ? access->last + access->bytes : 0,
				   !size || (access->is_known &&
					     access->first + access->bytes > size) };
	/* A test that is not seen here may keep an index lower, so most of its range must be out.
	 */
	uint32_t range = access->last - access->first;
	bool is_likely =
		access->is_known && range < WIDEST_INDEX_BYTES && access->first + range / 2 > size;
	if ((overrun.is_sure || is_likely) && wl_can_run(setup->code, inst) &&
	    (worst->inst == WL_NONE || overrun.is_sure > worst->is_sure ||
	     (overrun.is_sure == worst->is_sure && overrun.end > worst->end)))
		*worst = overrun;
}

static void report_overrun(struct wl_setup *setup, struct overrun overrun)
{
	struct wl_hazard *hazard = wl_report_setup(setup, WL_SCRATCH_SIZE, overrun.inst, WL_NONE);
	bool is_call = setup->code->insts[overrun.inst].classes & (WL_BRANCH | WL_JUMP);
	hazard->severity = overrun.is_sure ? WL_ERROR : WL_WARNING;
	hazard->message = wl_arena_printf(
		setup->arena, "%s past the %u bytes of scratch memory that a work-item has",
		is_call		  ? "the callee's frame reaches"
		: overrun.is_sure ? "the access lies"
				  : "the index can reach",
		setup->kernel->scratch_bytes);
	hazard->help = "give the kernel room in `.amdhsa_private_segment_fixed_size`";
	if (!overrun.end)
		return;
	hazard->label = wl_arena_printf(setup->arena, "needs %u bytes", overrun.end);
	hazard->help = wl_arena_printf(setup->arena,
				       "raise `.amdhsa_private_segment_fixed_size` to at least %u",
				       overrun.end);
}

static void check_scratch(const struct checker *checker)
{
	struct wl_setup *setup = checker->setup;
	const struct wl_code *code = setup->code;
	struct overrun worst = { .inst = WL_NONE };
	for (size_t n = 0; n < setup->scratch.count; n++)
		weigh_access(setup, &setup->scratch.items[n], &worst);
	for (size_t n = 0; n < code->calls_out.count; n++) {
		const struct wl_needs *needs = checker->callees[n];
		if (!needs || !needs->stack_bytes)
			continue;
		uint32_t call = code->calls_out.items[n].inst;
		struct wl_scratch_access frame =
			wl_frame_at(&setup->resolver, call, needs->stack_counts_whole_wave);
		frame.bytes = needs->stack_bytes;
		weigh_access(setup, &frame, &worst);
	}
	if (worst.inst != WL_NONE)
		report_overrun(setup, worst);
}

void wl_check_allocation(struct wl_setup *setup, const struct wl_needs *const *callees)
{
	struct checker checker = { setup, callees, setup->survey.named };
	for (size_t n = 0; n < setup->code->calls_out.count; n++)
		if (callees[n])
			wl_include_all(&checker.named, &callees[n]->named);
	if (!setup->survey.allocates_vgprs)
		check_vector_registers(&checker);
	if (wl_is(setup->code->processor, WL_GFX8_9))
		check_scalar_registers(&checker);
	if (!setup->kernel->has_dynamic_stack &&
	    (setup->kernel->scratch_bytes || !setup->is_fragment))
		check_scratch(&checker);
}
