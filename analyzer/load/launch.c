#include "analyzer/load/launch.h"

#include "analyzer/load/metadata.h"

static void take_size(struct wl_stated_launch *launch, const uint32_t size[3],
		      enum wl_launch_source source)
{
	double work_items = (double)size[0] * size[1] * size[2];
	if (launch->size_from || work_items < 1 || work_items > launch->max_size)
		return;
	memcpy(launch->size, size, sizeof(launch->size));
	launch->max_size = (uint32_t)work_items;
	launch->size_from = launch->max_size_from = source;
}

static void take_given(struct wl_stated_launch *launch, const struct wl_function *function,
		       const struct wl_given_launch *given, enum wl_launch_source source)
{
	if (given->kernel && strcmp(given->kernel, function->name) != 0)
		return;
	if (given->block[0])
		take_size(launch, given->block, source);
	else
		take_size(launch, (uint32_t[3]){ given->waves * function->wave_size, 1, 1 },
			  source);
	if (given->has_lds && !launch->added_lds_from) {
		launch->added_lds = given->lds_bytes;
		launch->added_lds_from = source;
	}
}

struct wl_stated_launch wl_launch_stated(const struct wl_object *object,
					 const struct wl_function *function)
{
	const struct wl_kernel *kernel = function->kernel;
	const struct wl_metadata *metadata = kernel ? wl_metadata_of(object, function) : NULL;
	struct wl_stated_launch launch = {
		.max_size = WL_MOST_WORK_ITEMS,
		.static_lds = kernel ? kernel->lds_bytes : 0,
		.takes_dynamic_lds = metadata && metadata->takes_dynamic_lds,
	};
	if (metadata) {
		uint32_t bounds = metadata->max_workgroup_size;
		take_size(&launch, metadata->required_workgroup_size, WL_LAUNCH_BY_METADATA);
		if (!launch.size_from && bounds && bounds < launch.max_size) {
			launch.max_size = bounds;
			launch.max_size_from = WL_LAUNCH_BY_METADATA;
		}
	}
	take_given(&launch, function, &object->launch_file, WL_LAUNCH_BY_TRITON);
	take_given(&launch, function, &object->launch_option, WL_LAUNCH_BY_OPTION);
	return launch;
}

uint32_t wl_launch_lds_bytes(const struct wl_stated_launch *launch)
{
	uint32_t sum = 0;
	return __builtin_add_overflow(launch->static_lds, launch->added_lds, &sum) ? UINT32_MAX
										   : sum;
}

const char *wl_launch_source_name(enum wl_launch_source source)
{
	static const char *const names[] = {
		[WL_LAUNCH_UNSTATED] = "the hardware's limit",
		[WL_LAUNCH_BY_METADATA] = "the kernel's metadata",
		[WL_LAUNCH_BY_TRITON] = "Triton's JSON",
		[WL_LAUNCH_BY_OPTION] = "the command line",
	};
	return names[source];
}
