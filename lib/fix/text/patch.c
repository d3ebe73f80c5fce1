/* A unified diff. Each line knows where it came from, so there is nothing to search for. */
#include <inttypes.h>
#include <sys/param.h>

#include "lib/fix/text/lines.h"
#include "lib/names.h"

enum {
	CONTEXT_LINES = 3
};

/* A line number in each listing. */
struct place {
	uint32_t was, now;
};

struct diff {
	struct wl_text *text;
	const struct wl_lines *was, *now;
};

static bool is_kept(const struct diff *diff, uint32_t now)
{
	const struct wl_line *line = &diff->now->lines[now];
	return !line->added && line->text == diff->was->lines[line->origin].text;
}

/* The end of the run of unchanged lines that starts at `at`, which may be empty. */
static struct place skip_same(const struct diff *diff, struct place at)
{
	while (at.now <= diff->now->count && is_kept(diff, at.now) &&
	       diff->now->lines[at.now].origin == at.was) {
		at.was++;
		at.now++;
	}
	return at;
}

static struct place skip_changed(const struct diff *diff, struct place at)
{
	while (at.now <= diff->now->count && !is_kept(diff, at.now))
		at.now++;
	at.was =
		at.now <= diff->now->count ? diff->now->lines[at.now].origin : diff->was->count + 1;
	return at;
}

static bool is_end(const struct diff *diff, struct place at)
{
	return at.was > diff->was->count && at.now > diff->now->count;
}

static void put_lines(struct wl_text *text, char mark, const struct wl_lines *listing,
		      uint32_t first, uint32_t end)
{
	for (uint32_t number = first; number < end; number++) {
		const struct wl_line *line = &listing->lines[number];
		if (mark != ' ')
			wl_style(text, mark == '+' ? WL_GREEN : WL_RED);
		wl_put_char(text, mark);
		wl_put_bytes(text, line->text, line->size);
		if (mark != ' ')
			wl_style(text, WL_PLAIN);
		if (line->text[line->size - 1] != '\n')
			wl_put(text, "\n\\ No newline at end of file\n");
	}
}

/* Writes the hunk whose first change is at `change`, and returns where its last change ends. */
static struct place put_hunk(const struct diff *diff, struct place change)
{
	struct place last;
	struct place next = change;
	do {
		last = skip_changed(diff, next);
		next = skip_same(diff, last);
	} while (!is_end(diff, next) && next.was - last.was <= 2 * CONTEXT_LINES);

	uint32_t before = MIN(change.was - 1, CONTEXT_LINES);
	uint32_t after = MIN(next.was - last.was, CONTEXT_LINES);
	wl_printf(diff->text, "@@ -%" PRIu32 ",%" PRIu32 " +%" PRIu32 ",%" PRIu32 " @@\n",
		  change.was - before, before + last.was - change.was + after, change.now - before,
		  before + last.now - change.now + after);

	for (uint32_t same = change.was - before; change.was != next.was || change.now != next.now;
	     change = skip_same(diff, change)) {
		struct place end = skip_changed(diff, change);
		put_lines(diff->text, ' ', diff->was, same, change.was);
		put_lines(diff->text, '-', diff->was, change.was, end.was);
		put_lines(diff->text, '+', diff->now, change.now, end.now);
		same = end.was;
		change = end;
	}
	put_lines(diff->text, ' ', diff->was, last.was, last.was + after);
	return last;
}

static void put_header(struct wl_text *text, const char *mark, const char *path)
{
	wl_put(text, mark);
	wl_put_printable(text, path, "\\x0a");
	/* A tab tells patch where a name with spaces ends. */
	wl_put(text, strchr(path, ' ') ? "\t\n" : "\n");
}

void wl_put_diff(struct wl_text *text, const char *path, const struct wl_lines *original,
		 const struct wl_lines *edited)
{
	struct diff diff = { text, original, edited };
	struct place at = skip_same(&diff, (struct place){ 1, 1 });
	if (is_end(&diff, at))
		return;
	put_header(text, "--- ", path);
	put_header(text, "+++ ", path);
	while (!is_end(&diff, at))
		at = skip_same(&diff, put_hunk(&diff, at));
}
