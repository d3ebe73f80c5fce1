#include "analyzer/load/directory.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "analyzer/load/duplicates.h"
#include "analyzer/load/names.h"

static int is_not_dots(const struct dirent *entry)
{
	return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

/* Links come last, so that a file is reported under its own name. */
static int compare_entries(const struct dirent **left, const struct dirent **right)
{
	int links = ((*left)->d_type == DT_LNK) - ((*right)->d_type == DT_LNK);
	return links ? links : strcmp((*left)->d_name, (*right)->d_name);
}

static void report_errno(struct wl_scan *scan, const char *path, const char *action)
{
	struct wl_error error;
	wl_fail_errno(&error, action);
	struct wl_place place = wl_start_file(scan, path, false);
	wl_report_problem(&place, "%s", error.message);
}

static void scan_regular_file(struct wl_scan *scan, const char *path)
{
	struct wl_place place = wl_start_file(scan, path, false);
	wl_scan_file(&place);
}

/* Pipes, devices, sockets and dead links hold no code, but their names may promise it. */
static void scan_entry(struct wl_scan *scan, const char *path, unsigned char type)
{
	struct stat status = { .st_mode = S_IFREG };
	bool named_like_code = wl_has_gpu_code_name(path) || wl_has_assembly_name(path);
	if (type != DT_REG && stat(path, &status) != 0) {
		if (named_like_code || (errno != ENOENT && errno != ELOOP && errno != ENOTDIR))
			report_errno(scan, path, "open it");
	} else if (S_ISDIR(status.st_mode)) {
		wl_scan_directory(scan, path, &status);
	} else if (S_ISREG(status.st_mode)) {
		scan_regular_file(scan, path);
	} else if (named_like_code) {
		struct wl_place place = wl_start_file(scan, path, false);
		wl_report_passed_over(&place, "it is a pipe, device or socket");
	}
}

static char *child_path(struct wl_scan *scan, const char *directory, const char *name)
{
	const char *separator = directory[strlen(directory) - 1] == '/' ? "" : "/";
	char *path = NULL;
	if (asprintf(&path, "%s%s%s", directory, separator, name) >= 0)
		return path;
	report_errno(scan, directory, "list it");
	return NULL;
}

void wl_scan_directory(struct wl_scan *scan, const char *path, const struct stat *status)
{
	if (!wl_first_visit(scan, status, 0))
		return;
	struct dirent **entries = NULL;
	int count = scandir(path, &entries, is_not_dots, compare_entries);
	if (count < 0)
		report_errno(scan, path, "list it");

	for (int i = 0; i < count && !scan->stopped; i++) {
		const char *name = entries[i]->d_name;
		char *child = wl_has_assembly_name(name) ? child_path(scan, path, name) : NULL;
		if (child)
			wl_drop_duplicates(scan, child);
		free(child);
	}
	for (int i = 0; i < count && !scan->stopped; i++) {
		char *child = child_path(scan, path, entries[i]->d_name);
		if (child)
			scan_entry(scan, child, entries[i]->d_type);
		free(child);
	}
	for (int i = 0; i < count; i++)
		free(entries[i]);
	free(entries);
}
