/* What `diff` keeps of each side, and what it makes of a kernel's two versions. */
#ifndef WL_LIB_DIFF_VERSIONS_H
#define WL_LIB_DIFF_VERSIONS_H

#include "lib/configuration.h"
#include "lib/report/json_writer.h"
#include "cli/options.h"
#include "sched/model/schedule.h"

enum wl_figure {
	WL_FIGURE_VGPRS,
	WL_FIGURE_SGPRS,
	WL_FIGURE_LDS,
	WL_FIGURE_SCRATCH,
	WL_FIGURE_SPILLS,
	WL_FIGURE_OCCUPANCY,
	WL_FIGURE_INSTRUCTIONS,
	WL_FIGURE_COUNT,
};

/* A loop, or the whole function at depth 0. */
struct wl_timed_scope {
	uint64_t address;
	uint64_t cycles, cycles_alone;
	uint32_t depth;
};

struct wl_kept_finding {
	const char *rule; /* lasts for ever */
	enum wl_severity severity;
	uint64_t address;
	char *message;
	char fingerprint[sizeof(((struct wl_finding *)NULL)->fingerprint)];
	bool matched; /* the other side has it too */
};

/* One function on one side. */
struct wl_version {
	char *name;
	const struct wl_processor *processor;
	size_t order; /* in the input */
	uint64_t figures[WL_FIGURE_COUNT];
	unsigned waves;		       /* that it was timed with */
	struct wl_timed_scope *scopes; /* the function, then its loops by address */
	size_t scope_count;	       /* 0 if it could not be timed */
	struct wl_kept_finding *findings;
	size_t finding_count;
};

struct wl_side {
	struct wl_version *versions;
	size_t count, capacity;
	bool is_unread; /* it had a problem, and gave no function */
};

struct wl_diff_settings {
	const struct wl_arguments *arguments;
	struct wl_check_options check;
	struct wl_sched_options model;
	struct wl_configuration configuration;
	double threshold; /* per cent */
	size_t fail_on;	  /* an enum wl_severity, or WL_FAIL_NEVER */
};

/* False if something could not be read; that goes to standard error and to `problems`. */
bool wl_read_sides(struct wl_side *before, struct wl_side *after, struct wl_diff_settings *settings,
		   struct wl_json *problems);
void wl_free_side(struct wl_side *side);

struct wl_cycle_change {
	const struct wl_timed_scope *before, *after;
	double percent; /* in the SIMD's time for one wave's work: the cycles over the waves */
	double percent_alone;
	bool fails;
};

/* A kernel that differs. It was added if it has no `before`, and removed if it has no `after`. */
struct wl_change {
	const struct wl_version *before, *after;
	bool same_loops; /* else no loop can be told to be the same, and none is compared */
	struct wl_cycle_change *cycles;
	size_t cycle_count;
	bool fails;
};

struct wl_diff_totals {
	uint64_t unchanged, changed, added, removed, failing;
};

void wl_put_change(struct wl_text *text, const struct wl_change *change);
void wl_put_diff_totals(struct wl_text *text, const struct wl_diff_totals *totals);
void wl_json_change(struct wl_json *json, const struct wl_change *change);
void wl_json_diff_totals(struct wl_json *json, const struct wl_diff_totals *totals);

#endif
