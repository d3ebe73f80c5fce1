/*
 * A loop that was unrolled k times has k exits, and code after it often picks one of k tails by
 * the trip count modulo k. The exit that a path takes tells that remainder.
 */
#ifndef WL_VALUES_TRIP_COUNTS_H
#define WL_VALUES_TRIP_COUNTS_H

#include "analyzer/values/conditions.h"
#include "analyzer/values/facts.h"

struct wl_loop_knowledge {
	const struct wl_code *code;
	struct wl_conditions *conditions;
	/* Gives what holds on every path along an edge. False if none can take it. */
	bool (*facts_on_edge)(void *context, uint32_t from, uint32_t to, struct wl_facts *facts);
	void *context;
};

/* Whether `tested`, which may be null, compares the counter of such a loop. */
bool wl_tests_counter(const struct wl_loop_knowledge *knowledge, const struct wl_term *tested);

/*
 * `facts` has just learned how such a test came out. Counters are taken not to wrap, and
 * trip counts to be below 2^31.
 */
void wl_learn_trip_count(const struct wl_loop_knowledge *knowledge, const struct wl_term *tested,
			 struct wl_facts *facts);

#endif
