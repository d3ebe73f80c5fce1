#include "cli/run_spool.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "analyzer/base/text.h"
#include "cli/hook_image.h"
#include "cli/messages.h"

#define LOG "log"

struct file_name {
	char text[NAME_MAX];
};

static struct file_name name_of(const struct wl_load *load, const char *suffix)
{
	struct file_name name;
	snprintf(name.text, sizeof(name.text), "%s%s", load->digest, suffix);
	return name;
}

static bool write_file(const struct wl_spool *spool, const char *name, int mode,
		       struct wl_bytes data)
{
	int file = openat(spool->directory, name, O_WRONLY | O_CREAT | O_CLOEXEC | mode, 0600);
	if (file < 0)
		return false;
	for (ssize_t count = 0; data.size && (count = write(file, data.data, data.size)) > 0;)
		data = wl_after(data, (size_t)count);
	return close(file) == 0 && !data.size;
}

static struct wl_store *read_file(const struct wl_spool *spool, const char *name)
{
	int file = openat(spool->directory, name, O_RDONLY | O_CLOEXEC);
	if (file < 0)
		return NULL;
	struct stat status;
	struct wl_error error;
	struct wl_store *store = wl_store_read(file, &status, &error);
	close(file);
	return store;
}

static bool make_directory(struct wl_spool *spool, const char *parent)
{
	char *absolute = realpath(parent, NULL); /* the command may change its directory */
	if (!absolute)
		return false;
	if (asprintf(&spool->path, "%s/wavelint-run-XXXXXX", absolute) < 0)
		wl_out_of_memory();
	free(absolute);
	if (mkdtemp(spool->path))
		spool->directory = open(spool->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	return spool->directory >= 0;
}

static int start_listening(const struct wl_spool *spool)
{
	struct sockaddr_un address = wl_hook_address(spool->directory);
	int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (listener < 0 || (bind(listener, (struct sockaddr *)&address, sizeof(address)) == 0 &&
			     listen(listener, SOMAXCONN) == 0))
		return listener;
	close(listener);
	return -1;
}

int wl_spool_open(struct wl_spool *spool)
{
	*spool = (struct wl_spool){ .directory = -1 };
	const char *parent = getenv("TMPDIR");
	parent = parent && *parent ? parent : P_tmpdir;
	struct statvfs filesystem;
	bool forbids_code = statvfs(parent, &filesystem) == 0 && filesystem.f_flag & ST_NOEXEC;
	struct wl_bytes image = { libwavelint_hook_so, sizeof(libwavelint_hook_so) };
	int listener = -1;
	if (forbids_code || !make_directory(spool, parent) ||
	    !write_file(spool, WL_HOOK_FILE, O_EXCL, image) ||
	    !write_file(spool, LOG, O_EXCL, (struct wl_bytes){ 0 }) ||
	    (listener = start_listening(spool)) < 0) {
		wl_complain("cannot work in %s: %s; name another directory in TMPDIR", parent,
			    forbids_code ? "no library can be loaded from it" : strerror(errno));
		wl_spool_remove(spool);
	}
	return listener;
}

/* ROCR-Runtime's Runtime::LoadTools() reads both variables. */
void wl_spool_export(const struct wl_spool *spool)
{
	struct wl_text tools = { 0 };
	const char *others = getenv("HSA_TOOLS_LIB");
	if (others && *others)
		wl_printf(&tools, "%s ", others);
	for (const char *at = spool->path; *at; at++) {
		if (strchr(" \"\\", *at))
			wl_put_char(&tools, '\\');
		wl_put_char(&tools, *at);
	}
	wl_put(&tools, "/" WL_HOOK_FILE);
	/* Without the second, a runtime that finds rocprofiler-register passes over the first. */
	if (setenv("HSA_TOOLS_LIB", wl_text_string(&tools), 1) != 0 ||
	    setenv("HSA_TOOLS_DISABLE_REGISTER", "1", 1) != 0 || tools.failed)
		wl_out_of_memory();
	wl_text_free(&tools);
}

void wl_spool_remove(struct wl_spool *spool)
{
	DIR *listing = spool->directory < 0 ? NULL : fdopendir(spool->directory);
	if (listing) {
		for (const struct dirent *entry; (entry = readdir(listing));)
			unlinkat(spool->directory, entry->d_name, 0);
		closedir(listing);
		rmdir(spool->path);
	}
	free(spool->path);
}

bool wl_spool_lock(const struct wl_spool *spool, const struct wl_load *load)
{
	int file = openat(spool->directory, name_of(load, ".lock").text,
			  O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	return file >= 0 && flock(file, LOCK_EX) == 0;
}

bool wl_spool_put(const struct wl_spool *spool, const struct wl_load *load, const char *suffix,
		  struct wl_bytes data)
{
	struct file_name partial = name_of(load, ".partial");
	if (write_file(spool, partial.text, O_TRUNC, data) &&
	    renameat(spool->directory, partial.text, spool->directory,
		     name_of(load, suffix).text) == 0)
		return true;
	unlinkat(spool->directory, partial.text, 0);
	return false;
}

struct wl_store *wl_spool_get(const struct wl_spool *spool, const struct wl_load *load,
			      const char *suffix)
{
	return read_file(spool, name_of(load, suffix).text);
}

bool wl_spool_log(const struct wl_spool *spool, const struct wl_load *load)
{
	int file = openat(spool->directory, LOG, O_WRONLY | O_APPEND | O_CLOEXEC);
	if (file < 0)
		return false;
	/* On a full disk, a part of a line would shift all that follow. */
	off_t end = flock(file, LOCK_EX) == 0 ? lseek(file, 0, SEEK_END) : -1;
	bool done = end >= 0 && end % (off_t)sizeof(*load) == 0 &&
		    write(file, load, sizeof(*load)) == sizeof(*load);
	return close(file) == 0 && done;
}

struct wl_store *wl_spool_read_log(const struct wl_spool *spool)
{
	return read_file(spool, LOG);
}
