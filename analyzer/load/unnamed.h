/* Finds code that no symbol covers, such as the device functions of a stripped object. */
#ifndef WL_LOAD_UNNAMED_H
#define WL_LOAD_UNNAMED_H

#include "analyzer/base/bytes.h"

bool wl_is_padding(struct wl_bytes code);
size_t wl_bytes_without_padding(struct wl_bytes code);

/* Where code starts in `gap`, past any padding. False if the gap holds only padding or data. */
bool wl_find_unnamed_code(struct wl_bytes gap, size_t *offset);

/* Whether only padding lies between the end of a function and `offset`. */
bool wl_follows_return(struct wl_bytes code, size_t offset);

/*
 * The next PC-relative address that `code` computes, as an offset from its start. `cursor` starts
 * at 0. False at the end.
 */
bool wl_next_computed_address(struct wl_bytes code, size_t *cursor, uint64_t *offset);

#endif
