#include "lib/fix/binary/image.h"

#include <sys/param.h>

#include "analyzer/load/descriptor.h"
#include "analyzer/load/slices.h"

struct writer {
	const struct wl_survey *survey;
	const struct wl_tables *tables;
	const struct wl_layout *layout;
	const struct wl_moves *moves;
	uint8_t *image;
};

static uint64_t moved(const struct writer *writer, struct wl_position at)
{
	return at.address + (uint64_t)wl_shift_of(writer->moves, at);
}

static uint64_t moved_address(const struct writer *writer, uint64_t address)
{
	return moved(writer, (struct wl_position){ 0, address });
}

static uint64_t moved_size(const struct writer *writer, struct wl_position at, uint64_t size)
{
	struct wl_position end = wl_plus(at, (int64_t)size);
	return size ? end.address + (uint64_t)wl_shift_of_end(writer->moves, end) -
			       moved(writer, at)
		    : 0;
}

static struct wl_position section_start(const struct wl_tables *tables, uint32_t index)
{
	const struct wl_object *object = tables->object;
	return wl_position_in(
		object, index,
		object->relocatable ? 0 : wl_elf_section(tables->elf, index).header.sh_addr);
}

uint8_t *wl_moved_bytes(const struct wl_tables *tables, const struct wl_layout *layout,
			uint8_t *image, uint32_t index, struct wl_position at, size_t size)
{
	struct wl_elf_section old = wl_elf_section(tables->elf, index);
	struct wl_position start = section_start(tables, index);
	struct wl_bytes bytes;
	if (!old.bytes.size)
		return NULL;
	const struct wl_section_layout *section = &layout->sections[index];
	uint64_t offset = at.address - start.address +
			  (uint64_t)(wl_shift_of_inst(&layout->moves, at) -
				     wl_shift_of(&layout->moves, start));
	return wl_slice((struct wl_bytes){ image + section->offset, section->size }, offset, size,
			&bytes)
		       ? image + section->offset + offset
		       : NULL;
}

static void write_contents(const struct writer *writer, uint32_t index)
{
	const struct wl_section_layout *section = &writer->layout->sections[index];
	struct wl_bytes old = wl_elf_section(writer->tables->elf, index).bytes;
	if (section->is_dropped || !old.size)
		return;
	uint64_t start = section_start(writer->tables, index).address;
	uint8_t *out = writer->image + section->offset;
	size_t copied = 0;
	for (size_t i = 0; i < section->splice_count; i++) {
		const struct wl_splice *splice =
			&writer->layout->splices.items[section->first_splice + i];
		size_t offset = splice->at.address - start;
		out = mempcpy(out, old.data + copied, offset - copied);
		for (size_t n = 0; n < splice->size / 4; n++, out += 4)
			wl_store_le(out, splice->words ? splice->words[n] : (uint32_t)WL_S_NOP, 4);
		copied = offset + splice->removed;
	}
	memcpy(out, old.data + copied, old.size - copied);
}

static void write_section_header(const struct writer *writer, uint32_t index)
{
	const struct wl_section_layout *section = &writer->layout->sections[index];
	GElf_Shdr header = wl_elf_section(writer->tables->elf, index).header;
	if (header.sh_flags & SHF_ALLOC && !writer->tables->object->relocatable)
		header.sh_addr += section->offset - header.sh_offset;
	if (section->is_dropped)
		header.sh_flags &= ~(uint64_t)SHF_COMPRESSED;
	header.sh_offset = section->offset;
	header.sh_size = section->size;
	memcpy(writer->image + writer->layout->headers_offset + index * sizeof(header), &header,
	       sizeof(header));
}

static void write_file_headers(const struct writer *writer)
{
	const struct wl_elf *elf = writer->tables->elf;
	GElf_Ehdr header = elf->header;
	memcpy(writer->image, elf->image.data, writer->layout->kept_start);
	header.e_shoff = writer->layout->headers_offset;
	header.e_entry = moved_address(writer, header.e_entry);
	memcpy(writer->image, &header, sizeof(header));

	for (size_t i = 0; i < elf->segment_count; i++) {
		struct wl_bytes unused;
		GElf_Phdr segment = wl_elf_segment(elf, i, &unused);
		struct wl_position start = { 0, segment.p_vaddr };
		uint64_t shift = moved(writer, start) - segment.p_vaddr;
		segment.p_filesz = moved_size(writer, start, segment.p_filesz);
		segment.p_memsz = moved_size(writer, start, segment.p_memsz);
		segment.p_vaddr += shift;
		segment.p_paddr += shift;
		/* One of only zeros may have been given an offset at the very end of the file. */
		segment.p_offset += shift;
		if (!segment.p_filesz && segment.p_offset > writer->layout->file_size)
			segment.p_offset %= MAX(segment.p_align, 1);
		memcpy(writer->image + header.e_phoff + i * sizeof(segment), &segment,
		       sizeof(segment));
	}
}

static uint8_t *entry_of(const struct writer *writer, uint32_t table, size_t offset)
{
	const struct wl_section_layout *section = &writer->layout->sections[table];
	return section->is_dropped || section->splice_count
		       ? NULL
		       : writer->image + section->offset + offset;
}

/* In a relocatable object, the linker fills this in unless header and code share a section. */
static void write_entry_offset(const struct writer *writer, const struct wl_symbol_entry *header)
{
	const struct wl_tables *tables = writer->tables;
	struct wl_position field = wl_plus(header->at, WL_ENTRY_OFFSET_AT);
	uint8_t *out =
		wl_moved_bytes(tables, writer->layout, writer->image, header->section, field, 8);
	struct wl_bytes old;
	if (!out || wl_relocation_within(tables, field, 8) ||
	    !wl_slice(wl_elf_section(tables->elf, header->section).bytes,
		      field.address - section_start(tables, header->section).address, 8, &old))
		return;
	struct wl_position entry = wl_plus(header->at, (int64_t)wl_le64(old.data));
	wl_store_le(out, moved(writer, entry) - moved(writer, header->at), 8);
}

static void write_symbol(const struct writer *writer, const struct wl_symbol_entry *symbol)
{
	uint8_t *entry = entry_of(writer, symbol->table, symbol->offset);
	bool is_dropped = symbol->section < writer->tables->elf->section_count &&
			  writer->layout->sections[symbol->section].is_dropped;
	if (!entry || (symbol->at.section == WL_ELSEWHERE && !is_dropped))
		return;
	wl_store_le(entry + offsetof(Elf64_Sym, st_value),
		    is_dropped ? 0 : moved(writer, symbol->at), 8);
	wl_store_le(entry + offsetof(Elf64_Sym, st_size),
		    is_dropped ? 0 : moved_size(writer, symbol->at, symbol->size), 8);
	if (wl_names_kernel_header(symbol))
		write_entry_offset(writer, symbol);
}

/* The distance that an instruction has left to the linker here, or null. */
static const struct wl_distance *distance_of(const struct writer *writer,
					     const struct wl_relocation_entry *relocation)
{
	const struct wl_distance *all = writer->survey->distances.items;
	size_t count = writer->survey->distances.count;
	/* A branch has it in its first word, and a literal is the second. */
	struct wl_position holder =
		wl_plus(relocation->at, relocation->type == WL_R_REL16 ? 0 : -4);
	for (size_t i = wl_count_before(all, count, sizeof(*all), holder);
	     i < count && wl_compare_positions(&all[i], &holder) == 0; i++)
		if (all[i].field == WL_IN_RELOCATION)
			return &all[i];
	return NULL;
}

static uint64_t moved_addend(const struct writer *writer,
			     const struct wl_relocation_entry *relocation)
{
	const struct wl_symbol_entry *symbol = relocation->symbol;
	uint64_t addend = (uint64_t)relocation->addend;
	bool through_got = wl_is_through_got(relocation->type);
	uint64_t symbol_shift = through_got ? 0 : (uint64_t)wl_shift_of(writer->moves, symbol->at);
	if (relocation->type == WL_R_RELATIVE64)
		return moved_address(writer, addend);

	const struct wl_distance *distance = distance_of(writer, relocation);
	if (distance)
		return addend + (uint64_t)wl_moved_value(distance, writer->moves) -
		       (uint64_t)distance->value - symbol_shift +
		       (uint64_t)wl_shift_of_inst(writer->moves, relocation->at);

	/*
	 * In a distance from data, part of the addend leads back to where it counts from. For a
	 * descriptor that part is known; elsewhere only a symbol of its own says what is meant.
	 */
	struct wl_position to = wl_plus(symbol->at, relocation->addend);
	if (relocation->type == WL_R_REL64 &&
	    relocation->at.address % WL_DESCRIPTOR_SIZE == WL_ENTRY_OFFSET_AT)
		to = wl_plus(to, -WL_ENTRY_OFFSET_AT);
	else if (through_got ||
		 (wl_is_pc_relative(relocation->type) && symbol->type != STT_SECTION))
		return addend;
	return addend + (uint64_t)wl_shift_of(writer->moves, to) - symbol_shift;
}

static void write_relocation(const struct writer *writer,
			     const struct wl_relocation_entry *relocation)
{
	uint8_t *entry = entry_of(writer, relocation->table, relocation->offset);
	uint64_t addend = moved_addend(writer, relocation);
	if (!entry)
		return;
	wl_store_le(entry + offsetof(Elf64_Rela, r_offset),
		    relocation->at.address +
			    (uint64_t)wl_shift_of_inst(writer->moves, relocation->at),
		    8);
	if (!relocation->addend_in_place) {
		wl_store_le(entry + offsetof(Elf64_Rela, r_addend), addend, 8);
		return;
	}
	size_t size = relocation->type == WL_R_REL16 ? 2 : 4;
	uint8_t *place = wl_moved_bytes(writer->tables, writer->layout, writer->image,
					relocation->at.section, relocation->at, size);
	if (place)
		wl_store_le(place, addend, size);
}

static bool holds_address(uint64_t tag)
{
	static const uint64_t tags[] = {
		DT_PLTGOT,  DT_HASH,	 DT_STRTAB,	DT_SYMTAB,	  DT_RELA,   DT_INIT,
		DT_FINI,    DT_REL,	 DT_JMPREL,	DT_INIT_ARRAY,	  DT_VERSYM, DT_VERDEF,
		DT_VERNEED, DT_GNU_HASH, DT_FINI_ARRAY, DT_PREINIT_ARRAY,
	};
	for (size_t i = 0; i < WL_COUNT_OF(tags); i++)
		if (tags[i] == tag)
			return true;
	return false;
}

static void write_dynamic(const struct writer *writer, uint32_t index, size_t size)
{
	uint8_t *table = entry_of(writer, index, 0);
	for (size_t at = 0; table && at + sizeof(Elf64_Dyn) <= size; at += sizeof(Elf64_Dyn)) {
		uint8_t *value = table + at + offsetof(Elf64_Dyn, d_un);
		if (holds_address(wl_le64(table + at)))
			wl_store_le(value, moved_address(writer, wl_le64(value)), 8);
	}
}

void wl_write_image(const struct wl_survey *survey, const struct wl_layout *layout, uint8_t *image)
{
	const struct wl_tables *tables = &survey->tables;
	const struct writer writer = { survey, tables, layout, &layout->moves, image };
	write_file_headers(&writer);
	for (uint32_t i = 1; i < tables->elf->section_count; i++) {
		struct wl_elf_section section = wl_elf_section(tables->elf, i);
		write_contents(&writer, i);
		write_section_header(&writer, i);
		if (section.header.sh_type == SHT_DYNAMIC)
			write_dynamic(&writer, i, section.bytes.size);
		/* A length of 0 ends the list of frames, which a segment has to keep room for. */
		if (strcmp(section.name, ".eh_frame") == 0 && section.bytes.size &&
		    !layout->sections[i].is_dropped)
			memset(image + layout->sections[i].offset, 0, layout->sections[i].size);
	}
	for (size_t i = 0; i < tables->symbols.count; i++)
		write_symbol(&writer, &tables->symbols.items[i]);
	for (size_t i = 0; i < tables->relocations.count; i++)
		write_relocation(&writer, &tables->relocations.items[i]);
}
