#include "analyzer/load/text/listing.h"

#include <stdlib.h>

#include "analyzer/load/limits.h"
#include "analyzer/load/state.h"
#include "analyzer/load/text/comments.h"
#include "analyzer/load/text/encoding.h"
#include "analyzer/load/text/nesting.h"

/* Where a line is assembled more than once, its label comes from this macro, made unique. */
#define MARK_MACRO "wavelint.mark"
static const char prologue[] = ".macro " MARK_MACRO " id\n" WL_MARK_PREFIX "\\id\\().\\@:\n.endm";

struct file {
	struct wl_source_text text;
	struct wl_lexer lexer;
	struct wl_file source; /* unless it is the main one */
	const struct file *includer;
	unsigned depth;
};

struct include {
	struct wl_store *store;
};

struct lister {
	struct wl_arena *arena;
	const struct wl_source_text *main;
	struct wl_listing *listing;
	FILE *output;
	uint32_t output_line;

	struct wl_nesting nesting;
	bool escapes;  /* what is written is to come out of a macro unchanged */
	bool verbatim; /* in a descriptor or metadata, where no label may stand */
	WL_LIST(struct include) includes;
	uint64_t text_bytes;
};

static const char *const verbatim_starts[] = {
	".amdhsa_kernel",     ".amdgpu_metadata",	  ".amdgpu_pal_metadata",
	".amd_kernel_code_t", ".amd_amdgpu_hsa_metadata", NULL,
};

static void write_line(struct lister *lister, struct wl_bytes line)
{
	if (!lister->output)
		return;
	for (size_t i = 0; i < line.size; i++)
		lister->output_line += line.data[i] == '\n';
	for (const uint8_t *backslash;
	     lister->escapes && (backslash = memchr(line.data, '\\', line.size));) {
		size_t length = (size_t)(backslash + 1 - line.data);
		fwrite_unlocked(line.data, 1, length, lister->output);
		fputs_unlocked("\\()", lister->output);
		line = wl_after(line, length);
	}
	fwrite_unlocked(line.data, 1, line.size, lister->output);
	fputc_unlocked('\n', lister->output);
	lister->output_line++;
}

static void write_text(struct lister *lister, const char *text)
{
	write_line(lister, wl_bytes_of_text(text));
}

static void write_mark(struct lister *lister, char kind, size_t index)
{
	char mark[64];
	if (lister->nesting.macro_depth || lister->nesting.loop_depth)
		snprintf(mark, sizeof(mark), MARK_MACRO " %c%zu", kind, index);
	else
		snprintf(mark, sizeof(mark), WL_MARK_PREFIX "%c%zu:", kind, index);
	write_text(lister, mark);
}

/* "amdgcn-amd-amdhsa--gfx90a:xnack+". One that a macro fills in says nothing. */
static void note_target(struct lister *lister, struct wl_bytes text)
{
	struct wl_listing *listing = lister->listing;
	const char *full = wl_copy_text(lister->arena, wl_unquote(text));
	const char *id = strstr(full, "gfx");
	if (!id || strchr(full, '\\'))
		return;
	if (strstr(full, "amdpal"))
		listing->triple = "amdgcn-amd-amdpal";
	else if (strstr(full, "mesa3d"))
		listing->triple = "amdgcn-amd-mesa3d";
	listing->several_targets |= listing->target_id && strcmp(listing->target_id, id) != 0;
	listing->target_id = id;
}

static void read_verbatim(struct lister *lister, const struct wl_statement *statement)
{
	static const char target_key[] = "amdhsa.target:";
	struct wl_listing *listing = lister->listing;
	uint64_t wave32 = 0;

	if (wl_word_is(statement->word, ".amdhsa_wavefront_size32") &&
	    wl_read_number(statement->operands, &wave32)) {
		listing->has_wave32_kernel |= wave32 != 0;
		listing->has_wave64_kernel |= wave32 == 0;
	} else if (wl_starts_with(statement->code, target_key) && !listing->target_id) {
		struct wl_bytes value = wl_trim(wl_after(statement->code, strlen(target_key)));
		if (value.size > 2 && value.data[0] == '\'')
			value = (struct wl_bytes){ value.data + 1, value.size - 2 };
		note_target(lister, value);
	}
	lister->verbatim = !wl_starts_with(statement->word, ".end_amd");
}

static void list_comments(struct lister *lister, const struct file *file, uint32_t line,
			  struct wl_comment *comments, size_t count)
{
	struct wl_listing *listing = lister->listing;
	for (size_t i = 0; i < count; i++) {
		comments[i].file = file->text.name;
		comments[i].line = line;
		comments[i].in_body = lister->nesting.macro_depth || lister->nesting.loop_depth;
		write_mark(lister, WL_COMMENT_MARK, listing->comments.count);
		*WL_APPEND(lister->arena, &listing->comments) = comments[i];
	}
}

/* Guarded files may include each other once: the second time, the guard skips the .include. */
static bool is_cycle(const struct file *file)
{
	unsigned times = 0;
	for (const struct file *outer = file->includer; outer; outer = outer->includer)
		times += wl_is_same_file(&outer->source, &file->source);
	return times > 1;
}

static bool list_file(struct lister *lister, struct file *file, struct wl_error *error);

/* A fault becomes an .error, which is silent if a conditional skips the directive. */
static void write_refusal(struct lister *lister, const char *message, const char *name,
			  const char *reason)
{
	write_text(lister,
		   wl_arena_printf(lister->arena, ".error \"%s'%s'%s\"", message, name, reason));
}

/* Null once a refusal is written. The store is released with the lister. */
static struct wl_store **load_include(struct lister *lister, const char *message, const char *name,
				      struct file *included)
{
	struct wl_store **store = &WL_APPEND(lister->arena, &lister->includes)->store;
	*store = NULL;
	included->source =
		wl_find_include(lister->arena, lister->main, included->includer->text.name, name,
				&included->text.name);
	*store = included->source.store;
	if (*store)
		return store;
	const char *absent = lister->main->files.on_disk ? "" : ", which is not in the archive";
	write_refusal(lister, message, name,
		      included->source.is_special ? ", which is a pipe or device" : absent);
	return NULL;
}

static bool list_include(struct lister *lister, const struct file *file, uint32_t line,
			 const char *name, struct wl_error *error)
{
	struct file included = { .includer = file, .depth = file->depth + 1 };
	if (lister->includes.count >= WL_MAX_INCLUDES || included.depth > WL_MAX_INCLUDE_DEPTH)
		return wl_fail(error, "%s:%u: includes are over the limit of %d, nested %d deep",
			       file->text.name, line, WL_MAX_INCLUDES, WL_MAX_INCLUDE_DEPTH);

	struct wl_store **store = load_include(lister, WL_CANNOT_INCLUDE, name, &included);
	if (!store)
		return true;
	if (is_cycle(&included)) {
		write_refusal(lister, "endless .include of ", name, "");
		return true;
	}
	if (wl_is_utf16((*store)->bytes)) {
		struct wl_store *original = *store;
		*store = wl_utf16_to_utf8(original->bytes, error);
		wl_store_release(original);
		if (!*store)
			return false;
	}
	included.text.bytes = (*store)->bytes;
	included.text.first_line = 1;
	return list_file(lister, &included, error);
}

static void write_labels(struct lister *lister, const struct wl_statement *statement)
{
	const uint8_t *start = statement->code.data;
	write_line(lister, (struct wl_bytes){ start, (size_t)(statement->word.data - start) });
}

/* What is not put in place goes to the macros of write_file_macro(), whose names have one case. */
static bool list_file_directive(struct lister *lister, const struct file *file,
				const struct wl_statement *statement, struct wl_error *error)
{
	struct wl_bytes operands = statement->operands;
	bool is_binary = wl_word_is(statement->word, ".incbin");
	write_labels(lister, statement);
	if (!is_binary && !memchr(operands.data, '\\', operands.size))
		return list_include(lister, file, statement->line,
				    wl_copy_text(lister->arena, wl_unquote(operands)), error);
	write_text(lister,
		   wl_arena_printf(lister->arena, "%s %s", is_binary ? ".incbin" : ".include",
				   wl_copy_text(lister->arena, operands)));
	return true;
}

static void note_compiler(struct lister *lister, struct wl_bytes ident)
{
	static const char key[] = "clang version ";
	const char *version = strstr(wl_copy_text(lister->arena, ident), key);
	if (version)
		lister->listing->compiler_version = strtol(version + strlen(key), NULL, 10);
}

static bool list_statement(struct lister *lister, const struct file *file,
			   const struct wl_statement *statement, struct wl_error *error)
{
	struct wl_listing *listing = lister->listing;
	struct wl_bytes word = statement->word;
	bool called = wl_is_macro(&lister->nesting, word);
	*WL_APPEND(lister->arena, &listing->lines) = (struct wl_listed_line){
		.source = { .file = file->text.name,
			    .line = statement->line,
			    .in_macro = called || lister->nesting.loop_depth },
		.output_line = lister->output_line,
	};
	if (lister->verbatim) {
		read_verbatim(lister, statement);
		write_line(lister, statement->whole);
		return true;
	}

	bool is_instruction = wl_is_gpu_instruction(statement);
	listing->mentions_gpu |= is_instruction || wl_is_gpu_directive(statement);
	listing->emits_code |= !lister->nesting.macro_depth && (is_instruction || called);
	if (!lister->nesting.macro_depth && word.size)
		write_mark(lister, WL_LINE_MARK, listing->lines.count - 1);

	/* The assembler would only compare these with its options, which are made from them. */
	if (wl_word_in(word, (const char *const[]){ ".amdgcn_target", ".amd_amdgpu_isa", NULL })) {
		note_target(lister, statement->operands);
		return true;
	}
	if (wl_word_is(word, ".include") || wl_word_is(word, ".incbin"))
		return list_file_directive(lister, file, statement, error);
	/* It would print into the object, which also goes to standard output. */
	if (wl_word_is(word, ".print") && !called) {
		write_labels(lister, statement);
		return true;
	}
	if (wl_word_is(word, ".ident"))
		note_compiler(lister, statement->operands);

	write_line(lister, statement->code);
	wl_follow_nesting(&lister->nesting, statement);
	if (wl_starts_with(word, ".")) {
		lister->verbatim = wl_word_in(word, verbatim_starts);
		listing->emits_code |=
			!lister->nesting.macro_depth && wl_word_is(word, ".amdhsa_kernel");
		if (wl_word_is(word, ".amdgpu_pal_metadata"))
			listing->triple = "amdgcn-amd-amdpal";
	}
	return true;
}

/* A waiver belongs to the code on its line; any other comment comes after that code. */
static bool list_line(struct lister *lister, const struct file *file,
		      const struct wl_statement *statement, struct wl_error *error)
{
	struct wl_comment comments[WL_MAX_RULES_PER_COMMENT];
	size_t count = statement->comment.size && !lister->verbatim
			       ? wl_read_comment(lister->arena, statement->comment, comments)
			       : 0;
	bool is_waiver = count && comments[0].kind == WL_ALLOW;
	if (is_waiver)
		list_comments(lister, file, statement->line, comments, count);
	if ((statement->code.size || lister->verbatim) &&
	    !list_statement(lister, file, statement, error))
		return false;
	if (!is_waiver && !lister->verbatim)
		list_comments(lister, file, statement->line, comments, count);
	return true;
}

/* The preprocessor escapes names as in C, with octal for all that is not printable ASCII. */
static const char *name_in_marker(struct lister *lister, struct wl_bytes marker)
{
	const char *quote = strchr(wl_copy_text(lister->arena, marker), '"');
	char *name = WL_ZEROED(lister->arena, char, marker.size + 1);
	char *next = name;
	for (const char *at = quote ? quote + 1 : ""; *at && *at != '"'; at++) {
		if (*at != '\\' || !at[1]) {
			*next++ = *at;
		} else if (strspn(at + 1, "01234567") >= 3) {
			*next++ = (char)((at[1] - '0') * 64 + (at[2] - '0') * 8 + at[3] - '0');
			at += 3;
		} else {
			at++;
			*next++ = (char)(*at == 'n' ? '\n' : *at == 't' ? '\t' : *at);
		}
	}
	/* The preprocessor has the root of an archive as "/". */
	return lister->main->files.on_disk ? name : name + strspn(name, "/");
}

/* # LINE "FILE" */
static void follow_line_marker(struct lister *lister, struct file *file, struct wl_bytes marker)
{
	uint64_t line = 0;
	if (!wl_read_number(wl_first_name(wl_trim(marker)), &line))
		return;
	const char *name = name_in_marker(lister, marker);
	file->text.name = strcmp(name, "<stdin>") == 0 ? lister->main->name : name;
	file->lexer.line = (uint32_t)line;
}

static bool list_file(struct lister *lister, struct file *file, struct wl_error *error)
{
	lister->text_bytes += file->text.bytes.size;
	if (lister->text_bytes > WL_MAX_ASSEMBLY_BYTES)
		return wl_fail(error, "the text with its includes is over the limit of 256 MiB");

	struct wl_statement statement;
	file->lexer = wl_lexer_start(file->text.bytes, file->text.first_line);
	while (wl_next_statement(&file->lexer, &statement)) {
		if (statement.is_hash_line && file->text.preprocessed)
			follow_line_marker(lister, file, statement.comment);
		else if (!file->includer && !lister->verbatim &&
			 wl_is_preprocessor_line(&statement))
			lister->listing->needs_preprocessor = true;

		if (!list_line(lister, file, &statement, error))
			return false;
		if (wl_least_statements(&lister->nesting) > WL_MAX_STATEMENTS ||
		    lister->listing->lines.count + lister->listing->comments.count >
			    WL_MAX_STATEMENTS)
			return wl_fail(error, "%s:%u: it expands past the limit of %d statements",
				       file->text.name, statement.line, WL_MAX_STATEMENTS);
	}
	return true;
}

/* The assembler reads it itself: the directive in capitals is not hidden by the macro. */
static void write_incbin_of_file(struct lister *lister, const char *path)
{
	char *quoted = WL_ZEROED(lister->arena, char, 4 * strlen(path) + 1);
	for (size_t i = 0; path[i]; i++)
		snprintf(quoted + 4 * i, 5, "\\%03o", (uint8_t)path[i]);
	write_text(lister,
		   wl_arena_printf(lister->arena,
				   ".ifb \\wavelint.count\n.INCBIN \"%s\", \\wavelint.skip\n.else\n"
				   ".INCBIN \"%s\", \\wavelint.skip, \\wavelint.count\n.endif",
				   quoted, quoted));
}

/* Only the assembler can work out `skip` and `count`, so it picks the bytes. */
static void write_incbin_of_bytes(struct lister *lister, const char *name, struct wl_bytes bytes)
{
	const size_t bytes_per_line = 1024;
	if (bytes.size > WL_MAX_ARCHIVED_INCBIN_BYTES) {
		write_refusal(lister, WL_CANNOT_INCBIN, name, ", which is over the limit of 4 MiB");
		return;
	}
	write_text(lister, ".Lwavelint.at = -(\\wavelint.skip)\n.Lwavelint.end = 0x7fffffff\n"
			   ".ifnb \\wavelint.count\n.Lwavelint.end = \\wavelint.count\n.endif");
	for (size_t at = 0; lister->output && at < bytes.size; at += bytes_per_line) {
		fputs_unlocked(".irp wavelint.byte", lister->output);
		for (size_t i = at; i < bytes.size && i < at + bytes_per_line; i++)
			fprintf(lister->output, ",%u", bytes.data[i]);
		write_text(
			lister,
			"\n.if .Lwavelint.at >= 0 && .Lwavelint.at < .Lwavelint.end\n"
			".byte \\wavelint.byte\n.endif\n.Lwavelint.at = .Lwavelint.at + 1\n.endr");
	}
}

static bool list_requested(struct lister *lister, const struct file *main,
			   const struct wl_requested_file *request, struct wl_error *error)
{
	if (!request->is_binary) {
		lister->escapes = true;
		bool listed =
			list_include(lister, main, main->text.first_line, request->name, error);
		lister->escapes = lister->verbatim = false;
		return listed;
	}
	struct file included = { .includer = main };
	struct wl_store **store = load_include(lister, WL_CANNOT_INCBIN, request->name, &included);
	if (store && lister->main->files.on_disk)
		write_incbin_of_file(lister, included.text.name);
	else if (store)
		write_incbin_of_bytes(lister, request->name, (*store)->bytes);
	return true;
}

static void follow_text(struct lister *lister, const char *text)
{
	struct wl_lexer lexer = wl_lexer_start(wl_bytes_of_text(text), 1);
	for (struct wl_statement statement; wl_next_statement(&lexer, &statement);)
		wl_follow_nesting(&lister->nesting, &statement);
}

/*
 * A macro hides the directive of its name. So .include and .incbin come here however the text puts
 * them together, and the assembler opens nothing that was not looked at first.
 */
static bool write_file_macro(struct lister *lister, const struct file *main, bool is_binary,
			     struct wl_error *error)
{
	write_text(lister, is_binary
				   ? ".macro .incbin wavelint.name, wavelint.skip=0, wavelint.count"
				   : ".macro .include wavelint.name");
	follow_text(lister, ".macro wavelint.file");
	for (size_t i = 0; i < main->text.requested_count; i++) {
		const struct wl_requested_file *request = &main->text.requested[i];
		if (request->is_binary != is_binary)
			continue;
		write_text(lister,
			   wl_arena_printf(lister->arena, ".ifeqs \"\\wavelint.name\", \"%s\"",
					   request->name));
		if (!list_requested(lister, main, request, error))
			return false;
		write_text(lister, ".exitm\n.endif");
	}
	write_refusal(lister, is_binary ? WL_CANNOT_INCBIN : WL_CANNOT_INCLUDE, "\\wavelint.name",
		      "");
	write_text(lister, ".endm");
	follow_text(lister, ".endm");
	return true;
}

static bool list_all(void *context, struct wl_error *error)
{
	struct lister *lister = context;
	struct file file = { .text = *lister->main };
	wl_nesting_start(&lister->nesting, lister->arena);
	write_text(lister, prologue);
	for (size_t i = 0; i < file.text.flags.symbols.count; i++)
		write_text(lister, file.text.flags.symbols.items[i]);
	return write_file_macro(lister, &file, false, error) &&
	       write_file_macro(lister, &file, true, error) && list_file(lister, &file, error);
}

bool wl_make_listing(struct wl_arena *arena, const struct wl_source_text *text, FILE *output,
		     struct wl_listing *listing, struct wl_error *error)
{
	struct lister lister = {
		.arena = arena,
		.main = text,
		.listing = listing,
		.output = output,
		.output_line = 1,
	};
	*listing = (struct wl_listing){
		.triple = "amdgcn-amd-amdhsa",
		.needs_preprocessor = text->flags.macros.count > 0,
	};
	bool listed = wl_arena_run(arena, list_all, &lister, error);
	wl_nesting_free(&lister.nesting);
	for (size_t i = 0; i < lister.includes.count; i++)
		wl_store_release(lister.includes.items[i].store);
	if (listed && output && (fflush(output) != 0 || ferror(output)))
		return wl_fail_errno(error, "pass the text to the assembler");
	return listed;
}

const struct wl_source_line *wl_listed_source(const struct wl_listing *listing,
					      uint64_t output_line)
{
	for (size_t i = listing->lines.count; i > 0; i--)
		if (listing->lines.items[i - 1].output_line <= output_line)
			return &listing->lines.items[i - 1].source;
	return NULL;
}
