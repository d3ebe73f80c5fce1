#include "sched/trace/rows.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "analyzer/load/text/encoding.h"
#include "analyzer/load/text/json_text.h"

enum {
	MOST_BYTES = 64 << 20,
	MOST_CSV_COLUMNS = 32,
};

enum column {
	INSTRUCTION,
	CODE_OBJECT,
	ADDRESS,
	HITS,
	LATENCY,
	STALL,
	IDLE,
	COLUMN_COUNT
};

static const struct {
	const char *name; /* in the CSV's first row */
	unsigned place;	  /* in a row of code.json */
} columns[COLUMN_COUNT] = {
	[INSTRUCTION] = { "Instruction", 0 },
	[CODE_OBJECT] = { "CodeObj", 4 },
	[ADDRESS] = { "Vaddr", 5 },
	[HITS] = { "Hitcount", 6 },
	[LATENCY] = { "Latency", 7 },
	[STALL] = { "Stall", 8 },
	[IDLE] = { "Idle", 9 },
};

struct reader {
	struct wl_thread_trace *trace;
	char *text;
	json_object *root;
	size_t row_number;

	/* The part that is being read. */
	WL_LIST(struct wl_trace_row) rows;
	uint64_t code_object;
	bool was_hit;
};

static void end_part(struct reader *reader)
{
	if (reader->was_hit) {
		*WL_APPEND(&reader->trace->arena, &reader->trace->parts) =
			(struct wl_trace_part){ reader->rows.items, reader->rows.count };
		memset(&reader->rows, 0, sizeof(reader->rows));
	}
	reader->rows.count = 0;
	reader->was_hit = false;
}

static bool read_number(const char *text, uint64_t *number)
{
	char *end = NULL;
	errno = 0;
	*number = strtoull(text, &end, strncmp(text, "0x", 2) == 0 ? 16 : 10);
	return !*text || (isdigit((uint8_t)*text) && !*end && !errno && *number <= INT64_MAX);
}

static bool add_row(struct reader *reader, const char *const fields[COLUMN_COUNT],
		    struct wl_error *error)
{
	uint64_t numbers[COLUMN_COUNT] = { 0 };
	for (enum column column = 0; column < COLUMN_COUNT; column++)
		if (!fields[column] ||
		    (column != INSTRUCTION && !read_number(fields[column], &numbers[column])))
			return wl_fail(error, "row %zu has no valid %s", reader->row_number,
				       columns[column].name);

	/* A comment names the function that follows. */
	const char *text = fields[INSTRUCTION] + strspn(fields[INSTRUCTION], " \t");
	size_t count = reader->rows.count;
	if (*text == ';' || numbers[CODE_OBJECT] != reader->code_object ||
	    (count && numbers[ADDRESS] <= reader->rows.items[count - 1].address))
		end_part(reader);
	reader->code_object = numbers[CODE_OBJECT];
	if (*text == ';' || !*text)
		return true;
	struct wl_arena *arena = &reader->trace->arena;
	*WL_APPEND(arena, &reader->rows) = (struct wl_trace_row){
		.address = numbers[ADDRESS],
		.hits = numbers[HITS],
		.cycles = numbers[LATENCY] + numbers[IDLE],
		.stall = numbers[STALL],
		.mnemonic = wl_arena_printf(arena, "%.*s", (int)strcspn(text, " \t"), text),
	};
	reader->was_hit |= numbers[HITS] > 0;
	return true;
}

/* Unquotes one record in place. Returns what follows it; fields that it lacks are null. */
static char *split_record(char *text, const char *fields[MOST_CSV_COLUMNS])
{
	memset((void *)fields, 0, MOST_CSV_COLUMNS * sizeof(*fields));
	char *out = text;
	size_t count = 0;
	fields[count++] = out;
	for (bool quoted = false; *text && (quoted || *text != '\n'); text++) {
		if (*text == '"' && !(quoted && text[1] == '"')) {
			quoted = !quoted;
		} else if (*text == ',' && !quoted) {
			*out++ = '\0';
			if (count < MOST_CSV_COLUMNS)
				fields[count++] = out;
		} else if (*text != '\r') {
			text += *text == '"';
			*out++ = *text;
		}
	}
	text += *text == '\n';
	*out = '\0';
	return text;
}

static bool read_csv(struct reader *reader, char *text, struct wl_error *error)
{
	const char *record[MOST_CSV_COLUMNS];
	unsigned places[COLUMN_COUNT] = { 0 };
	text = split_record(text, record);
	for (enum column column = 0; column < COLUMN_COUNT; column++) {
		unsigned *place = &places[column];
		while (*place < MOST_CSV_COLUMNS &&
		       (!record[*place] || strcasecmp(record[*place], columns[column].name) != 0))
			++*place;
		if (*place == MOST_CSV_COLUMNS)
			return wl_fail(error,
				       "it is neither rocprofv3's code.json nor its stats CSV, "
				       "which has a column %s",
				       columns[column].name);
	}
	for (reader->row_number = 2; *text; reader->row_number++) {
		text = split_record(text, record);
		const char *fields[COLUMN_COUNT];
		for (enum column column = 0; column < COLUMN_COUNT; column++)
			fields[column] = record[places[column]];
		if ((*record[0] || record[1]) && !add_row(reader, fields, error))
			return false;
	}
	return true;
}

static bool read_json(struct reader *reader, const char *text, struct wl_error *error)
{
	if (!wl_parse_json(text, &reader->root, error))
		return false;
	json_object *code = json_object_object_get(reader->root, "code");
	if (!json_object_is_type(code, json_type_array))
		return wl_fail(error, "it has no array \"code\", as rocprofv3's code.json has");
	for (reader->row_number = 1; reader->row_number <= json_object_array_length(code);
	     reader->row_number++) {
		json_object *row = json_object_array_get_idx(code, reader->row_number - 1);
		const char *fields[COLUMN_COUNT] = { 0 };
		for (enum column column = 0;
		     column < COLUMN_COUNT && json_object_is_type(row, json_type_array); column++)
			fields[column] = json_object_get_string(
				json_object_array_get_idx(row, columns[column].place));
		if (!add_row(reader, fields, error))
			return false;
	}
	return true;
}

static bool read_text(void *context, struct wl_error *error)
{
	struct reader *reader = context;
	char *text = reader->text + strspn(reader->text, " \t\r\n");
	if (!(*text == '{' ? read_json(reader, text, error) : read_csv(reader, text, error)))
		return false;
	end_part(reader);
	return reader->trace->parts.count || wl_fail(error, "no instruction in it was hit");
}

bool wl_read_thread_trace(struct wl_thread_trace *trace, const char *path, struct wl_error *error)
{
	struct stat status;
	struct wl_store *store = wl_store_load(path, &status, error);
	if (!store)
		return false;
	struct reader reader = { .trace = trace };
	if (store->bytes.size > MOST_BYTES)
		wl_fail(error, "it is over the limit of 64 MiB");
	else
		reader.text = wl_string_of_text(store->bytes, error);
	wl_store_release(store);
	bool done = reader.text && wl_arena_run(&trace->arena, read_text, &reader, error);
	json_object_put(reader.root);
	free(reader.text);
	return done;
}
