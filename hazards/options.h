/* What a checker is to look for. */
#ifndef WL_HAZARDS_OPTIONS_H
#define WL_HAZARDS_OPTIONS_H

#include "hazards/rule.h"

struct wl_analysis;

/* What the checker asks of a model of time, which lies above it. */
struct wl_risk_model {
	/* Whether what lies between must take as long as those wait states, on every path. */
	bool (*covers)(struct wl_analysis *analysis, uint32_t cause, uint32_t use,
		       unsigned wait_states);
	/* Gives the hazards that were found their timing and risk, and may lower their severity. */
	void (*weigh)(struct wl_analysis *analysis);
};

struct wl_check_options {
	enum wl_severity severity;   /* the lowest that is reported */
	const char *const *disabled; /* names of rules or groups; unknown ones are ignored */
	size_t disabled_count;
	const struct wl_risk_model *risk; /* null to go by counts alone */
	/* Runs after the engines. May be null. */
	void (*more_rules)(struct wl_analysis *analysis);
	/*
	 * Where one wait is missing, several uses come too early. They make one finding, whose wait
	 * guards them all; or with this, one each, with the loosest wait for that use.
	 */
	bool wait_for_each_use;
	bool unfiltered; /* search back from every instruction, to test the filter against */
};

#endif
