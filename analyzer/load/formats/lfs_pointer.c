/* What Git leaves in place of a large file that was not fetched. */
#include "analyzer/load/names.h"
#include "analyzer/load/scan.h"

/* The content is elsewhere, so only the name can tell a missing kernel from a missing picture. */
static size_t scan(const struct wl_place *place, struct wl_bytes data)
{
	static const char *const code_suffixes[] = {
		".co",	   ".hsaco", ".hipfb", ".kpack",   ".elf", ".o", ".obj",
		".a",	   ".lib",   ".so",    ".dll",	   ".whl", ".s", ".S",
		".amdgcn", ".aks2",  ".kdb",   ".kdb.bz2", NULL,
	};
	if (place->required || wl_has_suffix(place->name, code_suffixes) ||
	    strstr(place->name, ".so."))
		wl_report_problem(place, "a Git LFS pointer, not the file; run `git lfs pull`");
	return data.size;
}

const struct wl_format wl_lfs_pointer_format = {
	.magic = WL_MAGIC("version https://git-lfs.github.com/spec/"),
	.scan = scan,
};
