#include "drm/kernarg.h"

#include "analyzer/load/slices.h"

#define HIDDEN "hidden_"

enum source {
	FROM_NOTHING, /* stays zero */
	FROM_GRID,
	FROM_BLOCK,
	FROM_DIMENSIONS,
	FROM_DYNAMIC_LDS,
	FROM_QUEUE,
};

static const struct hidden {
	const char *name;
	enum source source;
	unsigned axis;
	const char *service; /* that a runtime would point it at */
} hidden_arguments[] = {
	{ "block_count_x", .source = FROM_GRID, .axis = 0 },
	{ "block_count_y", .source = FROM_GRID, .axis = 1 },
	{ "block_count_z", .source = FROM_GRID, .axis = 2 },
	{ "group_size_x", .source = FROM_BLOCK, .axis = 0 },
	{ "group_size_y", .source = FROM_BLOCK, .axis = 1 },
	{ "group_size_z", .source = FROM_BLOCK, .axis = 2 },
	{ "grid_dims", .source = FROM_DIMENSIONS },
	{ "dynamic_lds_size", .source = FROM_DYNAMIC_LDS },
	{ "queue_ptr", .source = FROM_QUEUE },
	/* A grid is of whole workgroups, and starts at 0. */
	{ "remainder_x", .source = FROM_NOTHING },
	{ "remainder_y", .source = FROM_NOTHING },
	{ "remainder_z", .source = FROM_NOTHING },
	{ "global_offset_x", .source = FROM_NOTHING },
	{ "global_offset_y", .source = FROM_NOTHING },
	{ "global_offset_z", .source = FROM_NOTHING },
	{ "none", .source = FROM_NOTHING },
	/* From gfx9 the apertures are read from registers. */
	{ "private_base", .source = FROM_NOTHING },
	{ "shared_base", .source = FROM_NOTHING },
	{ "printf_buffer", .service = "printf" },
	{ "hostcall_buffer", .service = "host calls (printf, assert or malloc)" },
	{ "heap_v1", .service = "a device heap" },
	{ "multigrid_sync_arg", .service = "grid-wide synchronisation" },
	{ "default_queue", .service = "enqueueing from the device" },
	{ "completion_action", .service = "enqueueing from the device" },
};

bool wl_is_hidden(const struct wl_argument *argument)
{
	return !strncmp(argument->value_kind, HIDDEN, strlen(HIDDEN));
}

/* Null for an ordinary argument. */
static const struct hidden *find_hidden(const struct wl_argument *argument)
{
	static const struct hidden unknown = { .service = "a hidden argument of an unknown kind" };
	if (!wl_is_hidden(argument))
		return NULL;
	for (size_t i = 0; i < WL_COUNT_OF(hidden_arguments); i++)
		if (!strcmp(argument->value_kind + strlen(HIDDEN), hidden_arguments[i].name))
			return &hidden_arguments[i];
	return &unknown;
}

const char *wl_needed_service(const struct wl_call_plan *plan)
{
	for (size_t i = 0; plan->metadata && i < plan->metadata->argument_count; i++) {
		const struct hidden *hidden = find_hidden(&plan->metadata->arguments[i]);
		if (hidden && hidden->service)
			return hidden->service;
	}
	for (size_t i = 0; i < plan->object->function_count; i++)
		if (!strcmp(plan->object->functions[i].name, "amdgcn.device.init"))
			return "global constructors to be run first";
	return NULL;
}

static uint64_t hidden_value(const struct wl_call_plan *plan, const struct hidden *hidden,
			     uint64_t queue)
{
	switch (hidden->source) {
	case FROM_GRID:
		return plan->call->grid[hidden->axis];
	case FROM_BLOCK:
		return plan->call->block[hidden->axis];
	case FROM_DIMENSIONS:
		return plan->call->dimensions;
	case FROM_DYNAMIC_LDS:
		return plan->lds_bytes - plan->function->kernel->lds_bytes;
	case FROM_QUEUE:
		return queue;
	default:
		return 0;
	}
}

void wl_write_kernarg(const struct wl_call_plan *plan, const struct wl_memory *buffers,
		      uint64_t queue, uint8_t *kernarg)
{
	for (size_t i = 0; i < plan->call->value_count; i++) {
		const struct wl_call_value *value = &plan->call->values[i];
		if (value->kind == WL_VALUE_BUFFER)
			wl_store_le(kernarg + value->offset, buffers[i].address, sizeof(uint64_t));
		else if (value->kind == WL_VALUE_LDS)
			wl_store_le(kernarg + value->offset, value->lds_offset, sizeof(uint32_t));
		else if (value->kind != WL_VALUE_ZERO)
			memcpy(kernarg + value->offset, value->contents, value->size);
	}
	for (size_t i = 0; plan->metadata && i < plan->metadata->argument_count; i++) {
		const struct wl_argument *argument = &plan->metadata->arguments[i];
		const struct hidden *hidden = find_hidden(argument);
		if (hidden)
			wl_store_le(kernarg + argument->offset, hidden_value(plan, hidden, queue),
				    argument->size);
	}
}
