/* The decoder and the printer on random bytes. Under ASan, a read past the end fails too. */
#include <stdlib.h>

#include "analyzer/isa/templates.h"
#include "tests/isa/decoded.h"
#include "tests/support/random.h"
#include "tests/support/test.h"

enum {
	STREAM_SIZE = 1 << 16,
	RUN_LENGTH = 16,
	WINDOW_SIZE = 32,
	CHANGES = 32,
	UNITS = WL_VALU | WL_SALU | WL_SMEM | WL_DS | WL_VMEM | WL_TENSOR | WL_EXPORT | WL_LDSDIR,
};

static uint8_t stream[STREAM_SIZE];

/* Most encodings begin with two set bits, and literals and extensions are announced by many. */
static void fill_stream(uint64_t seed)
{
	for (size_t at = 0; at < STREAM_SIZE; at += sizeof(uint32_t)) {
		uint32_t word = random_bits(&seed);

		word |= random_below(&seed, 4) ? 0 : 0xf8;
		word = htole32(word | (random_below(&seed, 2) ? 0xc0000000 : 0));
		memcpy(stream + at, &word, sizeof(word));
	}
}

static void check_instruction(const struct wl_processor *processor, const struct wl_inst *inst)
{
	char text[WL_INST_TEXT_SIZE];
	size_t length = wl_print_inst(processor, inst, text);
	uint64_t value;

	assert_int_equal(length, strlen(text));
	assert_int_equal(__builtin_popcountll(inst->classes & (UNITS | WL_UNKNOWN)), 1);
	assert_in_range(inst->defs + inst->uses, 0, WL_MAX_OPERANDS - 1);
	WL_FOR_OPERANDS(operand, inst)
		assert_in_range(operand->reg + operand->count, operand->reg + 1, WL_REGISTER_END);
	for (unsigned field = 0; field <= WL_FIELD_SECOND_OP; field++)
		wl_field(inst, field, 0);
	for (unsigned role = 0; role <= WL_STATE; role++)
		wl_constant(inst, role, &value);
}

/* Decodes it again from a copy of exactly its size, and from one that is a byte short. */
static void check_alone(const struct wl_processor *processor, bool wave32,
			const struct wl_inst *expected)
{
	struct wl_operand operands[WL_MAX_OPERANDS];
	uint8_t *bytes = malloc(expected->size);
	struct wl_inst inst;

	assert_non_null(bytes);
	memcpy(bytes, expected->bytes, expected->size);
	assert_true(wl_decode(processor, wave32, bytes, expected->size, &inst, operands));
	assert_int_equal(inst.form, expected->form);
	assert_int_equal(inst.classes, expected->classes);
	assert_memory_equal(operands, expected->operands,
			    (inst.defs + inst.uses) * sizeof(*operands));
	check_instruction(processor, &inst);
	/* The first half of a scaled matrix instruction is one by itself. */
	if (wl_decode(processor, wave32, bytes, expected->size - 1U, &inst, operands))
		assert_true(expected->passes && inst.size == 8);
	free(bytes);
}

static void runs_agree_with_single_instructions(void **state)
{
	struct wl_operand operands[RUN_LENGTH * WL_MAX_OPERANDS];
	struct wl_inst insts[RUN_LENGTH];

	(void)state;
	for (size_t i = 0; i < 2 * wl_processor_count; i++) {
		const struct wl_processor *processor = &wl_processors[i / 2];
		struct wl_bytes rest = { stream, STREAM_SIZE };
		size_t count;

		fill_stream(i + 1);
		while ((count = wl_decode_run(processor, i % 2, rest, WL_BRANCH, insts, RUN_LENGTH,
					      operands))) {
			for (const struct wl_inst *inst = insts; inst != insts + count; inst++) {
				assert_ptr_equal(inst->bytes, rest.data);
				assert_true(!(inst->classes & WL_BRANCH) ||
					    inst == insts + count - 1);
				check_alone(processor, i % 2, inst);
				rest.data += inst->size;
				rest.size -= inst->size;
			}
		}
		assert_in_range(rest.size, 0, 16);
	}
}

static void check_stream(struct wl_templates *templates, const struct wl_processor *processor,
			 bool wave32, struct wl_bytes code)
{
	struct wl_operand operands[2][WL_MAX_OPERANDS];
	struct wl_inst inst;
	struct wl_inst expected;
	struct wl_inst *branches[1];
	uint64_t starts = 0;
	struct wl_stream one = { .templates = templates,
				 .processor = processor,
				 .wave32 = wave32,
				 .code = code,
				 .starts = &starts,
				 .inst = &inst,
				 .operands = operands[0],
				 .branches = branches };

	wl_decode_stream(&one, 0, 1);
	assert_true(wl_decode(processor, wave32, code.data, code.size, &expected, operands[1]));
	assert_int_equal(starts, 1);
	assert_int_equal(one.classes, expected.classes);
	assert_int_equal(one.branches - branches, (expected.classes & WL_BRANCH) != 0);
	assert_int_equal(one.operands - operands[0], wl_end_of_padding(&expected) - operands[1]);
	assert_memory_equal(operands[0], operands[1], (inst.defs + inst.uses) * sizeof(**operands));
	for (unsigned n = inst.defs + inst.uses; n < WL_USUAL_OPERANDS; n++)
		assert_int_equal(operands[0][n].count, 0);
	expected.operands = inst.operands;
	assert_memory_equal(&inst, &expected, sizeof(inst));
}

/* Each instruction is a bit away from the one before, whose template must fit it or be refused. */
static void templates_agree_with_the_tables(void **state)
{
	struct wl_templates *templates = wl_templates_new();

	(void)state;
	assert_non_null(templates);
	for (size_t i = 0; i < 2 * wl_processor_count; i++) {
		uint64_t seed = i + 1;

		fill_stream(seed);
		for (uint8_t *bytes = stream; bytes != stream + STREAM_SIZE; bytes += WINDOW_SIZE) {
			for (unsigned step = 0; step < CHANGES; step++) {
				size_t bit = random_below(&seed, step % 4 ? 64 : 128);

				check_stream(templates, &wl_processors[i / 2], i % 2,
					     (struct wl_bytes){ bytes, WINDOW_SIZE });
				bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
			}
		}
	}
	free(templates);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(runs_agree_with_single_instructions),
		cmocka_unit_test(templates_agree_with_the_tables),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
