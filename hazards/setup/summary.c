#include "hazards/setup/summary.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/isa/decode.h"
#include "analyzer/isa/operands.h"
#include "analyzer/load/memo.h"

/* A function that makes more calls is traced for each caller. */
enum {
	MOST_SHARED_CALLS = 16,
};

/* Most functions have one caller, so only the second to ask keeps the answer. */
enum progress {
	NOT_ASKED,
	ASKED,
	BEING_KEPT,
	KEPT, /* plus its place */
};

struct kept_summary {
	struct wl_summary summary;
	bool wave32;
	struct wl_inner_call calls[MOST_SHARED_CALLS];
};

struct shared_summaries {
	atomic_uint *progress; /* for each function */
	atomic_size_t count;
	struct kept_summary kept[]; /* room for all, but only the pages of those kept are touched */
};

void wl_need_stack(struct wl_needs *needs, const struct wl_scratch_access *access,
		   bool counts_whole_wave)
{
	if (!access->is_known || !access->is_on_stack ||
	    access->first + access->bytes <= needs->stack_bytes)
		return;
	needs->stack_bytes = access->first + access->bytes;
	needs->stack_counts_whole_wave = counts_whole_wave;
}

/* Only what the function needed for its own arithmetic. Setting the mode may else be its job. */
static struct wl_mode_bits mode_on_return(struct wl_arena *arena, const struct wl_code *code)
{
	if (!(code->classes & WL_READS_MODE))
		return (struct wl_mode_bits){ 0 };
	const struct wl_mode_bits *modes = wl_float_modes(arena, code);
	for (uint32_t i = 0; i < code->inst_count; i++)
		if (wl_is_return(&code->insts[i]) && modes[i].known)
			return modes[i];
	return (struct wl_mode_bits){ 0 };
}

static bool sets_m0_bound(const struct wl_code *code)
{
	for (const struct wl_inst *inst = code->insts; inst != code->insts + code->inst_count;
	     inst++) {
		uint64_t value = 0;
		if (wl_writes(inst, WL_M0, 1) &&
		    !(inst->op == WL_OP_S_MOV_B32 && wl_constant(inst, WL_SRC0, &value) &&
		      (uint32_t)value == UINT32_MAX))
			return true;
	}
	return false;
}

static struct wl_summary *summarise(struct wl_arena *arena, const struct wl_code *code)
{
	struct wl_setup_survey survey;
	wl_survey_setup(arena, code, &survey);
	struct wl_resolver resolver = wl_resolver_for(arena, code);
	struct wl_inner_call *calls = WL_NEW(arena, struct wl_inner_call, code->calls_out.count);
	struct wl_summary *summary = WL_NEW(arena, struct wl_summary, 1);
	*summary = (struct wl_summary){ .needs = { .named = survey.named,
						   .clobbered = survey.written },
					.saved = survey.read_on_entry,
					.calls = calls,
					.call_count = code->calls_out.count };
	summary->needs.sets_m0_bound = wl_holds(&survey.written, WL_M0) && sets_m0_bound(code);
	if (wl_holds(&survey.written, WL_MODE))
		summary->needs.mode = mode_on_return(arena, code);
	struct wl_scratch_accesses scratch = wl_find_scratch_accesses(&resolver, &survey);
	for (size_t n = 0; n < scratch.count; n++)
		wl_need_stack(&summary->needs, &scratch.items[n],
			      code->insts[scratch.items[n].inst].classes & WL_BUFFER);
	for (size_t n = 0; n < code->calls_out.count; n++) {
		struct wl_call_out call = code->calls_out.items[n];
		calls[n].function = call.function;
		calls[n].frames[false] = wl_frame_at(&resolver, call.inst, false);
		calls[n].frames[true] = wl_frame_at(&resolver, call.inst, true);
	}
	return summary;
}

static void *make_room_for_summaries(const struct wl_object *object)
{
	size_t count = object->function_count;
	struct shared_summaries *shared = calloc(
		1, sizeof(*shared) + count * (sizeof(*shared->kept) + sizeof(*shared->progress)));
	if (shared)
		shared->progress = (atomic_uint *)(shared->kept + count);
	return shared;
}

static void keep(struct shared_summaries *shared, atomic_uint *progress,
		 const struct wl_summary *summary, bool wave32)
{
	unsigned seen = NOT_ASKED;
	if (summary->call_count > MOST_SHARED_CALLS ||
	    atomic_compare_exchange_strong(progress, &seen, ASKED) || seen != ASKED ||
	    !atomic_compare_exchange_strong(progress, &seen, BEING_KEPT))
		return;
	size_t place = shared->count++;
	struct kept_summary *kept = &shared->kept[place];
	kept->summary = *summary;
	kept->summary.calls =
		memcpy(kept->calls, summary->calls, summary->call_count * sizeof(*kept->calls));
	kept->wave32 = wave32;
	*progress = KEPT + (unsigned)place;
}

const struct wl_summary *wl_summary_of(struct wl_arena *arena, const struct wl_code *caller,
				       const struct wl_function *function)
{
	const struct wl_object *object = caller->object;
	struct shared_summaries *shared =
		function->section == caller->function->section
			? (void *)wl_object_memo(object, WL_MEMO_SUMMARIES, make_room_for_summaries)
			: NULL;
	atomic_uint *progress = shared ? &shared->progress[function - object->functions] : NULL;
	unsigned seen = progress ? *progress : NOT_ASKED;
	if (seen >= KEPT && shared->kept[seen - KEPT].wave32 == caller->wave32)
		return &shared->kept[seen - KEPT].summary;
	const struct wl_summary *summary =
		summarise(arena, wl_follow_excerpt(arena, caller, function->name, function->address,
						   function->size));
	if (progress)
		keep(shared, progress, summary, caller->wave32);
	return summary;
}
