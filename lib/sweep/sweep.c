/*
 * The calling thread walks the inputs and queues an item for each code object or problem. Every
 * thread, the caller too once the queue is full, takes work from near its head: it opens an
 * item, or runs the job on a batch of an open item's functions.
 *
 * Results are delivered by the thread that has the turn. The batch at the head of the queue can
 * have it from the start; any other stores its results, and whoever finishes the batches before it
 * delivers them. A thread waits only for earlier work, and the earliest unfinished work always has
 * a thread, so there is no deadlock.
 */
#include "lib/sweep/sweep.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

#include "lib/sweep/ordered.h"

/* Work is weighed in bytes of code, of which a thread checks about a hundred a microsecond. */
enum {
	FUNCTION_WEIGHT = 256,
	OBJECT_WEIGHT = 4 << 10,
	BATCH_WEIGHT = 32 << 10,
	WEIGHT_WORTH_THREADS = 192 << 10,

	ITEMS_PER_THREAD = 16,
	MAX_QUEUED_BYTES = 32 << 20, /* work for the others while a large bundle is unpacked */
	MAX_STORED_BY_BATCH = 2 << 20,
	MAX_STORED_IN_ALL = 16 << 20,
	MAX_STORED_FOR_OWN_OBJECT = 128 << 10,
};

struct batch {
	struct batch *next;
	struct item *item;
	size_t first, end; /* in item->functions */
	struct wl_text stored;
	bool done;
};

struct item {
	struct item *next;
	enum {
		UNOPENED,
		OPENING,
		OPEN,
		HANDED_OUT, /* all its batches exist; there is always at least one */
	} state;
	struct wl_found *found;
	size_t memory;		      /* that `found` holds */
	struct wl_object *object;     /* null for a problem */
	char *path, *member, *reason; /* of a problem */

	const struct wl_function **functions; /* those that are selected */
	size_t function_count, next_function;
	struct batch *first_batch, *last_batch;
	unsigned threads; /* at work on its batches */
	bool begun;
};

struct worker {
	struct wl_task task; /* first, for wl_task_send() */
	struct sweep *sweep;
	pthread_t thread;
	bool started; /* start_thread() has been called */
	struct wl_arena arena;
	struct wl_text result;
	struct batch *batch;
	bool has_turn;
};

struct sweep {
	const struct wl_job *job;
	struct wl_selection *selection;
	struct wl_delivery delivery;
	atomic_bool stopped;

	pthread_mutex_t lock; /* guards what follows, and the links and states in the queue */
	pthread_cond_t changed;
	struct item *first_item, *last_item;
	size_t item_count, queued_bytes;
	size_t stored;	      /* bytes, in batches that are done */
	struct wl_text spare; /* emptied room for results; new memory would be faulted in again */
	uint64_t weight;      /* of all that has been opened */
	bool turn_taken, walk_ended;
	struct worker *workers; /* the first is the calling thread */
	unsigned thread_count, max_threads, idle_threads;
};

/* What a thread does with the turn, and without the lock. */

static bool is_passed_over(const struct sweep *sweep, const struct item *item)
{
	return sweep->selection->globs.count && !item->function_count;
}

static void begin_item(struct sweep *sweep, struct item *item)
{
	item->begun = true;
	if (!item->object) {
		struct wl_problem problem = { .path = item->path,
					      .member = item->member,
					      .message = item->reason };
		wl_deliver_problem(&sweep->delivery, &problem);
		return;
	}
	sweep->delivery.objects++;
	wl_selection_remember(sweep->selection, item->object);
	if (sweep->job->begin_object && !is_passed_over(sweep, item))
		sweep->job->begin_object(sweep->job->context, item->object, item->function_count);
}

static void deliver_so_far(struct sweep *sweep, struct batch *batch)
{
	if (!batch->item->begun)
		begin_item(sweep, batch->item);
	wl_deliver_stored(&sweep->delivery, batch->item->object, &batch->stored);
}

static void deliver_whole(struct sweep *sweep, struct batch *batch)
{
	deliver_so_far(sweep, batch);
	const struct item *item = batch->item;
	if (batch->end == item->function_count && item->object && sweep->job->end_object &&
	    !is_passed_over(sweep, item))
		sweep->job->end_object(sweep->job->context, item->object);
	wl_deliver_progress(&sweep->delivery, batch->end - batch->first);
	if (wl_delivery_failed(&sweep->delivery))
		sweep->stopped = true;
}

/* The work itself, without the lock. */

static void set_problem(struct item *item, const char *path, const char *member, const char *reason)
{
	item->path = wl_copy_string(path);
	item->member = wl_copy_string(member ? member : "");
	item->reason = wl_copy_string(reason);
}

static uint64_t weight_of(const struct wl_function *function)
{
	return FUNCTION_WEIGHT + function->size;
}

/* Returns its weight. */
static uint64_t open_item(struct sweep *sweep, struct item *item)
{
	struct wl_error error;
	item->object = wl_found_open(item->found, &error);
	if (!item->object) {
		set_problem(item, wl_found_path(item->found), wl_found_member(item->found),
			    error.message);
		return OBJECT_WEIGHT;
	}

	const struct wl_object *object = item->object;
	uint64_t weight = object->assembly ? WEIGHT_WORTH_THREADS : OBJECT_WEIGHT;
	item->functions = wl_allocate(object->function_count, sizeof(const struct wl_function *));
	for (size_t i = 0; i < object->function_count; i++) {
		const struct wl_function *function = &object->functions[i];
		if (wl_selects(sweep->selection, function->name)) {
			item->functions[item->function_count++] = function;
			weight += weight_of(function);
		}
	}
	return weight;
}

static void free_item(struct item *item)
{
	wl_object_close(item->object);
	wl_found_free(item->found);
	free(item->functions);
	free(item->path);
	free(item->member);
	free(item->reason);
	free(item);
}

static bool try_to_take_turn(struct worker *worker);

static void wait_for_turn(struct worker *worker)
{
	struct sweep *sweep = worker->sweep;
	pthread_mutex_lock(&sweep->lock);
	while (!try_to_take_turn(worker))
		pthread_cond_wait(&sweep->changed, &sweep->lock);
	pthread_mutex_unlock(&sweep->lock);
	deliver_so_far(sweep, worker->batch);
}

static void send_record(struct worker *worker, const void *data, size_t size, bool is_problem)
{
	struct wl_record record = { worker->task.function, size, is_problem };
	if (!worker->has_turn && worker->batch->stored.size + size > MAX_STORED_BY_BATCH)
		wait_for_turn(worker);
	if (worker->has_turn)
		wl_deliver_record(&worker->sweep->delivery, worker->task.object, &record, data);
	else
		wl_store_record(&worker->batch->stored, &record, data);
}

void wl_task_send(struct wl_task *task)
{
	if (task->result->size)
		send_record((struct worker *)task, task->result->data, task->result->size, false);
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

static void start_worker(struct worker *worker)
{
	const struct wl_job *job = worker->sweep->job;
	worker->started = true;
	worker->result.colour = job->output && job->output->text.colour;
	worker->task = (struct wl_task){
		.context = job->context,
		.thread = job->start_thread ? job->start_thread(job->context) : NULL,
		.arena = &worker->arena,
		.result = &worker->result,
	};
}

static void end_worker(struct worker *worker)
{
	if (worker->started && worker->sweep->job->end_thread)
		worker->sweep->job->end_thread(worker->task.thread);
	wl_arena_free(&worker->arena);
	wl_text_free(&worker->result);
}

static void work_on_batch(struct worker *worker)
{
	struct batch *batch = worker->batch;
	if (worker->has_turn)
		deliver_so_far(worker->sweep, batch);
	if (!worker->started)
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

static struct batch *head(const struct sweep *sweep)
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
static struct item *remove_head(struct sweep *sweep)
{
	struct item *item = sweep->first_item;
	struct batch *batch = item->first_batch;
	item->first_batch = batch->next;
	if (sweep->spare.data)
		wl_text_free(&batch->stored);
	else
		sweep->spare = batch->stored;
	free(batch);
	if (item->first_batch || item->state != HANDED_OUT)
		return NULL;
	sweep->first_item = item->next;
	sweep->item_count--;
	sweep->queued_bytes -= item->memory;
	return item;
}

static void deliver_done_batches(struct sweep *sweep)
{
	sweep->turn_taken = true;
	for (struct batch *batch = head(sweep); batch && batch->done; batch = head(sweep)) {
		sweep->stored -= batch->stored.size;
		pthread_mutex_unlock(&sweep->lock);
		deliver_whole(sweep, batch);
		pthread_mutex_lock(&sweep->lock);

		struct item *finished = remove_head(sweep);
		if (finished) {
			pthread_mutex_unlock(&sweep->lock);
			free_item(finished);
			pthread_mutex_lock(&sweep->lock);
		}
	}
	sweep->turn_taken = false;
}

static struct batch *next_batch(struct item *item)
{
	struct batch *batch = wl_allocate(1, sizeof(*batch));
	batch->item = item;
	batch->first = item->next_function;
	uint64_t weight = 0;
	while (weight < BATCH_WEIGHT && item->next_function < item->function_count)
		weight += weight_of(item->functions[item->next_function++]);
	batch->end = item->next_function;
	if (batch->end == item->function_count)
		item->state = HANDED_OUT;

	*(item->first_batch ? &item->last_batch->next : &item->first_batch) = batch;
	item->last_batch = batch;
	return batch;
}

static bool has_work(const struct item *item)
{
	return item->state == UNOPENED || item->state == OPEN;
}

/*
 * Threads that share an object wait for each other while its metadata or debug data is read, so
 * an object of one's own is better. But its results are stored for longer.
 */
static struct item *find_work(const struct sweep *sweep)
{
	struct item *earliest = sweep->first_item;
	while (earliest && !has_work(earliest))
		earliest = earliest->next;
	if (sweep->stored > MAX_STORED_IN_ALL)
		return earliest == sweep->first_item && !head(sweep) ? earliest : NULL;
	if (sweep->stored <= MAX_STORED_FOR_OWN_OBJECT)
		for (struct item *item = earliest; item; item = item->next)
			if (has_work(item) && !item->threads)
				return item;
	return earliest;
}

static void *run_thread(void *context);

static bool is_worth_threads(const struct sweep *sweep)
{
	return sweep->max_threads > 1 && sweep->weight >= WEIGHT_WORTH_THREADS;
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

static void run_opening(struct sweep *sweep, struct item *item)
{
	item->state = OPENING;
	pthread_mutex_unlock(&sweep->lock);
	uint64_t weight = open_item(sweep, item);
	pthread_mutex_lock(&sweep->lock);
	sweep->weight += weight;
	item->state = OPEN;
}

static void run_batch(struct worker *worker, struct item *item)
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
		deliver_done_batches(sweep);
	pthread_cond_broadcast(&sweep->changed);
}

/* Does one piece of work, or waits until there may be one. */
static void step(struct worker *worker)
{
	struct sweep *sweep = worker->sweep;
	struct item *item = find_work(sweep);
	if (!item) {
		sweep->idle_threads++;
		pthread_cond_wait(&sweep->changed, &sweep->lock);
		sweep->idle_threads--;
	} else if (item->state == UNOPENED) {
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

static void enqueue(struct sweep *sweep, struct item *item)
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
	struct item *item = wl_allocate(1, sizeof(*item));
	item->found = found;
	item->memory = wl_found_memory(found);
	enqueue(sweep, item);
	return !sweep->stopped;
}

static void on_problem(void *context, const char *path, const char *member, const char *message)
{
	struct item *item = wl_allocate(1, sizeof(*item));
	item->state = OPEN;
	set_problem(item, path, member, message);
	enqueue(context, item);
}

static unsigned processor_count(void)
{
	cpu_set_t allowed;
	if (sched_getaffinity(0, sizeof(allowed), &allowed) != 0)
		return CPU_SETSIZE; /* the machine has more than the set can hold */
	return (unsigned)CPU_COUNT(&allowed);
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

static void report_unmatched_globs(struct sweep *sweep)
{
	for (size_t i = 0; i < sweep->selection->globs.count; i++) {
		if (sweep->selection->matched[i])
			continue;
		struct wl_text message = { 0 };
		wl_put_unmatched(&message, sweep->selection, i);
		struct wl_problem problem = { .path = "--kernel",
					      .member = "",
					      .message = wl_text_string(&message) };
		wl_deliver_problem(&sweep->delivery, &problem);
		wl_text_free(&message);
	}
}

bool wl_sweep_part(const struct wl_arguments *arguments, struct wl_strings paths,
		   const struct wl_job *job, struct wl_selection *selection, bool is_last)
{
	struct sweep sweep = {
		.job = job,
		.selection = selection,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER,
		.thread_count = 1,
		.max_threads = arguments->jobs ? arguments->jobs : processor_count(),
	};
	sweep.workers = wl_allocate(sweep.max_threads, sizeof(*sweep.workers));
	sweep.workers[0].sweep = &sweep;
	wl_delivery_init(&sweep.delivery, job);

	const struct wl_visitor visitor = { .found = on_found,
					    .problem = on_problem,
					    .context = &sweep };
	for (size_t i = 0; i < paths.count && !sweep.stopped; i++)
		wl_walk_path(paths.items[i], &arguments->load, &visitor);
	finish_work(&sweep);

	if (!sweep.stopped && sweep.delivery.objects && is_last)
		report_unmatched_globs(&sweep);
	wl_hide_progress();
	wl_text_free(&sweep.spare);
	free(sweep.workers);
	return !sweep.stopped && !sweep.delivery.had_problem;
}

bool wl_sweep(const struct wl_arguments *arguments, struct wl_strings paths,
	      const struct wl_job *job)
{
	struct wl_selection selection;
	wl_selection_init(&selection, arguments->kernels);
	bool complete = wl_sweep_part(arguments, paths, job, &selection, true);
	wl_selection_free(&selection);
	return complete;
}
