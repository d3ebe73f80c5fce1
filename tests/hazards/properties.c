/* Properties of the engines, on seeded random kernels with loops and few registers. */
#include <stdio.h>
#include <stdlib.h>

#include "hazards/check.h"
#include "hazards/plan.h"
#include "tests/support/assemble.h"
#include "tests/support/findings.h"
#include "tests/support/random.h"
#include "tests/support/test.h"

enum {
	KERNELS = 400,
	LENGTH = 24,
	LABELS = 3
};

/* In these, @ is one of a few aligned register numbers, the same until the next comma. */
static const char *const common[] = {
	"v_add_f32 v@, v@, v@",
	"v_exp_f32 v@, v@",
	"v_readfirstlane_b32 s@, v@",
	"v_mov_b32 v@, s@",
	"s_mov_b32 s@, s@",
	"s_mov_b32 m0, s@",
	"v_mov_b32_dpp v@, v@ row_shr:1",
	"ds_read_b32 v@, v@",
	"global_load_dword v@, v@, s[@:@+1]",
	"global_store_dwordx4 v@, v[@:@+3], s[@:@+1]",
	"s_load_dword s@, s[@:@+1], 0",
	"v_nop",
	"s_nop 1",
	"s_nop 5",
};
static const char *const cdna[] = {
	"v_mfma_f32_16x16x16f16 v[@:@+3], v[@:@+1], v[0:1], v[@:@+3]",
	"v_mfma_f32_16x16x16f16 v[4:7], v[@:@+1], v[0:1], v[4:7]",
	"v_mfma_f32_4x4x4f16 v[@:@+3], v[0:1], v[0:1], v[@:@+3]",
	"v_mfma_f32_32x32x4f16 v[0:31], v[40:41], v[40:41], 0",
	"v_mfma_f32_16x16x4f32 v[@:@+3], v@, v0, v[2:5]",
	"v_mfma_f64_4x4x4f64 v[@:@+1], v[@:@+1], v[0:1], v[@:@+1]",
	"v_dot2_f32_f16 v@, v@, v@, v@",
	"v_cmpx_eq_u32 vcc, v@, v@",
	"s_mov_b64 exec, -1",
	"v_fma_mixhi_f16 v@, v@, v@, v@",
	"v_cndmask_b32 v@, v@, v@, vcc",
	"v_cvt_f16_f32_sdwa v@, v@ dst_sel:WORD_1",
};
/* Chains onto tuples that are the same, apart or overlapping, with other uses among them. */
static const char *const chains[] = {
	"v_mfma_f32_16x16x16f16 a[@:@+3], v[16:17], v[18:19], a[4:7]",
	"v_mfma_f32_16x16x16f16 a[0:3], v[16:17], v[18:19], a[0:3]",
	"v_mfma_f32_16x16x16f16 a[4:7], v[@:@+1], v[18:19], a[4:7]",
	"v_mfma_f32_16x16x16f16 a[4:7], v[16:17], v[18:19], a[12:15]",
	"v_mfma_f32_16x16x16f16 a[8:11], a[@:@+1], v[18:19], a[8:11]",
	"v_mfma_f32_16x16x16f16 a[6:9], v[16:17], v[18:19], a[6:9]",
	"v_mfma_f32_16x16x4f32 a[0:3], v16, v18, a[0:3]",
	"v_mfma_f32_32x32x8f16 a[16:31], v[16:17], v[18:19], a[16:31]",
	"v_accvgpr_read_b32 v@, a[@+16]",
	"v_accvgpr_read_b32 v@, a@",
	"v_accvgpr_write_b32 a@, v@",
	"v_mov_b32 v@, 0",
	"s_nop 3",
};
static const char *const rdna3[] = {
	"v_wmma_f32_16x16x16_f16 v[0:7], v[@:@+7], v[8:15], v[0:7]",
	"lds_direct_load v@ wait_vdst:1",
	"v_dual_mul_f32 v0, v4, v1 :: v_dual_mul_f32 v1, v2, v2",
	"v_cmpx_eq_u32 v@, v@",
	"v_permlane16_b32 v@, v@, 0, 0",
	"s_delay_alu instid0(VALU_DEP_2)",
	"s_waitcnt_depctr depctr_va_vdst(0)",
};
static const char *const gfx1250[] = {
	"v_wmma_f32_16x16x32_f16 v[@:@+7], v[@:@+7], v[16:23], 0",
	"v_wmma_i32_16x16x64_iu8 v[0:7], v[8:15], v[16:23], v[0:7]",
	"v_dual_mov_b32 v0, v4 :: v_dual_mov_b32 v1, v9",
	"v_add_f64 v[@:@+1], v[@:@+1], v[0:1]",
	"s_setreg_imm32_b32 hwreg(HW_REG_WAVE_SCHED_MODE, 0, 2), 2",
};

struct flavour {
	const char *target;
	const char *wait; /* for everything */
	const char *const *lines;
	uint32_t count;
	bool is_pure; /* it has none of the common lines */
};

static const struct flavour flavours[] = {
	{ "gfx90a", "s_waitcnt 0", cdna, WL_COUNT_OF(cdna), false },
	{ "gfx950", "s_waitcnt 0", cdna, WL_COUNT_OF(cdna), false },
	{ "gfx908", "s_waitcnt 0", chains, WL_COUNT_OF(chains), true },
	{ "gfx942", "s_waitcnt 0", chains, WL_COUNT_OF(chains), true },
	{ "gfx1100", "s_waitcnt 0", rdna3, WL_COUNT_OF(rdna3), false },
	{ "gfx1250", "s_wait_idle", gfx1250, WL_COUNT_OF(gfx1250), false },
};

static void write_instruction(FILE *out, const struct flavour *flavour, uint64_t *seed)
{
	const char *line = !flavour->is_pure && random_below(seed, 3)
				   ? common[random_below(seed, WL_COUNT_OF(common))]
				   : flavour->lines[random_below(seed, flavour->count)];
	for (uint32_t reg = 4 * random_below(seed, 4); *line; line++) {
		if (*line == ',')
			reg = 4 * random_below(seed, 4);
		fprintf(out, *line == '@' ? "%u" : "%c", *line == '@' ? reg : (uint32_t)*line);
	}
	fputc('\n', out);
}

/* `guard`, if any, goes before one instruction of each kernel. The rest is the same without it. */
static struct wl_bytes random_kernels(const struct flavour *flavour, uint32_t length,
				      const char *guard)
{
	char *source = NULL;
	size_t size = 0;
	FILE *out = open_memstream(&source, &size);
	uint64_t seed = length;
	for (unsigned k = 0; k < KERNELS; k++) {
		fprintf(out, ".type k%u,@function\nk%u:\n", k, k);
		uint32_t guarded = random_below(&seed, length);
		for (uint32_t n = 0; n < length; n++) {
			if (n % (length / LABELS) == 0)
				fprintf(out, ".L%u_%u:\n", k, n / (length / LABELS));
			if (guard && n == guarded)
				fprintf(out, "%s\n", guard);
			if (!random_below(&seed, 15))
				fprintf(out, "%s\n", flavour->wait);
			if (random_below(&seed, 10))
				write_instruction(out, flavour, &seed);
			else
				fprintf(out, "s_cbranch_vccz .L%u_%u\n", k,
					random_below(&seed, LABELS));
		}
		fprintf(out, "s_endpgm\n.size k%u, .-k%u\n", k, k);
	}
	fclose(out);
	struct wl_bytes image = assemble(flavour->target, source);
	free(source);
	return image;
}

struct run {
	struct wl_bytes image;
	struct wl_object *object;
	struct wl_checker *checker;
};

static struct run start(struct wl_bytes image, struct wl_check_options options)
{
	struct wl_error error;
	struct run run = { image, wl_object_open(image, "random", "", NULL, &error),
			   wl_checker_new(&options) };
	assert_int_equal(run.object->function_count, KERNELS);
	return run;
}

static size_t check(const struct run *run, unsigned kernel)
{
	return wl_check_function(run->checker, run->object, &run->object->functions[kernel])
		.finding_count;
}

static void finish(const struct run *run)
{
	wl_checker_free(run->checker);
	wl_object_close(run->object);
	free_assembled(run->image);
}

static void the_filter_and_the_plain_search_agree(void **state)
{
	(void)state;
	for (size_t f = 0; f < WL_COUNT_OF(flavours); f++) {
		struct run fast = start(random_kernels(&flavours[f], LENGTH, NULL),
					(struct wl_check_options){ 0 });
		struct run plain = start(random_kernels(&flavours[f], LENGTH, NULL),
					 (struct wl_check_options){ .unfiltered = true });
		size_t total = 0;
		for (unsigned k = 0; k < KERNELS; k++) {
			assert_int_equal(check(&fast, k), check(&plain, k));
			for (const struct wl_finding *a = NULL; (a = next_finding(fast.checker));
			     total++) {
				const struct wl_finding *b = next_finding(plain.checker);
				assert_int_equal(a->address, b->address);
				assert_string_equal(a->message, b->message);
			}
		}
		assert_true(total > KERNELS);
		finish(&fast);
		finish(&plain);
	}
}

/* Runs the wait-state rows again, numbered from `first_row`, and sums up what they find. */
static uint64_t digest_from_row(const struct wl_analysis *whole, unsigned first_row)
{
	static const struct wl_pattern nothing = { .all = WL_VALU | WL_SALU };
	struct wl_plan *plan = WL_ZEROED(whole->arena, struct wl_plan, 1);
	plan->kinds.processor = whole->code->processor;
	plan->spacing[WL_WAIT_STATES].row_count = first_row;
	for (unsigned row = 0; row < first_row; row++) {
		plan->kinds.lanes[WL_STATES_FIRST][row].pattern = &nothing;
		plan->kinds.lanes[WL_STATES_SECOND][row].pattern = &nothing;
	}
	wl_plan_spacing(&plan->spacing[WL_WAIT_STATES], WL_WAIT_STATES, whole->code->processor,
			whole->options, &plan->kinds);
	struct wl_analysis analysis = *whole;
	analysis.plan = plan;
	analysis.classified = wl_classify(&plan->kinds, whole->arena, whole->arena, whole->code);
	memset(&analysis.hazards, 0, sizeof(analysis.hazards));
	wl_check_spacing(&analysis, WL_WAIT_STATES);

	uint64_t digest = 0;
	for (size_t n = 0; n < analysis.hazards.count; n++) {
		const struct wl_hazard *hazard = &analysis.hazards.items[n];
		digest = digest * 31 + (uintptr_t)hazard->rule * (hazard->inst + 1) +
			 hazard->guard.wait_states;
	}
	return digest;
}

static size_t digests_compared;

static void compare_numberings(struct wl_analysis *analysis)
{
	uint64_t digest = digest_from_row(analysis, 0);
	assert_int_equal(digest_from_row(analysis, 40), digest);
	assert_int_equal(digest_from_row(analysis, 64), digest);
	digests_compared += digest != 0;
}

static void rows_past_the_64th_work_like_the_rest(void **state)
{
	(void)state;
	struct run run = start(random_kernels(&flavours[1], LENGTH, NULL),
			       (struct wl_check_options){ .more_rules = compare_numberings });
	for (unsigned k = 0; k < KERNELS; k++)
		check(&run, k);
	assert_true(digests_compared > KERNELS / 2);
	finish(&run);
}

static void notes_change_no_error_or_warning(void **state)
{
	(void)state;
	for (size_t f = 0; f < WL_COUNT_OF(flavours); f++) {
		struct run without = start(random_kernels(&flavours[f], LENGTH, NULL),
					   (struct wl_check_options){ .severity = WL_WARNING });
		struct run with = start(random_kernels(&flavours[f], LENGTH, NULL),
					(struct wl_check_options){ .severity = WL_NOTE });
		for (unsigned k = 0; k < KERNELS; k++) {
			check(&without, k);
			check(&with, k);
			for (const struct wl_finding *a = NULL; (a = next_finding(with.checker));) {
				if (a->severity == WL_NOTE)
					continue;
				const struct wl_finding *b = next_finding(without.checker);
				assert_non_null(b);
				assert_int_equal(a->address, b->address);
				assert_string_equal(a->message, b->message);
			}
			assert_null(next_finding(without.checker));
		}
		finish(&without);
		finish(&with);
	}
}

static uint64_t first_offset(const struct run *run)
{
	const struct wl_finding *finding = next_finding(run->checker);
	return finding->address - finding->function_address;
}

/* A guard can uncover an error that an assumed one had removed, so errors are not just counted. */
static void a_guard_never_adds_an_error(void **state)
{
	(void)state;

	const struct wl_check_options errors = { .severity = WL_ERROR };
	for (size_t n = 0; n < 2 * WL_COUNT_OF(flavours); n++) {
		struct run before =
			start(random_kernels(&flavours[n / 2], 2 * LABELS, NULL), errors);
		struct run after = start(random_kernels(&flavours[n / 2], 2 * LABELS,
							n % 2 ? flavours[n / 2].wait : "s_nop 2"),
					 errors);
		size_t clean = 0;
		for (unsigned k = 0; k < KERNELS; k++) {
			bool had_error = check(&before, k);
			clean += !had_error;
			if (!check(&after, k))
				continue;
			assert_true(had_error);
			if (!wl_check_function(before.checker, before.object,
					       &before.object->functions[k])
				     .code->has_cycle)
				assert_true(first_offset(&after) >= first_offset(&before));
		}
		assert_in_range(clean, KERNELS / 20, KERNELS - KERNELS / 20);
		finish(&before);
		finish(&after);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_filter_and_the_plain_search_agree),
		cmocka_unit_test(rows_past_the_64th_work_like_the_rest),
		cmocka_unit_test(notes_change_no_error_or_warning),
		cmocka_unit_test(a_guard_never_adds_an_error),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
