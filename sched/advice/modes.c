/* Writes to MODE that change nothing, that nothing sees, or that a loop repeats. */
#include "analyzer/isa/decode.h"
#include "analyzer/load/descriptor.h"
#include "sched/advice/adviser.h"

enum {
	HWREG_MODE = 1,
	/* Rounding and denormals. Other bits can change without an instruction that says so. */
	FLOAT_MODE = 0xff,
	/* Where the descriptor has them: COMPUTE_PGM_RSRC1, bits 12 to 19. */
	RSRC1_FLOAT_MODE_SHIFT = 12,
};

/* The bits that an instruction writes, or that are known at some point. */
struct bits {
	uint32_t mask;
	uint32_t value;
};

struct write {
	uint32_t mask; /* 0 if the instruction does not write MODE */
	struct bits known;
};

static struct write write_of(const struct wl_inst *inst)
{
	if (!(inst->classes & WL_SALU))
		return (struct write){ 0 };
	if (inst->op == WL_OP_S_ROUND_MODE || inst->op == WL_OP_S_DENORM_MODE) {
		unsigned shift = inst->op == WL_OP_S_ROUND_MODE ? 0 : 4;
		uint32_t value = (uint32_t)wl_field(inst, WL_FIELD_SIMM16, 0) & 0xf;
		return (struct write){ 0xfU << shift, { 0xfU << shift, value << shift } };
	}
	if (inst->op != WL_OP_S_SETREG_B32 && inst->op != WL_OP_S_SETREG_IMM32_B32)
		return (struct write){ 0 };

	unsigned hwreg = (unsigned)wl_field(inst, WL_FIELD_SIMM16, 0);
	unsigned offset = hwreg >> 6 & 0x1f;
	uint32_t mask = (uint32_t)(((UINT64_C(2) << (hwreg >> 11)) - 1) << offset);
	if ((hwreg & 0x3f) != HWREG_MODE)
		return (struct write){ 0 };
	if (inst->op == WL_OP_S_SETREG_B32)
		return (struct write){ .mask = mask };
	uint32_t value = (uint32_t)wl_field(inst, WL_FIELD_LITERAL, 0) << offset;
	return (struct write){ mask, { mask & FLOAT_MODE, value & mask & FLOAT_MODE } };
}

static struct bits after(struct bits before, const struct wl_inst *inst)
{
	if (inst->classes & (WL_LEAVES | WL_UNKNOWN))
		return (struct bits){ 0 };
	struct write write = write_of(inst);
	return (struct bits){ (before.mask & ~write.mask) | write.known.mask,
			      (before.value & ~write.mask) | write.known.value };
}

static struct bits at_entry(const struct wl_code *code)
{
	const struct wl_kernel *kernel = code->function->kernel;
	if (!kernel || !kernel->descriptor.size)
		return (struct bits){ 0 };
	uint32_t rsrc1 = wl_le32(kernel->descriptor.data + WL_DESCRIPTOR_RSRC1);
	return (struct bits){ FLOAT_MODE, rsrc1 >> RSRC1_FLOAT_MODE_SHIFT & FLOAT_MODE };
}

struct state {
	bool reached;
	struct bits known;
};

/* Keeps the bits on which both agree. Returns whether `state` changed. */
static bool join(struct state *state, struct bits incoming)
{
	struct bits joined = incoming;
	if (state->reached) {
		joined.mask &= state->known.mask & ~(state->known.value ^ incoming.value);
		joined.value &= joined.mask;
	}
	bool changed = !state->reached || joined.mask != state->known.mask;
	*state = (struct state){ true, joined };
	return changed;
}

static const struct state *known_at_blocks(struct wl_arena *arena, const struct wl_code *code)
{
	struct state *states = WL_ZEROED(arena, struct state, code->block_count);
	for (uint32_t block = 0; block < code->block_count; block++)
		if (code->blocks[block].is_entry)
			join(&states[block], at_entry(code));

	struct wl_worklist work = wl_worklist(arena, code);
	for (uint32_t index; (index = wl_next_block(&work)) != WL_NONE;) {
		const struct wl_block *block = &code->blocks[index];
		struct bits known = states[index].known;
		for (uint32_t inst = block->first; inst < block->end; inst++)
			known = after(known, &code->insts[inst]);
		for (uint32_t i = 0; i < block->successor_count && states[index].reached; i++)
			if (join(&states[block->successors[i]], known))
				wl_revisit(&work, block->successors[i]);
	}
	return states;
}

/* The next write to MODE, if it replaces all of `mask` before anything can depend on it. */
static uint32_t overwriter(const struct wl_code *code, const struct wl_block *block, uint32_t inst,
			   uint32_t mask)
{
	const uint64_t may_depend = WL_READS_MODE | WL_FLOAT_ATOMIC | WL_LEAVES | WL_UNKNOWN;
	while (++inst < block->end) {
		const struct wl_inst *next = &code->insts[inst];
		uint32_t written = write_of(next).mask;
		if (written)
			return mask & ~written ? WL_NONE : inst;
		if (next->classes & may_depend || next->op == WL_OP_S_GETREG_B32)
			break;
	}
	return WL_NONE;
}

static bool changes_nothing(struct bits known, struct write write)
{
	return write.known.mask == write.mask && !(write.mask & ~known.mask) &&
	       (known.value & write.mask) == write.known.value;
}

static void advise_on_block(struct wl_adviser *adviser, const struct wl_block *block,
			    struct bits known)
{
	const struct wl_code *code = adviser->code;
	for (uint32_t inst = block->first; inst < block->end; inst++) {
		struct write write = write_of(&code->insts[inst]);
		bool idle = changes_nothing(known, write);
		known = after(known, &code->insts[inst]);
		if (!write.mask)
			continue;

		uint32_t cycles = wl_own_cycles(adviser, inst);
		/* An overwriter that goes too, as one that changes nothing does, is no reason. */
		uint32_t next = idle || write.mask & ~FLOAT_MODE
					? WL_NONE
					: overwriter(code, block, inst, write.mask);
		if (next != WL_NONE && changes_nothing(known, write_of(&code->insts[next])))
			next = WL_NONE;
		if ((idle || next != WL_NONE) && adviser->wanted[WL_REDUNDANT_MODE_WRITE]) {
			struct wl_advice *advice =
				wl_offer(adviser, WL_REDUNDANT_MODE_WRITE, inst, cycles);
			advice->message =
				idle ? "MODE already has this value, on every path"
				     : "MODE is written again before anything depends on it";
			advice->help =
				"remove it, and check again: it may also serve as a wait state";
		} else if (adviser->schedule->steps[inst].loop != WL_NONE &&
			   adviser->wanted[WL_MODE_WRITE_IN_LOOP]) {
			struct wl_advice *advice =
				wl_offer(adviser, WL_MODE_WRITE_IN_LOOP, inst, cycles);
			advice->message = "MODE is written in every iteration";
			advice->help = "set it once before the loop, or group the work that needs "
				       "each mode";
		}
	}
}

void wl_advise_on_modes(struct wl_adviser *adviser)
{
	const struct wl_code *code = adviser->code;
	uint32_t first = 0;
	while (first < code->inst_count && !write_of(&code->insts[first]).mask)
		first++;
	if (first == code->inst_count)
		return;
	const struct state *states = known_at_blocks(adviser->arena, code);
	for (uint32_t block = 0; block < code->block_count; block++)
		advise_on_block(adviser, &code->blocks[block], states[block].known);
}
