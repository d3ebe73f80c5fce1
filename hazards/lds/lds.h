/* Races on LDS: between waves across a barrier, and in one wave between DS and a transfer. */
#ifndef WL_HAZARDS_LDS_LDS_H
#define WL_HAZARDS_LDS_LDS_H

#include "hazards/analysis.h"

enum wl_lds_rule {
	WL_LDS_WRITE_BARRIER,
	WL_LDS_READ_BARRIER,
	WL_LDS_DMA_THEN_ACCESS,
	WL_LDS_ACCESS_THEN_DMA,
	WL_LDS_RULE_COUNT,
};

extern const struct wl_rule wl_lds_rules[];
extern const struct wl_rule_table wl_lds_table;

void wl_check_lds(struct wl_analysis *analysis);

#endif
