/* Buffers, their GPU addresses, and the lists that make them reachable by a job. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/drm/driver/driver.h"

enum {
	MAX_BUFFERS = 128,
	FIRST_OFFSET = 1 << 16
};

static struct buffer buffers[MAX_BUFFERS]; /* by handle; 0 is none */
static uint32_t last_handle;
static uint64_t file_size = FIRST_OFFSET;

static struct buffer *find(uint32_t handle)
{
	bool exists = handle <= last_handle && buffers[handle].data;
	return expect(exists, "no buffer %u", handle) ? &buffers[handle] : NULL;
}

int create_buffer(int file, union drm_amdgpu_gem_create *request)
{
	struct drm_amdgpu_gem_create_in in = request->in;
	if (!expect(in.bo_size && in.bo_size % (uint64_t)getpagesize() == 0, "size of a buffer"))
		return -EINVAL;
	if (last_handle + 1 == MAX_BUFFERS || ftruncate(file, (off_t)(file_size + in.bo_size)))
		return -ENOMEM;
	uint8_t *data =
		mmap(NULL, in.bo_size, PROT_READ | PROT_WRITE, MAP_SHARED, file, (off_t)file_size);
	if (data == MAP_FAILED)
		return -ENOMEM;
	if ((in.domains & AMDGPU_GEM_DOMAIN_VRAM) &&
	    !(in.domain_flags & AMDGPU_GEM_CREATE_VRAM_CLEARED))
		memset(data, 0xcd, in.bo_size);
	buffers[++last_handle] = (struct buffer){
		.size = in.bo_size,
		.file_offset = file_size,
		.flags = in.domain_flags,
		.domains = in.domains,
		.data = data,
	};
	file_size += in.bo_size;
	request->out = (struct drm_amdgpu_gem_create_out){ .handle = last_handle };
	return 0;
}

int offer_buffer(union drm_amdgpu_gem_mmap *request)
{
	const struct buffer *buffer = find(request->in.handle);
	if (!buffer || !expect(!(buffer->flags & AMDGPU_GEM_CREATE_NO_CPU_ACCESS), "no CPU access"))
		return -EPERM;
	request->out.addr_ptr = buffer->file_offset;
	return 0;
}

int map_buffer(const struct drm_amdgpu_gem_va *request)
{
	struct buffer *buffer = find(request->handle);
	if (!buffer || !expect(!request->offset_in_bo && request->map_size == buffer->size,
			       "a mapping covers its buffer"))
		return -EINVAL;
	if (request->operation == AMDGPU_VA_OP_UNMAP) {
		bool mapped = expect(buffer->address == request->va_address, "unmapped address");
		buffer->address = 0;
		return mapped ? 0 : -ENOENT;
	}
	for (const struct buffer *other = buffers; other <= &buffers[last_handle]; other++)
		if (!expect(!other->address || other->address + other->size < request->va_address ||
				    request->va_address + buffer->size < other->address,
			    "two buffers touch"))
			return -EINVAL;
	buffer->address = request->va_address;
	buffer->access = request->flags;
	log_text("{\"event\": \"map\", \"address\": %" PRIu64 ", \"size\": %" PRIu64
		 ", \"offset\": %" PRIu64 ", \"domains\": %" PRIu64 "}\n",
		 buffer->address, buffer->size, buffer->file_offset, buffer->domains);
	return 0;
}

int close_buffer(const struct drm_gem_close *request)
{
	struct buffer *buffer = find(request->handle);
	if (!buffer)
		return -EINVAL;
	expect(!buffer->address, "buffer %u is closed while mapped", request->handle);
	munmap(buffer->data, buffer->size);
	*buffer = (struct buffer){ 0 };
	return 0;
}

bool use_list(const struct drm_amdgpu_bo_list_in *list)
{
	const struct drm_amdgpu_bo_list_entry *entries = POINTER(list->bo_info_ptr);
	for (uint32_t handle = 1; handle <= last_handle; handle++)
		buffers[handle].listed = false;
	for (uint32_t i = 0; i < list->bo_number; i++) {
		struct buffer *buffer = find(entries[i].bo_handle);
		if (!buffer)
			return false;
		buffer->listed = true;
	}
	return expect(list->bo_info_size == sizeof(*entries), "size of a list entry");
}

void report_leaked_memory(void)
{
	for (uint32_t handle = 1; handle <= last_handle; handle++)
		expect(!buffers[handle].data, "leak: buffer %u", handle);
}

const struct buffer *buffer_at(uint64_t address)
{
	for (const struct buffer *buffer = buffers; buffer <= &buffers[last_handle]; buffer++)
		if (buffer->listed && buffer->address && address - buffer->address < buffer->size)
			return buffer;
	return NULL;
}

uint8_t *reach(uint64_t address, uint64_t size, uint32_t access, const char *what)
{
	const struct buffer *buffer = buffer_at(address);
	if (buffer && size <= buffer->size - (address - buffer->address) &&
	    (buffer->access & access) == access)
		return buffer->data + (address - buffer->address);
	expect(false, "%s: %" PRIu64 " bytes at %#" PRIx64 " are out of reach", what, size,
	       address);
	return NULL;
}
