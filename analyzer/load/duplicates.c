#include "analyzer/load/duplicates.h"

#include <stdio.h>
#include <sys/param.h>

#include "analyzer/load/text/assemblers.h"

/* A file that turned out to be exactly one code object, or one assembly text. */
struct single {
	struct wl_found *found;
	struct wl_object *object;
	size_t results;
};

static bool take_found(void *context, struct wl_found *found)
{
	struct single *single = context;
	if (single->results++ == 0)
		single->found = found;
	else
		wl_found_free(found);
	return single->results == 1;
}

static void count_problem(void *context, const char *path, const char *member, const char *message)
{
	(void)path, (void)member, (void)message;
	((struct single *)context)->results++;
}

static struct single open_single(const struct wl_scan *scan, const char *path)
{
	struct single single = { 0 };
	struct wl_visitor visitor = { .found = take_found,
				      .problem = count_problem,
				      .context = &single };
	struct wl_scan own = { .options = scan->options,
			       .formats = scan->formats,
			       .visitor = &visitor };
	struct wl_place place = wl_start_file(&own, path, true);
	wl_scan_file(&place);
	wl_end_scan(&own);

	struct wl_error ignored;
	if (single.found && single.results == 1)
		single.object = wl_found_open(single.found, &ignored);
	return single;
}

static void close_single(struct single *single)
{
	wl_object_close(single->object);
	wl_found_free(single->found);
}

/* Rules hold the code against its descriptor, so that must agree too. */
static bool same_descriptor(const struct wl_kernel *a, const struct wl_kernel *b)
{
	return a->rsrc1 == b->rsrc1 && a->rsrc2 == b->rsrc2 && a->rsrc3 == b->rsrc3 &&
	       a->lds_bytes == b->lds_bytes && a->scratch_bytes == b->scratch_bytes &&
	       a->kernarg_bytes == b->kernarg_bytes && a->preload_offset == b->preload_offset &&
	       a->has_dynamic_stack == b->has_dynamic_stack &&
	       memcmp(a->initial, b->initial, sizeof(a->initial)) == 0;
}

/* Words that the linker fills in may differ. */
static bool same_function(const struct wl_object *text, const struct wl_function *a,
			  const struct wl_function *b)
{
	if (strcmp(a->name, b->name) != 0 || a->size != b->size || !a->kernel != !b->kernel)
		return false;
	if (a->kernel && (a->wave_size != b->wave_size || !same_descriptor(a->kernel, b->kernel)))
		return false;

	const uint8_t *a_code = a->section->code.data + (a->address - a->section->address);
	const uint8_t *b_code = b->section->code.data + (b->address - b->section->address);
	for (uint64_t at = 0; at + 4 <= a->size; at += 4)
		if (wl_le32(a_code + at) != wl_le32(b_code + at) &&
		    !wl_is_relocated(text, a->section, a->address + at))
			return false;
	return true;
}

static bool same_code(const struct wl_object *text, const struct wl_object *binary)
{
	if (!text || text->function_count != binary->function_count ||
	    text->target.processor != binary->target.processor ||
	    text->target.xnack != binary->target.xnack ||
	    text->target.sramecc != binary->target.sramecc)
		return false;
	for (size_t i = 0; i < text->function_count; i++)
		if (!same_function(text, &text->functions[i], &binary->functions[i]))
			return false;
	return true;
}

static bool can_assemble(const struct wl_scan *scan)
{
	struct wl_tool tool;
	struct wl_error ignored;
	return !scan->options.refuse_assembly &&
	       wl_choose_assembler(scan->options.assemblers, scan->options.assembler, &tool,
				   &ignored);
}

static bool is_newer(const struct stat *a, const struct stat *b)
{
	if (a->st_mtim.tv_sec != b->st_mtim.tv_sec)
		return a->st_mtim.tv_sec > b->st_mtim.tv_sec;
	return a->st_mtim.tv_nsec > b->st_mtim.tv_nsec;
}

/*
 * Of a pair, the assembly is kept, for its lines and waivers. But Triton writes NAME.amdgcn and
 * then makes NAME.hsaco of it, which has the lines of the Python source. Unless that text was
 * written later, it is not even assembled: a cache holds thousands, and its user may have no LLVM.
 */
void wl_drop_duplicates(struct wl_scan *scan, const char *path)
{
	static const char *const binary_suffixes[] = { ".hsaco", ".co", ".o", ".out", ".elf" };
	const char *suffix = strrchr(path, '.');
	struct stat text_status;
	struct single text = { 0 };
	if (stat(path, &text_status) != 0 || !S_ISREG(text_status.st_mode))
		return;

	for (size_t i = 0; i < WL_COUNT_OF(binary_suffixes); i++) {
		char sibling[PATH_MAX];
		struct stat status;
		snprintf(sibling, sizeof(sibling), "%.*s%s", (int)(suffix - path), path,
			 binary_suffixes[i]);
		if (stat(sibling, &status) != 0 || !S_ISREG(status.st_mode))
			continue;

		struct single binary = open_single(scan, sibling);
		bool from_triton = i == 0 && strcmp(suffix, ".amdgcn") == 0;
		bool same = binary.object && !binary.object->assembly;
		if (same &&
		    !(from_triton && (!is_newer(&text_status, &status) || !can_assemble(scan)))) {
			if (!text.results)
				text = open_single(scan, path);
			same = same_code(text.object, binary.object);
		}
		close_single(&binary);
		if (same)
			wl_first_visit(scan, from_triton ? &text_status : &status, 0);
		if (same && from_triton)
			break;
	}
	close_single(&text);
}
