/* A metadata note as the YAML that LLVM makes it from. */
#ifndef WL_LIB_DISASM_METADATA_H
#define WL_LIB_DISASM_METADATA_H

#include "analyzer/base/bytes.h"
#include "analyzer/base/text.h"

/* An .amdgpu_metadata block. What is no MessagePack gives one that is refused, or differs. */
void wl_put_metadata(struct wl_text *text, struct wl_bytes note);

#endif
