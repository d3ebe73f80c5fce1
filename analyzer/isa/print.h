/* Instructions as text, spelled as llvm-objdump 22 spells them. */
#ifndef WL_ISA_PRINT_H
#define WL_ISA_PRINT_H

#include "analyzer/isa/inst.h"
#include "analyzer/isa/target.h"

enum {
	WL_INST_TEXT_SIZE = 512,
	WL_REGISTER_TEXT_SIZE = 32
};

/* Registers appear as encoded, without VGPR banks. Returns the length; `text` ends in a NUL. */
size_t wl_print_inst(const struct wl_processor *processor, const struct wl_inst *inst,
		     char text[WL_INST_TEXT_SIZE]);

/* Such as "v[4:7]", "vcc" or "m0". */
const char *wl_register_name(const struct wl_processor *processor, unsigned reg, unsigned count,
			     char text[WL_REGISTER_TEXT_SIZE]);

/* The operation's name in lower case, the same on every target: "ds_read_b32". */
const char *wl_op_name(enum wl_op op);

#endif
