#include "hazards/setup/launch.h"

#include "analyzer/isa/decode.h"
#include "analyzer/load/metadata.h"

enum {
	ID_BITS = 10,
	DISPATCH_PACKET_BYTES = 64,
};

bool wl_is_set_at_launch(const struct wl_setup *setup, unsigned reg)
{
	const struct wl_kernel *kernel = setup->kernel;
	if (reg >= WL_VGPR0)
		return reg - WL_VGPR0 <
		       (kernel->packs_workitem_ids ? 1U : kernel->workitem_id_dimensions);
	if (reg < kernel->initial_sgprs)
		return reg < kernel->wanted_user_sgprs || reg >= kernel->user_sgprs;
	if (reg < WL_VCC)
		return reg >= WL_FLAT_SCRATCH && wl_is(setup->code->processor, WL_GFX8_9);
	if (reg == WL_TTMP7 && kernel->workgroup_ids_in_ttmps)
		return kernel->enables_workgroup_id[1] || kernel->enables_workgroup_id[2];
	return reg > WL_VCC_HI && reg != WL_M0 && reg != WL_SCC;
}

bool wl_is_former_id_register(const struct wl_kernel *kernel, unsigned reg)
{
	const bool *enables = kernel->enables_workgroup_id;
	return kernel->workgroup_ids_in_ttmps &&
	       reg - kernel->user_sgprs < (unsigned)(enables[0] + enables[1] + enables[2]);
}

uint32_t wl_kernarg_bytes(const struct wl_setup *setup)
{
	if (setup->kernel->kernarg_bytes)
		return setup->kernel->kernarg_bytes;
	const struct wl_metadata *metadata =
		wl_metadata_of(setup->code->object, setup->code->function);
	return metadata ? metadata->kernarg_bytes : 0;
}

static void check_user_sgpr_count(struct wl_setup *setup)
{
	const struct wl_kernel *kernel = setup->kernel;
	if (kernel->wanted_user_sgprs <= kernel->user_sgprs)
		return;
	struct wl_hazard *hazard = wl_report_setup(setup, WL_USER_SGPRS, 0, WL_NONE);
	hazard->message =
		wl_arena_printf(setup->arena, "the descriptor enables %u user SGPRs, but counts %u",
				kernel->wanted_user_sgprs, kernel->user_sgprs);
	hazard->label = "the kernel starts here";
	hazard->help = wl_arena_printf(setup->arena, "set `.amdhsa_user_sgpr_count` to %u",
				       kernel->wanted_user_sgprs);
}

/* What the launch puts in `reg`, if a load of `end` bytes from there cannot be meant; or null. */
static const char *why_no_pointer(const struct wl_kernel *kernel, unsigned reg, int64_t end)
{
	static const char *const names[WL_INITIAL_SGPR_KINDS] = {
		[WL_SGPRS_SCRATCH_RESOURCE] = "the resource of scratch memory",
		[WL_SGPRS_DISPATCH_ID] = "the dispatch id",
		[WL_SGPRS_PRIVATE_SIZE] = "the size of scratch memory",
		[WL_SGPRS_WORKGROUP_ID_X] = "the workgroup id x",
		[WL_SGPRS_WORKGROUP_ID_Y] = "the workgroup id y",
		[WL_SGPRS_WORKGROUP_ID_Z] = "the workgroup id z",
		[WL_SGPRS_WORKGROUP_INFO] = "the workgroup info",
		[WL_SGPRS_SCRATCH_OFFSET] = "the wave's offset in scratch memory",
	};
	for (unsigned kind = 0; kind < WL_INITIAL_SGPR_KINDS; kind++) {
		if (reg - kernel->initial[kind].first >= kernel->initial[kind].count)
			continue;
		if (kind == WL_SGPRS_DISPATCH_PACKET && end > DISPATCH_PACKET_BYTES)
			return "the address of the 64-byte dispatch packet";
		return names[kind];
	}
	return NULL;
}

/* True if it was reported. */
static bool check_pointer(struct wl_setup *setup, const struct wl_entry_read *read)
{
	const struct wl_kernel *kernel = setup->kernel;
	const struct wl_inst *inst = &setup->code->insts[read->inst];
	const char *content =
		why_no_pointer(kernel, read->operand.reg, wl_field(inst, WL_FIELD_OFFSET, 0) + 4);
	const struct wl_value *value =
		content ? wl_resolve(&setup->resolver, read->inst, read->operand.reg) : NULL;
	if (!value || value->symbol != wl_entry_symbol(read->operand.reg))
		return false;
	struct wl_hazard *hazard = wl_report_setup(setup, WL_USER_SGPRS, read->inst, WL_NONE);
	struct wl_sgpr_range kernarg = kernel->initial[WL_SGPRS_KERNARG];
	hazard->reg = read->operand.reg;
	hazard->count = 2;
	hazard->message = wl_arena_printf(
		setup->arena, "$r is taken for a pointer to data, but the launch puts %s there",
		content);
	hazard->label = "loads through $r";
	hazard->help =
		kernarg.count ? wl_arena_printf(setup->arena,
						"with the user SGPRs that are enabled, the pointer "
						"to the kernel arguments is in s[%u:%u]",
						kernarg.first, kernarg.first + 1)
			      : "set `.amdhsa_user_sgpr_kernarg_segment_ptr 1`";
	return true;
}

/* `base` is where in the arguments the load's pointer points. */
static void check_argument_load(struct wl_setup *setup, uint32_t index, int32_t base)
{
	const struct wl_inst *inst = &setup->code->insts[index];
	const struct wl_operand *result = &inst->operands[0];
	int64_t first = base + wl_field(inst, WL_FIELD_OFFSET, 0);
	if (!inst->defs || first + 4 * (int64_t)result->count <= setup->kernel->kernarg_bytes)
		return;
	uint32_t size = wl_kernarg_bytes(setup);
	/* Compilers widen loads past the end, and leave those words unused. */
	for (unsigned word = 0; size && word < result->count; word++)
		if (first + 4 * (int64_t)word >= size)
			wl_add_origin(setup, WL_PAST_KERNARG, index, result->reg + word,
				      (uint32_t)first + 4 * word);
}

/* `holders` are the registers that got the pointer, or a sum with it. */
static void check_moved_pointer(struct wl_setup *setup, const struct wl_registers *holders)
{
	uint64_t symbol = wl_entry_symbol(setup->kernel->initial[WL_SGPRS_KERNARG].first);
	/* Each load is followed back to the entry, which is too far to ask which paths can run. */
	struct wl_code all_paths = *setup->code;
	all_paths.paths = NULL;
	struct wl_resolver resolver = wl_resolver_for(setup->arena, &all_paths);
	for (size_t n = 0; n < setup->survey.scalar_loads.count; n++) {
		uint32_t inst = setup->survey.scalar_loads.items[n];
		const struct wl_operand *base = wl_operand(&setup->code->insts[inst], WL_BASE);
		if (!base || base->count != 2 || !wl_holds(holders, base->reg))
			continue;
		const struct wl_value *value = wl_resolve(&resolver, inst, base->reg);
		if (value && value->symbol == symbol && !value->steps)
			check_argument_load(setup, inst, (int32_t)value->offset);
	}
}

/* The axis, if `inst` takes nothing from v0 but ids that are not enabled; else 0. */
static unsigned disabled_axis(const struct wl_kernel *kernel, const struct wl_inst *inst)
{
	struct wl_operation operation;
	if (inst->op != WL_OP_V_BFE_U32 && inst->op != WL_OP_V_LSHRREV_B32)
		return 0;
	if (!wl_operation_of(inst, false, &operation) || operation.sources[0].reg != WL_VGPR0 ||
	    operation.sources[1].reg != WL_IS_CONSTANT)
		return 0;
	uint64_t shift = operation.sources[1].constant;
	unsigned axis = shift == ID_BITS ? 1 : shift == UINT64_C(2) * ID_BITS ? 2 : 0;
	return axis >= kernel->workitem_id_dimensions ? axis : 0;
}

static void check_entry_reads(struct wl_setup *setup)
{
	const struct wl_kernel *kernel = setup->kernel;
	struct wl_sgpr_range kernarg = kernel->initial[WL_SGPRS_KERNARG];
	struct wl_registers holders = { 0 };
	bool is_moved = false;
	bool has_reported = false;
	for (size_t n = 0; n < setup->survey.entry_reads.count; n++) {
		const struct wl_entry_read *read = &setup->survey.entry_reads.items[n];
		const struct wl_inst *inst = &setup->code->insts[read->inst];
		bool is_pointer = inst->classes & WL_SMEM && read->operand.role == WL_BASE &&
				  read->operand.count == 2;
		if (!(read->unwritten & 1))
			continue;
		if (kernarg.count && read->operand.reg == kernarg.first) {
			if (is_pointer && inst->classes & WL_LOAD) {
				check_argument_load(setup, read->inst, 0);
			} else if (inst->classes & WL_SALU && inst->defs) {
				wl_include(&holders, inst->operands[0].reg);
				is_moved = true;
			}
		} else if (is_pointer) {
			has_reported = has_reported || check_pointer(setup, read);
		} else if (read->operand.reg == WL_VGPR0 && kernel->packs_workitem_ids) {
			unsigned axis = disabled_axis(kernel, inst);
			if (axis)
				wl_add_origin(setup, WL_DISABLED_ID, read->inst,
					      inst->operands[0].reg, axis);
		}
	}
	if (is_moved)
		check_moved_pointer(setup, &holders);
}

void wl_check_launch(struct wl_setup *setup)
{
	check_user_sgpr_count(setup);
	check_entry_reads(setup);
}
