#include "analyzer/load/producer.h"

#include "analyzer/load/debug.h"

enum {
	LONGEST_NAME = 200
};

/* The linker merges equal strings, and adds its own. */
static bool read_comment(void *context, struct wl_error *error)
{
	(void)error;
	struct wl_object_state *state = context;
	struct wl_elf_section section;
	if (!wl_elf_find_section(&state->elf, ".comment", &section))
		return true;
	const char *names = NULL;
	for (size_t at = 0, length = 0; at < section.bytes.size; at += length + 1) {
		const char *name = (const char *)section.bytes.data + at;
		length = strnlen(name, section.bytes.size - at);
		if (!length || (length >= 7 && memcmp(name, "Linker:", 7) == 0) ||
		    (names && strlen(names) > LONGEST_NAME))
			continue;
		names = wl_arena_printf(&state->arena, "%s%s%.*s", names ? names : "",
					names ? " and " : "",
					(int)(length < LONGEST_NAME ? length : LONGEST_NAME), name);
	}
	state->comment.value = (void *)names;
	return true;
}

const char *wl_producer_of(const struct wl_object *object)
{
	struct wl_object_state *state = object->state;
	const char *names = wl_deferred_value(state, &state->comment, read_comment);
	return names ? names : wl_debug_producer(state);
}
