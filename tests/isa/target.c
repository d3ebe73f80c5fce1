/* Processors and target ids. */
#include "tests/isa/decoded.h"
#include "tests/support/test.h"

static void every_processor_is_found_by_name_and_by_number(void **state)
{
	struct wl_error error;

	(void)state;
	for (size_t i = 0; i < wl_processor_count; i++) {
		assert_ptr_equal(processor_named(wl_processors[i].name), &wl_processors[i]);
		assert_ptr_equal(wl_processor_by_mach(wl_processors[i].mach, &error),
				 &wl_processors[i]);
	}
	assert_string_equal(wl_processor_by_mach(0x4c, &error)->name, "gfx942");
}

static void settings_are_read_and_written(void **state)
{
	char name[WL_TARGET_NAME_SIZE];
	struct wl_target target;
	struct wl_error error;

	(void)state;
	assert_true(wl_parse_target("amdgcn-amd-amdhsa--gfx90a:xnack+:sramecc-", &target, &error));
	assert_string_equal(wl_target_name(&target, name), "gfx90a:sramecc-:xnack+");
	assert_true(wl_parse_target("gfx900", &target, &error));
	assert_int_equal(target.xnack, WL_ANY);
	assert_int_equal(target.sramecc, WL_UNSUPPORTED);
}

static void a_triple_may_come_first(void **state)
{
	static const char *const ids[][2] = {
		{ "amdgcn-amd-amdhsa-unknown-gfx942:xnack-", "gfx942:xnack-" },
		{ "amdgpu9.42-amd-amdhsa-unknown-gfx942", "gfx942" },
		{ "amdgcn-amd-amdpal--gfx10-3-generic", "gfx10-3-generic" },
		{ "amdgpu9.0a-amd-amdhsa:xnack+", "gfx90a:xnack+" },
		{ "amdgpu12.50s", "gfx1250-strict" },
		{ "amdgpu9.4-amd-amdhsa", "gfx9-4-generic" },
		{ "amdgpu11-amd-amdhsa", "gfx11-generic" },
	};
	char name[WL_TARGET_NAME_SIZE];
	struct wl_target target;
	struct wl_error error;

	(void)state;
	for (size_t i = 0; i < WL_COUNT_OF(ids); i++) {
		assert_true(wl_parse_target(ids[i][0], &target, &error));
		assert_string_equal(wl_target_name(&target, name), ids[i][1]);
	}
}

static void lds_comes_in_1024_bytes_from_gfx10_3(void **state)
{
	(void)state;
	assert_int_equal(processor_named("gfx1010")->lds_granule, 512);
	assert_int_equal(processor_named("gfx1030")->lds_granule, 1024);
	assert_int_equal(processor_named("gfx1100")->lds_granule, 1024);
}

static void expect_refusal(const char *id, const char *reason)
{
	struct wl_target target;
	struct wl_error error;

	assert_false(wl_parse_target(id, &target, &error));
	assert_non_null(strstr(error.message, reason));
}

static void refusals_say_why(void **state)
{
	struct wl_error error;

	(void)state;
	expect_refusal("gfx700", "gfx700 is not supported");
	expect_refusal("gfx9", "unknown processor 'gfx9'");
	expect_refusal("amdgcn-amd-amdhsa", "the triple names no processor");
	expect_refusal("amdgpu9.421-amd-amdhsa", "the triple names no processor");
	expect_refusal("", "unknown processor");
	expect_refusal("gfx1030:xnack+", "gfx1030 has no xnack setting");
	expect_refusal("gfx90a:xnack", "unknown target feature 'xnack'");
	expect_refusal("gfx90a:", "unknown target feature");
	expect_refusal("gfx90a:xnack+:xnack-", "xnack is set twice");
	assert_null(wl_processor_by_mach(0x20, &error));
	assert_non_null(strstr(error.message, "gfx600 is not supported"));
	assert_null(wl_processor_by_mach(0xfe, &error));
	assert_non_null(strstr(error.message, "0xfe"));
}

static void a_generic_processor_has_the_errata_of_any_member(void **state)
{
	const struct wl_processor *generic = processor_named("gfx11-generic");

	(void)state;
	assert_true(generic->generic);
	assert_int_equal(generic->archs, WL_GFX11_0 | WL_GFX11_5);
	assert_true(wl_has(generic, WL_FEATURE_POINT_SAMPLE_ACCEL));
	assert_true(wl_has(generic, WL_FEATURE_VALU_TRANS_USE_HAZARD));
	assert_false(wl_has(generic, WL_FEATURE_SALU_FLOAT));
}

static void families(void **state)
{
	(void)state;
	assert_true(wl_same_encoding_family(processor_named("gfx900"), processor_named("gfx950")));
	assert_false(
		wl_same_encoding_family(processor_named("gfx1030"), processor_named("gfx1100")));
	assert_false(
		wl_same_encoding_family(processor_named("gfx1200"), processor_named("gfx1310")));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_processor_is_found_by_name_and_by_number),
		cmocka_unit_test(settings_are_read_and_written),
		cmocka_unit_test(a_triple_may_come_first),
		cmocka_unit_test(lds_comes_in_1024_bytes_from_gfx10_3),
		cmocka_unit_test(refusals_say_why),
		cmocka_unit_test(a_generic_processor_has_the_errata_of_any_member),
		cmocka_unit_test(families),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
