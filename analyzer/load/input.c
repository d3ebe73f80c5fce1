/* The starting points of a scan. */
#include "analyzer/load/input.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "analyzer/load/directory.h"
#include "analyzer/load/formats.h"
#include "analyzer/load/unpack.h"

struct pipe_stream {
	struct wl_stream stream;
	struct wl_scan *scan;
	int file;
};

static ssize_t read_pipe(struct wl_stream *stream, uint8_t *buffer, size_t capacity,
			 struct wl_error *error)
{
	const struct pipe_stream *pipe = (const struct pipe_stream *)stream;
	ssize_t got = 0;
	while ((got = read(pipe->file, buffer, capacity)) < 0 &&
	       (errno == EINTR || errno == EAGAIN))
		poll(&(struct pollfd){ .fd = pipe->file, .events = POLLIN }, 1, -1);
	if (got < 0)
		wl_fail_errno(error, "read it");
	else
		wl_earn_budget(pipe->scan, (uint64_t)got);
	return got;
}

static void scan_pipe(const struct wl_place *place, int file)
{
	struct pipe_stream pipe = {
		.stream = { .read = read_pipe, .size = WL_UNKNOWN_SIZE, .uncompressed = true },
		.scan = place->scan,
		.file = file,
	};
	wl_scan_stream(place, &pipe.stream);
}

/* As in `wavelint <(command)`. One that nobody writes to reads as empty, after a moment. */
static void scan_named_pipe(const struct wl_place *place)
{
	const int patience_ms = 500;
	struct wl_error error;
	int file = open(place->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (file < 0) {
		wl_fail_errno(&error, "open it");
		wl_report_problem(place, "%s", error.message);
		return;
	}
	poll(&(struct pollfd){ .fd = file, .events = POLLIN }, 1, patience_ms);
	scan_pipe(place, file);
	close(file);
}

static void scan_named(const struct wl_place *place)
{
	struct stat status;
	struct wl_error error;
	if (stat(place->path, &status) != 0) {
		wl_fail_errno(&error, "open it");
		wl_report_problem(place, "%s", error.message);
	} else if (S_ISDIR(status.st_mode)) {
		wl_scan_directory(place->scan, place->path, &status);
	} else if (S_ISFIFO(status.st_mode)) {
		scan_named_pipe(place);
	} else if (S_ISREG(status.st_mode)) {
		wl_scan_file(place);
	} else {
		wl_report_problem(place, "a device or socket, not a file");
	}
}

static struct wl_scan start(const struct wl_load_options *options, const struct wl_visitor *visitor)
{
	struct wl_scan scan = { .formats = wl_formats, .visitor = visitor };
	if (options)
		scan.options = *options;
	return scan;
}

static void finish(const struct wl_place *place)
{
	if (place->scan->results == 0)
		wl_report_no_code(place, "");
	wl_end_scan(place->scan);
}

void wl_scan_path(const char *path, const struct wl_load_options *options,
		  const struct wl_visitor *visitor)
{
	struct wl_scan scan = start(options, visitor);
	struct wl_place place = wl_start_file(&scan, path, true);
	if (strcmp(path, "-") == 0)
		scan_pipe(&place, STDIN_FILENO);
	else
		scan_named(&place);
	finish(&place);
}

void wl_scan_buffer(struct wl_bytes data, const char *name, const struct wl_load_options *options,
		    const struct wl_visitor *visitor)
{
	struct wl_scan scan = start(options, visitor);
	struct wl_place place = wl_start_file(&scan, name ? name : "", true);
	wl_earn_budget(&scan, data.size);
	wl_scan_bytes(&place, data);
	finish(&place);
}
