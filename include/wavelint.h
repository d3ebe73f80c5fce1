/*
 * libwavelint: finds missing waits and wait states in AMD GPU code, adds them, and shows where the
 * cycles go.
 *
 * It prints nothing, never exits and keeps no state between calls. It starts threads and an
 * assembler only where the options allow. Any number of threads may call it at once, and may share
 * options and reports that none of them changes or frees.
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

/* How a finding can go wrong, mildest first. Its severity follows from it. */
enum wl_risk {
	WL_RISK_COVERED = 1, /* a note: it cannot */
	WL_RISK_UNLIKELY,    /* a warning: only on hardware far slower than any that was measured */
	WL_RISK_UNPROVED,    /* a warning: the object does not settle it */
	WL_RISK_RACY,	     /* an error: usually in time, but nothing bounds it */
	WL_RISK_EXPOSED,     /* an error: too early even at the best latency */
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
	const char *fix;  /* instructions to insert, with newlines between them; or null */
	const char *help; /* the guard in words */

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
	enum wl_risk risk;
	uint32_t uses; /* the early uses that it stands for, and that its guard cures; from 1 */
	/* The function that the instruction lies in, if `function` only calls it; else null. */
	const char *callee;
	uint64_t callee_address;
	char pattern[17]; /* is shared by the findings that look like one mistake */
};

/* Something that was not checked. Later versions may add fields at the end. */
struct wl_lint_problem {
	const char *path;
	const char *member;   /* as in a finding */
	const char *function; /* null unless the problem is with one function */
	const char *message;
	const char *target; /* null where it is not known */
};

/* What was checked and found. Later versions may add fields at the end. */
struct wl_lint_summary {
	uint64_t objects, functions, instructions;
	uint64_t errors, warnings, notes;
	uint64_t problems;
	uint64_t waived, baselined; /* findings that were left out */
	uint64_t stale;		    /* findings in the baseline that did not occur */
	/* LDS accesses with a race neither reported nor ruled out, and searches cut short. */
	uint64_t undecided;
	uint64_t unreached_bytes; /* that no entry reaches, and that are neither code nor padding */
	uint64_t guarded;	  /* wl_lint_fix(): instructions that got a guard */
	uint64_t unfixed;	  /* wl_lint_fix(): findings that are still there */
	uint64_t other_targets;	  /* code objects that "only-target" passed over */
};

/* The values are the exit statuses of the program. */
enum wl_lint_verdict {
	WL_LINT_PASSED,
	WL_LINT_FAILED,	    /* there are findings at the given severity or above */
	WL_LINT_INCOMPLETE, /* something was not checked; there may be findings too */
};

/* A file, a directory or a buffer. */
struct wl_lint_input {
	const char *name; /* the path, with "-" for standard input; or what to call the buffer */
	const void *data; /* null for a path */
	size_t size;
};

/* What a sink is given. Later versions may add more, which a sink passes over. */
enum wl_lint_stream {
	WL_LINT_OUTPUT,	  /* the next bytes of the report, or of the fixed file */
	WL_LINT_MESSAGE,  /* one problem in words, with a NUL after it */
	WL_LINT_PROGRESS, /* a line, with a NUL after it, to replace the last; empty at the end */
	WL_LINT_BASELINE, /* the next bytes of the baseline that "record-baseline" asks for */
	WL_LINT_UNFIXED,  /* the findings that wl_lint_fix() left, as text, each with the reason */
	WL_LINT_PASSED_OVER, /* as a message: what looks like GPU code, and has none to check */
	WL_LINT_NOTE,	     /* as a message: anything else of note, such as what guards cost */
	WL_LINT_PATH,	     /* a file that wl_lint_find() has found, with a NUL after it */
};

/*
 * Takes what a call writes, while it runs. Calls come one at a time and in the order of the input,
 * with "jobs" on any thread. Returning false ends the work early, as incomplete.
 */
typedef bool wl_lint_sink(void *context, enum wl_lint_stream stream, const char *data, size_t size);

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
/*
 * Sets an option by the name that the program has for it, without the dashes: "format", "kernel",
 * "baseline" and so on. docs/library.md lists them. A flag takes null, "true" or "false".
 */
WL_API bool wl_lint_set(struct wl_lint_options *options, const char *name, const char *value);
/* The lowest severity to report. */
WL_API bool wl_lint_set_severity(struct wl_lint_options *options, enum wl_severity severity);
/* Checks the code as if it were for `target`, such as "gfx950" or "gfx90a:xnack+". */
WL_API bool wl_lint_set_target(struct wl_lint_options *options, const char *target);
/* Turns off a rule or a group of rules. */
WL_API bool wl_lint_disable(struct wl_lint_options *options, const char *name);
WL_API const char *wl_lint_options_error(const struct wl_lint_options *options);

/*
 * The commands. An input is a code object or anything that holds some: a bundle, a host library, an
 * archive and so on. `options` and `sink` may be null. The report keeps no pointer to the
 * arguments. It is null only if there is no memory, and then what the sink was given is not to be
 * used.
 *
 * With a sink, findings and problems go there, and the report holds only their counts. Without one,
 * it holds the problems, and the findings of wl_lint_check().
 */
WL_API struct wl_lint_report *wl_lint_check(const struct wl_lint_input *inputs, size_t count,
					    const struct wl_lint_options *options,
					    wl_lint_sink *sink, void *context);
/* Where the cycles go, with advice. */
WL_API struct wl_lint_report *wl_lint_sched(const struct wl_lint_input *inputs, size_t count,
					    const struct wl_lint_options *options,
					    wl_lint_sink *sink, void *context);
/* The builds of each kernel, fastest first. */
WL_API struct wl_lint_report *wl_lint_rank(const struct wl_lint_input *inputs, size_t count,
					   const struct wl_lint_options *options,
					   wl_lint_sink *sink, void *context);
/* What changed between two builds. It fails for new findings and for slower kernels. */
WL_API struct wl_lint_report *wl_lint_diff(const struct wl_lint_input *before,
					   const struct wl_lint_input *after,
					   const struct wl_lint_options *options,
					   wl_lint_sink *sink, void *context);
/* Writes the input with its missing guards added. It fails if findings are left. */
WL_API struct wl_lint_report *wl_lint_fix(const struct wl_lint_input *input,
					  const struct wl_lint_options *options, wl_lint_sink *sink,
					  void *context);
/* Tells the sink the files below `directory` that hold GPU code, to give to wl_lint_fix(). */
WL_API struct wl_lint_report *wl_lint_find(const char *directory,
					   const struct wl_lint_options *options,
					   wl_lint_sink *sink, void *context);
/* wl_lint_check() of one buffer, without a sink. `name` may be null. */
WL_API struct wl_lint_report *wl_lint_buffer(const void *data, size_t size, const char *name,
					     const struct wl_lint_options *options);
WL_API void wl_lint_report_free(struct wl_lint_report *report);

/*
 * What these return lives as long as the report. A null report reads as one that holds a single
 * problem, "out of memory", so that it cannot pass for a clean one.
 */
WL_API enum wl_lint_verdict wl_lint_get_verdict(const struct wl_lint_report *report,
						enum wl_severity fail_on);
/* The verdict at the options' "fail-on". */
WL_API enum wl_lint_verdict wl_lint_get_status(const struct wl_lint_report *report);
/* Why the call could not be carried out, such as a baseline that cannot be read; else null. */
WL_API const char *wl_lint_get_error(const struct wl_lint_report *report);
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
