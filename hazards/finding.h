/* A finding, with the facts behind its words by which findings are compared and grouped. */
#ifndef WL_HAZARDS_FINDING_H
#define WL_HAZARDS_FINDING_H

#include "analyzer/isa/counters.h"
#include "hazards/former_names.h"
#include "include/wavelint.h"

/* How much guard is missing. */
struct wl_need {
	struct wl_waits waits;
	uint8_t shortfall; /* wait states or VALU slots */
};

/*
 * It starts as an outline, which is cheap. Its words are `target`, the strings from `instruction`
 * to `between`, the callee, the source lines, `in_llvm22` and the fingerprints.
 */
struct wl_full_finding {
	struct wl_finding finding;
	const struct wl_processor *processor;
	struct wl_need need;
	bool has_cause;
	/* The operation of the cause, or of an instruction that is wrong by itself. Static. */
	const char *cause_operation;
	uint64_t classes; /* of the instruction */
	uint64_t pattern; /* lib sets it */
	uint64_t fingerprint;
	/* Under each of wl_former_names(), then zeros. */
	uint64_t former_fingerprints[WL_MOST_FORMER_NAMES];
};

static inline bool wl_has_words(const struct wl_full_finding *full)
{
	return full->finding.message;
}

#endif
