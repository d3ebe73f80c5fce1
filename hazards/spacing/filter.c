/*
 * Finds the few instructions that are worth a search. One pass over each block keeps the windows
 * that are still open, and picks out the instructions that fall into one. What is open at a block's
 * end is then carried along the edges, as rows and a rough set of registers.
 *
 * It takes 64 rows at a time, which fit a machine word. Nearly always that is all of them.
 */
#include <stdlib.h>

#include "hazards/spacing/spacing.h"

/* Rows up to this long are so often open that it is cheaper to look back than to list windows. */
enum {
	SHORT_WINDOW = 2
};

/* The long rows that an instruction is the first of. `since` is the time just after it. */
struct window {
	uint64_t rows;
	uint32_t inst, since, until;
};

/* An operand of such an instruction, with the rows that are about it. */
struct watched_operand {
	struct window window;
	struct wl_operand operand;
};

/* The short rows that are open at a distance of 0 and 1, and their first instructions. */
struct recent {
	uint64_t rows[SHORT_WINDOW];
	uint32_t inst[SHORT_WINDOW];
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
	unsigned word; /* which 64 rows */

	WL_LIST(struct window) windows; /* of this block, oldest first */
	uint32_t longest_window;
	/* The operands of the first so many windows. The rest are added when someone asks. */
	size_t watched_windows;
	WL_LIST(struct watched_operand) watched;
	struct wl_registers
		registers; /* of those; it may still hold some whose window has closed */

	struct tail *entering;	   /* for each block */
	WL_LIST(uint32_t) pending; /* blocks whose tail has grown */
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

static uint64_t still_open(const struct filter *filter, const struct window *window, uint32_t now)
{
	if (window->until <= now)
		return 0;
	return window->rows & word_of(filter, &filter->plan->open_at[now - window->since]);
}

/* Those of `rows` in which the operands of the two meet. */
static uint64_t met_between(const struct filter *filter, const struct wl_inst *first,
			    const struct wl_inst *second, uint64_t rows)
{
	const struct wl_spacing_plan *plan = filter->plan;
	uint64_t met = rows & word_of(filter, &plan->without_operands);
	WL_FOR_OPERANDS(a, first) {
		uint64_t of_a = rows & rows_about(filter, &plan->first, first, a);
		if (!of_a)
			continue;
		WL_FOR_OPERANDS(b, second)
			if (wl_overlaps(b, a->reg, a->count))
				met |= of_a & rows_about(filter, &plan->second, second, b);
	}
	return met;
}

static void watch_new_windows(struct filter *filter, uint32_t now)
{
	for (size_t n = filter->watched_windows; n < filter->windows.count; n++) {
		struct window window = filter->windows.items[n];
		if (window.until <= now)
			continue;
		const struct wl_inst *inst = &filter->code->insts[window.inst];
		WL_FOR_OPERANDS(operand, inst) {
			uint64_t rows = window.rows &
					rows_about(filter, &filter->plan->first, inst, operand);
			if (!rows)
				continue;
			struct watched_operand *watched =
				WL_APPEND(filter->arena, &filter->watched);
			*watched = (struct watched_operand){ window, *operand };
			watched->window.rows = rows;
			wl_put_operand(&filter->registers, *operand, true);
		}
	}
	filter->watched_windows = filter->windows.count;
}

static void forget_closed(struct filter *filter, uint32_t now)
{
	struct watched_operand *watched = filter->watched.items;
	size_t kept = 0;
	filter->registers = (struct wl_registers){ 0 };
	for (size_t n = 0; n < filter->watched.count; n++) {
		if (watched[n].window.until <= now)
			continue;
		wl_put_operand(&filter->registers, watched[n].operand, true);
		watched[kept++] = watched[n];
	}
	filter->watched.count = kept;
}

/* The rows that are open for the registers of an operand of `second`. */
static uint64_t open_for(struct filter *filter, const struct wl_inst *second,
			 struct wl_operand operand, uint32_t now)
{
	const struct watched_operand *watched = filter->watched.items;
	bool is_recent = false;
	uint64_t open = 0;
	for (size_t n = filter->watched.count;
	     n-- && now - watched[n].window.since < filter->longest_window;) {
		if (!wl_overlaps(&watched[n].operand, operand.reg, operand.count))
			continue;
		is_recent = true;
		uint64_t rows = still_open(filter, &watched[n].window, now);
		const struct wl_inst *first = &filter->code->insts[watched[n].window.inst];
		if (wl_is_accumulating_onto(first, watched[n].operand, second, operand))
			rows &= ~word_of(filter, &filter->plan->sparing_accumulation);
		open |= rows;
	}
	if (!is_recent)
		forget_closed(filter, now);
	return open;
}

/* Those of `rows` in which `second` falls into a window. */
static uint64_t met_in_windows(struct filter *filter, const struct wl_inst *second, uint64_t rows,
			       uint32_t now)
{
	uint64_t met = 0;
	watch_new_windows(filter, now);
	WL_FOR_OPERANDS(operand, second) {
		if (!wl_holds_operand(&filter->registers, *operand))
			continue;
		uint64_t about = rows & rows_about(filter, &filter->plan->second, second, operand);
		if (about)
			met |= about & open_for(filter, second, *operand, now);
	}
	rows &= word_of(filter, &filter->plan->without_operands);
	const struct window *windows = filter->windows.items;
	for (size_t n = filter->windows.count;
	     rows && n-- && now - windows[n].since < filter->longest_window;)
		met |= rows & still_open(filter, &windows[n], now);
	return met;
}

static void add_candidate(struct filter *filter, uint32_t block, uint32_t inst, wl_rows rows)
{
	*WL_APPEND(filter->arena, &filter->spacing->candidates) =
		(struct wl_candidate){ block, inst, rows };
}

static void examine(struct filter *filter, uint32_t block, uint32_t index, struct recent recent,
		    uint64_t open_long, uint32_t now)
{
	const struct wl_inst *insts = filter->code->insts;
	uint64_t rows = passing(filter, &filter->plan->second, &insts[index],
				word_of(filter, &filter->kinds[index]->rows[filter->second_lane]));
	uint64_t met =
		rows & open_long ? met_in_windows(filter, &insts[index], rows & open_long, now) : 0;
	for (unsigned distance = 0; distance < SHORT_WINDOW; distance++)
		if (rows & recent.rows[distance])
			met |= met_between(filter, &insts[recent.inst[distance]], &insts[index],
					   rows & recent.rows[distance]);
	if (met)
		add_candidate(filter, block, index, widened(filter, met));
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

static void carry(const struct filter *filter, uint32_t index, uint64_t rows, struct tail *tail)
{
	const struct wl_inst *inst = &filter->code->insts[index];
	tail->rows |= rows;
	WL_FOR_OPERANDS(operand, inst)
		if (rows & rows_about(filter, &filter->plan->first, inst, operand))
			tail->registers |= modulo_64(*operand);
}

static void leave_block(struct filter *filter, const struct wl_block *block, struct recent recent,
			uint32_t now)
{
	struct tail tail = { .length = SHORT_WINDOW };
	for (unsigned distance = 0; distance < SHORT_WINDOW; distance++)
		if (recent.rows[distance])
			carry(filter, recent.inst[distance], recent.rows[distance], &tail);
	const struct window *windows = filter->windows.items;
	for (size_t n = filter->windows.count;
	     n-- && now - windows[n].since < filter->longest_window;) {
		uint64_t rows = still_open(filter, &windows[n], now);
		if (!rows)
			continue;
		carry(filter, windows[n].inst, rows, &tail);
		if (windows[n].until > now + tail.length)
			tail.length = windows[n].until - now;
	}
	if (filter->watched.count)
		filter->registers = (struct wl_registers){ 0 };
	filter->windows.count = filter->watched_windows = filter->watched.count = 0;
	filter->longest_window = 0;
	if (tail.rows)
		pass_on(filter, block, tail);
}

/* Says when the window closes. */
static inline uint32_t open_window(struct filter *filter, uint32_t index, uint64_t rows,
				   uint32_t now)
{
	uint32_t length = filter->kinds[index]->longest_window[filter->first_lane];
	*WL_APPEND(filter->arena, &filter->windows) =
		(struct window){ rows, index, now, now + length };
	if (length > filter->longest_window)
		filter->longest_window = length;
	return now + length;
}

static void scan_block(struct filter *filter, uint32_t b)
{
	const struct wl_block *block = &filter->code->blocks[b];
	const struct wl_spacing_plan *plan = filter->plan;
	const uint64_t all_rows = word_of(filter, &filter->spacing->rows);
	const uint64_t long_rows = word_of(filter, &plan->open_at[SHORT_WINDOW]);
	const uint64_t open_at_one = word_of(filter, &plan->open_at[1]);
	const struct wl_kind *const *kinds = filter->kinds;
	const struct wl_inst *inst = &filter->code->insts[block->first];
	struct recent recent = { 0 };
	uint64_t open_long = 0;
	uint32_t long_until = 0;
	uint32_t now = 0;

	for (uint32_t i = block->first, end = block->end; i < end; i++, inst++) {
		uint64_t first = word_of(filter, &kinds[i]->rows[filter->first_lane]) & all_rows;
		uint64_t second = word_of(filter, &kinds[i]->rows[filter->second_lane]);
		if (second & (recent.rows[0] | recent.rows[1] | open_long))
			examine(filter, b, i, recent, open_long, now);

		first = passing(filter, &plan->first, inst, first);
		unsigned ticks = wl_ticks(filter->spacing, filter->spacing->clock, inst);
		now += ticks;
		open_long = now < long_until ? open_long : 0;
		/* An instruction that does not move the clock cannot take a place in `recent`. */
		uint64_t listed = ticks ? first & long_rows : first;
		if (ticks)
			recent = (struct recent){ { first ^ listed,
						    ticks == 1 ? recent.rows[0] & open_at_one : 0 },
						  { i, recent.inst[0] } };
		if (listed) {
			uint32_t until = open_window(filter, i, listed, now);
			long_until = long_until < until ? until : long_until;
			open_long |= listed;
		}
	}
	leave_block(filter, block, recent, now);
}

/* The rows in which `inst` may meet what another block has left open. */
static uint64_t rows_from_afar(const struct filter *filter, const struct tail *tail,
			       const struct wl_inst *inst)
{
	uint64_t rows = word_of(filter, &filter->plan->without_operands);
	WL_FOR_OPERANDS(operand, inst)
		if (tail->registers & modulo_64(*operand))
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
		uint64_t rows =
			word_of(filter, &filter->kinds[i]->rows[filter->second_lane]) & tail.rows;
		if (rows && (rows &= rows_from_afar(filter, &tail, inst))) {
			add_candidate(filter, b, i, widened(filter, rows));
			filter->sorted = false;
		}
		distance += wl_ticks(filter->spacing, filter->spacing->clock, inst);
		if (distance >= tail.length ||
		    !(tail.rows &= word_of(filter, &filter->plan->open_at[distance])))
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
		if (count && !by_block_and_address(&items[count - 1], &items[n]))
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
	const struct wl_code *code = filter->code;
	filter->sorted &= !filter->spacing->candidates.count;
	filter->entering = WL_ZEROED(filter->arena, struct tail, code->block_count);
	filter->pending.count = 0;
	for (uint32_t b = 0; b < code->block_count; b++)
		scan_block(filter, b);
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
