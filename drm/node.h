/* An open render node, and the functions of libdrm. Private to this folder. */
#ifndef WL_DRM_NODE_H
#define WL_DRM_NODE_H

#include <amdgpu.h>
#include <amdgpu_drm.h>
#include <xf86drm.h>

#include "analyzer/load/import.h"

#define WL_LIBDRM_FUNCTIONS(X)                                                                     \
	X(drmGetVersion)                                                                           \
	X(drmFreeVersion)                                                                          \
	X(amdgpu_device_initialize)                                                                \
	X(amdgpu_device_deinitialize)                                                              \
	X(amdgpu_get_marketing_name)                                                               \
	X(amdgpu_query_info)                                                                       \
	X(amdgpu_query_hw_ip_info)                                                                 \
	X(amdgpu_query_sensor_info)                                                                \
	X(amdgpu_bo_alloc)                                                                         \
	X(amdgpu_bo_free)                                                                          \
	X(amdgpu_bo_cpu_map)                                                                       \
	X(amdgpu_bo_cpu_unmap)                                                                     \
	X(amdgpu_bo_va_op_raw)                                                                     \
	X(amdgpu_bo_export)                                                                        \
	X(amdgpu_va_range_alloc)                                                                   \
	X(amdgpu_va_range_free)                                                                    \
	X(amdgpu_cs_ctx_create)                                                                    \
	X(amdgpu_cs_ctx_free)                                                                      \
	X(amdgpu_cs_ctx_stable_pstate)                                                             \
	X(amdgpu_cs_submit_raw2)                                                                   \
	X(amdgpu_cs_query_fence_status)                                                            \
	X(amdgpu_cs_query_reset_state2)

/* Loaded on first use, so that other commands neither need the library nor wait for it. */
struct wl_libdrm {
	WL_LIBDRM_FUNCTIONS(WL_IMPORT_FIELD)
};

bool wl_libdrm_load(struct wl_libdrm *drm, struct wl_error *error);

/* Whether libdrm's `status` means success. If not, the error reads "cannot ACTION: reason". */
bool wl_drm_ok(int status, const char *action, struct wl_error *error);

struct wl_node {
	struct wl_libdrm drm;
	amdgpu_device_handle handle;
};

enum wl_node_status {
	WL_NODE_OPEN,
	WL_NODE_FAILED,
	WL_NODE_NO_GPU /* another driver's, or an unused partition's */
};

/* Fills `error` unless the node is open. */
enum wl_node_status wl_node_open(const struct wl_libdrm *drm, const char *path,
				 struct wl_node *node, struct wl_error *error);
void wl_node_close(struct wl_node *node);

#endif
