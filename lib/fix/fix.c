/* wl_lint_fix(): reads the input, has it repaired, and writes the result or the change. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "analyzer/load/limits.h"
#include "analyzer/load/text/encoding.h"
#include "lib/fix/binary/bundle.h"
#include "lib/fix/text/source.h"
#include "lib/names.h"
#include "lib/request.h"

enum {
	READ_SIZE = 64 << 10
};

struct fix {
	struct wl_request *request;
	struct wl_text input, result;
	struct wl_repair repair;
};

/* `data` is what has been read so far, so that an endless file of zeros ends soon. */
static bool check_input(struct wl_bytes data, struct wl_error *error)
{
	if (wl_is_fixable_binary(data))
		return data.size <= WL_MAX_OBJECT_BYTES ||
		       wl_fail(error, "a binary is limited to %d GiB",
			       (int)(WL_MAX_OBJECT_BYTES >> 30));
	if (data.size >= READ_SIZE && memchr(data.data, '\0', READ_SIZE) && !wl_is_utf16(data))
		return wl_fail(error, WL_NOT_FIXABLE);
	return data.size <= WL_MAX_ASSEMBLY_BYTES ||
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
		if (!check_input((struct wl_bytes){ (const uint8_t *)text->data, text->size },
				 error))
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
		return check_input(*bytes, error);
	bool done = read_file(fix->repair.path, &fix->input, error);
	*bytes = (struct wl_bytes){ (const uint8_t *)fix->input.data, fix->input.size };
	return done;
}

static void send_notes(struct wl_request *request, const struct wl_text *notes)
{
	for (size_t at = 0; !notes->failed && at < notes->size;
	     at += strlen(notes->data + at) + 1) {
		struct wl_text line = { 0 };
		wl_put(&line, notes->data + at);
		wl_send(request, WL_LINT_NOTE, &line);
	}
}

static void write_result(struct fix *fix, bool is_binary)
{
	struct wl_request *request = fix->request;
	struct wl_repair *repair = &fix->repair;
	bool patch = request->options->patch;
	if (repair->findings.size)
		wl_send(request, WL_LINT_UNFIXED, &repair->findings);
	for (size_t i = 0; i < repair->problems.count; i++)
		wl_report_unchecked(request, &repair->problems.items[i]);
	send_notes(request, &repair->notes);

	if (patch && is_binary && repair->guarded) {
		wl_put(&request->text, "Binary file ");
		wl_put_safe(&request->text, repair->path);
		wl_put(&request->text, " would change\n");
	} else if (fix->result.size && !fix->result.failed && !(patch && is_binary)) {
		wl_put_block(&request->text, fix->result.data, fix->result.size);
	}
	request->report->summary.guarded = repair->guarded;
	request->report->summary.unfixed = repair->left;
	request->report->fails = repair->left || (patch && repair->guarded);
}

static bool fix_input(void *context, struct wl_error *error)
{
	struct fix *fix = context;
	struct wl_bytes bytes;
	if (!read_input(fix, &bytes, error))
		return false;
	bool is_binary = wl_is_fixable_binary(bytes);
	fix->result.colour = fix->request->text.colour;
	if (!(is_binary ? wl_fix_binary : wl_fix_text)(&fix->repair, bytes, &fix->result, error))
		return false;
	write_result(fix, is_binary);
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
	wl_text_free_part(&fix.repair.notes, &request->text);
	wl_text_free_part(&fix.result, &request->text);
	wl_text_free(&fix.input);
	wl_arena_free(&arena);
}

struct wl_lint_report *wl_lint_fix(const struct wl_lint_input *input,
				   const struct wl_lint_options *options, wl_lint_sink *sink,
				   void *context)
{
	return wl_serve(run, input, 1, options, sink, context);
}
