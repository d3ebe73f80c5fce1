#include "drm/image.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "analyzer/load/descriptor.h"
#include "analyzer/load/elf_file.h"
#include "analyzer/load/slices.h"
#include "drm/rounding.h"

#define MAX_IMAGE_BYTES (UINT64_C(1) << 30)
#define MAX_ALIGNMENT 4096 /* all that a buffer's address promises */
#define NOT_LOADED UINT64_MAX

static const struct relocation_type {
	uint8_t size;	  /* 0 for a type that is not supported */
	bool high;	  /* takes the upper half */
	bool relative;	  /* to the place */
	bool through_got; /* refers to a slot that holds the symbol's address */
	bool from_base;	  /* has no symbol */
} relocation_types[] = {
	[WL_R_ABS32_LO] = { .size = 4 },
	[WL_R_ABS32_HI] = { .size = 4, .high = true },
	[WL_R_ABS64] = { .size = 8 },
	[WL_R_REL32] = { .size = 4, .relative = true },
	[WL_R_REL64] = { .size = 8, .relative = true },
	[WL_R_ABS32] = { .size = 4 },
	[WL_R_GOTPCREL] = { .size = 4, .relative = true, .through_got = true },
	[WL_R_GOTPCREL32_LO] = { .size = 4, .relative = true, .through_got = true },
	[WL_R_GOTPCREL32_HI] = { .size = 4, .high = true, .relative = true, .through_got = true },
	[WL_R_REL32_LO] = { .size = 4, .relative = true },
	[WL_R_REL32_HI] = { .size = 4, .high = true, .relative = true },
	[WL_R_RELATIVE64] = { .size = 8, .from_base = true },
};

struct loader {
	struct wl_elf elf;
	const uint8_t *descriptor; /* in the file */
	uint64_t base;
	struct wl_image *image;
	struct wl_error *error;

	struct wl_bytes symbols, names;
	/* Only for an object that is not linked: */
	uint64_t *section_offsets; /* in the image, or NOT_LOADED */
	uint64_t got;		   /* a slot for each symbol */
};

static bool read_item(struct wl_bytes table, uint64_t index, void *item, size_t size)
{
	struct wl_bytes found;
	if (!wl_slice(table, index * size, size, &found))
		return false;
	memcpy(item, found.data, size);
	return true;
}

static bool damaged(const struct loader *loader, const char *part)
{
	wl_fail(loader->error, "cannot be loaded: %s is damaged", part);
	return false;
}

/* Makes the image cover a range. */
static bool extend(struct loader *loader, uint64_t offset, uint64_t size)
{
	if (offset > MAX_IMAGE_BYTES || size > MAX_IMAGE_BYTES - offset)
		return wl_fail(loader->error,
			       "cannot be loaded: it takes more than 1 GiB of memory");
	if (offset + size > loader->image->size)
		loader->image->size = offset + size;
	return true;
}

static bool allocate(struct loader *loader)
{
	/* One more, so that an empty image is not taken for a failure. */
	loader->image->data = calloc(loader->image->size + 1, 1);
	return loader->image->data || wl_fail(loader->error, "out of memory");
}

/* Into a range that extend() has covered. */
static void copy_in(struct loader *loader, uint64_t offset, struct wl_bytes contents)
{
	if (!contents.size)
		return;
	memcpy(loader->image->data + offset, contents.data, contents.size);
	struct wl_bytes descriptor;
	uint64_t distance = (uint64_t)(loader->descriptor - contents.data);
	if (wl_slice(contents, distance, WL_DESCRIPTOR_SIZE, &descriptor))
		loader->image->descriptor = offset + distance;
}

static bool undefined(const struct loader *loader, const Elf64_Sym *symbol)
{
	struct wl_bytes name = { (const uint8_t *)"", 0 };
	wl_slice(loader->names, symbol->st_name, loader->names.size - symbol->st_name, &name);
	return wl_fail(loader->error,
		       "cannot be loaded: nothing defines the symbol '%.*s'; link in what does",
		       (int)(name.size < 256 ? name.size : 256), (const char *)name.data);
}

static bool symbol_address(const struct loader *loader, uint32_t index, uint64_t *address)
{
	Elf64_Sym symbol;
	*address = 0;
	if (index == STN_UNDEF)
		return true;
	if (!read_item(loader->symbols, index, &symbol, sizeof(symbol)))
		return damaged(loader, "the symbol table");
	if (symbol.st_shndx == SHN_UNDEF)
		return ELF64_ST_BIND(symbol.st_info) == STB_WEAK || undefined(loader, &symbol);

	*address = symbol.st_value;
	if (symbol.st_shndx == SHN_ABS)
		return true;
	*address += loader->base;
	if (!loader->section_offsets)
		return true;
	if (symbol.st_shndx >= loader->elf.section_count ||
	    loader->section_offsets[symbol.st_shndx] == NOT_LOADED)
		return undefined(loader, &symbol);
	*address += loader->section_offsets[symbol.st_shndx];
	return true;
}

/* `origin` is what the record's offset counts from. */
static bool relocate(const struct loader *loader, const Elf64_Rela *record, uint64_t origin)
{
	uint64_t number = ELF64_R_TYPE(record->r_info);
	uint32_t symbol = (uint32_t)ELF64_R_SYM(record->r_info);
	if (number == 0)
		return true;
	if (number >= WL_COUNT_OF(relocation_types) || !relocation_types[number].size ||
	    (relocation_types[number].through_got && !loader->section_offsets))
		return wl_fail(loader->error,
			       "cannot be loaded: relocation type %" PRIu64 " is not supported",
			       number);
	const struct relocation_type *type = &relocation_types[number];
	struct wl_image *image = loader->image;
	uint64_t place = origin + record->r_offset;
	if (place > image->size || type->size > image->size - place)
		return damaged(loader, "a relocation");

	uint64_t value = loader->base;
	if (!type->from_base && !symbol_address(loader, symbol, &value))
		return false;
	if (type->through_got) {
		uint64_t slot = loader->got + symbol * sizeof(uint64_t);
		wl_store_le(image->data + slot, value, sizeof(uint64_t));
		value = loader->base + slot;
	}
	value += (uint64_t)record->r_addend;
	if (type->relative)
		value -= loader->base + place;
	wl_store_le(image->data + place, type->high ? value >> 32 : value, type->size);
	return true;
}

static bool relocate_all(const struct loader *loader, struct wl_bytes records, uint64_t origin)
{
	Elf64_Rela record;
	for (uint64_t i = 0; read_item(records, i, &record, sizeof(record)); i++)
		if (!relocate(loader, &record, origin))
			return false;
	return true;
}

static bool refuse_without_addends(const struct loader *loader)
{
	return wl_fail(loader->error, "cannot be loaded: only RELA relocations are supported");
}

/* The dynamic segment names its tables by address, so they are read from the image. */
static bool relocate_linked(struct loader *loader, struct wl_bytes entries)
{
	struct wl_bytes memory = { loader->image->data, loader->image->size };
	uint64_t values[DT_NUM] = { 0 };
	Elf64_Dyn entry;
	for (uint64_t i = 0; read_item(entries, i, &entry, sizeof(entry)) && entry.d_tag; i++)
		if (entry.d_tag > 0 && entry.d_tag < DT_NUM)
			values[entry.d_tag] = entry.d_un.d_val;
	if (values[DT_RELSZ] || values[DT_RELRSZ] || values[DT_PLTRELSZ])
		return refuse_without_addends(loader);

	struct wl_bytes records;
	uint64_t symbols = values[DT_SYMTAB];
	if (!wl_slice(memory, values[DT_RELA], values[DT_RELASZ], &records) ||
	    !wl_slice(memory, symbols, memory.size - symbols, &loader->symbols) ||
	    !wl_slice(memory, values[DT_STRTAB], values[DT_STRSZ], &loader->names))
		return damaged(loader, "the dynamic segment");
	return relocate_all(loader, records, 0);
}

static bool load_linked(struct loader *loader)
{
	struct wl_bytes contents;
	struct wl_bytes dynamic = { 0 };
	for (size_t i = 0; i < loader->elf.segment_count; i++) {
		GElf_Phdr segment = wl_elf_segment(&loader->elf, i, &contents);
		if (segment.p_type == PT_DYNAMIC)
			dynamic = contents;
		if (segment.p_type == PT_LOAD &&
		    !extend(loader, segment.p_vaddr, MAX(segment.p_memsz, contents.size)))
			return false;
	}
	if (!allocate(loader))
		return false;
	for (size_t i = 0; i < loader->elf.segment_count; i++) {
		GElf_Phdr segment = wl_elf_segment(&loader->elf, i, &contents);
		if (segment.p_type == PT_LOAD)
			copy_in(loader, segment.p_vaddr, contents);
	}
	return relocate_linked(loader, dynamic);
}

static bool place_sections(struct loader *loader)
{
	const struct wl_elf *elf = &loader->elf;
	for (size_t i = 0; i < elf->section_count; i++) {
		struct wl_elf_section section = wl_elf_section(elf, i);
		loader->section_offsets[i] = NOT_LOADED;
		if (section.header.sh_type == SHT_SYMTAB) {
			loader->symbols = section.bytes;
			loader->names = wl_elf_section(elf, section.header.sh_link).bytes;
		}
		if (!(section.header.sh_flags & SHF_ALLOC))
			continue;
		bool needs_page = section.header.sh_addralign > WL_ENTRY_ALIGNMENT;
		loader->section_offsets[i] = wl_round_up(
			loader->image->size, needs_page ? MAX_ALIGNMENT : WL_ENTRY_ALIGNMENT);
		if (!extend(loader, loader->section_offsets[i], section.header.sh_size))
			return false;
	}
	uint64_t slots = loader->symbols.size / sizeof(Elf64_Sym) + 1;
	loader->got = wl_round_up(loader->image->size, sizeof(uint64_t));
	return extend(loader, loader->got, slots * sizeof(uint64_t));
}

static bool relocate_section(const struct loader *loader, const struct wl_elf_section *table)
{
	uint32_t type = table->header.sh_type;
	if (type != SHT_RELA && type != SHT_REL)
		return true;
	if (table->header.sh_info >= loader->elf.section_count)
		return damaged(loader, "a relocation");
	uint64_t origin = loader->section_offsets[table->header.sh_info];
	if (origin == NOT_LOADED)
		return true;
	return type == SHT_RELA ? relocate_all(loader, table->bytes, origin)
				: refuse_without_addends(loader);
}

static bool load_unlinked(struct loader *loader)
{
	size_t count = loader->elf.section_count;
	loader->section_offsets = calloc(count + 1, sizeof(uint64_t));
	if (!loader->section_offsets)
		return wl_fail(loader->error, "out of memory");
	if (!place_sections(loader) || !allocate(loader))
		return false;
	for (size_t i = 0; i < count; i++)
		if (loader->section_offsets[i] != NOT_LOADED)
			copy_in(loader, loader->section_offsets[i],
				wl_elf_section(&loader->elf, i).bytes);
	for (size_t i = 0; i < count; i++) {
		struct wl_elf_section section = wl_elf_section(&loader->elf, i);
		if (!relocate_section(loader, &section))
			return false;
	}
	return true;
}

static bool find_entry(const struct loader *loader)
{
	struct wl_image *image = loader->image;
	if (image->descriptor == NOT_LOADED)
		return wl_fail(loader->error, "cannot be loaded: no segment holds the descriptor");
	image->entry =
		image->descriptor + wl_le64(image->data + image->descriptor + WL_ENTRY_OFFSET_AT);
	if (image->entry >= image->size)
		return damaged(loader, "the descriptor's entry");
	return image->entry % WL_ENTRY_ALIGNMENT == 0 ||
	       wl_fail(loader->error,
		       "cannot be loaded: the kernel does not start on a multiple of "
		       "256 bytes; put `.p2align 8` before its label");
}

bool wl_image_build(const struct wl_object *object, const struct wl_kernel *kernel, uint64_t base,
		    struct wl_image *image, struct wl_error *error)
{
	*image = (struct wl_image){ .descriptor = NOT_LOADED };
	struct loader loader = {
		.descriptor = kernel->descriptor.data,
		.base = base,
		.image = image,
		.error = error,
	};
	if (!wl_elf_open(&loader.elf, object->image, error))
		return false;
	bool loaded = (object->relocatable ? load_unlinked(&loader) : load_linked(&loader)) &&
		      find_entry(&loader);
	free(loader.section_offsets);
	wl_elf_close(&loader.elf);
	if (!loaded) {
		free(image->data);
		image->data = NULL;
	}
	return loaded;
}
