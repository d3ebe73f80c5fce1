/* A number in the code that says how far apart two places are. */
#ifndef WL_LIB_FIX_DISTANCE_H
#define WL_LIB_FIX_DISTANCE_H

#include "analyzer/isa/decode.h"
#include "lib/fix/distances/tables.h"

/* Which part of its instruction holds the number. */
enum wl_distance_field {
	WL_IN_NO_FIELD,	  /* hardware, or a value that is not known, relies on it */
	WL_IN_BRANCH,	  /* a signed count of words */
	WL_IN_IMMEDIATE,  /* of s_addk and s_movk */
	WL_IN_CONSTANTS,  /* the constant sources, added up */
	WL_IN_OFFSET,	  /* of a memory instruction */
	WL_IN_RELOCATION, /* the symbol and the addend, less the relocation's own address */
};

struct wl_distance {
	struct wl_position holder; /* the instruction */
	struct wl_position from, to;
	int64_t value; /* of the field, in bytes */
	enum wl_distance_field field;
	bool from_end;	    /* `from` is the end of an instruction, and not a label behind it */
	bool is_subtracted; /* so `value` falls as the distance grows */
	bool is_hint;	    /* of a prefetch: a wrong one costs only time */
	bool is_fixed;	    /* the number has another use, or may be data, and must stay */
};

/* False for an address outside the code. `operands` has room for WL_MAX_OPERANDS. */
bool wl_decode_at(const struct wl_object *object, struct wl_position position, struct wl_inst *inst,
		  struct wl_operand *operands);

/* The value of a field of `inst`, which stands at `at`. False if it has no such field. */
bool wl_read_distance(const struct wl_tables *tables, const struct wl_inst *inst,
		      struct wl_position at, enum wl_distance_field field, int64_t *value);

/* What the field must hold after the moves. */
int64_t wl_moved_value(const struct wl_distance *distance, const struct wl_moves *moves);

/* Whether no number can make up for the moves, however it is written. */
bool wl_is_broken_by(const struct wl_distance *distance, const struct wl_moves *moves);
/* Why such a distance keeps guards out, for the user. */
const char *wl_why_fixed(struct wl_arena *arena, const struct wl_distance *distance);

/* Whether the field has its moved value in `moved`, the object after the moves. Gives what it has.
 */
bool wl_is_kept_in(const struct wl_tables *moved, const struct wl_distance *distance,
		   const struct wl_moves *moves, int64_t *value);

#endif
