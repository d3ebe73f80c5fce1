/* From what the driver says of a chip to the processor that compilers name. */
#ifndef WL_DRM_CHIPS_H
#define WL_DRM_CHIPS_H

#include <stdint.h>

/*
 * A name such as "gfx942", or null. `gc_version` is major << 16 | minor << 8 | revision, and 0
 * before Linux 6.0; then the family and the chip's external revision decide.
 */
const char *wl_chip_name(uint32_t gc_version, uint32_t family, uint32_t revision);

#endif
