/* The fingerprint of a finding. Users have stored these, so what goes in must never change. */
#ifndef WL_HAZARDS_FINGERPRINT_H
#define WL_HAZARDS_FINGERPRINT_H

#include "analyzer/flow/code.h"

enum {
	WL_HASH_TEXT_SIZE = 17
};

/* Of the rule's name, the processor, the function's name and the instruction at `index`. */
uint64_t wl_fingerprint(const char *rule, const struct wl_code *code, uint32_t index);

/* Goes on from `hash`, which starts as 0. The result is the same on every host. */
uint64_t wl_hash_string(const char *string, uint64_t hash);
/* Sixteen hexadecimal digits. */
const char *wl_hash_text(uint64_t hash, char text[WL_HASH_TEXT_SIZE]);

#endif
