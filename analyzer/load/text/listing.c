#include "analyzer/load/text/listing.h"

#include <search.h>
#include <stdlib.h>
#include <sys/param.h>

#include "analyzer/load/limits.h"
#include "analyzer/load/state.h"
#include "analyzer/load/text/comments.h"
#include "analyzer/load/text/encoding.h"

/* Where a line is assembled more than once, its label comes from this macro, made unique. */
#define MARK_MACRO "wavelint.mark"
static const char prologue[] = ".macro " MARK_MACRO " id\n" WL_MARK_PREFIX "\\id\\().\\@:\n.endm";

struct macro {
	struct wl_bytes name;
	uint64_t statements; /* the fewest that a call expands to */
};

/* An open .macro, .rept, .irp or .if. */
struct block {
	struct macro *macro;
	uint64_t repeats, statements;
	bool is_loop;
};

struct file {
	struct wl_text text;
	struct wl_lexer lexer;
	struct stat status;
	const struct file *includer;
	unsigned depth;
};

struct lister {
	struct wl_arena *arena;
	const struct wl_text *main;
	struct wl_listing *listing;
	FILE *output;
	uint32_t output_line;

	WL_LIST(struct block) blocks; /* the first stands for the whole text */
	unsigned macro_depth, loop_depth;
	bool verbatim; /* in a descriptor or metadata, where no label may stand */
	void *macros;  /* a tsearch() tree */
	WL_LIST(struct wl_store *) includes;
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
	fwrite_unlocked(line.data, 1, line.size, lister->output);
	fputc_unlocked('\n', lister->output);
	lister->output_line++;
}

static void write_text(struct lister *lister, const char *text)
{
	write_line(lister, (struct wl_bytes){ (const uint8_t *)text, strlen(text) });
}

static void write_mark(struct lister *lister, char kind, size_t index)
{
	char mark[64];
	if (lister->macro_depth || lister->loop_depth)
		snprintf(mark, sizeof(mark), MARK_MACRO " %c%zu", kind, index);
	else
		snprintf(mark, sizeof(mark), WL_MARK_PREFIX "%c%zu:", kind, index);
	write_text(lister, mark);
}

static const char *copy(struct lister *lister, struct wl_bytes text)
{
	return wl_arena_printf(lister->arena, "%.*s", (int)text.size, (const char *)text.data);
}

static int compare_macros(const void *left, const void *right)
{
	struct wl_bytes a = ((const struct macro *)left)->name;
	struct wl_bytes b = ((const struct macro *)right)->name;
	return a.size == b.size ? memcmp(a.data, b.data, a.size) : a.size < b.size ? -1 : 1;
}

static const struct macro *macro_called(const struct lister *lister, struct wl_bytes word)
{
	struct macro wanted = { .name = word };
	struct macro **node = word.size ? tfind(&wanted, &lister->macros, compare_macros) : NULL;
	return node ? *node : NULL;
}

static void count_statements(struct lister *lister, uint64_t statements)
{
	struct block *block = &lister->blocks.items[lister->blocks.count - 1];
	block->statements = MIN(block->statements + statements, WL_MAX_STATEMENTS + 1);
}

static void open_block(struct lister *lister, struct macro *macro, bool is_loop, uint64_t repeats)
{
	*WL_APPEND(lister->arena, &lister->blocks) =
		(struct block){ macro, MIN(repeats, WL_MAX_STATEMENTS + 1), 0, is_loop };
	lister->macro_depth += macro != NULL;
	lister->loop_depth += is_loop;
}

static void close_block(struct lister *lister)
{
	struct block block = lister->blocks.items[--lister->blocks.count];
	lister->macro_depth -= block.macro != NULL;
	lister->loop_depth -= block.is_loop;
	if (block.macro)
		block.macro->statements = block.statements;
	count_statements(lister, block.repeats * block.statements);
}

/* Conditionals that are still open inside it, as a macro may leave them, end with it. */
static void close_body(struct lister *lister, const unsigned *depth)
{
	for (unsigned before = *depth; before && *depth == before;)
		close_block(lister);
}

/* Tracks nesting, and a lower bound on the size of the expansion: .if bodies count for nothing. */
static void follow_blocks(struct lister *lister, const struct wl_statement *statement)
{
	struct wl_bytes word = statement->word;
	const struct block *innermost = &lister->blocks.items[lister->blocks.count - 1];
	uint64_t repeats = 1;

	if (wl_word_is(word, ".macro")) {
		struct macro *macro = WL_NEW(lister->arena, struct macro, 1);
		*macro = (struct macro){ .name = wl_first_name(statement->operands) };
		tsearch(macro, &lister->macros, compare_macros);
		open_block(lister, macro, false, 0);
	} else if (wl_word_in(word, (const char *const[]){ ".rept", ".rep", NULL })) {
		open_block(lister, NULL, true,
			   wl_read_number(statement->operands, &repeats) ? repeats : 1);
	} else if (wl_word_in(word, (const char *const[]){ ".irp", ".irpc", NULL })) {
		open_block(lister, NULL, true, 1);
	} else if (wl_starts_with(word, ".if")) {
		open_block(lister, NULL, false, 0);
	} else if (wl_word_in(word, (const char *const[]){ ".endm", ".endmacro", NULL })) {
		close_body(lister, &lister->macro_depth);
	} else if (wl_word_is(word, ".endr")) {
		close_body(lister, &lister->loop_depth);
	} else if (wl_word_is(word, ".endif") && lister->blocks.count > 1 && !innermost->macro &&
		   !innermost->is_loop) {
		close_block(lister);
	}
}

/* "amdgcn-amd-amdhsa--gfx90a:xnack+". One that a macro fills in says nothing. */
static void note_target(struct lister *lister, struct wl_bytes text)
{
	struct wl_listing *listing = lister->listing;
	const char *full = copy(lister, wl_unquote(text));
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
		write_mark(lister, WL_COMMENT_MARK, listing->comments.count);
		*WL_APPEND(lister->arena, &listing->comments) = comments[i];
	}
}

/* Beside the including file, beside the main file, then in the working directory. */
static struct wl_store *find_include(struct lister *lister, const char *name, struct file *included)
{
	const char *bases[] = { included->includer->text.name, lister->main->name, "" };
	struct wl_error ignored;
	for (size_t i = 0; lister->main->on_disk && i < WL_COUNT_OF(bases); i++) {
		int length = name[0] == '/' ? 0 : wl_directory_length(bases[i]);
		const char *path = wl_arena_printf(lister->arena, "%.*s%s", length, bases[i], name);
		struct wl_store *store = wl_store_load(path, &included->status, &ignored);
		included->text.name = path;
		if (store)
			return store;
	}
	return NULL;
}

/* Guarded files may include each other once: the second time, the guard skips the .include. */
static bool is_cycle(const struct file *file)
{
	unsigned times = 0;
	for (const struct file *outer = file->includer; outer; outer = outer->includer)
		times += outer->status.st_ino == file->status.st_ino &&
			 outer->status.st_dev == file->status.st_dev;
	return times > 1;
}

static bool list_file(struct lister *lister, struct file *file, struct wl_error *error);

/* A fault becomes an .error, which is silent if a conditional skips the .include. */
static bool list_include(struct lister *lister, const struct file *file,
			 const struct wl_statement *statement, struct wl_error *error)
{
	const char *name = copy(lister, wl_unquote(statement->operands));
	struct file included = { .includer = file, .depth = file->depth + 1 };
	if (lister->includes.count == WL_MAX_INCLUDES || included.depth > WL_MAX_INCLUDE_DEPTH)
		return wl_fail(error, "%s:%u: includes are over the limit of %d, nested %d deep",
			       file->text.name, statement->line, WL_MAX_INCLUDES,
			       WL_MAX_INCLUDE_DEPTH);

	struct wl_store **store = WL_APPEND(lister->arena, &lister->includes);
	*store = NULL;
	*store = find_include(lister, name, &included);
	if (!*store || is_cycle(&included)) {
		write_text(lister,
			   wl_arena_printf(lister->arena, ".error \"%s '%s'\"",
					   *store ? "endless .include of" : "cannot .include",
					   name));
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

static bool list_statement(struct lister *lister, const struct file *file,
			   const struct wl_statement *statement, struct wl_error *error)
{
	struct wl_listing *listing = lister->listing;
	struct wl_bytes word = statement->word;
	const struct macro *called = macro_called(lister, word);
	*WL_APPEND(lister->arena, &listing->lines) = (struct wl_listed_line){
		.source = { .file = file->text.name,
			    .line = statement->line,
			    .in_macro = called || lister->loop_depth },
		.output_line = lister->output_line,
	};
	if (lister->verbatim) {
		read_verbatim(lister, statement);
		write_line(lister, statement->whole);
		return true;
	}

	bool is_instruction = wl_is_gpu_instruction(statement);
	listing->mentions_gpu |= is_instruction || wl_is_gpu_directive(statement);
	listing->emits_code |= !lister->macro_depth && (is_instruction || called);
	count_statements(lister, called ? called->statements + 1 : 1);
	if (!lister->macro_depth && word.size)
		write_mark(lister, WL_LINE_MARK, listing->lines.count - 1);

	/* The assembler would only compare these with its options, which are made from them. */
	if (wl_word_in(word, (const char *const[]){ ".amdgcn_target", ".amd_amdgpu_isa", NULL })) {
		note_target(lister, statement->operands);
		return true;
	}
	/* Any labels in front of it stay. A name that a macro fills in is left to the assembler. */
	if (wl_word_is(word, ".include") &&
	    !memchr(statement->operands.data, '\\', statement->operands.size)) {
		write_line(lister, (struct wl_bytes){ statement->code.data,
						      (size_t)(word.data - statement->code.data) });
		return list_include(lister, file, statement, error);
	}

	write_line(lister, statement->code);
	if (wl_starts_with(word, ".")) {
		follow_blocks(lister, statement);
		lister->verbatim = wl_word_in(word, verbatim_starts);
		listing->emits_code |= !lister->macro_depth && wl_word_is(word, ".amdhsa_kernel");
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

/* # LINE "FILE" */
static void follow_line_marker(struct lister *lister, struct file *file, struct wl_bytes marker)
{
	uint64_t line = 0;
	if (!wl_read_number(wl_first_name(wl_trim(marker)), &line))
		return;
	struct wl_bytes name = wl_unquote(marker);
	file->text.name = wl_word_is(name, "<stdin>") ? lister->main->name : copy(lister, name);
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
		if (lister->blocks.items[0].statements > WL_MAX_STATEMENTS ||
		    lister->listing->lines.count + lister->listing->comments.count >
			    WL_MAX_STATEMENTS)
			return wl_fail(error, "%s:%u: it expands past the limit of %d statements",
				       file->text.name, statement.line, WL_MAX_STATEMENTS);
	}
	return true;
}

static bool list_all(void *context, struct wl_error *error)
{
	struct lister *lister = context;
	struct file file = { .text = *lister->main };
	open_block(lister, NULL, false, 1);
	write_text(lister, prologue);
	return list_file(lister, &file, error);
}

static void keep_node(void *node)
{
	(void)node;
}

bool wl_make_listing(struct wl_arena *arena, const struct wl_text *text, FILE *output,
		     struct wl_listing *listing, struct wl_error *error)
{
	struct lister lister = {
		.arena = arena,
		.main = text,
		.listing = listing,
		.output = output,
		.output_line = 1,
	};
	*listing = (struct wl_listing){ .triple = "amdgcn-amd-amdhsa" };
	bool listed = wl_arena_run(arena, list_all, &lister, error);
	tdestroy(lister.macros, keep_node);
	for (size_t i = 0; i < lister.includes.count; i++)
		wl_store_release(lister.includes.items[i]);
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
