/* A function's cycles, by the lines that its author wrote. */
#ifndef WL_LIB_REPORT_SCHED_LINES_H
#define WL_LIB_REPORT_SCHED_LINES_H

#include "analyzer/load/source.h"
#include "sched/trace/measured.h"

/*
 * The line that the instruction was compiled from, also in assembly that has `.loc`; or else its
 * line in the assembly. What was inlined from a library belongs to its call. False if unknown.
 */
bool wl_author_line(const struct wl_code *code, uint32_t inst, struct wl_source_line *line);

/* Each instruction counts once, as in the function's own figure, which the lines add up to. */
struct wl_line_cycles {
	const char *file; /* null for the instructions that have no line */
	uint32_t line;
	uint32_t depth; /* of its deepest loop */
	uint64_t cycles, stall, contention;
	uint64_t off_path_cycles; /* beyond those */
	uint64_t weight;	  /* all of its cycles, by wl_loop_weight() */
	uint32_t instructions;
	uint32_t worst;	 /* the instruction with the longest stall, or WL_NONE */
	double measured; /* the sum of its instructions' means */
};

struct wl_timed_lines {
	struct wl_line_cycles *items; /* the heaviest first */
	size_t count;
};

/* `measured` may be null. Must run under wl_arena_run(). */
struct wl_timed_lines wl_cycles_by_line(struct wl_arena *arena, const struct wl_schedule *schedule,
					const struct wl_measured *measured);

#endif
