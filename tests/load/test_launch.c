#include <stdio.h>
#include <stdlib.h>

#include "analyzer/load/launch.h"
#include "analyzer/load/slices.h"
#include "analyzer/load/triton.h"
#include "tests/support/assemble.h"
#include "tests/support/test.h"

static struct wl_object *open_kernel(const char *target, const char *directives, const char *keys)
{
	char text[2048];
	snprintf(text, sizeof(text),
		 ".text\n.p2align 8\n.type k,@function\nk: s_endpgm\n.rodata\n.p2align 6\n"
		 ".amdhsa_kernel k\n.amdhsa_next_free_vgpr 8\n.amdhsa_next_free_sgpr 32\n"
		 ".amdhsa_group_segment_fixed_size 256\n%s\n.end_amdhsa_kernel\n"
		 ".amdgpu_metadata\n---\namdhsa.version: [1, 2]\namdhsa.kernels:\n"
		 "- {.name: k, .symbol: k.kd, .kernarg_segment_size: 64, .kernarg_segment_align: "
		 "8,\n"
		 "   .group_segment_fixed_size: 256, .private_segment_fixed_size: 0,\n"
		 "   .wavefront_size: 64, .sgpr_count: 32, .vgpr_count: 8,\n"
		 "   .max_flat_workgroup_size: %s}\n...\n.end_amdgpu_metadata\n",
		 directives, keys);
	struct wl_error error;
	struct wl_object *object = wl_object_open(assemble(target, text), "k.o", "", NULL, &error);
	assert_non_null(object);
	return object;
}

static void close_kernel(struct wl_object *object)
{
	struct wl_bytes image = object->image;
	wl_object_close(object);
	free_assembled(image);
}

static struct wl_stated_launch launch_of(const char *keys, struct wl_given_launch file,
					 struct wl_given_launch option)
{
	struct wl_object *object = open_kernel("gfx900", "", keys);
	object->launch_file = file;
	object->launch_option = option;
	struct wl_stated_launch launch = wl_launch_stated(object, object->functions);
	close_kernel(object);
	return launch;
}

static const struct wl_given_launch nothing;
static const struct wl_given_launch triton = { .waves = 4, .has_lds = true, .kernel = "k" };
static const struct wl_given_launch option = { { 16, 8, 1 }, .has_lds = true, .lds_bytes = 1000 };

static void default_bounds_state_nothing(void **state)
{
	(void)state;
	struct wl_stated_launch launch = launch_of("1024", nothing, nothing);
	assert_false(launch.size_from || launch.max_size_from || launch.added_lds_from);
	assert_false(launch.takes_dynamic_lds);
	assert_int_equal(launch.max_size, 1024);
	assert_int_equal(wl_launch_lds_bytes(&launch), 256);
}

static void metadata_then_triton_then_options(void **state)
{
	(void)state;
	struct wl_stated_launch launch =
		launch_of("1024, .reqd_workgroup_size: [8, 4, 2]", triton, option);
	assert_int_equal(launch.size_from, WL_LAUNCH_BY_METADATA);
	assert_int_equal(launch.max_size, 64);
	assert_int_equal(launch.added_lds_from, WL_LAUNCH_BY_TRITON);
	assert_int_equal(launch.added_lds, 0);

	launch = launch_of("1024", triton, option);
	assert_int_equal(launch.size_from, WL_LAUNCH_BY_TRITON);
	assert_int_equal(launch.size[0], 256);

	launch = launch_of("1024", (struct wl_given_launch){ .waves = 4, .kernel = "other" },
			   option);
	assert_int_equal(launch.size_from, WL_LAUNCH_BY_OPTION);
	assert_int_equal(launch.size[1], 8);
	assert_int_equal(wl_launch_lds_bytes(&launch), 1256);
}

static void a_block_above_the_bounds_is_not_taken(void **state)
{
	(void)state;
	struct wl_stated_launch launch = launch_of("64", nothing, option);
	assert_int_equal(launch.size_from, WL_LAUNCH_UNSTATED);
	assert_int_equal(launch.max_size_from, WL_LAUNCH_BY_METADATA);
	assert_int_equal(launch.max_size, 64);
}

static void arguments_show_dynamic_lds(void **state)
{
	(void)state;
	assert_true(launch_of("64, .args: [{.offset: 0, .size: 4, .value_kind: "
			      "hidden_dynamic_lds_size}]",
			      nothing, nothing)
			    .takes_dynamic_lds);
	assert_true(launch_of("64, .args: [{.offset: 0, .size: 4, .value_kind: "
			      "dynamic_shared_pointer}]",
			      nothing, nothing)
			    .takes_dynamic_lds);
}

static void triton_json_is_read(void **state)
{
	(void)state;
	struct wl_given_launch launch;
	struct wl_error error;
	assert_true(wl_read_triton_json(
		wl_bytes_of_text(
			"\xef\xbb\xbf{\"name\": \"k\", \"shared\": 4096, \"num_warps\": 4,\r\n"
			"\"warp_size\": 32, \"num_stages\": 3, \"other\": NaN}\r\n"),
		&launch, &error));
	assert_int_equal(launch.block[0], 128);
	assert_int_equal(launch.lds_bytes, 4096);
	assert_int_equal(launch.stages, 3);
	assert_string_equal(launch.kernel, "k");
	free((char *)launch.kernel);

	assert_true(wl_read_triton_json(wl_bytes_of_text("[1]"), &launch, &error));
	assert_false(launch.has_lds || launch.waves);
}

static void expect_sgprs(const struct wl_kernel *kernel, enum wl_initial_sgprs kind, unsigned first,
			 unsigned count)
{
	assert_int_equal(kernel->initial[kind].first, first);
	assert_int_equal(kernel->initial[kind].count, count);
}

static void user_sgprs_are_packed_and_system_sgprs_follow(void **state)
{
	(void)state;
	struct wl_object *object = open_kernel(
		"gfx90a",
		".amdhsa_accum_offset 4\n.amdhsa_user_sgpr_private_segment_buffer 1\n"
		".amdhsa_user_sgpr_kernarg_segment_ptr 1\n.amdhsa_user_sgpr_count 12\n"
		".amdhsa_user_sgpr_kernarg_preload_length 3\n"
		".amdhsa_user_sgpr_kernarg_preload_offset 2\n"
		".amdhsa_system_sgpr_workgroup_id_z 1\n.amdhsa_uses_dynamic_stack 1\n"
		".amdhsa_system_sgpr_private_segment_wavefront_offset 1\n.amdhsa_tg_split 1",
		"64");
	const struct wl_kernel *kernel = object->functions->kernel;
	expect_sgprs(kernel, WL_SGPRS_SCRATCH_RESOURCE, 0, 4);
	expect_sgprs(kernel, WL_SGPRS_QUEUE, 0, 0);
	expect_sgprs(kernel, WL_SGPRS_KERNARG, 4, 2);
	expect_sgprs(kernel, WL_SGPRS_PRELOAD, 6, 3);
	expect_sgprs(kernel, WL_SGPRS_WORKGROUP_ID_X, 12, 1);
	expect_sgprs(kernel, WL_SGPRS_WORKGROUP_ID_Z, 13, 1);
	expect_sgprs(kernel, WL_SGPRS_SCRATCH_OFFSET, 14, 1);
	assert_int_equal(kernel->wanted_user_sgprs, 9);
	assert_int_equal(kernel->initial_sgprs, 15);
	assert_int_equal(kernel->preload_offset, 8);
	assert_int_equal(kernel->float_mode, 0xc0);
	assert_true(kernel->has_dynamic_stack && kernel->splits_workgroups);
	close_kernel(object);
}

static void gfx12_has_no_sgprs_for_ids_or_scratch(void **state)
{
	(void)state;
	struct wl_object *object = open_kernel("gfx1200", ".amdhsa_enable_private_segment 1", "64");
	const struct wl_kernel *kernel = object->functions->kernel;
	assert_true(kernel->enables_scratch && kernel->enables_workgroup_id[0]);
	assert_true(kernel->workgroup_ids_in_ttmps && kernel->packs_workitem_ids);
	assert_int_equal(kernel->initial_sgprs, 0);
	close_kernel(object);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(default_bounds_state_nothing),
		cmocka_unit_test(metadata_then_triton_then_options),
		cmocka_unit_test(a_block_above_the_bounds_is_not_taken),
		cmocka_unit_test(arguments_show_dynamic_lds),
		cmocka_unit_test(triton_json_is_read),
		cmocka_unit_test(user_sgprs_are_packed_and_system_sgprs_follow),
		cmocka_unit_test(gfx12_has_no_sgprs_for_ids_or_scratch),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
