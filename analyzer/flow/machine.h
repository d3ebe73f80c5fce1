/* Runs the instructions of a slice over abstract values, of whatever kind. */
#ifndef WL_FLOW_MACHINE_H
#define WL_FLOW_MACHINE_H

#include "analyzer/flow/operator.h"
#include "analyzer/flow/slice.h"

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
	bool (*has_every_lane)(void *context, const void *const exec[2]);
};

/* A register's content between blocks. */
struct wl_cell {
	const void *value;
	bool active_only; /* it was written under a partial EXEC, so it holds for active lanes only
			   */
};

struct wl_machine {
	const struct wl_code *code;
	struct wl_slice *slice;
	const struct wl_domain *domain;
	void *context;

	uint32_t at; /* the next instruction */
	struct wl_registers present, active_only;
	const void *values[WL_REGISTER_END]; /* valid where `present` */
};

void wl_machine_init(struct wl_machine *machine, struct wl_slice *slice,
		     const struct wl_domain *domain, void *context);
/* Puts the machine at the start of `block`, with a cell for each of its live registers. */
void wl_machine_enter(struct wl_machine *machine, uint32_t block, const struct wl_cell *cells);
/* The same for an entry: scalars get names, and vectors are unknown. */
void wl_machine_start(struct wl_machine *machine, uint32_t block);
/* Runs up to instruction `end` of the block, without running that. */
void wl_machine_run(struct wl_machine *machine, uint32_t end);
/* What is not zero if the two-way branch at the end of `block` is taken. */
const void *wl_machine_branch(struct wl_machine *machine, const struct wl_block *block);
/* What is not zero if the lane mask in `reg` has a bit set. */
const void *wl_machine_any_lane(struct wl_machine *machine, unsigned reg);

static inline const void *wl_machine_value(const struct wl_machine *machine, unsigned reg)
{
	return reg < WL_REGISTER_END && wl_holds(&machine->present, reg) ? machine->values[reg]
									 : NULL;
}

static inline struct wl_cell wl_machine_cell(const struct wl_machine *machine, unsigned reg)
{
	const void *value = wl_machine_value(machine, reg);
	return (struct wl_cell){ value, value && wl_holds(&machine->active_only, reg) };
}

static inline void wl_machine_set(struct wl_machine *machine, unsigned reg, const void *value)
{
	wl_include(&machine->present, reg);
	machine->values[reg] = value;
}

#endif
