/*
 * Finds the few instructions that are worth a search. One of a row's two instructions is rare, and
 * a quick pass stops only at those. From a first it looks ahead for the length of the window, and
 * from a second it looks back. What is still open at a block's end is carried along the edges, as
 * rows and a rough set of registers.
 *
 * It takes 64 rows at a time, which fit a machine word. Nearly always that is all of them.
 */
#include <stdlib.h>
#include <sys/param.h>

#include "hazards/spacing/spacing.h"

enum {
	/* A look back that would enter more is left to the search. */
	MOST_BLOCKS_BEHIND = 6
};

/* What is open where a block ends or begins. */
struct tail {
	uint64_t rows;
	uint64_t registers; /* their numbers modulo 64 */
	uint32_t length;
};

struct filter {
	struct wl_spacing *spacing;
	struct wl_arena *arena;
	const struct wl_spacing_plan *plan;
	const struct wl_code *code;
	const struct wl_kind *const *kinds;
	enum wl_lane first_lane, second_lane;
	uint64_t ticking_classes;
	unsigned word; /* which 64 rows */

	const struct wl_block *block; /* that the pass is in */
	struct tail leaving;	      /* that block */
	struct tail *entering;	      /* for each block; made on first use */
	WL_LIST(uint32_t) pending;    /* blocks whose tail has grown */
	unsigned blocks_behind;	      /* that the present look back has entered */
	bool sorted;
};

static inline uint64_t word_of(const struct filter *filter, const wl_rows *rows)
{
	uint64_t word = 0;
	memcpy(&word, (const char *)rows + filter->word * sizeof(word), sizeof(word));
	return word;
}

static inline wl_rows widened(const struct filter *filter, uint64_t rows)
{
	return filter->word ? (wl_rows)rows << 64 : rows;
}

static inline uint64_t rows_about(const struct filter *filter, const struct wl_spacing_side *side,
				  const struct wl_inst *inst, const struct wl_operand *operand)
{
	return word_of(filter, &side->by_operand[wl_operand_slot(inst, operand)]);
}

static inline uint64_t passing(const struct filter *filter, const struct wl_spacing_side *side,
			       const struct wl_inst *inst, uint64_t rows)
{
	if (!(rows & word_of(filter, &side->tested)))
		return rows;
	wl_rows passed = wl_passing_rows(filter->plan, side, inst, widened(filter, rows));
	return word_of(filter, &passed);
}

static inline uint64_t rows_of(const struct filter *filter, uint32_t index, enum wl_lane lane)
{
	return word_of(filter, &filter->kinds[index]->rows[lane]);
}

static inline uint64_t open_at(const struct filter *filter, unsigned distance)
{
	return word_of(filter, &filter->plan->open_at[MIN(distance, WL_LONGEST_WINDOW)]);
}

/* As wl_ticks(), but quicker, and too few for a call. That only lets more through. */
static inline unsigned ticks_of(const struct filter *filter, const struct wl_inst *inst)
{
	if (__builtin_expect(inst->op == WL_OP_S_NOP || filter->spacing->removed, 0))
		return wl_ticks(filter->spacing, filter->spacing->clock, inst);
	return (inst->classes & filter->ticking_classes) != 0;
}

/* How many operands of a first instruction `rows` may be about. Most are about results alone. */
static inline unsigned operands_at_stake(const struct filter *filter, const struct wl_inst *first,
					 uint64_t rows)
{
	return first->defs + (rows & word_of(filter, &filter->plan->after_read) ? first->uses : 0U);
}

/* Those of `rows` that `second` may break through an operand of `first`. */
static uint64_t met_through(const struct filter *filter, const struct wl_inst *first,
			    struct wl_operand a, const struct wl_inst *second, uint64_t rows)
{
	const struct wl_spacing_plan *plan = filter->plan;
	uint64_t met = 0;
	WL_FOR_OPERANDS(b, second) {
		if (!wl_overlaps(b, a.reg, a.count))
			continue;
		uint64_t spared = wl_is_accumulating_onto(first, a, second, *b)
					  ? word_of(filter, &plan->sparing_accumulation)
					  : 0;
		met |= rows_about(filter, &plan->second, second, b) & ~spared;
	}
	return met & rows;
}

/* Those of `rows` in which the operands of the two meet. */
static inline uint64_t met_between(const struct filter *filter, const struct wl_inst *first,
				   const struct wl_inst *second, uint64_t rows)
{
	uint64_t met = rows & word_of(filter, &filter->plan->without_operands);
	for (unsigned n = operands_at_stake(filter, first, rows); n--;) {
		const struct wl_operand *a = &first->operands[n];
		uint64_t about = rows & rows_about(filter, &filter->plan->first, first, a);
		if (about && wl_may_touch(second, a->reg, a->count))
			met |= met_through(filter, first, *a, second, about);
	}
	return met;
}

static void add_candidate(struct filter *filter, uint32_t block, uint32_t inst, wl_rows rows)
{
	struct wl_spacing *spacing = filter->spacing;
	if (spacing->candidates.count) {
		struct wl_candidate *last =
			&spacing->candidates.items[spacing->candidates.count - 1];
		if (last->inst == inst) {
			last->rows |= rows;
			return;
		}
		filter->sorted &= last->inst < inst;
	}
	*WL_APPEND(filter->arena, &spacing->candidates) =
		(struct wl_candidate){ block, inst, rows };
}

static void add_in_block(struct filter *filter, uint32_t inst, uint64_t rows)
{
	if (rows)
		add_candidate(filter, (uint32_t)(filter->block - filter->code->blocks), inst,
			      widened(filter, rows));
}

/* Those of `rows` that `second` may break, if it is at `distance` from the instruction `end`. */
static uint64_t look_back(struct filter *filter, const struct wl_block *block, uint32_t end,
			  unsigned distance, const struct wl_inst *second, uint64_t rows)
{
	uint64_t met = 0;
	for (uint32_t i = end; i-- > block->first;) {
		const struct wl_inst *inst = &filter->code->insts[i];
		uint64_t matching = rows & rows_of(filter, i, filter->first_lane);
		if (matching)
			met |= met_between(filter, inst, second, matching);
		distance += ticks_of(filter, inst);
		if (!(rows &= open_at(filter, distance)))
			return met;
	}
	if ((filter->blocks_behind += block->backward_count) > MOST_BLOCKS_BEHIND)
		return met | rows;
	for (uint32_t n = 0; n < block->backward_count; n++) {
		const struct wl_block *before = &filter->code->blocks[block->backward[n]];
		met |= look_back(filter, before, before->end, distance, second, rows);
	}
	return met;
}

static __attribute__((noinline)) void examine_second(struct filter *filter, uint32_t index,
						     uint64_t rows)
{
	const struct wl_inst *second = &filter->code->insts[index];
	filter->blocks_behind = 0;
	if ((rows = passing(filter, &filter->plan->second, second, rows)))
		add_in_block(filter, index,
			     look_back(filter, filter->block, index, 0, second, rows));
}

static void carry(struct filter *filter, const struct wl_inst *first, uint64_t rows,
		  unsigned length)
{
	struct tail *tail = &filter->leaving;
	tail->rows |= rows;
	tail->length = MAX(tail->length, length);
	WL_FOR_OPERANDS(operand, first)
		if (rows & rows_about(filter, &filter->plan->first, first, operand))
			tail->registers |= wl_modulo_64(*operand);
}

/* Some operands of an instruction, and a run of registers that holds them all. */
struct watch {
	uint32_t operands; /* a bit for each */
	unsigned reg, count;
};

static struct watch watch_for(const struct filter *filter, const struct wl_inst *first,
			      uint64_t rows)
{
	struct watch watch = { .reg = WL_REGISTER_END };
	unsigned end = 0;
	for (unsigned n = operands_at_stake(filter, first, rows); n--;) {
		const struct wl_operand *operand = &first->operands[n];
		if (!(rows & rows_about(filter, &filter->plan->first, first, operand)))
			continue;
		watch.operands |= 1U << n;
		watch.reg = MIN(watch.reg, operand->reg);
		end = MAX(end, (unsigned)operand->reg + operand->count);
	}
	watch.count = end - MIN(watch.reg, end);
	return watch;
}

/* Whether all that would break a row after both instructions does so after the later alone. */
static bool takes_over(const struct filter *filter, uint32_t earlier, uint32_t later,
		       uint32_t operands)
{
	const struct wl_inst *a = &filter->code->insts[earlier];
	const struct wl_inst *b = &filter->code->insts[later];
	if (filter->kinds[earlier] != filter->kinds[later] || a->defs != b->defs ||
	    a->uses != b->uses)
		return false;
	for (; operands; operands &= operands - 1) {
		int n = __builtin_ctz(operands);
		if (memcmp(&a->operands[n], &b->operands[n], sizeof(*a->operands)) != 0)
			return false;
	}
	return true;
}

/* Tries a later instruction that names watched registers. False if that takes the watch over. */
static __attribute__((noinline)) bool meet(struct filter *filter, uint32_t first, uint32_t second,
					   uint64_t rows, uint32_t operands)
{
	const struct wl_inst *insts = filter->code->insts;
	uint64_t matching = passing(filter, &filter->plan->second, &insts[second],
				    rows & rows_of(filter, second, filter->second_lane));
	if (matching)
		add_in_block(filter, second,
			     met_between(filter, &insts[first], &insts[second], matching));
	return rows & word_of(filter, &filter->plan->first.tested) ||
	       !takes_over(filter, first, second, operands);
}

static __attribute__((noinline)) void look_ahead(struct filter *filter, uint32_t index,
						 uint64_t rows)
{
	const struct wl_inst *insts = filter->code->insts;
	const struct watch watch = watch_for(filter, &insts[index], rows);
	const bool meets_all = rows & word_of(filter, &filter->plan->without_operands);
	unsigned window = filter->kinds[index]->longest_window[filter->first_lane];
	while (window > 1 && !(rows & open_at(filter, window - 1)))
		window--;
	unsigned distance = 0;
	for (const struct wl_inst *inst = insts + index + 1, *end = insts + filter->block->end;
	     inst != end; inst++) {
		if (__builtin_expect(meets_all || wl_may_touch(inst, watch.reg, watch.count), 0) &&
		    !meet(filter, index, (uint32_t)(inst - insts), rows & open_at(filter, distance),
			  watch.operands))
			return;
		if ((distance += ticks_of(filter, inst)) >= window)
			return;
	}
	carry(filter, &insts[index], rows & open_at(filter, distance), window - distance);
}

static void pass_on(struct filter *filter, const struct wl_block *block, struct tail tail)
{
	for (uint32_t n = 0; n < block->onward_count; n++) {
		struct tail *entering = &filter->entering[block->onward[n]];
		if (!(tail.rows & ~entering->rows) && !(tail.registers & ~entering->registers) &&
		    tail.length <= entering->length)
			continue;
		entering->rows |= tail.rows;
		entering->registers |= tail.registers;
		entering->length = MAX(entering->length, tail.length);
		*WL_APPEND(filter->arena, &filter->pending) = block->onward[n];
	}
}

static void leave_block(struct filter *filter)
{
	if (!filter->leaving.rows)
		return;
	if (!filter->entering)
		filter->entering = WL_ZEROED(filter->arena, struct tail, filter->code->block_count);
	pass_on(filter, filter->block, filter->leaving);
	filter->leaving = (struct tail){ 0 };
}

static void find_rare_instructions(struct filter *filter)
{
	const uint64_t all = word_of(filter, &filter->spacing->rows);
	const uint64_t seconds = all & word_of(filter, &filter->plan->with_rare_second);
	const uint64_t firsts = all & ~seconds;
	const struct filter fixed = *filter;
	for (uint32_t i = 0, end = filter->code->inst_count; i < end; i++) {
		uint64_t as_first = firsts & rows_of(&fixed, i, fixed.first_lane);
		uint64_t as_second = seconds & rows_of(&fixed, i, fixed.second_lane);
		if (__builtin_expect(!(as_first | as_second), 1))
			continue;
		if (filter->block->end <= i)
			leave_block(filter);
		while (filter->block->end <= i)
			filter->block++;
		if (as_second)
			examine_second(filter, i, as_second);
		if (as_first && (as_first = passing(filter, &filter->plan->first,
						    &filter->code->insts[i], as_first)))
			look_ahead(filter, i, as_first);
	}
	leave_block(filter);
}

/* The rows in which `inst` may meet what another block has left open. */
static uint64_t rows_from_afar(const struct filter *filter, const struct tail *tail,
			       const struct wl_inst *inst)
{
	uint64_t rows = word_of(filter, &filter->plan->without_operands);
	WL_FOR_OPERANDS(operand, inst)
		if (tail->registers & wl_modulo_64(*operand))
			rows |= rows_about(filter, &filter->plan->second, inst, operand);
	return rows;
}

static void scan_head(struct filter *filter, uint32_t b)
{
	const struct wl_block *block = &filter->code->blocks[b];
	struct tail tail = filter->entering[b];
	unsigned distance = 0;
	for (uint32_t i = block->first; i < block->end; i++) {
		const struct wl_inst *inst = &filter->code->insts[i];
		uint64_t rows = rows_of(filter, i, filter->second_lane) & tail.rows;
		if (rows && (rows &= rows_from_afar(filter, &tail, inst)))
			add_candidate(filter, b, i, widened(filter, rows));
		distance += ticks_of(filter, inst);
		if (distance >= tail.length || !(tail.rows &= open_at(filter, distance)))
			return;
	}
	tail.length -= distance;
	pass_on(filter, block, tail);
}

static int by_address(const void *left, const void *right)
{
	const struct wl_candidate *a = left;
	const struct wl_candidate *b = right;
	return (a->inst > b->inst) - (a->inst < b->inst);
}

static void sort_and_merge(struct wl_spacing *spacing)
{
	struct wl_candidate *items = spacing->candidates.items;
	qsort(items, spacing->candidates.count, sizeof(*items), by_address);
	size_t count = 0;
	for (size_t n = 0; n < spacing->candidates.count; n++) {
		if (count && items[count - 1].inst == items[n].inst)
			items[count - 1].rows |= items[n].rows;
		else
			items[count++] = items[n];
	}
	spacing->candidates.count = count;
}

static void list_everything(struct filter *filter)
{
	const struct wl_code *code = filter->code;
	for (uint32_t b = 0; b < code->block_count; b++) {
		for (uint32_t i = code->blocks[b].first; i < code->blocks[b].end; i++) {
			wl_rows rows = filter->kinds[i]->rows[filter->second_lane];
			add_candidate(filter, b, i, rows & filter->spacing->rows);
		}
	}
}

static void scan_function(struct filter *filter)
{
	filter->block = filter->code->blocks;
	filter->entering = NULL;
	filter->pending.count = 0;
	find_rare_instructions(filter);
	for (size_t n = 0; n < filter->pending.count; n++)
		scan_head(filter, filter->pending.items[n]);
}

void wl_filter_spacing(struct wl_spacing *spacing)
{
	struct wl_analysis *analysis = spacing->analysis;
	const struct wl_code *code = analysis->code;
	struct filter filter = { .spacing = spacing,
				 .arena = analysis->arena,
				 .plan = spacing->plan,
				 .code = code,
				 .kinds = analysis->classified.kinds,
				 .first_lane = wl_first_lane(spacing->clock),
				 .second_lane = wl_second_lane(spacing->clock),
				 .ticking_classes =
					 spacing->clock == WL_VALU_SLOTS ? WL_VALU : UINT64_MAX,
				 .sorted = true };
	if (analysis->options->unfiltered) {
		list_everything(&filter);
		return;
	}
	for (; filter.word < WL_LANE_WIDTH / 64; filter.word++)
		if (word_of(&filter, &spacing->rows))
			scan_function(&filter);
	if (!filter.sorted)
		sort_and_merge(spacing);
}
