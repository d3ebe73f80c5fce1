/* The part of a sweep that happens in order: results, problems and progress. */
#ifndef WL_LIB_SWEEP_EMITTER_H
#define WL_LIB_SWEEP_EMITTER_H

#include "lib/request.h"
#include "lib/sweep/job.h"

/* Only the thread that has the turn may use it. */
struct wl_emitter {
	struct wl_request *request;
	const struct wl_job *job;
	bool had_problem;

	bool has_shown_progress;
	uint64_t next_progress, next_flush; /* in milliseconds */
	uint64_t objects, functions, other_targets;
};

/* A result or a problem of one function. */
struct wl_record {
	_Alignas(max_align_t) const struct wl_function *function;
	size_t size;
	bool is_problem; /* then the bytes are its message, with the NUL */
};

struct wl_emitter wl_start_emitter(struct wl_request *request, const struct wl_job *job);
void wl_end_emitter(struct wl_emitter *emitter);

void wl_emit_problem(struct wl_emitter *emitter, const struct wl_lint_problem *problem);
void wl_emit_passed_over(struct wl_emitter *emitter, const struct wl_lint_problem *note);
void wl_emit_record(struct wl_emitter *emitter, const struct wl_object *object,
		    const struct wl_record *record, const void *data);
/* Keeps a record in `stored` until wl_emit_stored() empties that. False if there is no memory. */
bool wl_store_record(struct wl_text *stored, const struct wl_record *record, const void *data);
void wl_emit_stored(struct wl_emitter *emitter, const struct wl_object *object,
		    struct wl_text *stored);
/* Counts finished functions, and from time to time brings the sink up to date. */
void wl_emit_progress(struct wl_emitter *emitter, size_t functions);

#endif
