/* The parts of drm/ that a run against the stand-in driver covers only at a few points. */
#include "drm/chips.h"
#include "drm/timing.h"
#include "tests/support/test.h"

static void quartiles_are_interpolated(void **state)
{
	(void)state;
	double four[] = { 40, 10, 30, 20 };
	struct wl_statistics times = wl_statistics_of(four, WL_COUNT_OF(four));
	assert_true(times.minimum == 10 && times.maximum == 40);
	assert_true(times.lower_quartile == 17.5 && times.median == 25 &&
		    times.upper_quartile == 32.5);

	double one[] = { 7 };
	times = wl_statistics_of(one, 1);
	assert_true(times.lower_quartile == 7 && times.median == 7 && times.upper_quartile == 7);
}

static void core_versions_are_not_read_as_names(void **state)
{
	(void)state;
	assert_string_equal(wl_chip_name(0x090400, 141, 0), "gfx906");
	assert_string_equal(wl_chip_name(0x090402, 141, 0), "gfx90a");
	assert_string_equal(wl_chip_name(0x0b0003, 145, 0), "gfx1101");
	assert_string_equal(wl_chip_name(0, 143, 0x3d), "gfx1032");
	assert_null(wl_chip_name(0x0d0000, 143, 0x3d));
}

static void every_chip_is_a_known_processor(void **state)
{
	(void)state;
	struct wl_target target;
	struct wl_error error;
	unsigned known = 0;
	for (uint32_t key = 0; key < 0x100000; key++) {
		const char *names[] = { wl_chip_name(key, 0, 0),
					key >> 16 ? NULL : wl_chip_name(0, key >> 8, key & 0xff) };
		for (size_t i = 0; i < WL_COUNT_OF(names); i++) {
			assert_true(!names[i] || wl_parse_target(names[i], &target, &error));
			known += names[i] != NULL;
		}
	}
	assert_true(known > 36);
}

static void a_dispatch_fits_its_share_of_the_command_buffer(void **state)
{
	(void)state;
	for (size_t i = 0; i < wl_processor_count; i++) {
		uint32_t words[2 * WL_TIMED_DISPATCH_DWORDS];
		struct wl_commands commands = { .processor = &wl_processors[i], .words = words };
		wl_emit_timed(&commands, &(struct wl_dispatch){ 0 }, WL_FLUSH_ALL, 0);
		wl_emit_padding(&commands);
		assert_in_range(commands.count, 8, WL_TIMED_DISPATCH_DWORDS);
	}
}

static void a_fill_ends_with_its_buffer(void **state)
{
	(void)state;
	uint8_t whole[24];
	wl_fill(WL_FILL_RANDOM, 1, whole, sizeof(whole));
	for (size_t size = 0; size < sizeof(whole); size++) {
		uint8_t part[sizeof(whole)] = { 0 };
		wl_fill(WL_FILL_RANDOM, 1, part, size);
		assert_memory_equal(part, whole, size);
		assert_int_equal(part[size], 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(quartiles_are_interpolated),
		cmocka_unit_test(core_versions_are_not_read_as_names),
		cmocka_unit_test(every_chip_is_a_known_processor),
		cmocka_unit_test(a_dispatch_fits_its_share_of_the_command_buffer),
		cmocka_unit_test(a_fill_ends_with_its_buffer),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
