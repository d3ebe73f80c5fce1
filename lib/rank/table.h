/* Ranked builds, as text and as JSON. */
#ifndef WL_LIB_RANK_TABLE_H
#define WL_LIB_RANK_TABLE_H

#include "lib/rank/builds.h"
#include "lib/report/json_writer.h"

void wl_put_builds(struct wl_text *text, const struct wl_build *builds, size_t count);
/* The array "builds". */
void wl_json_builds(struct wl_json *json, const struct wl_build *builds, size_t count);

#endif
