/* The rules of the group `setup`. */
#ifndef WL_HAZARDS_RULES_SETUP_H
#define WL_HAZARDS_RULES_SETUP_H

#include "hazards/rule.h"

enum wl_setup_rule {
	WL_REGISTER_ALLOCATION,
	WL_ACCUM_OFFSET,
	WL_USER_SGPRS,
	WL_ID_NOT_ENABLED,
	WL_WAVE_SIZE,
	WL_KERNARG_SIZE,
	WL_SCRATCH_SIZE,
	WL_LDS_SIZE,
	WL_LDS_ALIGNMENT,
	WL_UNSET_VALUE,
	WL_EMPTY_EXEC,
	WL_SCC_CLOBBERED,
	WL_RETURN_ADDRESS,
	WL_CALL_CLOBBER,
	WL_SETUP_RULE_COUNT
};

extern const struct wl_rule wl_setup_rules[WL_SETUP_RULE_COUNT];
extern const struct wl_rule_table wl_setup_table;

#endif
