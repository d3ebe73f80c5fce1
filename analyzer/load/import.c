#include "analyzer/load/import.h"

#include <dlfcn.h>
#include <string.h>

bool wl_import(const char *library, const char *const names[], void *table, struct wl_error *error)
{
	/* The library stays loaded, so the pointers stay good and later calls are cheap. */
	void *handle = dlopen(library, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
	if (!handle)
		return wl_fail(error, "reading it needs %s", dlerror());

	size_t count = 0;
	for (void *function; names[count] && (function = dlsym(handle, names[count])); count++)
		memcpy((char *)table + count * sizeof(function), &function, sizeof(function));
	dlclose(handle);
	return !names[count] || wl_fail(error, "%s lacks %s", library, names[count]);
}
