/* Runs the instructions of a slice over abstract values, of whatever kind. */
#ifndef WL_VALUES_EVALUATOR_H
#define WL_VALUES_EVALUATOR_H

#include "analyzer/isa/operator.h"
#include "analyzer/values/slice.h"

/* A kind of abstract value. Null is the unknown value, as an argument and as a result. */
struct wl_domain {
	const void *(*constant)(void *context, uint32_t bits);
	/* A name for a scalar that is otherwise unknown. Each place has its own `id`, never 0. */
	const void *(*name)(void *context, uint64_t id);
	const void *(*apply)(void *context, enum wl_operator op, const void *a, const void *b);
	const void *(*select)(void *context, const void *condition, const void *a, const void *b);
	/* One word of the mask of the lanes in which `condition` holds, and the reverse. */
	const void *(*to_mask)(void *context, const void *condition, unsigned word);
	const void *(*from_mask)(void *context, const void *const mask[2]);
	/* The rest may be null. */
	const void *(*lane_number)(void *context);
	const void *(*first_lane)(void *context, const void *value, const void *const exec[2]);
	const void *(*permute_quads)(void *context, const void *value, unsigned selectors);
	bool (*has_every_lane)(void *context, const void *const exec[2]);
};

/* A register's content between blocks. */
struct wl_cell {
	const void *value;
	bool active_only; /* written under a partial EXEC, so it holds for active lanes only */
};

struct wl_evaluator {
	const struct wl_code *code;
	struct wl_slice *slice;
	const struct wl_domain *domain;
	void *context;
	struct wl_value_memory *memory; /* may be null */

	const struct wl_reading **readings; /* for each instruction of the slice, once it has run */
	uint32_t at;			    /* the next instruction */
	bool may_have_partial_writes;
	struct wl_registers present;
	struct wl_cell
		cells[WL_REGISTER_END]; /* valid where `present`, as all live registers are */
};

void wl_evaluator_init(struct wl_evaluator *evaluator, struct wl_slice *slice,
		       const struct wl_domain *domain, void *context,
		       struct wl_value_memory *memory);
/* Puts the evaluator at the start of `block`, with a cell for each of its live registers. */
void wl_evaluator_enter(struct wl_evaluator *evaluator, uint32_t block,
			const struct wl_cell *cells);
/* The same for an entry: scalars get names, and vectors are unknown. */
void wl_evaluator_start(struct wl_evaluator *evaluator, uint32_t block);
/* Runs up to instruction `end` of the block, without running that. */
void wl_evaluator_run(struct wl_evaluator *evaluator, uint32_t end);
/* Runs the rest of the block, and forgets what a call at its end may change. */
void wl_evaluator_finish(struct wl_evaluator *evaluator, const struct wl_block *block);
/* What is not zero if the two-way branch at the end of `block` is taken. */
const void *wl_evaluator_branch(struct wl_evaluator *evaluator, const struct wl_block *block);
/* What is not zero if the lane mask in `reg` has a bit set. */
const void *wl_evaluator_any_lane(struct wl_evaluator *evaluator, unsigned reg);

static inline const void *wl_evaluator_value(const struct wl_evaluator *evaluator, unsigned reg)
{
	return reg < WL_REGISTER_END && wl_holds(&evaluator->present, reg)
		       ? evaluator->cells[reg].value
		       : NULL;
}

/* Quicker, for a register that the slice wants at this point. */
static inline const void *wl_live_value(const struct wl_evaluator *evaluator, unsigned reg)
{
	return evaluator->cells[reg].value;
}

static inline struct wl_cell wl_live_cell(const struct wl_evaluator *evaluator, unsigned reg)
{
	return evaluator->cells[reg];
}

/* Fills in a cell for each of the `count` registers of `live`. */
static inline void wl_get_live_cells(const struct wl_evaluator *evaluator,
				     const struct wl_live_register *live, size_t count,
				     struct wl_cell *restrict cells)
{
	for (size_t i = 0; i < count; i++)
		cells[i] = evaluator->cells[live[i].reg];
}

static inline void wl_evaluator_set(struct wl_evaluator *evaluator, unsigned reg, const void *value)
{
	wl_include(&evaluator->present, reg);
	evaluator->cells[reg] = (struct wl_cell){ value, false };
}

#endif
