#include "analyzer/values/sampling.h"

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

void wl_demand_addresses(struct wl_slice *slice, const struct wl_lds_access *accesses,
			 uint32_t access_count)
{
	size_t most = slice->code->classes & WL_TENSOR ? 1 + WL_TILE_WORDS : 2;
	struct wl_demand *demands = WL_NEW(slice->arena, struct wl_demand, most * access_count);
	uint16_t mask_words = (uint16_t)wl_mask_words(slice->code);
	size_t count = 0;
	for (uint32_t i = 0; i < access_count; i++) {
		const struct wl_lds_access *access = &accesses[i];
		demands[count++] = (struct wl_demand){ access->inst, access->reg, 1 };
		if (!access->is_tensor)
			demands[count++] = (struct wl_demand){ access->inst, WL_EXEC, mask_words };
		for (unsigned word = 0; access->is_tensor && word < WL_TILE_WORDS; word++)
			demands[count++] = (struct wl_demand){
				access->inst, (uint16_t)(access->tile + wl_tile_words[word]), 1
			};
	}
	wl_slice_demand(slice, demands, count);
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

uint32_t wl_tile_bytes_of(const struct wl_evaluator *evaluator, const struct wl_workgroup *group,
			  const struct wl_lds_access *access)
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
