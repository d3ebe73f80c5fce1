#include "analyzer/load/text/toolchain.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "analyzer/load/store.h"

struct search {
	struct wl_tool *best;
	long best_rank; /* 0 until one is found */
	bool only_clang;
};

/* Every LLVM installation, ROCm's too, has lib/clang/VERSION beside its bin. */
static long installed_version(const char *program)
{
	char *real = realpath(program, NULL);
	char *versions = real ? wl_path_beside(real, "../lib/clang") : NULL;
	const char *in_path = real ? strstr(real, "/llvm-") : NULL;
	long newest = in_path ? strtol(in_path + strlen("/llvm-"), NULL, 10) : 0;
	DIR *directory = versions && newest <= 0 ? opendir(versions) : NULL;
	if (directory) {
		for (const struct dirent *entry; (entry = readdir(directory));)
			newest = MAX(newest, strtol(entry->d_name, NULL, 10));
		closedir(directory);
	}
	free(versions);
	free(real);
	return newest;
}

/* The version in "STEM-22" or "STEM22", 0 for plain "STEM", and -1 for any other name. */
static long version_in_name(const char *name, const char *stem)
{
	if (!wl_has_prefix(name, stem))
		return -1;
	const char *suffix = name + strlen(stem);
	if (*suffix == '\0')
		return 0;
	suffix += *suffix == '-';
	if (*suffix == '\0' || suffix[strspn(suffix, "0123456789.")] != '\0')
		return -1;
	return strtol(suffix, NULL, 10);
}

static void consider(struct search *search, const char *directory, const char *name)
{
	const long highest_version = 9999;
	long version = search->only_clang ? -1 : version_in_name(name, "llvm-mc");
	bool is_clang = version < 0;
	if (is_clang)
		version = MAX(version_in_name(name, "clang"), version_in_name(name, "amdclang"));

	char path[PATH_MAX];
	if (version < 0 ||
	    snprintf(path, sizeof(path), "%s/%s", directory, name) >= (int)sizeof(path) ||
	    access(path, X_OK) != 0)
		return;
	if (version == 0)
		version = installed_version(path);

	/* Of one version, llvm-mc starts faster. */
	long rank = 2 * MIN(MAX(version, 0), highest_version) + (is_clang ? 1 : 2);
	if (rank > search->best_rank) {
		search->best_rank = rank;
		search->best->is_clang = is_clang;
		search->best->version = version;
		memcpy(search->best->path, path, sizeof(path));
	}
}

/* Relative ones are left out: the directory under check must not get to supply a program. */
static void search_directory(struct search *search, const char *start, size_t length,
			     const char *below)
{
	char path[PATH_MAX];
	snprintf(path, sizeof(path), "%.*s%s", (int)MIN(length, PATH_MAX), start, below);
	DIR *directory = length && path[0] == '/' ? opendir(path) : NULL;
	if (!directory)
		return;
	for (const struct dirent *entry; (entry = readdir(directory));)
		consider(search, path, entry->d_name);
	closedir(directory);
}

static bool search_everywhere(struct wl_tool *tool, bool only_clang)
{
	struct search search = { .best = tool, .only_clang = only_clang };
	for (const char *path = getenv("PATH"); path && *path;) {
		size_t length = strcspn(path, ":");
		search_directory(&search, path, length, "");
		path += length + (path[length] == ':');
	}
	const char *rocm = getenv("ROCM_PATH");
	if (!rocm)
		rocm = "/opt/rocm";
	search_directory(&search, rocm, strlen(rocm), "/llvm/bin");
	search_directory(&search, rocm, strlen(rocm), "/lib/llvm/bin");
	return search.best_rank > 0;
}

static void take_chosen(const char *chosen, struct wl_tool *tool)
{
	char *real = strchr(chosen, '/') ? realpath(chosen, NULL) : NULL;
	snprintf(tool->path, sizeof(tool->path), "%s", chosen);
	tool->is_clang =
		strstr(basename(chosen), "clang") || (real && strstr(basename(real), "clang"));
	const char *suffix = strrchr(basename(chosen), '-');
	tool->version = suffix ? strtol(suffix + 1, NULL, 10) : 0;
	if (!tool->version && real)
		tool->version = installed_version(real);
	free(real);
}

bool wl_find_assembler(const char *chosen, struct wl_tool *tool, struct wl_error *error)
{
	if (chosen)
		take_chosen(chosen, tool);
	return chosen || search_everywhere(tool, false) ||
	       wl_fail(error,
		       "assembly needs an assembler, and no llvm-mc or clang is on PATH or in "
		       "ROCm; install LLVM, or name one with --assembler");
}

bool wl_find_preprocessor(const char *chosen, struct wl_tool *tool, struct wl_error *error)
{
	if (chosen)
		take_chosen(chosen, tool);
	return (chosen && tool->is_clang) || search_everywhere(tool, true) ||
	       wl_fail(error, "#include, #define, #if and -D need clang, and none is on PATH "
			      "or in ROCm; install it, or name one with --assembler");
}
