/*
 * LLVM writes "WHERE:LINE:COLUMN: error: TEXT" and then the statement. Within a macro WHERE is
 * "<instantiation>", and notes follow that lead out to a line of the input.
 */
#include "analyzer/load/text/messages.h"

#include <sys/param.h>

enum {
	ERRORS_SHOWN = 3,
	LONGEST_PART = 160,
};

static const char error_tag[] = "error: ";
static const char input_name[] = "<stdin>:";

static bool next_line(struct wl_bytes *rest, struct wl_bytes *line)
{
	if (rest->size == 0)
		return false;
	const uint8_t *end = memchr(rest->data, '\n', rest->size);
	*line = (struct wl_bytes){ rest->data, end ? (size_t)(end - rest->data) : rest->size };
	*rest = wl_after(*rest, line->size + (end != NULL));
	return true;
}

static bool is_error(struct wl_bytes line, struct wl_bytes *text)
{
	const uint8_t *tag = wl_find_text(line, error_tag);
	if (tag)
		*text = wl_after(line, (size_t)(tag - line.data) + strlen(error_tag));
	return tag;
}

size_t wl_count_errors(struct wl_bytes messages)
{
	size_t count = 0;
	for (struct wl_bytes line, text; next_line(&messages, &line);)
		count += is_error(line, &text);
	return count;
}

bool wl_next_requested_file(struct wl_bytes *rest, struct wl_bytes *name, bool *is_binary)
{
	for (struct wl_bytes line, text; next_line(rest, &line);) {
		if (!wl_starts_with(line, "<instantiation>") || !is_error(line, &text))
			continue;
		*is_binary = wl_starts_with(text, WL_CANNOT_INCBIN "'");
		const char *start = *is_binary ? WL_CANNOT_INCBIN "'" : WL_CANNOT_INCLUDE "'";
		if (wl_starts_with(text, start) && text.size > strlen(start) + 1 &&
		    text.data[text.size - 1] == '\'') {
			*name = wl_after(text, strlen(start));
			name->size--;
			return true;
		}
	}
	return false;
}

/* The line of the input that the error in `line`, or a note in `rest`, names. 0 if none does. */
static uint64_t input_line(struct wl_bytes line, struct wl_bytes rest)
{
	struct wl_bytes text;
	uint64_t number = 0;
	while (!wl_starts_with(line, input_name))
		if (!next_line(&rest, &line) || is_error(line, &text))
			return 0;
	wl_read_number(wl_first_name(wl_after(line, strlen(input_name))), &number);
	return number;
}

/* From version 17, clang puts "LINE | " in front of the source that it shows. */
static struct wl_bytes without_margin(struct wl_bytes statement)
{
	uint64_t number = 0;
	struct wl_bytes first = wl_first_name(wl_trim(statement));
	struct wl_bytes rest = wl_after(wl_trim(statement), first.size);
	bool has_margin = wl_read_number(first, &number) && wl_starts_with(rest, " | ");
	return wl_trim(has_margin ? wl_after(rest, strlen(" | ")) : statement);
}

static void print_part(FILE *output, const char *before, struct wl_bytes text, const char *after)
{
	fprintf(output, "%s%.*s%s", before, (int)MIN(text.size, LONGEST_PART),
		(const char *)text.data, after);
}

static void print_error(FILE *output, struct wl_bytes line, struct wl_bytes rest, const char *name,
			const struct wl_listing *listing)
{
	uint64_t number = input_line(line, rest);
	struct wl_source_line as_given = { .file = name, .line = (uint32_t)number };
	const struct wl_source_line *source =
		listing ? wl_listed_source(listing, number) : &as_given;
	struct wl_bytes text = line;
	struct wl_bytes statement;

	if (number && source)
		fprintf(output, "%s:%u: ", source->file, source->line);
	if (number || wl_starts_with(line, "<"))
		is_error(line, &text);
	print_part(output, "", text, "");
	if (number && next_line(&rest, &statement) && wl_trim(statement).size &&
	    !wl_starts_with(statement, ".error"))
		print_part(output, " in `", without_margin(statement), "`");
}

bool wl_fail_with_messages(struct wl_error *error, const char *tool, struct wl_bytes messages,
			   const char *name, const struct wl_listing *listing)
{
	memset(error->message, 0, sizeof(error->message));
	FILE *output = fmemopen(error->message, sizeof(error->message) - 1, "w");
	if (!output)
		return wl_fail(error, "out of memory");

	size_t count = 0;
	struct wl_bytes line;
	struct wl_bytes text;
	fprintf(output, "%s refuses it", basename(tool));
	for (struct wl_bytes rest = messages; next_line(&rest, &line);) {
		if (is_error(line, &text) && count++ < ERRORS_SHOWN) {
			fputs(count == 1 ? ": " : "; ", output);
			print_error(output, line, rest, name, listing);
		}
	}
	if (count > ERRORS_SHOWN)
		fprintf(output, "; and %zu more", count - ERRORS_SHOWN);
	if (count == 0 && next_line(&messages, &line))
		print_part(output, ": ", line, "");
	fclose(output);
	return false;
}
