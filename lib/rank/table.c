#include "lib/rank/table.h"

#include <stdio.h>

#include "lib/names.h"

static const struct {
	const char *key, *column, *words;
} measures[] = {
	[WL_BY_FLOPS] = { "flops_per_cycle", "FLOPs", "matrix FLOPs" },
	[WL_BY_BYTES] = { "bytes_per_cycle", "bytes", "bytes of global memory" },
	[WL_BY_WAVES] = { "waves_per_cycle", "waves", "waves finished" },
};

enum {
	TILE_WIDTH = sizeof("256x256x128*") - 1
};

/* A small load beside the large ones, such as a bias, is not worth a mark. */
static bool repeats_work(const struct wl_build *build)
{
	return build->repetition.times >= 1.05;
}

/* Only Triton gives a number of stages. */
static bool lacks_tile(const struct wl_build *build)
{
	return build->stages && build->measure != WL_BY_WAVES && !build->repetition.times;
}

static void put_tile(struct wl_text *text, const struct wl_build *build)
{
	const struct wl_tile *tile = &build->repetition.tile;
	char sizes[WL_MOST_TILE_DIMENSIONS * sizeof("x4294967295") + 1] = "-";
	size_t length = 0;
	for (uint32_t i = 0; i < tile->rank; i++)
		length += (size_t)snprintf(sizes + length, sizeof(sizes) - length, "%s%u",
					   i ? "x" : "", tile->sizes[i]);
	if (repeats_work(build) || lacks_tile(build))
		snprintf(sizes + length, sizeof(sizes) - length, lacks_tile(build) ? "?" : "*");
	wl_printf(text, "  %-*s", TILE_WIDTH, sizes);
}

static void put_heading(struct wl_text *text, const struct wl_build *first)
{
	wl_style(text, WL_BOLD);
	if (first->has_namesake)
		wl_put_symbol(text, first->function);
	else
		wl_put(text, "kernels");
	wl_style(text, WL_PLAIN);
	wl_printf(text, " (%s), by %s for each cycle and CU%s\n", first->processor->name,
		  measures[first->measure].words,
		  wl_compared_with(first->processor) ? "" : "; NOT compared with hardware");
	wl_printf(text,
		  "  rank     %6s  peak  %-*s  warps stages     LDS spills  waves  %-13s build\n",
		  measures[first->measure].column, TILE_WIDTH, "tile", "bound");
}

static void put_if_known(struct wl_text *text, uint32_t value)
{
	if (value)
		wl_printf(text, " %6u", value);
	else
		wl_put(text, "      -");
}

static void put_build(struct wl_text *text, const struct wl_build *build)
{
	wl_printf(text, "  %4zu ", build->rank);
	if (build->tied_with)
		wl_printf(text, "~%-3zu", build->tied_with);
	else
		wl_put_spaces(text, 4);
	if (build->measure == WL_BY_FLOPS)
		wl_printf(text, "%6.0f %4u%%", build->speed, build->peak_percent);
	else
		wl_printf(text, "%6.3g     -", build->speed);
	put_tile(text, build);
	put_if_known(text, build->warps);
	put_if_known(text, build->stages);
	wl_printf(text, " %7u%c%6u %6u  %-13s ", build->lds_bytes,
		  build->lacks_launch_lds ? '+' : ' ', build->spills, build->occupancy,
		  build->bound);
	if (!build->has_namesake) {
		wl_put_symbol(text, build->function);
		wl_put(text, " in ");
	}
	wl_put_place(text, build->path, build->member, NULL);
	wl_put_char(text, '\n');
}

void wl_put_builds(struct wl_text *text, const struct wl_build *builds, size_t count)
{
	bool any_tied = false;
	bool any_lacks_lds = false;
	bool any_repeats = false;
	bool any_lacks_tile = false;
	for (size_t i = 0; i < count; i++) {
		if (builds[i].rank == 1)
			put_heading(text, &builds[i]);
		put_build(text, &builds[i]);
		if (i + 1 == count || builds[i + 1].rank == 1)
			wl_put_char(text, '\n');
		any_tied |= builds[i].tied_with > 0;
		any_lacks_lds |= builds[i].lacks_launch_lds;
		any_repeats |= repeats_work(&builds[i]);
		any_lacks_tile |= lacks_tile(&builds[i]);
	}
	if (any_tied)
		wl_put(text, "~N: within the model's error of build N, so only a timing tells them "
			     "apart.\n");
	if (any_lacks_lds)
		wl_put(text, "+: its launch adds LDS that is not counted; give --lds.\n");
	if (any_repeats)
		wl_put(text, "*: the tile is too small for its warps, which repeat work. That "
			     "counts once.\n");
	if (any_lacks_tile)
		wl_put(text, "?: no .ttgir beside it gives the layout, so work that warps repeat "
			     "counts each time.\n");
}

static void json_if_known(struct wl_json *json, const char *key, uint64_t value)
{
	if (value)
		wl_json_uint(json, key, value);
	else
		wl_json_string(json, key, NULL);
}

static void json_repetition(struct wl_json *json, const struct wl_repetition *repetition)
{
	wl_json_array(json, "tile");
	for (uint32_t i = 0; i < repetition->tile.rank; i++)
		wl_json_uint(json, NULL, repetition->tile.sizes[i]);
	wl_json_end(json);
	if (repetition->times > 0)
		wl_json_double(json, "repeats", repetition->times);
	else
		wl_json_string(json, "repeats", NULL);
}

void wl_json_builds(struct wl_json *json, const struct wl_build *builds, size_t count)
{
	size_t groups = 0;
	wl_json_array(json, "builds");
	for (const struct wl_build *build = builds; build != builds + count; build++) {
		groups += build->rank == 1;
		wl_json_object(json, NULL);
		wl_json_string(json, "path", build->path);
		wl_json_string(json, "member", build->member);
		wl_json_string(json, "target", build->processor->name);
		wl_json_string(json, "function", build->function);
		wl_json_uint(json, "group", groups - 1);
		wl_json_uint(json, "rank", build->rank);
		json_if_known(json, "within_error_of", build->tied_with);
		wl_json_double(json, "relative_speed",
			       build->speed / (build + 1 - build->rank)->speed);
		wl_json_uint(json, "error_percent", build->error_percent);
		wl_json_double(json, measures[build->measure].key, build->speed);
		if (build->measure == WL_BY_FLOPS)
			wl_json_uint(json, "peak_percent", build->peak_percent);
		wl_json_string(json, "bound", build->bound);
		wl_json_uint(json, "cycles", build->cycles);
		if (build->is_loop)
			wl_json_uint(json, "loop", build->address);
		json_repetition(json, &build->repetition);
		json_if_known(json, "warps", build->warps);
		json_if_known(json, "stages", build->stages);
		wl_json_uint(json, "lds_bytes", build->lds_bytes);
		wl_json_uint(json, "vgprs", build->vgprs);
		wl_json_uint(json, "spills", build->spills);
		wl_json_uint(json, "vgpr_spills", build->vgpr_spills);
		wl_json_uint(json, "scratch_bytes", build->scratch_bytes);
		wl_json_uint(json, "occupancy", build->occupancy);
		wl_json_end(json);
	}
	wl_json_end(json);
}
