#include "analyzer/load/found.h"

#include <stdlib.h>

#include "analyzer/load/text/assembly.h"

static const char *keep(char **next, const char *text)
{
	const char *copy = text ? *next : NULL;
	if (text)
		*next = mempcpy(*next, text, strlen(text) + 1);
	return copy;
}

struct wl_found *wl_found_new_text(const struct wl_place *place, const struct wl_source_text *text)
{
	const struct wl_load_options *options = &place->walk->options;
	const char *strings[] = { place->path, place->member, options->assembler, text->name };
	size_t size = sizeof(struct wl_found);
	for (size_t i = 0; i < WL_COUNT_OF(strings); i++)
		size += strings[i] ? strlen(strings[i]) + 1 : 0;
	struct wl_found *found = calloc(1, size);
	if (!found)
		return NULL;

	char *next = found->strings;
	found->store = wl_store_share(place->store);
	found->path = keep(&next, place->path);
	found->member = keep(&next, place->member);
	found->assembler = keep(&next, options->assembler);
	found->text = *text;
	found->text.name = keep(&next, text->name);
	if (options->target)
		found->target = *options->target;
	return found;
}

struct wl_found *wl_found_new(const struct wl_place *place, struct wl_bytes image)
{
	struct wl_found *found = wl_found_new_text(place, &(struct wl_source_text){ 0 });
	if (found)
		found->image = image;
	return found;
}

const char *wl_found_path(const struct wl_found *found)
{
	return found->path;
}

size_t wl_found_memory(const struct wl_found *found)
{
	size_t size = found->image.size + found->text.bytes.size;
	return found->store && !found->store->mapped ? size : 0;
}

const char *wl_found_member(const struct wl_found *found)
{
	return found->member;
}

struct wl_object *wl_found_open(struct wl_found *found, struct wl_error *error)
{
	if (found->text.name)
		return wl_assemble(found, error);
	const struct wl_target *target = found->target.processor ? &found->target : NULL;
	return wl_object_open(found->image, found->path, found->member, target, error);
}

void wl_found_free(struct wl_found *found)
{
	if (!found)
		return;
	wl_store_release(found->store);
	free(found);
}
