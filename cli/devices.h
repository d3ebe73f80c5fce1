/* A GPU in reports. */
#ifndef WL_CLI_DEVICES_H
#define WL_CLI_DEVICES_H

#include "drm/device.h"
#include "lib/report/json_writer.h"

/* "gfx942, AMD Instinct MI300X (/dev/dri/renderD128)" */
void wl_put_device(struct wl_text *text, const struct wl_device *device);
/* Its members, into an object that is open. */
void wl_json_device(struct wl_json *json, const struct wl_device *device);

/* On gfx942 and gfx950, says what a submission reaches. Nothing for other processors. */
void wl_put_reach(struct wl_text *text, const struct wl_device *device);

#endif
