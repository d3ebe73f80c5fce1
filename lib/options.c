#include "lib/options.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "analyzer/load/launch.h"
#include "lib/c_locale.h"
#include "lib/catalog.h"
#include "lib/names.h"

enum {
	MAX_JOBS = 4096,
	MAX_LDS_BYTES = 1 << 20, /* more than any processor has */
};

const struct wl_lint_options wl_default_options = {
	.load.refuse_assembly = true,
	.jobs = 1,
	.severity = WL_WARNING,
	.fail_on = WL_ERROR,
	.threshold = 5,
};

struct wl_check_options wl_check_options_of(const struct wl_lint_options *options)
{
	bool fails_lower = options->fail_on < options->severity;
	return (struct wl_check_options){
		.severity = fails_lower ? (enum wl_severity)options->fail_on : options->severity,
		.disabled = options->disabled.items,
		.disabled_count = options->disabled.count,
	};
}

bool wl_parse_number(const char *name, const char *value, uint64_t least, uint64_t most,
		     uint64_t *number, struct wl_error *error)
{
	char *end = NULL;
	errno = 0;
	*number = strtoull(value, &end, strncmp(value, "0x", 2) == 0 ? 16 : 10);
	if (!isdigit((uint8_t)*value) || *end || errno || *number < least || *number > most)
		return wl_fail(error,
			       "--%s takes a number from %" PRIu64 " to %" PRIu64 ", not '%s'",
			       name, least, most, value);
	return true;
}

void wl_put_choices(struct wl_text *text, const char *const *choices, const char *first_note)
{
	wl_printf(text, "%s%s", choices[0], first_note);
	for (size_t i = 1; choices[i]; i++)
		wl_printf(text, "%s%s", choices[i + 1] ? ", " : " or ", choices[i]);
}

bool wl_parse_choice(const char *name, const char *value, const char *const *choices, size_t *index,
		     struct wl_error *error)
{
	for (*index = 0; choices[*index]; ++*index)
		if (strcmp(choices[*index], value) == 0)
			return true;
	struct wl_text list = { 0 };
	wl_put_choices(&list, choices, "");
	wl_fail(error, "--%s takes %s, not '%s'", name, wl_text_string(&list), value);
	wl_text_free(&list);
	return false;
}

/* One call of wl_lint_set(). Each setter runs under the options' arena, and stores last. */
struct setting {
	struct wl_lint_options *options;
	const char *name, *value;
	size_t argument; /* of the option's row */
};

static void *field_of(const struct setting *setting)
{
	return (char *)setting->options + setting->argument;
}

static char *copy_value(const struct setting *setting)
{
	return wl_arena_printf(&setting->options->arena, "%s", setting->value);
}

/* A list has room up to the next power of two. */
static void append(struct wl_arena *arena, struct wl_strings *list, const char *string)
{
	if (!(list->count & (list->count - 1))) {
		const char **items = WL_NEW(arena, const char *, 2 * list->count + 1);
		for (size_t i = 0; i < list->count; i++)
			items[i] = list->items[i];
		list->items = items;
	}
	list->items[list->count++] = string;
}

static bool parse_flag(const struct setting *setting, bool *flag, struct wl_error *error)
{
	static const char *const values[] = { "true", "false", NULL };
	size_t index = 0;
	if (*setting->value &&
	    !wl_parse_choice(setting->name, setting->value, values, &index, error))
		return false;
	*flag = index == 0;
	return true;
}

static bool set_flag(const struct setting *setting, struct wl_error *error)
{
	return parse_flag(setting, field_of(setting), error);
}

static bool set_assembly(const struct setting *setting, struct wl_error *error)
{
	bool allowed = false;
	if (!parse_flag(setting, &allowed, error))
		return false;
	setting->options->load.refuse_assembly = !allowed;
	return true;
}

static bool set_string(const struct setting *setting, struct wl_error *error)
{
	(void)error;
	*(const char **)field_of(setting) = copy_value(setting);
	return true;
}

static bool add_string(const struct setting *setting, struct wl_error *error)
{
	(void)error;
	append(&setting->options->arena, field_of(setting), copy_value(setting));
	return true;
}

static bool add_symbol(const struct setting *setting, struct wl_error *error)
{
	const char *equals = strchr(setting->value, '=');
	if (!equals || equals == setting->value || !equals[1])
		return wl_fail(error, "--defsym takes NAME=VALUE, not '%s'", setting->value);
	return add_string(setting, error);
}

static bool set_target(const struct setting *setting, struct wl_error *error)
{
	struct wl_target target;
	struct wl_error cause;
	if (!wl_parse_target(setting->value, &target, &cause))
		return wl_fail(error, "--target: %s", cause.message);
	setting->options->target = target;
	setting->options->load.target = &setting->options->target;
	return true;
}

static bool add_only_targets(const struct setting *setting, struct wl_error *error)
{
	struct wl_lint_options *options = setting->options;
	size_t count = options->only_targets.count;
	for (char *rest = copy_value(setting); rest;) {
		struct wl_target target;
		struct wl_error cause;
		if (!wl_parse_target(strsep(&rest, ","), &target, &cause)) {
			options->only_targets.count = count;
			return wl_fail(error, "--only-target: %s", cause.message);
		}
		*WL_APPEND(&options->arena, &options->only_targets) = target;
	}
	return true;
}

static bool set_block(const struct setting *setting, struct wl_error *error)
{
	uint32_t block[3] = { 1, 1, 1 };
	uint64_t work_items = 1;
	char *rest = copy_value(setting);
	for (size_t axis = 0; rest && axis < WL_COUNT_OF(block); axis++) {
		uint64_t size = 0;
		if (!wl_parse_number(setting->name, strsep(&rest, ","), 1, WL_MOST_WORK_ITEMS,
				     &size, error))
			return false;
		block[axis] = (uint32_t)size;
		work_items *= size;
	}
	if (rest || work_items > WL_MOST_WORK_ITEMS)
		return wl_fail(
			error,
			"--block takes X[,Y[,Z]] with at most %d work-items in all, not '%s'",
			WL_MOST_WORK_ITEMS, setting->value);
	memcpy(setting->options->load.launch.block, block, sizeof(block));
	return true;
}

static bool set_lds(const struct setting *setting, struct wl_error *error)
{
	uint64_t bytes = 0;
	if (!wl_parse_number(setting->name, setting->value, 0, MAX_LDS_BYTES, &bytes, error))
		return false;
	setting->options->load.launch.has_lds = true;
	setting->options->load.launch.lds_bytes = (uint32_t)bytes;
	return true;
}

static bool set_jobs(const struct setting *setting, struct wl_error *error)
{
	uint64_t jobs = 0;
	if (!wl_parse_number(setting->name, setting->value, 0, MAX_JOBS, &jobs, error))
		return false;
	setting->options->jobs = (unsigned)jobs;
	return true;
}

static bool set_severity(const struct setting *setting, struct wl_error *error)
{
	size_t index = 0;
	if (!wl_parse_choice(setting->name, setting->value, wl_severity_names, &index, error))
		return false;
	setting->options->severity = (enum wl_severity)index;
	return true;
}

static bool set_fail_on(const struct setting *setting, struct wl_error *error)
{
	static const char *const levels[] = { "note", "warning", "error", "never", NULL };
	size_t index = 0;
	if (!wl_parse_choice(setting->name, setting->value, levels, &index, error))
		return false;
	setting->options->fail_on = (unsigned)index;
	return true;
}

static bool contains(struct wl_strings list, const char *string)
{
	for (size_t i = 0; i < list.count; i++)
		if (strcmp(list.items[i], string) == 0)
			return true;
	return false;
}

static bool disable(const struct setting *setting, struct wl_error *error)
{
	struct wl_strings disabled = setting->options->disabled;
	char *rest = NULL;
	for (char *name = strtok_r(copy_value(setting), ", ", &rest); name;
	     name = strtok_r(NULL, ", ", &rest)) {
		if (!wl_require_rule(name, error))
			return false;
		if (!contains(disabled, name))
			append(&setting->options->arena, &disabled, name);
	}
	setting->options->disabled = disabled;
	return true;
}

static bool set_configuration(const struct setting *setting, struct wl_error *error)
{
	struct wl_configuration configuration;
	if (!wl_load_configuration(&configuration, setting->value, error))
		return false;
	wl_configuration_free(&setting->options->configuration);
	setting->options->configuration = configuration;
	return true;
}

static bool set_waves(const struct setting *setting, struct wl_error *error)
{
	uint64_t waves = 0;
	if (!wl_parse_number(setting->name, setting->value, 1, WL_MAX_SIMD_WAVES, &waves, error))
		return false;
	setting->options->model.waves = (unsigned)waves;
	return true;
}

static bool set_latency(const struct setting *setting, struct wl_error *error)
{
	uint64_t cycles = 0;
	if (!wl_parse_number(setting->name, setting->value, 0, WL_MAX_LATENCY, &cycles, error))
		return false;
	setting->options->model.latency[setting->argument].given = true;
	setting->options->model.latency[setting->argument].cycles = (uint16_t)cycles;
	return true;
}

static bool set_threshold(const struct setting *setting, struct wl_error *error)
{
	const char *value = setting->value;
	char *end = NULL;
	double percent = strtod(value, &end);
	if (strcmp(value, "never") == 0)
		percent = INFINITY;
	else if (end == value || (*end && strcmp(end, "%") != 0) || !(percent >= 0))
		return wl_fail(error,
			       "--threshold takes a percentage from 0 up, or 'never', not '%s'",
			       value);
	setting->options->threshold = percent;
	return true;
}

#define FIELD(name) offsetof(struct wl_lint_options, name)

/* docs/library.md describes each. */
static const struct row {
	const char *name;
	bool (*set)(const struct setting *setting, struct wl_error *error);
	size_t argument;
} rows[] = {
	{ "target", set_target, 0 },
	{ "assembly", set_assembly, 0 },
	{ "assembler", set_string, FIELD(load.assembler) },
	{ "include-dir", add_string, FIELD(load.flags.directories) },
	{ "define", add_string, FIELD(load.flags.macros) },
	{ "defsym", add_symbol, FIELD(load.flags.symbols) },
	{ "kernel", add_string, FIELD(kernels) },
	{ "only-target", add_only_targets, 0 },
	{ "block", set_block, 0 },
	{ "lds", set_lds, 0 },
	{ "jobs", set_jobs, 0 },

	{ "severity", set_severity, 0 },
	{ "disable", disable, 0 },
	{ "fail-on", set_fail_on, 0 },
	{ "advice", set_flag, FIELD(advice) },
	{ "no-waivers", set_flag, FIELD(no_waivers) },
	{ "config", set_configuration, 0 },
	{ "baseline", set_string, FIELD(baseline) },
	{ "record-baseline", set_flag, FIELD(record_baseline) },

	{ "waves", set_waves, 0 },
	{ "vmem-latency", set_latency, WL_VMEM_LATENCY },
	{ "lds-latency", set_latency, WL_LDS_LATENCY },
	{ "smem-latency", set_latency, WL_SMEM_LATENCY },
	{ "barrier-latency", set_latency, WL_BARRIER_LATENCY },
	{ "threshold", set_threshold, 0 },
	{ "trace", set_string, FIELD(trace) },
	{ "by-line", set_flag, FIELD(by_line) },

	{ "format", set_string, FIELD(format) },
	{ "color", set_flag, FIELD(colour) },
	{ "all", set_flag, FIELD(all) },
	{ "annotate", set_flag, FIELD(annotate) },
	{ "diff", set_flag, FIELD(patch) },
	{ "in-place", set_flag, FIELD(in_place) },
};

static bool apply(void *context, struct wl_error *error)
{
	struct setting *setting = context;
	struct wl_suggestion suggestion = { .wrong = setting->name };
	for (const struct row *row = rows; row < rows + WL_COUNT_OF(rows); row++) {
		setting->argument = row->argument;
		if (strcmp(row->name, setting->name) == 0)
			return row->set(setting, error);
		wl_suggest(&suggestion, row->name);
	}
	if (suggestion.best)
		return wl_fail(error, "unknown option '%s'; did you mean '%s'?", setting->name,
			       suggestion.best);
	return wl_fail(error, "unknown option '%s'", setting->name);
}

bool wl_lint_set(struct wl_lint_options *options, const char *name, const char *value)
{
	struct setting setting = { options, name, value ? value : "", 0 };
	locale_t callers = wl_use_c_locale();
	bool done = wl_arena_run(&options->arena, apply, &setting, &options->error);
	uselocale(callers);
	return done;
}

bool wl_lint_set_severity(struct wl_lint_options *options, enum wl_severity severity)
{
	if ((unsigned)severity > WL_ERROR)
		return wl_fail(&options->error, "%d is not a severity", (int)severity);
	options->severity = severity;
	return true;
}

bool wl_lint_set_target(struct wl_lint_options *options, const char *target)
{
	return wl_lint_set(options, "target", target);
}

bool wl_lint_disable(struct wl_lint_options *options, const char *name)
{
	return wl_require_rule(name, &options->error) && wl_lint_set(options, "disable", name);
}

const char *wl_lint_options_error(const struct wl_lint_options *options)
{
	return options->error.message;
}

struct wl_lint_options *wl_lint_options_new(void)
{
	struct wl_lint_options *options = malloc(sizeof(*options));
	if (options)
		*options = wl_default_options;
	return options;
}

void wl_lint_options_free(struct wl_lint_options *options)
{
	if (!options)
		return;
	wl_configuration_free(&options->configuration);
	wl_arena_free(&options->arena);
	free(options);
}
