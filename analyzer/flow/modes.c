#include "analyzer/flow/modes.h"

#include "analyzer/isa/hwreg.h"
#include "analyzer/isa/operands.h"

/* The tracked bits, in one word. */
enum {
	BANKS = 0xff, /* as s_set_vgpr_msb spells them */
	INDEXED_SHIFT = 8,
	INDEXED = 0xf << INDEXED_SHIFT, /* source 0, 1, 2 and the result: M0[15:12] */
	INDEXING_ON = 1 << 12,
	SCHEDULING_SHIFT = 13,
	EXPERT_SCHEDULING = 2 << SCHEDULING_SHIFT,
	REPLAY = 1 << 15,
	INDEX_SHIFT = 16,
	INDEX = 0x3ff << INDEX_SHIFT, /* the low bits of M0 */
	ALL_MODES = (1 << 26) - 1,
	FLOAT_SHIFT = 32, /* WL_FLOAT_MODE lies above all others */
};

/* Bits of the MODE register. */
enum {
	MODE_BANKS_SHIFT = 12,
	MODE_REPLAY_BIT = 25,
	MODE_INDEXING_BIT = 27
};

/* The values that each bit can have. Paths join by union, so all zeros means "not reached". */
struct modes {
	uint64_t may_be_set, may_be_clear;
};

static void assign(struct modes *modes, uint64_t field, uint64_t value, bool known)
{
	modes->may_be_set = (modes->may_be_set & ~field) | (field & (known ? value : UINT64_MAX));
	modes->may_be_clear =
		(modes->may_be_clear & ~field) | (field & (known ? ~value : UINT64_MAX));
}

static uint64_t uncertain(struct modes modes, uint32_t field)
{
	return modes.may_be_set & modes.may_be_clear & field;
}

/* MODE holds the result's bank first; s_set_vgpr_msb holds it last. */
static uint32_t banks_in_mode(uint32_t mode)
{
	uint32_t bits = mode >> MODE_BANKS_SHIFT & BANKS;
	return (bits >> 2 | bits << 6) & BANKS;
}

static void write_hwreg(const struct wl_processor *processor, const struct wl_inst *inst,
			struct modes *modes)
{
	struct wl_hwreg field = wl_hwreg_of(inst);
	bool known = inst->op == WL_OP_S_SETREG_IMM32_B32;
	uint32_t literal = (uint32_t)wl_field(inst, WL_FIELD_LITERAL, 0);
	uint32_t value = literal << field.offset;
	if (field.id == WL_HWREG_SCHED_MODE && wl_is(processor, WL_GFX12))
		assign(modes, (field.mask & 3) << SCHEDULING_SHIFT, value << SCHEDULING_SHIFT,
		       known);
	if (field.id != WL_HWREG_MODE)
		return;
	/* A register written to MODE is nearly always a saved MODE, which leaves indexing alone. */
	if (known && wl_is(processor, WL_GFX8_9) && field.mask >> MODE_INDEXING_BIT & 1)
		assign(modes, INDEXING_ON, value >> MODE_INDEXING_BIT & 1 ? INDEXING_ON : 0, true);
	if (!wl_is(processor, WL_GFX12_5))
		return;
	if (field.mask >> MODE_REPLAY_BIT & 1)
		assign(modes, REPLAY, value >> MODE_REPLAY_BIT & 1 ? REPLAY : 0, known);
	/* gfx1250 takes the banks from the literal, whatever the field (llvm-project #174681). */
	if (known && wl_is(processor, WL_GFX1250))
		assign(modes, BANKS, banks_in_mode(literal), true);
	else
		assign(modes, banks_in_mode(field.mask), banks_in_mode(value), known);
}

static void write_index(const struct wl_inst *inst, struct modes *modes)
{
	uint64_t value = 0;
	bool moves = inst->op == WL_OP_S_MOV_B32 || inst->op == WL_OP_S_SET_GPR_IDX_ON ||
		     inst->op == WL_OP_S_SET_GPR_IDX_IDX;
	bool known = moves && wl_constant(inst, WL_SRC0, &value);
	assign(modes, INDEX, (uint32_t)value << INDEX_SHIFT, known);
}

struct wl_mode_write wl_mode_write_of(const struct wl_inst *inst)
{
	if (inst->op == WL_OP_S_ROUND_MODE || inst->op == WL_OP_S_DENORM_MODE) {
		unsigned shift = inst->op == WL_OP_S_ROUND_MODE ? 0 : 4;
		uint32_t mask = 0xfU << shift;
		return (struct wl_mode_write){ mask, { mask, wl_simm16(inst) << shift & mask } };
	}
	if (!wl_is_setreg(inst) || wl_hwreg_of(inst).id != WL_HWREG_MODE)
		return (struct wl_mode_write){ 0 };
	struct wl_hwreg field = wl_hwreg_of(inst);
	uint32_t known = inst->op == WL_OP_S_SETREG_IMM32_B32 ? field.mask : 0;
	uint32_t value = (uint32_t)wl_field(inst, WL_FIELD_LITERAL, 0) << field.offset;
	return (struct wl_mode_write){ field.mask, { known, value & known } };
}

static void write_float_mode(struct modes *modes, struct wl_mode_write write)
{
	assign(modes, (uint64_t)(write.mask & WL_FLOAT_MODE) << FLOAT_SHIFT,
	       (uint64_t)write.bits.value << FLOAT_SHIFT, write.bits.known);
}

static void step(const struct wl_processor *processor, const struct wl_inst *inst,
		 struct modes *modes)
{
	write_float_mode(modes, inst->classes & (WL_LEAVES | WL_UNKNOWN)
					? (struct wl_mode_write){ .mask = WL_FLOAT_MODE }
					: wl_mode_write_of(inst));
	if (inst->op != WL_OP_S_SET_GPR_IDX_MODE)
		WL_FOR_DEFS(def, inst)
			if (wl_overlaps(def, WL_M0, 1))
				write_index(inst, modes);
	switch (inst->op) {
	case WL_OP_S_SET_VGPR_MSB:
		assign(modes, BANKS, wl_simm16(inst), true);
		break;
	case WL_OP_S_SET_GPR_IDX_ON: /* the operands to index are its second source field */
		assign(modes, INDEXED | INDEXING_ON,
		       (inst->bytes[1] & 0xfU) << INDEXED_SHIFT | INDEXING_ON, true);
		break;
	case WL_OP_S_SET_GPR_IDX_MODE:
		assign(modes, INDEXED, wl_simm16(inst) << INDEXED_SHIFT, true);
		break;
	case WL_OP_S_SET_GPR_IDX_OFF:
		assign(modes, INDEXING_ON, 0, true);
		break;
	default:
		if (wl_is_setreg(inst))
			write_hwreg(processor, inst, modes);
	}
}

/* False if an operand is in a bank on which the paths disagree. */
static bool apply_banks(struct wl_inst *inst, struct modes modes)
{
	if (!uncertain(modes, BANKS)) {
		wl_apply_vgpr_msb(inst, modes.may_be_set & BANKS);
		return true;
	}
	struct wl_operand highest[WL_MAX_OPERANDS];
	size_t size = (size_t)(inst->defs + inst->uses) * sizeof(*highest);
	struct wl_inst other = *inst;
	other.operands = memcpy(highest, inst->operands, size);
	wl_apply_vgpr_msb(inst, ~modes.may_be_clear & BANKS);
	wl_apply_vgpr_msb(&other, modes.may_be_set & BANKS);
	return !memcmp(highest, inst->operands, size);
}

/* Source 0, 1, 2 and the result, as bits. */
static unsigned indexed_operands(const struct wl_inst *inst, struct modes modes)
{
	switch (inst->op) {
	case WL_OP_V_MOVRELS_B32:
	case WL_OP_S_MOVRELS_B32:
	case WL_OP_S_MOVRELS_B64:
		return 1;
	case WL_OP_V_MOVRELD_B32:
	case WL_OP_S_MOVRELD_B32:
	case WL_OP_S_MOVRELD_B64:
		return 8;
	default:
		if (inst->classes & WL_MOVREL)
			return 9;
		return inst->classes & WL_VALU && modes.may_be_set & INDEXING_ON
			       ? (modes.may_be_set & INDEXED) >> INDEXED_SHIFT
			       : 0;
	}
}

/* With an unknown index the operands stay at the start of their arrays. */
static void apply_index(struct wl_inst *inst, unsigned indexed, struct modes modes)
{
	bool two_indexes =
		inst->classes & WL_MOVREL && indexed == 9 && inst->op != WL_OP_V_MOVRELSD_B32;
	if (uncertain(modes, INDEX | INDEXED | INDEXING_ON) || two_indexes) {
		inst->classes |= WL_INDEXED;
		return;
	}
	unsigned index = (modes.may_be_set & INDEX) >> INDEX_SHIFT;
	bool scalar = inst->classes & WL_SALU;
	for (unsigned n = 0; n < (unsigned)inst->defs + inst->uses; n++) {
		struct wl_operand *operand = &inst->operands[n];
		unsigned role = operand->role;
		unsigned bit = role == WL_DST || role == WL_OLD	    ? 8
			       : role >= WL_SRC0 && role <= WL_SRC2 ? 1U << (role - WL_SRC0)
								    : 0;
		unsigned moved = operand->reg + index;
		if (indexed & bit && scalar == (operand->reg < WL_VGPR0) &&
		    moved + operand->count <= (scalar ? WL_VCC : WL_AGPR0))
			operand->reg = moved & 0x7ff;
	}
}

/* M0 matters only as an index, and from gfx10 only the movrel instructions have one. */
static bool may_index(const struct wl_code *code)
{
	return code->classes & WL_MOVREL || wl_is(code->processor, WL_GFX8_9);
}

/* The instructions that may set a mode. Those of block b are from starts[b] to starts[b + 1]. */
struct setters {
	const uint32_t *insts, *starts;
};

static struct setters list_setters(struct wl_arena *arena, const struct wl_code *code,
				   uint64_t classes)
{
	uint32_t *insts = WL_NEW(arena, uint32_t, code->inst_count);
	uint32_t *starts = WL_NEW(arena, uint32_t, code->block_count + 1);
	uint32_t count = 0;
	bool indexes = may_index(code);
	for (uint32_t b = 0; b < code->block_count; b++) {
		starts[b] = count;
		for (uint32_t i = code->blocks[b].first, end = code->blocks[b].end; i < end; i++)
			if (code->insts[i].classes & classes ||
			    (indexes && wl_may_touch(&code->insts[i], WL_M0, 1)))
				insts[count++] = i;
	}
	starts[code->block_count] = count;
	return (struct setters){ insts, starts };
}

static void move_operands(struct wl_arena *arena, struct wl_code *code, uint32_t index,
			  struct modes modes)
{
	struct wl_inst *inst = &code->insts[index];
	if (modes.may_be_set & BANKS && !apply_banks(inst, modes))
		wl_add_gap(arena, code, index, "its VGPR bank is not the same on every path to it");
	unsigned indexed = inst->classes & WL_MOVREL || modes.may_be_set & INDEXING_ON
				   ? indexed_operands(inst, modes)
				   : 0;
	if (indexed && uncertain(modes, INDEXING_ON))
		wl_add_gap(arena, code, index, "GPR indexing is on along only some paths to it");
	if (indexed)
		apply_index(inst, indexed, modes);
	code->classes |= inst->classes;
}

static void apply_to_stretch(struct wl_arena *arena, struct wl_code *code, uint32_t first,
			     uint32_t end, struct modes modes)
{
	uint64_t classes = (modes.may_be_set & EXPERT_SCHEDULING ? WL_EXPERT : 0) |
			   (modes.may_be_set & REPLAY ? WL_REPLAYS : 0);
	if (classes && first < end) {
		code->classes |= classes;
		for (uint32_t i = first; i < end; i++)
			code->insts[i].classes |= classes;
	}
	if (modes.may_be_set & (BANKS | INDEXING_ON) || code->classes & WL_MOVREL)
		for (uint32_t i = first; i < end; i++)
			move_operands(arena, code, i, modes);
}

static bool uses_modes(const struct wl_code *code)
{
	if (code->classes & WL_MOVREL || wl_is(code->processor, WL_GFX12_5))
		return true;
	if (code->classes & WL_SETS_CONTEXT)
		for (uint32_t i = 0; i < code->inst_count; i++)
			if (code->insts[i].classes & WL_SETS_CONTEXT &&
			    (code->insts[i].op == WL_OP_S_SET_GPR_IDX_ON ||
			     (wl_is_setreg(&code->insts[i]) && wl_is(code->processor, WL_GFX12))))
				return true;
	return false;
}

/* LLVM's kernels turn replay on and leave it on, and they call with every other mode off. */
static struct modes modes_at_entry(const struct wl_code *code)
{
	struct modes modes = { 0 };
	bool replays = !code->is_kernel && wl_is(code->processor, WL_GFX12_5);
	assign(&modes, ALL_MODES, replays ? REPLAY : 0, true);
	assign(&modes, INDEX, 0, false);

	struct wl_mode_write initial = { .mask = WL_FLOAT_MODE };
	const struct wl_kernel *kernel = code->function->kernel;
	if (kernel && kernel->descriptor.size)
		initial.bits = (struct wl_mode_bits){ WL_FLOAT_MODE, kernel->float_mode };
	write_float_mode(&modes, initial);
	return modes;
}

/* For each block: the modes at its start. */
static struct modes *follow_modes(struct wl_arena *arena, const struct wl_code *code,
				  struct setters setters)
{
	struct modes *before = WL_ZEROED(arena, struct modes, code->block_count);
	for (uint32_t b = 0; b < code->block_count; b++)
		if (code->blocks[b].is_entry)
			before[b] = modes_at_entry(code);

	struct wl_worklist work = wl_worklist(arena, code);
	for (uint32_t b = 0; (b = wl_next_block(&work)) != WL_NONE;) {
		const struct wl_block *block = &code->blocks[b];
		struct modes modes = before[b];
		for (uint32_t n = setters.starts[b]; n < setters.starts[b + 1]; n++)
			step(code->processor, &code->insts[setters.insts[n]], &modes);
		for (uint32_t s = 0; s < block->onward_count; s++) {
			struct modes *next = &before[block->onward[s]];
			if (modes.may_be_set & ~next->may_be_set ||
			    modes.may_be_clear & ~next->may_be_clear)
				wl_revisit(&work, block->onward[s]);
			next->may_be_set |= modes.may_be_set;
			next->may_be_clear |= modes.may_be_clear;
		}
	}
	return before;
}

void wl_apply_modes(struct wl_arena *arena, struct wl_code *code)
{
	if (!uses_modes(code))
		return;
	struct setters setters = list_setters(arena, code, WL_SETS_CONTEXT);
	const struct modes *before = follow_modes(arena, code, setters);
	for (uint32_t b = 0; b < code->block_count; b++) {
		struct modes modes = before[b];
		uint32_t first = code->blocks[b].first;
		for (uint32_t n = setters.starts[b]; n < setters.starts[b + 1]; n++) {
			uint32_t setter = setters.insts[n];
			apply_to_stretch(arena, code, first, setter + 1, modes);
			step(code->processor, &code->insts[setter], &modes);
			first = setter + 1;
		}
		apply_to_stretch(arena, code, first, code->blocks[b].end, modes);
	}
}

const struct wl_mode_bits *wl_float_modes(struct wl_arena *arena, const struct wl_code *code)
{
	const struct modes *before =
		follow_modes(arena, code, list_setters(arena, code, WL_SALU | WL_UNKNOWN));
	struct wl_mode_bits *bits = WL_NEW(arena, struct wl_mode_bits, code->inst_count);
	for (uint32_t b = 0; b < code->block_count; b++) {
		struct modes modes = before[b];
		for (uint32_t i = code->blocks[b].first; i < code->blocks[b].end; i++) {
			uint32_t known =
				(uint32_t)((modes.may_be_set ^ modes.may_be_clear) >> FLOAT_SHIFT);
			bits[i] = (struct wl_mode_bits){
				known, known & (uint32_t)(modes.may_be_set >> FLOAT_SHIFT)
			};
			step(code->processor, &code->insts[i], &modes);
		}
	}
	return bits;
}
