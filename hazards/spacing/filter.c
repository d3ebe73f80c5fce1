/*
 * Finds the few instructions that are worth a search. One pass over each block keeps the windows
 * that are still open, and picks out the instructions that fall into one. What is open at a block's
 * end is then carried along the edges, as rows and a rough set of registers.
 */
#include <stdlib.h>

#include "hazards/spacing/spacing.h"

/* Rows up to this long are so often open that it is cheaper to look back than to list windows. */
enum {
	SHORT_WINDOW = 2
};

/* The long rows that an instruction is the first of. `since` is the time just after it. */
struct window {
	wl_rows rows;
	uint32_t inst, since, until;
};

/* The short rows that are open at a distance of 0 and 1, and their first instructions. */
struct recent {
	wl_rows rows[SHORT_WINDOW];
	uint32_t inst[SHORT_WINDOW];
};

/* What is open where a block ends or begins. */
struct tail {
	wl_rows rows;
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

	WL_LIST(struct window) windows; /* of this block, oldest first; some may have closed */
	/* The registers of the first so many of them. The rest are added when someone asks. */
	struct wl_registers watched;
	size_t watched_count;

	struct tail *entering;	   /* for each block */
	WL_LIST(uint32_t) pending; /* blocks whose tail has grown */
	bool sorted;
};

static wl_rows still_open(const struct filter *filter, const struct window *window, uint32_t now)
{
	return window->until > now ? window->rows & filter->plan->open_at[now - window->since] : 0;
}

/* Adds those of `rows` in which the operands of `first` and the candidate meet. */
static inline void pair_with(const struct filter *filter, uint32_t first_index, wl_rows rows,
			     struct wl_candidate *candidate)
{
	const struct wl_spacing_plan *plan = filter->plan;
	const struct wl_inst *first = &filter->code->insts[first_index];
	const struct wl_inst *second = &filter->code->insts[candidate->inst];
	wl_rows met = rows & plan->without_operands;
	WL_FOR_OPERANDS(a, first) {
		wl_rows of_a = rows & plan->first.by_operand[wl_operand_slot(first, a)];
		if (!of_a || !wl_may_touch(second, a->reg, a->count))
			continue;
		WL_FOR_OPERANDS(b, second) {
			if (!wl_overlaps(b, a->reg, a->count))
				continue;
			wl_rows of_both =
				of_a & plan->second.by_operand[wl_operand_slot(second, b)];
			if (wl_is_accumulating_onto(first, *a, second, *b))
				of_both &= ~plan->sparing_accumulation;
			met |= of_both;
		}
	}
	candidate->rows |= met;
	if (met && first_index < candidate->earliest)
		candidate->earliest = first_index;
}

static void watch_new_windows(struct filter *filter, uint32_t now)
{
	for (size_t n = filter->watched_count; n < filter->windows.count; n++) {
		const struct window *window = &filter->windows.items[n];
		const struct wl_inst *inst = &filter->code->insts[window->inst];
		if (window->until <= now)
			continue;
		WL_FOR_OPERANDS(operand, inst)
			if (window->rows &
			    filter->plan->first.by_operand[wl_operand_slot(inst, operand)])
				wl_put_operand(&filter->watched, *operand, true);
	}
	filter->watched_count = filter->windows.count;
}

static void forget_watched(struct filter *filter)
{
	if (filter->watched_count)
		filter->watched = (struct wl_registers){ 0 };
	filter->watched_count = 0;
}

static void pair_with_windows(struct filter *filter, wl_rows rows, uint32_t now,
			      struct wl_candidate *candidate)
{
	watch_new_windows(filter, now);
	const struct wl_inst *second = &filter->code->insts[candidate->inst];
	bool is_watched = wl_holds_any_operand(&filter->watched, second);
	if (!is_watched && !(rows &= filter->plan->without_operands))
		return;
	struct window *windows = filter->windows.items;
	size_t kept = 0;
	for (size_t n = 0; n < filter->windows.count; n++) {
		wl_rows open = still_open(filter, &windows[n], now);
		if (open & rows)
			pair_with(filter, windows[n].inst, open & rows, candidate);
		if (open)
			windows[kept++] = windows[n];
	}
	if (kept < filter->windows.count)
		forget_watched(filter);
	filter->windows.count = kept;
}

static void examine(struct filter *filter, struct wl_candidate candidate,
		    const struct recent *recent, wl_rows open_long, uint32_t now)
{
	wl_rows second = wl_passing_rows(filter->plan, &filter->plan->second,
					 &filter->code->insts[candidate.inst],
					 filter->kinds[candidate.inst]->rows[filter->second_lane]);
	if (second & open_long)
		pair_with_windows(filter, second & open_long, now, &candidate);
	for (unsigned distance = 0; distance < SHORT_WINDOW; distance++)
		if (second & recent->rows[distance])
			pair_with(filter, recent->inst[distance], second & recent->rows[distance],
				  &candidate);
	if (candidate.rows)
		*WL_APPEND(filter->arena, &filter->spacing->candidates) = candidate;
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
		entering->length = entering->length < tail.length ? tail.length : entering->length;
		*WL_APPEND(filter->arena, &filter->pending) = block->onward[n];
	}
}

static uint64_t modulo_64(struct wl_operand operand)
{
	uint64_t run = (UINT64_C(1) << operand.count) - 1;
	return run << operand.reg % 64 | run >> (-operand.reg & 63);
}

static void carry(const struct filter *filter, uint32_t index, wl_rows rows, struct tail *tail)
{
	const struct wl_inst *inst = &filter->code->insts[index];
	tail->rows |= rows;
	WL_FOR_OPERANDS(operand, inst)
		if (rows & filter->plan->first.by_operand[wl_operand_slot(inst, operand)])
			tail->registers |= modulo_64(*operand);
}

static void leave_block(struct filter *filter, const struct wl_block *block,
			const struct recent *recent, uint32_t now)
{
	struct tail tail = { .length = SHORT_WINDOW };
	for (unsigned distance = 0; distance < SHORT_WINDOW; distance++)
		if (recent->rows[distance])
			carry(filter, recent->inst[distance], recent->rows[distance], &tail);
	const struct window *windows = filter->windows.items;
	for (size_t n = filter->windows.count; n-- && now - windows[n].since < WL_LONGEST_WINDOW;) {
		wl_rows rows = still_open(filter, &windows[n], now);
		if (!rows)
			continue;
		carry(filter, windows[n].inst, rows, &tail);
		if (windows[n].until > now + tail.length)
			tail.length = windows[n].until - now;
	}
	filter->windows.count = 0;
	forget_watched(filter);
	if (tail.rows)
		pass_on(filter, block, tail);
}

static void scan_block(struct filter *filter, uint32_t b)
{
	const struct wl_block *block = &filter->code->blocks[b];
	const struct wl_spacing_plan *plan = filter->plan;
	const struct wl_spacing *spacing = filter->spacing;
	struct recent recent = { 0 };
	wl_rows open_long = 0;
	uint32_t long_until = 0;
	uint32_t now = 0;

	for (uint32_t i = block->first; i < block->end; i++) {
		const struct wl_inst *inst = &filter->code->insts[i];
		const struct wl_kind *kind = filter->kinds[i];
		if (kind->rows[filter->second_lane] & (recent.rows[0] | recent.rows[1] | open_long))
			examine(filter, (struct wl_candidate){ b, i, i, 0 }, &recent, open_long,
				now);

		wl_rows first = kind->rows[filter->first_lane] & spacing->rows;
		unsigned ticks = wl_ticks(spacing, spacing->clock, inst);
		now += ticks;
		open_long = now < long_until ? open_long : 0;
		if (first & plan->first.tested)
			first = wl_passing_rows(plan, &plan->first, inst, first);
		/* An instruction that does not move the clock cannot take a place in `recent`. */
		wl_rows listed = ticks ? first & plan->open_at[SHORT_WINDOW] : first;
		if (ticks) {
			recent.rows[1] = ticks == 1 ? recent.rows[0] & plan->open_at[1] : 0;
			recent.inst[1] = recent.inst[0];
			recent.rows[0] = first ^ listed;
			recent.inst[0] = i;
		}
		if (listed) {
			uint32_t until = now + kind->longest_window[filter->first_lane];
			*WL_APPEND(filter->arena, &filter->windows) =
				(struct window){ listed, i, now, until };
			long_until = long_until < until ? until : long_until;
			open_long |= listed;
		}
	}
	leave_block(filter, block, &recent, now);
}

/* The rows in which `inst` may meet what another block has left open. */
static wl_rows rows_from_afar(const struct filter *filter, const struct tail *tail,
			      const struct wl_inst *inst)
{
	wl_rows rows = filter->plan->without_operands;
	WL_FOR_OPERANDS(operand, inst)
		if (tail->registers & modulo_64(*operand))
			rows |= filter->plan->second.by_operand[wl_operand_slot(inst, operand)];
	return rows;
}

static void scan_head(struct filter *filter, uint32_t b)
{
	const struct wl_block *block = &filter->code->blocks[b];
	struct tail tail = filter->entering[b];
	unsigned distance = 0;
	for (uint32_t i = block->first; i < block->end; i++) {
		const struct wl_inst *inst = &filter->code->insts[i];
		wl_rows rows = filter->kinds[i]->rows[filter->second_lane] & tail.rows;
		if (rows && (rows &= rows_from_afar(filter, &tail, inst))) {
			*WL_APPEND(filter->arena, &filter->spacing->candidates) =
				(struct wl_candidate){ b, i, WL_NONE, rows };
			filter->sorted = false;
		}
		distance += wl_ticks(filter->spacing, filter->spacing->clock, inst);
		if (distance >= tail.length || !(tail.rows &= filter->plan->open_at[distance]))
			return;
	}
	tail.length -= distance;
	pass_on(filter, block, tail);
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

static void list_everything(struct filter *filter)
{
	const struct wl_code *code = filter->code;
	for (uint32_t b = 0; b < code->block_count; b++) {
		for (uint32_t i = code->blocks[b].first; i < code->blocks[b].end; i++) {
			wl_rows rows = filter->kinds[i]->rows[filter->second_lane];
			*WL_APPEND(filter->arena, &filter->spacing->candidates) =
				(struct wl_candidate){ b, i, WL_NONE,
						       rows & filter->spacing->rows };
		}
	}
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
				 .sorted = true };
	if (analysis->options->unfiltered) {
		list_everything(&filter);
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
