/* Wherever it is not known whether a source matters to a result, it is taken not to. */
#include "hazards/setup/propagation.h"

#include <sys/param.h>

#include "analyzer/isa/decode.h"
#include "analyzer/isa/operands.h"
#include "analyzer/isa/print.h"
#include "analyzer/values/slice.h"
#include "hazards/setup/unset.h"

/* A place is a register's number, or one of these with the rest in the low bits. */
enum {
	IN_LANE = 1 << 28, /* lane << LANE_SHIFT | register */
	IN_SCRATCH = 1 << 29,
	LANE_SHIFT = 11,
	REGISTER_BITS = (1 << LANE_SHIFT) - 1,
	/* An instruction that is not modelled may read no more than these of a 32-bit source. */
	LOW_HALF = 0xffff,
	MOST_RESULTS = 40,
};

struct step {
	struct wl_setup *setup;
	struct wl_taints *taints;
	uint32_t index;
	const struct wl_inst *inst;
	struct wl_taint results[MOST_RESULTS];
	unsigned result_count;
};

void wl_clear_taints(struct wl_taints *taints)
{
	taints->registers = (struct wl_registers){ 0 };
	taints->lowest = WL_REGISTER_END;
	taints->end = taints->count = 0;
	taints->may_have_scratch = false;
}

struct wl_taint *wl_taint_at(struct wl_taints *taints, uint32_t place)
{
	if (place < IN_LANE && (place >= WL_REGISTER_END || !wl_holds(&taints->registers, place)))
		return NULL;
	for (unsigned n = 0; n < taints->count; n++)
		if (taints->items[n].place == place)
			return &taints->items[n];
	return NULL;
}

void wl_add_taint(struct wl_taints *taints, struct wl_taint taint)
{
	struct wl_taint *slot = wl_taint_at(taints, taint.place);
	if (!slot && taints->count == WL_MOST_TAINTS)
		return;
	*(slot ? slot : &taints->items[taints->count++]) = taint;
	if (taint.place & IN_SCRATCH) {
		taints->may_have_scratch = true;
		return;
	}
	unsigned reg = taint.place & REGISTER_BITS;
	wl_include(&taints->registers, reg);
	taints->lowest = MIN(taints->lowest, reg);
	taints->end = MAX(taints->end, reg + 1);
}

static void remove_place(struct wl_taints *taints, uint32_t place)
{
	struct wl_taint *taint = wl_taint_at(taints, place);
	if (taint)
		*taint = taints->items[--taints->count];
}

void wl_remove_taints(struct wl_taints *taints, unsigned reg, unsigned count)
{
	if (reg + count > WL_REGISTER_END || !wl_holds_any(&taints->registers, reg, count))
		return;
	for (unsigned n = taints->count; n--;) {
		uint32_t place = taints->items[n].place;
		if (!(place & IN_SCRATCH) && (place & REGISTER_BITS) - reg < count)
			taints->items[n] = taints->items[--taints->count];
	}
	wl_put_run(&taints->registers, reg, count, false);
}

static void give(struct step *step, uint32_t place, const struct wl_taint *from, uint32_t bits,
		 bool is_copy)
{
	if (!from || !bits || step->result_count == MOST_RESULTS ||
	    (place < IN_LANE && place >= WL_REGISTER_END))
		return;
	step->results[step->result_count++] =
		(struct wl_taint){ place, bits, from->origin, is_copy && from->is_copy,
				   from->is_on_every_path };
}

static void copy(struct step *step, uint32_t to, uint32_t from)
{
	const struct wl_taint *taint = wl_taint_at(step->taints, from);
	give(step, to, taint, taint ? taint->bits : 0, true);
}

static void give_all(struct step *step, const struct wl_operand *result, unsigned first_word,
		     const struct wl_taint *from)
{
	for (unsigned word = first_word; word < result->count; word++)
		give(step, result->reg + word, from, UINT32_MAX, false);
}

/* The first taint of an operand. With `needs_all`, mere copies count only if they fill it. */
static const struct wl_taint *taint_of(struct step *step, const struct wl_operand *operand,
				       uint32_t bits, bool needs_all)
{
	const struct wl_taint *found = NULL;
	unsigned count = 0;
	for (unsigned word = 0; word < operand->count; word++) {
		const struct wl_taint *taint = wl_taint_at(step->taints, operand->reg + word);
		if (!taint || !(taint->bits & bits))
			continue;
		if (!needs_all || !taint->is_copy)
			return taint;
		found = found ? found : taint;
		count++;
	}
	return count == operand->count ? found : NULL;
}

/* One side of an operator. */
struct side {
	const struct wl_taint *taint;
	uint32_t bits;
	struct wl_source source;
};

static struct side side_of(struct step *step, struct wl_source source, unsigned word)
{
	const struct wl_taint *taint =
		source.reg == WL_IS_CONSTANT ? NULL : wl_taint_at(step->taints, source.reg + word);
	return (struct side){ taint, taint ? taint->bits : 0, source };
}

static uint32_t from_lowest_up(uint32_t bits)
{
	return bits | -bits;
}

/* The bits of op(a, b) that mean nothing, if the side that has none is `number`. */
static uint32_t bits_with_constant(enum wl_operator op, uint32_t a, uint32_t b, uint32_t number)
{
	uint32_t bits = a | b;
	switch (op) {
	case WL_AND:
		return bits & number;
	case WL_AND_NOT:
		return a ? a & ~number : b & number;
	case WL_OR:
		return bits & ~number;
	case WL_OR_NOT:
		return a ? a & number : b & ~number;
	case WL_SHIFT_LEFT:
	case WL_SHIFT_RIGHT:
	case WL_SHIFT_RIGHT_SIGNED:
		return a ? wl_fold(op, a, number) : b & 31 && number ? UINT32_MAX : 0;
	case WL_MUL_U24:
	case WL_MUL_I24:
		return from_lowest_up(wl_fold(WL_MUL_U24, bits, number));
	case WL_MUL:
		return from_lowest_up(bits * number);
	default:
		return number || wl_compares(op) ? UINT32_MAX : 0;
	}
}

/* The same if nothing is known of that side, or if both have such bits. */
static uint32_t bits_with_unknown(enum wl_operator op, uint32_t a, uint32_t b)
{
	switch (op) {
	case WL_AND:
	case WL_AND_NOT:
		return a & b;
	case WL_OR:
	case WL_OR_NOT:
	case WL_XOR:
		return a | b;
	case WL_SHIFT_LEFT:
	case WL_SHIFT_RIGHT:
	case WL_SHIFT_RIGHT_SIGNED:
		return b & 31 ? UINT32_MAX : a & LOW_HALF;
	case WL_MUL_U24:
	case WL_MUL_I24:
		return from_lowest_up((a | b) & 0xffffff);
	case WL_ADD:
	case WL_SUB:
	case WL_MUL:
		return from_lowest_up(a | b);
	default:
		return UINT32_MAX;
	}
}

static uint32_t tainted_bits(struct step *step, enum wl_operator op, struct side a, struct side b,
			     unsigned word)
{
	bool cancels = op == WL_XOR || op == WL_SUB || op == WL_AND_NOT;
	if (!(a.bits | b.bits) || (cancels && a.source.reg == b.source.reg))
		return 0;
	struct side tainted = a.bits ? a : b;
	struct wl_source other = a.bits ? b.source : a.source;
	/* Compilers start a lane mask from an undefined one, and then merge the active lanes in. */
	if (other.reg == WL_EXEC) {
		bool keeps_active = op == WL_AND || (op == WL_AND_NOT && b.bits);
		return keeps_active && !tainted.taint->is_copy ? tainted.bits : 0;
	}
	uint32_t number = 0;
	if (op != WL_ADD && op != WL_SUB && op != WL_XOR && !(a.bits && b.bits) &&
	    other.reg != WL_NEVER_KNOWN &&
	    wl_resolve_constant(&step->setup->resolver, step->index, other, word, &number))
		return bits_with_constant(op, a.bits, b.bits, number);
	return bits_with_unknown(op, a.bits, b.bits);
}

static struct side compute(struct step *step, const struct wl_operation *operation, unsigned word)
{
	const enum wl_operator operators[] = { operation->first, operation->second };
	struct side value = side_of(step, operation->sources[0], word);
	for (unsigned n = 0; n < 2 && operators[n] != WL_KEEP; n++) {
		struct side next = side_of(step, operation->sources[n + 1], word);
		uint32_t bits = tainted_bits(step, operators[n], value, next, word);
		value = (struct side){ value.bits ? value.taint : next.taint,
				       bits,
				       { .reg = WL_NEVER_KNOWN } };
	}
	return value;
}

/* A select that has a sound value to offer may be there to leave out the other. */
static struct side choose(struct step *step, const struct wl_operation *operation, unsigned word)
{
	struct side condition = side_of(step, operation->sources[2], 0);
	struct side a = side_of(step, operation->sources[0], word);
	struct side b = side_of(step, operation->sources[1], word);
	if (condition.bits && !condition.taint->is_copy)
		return (struct side){ .taint = condition.taint, .bits = UINT32_MAX };
	a.bits &= b.bits;
	return a;
}

static void run_operation(struct step *step, const struct wl_operation *operation)
{
	const struct wl_inst *inst = step->inst;
	bool moves = operation->first == WL_KEEP && operation->shape != WL_SELECTS;
	for (unsigned word = 0; word < operation->words; word++) {
		struct side value = operation->shape == WL_SELECTS ? choose(step, operation, word)
								   : compute(step, operation, word);
		if (!value.bits)
			continue;
		if (operation->shape == WL_COMPARES) {
			WL_FOR_DEFS(def, inst)
				give_all(step, def, 0, value.taint);
			return;
		}
		if (operation->shape == WL_SAVES_EXEC)
			give(step, WL_EXEC + word, value.taint, value.bits, false);
		else if (operation->result)
			give(step, operation->result->reg + word, value.taint, value.bits, moves);
		if (operation->scc)
			give(step, WL_SCC, value.taint, UINT32_MAX, false);
	}
}

/* Each half of the result comes from the word of each source that op_sel or op_sel_hi names. */
static void run_packed_pair(struct step *step)
{
	const struct wl_inst *inst = step->inst;
	bool moves = inst->op == WL_OP_V_PK_MOV_B32;
	int64_t selects[] = { wl_field(inst, WL_FIELD_OP_SEL, 0),
			      wl_field(inst, moves ? WL_FIELD_OP_SEL : WL_FIELD_OP_SEL_HI, 7) };
	for (unsigned half = 0; half < 2; half++)
		WL_FOR_USES(use, inst) {
			unsigned source = use->role - WL_SRC0;
			if (source > 2 || (moves && source != half))
				continue;
			const struct wl_taint *taint =
				wl_taint_at(step->taints, use->reg + (selects[half] >> source & 1));
			give(step, inst->operands[0].reg + half, taint, UINT32_MAX, moves);
		}
}

/* Rows and columns that are never stored may be left unset, so only a whole factor counts. */
static void run_matrix(struct step *step)
{
	const struct wl_operand *result = &step->inst->operands[0];
	WL_FOR_USES(use, step->inst) {
		for (unsigned word = 0; use->role == WL_SRC2 && word < use->count; word++)
			give(step, result->reg + word, wl_taint_at(step->taints, use->reg + word),
			     UINT32_MAX, false);
		unsigned count = 0;
		while (count < use->count && wl_taint_at(step->taints, use->reg + count))
			count++;
		if ((use->role == WL_SRC0 || use->role == WL_SRC1) && count == use->count)
			give_all(step, result, 0, wl_taint_at(step->taints, use->reg));
	}
}

/* These take only a part of each source, and compilers leave a source undefined if none is used. */
static bool picks_parts(const struct wl_inst *inst, bool was_computed)
{
	if (was_computed && (inst->classes & WL_PACKED || inst->op == WL_OP_V_PACK_B32_F16))
		return false;
	static const char *const names[] = { "pack",	"v_perm", "align",  "bfi",
					     "_pk",	"swap",	  "bitop",  "s_bfe_i64",
					     "cndmask", "shr",	  "cvt_sr", "s_bfe_u64" };
	for (size_t n = 0; n < WL_COUNT_OF(names); n++)
		if (strstr(wl_op_name(inst->op), names[n]))
			return true;
	return false;
}

static void run_other(struct step *step, bool second_half)
{
	const struct wl_inst *inst = step->inst;
	bool has_sound_source = false;
	bool was_computed = false;
	unsigned before = step->result_count;
	WL_FOR_USES(use, inst) {
		if (use->role == WL_OLD || use->role == WL_STATE ||
		    !(use->flags & WL_SECOND_HALF) == second_half)
			continue;
		uint32_t bits = use->count > 1 ? UINT32_MAX : LOW_HALF;
		const struct wl_taint *taint = taint_of(step, use, bits, false);
		has_sound_source |= !taint || (use->count > 1 && !taint_of(step, use, bits, true));
		was_computed |= taint && !taint->is_copy;
		if (!taint)
			continue;
		/* In an integer, what is wrong in the upper word stays there. */
		unsigned word = inst->classes & (WL_F64 | WL_COMPARE) ? 0 : taint->place - use->reg;
		/* It is also how compilers multiply and add 32 bits, with the upper word left
		 * undefined. */
		if (word && inst->op == WL_OP_V_MAD_U64_U32) {
			copy(step, inst->operands[0].reg + word, taint->place);
			continue;
		}
		WL_FOR_DEFS(def, inst)
			if (!(def->flags & WL_SECOND_HALF) != second_half)
				give_all(step, def, def->role == WL_DST ? word : 0, taint);
	}
	if (has_sound_source && step->result_count > before && picks_parts(inst, was_computed))
		step->result_count = before;
}

/* False if the lane's register is to be treated like any other result. */
static bool run_lane_move(struct step *step)
{
	const struct wl_inst *inst = step->inst;
	const struct wl_operand *source = wl_operand(inst, WL_SRC0);
	uint32_t lane = wl_lane_of(inst);
	uint32_t in_lane = lane == WL_NONE ? 0 : IN_LANE | lane << LANE_SHIFT;
	unsigned result = inst->operands[0].reg;
	if (inst->op == WL_OP_V_READLANE_B32) {
		if (source && inst->defs) {
			copy(step, result, source->reg);
			copy(step, result, in_lane | source->reg);
		}
		return false;
	}
	if (!in_lane)
		return false;
	if (source)
		copy(step, in_lane | result, source->reg);
	remove_place(step->taints, result);
	remove_place(step->taints, in_lane | result);
	return true;
}

static void run_alu(struct step *step)
{
	const struct wl_inst *inst = step->inst;
	if (inst->classes & (WL_MFMA | WL_WMMA)) {
		run_matrix(step);
		return;
	}
	if (inst->op == WL_OP_V_PK_ADD_F32 || inst->op == WL_OP_V_PK_MUL_F32 ||
	    inst->op == WL_OP_V_PK_FMA_F32 || inst->op == WL_OP_V_PK_MOV_B32) {
		run_packed_pair(step);
		return;
	}
	for (unsigned half = 0; half < (inst->classes & WL_VOPD ? 2 : 1); half++) {
		struct wl_operation operation;
		bool is_whole = wl_operation_of(inst, half, &operation) &&
				operation.shape != WL_LOOKS_UP &&
				operation.shape != WL_LANES_BELOW &&
				(operation.shape == WL_COMPARES || !operation.result ||
				 operation.result->count == operation.words);
		if (is_whole)
			run_operation(step, &operation);
		else
			run_other(step, half);
	}
}

static const struct wl_scratch_access *scratch_access(const struct step *step)
{
	const struct wl_scratch_accesses *all = &step->setup->scratch;
	size_t n = wl_count_below(all->items, all->count, sizeof(*all->items), step->index);
	return n < all->count && all->items[n].inst == step->index ? &all->items[n] : NULL;
}

static void run_spill(struct step *step, const struct wl_scratch_access *access)
{
	bool loads = step->inst->classes & WL_LOAD;
	const struct wl_operand *data = wl_operand(step->inst, loads ? WL_DST : WL_DATA);
	bool is_followed =
		wl_is_one_place(access) && !access->is_on_stack && access->first % 4 == 0;
	for (unsigned word = 0; is_followed && data && word < data->count; word++) {
		uint32_t place = IN_SCRATCH | (access->first + 4 * word);
		if (loads) {
			copy(step, data->reg + word, place);
		} else {
			remove_place(step->taints, place);
			copy(step, place, data->reg + word);
		}
	}
	for (unsigned n = step->taints->count; !is_followed && !loads && n--;)
		if (step->taints->items[n].place & IN_SCRATCH)
			remove_place(step->taints, step->taints->items[n].place);
}

static struct wl_sink run_memory(struct step *step)
{
	const struct wl_inst *inst = step->inst;
	const struct wl_scratch_access *scratch = scratch_access(step);
	/* Out of range, these give zeros and no fault, so only a use of the result does harm. */
	bool is_checked = inst->classes & (WL_DS | WL_BUFFER) &&
			  !(inst->classes & (WL_STORE | WL_ATOMIC | WL_LDS_DMA));
	bool is_padded = inst->classes & (WL_IMAGE | WL_TENSOR);
	WL_FOR_USES(use, inst) {
		bool is_data = use->role == WL_DATA || use->role == WL_DATA1;
		const struct wl_taint *taint =
			taint_of(step, use, is_data ? LOW_HALF : UINT32_MAX, is_data || is_padded);
		if (!taint || use->role == WL_OLD || (is_data && scratch))
			continue;
		if (!is_checked || use->role == WL_RESOURCE)
			return (struct wl_sink){ is_data ? WL_REACHES_STORE : WL_REACHES_ADDRESS,
						 *taint };
		if (inst->defs)
			give_all(step, &inst->operands[0], 0, taint);
	}
	if (scratch)
		run_spill(step, scratch);
	return (struct wl_sink){ .kind = WL_NO_SINK };
}

static struct wl_sink run(struct step *step)
{
	const struct wl_inst *inst = step->inst;
	if (inst->classes & (WL_CACHE_CONTROL | WL_EXPORT | WL_SENDS_MESSAGE))
		return (struct wl_sink){ .kind = WL_NO_SINK };
	if (inst->classes & (WL_VMEM | WL_SMEM | WL_DS | WL_TENSOR))
		return run_memory(step);
	if (inst->classes & (WL_BRANCH | WL_JUMP | WL_MOVREL | WL_INDEXED)) {
		bool jumps = inst->classes & (WL_BRANCH | WL_JUMP);
		WL_FOR_USES(use, inst) {
			const struct wl_taint *taint = taint_of(step, use, UINT32_MAX, false);
			if (taint && (jumps || use->reg == WL_M0))
				return (struct wl_sink){ jumps ? WL_REACHES_BRANCH
							       : WL_REACHES_ADDRESS,
							 *taint };
		}
		return (struct wl_sink){ .kind = WL_NO_SINK };
	}
	run_alu(step);
	for (unsigned n = 0; n < step->result_count; n++)
		if (step->results[n].place - WL_EXEC < wl_mask_words(step->setup->code)) {
			step->result_count = 0;
			return (struct wl_sink){ WL_REACHES_EXEC, step->results[n] };
		}
	return (struct wl_sink){ .kind = WL_NO_SINK };
}

struct wl_sink wl_propagate(struct wl_setup *setup, struct wl_taints *taints, uint32_t index)
{
	const struct wl_inst *inst = &setup->code->insts[index];
	struct step step;
	step.setup = setup;
	step.taints = taints;
	step.index = index;
	step.inst = inst;
	step.result_count = 0;
	struct wl_sink sink = { .kind = WL_NO_SINK };
	bool reads_taint = taints->may_have_scratch;
	WL_FOR_USES(use, inst)
		reads_taint |= wl_holds_operand(&taints->registers, *use);

	bool keeps_lanes = false;
	if (inst->op == WL_OP_V_READLANE_B32 || inst->op == WL_OP_V_WRITELANE_B32)
		keeps_lanes = run_lane_move(&step);
	else if (reads_taint)
		sink = run(&step);
	WL_FOR_DEFS(def, inst)
		if (!keeps_lanes)
			wl_remove_taints(taints, def->reg, def->count);
	for (unsigned n = 0; n < step.result_count; n++)
		wl_add_taint(taints, step.results[n]);
	return sink;
}
