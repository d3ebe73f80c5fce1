/* The tool's side of lib/hook.h. Whatever goes wrong, these return, and leave errno as it was. */
#ifndef WL_HOOK_EXCHANGE_H
#define WL_HOOK_EXCHANGE_H

#include "lib/hook.h"

struct wl_mended {
	const struct wl_mended *next;
	size_t size;
	_Alignas(16) unsigned char data[];
};

void wl_announce(enum wl_hook_event event);
/*
 * Returns what to load instead, or null. It is never freed: the runtime keeps the address of what
 * it has loaded, for debuggers. Any thread.
 */
const struct wl_mended *wl_submit(const void *code, size_t size);

#endif
