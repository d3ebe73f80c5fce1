/*
 * Finds the few instructions that are worth a search. One pass over each block keeps the operands
 * whose windows are still open, and picks out the instructions that meet one. What is open at a
 * block's end is then carried along the edges, as rows and a rough set of registers.
 */
#include <stdlib.h>

#include "hazards/plan.h"
#include "hazards/spacing/openings.h"

/* Rows up to this long are so often open that it is cheaper to look back than to keep operands. */
enum {
	SHORT_WINDOW = 2
};

/* What is open where a block ends or begins. */
struct tail {
	uint64_t rows;
	uint64_t registers; /* their numbers modulo 64 */
	uint32_t length;
};

struct filter {
	struct wl_spacing *spacing;
	const struct wl_spacing_plan *plan;
	const struct wl_code *code;
	const struct wl_kind *const *kinds;
	enum wl_lane second_lane;
	/* Of the long rows in this block. Operands are opened when something asks for them. */
	WL_LIST(struct wl_window) windows;
	size_t first_unopened;
	struct wl_openings openings;
	struct tail *entering;	     /* for each block */
	struct wl_registers carried; /* what is open at the end of any block */
	WL_LIST(uint32_t) pending;
	bool sorted;
};

static void add_candidate(struct filter *filter, struct wl_candidate candidate)
{
	*WL_APPEND(filter->spacing->analysis->arena, &filter->spacing->candidates) = candidate;
}

/* Those of `rows` that their own test lets `inst` be the first (0) or the second (1) of. */
static inline uint64_t admitted(const struct wl_spacing_plan *plan, const struct wl_inst *inst,
				uint64_t rows, unsigned which)
{
	for (uint64_t left = rows & plan->selective[which]; left;) {
		unsigned bit = wl_take_bit(&left);
		const struct wl_spacing_row *row = plan->rows[bit];
		rows ^= (uint64_t) !(which ? row->meets : row->opens)(inst) << bit;
	}
	return rows;
}

static void meet_long_rows(struct filter *filter, const struct wl_inst *inst, uint64_t rows,
			   uint32_t now, struct wl_candidate *candidate)
{
	const struct wl_window *windows = filter->windows.items;
	size_t count = filter->windows.count;
	for (size_t n = filter->first_unopened; n < count; n++)
		if (windows[n].until > now)
			wl_open_operands(&filter->openings, &filter->code->insts[windows[n].inst],
					 &windows[n], now);
	filter->first_unopened = count;
	if (inst->classes & WL_MFMA || wl_holds_any_operand(&filter->openings.registers, inst))
		wl_meet_openings(&filter->openings, inst, rows, now, candidate);

	rows &= filter->plan->without_operands;
	while (rows && count-- && now - windows[count].since < WL_LONGEST_WINDOW)
		wl_add_to_candidate(candidate,
				    rows & wl_still_open(filter->plan, &windows[count], now),
				    windows[count].inst);
}

static void meet_recent(const struct filter *filter, const struct wl_inst *inst, uint64_t rows,
			uint32_t recent, struct wl_candidate *candidate)
{
	const struct wl_spacing_plan *plan = filter->plan;
	const struct wl_inst *first = &filter->code->insts[recent];
	uint64_t met = rows & plan->without_operands;
	const struct wl_operand *end =
		first->operands + first->defs + (rows & plan->by_first_source ? first->uses : 0);
	for (const struct wl_operand *a = first->operands; a != end; a++) {
		if (!wl_may_touch(inst, a->reg, a->count))
			continue;
		uint64_t open = rows & plan->by_operand[0][wl_operand_slot(first, a)];
		WL_FOR_OPERANDS(b, inst)
			if (wl_overlaps(b, a->reg, a->count))
				met |= open & plan->by_operand[1][wl_operand_slot(inst, b)];
	}
	wl_add_to_candidate(candidate, met, recent);
}

static void pass_on(struct filter *filter, const struct wl_block *block, struct tail tail)
{
	for (uint32_t s = 0; s < block->onward_count; s++) {
		struct tail *entering = &filter->entering[block->onward[s]];
		if (!((tail.rows & ~entering->rows) | (tail.registers & ~entering->registers)) &&
		    tail.length <= entering->length)
			continue;
		entering->rows |= tail.rows;
		entering->registers |= tail.registers;
		entering->length = entering->length < tail.length ? tail.length : entering->length;
		*WL_APPEND(filter->spacing->analysis->arena, &filter->pending) = block->onward[s];
	}
}

/* The short rows that are open at a distance of 0 and 1, and the instructions that opened them. */
struct recent {
	uint64_t rows[SHORT_WINDOW];
	uint32_t inst[SHORT_WINDOW];
};

__attribute__((noinline)) static void examine(struct filter *filter, uint32_t block, uint32_t index,
					      const struct recent *recent, uint64_t open_long,
					      uint32_t now)
{
	struct wl_candidate candidate = { block, index, index, 0 };
	const struct wl_inst *inst = &filter->code->insts[index];
	uint64_t second =
		admitted(filter->plan, inst, filter->kinds[index]->rows[filter->second_lane], 1);
	if (second & open_long)
		meet_long_rows(filter, inst, second & open_long, now, &candidate);
	for (unsigned distance = 0; distance < SHORT_WINDOW; distance++)
		if (second & recent->rows[distance])
			meet_recent(filter, inst, second & recent->rows[distance],
				    recent->inst[distance], &candidate);
	if (candidate.rows)
		add_candidate(filter, candidate);
}

static uint64_t modulo_64(struct wl_operand operand)
{
	uint64_t run = (UINT64_C(1) << operand.count) - 1;
	return run << operand.reg % 64 | run >> (-operand.reg & 63);
}

static void carry(struct filter *filter, uint32_t index, uint64_t rows, struct tail *tail)
{
	const struct wl_inst *inst = &filter->code->insts[index];
	tail->rows |= rows;
	WL_FOR_OPERANDS(operand, inst) {
		if (rows & filter->plan->by_operand[0][wl_operand_slot(inst, operand)]) {
			wl_put_operand(&filter->carried, *operand, true);
			tail->registers |= modulo_64(*operand);
		}
	}
}

static void leave_block(struct filter *filter, const struct wl_block *block, struct recent recent,
			uint32_t now)
{
	struct tail tail = { .length = SHORT_WINDOW };
	for (unsigned distance = 0; distance < SHORT_WINDOW; distance++)
		if (recent.rows[distance])
			carry(filter, recent.inst[distance], recent.rows[distance], &tail);
	const struct wl_window *windows = filter->windows.items;
	for (size_t n = filter->windows.count; n-- && now - windows[n].since < WL_LONGEST_WINDOW;) {
		uint64_t rows = wl_still_open(filter->plan, &windows[n], now);
		if (!rows)
			continue;
		carry(filter, windows[n].inst, rows, &tail);
		if (windows[n].until > now + tail.length)
			tail.length = windows[n].until - now;
	}
	filter->windows.count = filter->first_unopened = 0;
	if (filter->openings.count)
		wl_close_openings(&filter->openings, UINT32_MAX);
	if (tail.rows)
		pass_on(filter, block, tail);
}

/* The window that an instruction opens. `since` is the time just after it. */
static inline struct wl_window window_of(const struct filter *filter, uint32_t index, uint64_t rows,
					 uint32_t since)
{
	const struct wl_inst *inst = &filter->code->insts[index];
	/* No row asks for more than 4 beyond an MFMA's passes, unless it works on doubles. */
	if ((inst->classes & (WL_MFMA | WL_DGEMM)) == WL_MFMA)
		return (struct wl_window){ rows, index, since, since + inst->passes + 4U };
	unsigned length = SHORT_WINDOW;
	while (filter->plan->open_at[length] & rows)
		length++;
	return (struct wl_window){ rows, index, since, since + length };
}

/* If so, the MFMA meets none of the long rows, and its own are open already. */
static inline bool continues_chain(struct filter *filter, uint32_t index, uint64_t first_rows,
				   uint64_t second_rows, uint32_t now)
{
	struct wl_window window = window_of(filter, index, first_rows, now + 1);
	return filter->first_unopened == filter->windows.count &&
	       !((first_rows | second_rows) & filter->plan->without_operands) &&
	       wl_continue_chain(&filter->openings, &filter->code->insts[index], &window);
}

/* Inlined once for each clock. */
static WL_ALWAYS_INLINE void scan_block(struct filter *filter, uint32_t b, enum wl_clock clock)
{
	const struct wl_block *block = &filter->code->blocks[b];
	const uint64_t long_rows = filter->spacing->rows & filter->plan->open_at[SHORT_WINDOW];
	const uint64_t short_rows = filter->spacing->rows & ~long_rows;
	const uint64_t selective = filter->spacing->rows & filter->plan->selective[0];
	const uint64_t open_at_one = filter->plan->open_at[1];
	const struct wl_kind *const *kinds = filter->kinds;
	const struct wl_inst *inst = &filter->code->insts[block->first];
	struct recent recent = { 0 };
	uint64_t open_long = 0;
	uint32_t long_until = 0;
	uint32_t now = 0;

	for (uint32_t i = block->first, end = block->end; i < end; i++, inst++) {
		uint64_t first = kinds[i]->rows[wl_first_lane(clock)];
		uint64_t second = kinds[i]->rows[wl_second_lane(clock)];
		if (first & selective)
			first = admitted(filter->plan, inst, first & filter->spacing->rows, 0);
		bool is_chained =
			clock == WL_WAIT_STATES && inst->classes & WL_MFMA &&
			continues_chain(filter, i, first & long_rows, second & open_long, now);
		uint64_t to_meet = is_chained ? 0 : open_long;
		if (second & (recent.rows[0] | recent.rows[1] | to_meet)) {
			/* A copy lets the compiler keep the original out of memory. */
			struct recent copy = recent;
			examine(filter, b, i, &copy, to_meet, now);
		}

		/* Whatever opens a row moves the clock. */
		unsigned ticks = wl_ticks(filter->spacing, clock, inst);
		if (!ticks)
			continue;
		recent = (struct recent){ { first & short_rows,
					    ticks == 1 ? recent.rows[0] & open_at_one : 0 },
					  { i, recent.inst[0] } };
		now += ticks;
		open_long = now < long_until ? open_long : 0;
		if (first & long_rows) {
			struct wl_window window = window_of(filter, i, first & long_rows, now);
			*WL_APPEND(filter->openings.arena, &filter->windows) = window;
			filter->first_unopened += is_chained;
			long_until = long_until < window.until ? window.until : long_until;
			open_long |= window.rows;
		}
	}
	leave_block(filter, block, recent, now);
}

/* The rows in which `inst` may meet what another block has left open. */
static uint64_t rows_from_afar(const struct filter *filter, const struct tail *tail,
			       const struct wl_inst *inst)
{
	uint64_t rows = filter->plan->without_operands;
	WL_FOR_OPERANDS(operand, inst)
		if (tail->registers & modulo_64(*operand) &&
		    wl_holds_operand(&filter->carried, *operand))
			rows |= filter->plan->by_operand[1][wl_operand_slot(inst, operand)];
	return rows;
}

static void scan_head(struct filter *filter, uint32_t b)
{
	const struct wl_block *block = &filter->code->blocks[b];
	struct tail tail = filter->entering[b];
	unsigned distance = 0;
	for (uint32_t i = block->first; i < block->end; i++) {
		uint64_t rows = filter->kinds[i]->rows[filter->second_lane] & tail.rows;
		if (rows)
			rows = admitted(
				filter->plan, &filter->code->insts[i],
				rows & rows_from_afar(filter, &tail, &filter->code->insts[i]), 1);
		if (rows) {
			add_candidate(filter, (struct wl_candidate){ b, i, WL_NONE, rows });
			filter->sorted = false;
		}
		distance +=
			wl_ticks(filter->spacing, filter->spacing->clock, &filter->code->insts[i]);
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

void wl_filter_spacing(struct wl_spacing *spacing)
{
	struct wl_analysis *analysis = spacing->analysis;
	const struct wl_code *code = analysis->code;
	struct filter filter = { .spacing = spacing,
				 .plan = spacing->plan,
				 .code = code,
				 .kinds = analysis->classified.kinds,
				 .openings = { .arena = analysis->arena, .plan = spacing->plan },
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
		if (spacing->clock == WL_WAIT_STATES)
			scan_block(&filter, b, WL_WAIT_STATES);
		else
			scan_block(&filter, b, WL_VALU_SLOTS);
	for (size_t n = 0; n < filter.pending.count; n++)
		scan_head(&filter, filter.pending.items[n]);
	if (!filter.sorted)
		sort_and_merge(spacing);
}
