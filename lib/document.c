#include "lib/document.h"

#include <errno.h>
#include <stdlib.h>
#include <yaml.h>

#include "lib/names.h"

enum {
	MAX_DOCUMENT_SIZE = 256 << 20
};

struct reader {
	FILE *file;
	size_t size;	/* read so far */
	int read_error; /* an errno */
	yaml_parser_t parser;
	yaml_event_t event; /* the current one */
	const struct wl_document_format *format;
	unsigned version; /* 0 until it has been read */
	void *context;
	struct wl_error *error;
};

static int read_more(void *context, unsigned char *buffer, size_t capacity, size_t *size)
{
	struct reader *reader = context;
	*size = fread(buffer, 1, capacity, reader->file);
	reader->size += *size;
	if (ferror(reader->file))
		reader->read_error = errno;
	return !reader->read_error && reader->size <= MAX_DOCUMENT_SIZE;
}

static bool fail_at(struct reader *reader, size_t line, const char *message)
{
	return wl_fail(reader->error, "line %zu: %s", line, message);
}

__attribute__((format(printf, 2, 3))) static bool fail(struct reader *reader, const char *format,
						       ...)
{
	struct wl_text message = { 0 };
	va_list arguments;
	va_start(arguments, format);
	wl_vprintf(&message, format, arguments);
	va_end(arguments);
	fail_at(reader, reader->event.start_mark.line + 1, wl_text_string(&message));
	wl_text_free(&message);
	return false;
}

static const char unquoted_glob[] = "a value that starts with * needs quotes around it";

static bool fail_to_parse(struct reader *reader)
{
	const yaml_parser_t *parser = &reader->parser;
	if (reader->read_error)
		return wl_fail(reader->error, "%s", strerror(reader->read_error));
	if (reader->size > MAX_DOCUMENT_SIZE)
		return wl_fail(reader->error, "larger than the limit of %d MiB",
			       MAX_DOCUMENT_SIZE >> 20);
	if (parser->error == YAML_MEMORY_ERROR)
		return wl_fail(reader->error, "out of memory");
	if (parser->error == YAML_READER_ERROR)
		return wl_fail(reader->error, "byte %zu: %s; save the file as UTF-8 text",
			       parser->problem_offset, parser->problem);
	const char *problem = parser->problem;
	if (parser->context && strstr(parser->context, "alias"))
		problem = unquoted_glob;
	else if (strstr(problem, "cannot start any token"))
		problem = "indented with a tab, or a value that starts with `, @ or % lacks quotes";
	return fail_at(reader, parser->problem_mark.line + 1, problem);
}

static bool advance(struct reader *reader)
{
	yaml_event_delete(&reader->event);
	if (!yaml_parser_parse(&reader->parser, &reader->event))
		return fail_to_parse(reader);
	return reader->event.type != YAML_ALIAS_EVENT || fail(reader, "%s", unquoted_glob);
}

static bool is(const struct reader *reader, yaml_event_type_t type)
{
	return reader->event.type == type;
}

/* Null unless the current event is a string. */
static const char *scalar(const struct reader *reader)
{
	if (!is(reader, YAML_SCALAR_EVENT))
		return NULL;
	const char *value = (const char *)reader->event.data.scalar.value;
	return strlen(value) == reader->event.data.scalar.length ? value : NULL;
}

/* Finds the current key among `keys`, and moves on to its value. `seen` has a bit for each. */
static bool read_key(struct reader *reader, const char *const *keys, unsigned *seen, size_t *index)
{
	const char *key = scalar(reader);
	if (!key)
		return fail(reader, "expected a key, such as '%s'", keys[0]);
	for (*index = 0; keys[*index] && strcmp(keys[*index], key) != 0;)
		++*index;
	struct wl_suggestion suggestion = { .wrong = key };
	for (size_t i = 0; !keys[*index] && keys[i]; i++)
		wl_suggest(&suggestion, keys[i]);
	if (suggestion.best)
		return fail(reader, "unknown key '%s'; did you mean '%s'?", key, suggestion.best);
	if (!keys[*index])
		return fail(reader, "a %s has no key '%s' here", reader->format->name, key);
	if (*seen >> *index & 1)
		return fail(reader, "'%s' is given twice", key);
	*seen |= 1U << *index;
	return advance(reader);
}

static bool read_fields(struct reader *reader, struct wl_entry *entry)
{
	unsigned seen = 0;
	while (advance(reader)) {
		if (is(reader, YAML_MAPPING_END_EVENT))
			return true;
		size_t index = 0;
		if (!read_key(reader, reader->format->fields, &seen, &index))
			return false;
		const char *value = scalar(reader);
		if (!value)
			return fail(reader, "'%s' takes a single value",
				    reader->format->fields[index]);
		entry->values[index] = strdup(value);
		if (!entry->values[index])
			return wl_fail(reader->error, "out of memory");
	}
	return false;
}

static bool read_entry(struct reader *reader)
{
	if (!is(reader, YAML_MAPPING_START_EVENT))
		return fail(reader, "expected an entry with keys such as '%s'",
			    reader->format->fields[0]);
	struct wl_entry entry = { .line = (uint32_t)reader->event.start_mark.line + 1 };
	struct wl_error refusal;
	bool taken = read_fields(reader, &entry) &&
		     (reader->format->take(reader->context, &entry, &refusal) ||
		      fail_at(reader, entry.line, refusal.message));
	for (size_t i = 0; i < WL_MAX_ENTRY_FIELDS; i++)
		free(entry.values[i]);
	return taken;
}

static bool read_list(struct reader *reader)
{
	const char *value = scalar(reader);
	if (value && !*value)
		return true; /* "waivers:" with its last entry deleted */
	if (!is(reader, YAML_SEQUENCE_START_EVENT))
		return fail(reader, "'%s' takes a list", reader->format->list);
	while (advance(reader)) {
		if (is(reader, YAML_SEQUENCE_END_EVENT))
			return true;
		if (!read_entry(reader))
			return false;
	}
	return false;
}

static bool read_version(struct reader *reader)
{
	const char *version = scalar(reader);
	char *end = NULL;
	unsigned long number = version ? strtoul(version, &end, 10) : 0;
	if (!number || number > reader->format->version || *end)
		return fail(reader, "this wavelint reads %s version %s%u, not '%s'",
			    reader->format->name, reader->format->version > 1 ? "1 to " : "",
			    reader->format->version, version ? version : "");
	reader->version = (unsigned)number;
	return true;
}

static bool read_top(struct reader *reader)
{
	const char *const keys[] = { "version", reader->format->list, NULL };
	unsigned seen = 0;
	while (advance(reader)) {
		if (is(reader, YAML_MAPPING_END_EVENT))
			return true;
		size_t index = 0;
		if (!read_key(reader, keys, &seen, &index) ||
		    !(index ? read_list(reader) : read_version(reader)))
			return false;
	}
	return false;
}

/* Moves to the next event that is neither the stream's start nor a document's start or end. */
static bool advance_to_content(struct reader *reader)
{
	do {
		if (!advance(reader))
			return false;
	} while (is(reader, YAML_STREAM_START_EVENT) || is(reader, YAML_DOCUMENT_START_EVENT) ||
		 is(reader, YAML_DOCUMENT_END_EVENT));
	return true;
}

static bool read_stream(struct reader *reader)
{
	const struct wl_document_format *format = reader->format;
	if (!advance_to_content(reader) ||
	    (is(reader, YAML_MAPPING_START_EVENT) && !read_top(reader)))
		return false;
	if (scalar(reader) && *scalar(reader))
		return fail(reader, "not a wavelint %s: expected `version: %u`, found '%.40s'",
			    format->name, format->version, scalar(reader));
	if (!reader->version)
		return wl_fail(reader->error, "not a wavelint %s: it lacks `version: %u`",
			       format->name, format->version);
	return advance_to_content(reader) &&
	       (is(reader, YAML_STREAM_END_EVENT) ||
		fail(reader, "more follows the end of the %s", format->name));
}

unsigned wl_read_document(FILE *file, const struct wl_document_format *format, void *context,
			  struct wl_error *error)
{
	struct reader reader = {
		.file = file, .format = format, .context = context, .error = error
	};
	if (!yaml_parser_initialize(&reader.parser))
		return wl_fail(error, "out of memory");
	yaml_parser_set_input(&reader.parser, read_more, &reader);
	bool read = read_stream(&reader);
	yaml_event_delete(&reader.event);
	yaml_parser_delete(&reader.parser);
	return read ? reader.version : 0;
}
