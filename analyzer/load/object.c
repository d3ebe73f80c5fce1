#include "analyzer/load/object.h"

static int compare_to_function(const void *position, const void *item)
{
	const struct wl_function *function = item;
	struct wl_position start = { function->section->index, function->address };
	return wl_compare_positions(position, &start);
}

const struct wl_function *wl_function_at(const struct wl_object *object,
					 const struct wl_section *section, uint64_t address)
{
	struct wl_position position = { section->index, address };
	if (object->function_count == 0)
		return NULL;
	return bsearch(&position, object->functions, object->function_count,
		       sizeof(*object->functions), compare_to_function);
}

const struct wl_function *wl_function_before(const struct wl_object *object,
					     const struct wl_section *section, uint64_t address)
{
	struct wl_position position = { section->index, address };
	size_t low = 0;
	for (size_t high = object->function_count; low < high;) {
		size_t middle = low + (high - low) / 2;
		if (compare_to_function(&position, &object->functions[middle]) >= 0)
			low = middle + 1;
		else
			high = middle;
	}
	const struct wl_function *function = low ? &object->functions[low - 1] : NULL;
	return function && function->section == section ? function : NULL;
}

const struct wl_relocation *wl_open_relocation_at(const struct wl_object *object,
						  struct wl_position place)
{
	if (object->open_relocation_count == 0)
		return NULL;
	return bsearch(&place, object->open_relocations, object->open_relocation_count,
		       sizeof(struct wl_relocation), wl_compare_positions);
}

bool wl_is_relocated(const struct wl_object *object, const struct wl_section *section,
		     uint64_t address)
{
	return wl_open_relocation_at(object, (struct wl_position){ section->index, address });
}
