/* Turns assembly text into code objects with llvm-mc. A refused line fails the test. */
#ifndef WL_TESTS_ASSEMBLE_H
#define WL_TESTS_ASSEMBLE_H

#include "analyzer/base/bytes.h"
#include "analyzer/load/open.h"

/* A relocatable object for `target` ("gfx90a:xnack+"). Release it with free_assembled(). */
struct wl_bytes assemble(const char *target, const char *source);

/*
 * The same, with `body` and an s_endpgm wrapped in a kernel `k` that owns 256 VGPRs and 64 KiB
 * of LDS. From gfx10 it runs in wave32, unless `body` contains "// wave64". If it contains
 * "no descriptor", `k` is a plain function; if "arguments at s[0:1]", it gets that pointer.
 */
struct wl_bytes assemble_kernel(const char *target, const char *body);

void free_assembled(struct wl_bytes object);

#endif
