/* Whole kernels with metadata, for the rules that depend on the launch. */
#ifndef WL_TESTS_HAZARDS_LAUNCHED_H
#define WL_TESTS_HAZARDS_LAUNCHED_H

#include <stdio.h>
#include <stdlib.h>

#include "tests/support/assemble.h"
#include "tests/support/checked.h"
#include "tests/support/test.h"

#define EXACTLY(size) ".max_flat_workgroup_size: " #size ", .reqd_workgroup_size: [" #size ", 1, 1]"
#define AT_MOST(size) ".max_flat_workgroup_size: " #size
#define ANY_SIZE AT_MOST(1024)

struct launched {
	const char *name, *target, *size;
	const char *code;
	const char *rule; /* null if the kernel is sound */
	enum wl_severity severity;
	const char *words; /* of the message */
	const char *directives;
	unsigned lds_bytes;
	unsigned stated_wave_size; /* 0 for that of the descriptor */
};

static struct wl_bytes assemble_launched(const struct launched *kernel)
{
	bool wave32 = !strncmp(kernel->target, "gfx1", 4);
	unsigned wave_size = kernel->stated_wave_size ? kernel->stated_wave_size : wave32 ? 32 : 64;
	char *source = NULL;
	assert_true(
		asprintf(
			&source,
			".text\n.globl k\n.p2align 8\n.type k,@function\nk:\n%ss_endpgm\n"
			".size k, .-k\n.rodata\n.p2align 6\n.amdhsa_kernel k\n"
			".amdhsa_user_sgpr_kernarg_segment_ptr 1\n.amdhsa_next_free_vgpr 16\n"
			".amdhsa_next_free_sgpr 32\n.amdhsa_group_segment_fixed_size %u\n%s%s"
			".end_amdhsa_kernel\n.amdgpu_metadata\n---\namdhsa.version: [1, 2]\n"
			"amdhsa.kernels:\n  - { .name: k, .symbol: k.kd, .kernarg_segment_size: 0, "
			".kernarg_segment_align: 8, .group_segment_fixed_size: %u, "
			".private_segment_fixed_size: 0, .wavefront_size: %u, .sgpr_count: 32, "
			".vgpr_count: 16, %s }\n...\n.end_amdgpu_metadata\n",
			kernel->code, kernel->lds_bytes,
			wave32 ? ".amdhsa_wavefront_size32 1\n" : "",
			kernel->directives ? kernel->directives : "", kernel->lds_bytes, wave_size,
			kernel->size) > 0);
	struct wl_bytes image = assemble(kernel->target, source);
	free(source);
	return image;
}

static void kernel_is_judged_rightly(void **state)
{
	const struct launched *kernel = *state;
	struct wl_bytes image = assemble_launched(kernel);
	struct wl_check_options options = options_for(WL_WARNING, true);
	const struct checked *checked = check_object(image, &options);
	assert_string_equal(checked->problem, "");
	assert_string_equal(checked->count ? checked->findings[0].rule : "",
			    kernel->rule ? kernel->rule : "");
	assert_true(checked->count <= 1);
	if (kernel->rule) {
		assert_int_equal(checked->findings[0].severity, kernel->severity);
		assert_string_equal(checked->findings[0].fix, "");
		if (!strstr(checked->findings[0].message, kernel->words))
			fail_msg("the message is \"%s\"", checked->findings[0].message);
	}
	free_assembled(image);
}

static int judge_kernels(const char *group, const struct launched *kernels, size_t count)
{
	struct CMUnitTest *tests = calloc(count, sizeof(*tests));
	for (size_t n = 0; n < count; n++)
		tests[n] = (struct CMUnitTest){ .name = kernels[n].name,
						.test_func = kernel_is_judged_rightly,
						.initial_state = (void *)&kernels[n] };
	int failed = _cmocka_run_group_tests(group, tests, count, NULL, NULL);
	free(tests);
	return failed != 0;
}

#endif
