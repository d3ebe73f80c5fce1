/*
 * libwavelint: finds missing waits and wait states in AMD GPU code.
 *
 * It prints nothing, starts no other program and keeps no state between calls. Any number of
 * threads may check at once, and may share options and reports that none of them changes or frees.
 */
#ifndef WAVELINT_H
#define WAVELINT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define WL_API __attribute__((visibility("default")))

enum wl_severity {
	WL_NOTE,
	WL_WARNING,
	WL_ERROR
};

struct wl_location {
	const char *file;
	const char *function; /* the inlined function that the line is in, or null */
	uint32_t line;
};

/* One missing guard. Only the library makes these, and later versions may add fields at the end. */
struct wl_finding {
	const char *rule;
	const char *group;
	enum wl_severity severity;
	const char *path;
	const char *member; /* the code object's place inside containers, or "" */
	const char *target;
	const char *function; /* the symbol as stored */
	uint64_t function_address;

	uint64_t address; /* of the instruction before which the guard belongs */
	const char *instruction;
	const char *label; /* what that instruction needs, in a few words */
	const char *message;
	const char *fix; /* instructions to insert, a newline between them; null if none cures it */
	const char *help; /* the cure in words */

	const char *cause_instruction; /* null where one instruction is wrong by itself */
	uint64_t cause_address;
	const char *cause_label;
	const char *between; /* what lies between cause and use, in words, or null */
	/* For a wait counter: the fewest instructions between issue and use. Otherwise -1. */
	int32_t distance;

	const struct wl_location *source; /* the line, then the calls that it was inlined at */
	size_t source_count;
	char fingerprint[17]; /* stays the same when the code moves or other functions change */
	struct wl_location
		cause_source; /* the line of the cause; `file` is null if none is known */
	bool in_llvm22;	      /* LLVM 22's passes would guard this very case */
};

/* Something that was not checked. Later versions may add fields at the end. */
struct wl_lint_problem {
	const char *path;
	const char *member;   /* as in a finding */
	const char *function; /* null unless the problem is with one function */
	const char *message;
};

/* What was checked and found. Later versions may add fields at the end. */
struct wl_lint_summary {
	uint64_t objects, functions, instructions;
	uint64_t errors, warnings, notes;
	uint64_t problems;
};

/* The values are the exit statuses of `wavelint check`. */
enum wl_lint_verdict {
	WL_LINT_PASSED,
	WL_LINT_FAILED,	    /* there are findings at the given severity or above */
	WL_LINT_INCOMPLETE, /* something was not checked; there may be findings too */
};

struct wl_lint_options;
struct wl_lint_report;

/* Such as "0.1.0". */
WL_API const char *wl_lint_version(void);

/* The defaults: all rules, all functions, warnings and errors. Null if there is no memory. */
WL_API struct wl_lint_options *wl_lint_options_new(void);
WL_API void wl_lint_options_free(struct wl_lint_options *options);

/*
 * The setters copy their argument. One that returns false has changed nothing, and
 * wl_lint_options_error() gives its reason.
 */
/* The lowest severity to report. */
WL_API bool wl_lint_set_severity(struct wl_lint_options *options, enum wl_severity severity);
/* Checks the code as if it were for `target`, such as "gfx950" or "gfx90a:xnack+". */
WL_API bool wl_lint_set_target(struct wl_lint_options *options, const char *target);
/* Turns off a rule or a group of rules. */
WL_API bool wl_lint_disable(struct wl_lint_options *options, const char *name);
WL_API const char *wl_lint_options_error(const struct wl_lint_options *options);

/*
 * Checks every code object in `data`: a bare one, a bundle, a host library, an archive and so on,
 * but not assembly text. `name` is the path in findings and problems. `name` and `options` may be
 * null. The report keeps no pointer to the arguments. It is null only if there is no memory.
 */
WL_API struct wl_lint_report *wl_lint_buffer(const void *data, size_t size, const char *name,
					     const struct wl_lint_options *options);
WL_API void wl_lint_report_free(struct wl_lint_report *report);

/*
 * What these return lives as long as the report. A null report reads as one that holds a single
 * problem, "out of memory", so that it cannot pass for a clean one.
 */
WL_API enum wl_lint_verdict wl_lint_get_verdict(const struct wl_lint_report *report,
						enum wl_severity fail_on);
WL_API const struct wl_lint_summary *wl_lint_get_summary(const struct wl_lint_report *report);
/* By object, function and address, from index 0. Null after the last. */
WL_API const struct wl_finding *wl_lint_get_finding(const struct wl_lint_report *report,
						    size_t index);
WL_API const struct wl_lint_problem *wl_lint_get_problem(const struct wl_lint_report *report,
							 size_t index);

#ifdef __cplusplus
}
#endif

#endif
