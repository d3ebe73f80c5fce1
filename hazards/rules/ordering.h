/* The rules of the group `ordering`. */
#ifndef WL_HAZARDS_RULES_ORDERING_H
#define WL_HAZARDS_RULES_ORDERING_H

#include "hazards/rule.h"

enum wl_ordering_rule {
	WL_FLAG_BEFORE_STORES,
	WL_BARRIER_BEFORE_STORES,
	WL_FLAG_WITHOUT_WRITE_BACK,
	WL_CACHED_FLAG_STORE,
	WL_CACHED_POLL,
	WL_STALE_READ,
	WL_ORDERING_RULE_COUNT,
};

extern const struct wl_rule wl_ordering_rules[WL_ORDERING_RULE_COUNT];
extern const struct wl_rule_table wl_ordering_table;

#endif
