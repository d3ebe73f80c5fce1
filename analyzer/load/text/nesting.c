#include "analyzer/load/text/nesting.h"

#include <search.h>
#include <sys/param.h>

#include "analyzer/load/limits.h"
#include "analyzer/load/text/expression.h"

#define TOO_MANY ((uint64_t)WL_MAX_STATEMENTS + 1)

struct definition {
	struct wl_bytes name;
	uint64_t least; /* the statements of a macro, or the value of a symbol */
};

struct wl_text_block {
	struct definition *macro;
	bool is_loop;
	bool may_have_exited; /* by .exitm, so that what follows counts for nothing */
	uint64_t repeats;     /* 0 for a definition, and for a conditional */
	uint64_t statements;
};

static int compare_names(const void *left, const void *right)
{
	struct wl_bytes a = ((const struct definition *)left)->name;
	struct wl_bytes b = ((const struct definition *)right)->name;
	if (a.size != b.size)
		return a.size < b.size ? -1 : 1;
	return memcmp(a.data, b.data, a.size);
}

static const struct definition *find(void *const *tree, struct wl_bytes name)
{
	struct definition wanted = { .name = name };
	struct definition **node = name.size ? tfind(&wanted, tree, compare_names) : NULL;
	return node ? *node : NULL;
}

/* A name that is there already keeps its definition. */
static struct definition *define(struct wl_nesting *nesting, void **tree, struct definition first)
{
	struct definition *definition = WL_NEW(nesting->arena, struct definition, 1);
	*definition = first;
	struct definition **node = tsearch(definition, tree, compare_names);
	return node ? *node : definition;
}

bool wl_is_macro(const struct wl_nesting *nesting, struct wl_bytes word)
{
	return find(&nesting->macros, word);
}

static struct wl_text_block *innermost(const struct wl_nesting *nesting)
{
	return &nesting->blocks.items[nesting->blocks.count - 1];
}

static void count(struct wl_nesting *nesting, uint64_t statements)
{
	struct wl_text_block *block = innermost(nesting);
	if (!block->may_have_exited)
		block->statements = MIN(block->statements + statements, TOO_MANY);
}

static void open_block(struct wl_nesting *nesting, struct wl_text_block block)
{
	*WL_APPEND(nesting->arena, &nesting->blocks) = block;
	nesting->macro_depth += block.macro != NULL;
	nesting->loop_depth += block.is_loop;
}

static void close_block(struct wl_nesting *nesting)
{
	struct wl_text_block block = nesting->blocks.items[--nesting->blocks.count];
	nesting->macro_depth -= block.macro != NULL;
	nesting->loop_depth -= block.is_loop;
	count(nesting, block.may_have_exited ? 0 : MIN(block.repeats, TOO_MANY) * block.statements);
	if (block.macro)
		block.macro->least = block.statements;
	else
		innermost(nesting)->may_have_exited |= block.may_have_exited;
}

/* Conditionals that are still open inside it, as a macro may leave them, end with it. */
static void close_body(struct wl_nesting *nesting, const unsigned *depth)
{
	for (unsigned before = *depth; before && *depth == before;)
		close_block(nesting);
}

static void open_macro(struct wl_nesting *nesting, struct wl_bytes name)
{
	/* Until its end, a call can only be from itself; one that always happens never ends. */
	struct definition *macro =
		define(nesting, &nesting->macros, (struct definition){ name, TOO_MANY });
	open_block(nesting, (struct wl_text_block){ .macro = macro });
}

/* A macro sees the symbols of its call, not these. And 0 also stands for an unknown value. */
static bool value_of_symbol(const void *context, struct wl_bytes name, uint64_t *value)
{
	const struct wl_nesting *nesting = context;
	const struct definition *symbol =
		nesting->macro_depth ? NULL : find(&nesting->symbols, name);
	*value = symbol ? symbol->least : 0;
	return *value;
}

/* 0 if it cannot be worked out. */
static uint64_t least_value(const struct wl_nesting *nesting, struct wl_bytes text)
{
	uint64_t value = 0;
	return wl_evaluate(text, (struct wl_symbols){ value_of_symbol, nesting }, &value) ? value
											  : 0;
}

/* "NAME, VALUE" or "NAME = VALUE". Inside a block, it may not happen. */
static void assign(struct wl_nesting *nesting, struct wl_bytes text)
{
	struct wl_bytes name = wl_first_name(text);
	struct wl_bytes rest = wl_trim(wl_after(text, name.size));
	if (!name.size || !rest.size)
		return;
	uint64_t value =
		nesting->blocks.count == 1 ? least_value(nesting, wl_trim(wl_after(rest, 1))) : 0;
	define(nesting, &nesting->symbols, (struct definition){ name, 0 })->least = value;
}

static void follow_directive(struct wl_nesting *nesting, const struct wl_statement *statement)
{
	static const char *const fills[] = { ".fill", ".space", ".skip", ".zero", NULL };
	const uint64_t fill_per_statement = 64;
	struct wl_bytes word = statement->word;
	struct wl_bytes operands = statement->operands;
	struct wl_text_block *block = innermost(nesting);

	if (wl_word_is(word, ".macro"))
		open_macro(nesting, wl_first_name(operands));
	else if (wl_word_is(word, ".rept") || wl_word_is(word, ".rep"))
		open_block(nesting,
			   (struct wl_text_block){ .is_loop = true,
						   .repeats = least_value(nesting, operands) });
	else if (wl_word_is(word, ".irp") || wl_word_is(word, ".irpc"))
		open_block(nesting, (struct wl_text_block){ .is_loop = true, .repeats = 1 });
	else if (wl_word_starts(word, ".if"))
		open_block(nesting, (struct wl_text_block){ 0 });
	else if (wl_word_is(word, ".endm") || wl_word_is(word, ".endmacro"))
		close_body(nesting, &nesting->macro_depth);
	else if (wl_word_is(word, ".endr"))
		close_body(nesting, &nesting->loop_depth);
	else if (wl_word_is(word, ".endif") && nesting->blocks.count > 1 && !block->macro &&
		 !block->is_loop)
		close_block(nesting);
	else if (wl_word_is(word, ".set") || wl_word_is(word, ".equ"))
		assign(nesting, operands);
	else if (wl_word_is(word, ".exitm"))
		block->may_have_exited = true;
	else if (wl_word_in(word, fills))
		count(nesting, least_value(nesting, operands) / fill_per_statement);
}

void wl_follow_nesting(struct wl_nesting *nesting, const struct wl_statement *statement)
{
	const struct definition *called = find(&nesting->macros, statement->word);
	count(nesting, called ? called->least + 1 : 1);
	if (statement->is_assignment)
		assign(nesting, statement->code);
	else if (wl_starts_with(statement->word, "."))
		follow_directive(nesting, statement);
}

uint64_t wl_least_statements(const struct wl_nesting *nesting)
{
	return nesting->blocks.items[0].statements;
}

void wl_nesting_start(struct wl_nesting *nesting, struct wl_arena *arena)
{
	*nesting = (struct wl_nesting){ .arena = arena };
	open_block(nesting, (struct wl_text_block){ .repeats = 1 });
}

void wl_nesting_free(struct wl_nesting *nesting)
{
	tdestroy(nesting->macros, wl_leave_to_arena);
	tdestroy(nesting->symbols, wl_leave_to_arena);
}
