/* A block that was passed over gets a copy for each copy of its lead that is reached through it. */
#include "analyzer/values/expansion.h"

struct place {
	struct wl_copy copy;
	struct wl_copy_values state;
	const struct wl_copy *ahead; /* null if nothing is */
	struct place *sibling;
};

struct expander {
	struct wl_arena *arena;
	const struct wl_values *values;
	struct place **places; /* for each block, newest first */
	struct place **of_copy;
	uint32_t count;
	WL_LIST(struct place *) grown;
};

static struct place *add_place(struct expander *expander, uint32_t block,
			       const struct wl_copy *ahead)
{
	struct place *place = WL_NEW(expander->arena, struct place, 1);
	*place = (struct place){
		.copy = { .block = block,
			  .successors =
				  WL_NEW(expander->arena, struct wl_copy *,
					 expander->values->code->blocks[block].successor_count),
			  .state = &place->state },
		.ahead = ahead,
		.sibling = expander->places[block],
	};
	expander->count++;
	return expander->places[block] = place;
}

static struct wl_copy *reach(struct expander *expander, uint32_t block, const struct wl_copy *ahead,
			     uint32_t waves, bool is_apart)
{
	if (!waves)
		return NULL;
	if (ahead && ahead->block == block)
		return &expander->of_copy[ahead->index]->copy;
	struct place *place = expander->places[block];
	while (place && place->ahead != ahead)
		place = place->sibling;
	if (!place)
		place = add_place(expander, block, ahead);
	if (waves & ~place->state.waves)
		*WL_APPEND(expander->arena, &expander->grown) = place;
	place->state.is_apart |= is_apart;
	place->state.waves |= waves;
	place->state.edge_waves[0] = place->state.edge_waves[1] = place->state.waves;
	return &place->copy;
}

/* `kept` is the copy that `place` stands for, or null. */
static void lead_on(struct expander *expander, struct place *place, const struct wl_copy *kept)
{
	const struct wl_block *block = &expander->values->code->blocks[place->copy.block];
	for (uint32_t edge = 0; edge < block->successor_count; edge++)
		place->copy.successors[edge] =
			reach(expander, block->successors[edge],
			      kept ? kept->successors[edge] : place->ahead,
			      place->state.edge_waves[edge == 1], place->state.is_apart);
}

const struct wl_values *wl_expand_values(const struct wl_values *values)
{
	struct wl_arena *arena = values->launch.group.arena;
	const struct wl_code *code = values->code;
	struct expander expander = { .arena = arena,
				     .values = values,
				     .places = WL_ZEROED(arena, struct place *, code->block_count),
				     .of_copy = WL_NEW(arena, struct place *, values->copy_count) };
	for (uint32_t c = 0; c < values->copy_count; c++) {
		const struct wl_copy *copy = values->copies[c];
		struct place *place = expander.of_copy[c] = add_place(&expander, copy->block, copy);
		place->copy.is_entry = copy->is_entry;
		place->state = *(const struct wl_copy_values *)copy->state;
	}
	for (uint32_t c = 0; c < values->copy_count; c++) {
		lead_on(&expander, expander.of_copy[c], values->copies[c]);
		while (expander.grown.count)
			lead_on(&expander, expander.grown.items[--expander.grown.count], NULL);
	}

	struct wl_copy **copies = WL_NEW(arena, struct wl_copy *, expander.count);
	uint32_t index = expander.count;
	for (uint32_t rank = code->block_count; rank--;)
		for (struct place *place = expander.places[code->order[rank]]; place;
		     place = place->sibling) {
			place->copy.index = --index;
			copies[index] = &place->copy;
		}
	struct wl_values *expanded = WL_NEW(arena, struct wl_values, 1);
	*expanded = *values;
	expanded->copies = copies;
	expanded->copy_count = expander.count;
	return expanded;
}
