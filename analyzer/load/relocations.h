/* The relocations of a relocatable file. */
#ifndef WL_LOAD_RELOCATIONS_H
#define WL_LOAD_RELOCATIONS_H

#include "analyzer/load/state.h"

/*
 * Calls `visit` for each relocation of a relocatable file whose section `wanted` accepts. Its
 * place is as the file gives it, so it may lie outside that section.
 */
void wl_each_relocation(struct wl_object_state *state,
			bool (*wanted)(const struct wl_elf_section *section),
			void (*visit)(void *context, const struct wl_relocation *relocation),
			void *context);
void wl_read_relocations(struct wl_object_state *state);

#endif
