/* What a caller has asked for. The table in options.c has a row for each option. */
#ifndef WL_LIB_OPTIONS_H
#define WL_LIB_OPTIONS_H

#include "analyzer/base/arena.h"
#include "analyzer/base/text.h"
#include "analyzer/load/input.h"
#include "hazards/check.h"
#include "lib/configuration.h"
#include "sched/model/schedule.h"

enum {
	WL_FAIL_NEVER = WL_ERROR + 1
};

struct wl_lint_options {
	struct wl_load_options load;
	struct wl_strings kernels; /* globs for wl_symbol_matches(); none selects all */
	WL_LIST(struct wl_target) only_targets; /* none selects all */
	unsigned jobs;				/* 0 for one thread on each processor */

	enum wl_severity severity;
	struct wl_strings disabled;
	unsigned fail_on; /* an enum wl_severity, or WL_FAIL_NEVER */
	bool advice;
	bool no_waivers;
	struct wl_configuration configuration;
	const char *baseline; /* a path, or null */
	bool record_baseline;

	struct wl_sched_options model;
	double threshold;  /* per cent */
	const char *trace; /* a path, or null */
	bool by_line;

	const char *format; /* null for the command's first */
	bool colour, all, annotate;
	bool patch, in_place;
	const struct wl_extractor *extractor; /* of wl_list(), or null */

	struct wl_target target; /* that `load` points to */
	struct wl_arena arena;	 /* of the strings and their lists */
	struct wl_error error;
};

extern const struct wl_lint_options wl_default_options;

/* For the checker, without advice. A run never fails for a finding that it does not show. */
struct wl_check_options wl_check_options_of(const struct wl_lint_options *options);

/* `value` is that of the option `name`. Decimal, or hexadecimal after "0x". */
bool wl_parse_number(const char *name, const char *value, uint64_t least, uint64_t most,
		     uint64_t *number, struct wl_error *error);
/* Gives an index into `choices`, which ends with a null. */
bool wl_parse_choice(const char *name, const char *value, const char *const *choices, size_t *index,
		     struct wl_error *error);
/* "a, b or c", with `first_note` after the first. */
void wl_put_choices(struct wl_text *text, const char *const *choices, const char *first_note);

#endif
