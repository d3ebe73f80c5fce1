/*
 * Relocations of a relocatable file. Those that stay within one section are applied to a copy of
 * it, so that calls and branches can be followed as in a linked object.
 */
#include "analyzer/load/relocations.h"

#include <stdlib.h>

#include "analyzer/load/slices.h"

static void visit_table(struct wl_object_state *state, const struct wl_elf_section *table,
			void (*visit)(void *context, const struct wl_relocation *relocation),
			void *context)
{
	struct wl_bytes relocated = wl_elf_section(&state->elf, table->header.sh_info).bytes;
	bool has_addends = table->header.sh_type == SHT_RELA;
	size_t size = has_addends ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel);
	struct wl_bytes entry;

	for (size_t at = 0; wl_slice(table->bytes, at, size, &entry); at += size) {
		uint64_t info = wl_le64(entry.data + offsetof(Elf64_Rela, r_info));
		struct wl_elf_symbol symbol = wl_elf_symbol(&state->symbols, ELF64_R_SYM(info));
		struct wl_relocation relocation = {
			.place = { table->header.sh_info, wl_le64(entry.data) },
			.symbol = { symbol.section, symbol.value },
			.type = (uint32_t)ELF64_R_TYPE(info),
		};
		struct wl_bytes word;
		if (has_addends)
			relocation.addend =
				(int64_t)wl_le64(entry.data + offsetof(Elf64_Rela, r_addend));
		else if (wl_slice(relocated, relocation.place.address, 4, &word))
			relocation.addend = relocation.type == WL_R_REL16
						    ? (int16_t)wl_le16(word.data)
						    : (int32_t)wl_le32(word.data);
		visit(context, &relocation);
	}
}

void wl_each_relocation(struct wl_object_state *state,
			bool (*wanted)(const struct wl_elf_section *section),
			void (*visit)(void *context, const struct wl_relocation *relocation),
			void *context)
{
	size_t unread = state->elf.image.size; /* overlapping tables must not multiply the work */
	for (size_t i = 1; state->object.relocatable && i < state->elf.section_count; i++) {
		struct wl_elf_section table = wl_elf_section(&state->elf, i);
		if (table.header.sh_type != SHT_RELA && table.header.sh_type != SHT_REL)
			continue;
		struct wl_elf_section relocated = wl_elf_section(&state->elf, table.header.sh_info);
		if (!wanted(&relocated) || table.bytes.size > unread)
			continue;
		unread -= table.bytes.size;
		visit_table(state, &table, visit, context);
	}
}

static bool is_loaded(const struct wl_elf_section *section)
{
	return section->header.sh_flags & (SHF_ALLOC | SHF_EXECINSTR);
}

static void patch(struct wl_object_state *state, struct wl_bytes *code, uint64_t offset,
		  uint64_t value, size_t size)
{
	struct wl_bytes image = state->elf.image;
	if ((uintptr_t)code->data - (uintptr_t)image.data < image.size)
		code->data =
			memcpy(WL_NEW(&state->arena, uint8_t, code->size), code->data, code->size);
	wl_store_le((uint8_t *)code->data + offset, value, size);
}

static bool apply(struct wl_object_state *state, const struct wl_relocation *relocation)
{
	struct wl_load_region *region = &state->regions[relocation->place.section];
	struct wl_bytes *code = &region->section.code;
	uint64_t offset = relocation->place.address;
	uint64_t distance = relocation->symbol.address + (uint64_t)relocation->addend - offset;
	struct wl_bytes word;
	if (!region->executable || relocation->symbol.section != relocation->place.section ||
	    !wl_slice(*code, offset, 4, &word))
		return false;

	switch (relocation->type) {
	case WL_R_REL32:
	case WL_R_REL32_LO:
		patch(state, code, offset, distance, 4);
		return true;
	case WL_R_REL32_HI:
		patch(state, code, offset, distance >> 32, 4);
		return true;
	case WL_R_REL64:
		if (code->size - offset < 8)
			return false;
		patch(state, code, offset, distance, 8);
		return true;
	case WL_R_REL16: {
		int64_t words = (int64_t)(distance - 4) / 4;
		if (words != (int16_t)words)
			return false;
		patch(state, code, offset, (uint64_t)words, 2);
		return true;
	}
	default:
		return false;
	}
}

static void apply_or_keep(void *context, const struct wl_relocation *relocation)
{
	struct wl_object_state *state = context;
	if (!apply(state, relocation))
		*WL_APPEND(&state->arena, &state->relocations) = *relocation;
}

void wl_read_relocations(struct wl_object_state *state)
{
	wl_each_relocation(state, is_loaded, apply_or_keep, state);
	WL_SORT(&state->relocations, wl_compare_positions);
	state->object.open_relocations = state->relocations.items;
	state->object.open_relocation_count = state->relocations.count;
}
