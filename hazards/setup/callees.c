#include "hazards/setup/callees.h"

#include "hazards/setup/scratch.h"
#include "hazards/setup/survey.h"

/* These keep the time linear in the size of an object. */
enum {
	MOST_CALLEES = 32,
	SPARE_BYTES = 1 << 14,
};

struct finder {
	struct wl_arena *arena;
	const struct wl_code *caller;
	struct {
		const struct wl_function *function;
		const struct wl_needs *needs; /* null while they are being found */
	} known[MOST_CALLEES];
	unsigned count;
	uint64_t bytes_left;
};

static void need_stack(struct wl_needs *needs, const struct wl_scratch_access *access,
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

static const struct wl_needs *needs_of(struct finder *finder, const struct wl_function *function);

static struct wl_needs *find_needs(struct finder *finder, const struct wl_code *code)
{
	struct wl_setup_survey survey;
	wl_survey_setup(finder->arena, code, &survey);
	struct wl_resolver resolver = wl_resolver_for(finder->arena, code);
	struct wl_needs *needs = WL_NEW(finder->arena, struct wl_needs, 1);
	*needs = (struct wl_needs){ .named = survey.named, .clobbered = survey.written };
	if (wl_holds(&survey.written, WL_MODE))
		needs->mode = mode_on_return(finder->arena, code);
	struct wl_scratch_accesses scratch = wl_find_scratch_accesses(&resolver, &survey);
	for (size_t n = 0; n < scratch.count; n++)
		need_stack(needs, &scratch.items[n],
			   code->insts[scratch.items[n].inst].classes & WL_BUFFER);
	for (size_t n = 0; n < code->calls_out.count; n++) {
		const struct wl_needs *inner = needs_of(finder, code->calls_out.items[n].function);
		if (!inner)
			continue;
		wl_include_all(&needs->named, &inner->named);
		wl_include_all(&needs->clobbered, &inner->clobbered);
		struct wl_scratch_access frame = wl_frame_at(
			&resolver, code->calls_out.items[n].inst, inner->stack_counts_whole_wave);
		frame.bytes = inner->stack_bytes;
		if (frame.bytes)
			need_stack(needs, &frame, inner->stack_counts_whole_wave);
	}
	for (unsigned word = 0; word < WL_REGISTER_WORDS; word++)
		needs->clobbered.words[word] &= ~survey.read_on_entry.words[word];
	return needs;
}

static const struct wl_needs *needs_of(struct finder *finder, const struct wl_function *function)
{
	for (unsigned n = 0; n < finder->count; n++)
		if (finder->known[n].function == function)
			return finder->known[n].needs;
	if (finder->count == MOST_CALLEES || function->size > finder->bytes_left)
		return NULL;
	finder->bytes_left -= function->size;
	unsigned n = finder->count++;
	finder->known[n].function = function;
	finder->known[n].needs = NULL;
	return finder->known[n].needs = find_needs(
		       finder, wl_follow_excerpt(finder->arena, finder->caller, function->name,
						 function->address, function->size));
}

const struct wl_needs *const *wl_needs_of_callees(struct wl_arena *arena,
						  const struct wl_code *code)
{
	if (!code->calls_out.count)
		return NULL;
	struct finder finder = { .arena = arena,
				 .caller = code,
				 .bytes_left = code->function->size + SPARE_BYTES };
	const struct wl_needs **all = WL_NEW(arena, const struct wl_needs *, code->calls_out.count);
	for (size_t n = 0; n < code->calls_out.count; n++)
		all[n] = needs_of(&finder, code->calls_out.items[n].function);
	return all;
}
