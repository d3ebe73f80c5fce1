/* The names that assembly gives to the places of a code object. */
#ifndef WL_LIB_DISASM_LABELS_H
#define WL_LIB_DISASM_LABELS_H

#include "analyzer/base/text.h"
#include "lib/fix/distances/survey.h"

/* A section that is written out. The others are the linker's, or are not loaded. */
struct wl_written_section {
	struct wl_position at;
	uint32_t index;
	struct wl_elf_section elf;
};

/* Labels are by section index even in a linked object, where one section may end at the next. */
struct wl_asm_label {
	struct wl_position at;
	const struct wl_symbol_entry *symbol; /* null for one that is made up */
	const char *name;		      /* of a symbol, as it is written */
};

struct wl_labels {
	struct wl_arena *arena;
	const struct wl_survey *survey;
	WL_LIST(struct wl_written_section) sections; /* by position */
	WL_LIST(struct wl_asm_label) all;	     /* by position, symbols first */
	const char **names;			     /* by symbol entry */
};

/* Must run under wl_arena_run(). Fails if a name cannot be written in assembly. */
bool wl_make_labels(struct wl_arena *arena, const struct wl_survey *survey,
		    struct wl_labels *labels, struct wl_error *error);

/* The written section that `position` is in or nearest to, or null. */
const struct wl_written_section *wl_section_near(const struct wl_labels *labels,
						 struct wl_position position);

/* Whether the distance can be written as a difference of labels, or left to the linker. */
bool wl_is_symbolic(const struct wl_labels *labels, const struct wl_distance *distance);

/* The dynamic relocation of the GOT entry at `position`, or null. */
const struct wl_relocation_entry *wl_got_entry_at(const struct wl_labels *labels,
						  struct wl_position position);

void wl_put_label(struct wl_text *text, const struct wl_labels *labels,
		  const struct wl_asm_label *label);
/* A local label, then `suffix`, then what must be added to get `addend` bytes past `position`. */
void wl_put_label_of(struct wl_text *text, const struct wl_labels *labels,
		     struct wl_position position, const char *suffix, int64_t addend);
/* The same for what a relocation refers to. */
void wl_put_referent(struct wl_text *text, const struct wl_labels *labels,
		     const struct wl_relocation_entry *relocation, const char *suffix,
		     int64_t addend);

#endif
