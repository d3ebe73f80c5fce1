/*
 * LLVM reaches far code with s_getpc, an add, an add with carry and s_setpc. Tensile first puts
 * the distance in a register, and branches on its sign to an add or a subtraction. Running the
 * scalar instructions covers both, and whatever else is spelled the same way.
 */
#include "analyzer/flow/jumps.h"

#include "analyzer/isa/decode.h"

/* Tensile's longest form has 9 instructions; the rest is room for waits and interleaved work. */
enum {
	MOST_STEPS = 32
};

struct machine {
	const struct wl_code *code;
	uint32_t value[WL_SCC + 1];
	bool known[WL_SCC + 1];
	bool from_pc[WL_SCC + 1];
};

struct source {
	uint64_t bits;
	bool known, from_pc;
};

static bool is_relocated(const struct wl_code *code, const struct wl_inst *inst, unsigned offset)
{
	return code->object->relocatable && wl_is_relocated(code->object, code->function->section,
							    wl_address(code, inst) + offset);
}

bool wl_direct_target(const struct wl_code *code, const struct wl_inst *inst, uint64_t *target)
{
	uint64_t distance = 0;
	if (inst->classes & WL_BRANCH)
		distance = (uint64_t)(4 * (int64_t)(int16_t)wl_simm16(inst));
	else if (inst->op != WL_OP_S_ADD_PC_I64 || !wl_constant(inst, WL_SRC0, &distance))
		return false;
	*target = wl_address(code, inst) + inst->size + distance;
	return !is_relocated(code, inst, inst->size > 4 ? 4 : 0);
}

static struct source read_source(const struct machine *machine, const struct wl_inst *inst,
				 enum wl_role role)
{
	struct source source = { 0 };
	const struct wl_operand *operand = wl_operand(inst, role);
	if (!operand) {
		source.known = wl_constant(inst, role, &source.bits) &&
			       !(inst->size > 4 && is_relocated(machine->code, inst, 4));
	} else if (operand->count <= 2 && operand->reg + operand->count <= WL_SGPR_END) {
		unsigned last = operand->reg + operand->count - 1;
		source.known = machine->known[operand->reg] && machine->known[last];
		source.from_pc = machine->from_pc[operand->reg];
		source.bits = machine->value[operand->reg];
		if (operand->count == 2)
			source.bits |= (uint64_t)machine->value[last] << 32;
	}
	return source;
}

static void write_register(struct machine *machine, unsigned reg, struct source value)
{
	if (reg > WL_SCC)
		return;
	machine->value[reg] = (uint32_t)value.bits;
	machine->known[reg] = value.known;
	machine->from_pc[reg] = value.from_pc;
}

/* The result of `inst`, and in `scc` its condition code. Either may be unknown. */
static struct source evaluate(const struct machine *machine, const struct wl_inst *inst,
			      struct source *scc)
{
	struct source a = read_source(machine, inst, WL_SRC0);
	struct source b = read_source(machine, inst, WL_SRC1);
	uint64_t x = (uint32_t)a.bits;
	uint64_t y = (uint32_t)b.bits;
	bool carries = inst->op == WL_OP_S_ADDC_U32 || inst->op == WL_OP_S_SUBB_U32;
	uint64_t carry = carries ? machine->value[WL_SCC] : 0;
	struct source result = {
		.known = a.known && b.known && (!carries || machine->known[WL_SCC]),
		.from_pc = a.from_pc || b.from_pc,
	};
	switch (inst->op) {
	case WL_OP_S_GETPC_B64:
		return (struct source){ wl_address(machine->code, inst) + inst->size, true, true };
	case WL_OP_S_MOV_B32:
	case WL_OP_S_MOV_B64:
		return a;
	case WL_OP_S_SEXT_I32_I16: /* gfx12 extends the PC's upper half so */
		a.bits = (uint64_t)(int16_t)x;
		return a;
	case WL_OP_S_ABS_I32:
		a.bits = (int32_t)x < 0 ? -x : x;
		return a;
	case WL_OP_S_ADD_I32:
	case WL_OP_S_ADD_U64:
		result.bits = a.bits + b.bits;
		return result;
	case WL_OP_S_SUB_I32:
	case WL_OP_S_SUB_U64:
		result.bits = a.bits - b.bits;
		return result;
	case WL_OP_S_ADD_U32:
	case WL_OP_S_ADDC_U32:
		result.bits = x + y + carry;
		break;
	case WL_OP_S_SUB_U32:
	case WL_OP_S_SUBB_U32:
		result.bits = x - y - carry;
		break;
	case WL_OP_S_CMP_GE_I32:
	case WL_OP_S_CMP_LT_I32:
		result.bits =
			(uint64_t)(((int32_t)x < (int32_t)y) == (inst->op == WL_OP_S_CMP_LT_I32))
			<< 32;
		break;
	default:
		return (struct source){ 0 };
	}
	*scc = (struct source){ result.bits >> 32 & 1, result.known, false };
	return result;
}

static void execute(struct machine *machine, const struct wl_inst *inst)
{
	struct source scc = { 0 };
	struct source result = evaluate(machine, inst, &scc);
	WL_FOR_DEFS(def, inst) {
		struct source value = def->reg == WL_SCC ? scc : result;
		for (unsigned n = 0; n < def->count; n++, value.bits >>= 32)
			write_register(machine, def->reg + n, value);
	}
}

static bool held_address(const struct machine *machine, unsigned pair, uint64_t *address)
{
	if (pair + 1 >= WL_SGPR_END || !machine->known[pair] || !machine->known[pair + 1] ||
	    !machine->from_pc[pair])
		return false;
	*address = machine->value[pair] | (uint64_t)machine->value[pair + 1] << 32;
	return true;
}

/* Moves `address` past `inst`. False where the way on is unknown. */
static bool advance(struct machine *machine, const struct wl_inst *inst, uint64_t *address,
		    struct wl_pc_facts *facts)
{
	*address += inst->size;
	if (!(inst->classes & (WL_BRANCH | WL_JUMP | WL_END | WL_UNKNOWN))) {
		execute(machine, inst);
		return true;
	}
	bool on_scc = inst->op == WL_OP_S_CBRANCH_SCC0 || inst->op == WL_OP_S_CBRANCH_SCC1;
	if (!on_scc || !machine->known[WL_SCC] || facts->decided_branch)
		return false;
	facts->decided_branch = inst->bytes;
	facts->branch_taken = machine->value[WL_SCC] == (inst->op == WL_OP_S_CBRANCH_SCC1);
	return !facts->branch_taken || wl_direct_target(machine->code, inst, address);
}

void wl_compute_addresses(struct wl_arena *arena, const struct wl_code *code,
			  const struct wl_inst *origin, struct wl_pc_facts *facts)
{
	const struct wl_section *section = code->function->section;
	struct machine machine = { .code = code };
	struct wl_operand operands[WL_MAX_OPERANDS];
	struct wl_inst inst = *origin;
	uint64_t address = wl_address(code, origin);
	facts->decided_branch = NULL;

	for (unsigned step = 0; step < MOST_STEPS && advance(&machine, &inst, &address, facts);
	     step++) {
		uint64_t offset = address - section->address;
		struct wl_inst next;
		if (offset >= section->code.size ||
		    !wl_decode(code->processor, code->wave32, section->code.data + offset,
			       section->code.size - offset, &next, operands) ||
		    next.op == WL_OP_S_GETPC_B64)
			break;
		inst = next;
	}

	const struct wl_operand *through =
		inst.classes & WL_JUMP ? wl_operand(&inst, WL_SRC0) : NULL;
	bool jumps = false;
	for (unsigned pair = 0; pair < WL_SGPR_END; pair += 2) {
		struct wl_computed_address found = { .pair = pair };
		if (!held_address(&machine, pair, &found.target))
			continue;
		if (through && through->reg == pair) {
			found.jump = inst.bytes;
			jumps = true;
		}
		*WL_APPEND(arena, &facts->addresses) = found;
	}
	/* Other code could join before the branch with other values, except in that idiom. */
	if (!jumps)
		facts->decided_branch = NULL;
}
