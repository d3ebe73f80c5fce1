#ifndef WL_TESTS_FINDINGS_H
#define WL_TESTS_FINDINGS_H

#include "hazards/check.h"

/* The checker's next finding, in words. Null after the last. */
static inline const struct wl_finding *next_finding(struct wl_checker *checker)
{
	const struct wl_full_finding *full = wl_next_outline(checker);
	return full && wl_describe_last(checker) ? &full->finding : NULL;
}

#endif
