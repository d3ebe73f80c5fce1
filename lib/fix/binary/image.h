/* Writes a code object anew, by a layout. */
#ifndef WL_LIB_FIX_BINARY_IMAGE_H
#define WL_LIB_FIX_BINARY_IMAGE_H

#include "lib/fix/binary/layout.h"

/*
 * Fills `image`, which has layout->file_size zeros. Every address that a header, table or
 * descriptor holds follows the moves. The distances in instructions are left to the caller.
 */
void wl_write_image(const struct wl_survey *survey, const struct wl_layout *layout, uint8_t *image);

/* Where the byte at `at` in the old section `index` is in the new image; null if there is no room.
 */
uint8_t *wl_moved_bytes(const struct wl_tables *tables, const struct wl_layout *layout,
			uint8_t *image, uint32_t index, struct wl_position at, size_t size);

#endif
