#include "hazards/ordering/ordering.h"

#include "hazards/ordering/acquire.h"
#include "hazards/ordering/release.h"
#include "hazards/rules/ordering.h"

void wl_check_ordering(struct wl_analysis *analysis)
{
	bool is_wanted = false;
	for (unsigned n = 0; n < WL_ORDERING_RULE_COUNT && !is_wanted; n++)
		is_wanted = wl_rule_active(analysis, &wl_ordering_rules[n]);
	struct wl_protocol protocol;
	if (!is_wanted || !wl_find_protocol(analysis, &protocol))
		return;
	for (size_t n = 0; n < protocol.reads.count; n++)
		wl_check_acquire(&protocol, &protocol.reads.items[n]);
	wl_check_releases(&protocol);
	analysis->undecided += protocol.steps_left <= 0;
}
