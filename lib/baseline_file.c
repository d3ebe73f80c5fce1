#include "lib/baseline_file.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "hazards/fingerprint.h"
#include "lib/catalog.h"
#include "lib/document.h"
#include "lib/report/json_writer.h"

enum field {
	FUNCTION,
	TARGET,
	RULE,
	FINGERPRINT,
	COUNT,
	/* From version 2. All but the severity may be left out. */
	SEVERITY,
	CAUSE,
	SHORTFALL,
	WAITS,
	USES,
};

enum {
	MOST_USES = 1 << 24
};

struct reader {
	struct wl_baseline *baseline;
	const struct wl_entry *entry;
	/* "version" may stand after the list. For each: the first entry in its form, or 0. */
	uint32_t first_line[WL_BASELINE_VERSION + 1];
};

static bool take_entry(void *context, const struct wl_entry *entry, struct wl_error *error);

static const struct wl_document_format format = {
	.name = "baseline",
	.version = WL_BASELINE_VERSION,
	.list = "findings",
	.fields = { [FUNCTION] = "function",
		    [TARGET] = "target",
		    [RULE] = "rule",
		    [FINGERPRINT] = "fingerprint",
		    [COUNT] = "count",
		    [SEVERITY] = "severity",
		    [CAUSE] = "cause",
		    [SHORTFALL] = "shortfall",
		    [WAITS] = "waits",
		    [USES] = "uses" },
	.take = take_entry,
};

/* Leaves `number` as it is if the entry lacks the field. */
static bool read_number(const struct wl_entry *entry, enum field field, uint64_t most,
			uint64_t *number, struct wl_error *error)
{
	const char *value = entry->values[field];
	char *end = NULL;
	if (value)
		*number = strtoull(value, &end, 10);
	return !value || (!*end && *number && *number <= most) ||
	       wl_fail(error, "'%s' takes a positive number up to %" PRIu64 ", not '%s'",
		       format.fields[field], most, value);
}

static bool read_fingerprint(const char *value, uint64_t *fingerprint, struct wl_error *error)
{
	size_t digits = strspn(value, "0123456789abcdefABCDEF");
	*fingerprint = strtoull(value, NULL, 16);
	return (digits && digits < WL_HASH_TEXT_SIZE && !value[digits]) ||
	       wl_fail(error, "'fingerprint' takes up to 16 hexadecimal digits, not '%s'", value);
}

/* "vmcnt(2)". Returns what follows it, or null. */
static const char *read_wait(const char *text, const struct wl_processor *processor,
			     struct wl_waits *waits)
{
	for (unsigned counter = 0; counter < WL_COUNTER_COUNT; counter++) {
		const char *name = wl_counter_name(processor, counter);
		size_t length = strlen(name);
		if (strncmp(text, name, length) != 0 || text[length] != '(' ||
		    !isdigit((uint8_t)text[length + 1]))
			continue;
		char *end = NULL;
		unsigned long count = strtoul(text + length + 1, &end, 10);
		waits->count[counter] = (uint8_t)count;
		return *end == ')' && count < WL_NO_WAIT ? end + 1 + strspn(end + 1, " ") : NULL;
	}
	return NULL;
}

static bool read_waits(const struct wl_entry *entry, struct wl_waits *waits, struct wl_error *error)
{
	*waits = wl_no_waits();
	const char *rest = entry->values[WAITS];
	struct wl_target target;
	/* A later release may know more processors. Such an entry can match nothing here. */
	if (!rest || !wl_parse_target(entry->values[TARGET], &target, error))
		return true;
	while (rest && *rest)
		rest = read_wait(rest, target.processor, waits);
	return rest || wl_fail(error, "'waits' takes counters such as 'vmcnt(0)', not '%s'",
			       entry->values[WAITS]);
}

static bool read_severity(const struct wl_entry *entry, enum wl_severity *severity,
			  struct wl_error *error)
{
	const char *value = entry->values[SEVERITY];
	for (*severity = WL_NOTE; value && *severity <= WL_ERROR; ++*severity)
		if (strcmp(value, wl_severity_names[*severity]) == 0)
			return true;
	return wl_fail(error, "the entry needs a 'severity' of note, warning or error");
}

static const char *group_of(const char *rule)
{
	for (size_t i = 0; i < wl_catalog_size(); i++)
		if (strcmp(wl_catalog_at(i)->name, rule) == 0)
			return wl_catalog_at(i)->group;
	return rule;
}

static bool read_version_2(struct wl_arena *arena, const struct wl_entry *entry,
			   struct wl_known *known, struct wl_error *error)
{
	uint64_t shortfall = 0;
	uint64_t uses = 1;
	if (!read_severity(entry, &known->severity, error) ||
	    !read_number(entry, SHORTFALL, UINT8_MAX, &shortfall, error) ||
	    !read_number(entry, USES, MOST_USES, &uses, error) ||
	    !read_waits(entry, &known->need.waits, error))
		return false;
	known->need.shortfall = (uint8_t)shortfall;
	known->uses = (uint32_t)uses;
	known->rule = wl_arena_printf(arena, "%s", entry->values[RULE]);
	if (entry->values[CAUSE])
		known->cause = wl_arena_printf(arena, "%s", entry->values[CAUSE]);
	known->family = *known->cause ? known->rule : group_of(known->rule);
	return true;
}

static bool read_entry(void *context, struct wl_error *error)
{
	struct reader *reader = context;
	const struct wl_entry *entry = reader->entry;
	unsigned version = 1;
	for (enum field field = FUNCTION; field <= USES; field++) {
		if (field <= COUNT && !entry->values[field])
			return wl_fail(error, "the entry has no '%s'", format.fields[field]);
		if (field > COUNT && entry->values[field])
			version = 2;
	}
	if (!reader->first_line[version])
		reader->first_line[version] = entry->line;

	struct wl_baseline *baseline = reader->baseline;
	uint64_t fingerprint = 0;
	if (!read_fingerprint(entry->values[FINGERPRINT], &fingerprint, error))
		return false;
	struct wl_known known = wl_known_by_fingerprint(fingerprint, 0);
	if (!read_number(entry, COUNT, UINT32_MAX, &known.count, error) ||
	    (version == 2 && !read_version_2(&baseline->arena, entry, &known, error)))
		return false;
	wl_baseline_add_known(baseline, entry->values[FUNCTION], entry->values[TARGET], known);
	return !baseline->failed || wl_fail(error, "out of memory");
}

static bool take_entry(void *context, const struct wl_entry *entry, struct wl_error *error)
{
	struct reader *reader = context;
	reader->entry = entry;
	return wl_arena_run(&reader->baseline->arena, read_entry, reader, error);
}

bool wl_baseline_read(struct wl_baseline *baseline, FILE *file, struct wl_error *error)
{
	struct reader reader = { .baseline = baseline };
	baseline->version = wl_read_document(file, &format, &reader, error);
	if (baseline->version == 1 && reader.first_line[2])
		return wl_fail(error, "line %" PRIu32 ": version 1 has no 'severity'",
			       reader.first_line[2]);
	if (baseline->version == 2 && reader.first_line[1])
		return wl_fail(error, "line %" PRIu32 ": the entry has no 'severity'",
			       reader.first_line[1]);
	return baseline->version;
}

bool wl_load_baseline(struct wl_baseline *baseline, const char *path, struct wl_error *error)
{
	FILE *file = fopen(path, "rbe");
	if (!file)
		return wl_fail(error, "%s: %s%s", path, strerror(errno),
			       errno == ENOENT ? "; --write-baseline makes a baseline" : "");
	struct wl_error cause;
	bool read = wl_baseline_read(baseline, file, &cause);
	fclose(file);
	return read || wl_fail(error, "%s: %s", path, cause.message);
}

static void write_waits(struct wl_json *json, const char *processor, const struct wl_waits *waits)
{
	struct wl_text text = { 0 };
	struct wl_target target;
	struct wl_error error;
	for (unsigned counter = 0; counter < WL_COUNTER_COUNT; counter++)
		if (waits->count[counter] != WL_NO_WAIT &&
		    wl_parse_target(processor, &target, &error))
			wl_printf(&text, "%s%s(%u)", text.size ? " " : "",
				  wl_counter_name(target.processor, counter),
				  waits->count[counter]);
	if (text.size)
		wl_json_string(json, format.fields[WAITS], wl_text_string(&text));
	wl_text_free_part(&text, json->text);
}

static void write_function(void *context, const struct wl_function_history *function)
{
	struct wl_json *json = context;
	for (size_t n = 0; n < function->history.known.count; n++) {
		const struct wl_known *known = &function->history.known.items[n];
		char fingerprint[WL_HASH_TEXT_SIZE];
		wl_json_object(json, NULL);
		wl_json_string(json, format.fields[FUNCTION], function->function);
		wl_json_string(json, format.fields[TARGET], function->processor);
		wl_json_string(json, format.fields[RULE], known->rule);
		if (*known->cause)
			wl_json_string(json, format.fields[CAUSE], known->cause);
		wl_json_string(json, format.fields[SEVERITY], wl_severity_names[known->severity]);
		if (known->need.shortfall)
			wl_json_uint(json, format.fields[SHORTFALL], known->need.shortfall);
		write_waits(json, function->processor, &known->need.waits);
		if (known->uses > 1)
			wl_json_uint(json, format.fields[USES], known->uses);
		wl_json_string(json, format.fields[FINGERPRINT],
			       wl_hash_text(known->fingerprint, fingerprint));
		wl_json_uint(json, format.fields[COUNT], known->count);
		wl_json_end(json);
	}
}

void wl_baseline_write(struct wl_baseline *baseline, struct wl_text *text)
{
	struct wl_json json = { .text = text, .line_depth = 2 };
	wl_json_object(&json, NULL);
	wl_json_uint(&json, "version", format.version);
	wl_json_array(&json, format.list);
	wl_baseline_visit(baseline, write_function, &json);
	wl_json_end(&json);
	wl_json_end(&json);
	text->failed |= baseline->failed;
}
