/* wl_lint_fix(): reads the input, has it repaired, and writes the result or the change. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "analyzer/load/limits.h"
#include "lib/fix/rounds.h"
#include "lib/request.h"

enum {
	READ_SIZE = 64 << 10
};

struct fix {
	struct wl_request *request;
	struct wl_text input;
	struct wl_repair repair;
};

static bool check_is_text(const void *data, size_t size, size_t total, struct wl_error *error)
{
	if (memchr(data, '\0', size))
		return wl_fail(error, "fix needs assembly text, and this is binary or UTF-16; "
				      "a compiler writes assembly with -S");
	return total <= WL_MAX_ASSEMBLY_BYTES ||
	       wl_fail(error, "assembly text is limited to %d MiB",
		       (int)(WL_MAX_ASSEMBLY_BYTES >> 20));
}

static bool read_to_end(int file, struct wl_text *text, struct wl_error *error)
{
	for (;;) {
		char *room = wl_text_room(text, READ_SIZE);
		if (!room)
			return wl_fail(error, "out of memory");
		ssize_t size = read(file, room, READ_SIZE);
		if (size < 0 && errno == EINTR)
			continue;
		if (size <= 0)
			return !size || wl_fail(error, "%s", strerror(errno));
		text->size += (size_t)size;
		if (!check_is_text(room, (size_t)size, text->size, error))
			return false;
	}
}

static bool read_file(const char *path, struct wl_text *text, struct wl_error *error)
{
	if (strcmp(path, "-") == 0)
		return read_to_end(STDIN_FILENO, text, error);
	int file = open(path, O_RDONLY | O_CLOEXEC);
	if (file < 0)
		return wl_fail(error, "%s", strerror(errno));
	bool done = read_to_end(file, text, error);
	close(file);
	return done;
}

static bool read_input(struct fix *fix, struct wl_bytes *bytes, struct wl_error *error)
{
	const struct wl_lint_input *input = fix->request->inputs;
	*bytes = (struct wl_bytes){ input->data, input->size };
	if (input->data)
		return check_is_text(input->data, input->size, input->size, error);
	bool done = read_file(fix->repair.path, &fix->input, error);
	*bytes = (struct wl_bytes){ (const uint8_t *)fix->input.data, fix->input.size };
	return done;
}

static void write_result(struct wl_request *request, const struct wl_repair *repair)
{
	bool patch = request->options->patch;
	if (patch)
		wl_put_diff(&request->text, repair->path, &repair->original, &repair->result);
	else
		wl_put_lines(&request->text, &repair->result);
	request->report->summary.guarded = repair->guarded;
	request->report->summary.unfixed = repair->left;
	request->report->fails = repair->left || (patch && repair->guarded);
}

static bool fix_input(void *context, struct wl_error *error)
{
	struct fix *fix = context;
	struct wl_repair *repair = &fix->repair;
	struct wl_bytes bytes;
	if (!read_input(fix, &bytes, error))
		return false;
	repair->original = wl_split_lines(repair->arena, bytes);
	bool has_result = wl_repair(repair);

	if (repair->findings.size)
		wl_send(fix->request, WL_LINT_UNFIXED, &repair->findings);
	for (size_t i = 0; i < repair->problems.count; i++)
		wl_report_unchecked(fix->request, &repair->problems.items[i]);
	if (has_result)
		write_result(fix->request, repair);
	return true;
}

static void run(struct wl_request *request)
{
	struct wl_arena arena = { 0 };
	const char *path = wl_input_name(request->inputs);
	struct fix fix = {
		.request = request,
		.repair = { .options = request->options, .arena = &arena, .path = path },
	};
	struct wl_error error;
	if (!wl_arena_run(&arena, fix_input, &fix, &error))
		wl_report_unchecked(request, &(struct wl_lint_problem){ .path = path,
									.member = "",
									.message = error.message });
	wl_text_free_part(&fix.repair.findings, &request->text);
	wl_text_free(&fix.input);
	wl_arena_free(&arena);
}

struct wl_lint_report *wl_lint_fix(const struct wl_lint_input *input,
				   const struct wl_lint_options *options, wl_lint_sink *sink,
				   void *context)
{
	return wl_serve(run, input, 1, options, sink, context);
}
