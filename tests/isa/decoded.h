/* One instruction, assembled by llvm-mc and decoded, with the room that it needs. */
#ifndef WL_TESTS_DECODED_H
#define WL_TESTS_DECODED_H

#include "analyzer/isa/decode.h"
#include "analyzer/isa/print.h"

struct decoded {
	const struct wl_processor *processor;
	bool wave32;
	uint8_t bytes[20];
	struct wl_inst inst;
	struct wl_operand operands[WL_MAX_OPERANDS];
	char text[WL_INST_TEXT_SIZE];
};

const struct wl_processor *processor_named(const char *name);

/* The instruction must take all the bytes that `line` assembles to. Wave32 from gfx10. */
void decode_line(struct decoded *decoded, const char *processor, const char *line);

/* The same bytes, read as another processor or wave size would. */
void decode_again(struct decoded *decoded, const char *processor, bool wave32);

#endif
