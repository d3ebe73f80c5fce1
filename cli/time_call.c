#include "cli/time_call.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "analyzer/load/slices.h"
#include "lib/names.h"

#define MAX_FILE_BYTES (UINT64_C(4) << 30)

enum {
	DEFAULT_STACK_BYTES = 1024, /* as in HIP */
	SIZE_BITS = 40,
};

/* Reads a decimal or "0x" number, and moves `*at` past it. */
static bool read_number(const char **at, uint64_t *number)
{
	char *end = NULL;
	errno = 0;
	*number = strtoull(*at, &end, strncmp(*at, "0x", 2) == 0 ? 16 : 10);
	bool valid = isdigit((uint8_t)(*at)[0]) && !errno;
	*at = end;
	return valid;
}

/* The same, with K, M or G for powers of 1024. */
static bool read_size(const char **at, uint64_t *size)
{
	static const char units[] = "KMG";
	if (!read_number(at, size))
		return false;
	const char *unit = **at ? strchr(units, toupper((uint8_t)(*at)[0])) : NULL;
	unsigned shift = unit ? 10 * (unsigned)(unit - units + 1) : 0;
	*at += unit != NULL;
	bool fits = !(*size >> (SIZE_BITS - shift));
	*size <<= shift;
	return fits;
}

static uint32_t size_option(const struct wl_arguments *arguments, const char *name, uint32_t absent)
{
	const char *given = wl_option_value(arguments, name);
	const char *at = given;
	uint64_t size = absent;
	if (given && (!read_size(&at, &size) || *at || size > UINT32_MAX))
		wl_usage_error(arguments, "--%s takes a size such as 512 or 16K, not '%s'", name,
			       given);
	return (uint32_t)size;
}

/* Returns how many were given. */
static uint32_t read_extent(const struct wl_arguments *arguments, const char *name,
			    uint32_t extent[3])
{
	const char *given = wl_option_value(arguments, name);
	if (!given)
		return 0;
	extent[1] = extent[2] = 1;
	const char *at = given;
	for (uint32_t axis = 0; axis < 3; axis++) {
		uint64_t number;
		if (!read_number(&at, &number) || !number || number > UINT32_MAX)
			break;
		extent[axis] = (uint32_t)number;
		if (!*at)
			return axis + 1;
		if (*at++ != ',')
			break;
	}
	wl_usage_error(arguments, "--%s takes one to three positive numbers, as in 64,64; not '%s'",
		       name, given);
}

static void set_number(struct wl_call_value *value, uint64_t bits)
{
	uint8_t *bytes = wl_allocate(1, sizeof(bits));
	wl_store_le(bytes, bits, sizeof(bits));
	value->contents = bytes;
}

/* Each of these reads what follows a value's colon, and returns what is wrong with it, or null. */

static const char *read_unsigned(const char *text, struct wl_call_value *value)
{
	uint64_t number;
	if (!read_number(&text, &number) || *text || number > UINT64_MAX >> (64 - 8 * value->size))
		return "needs a whole number that fits the type";
	set_number(value, number);
	return NULL;
}

static const char *read_signed(const char *text, struct wl_call_value *value)
{
	bool negative = *text == '-';
	uint64_t most = (UINT64_MAX >> (65 - 8 * value->size)) + negative;
	uint64_t number;
	text += negative;
	if (!read_number(&text, &number) || *text || number > most)
		return "needs a whole number that fits the type";
	set_number(value, negative ? -number : number);
	return NULL;
}

static const char *read_float(const char *text, struct wl_call_value *value)
{
	union {
		float single;
		uint32_t single_bits;
		double wide;
		uint64_t wide_bits;
	} number;
	char *end = NULL;
	bool is_single = value->size == sizeof(float);
	errno = 0;
	if (is_single)
		number.single = strtof(text, &end);
	else
		number.wide = strtod(text, &end);
	if (end == text || *end || (errno && isinf(is_single ? number.single : number.wide)))
		return "needs a number that fits the type";
	set_number(value, is_single ? number.single_bits : number.wide_bits);
	return NULL;
}

static const char *read_hex(const char *text, struct wl_call_value *value)
{
	size_t digits = strlen(text);
	if (!digits || digits % 2 || strspn(text, "0123456789abcdefABCDEF") != digits)
		return "needs two hexadecimal digits for each byte, in the order of memory";
	value->size = digits / 2;
	uint8_t *bytes = wl_allocate(value->size, 1);
	for (size_t i = 0; i < value->size; i++) {
		char pair[] = { text[2 * i], text[2 * i + 1], '\0' };
		bytes[i] = (uint8_t)strtoul(pair, NULL, 16);
	}
	value->contents = bytes;
	return NULL;
}

static const char *read_lds(const char *text, struct wl_call_value *value)
{
	return read_size(&text, &value->size) && !*text ? NULL : "needs a size such as 512 or 16K";
}

static const char *read_buffer(const char *text, struct wl_call_value *value)
{
	static const char *const fills[] = {
		[WL_FILL_ZERO] = ":zero",
		[WL_FILL_RANDOM] = ":random",
		[WL_FILL_RANDOM_F16] = ":random-f16",
		[WL_FILL_RANDOM_BF16] = ":random-bf16",
		[WL_FILL_RANDOM_F32] = ":random-f32",
		[WL_FILL_RANDOM_F64] = ":random-f64",
	};
	if (!read_size(&text, &value->size) || !value->size || (*text && *text != ':'))
		return "needs a size such as 4096 or 64M, below 1024G";
	for (size_t i = 0; i < WL_COUNT_OF(fills); i++) {
		value->fill = (enum wl_fill)i;
		if (!*text || strcmp(text, fills[i]) == 0)
			return NULL;
	}
	return "the fill must be zero, random, random-f16, random-bf16, random-f32 or random-f64";
}

static const char *read_file(const char *path, struct wl_call_value *value)
{
	enum {
		CHUNK = 1 << 20
	};
	FILE *file = fopen(path, "rbe");
	if (!file)
		return strerror(errno);
	/* Not by its size, so that a pipe works too. */
	struct wl_text contents = { 0 };
	while (!feof(file) && !ferror(file) && contents.size <= MAX_FILE_BYTES) {
		char *room = wl_text_room(&contents, CHUNK);
		if (!room)
			wl_out_of_memory();
		contents.size += fread(room, 1, CHUNK, file);
	}
	const char *fault = NULL;
	if (ferror(file))
		fault = strerror(errno);
	else if (!feof(file))
		fault = "the file is too large: the limit is 4 GiB";
	else if (!contents.size)
		fault = "the file is empty";
	fclose(file);
	value->contents = (const uint8_t *)contents.data;
	value->size = contents.size;
	return fault;
}

static const struct {
	const char *prefix;
	enum wl_value_kind kind;
	uint8_t size;
	const char *(*read)(const char *text, struct wl_call_value *value);
} forms[] = {
	{ "i8:", WL_VALUE_INTEGER, 1, read_signed },
	{ "u8:", WL_VALUE_INTEGER, 1, read_unsigned },
	{ "i16:", WL_VALUE_INTEGER, 2, read_signed },
	{ "u16:", WL_VALUE_INTEGER, 2, read_unsigned },
	{ "i32:", WL_VALUE_INTEGER, 4, read_signed },
	{ "u32:", WL_VALUE_INTEGER, 4, read_unsigned },
	{ "i64:", WL_VALUE_INTEGER, 8, read_signed },
	{ "u64:", WL_VALUE_INTEGER, 8, read_unsigned },
	{ "f32:", WL_VALUE_FLOAT, 4, read_float },
	{ "f64:", WL_VALUE_FLOAT, 8, read_float },
	{ "hex:", WL_VALUE_BYTES, 0, read_hex },
	{ "lds:", WL_VALUE_LDS, 0, read_lds },
	{ "buf:", WL_VALUE_BUFFER, 0, read_buffer },
	{ "file:", WL_VALUE_BUFFER, 0, read_file },
};

static const char *after(const char *prefix, const char *text)
{
	return wl_has_prefix(text, prefix) ? text + strlen(prefix) : NULL;
}

static const char *add_value(struct wl_call *call, size_t position, const char *text)
{
	struct wl_call_value *value = &call->values[call->value_count++];
	*value = (struct wl_call_value){ .kind = WL_VALUE_ZERO, .position = position };
	for (size_t i = 0; i < WL_COUNT_OF(forms); i++) {
		const char *rest = after(forms[i].prefix, text);
		if (rest) {
			value->kind = forms[i].kind;
			value->size = forms[i].size;
			return forms[i].read(rest, value);
		}
	}
	return strcmp(text, "zero") == 0 ? NULL
					 : "needs a form such as u32:4096, f32:0.5 or buf:64M";
}

static const char *add_fields(struct wl_call *call, size_t position, const char *text)
{
	char *fields = wl_copy_string(text);
	const char *fault = NULL;
	for (char *rest = fields; rest && !fault;) {
		fault = add_value(call, position, strsep(&rest, ","));
		enum wl_value_kind kind = call->values[call->value_count - 1].kind;
		if (!fault && (kind == WL_VALUE_ZERO || kind == WL_VALUE_LDS))
			fault = "a field is a number, bytes or a buffer";
	}
	free(fields);
	return fault;
}

void wl_read_call(const struct wl_arguments *arguments, struct wl_call *call)
{
	*call = (struct wl_call){
		.dynamic_lds_bytes = size_option(arguments, "lds", 0),
		.stack_bytes = size_option(arguments, "stack", DEFAULT_STACK_BYTES),
	};
	uint32_t grid_dimensions = read_extent(arguments, "grid", call->grid);
	uint32_t block_dimensions = read_extent(arguments, "block", call->block);
	call->dimensions = grid_dimensions > block_dimensions ? grid_dimensions : block_dimensions;

	struct wl_strings given = wl_option_values(arguments, "arg");
	size_t most = given.count;
	for (size_t i = 0; i < given.count; i++)
		for (const char *at = given.items[i]; *at; at++)
			most += *at == ',';
	call->values = wl_allocate(most, sizeof(*call->values));
	for (size_t i = 0; i < given.count; i++) {
		const char *fields = after("struct:", given.items[i]);
		const char *fault =
			fields ? add_fields(call, i, fields) : add_value(call, i, given.items[i]);
		if (fault) {
			wl_free_call(call);
			wl_usage_error(arguments, "--arg %s: %s", given.items[i], fault);
		}
	}
}

void wl_free_call(struct wl_call *call)
{
	for (size_t i = 0; i < call->value_count; i++)
		free((void *)call->values[i].contents);
	free(call->values);
}

static bool read_position(const char **at, const struct wl_metadata *metadata, uint64_t *position)
{
	if (isdigit((uint8_t)(*at)[0]))
		return read_number(at, position);
	*position = 0;
	for (size_t i = 0; metadata && i < metadata->argument_count; i++) {
		const struct wl_argument *argument = &metadata->arguments[i];
		const char *rest = after(argument->name, *at);
		if (argument->name[0] && rest && (!*rest || *rest == '.')) {
			*at = rest;
			return true;
		}
		*position += !wl_is_hidden(argument);
	}
	return false;
}

struct wl_call_value *wl_find_buffer(const struct wl_call *call, const struct wl_metadata *metadata,
				     const char *name)
{
	uint64_t position;
	uint64_t field = 0;
	if (!read_position(&name, metadata, &position))
		return NULL;
	if (*name && (*name++ != '.' || !read_number(&name, &field) || *name))
		return NULL;
	for (size_t i = 0; i < call->value_count; i++)
		if (call->values[i].position == position && field-- == 0)
			return call->values[i].kind == WL_VALUE_BUFFER ? &call->values[i] : NULL;
	return NULL;
}

static void put_fitting_value(struct wl_text *text, const struct wl_argument *argument)
{
	uint32_t size = argument->size;
	if (strcmp(argument->value_kind, "global_buffer") == 0)
		wl_put(text, "buf:SIZE");
	else if (strcmp(argument->value_kind, "dynamic_shared_pointer") == 0)
		wl_put(text, "lds:SIZE");
	else if (strcmp(argument->value_kind, "by_value") != 0)
		wl_put(text, "zero");
	else if (wl_is_float(argument))
		wl_printf(text, "f%u:X", 8 * size);
	else if (!argument->type_name[0] && (size == 4 || size == 8))
		wl_printf(text, "[iuf]%u:X", 8 * size);
	else if (size == 1 || size == 2 || size == 4 || size == 8)
		wl_printf(text, "[iu]%u:N", 8 * size);
	else
		wl_put(text, "struct:...");
}

void wl_put_signature(struct wl_text *text, const struct wl_function *function,
		      const struct wl_metadata *metadata)
{
	char name[WL_MAX_NAME_SIZE];
	wl_put_safe(text, wl_demangle(function->name, WL_FULL_NAME, name));
	size_t position = 0;
	for (size_t i = 0; metadata && i < metadata->argument_count; i++) {
		const struct wl_argument *argument = &metadata->arguments[i];
		if (wl_is_hidden(argument))
			continue;
		wl_printf(text, "%s\n  %2zu  --arg ", position ? "" : " takes:", position);
		position++;
		size_t start = text->size;
		put_fitting_value(text, argument);
		wl_put_spaces(text, 12 - (ptrdiff_t)(text->size - start));
		wl_printf(text, "%3u bytes  ", argument->size);
		wl_put_safe(text,
			    argument->type_name[0] ? argument->type_name : argument->value_kind);
		wl_put_spaces(text, argument->name[0] != '\0');
		wl_put_safe(text, argument->name);
	}
	if (!position)
		wl_printf(text, " has %u bytes of arguments, and its metadata lists none to give",
			  function->kernel->kernarg_bytes);
}
