/* Rules that one instruction breaks by itself, or together with its direct neighbours. */
#ifndef WL_HAZARDS_ERRATA_ERRATA_H
#define WL_HAZARDS_ERRATA_ERRATA_H

#include "analyzer/flow/walk.h"
#include "hazards/analysis.h"

/* An instruction that matches a row. */
struct wl_site {
	struct wl_analysis *analysis;
	const struct wl_code *code;
	const struct wl_erratum_row *row;
	const struct wl_block *block;
	const struct wl_inst *inst;
	struct wl_path_walk *forward_walk; /* for a rule that asks what becomes of a result */
};

struct wl_erratum_row {
	struct wl_rule rule;
	struct wl_pattern pattern;
	bool (*can_occur)(const struct wl_analysis *analysis);
	/* Calls wl_flag() for what is wrong. Without it, every match is wrong. */
	void (*check)(const struct wl_site *site);
	struct wl_row_guard guard;
	const char *message, *help; /* see wl_hazard */
};

extern const struct wl_rule_table wl_operand_errata, wl_clause_errata, wl_neighbour_errata,
	wl_processor_errata;

/* Reports the site's row at `inst`. If that is another instruction, the site's is the cause. */
struct wl_hazard *wl_flag(const struct wl_site *site, const struct wl_inst *inst);

/* The instruction that `inst` runs into, or null after a jump or at the end. */
const struct wl_inst *wl_next_inst(const struct wl_code *code, const struct wl_inst *inst);
/* The one so many before the site's, or null if control can come between them from elsewhere. */
const struct wl_inst *wl_earlier_inst(const struct wl_site *site, unsigned back);

struct wl_errata_plan {
	const struct wl_erratum_row *rows[WL_LANE_WIDTH];
	unsigned row_count;
};

void wl_plan_errata(struct wl_errata_plan *plan, const struct wl_processor *processor,
		    const struct wl_check_options *options, struct wl_kinds *kinds);
void wl_run_errata_rows(struct wl_analysis *analysis, const struct wl_errata_plan *plan);

#endif
