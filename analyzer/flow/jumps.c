/*
 * LLVM reaches far code with s_getpc, an add, an add with carry and s_setpc. Tensile first puts
 * the distance in a register, and branches on its sign to an add or a subtraction. Running the
 * scalar instructions covers both, and needs no graph.
 */
#include "analyzer/flow/jumps.h"

#include "analyzer/isa/decode.h"

/* Tensile's longest form has 9 instructions; the rest is room for waits and interleaved work. */
enum {
	MOST_STEPS = 32
};

struct scalar {
	uint32_t bits;
	bool is_known, is_from_pc;
};

static bool is_relocated(const struct wl_code *code, const struct wl_inst *inst)
{
	return code->object->relocatable &&
	       wl_is_relocated(code->object, code->function->section,
			       wl_address(code, inst) + (inst->size > 4 ? 4 : 0));
}

bool wl_direct_target(const struct wl_code *code, const struct wl_inst *inst, uint64_t *target)
{
	uint64_t distance = 0;
	if (inst->classes & WL_BRANCH)
		distance = (uint64_t)(4 * (int64_t)(int16_t)wl_simm16(inst));
	else if (inst->op != WL_OP_S_ADD_PC_I64 || !wl_constant(inst, WL_SRC0, &distance))
		return false;
	*target = wl_address(code, inst) + inst->size + distance;
	return !is_relocated(code, inst);
}

bool wl_linked_operation_of(const struct wl_code *code, const struct wl_inst *inst,
			    struct wl_operation *operation)
{
	return inst->classes & WL_SALU && wl_operation_of(inst, false, operation) &&
	       !is_relocated(code, inst);
}

static struct scalar combine(const struct scalar *registers, enum wl_operator op, struct scalar a,
			     const struct wl_source *source)
{
	struct scalar b = { (uint32_t)source->constant, source->reg == WL_IS_CONSTANT, false };
	if (source->reg <= WL_SCC)
		b = registers[source->reg];
	if (op == WL_KEEP)
		return a;
	return (struct scalar){ wl_fold(op, a.bits, b.bits), a.is_known && b.is_known,
				a.is_from_pc || b.is_from_pc };
}

static void execute(const struct wl_code *code, struct scalar *registers,
		    const struct wl_inst *inst)
{
	struct wl_operation operation;
	struct scalar result = { 0 };
	if (inst->op == WL_OP_S_GETPC_B64) {
		result = (struct scalar){ (uint32_t)wl_address(code, inst) + inst->size, true,
					  true };
	} else if (wl_linked_operation_of(code, inst, &operation) &&
		   (operation.shape == WL_COMPUTES ||
		    (operation.shape == WL_COMPARES && operation.words == 1 &&
		     operation.second == WL_KEEP))) {
		result.is_known = true;
		result = combine(registers, WL_ADD, result, &operation.sources[0]);
		result = combine(registers, operation.first, result, &operation.sources[1]);
		result = combine(registers, operation.second, result, &operation.sources[2]);
	}
	WL_FOR_DEFS(def, inst)
		for (unsigned reg = def->reg; reg < def->reg + def->count && reg <= WL_SCC; reg++)
			registers[reg].is_known = false;
	/* An operation whose result is `null` has SCC in the first place too. */
	unsigned main = inst->defs ? inst->operands[0].reg : WL_NONE;
	if (result.is_known && (main < WL_SCC || (main == WL_SCC && inst->op != WL_OP_S_GETPC_B64 &&
						  operation.shape == WL_COMPARES)))
		registers[main] = result;
}

/* Moves `address` past `inst`. False where the way on is unknown. */
static bool advance(const struct wl_code *code, struct scalar *registers,
		    const struct wl_inst *inst, uint64_t *address, struct wl_long_jump *found)
{
	*address += inst->size;
	if (!(inst->classes & (WL_BRANCH | WL_JUMP | WL_END | WL_UNKNOWN))) {
		execute(code, registers, inst);
		return true;
	}
	bool on_scc = inst->op == WL_OP_S_CBRANCH_SCC0 || inst->op == WL_OP_S_CBRANCH_SCC1;
	if (!on_scc || !registers[WL_SCC].is_known || found->branch)
		return false;
	found->branch = inst->bytes;
	found->is_taken = registers[WL_SCC].bits == (inst->op == WL_OP_S_CBRANCH_SCC1);
	return !found->is_taken || wl_direct_target(code, inst, address);
}

bool wl_find_long_jump(const struct wl_code *code, const struct wl_inst *origin,
		       struct wl_long_jump *found)
{
	const struct wl_section *section = code->function->section;
	struct scalar registers[WL_SCC + 1] = { 0 };
	struct wl_operand operands[WL_MAX_OPERANDS];
	struct wl_inst inst = *origin;
	uint64_t address = wl_address(code, origin);
	*found = (struct wl_long_jump){ .origin = origin->bytes };

	for (unsigned step = 0; advance(code, registers, &inst, &address, found); step++) {
		uint64_t offset = address - section->address;
		if (step == MOST_STEPS || offset >= section->code.size ||
		    !wl_decode(code->processor, code->wave32, section->code.data + offset,
			       section->code.size - offset, &inst, operands) ||
		    inst.op == WL_OP_S_GETPC_B64)
			return false;
	}
	const struct wl_operand *through = wl_jump_register(&inst);
	if (!through || !registers[through->reg].is_known || !registers[through->reg].is_from_pc)
		return false;
	found->jump = inst.bytes;
	found->target = wl_address_near(address, registers[through->reg].bits);
	return true;
}
