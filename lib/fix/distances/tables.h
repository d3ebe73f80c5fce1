/* The symbols and relocations of a code object, linked or not, each with its entry in the file. */
#ifndef WL_LIB_FIX_TABLES_H
#define WL_LIB_FIX_TABLES_H

#include "lib/fix/distances/moves.h"

struct wl_symbol_entry {
	struct wl_position at; /* WL_ELSEWHERE if it is undefined or absolute */
	uint64_t size;
	const char *name;
	uint32_t section; /* as the file gives it */
	uint8_t type, binding, visibility;
	uint32_t table; /* the section that holds the entry, */
	size_t offset;	/* and where */
};

struct wl_relocation_entry {
	struct wl_position at;
	const struct wl_symbol_entry *symbol; /* never null */
	int64_t addend;
	uint32_t type;
	uint32_t table;
	size_t offset;
	bool addend_in_place; /* SHT_REL */
};

struct wl_tables {
	const struct wl_object *object;
	const struct wl_elf *elf;
	WL_LIST(struct wl_symbol_entry) symbols;	 /* of .symtab and .dynsym */
	WL_LIST(struct wl_relocation_entry) relocations; /* of what is loaded, by position */
};

/* Must run under wl_arena_run(). Fails if a table is damaged, or of a kind that is not known. */
bool wl_read_tables(struct wl_arena *arena, const struct wl_object *object,
		    struct wl_tables *tables, struct wl_error *error);

/* The one that fills in a word from `at` up to `size` bytes on, or null. */
const struct wl_relocation_entry *wl_relocation_within(const struct wl_tables *tables,
						       struct wl_position at, size_t size);

/* Whether it gives a distance from its own place, and whether that is to an entry of the GOT. */
bool wl_is_pc_relative(uint32_t type);
bool wl_is_through_got(uint32_t type);

/* Whether it names the header of a kernel, of either kind. */
bool wl_names_kernel_header(const struct wl_symbol_entry *symbol);

/* The executable section that holds `position`, or null. */
const struct wl_section *wl_code_section_at(const struct wl_object *object,
					    struct wl_position position);
/* The same for a function. */
const struct wl_function *wl_function_around(const struct wl_object *object, struct wl_position at);

#endif
