#include "analyzer/load/scan.h"

#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "analyzer/load/limits.h"
#include "analyzer/load/names.h"
#include "analyzer/load/triton.h"
#include "analyzer/load/triton_ir.h"

struct wl_place wl_start_file(struct wl_scan *scan, const char *path, bool required)
{
	scan->budget = (struct wl_budget){
		.objects = WL_MAX_OBJECTS_PER_FILE,
		.problems = WL_MAX_PROBLEMS_PER_FILE,
		.unpacked_bytes = WL_MAX_UNPACKED_BYTES,
		.nested_unpacked_bytes = WL_MAX_NESTED_UNPACKED_BYTES,
	};
	return (struct wl_place){
		.scan = scan,
		.path = path,
		.name = path,
		.files = { .on_disk = true },
		.is_whole_file = true,
		.required = required,
	};
}

void wl_earn_budget(struct wl_scan *scan, uint64_t input_bytes)
{
	scan->budget.unpacked_bytes += input_bytes * WL_UNPACKED_BYTES_PER_BYTE;
	scan->budget.nested_unpacked_bytes += input_bytes * WL_UNPACKED_BYTES_PER_BYTE;
}

static void extend_member(struct wl_place *place, const char *label)
{
	size_t length = strlen(place->member);
	place->files.on_disk = false;
	snprintf(place->member + length, sizeof(place->member) - length, "%s%s", length ? ", " : "",
		 label);
}

struct wl_place wl_place_inside(const struct wl_place *outer, const char *label)
{
	struct wl_place inner = *outer;
	inner.depth++;
	inner.status = NULL;
	inner.is_whole_file = false;
	if (label)
		extend_member(&inner, label);
	return inner;
}

struct wl_place wl_place_of_member(const struct wl_place *archive, const char *name,
				   struct wl_members *members)
{
	struct wl_place member = wl_place_inside(archive, name);
	member.name = name;
	member.files = (struct wl_files){ .on_disk = !members, .archive = members };
	member.is_whole_file = true;
	member.required = false;
	return member;
}

void wl_report_passed_over(const struct wl_place *place, const char *reason)
{
	const struct wl_visitor *visitor = place->scan->visitor;
	if (visitor->passed_over && !wl_scan_done(place))
		visitor->passed_over(visitor->context, place->path, place->member, reason);
}

size_t wl_report_problem(const struct wl_place *place, const char *format, ...)
{
	struct wl_scan *scan = place->scan;
	if (wl_scan_done(place))
		return 0;

	struct wl_error error;
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(error.message, sizeof(error.message), format, arguments);
	va_end(arguments);

	scan->results++;
	if (--scan->budget.problems == 0) {
		scan->budget.exhausted = true;
		wl_fail(&error, "over %d parts of the file cannot be read; the rest is skipped",
			WL_MAX_PROBLEMS_PER_FILE - 1);
	}
	scan->visitor->problem(scan->visitor->context, place->path, place->member, error.message);
	return 0;
}

void wl_report_no_code(const struct wl_place *place, const char *detail)
{
	static const char *const sources[] = { ".c",   ".cc",  ".cl", ".cpp", ".cu",
					       ".cxx", ".hip", ".ll", NULL };
	if (wl_has_suffix(place->name, sources))
		detail = "; compile it first, with -g for source lines, and give the result";
	wl_report_problem(place, "holds no AMD GPU code%s", detail);
}

/* The code is checked whatever is wrong with that file. Free `kernel`. */
static struct wl_given_launch read_launch_file(const struct wl_place *code)
{
	struct wl_given_launch launch = { 0 };
	char *path = wl_triton_json_path(code->name);
	struct wl_file file = path ? wl_look_up_file(code->files, path) : (struct wl_file){ 0 };
	struct wl_error error;
	if (file.exists && !(file.store ? wl_read_triton_json(file.store->bytes, &launch, &error)
					: wl_fail(&error, "it cannot be read as a file")))
		wl_report_problem(code, "its launch is unknown: %s: %s", path, error.message);
	wl_store_release(file.store);
	free(path);
	return launch;
}

static struct wl_tiling read_tiling(const struct wl_place *code)
{
	struct wl_tiling tiling = { 0 };
	char *path = code->scan->options.reads_tiling ? wl_triton_ir_path(code->name) : NULL;
	struct wl_file file = path ? wl_look_up_file(code->files, path) : (struct wl_file){ 0 };
	struct wl_error error = { .message = "it cannot be read as a file" };
	if (file.exists && !(file.store && wl_read_triton_ir(file.store->bytes, &tiling, &error)))
		wl_report_problem(code, "its tile is unknown: %s: %s", path, error.message);
	wl_store_release(file.store);
	free(path);
	return tiling;
}

void wl_report_found(const struct wl_place *place, struct wl_bytes image,
		     const struct wl_source_text *text)
{
	struct wl_scan *scan = place->scan;
	struct wl_found_parts parts = {
		.path = place->path,
		.member = place->member,
		.store = place->store,
		.image = image,
		.text = text,
		.launch_file = read_launch_file(place),
		.tiling = read_tiling(place),
	};
	struct wl_found *found = wl_found_new(&parts, &scan->options);
	free((char *)parts.launch_file.kernel);
	if (!found) {
		wl_report_problem(place, "out of memory");
	} else if (wl_scan_done(place) || scan->budget.objects == 0) {
		wl_report_problem(place, "the file is over the limit of %d code objects",
				  WL_MAX_OBJECTS_PER_FILE);
		scan->budget.exhausted = true;
		wl_found_free(found);
	} else {
		scan->budget.objects--;
		scan->results++;
		scan->stopped = !scan->visitor->found(scan->visitor->context, found);
	}
}

struct visit {
	uint64_t device, inode, part;
};

static int compare_visits(const void *left, const void *right)
{
	return memcmp(left, right, sizeof(struct visit));
}

bool wl_first_visit(struct wl_scan *scan, const struct stat *status, uint64_t part)
{
	struct visit *visit = malloc(sizeof(*visit));
	if (!visit)
		return true;
	*visit = (struct visit){ status->st_dev, status->st_ino, part };
	struct visit **node = tsearch(visit, &scan->visited, compare_visits);
	if (node && *node == visit)
		return true;
	free(visit);
	return !node;
}

const struct wl_format *wl_identify(const struct wl_place *place, struct wl_bytes data)
{
	for (size_t i = 0; data.size && place->scan->formats[i]; i++) {
		const struct wl_format *format = place->scan->formats[i];
		struct wl_bytes magic = format->magic;
		if (magic.size &&
		    (data.size < magic.size || memcmp(data.data, magic.data, magic.size) != 0))
			continue;
		if (!format->recognise || format->recognise(data) ||
		    (format->fits_name && format->fits_name(place->name)))
			return format;
	}
	return NULL;
}

static size_t scan_as(const struct wl_format *format, const struct wl_place *place,
		      struct wl_bytes data)
{
	if (wl_scan_done(place))
		return 0;
	if (place->depth > WL_MAX_NESTING) {
		wl_report_problem(place, "containers are nested deeper than the limit of %d",
				  WL_MAX_NESTING);
		place->scan->budget.exhausted = true;
		return 0;
	}
	if (format->scan)
		return format->scan(place, data);
	if (place->required || !format->only_if_required)
		wl_report_problem(place, "%s", format->refusal);
	return 0;
}

static size_t scan_numbered(const struct wl_format *format, const struct wl_place *place,
			    struct wl_bytes data, unsigned *counter)
{
	char label[64];
	struct wl_place numbered = *place;
	numbered.status = NULL;
	if (format->noun) {
		snprintf(label, sizeof(label), "%s %u", format->noun, ++*counter);
		extend_member(&numbered, label);
	}
	return scan_as(format, &numbered, data);
}

static struct wl_bytes skip_zeros(struct wl_bytes data)
{
	size_t count = 0;
	while (count + 8 <= data.size && wl_le64(data.data + count) == 0)
		count += 8;
	while (count < data.size && data.data[count] == 0)
		count++;
	return wl_after(data, count);
}

void wl_scan_sequence(const struct wl_place *place, struct wl_bytes data, unsigned *counter)
{
	while (data.size && (data = skip_zeros(data)).size && !wl_scan_done(place)) {
		const struct wl_format *format = wl_identify(place, data);
		size_t size =
			format && (format->noun || format->refusal)
				? scan_numbered(format, place, data, counter)
				: wl_report_problem(place, "data of an unknown form lies where "
							   "a bundle should start");
		if (size == 0) {
			/* Where the damaged one ends is unknown, but later ones may be whole. */
			if (format && format->noun)
				data = wl_after(data, 1);
			wl_scan_embedded(place, data, counter);
			return;
		}
		data = wl_after(data, size);
	}
}

/* The offset of the first plausible header of `format` from `from` on, or the size of `data`. */
static size_t find_header(const struct wl_format *format, struct wl_bytes data, size_t from)
{
	while (format->noun && from < data.size) {
		const uint8_t *magic = memmem(data.data + from, data.size - from,
					      format->magic.data, format->magic.size);
		if (!magic)
			break;
		from = (size_t)(magic - data.data);
		if (format->is_plausible(wl_after(data, from)))
			return from;
		from++;
	}
	return data.size;
}

void wl_scan_embedded(const struct wl_place *place, struct wl_bytes data, unsigned *counter)
{
	const struct wl_format *const *formats = place->scan->formats;
	size_t next[WL_MAX_FORMATS] = { 0 };
	size_t from = 0;
	while (!wl_scan_done(place)) {
		const struct wl_format *nearest = NULL;
		size_t start = data.size;
		for (size_t i = 0; formats[i]; i++) {
			if (next[i] <= from)
				next[i] = find_header(formats[i], data, from);
			if (next[i] < start) {
				start = next[i];
				nearest = formats[i];
			}
		}
		if (!nearest)
			return;
		size_t size = scan_numbered(nearest, place, wl_after(data, start), counter);
		from = start + (size ? size : 1);
	}
}

static void scan_by_content(const struct wl_place *place, struct wl_bytes data)
{
	const struct wl_format *format = wl_identify(place, data);
	if (!format) {
		if (place->required && data.size)
			wl_report_no_code(place, " in a known form");
		else if (place->required)
			wl_report_problem(place, "the file is empty");
		return;
	}

	/* Such as a .hip_fatbin section that was saved to a file. */
	size_t size = scan_as(format, place, data);
	unsigned counter = 1;
	if (size && format->noun)
		wl_scan_embedded(place, wl_after(data, size), &counter);
}

void wl_scan_bytes(const struct wl_place *place, struct wl_bytes data)
{
	bool is_code = place->is_whole_file && wl_has_gpu_code_name(place->name);
	bool is_assembly = place->is_whole_file && wl_has_assembly_name(place->name);
	if (place->required || (!is_code && !is_assembly)) {
		scan_by_content(place, data);
		return;
	}

	/* A sweep says something of every file with such a name. */
	struct wl_place named = *place;
	size_t before = place->scan->results;
	named.required = is_code || data.size == 0;
	scan_by_content(&named, data);
	if (place->scan->results != before)
		return;
	if (!is_code)
		wl_report_passed_over(place,
				      "it is named like assembly, but no AMD GPU instructions "
				      "were found in it outside macros");
	/* What a kpack archive holds may have been reported with its library. */
	else if (!wl_has_suffix(place->name, (const char *const[]){ ".kpack", NULL }))
		wl_report_no_code(place, "");
}

void wl_scan_file(const struct wl_place *place)
{
	struct stat status;
	struct wl_error error;
	struct wl_place file = *place;
	file.store = wl_store_load(place->name, &status, &error);
	file.status = &status;
	if (!file.store) {
		wl_report_problem(place, "%s", error.message);
		return;
	}
	if (wl_first_visit(place->scan, &status, 0)) {
		wl_earn_budget(place->scan, file.store->bytes.size);
		wl_scan_bytes(&file, file.store->bytes);
	}
	wl_store_release(file.store);
}

void wl_end_scan(struct wl_scan *scan)
{
	tdestroy(scan->visited, free);
}
