#include "analyzer/load/text/headers.h"

#include <limits.h>

#include "analyzer/load/limits.h"
#include "analyzer/load/text/lexer.h"

struct finder {
	const struct wl_source_text *text;
	struct wl_headers *headers;
	size_t names; /* looked for so far */
};

enum {
	MOST_NAMES = 10 * WL_MAX_INCLUDES,
	/* Paths through links and ".." are endless, and each may need its entry in an overlay. */
	MOST_PATHS_TO_A_FILE = 8,
};

static bool is_new(const struct wl_headers *headers, const struct wl_header *header)
{
	unsigned paths = 0;
	for (size_t i = 0; i < headers->list.count; i++) {
		const struct wl_header *known = &headers->list.items[i];
		if (wl_is_same_file(&known->file, &header->file) &&
		    (++paths == MOST_PATHS_TO_A_FILE || strcmp(known->path, header->path) == 0))
			return false;
	}
	return true;
}

/* Every match is taken, since the preprocessor has an order of its own. */
static void add_matches(struct finder *finder, const char *includer, struct wl_bytes name)
{
	struct wl_headers *headers = finder->headers;
	if (name.size == 0 || name.size >= PATH_MAX || finder->names++ >= MOST_NAMES)
		return;
	const char *text = wl_copy_text(&headers->arena, name);
	for (size_t i = 0; headers->list.count < WL_MAX_INCLUDES; i++) {
		const char *path =
			wl_include_path(&headers->arena, finder->text, includer, text, i);
		if (!path)
			return;
		/* Room first: nothing may be held when the arena runs out. */
		struct wl_header *header = WL_APPEND(&headers->arena, &headers->list);
		headers->list.count--;
		*header = (struct wl_header){ path, wl_look_up_file(finder->text->files, path) };
		if (header->file.exists && is_new(headers, header))
			headers->list.count++;
		else
			wl_store_release(header->file.store);
	}
}

static void add_named(struct finder *finder, const char *includer, struct wl_bytes line)
{
	size_t start = 0;
	uint8_t closer = 0;
	for (size_t i = 0; i < line.size; i++) {
		if (closer && line.data[i] == closer) {
			add_matches(finder, includer,
				    (struct wl_bytes){ line.data + start, i - start });
			closer = 0;
		} else if (closer != '"' && (line.data[i] == '"' || line.data[i] == '<')) {
			closer = line.data[i] == '"' ? '"' : '>';
			start = i + 1;
		}
	}
}

static void scan(struct finder *finder, const char *path, struct wl_bytes text)
{
	struct wl_lexer lexer = wl_lexer_start(text, 1);
	for (struct wl_statement statement; wl_next_statement(&lexer, &statement);)
		if (statement.is_hash_line)
			add_named(finder, path, statement.comment);
}

static bool find_all(void *context, struct wl_error *error)
{
	struct finder *finder = context;
	const struct wl_source_text *text = finder->text;
	for (size_t i = 0; i < text->flags.macros.count; i++) {
		const char *macro = text->flags.macros.items[i];
		add_named(finder, text->name, wl_bytes_of_text(macro));
	}
	scan(finder, text->name, text->bytes);

	uint64_t scanned = 0;
	for (size_t i = 0; i < finder->headers->list.count; i++) {
		struct wl_header header = finder->headers->list.items[i];
		if (!header.file.store)
			continue;
		scanned += header.file.store->bytes.size;
		if (scanned > WL_MAX_ASSEMBLY_BYTES)
			return wl_fail(error,
				       "the text with its includes is over the limit of 256 MiB");
		scan(finder, header.path, header.file.store->bytes);
	}
	return true;
}

bool wl_find_headers(const struct wl_source_text *text, struct wl_headers *headers,
		     struct wl_error *error)
{
	*headers = (struct wl_headers){ 0 };
	return wl_arena_run(&headers->arena, find_all, &(struct finder){ text, headers, 0 }, error);
}

void wl_headers_free(struct wl_headers *headers)
{
	for (size_t i = 0; i < headers->list.count; i++)
		wl_store_release(headers->list.items[i].file.store);
	wl_arena_free(&headers->arena);
}
