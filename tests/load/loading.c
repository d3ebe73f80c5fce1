#include "tests/load/loading.h"

#include "tests/support/test.h"

static bool open_found(void *context, struct wl_found *found)
{
	struct loaded *loaded = context;
	assert_null(loaded->found);
	loaded->found = found;
	loaded->object = wl_found_open(found, &loaded->error);
	return true;
}

static void keep_problem(void *context, const char *path, const char *member, const char *message)
{
	(void)path, (void)member;
	wl_fail(&((struct loaded *)context)->error, "%s", message);
}

struct loaded load_path(const char *path)
{
	struct loaded loaded = { 0 };
	wl_scan_path(path, NULL,
		     &(struct wl_visitor){
			     .found = open_found, .problem = keep_problem, .context = &loaded });
	assert_string_equal(loaded.error.message, "");
	return loaded;
}

struct loaded try_load(struct wl_bytes bytes, const char *name, const char *target)
{
	struct loaded loaded = { 0 };
	struct wl_target parsed;
	struct wl_load_options options = { .target = target ? &parsed : NULL };
	assert_true(!target || wl_parse_target(target, &parsed, &loaded.error));
	wl_scan_buffer(bytes, name, &options,
		       &(struct wl_visitor){
			       .found = open_found, .problem = keep_problem, .context = &loaded });
	return loaded;
}

void unload(struct loaded *loaded)
{
	wl_object_close(loaded->object);
	wl_found_free(loaded->found);
}

const struct wl_function *function_named(const struct wl_object *object, const char *name)
{
	for (size_t i = 0; i < object->function_count; i++)
		if (strcmp(object->functions[i].name, name) == 0)
			return &object->functions[i];
	fail_msg("no function is named %s", name);
	return object->functions;
}
