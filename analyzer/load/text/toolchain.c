#include "analyzer/load/text/toolchain.h"

#include <dirent.h>
#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analyzer/load/limits.h"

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
	if (strncmp(name, stem, strlen(stem)) != 0)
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

int wl_memory_file(struct wl_error *error)
{
	int file = memfd_create("wavelint", MFD_CLOEXEC);
	if (file < 0)
		wl_fail_errno(error, "create a file in memory");
	return file;
}

static void lower_limit(pid_t child, int resource, rlim_t value)
{
	struct rlimit limit;
	if (prlimit(child, resource, NULL, &limit) == 0 && value < limit.rlim_cur) {
		limit.rlim_cur = value;
		prlimit(child, resource, &limit, NULL);
	}
}

static bool run_to_end(const char *const argv[], const int files[3], struct wl_run *run,
		       struct wl_error *error)
{
	posix_spawn_file_actions_t actions;
	posix_spawn_file_actions_init(&actions);
	for (int i = 0; i < 3; i++)
		posix_spawn_file_actions_adddup2(&actions, files[i], i);
	pid_t child = 0;
	int failure = posix_spawnp(&child, argv[0], &actions, NULL, (char *const *)argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	if (failure) {
		char reason[128];
		return wl_fail(error, "cannot run the assembler %s: %s", argv[0],
			       strerror_r(failure, reason, sizeof(reason)));
	}

	/* Text can ask for any amount of work, in ways that only the assembler can see. */
	lower_limit(child, RLIMIT_CPU, WL_MAX_ASSEMBLER_SECONDS);
	lower_limit(child, RLIMIT_AS, WL_MAX_ASSEMBLER_MEMORY);
	lower_limit(child, RLIMIT_FSIZE, WL_GIB);
	lower_limit(child, RLIMIT_CORE, 0);

	/* A host program that ignores SIGCHLD leaves no status; then the output must speak. */
	int status = 0;
	while (waitpid(child, &status, 0) < 0 && errno == EINTR)
		;
	run->succeeded = status == 0;
	return WIFEXITED(status) ||
	       wl_fail(error, "the assembler %s crashed or ran out of time or memory (signal %d)",
		       argv[0], WTERMSIG(status));
}

bool wl_run_tool(const char *const argv[], int input, struct wl_run *run, struct wl_error *error)
{
	int files[3] = { input, wl_memory_file(error), wl_memory_file(error) };
	struct stat status;
	*run = (struct wl_run){ 0 };
	lseek(input, 0, SEEK_SET);

	if (files[1] >= 0 && files[2] >= 0 && run_to_end(argv, files, run, error)) {
		run->output = wl_store_read(files[1], &status, error);
		run->messages = wl_store_read(files[2], &status, error);
	}
	for (int i = 1; i < 3; i++)
		if (files[i] >= 0)
			close(files[i]);
	if (run->output && run->messages)
		return true;
	wl_run_release(run);
	return false;
}

void wl_run_release(struct wl_run *run)
{
	wl_store_release(run->output);
	wl_store_release(run->messages);
	*run = (struct wl_run){ 0 };
}
