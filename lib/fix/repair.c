#include "lib/fix/repair.h"

#include <stdlib.h>

struct opening {
	struct wl_draft_version *version;
	struct wl_error *error;
};

static void note_problem(void *context, const char *path, const char *member, const char *message)
{
	struct opening *opening = context;
	(void)path;
	(void)member;
	if (!opening->version->found)
		wl_fail(opening->error, "%s", message);
}

static bool open_first(void *context, struct wl_found *found)
{
	struct opening *opening = context;
	opening->version->found = found;
	if (wl_found_member(found)[0])
		wl_fail(opening->error, WL_NOT_FIXABLE);
	else
		opening->version->object = wl_found_open(found, opening->error);
	return false;
}

bool wl_open_version(const struct wl_repair *repair, struct wl_bytes bytes,
		     struct wl_draft_version *version, struct wl_error *error)
{
	struct opening opening = { version, error };
	struct wl_visitor visitor = { .found = open_first,
				      .problem = note_problem,
				      .context = &opening };
	wl_fail(error, "holds no AMD GPU code");
	wl_scan_buffer(bytes, repair->path, &repair->options->load, &visitor);
	return version->object;
}

void wl_close_version(struct wl_draft_version *version)
{
	wl_object_close(version->object);
	wl_found_free(version->found);
	free(version->bytes);
	*version = (struct wl_draft_version){ 0 };
}

void wl_replace_version(struct wl_draft_version *current, struct wl_draft_version *next)
{
	wl_close_version(current);
	*current = *next;
	*next = (struct wl_draft_version){ 0 };
}

void wl_add_repair_problem(struct wl_repair *repair, const char *member, const char *function,
			   const char *message)
{
	struct wl_lint_problem problem = {
		.path = repair->path,
		.member = wl_arena_printf(repair->arena, "%s", member),
		.function = function ? wl_arena_printf(repair->arena, "%s", function) : NULL,
		.message = wl_arena_printf(repair->arena, "%s", message),
	};
	*WL_APPEND(repair->arena, &repair->problems) = problem;
}
