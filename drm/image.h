/* A code object as the GPU sees it: its segments in their places, and relocated. */
#ifndef WL_DRM_IMAGE_H
#define WL_DRM_IMAGE_H

#include "analyzer/load/object.h"

struct wl_image {
	uint8_t *data; /* release with free() */
	uint64_t size;
	uint64_t descriptor, entry; /* the kernel's, as offsets */
};

/*
 * Builds the image that is to stand at `base`; its size does not depend on that. An object that
 * is not linked, such as assembled text, is linked here by itself.
 */
bool wl_image_build(const struct wl_object *object, const struct wl_kernel *kernel, uint64_t base,
		    struct wl_image *image, struct wl_error *error);

#endif
