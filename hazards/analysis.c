#include "hazards/analysis.h"

#include "analyzer/values/memory.h"
#include "analyzer/values/values.h"

static bool applies(const struct wl_processor *processor, const struct wl_check_options *options,
		    const struct wl_rule *rule)
{
	for (size_t n = 0; n < options->disabled_count; n++)
		if (!strcmp(options->disabled[n], rule->name) ||
		    !strcmp(options->disabled[n], rule->group))
			return false;
	return wl_is(processor, rule->targets);
}

bool wl_rule_active(const struct wl_analysis *analysis, const struct wl_rule *rule)
{
	return applies(analysis->code->processor, analysis->options, rule);
}

bool wl_any_rule_active(const struct wl_analysis *analysis, const struct wl_rule *rules,
			size_t count)
{
	for (size_t n = 0; n < count; n++)
		if (wl_rule_active(analysis, &rules[n]))
			return true;
	return false;
}

bool wl_rule_wanted(const struct wl_processor *processor, const struct wl_check_options *options,
		    const struct wl_rule *rule)
{
	return rule->severity >= options->severity && applies(processor, options, rule);
}

struct wl_hazard *wl_add_hazard(struct wl_analysis *analysis, const struct wl_rule *rule,
				uint32_t inst, uint32_t cause)
{
	struct wl_hazard *hazard = WL_APPEND(analysis->arena, &analysis->hazards);
	*hazard = (struct wl_hazard){ .rule = rule,
				      .severity = rule->severity,
				      .inst = inst,
				      .cause = cause,
				      .via = WL_NONE,
				      .guard.waits = wl_no_waits(),
				      .distance = -1 };
	return hazard;
}

void wl_add_row_guard(struct wl_hazard *hazard, const struct wl_row_guard *row)
{
	struct wl_guard *guard = &hazard->guard;
	for (unsigned left = row->drains; left; left &= left - 1)
		guard->waits.count[__builtin_ctz(left)] = 0;
	guard->wait_states = row->wait_states;
	guard->valu_slots = row->valu_slots;
	guard->text = row->text;
}

bool wl_hangs_on_path(const struct wl_code *code, uint32_t cause, uint32_t via, uint32_t use)
{
	return cause >= use || via != WL_NONE || cause < wl_block_of(code, use)->first;
}

bool wl_retry_with_paths(struct wl_analysis *analysis)
{
	return analysis->wants_paths = !analysis->code->paths &&
				       analysis->code->classes & (WL_CONDITIONAL | WL_JUMP);
}

const struct wl_values *wl_values_of(struct wl_analysis *analysis)
{
	if (!analysis->values)
		analysis->values = wl_find_values(analysis->arena, analysis->code, WL_LDS_BLOCKS,
						  wl_memory_in(analysis->library_memory));
	return analysis->values;
}
