#include "analyzer/load/labels.h"

#include <stdlib.h>

#include "analyzer/load/limits.h"
#include "analyzer/load/memo.h"
#include "analyzer/load/slices.h"
#include "analyzer/load/state.h"

struct ranked_label {
	struct wl_position at;
	const char *name;
	uint64_t rank; /* the lowest names the place: a global before a local, then the first */
};

struct labels {
	size_t count;
	struct wl_label items[];
};

static int by_place(const void *left, const void *right)
{
	const struct ranked_label *a = left;
	const struct ranked_label *b = right;
	int order = wl_compare_positions(a, b);
	return order ? order : (a->rank > b->rank) - (a->rank < b->rank);
}

static size_t list_labels(const struct wl_object_state *state, struct ranked_label *labels)
{
	size_t count = 0;
	for (size_t i = 1; i < state->symbols.count; i++) {
		struct wl_elf_symbol symbol = wl_elf_symbol(&state->symbols, i);
		const struct wl_load_region *region = wl_region_of(state, &symbol);
		if (region && region->executable &&
		    (symbol.type == STT_NOTYPE || symbol.type == STT_FUNC) && *symbol.name &&
		    !wl_has_prefix(symbol.name, WL_MARK_PREFIX) &&
		    strnlen(symbol.name, WL_MAX_NAME_BYTES) < WL_MAX_NAME_BYTES)
			labels[count++] =
				(struct ranked_label){ { region->section.index, symbol.value },
						       symbol.name,
						       (uint64_t)!symbol.global << 32 | i };
	}
	for (uint32_t section = 0; section < state->region_count; section++)
		labels[count++] = (struct ranked_label){ .at = { section, UINT64_MAX } };
	return count;
}

static void *read_labels(const struct wl_object *object)
{
	size_t most = object->state->symbols.count + object->state->region_count;
	struct ranked_label *ranked = calloc(most, sizeof(*ranked));
	struct labels *labels =
		ranked ? calloc(1, sizeof(*labels) + most * sizeof(*labels->items)) : NULL;
	if (labels) {
		size_t count = list_labels(object->state, ranked);
		qsort(ranked, count, sizeof(*ranked), by_place);
		for (size_t i = 0; i < count; i++)
			if (!i || wl_compare_positions(&ranked[i - 1], &ranked[i]))
				labels->items[labels->count++] =
					(struct wl_label){ ranked[i].at.section,
							   ranked[i].at.address, ranked[i].name };
	}
	free(ranked);
	return labels;
}

const struct wl_label *wl_label_from(const struct wl_object *object,
				     const struct wl_section *section, uint64_t address)
{
	static const struct wl_label none;
	const struct labels *labels = wl_object_memo(object, WL_MEMO_LABELS, read_labels);
	if (!labels)
		return &none;
	return &labels->items[wl_count_before(labels->items, labels->count, sizeof(*labels->items),
					      (struct wl_position){ section->index, address })];
}
