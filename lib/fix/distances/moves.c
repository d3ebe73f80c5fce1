#include "lib/fix/distances/moves.h"

#include <sys/param.h>

/* Null if there is none in that section. `index` may be one too low or too high. */
static const struct wl_move *move_in(const struct wl_moves *moves, size_t index, uint32_t section)
{
	return index < moves->count && moves->items[index].at.section == section
		       ? &moves->items[index]
		       : NULL;
}

static size_t count_up_to(const struct wl_moves *moves, struct wl_position position)
{
	return wl_count_before(moves->items, moves->count, sizeof(*moves->items),
			       wl_plus(position, 1));
}

void wl_add_move(struct wl_arena *arena, struct wl_moves *moves, struct wl_position at,
		 int64_t shift)
{
	const struct wl_move *last = move_in(moves, moves->count - 1, at.section);
	if (last && last->at.address == at.address)
		last = move_in(moves, --moves->count - 1, at.section);
	if (shift != (last ? last->shift : 0))
		*WL_APPEND(arena, moves) = (struct wl_move){ at, shift };
}

int64_t wl_shift_of(const struct wl_moves *moves, struct wl_position position)
{
	/* An address that was worked out to lie before its section stays there. */
	if ((int64_t)position.address < 0)
		return 0;
	size_t count = count_up_to(moves, position);
	const struct wl_move *last = move_in(moves, count - 1, position.section);
	const struct wl_move *next = move_in(moves, count, position.section);
	int64_t shift = last ? last->shift : 0;
	if (!next)
		return shift;
	return MIN(shift, (int64_t)(next->at.address - position.address + (uint64_t)next->shift));
}

bool wl_moves_as_one(const struct wl_moves *moves, struct wl_position from, uint64_t end)
{
	const struct wl_move *next = move_in(moves, count_up_to(moves, from), from.section);
	return !next || next->at.address >= end;
}

struct wl_position wl_origin_of_inst(const struct wl_moves *moves, struct wl_position position)
{
	struct wl_position inside = wl_plus(position, 1);
	size_t low = 0;
	for (size_t high = moves->count; low < high;) {
		size_t middle = low + (high - low) / 2;
		struct wl_position now =
			wl_plus(moves->items[middle].at, moves->items[middle].shift);
		if (wl_compare_positions(&now, &inside) <= 0)
			low = middle + 1;
		else
			high = middle;
	}
	const struct wl_move *last = move_in(moves, low - 1, position.section);
	const struct wl_move *next = move_in(moves, low, position.section);
	position = wl_plus(position, last ? -last->shift : 0);
	if (next && position.address >= next->at.address)
		position.address = next->at.address - 2;
	return position;
}
