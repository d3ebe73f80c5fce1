/* What an integer instruction computes, in a few forms that all generations share. */
#ifndef WL_ISA_OPERATION_H
#define WL_ISA_OPERATION_H

#include "analyzer/isa/inst.h"
#include "analyzer/isa/operator.h"

/* a, b and c are the sources. */
enum wl_shape_of_operation {
	WL_NOT_MODELLED,
	WL_COMPUTES,	/* second(first(a, b), c), for each word by itself */
	WL_COMPARES,	/* first(a, b), into SCC or a lane mask */
	WL_SELECTS,	/* c ? a : b, where c is SCC or a lane mask */
	WL_LOOKS_UP,	/* each bit in the truth table, by the bits of a, b and c */
	WL_SAVES_EXEC,	/* the result is EXEC, which then becomes first(a, b) */
	WL_PERMUTES,	/* a, from the lane of the same quad that two bits of b name */
	WL_FIRST_LANE,	/* a, in the first active lane */
	WL_LANES_BELOW, /* b + the number of lanes below this one in word c of the wave */
};

/* What an operation that computes leaves in SCC. */
enum wl_scc_result {
	WL_SCC_NOT_MODELLED,
	WL_SCC_IF_SET, /* the result has any bit set */
	WL_SCC_CARRY,  /* the result is below a */
	WL_SCC_BORROW, /* a is below b */
};

enum {
	WL_IS_CONSTANT = UINT16_MAX,
	WL_NEVER_KNOWN = WL_VGPR0 - 2, /* a pair of numbers that no register has */
};

struct wl_source {
	uint16_t reg;		 /* or WL_IS_CONSTANT */
	uint8_t first_bit, bits; /* the unsigned field of it that is taken; all if `bits` is 0 */
	uint64_t constant;
};

struct wl_operation {
	enum wl_shape_of_operation shape;
	enum wl_operator first, second;
	unsigned words; /* of a, b and a computed result */
	unsigned truth_table;
	enum wl_scc_result scc;
	struct wl_source sources[3];
	const struct wl_operand *result; /* null for a comparison into SCC or EXEC alone */
};

/* What an operation can make of sources that are not known exactly. */
enum wl_dependence {
	WL_GIVES_UNKNOWN, /* it is not modelled */
	WL_MOVES,
	WL_PICKS,     /* one of its sources */
	WL_ADDS,      /* one unknown number in the sources may be a term of the result */
	WL_SUBTRACTS, /* the same, or two such cancel */
	WL_NEEDS_BOUNDS,
	WL_SETS_BOUNDS, /* one source may bound the result, whatever the others are */
	WL_TAKES_PART,	/* of a source, so that the rest of it says nothing */
	WL_NEEDS_NUMBERS,
};

enum wl_dependence wl_dependence_of(const struct wl_inst *inst, bool second_half);

/* Whether wl_operation_of() may know a half of `inst`. */
bool wl_is_modelled(const struct wl_inst *inst);

/* `second_half` asks for the Y operation of a VOPD pair. False if it is not modelled. */
bool wl_operation_of(const struct wl_inst *inst, bool second_half, struct wl_operation *operation);

/*
 * The same for what works on parts of its sources, as index arithmetic does: SDWA forms that write
 * a whole register, and the low word of a pair that is shifted right by 32 or more.
 */
bool wl_operation_on_parts(const struct wl_inst *inst, struct wl_operation *operation);
/* Whether either of the two may know `inst`. */
bool wl_is_modelled_with_parts(const struct wl_inst *inst);

#endif
