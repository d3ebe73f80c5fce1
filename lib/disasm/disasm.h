/* Code objects as text. */
#ifndef WL_LIB_DISASM_DISASM_H
#define WL_LIB_DISASM_DISASM_H

#include "include/wavelint.h"

/* As wl_lint_check(). The format "text" is a listing, and "asm" can be assembled again. */
struct wl_lint_report *wl_disassemble(const struct wl_lint_input *inputs, size_t count,
				      const struct wl_lint_options *options, wl_lint_sink *sink,
				      void *context);

#endif
