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
