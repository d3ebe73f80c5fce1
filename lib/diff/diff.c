/* wl_lint_diff(): pairs the kernels of two builds, and says what changed. */
#include <stdlib.h>

#include "lib/baseline.h"
#include "lib/diff/changes.h"

struct diff {
	struct wl_request *request;
	const struct wl_lint_options *options;
	struct wl_side before, after;
	struct wl_diff_totals totals;
	struct wl_json *json; /* null for text */
};

static int compare_identities(const struct wl_version *a, const struct wl_version *b,
			      bool by_name_alone)
{
	int order = strcmp(a->name, b->name);
	return order || by_name_alone ? order : strcmp(a->processor->name, b->processor->name);
}

/* Functions of one name, as several objects may have, pair up in the order of the input. */
static int compare_versions(const void *left, const void *right)
{
	const struct wl_version *a = left;
	const struct wl_version *b = right;
	int order = compare_identities(a, b, false);
	return order ? order : (a->order > b->order) - (a->order < b->order);
}

/* The old version is the baseline of the new. Returns whether nothing is new and nothing gone. */
static bool match_findings(struct wl_version *before, struct wl_version *after,
			   struct wl_text *report)
{
	struct wl_baseline baseline = { 0 };
	for (size_t i = 0; i < before->finding_count; i++)
		wl_baseline_add(&baseline, before->findings[i].full);
	wl_baseline_match(&baseline, after->findings, after->finding_count);
	bool same = true;
	for (size_t i = 0; i < after->finding_count; i++)
		same &= after->findings[i].is_known;
	for (size_t i = 0; i < before->finding_count; i++) {
		before->findings[i].is_known =
			!wl_baseline_is_gone(&baseline, before->findings[i].full);
		same &= before->findings[i].is_known;
	}
	wl_baseline_free(&baseline, report);
	return same;
}

static void report(struct diff *diff, struct wl_change *change)
{
	const struct wl_version *after = change->after;
	for (size_t i = 0; after && i < after->finding_count; i++)
		change->fails |=
			!after->findings[i].is_known &&
			after->findings[i].full->finding.severity >= diff->options->fail_on;
	diff->totals.failing += change->fails;
	diff->totals.added += !change->before;
	diff->totals.removed += !after;
	diff->totals.changed += change->before && after;
	if (diff->json)
		wl_json_change(diff->json, change);
	else
		wl_put_change(&diff->request->text, change);
}

static void compare_pair(struct diff *diff, struct wl_version *before, struct wl_version *after)
{
	struct wl_change change = { .before = before, .after = after };
	bool same_findings = match_findings(before, after, &diff->request->text);
	if (!wl_compare_cycles(before->scopes, after->scopes, diff->options->threshold,
			       &change.cycles))
		diff->request->text.failed = true;
	change.fails = change.cycles.fails;
	if (same_findings && !change.cycles.count &&
	    memcmp(before->figures, after->figures, sizeof(after->figures)) == 0)
		diff->totals.unchanged++;
	else
		report(diff, &change);
	free(change.cycles.items);
}

/* Returns whether all of it is for one processor. */
static bool sort_side(struct wl_side *side)
{
	bool uniform = true;
	for (size_t i = 1; i < side->versions.count; i++)
		uniform &= side->versions.items[i].processor == side->versions.items[0].processor;
	if (side->versions.count)
		qsort(side->versions.items, side->versions.count, sizeof(*side->versions.items),
		      compare_versions);
	return uniform;
}

static void compare_sides(struct diff *diff)
{
	/* The other side's functions are not thereby added or removed. */
	if (diff->before.is_unread || diff->after.is_unread || wl_request_failed(diff->request))
		return;

	bool by_name_alone = sort_side(&diff->before);
	by_name_alone &= sort_side(&diff->after);
	struct wl_version *before = diff->before.versions.items;
	struct wl_version *after = diff->after.versions.items;
	for (size_t i = 0, j = 0;
	     i < diff->before.versions.count || j < diff->after.versions.count;) {
		int order = j == diff->after.versions.count ? -1 : 1;
		if (i < diff->before.versions.count && j < diff->after.versions.count)
			order = compare_identities(&before[i], &after[j], by_name_alone);
		if (order < 0)
			report(diff, &(struct wl_change){ .before = &before[i++] });
		else if (order > 0)
			report(diff, &(struct wl_change){ .after = &after[j++] });
		else
			compare_pair(diff, &before[i++], &after[j++]);
	}
}

static void write_json(struct diff *diff)
{
	struct wl_json json = wl_start_json(diff->request, 2);
	diff->json = &json;
	wl_read_sides(diff->request, &diff->before, &diff->after);
	wl_json_array(&json, "functions");
	compare_sides(diff);
	wl_json_end(&json);
	wl_put_json_problems(diff->request, &json);
	wl_json_diff_totals(&json, &diff->totals);
	wl_json_end(&json);
	diff->json = NULL;
}

static void write_text(struct diff *diff)
{
	bool complete = wl_read_sides(diff->request, &diff->before, &diff->after);
	compare_sides(diff);
	wl_put_diff_totals(&diff->request->text, &diff->totals);
	wl_put(&diff->request->text, complete ? "\n" : "; not everything could be compared\n");
}

static void run(struct wl_request *request)
{
	static const char *const format_names[] = { "text", "json", NULL };
	static void (*const writers[])(struct diff *) = { write_text, write_json };
	size_t format = 0;
	if (!wl_choose_format(request, format_names, &format))
		return;
	struct diff diff = { .request = request, .options = request->options };
	writers[format](&diff);
	request->report->fails = diff.totals.failing;
	wl_arena_free(&diff.before.arena);
	wl_arena_free(&diff.after.arena);
}

struct wl_lint_report *wl_lint_diff(const struct wl_lint_input *before,
				    const struct wl_lint_input *after,
				    const struct wl_lint_options *options, wl_lint_sink *sink,
				    void *context)
{
	const struct wl_lint_input inputs[] = { *before, *after };
	return wl_serve(run, inputs, WL_COUNT_OF(inputs), options, sink, context);
}
