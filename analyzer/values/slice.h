/* The instructions and registers on which some chosen values depend. */
#ifndef WL_VALUES_SLICE_H
#define WL_VALUES_SLICE_H

#include <string.h>

#include "analyzer/base/registers.h"
#include "analyzer/flow/contents.h"
#include "analyzer/values/forecast.h"

/* Registers whose values are wanted just before an instruction. */
struct wl_demand {
	uint32_t inst;
	uint16_t reg, count;
};

/* Of structures that begin with an instruction's index and are sorted by it: how many precede. */
size_t wl_count_below(const void *items, size_t count, size_t size, uint32_t inst);

struct wl_live_register {
	uint16_t reg;
	bool is_primary; /* it was wanted before any wl_slice_demand_exec() */
};

enum {
	WL_USUAL_WORDS =
		(WL_VGPR0 + 256) / 64 /* of a set of registers, and the fewest of a slice */
};

struct wl_live_list {
	const struct wl_live_register *items; /* null until they are first asked for */
	size_t count;
};

/* A block that has a demand or a member in it, or from which ways part that lead to such. */
struct wl_kept_block {
	const uint64_t *primary; /* `live_in` before wl_slice_demand_exec(), or null */
	struct wl_live_list live;
	const struct wl_demand *demands; /* that have yet to be carried back */
	size_t demand_count;
	uint32_t version; /* changes with `live_in`, and no two blocks share one */
	bool parts;	  /* its successors have different leads */
	bool is_test_demanded;
	bool decides;	    /* the slice has what its branch tests */
	uint64_t live_in[]; /* of wl_slice.words; then as many for what is wanted at its end */
};

#define WL_NOTHING_AHEAD WL_NONE

struct wl_sliced_block {
	uint32_t lead;		     /* see wl_lead_of() */
	struct wl_kept_block *ahead; /* that one */
	uint32_t version;	     /* of that, when this was last looked at; 0 before */
	bool is_tentative;
	bool is_in_doubt; /* it is listed in `doubts` */
};

/* Bits, beside those of forecast.h. There, one for each of the first uses that is in the slice. */
enum {
	WL_IS_FOLLOWED = 1 << 4,
	WL_NEEDS_SCC = 1 << 5,
};

struct wl_slice {
	struct wl_arena *arena;
	const struct wl_code *code;
	bool (*follows)(const struct wl_inst *inst);
	const uint8_t *advice; /* from a forecast, or null; may be set between rounds */
	/* Against the advice, follow all that may be the same in every wave, known or not. */
	bool tells_uniform;
	bool puts_off_exec; /* vector members do not ask for EXEC; see wl_slice_demand_exec() */
	struct wl_sliced_block *blocks;
	struct wl_contents contents;
	uint64_t *members;	  /* a bit for each instruction */
	uint32_t *members_before; /* for each word of those, once the slice is closed */
	uint8_t *needs;		  /* for each instruction */
	struct wl_kept_block *nothing;
	uint64_t *pending; /* by rank: the blocks to look at again */
	uint32_t pending_end, versions;
	WL_LIST(uint32_t) doubts; /* branches of which a tentative lead was ignored */
	int64_t passings_left;
	bool wants_decisions;
	unsigned words; /* of a set of registers: those beyond hold none that can be known */
};

/* The slice takes in the sources of the instructions that `follows` accepts, and of no others. */
struct wl_slice *wl_slice_new(struct wl_arena *arena, const struct wl_code *code,
			      bool (*follows)(const struct wl_inst *inst));
/* From the next round, the block is its own lead. So are entries. */
void wl_keep_block(struct wl_slice *slice, uint32_t block);
void wl_keep_all_blocks(struct wl_slice *slice);
/* Adds a round of demands, which are in the order of their instructions. */
void wl_slice_demand(struct wl_slice *slice, const struct wl_demand *demands, size_t count);
/* The same, together with EXEC at each vector member so far. Ends `puts_off_exec`. */
void wl_slice_demand_exec(struct wl_slice *slice, const struct wl_demand *demands, size_t count);
/* Adds a round: what each branch tests. */
void wl_slice_demand_branches(struct wl_slice *slice);
/* From the next round, the same for the branches that decide which kept block comes next. */
void wl_slice_want_decisions(struct wl_slice *slice);

/* Ends the rounds, and gives the number of instructions. What follows needs a closed slice. */
uint32_t wl_close_slice(struct wl_slice *slice);

/*
 * The first kept block on every way from the start of `block`, or WL_NOTHING_AHEAD. No register
 * that is wanted there changes on the way.
 */
static inline uint32_t wl_lead_of(const struct wl_slice *slice, uint32_t block)
{
	return slice->blocks[block].lead;
}

/* Of a kept block: whether the slice has what its branch tests. */
static inline bool wl_decides(const struct wl_slice *slice, uint32_t block)
{
	return slice->blocks[block].ahead->decides;
}

/* Overwrites the first wl_slice.words of `set` with the registers wanted where `block` starts. */
static inline void wl_get_live_set(const struct wl_slice *slice, uint32_t block,
				   struct wl_registers *set)
{
	const uint64_t *live = slice->blocks[block].ahead->live_in;
	memcpy(set->words, live, WL_USUAL_WORDS * sizeof(*live));
	for (unsigned i = WL_USUAL_WORDS; i < slice->words; i++)
		set->words[i] = live[i];
}

static inline const struct wl_registers *wl_written_set(const struct wl_slice *slice,
							uint32_t block)
{
	return &slice->contents.written[block];
}

void wl_list_live_registers(struct wl_slice *slice, struct wl_kept_block *kept);

/* The wanted ones again, in order. */
static inline const struct wl_live_register *wl_live_registers(struct wl_slice *slice,
							       uint32_t block, size_t *count)
{
	struct wl_kept_block *kept = slice->blocks[block].ahead;
	if (!kept->live.items)
		wl_list_live_registers(slice, kept);
	*count = kept->live.count;
	return kept->live.items;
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

/* The register that a two-way branch at the end of `block` tests: SCC, VCC or EXEC. Else 0. */
unsigned wl_tested_register(const struct wl_code *code, const struct wl_block *block);
/* The register by which a computed jump at the end of `block` picks among its targets, or null. */
const struct wl_operand *wl_choosing_register(const struct wl_code *code,
					      const struct wl_block *block);

#endif
