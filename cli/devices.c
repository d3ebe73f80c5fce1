/* wavelint devices */
#include "cli/devices.h"

#include <inttypes.h>
#include <stdlib.h>

#include "cli/overwrite.h"
#include "cli/time_commands.h"
#include "lib/names.h"
#include "lib/report/json.h"

void wl_put_device(struct wl_text *text, const struct wl_device *device)
{
	if (device->processor)
		wl_printf(text, "%s, ", device->processor->name);
	wl_put_safe(text, device->name[0] ? device->name : "unidentified");
	wl_put(text, " (");
	wl_put_safe(text, device->path);
	wl_put_char(text, ')');
}

void wl_put_reach(struct wl_text *text, const struct wl_device *device)
{
	if (!device->processor || !wl_is(device->processor, WL_GFX942_UP))
		return;
	wl_printf(text, "a submission reaches one XCC, %u of the %u compute units",
		  device->reached_units, device->compute_units);
	if (device->reached_units < device->compute_units)
		wl_put(text, ", so times compare with HIP's only in a one-XCC (CPX) partition");
}

static const char *unless_empty(const char *string)
{
	return string[0] ? string : NULL;
}

void wl_json_device(struct wl_json *json, const struct wl_device *device)
{
	wl_json_string(json, "path", device->path);
	wl_json_string(json, "target", device->processor ? device->processor->name : NULL);
	wl_json_string(json, "name", unless_empty(device->name));
	wl_json_string(json, "bus_address", unless_empty(device->bus_address));
	wl_json_bool(json, "usable", wl_is_usable(device));
	wl_json_string(json, "problem", unless_empty(device->obstacle.message));
	wl_json_bool(json, "sramecc", device->sramecc);
	wl_json_uint(json, "compute_units", device->compute_units);
	wl_json_uint(json, "reached_compute_units", device->reached_units);
	wl_json_uint(json, "max_clock_mhz", device->max_clock_mhz);
	wl_json_uint(json, "memory_bytes", device->memory_bytes);
}

static void write_json(struct wl_text *text, const struct wl_devices *devices)
{
	struct wl_json json = wl_json_start_report(text, 2);
	wl_json_array(&json, "devices");
	for (size_t i = 0; i < devices->count; i++) {
		wl_json_object(&json, NULL);
		wl_json_uint(&json, "index", i);
		wl_json_device(&json, &devices->items[i]);
		wl_json_end(&json);
	}
	wl_json_end(&json);
	wl_json_end(&json);
}

static void write_text(struct wl_text *text, size_t index, const struct wl_device *device)
{
	wl_style(text, WL_BOLD);
	wl_printf(text, "%zu: ", index);
	wl_put_device(text, device);
	wl_style(text, WL_PLAIN);
	wl_put(text, "\n   ");
	if (!wl_is_usable(device)) {
		wl_put_styled(text, WL_RED, "unusable: ");
		wl_put_safe(text, device->obstacle.message);
		wl_put_char(text, '\n');
		return;
	}
	wl_printf(text, "%u compute units, up to %u MHz, %" PRIu64 " MiB", device->compute_units,
		  device->max_clock_mhz, device->memory_bytes >> 20);
	if (device->bus_address[0]) {
		wl_put(text, ", at ");
		wl_put_safe(text, device->bus_address);
	}
	if (wl_is(device->processor, WL_GFX942_UP)) {
		wl_put(text, "\n   ");
		wl_put_reach(text, device);
	}
	wl_put_char(text, '\n');
}

enum wl_exit wl_run_devices(const struct wl_arguments *arguments)
{
	struct wl_output output;
	if (!wl_open_output(arguments, &output, WL_WRITES_REPORT))
		return WL_EXIT_TROUBLE;
	struct wl_devices devices;
	struct wl_error error;
	bool listed = wl_list_devices(&devices, &error);

	bool any_usable = false;
	for (size_t i = 0; i < devices.count; i++) {
		any_usable |= wl_is_usable(&devices.items[i]);
		if (wl_format_is(arguments, "text"))
			write_text(&output.text, i, &devices.items[i]);
	}
	if (wl_format_is(arguments, "json"))
		write_json(&output.text, &devices);
	free(devices.items);
	bool written = wl_output_close(&output);
	if (!any_usable)
		wl_complain("%s", listed ? "none of these GPUs can be used" : error.message);
	return written && any_usable ? WL_EXIT_CLEAN : WL_EXIT_TROUBLE;
}
