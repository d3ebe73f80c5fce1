#include "cli/run_report.h"

#include <stdlib.h>
#include <unistd.h>

#include "analyzer/load/triton.h"
#include "cli/command.h"
#include "lib/names.h"
#include "lib/options.h"

struct loaded {
	const struct wl_load *load;
	struct wl_store *original, *mended; /* either may be null */
};

struct loads {
	struct wl_store *log;
	struct loaded *items;
	size_t count;
	size_t started, unknown_runtimes;
	bool has_gaps, has_mended;
};

static struct loads read_loads(const struct wl_spool *spool, size_t failures)
{
	struct loads loads = { .log = wl_spool_read_log(spool) };
	size_t lines = loads.log ? loads.log->bytes.size / sizeof(struct wl_load) : 0;
	loads.items = wl_allocate(lines + 1, sizeof(*loads.items));
	for (size_t i = 0; i < lines; i++) {
		const struct wl_load *load = (const struct wl_load *)loads.log->bytes.data + i;
		loads.started += load->event == WL_HOOK_STARTED;
		loads.unknown_runtimes += load->event == WL_HOOK_UNKNOWN_RUNTIME;
		if (load->event != WL_HOOK_CODE_OBJECT)
			continue;
		struct wl_store *mended = wl_spool_get(spool, load, WL_MENDED);
		loads.items[loads.count++] =
			(struct loaded){ load, wl_spool_get(spool, load, WL_ORIGINAL), mended };
		loads.has_mended |= mended != NULL;
	}
	loads.has_gaps = failures || loads.unknown_runtimes || !loads.log;
	return loads;
}

static void free_loads(struct loads *loads)
{
	for (size_t i = 0; i < loads->count; i++) {
		wl_store_release(loads->items[i].original);
		wl_store_release(loads->items[i].mended);
	}
	free(loads->items);
	wl_store_release(loads->log);
}

static const char *path_in(struct wl_text *path, const char *directory, const char *stem,
			   const char *suffix)
{
	path->size = 0;
	wl_printf(path, "%s/%s%s", directory, stem, suffix);
	const char *string = wl_text_string(path);
	if (path->failed)
		wl_out_of_memory();
	return string;
}

/* Named by its digest, it replaces nothing but itself. Triton's JSON goes with it. */
static void save(const struct loaded *loaded, const char *directory)
{
	const struct wl_load *load = loaded->load;
	struct wl_text path = { 0 };
	struct wl_text origin = { 0 };
	wl_put_safe(&origin, load->origin);
	wl_put_char(&origin, '\n');
	wl_write_file(path_in(&path, directory, load->digest, ".hsaco"),
		      loaded->original->bytes.data, loaded->original->bytes.size);
	wl_write_file(path_in(&path, directory, load->digest, ".origin"), origin.data, origin.size);

	struct stat status;
	struct wl_error error;
	char *json_path = wl_triton_json_path(load->origin);
	struct wl_store *json = json_path ? wl_store_load(json_path, &status, &error) : NULL;
	if (json)
		wl_write_file(path_in(&path, directory, load->digest, ".json"), json->bytes.data,
			      json->bytes.size);
	wl_store_release(json);
	free(json_path);
	wl_text_free(&origin);
	wl_text_free(&path);
}

/* Free the result. A gap is an input with no code, so that no format calls the report complete. */
static struct wl_lint_input *inputs_of(const struct loads *loads, bool as_loaded, size_t *count)
{
	struct wl_lint_input *inputs = wl_allocate(loads->count + 1, sizeof(*inputs));
	for (size_t i = 0; i < loads->count; i++) {
		const struct loaded *loaded = &loads->items[i];
		const struct wl_store *store =
			as_loaded && loaded->mended ? loaded->mended : loaded->original;
		inputs[i] = (struct wl_lint_input){ .name = loaded->load->origin, .data = "" };
		if (store) {
			inputs[i].data = store->bytes.data;
			inputs[i].size = store->bytes.size;
		}
	}
	const char *gap = loads->has_gaps ? "<loads that were missed>" : "<nothing was loaded>";
	inputs[loads->count] = (struct wl_lint_input){ gap, "", 0 };
	*count = loads->count + (loads->has_gaps || !loads->count);
	return inputs;
}

static enum wl_exit check(const struct wl_arguments *arguments, const struct loads *loads)
{
	struct wl_arguments as_check = *arguments;
	as_check.inputs = inputs_of(loads, false, &as_check.operands.count);
	as_check.operands.items = wl_allocate(as_check.operands.count + 1, sizeof(char *));
	for (size_t i = 0; i < as_check.operands.count; i++)
		as_check.operands.items[i] = as_check.inputs[i].name;
	if (!arguments->output)
		dup2(STDERR_FILENO, STDOUT_FILENO); /* standard output is the command's */
	enum wl_exit status = wl_check_command.run(&as_check);
	free(as_check.operands.items);
	free(as_check.inputs);
	return status;
}

/* The status of `check` does not tell once something is unchecked, or copies were loaded. */
static bool loaded_code_fails(const struct wl_arguments *arguments, const struct loads *loads)
{
	size_t count = 0;
	struct wl_lint_input *inputs = inputs_of(loads, true, &count);
	struct wl_lint_report *report = wl_lint_check(inputs, count, arguments->lint, NULL, NULL);
	const struct wl_lint_summary *summary = wl_lint_get_summary(report);
	const uint64_t found[] = { summary->notes, summary->warnings, summary->errors };
	bool fails = false;
	for (size_t i = arguments->lint->fail_on; i <= WL_ERROR; i++)
		fails |= found[i] > 0;
	wl_lint_report_free(report);
	free(inputs);
	return fails && !wl_option_given(arguments, "write-baseline");
}

static void explain(const struct wl_spool *spool, const struct loads *loads, size_t failures)
{
	for (size_t i = 0; i < loads->count; i++) {
		struct wl_store *remarks = wl_spool_get(spool, loads->items[i].load, WL_REMARKS);
		if (remarks)
			fwrite(remarks->bytes.data, 1, remarks->bytes.size, stderr);
		wl_store_release(remarks);
	}
	if (failures)
		wl_complain("%zu load%s could not be recorded or mended, and went ahead unchanged",
			    failures, failures == 1 ? "" : "s");
	if (loads->unknown_runtimes)
		wl_complain(
			"this version of ROCm's runtime is unknown, so its loads were not seen");
	else if (!loads->count && !loads->has_gaps)
		wl_complain("nothing was checked: %s",
			    loads->started ? "the command loaded no code object"
					   : "the command did not start ROCm's runtime, or did so "
					     "with another environment or as another user");
}

bool wl_report_loads(const struct wl_arguments *arguments, const struct wl_spool *spool,
		     size_t failures)
{
	struct loads loads = read_loads(spool, failures);
	const char *directory = wl_option_value(arguments, "save");
	for (size_t i = 0; directory && i < loads.count; i++)
		if (loads.items[i].original)
			save(&loads.items[i], directory);

	/* If nothing was loaded, a person needs only the explanation, but a tool its report. */
	bool has_report = loads.count || loads.has_gaps || arguments->output ||
			  !wl_format_is(arguments, "text");
	enum wl_exit status = has_report ? check(arguments, &loads) : WL_EXIT_CLEAN;
	explain(spool, &loads, failures);
	bool is_unsure = status == WL_EXIT_TROUBLE || loads.has_mended;
	bool fails = is_unsure ? loaded_code_fails(arguments, &loads) : status == WL_EXIT_FINDINGS;
	free_loads(&loads);
	return fails;
}
