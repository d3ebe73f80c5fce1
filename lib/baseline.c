#include "lib/baseline.h"

#include <errno.h>
#include <search.h>
#include <stdlib.h>

#include "lib/document.h"
#include "lib/names.h"
#include "lib/report/json_writer.h"

/* All but the last identify a finding, and give the order of the file. */
enum field {
	FUNCTION,
	TARGET,
	RULE,
	FINGERPRINT,
	COUNT,
	KEY_FIELDS = COUNT,
};

struct record {
	const char *key[KEY_FIELDS]; /* of a stored entry, into `strings` */
	uint64_t count;
	char strings[];
};

static int compare(const void *first, const void *second)
{
	const struct record *a = first;
	const struct record *b = second;
	int order = 0;
	for (size_t i = 0; i < KEY_FIELDS && !order; i++)
		order = strcmp(a->key[i], b->key[i]);
	return order;
}

static struct record *find(const struct wl_baseline *baseline, const struct record *wanted)
{
	struct record **found = tfind(wanted, &baseline->entries, compare);
	return found ? *found : NULL;
}

static struct record *copy(const struct record *wanted)
{
	size_t size = 0;
	for (size_t i = 0; i < KEY_FIELDS; i++)
		size += strlen(wanted->key[i]) + 1;
	struct record *entry = calloc(1, sizeof(*entry) + size);
	if (!entry)
		return NULL;
	char *next = entry->strings;
	for (size_t i = 0; i < KEY_FIELDS; i++) {
		entry->key[i] = next;
		next = stpcpy(next, wanted->key[i]) + 1;
	}
	return entry;
}

static void add(struct wl_baseline *baseline, const struct record *added)
{
	struct record *entry = find(baseline, added);
	if (!entry) {
		entry = copy(added);
		if (!entry || !tsearch(entry, &baseline->entries, compare)) {
			free(entry);
			baseline->failed = true;
			return;
		}
	}
	entry->count += added->count;
	baseline->count += added->count;
}

/*
 * `names` receives the processor without its settings, and the symbol as printable UTF-8, so that
 * any bytes in it read back the same.
 */
static bool describe(struct wl_baseline *baseline, struct record *entry,
		     const struct wl_finding *finding, struct wl_text *names)
{
	size_t processor_length = strcspn(finding->target, ":");
	wl_put_bytes(names, finding->target, processor_length);
	wl_put_char(names, '\0');
	wl_put_printable(names, finding->function, "\\x0a");
	entry->key[TARGET] = wl_text_string(names);
	if (names->failed) {
		baseline->failed = true;
		return false;
	}
	entry->key[FUNCTION] = entry->key[TARGET] + processor_length + 1;
	entry->key[RULE] = finding->rule;
	entry->key[FINGERPRINT] = finding->fingerprint;
	entry->count = 1;
	return true;
}

void wl_baseline_add(struct wl_baseline *baseline, const struct wl_finding *finding)
{
	struct record added;
	struct wl_text names = { 0 };
	if (describe(baseline, &added, finding, &names))
		add(baseline, &added);
	wl_text_free(&names);
}

bool wl_baseline_take(struct wl_baseline *baseline, const struct wl_finding *finding)
{
	if (!baseline->count)
		return false;
	struct record wanted;
	struct wl_text names = { 0 };
	struct record *entry =
		describe(baseline, &wanted, finding, &names) ? find(baseline, &wanted) : NULL;
	wl_text_free(&names);
	if (!entry || !entry->count)
		return false;
	entry->count--;
	baseline->count--;
	return true;
}

void wl_baseline_free(struct wl_baseline *baseline)
{
	tdestroy(baseline->entries, free);
	*baseline = (struct wl_baseline){ 0 };
}

static bool take_entry(void *context, const struct wl_entry *read, struct wl_error *error);

static const struct wl_document_format format = {
	.name = "baseline",
	.version = 1,
	.list = "findings",
	.fields = { [FUNCTION] = "function",
		    [TARGET] = "target",
		    [RULE] = "rule",
		    [FINGERPRINT] = "fingerprint",
		    [COUNT] = "count" },
	.take = take_entry,
};

static bool take_entry(void *context, const struct wl_entry *read, struct wl_error *error)
{
	for (size_t i = 0; i <= COUNT; i++)
		if (!read->values[i])
			return wl_fail(error, "the entry has no '%s'", format.fields[i]);

	struct record added;
	for (size_t i = 0; i < KEY_FIELDS; i++)
		added.key[i] = read->values[i];
	char *end = NULL;
	added.count = strtoull(read->values[COUNT], &end, 10);
	if (*end || !added.count || added.count > UINT32_MAX)
		return wl_fail(error, "'count' takes a positive number, not '%s'",
			       read->values[COUNT]);
	struct wl_baseline *baseline = context;
	add(baseline, &added);
	return !baseline->failed || wl_fail(error, "out of memory");
}

bool wl_baseline_read(struct wl_baseline *baseline, FILE *file, struct wl_error *error)
{
	return wl_read_document(file, &format, baseline, error);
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

static void write_entry(const void *node, VISIT visit, void *context)
{
	if (visit != postorder && visit != leaf)
		return; /* twalk() calls the visit between the two subtrees "postorder" */
	const struct record *entry = *(const struct record *const *)node;
	struct wl_json *json = context;
	wl_json_object(json, NULL);
	for (size_t i = 0; i < KEY_FIELDS; i++)
		wl_json_string(json, format.fields[i], entry->key[i]);
	wl_json_uint(json, format.fields[COUNT], entry->count);
	wl_json_end(json);
}

void wl_baseline_write(const struct wl_baseline *baseline, struct wl_text *text)
{
	struct wl_json json = { .text = text, .line_depth = 2 };
	wl_json_object(&json, NULL);
	wl_json_uint(&json, "version", format.version);
	wl_json_array(&json, format.list);
	twalk_r(baseline->entries, write_entry, &json);
	wl_json_end(&json);
	wl_json_end(&json);
}
