/* How sure a race is, given what is known of the addresses. */
#ifndef WL_HAZARDS_LDS_SEVERITY_H
#define WL_HAZARDS_LDS_SEVERITY_H

#include "analyzer/flow/uses.h"
#include "hazards/lds/search.h"
#include "include/wavelint.h"

/* What the function as a whole suggests. */
struct wl_evidence {
	const struct wl_timeline *timeline;
	struct wl_footprints *footprints;
	struct wl_uses uses, uses_by_trip; /* each has a budget of its own */
	bool has_several_buffers;	   /* transfers go to more than one place */
	bool has_lds_barriers;		   /* which order accesses in ways that are not followed */
	uint32_t first_wait[WL_ROUTE_COUNT]; /* instruction, or WL_NONE */
};

/* The timeline must have addresses. */
struct wl_evidence wl_gather_evidence(const struct wl_timeline *timeline,
				      const struct wl_syncs *syncs,
				      struct wl_footprints *footprints);

/* Whether wl_mute_notes() would change anything. */
bool wl_has_notes_to_mute(const struct wl_evidence *evidence);
/* Empties the reaches that could give nothing but notes, so that searches pass them by. */
void wl_mute_notes(const struct wl_evidence *evidence);

struct wl_lds_verdict {
	struct wl_overlap overlap; /* no race if it is WL_DISJOINT */
	enum wl_severity severity;
	const char *doubt; /* why it is not an error, or null */
	bool is_undecided; /* too doubtful to report, yet not shown to be harmless */
};

/* A race that could only be below `lowest` may be given as none. */
struct wl_lds_verdict wl_weigh(struct wl_evidence *evidence, const struct wl_encounter *encounter,
			       enum wl_severity lowest);

#endif
