/* The one place that drives the checker: it passes on problems, and leaves out waived findings. */
#ifndef WL_LIB_CHECKER_H
#define WL_LIB_CHECKER_H

#include "lib/options.h"
#include "lib/patterns.h"
#include "lib/waivers.h"

/* One thread's, for one function after another. */
struct wl_check {
	/* From the caller; wl_check_for() fills them in. */
	struct wl_check_options options;
	const struct wl_configuration *configuration; /* null if no waiver counts, nor a comment */
	bool has_former_names;	   /* among the disabled rules or in the configuration */
	atomic_bool *used_waivers; /* for each of its waivers; may be null */

	/* Is told why a part of the function was not checked. */
	void (*problem)(void *context, const char *message);
	void *context;

	/* The rest starts as zeros. */
	struct wl_checker *checker;
	struct wl_waivers waivers;
	struct wl_full_finding *last;
	struct wl_latest_pattern pattern;
	bool has_ended;	 /* no finding is to be taken from the checker */
	uint64_t waived; /* in this function, so far */
	bool has_problem;
};

/* With the options' rules, advice and waivers. */
struct wl_check wl_check_for(const struct wl_lint_options *options);
void wl_check_free(struct wl_check *check);

/* `arena` is for the waivers: if they count, this and what follows run under wl_arena_run(). */
struct wl_result wl_start_check(struct wl_check *check, struct wl_arena *arena,
				const struct wl_object *object, const struct wl_function *function);
/* The next finding that is not waived, by address, valid until the next call. Null at the end. */
const struct wl_finding *wl_take_finding(struct wl_check *check);
/* The same in two steps. If the second fails, that is a problem, and the finding is the last. */
const struct wl_full_finding *wl_take_outline(struct wl_check *check);
bool wl_add_words(struct wl_check *check);
/* For an outline that gets no words, of which the fingerprint is one. */
void wl_add_fingerprint(struct wl_check *check);
/* The guard that the last finding asks for. */
const struct wl_guard *wl_needed_guard(const struct wl_check *check);

#endif
