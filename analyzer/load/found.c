#include "analyzer/load/found.h"

#include <stdlib.h>

#include "analyzer/load/store.h"
#include "analyzer/load/text/assemble.h"

struct wl_found {
	struct wl_store *store;
	struct wl_bytes image;	    /* empty for assembly */
	struct wl_source_text text; /* without a name for a binary */
	struct wl_target target;    /* the user's */
	struct wl_load_options options;
	struct wl_given_launch launch_file;
	struct wl_tiling tiling;
	const char *path, *member;
	char strings[];
};

struct wl_found *wl_found_new(const struct wl_found_parts *parts,
			      const struct wl_load_options *options)
{
	const char *strings[] = { parts->path, parts->member, options->assembler,
				  parts->text ? parts->text->name : NULL,
				  parts->launch_file.kernel };
	size_t size = sizeof(struct wl_found);
	for (size_t i = 0; i < WL_COUNT_OF(strings); i++)
		size += strings[i] ? strlen(strings[i]) + 1 : 0;
	struct wl_found *found = malloc(size);
	if (!found)
		return NULL;

	*found = (struct wl_found){
		.store = wl_store_share(parts->store),
		.image = parts->image,
		.options = *options,
		.launch_file = parts->launch_file,
		.tiling = parts->tiling,
	};
	if (parts->text)
		found->text = *parts->text;
	wl_members_share(found->text.files.archive);
	if (options->target) {
		found->target = *options->target;
		found->options.target = &found->target;
	}

	const char **copies[] = { &found->path, &found->member, &found->options.assembler,
				  &found->text.name, &found->launch_file.kernel };
	char *next = found->strings;
	for (size_t i = 0; i < WL_COUNT_OF(strings); i++) {
		if (strings[i]) {
			*copies[i] = next;
			next = mempcpy(next, strings[i], strlen(strings[i]) + 1);
		}
	}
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

bool wl_found_target(const struct wl_found *found, struct wl_target *target)
{
	return wl_read_own_target(found->image, target);
}

struct wl_object *wl_found_open(struct wl_found *found, struct wl_error *error)
{
	struct wl_object *object =
		found->text.name ? wl_assemble(&found->text, found->path, found->member,
					       &found->options, error)
				 : wl_object_open(found->image, found->path, found->member,
						  found->options.target, error);
	if (object) {
		object->launch_file = found->launch_file;
		object->tiling = found->tiling;
		object->launch_option = found->options.launch;
	}
	return object;
}

void wl_found_free(struct wl_found *found)
{
	if (!found)
		return;
	wl_members_release(found->text.files.archive);
	wl_store_release(found->store);
	free(found);
}
