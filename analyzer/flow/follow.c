/* Settles a function's wave size and kind, then has it traced and its modes applied. */
#include "analyzer/flow/callers.h"
#include "analyzer/flow/contents.h"
#include "analyzer/flow/modes.h"
#include "analyzer/flow/trace.h"

enum {
	EITHER_WAVE_SIZE = WL_CALLED_IN_WAVE32 | WL_CALLED_IN_WAVE64
};

/* wl_callers bits; none where nothing but the code itself can tell. */
static unsigned wave_sizes(const struct wl_object *object, const struct wl_function *function)
{
	const struct wl_processor *processor = object->target.processor;
	if (wl_is(processor, WL_GFX8_9))
		return WL_CALLED_IN_WAVE64;
	if (wl_is(processor, WL_GFX12_5))
		return WL_CALLED_IN_WAVE32;
	if (function->wave_size)
		return wl_own_wave_size(function);
	unsigned common = wl_common_wave_size(object);
	return common ? common : wl_callers_of(object, function) & EITHER_WAVE_SIZE;
}

/* Only wave64 code has a use for the upper half of EXEC. */
static bool names_all_of_exec(const struct wl_code *code)
{
	for (uint32_t i = 0; i < code->inst_count; i++)
		if (code->insts[i].classes & WL_SALU)
			WL_FOR_OPERANDS(operand, &code->insts[i])
				if (!(operand->flags & WL_IMPLICIT) &&
				    wl_overlaps(operand, WL_EXEC_HI, 1))
					return true;
	return false;
}

static bool runs_as_kernel(const struct wl_code *code)
{
	if (code->function->kernel || code->function->is_shader)
		return true;
	if (!(code->classes & WL_END) && !code->function->is_snippet)
		return false;
	for (uint32_t b = 0; b < code->block_count; b++)
		if (wl_is_return(&code->insts[code->blocks[b].end - 1]))
			return false;
	return !(wl_callers_of(code->object, code->function) & WL_CALLED);
}

static void trace(struct wl_arena *arena, struct wl_code *code, const struct wl_code *start,
		  bool wave32)
{
	*code = *start;
	code->wave32 = wave32;
	wl_trace(arena, code);
}

struct wl_code *wl_follow(struct wl_arena *arena, const struct wl_object *object,
			  const struct wl_function *function)
{
	return wl_follow_with(arena, NULL, object, function);
}

struct wl_code *wl_follow_with(struct wl_arena *arena, struct wl_templates *templates,
			       const struct wl_object *object, const struct wl_function *function)
{
	unsigned sizes = wave_sizes(object, function);
	const struct wl_code start = { .object = object,
				       .function = function,
				       .processor = object->target.processor,
				       .templates = templates };
	struct wl_code *code = WL_NEW(arena, struct wl_code, 1);
	trace(arena, code, &start, !(sizes & WL_CALLED_IN_WAVE64));
	if (!sizes && names_all_of_exec(code))
		trace(arena, code, &start, false);
	if (sizes == EITHER_WAVE_SIZE)
		wl_add_gap(arena, code, WL_NONE,
			   "both wave32 and wave64 kernels call it, and only wave64 was checked");
	code->wave_size_guessed = !sizes;
	code->is_kernel = runs_as_kernel(code);
	wl_apply_modes(arena, code);
	code->contents = WL_NEW(arena, struct wl_contents, 1);
	*code->contents = (struct wl_contents){ .arena = arena };
	return code;
}

struct wl_code *wl_follow_excerpt(struct wl_arena *arena, const struct wl_code *like,
				  const char *name, uint64_t address, uint64_t size)
{
	struct wl_function *function = WL_NEW(arena, struct wl_function, 1);
	*function = (struct wl_function){
		.name = name, .section = like->function->section, .address = address, .size = size
	};
	struct wl_code *code = WL_NEW(arena, struct wl_code, 1);
	*code = (struct wl_code){ .object = like->object,
				  .function = function,
				  .processor = like->processor,
				  .templates = like->templates,
				  .wave32 = like->wave32,
				  .wave_size_guessed = like->wave_size_guessed,
				  .is_excerpt = true };
	wl_trace(arena, code);
	wl_apply_modes(arena, code);
	return code;
}
