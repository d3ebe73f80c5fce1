/* Assembly text. It is only recognised here; wl_found_open() assembles it, on any thread. */
#include <stdio.h>
#include <sys/param.h>

#include "analyzer/load/limits.h"
#include "analyzer/load/names.h"
#include "analyzer/load/scan.h"
#include "analyzer/load/text/encoding.h"
#include "analyzer/load/text/headers.h"
#include "analyzer/load/text/listing.h"

static const char bundle_start[] = "# __CLANG_OFFLOAD_BUNDLE____START__ ";
static const char bundle_end[] = "# __CLANG_OFFLOAD_BUNDLE____END__ ";

/* Tells assembly from a document or program that merely quotes some. */
static bool starts_like_assembly(struct wl_bytes text)
{
	struct wl_lexer lexer = wl_lexer_start(text, 1);
	struct wl_statement statement;
	while (wl_next_statement(&lexer, &statement)) {
		struct wl_bytes word = statement.word;
		struct wl_bytes operands = statement.operands;
		if (statement.is_assignment) {
			if (memchr(operands.data, '"', operands.size) ||
			    memchr(operands.data, '\'', operands.size))
				return false;
		} else if (word.size || operands.size) {
			return (word.size > 2 && word.data[0] == '.' && word.data[1] != '.') ||
			       wl_starts_with(word, "s_") || wl_is_gpu_instruction(&statement);
		}
	}
	return true;
}

struct survey {
	bool mentions_gpu;
	bool emits_code; /* before any macro is defined, so for certain */
	bool has_include, has_preprocessor_line;
};

static struct survey survey_text(struct wl_bytes text)
{
	struct survey survey = { 0 };
	struct wl_lexer lexer = wl_lexer_start(text, 1);
	struct wl_statement statement;
	bool has_macro = false;
	while (!survey.emits_code && wl_next_statement(&lexer, &statement)) {
		bool is_instruction = wl_is_gpu_instruction(&statement);
		has_macro |= wl_word_is(statement.word, ".macro");
		survey.mentions_gpu |= is_instruction || wl_is_gpu_directive(&statement);
		survey.emits_code = !has_macro && (is_instruction ||
						   wl_word_is(statement.word, ".amdhsa_kernel"));
		survey.has_preprocessor_line |= wl_is_preprocessor_line(&statement);
		survey.has_include |= wl_word_is(statement.word, ".include");
	}
	return survey;
}

static bool is_binary(struct wl_bytes data)
{
	return memchr(data.data, '\0', MIN(data.size, 1024));
}

static bool recognise(struct wl_bytes data)
{
	struct wl_bytes start = { data.data, MIN(data.size, WL_SNIFF_BYTES) };
	return !is_binary(start) &&
	       (starts_like_assembly(start) || survey_text(start).mentions_gpu);
}

/* With its macros and includes taken into account. */
static bool expands_to_gpu_code(const struct wl_source_text *text)
{
	struct wl_arena arena = { 0 };
	struct wl_listing listing;
	struct wl_error error;
	bool listed = wl_make_listing(&arena, text, NULL, &listing, &error);
	wl_arena_free(&arena);
	return listing.mentions_gpu && (listing.emits_code || !listed);
}

/* Within a #define too, where the lexer sees only a comment. */
static bool mentions_gpu_anywhere(struct wl_bytes text)
{
	static const char *const signs[] = { ".amdgcn_target", ".amdhsa_", "s_endpgm", "s_waitcnt",
					     "s_setpc_b64" };
	for (size_t i = 0; i < WL_COUNT_OF(signs); i++)
		if (wl_find_text(text, signs[i]))
			return true;
	return survey_text(text).mentions_gpu;
}

static bool may_preprocess_to_gpu_code(const struct wl_source_text *text)
{
	if (mentions_gpu_anywhere(text->bytes))
		return true;
	struct wl_headers headers;
	struct wl_error ignored;
	bool may = !wl_find_headers(text, &headers, &ignored);
	for (size_t i = 0; !may && i < headers.list.count; i++) {
		const struct wl_store *header = headers.list.items[i].file.store;
		may = header && mentions_gpu_anywhere(header->bytes);
	}
	wl_headers_free(&headers);
	return may;
}

static bool is_gpu_code(const struct wl_place *place, const struct wl_source_text *text)
{
	static const char *const only_for_including[] = { ".inc", ".inl", ".h", ".hpp", NULL };
	bool is_named_so = wl_has_assembly_name(place->name);
	if (!place->required && !is_named_so &&
	    (!starts_like_assembly(text->bytes) || wl_has_suffix(place->name, only_for_including)))
		return false;

	struct wl_bytes surveyed = { text->bytes.data,
				     MIN(text->bytes.size, WL_MAX_ASSEMBLY_BYTES) };
	struct survey survey = survey_text(surveyed);
	if (survey.emits_code || (place->required && (survey.mentions_gpu || survey.has_include ||
						      place->scan->options.target)))
		return true;
	if (is_named_so && survey.has_preprocessor_line && may_preprocess_to_gpu_code(text))
		return true;
	return (survey.mentions_gpu || survey.has_include) && expands_to_gpu_code(text);
}

static void scan_text(const struct wl_place *place, const struct wl_source_text *text)
{
	if (!is_gpu_code(place, text))
		return;
	if (place->scan->options.refuse_assembly)
		wl_report_problem(place, "assembly text is not accepted here; assemble it first");
	else
		wl_report_found(place, (struct wl_bytes){ 0 }, text);
}

static void skip(struct wl_source_text *text, const uint8_t *to)
{
	for (const uint8_t *at = text->bytes.data; at < to; at++)
		text->first_line += *at == '\n';
	text->bytes = wl_after(text->bytes, (size_t)(to - text->bytes.data));
}

/* One part for each target, between comment lines that name it. Parts keep their line numbers. */
static void scan_bundled(const struct wl_place *place, struct wl_source_text rest)
{
	for (const uint8_t *start;
	     !wl_scan_done(place) && (start = wl_find_text(rest.bytes, bundle_start));) {
		skip(&rest, start);
		struct wl_lexer lexer = wl_lexer_start(rest.bytes, 1);
		struct wl_statement marker;
		wl_next_statement(&lexer, &marker);
		struct wl_bytes id = wl_trim(wl_after(marker.whole, strlen(bundle_start)));
		const uint8_t *end = wl_find_text(lexer.rest, bundle_end);
		if (!end) {
			wl_report_problem(place, "truncated assembly bundle: a part has no end");
			return;
		}

		char label[256];
		snprintf(label, sizeof(label), "%.*s", (int)MIN(id.size, sizeof(label) - 1),
			 (const char *)id.data);
		struct wl_place inside = wl_place_inside(place, label);
		struct wl_source_text part = rest;
		part.bytes.size = (size_t)(end - start);
		inside.required = false;
		if (!wl_starts_with(id, "host-"))
			scan_text(&inside, &part);
		skip(&rest, end);
	}
}

static size_t scan(const struct wl_place *place, struct wl_bytes data)
{
	if (is_binary(data))
		return wl_report_problem(place, "it is named like assembly, but is not text");
	struct wl_source_text text = {
		.bytes = data,
		.name = place->name,
		.first_line = 1,
		.flags = place->scan->options.flags,
		.files = place->files,
	};
	if (wl_starts_with(wl_trim(wl_lexer_start(data, 1).rest), bundle_start))
		scan_bundled(place, text);
	else
		scan_text(place, &text);
	return data.size;
}

const struct wl_format wl_assembly_format = {
	.recognise = recognise,
	.fits_name = wl_has_assembly_name,
	.scan = scan,
	.largest = WL_MAX_ASSEMBLY_BYTES,
};

static size_t scan_utf16(const struct wl_place *place, struct wl_bytes data)
{
	struct wl_error error;
	bool is_named_so = wl_has_assembly_name(place->name);
	struct wl_place converted = wl_place_inside(place, NULL);
	converted.store = wl_utf16_to_utf8(data, &error);
	if (!converted.store)
		return place->required || is_named_so
			       ? wl_report_problem(place, "%s", error.message)
			       : 0;
	if (wl_disassembly_format.recognise(converted.store->bytes))
		wl_disassembly_format.scan(&converted, converted.store->bytes);
	else if (is_named_so || recognise(converted.store->bytes))
		scan(&converted, converted.store->bytes);
	wl_store_release(converted.store);
	return data.size;
}

const struct wl_format wl_utf16_format = {
	.recognise = wl_is_utf16,
	.scan = scan_utf16,
	.largest = WL_MAX_ASSEMBLY_BYTES,
};
