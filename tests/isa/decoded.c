#include "tests/isa/decoded.h"

#include <stdio.h>

#include "analyzer/load/object.h"
#include "tests/support/assemble.h"
#include "tests/support/test.h"

const struct wl_processor *processor_named(const char *name)
{
	struct wl_target target = { 0 };
	struct wl_error error;

	if (!wl_parse_target(name, &target, &error))
		fail_msg("%s", error.message);
	return target.processor;
}

void decode_again(struct decoded *decoded, const char *processor, bool wave32)
{
	decoded->processor = processor_named(processor);
	decoded->wave32 = wave32;
	assert_true(wl_decode(decoded->processor, wave32, decoded->bytes, sizeof(decoded->bytes),
			      &decoded->inst, decoded->operands));
	wl_print_inst(decoded->processor, &decoded->inst, decoded->text);
}

void decode_line(struct decoded *decoded, const char *processor, const char *line)
{
	char source[WL_INST_TEXT_SIZE];

	snprintf(source, sizeof(source), ".type k,@function\nk:\n%s\n", line);
	struct wl_bytes image = assemble(processor, source);
	struct wl_error error;
	struct wl_object *object = wl_object_open(image, "line.o", "", NULL, &error);

	assert_non_null(object);
	struct wl_bytes code = object->functions[0].section->code;

	assert_in_range(code.size, 4, sizeof(decoded->bytes));
	*decoded = (struct decoded){ 0 };
	memcpy(decoded->bytes, code.data, code.size);
	decode_again(decoded, processor, wl_is(processor_named(processor), WL_GFX10_UP));
	assert_int_equal(decoded->inst.size, code.size);
	wl_object_close(object);
	free_assembled(image);
}
