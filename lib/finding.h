/* A finding as one run of bytes, so that it can wait for its turn after the checker moves on. */
#ifndef WL_LIB_FINDING_H
#define WL_LIB_FINDING_H

#include "analyzer/base/text.h"
#include "include/wavelint.h"

/*
 * Appends it at a size of `text` that is aligned for a pointer. What lives as long as the code
 * object is not copied: the rule, group, path, member and function, and the source's strings.
 */
void wl_pack_finding(struct wl_text *text, const struct wl_finding *finding);
/* The result points into `parcel`. */
struct wl_finding wl_unpack_finding(const void *parcel);

#endif
