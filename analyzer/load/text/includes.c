#include "analyzer/load/text/includes.h"

const char *wl_include_path(struct wl_arena *arena, const struct wl_source_text *text,
			    const char *includer, const char *name, size_t index)
{
	const char *files[] = { includer, text->name, "" };
	struct wl_strings directories = text->flags.directories;
	if (name[0] == '/')
		return index == 0 ? name : NULL;
	if (index < WL_COUNT_OF(files))
		return wl_arena_printf(arena, "%.*s%s", wl_directory_length(files[index]),
				       files[index], name);
	if (index - WL_COUNT_OF(files) >= directories.count)
		return NULL;
	const char *directory = directories.items[index - WL_COUNT_OF(files)];
	bool needs_slash = directory[0] && directory[strlen(directory) - 1] != '/';
	return wl_arena_printf(arena, "%s%s%s", directory, needs_slash ? "/" : "", name);
}

struct wl_file wl_find_include(struct wl_arena *arena, const struct wl_source_text *text,
			       const char *includer, const char *name, const char **path)
{
	struct wl_file file = { 0 };
	for (size_t i = 0;
	     !file.exists && (*path = wl_include_path(arena, text, includer, name, i)); i++)
		file = wl_look_up_file(text->files, *path);
	return file;
}
