#include "hazards/setup/setup.h"

#include "analyzer/load/metadata.h"
#include "hazards/setup/allocation.h"
#include "hazards/setup/calls.h"
#include "hazards/setup/control.h"
#include "hazards/setup/launch.h"
#include "hazards/setup/lds.h"
#include "hazards/setup/taint.h"
#include "hazards/setup/unset.h"
#include "hazards/setup/wave_size.h"

/*
 * A kernel with no arguments, no user SGPRs and no metadata has no way to find any data. Such a
 * descriptor is there only to make a fragment assemble, and says nothing of what has been set.
 */
static bool wraps_fragment(const struct wl_code *code)
{
	const struct wl_kernel *kernel = code->function->kernel;
	return !kernel->wanted_user_sgprs && !kernel->kernarg_bytes &&
	       !wl_metadata_of(code->object, code->function);
}

void wl_check_setup(struct wl_analysis *analysis)
{
	const struct wl_code *code = analysis->code;
	if (!code->own_inst_count ||
	    !wl_any_rule_active(analysis, wl_setup_rules, WL_SETUP_RULE_COUNT))
		return;
	struct wl_setup setup;
	setup.analysis = analysis;
	setup.arena = analysis->arena;
	setup.code = code;
	setup.kernel = code->function->kernel;
	if (wl_survey_leaf(setup.arena, code, &setup.survey)) {
		wl_check_control(&setup);
		return;
	}
	setup.resolver = wl_resolver_for(setup.arena, code);
	memset(&setup.origins, 0, sizeof(setup.origins));
	wl_survey_setup(setup.arena, code, &setup.survey);
	setup.scratch = wl_find_scratch_accesses(&setup.resolver, &setup.survey);

	const struct wl_needs *const *callees = wl_needs_of_callees(setup.arena, code);
	setup.is_fragment = setup.kernel && wraps_fragment(code);
	if (setup.kernel) {
		wl_check_allocation(&setup, callees);
		wl_check_wave_size(&setup);
		wl_check_lds_addresses(&setup);
		if (!setup.is_fragment) {
			wl_check_launch(&setup);
			wl_find_unset_reads(&setup);
		}
	} else {
		wl_check_return_address(&setup);
	}
	wl_check_control(&setup);
	wl_check_clobbers(&setup, callees);
	wl_follow_origins(&setup);
}
