/* Cuts decoded instructions into blocks, and joins those by the edges that were traced. */
#ifndef WL_FLOW_BLOCKS_H
#define WL_FLOW_BLOCKS_H

#include "analyzer/flow/code.h"

enum wl_edge_kind {
	WL_FLOWS_TO,
	WL_CALLS,
	WL_RETURNS, /* it has no `to` */
};

/* Places are counted in words from the start of the window. */
struct wl_traced_edge {
	uint32_t from, to; /* `from` is the last instruction of a block */
	enum wl_edge_kind kind;
};

typedef WL_LIST(struct wl_inst) wl_inst_list;

struct wl_traced {
	struct wl_bytes window;
	uint64_t *decoded, *leaders; /* a bit for each place */
	wl_inst_list insts;	     /* by address */
	wl_inst_list late;	     /* those that are yet to be put among them */
	WL_LIST(uint32_t) entries;
	WL_LIST(struct wl_traced_edge) edges;
};

/* Counts the set bits below a place, which turns places into instruction and block numbers. */
struct wl_numbering {
	const uint64_t *bits;
	const uint32_t *before_word;
	uint32_t total;
};

struct wl_numberings {
	struct wl_numbering insts, blocks;
};

static inline void wl_make_room_for(struct wl_arena *arena, wl_inst_list *list, size_t count)
{
	if (list->capacity - list->count >= count)
		return;
	list->capacity = 2 * (list->count + count);
	struct wl_inst *larger = WL_NEW(arena, struct wl_inst, list->capacity);
	list->items =
		list->count ? memcpy(larger, list->items, list->count * sizeof(*larger)) : larger;
}

static inline bool wl_has_place(const uint64_t *bits, uint32_t place)
{
	return bits[place / 64] >> place % 64 & 1;
}

static inline uint32_t wl_number_at(const struct wl_numbering *numbering, uint32_t place)
{
	uint64_t below = numbering->bits[place / 64] & ((UINT64_C(1) << place % 64) - 1);
	return numbering->before_word[place / 64] + (uint32_t)__builtin_popcountll(below);
}

/* The block that holds the instruction at `place`. */
static inline uint32_t wl_block_at(const struct wl_numberings *numbers, uint32_t place)
{
	return wl_number_at(&numbers->blocks, place + 1) - 1;
}

/*
 * Fills in the instructions and the linked blocks of `code`, and the entries of its callees. It can
 * be called again when more has been traced, and the result is valid until then.
 */
struct wl_numberings wl_cut_blocks(struct wl_arena *arena, struct wl_traced *traced,
				   struct wl_code *code);

#endif
