#include "analyzer/load/elf_file.h"

#include <limits.h>
#include <sys/param.h>

static bool reach(struct wl_bytes image, uint64_t offset, uint64_t size, size_t *extent)
{
	struct wl_bytes part;
	if (size == 0)
		return true;
	if (!wl_slice(image, offset, size, &part))
		return false;
	*extent = MAX(*extent, offset + size);
	return true;
}

/* libelf takes a table that is cut off for an empty one, so the header's own counts decide. */
static bool measure(const struct wl_elf *elf, size_t *extent, struct wl_error *error)
{
	const GElf_Ehdr *header = &elf->header;
	size_t sections = header->e_shoff ? MAX(MAX(header->e_shnum, elf->section_count), 1) : 0;
	size_t segments = MAX(header->e_phnum, elf->segment_count);

	*extent = gelf_fsize(elf->handle, ELF_T_EHDR, 1, EV_CURRENT);
	if (!reach(elf->image, header->e_shoff,
		   gelf_fsize(elf->handle, ELF_T_SHDR, sections, EV_CURRENT), extent) ||
	    !reach(elf->image, header->e_phoff,
		   gelf_fsize(elf->handle, ELF_T_PHDR, segments, EV_CURRENT), extent))
		return wl_fail(error, "truncated ELF file: its headers lie beyond its %zu bytes",
			       elf->image.size);

	for (size_t i = 1; i < elf->section_count; i++) {
		GElf_Shdr section;
		if (!gelf_getshdr(elf_getscn(elf->handle, i), &section) ||
		    (section.sh_type != SHT_NOBITS &&
		     !reach(elf->image, section.sh_offset, section.sh_size, extent)))
			return wl_fail(error, "truncated ELF file: section %zu lies beyond its end",
				       i);
	}
	/* Debug files keep the segments of the original, so those count only without sections. */
	for (size_t i = 0; elf->section_count == 0 && i < elf->segment_count; i++) {
		GElf_Phdr segment;
		if (!gelf_getphdr(elf->handle, (int)i, &segment) ||
		    !reach(elf->image, segment.p_offset, segment.p_filesz, extent))
			return wl_fail(error, "truncated ELF file: segment %zu lies beyond its end",
				       i);
	}
	return true;
}

bool wl_elf_open(struct wl_elf *elf, struct wl_bytes image, struct wl_error *error)
{
	*elf = (struct wl_elf){ .image = image };
	if (image.size < SELFMAG || memcmp(image.data, ELFMAG, SELFMAG) != 0)
		return wl_fail(error, "not an ELF file");
	if (image.size < sizeof(Elf64_Ehdr))
		return wl_fail(error, "truncated ELF file: %zu bytes do not hold its header",
			       image.size);

	elf_version(EV_CURRENT);
	elf->handle = elf_memory((char *)image.data, image.size);
	if (!gelf_getehdr(elf->handle, &elf->header) ||
	    elf_getshdrnum(elf->handle, &elf->section_count) != 0) {
		wl_elf_close(elf);
		return wl_fail(error, "damaged ELF header");
	}
	if (elf_getphdrnum(elf->handle, &elf->segment_count) != 0)
		elf->segment_count = 0;
	if (elf_getshdrstrndx(elf->handle, &elf->section_names) != 0)
		elf->section_names = 0;
	if (measure(elf, &elf->extent, error))
		return true;
	wl_elf_close(elf);
	return false;
}

void wl_elf_close(struct wl_elf *elf)
{
	elf_end(elf->handle);
	elf->handle = NULL;
}

static struct wl_elf_section unnamed_section(const struct wl_elf *elf, size_t index)
{
	struct wl_elf_section section = { .name = "" };
	if (index && index < elf->section_count &&
	    gelf_getshdr(elf_getscn(elf->handle, index), &section.header) &&
	    section.header.sh_type != SHT_NOBITS)
		wl_slice(elf->image, section.header.sh_offset, section.header.sh_size,
			 &section.bytes);
	return section;
}

static bool is_string_table(struct wl_bytes table)
{
	return table.size && table.data[table.size - 1] == '\0';
}

/* Not elf_strptr(), which would decompress a string table in place: the image is read-only. */
struct wl_elf_section wl_elf_section(const struct wl_elf *elf, size_t index)
{
	struct wl_elf_section section = unnamed_section(elf, index);
	struct wl_bytes names = unnamed_section(elf, elf->section_names).bytes;
	if (is_string_table(names) && section.header.sh_name < names.size)
		section.name = (const char *)names.data + section.header.sh_name;
	return section;
}

bool wl_elf_find_section(const struct wl_elf *elf, const char *name, struct wl_elf_section *section)
{
	for (size_t i = 1; i < elf->section_count; i++) {
		*section = wl_elf_section(elf, i);
		if (strcmp(section->name, name) == 0)
			return true;
	}
	return false;
}

GElf_Phdr wl_elf_segment(const struct wl_elf *elf, size_t index, struct wl_bytes *bytes)
{
	GElf_Phdr segment = { 0 };
	*bytes = (struct wl_bytes){ 0 };
	if (gelf_getphdr(elf->handle, (int)index, &segment))
		wl_slice(elf->image, segment.p_offset, segment.p_filesz, bytes);
	return segment;
}

static Elf_Data *typed(const struct wl_elf *elf, struct wl_bytes bytes, Elf_Type type)
{
	if (bytes.size == 0)
		return NULL;
	return elf_getdata_rawchunk(elf->handle, bytes.data - elf->image.data, bytes.size, type);
}

static struct wl_bytes loaded_at(const struct wl_elf *elf, uint64_t address, uint64_t size)
{
	struct wl_bytes whole;
	struct wl_bytes part = { 0 };
	for (size_t i = 0; i < elf->segment_count; i++) {
		GElf_Phdr segment = wl_elf_segment(elf, i, &whole);
		if (segment.p_type == PT_LOAD &&
		    wl_slice(whole, address - segment.p_vaddr, size, &part))
			break;
	}
	return part;
}

static uint64_t dynamic_value(Elf_Data *dynamic, int64_t tag)
{
	GElf_Dyn entry;
	for (int i = 0; gelf_getdyn(dynamic, i, &entry) && entry.d_tag != DT_NULL; i++)
		if (entry.d_tag == tag)
			return entry.d_un.d_val;
	return 0;
}

/* No tag gives the size of the dynamic symbol table: it ends where the next table starts. */
static struct wl_bytes dynamic_symbols(const struct wl_elf *elf, struct wl_bytes *names)
{
	static const int64_t tables[] = { DT_HASH, DT_GNU_HASH, DT_STRTAB, DT_VERSYM, DT_RELA };
	Elf_Data *dynamic = NULL;
	for (size_t i = 0; !dynamic && i < elf->segment_count; i++) {
		struct wl_bytes bytes;
		if (wl_elf_segment(elf, i, &bytes).p_type == PT_DYNAMIC)
			dynamic = typed(elf, bytes, ELF_T_DYN);
	}

	uint64_t start = dynamic_value(dynamic, DT_SYMTAB);
	uint64_t end = UINT64_MAX;
	for (size_t i = 0; i < WL_COUNT_OF(tables); i++) {
		uint64_t table = dynamic_value(dynamic, tables[i]);
		if (table > start)
			end = MIN(end, table);
	}
	*names =
		loaded_at(elf, dynamic_value(dynamic, DT_STRTAB), dynamic_value(dynamic, DT_STRSZ));
	return loaded_at(elf, start, end - start);
}

bool wl_elf_symbols(const struct wl_elf *elf, struct wl_elf_symbols *symbols,
		    struct wl_error *error)
{
	struct wl_bytes table = { 0 };
	struct wl_bytes wide_indices = { 0 };
	*symbols = (struct wl_elf_symbols){ .dynamic_only = true };

	for (size_t i = 1; i < elf->section_count; i++) {
		struct wl_elf_section section = unnamed_section(elf, i);
		uint32_t type = section.header.sh_type;
		if (type == SHT_SYMTAB_SHNDX)
			wide_indices = section.bytes;
		if (type == SHT_SYMTAB || (type == SHT_DYNSYM && symbols->dynamic_only)) {
			table = section.bytes;
			symbols->names = unnamed_section(elf, section.header.sh_link).bytes;
			symbols->dynamic_only = type == SHT_DYNSYM;
		}
	}
	if (elf->section_count == 0)
		table = dynamic_symbols(elf, &symbols->names);

	symbols->count = table.size / sizeof(Elf64_Sym);
	symbols->entries = typed(elf, table, ELF_T_SYM);
	symbols->wide_indices = typed(elf, wide_indices, ELF_T_WORD);
	if (symbols->count && (!symbols->entries || !is_string_table(symbols->names)))
		return wl_fail(error, "damaged symbol table");
	return true;
}

struct wl_elf_symbol wl_elf_symbol(const struct wl_elf_symbols *symbols, size_t index)
{
	GElf_Sym raw;
	Elf32_Word wide_index = 0;
	if (index >= symbols->count || index > INT_MAX ||
	    !gelf_getsymshndx(symbols->entries, symbols->wide_indices, (int)index, &raw,
			      &wide_index))
		return (struct wl_elf_symbol){ .name = "" };

	uint32_t section = raw.st_shndx < SHN_LORESERVE ? raw.st_shndx : 0;
	return (struct wl_elf_symbol){
		.name = raw.st_name < symbols->names.size
				? (const char *)symbols->names.data + raw.st_name
				: "",
		.value = raw.st_value,
		.size = raw.st_size,
		.section = raw.st_shndx == SHN_XINDEX ? wide_index : section,
		.type = GELF_ST_TYPE(raw.st_info),
		.global = GELF_ST_BIND(raw.st_info) != STB_LOCAL,
	};
}

static struct wl_bytes notes_at(const struct wl_elf *elf, size_t index)
{
	struct wl_bytes bytes;
	if (elf->section_count) {
		struct wl_elf_section section = unnamed_section(elf, index);
		if (section.header.sh_type == SHT_NOTE)
			return section.bytes;
	} else if (wl_elf_segment(elf, index, &bytes).p_type == PT_NOTE) {
		return bytes;
	}
	return (struct wl_bytes){ 0 };
}

void wl_elf_notes(const struct wl_elf *elf, const char *owner, uint32_t type,
		  void (*visit)(void *context, struct wl_bytes contents), void *context)
{
	size_t count = elf->section_count ? elf->section_count : elf->segment_count;
	size_t unread = elf->image.size; /* so that overlapping sections cannot multiply the work */
	for (size_t i = 0; i < count; i++) {
		struct wl_bytes bytes = notes_at(elf, i);
		if (!bytes.data || bytes.size > unread)
			continue;
		unread -= bytes.size;

		Elf_Data *notes = typed(elf, bytes, ELF_T_NHDR);
		GElf_Nhdr note;
		size_t name = 0;
		size_t contents = 0;
		for (size_t at = 0; (at = gelf_getnote(notes, at, &note, &name, &contents));)
			if (note.n_type == type && note.n_namesz == strlen(owner) + 1 &&
			    memcmp(bytes.data + name, owner, note.n_namesz) == 0)
				visit(context,
				      (struct wl_bytes){ bytes.data + contents, note.n_descsz });
	}
}

/* Linkers and assemblers put the section headers last, or nearly so. */
uint64_t wl_elf_accounted(struct wl_bytes start)
{
	if (start.data[EI_CLASS] != ELFCLASS64 || start.data[EI_DATA] != ELFDATA2LSB)
		return 0;
	return wl_le64(start.data + offsetof(Elf64_Ehdr, e_shoff));
}
