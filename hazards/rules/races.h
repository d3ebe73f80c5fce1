/* The rule for a barrier that is missing. */
#ifndef WL_HAZARDS_RULES_RACES_H
#define WL_HAZARDS_RULES_RACES_H

#include "hazards/rule.h"

extern const struct wl_rule wl_race_rules[1];
extern const struct wl_rule_table wl_race_table;

#endif
