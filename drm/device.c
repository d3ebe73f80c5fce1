#include "drm/device.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "analyzer/base/bytes.h"
#include "drm/chips.h"
#include "drm/node.h"

#define NODE_DIRECTORY "/dev/dri"

/* AMDGPU_IDS_FLAGS_MODE_*, which older headers lack. */
enum {
	MODE_MASK = 0x300,
	MODE_VIRTUAL_FUNCTION = 0x100,
};

/* The last part of a link under the node's device in sysfs, or "". */
static void read_sysfs_link(const char *path, const char *link, char name[NAME_MAX + 1])
{
	char from[PATH_MAX];
	char to[PATH_MAX];
	snprintf(from, sizeof(from), "/sys/class/drm/%s/%s", basename(path), link);
	ssize_t length = readlink(from, to, sizeof(to) - 1);
	to[length > 0 ? length : 0] = '\0';
	snprintf(name, NAME_MAX + 1, "%s", basename(to));
}

static uint32_t gc_version(const struct drm_amdgpu_info_hw_ip *compute)
{
	/* ip_discovery_version, which older headers call padding. */
	return wl_le32((const uint8_t *)compute + 28);
}

static bool has_sramecc(const struct wl_node *node)
{
	/* The upper half lists the blocks that correct errors. GPUs without any fail the query. */
	uint64_t features = 0;
	return !node->drm.amdgpu_query_info(node->handle, AMDGPU_INFO_RAS_ENABLED_FEATURES,
					    sizeof(features), &features) &&
	       (features >> 32 & AMDGPU_INFO_RAS_ENABLED_GFX);
}

static uint32_t reached_units(const struct wl_device *device,
			      const struct drm_amdgpu_info_device *info)
{
	if (!wl_is(device->processor, WL_GFX942_UP))
		return info->cu_active_number;
	/* The count is that of all XCCs, but the bitmap is the first one's. */
	uint32_t units = 0;
	for (size_t engine = 0; engine < 4; engine++)
		for (size_t array = 0; array < 4; array++)
			units += (uint32_t)__builtin_popcount(info->cu_bitmap[engine][array]);
	return units;
}

static bool describe_chip(const struct wl_node *node, const struct drm_amdgpu_info_device *info,
			  const struct drm_amdgpu_info_hw_ip *compute, struct wl_device *device)
{
	struct wl_error *obstacle = &device->obstacle;
	uint32_t version = gc_version(compute);
	const char *chip = wl_chip_name(version, info->family, info->external_rev);
	struct wl_target target;
	if (!chip || !wl_parse_target(chip, &target, obstacle))
		return wl_fail(obstacle,
			       "unknown chip (family %u, graphics core %u.%u.%u); "
			       "kernels can be timed on gfx9 to gfx12.0",
			       info->family, version >> 16, version >> 8 & 0xff, version & 0xff);
	device->processor = target.processor;
	device->sramecc = wl_is(target.processor, WL_GFX9) && has_sramecc(node);
	device->reached_units = reached_units(device, info);

	if (wl_is(target.processor, WL_GFX12_5 | WL_GFX13))
		return wl_fail(obstacle, "kernels can be timed on gfx9 to gfx12.0, not on %s",
			       chip);
	/* Mesa, ac_gpu_info.c, which does not use it either. */
	if (strcmp(chip, "gfx1013") == 0)
		return wl_fail(obstacle, "the compute queue of gfx1013 is known to be broken, so "
					 "kernels cannot be timed on it");
	if (!compute->available_rings)
		return wl_fail(obstacle, "the driver offers no compute ring; load amdgpu without "
					 "the options num_kcq=0 and user_queue=2");
	if (!device->timestamp_khz || !device->reached_units || !device->shader_engines)
		return wl_fail(obstacle, "the driver reports no timestamp rate or no compute "
					 "units; try a newer kernel");
	return true;
}

static bool describe_node(const struct wl_node *node, struct wl_device *device)
{
	const struct wl_libdrm *drm = &node->drm;
	const char *name = drm->amdgpu_get_marketing_name(node->handle);
	snprintf(device->name, sizeof(device->name), "%s", name ? name : "AMD GPU");

	struct drm_amdgpu_info_device info = { 0 };
	struct drm_amdgpu_info_hw_ip compute = { 0 };
	struct drm_amdgpu_memory_info memory = { 0 };
	int status =
		drm->amdgpu_query_info(node->handle, AMDGPU_INFO_DEV_INFO, sizeof(info), &info);
	if (!status)
		status = drm->amdgpu_query_hw_ip_info(node->handle, AMDGPU_HW_IP_COMPUTE, 0,
						      &compute);
	if (!status)
		status = drm->amdgpu_query_info(node->handle, AMDGPU_INFO_MEMORY, sizeof(memory),
						&memory);
	if (!wl_drm_ok(status, "query the GPU", &device->obstacle))
		return false;

	device->integrated = info.ids_flags & AMDGPU_IDS_FLAGS_FUSION;
	device->is_virtual_function = (info.ids_flags & MODE_MASK) == MODE_VIRTUAL_FUNCTION;
	device->compute_units = info.cu_active_number;
	device->shader_engines = info.num_shader_engines;
	device->max_clock_mhz = (uint32_t)(info.max_engine_clock / 1000);
	device->timestamp_khz = info.gpu_counter_freq;
	device->memory_bytes = memory.vram.usable_heap_size;
	device->mappable_bytes = memory.cpu_accessible_vram.usable_heap_size;
	if (device->integrated) {
		device->memory_bytes += memory.gtt.usable_heap_size;
		device->mappable_bytes = device->memory_bytes;
	}
	return describe_chip(node, &info, &compute, device);
}

/* False if no AMD GPU is behind the node. */
static bool describe(const struct wl_libdrm *drm, const char *path, struct wl_device *device)
{
	*device = (struct wl_device){ 0 };
	snprintf(device->path, sizeof(device->path), "%s", path);
	read_sysfs_link(path, "device", device->bus_address);

	struct wl_node node;
	enum wl_node_status status = wl_node_open(drm, path, &node, &device->obstacle);
	if (status == WL_NODE_OPEN) {
		describe_node(&node, device);
		wl_node_close(&node);
	}
	return status != WL_NODE_NO_GPU;
}

/* Opening another driver's node would wake its GPU, or fail for a permission that is not needed. */
static bool has_other_driver(const char *path)
{
	char driver[NAME_MAX + 1];
	read_sysfs_link(path, "device/driver", driver);
	return driver[0] && strncmp(driver, "amdgpu", strlen("amdgpu")) != 0;
}

static int is_render_node(const struct dirent *entry)
{
	return !strncmp(entry->d_name, "renderD", strlen("renderD"));
}

/* Not by PCI vendor: the partitions of a gfx942 have nodes of their own, on no PCI device. */
bool wl_list_devices(struct wl_devices *devices, struct wl_error *error)
{
	struct wl_libdrm drm;
	*devices = (struct wl_devices){ 0 };
	if (!wl_libdrm_load(&drm, error))
		return false;

	struct dirent **nodes = NULL;
	int node_count = scandir(NODE_DIRECTORY, &nodes, is_render_node, versionsort);
	if (node_count > 0)
		devices->items = calloc((size_t)node_count, sizeof(*devices->items));
	for (int i = 0; i < node_count; i++) {
		char path[PATH_MAX];
		snprintf(path, sizeof(path), NODE_DIRECTORY "/%s", nodes[i]->d_name);
		if (devices->items && !has_other_driver(path) &&
		    describe(&drm, path, &devices->items[devices->count]))
			devices->count++;
		free(nodes[i]);
	}
	free(nodes);
	if (node_count > 0 && !devices->items)
		return wl_fail(error, "out of memory");
	if (devices->count)
		return true;
	free(devices->items);
	devices->items = NULL;
	return wl_fail(error,
		       "no AMD GPU found in " NODE_DIRECTORY "; check that the amdgpu "
		       "driver is loaded, and start a container with --device " NODE_DIRECTORY);
}

bool wl_list_device_at(const char *path, struct wl_devices *devices, struct wl_error *error)
{
	struct wl_libdrm drm;
	*devices = (struct wl_devices){ 0 };
	if (!wl_libdrm_load(&drm, error))
		return false;
	devices->items = malloc(sizeof(*devices->items));
	if (!devices->items)
		return wl_fail(error, "out of memory");
	devices->count = 1;
	describe(&drm, path, devices->items);
	return true;
}

/* Linux, smu_v13_0_0_ppt.c, smu_v14_0_2_ppt.c and smu_v13_0_6_ppt.c. */
const char *wl_clock_sensor_flaw(const struct wl_device *device)
{
	if (wl_is(device->processor, WL_GFX11 | WL_GFX12))
		return "gives an average that includes sleep";
	if (wl_is(device->processor, WL_GFX942_UP))
		return "reads the first XCC, and the kernel may have run on another";
	return NULL;
}

/*
 * Code for sramecc+ differs only in not relying on 16-bit loads to keep a register's other half, so
 * it runs anywhere. No page of a submission is ever absent, so either XNACK setting runs too.
 */
unsigned wl_target_fit(const struct wl_device *device, const struct wl_target *target)
{
	const struct wl_processor *processor = target->processor;
	if (!device->processor || (device->sramecc && target->sramecc == WL_OFF))
		return 0;
	bool exact = processor == device->processor;
	if (!exact && !(processor->generic && wl_is(processor, device->processor->archs)))
		return 0;
	bool same_ecc = device->sramecc || target->sramecc != WL_ON;
	bool without_xnack = target->xnack != WL_ON;
	return 1U + (exact ? 4U : 0U) + (same_ecc ? 2U : 0U) + (without_xnack ? 1U : 0U);
}
