#include "hazards/setup/callees.h"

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

static const struct wl_needs *needs_of(struct finder *finder, const struct wl_function *function);

static struct wl_needs *find_needs(struct finder *finder, const struct wl_summary *own)
{
	struct wl_needs *needs = WL_NEW(finder->arena, struct wl_needs, 1);
	*needs = own->needs;
	for (size_t n = 0; n < own->call_count; n++) {
		const struct wl_needs *inner = needs_of(finder, own->calls[n].function);
		if (!inner)
			continue;
		wl_include_all(&needs->named, &inner->named);
		wl_include_all(&needs->clobbered, &inner->clobbered);
		needs->sets_m0_bound |= inner->sets_m0_bound;
		struct wl_scratch_access frame =
			own->calls[n].frames[inner->stack_counts_whole_wave];
		frame.bytes = inner->stack_bytes;
		if (frame.bytes)
			wl_need_stack(needs, &frame, inner->stack_counts_whole_wave);
	}
	for (unsigned word = 0; word < WL_REGISTER_WORDS; word++)
		needs->clobbered.words[word] &= ~own->saved.words[word];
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
	return finder->known[n].needs =
		       find_needs(finder, wl_summary_of(finder->arena, finder->caller, function));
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
