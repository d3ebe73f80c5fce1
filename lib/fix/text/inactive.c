#include "lib/fix/text/inactive.h"

#include <ctype.h>

#include "analyzer/load/text/assembly.h"
#include "analyzer/load/text/encoding.h"
#include "lib/fix/distances/tables.h"

enum {
	DEEPEST_MACRO = 20, /* LLVM's limit */
	GETPC_REACH = 6,    /* statements, up to the one that adds a label */
};

/* What a statement, or the body of a macro, holds. */
enum trait {
	CODE = 1 << 0,
	CONDITION = 1 << 1,
	BRANCH_BY_NUMBER = 1 << 2,
	ADDRESS_BY_NUMBER = 1 << 3,
	DISTANCE = BRANCH_BY_NUMBER | ADDRESS_BY_NUMBER,
};

/* A macro, or a symbol that is given a value and so is no label. */
struct name {
	struct wl_bytes text;
	unsigned traits;
};

struct file {
	const char *name;
	struct wl_bytes text;
};

struct assembled {
	struct wl_position line; /* its file's index, and its number */
	struct wl_position at;
};

struct scanner {
	struct wl_arena *arena;
	const struct wl_object *object;
	WL_LIST(struct file) files;
	WL_LIST(struct name) names;
	WL_LIST(struct assembled) assembled;
	unsigned *active, *inactive; /* traits, by function */
	unsigned everywhere;	     /* of inactive statements whose place is not known */
	bool macros_changed;
};

static int compare_names(const void *left, const void *right)
{
	struct wl_bytes a = ((const struct name *)left)->text;
	struct wl_bytes b = ((const struct name *)right)->text;
	return a.size != b.size ? (a.size > b.size) - (a.size < b.size)
				: memcmp(a.data, b.data, a.size);
}

static struct name *find_name(const struct scanner *scanner, struct wl_bytes text)
{
	struct name key = { .text = text };
	return scanner->names.count && text.size
		       ? bsearch(&key, scanner->names.items, scanner->names.count, sizeof(key),
				 compare_names)
		       : NULL;
}

static bool word_starts(struct wl_bytes word, const char *const *starts)
{
	for (; *starts; starts++)
		if (word.size >= strlen(*starts) &&
		    strncasecmp((const char *)word.data, *starts, strlen(*starts)) == 0)
			return true;
	return false;
}

#define STARTS(word, ...) word_starts(word, (const char *const[]){ __VA_ARGS__, NULL })

static bool is_register(struct wl_bytes name)
{
	return wl_word_in(name,
			  (const char *const[]){ "s", "m0", "vcc", "vcc_lo", "vcc_hi", NULL }) ||
	       STARTS(name, "ttmp") ||
	       (name.size > 1 && name.data[0] == 's' && isdigit(name.data[1]));
}

static bool names_label(const struct scanner *scanner, struct wl_bytes operands)
{
	for (uint8_t before = 0; operands.size;) {
		struct wl_bytes name = wl_first_name(operands);
		uint64_t number = 0;
		if (name.size && before != '\\' && !wl_word_is(name, ".") && !is_register(name) &&
		    !wl_read_number(name, &number) && !find_name(scanner, name))
			return true;
		before = operands.data[0];
		operands = wl_after(operands, name.size ? name.size : 1);
	}
	return false;
}

/* `rest` is the text behind the s_getpc. */
static bool adds_label(const struct scanner *scanner, struct wl_lexer rest)
{
	struct wl_statement statement;
	for (unsigned n = 0; n < GETPC_REACH && wl_next_statement(&rest, &statement);
	     n += statement.word.size > 0) {
		if (STARTS(statement.word, ".if", ".el") || statement.is_hash_line)
			return false;
		if (STARTS(statement.word, "s_add", "s_sub"))
			return names_label(scanner, statement.operands);
	}
	return false;
}

static unsigned traits_of(const struct scanner *scanner, const struct wl_statement *statement,
			  struct wl_lexer rest)
{
	struct wl_bytes word = statement->word;
	struct wl_bytes operands = statement->operands;
	const struct name *macro = find_name(scanner, word);
	if (macro)
		return macro->traits;
	if (STARTS(word, ".if", ".rept", ".irp") ||
	    (statement->is_hash_line && STARTS(wl_trim(statement->comment), "if")))
		return CONDITION;
	if (STARTS(word, "s_getpc", "s_get_pc"))
		return CODE | (adds_label(scanner, rest) ? 0 : ADDRESS_BY_NUMBER);
	if (STARTS(word, "s_branch", "s_cbranch", "s_call", "s_add_pc", "s_subvector_loop") &&
	    (!names_label(scanner, operands) || memchr(operands.data, '+', operands.size) ||
	     memchr(operands.data, '-', operands.size)))
		return CODE | BRANCH_BY_NUMBER;
	return wl_is_gpu_instruction(statement) ? CODE : 0;
}

/* Of a #define, what follows that word; else nothing. */
static struct wl_bytes definition_in(const struct wl_statement *statement)
{
	struct wl_bytes line = wl_trim(statement->comment);
	return statement->is_hash_line && wl_starts_with(line, "define")
		       ? wl_trim(wl_after(line, strlen("define")))
		       : (struct wl_bytes){ line.data, 0 };
}

static void find_names(struct scanner *scanner, struct wl_bytes text)
{
	static const char *const namers[] = { ".macro", ".set", ".equ", ".equiv", NULL };
	struct wl_lexer lexer = wl_lexer_start(text, 1);
	for (struct wl_statement statement; wl_next_statement(&lexer, &statement);) {
		struct wl_bytes name = wl_first_name(statement.is_assignment ? statement.code
						     : wl_word_in(statement.word, namers)
							     ? statement.operands
							     : definition_in(&statement));
		if (name.size)
			*WL_APPEND(scanner->arena, &scanner->names) = (struct name){ name, 0 };
	}
}

static void add_traits(struct scanner *scanner, struct name *macro, unsigned traits)
{
	if (!macro)
		return;
	scanner->macros_changed |= (traits & ~macro->traits) != 0;
	macro->traits |= traits;
}

static void read_definition(struct scanner *scanner, struct wl_bytes definition)
{
	struct wl_bytes name = wl_first_name(definition);
	struct wl_bytes body = wl_after(definition, name.size);
	const uint8_t *close = wl_starts_with(body, "(") ? memchr(body.data, ')', body.size) : NULL;
	struct wl_lexer lexer =
		wl_lexer_start(close ? wl_after(body, (size_t)(close + 1 - body.data)) : body, 1);
	struct wl_statement statement;
	if (wl_next_statement(&lexer, &statement))
		add_traits(scanner, find_name(scanner, name),
			   traits_of(scanner, &statement, lexer));
}

/* Gives the functions on both sides of a place the traits. */
static void mark(const struct scanner *scanner, unsigned *functions, struct wl_position at,
		 unsigned traits)
{
	for (int64_t back = 0; traits && back < 2; back++) {
		const struct wl_function *function =
			wl_function_around(scanner->object, wl_plus(at, -back));
		if (function)
			functions[function - scanner->object->functions] |= traits;
	}
}

static void place_statement(struct scanner *scanner, struct wl_position line, unsigned traits,
			    const struct assembled **last)
{
	const struct assembled *own =
		bsearch(&line, scanner->assembled.items, scanner->assembled.count, sizeof(*own),
			wl_compare_positions);
	*last = own ? own : *last;
	if (!*last)
		scanner->everywhere |= traits;
	else if (!own)
		mark(scanner, scanner->inactive, (*last)->at, traits);
	else
		/* Which side of a condition in a macro was taken is not known. */
		mark(scanner, traits & CONDITION ? scanner->inactive : scanner->active,
		     wl_plus(own->at, 1), traits);
}

/* Learns the traits of macros and, if `places` is set, gives those of the rest to functions. */
static void scan(struct scanner *scanner, uint32_t file, bool places)
{
	struct wl_lexer lexer = wl_lexer_start(scanner->files.items[file].text, 1);
	const struct assembled *last = NULL;
	struct name *macro = NULL;
	unsigned depth = 0;
	for (struct wl_statement statement; wl_next_statement(&lexer, &statement);) {
		if (wl_word_is(statement.word, ".macro") && depth++ == 0)
			macro = find_name(scanner, wl_first_name(statement.operands));
		else if (depth && STARTS(statement.word, ".endm"))
			depth--;
		else if (definition_in(&statement).size)
			read_definition(scanner, definition_in(&statement));
		else if (depth)
			add_traits(scanner, macro, traits_of(scanner, &statement, lexer));
		else if (places && statement.word.size)
			place_statement(scanner, (struct wl_position){ file, statement.line },
					traits_of(scanner, &statement, lexer), &last);
	}
}

static struct wl_bytes read_include(struct wl_arena *arena, const char *path)
{
	struct wl_error ignored;
	struct wl_store *store = wl_look_up_file((struct wl_files){ .on_disk = true }, path).store;
	if (store && wl_is_utf16(store->bytes)) {
		struct wl_store *original = store;
		store = wl_utf16_to_utf8(original->bytes, &ignored);
		wl_store_release(original);
	}
	struct wl_bytes text = wl_bytes_of_text("");
	if (store && store->bytes.size)
		text = (struct wl_bytes){ memcpy(WL_NEW(arena, uint8_t, store->bytes.size),
						 store->bytes.data, store->bytes.size),
					  store->bytes.size };
	wl_store_release(store);
	return text;
}

/* `guess` is the index that the last call gave. */
static uint32_t index_of_file(struct scanner *scanner, const char *name, uint32_t guess)
{
	if (strcmp(scanner->files.items[guess].name, name) == 0)
		return guess;
	for (uint32_t i = 0; i < scanner->files.count; i++)
		if (strcmp(scanner->files.items[i].name, name) == 0)
			return i;
	struct file file = { name, read_include(scanner->arena, name) };
	*WL_APPEND(scanner->arena, &scanner->files) = file;
	return (uint32_t)scanner->files.count - 1;
}

static void read_files(struct scanner *scanner, struct wl_bytes text)
{
	const struct wl_assembly *assembly = scanner->object->assembly;
	*WL_APPEND(scanner->arena, &scanner->files) = (struct file){ scanner->object->path, text };
	uint32_t file = 0;
	for (size_t i = 0; i < assembly->listing.lines.count; i++)
		file = index_of_file(scanner, assembly->listing.lines.items[i].source.file, file);
	for (size_t i = 0; i < assembly->line_count; i++) {
		const struct wl_line_start *start = &assembly->lines[i];
		file = index_of_file(scanner, start->line->file, file);
		*WL_APPEND(scanner->arena, &scanner->assembled) =
			(struct assembled){ { file, start->line->line }, start->at };
	}
	WL_SORT(&scanner->assembled, wl_compare_positions);

	for (size_t i = 0; i < scanner->files.count; i++)
		find_names(scanner, scanner->files.items[i].text);
	WL_SORT(&scanner->names, compare_names);
}

const uint8_t *wl_find_inactive_parts(struct wl_arena *arena, const struct wl_object *object,
				      struct wl_bytes text)
{
	struct scanner scanner = {
		.arena = arena,
		.object = object,
		.active = WL_ZEROED(arena, unsigned, object->function_count),
		.inactive = WL_ZEROED(arena, unsigned, object->function_count),
		.macros_changed = true,
	};
	read_files(&scanner, text);
	for (unsigned n = 0; n < DEEPEST_MACRO && scanner.macros_changed; n++) {
		scanner.macros_changed = false;
		for (uint32_t file = 0; file < scanner.files.count; file++)
			scan(&scanner, file, false);
	}
	for (uint32_t file = 0; scanner.assembled.count && file < scanner.files.count; file++)
		scan(&scanner, file, true);

	uint8_t *parts = WL_ZEROED(arena, uint8_t, object->function_count);
	for (size_t i = 0; i < object->function_count; i++) {
		unsigned inactive = scanner.inactive[i] | scanner.everywhere;
		/* Inactive code may add a number to the result of an active s_getpc. */
		if (inactive & DISTANCE ||
		    (inactive & CODE && scanner.active[i] & ADDRESS_BY_NUMBER))
			parts[i] |= WL_HAS_INACTIVE_DISTANCE;
		if (inactive & CODE)
			parts[i] |= WL_HAS_INACTIVE_CODE;
	}
	return parts;
}
