#include "analyzer/load/files.h"

struct wl_file wl_look_up_file(struct wl_files files, const char *path)
{
	if (!files.on_disk) {
		struct wl_store *store = files.archive ? wl_read_member(files.archive, path) : NULL;
		return (struct wl_file){ store, { (uintptr_t)store }, .exists = store };
	}

	struct stat status;
	struct wl_error ignored;
	if (stat(path, &status) != 0 || S_ISDIR(status.st_mode))
		return (struct wl_file){ 0 };
	struct wl_file file = {
		.identity = { status.st_dev, status.st_ino },
		.exists = true,
		.is_special = !S_ISREG(status.st_mode),
	};
	if (!file.is_special)
		file.store = wl_store_load(path, &status, &ignored);
	return file;
}
