#include "lib/report/pattern_text.h"

#include <inttypes.h>

#include "lib/catalog.h"
#include "lib/names.h"
#include "lib/report/diagnostic.h"

/* Together with the table by rule, that is under 500 lines. */
enum {
	MOST_IN_FULL = 10,
	MOST_IN_BRIEF = 150,
};

static void put_counts(struct wl_text *text, const struct wl_finding_pattern *pattern)
{
	wl_printf(text, "%s, ", wl_risk_names[pattern->example->finding.risk]);
	wl_put_count(text, pattern->spread.findings, "finding");
	wl_put(text, " in ");
	wl_put_count(text, pattern->spread.functions, "function");
}

/* "5 files under lib/: a.co, b.co, c.co and 2 more" */
static void put_files(struct wl_text *text, const struct wl_finding_pattern *pattern,
		      bool with_names)
{
	uint64_t count = pattern->spread.files;
	if (pattern->spread.objects > count) {
		wl_put_count(text, pattern->spread.objects, "code object");
		wl_put(text, " of ");
	}
	wl_put_count(text, count, "file");
	if (count > 1 && pattern->directory_length) {
		struct wl_text directory = { 0 };
		wl_put_bytes(&directory, pattern->files[0], pattern->directory_length);
		wl_put(text, " under ");
		wl_put_safe(text, wl_text_string(&directory));
		wl_text_free_part(&directory, text);
	}
	if (count == 1 || !with_names)
		return; /* the example names one */
	for (size_t n = 0; n < count && n < WL_NAMED_FILES; n++) {
		wl_put(text, n ? ", " : ": ");
		wl_put_safe(text, pattern->files[n] + pattern->directory_length);
	}
	if (count > WL_NAMED_FILES)
		wl_printf(text, " and %" PRIu64 " more", count - WL_NAMED_FILES);
}

static void put_cure(struct wl_text *text, const struct wl_finding_pattern *pattern)
{
	if (!pattern->cure)
		return;
	wl_put_char(text, '\n');
	wl_put_styled(text, WL_GREEN, "  producer: ");
	wl_put_safe(text, pattern->producer ? pattern->producer : "not recorded");
	wl_printf(text, ". %s", pattern->cure);
}

void wl_put_pattern_details(struct wl_text *text, const struct wl_finding_pattern *pattern)
{
	wl_put_char(text, '\n');
	wl_put_styled(text, WL_BOLD, "  pattern: ");
	put_counts(text, pattern);
	wl_put(text, ", in ");
	put_files(text, pattern, true);
	put_cure(text, pattern);
}

static void put_in_full(struct wl_text *text, const struct wl_finding_pattern *pattern)
{
	const struct wl_finding *example = &pattern->example->finding;
	wl_put_headline(text, example->severity, example->rule, example->message);
	wl_put_details(text, example);
	wl_put_pattern_details(text, pattern);
	wl_put(text, "\n\n");
}

static void put_in_brief(struct wl_text *text, const struct wl_finding_pattern *pattern)
{
	const struct wl_finding *example = &pattern->example->finding;
	wl_put_headline(text, example->severity, example->rule, example->message);
	wl_put(text, " (");
	put_counts(text, pattern);
	wl_put(text, ", in ");
	put_files(text, pattern, false);
	wl_put(text, ")\n   ");
	if (example->cause_instruction)
		wl_printf(text, "%s ... ", example->cause_instruction);
	if (example->between) {
		wl_put_safe(text, example->between);
		wl_put(text, " ... ");
	}
	wl_put(text, example->instruction);
	wl_put_needed_fix(text, example);
	wl_put_styled(text, WL_BLUE, "   at ");
	wl_put_finding_place(text, example);
	if (example->source_count) {
		wl_put(text, ", ");
		wl_put_location(text, &example->source[0]);
	}
	put_cure(text, pattern);
	wl_put_char(text, '\n');
}

static uint64_t findings_from(const struct wl_patterns *patterns, size_t first)
{
	uint64_t findings = 0;
	for (size_t n = first; n < patterns->list.count; n++)
		findings += patterns->list.items[n]->spread.findings;
	return findings;
}

void wl_put_patterns(struct wl_text *text, const struct wl_patterns *patterns)
{
	size_t count = patterns->list.count;
	wl_style(text, WL_BOLD);
	wl_put_count(text, findings_from(patterns, 0), "finding");
	wl_put(text, " in ");
	wl_put_count(text, count, "pattern");
	wl_style(text, WL_PLAIN);
	wl_put(text,
	       ", worst first, each with its tightest example (--all shows every finding)\n\n");

	size_t shown = 0;
	for (; shown < count && shown < MOST_IN_FULL; shown++)
		put_in_full(text, patterns->list.items[shown]);
	for (; shown < count && shown < MOST_IN_FULL + MOST_IN_BRIEF; shown++)
		put_in_brief(text, patterns->list.items[shown]);
	if (shown < count) {
		wl_put_styled(text, WL_BOLD, "left out: ");
		wl_put_count(text, count - shown, "milder pattern");
		wl_put(text, " with ");
		wl_put_count(text, findings_from(patterns, shown), "finding");
		wl_put(text, " (--format json lists every pattern)\n");
	}
	if (shown > MOST_IN_FULL)
		wl_put_char(text, '\n');
}
