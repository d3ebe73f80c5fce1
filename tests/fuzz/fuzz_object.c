/* A code object: its symbols, descriptors, relocations, metadata and debug data. */
#include "analyzer/load/metadata.h"
#include "analyzer/load/open.h"
#include "analyzer/load/source.h"
#include "tests/fuzz/fuzz.h"

static void check_extent(const struct wl_object *object, const struct wl_function *function)
{
	const struct wl_section *section = function->section;
	struct wl_bytes code;
	REQUIRE(wl_slice(section->code, function->address - section->address, function->size,
			 &code));
	REQUIRE(code.size > 0);
	REQUIRE(wl_function_at(object, section, function->address) == function);

	uint64_t previous = function->address;
	for (size_t i = 0; i < function->entry_count; i++) {
		REQUIRE(function->entries[i] > previous);
		previous = function->entries[i];
	}
	REQUIRE(previous < function->address + function->size);
	if (function > object->functions && function[-1].section == section)
		REQUIRE(function[-1].address + function[-1].size <= function->address);
}

static void read_deferred_parts(const struct wl_object *object, const struct wl_function *function)
{
	const struct wl_metadata *metadata = wl_metadata_with_arguments(object, function);
	for (size_t i = 0; metadata && i < metadata->argument_count; i++)
		REQUIRE(strlen(metadata->arguments[i].value_kind) < object->image.size);

	for (uint64_t offset = 0; offset < function->size && offset < 64; offset += 4) {
		uint64_t address = function->address + offset;
		struct wl_source_line lines[4];
		size_t count = wl_source_lines(object, function->section, address, lines, 4);
		for (size_t i = 0; i < count; i++)
			REQUIRE(lines[i].file && lines[i].line > 0);
		REQUIRE(object->relocatable ||
			!wl_is_relocated(object, function->section, address));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct wl_error error;
	struct wl_object *object =
		wl_object_open((struct wl_bytes){ data, size }, "", "", NULL, &error);
	for (size_t i = 0; object && i < object->function_count; i++) {
		REQUIRE(strlen(object->functions[i].name) < size + 256);
		check_extent(object, &object->functions[i]);
		read_deferred_parts(object, &object->functions[i]);
	}
	wl_object_close(object);
	return 0;
}
