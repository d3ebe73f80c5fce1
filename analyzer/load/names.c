#include "analyzer/load/names.h"

#include <string.h>

bool wl_has_suffix(const char *name, const char *const suffixes[])
{
	size_t length = strlen(name);
	for (; *suffixes; suffixes++)
		if (length >= strlen(*suffixes) &&
		    strcmp(name + length - strlen(*suffixes), *suffixes) == 0)
			return true;
	return false;
}

bool wl_has_assembly_name(const char *name)
{
	return wl_has_suffix(name, (const char *const[]){ ".s", ".S", ".asm", ".amdgcn", NULL });
}
