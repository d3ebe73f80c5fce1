/*
 * Liveness that counts only the uses which feed a demand. Each register's liveness is independent
 * of the others', so only what is new is carried backwards. A block is passed over until it writes
 * a wanted register, or its edges lead to different blocks that are kept: the weak control closure
 * of Danicic et al., "A unifying theory of control dependence" (2011).
 */
#include "analyzer/values/slice.h"

#include <sys/param.h>

#include "analyzer/flow/jumps.h"
#include "analyzer/isa/operands.h"
#include "analyzer/values/forecast.h"

enum {
	/* Past so many for each block, all are kept. Loops nested very deeply would take more. */
	PASSINGS_PER_BLOCK = 32,
};

/* Nearly always there are just the usual words, and a plain loop would mostly be its own set-up. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `i` is a name that it declares. */
#define FOR_WORDS(i, slice)                                                                        \
	for (unsigned i##_first = 0, i##_end = (slice)->words; i##_first < i##_end;                \
	     i##_first += WL_USUAL_WORDS)                                                          \
	_Pragma("GCC unroll 8") for (unsigned i = i##_first; i < i##_first + WL_USUAL_WORDS; i++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The backward walk through one block. */
struct walk {
	const struct wl_registers *written;
	struct wl_registers sought;	      /* written somewhere in the block */
	unsigned sought_count, unusual_count; /* all, and those that are no SGPR */
	struct wl_registers at_start;
};

static void add_member(struct wl_slice *slice, uint32_t inst)
{
	slice->members[inst / 64] |= UINT64_C(1) << inst % 64;
}

static void add_clobbers(struct wl_slice *slice, uint32_t index)
{
	const struct wl_block *block = &slice->code->blocks[index];
	for (uint32_t i = block->first; i < block->end; i++)
		if (slice->code->insts[i].classes & WL_CLOBBERS)
			add_member(slice, i);
}

static struct wl_kept_block *new_kept_block(struct wl_slice *slice)
{
	struct wl_kept_block *kept = wl_arena_zalloc(
		slice->arena, 1, sizeof(*kept) + 2 * (size_t)slice->words * sizeof(uint64_t));
	kept->version = ++slice->versions;
	return kept;
}

static void look_again(struct wl_slice *slice, uint32_t block)
{
	uint32_t rank = slice->code->blocks[block].rank;
	slice->pending[rank / 64] |= UINT64_C(1) << rank % 64;
	if (rank / 64 >= slice->pending_end)
		slice->pending_end = rank / 64 + 1;
}

/* The highest rank first. */
static uint32_t next_pending(struct wl_slice *slice)
{
	for (; slice->pending_end; slice->pending_end--) {
		uint64_t *word = &slice->pending[slice->pending_end - 1];
		if (*word) {
			unsigned bit = 63 - (unsigned)__builtin_clzll(*word);
			*word ^= UINT64_C(1) << bit;
			return slice->code->order[(slice->pending_end - 1) * 64 + bit];
		}
	}
	return WL_NONE;
}

struct wl_slice *wl_slice_new(struct wl_arena *arena, const struct wl_code *code,
			      bool (*follows)(const struct wl_inst *inst))
{
	struct wl_slice *slice = WL_NEW(arena, struct wl_slice, 1);
	*slice = (struct wl_slice){
		.arena = arena,
		.code = code,
		.follows = follows,
		.blocks = WL_NEW(arena, struct wl_sliced_block, code->block_count),
		.contents = wl_contents_of(arena, code),
		.members = WL_ZEROED(arena, uint64_t, code->inst_count / 64 + 1),
		.needs = WL_ZEROED(arena, uint8_t, code->inst_count),
		.pending = WL_ZEROED(arena, uint64_t, code->block_count / 64 + 1),
		.passings_left = (int64_t)code->block_count * PASSINGS_PER_BLOCK,
	};
	slice->words = roundup(MAX(slice->contents.words, 1), WL_USUAL_WORDS);
	slice->nothing = new_kept_block(slice);
	for (uint32_t block = 0; block < code->block_count; block++) {
		slice->blocks[block] = (struct wl_sliced_block){ .ahead = slice->nothing,
								 .lead = WL_NOTHING_AHEAD };
		if (slice->contents.classes[block] & WL_CLOBBERS)
			add_clobbers(slice, block);
		look_again(slice, block);
		if (code->blocks[block].is_entry)
			wl_keep_block(slice, block);
	}
	return slice;
}

static void tell_predecessors(struct wl_slice *slice, uint32_t index)
{
	const struct wl_block *block = &slice->code->blocks[index];
	for (uint32_t p = 0; p < block->predecessor_count; p++)
		look_again(slice, block->predecessors[p]);
}

static inline void keep(struct wl_slice *slice, uint32_t block)
{
	struct wl_sliced_block *sliced = &slice->blocks[block];
	if (sliced->lead == block)
		return;
	struct wl_kept_block *kept = new_kept_block(slice);
	kept->primary = sliced->ahead->primary;
	sliced->ahead = kept;
	sliced->lead = block;
	sliced->version = kept->version;
	sliced->is_tentative = false;
	tell_predecessors(slice, block);
}

void wl_keep_block(struct wl_slice *slice, uint32_t block)
{
	keep(slice, block);
	look_again(slice, block);
}

void wl_keep_all_blocks(struct wl_slice *slice)
{
	for (uint32_t block = 0; block < slice->code->block_count; block++)
		wl_keep_block(slice, block);
}

static inline void seek_in_word(struct walk *walk, unsigned word, uint64_t bits)
{
	uint64_t written = walk->written->words[word];
	uint64_t added = bits & written & ~walk->sought.words[word];
	unsigned count = (unsigned)__builtin_popcountll(added);
	walk->at_start.words[word] |= bits & ~written;
	walk->sought.words[word] |= added;
	walk->sought_count += count;
	walk->unusual_count += word >= WL_SCC / 64 ? count : 0;
}

static inline void seek(const struct wl_slice *slice, struct walk *walk, unsigned reg,
			unsigned count)
{
	if (reg + count > 64 * slice->words)
		return;
	uint64_t run = (UINT64_C(1) << count) - 1;
	seek_in_word(walk, reg / 64, run << reg % 64);
	if (wl_run_spills(reg, count))
		seek_in_word(walk, reg / 64 + 1, run >> (64 - reg % 64));
}

/* Gives whether any of them was sought. */
static inline bool find_in_word(struct walk *walk, unsigned word, uint64_t bits)
{
	unsigned count = (unsigned)__builtin_popcountll(walk->sought.words[word] & bits);
	walk->sought.words[word] &= ~bits;
	walk->sought_count -= count;
	walk->unusual_count -= word >= WL_SCC / 64 ? count : 0;
	return count;
}

/* The last instruction in [first, end) that may write a sought register, or WL_NONE. */
static uint32_t last_writer(const struct wl_inst *insts, const struct walk *walk, uint32_t first,
			    uint32_t end)
{
	uint64_t classes = walk->unusual_count ? UINT64_MAX : WL_WRITES_SGPR;
	for (const struct wl_inst *inst = insts + end; inst != insts + first;) {
		if (!((--inst)->classes & classes))
			continue;
		WL_FOR_DEFS(def, inst)
			if (wl_holds_operand(&walk->sought, *def))
				return (uint32_t)(inst - insts);
	}
	return WL_NONE;
}

static bool reads_exec(const struct wl_slice *slice, uint32_t member)
{
	return slice->code->insts[member].classes & (WL_VALU | WL_READS_EXEC) &&
	       (slice->needs[member] & (WL_IS_FOLLOWED | WL_RESTORES_EXEC)) == WL_IS_FOLLOWED;
}

static void step_back(struct wl_slice *slice, struct walk *walk, uint32_t index)
{
	const struct wl_inst *inst = &slice->code->insts[index];
	unsigned wanted = 0; /* a bit for each result */
	for (unsigned n = 0; n < inst->defs; n++) {
		struct wl_operand def = inst->operands[n];
		uint64_t run = (UINT64_C(1) << def.count) - 1;
		bool is_wanted = find_in_word(walk, def.reg / 64, run << def.reg % 64);
		if (wl_run_spills(def.reg, def.count))
			is_wanted |=
				find_in_word(walk, def.reg / 64 + 1, run >> (64 - def.reg % 64));
		wanted |= (unsigned)is_wanted << n;
		slice->needs[index] |= is_wanted && def.reg == WL_SCC ? WL_NEEDS_SCC : 0;
	}
	add_member(slice, index);
	unsigned advice = slice->advice ? slice->advice[index] : 0;
	if (slice->tells_uniform && !(advice & (WL_TAKES_DATA | WL_RESTORES_EXEC)) &&
	    wl_varies_by_sources(inst))
		advice = 0;
	else if (!slice->follows(inst))
		return;
	for (unsigned n = 0; n < inst->uses; n++) {
		struct wl_operand use = inst->operands[inst->defs + n];
		/* The copy of EXEC does not depend on the condition. */
		bool is_idle = advice >> n & 1 || (slice->advice && wanted == 1 &&
						   wl_is_and_saveexec(inst) && use.reg != WL_EXEC);
		if (n < WL_FORECAST_USES && is_idle)
			continue;
		slice->needs[index] |= (uint8_t)(n < WL_FORECAST_USES ? 1 << n : 0);
		seek(slice, walk, use.reg, use.count);
	}
	slice->needs[index] |= (uint8_t)(WL_IS_FOLLOWED | (advice & WL_RESTORES_EXEC));
	if (!slice->puts_off_exec && reads_exec(slice, index))
		seek(slice, walk, WL_EXEC, wl_mask_words(slice->code));
}

static void walk_back(struct wl_slice *slice, struct walk *walk, uint32_t from, uint32_t to)
{
	while (walk->sought_count &&
	       (from = last_writer(slice->code->insts, walk, to, from)) != WL_NONE)
		step_back(slice, walk, from);
}

/* Where the edges of a block lead. */
struct way_on {
	const struct wl_sliced_block *next; /* a successor that shows it; null if none does yet */
	bool is_tentative, parts;
	bool is_in_doubt; /* some successor was not believed */
};

/* What comes round an idle loop is only an echo of its exit, and may be out of date. */
static struct way_on way_on(const struct wl_slice *slice, const struct wl_block *block)
{
	const struct wl_block *blocks = slice->code->blocks;
	struct way_on way = { .is_tentative = true };
	for (uint32_t edge = 0; edge < block->successor_count; edge++) {
		const struct wl_sliced_block *next = &slice->blocks[block->successors[edge]];
		uint32_t rank = blocks[block->successors[edge]].rank;
		way.is_in_doubt |= !next->version;
		if (!next->version)
			continue;
		bool is_tentative = rank > block->rank
					    ? next->is_tentative
					    : next->lead == WL_NOTHING_AHEAD ||
						      blocks[next->lead].rank < rank ||
						      blocks[next->lead].rank > block->rank;
		way.is_in_doubt |= is_tentative;
		if (!way.next || (way.is_tentative && !is_tentative))
			way = (struct way_on){ next, is_tentative, false, way.is_in_doubt };
		else if (!is_tentative)
			way.parts |= next->lead != way.next->lead;
	}
	return way;
}

static bool changes_any(const struct wl_slice *slice, uint32_t index,
			const struct wl_kept_block *ahead)
{
	const struct wl_callee *callee = slice->code->blocks[index].callee;
	uint64_t changed = 0;
	FOR_WORDS(i, slice)
		changed |= slice->contents.written[index].words[i] & ahead->live_in[i];
	if (callee)
		FOR_WORDS(i, slice)
			changed |= callee->written.words[i] & ahead->live_in[i];
	uint64_t classes = slice->contents.classes[index] | (callee ? callee->classes : 0);
	return changed || (classes & WL_CLOBBERS && ahead != slice->nothing);
}

/* False if the block has to be kept. */
static bool pass_over(struct wl_slice *slice, uint32_t index, struct way_on way)
{
	struct wl_sliced_block *sliced = &slice->blocks[index];
	if (!way.next && slice->code->blocks[index].successor_count)
		return true;
	struct wl_kept_block *ahead = way.next ? way.next->ahead : slice->nothing;
	bool is_tentative = way.next && way.is_tentative;
	if (way.parts || --slice->passings_left < 0)
		return false;
	if (sliced->version == ahead->version && sliced->is_tentative == is_tentative)
		return true;
	if (changes_any(slice, index, ahead))
		return false;
	sliced->ahead = ahead;
	sliced->lead = way.next ? way.next->lead : WL_NOTHING_AHEAD;
	sliced->version = ahead->version;
	sliced->is_tentative = is_tentative;
	tell_predecessors(slice, index);
	return true;
}

/* False if nothing is wanted after the block that was not before. */
static bool start_walk(struct wl_slice *slice, uint32_t index, struct walk *walk)
{
	const struct wl_block *block = &slice->code->blocks[index];
	uint64_t *live_out = slice->blocks[index].ahead->live_in + slice->words;
	uint64_t *fresh = walk->at_start.words;
	const uint64_t *next = slice->nothing->live_in;
	if (block->successor_count)
		next = slice->blocks[block->successors[0]].ahead->live_in;
	FOR_WORDS(i, slice)
		fresh[i] = next[i];
	for (uint32_t edge = 1; edge < block->successor_count; edge++) {
		next = slice->blocks[block->successors[edge]].ahead->live_in;
		FOR_WORDS(i, slice)
			fresh[i] |= next[i];
	}
	bool any = false;
	walk->written = &slice->contents.written[index];
	walk->sought_count = walk->unusual_count = 0;
	FOR_WORDS(i, slice) {
		uint64_t bits = fresh[i] & ~live_out[i];
		fresh[i] = walk->sought.words[i] = 0;
		if (!bits)
			continue;
		any = true;
		live_out[i] |= bits;
		seek_in_word(walk, i, bits);
	}
	return any;
}

static void seek_branch(struct wl_slice *slice, struct walk *walk, const struct wl_block *block)
{
	const struct wl_operand *chooser = wl_choosing_register(slice->code, block);
	unsigned reg = chooser ? chooser->reg : wl_tested_register(slice->code, block);
	if (reg || chooser)
		seek(slice, walk, reg, chooser || reg == WL_SCC ? 1 : wl_mask_words(slice->code));
}

/* Carries back what is newly wanted after a kept block, or in it. */
static void slice_block(struct wl_slice *slice, uint32_t index, bool parts)
{
	const struct wl_block *block = &slice->code->blocks[index];
	struct wl_sliced_block *sliced = &slice->blocks[index];
	struct wl_kept_block *kept = sliced->ahead;
	struct walk walk;
	bool has_news = start_walk(slice, index, &walk) || kept->demand_count;
	kept->parts |= parts;
	if (!kept->decides && (kept->is_test_demanded || (kept->parts && slice->wants_decisions))) {
		kept->decides = has_news = true;
		seek_branch(slice, &walk, block);
	}
	if (!has_news)
		return;
	uint32_t at = block->end;
	for (; kept->demand_count; kept->demand_count--) {
		const struct wl_demand *demand = &kept->demands[kept->demand_count - 1];
		if (walk.sought_count && at != demand->inst)
			walk_back(slice, &walk, at, demand->inst);
		at = demand->inst;
		seek(slice, &walk, demand->reg, demand->count);
	}
	walk_back(slice, &walk, at, block->first);

	uint64_t grew = 0;
	FOR_WORDS(i, slice) {
		uint64_t live = walk.at_start.words[i] | walk.sought.words[i];
		grew |= live & ~kept->live_in[i];
		kept->live_in[i] |= live;
	}
	if (grew) {
		sliced->version = kept->version = ++slice->versions;
		tell_predecessors(slice, index);
	}
}

/* A tentative lead can stay wrong where loops are not nested plainly. True if one did. */
static bool mend_leads(struct wl_slice *slice)
{
	for (size_t n = 0; n < slice->doubts.count; n++) {
		uint32_t index = slice->doubts.items[n];
		const struct wl_block *block = &slice->code->blocks[index];
		for (uint32_t edge = 1; edge < block->successor_count; edge++) {
			if (wl_lead_of(slice, block->successors[edge]) ==
				    wl_lead_of(slice, block->successors[0]) ||
			    (wl_lead_of(slice, index) == index &&
			     slice->blocks[index].ahead->parts))
				continue;
			wl_keep_block(slice, index);
			slice->blocks[index].ahead->parts = true;
		}
	}
	slice->passings_left -= (int64_t)slice->doubts.count;
	return slice->pending_end;
}

static void finish_round(struct wl_slice *slice)
{
	do {
		if (slice->passings_left < 0)
			wl_keep_all_blocks(slice);
		for (uint32_t index; (index = next_pending(slice)) != WL_NONE;) {
			struct way_on way = way_on(slice, &slice->code->blocks[index]);
			if (way.is_in_doubt && slice->code->blocks[index].successor_count > 1 &&
			    !slice->blocks[index].is_in_doubt) {
				slice->blocks[index].is_in_doubt = true;
				*WL_APPEND(slice->arena, &slice->doubts) = index;
			}
			if (wl_lead_of(slice, index) != index && pass_over(slice, index, way))
				continue;
			keep(slice, index);
			slice_block(slice, index, way.parts);
		}
	} while (mend_leads(slice));
}

/* A slice that has only one round is spared this. */
static void note_primary_registers(struct wl_slice *slice)
{
	slice->nothing->primary = slice->nothing->live_in;
	for (uint32_t index = 0; index < slice->code->block_count; index++) {
		struct wl_kept_block *kept = slice->blocks[index].ahead;
		if (wl_lead_of(slice, index) == index)
			kept->primary = memcpy(WL_NEW(slice->arena, uint64_t, slice->words),
					       kept->live_in, slice->words * sizeof(uint64_t));
	}
}

size_t wl_count_below(const void *items, size_t count, size_t size, uint32_t inst)
{
	/* Halving without a branch, as none could be predicted. */
	size_t low = 0;
	while (count) {
		size_t half = count / 2;
		bool is_below =
			*(const uint32_t *)((const char *)items + (low + half) * size) < inst;
		low += (count - half) & -(size_t)is_below;
		count = half;
	}
	return low;
}

void wl_slice_demand(struct wl_slice *slice, const struct wl_demand *demands, size_t count)
{
	const struct wl_code *code = slice->code;
	size_t first = 0;
	for (uint32_t index = 0; index < code->block_count; index++) {
		const struct wl_block *block = &code->blocks[index];
		while (first < count && demands[first].inst < block->first)
			first++;
		size_t end = first;
		while (end < count && demands[end].inst < block->end)
			end++;
		if (end == first)
			continue;
		wl_keep_block(slice, index);
		slice->blocks[index].ahead->demands = demands + first;
		slice->blocks[index].ahead->demand_count = end - first;
	}
	finish_round(slice);
}

void wl_slice_demand_exec(struct wl_slice *slice, const struct wl_demand *demands, size_t count)
{
	uint32_t end = slice->code->inst_count;
	WL_LIST(struct wl_demand) all = { 0 };
	for (uint32_t member = 0;; member++) {
		member = wl_next_in_slice(slice, member, end);
		for (; count && demands->inst <= member; count--)
			*WL_APPEND(slice->arena, &all) = *demands++;
		if (member == end)
			break;
		if (reads_exec(slice, member))
			*WL_APPEND(slice->arena, &all) =
				(struct wl_demand){ member, WL_EXEC,
						    (uint16_t)wl_mask_words(slice->code) };
	}
	slice->puts_off_exec = false;
	note_primary_registers(slice);
	wl_slice_demand(slice, all.items, all.count);
}

unsigned wl_tested_register(const struct wl_code *code, const struct wl_block *block)
{
	if (block->successor_count != 2)
		return 0;
	switch (code->insts[block->end - 1].op) {
	case WL_OP_S_CBRANCH_SCC0:
	case WL_OP_S_CBRANCH_SCC1:
		return WL_SCC;
	case WL_OP_S_CBRANCH_VCCZ:
	case WL_OP_S_CBRANCH_VCCNZ:
		return WL_VCC;
	case WL_OP_S_CBRANCH_EXECZ:
	case WL_OP_S_CBRANCH_EXECNZ:
		return WL_EXEC;
	default:
		return 0;
	}
}

const struct wl_operand *wl_choosing_register(const struct wl_code *code,
					      const struct wl_block *block)
{
	return block->successor_count > 1 && !block->callee
		       ? wl_jump_register(&code->insts[block->end - 1])
		       : NULL;
}

void wl_slice_demand_branches(struct wl_slice *slice)
{
	for (uint32_t index = 0; index < slice->code->block_count; index++) {
		if (slice->code->blocks[index].successor_count < 2)
			continue;
		wl_keep_block(slice, index);
		slice->blocks[index].ahead->is_test_demanded = true;
	}
	finish_round(slice);
}

void wl_slice_want_decisions(struct wl_slice *slice)
{
	slice->wants_decisions = true;
	for (uint32_t index = 0; index < slice->code->block_count; index++)
		if (wl_lead_of(slice, index) == index && slice->blocks[index].ahead->parts)
			look_again(slice, index);
}

uint32_t wl_close_slice(struct wl_slice *slice)
{
	uint32_t words = slice->code->inst_count / 64 + 1;
	slice->members_before = WL_NEW(slice->arena, uint32_t, words);
	uint32_t count = 0;
	for (uint32_t word = 0; word < words; word++) {
		slice->members_before[word] = count;
		count += (uint32_t)__builtin_popcountll(slice->members[word]);
	}
	return count;
}

void wl_list_live_registers(struct wl_slice *slice, struct wl_kept_block *kept)
{
	size_t count = 0;
	FOR_WORDS(i, slice)
		count += (size_t)__builtin_popcountll(kept->live_in[i]);
	struct wl_live_register *item = WL_NEW(slice->arena, struct wl_live_register, count);
	kept->live = (struct wl_live_list){ item, count };
	const uint64_t *primary = kept->primary ? kept->primary : kept->live_in;
	for (unsigned i = 0; i < slice->words; i++)
		for (uint64_t bits = kept->live_in[i]; bits; bits &= bits - 1) {
			unsigned bit = (unsigned)__builtin_ctzll(bits);
			*item++ = (struct wl_live_register){ (uint16_t)(i * 64 + bit),
							     primary[i] >> bit & 1 };
		}
}
