#include "lib/names.h"

#include <ctype.h>
#include <fnmatch.h>
#include <libiberty/demangle.h>
#include <setjmp.h>
#include <sys/param.h>

enum {
	MAX_MISSPELLED_LENGTH = 127,
};

size_t wl_utf8_character(const char *string, uint32_t *code)
{
	static const uint32_t least[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	const uint8_t *bytes = (const uint8_t *)string;
	*code = bytes[0];
	if (bytes[0] < 0x80)
		return 1;
	if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
		return 0;

	size_t length = 2U + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
	*code &= 0x7fU >> length;
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (bytes[i] & 0x3f);
	}
	bool surrogate = *code >= 0xd800 && *code <= 0xdfff;
	return *code >= least[length] && *code <= 0x10ffff && !surrogate ? length : 0;
}

bool wl_is_control(uint32_t code)
{
	bool separates_or_reorders =
		(code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
	bool byte_order = code == 0xfeff || code == 0xfffe || code == 0xffff;
	return code < 0x20 || (code >= 0x7f && code < 0xa0) || separates_or_reorders || byte_order;
}

/* What a runner trims from a line before it looks for `::`, less the control characters. */
static bool is_space(uint32_t code)
{
	return code == ' ' || code == 0xa0 || code == 0x1680 ||
	       (code >= 0x2000 && code <= 0x200a) || code == 0x202f || code == 0x205f ||
	       code == 0x3000;
}

static bool starts_command(const char *string, bool starts_line)
{
	if (*string == ':')
		return starts_line && string[1] == ':';
	return *string == '#' &&
	       (strncmp(string, "##[", 3) == 0 || strncasecmp(string, "##vso[", 6) == 0);
}

static void put_escaped(struct wl_text *text, const char *string, const char *separator,
			bool breaks_commands)
{
	bool starts_line = true;
	for (;;) {
		const char *start = string;
		while (!starts_line && *string >= ' ' && *string <= '~' && *string != '#')
			string++;
		wl_put_bytes(text, start, (size_t)(string - start));
		if (!*string)
			return;

		uint32_t code = 0;
		size_t length = wl_utf8_character(string, &code);
		bool is_command = breaks_commands && starts_command(string, starts_line);
		starts_line = code == '\n' ? strchr(separator, '\n') != NULL
					   : starts_line && is_space(code);
		if (length && !wl_is_control(code) && !is_command) {
			wl_put_bytes(text, string, length);
			string += length;
		} else if (*string == '\n') {
			wl_put(text, separator);
			string++;
		} else {
			wl_printf(text, "\\x%02x", (uint8_t)*string++);
		}
	}
}

void wl_put_printable(struct wl_text *text, const char *string, const char *separator)
{
	put_escaped(text, string, separator, false);
}

void wl_put_safe_lines(struct wl_text *text, const char *string, const char *separator)
{
	put_escaped(text, string, separator, true);
}

void wl_put_safe(struct wl_text *text, const char *string)
{
	wl_put_safe_lines(text, string, "\\x0a");
}

void wl_put_place(struct wl_text *text, const char *path, const char *member, const char *target)
{
	bool has_member = member && *member;
	bool has_target = target && *target;
	wl_put_safe(text, path);
	if (!has_member && !has_target)
		return;
	wl_put(text, " (");
	wl_put_safe(text, has_member ? member : "");
	wl_put(text, has_member && has_target ? ", " : "");
	wl_put(text, has_target ? target : "");
	wl_put_char(text, ')');
}

void wl_put_object(struct wl_text *text, const struct wl_object *object)
{
	char target[WL_TARGET_NAME_SIZE];
	wl_put_place(text, object->path, object->member, wl_target_name(&object->target, target));
}

struct demangling {
	char *name;
	size_t size;
	jmp_buf too_long;
};

/* The demangler's callback interface works on the stack alone, so it is safe to jump out of. */
static void collect(const char *part, size_t size, void *context)
{
	struct demangling *demangling = context;
	if (demangling->size + size >= WL_MAX_NAME_SIZE)
		longjmp(demangling->too_long, 1);
	memcpy(demangling->name + demangling->size, part, size);
	demangling->size += size;
}

static bool demangle(struct demangling *demangling, const char *symbol, int options)
{
	if (setjmp(demangling->too_long))
		return false;
	return cplus_demangle_v3_callback(symbol, options, collect, demangling);
}

const char *wl_demangle(const char *symbol, enum wl_name_form form, char name[WL_MAX_NAME_SIZE])
{
	struct demangling demangling = { .name = name };
	if (!demangle(&demangling, symbol, form == WL_FULL_NAME ? DMGL_PARAMS : DMGL_NO_OPTS))
		return symbol;
	name[demangling.size] = '\0';
	return name;
}

void wl_put_symbol(struct wl_text *text, const char *symbol)
{
	char name[WL_MAX_NAME_SIZE];
	wl_put_safe(text, wl_demangle(symbol, WL_SHORT_NAME, name));
}

/* Equality too, because a pasted name can hold the brackets of an array type. */
static bool matches(const char *glob, const char *name)
{
	return strcmp(glob, name) == 0 || fnmatch(glob, name, 0) == 0;
}

bool wl_symbol_matches(const char *glob, const char *symbol)
{
	if (matches(glob, symbol))
		return true;
	if (strncmp(symbol, "_Z", 2) != 0)
		return false;

	char name[WL_MAX_NAME_SIZE];
	if (wl_demangle(symbol, WL_SHORT_NAME, name) == name) {
		if (matches(glob, name))
			return true;
		name[strcspn(name, "<")] = '\0';
		if (matches(glob, name))
			return true;
	}
	return matches(glob, wl_demangle(symbol, WL_FULL_NAME, name));
}

/* Levenshtein's, without regard to case. `a` has at most MAX_MISSPELLED_LENGTH bytes. */
static size_t edit_distance(const char *a, size_t length, const char *b)
{
	size_t row[MAX_MISSPELLED_LENGTH + 1];
	for (size_t i = 0; i <= length; i++)
		row[i] = i;
	for (; *b; b++) {
		size_t diagonal = row[0]++;
		for (size_t i = 1; i <= length; i++) {
			size_t replaced =
				diagonal + (tolower((uint8_t)a[i - 1]) != tolower((uint8_t)*b));
			diagonal = row[i];
			size_t shifted = MIN(row[i], row[i - 1]) + 1;
			row[i] = MIN(replaced, shifted);
		}
	}
	return row[length];
}

void wl_suggest(struct wl_suggestion *suggestion, const char *candidate)
{
	size_t length = strlen(suggestion->wrong);
	size_t other = strlen(candidate);
	size_t tolerance = length < 4 ? 1 : 2 + length / 6;
	size_t distance = SIZE_MAX;
	if (length <= MAX_MISSPELLED_LENGTH && other <= length + tolerance)
		distance = edit_distance(suggestion->wrong, length, candidate);
	if (distance > tolerance) {
		/* A name that merely contains the word ranks after every misspelling. */
		if (length < 3 || !strcasestr(candidate, suggestion->wrong))
			return;
		distance = tolerance + other;
	}
	if (!suggestion->best || distance < suggestion->distance) {
		suggestion->best = candidate;
		suggestion->distance = distance;
	}
}

void wl_put_suggestion(struct wl_text *text, const struct wl_suggestion *suggestion,
		       const char *otherwise)
{
	if (suggestion->best)
		wl_printf(text, "; did you mean '%s'?", suggestion->best);
	else
		wl_printf(text, "; %s", otherwise);
}
