#include "analyzer/values/memory.h"

#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
	LIBRARY_SLOTS = 4096,
	/* With more than this, most of it has been pushed out, and it starts afresh. */
	MOST_LIBRARY_BYTES = 4 << 20,
};

struct wl_stored_table {
	uint64_t hash;
	uint32_t layout;
	uint32_t entries[];
};

struct wl_value_memory *wl_value_memory_new(struct wl_arena *arena, unsigned slots)
{
	struct wl_value_memory *memory = WL_NEW(arena, struct wl_value_memory, 1);
	*memory = (struct wl_value_memory){
		.arena = arena,
		.slots = slots,
		.recollections = WL_ZEROED(arena, struct wl_recollection, slots),
		.values = WL_ZEROED(arena, const struct wl_value *, slots),
		.tables = WL_ZEROED(arena, const struct wl_stored_table *, slots),
		.readings = WL_ZEROED(arena, const struct wl_known_reading *, slots),
	};
	return memory;
}

void wl_start_function(struct wl_library_memory *library, const struct wl_arena *working)
{
	library->arena.out_of_memory = working->out_of_memory;
	if (library->memory && library->memory->bytes > MOST_LIBRARY_BYTES) {
		library->memory = NULL;
		wl_arena_reset(&library->arena);
	}
}

struct wl_value_memory *wl_memory_in(struct wl_library_memory *library)
{
	if (!library)
		return NULL;
	if (!library->memory)
		library->memory = wl_value_memory_new(&library->arena, LIBRARY_SLOTS);
	return library->memory;
}

const struct wl_value *wl_store_value(const struct wl_workgroup *group, struct wl_value value)
{
	struct wl_value_memory *memory = group->memory;
	uint64_t key = ((uintptr_t)value.table << 20) + value.offset +
		       ((uint64_t)(value.steps + 7 * value.stride) << 32);
	const struct wl_value **slot = &memory->values[wl_slot(key, memory->slots)];
	const struct wl_value *known = *slot;
	if (known && known->table == value.table && known->offset == value.offset &&
	    known->loose == value.loose && known->stride == value.stride &&
	    known->steps == value.steps)
		return known;
	struct wl_value *stored = WL_NEW(memory->arena, struct wl_value, 1);
	*stored = value;
	memory->bytes += sizeof(value);
	return *slot = stored;
}

const uint32_t *wl_store_table(const struct wl_workgroup *group, unsigned shape,
			       const uint32_t *entries, unsigned count)
{
	struct wl_value_memory *memory = group->memory;
	size_t bytes = count * sizeof(*entries);
	uint32_t layout = count << 16 | group->lanes << 8 | group->waves << 2 | shape;
	uint64_t hash = XXH3_64bits(entries, bytes) + layout;
	const struct wl_stored_table **slot = &memory->tables[wl_slot(hash, memory->slots)];
	if (*slot && (*slot)->hash == hash && (*slot)->layout == layout &&
	    !memcmp((*slot)->entries, entries, bytes))
		return (*slot)->entries;
	struct wl_stored_table *stored = wl_arena_alloc(memory->arena, 1, sizeof(*stored) + bytes);
	stored->hash = hash;
	stored->layout = layout;
	memcpy(stored->entries, entries, bytes);
	memory->bytes += bytes;
	*slot = stored;
	return stored->entries;
}
