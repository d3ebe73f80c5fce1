#include "lib/sweep/emitter.h"

#include <time.h>

#include "lib/report/diagnostic.h"

enum {
	FIRST_PROGRESS_MS = 500,
	NEXT_UPDATE_MS = 100,
};

static uint64_t milliseconds(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

struct wl_emitter wl_start_emitter(struct wl_request *request, const struct wl_job *job)
{
	return (struct wl_emitter){
		.request = request,
		.job = job,
		.next_progress = milliseconds() + FIRST_PROGRESS_MS,
	};
}

void wl_end_emitter(struct wl_emitter *emitter)
{
	if (emitter->has_shown_progress)
		wl_send(emitter->request, WL_LINT_PROGRESS, &(struct wl_text){ 0 });
}

void wl_emit_problem(struct wl_emitter *emitter, const struct wl_lint_problem *problem)
{
	emitter->had_problem = true;
	wl_report_unchecked(emitter->request, problem);
	if (emitter->job->problem)
		emitter->job->problem(emitter->job->context, problem);
}

void wl_emit_passed_over(struct wl_emitter *emitter, const struct wl_lint_problem *note)
{
	struct wl_text message = { 0 };
	wl_put_problem(&message, note);
	wl_send(emitter->request, WL_LINT_PASSED_OVER, &message);
	if (emitter->job->passed_over)
		emitter->job->passed_over(emitter->job->context, note);
}

void wl_emit_record(struct wl_emitter *emitter, const struct wl_object *object,
		    const struct wl_record *record, const void *data)
{
	const struct wl_job *job = emitter->job;
	if (record->is_problem) {
		char target[WL_TARGET_NAME_SIZE];
		struct wl_lint_problem problem = {
			.path = object->path,
			.member = object->member,
			.target = wl_target_name(&object->target, target),
			.function = record->function->name,
			.message = data,
		};
		wl_emit_problem(emitter, &problem);
	} else if (job->emit) {
		job->emit(job->context, (struct wl_bytes){ data, record->size });
	} else {
		wl_put_block(&emitter->request->text, data, record->size);
	}
}

static size_t padded(size_t size)
{
	size_t alignment = _Alignof(struct wl_record);
	return (size + alignment - 1) / alignment * alignment;
}

bool wl_store_record(struct wl_text *stored, const struct wl_record *record, const void *data)
{
	size_t size = sizeof(*record) + padded(record->size);
	char *room = wl_text_room(stored, size);
	if (!room)
		return false;
	memcpy(room, record, sizeof(*record));
	memcpy(room + sizeof(*record), data, record->size);
	stored->size += size;
	return true;
}

void wl_emit_stored(struct wl_emitter *emitter, const struct wl_object *object,
		    struct wl_text *stored)
{
	for (size_t at = 0; at < stored->size;) {
		const struct wl_record *record = (const void *)(stored->data + at);
		wl_emit_record(emitter, object, record, record + 1);
		at += sizeof(*record) + padded(record->size);
	}
	stored->size = 0;
	stored->failed = false; /* what did not fit was emitted directly */
}

void wl_emit_progress(struct wl_emitter *emitter, size_t functions)
{
	emitter->functions += functions;
	uint64_t now = milliseconds();
	if (now < emitter->next_flush || !emitter->request->sink)
		return;
	emitter->next_flush = now + NEXT_UPDATE_MS;
	wl_text_drain(&emitter->request->text);
	if (now < emitter->next_progress)
		return;

	struct wl_text line = { 0 };
	wl_put_count(&line, emitter->functions, "function");
	wl_put(&line, " in ");
	wl_put_count(&line, emitter->objects, "code object");
	wl_put(&line, " so far");
	wl_send(emitter->request, WL_LINT_PROGRESS, &line);
	emitter->has_shown_progress = true;
}
