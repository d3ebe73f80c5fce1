/* Where each byte of a code object goes when some of its code grows. */
#ifndef WL_LIB_FIX_MOVES_H
#define WL_LIB_FIX_MOVES_H

#include "analyzer/flow/code.h"
#include "analyzer/load/state.h"

/* The section of a position that is not in the object, and so never moves. */
#define WL_ELSEWHERE UINT32_MAX

/* A linked object has one space of addresses, so all its positions are in section 0. */
static inline struct wl_position wl_position_in(const struct wl_object *object, uint32_t section,
						uint64_t address)
{
	return (struct wl_position){ object->relocatable ? section : 0, address };
}

static inline struct wl_position wl_position_of(const struct wl_code *code,
						const struct wl_inst *inst)
{
	return wl_position_in(code->object, code->function->section->index, wl_address(code, inst));
}

static inline struct wl_position wl_start_of_function(const struct wl_object *object,
						      const struct wl_function *function)
{
	return wl_position_in(object, function->section->index, function->address);
}

static inline struct wl_position wl_plus(struct wl_position position, int64_t bytes)
{
	return (struct wl_position){ position.section, position.address + (uint64_t)bytes };
}

/* Everything from `at` to the next move of the section goes `shift` bytes on. */
struct wl_move {
	struct wl_position at;
	int64_t shift;
};

/*
 * By position. A guard before the instruction at X is a move at X + 1: a label or a branch at X
 * then leads to the guard, while the instruction's own bytes go behind it.
 */
struct wl_moves {
	struct wl_move *items;
	size_t count, capacity;
};

/* Moves must be added in order. */
void wl_add_move(struct wl_arena *arena, struct wl_moves *moves, struct wl_position at,
		 int64_t shift);

/* How far a label at `position` goes. One in bytes that are removed goes to their end. */
int64_t wl_shift_of(const struct wl_moves *moves, struct wl_position position);

/* How far the instruction at `position` goes. */
static inline int64_t wl_shift_of_inst(const struct wl_moves *moves, struct wl_position position)
{
	return wl_shift_of(moves, wl_plus(position, 1));
}

/* How far the end of what stops at `position` goes. */
static inline int64_t wl_shift_of_end(const struct wl_moves *moves, struct wl_position position)
{
	return wl_shift_of(moves, wl_plus(position, -1));
}

/* Whether all from `from` up to `end` goes equally far. */
bool wl_moves_as_one(const struct wl_moves *moves, struct wl_position from, uint64_t end);

/* Where the instruction that is now at `position` was. An added one was just before the next. */
struct wl_position wl_origin_of_inst(const struct wl_moves *moves, struct wl_position position);

#endif
