#include "analyzer/load/text/assembly.h"

#include <stdlib.h>

struct comment_mark {
	struct wl_line_start start; /* without a line */
	const struct wl_comment *listed;
};

struct indexer {
	struct wl_assembly *assembly;
	const struct wl_object_state *state;
	WL_LIST(struct wl_line_start) lines;
	WL_LIST(struct comment_mark) comments;
};

static int compare_marks(const void *left, const void *right)
{
	const struct wl_line_start *a = left;
	const struct wl_line_start *b = right;
	int order = wl_compare_positions(a, b);
	return order ? order : (a->order > b->order) - (a->order < b->order);
}

/* LLVM writes local symbols in the order in which it met them. */
static void read_mark(struct indexer *indexer, size_t index)
{
	struct wl_arena *arena = &indexer->assembly->arena;
	const struct wl_listing *listing = &indexer->assembly->listing;
	struct wl_elf_symbol symbol = wl_elf_symbol(&indexer->state->symbols, index);
	const struct wl_load_region *region = wl_region_of(indexer->state, &symbol);
	if (!region || !region->executable || !wl_has_prefix(symbol.name, WL_MARK_PREFIX))
		return;

	const char *id = symbol.name + strlen(WL_MARK_PREFIX);
	size_t number = id[0] ? strtoul(id + 1, NULL, 10) : 0;
	struct wl_line_start start = { { region->section.index, symbol.value }, index, NULL };
	if (id[0] == WL_LINE_MARK && number < listing->lines.count) {
		start.line = &listing->lines.items[number].source;
		*WL_APPEND(arena, &indexer->lines) = start;
	} else if (id[0] == WL_COMMENT_MARK && number < listing->comments.count) {
		*WL_APPEND(arena, &indexer->comments) =
			(struct comment_mark){ start, &listing->comments.items[number] };
	}
}

static void place_comments(const struct indexer *indexer)
{
	struct wl_assembly *assembly = indexer->assembly;
	size_t count = indexer->comments.count;
	struct wl_comment *comments = WL_NEW(&assembly->arena, struct wl_comment, count);
	struct wl_position *positions = WL_NEW(&assembly->arena, struct wl_position, count);

	for (size_t i = 0; i < count; i++) {
		const struct comment_mark *mark = &indexer->comments.items[i];
		struct wl_comment *comment = &comments[i];
		positions[i] = mark->start.at;
		*comment = *mark->listed;
		comment->address = positions[i].address;
	}
	assembly->comments = comments;
	assembly->comment_positions = positions;
	assembly->comment_count = count;
}

static bool index_marks(void *context, struct wl_error *error)
{
	struct indexer *indexer = context;
	(void)error;
	for (size_t i = 1; i < indexer->state->symbols.count; i++)
		read_mark(indexer, i);
	WL_SORT(&indexer->lines, compare_marks);
	WL_SORT(&indexer->comments, compare_marks);
	indexer->assembly->lines = indexer->lines.items;
	indexer->assembly->line_count = indexer->lines.count;
	place_comments(indexer);
	return true;
}

bool wl_index_marks(struct wl_assembly *assembly, const struct wl_object_state *state,
		    struct wl_error *error)
{
	struct indexer indexer = { .assembly = assembly, .state = state };
	return wl_arena_run(&assembly->arena, index_marks, &indexer, error);
}

void wl_assembly_free(struct wl_assembly *assembly)
{
	if (!assembly)
		return;
	wl_store_release(assembly->image);
	wl_arena_free(&assembly->arena);
	free(assembly);
}
