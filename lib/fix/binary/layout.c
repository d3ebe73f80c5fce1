/*
 * In a linked object, a section moves equally far in the file and in memory, and a segment by
 * whole pages. So data keeps its alignment, and code and data never come to share a page.
 */
#include "lib/fix/binary/layout.h"

#include <sys/param.h>

#include "analyzer/load/slices.h"

enum {
	PAGE_SIZE = 4096,
	LARGEST_ALIGNMENT = 1 << 20,
};

struct placed {
	struct wl_position order; /* sections that are loaded come first, by address */
	uint32_t index;
};

struct planner {
	struct wl_arena *arena;
	const struct wl_survey *survey;
	const struct wl_edits *edits;
	const struct wl_elf *elf;
	struct wl_layout *layout;
	uint64_t page;

	/* Behind the last section that has been placed. */
	int64_t shift;
	uint64_t old_end, old_offset, new_end, new_offset;
	bool was_code;
};

static void splice(struct planner *planner, struct wl_splice splice, struct wl_position moves_from)
{
	*WL_APPEND(planner->arena, &planner->layout->splices) = splice;
	planner->shift += (int64_t)splice.size - splice.removed;
	wl_add_move(planner->arena, &planner->layout->moves, moves_from, planner->shift);
}

static void place_edit(struct planner *planner, const struct wl_edit *edit)
{
	struct wl_position end = wl_plus(edit->at, edit->size);
	struct wl_splice change = {
		.at = edit->kind == WL_INSERT_AFTER ? end : edit->at,
		.removed = edit->kind == WL_REPLACE ? edit->size : 0,
		.size = 4 * (uint32_t)edit->words.count,
		.words = edit->words.items,
	};
	splice(planner, change, edit->kind == WL_INSERT_BEFORE ? wl_plus(edit->at, 1) : end);
}

/* Padding gives way to growth before any is added. */
static void place_anchor(struct planner *planner, const struct wl_anchor *anchor,
			 uint64_t free_from)
{
	uint32_t excess = (uint32_t)((uint64_t)planner->shift % anchor->alignment);
	if (!excess || anchor->at.address < free_from)
		return;
	struct wl_splice change = { .at = anchor->at, .size = anchor->alignment - excess };
	if (excess <= anchor->padding && anchor->at.address - excess >= free_from)
		change = (struct wl_splice){ .at = wl_plus(anchor->at, -(int64_t)excess),
					     .removed = excess };
	splice(planner, change, anchor->at);
}

static bool is_within(struct wl_position at, struct wl_position start, uint64_t size)
{
	return at.section == start.section && at.address - start.address < size;
}

static void place_code(struct planner *planner, struct wl_position start, uint64_t size)
{
	const struct wl_edits *edits = planner->edits;
	const struct wl_anchor *anchors = planner->survey->anchors.items;
	size_t anchor_count = planner->survey->anchors.count;
	size_t e = wl_count_before(edits->items, edits->count, sizeof(*edits->items), start);
	size_t a = wl_count_before(anchors, anchor_count, sizeof(*anchors), start);
	for (uint64_t free_from = start.address;;) {
		const struct wl_edit *edit =
			e < edits->count && is_within(edits->items[e].at, start, size)
				? &edits->items[e]
				: NULL;
		if (a < anchor_count && is_within(anchors[a].at, start, size) &&
		    (!edit || anchors[a].at.address <= edit->at.address)) {
			place_anchor(planner, &anchors[a], free_from);
			free_from = MAX(free_from, anchors[a].at.address);
			a++;
		} else if (edit) {
			place_edit(planner, edit);
			free_from = edit->at.address + edit->size;
			e++;
		} else {
			return;
		}
	}
}

static void place_contents(struct planner *planner, uint32_t index, const GElf_Shdr *header)
{
	const struct wl_object *object = planner->survey->tables.object;
	struct wl_layout *layout = planner->layout;
	struct wl_section_layout *section = &layout->sections[index];
	int64_t shift_before = planner->shift;
	section->first_splice = layout->splices.count;
	if (header->sh_flags & SHF_EXECINSTR && header->sh_type != SHT_NOBITS)
		place_code(planner,
			   wl_position_in(object, index, object->relocatable ? 0 : header->sh_addr),
			   header->sh_size);
	section->splice_count = layout->splices.count - section->first_splice;
	section->size = header->sh_size + (uint64_t)(planner->shift - shift_before);
}

/* How far the next section must go to be clear of the last. Room that was left is used first. */
static int64_t shift_for(const struct planner *planner, const GElf_Shdr *header, int64_t last_shift)
{
	uint64_t address = header->sh_addr;
	uint64_t end = planner->new_end;
	bool is_code = header->sh_flags & SHF_EXECINSTR;
	if (is_code != planner->was_code &&
	    roundup(planner->old_end, PAGE_SIZE) <= address - address % PAGE_SIZE) {
		end = roundup(end, PAGE_SIZE);
		address -= address % PAGE_SIZE;
	}
	int64_t shift = MAX(last_shift, (int64_t)(end - address));
	if (header->sh_type != SHT_NOBITS)
		shift = MAX(shift, (int64_t)(planner->new_offset - header->sh_offset));
	uint64_t unit =
		is_code && planner->was_code ? MAX(header->sh_addralign, 256) : planner->page;
	return (int64_t)roundup((uint64_t)shift, MAX(unit, header->sh_addralign));
}

static bool place_loaded(struct planner *planner, uint32_t index, int64_t *last_shift,
			 struct wl_error *error)
{
	struct wl_elf_section old = wl_elf_section(planner->elf, index);
	GElf_Shdr header = old.header;
	struct wl_section_layout *section = &planner->layout->sections[index];
	bool has_bytes = header.sh_type != SHT_NOBITS;
	if (header.sh_addr < planner->old_end || header.sh_addr > INT64_MAX / 2 ||
	    header.sh_size > INT64_MAX / 2 || (has_bytes && header.sh_offset < planner->old_offset))
		return wl_fail(error,
			       "its sections are in one order in memory and another in the file");

	planner->shift = *last_shift = shift_for(planner, &header, *last_shift);
	/* An address that was worked out to lie just outside a section stays with it. */
	uint64_t border = header.sh_addr - (header.sh_addr - planner->old_end) / 2;
	wl_add_move(planner->arena, &planner->layout->moves, (struct wl_position){ 0, border },
		    planner->shift);
	section->offset = header.sh_offset + (uint64_t)planner->shift;
	place_contents(planner, index, &header);
	planner->layout->drops_debug_data |= strcmp(old.name, ".eh_frame") == 0;

	planner->old_end = header.sh_addr + header.sh_size;
	planner->new_end = planner->old_end + (uint64_t)planner->shift;
	planner->was_code = header.sh_flags & SHF_EXECINSTR;
	if (has_bytes) {
		planner->old_offset = header.sh_offset + header.sh_size;
		planner->new_offset = section->offset + section->size;
	}
	return true;
}

static bool describes_code(const struct wl_elf *elf, const struct wl_elf_section *section)
{
	return wl_has_prefix(section->name, ".debug_") ||
	       wl_has_prefix(section->name, ".zdebug_") ||
	       strcmp(section->name, ".eh_frame") == 0 ||
	       /* What --emit-relocs leaves. */
	       (elf->header.e_type != ET_REL && section->header.sh_type == SHT_RELA);
}

static void place_unloaded(struct planner *planner, uint32_t index)
{
	const struct wl_elf *elf = planner->elf;
	struct wl_elf_section old = wl_elf_section(elf, index);
	struct wl_section_layout *section = &planner->layout->sections[index];
	bool is_table = old.header.sh_type == SHT_RELA || old.header.sh_type == SHT_REL;
	struct wl_elf_section relocated = wl_elf_section(elf, is_table ? old.header.sh_info : 0);
	section->is_dropped = describes_code(elf, &old) || describes_code(elf, &relocated);
	section->offset = roundup(planner->new_offset, MAX(old.header.sh_addralign, 1));
	planner->layout->drops_debug_data |= section->is_dropped && old.bytes.size;
	planner->shift = 0;
	if (!section->is_dropped)
		place_contents(planner, index, &old.header);
	planner->new_offset =
		section->offset + (old.header.sh_type == SHT_NOBITS ? 0 : section->size);
}

static bool read_segments(struct planner *planner, struct wl_error *error)
{
	const GElf_Ehdr *header = &planner->elf->header;
	planner->page = PAGE_SIZE;
	for (size_t i = 0; i < planner->elf->segment_count; i++) {
		struct wl_bytes unused;
		GElf_Phdr segment = wl_elf_segment(planner->elf, i, &unused);
		if (segment.p_type == PT_LOAD)
			planner->page = MAX(planner->page, segment.p_align);
	}
	uint64_t table_end = header->e_phoff + planner->elf->segment_count * sizeof(Elf64_Phdr);
	planner->layout->kept_start =
		MAX(sizeof(Elf64_Ehdr), planner->elf->segment_count ? table_end : 0);
	planner->old_offset = planner->new_offset = planner->layout->kept_start;
	return (planner->page <= LARGEST_ALIGNMENT &&
		planner->new_offset <= planner->elf->image.size &&
		header->e_shentsize == sizeof(Elf64_Shdr)) ||
	       wl_fail(error, "its headers are not those of a code object");
}

bool wl_lay_out(struct wl_arena *arena, const struct wl_survey *survey,
		const struct wl_edits *edits, struct wl_layout *layout, struct wl_error *error)
{
	const struct wl_elf *elf = survey->tables.elf;
	bool linked = !survey->tables.object->relocatable;
	*layout = (struct wl_layout){ .sections = WL_ZEROED(arena, struct wl_section_layout,
							    elf->section_count) };
	struct planner planner = {
		.arena = arena, .survey = survey, .edits = edits, .elf = elf, .layout = layout
	};
	if (!read_segments(&planner, error))
		return false;

	WL_LIST(struct placed) order = { 0 };
	uint64_t padding = 0;
	for (uint32_t i = 1; i < elf->section_count; i++) {
		GElf_Shdr header = wl_elf_section(elf, i).header;
		bool is_loaded = linked && header.sh_flags & SHF_ALLOC;
		padding += MIN(header.sh_addralign, UINT32_MAX);
		*WL_APPEND(arena, &order) = (struct placed){
			{ !is_loaded, is_loaded ? header.sh_addr * 2 + (header.sh_size > 0) : i }, i
		};
	}
	if (padding > LARGEST_ALIGNMENT + elf->image.size)
		return wl_fail(error, "its sections ask for too much alignment");
	WL_SORT(&order, wl_compare_positions);

	int64_t last_shift = 0;
	for (size_t i = 0; i < order.count; i++) {
		if (order.items[i].order.section)
			place_unloaded(&planner, order.items[i].index);
		else if (!place_loaded(&planner, order.items[i].index, &last_shift, error))
			return false;
	}
	layout->headers_offset = roundup(planner.new_offset, 8);
	layout->file_size = layout->headers_offset + elf->section_count * sizeof(Elf64_Shdr);
	return true;
}
