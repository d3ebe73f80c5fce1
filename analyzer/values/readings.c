#include "analyzer/values/readings.h"

#include "analyzer/isa/operands.h"
#include "analyzer/values/memory.h"

/* All that a reading depends on. The operands tell apart what VGPR banks and an index change. */
struct key {
	uint64_t first_words;
	uint32_t third_word;
	uint16_t form, needs;
	struct wl_operand operands[WL_USUAL_OPERANDS];
};

struct wl_known_reading {
	struct key key;
	const struct wl_reading *reading;
};

/* Leaves out the sources that are not in the slice, and a condition code that nothing wants. */
static void trim(const struct wl_inst *inst, unsigned needs, struct wl_reading *reading,
		 struct wl_operation *operation)
{
	if (operation->scc && !(needs & WL_NEEDS_SCC)) {
		operation->scc = WL_SCC_NOT_MODELLED;
		reading->result_count--;
	}
	if (needs & WL_RESTORES_EXEC) {
		operation->first = WL_KEEP;
		operation->sources[0] = operation->sources[operation->sources[0].reg == WL_EXEC];
		return;
	}
	unsigned listed = inst->uses < WL_FORECAST_USES ? inst->uses : WL_FORECAST_USES;
	unsigned left_out = ~needs & ((1U << listed) - 1);
	for (unsigned s = 0; left_out && s < WL_COUNT_OF(operation->sources); s++) {
		unsigned holders = 0;
		for (unsigned n = 0; n < listed; n++)
			holders |= (unsigned)wl_overlaps(&inst->operands[inst->defs + n],
							 operation->sources[s].reg, 1)
				   << n;
		if (holders && !(holders & needs))
			operation->sources[s].reg = WL_NEVER_KNOWN;
	}
}

static unsigned halves_of(const struct wl_inst *inst, unsigned needs)
{
	return !(needs & WL_IS_FOLLOWED) ? 0 : inst->classes & WL_VOPD ? 2 : 1;
}

static size_t size_of(const struct wl_inst *inst, unsigned needs)
{
	return sizeof(struct wl_reading) + halves_of(inst, needs) * sizeof(struct wl_operation);
}

static const struct wl_reading *make_reading(struct wl_arena *arena, const struct wl_inst *inst,
					     unsigned needs)
{
	unsigned halves = halves_of(inst, needs);
	struct wl_reading *reading = wl_arena_alloc(arena, 1, size_of(inst, needs));
	*reading = (struct wl_reading){ .writes_exec = wl_writes(inst, WL_EXEC, 2) };
	WL_FOR_DEFS(operand, inst)
		reading->result_count += operand->count;
	for (unsigned half = 0; half < halves; half++)
		reading->count += wl_operation_of(inst, half, &reading->operations[reading->count]);
	if (halves && !reading->count)
		reading->count = wl_operation_on_parts(inst, reading->operations);
	for (unsigned i = 0; i < reading->count; i++)
		trim(inst, needs, reading, &reading->operations[i]);
	return reading;
}

static const struct wl_known_reading *remember(struct wl_value_memory *memory, struct wl_inst inst,
					       const struct key *key)
{
	struct wl_known_reading *known = WL_NEW(memory->arena, struct wl_known_reading, 1);
	known->key = *key;
	/* An operation points to its result, which has to outlast the function. */
	inst.operands = known->key.operands;
	known->reading = make_reading(memory->arena, &inst, key->needs);
	memory->bytes += sizeof(*known) + size_of(&inst, key->needs);
	return known;
}

const struct wl_reading *wl_reading_of(const struct wl_slice *slice, uint32_t index,
				       struct wl_value_memory *memory)
{
	const struct wl_inst *inst = &slice->code->insts[index];
	unsigned needs = slice->needs[index];
	if (!memory || !(needs & WL_IS_FOLLOWED) || inst->size > 12 || inst->classes & WL_INDEXED ||
	    inst->defs + inst->uses > WL_USUAL_OPERANDS)
		return make_reading(slice->arena, inst, needs);
	struct key key = {
		.first_words = inst->size > 4 ? wl_le64(inst->bytes) : wl_le32(inst->bytes),
		.third_word = inst->size > 8 ? wl_le32(inst->bytes + 8) : 0,
		.form = inst->form,
		.needs = (uint16_t)needs,
	};
	memcpy(key.operands, inst->operands, sizeof(key.operands));
	uint64_t sum = key.first_words + (uint64_t)(key.third_word ^ needs << 16 ^ key.form) * 257;
	const struct wl_known_reading **slot = &memory->readings[wl_slot(sum, memory->slots)];
	if (!*slot || memcmp(&(*slot)->key, &key, sizeof(key)) != 0)
		*slot = remember(memory, *inst, &key);
	return (*slot)->reading;
}
