#include "cli/extract.h"

#include <ctype.h>

#include "cli/overwrite.h"

enum {
	MAX_NAME_PART = 100
};

bool wl_extraction_start(struct wl_extraction *extraction, const struct wl_arguments *arguments,
			 const char *directory)
{
	*extraction = (struct wl_extraction){ .arguments = arguments, .directory = directory };
	return wl_make_directory(directory);
}

/* Only characters that need no quoting in any shell or file system. */
static void put_name_part(struct wl_text *text, const char *name)
{
	for (size_t i = 0; name[i] && i < MAX_NAME_PART; i++) {
		bool plain = isalnum((uint8_t)name[i]) || strchr(".+-", name[i]);
		wl_put_bytes(text, plain ? &name[i] : "_", 1);
	}
}

const char *wl_extract(void *context, const struct wl_object *object)
{
	struct wl_extraction *extraction = context;
	if (extraction->failed)
		return NULL;
	/* The number comes first: it makes the name unique, and keeps it from being an option. */
	struct wl_text *path = &extraction->path;
	bool has_slash = extraction->directory[strlen(extraction->directory) - 1] == '/';
	path->size = 0;
	wl_printf(path, "%s%s%04zu-", extraction->directory, has_slash ? "" : "/",
		  ++extraction->count);
	put_name_part(path, basename(object->path));
	wl_put_char(path, '-');
	char target[WL_TARGET_NAME_SIZE];
	put_name_part(path, wl_target_name(&object->target, target));
	wl_put(path, object->relocatable ? ".o" : ".co");

	const char *file = wl_text_string(path);
	if (path->failed)
		wl_out_of_memory();
	if (wl_is_among_inputs(extraction->arguments, file))
		wl_complain("--extract would replace the input %s", file);
	else if (wl_write_file(file, object->image.data, object->image.size))
		return file;
	extraction->failed = true;
	return NULL;
}

void wl_extraction_free(struct wl_extraction *extraction)
{
	wl_text_free(&extraction->path);
}
