/*
 * Finds the few instructions that are worth a search. One pass over each block keeps the operands
 * whose windows are still open, and picks out the instructions that meet one. What is open at a
 * block's end is then carried along the edges, as rows alone.
 */
#include <stdlib.h>

#include "hazards/plan.h"

/* Rows up to this long are so often open that it is cheaper to look back than to keep operands. */
enum {
	SHORT_WINDOW = 2
};

/* What is open where a block ends or begins. */
struct tail {
	uint64_t rows;
	uint32_t length;
};

/* An operand of a long row's first instruction; with a count of 0, the instruction as a whole. */
struct opening {
	uint64_t rows;
	uint32_t inst;
	uint32_t since, until;
	uint16_t reg, count;
};

struct filter {
	struct wl_spacing *spacing;
	const struct wl_spacing_plan *plan;
	const struct wl_code *code;
	const struct wl_kind *const *kinds;
	enum wl_lane first_lane, second_lane;
	WL_LIST(struct opening) openings;
	WL_LIST(struct opening)
	deferred; /* instructions whose operands nothing has asked for yet */
	struct wl_register_set open_registers; /* those of `openings` */
	struct tail *entering;		       /* for each block */
	WL_LIST(uint32_t) pending;
	bool sorted;
};

static void add_candidate(struct filter *filter, struct wl_candidate candidate)
{
	*WL_APPEND(filter->spacing->analysis->arena, &filter->spacing->candidates) = candidate;
}

static unsigned window_of(const struct wl_spacing_plan *plan, uint64_t rows,
			  const struct wl_inst *inst)
{
	/* No row asks for more than 4 beyond an MFMA's passes, unless it works on doubles. */
	if ((inst->classes & (WL_MFMA | WL_DGEMM)) == WL_MFMA)
		return inst->passes + 4U;
	unsigned window = SHORT_WINDOW;
	while (plan->open_at[window] & rows)
		window++;
	return window;
}

static void close_until(struct filter *filter, uint32_t now)
{
	struct opening *openings = filter->openings.items;
	size_t count = 0;
	for (size_t n = 0; n < filter->openings.count; n++) {
		if (openings[n].until > now)
			openings[count++] = openings[n];
		else
			wl_put_registers(&filter->open_registers, openings[n].reg,
					 openings[n].count, false);
	}
	for (size_t n = 0; count < filter->openings.count && n < count; n++)
		wl_put_registers(&filter->open_registers, openings[n].reg, openings[n].count, true);
	filter->openings.count = count;
}

static void open_operands(struct filter *filter, struct opening opening)
{
	struct wl_arena *arena = filter->spacing->analysis->arena;
	const struct wl_inst *inst = &filter->code->insts[opening.inst];
	struct opening *last = NULL;
	uint64_t rows = opening.rows;
	if ((opening.rows &= filter->plan->without_operands))
		*WL_APPEND(arena, &filter->openings) = opening;
	WL_FOR_OPERANDS(operand, inst) {
		opening.rows = rows & filter->plan->by_operand[0][wl_operand_slot(inst, operand)];
		if (!opening.rows)
			continue;

		opening.reg = operand->reg;
		opening.count = operand->count;
		if (last && last->reg == opening.reg && last->count == opening.count) {
			last->rows |= opening.rows;
		} else {
			last = WL_APPEND(arena, &filter->openings);
			*last = opening;
			wl_put_registers(&filter->open_registers, opening.reg, opening.count, true);
		}
	}
}

static void open_deferred(struct filter *filter, uint32_t now)
{
	close_until(filter, now);
	for (size_t n = 0; n < filter->deferred.count; n++)
		if (filter->deferred.items[n].until > now)
			open_operands(filter, filter->deferred.items[n]);
	filter->deferred.count = 0;
}

/* The rows in which `inst` can be second by an operand that overlaps those registers. */
static uint64_t rows_meeting(const struct wl_spacing_plan *plan, const struct wl_inst *inst,
			     unsigned reg, unsigned count)
{
	uint64_t rows = 0;
	WL_FOR_OPERANDS(operand, inst)
		if (wl_overlaps(operand, reg, count))
			rows |= plan->by_operand[1][wl_operand_slot(inst, operand)];
	return rows;
}

static void meet_openings(const struct filter *filter, uint64_t rows, uint32_t now,
			  struct wl_candidate *candidate)
{
	const struct wl_inst *insts = filter->code->insts;
	for (size_t n = 0; n < filter->openings.count; n++) {
		const struct opening *opening = &filter->openings.items[n];
		if (opening->until <= now)
			continue;
		uint64_t met = rows & opening->rows & filter->plan->open_at[now - opening->since];
		if (met && opening->count)
			met &= rows_meeting(filter->plan, &insts[candidate->inst], opening->reg,
					    opening->count);
		if (!met || wl_accumulates_freely(&insts[opening->inst], &insts[candidate->inst]))
			continue;
		candidate->rows |= met;
		if (opening->inst < candidate->earliest)
			candidate->earliest = opening->inst;
	}
}

static void meet_recent(const struct filter *filter, uint64_t rows, uint32_t recent,
			struct wl_candidate *candidate)
{
	const struct wl_inst *first = &filter->code->insts[recent];
	uint64_t met = rows & filter->plan->without_operands;
	WL_FOR_OPERANDS(operand, first) {
		uint64_t open = rows & filter->plan->by_operand[0][wl_operand_slot(first, operand)];
		if (open)
			met |= open & rows_meeting(filter->plan,
						   &filter->code->insts[candidate->inst],
						   operand->reg, operand->count);
	}
	candidate->rows |= met;
	if (met && recent < candidate->earliest)
		candidate->earliest = recent;
}

static void pass_on(struct filter *filter, const struct wl_block *block, struct tail tail)
{
	for (uint32_t s = 0; s < block->successor_count; s++) {
		struct tail *entering = &filter->entering[block->successors[s]];
		if (!(tail.rows & ~entering->rows) && tail.length <= entering->length)
			continue;
		entering->rows |= tail.rows;
		entering->length = entering->length < tail.length ? tail.length : entering->length;
		*WL_APPEND(filter->spacing->analysis->arena, &filter->pending) =
			block->successors[s];
	}
}

/* The short rows that are open at a distance of 0 and 1, and the instructions that opened them. */
struct recent {
	uint64_t rows[SHORT_WINDOW];
	uint32_t inst[SHORT_WINDOW];
};

static void examine(struct filter *filter, struct wl_candidate candidate,
		    const struct recent *recent, uint64_t open_long, uint32_t now)
{
	uint64_t second = filter->kinds[candidate.inst]->rows[filter->second_lane];
	if (second & open_long && filter->deferred.count)
		open_deferred(filter, now);
	if (second & open_long &&
	    (second & open_long & filter->plan->without_operands ||
	     wl_holds_any_operand(&filter->open_registers, &filter->code->insts[candidate.inst])))
		meet_openings(filter, second, now, &candidate);
	for (unsigned distance = 0; distance < SHORT_WINDOW; distance++)
		if (second & recent->rows[distance])
			meet_recent(filter, second & recent->rows[distance], recent->inst[distance],
				    &candidate);
	if (candidate.rows)
		add_candidate(filter, candidate);
}

static void scan_block(struct filter *filter, uint32_t b)
{
	const struct wl_block *block = &filter->code->blocks[b];
	const uint64_t long_rows = filter->spacing->rows & filter->plan->open_at[SHORT_WINDOW];
	const uint64_t short_rows = filter->spacing->rows & ~long_rows;
	struct recent recent = { 0 };
	uint64_t open_long = 0;
	uint32_t long_until = 0;
	uint32_t now = 0;

	for (uint32_t i = block->first; i < block->end; i++) {
		const uint64_t *rows = filter->kinds[i]->rows;
		if (rows[filter->second_lane] & (recent.rows[0] | recent.rows[1] | open_long))
			examine(filter, (struct wl_candidate){ b, i, i, 0 }, &recent, open_long,
				now);

		/* Whatever opens a row moves the clock. */
		unsigned ticks = wl_ticks(filter->spacing, i);
		if (!ticks)
			continue;
		uint64_t first = rows[filter->first_lane];
		uint64_t still_open = ticks == 1 ? recent.rows[0] & filter->plan->open_at[1] : 0;
		recent = (struct recent){ { first & short_rows, still_open },
					  { i, recent.inst[0] } };
		now += ticks;
		open_long = now < long_until ? open_long : 0;
		if (first & long_rows) {
			uint32_t until = now + window_of(filter->plan, first & long_rows,
							 &filter->code->insts[i]);
			*WL_APPEND(filter->spacing->analysis->arena, &filter->deferred) =
				(struct opening){ first & long_rows, i, now, until, 0, 0 };
			long_until = long_until < until ? until : long_until;
			open_long |= first & long_rows;
		}
	}
	if (now < long_until)
		open_deferred(filter, now);
	filter->deferred.count = 0;
	struct tail tail = { recent.rows[0] | recent.rows[1], SHORT_WINDOW };
	for (size_t n = 0; n < filter->openings.count; n++) {
		const struct opening *opening = &filter->openings.items[n];
		if (opening->until <= now)
			continue;
		tail.rows |= opening->rows & filter->plan->open_at[now - opening->since];
		tail.length =
			tail.length < opening->until - now ? opening->until - now : tail.length;
	}
	close_until(filter, UINT32_MAX);
	if (tail.rows)
		pass_on(filter, block, tail);
}

static void scan_head(struct filter *filter, uint32_t b)
{
	const struct wl_block *block = &filter->code->blocks[b];
	struct tail tail = filter->entering[b];
	unsigned distance = 0;
	for (uint32_t i = block->first; i < block->end; i++) {
		uint64_t rows = filter->kinds[i]->rows[filter->second_lane] & tail.rows;
		if (rows) {
			add_candidate(filter, (struct wl_candidate){ b, i, WL_NONE, rows });
			filter->sorted = false;
		}
		distance += wl_ticks(filter->spacing, i);
		if (distance >= tail.length || !(tail.rows &= filter->plan->open_at[distance]))
			return;
	}
	pass_on(filter, block, (struct tail){ tail.rows, tail.length - distance });
}

static int by_block_and_address(const void *left, const void *right)
{
	const struct wl_candidate *a = left;
	const struct wl_candidate *b = right;
	if (a->block != b->block)
		return a->block < b->block ? -1 : 1;
	return (a->inst > b->inst) - (a->inst < b->inst);
}

static void sort_and_merge(struct wl_spacing *spacing)
{
	struct wl_candidate *items = spacing->candidates.items;
	qsort(items, spacing->candidates.count, sizeof(*items), by_block_and_address);
	size_t count = 0;
	for (size_t n = 0; n < spacing->candidates.count; n++) {
		if (count && !by_block_and_address(&items[count - 1], &items[n])) {
			items[count - 1].rows |= items[n].rows;
			items[count - 1].earliest = WL_NONE;
		} else {
			items[count++] = items[n];
		}
	}
	spacing->candidates.count = count;
}

void wl_filter_spacing(struct wl_spacing *spacing)
{
	struct wl_analysis *analysis = spacing->analysis;
	const struct wl_code *code = analysis->code;
	struct filter filter = { .spacing = spacing,
				 .plan = spacing->plan,
				 .code = code,
				 .kinds = analysis->classified.kinds,
				 .first_lane = wl_first_lane(spacing->clock),
				 .second_lane = wl_second_lane(spacing->clock),
				 .sorted = true };
	if (analysis->options->unfiltered) {
		for (uint32_t b = 0; b < code->block_count; b++)
			for (uint32_t i = code->blocks[b].first; i < code->blocks[b].end; i++)
				add_candidate(&filter,
					      (struct wl_candidate){
						      b, i, WL_NONE,
						      filter.kinds[i]->rows[filter.second_lane] &
							      spacing->rows });
		return;
	}

	filter.entering = WL_ZEROED(analysis->arena, struct tail, code->block_count);
	for (uint32_t b = 0; b < code->block_count; b++)
		scan_block(&filter, b);
	for (size_t n = 0; n < filter.pending.count; n++)
		scan_head(&filter, filter.pending.items[n]);
	if (!filter.sorted)
		sort_and_merge(spacing);
}
