#include "lib/baseline.h"

#include <search.h>

#include "lib/names.h"

/* The arguments of what runs under an arena. */
struct call {
	struct wl_baseline *baseline;
	struct wl_function_history *function;
	struct wl_known known;
	struct wl_match *matches;
	size_t count;
};

static int compare_functions(const void *left, const void *right)
{
	const struct wl_function_history *a = left;
	const struct wl_function_history *b = right;
	int order = strcmp(a->function, b->function);
	return order ? order : strcmp(a->processor, b->processor);
}

static bool run(struct wl_arena *arena, bool (*work)(void *, struct wl_error *), struct call *call)
{
	struct wl_error error;
	call->baseline->failed |= !wl_arena_run(arena, work, call, &error);
	return !call->baseline->failed;
}

static const char *printable_name(struct wl_baseline *baseline, const struct wl_full_finding *full)
{
	baseline->name.size = 0;
	wl_put_printable(&baseline->name, full->finding.function, "\\x0a");
	const char *name = wl_text_string(&baseline->name);
	baseline->failed |= baseline->name.failed;
	return name;
}

static struct wl_function_history *find(const struct wl_baseline *baseline,
					const struct wl_function_history *wanted)
{
	struct wl_function_history **found = tfind(wanted, &baseline->functions, compare_functions);
	return found ? *found : NULL;
}

static bool add_known(void *context, struct wl_error *error)
{
	const struct call *call = context;
	struct wl_arena *arena = &call->baseline->arena;
	struct wl_function_history *function = find(call->baseline, call->function);
	if (!function) {
		function = WL_ZEROED(arena, struct wl_function_history, 1);
		function->function = wl_arena_printf(arena, "%s", call->function->function);
		function->processor = wl_arena_printf(arena, "%s", call->function->processor);
		if (!tsearch(function, &call->baseline->functions, compare_functions))
			return wl_fail(error, "out of memory");
	}
	wl_remember(&function->history, arena, call->known);
	return true;
}

void wl_baseline_add_known(struct wl_baseline *baseline, const char *function,
			   const char *processor, struct wl_known known)
{
	struct wl_function_history wanted = { .function = function, .processor = processor };
	run(&baseline->arena, add_known,
	    &(struct call){ .baseline = baseline, .function = &wanted, .known = known });
}

void wl_baseline_add(struct wl_baseline *baseline, const struct wl_full_finding *full)
{
	wl_baseline_add_known(baseline, printable_name(baseline, full), full->processor->name,
			      wl_known_of(full));
}

static bool sort_history(void *context, struct wl_error *error)
{
	(void)error;
	const struct call *call = context;
	wl_sort_history(&call->function->history, &call->baseline->arena);
	return true;
}

static bool sort(struct wl_baseline *baseline, struct wl_function_history *function)
{
	return run(&baseline->arena, sort_history,
		   &(struct call){ .baseline = baseline, .function = function });
}

/* Sorted. Null if there is none, or no memory. */
static struct wl_function_history *history_of(struct wl_baseline *baseline,
					      const struct wl_full_finding *full)
{
	struct wl_function_history wanted = { .function = printable_name(baseline, full),
					      .processor = full->processor->name };
	struct wl_function_history *function = find(baseline, &wanted);
	return function && sort(baseline, function) ? function : NULL;
}

static bool match(void *context, struct wl_error *error)
{
	(void)error;
	const struct call *call = context;
	wl_match_findings(&call->function->history, &call->baseline->scratch, call->matches,
			  call->count);
	return true;
}

void wl_baseline_match(struct wl_baseline *baseline, struct wl_match *matches, size_t count)
{
	/* Code that stands by itself within the function has findings under its own name. */
	for (size_t first = 0, end = 0; baseline->functions && first < count; first = end) {
		const char *name = matches[first].full->finding.function;
		while (end < count && matches[end].full->finding.function == name)
			end++;
		struct call call = { .baseline = baseline,
				     .function = history_of(baseline, matches[first].full),
				     .matches = matches + first,
				     .count = end - first };
		if (call.function)
			run(&baseline->scratch, match, &call);
		wl_arena_reset(&baseline->scratch);
	}
}

bool wl_baseline_is_gone(struct wl_baseline *baseline, const struct wl_full_finding *full)
{
	struct wl_function_history *function = history_of(baseline, full);
	return function && wl_take_unmatched(&function->history, full);
}

struct visitor {
	struct wl_baseline *baseline;
	void (*visit)(void *context, const struct wl_function_history *function);
	void *context;
};

static void visit_node(const void *node, VISIT visit, void *context)
{
	const struct visitor *visitor = context;
	struct wl_function_history *function = *(struct wl_function_history *const *)node;
	/* twalk() calls the visit between the two subtrees "postorder". */
	if ((visit == postorder || visit == leaf) && sort(visitor->baseline, function))
		visitor->visit(visitor->context, function);
}

void wl_baseline_visit(struct wl_baseline *baseline,
		       void (*visit)(void *context, const struct wl_function_history *function),
		       void *context)
{
	twalk_r(baseline->functions, visit_node, &(struct visitor){ baseline, visit, context });
}

static void add_stale(void *total, const struct wl_function_history *function)
{
	*(uint64_t *)total += wl_count_unmatched(&function->history);
}

uint64_t wl_baseline_count_stale(struct wl_baseline *baseline)
{
	uint64_t total = 0;
	wl_baseline_visit(baseline, add_stale, &total);
	return total;
}

void wl_baseline_free(struct wl_baseline *baseline, struct wl_text *report)
{
	report->failed |= baseline->failed;
	tdestroy(baseline->functions, wl_leave_to_arena);
	wl_arena_free(&baseline->arena);
	wl_arena_free(&baseline->scratch);
	wl_text_free(&baseline->name);
	*baseline = (struct wl_baseline){ 0 };
}
