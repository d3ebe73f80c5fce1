#include "drm/launch.h"

#include <inttypes.h>
#include <stdlib.h>

#include "analyzer/load/descriptor.h"
#include "analyzer/load/limits.h"
#include "analyzer/load/slices.h"
#include "drm/image.h"
#include "drm/rounding.h"
#include "drm/scratch.h"

enum {
	/* Instruction prefetch and wide scalar loads both read past the last byte. */
	OVERREAD_BYTES = 4096,

	/* What the kernel is given pointers to shares one buffer. */
	PACKET_OFFSET = 0,
	QUEUE_OFFSET = 1024, /* zeros, since there is no queue */
	KERNARG_OFFSET = 4096,
};

/* Where the parts of a launch stand on the GPU. */
struct addresses {
	uint64_t descriptor, entry, inputs, scratch;
};

static bool is_mapped(const struct wl_call_value *value)
{
	return value->contents || value->fill != WL_FILL_ZERO || value->is_read_back;
}

/* What does not fit, the driver would move to system memory without a word, and spoil the time. */
static bool check_room(const struct wl_device *device, const struct wl_call *call,
		       uint64_t scratch_bytes, struct wl_error *error)
{
	uint64_t total = scratch_bytes;
	uint64_t mapped = 0;
	for (size_t i = 0; i < call->value_count; i++) {
		const struct wl_call_value *value = &call->values[i];
		if (value->kind != WL_VALUE_BUFFER)
			continue;
		if (__builtin_add_overflow(total, value->size, &total))
			total = UINT64_MAX;
		mapped += is_mapped(value) ? value->size : 0;
	}
	if (total > device->memory_bytes)
		return wl_fail(error, "the buffers need %" PRIu64 " MiB, and the GPU has %" PRIu64,
			       wl_units_for(total, WL_MIB), device->memory_bytes / WL_MIB);
	if (mapped > device->mappable_bytes)
		return wl_fail(error,
			       "buffers that are filled or saved need %" PRIu64 " MiB, and the CPU "
			       "reaches %" PRIu64 " of the GPU's memory; leave some zeroed, or "
			       "turn on Resizable BAR in the firmware",
			       wl_units_for(mapped, WL_MIB), device->mappable_bytes / WL_MIB);
	return true;
}

static bool load_code(struct wl_gpu *gpu, const struct wl_call_plan *plan,
		      struct addresses *addresses, struct wl_error *error)
{
	const struct wl_kernel *kernel = plan->function->kernel;
	struct wl_image image;
	struct wl_memory code;
	/* The size decides the address, and the address decides the bytes. */
	if (!wl_image_build(plan->object, kernel, 0, &image, error))
		return false;
	free(image.data);
	if (!wl_gpu_allocate(gpu, WL_MEMORY_CODE, image.size + OVERREAD_BYTES, &code, error) ||
	    !wl_image_build(plan->object, kernel, code.address, &image, error))
		return false;
	memcpy(code.data, image.data, image.size);
	free(image.data);
	addresses->descriptor = code.address + image.descriptor;
	addresses->entry = code.address + image.entry;
	return true;
}

static bool load_buffers(struct wl_gpu *gpu, const struct wl_call *call, struct wl_memory *buffers,
			 struct wl_error *error)
{
	for (size_t i = 0; i < call->value_count; i++) {
		const struct wl_call_value *value = &call->values[i];
		if (value->kind != WL_VALUE_BUFFER)
			continue;
		if (!wl_gpu_allocate(gpu, is_mapped(value) ? WL_MEMORY_MAPPED : WL_MEMORY_DEVICE,
				     value->size, &buffers[i], error))
			return false;
		if (value->contents)
			memcpy(buffers[i].data, value->contents, value->size);
		else if (value->fill != WL_FILL_ZERO)
			wl_fill(value->fill, i, buffers[i].data, value->size);
	}
	return true;
}

/* An hsa_kernel_dispatch_packet_t. Only the kernel reads it. */
static void write_packet(const struct wl_call_plan *plan, const struct addresses *addresses,
			 uint8_t *packet)
{
	enum {
		KERNEL_DISPATCH = 2
	};
	const struct wl_call *call = plan->call;
	wl_store_le(packet, KERNEL_DISPATCH, 2);
	wl_store_le(packet + 2, call->dimensions, 2);
	for (size_t axis = 0; axis < 3; axis++) {
		wl_store_le(packet + 4 + 2 * axis, call->block[axis], 2);
		wl_store_le(packet + 12 + 4 * axis, (uint64_t)call->grid[axis] * call->block[axis],
			    4);
	}
	wl_store_le(packet + 24, plan->scratch_bytes, 4);
	wl_store_le(packet + 28, plan->lds_bytes, 4);
	wl_store_le(packet + 32, addresses->descriptor, 8);
	wl_store_le(packet + 40, addresses->inputs + KERNARG_OFFSET, 8);
}

/* wl_plan_call() has checked that they fit. */
static void write_user_sgprs(const struct wl_call_plan *plan, const struct addresses *addresses,
			     const uint8_t *kernarg, uint32_t *sgprs)
{
	const struct wl_kernel *kernel = plan->function->kernel;
	const uint64_t values[WL_SGPRS_PRELOAD] = {
		[WL_SGPRS_DISPATCH_PACKET] = addresses->inputs + PACKET_OFFSET,
		[WL_SGPRS_QUEUE] = addresses->inputs + QUEUE_OFFSET,
		[WL_SGPRS_KERNARG] = addresses->inputs + KERNARG_OFFSET,
		[WL_SGPRS_FLAT_SCRATCH] = addresses->scratch,
		[WL_SGPRS_PRIVATE_SIZE] = plan->scratch_bytes,
	};
	struct wl_sgpr_range range = kernel->initial[WL_SGPRS_SCRATCH_RESOURCE];
	if (range.count && addresses->scratch)
		wl_scratch_resource(plan, addresses->scratch, sgprs + range.first);
	for (unsigned kind = WL_SGPRS_DISPATCH_PACKET; kind < WL_SGPRS_PRELOAD; kind++) {
		range = kernel->initial[kind];
		for (unsigned i = 0; i < range.count; i++)
			sgprs[range.first + i] = (uint32_t)(values[kind] >> 32 * i);
	}
	range = kernel->initial[WL_SGPRS_PRELOAD];
	for (size_t i = 0; i < range.count; i++)
		sgprs[range.first + i] = wl_le32(kernarg + kernel->preload_offset + 4 * i);
}

static bool load_inputs(struct wl_gpu *gpu, const struct wl_call_plan *plan,
			struct addresses *addresses, struct wl_gpu_launch *launch,
			struct wl_error *error)
{
	struct wl_memory inputs;
	if (!wl_gpu_allocate(gpu, WL_MEMORY_MAPPED,
			     KERNARG_OFFSET + plan->kernarg_bytes + OVERREAD_BYTES, &inputs, error))
		return false;
	addresses->inputs = inputs.address;
	uint8_t *kernarg = inputs.data + KERNARG_OFFSET;
	wl_write_kernarg(plan, launch->buffers, inputs.address + QUEUE_OFFSET, kernarg);
	write_packet(plan, addresses, inputs.data + PACKET_OFFSET);
	write_user_sgprs(plan, addresses, kernarg, launch->kernel.user_sgprs);
	return true;
}

/* A whole kernel with its descriptor, so that a debugger or a dump can make sense of it. */
static bool load_empty_kernel(struct wl_gpu *gpu, const struct wl_processor *processor,
			      struct wl_dispatch *empty, struct wl_error *error)
{
	struct wl_memory code;
	if (!wl_gpu_allocate(gpu, WL_MEMORY_CODE, WL_ENTRY_ALIGNMENT + OVERREAD_BYTES, &code,
			     error))
		return false;
	uint32_t s_endpgm = wl_is(processor, WL_GFX11 | WL_GFX12) ? 0xbfb00000 : 0xbf810000;
	wl_store_le(code.data + WL_ENTRY_OFFSET_AT, WL_ENTRY_ALIGNMENT, 8);
	wl_store_le(code.data + WL_ENTRY_ALIGNMENT, s_endpgm, 4);
	/* Resource registers of zero ask for the fewest VGPRs and SGPRs. */
	*empty = (struct wl_dispatch){
		.entry = code.address + WL_ENTRY_ALIGNMENT,
		.grid = { 1, 1, 1 },
		.block = { 1, 1, 1 },
	};
	return true;
}

bool wl_launch_prepare(struct wl_gpu *gpu, const struct wl_device *device,
		       const struct wl_call_plan *plan, struct wl_gpu_launch *launch,
		       struct wl_error *error)
{
	const struct wl_call *call = plan->call;
	*launch = (struct wl_gpu_launch){
		.buffers = calloc(call->value_count + 1, sizeof(*launch->buffers)),
	};
	if (!launch->buffers)
		return wl_fail(error, "out of memory");

	struct wl_scratch scratch;
	struct wl_memory scratch_memory = { 0 };
	struct addresses addresses = { 0 };
	if (!wl_size_scratch(device, plan, &scratch, error) ||
	    !check_room(device, call, scratch.bytes, error) ||
	    !load_code(gpu, plan, &addresses, error) ||
	    !load_buffers(gpu, call, launch->buffers, error) ||
	    (scratch.bytes &&
	     !wl_gpu_allocate(gpu, WL_MEMORY_DEVICE, scratch.bytes, &scratch_memory, error)))
		return false;
	addresses.scratch = scratch_memory.address;
	launch->scratch_limits_waves = scratch.limits_waves;

	const struct wl_kernel *kernel = plan->function->kernel;
	launch->kernel = (struct wl_dispatch){
		.entry = addresses.entry +
			 (kernel->initial[WL_SGPRS_PRELOAD].count ? WL_PRELOAD_ENTRY : 0),
		.rsrc1 = kernel->rsrc1,
		.rsrc2 = kernel->rsrc2,
		.rsrc3 = kernel->rsrc3,
		.lds_bytes = plan->lds_bytes,
		.wave32 = plan->wave_size == 32,
		.scratch = addresses.scratch,
		.scratch_ring_size = scratch.ring_size,
	};
	memcpy(launch->kernel.grid, call->grid, sizeof(call->grid));
	memcpy(launch->kernel.block, call->block, sizeof(call->block));
	return load_inputs(gpu, plan, &addresses, launch, error) &&
	       load_empty_kernel(gpu, device->processor, &launch->empty, error);
}

void wl_launch_free(struct wl_gpu_launch *launch)
{
	free(launch->buffers);
	launch->buffers = NULL;
}
