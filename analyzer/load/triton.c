#include "analyzer/load/triton.h"

#include <stdio.h>
#include <stdlib.h>

#include "analyzer/load/limits.h"
#include "analyzer/load/names.h"
#include "analyzer/load/text/encoding.h"
#include "analyzer/load/text/json_text.h"

size_t wl_triton_stem_length(const char *name)
{
	return wl_stem_length(name, (const char *const[]){ ".hsaco", ".amdgcn", NULL });
}

static char *path_beside(const char *name, const char *suffix)
{
	size_t stem = wl_triton_stem_length(name);
	char *path = NULL;
	return stem && asprintf(&path, "%.*s%s", (int)stem, name, suffix) >= 0 ? path : NULL;
}

char *wl_triton_json_path(const char *name)
{
	return path_beside(name, ".json");
}

char *wl_triton_ir_path(const char *name)
{
	return path_beside(name, ".ttgir");
}

/* Leaves `value` as it is if the key is absent. */
static bool read_number(json_object *root, const char *key, int64_t least, int64_t most,
			int64_t *value, struct wl_error *error)
{
	json_object *number = NULL;
	if (!json_object_object_get_ex(root, key, &number))
		return true;
	*value = json_object_get_int64(number);
	return (json_object_is_type(number, json_type_int) && *value >= least && *value <= most) ||
	       wl_fail(error, "\"%s\" must be a whole number from %d to %d", key, (int)least,
		       (int)most);
}

static bool read_launch(json_object *root, struct wl_given_launch *launch, struct wl_error *error)
{
	int64_t shared = -1;
	int64_t warps = 0;
	int64_t lanes = 0;
	if (!read_number(root, "shared", 0, INT32_MAX, &shared, error) ||
	    !read_number(root, "num_warps", 1, WL_MOST_WORK_ITEMS / 32, &warps, error))
		return false;
	if (shared < 0 && warps == 0)
		return true;
	int64_t stages = 0;
	if (!read_number(root, "warp_size", 32, 64, &lanes, error) ||
	    !read_number(root, "num_stages", 0, INT32_MAX, &stages, error))
		return false;
	if (lanes % 32 || warps * lanes > WL_MOST_WORK_ITEMS)
		return wl_fail(error, "no workgroup has %d waves of %d lanes", (int)warps,
			       (int)lanes);

	json_object *name = json_object_object_get(root, "name");
	if (name && !json_object_is_type(name, json_type_string))
		return wl_fail(error, "\"name\" must be a string");
	char *kernel = name ? strdup(json_object_get_string(name)) : NULL;
	if (name && !kernel)
		return wl_fail(error, "out of memory");

	*launch = (struct wl_given_launch){
		.waves = (uint32_t)warps,
		.has_lds = shared >= 0,
		.lds_bytes = shared >= 0 ? (uint32_t)shared : 0,
		.stages = (uint32_t)stages,
		.kernel = kernel,
	};
	if (warps && lanes)
		memcpy(launch->block, (uint32_t[3]){ (uint32_t)(warps * lanes), 1, 1 },
		       sizeof(launch->block));
	return true;
}

bool wl_read_triton_json(struct wl_bytes text, struct wl_given_launch *launch,
			 struct wl_error *error)
{
	*launch = (struct wl_given_launch){ 0 };
	if (text.size > WL_MAX_LAUNCH_FILE_BYTES)
		return wl_fail(error, "it is over the limit of 16 MiB");
	char *string = wl_string_of_text(text, error);
	json_object *root = NULL;
	bool sound =
		string && wl_parse_json(string, &root, error) && read_launch(root, launch, error);
	json_object_put(root);
	free(string);
	return sound;
}
