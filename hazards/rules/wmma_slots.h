/* For how many VALUs an XDL WMMA runs beside them. */
#ifndef WL_HAZARDS_RULES_WMMA_SLOTS_H
#define WL_HAZARDS_RULES_WMMA_SLOTS_H

#include "analyzer/isa/inst.h"

unsigned wl_gfx1250_slots(const struct wl_inst *inst);
unsigned wl_gfx1251_slots(const struct wl_inst *inst);

#endif
