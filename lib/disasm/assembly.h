/* A code object as text that LLVM assembles and links back to the same code and data. */
#ifndef WL_LIB_DISASM_ASSEMBLY_H
#define WL_LIB_DISASM_ASSEMBLY_H

#include "lib/request.h"

/* Whatever would not come back the same is a problem. */
void wl_write_assembly(struct wl_request *request);

#endif
