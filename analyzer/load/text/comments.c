#include "analyzer/load/text/comments.h"

#include "analyzer/load/text/lexer.h"

static bool take(struct wl_bytes *text, const char *prefix)
{
	if (!wl_starts_with(*text, prefix))
		return false;
	*text = wl_trim(wl_after(*text, strlen(prefix)));
	return true;
}

/* Takes what comes before `delimiter`, and the delimiter. */
static bool take_until(struct wl_bytes *text, char delimiter, struct wl_bytes *part)
{
	const uint8_t *end = memchr(text->data, delimiter, text->size);
	if (!end)
		return false;
	size_t length = (size_t)(end - text->data);
	*part = wl_trim((struct wl_bytes){ text->data, length });
	*text = wl_trim(wl_after(*text, length + 1));
	return true;
}

/* NAME(NUMBER) */
static bool take_field(struct wl_bytes *text, const char *name, uint32_t *value)
{
	struct wl_bytes digits;
	uint64_t number = 0;
	if (!take(text, name) || !take(text, "(") || !take_until(text, ')', &digits) ||
	    !wl_read_number(digits, &number))
		return false;
	*value = (uint32_t)number;
	return true;
}

/* The forms are those of LLVM's AMDGPUAsmPrinter::emitInstruction. */
static bool read_scheduling(struct wl_bytes text, struct wl_comment *comment)
{
	*comment = (struct wl_comment){ .rule = "", .reason = "" };
	if (take(&text, "sched_barrier")) {
		comment->kind = WL_SCHED_BARRIER;
		return take_field(&text, "mask", &comment->mask);
	}
	if (take(&text, "sched_group_barrier")) {
		comment->kind = WL_SCHED_GROUP_BARRIER;
		return take_field(&text, "mask", &comment->mask) &&
		       take_field(&text, "size", &comment->size) &&
		       take_field(&text, "SyncID", &comment->sync_id);
	}
	if (take(&text, "iglp_opt")) {
		comment->kind = WL_IGLP_OPT;
		return take_field(&text, "mask", &comment->mask);
	}
	comment->kind = WL_WAVE_BARRIER;
	return take(&text, "wave barrier") && text.size == 0;
}

/* A waiver starts its comment, or follows another comment on the line. Mere mentions do not. */
static bool find_waiver(struct wl_bytes *text)
{
	static const char tag[] = "wavelint:";
	const uint8_t *at = wl_find_text(*text, tag);
	if (!at)
		return false;
	size_t offset = (size_t)(at - text->data);
	struct wl_bytes before = wl_trim((struct wl_bytes){ text->data, offset });
	*text = wl_after(*text, offset);
	return (before.size == 0 || strchr(";/#*", before.data[before.size - 1])) &&
	       take(text, tag) && take(text, "allow") && take(text, "(");
}

size_t wl_read_comment(struct wl_arena *arena, struct wl_bytes text,
		       struct wl_comment comments[WL_MAX_RULES_PER_COMMENT])
{
	text = wl_trim(text);
	while (take(&text, ";"))
		;
	if (read_scheduling(text, &comments[0]))
		return 1;

	struct wl_bytes rules;
	if (!find_waiver(&text) || !take_until(&text, ')', &rules))
		return 0;
	const char *reason = wl_copy_text(arena, text);
	size_t count = 0;
	for (bool more = true; more && count < WL_MAX_RULES_PER_COMMENT;) {
		struct wl_bytes rule = rules;
		more = take_until(&rules, ',', &rule);
		comments[count++] = (struct wl_comment){
			.kind = WL_ALLOW,
			.rule = wl_copy_text(arena, rule),
			.reason = reason,
		};
	}
	return count;
}
