/* Sets the time between a finding's cause and its use against the time that the cause takes. */
#ifndef WL_SCHED_RISK_RISK_H
#define WL_SCHED_RISK_RISK_H

#include "hazards/options.h"

/* For wl_check_options. */
extern const struct wl_risk_model wl_risk_in_cycles;

#endif
