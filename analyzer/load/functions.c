#include "analyzer/load/functions.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "analyzer/load/descriptor.h"
#include "analyzer/load/labels.h"
#include "analyzer/load/limits.h"
#include "analyzer/load/unnamed.h"

/* A claim that a function starts at a position. */
struct start {
	struct wl_position at;
	uint64_t size; /* 0 if not stated */
	const char *name;
	const struct wl_kernel *kernel;
	uint32_t symbol; /* its index, which settles ties */
	uint8_t wave_size;
	bool global, is_snippet;
};

struct finder {
	struct wl_object_state *state;
	struct wl_arena *arena;
	WL_LIST(struct start) starts;
	uint64_t name_budget;
};

static uint64_t end_of(const struct wl_section *section)
{
	return section->address + section->code.size;
}

static struct wl_bytes code_between(const struct wl_section *section, uint64_t begin, uint64_t end)
{
	return (struct wl_bytes){ section->code.data + (begin - section->address), end - begin };
}

/* Symbols may share a name, so the sum of the lengths has a limit too. */
static bool measure_name(struct finder *finder, const char *name, size_t *length,
			 struct wl_error *error)
{
	*length = strnlen(name, WL_MAX_NAME_BYTES + 1);
	if (*length > WL_MAX_NAME_BYTES || *length > finder->name_budget)
		return wl_fail(error, "symbol names are over the limit of 1 MiB");
	finder->name_budget -= *length;
	return true;
}

/* Where the entry offset in the header at `header` points. */
static const struct wl_load_region *find_entry(struct finder *finder, struct wl_position header,
					       const uint8_t *bytes, uint64_t *entry)
{
	const struct wl_object_state *state = finder->state;
	*entry = header.address + wl_le64(bytes + WL_ENTRY_OFFSET_AT);
	if (!state->object.relocatable)
		return wl_code_at(state, *entry);

	uint32_t section = header.section;
	header.address += WL_ENTRY_OFFSET_AT;
	const struct wl_relocation *relocation = wl_open_relocation_at(&state->object, header);
	if (relocation) {
		section = relocation->symbol.section;
		*entry = relocation->symbol.address + (uint64_t)relocation->addend -
			 WL_ENTRY_OFFSET_AT;
	}
	if (section >= state->region_count || !state->regions[section].executable ||
	    *entry >= state->regions[section].section.code.size)
		return NULL;
	return &state->regions[section];
}

/* Moves `start` from a kernel's header to its code. */
static bool read_kernel(struct finder *finder, const struct wl_section *home, size_t header_size,
			struct start *start, struct wl_error *error)
{
	struct wl_bytes header;
	if (!wl_slice(home->code, start->at.address - home->address, header_size, &header))
		return wl_fail(error, "the descriptor of kernel %s lies outside its section",
			       start->name);

	struct wl_kernel *kernel = WL_NEW(finder->arena, struct wl_kernel, 1);
	start->kernel = kernel;
	start->wave_size =
		wl_read_kernel_header(finder->state->object.target.processor, header, kernel);

	uint64_t entry = 0;
	const struct wl_load_region *code = find_entry(finder, start->at, header.data, &entry);
	if (!code)
		return wl_fail(error, "the descriptor of kernel %s points at no code", start->name);

	/* The symbol of an amd_kernel_code_t covers both the header and the code. */
	uint64_t skipped = entry - start->at.address;
	bool covers_code = header_size == WL_KERNEL_CODE_SIZE && start->size > skipped;
	start->size = covers_code ? start->size - skipped : 0;
	start->at = (struct wl_position){ code->section.index, entry };
	return true;
}

static struct start start_of(const struct wl_elf_symbol *symbol,
			     const struct wl_load_region *region, size_t index)
{
	return (struct start){
		.at = { region->section.index, symbol->value },
		.size = symbol->size,
		.name = symbol->name,
		.symbol = (uint32_t)index,
		.global = symbol->global,
	};
}

static bool read_symbol(struct finder *finder, size_t index, struct wl_error *error)
{
	struct wl_elf_symbol symbol = wl_elf_symbol(&finder->state->symbols, index);
	const struct wl_load_region *region = wl_region_of(finder->state, &symbol);
	if (!region || (symbol.type == STT_NOTYPE && region->executable))
		return true;

	size_t length = 0;
	if (!measure_name(finder, symbol.name, &length, error))
		return false;

	const struct wl_section *home = &region->section;
	struct start start = start_of(&symbol, region, index);
	if (symbol.type == WL_STT_HSA_KERNEL && region->executable) {
		if (!read_kernel(finder, home, WL_KERNEL_CODE_SIZE, &start, error))
			return false;
	} else if (symbol.type == STT_FUNC && region->executable) {
		if (symbol.value - home->address > home->code.size)
			return wl_fail(error, "function %s lies outside its section", symbol.name);
		if (symbol.value == end_of(home))
			return true;
	} else if (length > 3 && strcmp(symbol.name + length - 3, ".kd") == 0) {
		char *name = WL_NEW(finder->arena, char, length - 2);
		*(char *)mempcpy(name, symbol.name, length - 3) = '\0';
		start.name = name;
		if (!read_kernel(finder, home, WL_DESCRIPTOR_SIZE, &start, error))
			return false;
	} else {
		return true;
	}
	*WL_APPEND(finder->arena, &finder->starts) = start;
	return true;
}

/* Among aliases, the one that names the function comes first. */
static int compare_starts(const void *left, const void *right)
{
	const struct start *a = left;
	const struct start *b = right;
	int order = wl_compare_positions(a, b);
	if (order)
		return order;
	if (!a->kernel != !b->kernel)
		return a->kernel ? -1 : 1;
	if (!a->size != !b->size)
		return a->size ? -1 : 1;
	if (a->global != b->global)
		return a->global ? -1 : 1;
	return (a->symbol > b->symbol) - (a->symbol < b->symbol);
}

/* Sorts, and makes one start of all aliases. Returns how many are left. */
static size_t merge_aliases(struct start *starts, size_t count)
{
	size_t kept = 0;
	if (count)
		qsort(starts, count, sizeof(*starts), compare_starts);
	for (size_t i = 0; i < count; i++) {
		if (kept && wl_compare_positions(&starts[kept - 1], &starts[i]) == 0)
			starts[kept - 1].size = MAX(starts[kept - 1].size, starts[i].size);
		else
			starts[kept++] = starts[i];
	}
	return kept;
}

static void add_preload_entry(struct finder *finder, struct wl_function *function)
{
	struct wl_bytes code = code_between(function->section, function->address,
					    function->address + function->size);
	if (!function->kernel ||
	    !wl_has_preload_entry(finder->state->object.target.processor, function->kernel, code))
		return;
	uint64_t *entry = WL_NEW(finder->arena, uint64_t, 1);
	*entry = function->address + WL_PRELOAD_ENTRY;
	function->entries = entry;
	function->entry_count = 1;
}

/* Generators also give the type of a function to labels that are only branched to. */
static bool stands_alone(const struct wl_section *section, const struct start *start)
{
	return start->size ||
	       (start->global &&
		wl_follows_return(section->code, start->at.address - section->address));
}

/* Makes a function of the first of `starts`. Returns how many of them it covers. */
static size_t take_function(struct finder *finder, const struct start *starts, size_t count,
			    struct wl_function *function)
{
	const struct wl_object_state *state = finder->state;
	const struct start *first = &starts[0];
	const struct wl_section *section = &state->regions[first->at.section].section;
	uint64_t end = end_of(section);
	if (first->size && first->size < end - first->at.address)
		end = first->at.address + first->size;

	size_t taken = 1;
	for (; taken < count; taken++) {
		const struct start *next = &starts[taken];
		if (next->at.section != first->at.section || next->at.address >= end)
			break;
		if (next->kernel || (!first->size && stands_alone(section, next))) {
			end = next->at.address;
			break;
		}
	}

	uint8_t fixed_wave_size = wl_fixed_wave_size(state->object.target.processor);
	*function = (struct wl_function){
		.name = first->name,
		.section = section,
		.address = first->at.address,
		.size = end - first->at.address,
		.kernel = first->kernel,
		.is_shader = !first->kernel &&
			     state->elf.header.e_ident[EI_OSABI] == WL_OSABI_MESA && first->global,
		.is_snippet = first->is_snippet,
		.wave_size = first->kernel ? first->wave_size : fixed_wave_size,
	};
	add_preload_entry(finder, function);
	return taken;
}

static void make_functions(struct finder *finder)
{
	struct wl_object_state *state = finder->state;
	size_t count = merge_aliases(finder->starts.items, finder->starts.count);
	size_t made = 0;

	finder->starts.count = count;
	state->functions = WL_NEW(finder->arena, struct wl_function, count);
	for (size_t i = 0; i < count;)
		i += take_function(finder, finder->starts.items + i, count - i,
				   &state->functions[made++]);
	state->object.functions = state->functions;
	state->object.function_count = made;
}

/* By a label at its start, or else by its place. */
static const char *name_for(struct finder *finder, struct wl_position at)
{
	const struct wl_object_state *state = finder->state;
	const struct wl_label *label =
		wl_label_from(&state->object, &state->regions[at.section].section, at.address);
	if (label->name && label->address == at.address)
		return label->name;

	const char *section = wl_elf_section(&state->elf, at.section).name;
	uint64_t offset = at.address - state->regions[at.section].section.address;
	if (!*section)
		section = ".text";
	return offset ? wl_arena_printf(finder->arena, "%.200s+%#" PRIx64, section, offset)
		      : wl_arena_printf(finder->arena, "%.200s", section);
}

static void add_unnamed(struct finder *finder, const struct wl_section *section, uint64_t begin,
			uint64_t end)
{
	*WL_APPEND(finder->arena, &finder->starts) = (struct start){
		.at = { section->index, begin },
		.size = end - begin,
		.is_snippet =
			finder->state->object.relocatable && !finder->state->object.function_count,
	};
}

static void search_gap(struct finder *finder, const struct wl_section *section, uint64_t begin,
		       uint64_t end)
{
	size_t offset = 0;
	begin = MIN(roundup(begin, 4), end);
	if (wl_find_unnamed_code(code_between(section, begin, end), &offset))
		add_unnamed(finder, section, begin + offset, end);
}

static void search_gaps(struct finder *finder)
{
	const struct wl_object_state *state = finder->state;
	const struct wl_function *next = state->functions;
	const struct wl_function *last = next + state->object.function_count;

	for (size_t i = 1; i < state->region_count; i++) {
		const struct wl_section *section = &state->regions[i].section;
		uint64_t covered = section->address;
		if (!state->regions[i].executable || section->code.size == 0)
			continue;
		/* Where nothing has a symbol, as in a snippet, code need not end properly. */
		if (state->object.function_count == 0 && !wl_is_padding(section->code)) {
			add_unnamed(finder, section, covered, end_of(section));
			continue;
		}
		for (; next < last && next->section == section; next++) {
			search_gap(finder, section, covered, next->address);
			covered = next->address + next->size;
		}
		search_gap(finder, section, covered, end_of(section));
	}
}

/* One gap of a stripped object may hold many functions. The addresses that calls use part them. */
static void split_at_callees(struct finder *finder, size_t first_gap)
{
	const struct wl_object_state *state = finder->state;
	size_t gap_count = finder->starts.count - first_gap;

	for (size_t i = 1; i < state->region_count; i++) {
		const struct wl_section *section = &state->regions[i].section;
		size_t cursor = 0;
		uint64_t offset = 0;
		while (state->regions[i].executable &&
		       wl_next_computed_address(section->code, &cursor, &offset)) {
			struct wl_position callee = { section->index, section->address + offset };
			const struct start *gaps = finder->starts.items + first_gap;
			size_t before = wl_count_before(gaps, gap_count, sizeof(*gaps), callee);
			const struct start *gap = before ? &gaps[before - 1] : NULL;
			if (gap && gap->at.section == callee.section && offset % 4 == 0 &&
			    callee.address - gap->at.address < gap->size &&
			    wl_follows_return(section->code, offset))
				add_unnamed(finder, section, callee.address,
					    gap->at.address + gap->size);
		}
	}
}

static void add_unnamed_functions(struct finder *finder)
{
	size_t named = finder->starts.count;
	search_gaps(finder);
	if (finder->starts.count == named)
		return;
	if (finder->state->symbols.dynamic_only)
		split_at_callees(finder, named);

	struct start *added = finder->starts.items + named;
	size_t count = merge_aliases(added, finder->starts.count - named);
	for (size_t i = 0; i < count; i++) {
		added[i].name = name_for(finder, added[i].at);
		if (i + 1 < count && added[i + 1].at.section == added[i].at.section)
			added[i].size =
				MIN(added[i].size, added[i + 1].at.address - added[i].at.address);
	}
	finder->starts.count = named + count;
	make_functions(finder);
}

bool wl_read_functions(struct wl_object_state *state, struct wl_error *error)
{
	struct finder finder = {
		.state = state,
		.arena = &state->arena,
		.name_budget = 16 * (state->symbols.names.size + WL_MAX_NAME_BYTES),
	};
	for (size_t i = 1; i < state->symbols.count; i++) {
		if (!read_symbol(&finder, i, error))
			return false;
		if (finder.starts.count > 2 * (size_t)WL_MAX_FUNCTIONS)
			break; /* a kernel has two symbols */
	}
	bool too_many = finder.starts.count > 2 * (size_t)WL_MAX_FUNCTIONS;
	if (!too_many) {
		make_functions(&finder);
		add_unnamed_functions(&finder);
	}
	if (too_many || state->object.function_count > WL_MAX_FUNCTIONS)
		return wl_fail(error, "the code object is over the limit of %d functions",
			       WL_MAX_FUNCTIONS);

	for (size_t i = 0; i < state->object.function_count; i++)
		if (state->functions[i].size > WL_MAX_FUNCTION_BYTES)
			return wl_fail(error, "function %s is over the limit of 256 MiB",
				       state->functions[i].name);
	return true;
}
