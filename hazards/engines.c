#include "hazards/engines.h"

#include "analyzer/flow/inlining.h"
#include "analyzer/values/memory.h"
#include "analyzer/values/paths.h"
#include "hazards/barriers/counts.h"
#include "hazards/barriers/races.h"
#include "hazards/lds/lds.h"
#include "hazards/ordering/ordering.h"
#include "hazards/plan.h"
#include "hazards/setup/setup.h"
#include "hazards/waits/waits.h"

typedef void engine_function(struct wl_analysis *analysis);

static void check_wait_states(struct wl_analysis *analysis)
{
	wl_check_spacing(analysis, WL_WAIT_STATES);
}

static void check_valu_slots(struct wl_analysis *analysis)
{
	wl_check_spacing(analysis, WL_VALU_SLOTS);
}

static bool depends_on_paths(const struct wl_analysis *analysis, size_t first)
{
	for (size_t n = first; n < analysis->hazards.count; n++) {
		const struct wl_hazard *hazard = &analysis->hazards.items[n];
		if (hazard->severity >= WL_WARNING &&
		    wl_hangs_on_path(analysis->code, hazard->cause, hazard->via, hazard->inst))
			return true;
	}
	return false;
}

static bool has_error(const struct wl_analysis *analysis, size_t first)
{
	while (first < analysis->hazards.count &&
	       analysis->hazards.items[first].severity != WL_ERROR)
		first++;
	return first < analysis->hazards.count;
}

/*
 * Coroutines and returns through s_getpc pair each jump with one target, in ways that the values do
 * not always show. An error that needs a jump to go where it only may go is not proved.
 */
static void doubt_unsure_jumps(struct wl_analysis *analysis, engine_function *engine, size_t first)
{
	struct wl_analysis sure = *analysis;
	if (!analysis->code->paths || !has_error(analysis, first) ||
	    !(sure.code = wl_with_sure_jumps(analysis->arena, analysis->code)))
		return;
	memset(&sure.hazards, 0, sizeof(sure.hazards));
	engine(&sure);
	bool *is_sure = WL_ZEROED(analysis->arena, bool, sure.code->inst_count);
	for (size_t n = 0; n < sure.hazards.count; n++)
		is_sure[sure.hazards.items[n].inst] = true;
	for (size_t n = first; n < analysis->hazards.count; n++) {
		struct wl_hazard *hazard = &analysis->hazards.items[n];
		if (hazard->severity != WL_ERROR || is_sure[hazard->inst])
			continue;
		hazard->severity = WL_WARNING;
		hazard->message = wl_arena_printf(
			analysis->arena,
			"%s; the path takes a computed jump that may not go that way",
			hazard->message);
	}
}

static void run_engine(struct wl_analysis *analysis, engine_function *engine)
{
	size_t first = analysis->hazards.count;
	uint64_t undecided = analysis->undecided;
	engine(analysis);
	if (analysis->wants_paths || (!analysis->code->paths && depends_on_paths(analysis, first) &&
				      wl_retry_with_paths(analysis))) {
		analysis->hazards.count = first;
		analysis->undecided = undecided;
		analysis->wants_paths = false;
		analysis->code = wl_with_paths(analysis->arena, analysis->code,
					       wl_memory_in(analysis->library_memory));
		engine(analysis);
	}
	doubt_unsure_jumps(analysis, engine, first);
}

static void run_lds_engines(struct wl_analysis *analysis)
{
	run_engine(analysis, wl_check_lds);
	run_engine(analysis, wl_check_races);
	run_engine(analysis, wl_check_barrier_counts);
}

static uint32_t original_of(const struct wl_inlined *inlined, uint32_t inst)
{
	return inst == WL_NONE ? inst : inlined->originals[inst];
}

/* Addresses differ from call to call, so these engines see each call with a copy of its callee. */
static void run_lds_engines_into_calls(struct wl_analysis *analysis)
{
	const uint64_t classes = WL_DS | WL_LDS_DMA | WL_TENSOR | WL_BARRIER;
	const uint32_t counters = WL_DRAIN(WL_DSCNT) | WL_DRAIN(WL_LOADCNT) |
				  WL_DRAIN(WL_ASYNCCNT) | WL_DRAIN(WL_TENSORCNT);
	struct wl_inlined inlined = { 0 };
	if (analysis->code->classes & classes)
		inlined = wl_inline_calls(analysis->arena, analysis->code, classes, counters);
	if (!inlined.code) {
		run_lds_engines(analysis);
		return;
	}
	struct wl_analysis inner = { .arena = analysis->arena,
				     .code = inlined.code,
				     .options = analysis->options,
				     .library_memory = analysis->library_memory,
				     .plan = analysis->plan };
	run_lds_engines(&inner);
	for (size_t n = 0; n < inner.hazards.count; n++) {
		struct wl_hazard hazard = inner.hazards.items[n];
		hazard.inst = original_of(&inlined, hazard.inst);
		hazard.cause = original_of(&inlined, hazard.cause);
		hazard.via = original_of(&inlined, hazard.via);
		*WL_APPEND(analysis->arena, &analysis->hazards) = hazard;
	}
	analysis->undecided += inner.undecided + inlined.calls_left;
	if (inner.unfinished)
		analysis->unfinished = inner.unfinished;
}

void wl_run_engines(struct wl_analysis *analysis)
{
	run_engine(analysis, wl_check_waits);
	run_engine(analysis, check_wait_states);
	run_engine(analysis, check_valu_slots);
	run_engine(analysis, wl_check_events);
	run_engine(analysis, wl_check_ordering);
	run_lds_engines_into_calls(analysis);
	run_engine(analysis, wl_check_setup);
	wl_check_errata(analysis);
}
