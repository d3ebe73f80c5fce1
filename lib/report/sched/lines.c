#include "lib/report/sched/lines.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "analyzer/load/debug.h"
#include "analyzer/load/slices.h"

enum {
	MOST_INLINED_CALLS = 32
};

static bool is_in_library(const char *file)
{
	static const char *const places[] = { "site-packages/", "dist-packages/", "lib/clang/",
					      "include/hip/",	"include/c++/",	  "device-libs/" };
	if (wl_has_prefix(file, "/opt/rocm") || wl_has_prefix(file, "/usr/include/"))
		return true;
	for (const char *slash = file; (slash = strchr(slash, '/')); slash++)
		for (size_t i = 0; i < WL_COUNT_OF(places); i++)
			if (slash[1] == places[i][0] && wl_has_prefix(slash + 1, places[i]))
				return true;
	return false;
}

bool wl_author_line(const struct wl_code *code, uint32_t inst, struct wl_source_line *line)
{
	const struct wl_section *section = code->function->section;
	uint64_t address = wl_address(code, &code->insts[inst]);
	struct wl_source_line calls[MOST_INLINED_CALLS];
	size_t count =
		wl_debug_lines(code->object->state, (struct wl_position){ section->index, address },
			       calls, MOST_INLINED_CALLS);
	if (!count)
		return code->object->assembly &&
		       wl_source_lines(code->object, section, address, line, 1);
	size_t own = 0;
	while (own < count && (!calls[own].line || is_in_library(calls[own].file)))
		own++;
	*line = calls[own < count ? own : count - 1];
	return line->line;
}

/* For each scope: whether the function's timed path goes through it. */
static const bool *find_timed_scopes(struct wl_arena *arena, const struct wl_schedule *schedule)
{
	uint32_t count = schedule->loops.count;
	bool *timed = WL_ZEROED(arena, bool, count + 1);
	uint32_t *stack = WL_NEW(arena, uint32_t, count + 1);
	uint32_t *top = stack;
	for (*top++ = count; top != stack;) {
		uint32_t scope = *--top;
		timed[scope] = true;
		WL_FOR_LEGS(leg, schedule->scopes[scope].route)
			if (leg->loop != WL_NONE)
				*top++ = leg->loop;
	}
	return timed;
}

static struct wl_line_cycles line_of(const struct wl_schedule *schedule, uint32_t inst,
				     bool is_timed)
{
	const struct wl_step *step = &schedule->steps[inst];
	struct wl_source_line source;
	bool is_known = wl_author_line(schedule->code, inst, &source);
	struct wl_line_cycles line = {
		.file = is_known ? source.file : NULL,
		.line = is_known ? source.line : 0,
		.depth = wl_loop_depth(schedule, step->loop),
		.weight = wl_step_cycles(step) * wl_loop_weight(schedule, step->loop),
		.instructions = 1,
		.worst = step->stall ? inst : WL_NONE,
	};
	if (!is_timed) {
		line.off_path_cycles = wl_step_cycles(step);
		return line;
	}
	bool is_header = step->loop != WL_NONE && schedule->scopes[step->loop].first == inst;
	uint32_t on_entry = is_header ? schedule->scopes[step->loop].entry_stall : 0;
	line.cycles = wl_step_cycles(step) + on_entry;
	line.stall = (uint64_t)step->stall + on_entry;
	line.contention = step->contention;
	return line;
}

static void merge(struct wl_line_cycles *into, const struct wl_line_cycles *other,
		  const struct wl_step *steps)
{
	into->depth = MAX(into->depth, other->depth);
	into->cycles += other->cycles;
	into->stall += other->stall;
	into->contention += other->contention;
	into->off_path_cycles += other->off_path_cycles;
	into->weight += other->weight;
	into->instructions += other->instructions;
	into->measured += other->measured;
	if (into->worst == WL_NONE ||
	    (other->worst != WL_NONE && steps[other->worst].stall > steps[into->worst].stall))
		into->worst = other->worst;
}

static int compare_places(const struct wl_line_cycles *a, const struct wl_line_cycles *b)
{
	int order = a->file == b->file ? 0 : strcmp(a->file ? a->file : "", b->file ? b->file : "");
	return order ? order : (a->line > b->line) - (a->line < b->line);
}

static int by_place(const void *left, const void *right)
{
	const struct wl_line_cycles *a = left;
	const struct wl_line_cycles *b = right;
	int order = compare_places(a, b);
	return order ? order : (a->worst > b->worst) - (a->worst < b->worst);
}

static int by_weight(const void *left, const void *right)
{
	const struct wl_line_cycles *a = left;
	const struct wl_line_cycles *b = right;
	return a->weight != b->weight ? (a->weight < b->weight) - (a->weight > b->weight)
				      : compare_places(a, b);
}

/* `lines` has room for one more. */
static void add_or_merge(struct wl_timed_lines *lines, struct wl_line_cycles line,
			 const struct wl_step *steps)
{
	if (lines->count && compare_places(&lines->items[lines->count - 1], &line) == 0)
		merge(&lines->items[lines->count - 1], &line, steps);
	else
		lines->items[lines->count++] = line;
}

struct wl_timed_lines wl_cycles_by_line(struct wl_arena *arena, const struct wl_schedule *schedule,
					const struct wl_measured *measured)
{
	uint32_t count = schedule->code->inst_count;
	const bool *timed = find_timed_scopes(arena, schedule);
	struct wl_timed_lines runs = { WL_NEW(arena, struct wl_line_cycles, count), 0 };
	for (uint32_t inst = 0; inst < count; inst++) {
		const struct wl_step *step = &schedule->steps[inst];
		struct wl_line_cycles line =
			line_of(schedule, inst,
				!step->aside && timed[MIN(step->loop, schedule->loops.count)]);
		if (measured && measured->rows[inst])
			line.measured = wl_mean_cycles(measured->rows[inst]);
		add_or_merge(&runs, line, schedule->steps);
	}
	qsort(runs.items, runs.count, sizeof(*runs.items), by_place);
	struct wl_timed_lines lines = { runs.items, 0 };
	for (size_t i = 0; i < runs.count; i++)
		add_or_merge(&lines, runs.items[i], schedule->steps);
	qsort(lines.items, lines.count, sizeof(*lines.items), by_weight);
	return lines;
}
