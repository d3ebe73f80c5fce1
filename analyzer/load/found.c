#include "analyzer/load/found.h"

#include <stdlib.h>

#include "analyzer/load/state.h"

struct wl_found *wl_found_new(const struct wl_place *place, struct wl_bytes bytes)
{
	const struct wl_load_options *options = &place->walk->options;
	size_t path_size = strlen(place->path) + 1;
	size_t member_size = strlen(place->member) + 1;
	struct wl_found *found = calloc(1, sizeof(*found) + path_size + member_size);
	if (!found)
		return NULL;

	found->store = wl_store_share(place->store);
	found->bytes = bytes;
	if (options->target)
		found->target = *options->target;
	memcpy(found->path, place->path, path_size);
	found->member = memcpy(found->path + path_size, place->member, member_size);
	return found;
}

const char *wl_found_path(const struct wl_found *found)
{
	return found->path;
}

size_t wl_found_memory(const struct wl_found *found)
{
	return found->store && !found->store->mapped ? found->bytes.size : 0;
}

const char *wl_found_member(const struct wl_found *found)
{
	return found->member;
}

struct wl_object *wl_found_open(struct wl_found *found, struct wl_error *error)
{
	const struct wl_target *target = found->target.processor ? &found->target : NULL;
	return wl_object_open_as(found->bytes, found->path, found->member, target, error);
}

void wl_found_free(struct wl_found *found)
{
	if (!found)
		return;
	wl_store_release(found->store);
	free(found);
}
