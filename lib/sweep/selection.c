#include "lib/sweep/selection.h"

#include <stdlib.h>

#include "lib/names.h"

enum {
	MAX_REMEMBERED_BYTES = 4 << 20
};

void wl_selection_init(struct wl_selection *selection, struct wl_strings globs)
{
	*selection = (struct wl_selection){
		.globs = globs,
		.matched = wl_allocate(globs.count, sizeof(*selection->matched)),
	};
}

void wl_selection_free(struct wl_selection *selection)
{
	free(selection->matched);
	wl_text_free(&selection->seen);
}

bool wl_selects(struct wl_selection *selection, const char *symbol)
{
	bool selected = !selection->globs.count;
	for (size_t i = 0; i < selection->globs.count; i++) {
		if (wl_symbol_matches(selection->globs.items[i], symbol)) {
			selection->matched[i] = true;
			selected = true;
		}
	}
	return selected;
}

void wl_selection_remember(struct wl_selection *selection, const struct wl_object *object)
{
	bool needed = false;
	for (size_t i = 0; i < selection->globs.count; i++)
		needed |= !selection->matched[i];
	struct wl_text *seen = &selection->seen;
	for (size_t i = 0; needed && i < object->function_count; i++) {
		const char *symbol = object->functions[i].name;
		if (seen->size < MAX_REMEMBERED_BYTES)
			wl_put_bytes(seen, symbol, strlen(symbol) + 1);
	}
}

void wl_put_unmatched(struct wl_text *text, const struct wl_selection *selection, size_t index)
{
	const char *glob = selection->globs.items[index];
	char *word = wl_copy_string(glob + strspn(glob, "*"));
	word[strcspn(word, "*")] = '\0';
	bool mangled = strncmp(word, "_Z", 2) == 0;

	struct wl_suggestion suggestion = { .wrong = word };
	char *best = NULL;
	const struct wl_text *seen = &selection->seen;
	for (size_t at = 0; at < seen->size; at += strlen(seen->data + at) + 1) {
		char *name = mangled ? wl_copy_string(seen->data + at)
				     : wl_demangle(seen->data + at, WL_SHORT_NAME);
		if (!strchr(word, '<'))
			name[strcspn(name, "<")] = '\0';
		wl_suggest(&suggestion, name);
		if (suggestion.best == name) {
			free(best);
			best = name;
		} else {
			free(name);
		}
	}
	wl_printf(text, "'%s' matches no function", glob);
	wl_put_suggestion(text, &suggestion, "`wavelint list` shows their names");
	free(best);
	free(word);
}
