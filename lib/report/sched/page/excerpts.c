#include "lib/report/sched/page/excerpts.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "analyzer/load/names.h"
#include "analyzer/load/store.h"
#include "lib/report/sched/page/page.h"

enum {
	CONTEXT_LINES = 3,
	LONGEST_LINE = 400, /* bytes; the rest is cut */
};

/* Debug data can name any file, and pages get passed on: so only what is named as source is read.
 */
static bool is_named_as_source(const char *file)
{
	static const char *const endings[] = { ".py", ".hip", ".cl",  ".cu",  ".cuh",
					       ".c",  ".cc",  ".cpp", ".cxx", ".h",
					       ".hh", ".hpp", ".inl", ".inc", NULL };
	return wl_has_suffix(file, endings) || wl_has_assembly_name(file);
}

/* What came in an archive or a buffer was built elsewhere, and never sees the disk. */
static bool lies_on_disk(const struct wl_object *object, struct stat *status)
{
	if (!*object->member)
		return stat(object->path, status) == 0;
	struct wl_error ignored;
	struct wl_store *container = wl_store_load(object->path, status, &ignored);
	bool is_fat_binary =
		container && (wl_starts_with(container->bytes, "\177ELF") ||
			      wl_starts_with(container->bytes, "__CLANG_OFFLOAD_BUNDLE__") ||
			      wl_starts_with(container->bytes, "CCOB"));
	wl_store_release(container);
	return is_fat_binary;
}

struct addition {
	struct wl_excerpts *excerpts;
	struct wl_timed_lines lines;
	time_t built;
};

static bool add_lines(void *context, struct wl_error *error)
{
	(void)error;
	const struct addition *addition = context;
	struct wl_excerpts *excerpts = addition->excerpts;
	const char *file = "";
	for (size_t i = 0; i < addition->lines.count; i++) {
		const struct wl_line_cycles *line = &addition->lines.items[i];
		if (!line->file || !is_named_as_source(line->file))
			continue;
		if (strcmp(file, line->file) != 0)
			file = wl_arena_printf(&excerpts->arena, "%s", line->file);
		*WL_APPEND(&excerpts->arena, &excerpts->wanted) =
			(struct wl_wanted_line){ file, line->line, addition->built };
	}
	return true;
}

void wl_want_excerpts(struct wl_excerpts *excerpts, const struct wl_study *study)
{
	struct stat status;
	if (!study->lines.count || !lies_on_disk(study->code->object, &status))
		return;
	struct addition addition = { excerpts, study->lines, status.st_mtime };
	struct wl_error ignored;
	pthread_mutex_lock(&excerpts->lock);
	excerpts->failed |= !wl_arena_run(&excerpts->arena, add_lines, &addition, &ignored);
	pthread_mutex_unlock(&excerpts->lock);
}

static int by_file_and_line(const void *left, const void *right)
{
	const struct wl_wanted_line *a = left;
	const struct wl_wanted_line *b = right;
	int order = strcmp(a->file, b->file);
	return order ? order : (a->line > b->line) - (a->line < b->line);
}

static void put_line(struct wl_json *json, uint64_t number, const uint8_t *bytes, size_t size)
{
	char text[LONGEST_LINE + 1] = { 0 };
	memcpy(text, bytes, MIN(size, LONGEST_LINE));
	text[strcspn(text, "\r")] = '\0';
	wl_json_array(json, NULL);
	wl_json_uint(json, NULL, number);
	wl_json_string(json, NULL, text);
	wl_json_end(json);
}

static void put_lines(struct wl_json *json, struct wl_bytes rest,
		      const struct wl_wanted_line *wanted, const struct wl_wanted_line *end)
{
	wl_json_array(json, "lines");
	for (uint64_t number = 1; rest.size; number++) {
		while (wanted < end && (uint64_t)wanted->line + CONTEXT_LINES < number)
			wanted++;
		if (wanted == end)
			break;
		const uint8_t *newline = memchr(rest.data, '\n', rest.size);
		size_t size = newline ? (size_t)(newline - rest.data) : rest.size;
		if (number + CONTEXT_LINES >= wanted->line)
			put_line(json, number, rest.data, size);
		rest = wl_after(rest, MIN(size + 1, rest.size));
	}
	wl_json_end(json);
}

static void put_file(struct wl_text *text, const struct wl_wanted_line *wanted,
		     const struct wl_wanted_line *end)
{
	struct stat status;
	struct wl_error ignored;
	struct wl_store *store = wl_store_load(wanted->file, &status, &ignored);
	if (!store)
		return;
	bool is_newer = false;
	for (const struct wl_wanted_line *line = wanted; line < end; line++)
		is_newer |= status.st_mtime > line->built;

	struct wl_text data = { 0 };
	struct wl_json json = { .text = &data };
	wl_json_object(&json, NULL);
	wl_json_string(&json, "file", wanted->file);
	wl_json_bool(&json, "newer_than_code", is_newer);
	put_lines(&json, wl_without_byte_order_mark(store->bytes), wanted, end);
	wl_json_end(&json);
	wl_put_page_data(text, "source", &data);
	wl_text_free(&data);
	wl_store_release(store);
}

void wl_put_excerpts(struct wl_text *text, struct wl_excerpts *excerpts)
{
	struct wl_wanted_line *wanted = excerpts->wanted.items;
	size_t count = excerpts->wanted.count;
	if (count)
		qsort(wanted, count, sizeof(*wanted), by_file_and_line);
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && strcmp(wanted[end].file, wanted[first].file) == 0)
			end++;
		put_file(text, wanted + first, wanted + end);
	}
	text->failed |= excerpts->failed;
	wl_arena_free(&excerpts->arena);
	pthread_mutex_destroy(&excerpts->lock);
}
