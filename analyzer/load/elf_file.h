/* An ELF file in memory, read through libelf. Serves host files and code objects alike. */
#ifndef WL_LOAD_ELF_FILE_H
#define WL_LOAD_ELF_FILE_H

#include <gelf.h>

#include "analyzer/base/bytes.h"
#include "analyzer/base/error.h"

/* From LLVM's AMDGPUUsage, "Relocation Records". */
enum wl_relocation_type {
	WL_R_ABS32_LO = 1,
	WL_R_ABS32_HI = 2,
	WL_R_ABS64 = 3,
	WL_R_REL32 = 4,
	WL_R_REL64 = 5,
	WL_R_ABS32 = 6,
	WL_R_GOTPCREL = 7,
	WL_R_GOTPCREL32_LO = 8,
	WL_R_GOTPCREL32_HI = 9,
	WL_R_REL32_LO = 10,
	WL_R_REL32_HI = 11,
	WL_R_RELATIVE64 = 13,
	WL_R_REL16 = 14,
};

struct wl_elf {
	Elf *handle;
	struct wl_bytes image;
	size_t extent; /* how much of `image` belongs to the file */
	GElf_Ehdr header;
	size_t section_count, segment_count;
	size_t section_names; /* the index of their string table */
};

struct wl_elf_section {
	GElf_Shdr header;
	const char *name;      /* "" where it has none */
	struct wl_bytes bytes; /* empty for NOBITS */
};

struct wl_elf_symbols {
	Elf_Data *entries;
	Elf_Data *wide_indices; /* SHT_SYMTAB_SHNDX, or null */
	size_t count;
	struct wl_bytes names; /* ends in NUL */
	bool dynamic_only;     /* the file is stripped */
};

struct wl_elf_symbol {
	const char *name;
	uint64_t value, size;
	uint32_t section; /* 0 if it is undefined or absolute */
	uint8_t type;
	bool global;
};

/* How many bytes the header in `start` accounts for, as wl_format.accounted has it. */
uint64_t wl_elf_accounted(struct wl_bytes start);

/* On success, every section and segment is known to lie within `image`. */
bool wl_elf_open(struct wl_elf *elf, struct wl_bytes image, struct wl_error *error);
void wl_elf_close(struct wl_elf *elf);

struct wl_elf_section wl_elf_section(const struct wl_elf *elf, size_t index);
bool wl_elf_find_section(const struct wl_elf *elf, const char *name,
			 struct wl_elf_section *section);
GElf_Phdr wl_elf_segment(const struct wl_elf *elf, size_t index, struct wl_bytes *bytes);

/* The fullest symbol table that the file has. It may be empty. */
bool wl_elf_symbols(const struct wl_elf *elf, struct wl_elf_symbols *symbols,
		    struct wl_error *error);
/* An undefined symbol for an index out of range. */
struct wl_elf_symbol wl_elf_symbol(const struct wl_elf_symbols *symbols, size_t index);

/* Calls `visit` with the contents of each note of this owner and type. */
void wl_elf_notes(const struct wl_elf *elf, const char *owner, uint32_t type,
		  void (*visit)(void *context, struct wl_bytes contents), void *context);

#endif
