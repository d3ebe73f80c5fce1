#include "lib/diff/loops.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "sched/model/summary.h"

enum {
	MOST_CANDIDATE_PAIRS = 1 << 22
};

/* The share of their instructions that two loops must have in common, by kind. */
#define LEAST_OVERLAP 0.5
/* How far arithmetic may grow differently from bytes, in a loop that counts as unrolled. */
#define UNROLL_TOLERANCE 1.25

static void put_scope(struct wl_text *text, const struct wl_schedule *schedule,
		      const struct wl_scope *scope, uint32_t depth)
{
	const struct wl_totals *summary = &scope->summary;
	const struct wl_work *work = &summary->work;
	struct wl_timed_scope timed = {
		.address = depth ? wl_address(schedule->code, &schedule->code->insts[scope->first])
				 : schedule->code->function->address,
		.cycles = summary->cycles,
		.cycles_alone = scope->cycles_alone,
		.matrix_flops = work->matrix_flops,
		.global_bytes = work->global_bytes,
		.stored_bytes = work->stored_bytes,
		.arithmetic = work->arithmetic,
		.waves = work->matrix_flops ? (double)wl_simd_work(schedule, summary).matrix_flops /
						      (double)work->matrix_flops
					    : schedule->waves,
		.instructions = summary->instructions,
		.depth = depth,
		.can_run_alone = schedule->mates == 1 || !summary->mix[WL_KIND_BARRIER],
	};
	timed.repeats =
		wl_repetition_of(&schedule->code->object->tiling, depth > 0,
				 work->matrix_flops ? WL_TILED_FLOPS : WL_TILED_BYTES,
				 work->matrix_flops ? work->matrix_flops : work->global_bytes)
			.times;
	memcpy(timed.mix, summary->mix, sizeof(timed.mix));
	WL_FOR_LEGS(leg, scope->route)
		if (leg->loop != WL_NONE)
			timed.inner_cycles += schedule->scopes[leg->loop].summary.cycles;
	wl_put_bytes(text, &timed, sizeof(timed));
}

void wl_put_timed_scopes(struct wl_text *text, const struct wl_schedule *schedule)
{
	put_scope(text, schedule, schedule->function, 0);
	for (uint32_t loop = 0; loop < schedule->loops.count; loop++)
		put_scope(text, schedule, &schedule->scopes[loop], wl_loop_depth(schedule, loop));
}

static bool grew_by(int64_t before, int64_t after, double factor)
{
	double expected = (double)before * factor;
	return (double)after < expected * UNROLL_TOLERANCE &&
	       expected < (double)after * UNROLL_TOLERANCE;
}

/*
 * More loads alone, or more arithmetic alone, are what a slower loop has too. So without matrix
 * instructions, both must have grown alike; or in a loop that only copies, loads and stores.
 */
double wl_work_ratio(const struct wl_timed_scope *before, const struct wl_timed_scope *after)
{
	/* Known for one side only, it would make a build differ from a copy of itself. */
	bool both_known = before->repeats > 0 && after->repeats > 0 &&
			  !before->matrix_flops == !after->matrix_flops;
	double useful = both_known ? before->repeats / after->repeats : 1;
	if (before->matrix_flops && after->matrix_flops)
		return useful * (double)after->matrix_flops / (double)before->matrix_flops;
	if (!before->global_bytes || !after->global_bytes)
		return 1;
	double bytes = (double)after->global_bytes / (double)before->global_bytes;
	bool grew_alike = false;
	if (before->arithmetic || after->arithmetic)
		grew_alike = grew_by(before->arithmetic, after->arithmetic, bytes);
	else if (before->stored_bytes != before->global_bytes)
		grew_alike = grew_by(before->stored_bytes, after->stored_bytes, bytes);
	return grew_alike && !grew_by(1, 1, useful * bytes) ? useful * bytes : 1;
}

static double overlap(const struct wl_timed_scope *a, const struct wl_timed_scope *b)
{
	double shared = 0;
	for (unsigned kind = 0; kind < WL_KIND_COUNT; kind++)
		shared += MIN((double)a->mix[kind] / a->instructions,
			      (double)b->mix[kind] / b->instructions);
	return shared;
}

/* 0 if they cannot be the same loop. One close likeness outweighs several loose ones. */
static float likeness(const struct wl_timed_scope *a, const struct wl_timed_scope *b,
		      bool same_place)
{
	double shared = overlap(a, b);
	if (!same_place && (shared < LEAST_OVERLAP || !a->matrix_flops != !b->matrix_flops ||
			    !a->inner_cycles != !b->inner_cycles))
		return 0;
	double sizes = (double)MIN(a->instructions, b->instructions) /
		       MAX(a->instructions, b->instructions);
	return (float)(0.001 + shared * shared * shared * shared * (3 + sizes));
}

static bool nest_alike(const struct wl_timed_scopes sides[2], bool *same_code)
{
	*same_code = sides[0].count == sides[1].count;
	if (!*same_code)
		return false;
	for (size_t i = 1; i < sides[0].count; i++) {
		const struct wl_timed_scope *a = &sides[0].items[i];
		const struct wl_timed_scope *b = &sides[1].items[i];
		*same_code &= a->depth == b->depth && memcmp(a->mix, b->mix, sizeof(a->mix)) == 0;
		if (a->depth != b->depth)
			return false;
	}
	return true;
}

/* The pairs, in the order of both sides, that are most alike in all. */
static bool align(const struct wl_timed_scopes sides[2], bool alike, uint32_t *const partners[2])
{
	size_t width = sides[1].count;
	float *best = calloc(sides[0].count * width + 1, sizeof(*best));
	if (!best)
		return false;
	for (size_t i = 1; i < sides[0].count; i++)
		for (size_t j = 1; j < width; j++) {
			float *cell = &best[i * width + j];
			float gain =
				likeness(&sides[0].items[i], &sides[1].items[j], alike && i == j);
			*cell = MAX(MAX(*(cell - width), cell[-1]), *(cell - width - 1) + gain);
		}
	for (size_t i = sides[0].count - 1, j = width - 1; i && j;) {
		const float *cell = &best[i * width + j];
		if (*cell <= *(cell - width)) {
			i--;
		} else if (*cell <= cell[-1]) {
			j--;
		} else {
			partners[0][i] = (uint32_t)j;
			partners[1][j--] = (uint32_t)i--;
		}
	}
	free(best);
	return true;
}

/* An unrolled loop and its remainder are one loop of the other side, and the former is judged. */
static void pair_remainder(const struct wl_timed_scopes sides[2], uint32_t *const partners[2],
			   unsigned side, size_t lone, size_t neighbour)
{
	const struct wl_timed_scope *loops = sides[side].items;
	uint32_t partner = partners[side][neighbour];
	if (partners[side][lone] != WL_UNPAIRED || partner >= WL_REMAINDER ||
	    !likeness(&loops[lone], &loops[neighbour], false))
		return;
	double ratio = wl_work_ratio(&loops[neighbour], &loops[lone]);
	size_t unrolled = ratio > 1 ? lone : neighbour;
	if (ratio == 1 || wl_work_ratio(&sides[!side].items[partner], &loops[unrolled]) <= 1)
		return;
	partners[side][lone] = partners[side][neighbour] = WL_REMAINDER;
	partners[side][unrolled] = partner;
	partners[!side][partner] = (uint32_t)unrolled;
}

bool wl_pair_loops(const struct wl_timed_scopes sides[2], uint32_t *const partners[2])
{
	bool same_code = false;
	bool alike = nest_alike(sides, &same_code);
	bool too_many = sides[0].count * sides[1].count > MOST_CANDIDATE_PAIRS;
	bool in_order = same_code || (alike && too_many);
	for (unsigned side = 0; side < 2; side++)
		for (size_t i = 0; i < sides[side].count; i++)
			partners[side][i] = in_order || !i ? (uint32_t)i : WL_UNPAIRED;
	if (in_order || too_many)
		return true;
	if (!align(sides, alike, partners))
		return false;
	for (unsigned side = 0; side < 2; side++)
		for (size_t i = 2; i < sides[side].count; i++) {
			pair_remainder(sides, partners, side, i, i - 1);
			pair_remainder(sides, partners, side, i - 1, i);
		}
	return true;
}
