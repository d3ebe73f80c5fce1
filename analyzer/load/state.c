#include "analyzer/load/state.h"

void *wl_deferred_value(struct wl_object_state *state, struct wl_deferred *part,
			bool (*read)(void *state, struct wl_error *error))
{
	if (!atomic_load_explicit(&part->ready, memory_order_acquire)) {
		struct wl_error ignored;
		pthread_mutex_lock(&state->lock);
		if (!atomic_load_explicit(&part->ready, memory_order_relaxed))
			wl_arena_run(&state->arena, read, state, &ignored);
		atomic_store_explicit(&part->ready, true, memory_order_release);
		pthread_mutex_unlock(&state->lock);
	}
	return part->value;
}

const void *wl_object_memo(const struct wl_object *object, enum wl_memo memo,
			   void *(*make)(const struct wl_object *object))
{
	struct wl_object_state *state = object->state;
	struct wl_deferred *part = &state->memos[memo];
	if (!atomic_load_explicit(&part->ready, memory_order_acquire)) {
		pthread_mutex_lock(&state->lock);
		if (!atomic_load_explicit(&part->ready, memory_order_relaxed))
			part->value = make(object);
		atomic_store_explicit(&part->ready, true, memory_order_release);
		pthread_mutex_unlock(&state->lock);
	}
	return part->value;
}

static const struct wl_load_region *region_at(const struct wl_object_state *state, uint64_t address)
{
	size_t before = wl_count_before(state->by_address.items, state->by_address.count,
					sizeof(struct wl_region_start),
					(struct wl_position){ 0, address + 1 });
	const struct wl_load_region *region =
		before ? state->by_address.items[before - 1].region : NULL;
	return region && address - region->section.address < region->section.code.size ? region
										       : NULL;
}

const struct wl_load_region *wl_code_at(const struct wl_object_state *state, uint64_t address)
{
	const struct wl_load_region *region = region_at(state, address);
	return region && region->executable ? region : NULL;
}

const struct wl_load_region *wl_region_of(const struct wl_object_state *state,
					  const struct wl_elf_symbol *symbol)
{
	if (symbol->section == 0)
		return NULL;
	if (state->elf.section_count == 0)
		return region_at(state, symbol->value);
	if (symbol->section >= state->region_count ||
	    !state->regions[symbol->section].section.index)
		return NULL;
	return &state->regions[symbol->section];
}
