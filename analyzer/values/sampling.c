#include "analyzer/values/sampling.h"

#include "analyzer/isa/counters.h"

const struct wl_lds_access *wl_list_accesses(struct wl_arena *arena, const struct wl_code *code,
					     uint32_t *count)
{
	WL_LIST(struct wl_lds_access) accesses = { 0 };
	const struct wl_inst *insts = code->insts;
	for (uint32_t i = 0, end = code->inst_count; i < end; i++) {
		const struct wl_inst *inst = &insts[i];
		if (!(inst->classes & WL_MAY_TOUCH_LDS) || !wl_lds_effect_of(inst))
			continue;
		struct wl_lds_access *access = WL_APPEND(arena, &accesses);
		*access = wl_lds_access_of(inst);
		access->inst = i;
	}
	*count = (uint32_t)accesses.count;
	return accesses.items;
}

void wl_keep_barriers(struct wl_slice *slice)
{
	const struct wl_code *code = slice->code;
	for (uint32_t index = 0; index < code->block_count; index++) {
		const struct wl_callee *callee = code->blocks[index].callee;
		if (slice->contents.classes[index] & (WL_BARRIER | WL_LEAVES) ||
		    (callee && callee->classes & (WL_BARRIER | WL_LEAVES | WL_MAY_TOUCH_LDS)))
			wl_keep_block(slice, index);
	}
}

/* Those of `counters` that no wait drains from instruction `first` to `end`. */
static unsigned left_pending(const struct wl_code *code, unsigned counters, uint32_t first,
			     uint32_t end)
{
	for (uint32_t i = first; i < end && counters; i++) {
		if (!(code->insts[i].classes & WL_WAIT))
			continue;
		struct wl_waits waits = wl_waits_of(code->processor, &code->insts[i]);
		for (unsigned left = counters; left; left &= left - 1)
			if (!waits.count[__builtin_ctz(left)])
				counters &= ~(left & -left);
	}
	return counters;
}

static unsigned counters_of(const struct wl_code *code, const struct wl_inst *inst)
{
	if ((inst->classes & (WL_DS | WL_ASYNC)) == WL_DS)
		return 1U << wl_counter_of(code->processor, WL_QUEUE_LDS);
	unsigned counters = 0;
	for (unsigned queues = wl_queues_of(code->processor, inst); queues; queues &= queues - 1)
		counters |= 1U << wl_counter_of(code->processor, __builtin_ctz(queues));
	return counters;
}

struct flight {
	uint32_t block;
	unsigned counters; /* at its end */
};

void wl_keep_waits_for(struct wl_slice *slice, const struct wl_lds_access *accesses,
		       uint32_t access_count)
{
	const struct wl_code *code = slice->code;
	unsigned *arriving = WL_ZEROED(slice->arena, unsigned, code->block_count);
	WL_LIST(struct flight) flights = { 0 };
	for (uint32_t index = code->block_count, after = access_count; index--;) {
		const struct wl_block *block = &code->blocks[index];
		while (after && accesses[after - 1].inst >= block->end)
			after--;
		unsigned seen = 0;
		for (uint32_t n = after; n-- && accesses[n].inst >= block->first;) {
			unsigned counters =
				counters_of(code, &code->insts[accesses[n].inst]) & ~seen;
			seen |= counters;
			if ((counters = left_pending(code, counters, accesses[n].inst, block->end)))
				*WL_APPEND(slice->arena, &flights) =
					(struct flight){ index, counters };
			if (!(code->classes & (WL_LDS_DMA | WL_TENSOR | WL_ASYNC)))
				break;
		}
	}
	while (flights.count) {
		struct flight flight = flights.items[--flights.count];
		const struct wl_block *from = &code->blocks[flight.block];
		for (uint32_t edge = 0; edge < from->successor_count; edge++) {
			uint32_t index = from->successors[edge];
			unsigned counters = flight.counters & ~arriving[index];
			if (!counters)
				continue;
			arriving[index] |= counters;
			if (slice->contents.classes[index] &
			    (WL_WAIT | WL_DS | WL_VMEM | WL_TENSOR))
				wl_keep_block(slice, index);
			if ((counters = left_pending(code, counters, code->blocks[index].first,
						     code->blocks[index].end)))
				*WL_APPEND(slice->arena, &flights) =
					(struct flight){ index, counters };
		}
	}
}

void wl_add_address_demands(const struct wl_slice *slice, const struct wl_lds_access *access,
			    struct wl_demands *demands)
{
	*WL_APPEND(slice->arena, &demands->list) =
		(struct wl_demand){ access->inst, access->reg, 1 };
	for (unsigned word = 0; access->is_tensor && word < WL_TILE_WORDS; word++)
		*WL_APPEND(slice->arena, &demands->list) =
			(struct wl_demand){ access->inst,
					    (uint16_t)(access->tile + wl_tile_words[word]), 1 };
}

void wl_add_exec_demand(const struct wl_slice *slice, const struct wl_lds_access *access,
			struct wl_demands *demands)
{
	if (!access->is_tensor)
		*WL_APPEND(slice->arena, &demands->list) =
			(struct wl_demand){ access->inst, WL_EXEC,
					    (uint16_t)wl_mask_words(slice->code) };
}

void wl_set_initial_values(struct wl_evaluator *evaluator, struct wl_value_context *lanes,
			   uint32_t block)
{
	size_t count = 0;
	const struct wl_live_register *live = wl_live_registers(evaluator->slice, block, &count);
	for (size_t i = 0; i < count && live[i].reg < WL_VGPR0 + 3; i++) {
		unsigned reg = live[i].reg;
		const struct wl_value *value =
			wl_initial_value(lanes->launch, evaluator->code, reg);
		if (value)
			wl_evaluator_set(evaluator, reg, value);
		if (reg == WL_EXEC || reg == WL_EXEC_HI)
			lanes->full_exec[reg - WL_EXEC] = value;
	}
}

/* Of the tensor transfer that the evaluator has come to; 0 if unknown. */
static uint32_t tile_bytes_of(const struct wl_evaluator *evaluator,
			      const struct wl_workgroup *group, const struct wl_lds_access *access)
{
	uint32_t words[WL_TILE_WORDS];
	for (unsigned i = 0; i < WL_TILE_WORDS; i++) {
		const struct wl_value *word =
			wl_evaluator_value(evaluator, access->tile + wl_tile_words[i]);
		if (!word || word->symbol)
			return 0;
		/* The low half of the middle word holds another field, which need not be known. */
		uint32_t wanted = i == 2 ? UINT32_MAX : 0xffff0000;
		words[i] = wl_bits_at(group, word, 0, 0).must & wanted;
		unsigned waves = word->shape & WL_BY_WAVE ? group->waves : 1;
		for (unsigned wave = 0; wave < waves; wave++) {
			struct wl_known_bits bits = wl_bits_at(group, word, wave, 0);
			if (((bits.must ^ words[i]) | (bits.may ^ words[i])) & wanted)
				return 0;
		}
	}
	return wl_tile_bytes(words, evaluator->code->insts[access->inst].classes & WL_LOAD);
}

struct wl_lds_sample wl_take_sample(struct wl_evaluator *evaluator,
				    const struct wl_workgroup *group,
				    const struct wl_lds_access *access)
{
	if (wl_next_in_slice(evaluator->slice, evaluator->at, access->inst) != access->inst)
		wl_evaluator_run(evaluator, access->inst);
	evaluator->at = access->inst;
	return (struct wl_lds_sample){
		.address = wl_evaluator_value(evaluator, access->reg),
		.exec = { wl_evaluator_value(evaluator, WL_EXEC),
			  wl_evaluator_value(evaluator, WL_EXEC_HI) },
		.tile_bytes = access->is_tensor ? tile_bytes_of(evaluator, group, access) : 0,
	};
}

uint32_t wl_waves_where(const struct wl_workgroup *group, const struct wl_value *condition,
			bool truth, uint32_t waves)
{
	for (uint32_t left = condition ? waves : 0; left;) {
		unsigned wave = (unsigned)__builtin_ctz(left);
		uint32_t alike = condition->shape & WL_BY_WAVE ? UINT32_C(1) << wave : left;
		struct wl_known_bits bits = wl_bits_at(group, condition, wave, 0);
		if (truth ? !bits.may : bits.must != 0)
			waves &= ~alike;
		left &= ~alike;
	}
	return waves;
}

const struct wl_value *wl_is_among(const struct wl_workgroup *group, uint32_t waves)
{
	uint32_t flags[WL_MAX_WAVES];
	for (unsigned wave = 0; wave < group->waves; wave++)
		flags[wave] = waves >> wave & 1;
	return wl_table_value(group, WL_BY_WAVE, flags);
}
