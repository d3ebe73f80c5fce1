/* wavelint diff: pairs the kernels of two builds, and says what changed. */
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "cli/command.h"
#include "lib/diff/versions.h"
#include "lib/report/format.h"
#include "lib/timing.h"
#include "sched/advice/advice.h"

enum {
	DEFAULT_THRESHOLD = 5 /* per cent */
};

struct diff {
	struct wl_diff_settings settings;
	struct wl_side before, after;
	struct wl_diff_totals totals;
	struct wl_output output;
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

static int compare_fingerprints(const void *left, const void *right)
{
	const struct wl_kept_finding *a = left;
	const struct wl_kept_finding *b = right;
	int order = strcmp(a->fingerprint, b->fingerprint);
	return order ? order : (int)a->severity - (int)b->severity;
}

static int compare_addresses(const void *left, const void *right)
{
	const struct wl_kept_finding *a = left;
	const struct wl_kept_finding *b = right;
	return a->address != b->address ? (a->address > b->address) - (a->address < b->address)
					: strcmp(a->rule, b->rule);
}

static void sort_findings(struct wl_version *version, int (*compare)(const void *, const void *))
{
	qsort(version->findings, version->finding_count, sizeof(*version->findings), compare);
}

/* Returns whether every finding is on both sides. */
static bool match_findings(struct wl_version *before, struct wl_version *after)
{
	sort_findings(before, compare_fingerprints);
	sort_findings(after, compare_fingerprints);
	size_t matches = 0;
	for (size_t i = 0, j = 0; i < before->finding_count && j < after->finding_count;) {
		int order = compare_fingerprints(&before->findings[i], &after->findings[j]);
		if (!order) {
			before->findings[i].matched = after->findings[j].matched = true;
			matches++;
		}
		i += order <= 0;
		j += order >= 0;
	}
	sort_findings(before, compare_addresses);
	sort_findings(after, compare_addresses);
	return matches == before->finding_count && matches == after->finding_count;
}

static bool have_same_loops(const struct wl_version *a, const struct wl_version *b)
{
	if (a->scope_count != b->scope_count)
		return false;
	for (size_t i = 0; i < a->scope_count; i++)
		if (a->scopes[i].depth != b->scopes[i].depth)
			return false;
	return true;
}

static double growth(uint64_t before, uint64_t after)
{
	return 100 * ((double)after - (double)before) / (double)MAX(1, before);
}

/*
 * More waves make each one slower and the SIMD no slower, so the cycles are divided among them.
 * A lone wave's time counts too, for grids that do not fill the GPU, unless it bought occupancy.
 */
static void compare_cycles(const struct diff *diff, struct wl_change *change)
{
	const struct wl_version *before = change->before;
	const struct wl_version *after = change->after;
	change->same_loops = have_same_loops(before, after);
	size_t count = change->same_loops ? after->scope_count
					  : MIN(1, MIN(before->scope_count, after->scope_count));
	change->cycles = wl_allocate(count, sizeof(*change->cycles));
	for (size_t i = 0; i < count; i++) {
		const struct wl_timed_scope *was = &before->scopes[i];
		const struct wl_timed_scope *is = &after->scopes[i];
		if (was->cycles == is->cycles && was->cycles_alone == is->cycles_alone &&
		    before->waves == after->waves)
			continue;
		struct wl_cycle_change *cycles = &change->cycles[change->cycle_count++];
		*cycles = (struct wl_cycle_change){
			.before = was,
			.after = is,
			.percent = growth(was->cycles * after->waves, is->cycles * before->waves),
			.percent_alone = growth(was->cycles_alone, is->cycles_alone),
		};
		cycles->fails = cycles->percent > diff->settings.threshold ||
				(cycles->percent_alone > diff->settings.threshold &&
				 after->waves <= before->waves);
		change->fails |= cycles->fails;
	}
}

static void report(struct diff *diff, struct wl_change *change)
{
	const struct wl_version *after = change->after;
	for (size_t i = 0; after && i < after->finding_count; i++)
		change->fails |= !after->findings[i].matched &&
				 after->findings[i].severity >= diff->settings.fail_on;
	diff->totals.failing += change->fails;
	diff->totals.added += !change->before;
	diff->totals.removed += !after;
	diff->totals.changed += change->before && after;
	if (diff->json)
		wl_json_change(diff->json, change);
	else
		wl_put_change(&diff->output.text, change);
}

static void compare_pair(struct diff *diff, struct wl_version *before, struct wl_version *after)
{
	struct wl_change change = { .before = before, .after = after };
	bool same_findings = match_findings(before, after);
	compare_cycles(diff, &change);
	if (same_findings && change.same_loops && !change.cycle_count &&
	    memcmp(before->figures, after->figures, sizeof(after->figures)) == 0)
		diff->totals.unchanged++;
	else
		report(diff, &change);
	free(change.cycles);
}

/* Returns whether all of it is for one processor. */
static bool sort_side(struct wl_side *side)
{
	bool uniform = true;
	for (size_t i = 1; i < side->count; i++)
		uniform &= side->versions[i].processor == side->versions[0].processor;
	if (side->count)
		qsort(side->versions, side->count, sizeof(*side->versions), compare_versions);
	return uniform;
}

static void compare_sides(struct diff *diff)
{
	/* The other side's functions are not thereby added or removed. */
	if (diff->before.is_unread || diff->after.is_unread)
		return;

	bool by_name_alone = sort_side(&diff->before);
	by_name_alone &= sort_side(&diff->after);
	struct wl_version *before = diff->before.versions;
	struct wl_version *after = diff->after.versions;
	for (size_t i = 0, j = 0; i < diff->before.count || j < diff->after.count;) {
		int order = j == diff->after.count ? -1 : 1;
		if (i < diff->before.count && j < diff->after.count)
			order = compare_identities(&before[i], &after[j], by_name_alone);
		if (order < 0)
			report(diff, &(struct wl_change){ .before = &before[i++] });
		else if (order > 0)
			report(diff, &(struct wl_change){ .after = &after[j++] });
		else
			compare_pair(diff, &before[i++], &after[j++]);
	}
}

static double threshold_of(const struct wl_arguments *arguments)
{
	const char *given = wl_option_value(arguments, "threshold");
	if (!given)
		return DEFAULT_THRESHOLD;
	if (strcmp(given, "never") == 0)
		return INFINITY;
	char *end = NULL;
	double percent = strtod(given, &end);
	if (end == given || (*end && strcmp(end, "%") != 0) || !(percent >= 0))
		wl_usage_error(arguments,
			       "--threshold takes a percentage from 0 up, or 'never', not '%s'",
			       given);
	return percent;
}

static void read_settings(const struct wl_arguments *arguments, struct wl_diff_settings *settings)
{
	*settings = (struct wl_diff_settings){
		.arguments = arguments,
		.check = arguments->check,
		.model = wl_model_options(arguments),
		.threshold = threshold_of(arguments),
	};
	settings->check.more_rules = wl_add_advice;
	settings->fail_on = wl_read_fail_on(arguments, &settings->check);
	wl_load_configuration(&settings->configuration, wl_option_value(arguments, "config"));
}

static enum wl_exit run(const struct wl_arguments *arguments)
{
	struct diff diff = { 0 };
	read_settings(arguments, &diff.settings);
	if (!wl_open_report(arguments, &diff.output))
		wl_give_up();

	struct wl_json json = { 0 };
	if (wl_format_is(arguments, "json")) {
		json = wl_json_start_report(&diff.output.text, 2);
		diff.json = &json;
	}
	struct wl_text problem_text = { 0 };
	struct wl_json problems = wl_json_defer(&json, &problem_text);
	bool complete = wl_read_sides(&diff.before, &diff.after, &diff.settings, &problems);

	if (diff.json) {
		wl_json_array(&json, "functions");
		compare_sides(&diff);
		wl_json_end(&json);
		wl_json_resume(&json, "problems", &problems);
		wl_json_diff_totals(&json, &diff.totals);
		wl_json_end(&json);
	} else {
		compare_sides(&diff);
		wl_put_diff_totals(&diff.output.text, &diff.totals);
		wl_put(&diff.output.text, complete ? "\n" : "; not everything could be compared\n");
		wl_text_free(&problem_text);
	}
	complete &= wl_output_close(&diff.output);
	wl_free_side(&diff.before);
	wl_free_side(&diff.after);
	wl_configuration_free(&diff.settings.configuration);
	if (!complete)
		return WL_EXIT_TROUBLE;
	return diff.totals.failing ? WL_EXIT_FINDINGS : WL_EXIT_CLEAN;
}

static const struct wl_option options[] = {
	{ "threshold", "PERCENT",
	  "fail if a loop or function gets slower by more (default: 5); or never", 0 },
	{ "fail-on", "LEVEL",
	  "the lowest severity of a new finding that fails: error (the default), warning, note or "
	  "never",
	  0 },
	WL_MODEL_OPTIONS,
	{ 0 },
};

const struct wl_command wl_diff_command = {
	.name = "diff",
	.operands = "OLD NEW",
	.min_operands = 2,
	.max_operands = 2,
	.summary = "compare two builds: findings, registers, occupancy and cycles",
	.details =
		"OLD and NEW are anything that `check` reads. Kernels are paired by name and "
		"processor. Speed is compared as cycles divided by the waves that share a SIMD, so "
		"a loss of occupancy counts as far as it costs time, and as a lone wave's cycles. "
		"The exit status is 1 if a kernel has a new finding at --fail-on or above, or is "
		"slower by more than --threshold.",
	.shared_options =
		WL_SWEEP_OPTIONS | WL_OPTION_SEVERITY | WL_OPTION_DISABLE | WL_OPTION_CONFIG,
	.formats = (const char *const[]){ "text", "json", NULL },
	.options = options,
	.run = run,
};
