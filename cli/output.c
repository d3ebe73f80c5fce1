#include "cli/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "analyzer/load/store.h"
#include "cli/messages.h"
#include "cli/signals.h"

enum {
	MAX_LINKS = 40, /* as in Linux */
};

static void write_all(struct wl_text *text, const char *data, size_t size)
{
	struct wl_output *output = (struct wl_output *)text;
	if (output->is_terminal)
		wl_hide_progress();
	while (size && !output->error) {
		ssize_t written = write(output->descriptor, data, size);
		if (written >= 0) {
			data += written;
			size -= (size_t)written;
		} else if (errno == EAGAIN) {
			/* Some parents, such as Node.js, hand over a pipe that does not block. */
			poll(&(struct pollfd){ .fd = output->descriptor, .events = POLLOUT }, 1,
			     -1);
		} else if (errno != EINTR) {
			output->error = errno;
		}
	}
}

/* The path of `name` in the directory that holds `path`. */
static char *beside(const char *path, const char *name)
{
	char *joined = wl_path_beside(path, name);
	if (!joined)
		wl_out_of_memory();
	return joined;
}

/* /dev/stdout and /dev/fd/N lead to such a link, which stands for an open file, not a name. */
static bool is_in_proc(const char *path)
{
	char *directory = beside(path, ".");
	struct statfs filesystem;
	bool in_proc = statfs(directory, &filesystem) == 0 && filesystem.f_type == PROC_SUPER_MAGIC;
	free(directory);
	return in_proc;
}

/* Unlike realpath(), this also follows a link to a file that does not exist yet. */
static char *follow_links(const char *path)
{
	char *current = wl_copy_string(path);
	for (int links = 0; links < MAX_LINKS; links++) {
		char target[PATH_MAX];
		ssize_t length = readlink(current, target, sizeof(target) - 1);
		if (length < 0 || is_in_proc(current))
			break;
		target[length] = '\0';
		char *next = beside(current, target);
		free(current);
		current = next;
	}
	return current;
}

/* Opening /dev/stdout anew would not share its offset with the shell, and fails for a socket. */
static int open_directly(const char *path)
{
	struct stat file;
	if (stat(path, &file) != 0)
		return -1;
	for (int standard = STDOUT_FILENO; standard <= STDERR_FILENO; standard++) {
		struct stat other;
		if (fstat(standard, &other) == 0 && wl_same_file(&other, &file))
			return fcntl(standard, F_DUPFD_CLOEXEC, 0);
	}
	return open(path, O_WRONLY | O_CLOEXEC | (S_ISREG(file.st_mode) ? O_APPEND : 0));
}

/* `old` is the file to be replaced, or null. */
static int open_temporary(struct wl_output *output, const struct stat *old)
{
	if (old && access(output->destination, W_OK) != 0)
		return -1;

	/* Not mkstemp(): a new file is to get its permissions from the umask and default ACLs. */
	int descriptor = -1;
	unsigned attempt = 0;
	do {
		char name[64];
		snprintf(name, sizeof(name), ".wavelint-%d-%u.tmp", getpid(), attempt++);
		free(output->temporary);
		output->temporary = beside(output->destination, name);
		descriptor = open(output->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
				  old ? 0600 : 0666);
	} while (descriptor < 0 && errno == EEXIST);
	if (descriptor < 0)
		return -1;

	wl_track_temporary(NULL, output->temporary);
	if (old) {
		/* Only root may give a file away, and not every file system has owners. */
		bool same_owner = fchown(descriptor, old->st_uid, old->st_gid) == 0;
		fchmod(descriptor, old->st_mode & (same_owner ? ALLPERMS : ACCESSPERMS));
	}
	return descriptor;
}

static int open_path(struct wl_output *output, const char *path)
{
	output->destination = follow_links(path);
	struct stat old;
	if (lstat(output->destination, &old) != 0)
		return errno == ENOENT && *path ? open_temporary(output, NULL) : -1;
	return S_ISREG(old.st_mode) ? open_temporary(output, &old) : open_directly(path);
}

bool wl_terminal_is_dumb(void)
{
	const char *terminal = getenv("TERM");
	return terminal && strcmp(terminal, "dumb") == 0;
}

static bool terminal_wants_colour(void)
{
	const char *no_colour = getenv("NO_COLOR");
	return !(no_colour && *no_colour) && !wl_terminal_is_dumb();
}

static void release(struct wl_output *output)
{
	if (output->temporary)
		wl_track_temporary(output->temporary, NULL);
	free(output->temporary);
	free(output->destination);
	free(output->name);
	wl_text_free(&output->text);
}

bool wl_output_open(struct wl_output *output, const char *path, enum wl_colour colour)
{
	bool standard = !path || strcmp(path, "-") == 0;
	*output = (struct wl_output){
		.text.sink = write_all,
		.name = wl_copy_string(standard ? "standard output" : path),
	};
	output->descriptor =
		standard ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0) : open_path(output, path);
	if (output->descriptor < 0) {
		wl_complain("cannot write %s: %s", output->name, strerror(errno));
		release(output);
		return false;
	}
	struct stat file;
	output->is_pipe = fstat(output->descriptor, &file) == 0 && S_ISFIFO(file.st_mode);
	output->is_terminal = isatty(output->descriptor);
	output->text.colour = colour == WL_COLOUR_AUTO
				      ? output->is_terminal && terminal_wants_colour()
				      : colour == WL_COLOUR_ALWAYS;
	return true;
}

bool wl_output_write(struct wl_output *output, const char *data, size_t size)
{
	wl_text_drain(&output->text);
	write_all(&output->text, data, size);
	return !output->error;
}

bool wl_output_close(struct wl_output *output)
{
	wl_text_drain(&output->text);
	if (output->text.failed && !output->error)
		output->error = ENOMEM;
	if (close(output->descriptor) != 0 && !output->error)
		output->error = errno;
	if (output->temporary && !output->error &&
	    rename(output->temporary, output->destination) != 0)
		output->error = errno;
	if (output->temporary && output->error)
		unlink(output->temporary);

	/* Whoever closed the pipe, as `head` does, has seen enough. */
	if (output->error && output->error != EPIPE)
		wl_complain("cannot write %s: %s", output->name, strerror(output->error));
	release(output);
	return !output->error;
}

void wl_output_discard(struct wl_output *output)
{
	close(output->descriptor);
	if (output->temporary)
		unlink(output->temporary);
	release(output);
}

bool wl_file_holds(const char *path, struct wl_bytes contents)
{
	struct stat status;
	if (stat(path, &status) != 0 || (uint64_t)status.st_size != contents.size)
		return false;
	struct wl_error ignored;
	struct wl_store *file = wl_store_load(path, &status, &ignored);
	bool same = file && file->bytes.size == contents.size &&
		    memcmp(file->bytes.data, contents.data, contents.size) == 0;
	wl_store_release(file);
	return same;
}

bool wl_write_file(const char *path, const void *data, size_t size)
{
	struct wl_output output;
	if (!wl_output_open(&output, path, WL_COLOUR_NEVER))
		return false;
	wl_put_block(&output.text, data, size);
	return wl_output_close(&output);
}

bool wl_make_directory(const char *directory)
{
	struct wl_text path = { 0 };
	wl_printf(&path, "%s%s", directory, *directory ? "/" : "");
	if (path.failed)
		wl_out_of_memory();
	for (size_t i = 1; i < path.size; i++) {
		if (path.data[i] != '/')
			continue;
		path.data[i] = '\0';
		mkdir(path.data, 0777); /* a failure that matters shows below */
		path.data[i] = '/';
	}
	struct stat status;
	const char *whole = wl_text_string(&path);
	bool exists = stat(whole, &status) == 0 || (errno == ENOENT && mkdir(whole, 0777) == 0);
	if (!exists)
		wl_complain("cannot make the directory %s: %s", directory, strerror(errno));
	wl_text_free(&path);
	return exists;
}
