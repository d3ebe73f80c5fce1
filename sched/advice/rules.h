/* The rules of the group "performance". */
#ifndef WL_SCHED_ADVICE_RULES_H
#define WL_SCHED_ADVICE_RULES_H

#include "analyzer/isa/target.h"
#include "hazards/rule.h"

enum wl_advice_rule {
	WL_NEEDLESS_NOP,
	WL_NEEDLESS_WAIT,
	WL_COULD_BE_DOT2,
	WL_COULD_BE_DOT4,
	WL_COULD_BE_MIX,
	WL_FMAC_CONSTANT,
	WL_REDUNDANT_MODE_WRITE,
	WL_MODE_WRITE_IN_LOOP,
	WL_SPILL_IN_LOOP,
	WL_AGPR_COPY_IN_LOOP,
	WL_PACKED_UNDER_MFMA,
	WL_NEAR_OCCUPANCY_STEP,
	WL_LDS_BANK_CONFLICT,
	WL_NARROW_LOADS,
	WL_SUB_DWORD_LOADS,
	WL_FLAT_IN_LOOP,
	WL_DIVISION_IN_LOOP,
	WL_DOUBLE_DETOUR,
	WL_UNHIDDEN_LATENCY,
	WL_ADVICE_RULE_COUNT,
};

/* All in the group "performance", with the severity of a note. */
extern const struct wl_rule wl_advice_rules[WL_ADVICE_RULE_COUNT];

#endif
