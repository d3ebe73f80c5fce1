/* The files of the pretended machine: render nodes, sysfs and the log. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/drm/driver/driver.h"

#define MAGIC "stand-in GPU\n"

static char description[1024];

/* An assembler that wavelint starts has no use for the stand-in. */
__attribute__((constructor)) static void spare_children(void)
{
	unsetenv("LD_PRELOAD");
}

bool select_node(int file)
{
	char start[sizeof(description)] = "";
	if (pread(file, start, sizeof(start) - 1, 0) < 0 ||
	    strncmp(start, MAGIC, strlen(MAGIC)) != 0)
		return false;
	memcpy(description, start, sizeof(start));
	return true;
}

uint64_t setting(const char *name)
{
	char key[64];
	snprintf(key, sizeof(key), "\n%s=", name);
	const char *found = strstr(description, key);
	return found ? strtoull(found + strlen(key), NULL, 10) : 0;
}

static const char *under_root(const char *path, char moved[PATH_MAX])
{
	snprintf(moved, PATH_MAX, "%s%s", getenv("STAND_IN_ROOT"), path);
	return moved;
}

static const char *redirect(const char *path, char moved[PATH_MAX])
{
	bool is_ours = strstr(path, "/dev/dri") == path || strstr(path, "/sys/class/drm") == path;
	return is_ours ? under_root(path, moved) : path;
}

static FILE *log_file(void)
{
	static FILE *file;
	char path[PATH_MAX];
	if (!file) {
		file = fopen(under_root("/log", path), "ae");
		if (!file)
			abort();
		setlinebuf(file);
	}
	return file;
}

void log_text(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	vfprintf(log_file(), format, arguments);
	va_end(arguments);
}

bool expect(bool holds, const char *format, ...)
{
	if (holds)
		return true;
	va_list arguments;
	va_start(arguments, format);
	log_text("{\"event\": \"violation\", \"message\": \"");
	vfprintf(log_file(), format, arguments);
	log_text("\"}\n");
	va_end(arguments);
	return false;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */

int open(const char *path, int flags, ...)
{
	va_list arguments;
	va_start(arguments, flags);
	bool creates = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
	mode_t mode = creates ? va_arg(arguments, mode_t) : 0;
	va_end(arguments);

	char moved[PATH_MAX];
	int file = openat(AT_FDCWD, redirect(path, moved), flags, mode);
	if (file < 0 || !select_node(file) || !setting("open_error"))
		return file;
	close(file);
	errno = (int)setting("open_error");
	return -1;
}

int scandir(const char *path, struct dirent ***entries, int (*filter)(const struct dirent *),
	    int (*compare)(const struct dirent **, const struct dirent **))
{
	char moved[PATH_MAX];
	return scandirat(AT_FDCWD, redirect(path, moved), entries, filter, compare);
}

ssize_t readlink(const char *path, char *target, size_t size)
{
	char moved[PATH_MAX];
	return readlinkat(AT_FDCWD, redirect(path, moved), target, size);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
