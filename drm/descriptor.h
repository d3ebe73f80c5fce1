/* The fields of a kernel descriptor that a dispatch reads. LLVM, AMDGPUUsage. */
#ifndef WL_DRM_DESCRIPTOR_H
#define WL_DRM_DESCRIPTOR_H

#include "analyzer/load/descriptor.h"

enum {
	WL_ENTRY_ALIGNMENT = 256,
	WL_MAX_USER_SGPRS = 16,
};

struct wl_descriptor {
	uint32_t rsrc1, rsrc2, rsrc3;
	uint32_t properties;
	uint32_t preload_dwords, preload_first_dword;
	uint32_t user_sgprs; /* may be more than the properties and the preload add up to */
	bool enables_scratch;
};

static inline struct wl_descriptor wl_read_descriptor(const uint8_t *bytes)
{
	uint32_t rsrc2 = wl_le32(bytes + WL_DESCRIPTOR_RSRC2);
	uint32_t preload = wl_le16(bytes + WL_DESCRIPTOR_PRELOAD);
	return (struct wl_descriptor){
		.rsrc1 = wl_le32(bytes + WL_DESCRIPTOR_RSRC1),
		.rsrc2 = rsrc2,
		.rsrc3 = wl_le32(bytes + WL_DESCRIPTOR_RSRC3),
		.properties = wl_le16(bytes + WL_DESCRIPTOR_PROPERTIES),
		.preload_dwords = preload & 0x7f,
		.preload_first_dword = preload >> 7,
		.user_sgprs = rsrc2 >> 1 & 0x1f,
		.enables_scratch = rsrc2 & 1,
	};
}

#endif
