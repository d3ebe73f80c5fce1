#include "lib/finding.h"

#include "analyzer/base/bytes.h"

#define FIELD(name) offsetof(struct wl_finding, name)

/* Its strings, by how long they last. The rule and the group last for ever. */
static const size_t until_next_finding[] = {
	FIELD(target), FIELD(instruction),	 FIELD(label),	     FIELD(message), FIELD(fix),
	FIELD(help),   FIELD(cause_instruction), FIELD(cause_label), FIELD(between),
};
static const size_t while_object_is_open[] = {
	FIELD(path),
	FIELD(member),
	FIELD(function),
	FIELD(callee),
	FIELD(cause_source.file),
	FIELD(cause_source.function),
};

static const char *string_at(const struct wl_finding *finding, size_t field)
{
	return *(const char *const *)((const char *)finding + field);
}

static void set_string(struct wl_finding *finding, size_t field, const char *string)
{
	*(const char **)((char *)finding + field) = string;
}

static size_t padding_after(size_t size)
{
	return -size % alignof(struct wl_full_finding);
}

/* The struct, then its locations, then each short-lived string that is not null, then padding. */
void wl_pack_finding(struct wl_text *text, const struct wl_full_finding *full)
{
	const struct wl_finding *finding = &full->finding;
	wl_put_bytes(text, full, sizeof(*full));
	wl_put_block(text, finding->source, finding->source_count * sizeof(*finding->source));
	for (size_t i = 0; i < WL_COUNT_OF(until_next_finding); i++) {
		const char *string = string_at(finding, until_next_finding[i]);
		if (string)
			wl_put_bytes(text, string, strlen(string) + 1);
	}
	wl_put_spaces(text, (ptrdiff_t)padding_after(text->size));
}

const void *wl_unpack_finding(const void *packed, struct wl_full_finding *full)
{
	const struct wl_full_finding *start = packed;
	*full = *start;
	struct wl_finding *finding = &full->finding;
	finding->source = (const void *)(start + 1);
	const char *next = (const char *)(finding->source + finding->source_count);
	for (size_t i = 0; i < WL_COUNT_OF(until_next_finding); i++) {
		if (string_at(finding, until_next_finding[i])) {
			set_string(finding, until_next_finding[i], next);
			next += strlen(next) + 1;
		}
	}
	return next + padding_after((size_t)(next - (const char *)packed));
}

static const char *keep_string(struct wl_arena *arena, const char *string, const char *kept)
{
	if (!string)
		return NULL;
	if (kept && strcmp(string, kept) == 0)
		return kept;
	size_t size = strlen(string) + 1;
	return memcpy(WL_NEW(arena, char, size), string, size);
}

static void keep_strings(struct wl_arena *arena, struct wl_finding *copy,
			 const struct wl_finding *last, const size_t *fields, size_t count)
{
	for (size_t i = 0; i < count; i++)
		set_string(
			copy, fields[i],
			keep_string(arena, string_at(copy, fields[i]), string_at(last, fields[i])));
}

static void keep_source(struct wl_arena *arena, struct wl_finding *copy,
			const struct wl_finding *last)
{
	size_t count = copy->source_count;
	struct wl_location *source = count ? WL_NEW(arena, struct wl_location, count) : NULL;
	for (size_t i = 0; i < count; i++) {
		struct wl_location kept =
			i < last->source_count ? last->source[i] : (struct wl_location){ 0 };
		source[i] = copy->source[i];
		source[i].file = keep_string(arena, source[i].file, kept.file);
		source[i].function = keep_string(arena, source[i].function, kept.function);
	}
	copy->source = source;
}

const struct wl_full_finding *wl_keep_finding(struct wl_arena *arena,
					      const struct wl_full_finding *full,
					      const struct wl_full_finding *last)
{
	static const struct wl_finding none;
	const struct wl_finding *kept = last ? &last->finding : &none;
	struct wl_full_finding *copy = WL_NEW(arena, struct wl_full_finding, 1);
	*copy = *full;
	struct wl_finding *finding = &copy->finding;
	keep_strings(arena, finding, kept, until_next_finding, WL_COUNT_OF(until_next_finding));
	keep_strings(arena, finding, kept, while_object_is_open, WL_COUNT_OF(while_object_is_open));
	keep_source(arena, finding, kept);
	return copy;
}
