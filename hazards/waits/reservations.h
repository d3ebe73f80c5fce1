/* What each instruction reserves, and which reservations it must not disturb. */
#ifndef WL_HAZARDS_WAITS_RESERVATIONS_H
#define WL_HAZARDS_WAITS_RESERVATIONS_H

#include "analyzer/flow/code.h"
#include "hazards/rule.h"
#include "hazards/waits/inflight.h"

/* Where one pair of instructions breaks several as gravely, the first is named. */
enum wl_wait_rule {
	WL_WAIT_RAW,
	WL_WAIT_WAW,
	WL_WAIT_WAR_EXPORT,
	WL_WAIT_COUNTER_FULL,
	WL_WAIT_OTHER_LANES,
	WL_WAIT_FLAT_LDS,
	WL_WAIT_INDEXED,
	WL_WAIT_RETURN,
	WL_EXPERT_VA_VDST,
	WL_EXPERT_LOAD_OVERWRITE,
	WL_EXPERT_VM_VSRC,
	WL_WAIT_XCNT,
	WL_XCNT_FLAT,
	WL_XCNT_ATOMIC,
	WL_WAIT_RULE_COUNT,
	WL_NO_CONFLICT = WL_WAIT_RULE_COUNT,
};

struct wl_wait_row {
	struct wl_rule rule;
	const char *message; /* see wl_hazard */
};

extern const struct wl_wait_row wl_wait_rows[WL_WAIT_RULE_COUNT];
extern const struct wl_rule_table wl_wait_table;

/* Instructions of these classes can add reservations. */
#define WL_MAY_RESERVE                                                                             \
	(WL_VMEM | WL_DS | WL_SMEM | WL_TENSOR | WL_EXPORT | WL_LDSDIR | WL_SENDS_MESSAGE |        \
	 WL_EXPERT)

/* Whether memory instructions may be replayed after a page fault, and xcnt has to be minded. */
bool wl_tracks_xcnt(const struct wl_code *code);

/* Completes what the hardware waits for by itself before it runs `inst`. */
void wl_apply_implicit_waits(struct wl_inflight *inflight, const struct wl_code *code,
			     const struct wl_inst *inst);

/* Reserves the results. `queues` is what wl_queues_of() gives for the instruction. */
void wl_issue(struct wl_inflight *inflight, const struct wl_inst *inst, uint32_t index,
	      unsigned queues);
/* Then reserves what only exports, GDS, replay and expert mode leave unguarded. */
void wl_reserve_sources(struct wl_inflight *inflight, const struct wl_inst *inst, uint32_t index,
			unsigned queues);

/* The rule that `inst` breaks while `reservation` holds, and in `shared` the registers at stake. */
enum wl_wait_rule wl_conflict(const struct wl_code *code, const struct wl_inst *inst,
			      const struct wl_reservation *reservation, struct wl_operand *shared);

#endif
