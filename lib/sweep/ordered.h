/* The part of a sweep that happens in order: callbacks, problems and the progress line. */
#ifndef WL_LIB_SWEEP_ORDERED_H
#define WL_LIB_SWEEP_ORDERED_H

#include "lib/sweep/sweep.h"

/* Only the thread that has the turn may use it. */
struct wl_delivery {
	const struct wl_job *job;
	bool had_problem;

	bool shows_progress;
	uint64_t next_progress; /* in milliseconds */
	uint64_t objects, functions;
};

/* A result or a problem of one function. */
struct wl_record {
	_Alignas(max_align_t) const struct wl_function *function;
	size_t size;
	bool is_problem; /* then the bytes are its message, with the NUL */
};

void wl_delivery_init(struct wl_delivery *delivery, const struct wl_job *job);
bool wl_delivery_failed(const struct wl_delivery *delivery);

void wl_deliver_problem(struct wl_delivery *delivery, const struct wl_problem *problem);
void wl_deliver_record(struct wl_delivery *delivery, const struct wl_object *object,
		       const struct wl_record *record, const void *data);
/* Keeps a record in `stored` until wl_deliver_stored() delivers it and empties that. */
void wl_store_record(struct wl_text *stored, const struct wl_record *record, const void *data);
void wl_deliver_stored(struct wl_delivery *delivery, const struct wl_object *object,
		       struct wl_text *stored);
/* Counts finished functions, and brings the terminal up to date. */
void wl_deliver_progress(struct wl_delivery *delivery, size_t functions);

#endif
