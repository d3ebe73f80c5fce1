/* The instructions and registers on which some chosen values depend. */
#ifndef WL_VALUES_SLICE_H
#define WL_VALUES_SLICE_H

#include "analyzer/base/registers.h"
#include "analyzer/flow/code.h"

/* Registers whose values are wanted just before an instruction. */
struct wl_demand {
	uint32_t inst;
	uint16_t reg, count;
};

/* Of structures that begin with an instruction's index and are sorted by it: how many precede. */
size_t wl_count_below(const void *items, size_t count, size_t size, uint32_t inst);

struct wl_live_register {
	uint16_t reg;
	bool is_primary; /* a demand of the first round depends on it */
};

struct wl_live_list {
	const struct wl_live_register *items; /* null until they are first asked for */
	size_t count;
};

struct wl_slice {
	struct wl_arena *arena;
	const struct wl_code *code;
	bool (*follows)(const struct wl_inst *inst);
	struct wl_sliced_block *blocks;
	uint64_t *members;	   /* a bit for each instruction */
	uint32_t *members_before;  /* for each word of those, once the slice is closed */
	struct wl_live_list *live; /* for each block, likewise */
	uint32_t *stack;
	uint32_t stack_size;
	unsigned rounds;
	unsigned words; /* of a set of registers: those beyond hold none that was ever sought */
};

/* The slice takes in the sources of the instructions that `follows` accepts, and of no others. */
struct wl_slice *wl_slice_new(struct wl_arena *arena, const struct wl_code *code,
			      bool (*follows)(const struct wl_inst *inst));
/* Adds a round of demands, which are in the order of their instructions. */
void wl_slice_demand(struct wl_slice *slice, const struct wl_demand *demands, size_t count);
/* Adds a round: what each two-way branch tests. */
void wl_slice_demand_branches(struct wl_slice *slice);

/* Ends the rounds, and gives the number of instructions. What follows needs a closed slice. */
uint32_t wl_close_slice(struct wl_slice *slice);

/* The registers that are wanted where `block` starts. */
const struct wl_registers *wl_live_set(const struct wl_slice *slice, uint32_t block);

const struct wl_registers *wl_written_set(const struct wl_slice *slice, uint32_t block);

void wl_list_live_registers(struct wl_slice *slice, uint32_t block);

/* The same, in order. */
static inline const struct wl_live_register *wl_live_registers(struct wl_slice *slice,
							       uint32_t block, size_t *count)
{
	if (!slice->live[block].items)
		wl_list_live_registers(slice, block);
	*count = slice->live[block].count;
	return slice->live[block].items;
}

/* How many instructions of the slice precede `inst`. */
static inline uint32_t wl_place_in_slice(const struct wl_slice *slice, uint32_t inst)
{
	uint64_t below = slice->members[inst / 64] & ((UINT64_C(1) << inst % 64) - 1);
	return slice->members_before[inst / 64] + (uint32_t)__builtin_popcountll(below);
}

/* The first instruction of the slice in [from, end), or `end`. */
static inline uint32_t wl_next_in_slice(const struct wl_slice *slice, uint32_t from, uint32_t end)
{
	while (from < end) {
		uint64_t bits = slice->members[from / 64] >> from % 64;
		if (bits) {
			from += (uint32_t)__builtin_ctzll(bits);
			break;
		}
		from += 64 - from % 64;
	}
	return from < end ? from : end;
}

/* After these, any register may have changed, whatever the operands say. */
#define WL_CLOBBERS (WL_LEAVES | WL_INDEXED | WL_MOVREL | WL_UNKNOWN)

/* The register that a two-way branch at the end of `block` tests: SCC, VCC or EXEC. Else 0. */
unsigned wl_tested_register(const struct wl_code *code, const struct wl_block *block);
/* The register by which a computed jump at the end of `block` picks among its targets, or null. */
const struct wl_operand *wl_choosing_register(const struct wl_code *code,
					      const struct wl_block *block);

static inline unsigned wl_mask_words(const struct wl_code *code)
{
	return code->wave32 ? 1 : 2;
}

#endif
