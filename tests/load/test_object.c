/* Functions, descriptors, relocations and metadata. */
#include <inttypes.h>
#include <stdio.h>

#include "analyzer/load/metadata.h"
#include "tests/load/loading.h"
#include "tests/support/assemble.h"
#include "tests/support/test.h"

#define FUNCTION(name) ".globl " name "\n.type " name ",@function\n" name ":\n"
#define SIZE(name) ".size " name ", .-" name "\n"
#define DESCRIPTOR(name, fields)                                                                   \
	".pushsection .rodata\n.p2align 6\n.amdhsa_kernel " name "\n"                              \
	".amdhsa_next_free_vgpr 21\n.amdhsa_next_free_sgpr 10\n" fields                            \
	".end_amdhsa_kernel\n.popsection\n"

static struct wl_object *open_source(const char *target, const char *source)
{
	struct wl_error error = { "" };
	struct wl_object *object =
		wl_object_open(assemble(target, source), "k.o", "", NULL, &error);
	assert_string_equal(error.message, "");
	return object;
}

static void close_source(struct wl_object *object)
{
	struct wl_bytes image = object->image;
	wl_object_close(object);
	free_assembled(image);
}

/* `expected` has "NAME ADDRESS+SIZE" for each function, then " kernel" and " @ENTRY", then ";". */
static void expect_functions(const char *target, const char *source, const char *expected)
{
	char text[512] = "";
	FILE *output = fmemopen(text, sizeof(text), "w");
	struct wl_object *object = open_source(target, source);
	for (size_t i = 0; i < object->function_count; i++) {
		const struct wl_function *function = &object->functions[i];
		assert_ptr_equal(wl_function_at(object, function->section, function->address),
				 function);
		fprintf(output, "%s %" PRIu64 "+%" PRIu64 "%s", function->name, function->address,
			function->size, function->kernel ? " kernel" : "");
		for (size_t j = 0; j < function->entry_count; j++)
			fprintf(output, " @%" PRIu64, function->entries[j]);
		fputc(';', output);
	}
	fclose(output);
	assert_string_equal(text, expected);
	close_source(object);
}

/* clang-format off */
static void labels_do_not_split_a_kernel_without_size(void **state)
{
	(void)state;
	expect_functions("gfx900",
			 FUNCTION("a") "s_nop 0\nplain:\ns_nop 0\n"
			 FUNCTION("typed") "s_endpgm\n"
			 FUNCTION("b") "s_endpgm\n"
			 FUNCTION("sized") "s_setpc_b64 s[30:31]\n" SIZE("sized")
			 DESCRIPTOR("a", "") DESCRIPTOR("b", ""),
			 "a 0+12 kernel;b 12+4 kernel;sized 16+4;");
}

static void aliases_are_one_function(void **state)
{
	(void)state;
	expect_functions("gfx900",
			 FUNCTION("alias") FUNCTION("k") "s_endpgm\n" SIZE("alias") "s_nop 0\n"
			 DESCRIPTOR("k", ""),
			 "k 0+4 kernel;");
}

static void code_without_a_function_symbol_is_found(void **state)
{
	(void)state;
	expect_functions("gfx900", "v_nop\nv_nop\n", ".text 0+8;");
	expect_functions("gfx900", "start:\nv_nop\nloop:\nv_nop\n", "start 0+8;");
	expect_functions("gfx900", "k:\ns_endpgm\n" DESCRIPTOR("k", ""), "k 0+4 kernel;");
	expect_functions("gfx900",
			 "main:\ns_endpgm\n" FUNCTION("f") "s_setpc_b64 s[30:31]\n" SIZE("f"),
			 "main 0+4;f 4+4;");
}

static void data_and_padding_are_not_functions(void **state)
{
	(void)state;
	expect_functions("gfx900",
			 "table:\n.long 1, 2\n" FUNCTION("f") "s_endpgm\n" SIZE("f") ".p2align 8\n",
			 "f 8+4;");
	expect_functions("gfx1100", ".fill 64, 4, 0xbf9f0000\n", "");
}

#define PRELOADS(more) DESCRIPTOR("k", ".amdhsa_user_sgpr_kernarg_preload_length 2\n" more)

static void the_preload_entry_counts_only_if_it_is_real(void **state)
{
	(void)state;
	expect_functions("gfx942",
			 FUNCTION("k") "s_branch 63\n.p2align 8\ns_endpgm\n"
			 PRELOADS(".amdhsa_accum_offset 4\n"),
			 "k 0+260 kernel @256;");
	expect_functions("gfx942",
			 FUNCTION("k") "v_nop\n.rept 32\nv_mov_b32 v0, 0x1234\n.endr\n"
			 PRELOADS(".amdhsa_accum_offset 4\n"),
			 "k 0+260 kernel;");
	expect_functions("gfx1250", FUNCTION("k") "v_nop\n.p2align 8\ns_endpgm\n" PRELOADS(""),
			 "k 0+260 kernel;");
}

static void a_descriptor_is_read_in_plain_units(void **state)
{
	(void)state;
	struct wl_object *object = open_source("gfx90a:xnack-",
		FUNCTION("k") "s_endpgm\n"
		DESCRIPTOR("k", ".amdhsa_accum_offset 12\n"
				".amdhsa_group_segment_fixed_size 100\n"
				".amdhsa_private_segment_fixed_size 200\n"
				".amdhsa_kernarg_size 24\n"
				".amdhsa_user_sgpr_kernarg_segment_ptr 1\n"
				".amdhsa_system_vgpr_workitem_id 1\n"));
	const struct wl_kernel *kernel = object->functions[0].kernel;
	assert_int_equal(object->target.xnack, WL_OFF);
	assert_int_equal(object->target.sramecc, WL_ANY);
	assert_int_equal(kernel->vgprs, 24);
	assert_int_equal(kernel->accum_offset, 12);
	assert_int_equal(kernel->sgprs, 16);
	assert_int_equal(kernel->lds_bytes, 100);
	assert_int_equal(kernel->scratch_bytes, 200);
	assert_int_equal(kernel->kernarg_bytes, 24);
	assert_int_equal(kernel->user_sgprs, 2);
	assert_int_equal(kernel->workitem_id_dimensions, 2);
	close_source(object);
}

static void each_kernel_has_its_own_wave_size(void **state)
{
	(void)state;
	struct wl_object *object = open_source("gfx1100",
		FUNCTION("narrow") "s_endpgm\n" DESCRIPTOR("narrow", ".amdhsa_wavefront_size32 1\n")
		FUNCTION("wide") "s_endpgm\n" DESCRIPTOR("wide", ".amdhsa_wavefront_size32 0\n")
		FUNCTION("f") "s_setpc_b64 s[30:31]\n" SIZE("f"));
	assert_int_equal(function_named(object, "narrow")->wave_size, 32);
	assert_int_equal(function_named(object, "wide")->wave_size, 64);
	assert_int_equal(function_named(object, "f")->wave_size, 0);
	assert_int_equal(function_named(object, "narrow")->kernel->vgprs, 24);
	assert_int_equal(function_named(object, "wide")->kernel->vgprs, 24);
	close_source(object);
}

static void relocations_within_a_section_are_applied(void **state)
{
	(void)state;
	struct wl_object *object = open_source("gfx900",
		FUNCTION("near") "s_setpc_b64 s[30:31]\n" SIZE("near")
		FUNCTION("k") "s_getpc_b64 s[0:1]\n"
		"s_add_u32 s0, s0, near@rel32@lo+4\n"	/* its literal is at 12 */
		"s_addc_u32 s1, s1, near@rel32@hi+12\n" /* 20 */
		"s_add_u32 s0, s0, far@rel32@lo+4\n"	/* 28 */
		"s_add_u32 s0, s0, absent@rel32@lo+4\n" /* 36 */
		"s_branch near\n" SIZE("k")
		".section .text.far,\"ax\"\n" FUNCTION("far") "s_endpgm\n");
	const struct wl_section *text = function_named(object, "k")->section;
	assert_int_equal((int32_t)wl_le32(text->code.data + 12), -8);
	assert_int_equal((int32_t)wl_le32(text->code.data + 20), -1);
	assert_int_equal((int16_t)wl_le16(text->code.data + 40), -11);
	assert_false(wl_is_relocated(object, text, 12));
	assert_true(wl_is_relocated(object, text, 28));
	assert_true(wl_is_relocated(object, text, 36));
	close_source(object);
}

static void metadata_is_matched_by_symbol(void **state)
{
	(void)state;
	struct wl_object *object = open_source("gfx900",
		FUNCTION("bare") "s_endpgm\n" DESCRIPTOR("bare", "")
		FUNCTION("k") "s_endpgm\n" DESCRIPTOR("k", "")
		".amdgpu_metadata\n---\namdhsa.version: [1, 2]\namdhsa.kernels:\n"
		"  - { .name: other, .symbol: k.kd, .kernarg_segment_size: 16,\n"
		"      .kernarg_segment_align: 8, .group_segment_fixed_size: 0,\n"
		"      .private_segment_fixed_size: 0, .wavefront_size: 64, .sgpr_count: 10,\n"
		"      .vgpr_count: 21, .vgpr_spill_count: 3, .max_flat_workgroup_size: 256,\n"
		"      .reqd_workgroup_size: [64, 2, 1], .uses_dynamic_stack: true,\n"
		"      .args: [ { .name: out, .offset: 8, .size: 4, .value_kind: by_value } ] }\n"
		"...\n.end_amdgpu_metadata\n");
	assert_null(wl_metadata_of(object, function_named(object, "bare")));
	const struct wl_metadata *metadata = wl_metadata_with_arguments(object, function_named(object, "k"));
	assert_int_equal(metadata->vgprs, 21);
	assert_int_equal(metadata->vgpr_spills, 3);
	assert_int_equal(metadata->required_workgroup_size[1], 2);
	assert_true(metadata->uses_dynamic_stack);
	assert_int_equal(metadata->argument_count, 1);
	assert_string_equal(metadata->arguments[0].name, "out");
	assert_string_equal(metadata->arguments[0].type_name, "");
	assert_int_equal(metadata->arguments[0].offset, 8);
	close_source(object);
}
/* clang-format on */

static void a_descriptor_without_code_is_refused(void **state)
{
	(void)state;
	struct wl_bytes image = assemble("gfx900", DESCRIPTOR("absent", ""));
	struct wl_error error;
	assert_null(wl_object_open(image, "", "", NULL, &error));
	assert_string_equal(error.message, "the descriptor of kernel absent points at no code");
	free_assembled(image);
}

static void another_target_must_be_of_the_same_family(void **state)
{
	(void)state;
	struct wl_bytes image = assemble_kernel("gfx942:xnack-", "");
	char name[WL_TARGET_NAME_SIZE];
	struct loaded same = try_load(image, "k.o", "gfx950");
	assert_string_equal(wl_target_name(&same.object->target, name), "gfx950:xnack-");
	struct loaded other = try_load(image, "k.o", "gfx1100");
	assert_non_null(strstr(other.error.message, "gfx942 cannot be read as gfx1100"));
	unload(&same);
	unload(&other);
	free_assembled(image);
}

static void every_truncation_is_refused(void **state)
{
	(void)state;
	struct wl_bytes image = assemble_kernel("gfx942", "");
	struct wl_error error;
	for (size_t size = 0; size < image.size; size++)
		assert_null(wl_object_open((struct wl_bytes){ image.data, size }, "", "", NULL,
					   &error));
	free_assembled(image);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(labels_do_not_split_a_kernel_without_size),
		cmocka_unit_test(aliases_are_one_function),
		cmocka_unit_test(code_without_a_function_symbol_is_found),
		cmocka_unit_test(data_and_padding_are_not_functions),
		cmocka_unit_test(the_preload_entry_counts_only_if_it_is_real),
		cmocka_unit_test(a_descriptor_is_read_in_plain_units),
		cmocka_unit_test(each_kernel_has_its_own_wave_size),
		cmocka_unit_test(relocations_within_a_section_are_applied),
		cmocka_unit_test(metadata_is_matched_by_symbol),
		cmocka_unit_test(a_descriptor_without_code_is_refused),
		cmocka_unit_test(another_target_must_be_of_the_same_family),
		cmocka_unit_test(every_truncation_is_refused),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
