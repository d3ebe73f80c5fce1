#include "lib/diff/changes.h"

#include <inttypes.h>

#include "lib/catalog.h"
#include "lib/names.h"
#include "lib/report/diagnostic.h"

static const struct {
	const char *key, *label;
} figure_names[WL_FIGURE_COUNT] = {
	[WL_FIGURE_VGPRS] = { "vgprs", "VGPRs" },
	[WL_FIGURE_SGPRS] = { "sgprs", "SGPRs" },
	[WL_FIGURE_LDS] = { "lds_bytes", "LDS bytes" },
	[WL_FIGURE_SCRATCH] = { "scratch_bytes", "scratch bytes" },
	[WL_FIGURE_SPILLS] = { "spills", "spills" },
	[WL_FIGURE_OCCUPANCY] = { "occupancy", "waves per SIMD" },
	[WL_FIGURE_INSTRUCTIONS] = { "instructions", "instructions" },
};

static const char *status_of(const struct wl_change *change)
{
	if (!change->before)
		return "added";
	return change->after ? "changed" : "removed";
}

static void put_findings(struct wl_text *text, const struct wl_version *version, const char *fate)
{
	for (size_t i = 0; i < version->finding_count; i++) {
		const struct wl_finding *finding = &version->findings[i].full->finding;
		if (version->findings[i].is_known)
			continue;
		wl_printf(text, "  %s at 0x%" PRIx64 ": ", fate, finding->address);
		wl_put_headline(text, finding->severity, finding->rule, finding->message);
		wl_put_char(text, '\n');
	}
}

static void put_differences(struct wl_text *text, const struct wl_change *change)
{
	const uint64_t *before = change->before->figures;
	const uint64_t *after = change->after->figures;
	for (unsigned figure = 0; figure < WL_FIGURE_COUNT; figure++)
		if (before[figure] != after[figure])
			wl_printf(text, "  %s: %" PRIu64 " -> %" PRIu64 "\n",
				  figure_names[figure].label, before[figure], after[figure]);
	wl_put_cycle_changes(text, &change->cycles);
	put_findings(text, change->before, "gone");
}

void wl_put_change(struct wl_text *text, const struct wl_change *change)
{
	const struct wl_version *version = change->after ? change->after : change->before;
	wl_style(text, WL_BOLD);
	wl_put_symbol(text, version->name);
	wl_style(text, WL_PLAIN);
	wl_put(text, " (");
	if (change->before && change->before->processor != version->processor)
		wl_printf(text, "%s -> ", change->before->processor->name);
	wl_printf(text, "%s): %s", version->processor->name, status_of(change));
	if (change->fails)
		wl_put_styled(text, WL_RED, ", fails");
	wl_put_char(text, '\n');
	if (change->before && change->after)
		put_differences(text, change);
	if (change->after)
		put_findings(text, change->after, "new");
	wl_put_char(text, '\n');
}

void wl_put_diff_totals(struct wl_text *text, const struct wl_diff_totals *totals)
{
	wl_put_count(text, totals->changed, "function");
	wl_printf(text,
		  " changed, %" PRIu64 " added, %" PRIu64 " removed, %" PRIu64
		  " unchanged; %" PRIu64 " failing",
		  totals->added, totals->removed, totals->unchanged, totals->failing);
}

static void json_version(struct wl_json *json, const char *key, const struct wl_version *version)
{
	if (!version) {
		wl_json_string(json, key, NULL);
		return;
	}
	wl_json_object(json, key);
	wl_json_string(json, "target", version->processor->name);
	for (unsigned figure = 0; figure < WL_FIGURE_COUNT; figure++)
		wl_json_uint(json, figure_names[figure].key, version->figures[figure]);
	wl_json_uint(json, "waves_per_simd", version->waves);
	wl_json_timed_scopes(json, version->scopes);
	wl_json_end(json);
}

static void json_findings(struct wl_json *json, const char *key, const struct wl_version *version)
{
	wl_json_array(json, key);
	for (size_t i = 0; version && i < version->finding_count; i++) {
		const struct wl_finding *finding = &version->findings[i].full->finding;
		if (version->findings[i].is_known)
			continue;
		wl_json_object(json, NULL);
		wl_json_string(json, "rule", finding->rule);
		wl_json_string(json, "severity", wl_severity_names[finding->severity]);
		wl_json_uint(json, "address", finding->address);
		wl_json_string(json, "message", finding->message);
		wl_json_string(json, "fingerprint", finding->fingerprint);
		wl_json_end(json);
	}
	wl_json_end(json);
}

void wl_json_change(struct wl_json *json, const struct wl_change *change)
{
	const struct wl_version *version = change->after ? change->after : change->before;
	wl_json_object(json, NULL);
	wl_json_string(json, "function", version->name);
	wl_json_string(json, "target", version->processor->name);
	wl_json_string(json, "status", status_of(change));
	wl_json_bool(json, "fails", change->fails);
	json_version(json, "old", change->before);
	json_version(json, "new", change->after);
	wl_json_cycle_changes(json, &change->cycles);
	json_findings(json, "new_findings", change->after);
	json_findings(json, "gone_findings", change->before);
	wl_json_end(json);
}

void wl_json_diff_totals(struct wl_json *json, const struct wl_diff_totals *totals)
{
	wl_json_object(json, "summary");
	wl_json_uint(json, "changed", totals->changed);
	wl_json_uint(json, "added", totals->added);
	wl_json_uint(json, "removed", totals->removed);
	wl_json_uint(json, "unchanged", totals->unchanged);
	wl_json_uint(json, "failing", totals->failing);
	wl_json_end(json);
}
