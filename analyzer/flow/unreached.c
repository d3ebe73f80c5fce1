#include "analyzer/flow/unreached.h"

#include "analyzer/load/labels.h"
#include "analyzer/load/unnamed.h"

/* Code that joins the function again is given up after so many tries in one stretch. */
enum {
	MOST_FAILURES = 8
};

struct finder {
	struct wl_arena *arena;
	const struct wl_code *code;
	struct wl_unreached found;
};

static uint64_t end_of(const struct wl_code *code, uint32_t inst)
{
	return wl_address(code, &code->insts[inst]) + code->insts[inst].size;
}

static uint64_t bytes_between(const struct wl_code *code, uint64_t begin, uint64_t end)
{
	/* After a branch into the middle of an instruction, two blocks overlap. */
	if (begin >= end)
		return 0;
	const struct wl_section *section = code->function->section;
	return wl_bytes_without_padding(
		(struct wl_bytes){ section->code.data + (begin - section->address), end - begin });
}

static void search_stretch(struct finder *finder, uint64_t begin, uint64_t end)
{
	const struct wl_code *code = finder->code;
	if (!bytes_between(code, begin, end))
		return;
	unsigned failures = 0;
	for (const struct wl_label *label =
		     wl_label_from(code->object, code->function->section, begin);
	     label->name && label->address < end && failures < MOST_FAILURES; label++) {
		if (label->address < begin)
			continue;
		struct wl_code *own = wl_follow_excerpt(finder->arena, code, label->name,
							label->address, end - label->address);
		if (!own->inst_count || own->was_cut || own->classes & WL_UNKNOWN) {
			failures++;
			continue;
		}
		/* Nothing is known to call it, so nothing is known to be in flight as it starts. */
		own->is_kernel = true;
		*WL_APPEND(finder->arena, &finder->found.functions) = own;
		finder->found.bytes += bytes_between(code, begin, label->address);
		for (uint32_t b = 1; b < own->block_count; b++)
			search_stretch(finder, end_of(own, own->blocks[b].first - 1),
				       wl_address(own, &own->insts[own->blocks[b].first]));
		begin = end_of(own, own->inst_count - 1);
	}
	finder->found.bytes += bytes_between(code, begin, end);
}

struct wl_unreached wl_find_unreached(struct wl_arena *arena, struct wl_code *code)
{
	struct finder finder = { .arena = arena, .code = code };
	uint64_t covered = code->function->address;
	uint64_t end = covered + code->function->size;
	for (uint32_t b = 0; b < code->block_count && covered < end; b++) {
		uint64_t first = wl_address(code, &code->insts[code->blocks[b].first]);
		if (first > covered)
			search_stretch(&finder, covered, first < end ? first : end);
		if (end_of(code, code->blocks[b].end - 1) > covered)
			covered = end_of(code, code->blocks[b].end - 1);
	}
	if (covered < end)
		search_stretch(&finder, covered, end);
	if (code->blind_jump != WL_NONE && (finder.found.bytes || finder.found.functions.count))
		wl_add_gap(arena, code, code->blind_jump,
			   "its target cannot be worked out, and may be code that nothing else "
			   "reaches");
	return finder.found;
}
