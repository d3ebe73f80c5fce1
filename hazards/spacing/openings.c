#include "hazards/spacing/openings.h"

/* Tuples start at even registers, and are rarely shorter than four where there are many. */
static uint8_t *hint_for(struct wl_openings *openings, struct wl_operand operand)
{
	return &openings->hints[operand.reg / 2 % WL_OPENING_HINTS];
}

static struct wl_opening *hinted(struct wl_openings *openings, struct wl_operand operand)
{
	size_t n = *hint_for(openings, operand);
	return n < openings->count && wl_registers_of(openings->items[n].registers) ==
					      wl_registers_of(operand)
		       ? &openings->items[n]
		       : NULL;
}

void wl_close_openings(struct wl_openings *openings, uint32_t now)
{
	struct wl_opening *items = openings->items;
	size_t count = 0;
	bool shared = false;
	for (size_t n = 0; n < openings->count; n++) {
		if (items[n].window.until > now) {
			*hint_for(openings, items[n].registers) = (uint8_t)count;
			items[count++] = items[n];
		} else {
			shared |= !items[n].is_alone;
			wl_put_operand(&openings->registers, items[n].registers, false);
		}
	}
	for (size_t n = 0; shared && n < count; n++)
		wl_put_operand(&openings->registers, items[n].registers, true);
	openings->count = count;
}

static struct wl_opening *add_opening(struct wl_openings *openings, struct wl_operand operand,
				      uint32_t now)
{
	if (openings->count >= UINT8_MAX || wl_holds_operand(&openings->registers, operand))
		wl_close_openings(openings, now);
	bool is_alone = !wl_holds_operand(&openings->registers, operand);
	for (size_t n = 0; !is_alone && n < openings->count; n++)
		openings->items[n].is_alone &=
			!wl_overlaps(&openings->items[n].registers, operand.reg, operand.count);
	wl_put_operand(&openings->registers, operand, true);
	*hint_for(openings, operand) = (uint8_t)openings->count;
	struct wl_opening *opening = WL_APPEND(openings->arena, openings);
	*opening = (struct wl_opening){ .registers = operand, .is_alone = is_alone };
	return opening;
}

static inline void reopen(struct wl_opening *opening, const struct wl_window *window, uint64_t rows,
			  unsigned accumulation, uint32_t now)
{
	struct wl_window *all = &opening->window;
	bool is_open = all->until > now;
	opening->accumulation =
		(uint16_t)(!is_open || opening->accumulation == accumulation ? accumulation : 0);
	all->inst = is_open ? all->inst : window->inst;
	all->rows = (is_open ? all->rows : 0) | rows;
	all->since = window->since;
	all->until = all->until > window->until ? all->until : window->until;
}

void wl_open_operands(struct wl_openings *openings, const struct wl_inst *inst,
		      const struct wl_window *window, uint32_t now)
{
	WL_FOR_OPERANDS(operand, inst) {
		uint64_t rows = window->rows &
				openings->plan->by_operand[0][wl_operand_slot(inst, operand)];
		if (!rows)
			continue;
		struct wl_opening *opening = hinted(openings, *operand);
		reopen(opening ? opening : add_opening(openings, *operand, now), window, rows,
		       wl_accumulation(inst, *operand), now);
	}
}

bool wl_continue_chain(struct wl_openings *openings, const struct wl_inst *inst,
		       const struct wl_window *window)
{
	const struct wl_operand *operands = inst->operands;
	const uint64_t *rows_by_use = openings->plan->by_operand[0];
	if (inst->defs + inst->uses != 4 ||
	    window->rows & (rows_by_use[WL_SRC0] | rows_by_use[WL_SRC1]) ||
	    !wl_accumulation(inst, operands[3]) ||
	    wl_registers_of(operands[0]) != wl_registers_of(operands[3]) ||
	    wl_holds_operand(&openings->registers, operands[1]) |
		    wl_holds_operand(&openings->registers, operands[2]))
		return false;
	struct wl_opening *opening = hinted(openings, operands[0]);
	if (!opening || !opening->is_alone || opening->accumulation != inst->op)
		return false;
	reopen(opening, window, window->rows, inst->op, window->since);
	return true;
}

static void meet(const struct wl_openings *openings, const struct wl_opening *opening,
		 unsigned accumulation, uint64_t rows, uint32_t now, struct wl_candidate *candidate)
{
	if (!accumulation || accumulation != opening->accumulation)
		wl_add_to_candidate(candidate,
				    rows & wl_still_open(openings->plan, &opening->window, now),
				    opening->window.inst);
}

void wl_meet_openings(struct wl_openings *openings, const struct wl_inst *inst, uint64_t rows,
		      uint32_t now, struct wl_candidate *candidate)
{
	WL_FOR_OPERANDS(operand, inst) {
		if (!wl_holds_operand(&openings->registers, *operand))
			continue;
		uint64_t own = rows & openings->plan->by_operand[1][wl_operand_slot(inst, operand)];
		if (!own)
			continue;
		const struct wl_opening *same = hinted(openings, *operand);
		if (same && same->is_alone) {
			meet(openings, same, wl_accumulation(inst, *operand), own, now, candidate);
			continue;
		}
		wl_close_openings(openings, now);
		for (size_t n = 0; n < openings->count; n++) {
			const struct wl_opening *opening = &openings->items[n];
			bool is_same =
				wl_registers_of(opening->registers) == wl_registers_of(*operand);
			if (wl_overlaps(&opening->registers, operand->reg, operand->count))
				meet(openings, opening,
				     is_same ? wl_accumulation(inst, *operand) : 0, own, now,
				     candidate);
		}
	}
}
