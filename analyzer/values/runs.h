/*
 * Runs a kernel for a whole workgroup, on the values of value.h. Nothing is merged across paths, so
 * what a run meets is a witness, and what no run meets is not proved absent.
 *
 * Waves part where a branch sends them different ways, and go on together where they meet again,
 * whatever barriers lay between. A branch on something unknown is a guess: the run forks, and all
 * waves that are there go the same way. Waves in other code that test the same follow suit.
 */
#ifndef WL_VALUES_RUNS_H
#define WL_VALUES_RUNS_H

#include "analyzer/values/values.h"

/* The blocks of a run, from the latest back. */
struct wl_trail {
	uint32_t block; /* WL_NONE for any way through code that bears on no access */
	uint32_t waves;
	const struct wl_trail *earlier;
};

/* An LDS access, a barrier instruction or a call, as some waves come to it. */
struct wl_step {
	uint32_t inst;
	const struct wl_trail *at;
	bool is_whole_workgroup; /* but for waves that have ended */
	bool is_guessed;	 /* the run has taken a guess, or left a way open */
	bool is_led; /* other waves have gone ahead, and made guesses that these will follow */
	/* Since the last barrier, a guess was taken that may not hold for all waves alike. */
	bool is_doubtful;
	const struct wl_lds_access *access; /* or null */
	struct wl_lds_sample sample;
	const struct wl_value *data; /* the first register that a DS write stores */
};

/* What the client knows of a run so far. Runs that fork share it, so it must not change. */
struct wl_history {
	const void *state;
	uint64_t key; /* runs with different keys are worth following both */
};

struct wl_runner {
	/* Brings `history` up to date. False gives the run up. */
	bool (*step)(void *context, const struct wl_step *step, struct wl_history *history);
	void *context;
	const bool *is_watched; /* for each access: it is a step. Null if all are */
	bool *is_reached;	/* for each access: set when a run comes to it */
	uint64_t work, budget;	/* the client may add to the first */
	bool is_incomplete; /* a run was given up, for a reason other than its likeness to others */
};

/* The copies of `values` are not used. If `code` has paths, no way is left open. */
void wl_run_workgroup(const struct wl_code *code, const struct wl_values *values,
		      struct wl_runner *runner, struct wl_history start);

#endif
