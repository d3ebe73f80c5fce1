/* For how many VALUs an XDL WMMA runs beside them. */
#ifndef WL_HAZARDS_RULES_WMMA_SLOTS_H
#define WL_HAZARDS_RULES_WMMA_SLOTS_H

#include "hazards/kinds.h"

unsigned wl_gfx1250_slots(const struct wl_inst *inst);
unsigned wl_wmma_slots(const struct wl_processor *processor, const struct wl_inst *inst);
/* Whatever the formats of its operands. */
unsigned wl_most_slots(const struct wl_processor *processor, const struct wl_kind *wmma);

#endif
