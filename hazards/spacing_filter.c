/*
 * Finds the few instructions that are worth a search. One pass over each block tracks which rows
 * have a first instruction close behind, and for the longer rows also in which registers. What
 * is still open at a block's end is then carried along the edges, without registers.
 */
#include <stdlib.h>

#include "hazards/plan.h"

/* Rows up to this long are so often open that marking their registers costs more than it saves. */
enum {
	SHORT_WINDOW = 2
};

/* Rows that name no operands all meet in this register, which no instruction has. */
enum {
	ANY_REGISTER = WL_VGPR0 - 1
};

/* What is open where a block ends or begins. */
struct tail {
	uint64_t rows;
	uint32_t length;
};

struct filter {
	struct wl_spacing *spacing;
	const struct wl_spacing_plan *plan;
	const struct wl_code *code;
	const struct wl_kind *const *kinds;
	enum wl_lane first_lane, second_lane;
	uint32_t *busy_until; /* for each register */
	uint32_t now;
	struct tail *entering; /* for each block */
	WL_LIST(uint32_t) pending;
	bool sorted;
};

static void add_candidate(struct filter *filter, uint32_t block, uint32_t inst, uint64_t rows)
{
	struct wl_spacing *spacing = filter->spacing;
	*WL_APPEND(spacing->analysis->arena, &spacing->candidates) =
		(struct wl_candidate){ block, inst, rows };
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

static void mark_registers(struct filter *filter, const struct wl_inst *inst, uint64_t rows,
			   uint32_t until)
{
	uint32_t *busy_until = filter->busy_until;
	if (rows & filter->plan->without_operands && busy_until[ANY_REGISTER] < until)
		busy_until[ANY_REGISTER] = until;
	WL_FOR_OPERANDS(operand, inst) {
		if (!(filter->plan->by_operand[0][wl_operand_slot(inst, operand)] & rows))
			continue;
		uint32_t *reg = &busy_until[operand->reg];
		for (unsigned n = 0; n < operand->count; n++)
			reg[n] = reg[n] < until ? until : reg[n];
	}
}

static uint64_t rows_on_busy_registers(const struct filter *filter, const struct wl_inst *inst,
				       uint64_t rows)
{
	const uint32_t *busy_until = filter->busy_until;
	uint64_t found =
		busy_until[ANY_REGISTER] > filter->now ? filter->plan->without_operands : 0;
	WL_FOR_OPERANDS(operand, inst) {
		bool busy = false;
		for (unsigned n = 0; n < operand->count; n++)
			busy |= busy_until[operand->reg + n] > filter->now;
		found |= busy ? filter->plan->by_operand[1][wl_operand_slot(inst, operand)] : 0;
	}
	return found & rows;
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

static void scan_block(struct filter *filter, uint32_t b)
{
	const struct wl_block *block = &filter->code->blocks[b];
	const uint64_t long_rows = filter->spacing->rows & filter->plan->open_at[SHORT_WINDOW];
	const uint64_t short_rows = filter->spacing->rows & ~long_rows;
	uint64_t open_now = 0;
	uint64_t open_next = 0;
	uint64_t open_long = 0;
	uint32_t long_until = 0;

	for (uint32_t i = block->first; i < block->end; i++) {
		const struct wl_inst *inst = &filter->code->insts[i];
		uint64_t first = filter->kinds[i]->rows[filter->first_lane];
		uint64_t second = filter->kinds[i]->rows[filter->second_lane];
		uint64_t rows = second & open_now;
		if (second & open_long)
			rows |= rows_on_busy_registers(filter, inst, second & open_long);
		if (rows)
			add_candidate(filter, b, i, rows);

		unsigned ticks = wl_ticks(filter->spacing, i);
		filter->now += ticks;
		open_now = (ticks == 0	 ? open_now
			    : ticks == 1 ? open_next
					 : 0) |
			   (first & short_rows);
		open_next =
			(ticks ? 0 : open_next) | (first & short_rows & filter->plan->open_at[1]);
		open_long = filter->now < long_until ? open_long : 0;
		if (first & long_rows) {
			uint32_t until =
				filter->now + window_of(filter->plan, first & long_rows, inst);
			mark_registers(filter, inst, first & long_rows, until);
			long_until = long_until < until ? until : long_until;
			open_long |= first & long_rows;
		}
	}
	if (open_now | open_long) {
		uint32_t length = open_long ? long_until - filter->now : 0;
		pass_on(filter, block,
			(struct tail){ open_now | open_long,
				       length < SHORT_WINDOW ? SHORT_WINDOW : length });
	}
}

static void scan_head(struct filter *filter, uint32_t b)
{
	const struct wl_block *block = &filter->code->blocks[b];
	struct tail tail = filter->entering[b];
	unsigned distance = 0;
	for (uint32_t i = block->first; i < block->end; i++) {
		uint64_t rows = filter->kinds[i]->rows[filter->second_lane] & tail.rows;
		if (rows) {
			add_candidate(filter, b, i, rows);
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
		if (count && !by_block_and_address(&items[count - 1], &items[n]))
			items[count - 1].rows |= items[n].rows;
		else
			items[count++] = items[n];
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
				add_candidate(&filter, b, i,
					      filter.kinds[i]->rows[filter.second_lane] &
						      spacing->rows);
		return;
	}

	filter.busy_until = WL_ZEROED(analysis->arena, uint32_t, WL_REGISTER_END + 64);
	filter.entering = WL_ZEROED(analysis->arena, struct tail, code->block_count);
	for (uint32_t b = 0; b < code->block_count; b++)
		scan_block(&filter, b);
	for (size_t n = 0; n < filter.pending.count; n++)
		scan_head(&filter, filter.pending.items[n]);
	if (!filter.sorted)
		sort_and_merge(spacing);
}
