/* Takes the operations in flight through one block, and reports what comes too early for them. */
#ifndef WL_HAZARDS_WAITS_CONFLICTS_H
#define WL_HAZARDS_WAITS_CONFLICTS_H

#include "analyzer/flow/walk.h"
#include "hazards/analysis.h"
#include "hazards/waits/inflight.h"

/* The last finding, while its wait could still be made to guard later uses too. */
struct wl_open_finding {
	size_t hazard;
	unsigned counters; /* WL_DRAIN bits: not waited for since */
	uint32_t time;
	uint32_t issued[WL_NO_QUEUE + 1];
};

struct wl_scanner {
	struct wl_inflight inflight;
	struct wl_open_finding open;
	bool reporting; /* otherwise missing waits are only assumed */
	/* If set, conflicts are neither reported nor assumed away: their reservations go here. */
	struct wl_suspects *gathered;
	const struct wl_suspects *followed; /* if set, no other reservation can give a finding */
	/* These are set, and never cleared. */
	bool saw_conflict;
	bool hangs_on_path; /* a branch or label lies between the two sides of one */

	/* Private. */
	struct wl_analysis *analysis;
	const struct wl_code *code;
	const struct wl_kind *const *kinds;
	uint32_t active_rules;
	unsigned tracked_queues;
	/* Classes that can conflict with results, or with sources, without a shared register. */
	uint64_t always_examined[WL_RESERVATION_SETS];
	uint64_t may_wait;	   /* classes that can complete operations */
	uint64_t reserves_sources; /* classes that read their sources late */
	struct wl_registers named; /* by the instruction that is being examined */
	unsigned stale_sets;	   /* bits: it has met a reservation there that may be dropped */
	uint32_t block, block_start;
	struct wl_path_walk walk;
};

void wl_scanner_init(struct wl_scanner *scanner, struct wl_analysis *analysis);
void wl_scan_block(struct wl_scanner *scanner, uint32_t index);

#endif
