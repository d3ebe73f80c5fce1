/* A kernel's descriptor as the directives that LLVM makes it from. */
#ifndef WL_LIB_DISASM_DESCRIPTOR_H
#define WL_LIB_DISASM_DESCRIPTOR_H

#include "analyzer/base/bytes.h"
#include "analyzer/base/text.h"
#include "analyzer/isa/target.h"

/* An .amdhsa_kernel block. Bits that no directive sets are lost. */
void wl_put_descriptor(struct wl_text *text, const struct wl_processor *processor, const char *name,
		       struct wl_bytes descriptor);

#endif
