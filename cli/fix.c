/* wavelint fix */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/client.h"
#include "cli/command.h"

struct fix {
	const struct wl_arguments *arguments;
	bool in_place, diff;
	struct wl_client client; /* its output is open only with --diff */
	struct wl_text result;	 /* else the file is written once it is known to be good */
	struct wl_text files;	 /* of a directory; each ends in a NUL */
	enum wl_exit worst;
};

static bool take(void *context, enum wl_lint_stream stream, const char *data, size_t size)
{
	struct fix *fix = context;
	if (stream == WL_LINT_PATH)
		wl_put_bytes(&fix->files, data, size + 1);
	else if (stream == WL_LINT_OUTPUT && !fix->diff)
		wl_put_bytes(&fix->result, data, size);
	else
		return wl_client_sink(&fix->client, stream, data, size);
	if (fix->result.failed || fix->files.failed)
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

static bool write_result(const struct fix *fix, const char *destination)
{
	bool to_terminal = (!destination || strcmp(destination, "-") == 0) && isatty(STDOUT_FILENO);
	if (to_terminal && memchr(fix->result.data, '\0', fix->result.size)) {
		wl_complain("the result is no text for a terminal; name a file with -o");
		return false;
	}
	wl_protect_sibling(
		fix->arguments, destination,
		(struct wl_bytes){ (const uint8_t *)fix->result.data, fix->result.size });
	return wl_write_file(destination, fix->result.data, fix->result.size);
}

static void note_status(struct fix *fix, enum wl_exit status)
{
	fix->worst = status > fix->worst ? status : fix->worst;
}

/* `destination` is what -o gives for it. */
static void fix_file(struct fix *fix, const struct wl_lint_input *input, const char *destination)
{
	fix->result.size = 0;
	struct wl_lint_report *report = wl_lint_fix(input, fix->arguments->lint, take, fix);
	struct wl_lint_summary summary = *wl_lint_get_summary(report);
	note_status(fix, wl_exit_status_of(&fix->client, report));

	if (fix->result.size && (summary.guarded || !fix->in_place) &&
	    !write_result(fix, fix->in_place ? input->name : destination))
		note_status(fix, WL_EXIT_TROUBLE);
	else if (summary.guarded || summary.unfixed)
		summarise(fix, input->name, &summary);
}

/* What the result for a file may replace, going by how that file starts. */
static unsigned content_of(const char *path)
{
	uint8_t start[64];
	struct stat status;
	FILE *file =
		stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rbe") : NULL;
	if (!file)
		return WL_WRITES_ASSEMBLY;
	size_t size = fread(start, 1, sizeof(start), file);
	fclose(file);
	if (!memchr(start, '\0', size))
		return WL_WRITES_ASSEMBLY;
	/* Text in UTF-16 has zeros too, and unlike a binary has one among its first four bytes. */
	bool is_utf16 = size >= 4 && memchr(start, '\0', 4);
	return WL_WRITES_DATA | (is_utf16 ? WL_WRITES_ASSEMBLY : WL_WRITES_CODE_OBJECT);
}

/* Below the directory that -o names, a file has the place that it has below `directory`. */
static char *destination_of(const struct fix *fix, const char *directory, const char *path)
{
	const char *below = strncmp(path, directory, strlen(directory)) == 0
				    ? path + strlen(directory)
				    : basename(path);
	char *destination = NULL;
	if (asprintf(&destination, "%s/%s", fix->arguments->output, below + strspn(below, "/")) < 0)
		wl_out_of_memory();
	return destination;
}

static void fix_into_directory(struct fix *fix, const char *directory, const char *path)
{
	char *destination = destination_of(fix, directory, path);
	char *parent = wl_copy_string(destination);
	*strrchr(parent, '/') = '\0';
	bool exists = wl_make_directory(parent);
	free(parent);
	if (exists)
		fix_file(fix, &(struct wl_lint_input){ .name = path }, destination);
	else
		note_status(fix, WL_EXIT_TROUBLE);
	free(destination);
}

/* A refusal ends the program, and must not leave half of the results. */
static void protect_destinations(const struct fix *fix, const char *directory)
{
	for (size_t at = 0; at < fix->files.size; at += strlen(fix->files.data + at) + 1) {
		const char *path = fix->files.data + at;
		char *destination = destination_of(fix, directory, path);
		wl_protect_file(fix->arguments, "output", destination, content_of(path));
		free(destination);
	}
}

/* The files are those in which `check` finds code. All are listed before any is written. */
static void fix_directory(struct fix *fix, const char *directory)
{
	fix->files.size = 0;
	note_status(fix,
		    wl_exit_status_of(&fix->client,
				      wl_lint_find(directory, fix->arguments->lint, take, fix)));
	if (!fix->in_place && !fix->diff)
		protect_destinations(fix, directory);
	for (size_t at = 0; at < fix->files.size; at += strlen(fix->files.data + at) + 1) {
		const char *path = fix->files.data + at;
		if (fix->in_place || fix->diff)
			fix_file(fix, &(struct wl_lint_input){ .name = path }, NULL);
		else
			fix_into_directory(fix, directory, path);
	}
}

static bool is_directory(const char *path)
{
	struct stat status;
	return strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static void check_usage(const struct wl_arguments *arguments, bool in_place, bool diff)
{
	if (in_place && (diff || arguments->output))
		wl_usage_error(arguments, "--in-place does not go with %s", diff ? "--diff" : "-o");
	if (!in_place && !diff && arguments->operands.count > 1)
		wl_usage_error(arguments, "several files need --in-place or --diff");
	if (!in_place && !diff && is_directory(arguments->operands.items[0]) &&
	    (!arguments->output || !*arguments->output || strcmp(arguments->output, "-") == 0))
		wl_usage_error(arguments, "a directory needs --in-place, --diff or -o DIRECTORY");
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
	const char *first = arguments->operands.items[0];
	/* The fixed file may take the place of the one that it was made from. */
	if (fix.diff)
		wl_client_open(&fix.client, arguments, WL_WRITES_REPORT);
	else if (arguments->output && !is_directory(first) &&
		 !wl_is_among_inputs(arguments, arguments->output))
		wl_protect_file(arguments, "output", arguments->output, content_of(first));

	for (size_t i = 0; i < arguments->operands.count; i++) {
		if (is_directory(arguments->operands.items[i]))
			fix_directory(&fix, arguments->operands.items[i]);
		else
			fix_file(&fix, &arguments->inputs[i], arguments->output);
	}
	wl_text_free(&fix.result);
	wl_text_free(&fix.files);
	return fix.diff && !wl_output_close(&fix.client.output) ? WL_EXIT_TROUBLE : fix.worst;
}

static const struct wl_option options[] = {
	{ "diff", NULL, "show the change as a unified diff, and change nothing", 0 },
	{ "in-place", NULL, "replace each file that needs a change", 'i' },
	{ "no-waivers", NULL, "fix waived findings too", 0 },
	{ 0 },
};

const struct wl_command wl_fix_command = {
	.name = "fix",
	.operands = "PATH...",
	.min_operands = 1,
	.max_operands = SIZE_MAX,
	.summary = "add the missing guards to assembly or to a code object",
	.details =
		"Inserts or tightens the least guard for each finding at --severity or above, in "
		"assembly, a code object, an offload bundle or a directory of those. The result "
		"goes to standard output unless an option says otherwise; for a directory, -o "
		"names a directory. The exit status is 0 if the result has no findings, 1 if some "
		"were left or --diff showed a change, and 2 if something was not checked.",
	.shared_options = WL_OPTION_OUTPUT | WL_OPTION_TARGET | WL_OPTION_ASSEMBLER |
			  WL_OPTION_SEVERITY | WL_OPTION_DISABLE | WL_OPTION_CONFIG |
			  WL_OPTION_COLOR | WL_OPTION_LAUNCH,
	.options = options,
	.passes_options = true,
	.run = run,
};
