#include "lib/sweep/selection.h"

#include <stdlib.h>

#include "lib/names.h"

enum {
	MAX_REMEMBERED_BYTES = 4 << 20
};

bool wl_selection_init(struct wl_selection *selection, const struct wl_lint_options *options)
{
	*selection = (struct wl_selection){
		.globs = options->kernels,
		.matched = calloc(options->kernels.count + 1, sizeof(*selection->matched)),
		.targets = options->only_targets.items,
		.target_count = options->only_targets.count,
		.has_target = calloc(options->only_targets.count + 1, sizeof(atomic_bool)),
	};
	return selection->matched && selection->has_target;
}

void wl_selection_free(struct wl_selection *selection)
{
	free(selection->matched);
	free(selection->has_target);
	wl_text_free(&selection->seen);
}

static bool is_compatible(enum wl_setting own, enum wl_setting wanted)
{
	return own <= WL_ANY || wanted <= WL_ANY || own == wanted;
}

static bool runs_on(const struct wl_target *own, const struct wl_target *wanted)
{
	const struct wl_processor *processor = own->processor;
	return processor &&
	       (processor == wanted->processor ||
		(processor->generic && wl_is(processor, wanted->processor->archs))) &&
	       is_compatible(own->xnack, wanted->xnack) &&
	       is_compatible(own->sramecc, wanted->sramecc);
}

bool wl_selects_target(struct wl_selection *selection, const struct wl_target *own)
{
	bool selected = !selection->target_count;
	for (size_t i = 0; i < selection->target_count; i++) {
		if (runs_on(own, &selection->targets[i])) {
			selection->has_target[i] = true;
			selected = true;
		}
	}
	if (!selected && own->processor)
		selection->is_other[own->processor->mach] = true;
	return selected;
}

void wl_put_absent_target(struct wl_text *text, const struct wl_selection *selection, size_t index)
{
	char name[WL_TARGET_NAME_SIZE];
	wl_printf(text, "no code is for %s", wl_target_name(&selection->targets[index], name));
	const char *separator = "; there is some for ";
	for (size_t i = 0; i < wl_processor_count; i++) {
		if (!selection->is_other[wl_processors[i].mach])
			continue;
		wl_printf(text, "%s%s", separator, wl_processors[i].name);
		separator = ", ";
	}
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

static void set_to_prefix(struct wl_text *text, const char *string, const char *ends)
{
	text->size = 0;
	wl_put_bytes(text, string, strcspn(string, ends));
}

void wl_put_unmatched(struct wl_text *text, const struct wl_selection *selection, size_t index)
{
	const char *glob = selection->globs.items[index];
	struct wl_text word = { 0 };
	set_to_prefix(&word, glob + strspn(glob, "*"), "*");
	struct wl_suggestion suggestion = { .wrong = wl_text_string(&word) };
	bool mangled = strncmp(suggestion.wrong, "_Z", 2) == 0;

	/* One holds the best so far, and the other the next to try. */
	struct wl_text names[2] = { 0 };
	size_t next = 0;
	const struct wl_text *seen = &selection->seen;
	for (size_t at = 0; at < seen->size; at += strlen(seen->data + at) + 1) {
		const char *symbol = seen->data + at;
		char name[WL_MAX_NAME_SIZE];
		set_to_prefix(&names[next],
			      mangled ? symbol : wl_demangle(symbol, WL_SHORT_NAME, name),
			      strchr(suggestion.wrong, '<') ? "" : "<");
		wl_suggest(&suggestion, wl_text_string(&names[next]));
		next ^= suggestion.best == names[next].data;
	}
	wl_printf(text, "'%s' matches no function", glob);
	wl_put_suggestion(text, &suggestion, "`wavelint list` shows their names");
	wl_text_free_part(&names[0], text);
	wl_text_free_part(&names[1], text);
	wl_text_free_part(&word, text);
}
