#include "analyzer/flow/callers.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "analyzer/flow/trace.h"
#include "analyzer/load/memo.h"

static void *survey_wave_sizes(const struct wl_object *object)
{
	unsigned *sizes = calloc(1, sizeof(*sizes));
	for (size_t n = 0; sizes && n < object->function_count; n++)
		*sizes |= wl_own_wave_size(&object->functions[n]);
	return sizes;
}

unsigned wl_common_wave_size(const struct wl_object *object)
{
	const unsigned *sizes = wl_object_memo(object, WL_MEMO_WAVE_SIZES, survey_wave_sizes);
	return sizes && *sizes != (WL_CALLED_IN_WAVE32 | WL_CALLED_IN_WAVE64) ? *sizes : 0;
}

struct survey {
	const struct wl_object *object;
	struct wl_arena arena;
	uint8_t *callers;
	uint32_t *pending; /* a function is added once, and again for each bit that it gains */
	size_t pending_count;
};

static bool pass_to_callees(void *context, struct wl_error *error)
{
	(void)error;
	struct survey *survey = context;
	const struct wl_object *object = survey->object;
	uint32_t caller = survey->pending[--survey->pending_count];
	struct wl_code code = { .object = object,
				.function = &object->functions[caller],
				.processor = object->target.processor };
	wl_trace(&survey->arena, &code);

	unsigned passed = WL_CALLED | wl_own_wave_size(code.function) | survey->callers[caller];
	for (size_t n = 0; n < code.calls_out.count; n++) {
		size_t callee = (size_t)(code.calls_out.items[n].function - object->functions);
		if (passed & ~survey->callers[callee])
			survey->pending[survey->pending_count++] = (uint32_t)callee;
		survey->callers[callee] |= (uint8_t)passed;
	}
	return true;
}

static void *survey_calls(const struct wl_object *object)
{
	struct survey survey = { .object = object,
				 .callers = calloc(object->function_count, 1),
				 .pending = calloc(object->function_count, 4 * sizeof(uint32_t)) };
	bool complete = survey.callers && survey.pending;
	for (uint32_t n = 0; complete && n < object->function_count; n++)
		survey.pending[survey.pending_count++] = n;
	struct wl_error error;
	while (complete && survey.pending_count) {
		complete = wl_arena_run(&survey.arena, pass_to_callees, &survey, &error);
		wl_arena_reset(&survey.arena);
	}
	wl_arena_free(&survey.arena);
	free(survey.pending);
	if (complete)
		return survey.callers;
	free(survey.callers);
	return NULL;
}

unsigned wl_callers_of(const struct wl_object *object, const struct wl_function *function)
{
	if (object->function_count == 1)
		return 0;
	const uint8_t *callers = wl_object_memo(object, WL_MEMO_CALLERS, survey_calls);
	/* Without memory to tell, claim both sizes: the function is then reported unchecked. */
	return callers ? callers[function - object->functions]
		       : WL_CALLED | WL_CALLED_IN_WAVE32 | WL_CALLED_IN_WAVE64;
}

/* Threads that race to fill one in write the same. */
struct shared_endings {
	_Atomic uint32_t offsets[WL_MOST_ENDINGS];
	atomic_uint count; /* plus 1, once it is known */
};

static void *make_room_for_endings(const struct wl_object *object)
{
	return calloc(object->function_count, sizeof(struct shared_endings));
}

static struct wl_endings find_endings(struct wl_arena *arena, const struct wl_object *object,
				      const struct wl_function *function)
{
	struct wl_code code = { .object = object,
				.function = function,
				.processor = object->target.processor,
				.is_excerpt = true };
	wl_trace(arena, &code);
	struct wl_endings endings = { 0 };
	for (uint32_t b = code.block_count; b-- && endings.count < WL_MOST_ENDINGS;) {
		const struct wl_inst *last = &code.insts[code.blocks[b].end - 1];
		const struct wl_inst *first = last;
		if (!wl_is_return(last))
			continue;
		/* The way to a return does not come through the jump before it. */
		while (first != code.insts &&
		       last->bytes + last->size - first[-1].bytes <= WL_EXCERPT_BYTES &&
		       wl_falls_through(first - 1))
			first--;
		endings.offsets[endings.count++] =
			(uint32_t)(wl_address(&code, first) - function->address);
	}
	return endings;
}

struct wl_endings wl_endings_of(struct wl_arena *arena, const struct wl_object *object,
				const struct wl_function *function)
{
	struct shared_endings *all =
		(void *)wl_object_memo(object, WL_MEMO_ENDINGS, make_room_for_endings);
	struct shared_endings *shared = all ? &all[function - object->functions] : NULL;
	struct wl_endings endings = { .count = shared ? shared->count : 0 };
	if (endings.count--) {
		for (unsigned n = 0; n < endings.count; n++)
			endings.offsets[n] = shared->offsets[n];
		return endings;
	}
	endings = find_endings(arena, object, function);
	for (unsigned n = 0; shared && n < endings.count; n++)
		shared->offsets[n] = endings.offsets[n];
	if (shared)
		shared->count = endings.count + 1;
	return endings;
}
