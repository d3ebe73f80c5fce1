/* Assembly text as far as the assembler's door: statements, comments, and error messages. */
#include <stdlib.h>

#include "analyzer/load/text/messages.h"
#include "tests/fuzz/fuzz.h"

static void check_listing(const struct wl_listing *listing)
{
	for (size_t i = 1; i < listing->lines.count; i++)
		REQUIRE(listing->lines.items[i - 1].output_line <=
			listing->lines.items[i].output_line);
	for (size_t i = 0; i < listing->comments.count; i++) {
		const struct wl_comment *comment = &listing->comments.items[i];
		REQUIRE(comment->file && comment->rule && comment->reason);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct wl_source_text text = {
		.bytes = { data, size },
		.name = "input.s",
		.first_line = 1,
		.preprocessed = size % 2,
	};
	struct wl_arena arena = { 0 };
	struct wl_listing listing;
	struct wl_error error;
	char *written = NULL;
	size_t length = 0;
	FILE *output = open_memstream(&written, &length);

	if (wl_make_listing(&arena, &text, output, &listing, &error)) {
		check_listing(&listing);
		wl_fail_with_messages(&error, "llvm-mc", text.bytes, text.name, &listing);
	}
	REQUIRE(strlen(error.message) > 0);
	fclose(output);
	free(written);
	wl_arena_free(&arena);
	return 0;
}
