#include "cli/run_origin.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "cli/output.h"

struct place {
	char path[PATH_MAX]; /* empty for memory that no file backs */
	uint64_t offset;
};

static FILE *open_in_proc(pid_t process, const char *name)
{
	char path[64];
	snprintf(path, sizeof(path), "/proc/%d/%s", (int)process, name);
	return fopen(path, "re");
}

/* A line of `maps` is "START-END PERMISSIONS OFFSET DEVICE INODE PATH". */
static struct place find_place(FILE *maps, const void *pointer)
{
	struct place place = { 0 };
	uintptr_t address = (uintptr_t)pointer;
	char line[PATH_MAX + 128];
	if (!maps || fseek(maps, 0, SEEK_SET) != 0)
		return place;
	while (fgets(line, sizeof(line), maps)) {
		char *rest = NULL;
		uint64_t start = strtoull(line, &rest, 16);
		if (*rest != '-' || address < start || address >= strtoull(rest + 1, &rest, 16))
			continue;
		const char *path = strchr(rest, '/');
		if (path) {
			place.offset =
				strtoull(rest + strlen(" rwxp"), NULL, 16) + (address - start);
			snprintf(place.path, sizeof(place.path), "%.*s", (int)strcspn(path, "\n"),
				 path);
		}
		break;
	}
	return place;
}

/* Triton loads a copy in memory. The file in its cache has the kernel's launch beside it. */
static bool find_in_triton_cache(struct wl_load *load, const char *cache, struct wl_bytes code)
{
	/* The compiler's name is in the debug data, and its symbols in the rest. */
	if (!wl_find_text(code, "triton"))
		return false;
	const char *home = getenv("TRITON_HOME") ? getenv("TRITON_HOME") : getenv("HOME");
	struct wl_text pattern = { 0 };
	for (const char *at = *cache || !home ? cache : home; *at; at++)
		wl_printf(&pattern, strchr("*?[\\", *at) ? "\\%c" : "%c", *at);
	wl_put(&pattern, *cache ? "/*/*.hsaco" : "/.triton/cache/*/*.hsaco");

	glob_t files = { 0 };
	glob(wl_text_string(&pattern), 0, NULL, &files);
	for (size_t i = 0; i < files.gl_pathc && !*load->origin; i++)
		if (wl_file_holds(files.gl_pathv[i], code))
			snprintf(load->origin, sizeof(load->origin), "%s", files.gl_pathv[i]);
	globfree(&files);
	wl_text_free(&pattern);
	return *load->origin;
}

/* What every load passes through. */
static bool is_runtime(const char *name)
{
	static const char *const starts[] = { WL_HOOK_FILE,   "libhsa-runtime", "libamdhip",
					      "libamdocl",    "libOpenCL",	"libc.so",
					      "libc-",	      "libpthread",	"libstdc++",
					      "libroctracer", "librocprofiler", "libasan",
					      "libtsan" };
	for (size_t i = 0; i < WL_COUNT_OF(starts); i++)
		if (wl_has_prefix(name, starts[i]))
			return true;
	return false;
}

/* HIP unpacks a library's code when it is first used, so the caller is likely to be its owner. */
static void describe_memory(struct wl_load *load, pid_t process, FILE *maps,
			    const struct wl_hook_message *message)
{
	char program[32] = "";
	FILE *comm = open_in_proc(process, "comm");
	if (comm && fgets(program, sizeof(program), comm))
		program[strcspn(program, "\n")] = '\0';
	if (comm)
		fclose(comm);

	char caller[NAME_MAX + 32] = "";
	for (size_t i = 0; i < WL_HOOK_MAX_CALLERS && message->callers[i] && !*caller; i++) {
		struct place place = find_place(maps, message->callers[i]);
		const char *name = basename(place.path);
		if (*name && !is_runtime(name))
			snprintf(caller, sizeof(caller), ", loaded by %.*s", NAME_MAX, name);
	}
	snprintf(load->origin, sizeof(load->origin), "<memory %.8s of %s[%d]%s>", load->digest,
		 program, (int)process, caller);
}

void wl_find_origin(struct wl_load *load, pid_t process, const struct wl_hook_message *message,
		    struct wl_bytes code)
{
	FILE *maps = open_in_proc(process, "maps");
	struct place place = find_place(maps, message->address);
	struct stat status;
	if (stat(place.path, &status) == 0 && S_ISREG(status.st_mode)) {
		if (place.offset == 0 && (uint64_t)status.st_size == code.size)
			snprintf(load->origin, sizeof(load->origin), "%s", place.path);
		else
			snprintf(load->origin, sizeof(load->origin), "%s#offset=%#llx", place.path,
				 (unsigned long long)place.offset);
	} else if (!find_in_triton_cache(load, message->triton_cache, code)) {
		describe_memory(load, process, maps, message);
	}
	if (maps)
		fclose(maps);
}
