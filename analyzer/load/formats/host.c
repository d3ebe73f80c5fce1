/* Host programs, libraries and objects: ELF, PE and COFF. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "analyzer/load/elf_file.h"
#include "analyzer/load/formats/bundle.h"
#include "analyzer/load/formats/kpack.h"

static const char bundle_section[] = "__CLANG_OFFLOAD_BUNDLE__";

/* `counter` numbers the containers of the whole file. */
static void scan_section(const struct wl_place *host, const char *name, struct wl_bytes bytes,
			 unsigned *counter)
{
	struct wl_place place = wl_place_inside(host, NULL);
	place.required = true;

	if (strcmp(name, ".hip_fatbin") == 0 || strcmp(name, ".llvm.offloading") == 0) {
		wl_scan_sequence(&place, bytes, counter);
	} else if (strcmp(name, ".rocm_kpack_ref") == 0 || strcmp(name, ".kpackrf") == 0) {
		wl_scan_kpack_reference(host, bytes);
	} else if (wl_has_prefix(name, bundle_section)) {
		/* From -fgpu-rdc: a section for each entry, and no bundle header. */
		const char *id = name + strlen(bundle_section);
		wl_scan_bundle_entry(
			&place, (struct wl_bytes){ (const uint8_t *)id, strnlen(id, 256) }, bytes);
	} else {
		wl_scan_embedded(&place, bytes, counter);
	}
}

/* Byte arrays are data. Passing over the rest keeps code and debug pages untouched. */
static bool may_hold_code_objects(const struct wl_elf_section *section)
{
	return section->bytes.size && section->header.sh_type != SHT_STRTAB &&
	       (section->header.sh_type == SHT_PROGBITS || section->header.sh_type >= SHT_LOOS) &&
	       !(section->header.sh_flags & SHF_EXECINSTR) &&
	       !wl_has_prefix(section->name, ".debug") && strcmp(section->name, ".nv_fatbin") != 0;
}

static void scan_elf_sections(const struct wl_place *place, const struct wl_elf *elf)
{
	unsigned counter = 0;
	size_t unread = elf->image.size;
	bool emptied = false;
	struct wl_elf_section reference;
	bool is_split = wl_elf_find_section(elf, ".rocm_kpack_ref", &reference);

	for (size_t i = 1; i < elf->section_count && !wl_scan_done(place); i++) {
		struct wl_elf_section section = wl_elf_section(elf, i);
		bool is_fat_binary = strcmp(section.name, ".hip_fatbin") == 0;
		if (is_fat_binary && is_split)
			continue;
		if (section.header.sh_type == SHT_NOBITS) {
			emptied |= is_fat_binary;
		} else if (section.bytes.size > unread) {
			wl_report_problem(place, "damaged ELF file: its sections overlap");
			return;
		} else if (may_hold_code_objects(&section)) {
			unread -= section.bytes.size;
			scan_section(place, section.name, section.bytes, &counter);
		}
	}
	if (emptied)
		wl_report_problem(place, ".hip_fatbin has no contents (NOBITS), as in a separate "
					 "debug file");
}

static size_t scan_without_sections(const struct wl_place *place, struct wl_bytes data)
{
	unsigned counter = 0;
	scan_section(place, "", data, &counter);
	return data.size;
}

static size_t scan_elf(const struct wl_place *place, struct wl_bytes data)
{
	struct wl_elf elf;
	struct wl_error error;
	if (!wl_elf_open(&elf, data, &error)) {
		wl_report_problem(place, "%s", error.message);
		return scan_without_sections(place, data);
	}
	if (elf.section_count)
		scan_elf_sections(place, &elf);
	else
		scan_without_sections(place, data);
	wl_elf_close(&elf);
	return data.size;
}

const struct wl_format wl_host_elf_format = {
	.magic = WL_MAGIC(ELFMAG),
	.scan = scan_elf,
	.accounted = wl_elf_accounted,
};

/* Offsets from Microsoft's "PE Format". */
enum {
	PE_HEADER_POINTER_AT = 0x3c,
	PE_SIGNATURE_SIZE = 4,
	COFF_SECTION_COUNT_AT = 2,
	COFF_SYMBOLS_AT = 8,
	COFF_SYMBOL_COUNT_AT = 12,
	COFF_OPTIONAL_SIZE_AT = 16,
	COFF_HEADER_SIZE = 20,
	COFF_SYMBOL_SIZE = 18,
	SECTION_NAME_SIZE = 8,
	SECTION_SIZE_AT = 16,
	SECTION_OFFSET_AT = 20,
	SECTION_HEADER_SIZE = 40,
};

/* A long name is "/N", an offset into the string table that follows the symbols. */
static void read_coff_name(struct wl_bytes file, const uint8_t *header, const uint8_t *section,
			   char *name, size_t capacity)
{
	snprintf(name, capacity, "%.*s", SECTION_NAME_SIZE, (const char *)section);
	if (name[0] != '/')
		return;
	uint64_t at = wl_le32(header + COFF_SYMBOLS_AT) +
		      (uint64_t)wl_le32(header + COFF_SYMBOL_COUNT_AT) * COFF_SYMBOL_SIZE +
		      strtoul(name + 1, NULL, 10);
	if (at < file.size)
		snprintf(name, capacity, "%.*s", (int)MIN(file.size - at, capacity),
			 (const char *)file.data + at);
}

static bool has_kpack_section(struct wl_bytes table)
{
	for (size_t at = 0; at < table.size; at += SECTION_HEADER_SIZE)
		if (memcmp(table.data + at, ".kpackrf", SECTION_NAME_SIZE) == 0)
			return true;
	return false;
}

static size_t scan_coff_at(const struct wl_place *place, struct wl_bytes file, uint64_t start)
{
	struct wl_bytes header;
	struct wl_bytes table;
	if (!wl_slice(file, start, COFF_HEADER_SIZE, &header) ||
	    !wl_slice(file, start + header.size + wl_le16(header.data + COFF_OPTIONAL_SIZE_AT),
		      (uint64_t)wl_le16(header.data + COFF_SECTION_COUNT_AT) * SECTION_HEADER_SIZE,
		      &table))
		return wl_report_problem(place, "truncated COFF file: its headers are cut off");

	unsigned counter = 0;
	size_t unread = file.size;
	bool is_split = has_kpack_section(table);
	for (size_t at = 0; at < table.size; at += SECTION_HEADER_SIZE) {
		const uint8_t *section = table.data + at;
		uint32_t offset = wl_le32(section + SECTION_OFFSET_AT);
		struct wl_bytes bytes;
		char name[256];
		if (offset == 0)
			continue;
		read_coff_name(file, header.data, section, name, sizeof(name));
		if (!wl_slice(file, offset, wl_le32(section + SECTION_SIZE_AT), &bytes) ||
		    bytes.size > unread)
			return wl_report_problem(
				place, "truncated COFF file: section %s lies beyond its end", name);
		unread -= bytes.size;
		/* The linker cuts names to eight characters. */
		bool is_fat_binary =
			strcmp(name, ".hip_fat") == 0 || strcmp(name, ".hip_fatbin") == 0;
		/* kpack removes only whole pages, and so leaves the ends of bundles behind. */
		if (!is_fat_binary || !is_split)
			scan_section(place, is_fat_binary ? ".hip_fatbin" : name, bytes, &counter);
	}
	return file.size;
}

static bool is_pe(struct wl_bytes data)
{
	struct wl_bytes signature;
	return data.size >= PE_HEADER_POINTER_AT + 4 &&
	       wl_slice(data, wl_le32(data.data + PE_HEADER_POINTER_AT), PE_SIGNATURE_SIZE,
			&signature) &&
	       memcmp(signature.data, "PE\0", PE_SIGNATURE_SIZE) == 0;
}

static size_t scan_pe(const struct wl_place *place, struct wl_bytes data)
{
	return scan_coff_at(place, data,
			    (uint64_t)wl_le32(data.data + PE_HEADER_POINTER_AT) +
				    PE_SIGNATURE_SIZE);
}

const struct wl_format wl_pe_format = {
	.magic = WL_MAGIC("MZ"),
	.recognise = is_pe,
	.scan = scan_pe,
};

/* The header of /bigobj is different, and such files are merely searched. */
static bool is_big_coff(struct wl_bytes data)
{
	return data.size >= 16 && wl_le32(data.data) == 0xffff0000 &&
	       wl_le32(data.data + 12) == 0xd1baa1c7;
}

/* COFF has no magic: this is a known machine, no optional header, and a likely section name. */
static bool is_coff(struct wl_bytes data)
{
	const uint16_t x86_64 = 0x8664;
	const uint16_t arm64 = 0xaa64;
	return is_big_coff(data) ||
	       (data.size > COFF_HEADER_SIZE &&
		(wl_le16(data.data) == x86_64 || wl_le16(data.data) == arm64) &&
		wl_le16(data.data + COFF_OPTIONAL_SIZE_AT) == 0 &&
		(data.data[COFF_HEADER_SIZE] == '.' || data.data[COFF_HEADER_SIZE] == '/'));
}

static size_t scan_coff(const struct wl_place *place, struct wl_bytes data)
{
	return is_big_coff(data) ? scan_without_sections(place, data)
				 : scan_coff_at(place, data, 0);
}

const struct wl_format wl_coff_format = {
	.recognise = is_coff,
	.scan = scan_coff,
};
