#include "lib/fix/distances/tables.h"

/* The part of wl_tables.symbols that came from one section. */
struct range {
	size_t first, count;
};

static const struct wl_symbol_entry no_symbol = { .at.section = WL_ELSEWHERE, .name = "" };

static struct range read_symbols(struct wl_arena *arena, struct wl_tables *tables, uint32_t index)
{
	struct wl_elf_section table = wl_elf_section(tables->elf, index);
	struct wl_bytes names = wl_elf_section(tables->elf, table.header.sh_link).bytes;
	struct range range = { tables->symbols.count, table.bytes.size / sizeof(Elf64_Sym) };
	if (names.size && names.data[names.size - 1])
		names.size = 0;

	for (size_t i = 0; i < range.count; i++) {
		Elf64_Sym raw;
		memcpy(&raw, table.bytes.data + i * sizeof(raw), sizeof(raw));
		struct wl_symbol_entry *symbol = WL_APPEND(arena, &tables->symbols);
		*symbol = (struct wl_symbol_entry){
			.at = wl_position_in(tables->object, raw.st_shndx, raw.st_value),
			.size = raw.st_size,
			.name = raw.st_name < names.size ? (const char *)names.data + raw.st_name
							 : "",
			.section = raw.st_shndx,
			.type = ELF64_ST_TYPE(raw.st_info),
			.binding = ELF64_ST_BIND(raw.st_info),
			.visibility = ELF64_ST_VISIBILITY(raw.st_other),
			.table = index,
			.offset = i * sizeof(raw),
		};
		if (!(wl_elf_section(tables->elf, raw.st_shndx).header.sh_flags & SHF_ALLOC))
			symbol->at.section = WL_ELSEWHERE;
	}
	return range;
}

static int64_t addend_in_place(const struct wl_tables *tables, const GElf_Shdr *table,
			       const struct wl_relocation_entry *relocation)
{
	struct wl_bytes word;
	if (!wl_slice(wl_elf_section(tables->elf, table->sh_info).bytes, relocation->at.address, 4,
		      &word))
		return 0;
	return relocation->type == WL_R_REL16 ? (int16_t)wl_le16(word.data)
					      : (int32_t)wl_le32(word.data);
}

static bool read_relocations(struct wl_arena *arena, struct wl_tables *tables, uint32_t index,
			     const struct range *ranges, struct wl_error *error)
{
	struct wl_elf_section table = wl_elf_section(tables->elf, index);
	bool in_place = table.header.sh_type == SHT_REL;
	size_t size = in_place ? sizeof(Elf64_Rel) : sizeof(Elf64_Rela);
	uint32_t loaded = tables->object->relocatable ? table.header.sh_info : index;
	if (!(wl_elf_section(tables->elf, loaded).header.sh_flags & SHF_ALLOC))
		return true;
	if (in_place && !tables->object->relocatable)
		return wl_fail(error, "its dynamic relocations have no addends");

	struct range symbols =
		ranges[table.header.sh_link < tables->elf->section_count ? table.header.sh_link
									 : 0];
	struct wl_bytes entry;
	for (size_t at = 0; wl_slice(table.bytes, at, size, &entry); at += size) {
		uint64_t info = wl_le64(entry.data + offsetof(Elf64_Rela, r_info));
		size_t symbol = ELF64_R_SYM(info);
		if (symbol && symbol >= symbols.count)
			return wl_fail(error, "a relocation names no symbol");
		struct wl_relocation_entry *relocation = WL_APPEND(arena, &tables->relocations);
		*relocation = (struct wl_relocation_entry){
			.at = wl_position_in(tables->object, loaded, wl_le64(entry.data)),
			.symbol = symbol ? &tables->symbols.items[symbols.first + symbol]
					 : &no_symbol,
			.type = (uint32_t)ELF64_R_TYPE(info),
			.table = index,
			.offset = at,
			.addend_in_place = in_place,
		};
		relocation->addend =
			in_place ? addend_in_place(tables, &table.header, relocation)
				 : (int64_t)wl_le64(entry.data + offsetof(Elf64_Rela, r_addend));
	}
	return true;
}

bool wl_read_tables(struct wl_arena *arena, const struct wl_object *object,
		    struct wl_tables *tables, struct wl_error *error)
{
	const struct wl_elf *elf = &object->state->elf;
	*tables = (struct wl_tables){ .object = object, .elf = elf };
	if (elf->section_count < 2)
		return wl_fail(error, "it has no section headers");
	if (elf->section_count >= SHN_LORESERVE)
		return wl_fail(error, "it has more than %d sections", SHN_LORESERVE - 1);

	struct range *ranges = WL_ZEROED(arena, struct range, elf->section_count);
	uint64_t bytes = 0;
	for (uint32_t i = 1; i < elf->section_count; i++) {
		struct wl_elf_section section = wl_elf_section(elf, i);
		bytes += section.bytes.size;
		if (bytes > elf->image.size)
			return wl_fail(error, "its sections overlap");
		if (section.header.sh_type == SHT_SYMTAB || section.header.sh_type == SHT_DYNSYM)
			ranges[i] = read_symbols(arena, tables, i);
	}
	for (uint32_t i = 1; i < elf->section_count; i++) {
		/* LLVM's compact relocations. */
		const uint32_t crel = 0x40000014;
		uint32_t type = wl_elf_section(elf, i).header.sh_type;
		if (type == SHT_RELR || type == crel)
			return wl_fail(error, "its relocations are packed");
		if ((type == SHT_RELA || type == SHT_REL) &&
		    !read_relocations(arena, tables, i, ranges, error))
			return false;
	}
	WL_SORT(&tables->relocations, wl_compare_positions);
	return true;
}

const struct wl_relocation_entry *wl_relocation_within(const struct wl_tables *tables,
						       struct wl_position at, size_t size)
{
	const struct wl_relocation_entry *all = tables->relocations.items;
	size_t index = wl_count_before(all, tables->relocations.count, sizeof(*all), at);
	return index < tables->relocations.count && all[index].at.section == at.section &&
			       all[index].at.address - at.address < size
		       ? &all[index]
		       : NULL;
}

bool wl_is_through_got(uint32_t type)
{
	return type == WL_R_GOTPCREL || type == WL_R_GOTPCREL32_LO || type == WL_R_GOTPCREL32_HI;
}

bool wl_is_pc_relative(uint32_t type)
{
	return type == WL_R_REL16 || type == WL_R_REL32 || type == WL_R_REL64 ||
	       type == WL_R_REL32_LO || type == WL_R_REL32_HI || wl_is_through_got(type);
}

bool wl_names_kernel_header(const struct wl_symbol_entry *symbol)
{
	const char *suffix = strrchr(symbol->name, '.');
	return symbol->at.section != WL_ELSEWHERE &&
	       (symbol->type == WL_STT_HSA_KERNEL ||
		(symbol->type != STT_FUNC && suffix && strcmp(suffix, ".kd") == 0));
}

const struct wl_section *wl_code_section_at(const struct wl_object *object,
					    struct wl_position position)
{
	const struct wl_object_state *state = object->state;
	const struct wl_load_region *region = NULL;
	if (!object->relocatable && position.section == 0)
		region = wl_code_at(state, position.address);
	else if (position.section < state->region_count)
		region = &state->regions[position.section];
	return region && region->executable &&
			       position.address - region->section.address <
				       region->section.code.size
		       ? &region->section
		       : NULL;
}

const struct wl_function *wl_function_around(const struct wl_object *object, struct wl_position at)
{
	const struct wl_section *section = wl_code_section_at(object, at);
	const struct wl_function *last =
		section ? wl_function_before(object, section, at.address) : NULL;
	return last && at.address - last->address < last->size ? last : NULL;
}
