#include "lib/diff/cycles.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

static double growth(double before, double after)
{
	return before > 0 ? 100 * (after - before) / before : 100 * after;
}

/*
 * More waves make each one slower and the SIMD no slower, so the cycles are divided among them.
 * A lone wave's time counts too, for grids that do not fill the GPU, unless it bought occupancy.
 *
 * `resized` is the most that the work of any innermost loop has grown, or 0 if none has changed.
 * The code around such loops may grow as much, as it does for a larger tile, and is judged by what
 * it adds beyond that.
 */
static struct wl_cycle_change compare_scopes(const struct wl_timed_scope *was,
					     const struct wl_timed_scope *is, double resized,
					     double threshold)
{
	struct wl_cycle_change change = { .before = was, .after = is, .work_ratio = 1 };
	double expected = (double)was->cycles / was->waves;
	bool encloses = was->inner_cycles || is->inner_cycles;
	if (!encloses) {
		change.work_ratio = wl_work_ratio(was, is);
		expected *= change.work_ratio;
	} else if (resized > 0) {
		change.work_ratio = MAX(1, resized);
		expected =
			(double)(was->cycles - was->inner_cycles) / was->waves * change.work_ratio +
			(double)is->inner_cycles / is->waves;
	}
	change.percent = growth(expected, (double)is->cycles / is->waves);
	change.percent_alone =
		growth((double)was->cycles_alone * change.work_ratio, (double)is->cycles_alone);
	bool alone_counts = was->can_run_alone && is->can_run_alone && is->waves <= was->waves &&
			    !(encloses && resized > 0);
	change.fails =
		change.percent > threshold || (alone_counts && change.percent_alone > threshold);
	return change;
}

static double most_resized(const struct wl_timed_scopes sides[2], const uint32_t *partners_of_new)
{
	double most = 0;
	for (size_t i = 1; i < sides[1].count; i++) {
		const struct wl_timed_scope *is = &sides[1].items[i];
		if (partners_of_new[i] >= WL_REMAINDER || is->inner_cycles)
			continue;
		double ratio = wl_work_ratio(&sides[0].items[partners_of_new[i]], is);
		most = ratio != 1 ? MAX(most, ratio) : most;
	}
	return most;
}

static void add_change(struct wl_cycle_changes *changes, struct wl_cycle_change change)
{
	changes->items[changes->count++] = change;
	changes->fails |= change.fails;
}

static void list_changes(const struct wl_timed_scopes sides[2], uint32_t *const partners[2],
			 double threshold, struct wl_cycle_changes *changes)
{
	double resized = most_resized(sides, partners[1]);
	for (size_t i = 0; i < sides[1].count; i++) {
		if (partners[1][i] >= WL_REMAINDER)
			continue;
		const struct wl_timed_scope *was = &sides[0].items[partners[1][i]];
		const struct wl_timed_scope *is = &sides[1].items[i];
		if (was->cycles != is->cycles || was->cycles_alone != is->cycles_alone ||
		    was->waves != is->waves || wl_work_ratio(was, is) != 1)
			add_change(changes, compare_scopes(was, is, resized, threshold));
	}
	/* Its trip count is unknown, so nothing bounds what such a loop costs or saves. */
	for (unsigned side = 0; side < 2; side++)
		for (size_t i = 1; i < sides[side].count; i++)
			if (partners[side][i] >= WL_REMAINDER)
				add_change(
					changes,
					(struct wl_cycle_change){
						.unpaired = &sides[side].items[i],
						.is_new = side,
						.is_remainder = partners[side][i] == WL_REMAINDER,
						.fails = partners[side][i] == WL_UNPAIRED &&
							 isfinite(threshold),
					});
}

bool wl_compare_cycles(struct wl_timed_scopes before, struct wl_timed_scopes after,
		       double threshold, struct wl_cycle_changes *changes)
{
	*changes = (struct wl_cycle_changes){ 0 };
	if (!before.count || !after.count)
		return true;
	const struct wl_timed_scopes sides[2] = { before, after };
	uint32_t *indexes = calloc(before.count + after.count, sizeof(*indexes));
	changes->items = calloc(before.count + after.count, sizeof(*changes->items));
	bool done = indexes && changes->items;
	if (done) {
		uint32_t *const partners[2] = { indexes, indexes + before.count };
		done = wl_pair_loops(sides, partners);
		if (done)
			list_changes(sides, partners, threshold, changes);
	}
	free(indexes);
	return done;
}

static void put_pair(struct wl_text *text, const struct wl_cycle_change *change)
{
	const struct wl_timed_scope *was = change->before;
	const struct wl_timed_scope *is = change->after;
	if (is->depth)
		wl_printf(text, "  loop at 0x%" PRIx64 ", depth %u: ", is->address, is->depth);
	else
		wl_put(text, "  one pass: ");
	wl_printf(text, "%" PRIu64 " -> %" PRIu64 " cycles", was->cycles, is->cycles);
	if (change->work_ratio != 1)
		wl_printf(text, " for %.3g times the work", change->work_ratio);
	wl_printf(text, " (%+.1f%%%s)", change->percent,
		  was->waves != is->waves || change->work_ratio != 1 ? " for the same work" : "");
	if ((was->waves > 1 || is->waves > 1) && was->can_run_alone && is->can_run_alone)
		wl_printf(text, ", %" PRIu64 " -> %" PRIu64 " alone (%+.1f%%)", was->cycles_alone,
			  is->cycles_alone, change->percent_alone);
	if (change->fails)
		wl_put_styled(text, WL_RED, ", over the threshold");
}

static void put_unpaired(struct wl_text *text, const struct wl_cycle_change *change)
{
	const struct wl_timed_scope *loop = change->unpaired;
	wl_printf(text, "  %s loop at 0x%" PRIx64 ", depth %u, of %" PRIu64 " cycles: ",
		  change->is_new ? "new" : "old", loop->address, loop->depth, loop->cycles);
	if (change->is_remainder)
		wl_put(text, "taken as the remainder of an unrolled loop");
	else
		wl_put_styled(text, change->fails ? WL_RED : WL_PLAIN,
			      "the other build has none like it, so its cost cannot be compared");
}

void wl_put_cycle_changes(struct wl_text *text, const struct wl_cycle_changes *changes)
{
	for (size_t i = 0; i < changes->count; i++) {
		const struct wl_cycle_change *change = &changes->items[i];
		(change->unpaired ? put_unpaired : put_pair)(text, change);
		wl_put_char(text, '\n');
	}
}

static void json_place(struct wl_json *json, const struct wl_timed_scope *scope)
{
	wl_json_uint(json, "begin", scope->address);
	wl_json_uint(json, "depth", scope->depth);
}

void wl_json_cycle_changes(struct wl_json *json, const struct wl_cycle_changes *changes)
{
	size_t i = 0;
	wl_json_array(json, "cycle_changes");
	for (; i < changes->count && !changes->items[i].unpaired; i++) {
		const struct wl_cycle_change *change = &changes->items[i];
		wl_json_object(json, NULL);
		json_place(json, change->after);
		wl_json_uint(json, "old", change->before->cycles);
		wl_json_uint(json, "new", change->after->cycles);
		wl_json_double(json, "work_ratio", change->work_ratio);
		wl_json_double(json, "percent", change->percent);
		wl_json_double(json, "percent_alone", change->percent_alone);
		wl_json_bool(json, "fails", change->fails);
		wl_json_end(json);
	}
	wl_json_end(json);
	wl_json_array(json, "unpaired_loops");
	for (; i < changes->count; i++) {
		const struct wl_cycle_change *change = &changes->items[i];
		const struct wl_timed_scope *loop = change->unpaired;
		wl_json_object(json, NULL);
		wl_json_string(json, "side", change->is_new ? "new" : "old");
		json_place(json, loop);
		wl_json_uint(json, "cycles", loop->cycles);
		wl_json_bool(json, "remainder", change->is_remainder);
		wl_json_bool(json, "fails", change->fails);
		wl_json_end(json);
	}
	wl_json_end(json);
}

void wl_json_timed_scopes(struct wl_json *json, struct wl_timed_scopes scopes)
{
	if (scopes.count)
		wl_json_uint(json, "cycles", scopes.items[0].cycles);
	wl_json_array(json, "loops");
	for (size_t i = 1; i < scopes.count; i++) {
		wl_json_object(json, NULL);
		json_place(json, &scopes.items[i]);
		wl_json_uint(json, "cycles", scopes.items[i].cycles);
		wl_json_uint(json, "matrix_flops", (uint64_t)scopes.items[i].matrix_flops);
		wl_json_end(json);
	}
	wl_json_end(json);
}
