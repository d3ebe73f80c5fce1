/*
 * The calling thread walks the inputs and queues an item for each code object or problem. Every
 * thread, the caller too once the queue is full, takes work from near its head: it opens an
 * item, or runs the job on a batch of an open item's functions.
 *
 * Results are emitted by the thread that has the turn. The batch at the head of the queue can
 * have it from the start; any other stores its results, and whoever finishes the batches before it
 * emits them. A thread waits only for earlier work, and the earliest unfinished work always has
 * a thread, so there is no deadlock.
 */
#include "lib/sweep/sweep.h"

#include <pthread.h>
#include <stdlib.h>

#include "lib/sweep/item.h"
#include "lib/sweep/threads.h"

enum {
	BATCH_WEIGHT = 32 << 10,
	ITEMS_PER_THREAD = 16,
	MAX_QUEUED_BYTES = 32 << 20, /* work for the others while a large bundle is unpacked */
	MAX_STORED_BY_BATCH = 2 << 20,
	MAX_STORED_IN_ALL = 16 << 20,
	MAX_STORED_FOR_OWN_OBJECT = 128 << 10,
};

struct worker {
	struct wl_task task; /* first, for wl_task_send() */
	struct sweep *sweep;
	pthread_t thread;
	struct wl_check check;
	struct wl_arena arena;
	struct wl_text result;
	struct wl_batch *batch;
	bool has_turn;
};

struct sweep {
	struct wl_request *request;
	const struct wl_job *job;
	struct wl_selection *selection;
	struct wl_emitter emitter;
	atomic_bool stopped, out_of_memory;

	pthread_mutex_t lock; /* guards what follows, and the links and states in the queue */
	pthread_cond_t changed;
	struct wl_item *first_item, *last_item;
	size_t item_count, queued_bytes;
	size_t stored;	      /* bytes, in batches that are done */
	struct wl_text spare; /* emptied room for results; new memory would be faulted in again */
	uint64_t weight;      /* of all that has been opened */
	bool turn_taken, walk_ended;
	struct worker *workers; /* the first is the calling thread */
	unsigned thread_count, max_threads, idle_threads;
};

/* What a thread does with the turn, and without the lock. */

static void emit_so_far(struct sweep *sweep, struct wl_batch *batch)
{
	if (!batch->item->begun)
		wl_begin_item(batch->item, &sweep->emitter, sweep->selection);
	wl_emit_stored(&sweep->emitter, batch->item->object, &batch->stored);
}

static void emit_whole(struct sweep *sweep, struct wl_batch *batch)
{
	emit_so_far(sweep, batch);
	if (batch->end == batch->item->function_count)
		wl_end_item(batch->item, &sweep->emitter);
	wl_emit_progress(&sweep->emitter, batch->end - batch->first);
	if (wl_request_failed(sweep->request))
		sweep->stopped = true;
}

/* The work itself, without the lock. */

static void give_up(struct sweep *sweep)
{
	sweep->out_of_memory = true;
	sweep->stopped = true;
}

static bool try_to_take_turn(struct worker *worker);

static void wait_for_turn(struct worker *worker)
{
	struct sweep *sweep = worker->sweep;
	pthread_mutex_lock(&sweep->lock);
	while (!try_to_take_turn(worker))
		pthread_cond_wait(&sweep->changed, &sweep->lock);
	pthread_mutex_unlock(&sweep->lock);
	emit_so_far(sweep, worker->batch);
}

static void send_record(struct worker *worker, const void *data, size_t size, bool is_problem)
{
	struct wl_record record = { worker->task.function, size, is_problem };
	if (!worker->has_turn) {
		struct wl_text *stored = &worker->batch->stored;
		if (stored->size + size <= MAX_STORED_BY_BATCH &&
		    wl_store_record(stored, &record, data))
			return;
		wait_for_turn(worker);
	}
	wl_emit_record(&worker->sweep->emitter, worker->task.object, &record, data);
}

void wl_task_send(struct wl_task *task)
{
	struct worker *worker = (struct worker *)task;
	if (task->result->failed)
		give_up(worker->sweep);
	else if (task->result->size)
		send_record(worker, task->result->data, task->result->size, false);
	task->result->size = 0;
}

void wl_task_problem(struct wl_task *task, const char *message)
{
	wl_task_send(task);
	send_record((struct worker *)task, message, strlen(message) + 1, true);
}

static bool work_on_function(void *context, struct wl_error *error)
{
	(void)error;
	struct worker *worker = context;
	worker->sweep->job->work(&worker->task);
	return true;
}

static void note_check_problem(void *task, const char *message)
{
	wl_task_problem(task, message);
}

static void start_worker(struct worker *worker)
{
	const struct wl_job *job = worker->sweep->job;
	worker->result.colour = worker->sweep->request->text.colour;
	worker->check = job->check;
	worker->check.problem = note_check_problem;
	worker->check.context = &worker->task;
	worker->task = (struct wl_task){
		.context = job->context,
		.check = &worker->check,
		.arena = &worker->arena,
		.result = &worker->result,
	};
}

static void end_worker(struct worker *worker)
{
	wl_check_free(&worker->check);
	wl_arena_free(&worker->arena);
	wl_text_free(&worker->result);
}

static void work_on_batch(struct worker *worker)
{
	struct wl_batch *batch = worker->batch;
	if (worker->has_turn)
		emit_so_far(worker->sweep, batch);
	if (!worker->task.result)
		start_worker(worker);

	worker->task.object = batch->item->object;
	for (size_t i = batch->first; i < batch->end && !worker->sweep->stopped; i++) {
		worker->task.function = batch->item->functions[i];
		struct wl_error error;
		if (wl_arena_run(&worker->arena, work_on_function, worker, &error)) {
			wl_task_send(&worker->task);
		} else {
			worker->result.size = 0;
			wl_task_problem(&worker->task, error.message);
		}
		wl_arena_reset(&worker->arena);
	}
}

/* The queue. These are called with the lock, and may let go of it for a while. */

static struct wl_batch *head(const struct sweep *sweep)
{
	return sweep->first_item ? sweep->first_item->first_batch : NULL;
}

static bool try_to_take_turn(struct worker *worker)
{
	struct sweep *sweep = worker->sweep;
	worker->has_turn = !sweep->turn_taken && head(sweep) == worker->batch;
	sweep->turn_taken |= worker->has_turn;
	return worker->has_turn;
}

/* Removes the batch at the head. Returns its item if that was the last of it. */
static struct wl_item *remove_head(struct sweep *sweep)
{
	struct wl_item *item = sweep->first_item;
	struct wl_batch *batch = item->first_batch;
	item->first_batch = batch->next;
	if (sweep->spare.data)
		wl_text_free(&batch->stored);
	else
		sweep->spare = batch->stored;
	if (batch != &item->final_batch)
		free(batch);
	if (item->first_batch || item->state != WL_HANDED_OUT)
		return NULL;
	sweep->first_item = item->next;
	sweep->item_count--;
	sweep->queued_bytes -= item->memory;
	return item;
}

static void emit_done_batches(struct sweep *sweep)
{
	sweep->turn_taken = true;
	for (struct wl_batch *batch = head(sweep); batch && batch->done; batch = head(sweep)) {
		sweep->stored -= batch->stored.size;
		pthread_mutex_unlock(&sweep->lock);
		emit_whole(sweep, batch);
		pthread_mutex_lock(&sweep->lock);

		struct wl_item *finished = remove_head(sweep);
		if (finished) {
			pthread_mutex_unlock(&sweep->lock);
			wl_free_item(finished);
			pthread_mutex_lock(&sweep->lock);
		}
	}
	sweep->turn_taken = false;
}

static struct wl_batch *next_batch(struct wl_item *item)
{
	size_t end = item->next_function;
	for (uint64_t weight = 0; weight < BATCH_WEIGHT && end < item->function_count;)
		weight += wl_weight_of(item->functions[end++]);
	struct wl_batch *batch = end < item->function_count ? malloc(sizeof(*batch)) : NULL;
	if (!batch) {
		batch = &item->final_batch;
		end = item->function_count;
		item->state = WL_HANDED_OUT;
	}
	*batch = (struct wl_batch){ .item = item, .first = item->next_function, .end = end };
	item->next_function = end;

	*(item->first_batch ? &item->last_batch->next : &item->first_batch) = batch;
	item->last_batch = batch;
	return batch;
}

static bool has_work(const struct wl_item *item)
{
	return item->state == WL_UNOPENED || item->state == WL_OPEN;
}

/*
 * Threads that share an object wait for each other while its metadata or debug data is read, so
 * an object of one's own is better. But its results are stored for longer.
 */
static struct wl_item *find_work(const struct sweep *sweep)
{
	struct wl_item *earliest = sweep->first_item;
	while (earliest && !has_work(earliest))
		earliest = earliest->next;
	if (sweep->stored > MAX_STORED_IN_ALL)
		return earliest == sweep->first_item && !head(sweep) ? earliest : NULL;
	if (sweep->stored <= MAX_STORED_FOR_OWN_OBJECT)
		for (struct wl_item *item = earliest; item; item = item->next)
			if (has_work(item) && !item->threads)
				return item;
	return earliest;
}

static void *run_thread(void *context);

static bool is_worth_threads(const struct sweep *sweep)
{
	return sweep->max_threads > 1 && sweep->weight >= WL_WEIGHT_WORTH_THREADS;
}

/* Starts one more thread if there is work that no other is free for. */
static void share_work(struct sweep *sweep)
{
	if (!is_worth_threads(sweep) || !find_work(sweep))
		return;
	if (sweep->idle_threads) {
		pthread_cond_broadcast(&sweep->changed);
	} else if (sweep->thread_count < sweep->max_threads) {
		struct worker *worker = &sweep->workers[sweep->thread_count];
		worker->sweep = sweep;
		if (pthread_create(&worker->thread, NULL, run_thread, worker) == 0)
			sweep->thread_count++;
		else
			sweep->max_threads = sweep->thread_count;
	}
}

static void run_opening(struct sweep *sweep, struct wl_item *item)
{
	item->state = WL_OPENING;
	pthread_mutex_unlock(&sweep->lock);
	uint64_t weight = 0;
	if (!wl_open_item(item, sweep->selection, &weight))
		give_up(sweep);
	pthread_mutex_lock(&sweep->lock);
	sweep->weight += weight;
	item->state = WL_OPEN;
}

static void run_batch(struct worker *worker, struct wl_item *item)
{
	struct sweep *sweep = worker->sweep;
	worker->batch = next_batch(item);
	item->threads++;
	if (!try_to_take_turn(worker)) {
		worker->batch->stored = sweep->spare;
		sweep->spare = (struct wl_text){ 0 };
	}
	share_work(sweep);

	pthread_mutex_unlock(&sweep->lock);
	work_on_batch(worker);
	pthread_mutex_lock(&sweep->lock);

	item->threads--;
	worker->batch->done = true;
	sweep->stored += worker->batch->stored.size;
	if (worker->has_turn || !sweep->turn_taken)
		emit_done_batches(sweep);
	pthread_cond_broadcast(&sweep->changed);
}

/* Does one piece of work, or waits until there may be one. */
static void step(struct worker *worker)
{
	struct sweep *sweep = worker->sweep;
	struct wl_item *item = find_work(sweep);
	if (!item) {
		sweep->idle_threads++;
		pthread_cond_wait(&sweep->changed, &sweep->lock);
		sweep->idle_threads--;
	} else if (item->state == WL_UNOPENED) {
		run_opening(sweep, item);
	} else {
		run_batch(worker, item);
	}
}

/* Entry points, called without the lock. */

static void *run_thread(void *context)
{
	struct worker *worker = context;
	struct sweep *sweep = worker->sweep;
	wl_use_c_locale();
	pthread_mutex_lock(&sweep->lock);
	while (sweep->item_count || !sweep->walk_ended)
		step(worker);
	pthread_mutex_unlock(&sweep->lock);
	end_worker(worker);
	return NULL;
}

static bool is_full(const struct sweep *sweep)
{
	size_t threads = is_worth_threads(sweep) ? sweep->thread_count : 0;
	/* One object of any size can be worked on while the next is unpacked. */
	return sweep->item_count > ITEMS_PER_THREAD * threads ||
	       (sweep->item_count > 1 && sweep->queued_bytes > MAX_QUEUED_BYTES);
}

static void enqueue(struct sweep *sweep, struct wl_item *item)
{
	pthread_mutex_lock(&sweep->lock);
	*(sweep->first_item ? &sweep->last_item->next : &sweep->first_item) = item;
	sweep->last_item = item;
	sweep->item_count++;
	sweep->queued_bytes += item->memory;
	share_work(sweep);
	while (is_full(sweep))
		step(&sweep->workers[0]);
	pthread_mutex_unlock(&sweep->lock);
}

static bool on_found(void *context, struct wl_found *found)
{
	struct sweep *sweep = context;
	struct wl_item *item = calloc(1, sizeof(*item));
	if (!item) {
		wl_found_free(found);
		give_up(sweep);
		return false;
	}
	item->found = found;
	item->memory = wl_found_memory(found);
	enqueue(sweep, item);
	return !sweep->stopped;
}

static void enqueue_message(struct sweep *sweep, const char *path, const char *member,
			    const char *message, bool is_note)
{
	struct wl_item *item = calloc(1, sizeof(*item));
	if (!item) {
		give_up(sweep);
		return;
	}
	item->state = WL_OPEN;
	item->is_note = is_note;
	if (!wl_set_item_problem(item, path, member, message))
		give_up(sweep);
	enqueue(sweep, item);
}

static void on_problem(void *context, const char *path, const char *member, const char *message)
{
	enqueue_message(context, path, member, message, false);
}

static void on_passed_over(void *context, const char *path, const char *member, const char *reason)
{
	enqueue_message(context, path, member, reason, true);
}

static void finish_work(struct sweep *sweep)
{
	pthread_mutex_lock(&sweep->lock);
	sweep->walk_ended = true;
	pthread_cond_broadcast(&sweep->changed);
	pthread_mutex_unlock(&sweep->lock);

	run_thread(&sweep->workers[0]);
	for (unsigned i = 1; i < sweep->thread_count; i++)
		pthread_join(sweep->workers[i].thread, NULL);
}

static void report_unmatched(struct sweep *sweep, const char *option, size_t index,
			     void (*put)(struct wl_text *, const struct wl_selection *, size_t))
{
	struct wl_text message = { 0 };
	put(&message, sweep->selection, index);
	struct wl_lint_problem problem = { .path = option,
					   .member = "",
					   .message = wl_text_string(&message) };
	wl_emit_problem(&sweep->emitter, &problem);
	wl_text_free_part(&message, &sweep->request->text);
}

/* Where nothing could be read, that has been said already. */
static void report_all_unmatched(struct sweep *sweep)
{
	const struct wl_selection *selection = sweep->selection;
	const struct wl_emitter *emitter = &sweep->emitter;
	for (size_t i = 0; i < selection->target_count; i++)
		if (!selection->has_target[i] && (emitter->objects || emitter->other_targets))
			report_unmatched(sweep, "--only-target", i, wl_put_absent_target);
	for (size_t i = 0; i < selection->globs.count; i++)
		if (!selection->matched[i] && emitter->objects)
			report_unmatched(sweep, "--kernel", i, wl_put_unmatched);
}

static void walk_input(struct sweep *sweep, const struct wl_lint_input *input)
{
	const struct wl_visitor visitor = { .found = on_found,
					    .problem = on_problem,
					    .passed_over = on_passed_over,
					    .context = sweep };
	struct wl_load_options options = sweep->request->options->load;
	options.reads_tiling = sweep->job->needs_tiling;
	if (input->data)
		wl_scan_buffer((struct wl_bytes){ input->data, input->size }, wl_input_name(input),
			       &options, &visitor);
	else
		wl_scan_path(wl_input_name(input), &options, &visitor);
}

static bool sweep_inputs(struct wl_request *request, size_t first, size_t end,
			 const struct wl_job *job, struct wl_selection *selection)
{
	struct sweep sweep = {
		.request = request,
		.job = job,
		.selection = selection,
		.emitter = wl_start_emitter(request, job),
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER,
		.thread_count = 1,
		.max_threads = wl_thread_limit(request->options->jobs),
	};
	sweep.workers = calloc(sweep.max_threads, sizeof(*sweep.workers));
	if (!sweep.workers) {
		request->text.failed = true;
		return false;
	}
	sweep.workers[0].sweep = &sweep;
	for (size_t i = first; i < end && !sweep.stopped; i++)
		walk_input(&sweep, &request->inputs[i]);
	finish_work(&sweep);

	request->report->summary.other_targets += sweep.emitter.other_targets;
	if (!sweep.stopped && end == request->input_count)
		report_all_unmatched(&sweep);
	wl_end_emitter(&sweep.emitter);
	wl_text_free(&sweep.spare);
	free(sweep.workers);
	request->text.failed |= sweep.out_of_memory;
	return !wl_request_failed(request) && !sweep.emitter.had_problem;
}

bool wl_sweep_input(struct wl_request *request, size_t index, const struct wl_job *job,
		    struct wl_selection *selection)
{
	return sweep_inputs(request, index, index + 1, job, selection);
}

bool wl_sweep(struct wl_request *request, const struct wl_job *job)
{
	struct wl_selection selection;
	request->text.failed |= !wl_selection_init(&selection, request->options);
	bool complete = !request->text.failed &&
			sweep_inputs(request, 0, request->input_count, job, &selection);
	wl_selection_free(&selection);
	return complete;
}
