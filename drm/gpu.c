#include "drm/gpu.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "drm/node.h"
#include "drm/rounding.h"

/* One translation entry can cover this much, if it is aligned so. */
#define LARGE_PAGE (UINT64_C(2) << 20)
/* Unmapped addresses after each buffer, so that an overrun faults and spoils no other. */
#define GUARD_BYTES LARGE_PAGE

/* From Linux 6.7, and newer than some libdrm headers: amdgpu_drm.h, AMDGPU_INFO_GPUVM_FAULT. */
#define INFO_LAST_FAULT 0x23
struct last_fault {
	uint64_t address;
	uint32_t status, hub;
};

/* Each field is set once its step has succeeded, so that a half-made buffer can be released. */
struct buffer {
	struct buffer *next;
	uint64_t size;
	amdgpu_bo_handle object;
	uint32_t handle; /* the driver's name for the object */
	amdgpu_va_handle range;
	struct wl_memory memory;
};

struct wl_gpu {
	const struct wl_device *device;
	bool lacks_fault_query;
	struct wl_node node;
	amdgpu_context_handle context;
	struct buffer *buffers;
	uint32_t buffer_count;
};

struct wl_gpu *wl_gpu_open(const struct wl_device *device, struct wl_error *error)
{
	struct wl_libdrm drm;
	struct wl_node node;
	if (!wl_libdrm_load(&drm, error) ||
	    wl_node_open(&drm, device->path, &node, error) != WL_NODE_OPEN)
		return NULL;
	struct wl_gpu *gpu = malloc(sizeof(*gpu));
	if (!gpu) {
		wl_node_close(&node);
		wl_fail(error, "out of memory");
		return NULL;
	}
	*gpu = (struct wl_gpu){ .node = node, .device = device };
	if (wl_drm_ok(drm.amdgpu_cs_ctx_create(node.handle, &gpu->context), "create a context",
		      error))
		return gpu;
	wl_gpu_close(gpu);
	return NULL;
}

static void release_buffer(const struct wl_node *node, struct buffer *buffer)
{
	if (buffer->memory.data)
		node->drm.amdgpu_bo_cpu_unmap(buffer->object);
	if (buffer->memory.address)
		node->drm.amdgpu_bo_va_op_raw(node->handle, buffer->object, 0, buffer->size,
					      buffer->memory.address, 0, AMDGPU_VA_OP_UNMAP);
	if (buffer->range)
		node->drm.amdgpu_va_range_free(buffer->range);
	if (buffer->object)
		node->drm.amdgpu_bo_free(buffer->object);
	free(buffer);
}

void wl_gpu_close(struct wl_gpu *gpu)
{
	if (!gpu)
		return;
	/*
	 * First, since it is what others feel: freeing the context puts back the power state that
	 * it found (Linux, amdgpu_ctx_fini()). The driver keeps a running job's memory.
	 */
	if (gpu->context)
		gpu->node.drm.amdgpu_cs_ctx_free(gpu->context);
	while (gpu->buffers) {
		struct buffer *buffer = gpu->buffers;
		gpu->buffers = buffer->next;
		release_buffer(&gpu->node, buffer);
	}
	wl_node_close(&gpu->node);
	free(gpu);
}

static struct amdgpu_bo_alloc_request request_for(const struct wl_gpu *gpu,
						  enum wl_memory_kind kind, uint64_t size)
{
	uint64_t page = (uint64_t)getpagesize();
	struct amdgpu_bo_alloc_request request = {
		.alloc_size = wl_round_up(size, page),
		.phys_alignment = size < LARGE_PAGE ? page : LARGE_PAGE,
		.preferred_heap = AMDGPU_GEM_DOMAIN_GTT,
	};
	if (kind == WL_MEMORY_HOST)
		return request;
	/* Beside a discrete GPU, system memory would time the PCIe link. */
	if (!gpu->device->integrated)
		request.preferred_heap = 0;
	request.preferred_heap |= AMDGPU_GEM_DOMAIN_VRAM;
	request.flags = AMDGPU_GEM_CREATE_VRAM_CLEARED |
			(kind == WL_MEMORY_DEVICE ? AMDGPU_GEM_CREATE_NO_CPU_ACCESS
						  : AMDGPU_GEM_CREATE_CPU_ACCESS_REQUIRED);
	return request;
}

static int make_buffer(const struct wl_node *node, struct amdgpu_bo_alloc_request request,
		       enum wl_memory_kind kind, struct buffer *buffer)
{
	const struct wl_libdrm *drm = &node->drm;
	buffer->size = request.alloc_size;
	int status = drm->amdgpu_bo_alloc(node->handle, &request, &buffer->object);
	if (!status)
		status = drm->amdgpu_bo_export(buffer->object, amdgpu_bo_handle_type_kms,
					       &buffer->handle);
	if (status)
		return status;

	uint64_t address = 0;
	status = drm->amdgpu_va_range_alloc(node->handle, amdgpu_gpu_va_range_general,
					    buffer->size + GUARD_BYTES, request.phys_alignment, 0,
					    &address, &buffer->range, 0);
	if (status)
		return status;

	uint64_t access = AMDGPU_VM_PAGE_READABLE | AMDGPU_VM_PAGE_WRITEABLE;
	if (kind == WL_MEMORY_CODE || kind == WL_MEMORY_HOST)
		access |= AMDGPU_VM_PAGE_EXECUTABLE;
	status = drm->amdgpu_bo_va_op_raw(node->handle, buffer->object, 0, buffer->size, address,
					  access, AMDGPU_VA_OP_MAP);
	if (status)
		return status;
	buffer->memory.address = address;

	void *data = NULL;
	if (kind != WL_MEMORY_DEVICE)
		status = drm->amdgpu_bo_cpu_map(buffer->object, &data);
	buffer->memory.data = data;
	return status;
}

bool wl_gpu_allocate(struct wl_gpu *gpu, enum wl_memory_kind kind, uint64_t size,
		     struct wl_memory *memory, struct wl_error *error)
{
	struct buffer *buffer = calloc(1, sizeof(*buffer));
	if (!buffer)
		return wl_fail(error, "out of memory");
	int status = make_buffer(&gpu->node, request_for(gpu, kind, size), kind, buffer);
	if (status) {
		release_buffer(&gpu->node, buffer);
		return wl_fail(error, "cannot allocate %" PRIu64 " bytes for the GPU: %s", size,
			       strerror(-status));
	}
	buffer->next = gpu->buffers;
	gpu->buffers = buffer;
	gpu->buffer_count++;
	*memory = buffer->memory;
	return true;
}

bool wl_gpu_hold_clock(struct wl_gpu *gpu, enum wl_gpu_clock clock, struct wl_error *error)
{
	if (clock == WL_CLOCK_AUTO)
		return true;
	uint32_t state = clock == WL_CLOCK_PEAK ? AMDGPU_CTX_STABLE_PSTATE_PEAK
						: AMDGPU_CTX_STABLE_PSTATE_STANDARD;
	int status = gpu->node.drm.amdgpu_cs_ctx_stable_pstate(
		gpu->context, AMDGPU_CTX_OP_SET_STABLE_PSTATE, state, NULL);
	if (status == -EBUSY)
		return wl_fail(error, "cannot hold the clocks: another program holds them");
	/* Linux, smu_v13_0_6_set_performance_level(). */
	if ((status == -EINVAL || status == -EOPNOTSUPP) &&
	    wl_is(gpu->device->processor, WL_GFX942_UP))
		return wl_fail(error,
			       "cannot hold the clocks: %s has no `peak` or `standard` level",
			       gpu->device->processor->name);
	return wl_drm_ok(status, "hold the clocks", error);
}

/* The buffers are listed within the submission, so that there is no list to release. */
static int submit(const struct wl_gpu *gpu, const struct wl_submission *submission,
		  uint64_t *sequence)
{
	struct drm_amdgpu_bo_list_entry *entries = calloc(gpu->buffer_count, sizeof(*entries));
	if (!entries)
		return -ENOMEM;
	struct drm_amdgpu_bo_list_in list = { .bo_info_size = sizeof(*entries),
					      .bo_info_ptr = (uintptr_t)entries };
	for (const struct buffer *buffer = gpu->buffers; buffer; buffer = buffer->next)
		entries[list.bo_number++].bo_handle = buffer->handle;
	struct drm_amdgpu_cs_chunk_ib commands = {
		.va_start = submission->address,
		.ib_bytes = submission->dwords * 4,
		.ip_type = AMDGPU_HW_IP_COMPUTE,
	};
	struct drm_amdgpu_cs_chunk chunks[] = {
		{ AMDGPU_CHUNK_ID_IB, sizeof(commands) / 4, (uintptr_t)&commands },
		{ AMDGPU_CHUNK_ID_BO_HANDLES, sizeof(list) / 4, (uintptr_t)&list },
	};
	int status = gpu->node.drm.amdgpu_cs_submit_raw2(gpu->node.handle, gpu->context, 0, 2,
							 chunks, sequence);
	free(entries);
	return status;
}

/* A fault may end in a hang or pass unnoticed, so this is asked whatever the fence said. */
static bool check_faults(struct wl_gpu *gpu, struct wl_error *error)
{
	struct last_fault fault = { 0 };
	int status = gpu->node.drm.amdgpu_query_info(gpu->node.handle, INFO_LAST_FAULT,
						     sizeof(fault), &fault);
	gpu->lacks_fault_query = status == -EINVAL;
	if (gpu->lacks_fault_query)
		return true;
	if (fault.status)
		return wl_fail(error,
			       "page fault: the kernel used address 0x%" PRIx64 ", which is in "
			       "none of its buffers; check their sizes, the arguments and the grid",
			       fault.address);
	return wl_drm_ok(status, "ask for page faults", error);
}

/* `job_status` is what submitting or waiting returned. */
static bool check_resets(const struct wl_gpu *gpu, int job_status, struct wl_error *error)
{
	uint64_t flags = 0;
	int status = gpu->node.drm.amdgpu_cs_query_reset_state2(gpu->context, &flags);
	const char *loss = flags & AMDGPU_CTX_QUERY2_FLAGS_VRAMLOST ? ", and lost its memory" : "";
	/* ETIME: the job timed out. ENODATA: the driver ended it by killing its waves. */
	if ((flags & AMDGPU_CTX_QUERY2_FLAGS_GUILTY) || job_status == -ETIME ||
	    job_status == -ENODATA)
		return wl_fail(error,
			       "reset: the kernel hung or ran past the driver's time limit, so the "
			       "GPU was reset%s; check the arguments, or use a smaller grid",
			       loss);
	if ((flags & (AMDGPU_CTX_QUERY2_FLAGS_RESET | AMDGPU_CTX_QUERY2_FLAGS_VRAMLOST)) ||
	    job_status == -ECANCELED)
		return wl_fail(error,
			       "reset: the GPU was reset during the run%s; the driver does not "
			       "blame this kernel (see dmesg), so try again",
			       loss);
	return wl_drm_ok(status, "ask for resets", error);
}

bool wl_gpu_run(struct wl_gpu *gpu, struct wl_submission *submission, struct wl_error *error)
{
	const struct wl_libdrm *drm = &gpu->node.drm;
	struct amdgpu_cs_fence fence = { .context = gpu->context, .ip_type = AMDGPU_HW_IP_COMPUTE };
	int status = submit(gpu, submission, &fence.fence);
	if (status)
		return check_resets(gpu, status, error) &&
		       wl_drm_ok(status, "submit to the GPU", error);

	if (drm->amdgpu_query_sensor_info(gpu->node.handle, AMDGPU_INFO_SENSOR_GFX_SCLK,
					  sizeof(submission->clock_mhz), &submission->clock_mhz))
		submission->clock_mhz = 0;

	uint32_t finished = 0;
	uint64_t timeout_ns = submission->timeout_seconds * UINT64_C(1000000000);
	status = drm->amdgpu_cs_query_fence_status(&fence, timeout_ns, 0, &finished);
	if (!check_faults(gpu, error) || !check_resets(gpu, status, error) ||
	    !wl_drm_ok(status, "wait for the GPU", error))
		return false;
	return finished ||
	       wl_fail(error,
		       "hang: the kernel has not finished after %u s, and runs on until "
		       "the driver resets the GPU; check the arguments and the grid",
		       submission->timeout_seconds);
}

const char *wl_why_faults_are_unseen(const struct wl_gpu *gpu)
{
	/* Linux, gmc_v9_0_process_interrupt() and its successors. */
	if (gpu->device->is_virtual_function)
		return "the driver records none on a virtual function";
	return gpu->lacks_fault_query ? "this driver is too old to report them" : NULL;
}
