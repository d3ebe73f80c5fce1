#include "hazards/ordering/ordering.h"

#include "hazards/ordering/acquire.h"
#include "hazards/ordering/release.h"
#include "hazards/rules/ordering.h"

void wl_check_ordering(struct wl_analysis *analysis)
{
	struct wl_protocol protocol;
	if (!wl_any_rule_active(analysis, wl_ordering_rules, WL_ORDERING_RULE_COUNT) ||
	    !wl_find_protocol(analysis, &protocol))
		return;
	for (size_t n = 0; n < protocol.reads.count; n++)
		wl_check_acquire(&protocol, &protocol.reads.items[n]);
	wl_check_releases(&protocol);
	analysis->undecided += protocol.steps_left <= 0;
}
