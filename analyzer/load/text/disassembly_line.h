/* The lines that `wavelint disasm` and `llvm-objdump -d` print. */
#ifndef WL_LOAD_TEXT_DISASSEMBLY_LINE_H
#define WL_LOAD_TEXT_DISASSEMBLY_LINE_H

#include "analyzer/load/text/lexer.h"

enum wl_disassembly_kind {
	WL_REMARK_LINE, /* blank, a comment, a prompt or a relocation */
	WL_OBJECT_LINE, /* `text` is the object's name, and `target` may be given */
	WL_SECTION_LINE,
	WL_SYMBOL_LINE,
	WL_ZEROS_LINE, /* llvm-objdump's "..." */
	WL_CODE_LINE,  /* with an address, as it was printed */
	WL_OTHER_LINE, /* such as an instruction that somebody has added */
};

enum {
	WL_MOST_LISTED_WORDS = 6
};

struct wl_disassembly_line {
	enum wl_disassembly_kind kind;
	uint32_t number;
	struct wl_bytes text; /* the instruction or the name */
	struct wl_bytes target;
	struct wl_bytes comment; /* with its marker */
	uint64_t address;
	bool has_leading_address;	      /* it is from `wavelint disasm` */
	uint32_t words[WL_MOST_LISTED_WORDS]; /* from llvm-objdump */
	size_t word_count;
};

/* False at the end of the text. */
bool wl_next_disassembly_line(struct wl_lexer *lexer, struct wl_disassembly_line *line);

#endif
