#include "lib/sweep/ordered.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "lib/names.h"

enum {
	FIRST_PROGRESS_MS = 500,
	NEXT_PROGRESS_MS = 100,
};

static uint64_t milliseconds(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

/* Output in a pipe may come back to the terminal through a pager, which the line would spoil. */
static bool can_show_progress(const struct wl_output *output)
{
	return isatty(STDERR_FILENO) && !wl_terminal_is_dumb() && !(output && output->is_pipe);
}

void wl_delivery_init(struct wl_delivery *delivery, const struct wl_job *job)
{
	*delivery = (struct wl_delivery){
		.job = job,
		.shows_progress = can_show_progress(job->output),
		.next_progress = milliseconds() + FIRST_PROGRESS_MS,
	};
}

bool wl_delivery_failed(const struct wl_delivery *delivery)
{
	return delivery->job->output && delivery->job->output->error;
}

static void update_terminal(const struct wl_delivery *delivery)
{
	struct wl_output *output = delivery->job->output;
	if (output && output->is_terminal)
		wl_text_drain(&output->text);
}

void wl_put_problem(struct wl_text *text, const struct wl_problem *problem)
{
	wl_put_place(text, problem->path, problem->member, problem->target);
	if (problem->function) {
		wl_put_char(text, ' ');
		wl_put_symbol(text, problem->function);
	}
	wl_put(text, ": ");
	wl_put_safe_lines(text, problem->message, "\n");
}

void wl_deliver_problem(struct wl_delivery *delivery, const struct wl_problem *problem)
{
	delivery->had_problem = true;
	update_terminal(delivery);
	struct wl_text line = { 0 };
	wl_put_problem(&line, problem);
	wl_complain("%s", wl_text_string(&line));
	wl_text_free(&line);
	if (delivery->job->problem)
		delivery->job->problem(delivery->job->context, problem);
}

void wl_deliver_record(struct wl_delivery *delivery, const struct wl_object *object,
		       const struct wl_record *record, const void *data)
{
	const struct wl_job *job = delivery->job;
	if (record->is_problem) {
		char target[WL_TARGET_NAME_SIZE];
		struct wl_problem problem = {
			.path = object->path,
			.member = object->member,
			.target = wl_target_name(&object->target, target),
			.function = record->function->name,
			.message = data,
		};
		wl_deliver_problem(delivery, &problem);
	} else if (job->emit) {
		job->emit(job->context, (struct wl_bytes){ data, record->size });
	} else {
		wl_put_block(&job->output->text, data, record->size);
	}
}

static size_t padded(size_t size)
{
	size_t alignment = _Alignof(struct wl_record);
	return (size + alignment - 1) / alignment * alignment;
}

void wl_store_record(struct wl_text *stored, const struct wl_record *record, const void *data)
{
	size_t size = sizeof(*record) + padded(record->size);
	char *room = wl_text_room(stored, size);
	memcpy(room, record, sizeof(*record));
	memcpy(room + sizeof(*record), data, record->size);
	stored->size += size;
}

void wl_deliver_stored(struct wl_delivery *delivery, const struct wl_object *object,
		       struct wl_text *stored)
{
	for (size_t at = 0; at < stored->size;) {
		const struct wl_record *record = (const void *)(stored->data + at);
		wl_deliver_record(delivery, object, record, record + 1);
		at += sizeof(*record) + padded(record->size);
	}
	stored->size = 0;
}

void wl_deliver_progress(struct wl_delivery *delivery, size_t functions)
{
	delivery->functions += functions;
	update_terminal(delivery);
	if (!delivery->shows_progress || milliseconds() < delivery->next_progress)
		return;
	delivery->next_progress = milliseconds() + NEXT_PROGRESS_MS;

	struct wl_text line = { 0 };
	wl_put_count(&line, delivery->functions, "function");
	wl_put(&line, " in ");
	wl_put_count(&line, delivery->objects, "code object");
	wl_put(&line, " so far");
	wl_show_progress(wl_text_string(&line));
	wl_text_free(&line);
}
