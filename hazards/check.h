/* Checks functions for hazards. */
#ifndef WL_HAZARDS_CHECK_H
#define WL_HAZARDS_CHECK_H

#include "analyzer/flow/code.h"
#include "hazards/finding.h"
#include "hazards/options.h"

/* Valid until the checker is used again. */
struct wl_result {
	const struct wl_code *code; /* null if nothing could be decoded */
	uint64_t instructions; /* of that, and of the code in the function that stands by itself */
	size_t finding_count;
	const char *const *problems; /* why parts of the function were not checked */
	size_t problem_count;
	uint64_t undecided;	  /* see wl_summary */
	uint64_t unreached_bytes; /* that no entry reaches, and that look like neither code nor
				     padding */
};

/* Holds the working memory of one thread. Null if there is no memory. */
struct wl_checker *wl_checker_new(const struct wl_check_options *options);
void wl_checker_free(struct wl_checker *checker);

struct wl_result wl_check_function(struct wl_checker *checker, const struct wl_object *object,
				   const struct wl_function *function);

/*
 * The last result's findings, one per call, by address, so that they can be streamed. Each is valid
 * until the next call. Null after the last.
 */
struct wl_full_finding *wl_next_outline(struct wl_checker *checker);
/* Puts that one into words, which not every finding needs. False if there is no memory. */
bool wl_describe_last(struct wl_checker *checker);
/* Of all its words, adds only the fingerprint's number. */
void wl_fingerprint_last(struct wl_checker *checker);
/* The `fix` of that finding before it was put into words, for merging with other guards. */
const struct wl_guard *wl_last_guard(const struct wl_checker *checker);

#endif
