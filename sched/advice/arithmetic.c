/* Several instructions where the target has one that does it all. */
#include <sys/param.h>

#include "analyzer/isa/decode.h"
#include "analyzer/isa/print.h"
#include "sched/advice/adviser.h"
#include "sched/advice/chains.h"
#include "sched/advice/products.h"

struct scan {
	struct wl_adviser *adviser;
	const struct wl_code *code;
	struct wl_chains chains;
	bool *replaced; /* by instruction: a part of some advice already; made on first use */
};

static bool is_replaced(const struct scan *scan, uint32_t inst)
{
	return scan->replaced && scan->replaced[inst];
}

/* Returns the cycles that go with it. */
static uint32_t replace(struct scan *scan, uint32_t inst)
{
	if (inst == WL_NONE || is_replaced(scan, inst))
		return 0;
	if (!scan->replaced)
		scan->replaced = WL_ZEROED(scan->adviser->arena, bool, scan->code->inst_count);
	scan->replaced[inst] = true;
	return wl_own_cycles(scan->adviser, inst);
}

/* The instruction that the target has for these elements, or null. */
static const char *dot_instruction(const struct scan *scan, enum wl_element element)
{
	const struct wl_processor *processor = scan->code->processor;
	if (!scan->adviser->wanted[element == WL_HALF_FLOAT ? WL_COULD_BE_DOT2 : WL_COULD_BE_DOT4])
		return NULL;
	if (element == WL_HALF_FLOAT)
		return wl_has(processor, WL_FEATURE_DOT10_INSTS) ? "v_dot2_f32_f16" : NULL;
	if (element == WL_UNSIGNED_BYTE)
		return wl_has(processor, WL_FEATURE_DOT7_INSTS) ? "v_dot4_u32_u8" : NULL;
	if (wl_has(processor, WL_FEATURE_DOT1_INSTS))
		return "v_dot4_i32_i8";
	return wl_has(processor, WL_FEATURE_DOT8_INSTS) ? "v_dot4_i32_iu8" : NULL;
}

static bool same_registers(const struct wl_product *a, const struct wl_product *b)
{
	for (unsigned i = 0; i < 2; i++)
		if (a->factors[i].element != b->factors[i].element ||
		    a->factors[i].reg != b->factors[i].reg ||
		    a->factors[i].definition != b->factors[i].definition)
			return false;
	return true;
}

static void offer_dot(struct scan *scan, uint32_t inst, const struct wl_product *const *parts,
		      unsigned count)
{
	const struct wl_factor *factors = parts[0]->factors;
	uint32_t cycles = 0;
	uint32_t first = inst;
	for (unsigned i = 0; i < count; i++) {
		cycles += replace(scan, parts[i]->inst) +
			  replace(scan, parts[i]->factors[0].unpacker) +
			  replace(scan, parts[i]->factors[1].unpacker);
		first = MIN(first, parts[i]->inst);
	}
	bool halves = factors[0].element == WL_HALF_FLOAT;
	struct wl_advice *advice =
		wl_offer(scan->adviser, halves ? WL_COULD_BE_DOT2 : WL_COULD_BE_DOT4, inst,
			 cycles - wl_own_cycles(scan->adviser, first));
	char a[WL_REGISTER_TEXT_SIZE];
	char b[WL_REGISTER_TEXT_SIZE];
	advice->cause = first;
	advice->message = wl_arena_printf(
		scan->adviser->arena, "this completes a sum of the products of the %s of %s and %s",
		halves ? "two f16 halves" : "four bytes",
		wl_register_name(scan->code->processor, factors[0].reg, 1, a),
		wl_register_name(scan->code->processor, factors[1].reg, 1, b));
	advice->help = wl_arena_printf(
		scan->adviser->arena, "one `%s` computes it%s",
		dot_instruction(scan, factors[0].element),
		halves ? "; the rounding changes, and denormals may be flushed" : "");
}

static void look_for_dot(struct scan *scan, uint32_t inst)
{
	struct wl_sum sum;
	wl_find_products(&scan->chains, inst, &sum);
	for (const struct wl_product *lowest = sum.products; lowest < sum.products + sum.count;
	     lowest++) {
		enum wl_element element = lowest->factors[0].element;
		if (lowest->factors[0].position || !dot_instruction(scan, element))
			continue;
		const struct wl_product *parts[4] = { 0 };
		unsigned found = 0;
		for (const struct wl_product *part = sum.products; part < sum.products + sum.count;
		     part++) {
			if (same_registers(part, lowest) && !is_replaced(scan, part->inst)) {
				found += !parts[part->factors[0].position];
				parts[part->factors[0].position] = part;
			}
		}
		if (found == (element == WL_HALF_FLOAT ? 2 : 4))
			offer_dot(scan, inst, parts, found);
	}
}

/* The `op` that computes `source` of `inst`, and for nothing else; or WL_NONE. */
static uint32_t feeder(struct scan *scan, uint32_t inst, enum wl_role source, enum wl_op op)
{
	const struct wl_operand *operand = wl_operand(&scan->code->insts[inst], source);
	if (!operand || operand->reg < WL_VGPR0)
		return WL_NONE;
	uint32_t found = wl_definition(&scan->chains, inst, operand->reg);
	if (found == WL_NONE || scan->code->insts[found].op != op || is_replaced(scan, found) ||
	    wl_alters_result(&scan->code->insts[found]))
		return WL_NONE;
	return wl_is_only_user(&scan->chains, found, inst, operand->reg) ? found : WL_NONE;
}

/* Before gfx10 a VOP3 instruction, which each replacement is, cannot have a literal. */
static bool fits_vop3(const struct scan *scan, const struct wl_inst *inst)
{
	if (inst->classes & (WL_SDWA | WL_DPP | WL_VOPD))
		return false;
	return inst->classes & WL_VOP3 || inst->size == 4 ||
	       wl_is(scan->code->processor, WL_GFX10_UP);
}

static void look_for_mix(struct scan *scan, uint32_t inst)
{
	const struct wl_inst *user = &scan->code->insts[inst];
	bool fused = user->op == WL_OP_V_FMA_F32 || user->op == WL_OP_V_FMAC_F32;
	bool unfused = user->op == WL_OP_V_MAD_F32 || user->op == WL_OP_V_MAC_F32;
	if (!(fused || unfused) || is_replaced(scan, inst) || !fits_vop3(scan, user) ||
	    !wl_has(scan->code->processor,
		    fused ? WL_FEATURE_FMA_MIX_INSTS : WL_FEATURE_MAD_MIX_INSTS) ||
	    wl_field(user, WL_FIELD_OMOD, 0))
		return;

	uint32_t cycles = 0;
	uint32_t first = WL_NONE;
	for (enum wl_role source = WL_SRC0; source <= WL_SRC2; source++) {
		uint32_t conversion = feeder(scan, inst, source, WL_OP_V_CVT_F32_F16);
		cycles += replace(scan, conversion);
		first = MIN(first, conversion);
	}
	if (first == WL_NONE)
		return;
	struct wl_advice *advice = wl_offer(scan->adviser, WL_COULD_BE_MIX, inst, cycles);
	advice->cause = first;
	advice->message = "an f16 value is converted to f32 only for this instruction";
	advice->help = fused ? "`v_fma_mix_f32` takes f16 sources as they are"
			     : "`v_mad_mix_f32` takes f16 sources as they are";
}

/* How assembly writes `bits` as an inline constant of the type; null if there is none. */
static const char *inline_constant(uint64_t bits, bool half)
{
	static const struct {
		uint32_t single;
		uint16_t half;
		const char *text;
	} constants[] = {
		{ 0, 0, "0" },
		{ 0x3f000000, 0x3800, "0.5" },
		{ 0xbf000000, 0xb800, "-0.5" },
		{ 0x3f800000, 0x3c00, "1.0" },
		{ 0xbf800000, 0xbc00, "-1.0" },
		{ 0x40000000, 0x4000, "2.0" },
		{ 0xc0000000, 0xc000, "-2.0" },
		{ 0x40800000, 0x4400, "4.0" },
		{ 0xc0800000, 0xc400, "-4.0" },
		{ 0x3e22f983, 0x3118, "0.15915494" },
	};
	for (size_t i = 0; i < WL_COUNT_OF(constants); i++)
		if (half ? (uint16_t)bits == constants[i].half
			 : (uint32_t)bits == constants[i].single)
			return constants[i].text;
	return NULL;
}

static void look_for_constant(struct scan *scan, uint32_t inst)
{
	const struct wl_inst *user = &scan->code->insts[inst];
	bool half = user->op == WL_OP_V_FMAC_F16;
	for (enum wl_role source = WL_SRC0; source <= WL_SRC2 && fits_vop3(scan, user); source++) {
		uint32_t move = feeder(scan, inst, source, WL_OP_V_MOV_B32);
		if (move == WL_NONE && half)
			move = feeder(scan, inst, source, WL_OP_V_MOV_B16);
		uint64_t bits;
		if (move == WL_NONE || !wl_constant(&scan->code->insts[move], WL_SRC0, &bits))
			continue;
		const struct wl_operand *written = scan->code->insts[move].operands;
		const char *constant = inline_constant(bits, half);
		if (!constant || (written->flags ^ wl_operand(user, source)->flags) & WL_HIGH_HALF)
			continue;
		struct wl_advice *advice =
			wl_offer(scan->adviser, WL_FMAC_CONSTANT, inst, replace(scan, move));
		advice->cause = move;
		advice->message = wl_arena_printf(
			scan->adviser->arena,
			"%s is moved into a register only for this instruction", constant);
		advice->help = wl_arena_printf(scan->adviser->arena, "`v_fma_f%d` takes it inline",
					       half ? 16 : 32);
	}
}

/* A float that is widened, meets one constant or uniform double, and is narrowed again. */
static void look_for_detour(struct scan *scan, uint32_t inst)
{
	uint32_t operation = feeder(scan, inst, WL_SRC0, WL_OP_V_MUL_F64);
	if (operation == WL_NONE)
		operation = feeder(scan, inst, WL_SRC0, WL_OP_V_ADD_F64);
	for (enum wl_role source = WL_SRC0; source <= WL_SRC1 && operation != WL_NONE; source++) {
		const struct wl_operand *other =
			wl_operand(&scan->code->insts[operation], WL_SRC0 + WL_SRC1 - source);
		uint32_t widening = feeder(scan, operation, source, WL_OP_V_CVT_F64_F32);
		if (widening == WL_NONE || (other && other->reg >= WL_VGPR0))
			continue;
		uint32_t cycles =
			replace(scan, widening) + replace(scan, operation) + replace(scan, inst);
		struct wl_advice *advice =
			wl_offer(scan->adviser, WL_DOUBLE_DETOUR, operation,
				 cycles - scan->adviser->schedule->steps[inst].cost.issue);
		advice->cause = widening;
		advice->message = "an f32 value is widened to f64 only for this instruction, and "
				  "narrowed again";
		advice->help = "write the constant as a float, as in 0.1f; the rounding changes";
	}
}

static bool moves_inline_constant(const struct wl_inst *inst)
{
	uint64_t bits;
	return (inst->op == WL_OP_V_MOV_B32 || inst->op == WL_OP_V_MOV_B16) &&
	       wl_constant(inst, WL_SRC0, &bits) &&
	       (inline_constant(bits, false) || inline_constant(bits, true));
}

/* The searches are slow, so each runs only within reach of an instruction that it starts from. */
static void scan_block(struct scan *scan)
{
	const bool *wanted = scan->adviser->wanted;
	const struct wl_block *block = &scan->code->blocks[scan->chains.block];
	uint32_t unpacked_until = 0;
	uint32_t constant_until = 0;
	for (uint32_t inst = block->first; inst < block->end; inst++) {
		const struct wl_inst *current = &scan->code->insts[inst];
		if (!(current->classes & WL_VALU))
			continue;
		if (current->op == WL_OP_V_CVT_F32_F64 && wanted[WL_DOUBLE_DETOUR] &&
		    scan->adviser->schedule->steps[inst].loop != WL_NONE)
			look_for_detour(scan, inst);
		if (wl_unpacks(current))
			unpacked_until = inst + WL_CHAIN_REACH;
		if (inst < unpacked_until && wl_adds(current))
			look_for_dot(scan, inst);
		if (moves_inline_constant(current))
			constant_until = inst + WL_CHAIN_REACH;
		if (inst < constant_until && wanted[WL_FMAC_CONSTANT] &&
		    (current->op == WL_OP_V_FMAC_F32 || current->op == WL_OP_V_FMAC_F16))
			look_for_constant(scan, inst);
	}
	/* A dot product saves more, so it has had the first pick of the conversions. */
	if (wanted[WL_COULD_BE_MIX])
		for (uint32_t inst = block->first; inst < MIN(unpacked_until, block->end); inst++)
			look_for_mix(scan, inst);
}

void wl_advise_on_arithmetic(struct wl_adviser *adviser)
{
	struct scan scan = {
		.adviser = adviser,
		.code = adviser->code,
		.chains.walk = { .arena = adviser->arena,
				 .code = adviser->code,
				 .is_forward = true },
	};
	for (; scan.chains.block < scan.code->block_count; scan.chains.block++)
		scan_block(&scan);
}
