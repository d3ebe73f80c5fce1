/* Splits assembly text into statements and comments, as LLVM's assembler would. */
#ifndef WL_LOAD_TEXT_LEXER_H
#define WL_LOAD_TEXT_LEXER_H

#include "analyzer/load/slices.h"

/* One line, or several that a block comment joins. All parts point into the text. */
struct wl_statement {
	uint32_t line;	       /* where its code starts */
	struct wl_bytes whole; /* without the line end */
	struct wl_bytes code;  /* without the comments and blanks around it */
	struct wl_bytes word;  /* the mnemonic, directive or macro after any labels */
	struct wl_bytes operands;
	struct wl_bytes comment; /* the last one, without its markers */
	bool is_assignment;	 /* NAME = VALUE, which has no `word` */
	bool is_hash_line;	 /* a comment to the assembler, but maybe not to the preprocessor */
};

struct wl_lexer {
	struct wl_bytes rest;
	uint32_t line;
};

/* Skips a UTF-8 byte-order mark. */
struct wl_lexer wl_lexer_start(struct wl_bytes text, uint32_t first_line);
bool wl_next_statement(struct wl_lexer *lexer, struct wl_statement *statement);

/* Directives and mnemonics ignore case. */
bool wl_word_is(struct wl_bytes word, const char *text);
bool wl_word_starts(struct wl_bytes word, const char *prefix);
bool wl_word_in(struct wl_bytes word, const char *const texts[]);
struct wl_bytes wl_trim(struct wl_bytes text);
/* The name that `text` starts with; may be empty. */
struct wl_bytes wl_first_name(struct wl_bytes text);
/* What is between the first two double quotes; else all of `text`. */
struct wl_bytes wl_unquote(struct wl_bytes text);
/* False unless `text` is a number and nothing else. */
bool wl_read_number(struct wl_bytes text, uint64_t *value);

bool wl_is_gpu_instruction(const struct wl_statement *statement);
bool wl_is_gpu_directive(const struct wl_statement *statement);
bool wl_is_preprocessor_line(const struct wl_statement *statement);

#endif
