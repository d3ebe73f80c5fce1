#include "analyzer/load/source.h"

#include "analyzer/load/debug.h"
#include "analyzer/load/names.h"
#include "analyzer/load/text/assembly.h"

size_t wl_source_lines(const struct wl_object *object, const struct wl_section *section,
		       uint64_t address, struct wl_source_line *lines, size_t capacity)
{
	const struct wl_assembly *assembly = object->assembly;
	if (!assembly)
		return wl_debug_lines(object->state,
				      (struct wl_position){ section->index, address }, lines,
				      capacity);

	size_t before =
		wl_count_before(assembly->lines, assembly->line_count, sizeof(*assembly->lines),
				(struct wl_position){ section->index, address + 1 });
	if (!capacity || !before || assembly->lines[before - 1].at.section != section->index)
		return 0;
	lines[0] = *assembly->lines[before - 1].line;
	return 1;
}

size_t wl_authors_lines(const struct wl_object *object, const struct wl_section *section,
			uint64_t address, struct wl_source_line *lines, size_t capacity)
{
	size_t count = wl_source_lines(object, section, address, lines, capacity);
	if (!count || !object->assembly ||
	    !wl_stem_length(lines[0].file, (const char *const[]){ ".amdgcn", NULL }))
		return count;
	size_t compiled = wl_debug_lines(
		object->state, (struct wl_position){ section->index, address }, lines, capacity);
	return compiled ? compiled : count;
}

static size_t comments_before(const struct wl_assembly *assembly, const struct wl_section *section,
			      uint64_t address)
{
	return wl_count_before(assembly->comment_positions, assembly->comment_count,
			       sizeof(struct wl_position),
			       (struct wl_position){ section->index, address });
}

const struct wl_comment *wl_comments_of(const struct wl_object *object,
					const struct wl_function *function, size_t *count)
{
	const struct wl_assembly *assembly = object->assembly;
	*count = 0;
	if (!assembly || assembly->comment_count == 0)
		return NULL;
	size_t first = comments_before(assembly, function->section, function->address);
	*count = comments_before(assembly, function->section, function->address + function->size) -
		 first;
	return assembly->comments + first;
}
