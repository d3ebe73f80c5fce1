/* All hazard rules, in the order in which they are documented. sched lists the performance rules.
 */
#ifndef WL_HAZARDS_RULE_LIST_H
#define WL_HAZARDS_RULE_LIST_H

#include "hazards/rule.h"

size_t wl_rule_count(void);
const struct wl_rule *wl_rule_at(size_t index);

#endif
