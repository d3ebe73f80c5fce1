#include "analyzer/load/debug.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdlib.h>

#include "analyzer/load/debug_image.h"
#include "analyzer/load/import.h"

#define DWARF_FUNCTIONS(X)                                                                         \
	X(dwarf_begin_elf)                                                                         \
	X(dwarf_end)                                                                               \
	X(dwarf_get_units)                                                                         \
	X(dwarf_ranges)                                                                            \
	X(dwarf_child)                                                                             \
	X(dwarf_siblingof)                                                                         \
	X(dwarf_tag)                                                                               \
	X(dwarf_diename)                                                                           \
	X(dwarf_diecu)                                                                             \
	X(dwarf_srclang)                                                                           \
	X(dwarf_attr)                                                                              \
	X(dwarf_formstring)                                                                        \
	X(dwarf_formudata)                                                                         \
	X(dwarf_getsrc_die)                                                                        \
	X(dwarf_getsrcfiles)                                                                       \
	X(dwarf_filesrc)                                                                           \
	X(dwarf_linesrc)                                                                           \
	X(dwarf_lineno)

enum {
	DEEPEST_ENTRY = 200,
	REMEMBERED_FILES = 61,
};

/* A compile unit, or a call that was inlined. */
struct scope {
	Dwarf_Die entry;
	struct scope *caller;

	/* Of a unit, once it has been read. */
	struct range_index *calls;
	Dwarf_Files *files;
	const char *directory; /* in which the compiler ran, or null */

	/* Of a call, once it has been read. */
	bool is_read;
	const char *callee, *call_file;
	uint64_t call_line;
};

struct known_file {
	const struct scope *unit;
	const char *name, *path;
};

struct range {
	struct wl_position begin; /* in section 0 */
	uint64_t end;
	unsigned depth;
	struct scope *scope;
	const struct range *around; /* the nearest earlier range that reaches this one */
};

struct range_index {
	WL_LIST(struct range) ranges;
};

struct debug {
	struct wl_arena *arena;
	struct wl_elf elf;
	Dwarf *dwarf;
	struct range_index units;
	const char *producer;
	struct known_file known_files[REMEMBERED_FILES]; /* by the address of the name */
	struct {
		DWARF_FUNCTIONS(WL_IMPORT_FIELD)
	} lib;
};

static struct scope *add_scope(struct debug *debug, struct range_index *index, Dwarf_Die *entry,
			       struct scope *caller, unsigned depth)
{
	struct scope *scope = WL_NEW(debug->arena, struct scope, 1);
	*scope = (struct scope){ .entry = *entry, .caller = caller };

	Dwarf_Addr base = 0;
	Dwarf_Addr begin = 0;
	Dwarf_Addr end = 0;
	for (ptrdiff_t at = 0; (at = debug->lib.dwarf_ranges(entry, at, &base, &begin, &end)) > 0;)
		if (begin && begin < end) /* the linker moves discarded code to 0 */
			*WL_APPEND(debug->arena, &index->ranges) =
				(struct range){ { 0, begin }, end, depth, scope, NULL };
	return scope;
}

static int compare_ranges(const void *left, const void *right)
{
	const struct range *a = left;
	const struct range *b = right;
	int order = wl_compare_positions(a, b);
	return order ? order : (int)a->depth - (int)b->depth;
}

static const struct range *first_to_reach(const struct range *range, uint64_t address)
{
	while (range && range->end <= address)
		range = range->around;
	return range;
}

static void sort_index(struct range_index *index)
{
	struct range *ranges = index->ranges.items;
	WL_SORT(&index->ranges, compare_ranges);
	for (size_t i = 1; i < index->ranges.count; i++)
		ranges[i].around = first_to_reach(&ranges[i - 1], ranges[i].begin.address);
}

static struct scope *innermost(const struct range_index *index, uint64_t address)
{
	size_t count =
		wl_count_before(index->ranges.items, index->ranges.count, sizeof(struct range),
				(struct wl_position){ 0, address + 1 });
	const struct range *range =
		count ? first_to_reach(&index->ranges.items[count - 1], address) : NULL;
	return range ? range->scope : NULL;
}

/* clang makes an OpenCL kernel a stub that calls its body, under the same name. */
static bool is_kernel_body(const struct debug *debug, Dwarf_Die *call, Dwarf_Die *parent)
{
	const char *callee = debug->lib.dwarf_diename(call);
	const char *caller = debug->lib.dwarf_diename(parent);
	Dwarf_Die unit;
	return debug->lib.dwarf_tag(parent) == DW_TAG_subprogram && callee && caller &&
	       strcmp(callee, caller) == 0 &&
	       debug->lib.dwarf_srclang(debug->lib.dwarf_diecu(call, &unit, NULL, NULL)) ==
		       DW_LANG_OpenCL;
}

static void add_calls(struct debug *debug, struct range_index *index, Dwarf_Die *parent,
		      struct scope *caller, unsigned depth)
{
	Dwarf_Die entry;
	if (depth > DEEPEST_ENTRY || debug->lib.dwarf_child(parent, &entry) != 0)
		return;
	do {
		int tag = debug->lib.dwarf_tag(&entry);
		if (tag == DW_TAG_inlined_subroutine && !is_kernel_body(debug, &entry, parent))
			add_calls(debug, index, &entry,
				  add_scope(debug, index, &entry, caller, depth), depth + 1);
		else if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine ||
			 tag == DW_TAG_lexical_block || tag == DW_TAG_namespace)
			add_calls(debug, index, &entry, caller, depth + 1);
	} while (debug->lib.dwarf_siblingof(&entry, &entry) == 0);
}

static bool open_debug(void *context, struct wl_error *error)
{
	struct wl_object_state *state = context;
	struct wl_elf_section section;
	if (!wl_elf_find_section(&state->elf, ".debug_info", &section))
		return false;

	struct debug *debug = WL_ZEROED(&state->arena, struct debug, 1);
	debug->arena = &state->arena;
	if (!WL_IMPORT("libdw.so.1", DWARF_FUNCTIONS, &debug->lib, error) ||
	    !wl_elf_open(&debug->elf, wl_debug_image(state), error))
		return false;
	debug->dwarf = debug->lib.dwarf_begin_elf(debug->elf.handle, DWARF_C_READ, NULL);
	if (!debug->dwarf) {
		wl_elf_close(&debug->elf);
		return false;
	}
	state->debug.value = debug;

	/* clang writes no .debug_aranges, so the units are indexed here. */
	struct range_index units = { 0 };
	Dwarf_Die entry;
	for (Dwarf_CU *unit = NULL;
	     debug->lib.dwarf_get_units(debug->dwarf, unit, &unit, NULL, NULL, &entry, NULL) == 0;)
		if (entry.cu)
			add_scope(debug, &units, &entry, NULL, 0);
	sort_index(&units);
	debug->units = units;

	Dwarf_Attribute storage;
	if (units.ranges.count)
		debug->producer = debug->lib.dwarf_formstring(debug->lib.dwarf_attr(
			&units.ranges.items[0].scope->entry, DW_AT_producer, &storage));
	return true;
}

const char *wl_debug_producer(struct wl_object_state *state)
{
	const struct debug *debug = wl_deferred_value(state, &state->debug, open_debug);
	return debug ? debug->producer : NULL;
}

void wl_debug_close(struct wl_object_state *state)
{
	struct debug *debug = state->debug.value;
	if (debug) {
		debug->lib.dwarf_end(debug->dwarf);
		wl_elf_close(&debug->elf);
	}
}

struct query {
	struct debug *debug;
	uint64_t address;
	struct wl_source_line *lines;
	size_t count, capacity;
};

/* Line 0 stands for code that the compiler made up. */
static void add_line(struct query *query, const char *file, uint64_t line,
		     const struct scope *inside)
{
	if (file && line != 0 && line <= INT32_MAX && query->count < query->capacity)
		query->lines[query->count++] = (struct wl_source_line){
			.file = file,
			.function = inside ? inside->callee : NULL,
			.line = (uint32_t)line,
		};
}

/* `name` is libdw's, and may be null. */
static const char *path_of(struct debug *debug, const struct scope *unit, const char *name)
{
	struct known_file *known = &debug->known_files[(uintptr_t)name % REMEMBERED_FILES];
	if (!name || (known->name == name && known->unit == unit))
		return name ? known->path : NULL;
	const char *path = name;
	while (strncmp(path, "./", 2) == 0)
		path += 2;
	/* libdw joins only the files of that directory itself, not those of "../include". */
	if (path[0] != '/' && unit->directory && unit->directory[0] == '/')
		path = wl_arena_printf(debug->arena, "%s/%s", unit->directory, path);
	*known = (struct known_file){ unit, name, path };
	return path;
}

static uint64_t attribute(const struct debug *debug, const struct scope *scope, unsigned name)
{
	Dwarf_Attribute storage;
	Dwarf_Word value = 0;
	debug->lib.dwarf_formudata(
		debug->lib.dwarf_attr((Dwarf_Die *)&scope->entry, name, &storage), &value);
	return value;
}

static bool read_unit(struct debug *debug, struct scope *unit)
{
	if (debug->lib.dwarf_getsrcfiles(&unit->entry, &unit->files, NULL) != 0)
		return false;
	Dwarf_Attribute storage;
	unit->directory = debug->lib.dwarf_formstring(
		debug->lib.dwarf_attr(&unit->entry, DW_AT_comp_dir, &storage));
	struct range_index *calls = WL_ZEROED(debug->arena, struct range_index, 1);
	add_calls(debug, calls, &unit->entry, NULL, 0);
	sort_index(calls);
	unit->calls = calls;
	return true;
}

static void read_call(struct debug *debug, const struct scope *unit, struct scope *call)
{
	uint64_t file = attribute(debug, call, DW_AT_call_file);
	call->callee = debug->lib.dwarf_diename(&call->entry);
	call->call_file =
		path_of(debug, unit, debug->lib.dwarf_filesrc(unit->files, file, NULL, NULL));
	call->call_line = attribute(debug, call, DW_AT_call_line);
	call->is_read = true;
}

static bool answer(void *context, struct wl_error *error)
{
	struct query *query = context;
	struct debug *debug = query->debug;
	struct scope *unit = innermost(&debug->units, query->address);
	Dwarf_Line *row = unit ? debug->lib.dwarf_getsrc_die(&unit->entry, query->address) : NULL;
	int line = 0;
	if (!row || debug->lib.dwarf_lineno(row, &line) != 0 ||
	    (!unit->calls && !read_unit(debug, unit)))
		return wl_fail(error, "no line");

	struct scope *inner = innermost(unit->calls, query->address);
	for (struct scope *call = inner; call; call = call->caller)
		if (!call->is_read)
			read_call(debug, unit, call);
	add_line(query, path_of(debug, unit, debug->lib.dwarf_linesrc(row, NULL, NULL)),
		 (uint64_t)line, inner);
	for (const struct scope *call = inner; call; call = call->caller)
		add_line(query, call->call_file, call->call_line, call->caller);
	return true;
}

size_t wl_debug_lines(struct wl_object_state *state, struct wl_position position,
		      struct wl_source_line *lines, size_t capacity)
{
	struct wl_error ignored;
	struct query query = {
		.debug = wl_deferred_value(state, &state->debug, open_debug),
		.address = wl_debug_address(state, position),
		.lines = lines,
		.capacity = capacity,
	};
	if (!query.debug)
		return 0;
	/* libdw fills its caches without locks. */
	pthread_mutex_lock(&state->lock);
	wl_arena_run(&state->arena, answer, &query, &ignored);
	pthread_mutex_unlock(&state->lock);
	return query.count;
}
