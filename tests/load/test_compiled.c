/* What compilers and linkers make of inlined.cl and shader.ll. Runs in the build directory. */
#include <pthread.h>

#include "analyzer/load/metadata.h"
#include "analyzer/load/source.h"
#include "tests/load/loading.h"
#include "tests/support/test.h"

/* Whether some instruction of second_callee comes from line 3, by way of lines 8 and 18. */
static void *find_inlined_line(void *context)
{
	const struct wl_object *object = context;
	const struct wl_function *function = function_named(object, "second_callee");
	for (uint64_t offset = 0; offset < function->size; offset += 4) {
		struct wl_source_line lines[4];
		if (wl_source_lines(object, function->section, function->address + offset, lines,
				    WL_COUNT_OF(lines)) == 3 &&
		    strstr(lines[0].file, "inlined.cl") && lines[0].line == 3 &&
		    strcmp(lines[0].function, "innermost") == 0 && lines[1].line == 8 &&
		    strcmp(lines[1].function, "middle") == 0 && lines[2].line == 18 &&
		    !lines[2].function)
			return context;
	}
	return NULL;
}

static void debug_data_gives_the_inlining_chain(void **state)
{
	static const char *const files[] = {
		"dwarf4.co", "dwarf5.co", "zlib.co", "zstd.co", "sections.o", "sections-zlib.o",
	};
	(void)state;
	for (size_t i = 0; i < WL_COUNT_OF(files); i++) {
		struct loaded loaded = load_path(files[i]);
		if (!find_inlined_line(loaded.object))
			fail_msg("no chain in %s", files[i]);
		unload(&loaded);
	}
}

static void threads_may_race_to_the_first_use(void **state)
{
	(void)state;
	struct loaded loaded = load_path("dwarf5.co");
	pthread_t threads[4];
	for (size_t i = 0; i < WL_COUNT_OF(threads); i++)
		assert_int_equal(
			pthread_create(&threads[i], NULL, find_inlined_line, loaded.object), 0);
	for (size_t i = 0; i < WL_COUNT_OF(threads); i++) {
		void *found = NULL;
		pthread_join(threads[i], &found);
		assert_non_null(found);
	}
	unload(&loaded);
}

static void stripping_loses_only_names_and_lines(void **state)
{
	static const char *const files[] = { "stripped.co", "no-sections.co" };
	(void)state;
	for (size_t i = 0; i < WL_COUNT_OF(files); i++) {
		struct loaded whole = load_path("dwarf5.co");
		struct loaded stripped = load_path(files[i]);
		assert_int_equal(stripped.object->function_count, whole.object->function_count);
		for (size_t j = 0; j < whole.object->function_count; j++)
			assert_int_equal(stripped.object->functions[j].address,
					 whole.object->functions[j].address);

		const struct wl_function *caller = function_named(stripped.object, "caller");
		struct wl_source_line line;
		assert_int_equal(
			wl_metadata_with_arguments(stripped.object, caller)->arguments[1].size, 4);
		assert_int_equal(wl_source_lines(stripped.object, caller->section, caller->address,
						 &line, 1),
				 0);
		unload(&stripped);
		unload(&whole);
	}
}

static void pal_names_its_entry_points(void **state)
{
	(void)state;
	struct loaded loaded = load_path("pal.o");
	assert_true(function_named(loaded.object, "shader")->is_shader);
	assert_int_equal(function_named(loaded.object, "shader")->wave_size, 32);
	assert_false(function_named(loaded.object, "helper")->is_shader);
	unload(&loaded);
}

static void a_mesa_kernel_starts_after_its_header(void **state)
{
	(void)state;
	struct loaded loaded = load_path("mesa.o");
	const struct wl_function *kernel = function_named(loaded.object, "kernel");
	assert_int_equal(kernel->address, kernel->section->address + 256);
	assert_int_equal(kernel->size, 4);
	assert_int_equal(kernel->wave_size, 32);
	assert_true(function_named(loaded.object, "shader")->is_shader);
	unload(&loaded);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(debug_data_gives_the_inlining_chain),
		cmocka_unit_test(threads_may_race_to_the_first_use),
		cmocka_unit_test(stripping_loses_only_names_and_lines),
		cmocka_unit_test(pal_names_its_entry_points),
		cmocka_unit_test(a_mesa_kernel_starts_after_its_header),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
