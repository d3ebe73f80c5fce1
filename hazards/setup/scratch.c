#include "hazards/setup/scratch.h"

#include <stdlib.h>

#include "analyzer/isa/decode.h"
#include "analyzer/isa/operands.h"

enum {
	/* Launch code adds to the first two words of the resource, and leaves this one. */
	RESOURCE_SIZE_WORD = 2,
	FURTHEST = 1 << 24,
};

static bool is_written_once(const struct wl_code *code, unsigned reg)
{
	unsigned count = 0;
	for (uint32_t i = 0; i < code->own_inst_count && count < 2; i++)
		count += code->insts[i].classes & WL_WRITES_SGPR &&
			 wl_writes(&code->insts[i], reg, 1);
	return count == 1;
}

/*
 * The resource is the first of a kernel's user SGPRs, and a function gets it in the same place.
 * `reserved` is a register that is known to hold its size word for good, as compilers have it.
 */
static bool has_scratch_resource(struct wl_resolver *resolver, const struct wl_setup_survey *survey,
				 uint32_t inst, unsigned *reserved)
{
	const struct wl_code *code = resolver->walk.code;
	const struct wl_operand *resource = wl_operand(&code->insts[inst], WL_RESOURCE);
	unsigned reg = resource ? resource->reg + RESOURCE_SIZE_WORD : WL_EXEC;
	if (reg == *reserved || !wl_holds(&survey->written, reg))
		return reg == *reserved || reg == WL_SGPR0 + RESOURCE_SIZE_WORD;
	const struct wl_value *size = wl_resolve(resolver, inst, reg);
	if (!size || size->symbol != wl_entry_symbol(WL_SGPR0 + RESOURCE_SIZE_WORD) ||
	    size->offset || size->steps)
		return false;
	if (*reserved == WL_NONE)
		*reserved = is_written_once(code, reg) ? reg : WL_REGISTER_END;
	return true;
}

/* With gfx12.5's scale_offset, which is bit 48, the VGPR counts elements. */
static bool scales_index(const struct wl_code *code, const struct wl_inst *inst)
{
	return wl_is(code->processor, WL_GFX12_5) && inst->classes & WL_SCRATCH &&
	       inst->bytes[6] & 1;
}

/* A buffer instruction's scalar offset counts the bytes of all lanes. */
static void add_register(struct wl_resolver *resolver, uint32_t inst, unsigned reg,
			 bool counts_whole_wave, struct wl_scratch_access *access)
{
	const struct wl_code *code = resolver->walk.code;
	const struct wl_kernel *kernel = code->function->kernel;
	const struct wl_value *value = access->is_known ? wl_resolve(resolver, inst, reg) : NULL;
	uint64_t base = wl_entry_symbol(kernel ? kernel->initial[WL_SGPRS_SCRATCH_OFFSET].first
					       : WL_STACK_POINTER);
	access->is_known = value && (uint64_t)value->stride * value->steps < FURTHEST &&
			   value->offset < FURTHEST &&
			   (!value->symbol || (value->symbol == base && !access->is_on_stack &&
					       (counts_whole_wave || !kernel)));
	if (!access->is_known)
		return;
	uint32_t lanes = !counts_whole_wave ? 1 : code->wave32 ? 32 : 64;
	access->is_on_stack |= value->symbol && !kernel;
	uint32_t unit =
		reg >= WL_VGPR0 && scales_index(code, &code->insts[inst]) ? access->bytes : 1;
	access->first += value->offset / lanes * unit;
	access->last += (value->offset + value->stride * value->steps) / lanes * unit;
}

static void find_place(struct wl_resolver *resolver, uint32_t index,
		       struct wl_scratch_access *access)
{
	const struct wl_inst *inst = &resolver->walk.code->insts[index];
	bool is_buffer = inst->classes & WL_BUFFER;

	uint32_t offset = (uint32_t)wl_field(inst, WL_FIELD_OFFSET, 0);
	uint64_t constant = 0;
	*access = (struct wl_scratch_access){
		.inst = index,
		.is_known = !wl_field(inst, WL_FIELD_IDXEN, 0) &&
			    !(is_buffer && wl_constant(inst, WL_OFFSET, &constant) && constant),
		.first = offset,
		.last = offset,
		.bytes = wl_access_bytes(inst),
	};
	WL_FOR_USES(use, inst)
		if (use->role == WL_ADDRESS || use->role == WL_BASE || use->role == WL_OFFSET)
			add_register(resolver, index, use->reg, use->role == WL_OFFSET, access);
	access->is_known &= access->first <= access->last && access->last < 2 * FURTHEST;
}

struct wl_scratch_accesses wl_find_scratch_accesses(struct wl_resolver *resolver,
						    const struct wl_setup_survey *survey)
{
	struct wl_scratch_accesses all = { 0 };
	unsigned reserved = WL_NONE;
	bool reads_resource = wl_holds(&survey->read_on_entry, WL_SGPR0 + RESOURCE_SIZE_WORD);
	for (size_t n = 0; n < survey->scratch_accesses.count; n++) {
		uint32_t inst = survey->scratch_accesses.items[n];
		if (resolver->walk.code->insts[inst].classes & WL_SCRATCH ||
		    (reads_resource && has_scratch_resource(resolver, survey, inst, &reserved)))
			find_place(resolver, inst, WL_APPEND(resolver->walk.arena, &all));
	}
	if (all.count > 1)
		qsort(all.items, all.count, sizeof(*all.items), wl_by_inst);
	return all;
}

struct wl_scratch_access wl_frame_at(struct wl_resolver *resolver, uint32_t inst,
				     bool counts_whole_wave)
{
	struct wl_scratch_access frame = { .inst = inst, .is_known = true };
	add_register(resolver, inst, WL_STACK_POINTER, counts_whole_wave, &frame);
	return frame;
}
