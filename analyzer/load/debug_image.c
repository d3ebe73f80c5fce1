/* libdw 0.188 neither relocates AMDGPU objects nor unpacks zstd, and it unpacks zlib in place. */
#include "analyzer/load/debug_image.h"

#include <sys/param.h>

#include "analyzer/load/codec.h"
#include "analyzer/load/limits.h"
#include "analyzer/load/relocations.h"
#include "analyzer/load/slices.h"

enum {
	COMPRESS_ZSTD = 2, /* ELFCOMPRESS_ZSTD, which older headers lack */
};

struct copy {
	struct wl_object_state *state;
	uint8_t *data;
	size_t size;
};

/* All sections of a relocatable file start at 0, so each is given a range of its own. */
uint64_t wl_debug_address(const struct wl_object_state *state, struct wl_position position)
{
	bool is_code = position.section < state->region_count &&
		       state->regions[position.section].executable;
	if (state->object.relocatable && is_code)
		return ((uint64_t)position.section << 32) + position.address;
	return position.address;
}

static bool is_debug(const struct wl_elf_section *section)
{
	return wl_has_prefix(section->name, ".debug_");
}

/* libdw reads a string of these up to its zero byte, even if that is past the section's end. */
static bool holds_strings(const struct wl_elf_section *section)
{
	return strcmp(section->name, ".debug_str") == 0 ||
	       strcmp(section->name, ".debug_line_str") == 0;
}

static bool is_packed(const struct wl_elf_section *section, struct wl_compressed *packed)
{
	const uint8_t *header = section->bytes.data;
	if (!(section->header.sh_flags & SHF_COMPRESSED))
		return false;
	*packed = (struct wl_compressed){ .size = WL_UNKNOWN_SIZE };
	if (section->bytes.size < sizeof(Elf64_Chdr))
		return true;
	packed->codec = wl_le32(header) == COMPRESS_ZSTD ? WL_ZSTD : WL_ZLIB;
	packed->size = wl_le64(header + offsetof(Elf64_Chdr, ch_size));
	packed->input = (struct wl_bytes){ header + sizeof(Elf64_Chdr),
					   section->bytes.size - sizeof(Elf64_Chdr) };
	return true;
}

static uint8_t *header_field(const struct copy *copy, size_t section, size_t offset)
{
	return copy->data + copy->state->elf.header.e_shoff + section * sizeof(Elf64_Shdr) + offset;
}

static bool find_contents(const struct copy *copy, size_t section, struct wl_bytes *contents)
{
	uint64_t start = wl_le64(header_field(copy, section, offsetof(Elf64_Shdr, sh_offset)));
	uint64_t size = wl_le64(header_field(copy, section, offsetof(Elf64_Shdr, sh_size)));
	return wl_slice((struct wl_bytes){ copy->data, copy->size }, start, size, contents);
}

static struct wl_bytes if_strings_end(const struct copy *copy)
{
	for (size_t i = 1; i < copy->state->elf.section_count; i++) {
		struct wl_elf_section section = wl_elf_section(&copy->state->elf, i);
		struct wl_bytes strings;
		if (holds_strings(&section) && find_contents(copy, i, &strings) && strings.size &&
		    strings.data[strings.size - 1])
			return (struct wl_bytes){ 0 };
	}
	return (struct wl_bytes){ copy->data, copy->size };
}

static void relocate(void *context, const struct wl_relocation *relocation)
{
	const struct copy *copy = context;

	size_t width = relocation->type == WL_R_ABS64 ? 8 : 4;
	struct wl_bytes contents;
	struct wl_bytes word;
	if ((relocation->type == WL_R_ABS64 || relocation->type == WL_R_ABS32) &&
	    find_contents(copy, relocation->place.section, &contents) &&
	    wl_slice(contents, relocation->place.address, width, &word))
		wl_store_le((uint8_t *)word.data,
			    wl_debug_address(copy->state, relocation->symbol) +
				    (uint64_t)relocation->addend,
			    width);
}

/* Unpacked sections go after the end of the original. */
static bool unpack_sections(struct copy *copy)
{
	const struct wl_elf *elf = &copy->state->elf;
	for (size_t i = 1; i < elf->section_count; i++) {
		struct wl_elf_section section = wl_elf_section(elf, i);
		struct wl_compressed packed;
		struct wl_error ignored;
		if (!is_packed(&section, &packed))
			continue;
		if (!wl_unpack(&packed, copy->data + copy->size, &ignored))
			return false;
		wl_store_le(header_field(copy, i, offsetof(Elf64_Shdr, sh_offset)), copy->size, 8);
		wl_store_le(header_field(copy, i, offsetof(Elf64_Shdr, sh_size)), packed.size, 8);
		wl_store_le(header_field(copy, i, offsetof(Elf64_Shdr, sh_flags)),
			    section.header.sh_flags & ~(uint64_t)SHF_COMPRESSED, 8);
		copy->size += packed.size;
	}
	return true;
}

struct wl_bytes wl_debug_image(struct wl_object_state *state)
{
	const uint64_t best_ratio = 100; /* real DWARF compresses about five times */
	struct wl_bytes image = state->elf.image;
	uint64_t limit = MIN(WL_MIB + best_ratio * image.size, WL_MAX_OBJECT_BYTES);
	uint64_t added = 0;
	bool must_copy = state->object.relocatable;

	for (size_t i = 1; i < state->elf.section_count; i++) {
		struct wl_elf_section section = wl_elf_section(&state->elf, i);
		struct wl_compressed packed;
		if (wl_has_prefix(section.name, ".zdebug"))
			return (struct wl_bytes){ 0 };
		if (!is_packed(&section, &packed))
			continue;
		if (packed.size > limit - added)
			return (struct wl_bytes){ 0 };
		added += packed.size;
		must_copy = true;
	}
	if (!must_copy)
		return if_strings_end(&(struct copy){ state, (uint8_t *)image.data, image.size });

	struct copy copy = { state, WL_NEW(&state->arena, uint8_t, image.size + added),
			     image.size };
	memcpy(copy.data, image.data, image.size);
	if (!unpack_sections(&copy))
		return (struct wl_bytes){ 0 };
	wl_each_relocation(state, is_debug, relocate, &copy);
	return if_strings_end(&copy);
}
