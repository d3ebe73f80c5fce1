/* How one instruction passes on values that mean nothing, and where they do harm. */
#ifndef WL_HAZARDS_SETUP_PROPAGATION_H
#define WL_HAZARDS_SETUP_PROPAGATION_H

#include "hazards/setup/context.h"

struct wl_taint {
	uint32_t place;	 /* a register, a lane of one, or a word of scratch memory */
	uint32_t bits;	 /* that mean nothing */
	uint32_t origin; /* its place in wl_setup.origins */
	/* Only moved so far. Compilers move undefined values about, but seldom compute with them.
	 */
	bool is_copy;
	bool is_on_every_path;
};

enum {
	WL_MOST_TAINTS = 128 /* further ones are dropped, which can only hide a finding */
};

struct wl_taints {
	struct wl_registers registers; /* of the places, and maybe more */
	unsigned lowest, end;	       /* of those, which is quicker to test */
	bool may_have_scratch;
	unsigned count;
	struct wl_taint items[WL_MOST_TAINTS];
};

enum wl_sink_kind {
	WL_NO_SINK,
	WL_REACHES_ADDRESS,
	WL_REACHES_STORE,
	WL_REACHES_BRANCH,
	WL_REACHES_EXEC,
};

struct wl_sink {
	enum wl_sink_kind kind;
	struct wl_taint taint;
};

void wl_clear_taints(struct wl_taints *taints);
/* Null if the place has none. */
struct wl_taint *wl_taint_at(struct wl_taints *taints, uint32_t place);
/* Replaces any that the place has. */
void wl_add_taint(struct wl_taints *taints, struct wl_taint taint);
/* Of those registers, and of their lanes. */
void wl_remove_taints(struct wl_taints *taints, unsigned reg, unsigned count);

/* Runs one instruction. What reaches a sink is passed on no further. */
struct wl_sink wl_propagate(struct wl_setup *setup, struct wl_taints *taints, uint32_t index);

#endif
