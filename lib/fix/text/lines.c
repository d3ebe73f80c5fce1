#include "lib/fix/text/lines.h"

#include <ctype.h>
#include <inttypes.h>
#include <strings.h>

#include "analyzer/load/text/lexer.h"

static struct wl_bytes bytes_of(const char *text, size_t size)
{
	return (struct wl_bytes){ (const uint8_t *)text, size };
}

static size_t offset_in(const char *text, const uint8_t *at)
{
	return (size_t)((const char *)at - text);
}

static size_t after_byte_order_mark(const struct wl_line *line)
{
	return line->size - wl_lexer_start(bytes_of(line->text, line->size), 1).rest.size;
}

static struct wl_statement lex(struct wl_bytes text)
{
	struct wl_lexer lexer = wl_lexer_start(text, 1);
	struct wl_bytes none = { text.data, 0 };
	struct wl_statement statement = { .code = none, .word = none, .operands = none };
	wl_next_statement(&lexer, &statement);
	return statement;
}

/* LLVM's AMDGPU syntax has no separator between statements, so a line holds at most one. */
struct wl_parts wl_parts_of(const struct wl_line *line)
{
	struct wl_parts parts = { .text = line->text };
	struct wl_bytes rest = bytes_of(line->text, line->size);
	if (line->in_comment) {
		const uint8_t *close = wl_find_text(rest, "*/");
		parts.ends_in_comment = !close;
		rest = wl_after(rest, close ? offset_in(line->text, close) + 2 : rest.size);
	}
	struct wl_statement statement = lex(rest);
	/* The lexer takes a comment that is not closed for the end of the code. */
	const uint8_t *end = statement.code.data + statement.code.size;
	if (statement.code.size >= 2 && memcmp(end - 2, "/*", 2) == 0) {
		parts.ends_in_comment = true;
		rest.size = (size_t)(end - 2 - rest.data);
		statement = lex(rest);
	}

	struct wl_bytes code = statement.code;
	parts.end = offset_in(line->text, code.data) + code.size;
	parts.start = statement.word.size ? offset_in(line->text, statement.word.data) : parts.end;
	parts.operands = parts.end - statement.operands.size;
	parts.has_label = code.size && (!statement.word.size || statement.word.data != code.data);
	parts.makes_no_code = !statement.is_hash_line && !statement.is_assignment &&
			      (!statement.word.size || wl_word_is(statement.word, ".loc"));
	return parts;
}

bool wl_operands_are_literal(const struct wl_parts *parts)
{
	struct wl_bytes rest =
		bytes_of(parts->text + parts->operands, parts->end - parts->operands);
	while (rest.size) {
		struct wl_bytes name = wl_first_name(rest);
		uint8_t first = rest.data[0];
		rest = wl_after(rest, name.size ? name.size : 1);
		if (name.size ? !isdigit(first) && !wl_word_is(name, "null") &&
					!wl_starts_with(rest, "(")
			      : !strchr("()&|, \t", first))
			return false;
	}
	/* Any other word is one that the preprocessor replaces. */
	return !parts->ends_in_comment && strncasecmp(parts->text + parts->start, "s_", 2) == 0;
}

/* Whether what lies between the last comma and a number leaves that number by itself. */
static bool introduces_number(struct wl_bytes before)
{
	static const char offset[] = "offset:";
	const size_t length = strlen(offset);
	before = wl_trim(before);
	return !before.size ||
	       (before.size >= length &&
		wl_starts_with(wl_after(before, before.size - length), offset)) ||
	       (before.data[before.size - 1] == '+' && memchr(before.data, '@', before.size));
}

bool wl_next_number(const struct wl_parts *parts, struct wl_number *number)
{
	const char *text = parts->text;
	size_t operand = parts->operands;
	for (size_t at = operand, size = 0; at < parts->end; at += size ? size : 1) {
		struct wl_bytes name = wl_first_name(bytes_of(text + at, parts->end - at));
		struct wl_bytes rest =
			wl_trim(bytes_of(text + at + name.size, parts->end - at - name.size));
		bool negative = text[at - 1] == '-';
		uint64_t value = 0;
		size = name.size;
		if (text[at] == ',')
			operand = at + 1;
		if (at < number->end || !size || !wl_read_number(name, &value) ||
		    value > UINT32_MAX ||
		    (rest.size && rest.data[0] != ',' && !isalpha(rest.data[0])) ||
		    !introduces_number(bytes_of(text + operand, at - negative - operand)))
			continue;
		*number = (struct wl_number){
			.start = at - negative,
			.end = at + size,
			.value = negative ? -(int64_t)value : (int64_t)value,
			.hexadecimal = size > 2 && tolower((uint8_t)text[at + 1]) == 'x',
		};
		return true;
	}
	return false;
}

/* As for the assembler, a line ends in LF, CRLF or CR. */
static size_t line_size(const char *text, size_t available)
{
	size_t size = 0;
	while (size < available && text[size] != '\n' && text[size] != '\r')
		size++;
	if (size + 1 < available && text[size] == '\r' && text[size + 1] == '\n')
		size++;
	return size < available ? size + 1 : size;
}

/* Lines of `text`, each like `model`. Only counts them if `lines` is null. */
static uint32_t split(const char *text, size_t size, struct wl_line model, struct wl_line *lines)
{
	uint32_t count = 0;
	for (const char *end = text + size; text < end; text += model.size, count++) {
		model.text = text;
		model.size = line_size(text, (size_t)(end - text));
		if (!lines)
			continue;
		lines[count] = model;
		if (model.in_comment || memchr(text, '*', model.size))
			model.in_comment = wl_parts_of(&model).ends_in_comment;
	}
	return count;
}

struct wl_lines wl_split_lines(struct wl_arena *arena, struct wl_bytes file)
{
	const char *text = (const char *)file.data;
	struct wl_line first = { 0 };
	struct wl_lines listing = { .count = split(text, file.size, first, NULL) };
	listing.lines = WL_ZEROED(arena, struct wl_line, (size_t)listing.count + 1);
	listing.lines[0].text = "";
	split(text, file.size, first, listing.lines + 1);
	for (uint32_t number = 1; number <= listing.count; number++)
		listing.lines[number].origin = number;
	return listing;
}

struct wl_lines wl_copy_lines(struct wl_arena *arena, const struct wl_lines *listing)
{
	size_t count = (size_t)listing->count + 1;
	struct wl_line *lines = WL_NEW(arena, struct wl_line, count);
	memcpy(lines, listing->lines, count * sizeof(*lines));
	return (struct wl_lines){ lines, listing->count };
}

/* What `line` becomes. Only counts the lines if `lines` is null. */
static uint32_t settle(const struct wl_line *line, uint32_t number, struct wl_line *lines)
{
	struct wl_line model = { .origin = line->origin,
				 .added = true,
				 .in_comment = line->in_comment };
	uint32_t count = line->above ? split(line->above, strlen(line->above), model, lines) : 0;
	if (line->size && lines) {
		lines[count] = *line;
		lines[count].above = NULL;
		lines[count].previous = number;
		lines[count].in_comment = line->in_comment && !line->above;
	}
	return count + (line->size > 0);
}

struct wl_lines wl_settle_lines(struct wl_arena *arena, const struct wl_lines *listing)
{
	size_t count = 0;
	for (uint32_t number = 1; number <= listing->count; number++)
		count += settle(&listing->lines[number], number, NULL);
	struct wl_lines settled = { .lines = WL_ZEROED(arena, struct wl_line, count + 1) };
	settled.lines[0] = listing->lines[0];
	for (uint32_t number = 1; number <= listing->count; number++)
		settled.count +=
			settle(&listing->lines[number], number, settled.lines + settled.count + 1);
	return settled;
}

void wl_put_lines(struct wl_text *text, const struct wl_lines *listing)
{
	for (uint32_t number = 1; number <= listing->count; number++)
		wl_put_bytes(text, listing->lines[number].text, listing->lines[number].size);
}

void wl_replace_in_line(struct wl_arena *arena, struct wl_line *line, size_t start, size_t end,
			const char *replacement)
{
	const char *text = wl_arena_printf(arena, "%.*s%s%.*s", (int)start, line->text, replacement,
					   (int)(line->size - end), line->text + end);
	line->text = text;
	line->size = text[strspn(text, " \t\r\n")] ? strlen(text) : 0;
}

void wl_replace_number(struct wl_arena *arena, struct wl_line *line, const struct wl_number *number,
		       int64_t value)
{
	const char *text = number->hexadecimal && value >= 0
				   ? wl_arena_printf(arena, "0x%" PRIx64, (uint64_t)value)
				   : wl_arena_printf(arena, "%" PRId64, value);
	wl_replace_in_line(arena, line, number->start, number->end, text);
}

/* The ending of that line or, for a last line without one, of the line before. */
static const char *line_ending(const struct wl_lines *listing, uint32_t number)
{
	for (; number > 0; number--) {
		const struct wl_line *line = &listing->lines[number];
		const char *end = line->text + line->size;
		if (line->size && end[-1] == '\r')
			return "\r";
		if (line->size && end[-1] == '\n')
			return line->size > 1 && end[-2] == '\r' ? "\r\n" : "\n";
	}
	return "\n";
}

/* White space as wide as what stands before `start`. */
static const char *indentation(struct wl_arena *arena, const struct wl_line *line, size_t start)
{
	char *blanks = WL_ZEROED(arena, char, start + 1);
	size_t count = 0;
	for (size_t at = after_byte_order_mark(line); at < start; at++) {
		bool continues_character = ((uint8_t)line->text[at] & 0xc0) == 0x80;
		if (!continues_character)
			blanks[count++] = line->text[at] == '\t' ? '\t' : ' ';
	}
	return blanks;
}

void wl_insert_before(struct wl_arena *arena, struct wl_lines *listing, uint32_t number,
		      uint32_t top, const char *instructions)
{
	struct wl_line *line = &listing->lines[number];
	struct wl_parts parts = wl_parts_of(line);
	const char *indent = indentation(arena, line, parts.start);
	const char *ending = line_ending(listing, number);

	/* What has to stay in front goes on the first new line. */
	bool splits = parts.has_label || line->in_comment || after_byte_order_mark(line);
	const char *front =
		splits ? wl_arena_printf(arena, "%.*s", (int)parts.start, line->text) : indent;
	const char **above = &listing->lines[splits ? number : top].above;
	const char *lines = *above ? *above : "";
	for (const char *next = instructions; *next; front = indent) {
		size_t size = strcspn(next, "\n");
		lines = wl_arena_printf(arena, "%s%s%.*s%s", lines, front, (int)size, next, ending);
		next += size + (next[size] == '\n');
	}
	if (splits)
		wl_replace_in_line(arena, line, 0, parts.start, indent);
	*above = lines;
}

void wl_insert_after(struct wl_arena *arena, struct wl_lines *listing, uint32_t number,
		     const char *instruction)
{
	const struct wl_line *line = &listing->lines[number];
	listing->lines[number + 1].above =
		wl_arena_printf(arena, "%s%s%s", indentation(arena, line, wl_parts_of(line).start),
				instruction, line_ending(listing, number));
}
