/* The ioctl entry: queries, contexts, submissions, injected failures and the count of leaks. */
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "tests/drm/driver/driver.h"

enum {
	CONTEXT_ID = 3,
	INFO_GPUVM_FAULT = 0x23,
	IDS_FLAGS_MODE_VF = 1 << 8,
	MIB = 1 << 20
};

static unsigned call_count, version_calls;
static bool context_exists, holds_clock;
static uint64_t submitted; /* the last sequence number */
static uint64_t finished;

/* Whether the submission that is to go wrong has been made. */
static bool in_trouble(void)
{
	return setting("trouble_at") && submitted >= setting("trouble_at");
}

static void give_string(const char *string, char *to, __kernel_size_t *length)
{
	if (to)
		strncpy(to, string, *length);
	*length = strlen(string);
}

static int give_version(struct drm_version *version)
{
	version->version_major = 3;
	version->version_minor = 59;
	give_string(setting("other_driver") ? "i915" : "amdgpu", version->name, &version->name_len);
	give_string("0", version->date, &version->date_len);
	give_string("stand-in", version->desc, &version->desc_len);
	return 0;
}

static void describe_device(struct drm_amdgpu_info_device *device)
{
	uint32_t engines = (uint32_t)setting("engines");
	*device = (struct drm_amdgpu_info_device){
		.device_id = (uint32_t)setting("pci_id"),
		.pci_rev = (uint32_t)setting("pci_revision"),
		.family = (uint32_t)setting("family"),
		.external_rev = (uint32_t)setting("revision"),
		.num_shader_engines = engines,
		.gpu_counter_freq = (uint32_t)setting("counter_khz"),
		.max_engine_clock = 2100000,
		.cu_active_number = (uint32_t)(setting("units") * setting("xccs")),
		.ids_flags = (setting("integrated") ? AMDGPU_IDS_FLAGS_FUSION : 0) |
			     (setting("virtual") ? IDS_FLAGS_MODE_VF : 0),
		.virtual_address_offset = 2 * MIB,
		.virtual_address_max = UINT64_C(1) << 47,
		.virtual_address_alignment = 4096,
	};
	for (uint32_t unit = 0; unit < setting("units"); unit++)
		device->cu_bitmap[unit % engines % 4][unit % engines / 4] |= 1U << unit / engines;
}

static int answer_query(const struct drm_amdgpu_info *query)
{
	union {
		uint32_t words[10];
		uint64_t wide[2];
		struct drm_amdgpu_info_device device;
		struct drm_amdgpu_memory_info memory;
	} reply;
	memset(&reply, 0, sizeof(reply));
	switch (query->query) {
	case AMDGPU_INFO_ACCEL_WORKING:
	case AMDGPU_INFO_READ_MMR_REG:
		reply.words[0] = 1;
		break;
	case AMDGPU_INFO_DEV_INFO:
		describe_device(&reply.device);
		break;
	case AMDGPU_INFO_HW_IP_INFO:
		expect(query->query_hw_ip.type == AMDGPU_HW_IP_COMPUTE, "asks for another engine");
		reply.words[6] = (uint32_t)setting("rings");
		reply.words[7] = (uint32_t)setting("gc_version");
		break;
	case AMDGPU_INFO_MEMORY:
		reply.memory.vram.usable_heap_size = setting("vram_mib") * MIB;
		reply.memory.cpu_accessible_vram.usable_heap_size = setting("visible_mib") * MIB;
		reply.memory.gtt.usable_heap_size = UINT64_C(4096) * MIB;
		break;
	case AMDGPU_INFO_RAS_ENABLED_FEATURES:
		if (!setting("sramecc"))
			return -EINVAL;
		reply.wide[0] = UINT64_C(7) << 32 | 7;
		break;
	case AMDGPU_INFO_SENSOR:
		if (!setting("clock_mhz") || query->sensor_info.type != AMDGPU_INFO_SENSOR_GFX_SCLK)
			return -EINVAL;
		reply.words[0] = (uint32_t)setting("clock_mhz");
		break;
	case INFO_GPUVM_FAULT:
		if (!setting("reports_faults"))
			return -EINVAL;
		reply.wide[0] = in_trouble() ? setting("fault_address") : 0;
		reply.words[2] = reply.wide[0] != 0;
		break;
	default:
		expect(false, "unknown query %#x", query->query);
		return -EINVAL;
	}
	memcpy(POINTER(query->return_pointer), &reply, MIN(query->return_size, sizeof(reply)));
	return 0;
}

static int change_context(union drm_amdgpu_ctx *request)
{
	struct drm_amdgpu_ctx_in in = request->in;
	memset(request, 0, sizeof(*request));
	if (in.op == AMDGPU_CTX_OP_ALLOC_CTX) {
		expect(!context_exists && in.priority <= 0, "one context, at no high priority");
		context_exists = true;
		request->out.alloc.ctx_id = CONTEXT_ID;
		return 0;
	}
	if (!expect(context_exists && in.ctx_id == CONTEXT_ID, "no context %u", in.ctx_id))
		return -EINVAL;
	switch (in.op) {
	case AMDGPU_CTX_OP_FREE_CTX:
		if (holds_clock)
			log_text("{\"event\": \"power\", \"state\": 0}\n");
		context_exists = holds_clock = false;
		return 0;
	case AMDGPU_CTX_OP_QUERY_STATE2:
		request->out.state.flags = in_trouble() ? setting("reset_flags") : 0;
		return 0;
	case AMDGPU_CTX_OP_SET_STABLE_PSTATE:
		if (setting("power_error"))
			return -(int)setting("power_error");
		holds_clock = in.flags != AMDGPU_CTX_STABLE_PSTATE_NONE;
		log_text("{\"event\": \"power\", \"state\": %u}\n", in.flags);
		return 0;
	default:
		expect(false, "unknown context operation %u", in.op);
		return -EINVAL;
	}
}

/* Null unless the submission has such a chunk, of that size. */
static const void *find_chunk(const struct drm_amdgpu_cs_in *in, uint32_t id, size_t size)
{
	const uint64_t *chunks = POINTER(in->chunks);
	for (uint32_t i = 0; i < in->num_chunks; i++) {
		const struct drm_amdgpu_cs_chunk *chunk = POINTER(chunks[i]);
		if (chunk->chunk_id == id && chunk->length_dw * sizeof(uint32_t) == size)
			return POINTER(chunk->chunk_data);
	}
	expect(false, "no chunk %u", id);
	return NULL;
}

static int submit(union drm_amdgpu_cs *request)
{
	struct drm_amdgpu_cs_in in = request->in;
	const struct drm_amdgpu_cs_chunk_ib *commands =
		find_chunk(&in, AMDGPU_CHUNK_ID_IB, sizeof(*commands));
	const struct drm_amdgpu_bo_list_in *list =
		find_chunk(&in, AMDGPU_CHUNK_ID_BO_HANDLES, sizeof(*list));
	if (!commands || !list ||
	    !expect(in.num_chunks == 2 && !in.bo_list_handle, "more than commands and one list") ||
	    !expect(context_exists && in.ctx_id == CONTEXT_ID, "submits without a context") ||
	    !expect(!in_trouble(), "submits again after a hang, reset or fault") ||
	    !expect(finished == submitted, "submits before the last job was waited for") ||
	    !expect(commands->ip_type == AMDGPU_HW_IP_COMPUTE &&
			    setting("rings") >> commands->ring & 1,
		    "no such ring") ||
	    !use_list(list))
		return -EINVAL;
	submitted++;
	if (in_trouble() && setting("submit_error"))
		return -(int)setting("submit_error");
	uint64_t ns = 0;
	if (!(in_trouble() && setting("skips_job")) &&
	    !run_commands(commands->va_start, commands->ib_bytes, &ns))
		return -EINVAL;
	log_text("{\"event\": \"submission\", \"ns\": %" PRIu64 ", \"dwords\": %u}\n", ns,
		 commands->ib_bytes / 4);
	request->out.handle = submitted;
	return 0;
}

static int wait_for_job(union drm_amdgpu_wait_cs *request)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	expect(request->in.handle == submitted && request->in.ip_type == AMDGPU_HW_IP_COMPUTE,
	       "waits for another job");
	log_text("{\"event\": \"wait\", \"seconds\": %.1f}\n", (double)request->in.timeout / 1e9 -
								       (double)now.tv_sec -
								       (double)now.tv_nsec / 1e9);
	if (in_trouble() && setting("fence_error"))
		return -(int)setting("fence_error");
	request->out.status = in_trouble() && setting("hangs");
	if (!request->out.status)
		finished = submitted;
	return 0;
}

static int serve(int file, unsigned number, void *argument)
{
	switch (number) {
	case _IOC_NR(DRM_IOCTL_VERSION):
		return give_version(argument);
	case _IOC_NR(DRM_IOCTL_GET_CLIENT):
		return 0;
	case _IOC_NR(DRM_IOCTL_GEM_CLOSE):
		return close_buffer(argument);
	case DRM_COMMAND_BASE + DRM_AMDGPU_INFO:
		return answer_query(argument);
	case DRM_COMMAND_BASE + DRM_AMDGPU_CTX:
		return change_context(argument);
	case DRM_COMMAND_BASE + DRM_AMDGPU_GEM_CREATE:
		return create_buffer(file, argument);
	case DRM_COMMAND_BASE + DRM_AMDGPU_GEM_MMAP:
		return offer_buffer(argument);
	case DRM_COMMAND_BASE + DRM_AMDGPU_GEM_VA:
		return map_buffer(argument);
	case DRM_COMMAND_BASE + DRM_AMDGPU_CS:
		return submit(argument);
	case DRM_COMMAND_BASE + DRM_AMDGPU_WAIT_CS:
		return wait_for_job(argument);
	default:
		expect(false, "unknown request %#x", number);
		return -EINVAL;
	}
}

static bool is_release(unsigned number, const void *argument)
{
	switch (number) {
	case DRM_COMMAND_BASE + DRM_AMDGPU_CTX:
		return ((const struct drm_amdgpu_ctx_in *)argument)->op == AMDGPU_CTX_OP_FREE_CTX;
	case DRM_COMMAND_BASE + DRM_AMDGPU_GEM_VA:
		return ((const struct drm_amdgpu_gem_va *)argument)->operation ==
		       AMDGPU_VA_OP_UNMAP;
	default:
		return number == _IOC_NR(DRM_IOCTL_GEM_CLOSE);
	}
}

/* What a program may carry on without. */
static bool is_optional(unsigned number, const void *argument)
{
	if (number == DRM_COMMAND_BASE + DRM_AMDGPU_CTX)
		return ((const struct drm_amdgpu_ctx_in *)argument)->op ==
		       AMDGPU_CTX_OP_SET_STABLE_PSTATE;
	const struct drm_amdgpu_info *query = argument;
	return number == DRM_COMMAND_BASE + DRM_AMDGPU_INFO &&
	       (query->query == AMDGPU_INFO_SENSOR ||
		query->query == AMDGPU_INFO_RAS_ENABLED_FEATURES);
}

static int serve_or_fail(int file, unsigned number, void *argument)
{
	/*
	 * amdgpu_device_initialize() asks whether the client is authenticated, then twice for the
	 * version, and crashes if it gets none. So those two cannot be made to fail.
	 */
	if (number == _IOC_NR(DRM_IOCTL_GET_CLIENT))
		version_calls = 2;
	if (number == _IOC_NR(DRM_IOCTL_VERSION) && version_calls) {
		version_calls--;
		return serve(file, number, argument);
	}
	if (++call_count != setting("fail_at"))
		return serve(file, number, argument);

	bool releases = is_release(number, argument);
	log_text("{\"event\": \"failure\", \"request\": %u, \"harmless\": %s}\n", number,
		 releases || is_optional(number, argument) ? "true" : "false");
	/* A release that was asked for is no leak, whatever the answer. */
	if (releases)
		serve(file, number, argument);
	return -EIO;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved */
int ioctl(int file, unsigned long request, ...)
{
	va_list arguments;
	va_start(arguments, request);
	void *argument = va_arg(arguments, void *);
	va_end(arguments);
	if (!select_node(file))
		return (int)syscall(SYS_ioctl, file, request, argument);
	/* By number alone: libdrm's direction bits are not always the header's. */
	int status = serve_or_fail(file, _IOC_NR(request), argument);
	errno = -status;
	return status ? -1 : 0;
}

__attribute__((destructor)) static void report_leaks(void)
{
	if (!call_count)
		return;
	report_leaked_memory();
	expect(!context_exists, "leak: a context");
	expect(!holds_clock, "leak: the power state");
	for (int file = 3; file < 64; file++)
		expect(!select_node(file), "leak: file descriptor %d", file);

	FILE *maps = fopen("/proc/self/maps", "re");
	char line[1024];
	while (maps && fgets(line, sizeof(line), maps))
		expect(!strstr(line, "/renderD"), "leak: a CPU mapping");
	if (maps)
		fclose(maps);
	log_text("{\"event\": \"exit\", \"calls\": %u}\n", call_count);
}
