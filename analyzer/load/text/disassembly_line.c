#include "analyzer/load/text/disassembly_line.h"

#include <ctype.h>

static struct wl_bytes up_to(struct wl_bytes text, const uint8_t *end)
{
	return wl_trim((struct wl_bytes){ text.data, end ? (size_t)(end - text.data) : text.size });
}

static struct wl_bytes from(struct wl_bytes text, const uint8_t *start)
{
	return wl_after(text, start ? (size_t)(start - text.data) : text.size);
}

/* Takes it from the start of `text`, and returns how many digits it has. */
static size_t take_hexadecimal(struct wl_bytes *text, uint64_t *value)
{
	size_t digits = 0;
	for (*value = 0; digits < text->size && digits < 16 && isxdigit(text->data[digits]);
	     digits++) {
		int digit = tolower(text->data[digits]);
		*value = *value << 4 | (unsigned)(isdigit(digit) ? digit - '0' : digit - 'a' + 10);
	}
	*text = wl_after(*text, digits);
	return digits;
}

/* "// 000000002B00: C0020000 00000000" */
static bool read_encoding(struct wl_disassembly_line *line)
{
	struct wl_bytes rest = wl_trim(wl_after(line->comment, line->comment.size ? 2 : 0));
	if (take_hexadecimal(&rest, &line->address) < 12 || !wl_starts_with(rest, ":"))
		return false;
	rest = wl_trim(wl_after(rest, 1));
	for (uint64_t word = 0;
	     line->word_count < WL_MOST_LISTED_WORDS && take_hexadecimal(&rest, &word) == 8;
	     rest = wl_trim(rest))
		line->words[line->word_count++] = (uint32_t)word;
	return true;
}

/* "// k.co (gfx942)", or with a member: "// k.so (bundle 3, gfx942)". */
static enum wl_disassembly_kind read_comment_line(struct wl_disassembly_line *line)
{
	struct wl_bytes text = wl_trim(wl_after(line->comment, 2));
	size_t start = text.size;
	while (start && text.data[start - 1] != '(' && text.data[start - 1] != ' ')
		start--;
	if (!start || !wl_starts_with(wl_after(text, start), "gfx") ||
	    text.data[text.size - 1] != ')')
		return WL_REMARK_LINE;
	line->target = (struct wl_bytes){ text.data + start, text.size - start - 1 };
	line->text = up_to(text, wl_find_text(text, " ("));
	return WL_OBJECT_LINE;
}

static enum wl_disassembly_kind read_symbol(struct wl_bytes rest, struct wl_disassembly_line *line)
{
	/* `wavelint disasm` shows a short name, and the symbol in a comment. */
	struct wl_bytes symbol = wl_trim(wl_after(line->comment, line->comment.size ? 2 : 0));
	line->text = wl_starts_with(symbol, "_Z")
			     ? symbol
			     : (struct wl_bytes){ rest.data + 1, rest.size - 3 };
	return WL_SYMBOL_LINE;
}

static enum wl_disassembly_kind classify(struct wl_bytes whole, struct wl_disassembly_line *line)
{
	static const char section[] = "Disassembly of section ";
	const uint8_t *format = wl_find_text(whole, "file format elf64-amdgpu");
	struct wl_bytes rest = line->text;
	if (wl_starts_with(whole, "$ ") || wl_starts_with(whole, ";") ||
	    wl_find_text(rest, " R_AMDGPU_"))
		return WL_REMARK_LINE;
	if (!rest.size)
		return line->comment.size ? read_comment_line(line) : WL_REMARK_LINE;
	if (format) {
		line->text = up_to(whole, format);
		line->text.size -= line->text.size > 0; /* its colon */
		return WL_OBJECT_LINE;
	}
	if (wl_starts_with(rest, section)) {
		line->text = wl_after(rest, strlen(section));
		return WL_SECTION_LINE;
	}
	if (wl_word_is(rest, "..."))
		return WL_ZEROS_LINE;
	if (read_encoding(line))
		return WL_CODE_LINE;

	size_t digits = take_hexadecimal(&rest, &line->address);
	line->has_leading_address = digits && wl_starts_with(rest, ":  ");
	if (line->has_leading_address) {
		line->text = wl_trim(wl_after(rest, 1));
		return WL_CODE_LINE;
	}
	rest = wl_trim(rest);
	bool is_symbol = rest.size > 3 && rest.data[0] == '<' &&
			 memcmp(rest.data + rest.size - 2, ">:", 2) == 0;
	return is_symbol ? read_symbol(rest, line) : WL_OTHER_LINE;
}

bool wl_next_disassembly_line(struct wl_lexer *lexer, struct wl_disassembly_line *line)
{
	struct wl_bytes rest = lexer->rest;
	size_t size = 0;
	while (size < rest.size && rest.data[size] != '\n' && rest.data[size] != '\r')
		size++;
	struct wl_bytes whole = wl_trim((struct wl_bytes){ rest.data, size });
	size += wl_starts_with(wl_after(rest, size), "\r\n") ? 2 : size < rest.size;
	lexer->rest = wl_after(rest, size);

	const uint8_t *comment = wl_find_text(whole, "//");
	*line = (struct wl_disassembly_line){ .number = lexer->line++,
					      .text = up_to(whole, comment),
					      .comment = from(whole, comment) };
	line->kind = classify(whole, line);
	return size > 0;
}
