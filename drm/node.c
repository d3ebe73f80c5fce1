#include "drm/node.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

bool wl_libdrm_load(struct wl_libdrm *drm, struct wl_error *error)
{
	struct wl_error cause;
	return WL_IMPORT("libdrm_amdgpu.so.1", WL_LIBDRM_FUNCTIONS, drm, &cause) ||
	       wl_fail(error,
		       "cannot reach a GPU: %s\ninstall libdrm 2.4.110 or later (libdrm-amdgpu1 on "
		       "Debian and Ubuntu)",
		       cause.message);
}

bool wl_drm_ok(int status, const char *action, struct wl_error *error)
{
	return !status || wl_fail(error, "cannot %s: %s", action, strerror(-status));
}

static enum wl_node_status explain_open(int cause, struct wl_error *error)
{
	if (cause == EACCES || cause == EPERM)
		wl_fail(error,
			"no permission to open the render node; join the group that owns "
			"it, usually with `sudo usermod -aG render $USER`, and log in again");
	else
		wl_drm_ok(-cause, "open the render node", error);
	return cause == ENOENT || cause == ENODEV ? WL_NODE_NO_GPU : WL_NODE_FAILED;
}

/* libdrm_amdgpu would send its requests to any driver whose major version is 3. */
static enum wl_node_status identify(const struct wl_libdrm *drm, int file, struct wl_error *error)
{
	drmVersionPtr version = drm->drmGetVersion(file);
	if (!version && errno != ENOTTY) {
		wl_drm_ok(-errno, "identify the GPU's driver", error);
		return WL_NODE_FAILED;
	}
	bool is_amdgpu = version && version->name && !strcmp(version->name, "amdgpu");
	drm->drmFreeVersion(version);
	if (is_amdgpu)
		return WL_NODE_OPEN;
	wl_fail(error, "not a render node of the amdgpu driver; `wavelint devices` lists those");
	return WL_NODE_NO_GPU;
}

enum wl_node_status wl_node_open(const struct wl_libdrm *drm, const char *path,
				 struct wl_node *node, struct wl_error *error)
{
	*node = (struct wl_node){ .drm = *drm };
	int file = open(path, O_RDWR | O_CLOEXEC | O_NOCTTY);
	if (file < 0)
		return explain_open(errno, error);
	enum wl_node_status status = identify(drm, file, error);
	uint32_t major;
	uint32_t minor;
	if (status == WL_NODE_OPEN &&
	    !wl_drm_ok(drm->amdgpu_device_initialize(file, &major, &minor, &node->handle),
		       "initialise libdrm for the GPU", error))
		status = WL_NODE_FAILED;
	close(file); /* libdrm keeps a duplicate */
	return status;
}

void wl_node_close(struct wl_node *node)
{
	node->drm.amdgpu_device_deinitialize(node->handle);
}
