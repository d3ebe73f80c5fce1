#include "analyzer/load/text/lexer.h"

#include <stdlib.h>
#include <strings.h>

/* Not <ctype.h>, whose answers depend on the locale. */
static bool is_blank(uint8_t c)
{
	return c == ' ' || (c >= '\t' && c <= '\r');
}

static bool is_line_end(uint8_t c)
{
	return c == '\n' || c == '\r';
}

static bool is_name_character(uint8_t c)
{
	return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || (c >= '0' && c <= '9') || c == '_' ||
	       c == '.' || c == '$' || c == '@' || c == '\\';
}

static struct wl_bytes between(const uint8_t *begin, const uint8_t *end)
{
	return (struct wl_bytes){ begin, (size_t)(end - begin) };
}

struct wl_bytes wl_trim(struct wl_bytes text)
{
	while (text.size && is_blank(text.data[0]))
		text = wl_after(text, 1);
	while (text.size && is_blank(text.data[text.size - 1]))
		text.size--;
	return text;
}

struct wl_bytes wl_first_name(struct wl_bytes text)
{
	size_t length = 0;
	while (length < text.size && is_name_character(text.data[length]))
		length++;
	return (struct wl_bytes){ text.data, length };
}

struct wl_bytes wl_unquote(struct wl_bytes text)
{
	const uint8_t *open = memchr(text.data, '"', text.size);
	if (!open)
		return text;
	struct wl_bytes rest = between(open + 1, text.data + text.size);
	const uint8_t *close = memchr(rest.data, '"', rest.size);
	return close ? between(rest.data, close) : text;
}

bool wl_read_number(struct wl_bytes text, uint64_t *value)
{
	char digits[32];
	char *end = NULL;
	if (text.size == 0 || text.size >= sizeof(digits) || text.data[0] < '0' ||
	    text.data[0] > '9')
		return false;
	*(char *)mempcpy(digits, text.data, text.size) = '\0';
	*value = strtoull(digits, &end, 0);
	return *end == '\0';
}

bool wl_word_starts(struct wl_bytes word, const char *prefix)
{
	return word.size && (word.data[0] | 0x20) == (prefix[0] | 0x20) &&
	       word.size >= strlen(prefix) &&
	       strncasecmp((const char *)word.data, prefix, strlen(prefix)) == 0;
}

bool wl_word_is(struct wl_bytes word, const char *text)
{
	return wl_word_starts(word, text) && word.size == strlen(text);
}

bool wl_word_in(struct wl_bytes word, const char *const texts[])
{
	for (; *texts; texts++)
		if (wl_word_is(word, *texts))
			return true;
	return false;
}

static bool word_starts_any(struct wl_bytes word, const char *const prefixes[])
{
	for (; *prefixes; prefixes++)
		if (wl_word_starts(word, *prefixes))
			return true;
	return false;
}

bool wl_is_gpu_instruction(const struct wl_statement *statement)
{
	static const char *const families[] = {
		"s_",	    "v_",	"ds_",	  "global_", "flat_",	 "buffer_",
		"tbuffer_", "scratch_", "image_", "tensor_", "cluster_", NULL,
	};
	static const char *const without_comma[] = {
		"s_endpgm", "s_wait", "s_nop", "s_barrier", "s_setpc", "s_set_pc", "v_nop", NULL,
	};
	struct wl_bytes operands = statement->operands;
	return word_starts_any(statement->word, families) &&
	       (memchr(operands.data, ',', operands.size) ||
		word_starts_any(statement->word, without_comma));
}

bool wl_is_gpu_directive(const struct wl_statement *statement)
{
	static const char *const prefixes[] = {
		".amdgcn_", ".amdhsa_", ".amdgpu_", ".amd_", ".hsa_code_object", NULL,
	};
	return word_starts_any(statement->word, prefixes);
}

/* With a blank after the '#', as in "# if it is zero", the line is taken for a remark. */
bool wl_is_preprocessor_line(const struct wl_statement *statement)
{
	static const char *const directives[] = {
		"include", "define", "if", "ifdef", "ifndef", NULL
	};
	return statement->is_hash_line && wl_word_in(wl_first_name(statement->comment), directives);
}

struct wl_lexer wl_lexer_start(struct wl_bytes text, uint32_t first_line)
{
	return (struct wl_lexer){ wl_without_byte_order_mark(text), first_line };
}

static const uint8_t *skip_line(const uint8_t *at, const uint8_t *end)
{
	while (at < end && !is_line_end(*at))
		at++;
	return at;
}

/* A string or a character constant, either of which may hold a comment marker. */
static const uint8_t *skip_quoted(const uint8_t *at, const uint8_t *end)
{
	if (*at == '\'')
		return end - at >= 3 && at[2] == '\'' && !is_line_end(at[1]) ? at + 3 : at + 1;
	for (at++; at < end && !is_line_end(*at); at++) {
		if (*at == '"')
			return at + 1;
		if (*at == '\\' && at + 1 < end && !is_line_end(at[1]))
			at++;
	}
	return at;
}

/* One that is never closed is left as code, for the assembler to refuse. */
static const uint8_t *skip_block_comment(struct wl_lexer *lexer, const uint8_t *at,
					 struct wl_statement *statement)
{
	const uint8_t *end = lexer->rest.data + lexer->rest.size;
	const uint8_t *close = memmem(at + 2, (size_t)(end - at - 2), "*/", 2);
	if (!close) {
		if (!statement->code.size)
			statement->line = lexer->line;
		statement->code = between(statement->code.size ? statement->code.data : at, at + 2);
		return end;
	}
	statement->comment = between(at + 2, close);
	for (; at < close; at++)
		lexer->line += *at == '\n' || (*at == '\r' && at[1] != '\n');
	return close + 2;
}

/* A comment, a blank, a string or one character of code. Returns where the next one starts. */
static const uint8_t *take_token(struct wl_lexer *lexer, const uint8_t *at, const uint8_t *end,
				 struct wl_statement *statement)
{
	uint8_t next = at + 1 < end ? at[1] : 0;
	bool has_code = statement->code.size;
	if (*at == ';' || (*at == '/' && next == '/') || (*at == '#' && !has_code)) {
		const uint8_t *line_end = skip_line(at, end);
		statement->is_hash_line = *at == '#';
		statement->comment = between(at + (*at == '/' ? 2 : 1), line_end);
		return line_end;
	}
	if (*at == '/' && next == '*')
		return skip_block_comment(lexer, at, statement);
	if (is_blank(*at))
		return at + 1;

	const uint8_t *after = *at == '"' || *at == '\'' ? skip_quoted(at, end) : at + 1;
	if (!has_code)
		statement->line = lexer->line;
	statement->code = between(has_code ? statement->code.data : at, after);
	return after;
}

static void split_code(struct wl_statement *statement)
{
	struct wl_bytes rest = statement->code;
	while (rest.size) {
		struct wl_bytes name = wl_first_name(rest);
		if (rest.data[0] == '"')
			name = between(rest.data, skip_quoted(rest.data, rest.data + rest.size));
		rest = wl_trim(wl_after(rest, name.size));
		if (name.size && wl_starts_with(rest, ":")) {
			rest = wl_trim(wl_after(rest, 1));
			continue;
		}
		statement->is_assignment = name.size && wl_starts_with(rest, "=");
		if (!statement->is_assignment)
			statement->word = name;
		statement->operands = rest;
		return;
	}
}

bool wl_next_statement(struct wl_lexer *lexer, struct wl_statement *statement)
{
	if (lexer->rest.size == 0)
		return false;
	const uint8_t *at = lexer->rest.data;
	const uint8_t *end = at + lexer->rest.size;
	struct wl_bytes none = { at, 0 };
	*statement =
		(struct wl_statement){ lexer->line, none, none, none, none, none, false, false };

	while (at < end && !is_line_end(*at))
		at = take_token(lexer, at, end, statement);
	statement->whole = between(lexer->rest.data, at);
	split_code(statement);

	if (at < end)
		at += at[0] == '\r' && at + 1 < end && at[1] == '\n' ? 2 : 1;
	lexer->rest = between(at, end);
	lexer->line++;
	return true;
}
