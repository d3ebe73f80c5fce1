/* For each line "PROCESSOR WAVE_SIZE HEX" of standard input, prints a size and an instruction. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/isa/decode.h"
#include "analyzer/isa/print.h"

int main(void)
{
	char name[32];
	char wave_size[4];
	char hex[41];

	while (scanf("%31s %3s %40s", name, wave_size, hex) == 3) {
		struct wl_operand operands[WL_MAX_OPERANDS];
		char text[WL_INST_TEXT_SIZE];
		uint8_t bytes[sizeof(hex) / 2];
		size_t size = strlen(hex) / 2;
		bool wave32 = !strcmp(wave_size, "32");
		struct wl_target target;
		struct wl_error error;
		struct wl_inst inst;

		for (size_t i = 0; i < size; i++)
			bytes[i] = (uint8_t)strtoul((char[]){ hex[2 * i], hex[2 * i + 1], 0 }, NULL,
						    16);
		if (!wl_parse_target(name, &target, &error) ||
		    !wl_decode(target.processor, wave32, bytes, size, &inst, operands))
			return EXIT_FAILURE;
		wl_print_inst(target.processor, &inst, text);
		printf("%u %s%s\n", inst.size, inst.classes & WL_UNAVAILABLE ? "unavailable " : "",
		       text);
	}
	return EXIT_SUCCESS;
}
