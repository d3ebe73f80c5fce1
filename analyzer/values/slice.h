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

enum {
	WL_LATER_ROUND = 2
};

struct wl_live_register {
	uint16_t reg;
	uint8_t round; /* the first whose demands depend on it, from 0; WL_LATER_ROUND at most */
};

struct wl_live_list {
	const struct wl_live_register *items; /* null until they are first asked for */
	size_t count;
};

/* A block that has a demand or a member in it, or from which ways part that lead to such. */
struct wl_kept_block {
	struct wl_registers live_in, live_out;
	const struct wl_registers *live_after[WL_LATER_ROUND]; /* `live_in` after those rounds */
	struct wl_live_list live;
	const struct wl_demand *demands; /* that have yet to be carried back */
	size_t demand_count;
	uint32_t version; /* changes with `live_in`, and no two blocks share one */
	bool parts;	  /* its successors have different leads */
	bool is_test_demanded;
	bool decides; /* the slice has what its branch tests */
};

#define WL_NOTHING_AHEAD WL_NONE

struct wl_sliced_block {
	uint32_t lead;		     /* see wl_lead_of() */
	struct wl_kept_block *ahead; /* that one */
	uint32_t version;	     /* of that, when this was last looked at; 0 before */
	bool is_tentative;
	uint64_t classes; /* of its instructions together */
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
	const uint8_t *advice; /* from wl_forecast(), or null; may be set between rounds */
	/* Against the advice, follow all that may be the same in every wave, known or not. */
	bool tells_uniform;
	bool puts_off_exec; /* vector members do not ask for EXEC; see wl_slice_demand_exec() */
	struct wl_sliced_block *blocks;
	struct wl_registers *written; /* by each block */
	uint64_t *members;	      /* a bit for each instruction */
	uint32_t *members_before;     /* for each word of those, once the slice is closed */
	uint8_t *needs;		      /* for each instruction */
	struct wl_kept_block *nothing;
	uint64_t *pending; /* by rank: the blocks to look at again */
	uint32_t pending_end, versions;
	int64_t passings_left;
	bool wants_decisions;
	unsigned rounds;
	unsigned words; /* of a set of registers: those beyond hold none that was ever sought */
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
/* The same for only those branches that decide which kept block comes next. */
void wl_slice_demand_decisions(struct wl_slice *slice);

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

/* The registers that are wanted where `block` starts. */
static inline const struct wl_registers *wl_live_set(const struct wl_slice *slice, uint32_t block)
{
	return &slice->blocks[block].ahead->live_in;
}

static inline const struct wl_registers *wl_written_set(const struct wl_slice *slice,
							uint32_t block)
{
	return &slice->written[block];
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

/* After these, any register may have changed, whatever the operands say. */
#define WL_CLOBBERS (WL_LEAVES | WL_INDEXED | WL_MOVREL | WL_UNKNOWN)

/* The register that a two-way branch at the end of `block` tests: SCC, VCC or EXEC. Else 0. */
unsigned wl_tested_register(const struct wl_code *code, const struct wl_block *block);
/* The register by which a computed jump at the end of `block` picks among its targets, or null. */
const struct wl_operand *wl_choosing_register(const struct wl_code *code,
					      const struct wl_block *block);

/* Of a block that is one of several copies, for the different ways into it. */
static inline bool wl_shares_instructions(const struct wl_code *code, const struct wl_block *block)
{
	return (block != code->blocks && block[-1].first == block->first) ||
	       (block + 1 != code->blocks + code->block_count && block[1].first == block->first);
}

static inline unsigned wl_mask_words(const struct wl_code *code)
{
	return code->wave32 ? 1 : 2;
}

#endif
