/* The rules of the group `barriers` about barriers that do not match. */
#ifndef WL_HAZARDS_RULES_BARRIER_COUNTS_H
#define WL_HAZARDS_RULES_BARRIER_COUNTS_H

#include "hazards/rule.h"

enum wl_barrier_count_rule {
	WL_BARRIER_COUNT,
	WL_SPLIT_BARRIER,
	WL_CLUSTER_BARRIER,
	WL_BARRIER_COUNT_RULE_COUNT
};

extern const struct wl_rule wl_barrier_count_rules[WL_BARRIER_COUNT_RULE_COUNT];
extern const struct wl_rule_table wl_barrier_count_table;

#endif
