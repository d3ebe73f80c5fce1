#include "lib/fix/pins.h"

#include <sys/param.h>

enum {
	/* Each costs a check of the whole object, so their number must not grow with its size. */
	MOST_FAILURES = 4
};

const char *wl_pin_at(const struct wl_pins *pins, struct wl_position at)
{
	size_t count =
		wl_count_before(pins->items, pins->count, sizeof(*pins->items), wl_plus(at, 1));
	const struct wl_pin *last = count ? &pins->items[count - 1] : NULL;
	return last && last->from.section == at.section && at.address < last->end
		       ? last->reason
		       : pins->everything;
}

static bool holds_insertion(const struct wl_pin *pin, const struct wl_edits *insertions)
{
	size_t first = wl_count_before(insertions->items, insertions->count,
				       sizeof(*insertions->items), pin->from);
	return first < insertions->count &&
	       insertions->items[first].at.section == pin->from.section &&
	       insertions->items[first].at.address < pin->end;
}

static struct wl_edits insertions_of(const struct wl_attempt *attempt)
{
	struct wl_edits insertions = { 0 };
	for (size_t i = 0; i < attempt->edits.count; i++) {
		struct wl_edit edit = attempt->edits.items[i];
		if (edit.kind == WL_INSERT_AFTER)
			edit.at = wl_plus(edit.at, edit.size);
		if (edit.kind != WL_REPLACE)
			*WL_APPEND(attempt->arena, &insertions) = edit;
	}
	return insertions;
}

static void merge(struct wl_pins *pins)
{
	size_t kept = 0;
	WL_SORT(pins, wl_compare_positions);
	for (size_t i = 0; i < pins->count; i++) {
		struct wl_pin *last = kept ? &pins->items[kept - 1] : NULL;
		struct wl_pin pin = pins->items[i];
		if (last && last->from.section == pin.from.section && pin.from.address < last->end)
			last->end = MAX(last->end, pin.end);
		else
			pins->items[kept++] = pin;
	}
	pins->count = kept;
}

void wl_add_pins(struct wl_arena *arena, struct wl_pins *pins, const struct wl_object *object,
		 const struct wl_attempt *attempt)
{
	struct wl_edits insertions = insertions_of(attempt);
	bool helps = false;
	for (size_t i = 0; i < attempt->pins.count; i++) {
		struct wl_pin pin = attempt->pins.items[i];
		pin.reason = wl_arena_printf(arena, "%s", pin.reason);
		/* An insertion before a distance can change it too, if an alignment lies within. */
		const struct wl_function *function = wl_function_around(object, pin.from);
		if (function && !holds_insertion(&pin, &insertions))
			pin.from.address = function->address;
		helps |= holds_insertion(&pin, &insertions);
		*WL_APPEND(arena, pins) = pin;
	}
	merge(pins);
	if (attempt->obstacle)
		pins->everything =
			wl_arena_printf(arena, "no code can be moved: %s", attempt->obstacle);
	else if (!helps || ++pins->failures == MOST_FAILURES)
		pins->everything = wl_arena_printf(arena, "%s", attempt->pins.items[0].reason);
}

void wl_move_pins(struct wl_pins *pins, const struct wl_moves *moves)
{
	for (size_t i = 0; i < pins->count; i++) {
		struct wl_pin *pin = &pins->items[i];
		struct wl_position end = { pin->from.section, pin->end };
		pin->end += (uint64_t)wl_shift_of(moves, end);
		pin->from = wl_plus(pin->from, wl_shift_of(moves, pin->from));
	}
	pins->failures = 0;
}
