#include "analyzer/load/names.h"

#include <string.h>
#include <strings.h>

bool wl_has_suffix(const char *name, const char *const suffixes[])
{
	size_t length = strlen(name);
	for (; *suffixes; suffixes++)
		if (length >= strlen(*suffixes) &&
		    strcmp(name + length - strlen(*suffixes), *suffixes) == 0)
			return true;
	return false;
}

static size_t without_suffix(const char *name, size_t length, const char *const suffixes[])
{
	for (; *suffixes; suffixes++) {
		size_t size = strlen(*suffixes);
		if (length > size && strncasecmp(name + length - size, *suffixes, size) == 0)
			return length - size;
	}
	return length;
}

size_t wl_stem_length(const char *name, const char *const suffixes[])
{
	static const char *const compressed[] = { ".gz", ".zst", ".xz", ".bz2", NULL };
	/* macOS keeps the attributes of NAME in ._NAME. */
	if (strncmp(basename(name), "._", 2) == 0)
		return 0;
	size_t plain = without_suffix(name, strlen(name), compressed);
	size_t stem = without_suffix(name, plain, suffixes);
	return stem < plain ? stem : 0;
}

bool wl_has_assembly_name(const char *name)
{
	return wl_stem_length(name, (const char *const[]){ ".s", ".asm", ".amdgcn", NULL });
}

bool wl_has_gpu_code_name(const char *name)
{
	static const char *const suffixes[] = {
		".hsaco", ".co", ".hipfb", ".kpack", ".amdgcn", NULL
	};
	return wl_stem_length(name, suffixes);
}
