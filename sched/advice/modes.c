/* Writes to MODE that change nothing, that nothing sees, or that a loop repeats. */
#include "analyzer/flow/modes.h"
#include "sched/advice/adviser.h"

/* The next write to MODE, if it replaces all of `mask` before anything can depend on it. */
static uint32_t overwriter(const struct wl_code *code, const struct wl_block *block, uint32_t inst,
			   uint32_t mask)
{
	const uint64_t may_depend = WL_READS_MODE | WL_FLOAT_ATOMIC | WL_LEAVES | WL_UNKNOWN;
	while (++inst < block->end) {
		const struct wl_inst *next = &code->insts[inst];
		uint32_t written = wl_mode_write_of(next).mask;
		if (written)
			return mask & ~written ? WL_NONE : inst;
		if (next->classes & may_depend || next->op == WL_OP_S_GETREG_B32)
			break;
	}
	return WL_NONE;
}

static bool changes_nothing(struct wl_mode_bits before, struct wl_mode_write write)
{
	return write.bits.known == write.mask && !(write.mask & ~before.known) &&
	       (before.value & write.mask) == write.bits.value;
}

static void advise_on_block(struct wl_adviser *adviser, const struct wl_block *block,
			    const struct wl_mode_bits *before)
{
	const struct wl_code *code = adviser->code;
	for (uint32_t inst = block->first; inst < block->end; inst++) {
		struct wl_mode_write write = wl_mode_write_of(&code->insts[inst]);
		if (!write.mask)
			continue;

		bool idle = changes_nothing(before[inst], write);
		uint32_t cycles = wl_own_cycles(adviser, inst);
		/* An overwriter that goes too, as one that changes nothing does, is no reason. */
		uint32_t next = idle || write.mask & ~WL_FLOAT_MODE
					? WL_NONE
					: overwriter(code, block, inst, write.mask);
		if (next != WL_NONE &&
		    changes_nothing(before[next], wl_mode_write_of(&code->insts[next])))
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
	while (first < code->inst_count && !wl_mode_write_of(&code->insts[first]).mask)
		first++;
	if (first == code->inst_count)
		return;
	const struct wl_mode_bits *before = wl_float_modes(adviser->arena, code);
	for (uint32_t block = 0; block < code->block_count; block++)
		advise_on_block(adviser, &code->blocks[block], before);
}
