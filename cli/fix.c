/* wavelint fix */
#include "cli/client.h"
#include "cli/command.h"

struct fix {
	const struct wl_arguments *arguments;
	bool in_place, diff;
	struct wl_client client; /* its output is open only with --diff */
	struct wl_text result;	 /* else the file is written once it is known to be good */
};

static bool take(void *context, enum wl_lint_stream stream, const char *data, size_t size)
{
	struct fix *fix = context;
	if (stream != WL_LINT_OUTPUT || fix->diff)
		return wl_client_sink(&fix->client, stream, data, size);
	wl_put_bytes(&fix->result, data, size);
	if (fix->result.failed)
		wl_out_of_memory();
	return true;
}

static void summarise(const struct fix *fix, const char *path,
		      const struct wl_lint_summary *summary)
{
	struct wl_text line = { 0 };
	wl_put(&line, fix->diff ? "would guard " : "guarded ");
	wl_put_count(&line, summary->guarded, "instruction");
	if (summary->unfixed) {
		wl_put(&line, "; left ");
		wl_put_count(&line, summary->unfixed, "finding");
	}
	wl_complain("%s: %s", path, wl_text_string(&line));
	wl_text_free(&line);
}

static enum wl_exit fix_file(struct fix *fix, const struct wl_lint_input *input)
{
	fix->result.size = 0;
	struct wl_lint_report *report = wl_lint_fix(input, fix->arguments->lint, take, fix);
	struct wl_lint_summary summary = *wl_lint_get_summary(report);
	enum wl_exit status = wl_exit_status_of(&fix->client, report);

	const char *destination = fix->in_place ? input->name : fix->arguments->output;
	if (fix->result.size && (summary.guarded || !fix->in_place) &&
	    !wl_write_file(destination, fix->result.data, fix->result.size))
		return WL_EXIT_TROUBLE;
	if (summary.guarded || summary.unfixed)
		summarise(fix, input->name, &summary);
	return status;
}

static void check_usage(const struct wl_arguments *arguments, bool in_place, bool diff)
{
	if (in_place && (diff || arguments->output))
		wl_usage_error(arguments, "--in-place does not go with %s", diff ? "--diff" : "-o");
	if (!in_place && !diff && arguments->operands.count > 1)
		wl_usage_error(arguments, "several files need --in-place or --diff");
	for (size_t i = 0; in_place && i < arguments->operands.count; i++)
		if (strcmp(arguments->operands.items[i], "-") == 0)
			wl_usage_error(arguments, "--in-place cannot replace standard input");
}

static enum wl_exit run(const struct wl_arguments *arguments)
{
	struct fix fix = {
		.arguments = arguments,
		.in_place = wl_option_given(arguments, "in-place"),
		.diff = wl_option_given(arguments, "diff"),
	};
	check_usage(arguments, fix.in_place, fix.diff);
	wl_pass_configuration(arguments);
	/* The fixed file may take the place of the one that it was made from. */
	if (fix.diff)
		wl_client_open(&fix.client, arguments, WL_WRITES_REPORT);
	else if (arguments->output && !wl_is_among_inputs(arguments, arguments->output))
		wl_protect_file(arguments, "output", arguments->output, WL_WRITES_ASSEMBLY);

	enum wl_exit worst = WL_EXIT_CLEAN;
	for (size_t i = 0; i < arguments->operands.count; i++) {
		enum wl_exit status = fix_file(&fix, &arguments->inputs[i]);
		worst = status > worst ? status : worst;
	}
	wl_text_free(&fix.result);
	return fix.diff && !wl_output_close(&fix.client.output) ? WL_EXIT_TROUBLE : worst;
}

static const struct wl_option options[] = {
	{ "diff", NULL, "show the change as a unified diff, and change nothing", 0 },
	{ "in-place", NULL, "replace each file that needs a change", 'i' },
	{ "no-waivers", NULL, "fix waived findings too", 0 },
	{ 0 },
};

const struct wl_command wl_fix_command = {
	.name = "fix",
	.operands = "FILE.s...",
	.min_operands = 1,
	.max_operands = SIZE_MAX,
	.summary = "add the missing guards to an assembly file",
	.details =
		"Inserts or tightens the least guard for each finding at --severity or above, "
		"and keeps the rest of the file as it is. The result goes to standard output "
		"unless an option says otherwise. The exit status is 0 if it has no findings, 1 "
		"if some were left or --diff showed a change, and 2 if something was not checked.",
	.shared_options = WL_OPTION_OUTPUT | WL_OPTION_TARGET | WL_OPTION_ASSEMBLER |
			  WL_OPTION_SEVERITY | WL_OPTION_DISABLE | WL_OPTION_CONFIG |
			  WL_OPTION_COLOR,
	.options = options,
	.passes_options = true,
	.run = run,
};
