/* The expected values follow from the limits in LLVM 22's AMDGPUBaseInfo.cpp. */
#include "sched/model/occupancy.h"
#include "tests/support/test.h"

static struct wl_occupancy occupancy_on(const char *id, struct wl_resources resources)
{
	struct wl_target target;
	struct wl_error error;
	assert_true(wl_parse_target(id, &target, &error));
	return wl_occupancy(target.processor, &resources);
}

static void vgprs_limit_by_granule(void **state)
{
	(void)state;
	static const struct {
		const char *target;
		bool wave32;
		uint32_t vgprs, waves, excess;
	} cases[] = {
		{ "gfx900", false, 24, 10, 0 },	 { "gfx900", false, 25, 9, 1 },
		{ "gfx900", false, 129, 1, 1 },	 { "gfx942", false, 64, 8, 0 },
		{ "gfx942", false, 130, 3, 2 },	 { "gfx942", false, 512, 1, 256 },
		{ "gfx1030", true, 65, 12, 1 },	 { "gfx1030", false, 65, 7, 1 },
		{ "gfx1100", true, 96, 16, 0 },	 { "gfx1100", true, 97, 12, 1 },
		{ "gfx1100", true, 256, 5, 16 },
	};
	for (size_t i = 0; i < WL_COUNT_OF(cases); i++) {
		struct wl_occupancy found = occupancy_on(
			cases[i].target, (struct wl_resources){ .vgprs = cases[i].vgprs,
								.wave32 = cases[i].wave32 });
		assert_int_equal(found.waves, cases[i].waves);
		assert_int_equal(found.excess_vgprs, cases[i].excess);
		assert_int_equal(found.limit,
				 cases[i].excess ? WL_LIMIT_VGPRS : WL_LIMIT_WAVE_SLOTS);
	}
}

static void sgprs_limit_only_before_gfx10(void **state)
{
	(void)state;
	struct wl_occupancy found = occupancy_on("gfx906", (struct wl_resources){ .sgprs = 90 });
	assert_int_equal(found.waves, 8);
	assert_int_equal(found.limit, WL_LIMIT_SGPRS);
	assert_int_equal(found.excess_sgprs, 2);
	assert_int_equal(occupancy_on("gfx942", (struct wl_resources){ .sgprs = 101 }).waves, 7);
	assert_int_equal(occupancy_on("gfx1030", (struct wl_resources){ .sgprs = 106 }).waves, 16);
}

static void lds_limits_whole_workgroups(void **state)
{
	(void)state;
	struct wl_resources resources = { .vgprs = 200, .lds_bytes = 32768, .workgroup_size = 256 };
	struct wl_occupancy found = occupancy_on("gfx942", resources);
	assert_int_equal(found.waves, 2);
	assert_int_equal(found.limit, WL_LIMIT_LDS);
	assert_int_equal(found.excess_vgprs, 0);

	resources.vgprs = 8;
	resources.workgroup_size = 512;
	assert_int_equal(occupancy_on("gfx942", resources).waves, 4);
	/* Three waves would fit the registers, but not one and a half workgroups. */
	assert_int_equal(
		occupancy_on("gfx942", (struct wl_resources){ .vgprs = 160, .workgroup_size = 512 })
			.waves,
		2);
	resources.workgroup_size = 256;
	resources.wave32 = resources.workgroup_processor_mode = true;
	assert_int_equal(occupancy_on("gfx1100", resources).waves, 8);
}

static void absurd_resources_leave_one_wave(void **state)
{
	(void)state;
	struct wl_resources most = { UINT32_MAX, UINT32_MAX, UINT32_MAX, UINT32_MAX, false, false };
	for (size_t i = 0; i < wl_processor_count; i++)
		assert_int_equal(wl_occupancy(&wl_processors[i], &most).waves, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(vgprs_limit_by_granule),
		cmocka_unit_test(sgprs_limit_only_before_gfx10),
		cmocka_unit_test(lds_limits_whole_workgroups),
		cmocka_unit_test(absurd_resources_leave_one_wave),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
