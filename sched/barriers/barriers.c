#include "sched/barriers/barriers.h"

#include <stdlib.h>
#include <sys/param.h>

#include "sched/barriers/cost.h"

static void list_barriers(struct wl_arena *arena, const struct wl_code *code,
			  struct wl_barriers *found)
{
	size_t count = 0;
	const struct wl_comment *comments = wl_comments_of(code->object, code->function, &count);
	for (size_t i = 0; i < count; i++)
		if (comments[i].kind != WL_ALLOW)
			*WL_APPEND(arena, &found->barriers) = (struct wl_barrier){
				.comment = &comments[i],
				.inst = wl_inst_at(code, comments[i].address),
			};
}

static bool splits(const struct wl_barrier *barrier)
{
	return barrier->comment->kind == WL_SCHED_BARRIER ||
	       barrier->comment->kind == WL_WAVE_BARRIER;
}

static bool is_fence(const struct wl_barrier *barrier)
{
	return barrier->comment->kind == WL_SCHED_BARRIER && !barrier->comment->mask;
}

static void list_regions(struct wl_arena *arena, const struct wl_code *code,
			 struct wl_barriers *found)
{
	size_t next = 0;
	for (uint32_t block = 0; block < code->block_count; block++) {
		uint32_t first = code->blocks[block].first;
		uint32_t last = code->blocks[block].end;
		for (uint32_t end = first + 1; end <= last; end++) {
			bool cut = end == last || code->insts[end - 1].op == WL_OP_S_BARRIER ||
				   code->insts[end - 1].op == WL_OP_S_BARRIER_WAIT;
			for (; next < found->barriers.count &&
			       found->barriers.items[next].inst <= end;
			     next++)
				cut |= found->barriers.items[next].inst == end &&
				       splits(&found->barriers.items[next]);
			if (cut) {
				*WL_APPEND(arena, &found->regions) =
					(struct wl_region){ first, end };
				first = end;
			}
		}
	}
}

/* By SyncID, and then as written. */
static int compare_groups(const void *left, const void *right)
{
	const struct wl_comment *a = *(const struct wl_comment *const *)left;
	const struct wl_comment *b = *(const struct wl_comment *const *)right;
	if (a->sync_id != b->sync_id)
		return a->sync_id < b->sync_id ? -1 : 1;
	return (a > b) - (a < b);
}

/* Instructions that the scheduler saw together, and the barriers among them. */
struct stretch {
	uint32_t first, end;
	struct wl_barrier *barriers;
	size_t barrier_count;
};

static void list_pipelines(struct wl_arena *arena, const struct wl_schedule *schedule,
			   struct stretch stretch, struct wl_barriers *found)
{
	const struct wl_comment **groups =
		WL_NEW(arena, const struct wl_comment *, stretch.barrier_count);
	uint32_t count = 0;
	for (size_t i = 0; i < stretch.barrier_count; i++)
		if (stretch.barriers[i].comment->kind == WL_SCHED_GROUP_BARRIER)
			groups[count++] = stretch.barriers[i].comment;
	if (!count)
		return;
	qsort((void *)groups, count, sizeof(const struct wl_comment *), compare_groups);

	const struct wl_candidates *candidates =
		wl_list_candidates(arena, schedule, stretch.first, stretch.end);
	for (uint32_t start = 0, stop = 0; start < count; start = stop) {
		while (stop < count && groups[stop]->sync_id == groups[start]->sync_id)
			stop++;
		struct wl_pipeline *pipeline = WL_APPEND(arena, &found->pipelines);
		*pipeline = (struct wl_pipeline){
			.groups = groups + start,
			.group_count = stop - start,
			.first = stretch.first,
			.end = stretch.end,
		};
		wl_match_pipeline(candidates, pipeline);
	}
}

/*
 * Takes the barriers from `next` on that stand in the block. A comment between two blocks is the
 * earlier one's if it is a group's, since those follow their members. Returns the first not taken.
 */
static size_t study_block(struct wl_arena *arena, const struct wl_schedule *schedule,
			  const struct wl_block *block, size_t next, struct wl_barriers *found)
{
	struct wl_barrier *barriers = found->barriers.items;
	size_t stop = next;
	while (stop < found->barriers.count &&
	       (barriers[stop].inst < block->end ||
		(barriers[stop].inst == block->end && !splits(&barriers[stop]))))
		stop++;
	if (stop == next)
		return stop;
	wl_price_barriers(schedule, block, barriers + next, stop - next);

	struct stretch stretch = { .first = block->first, .barriers = barriers + next };
	for (size_t i = next; i <= stop; i++) {
		if (i < stop && !is_fence(&barriers[i]))
			continue;
		stretch.end = i < stop ? MAX(barriers[i].inst, block->first) : block->end;
		stretch.barrier_count = (size_t)(barriers + i - stretch.barriers);
		list_pipelines(arena, schedule, stretch, found);
		stretch = (struct stretch){ .first = stretch.end, .barriers = barriers + i };
	}
	return stop;
}

struct wl_barriers wl_find_barriers(struct wl_arena *arena, const struct wl_schedule *schedule)
{
	const struct wl_code *code = schedule->code;
	struct wl_barriers found = { .recorded = code->object->assembly != NULL };
	list_barriers(arena, code, &found);
	list_regions(arena, code, &found);
	size_t next = 0;
	for (uint32_t block = 0; block < code->block_count && next < found.barriers.count; block++)
		next = study_block(arena, schedule, &code->blocks[block], next, &found);
	return found;
}

uint32_t wl_loop_of_barrier(const struct wl_schedule *schedule, const struct wl_barrier *barrier)
{
	bool follows = !splits(barrier) || barrier->inst == schedule->code->inst_count;
	return schedule->steps[barrier->inst - (follows && barrier->inst)].loop;
}

const char *wl_barrier_name(enum wl_comment_kind kind)
{
	static const char *const names[WL_ALLOW] = {
		[WL_SCHED_BARRIER] = "sched_barrier",
		[WL_SCHED_GROUP_BARRIER] = "sched_group_barrier",
		[WL_IGLP_OPT] = "iglp_opt",
		[WL_WAVE_BARRIER] = "wave_barrier",
	};
	return names[kind];
}

const char *wl_strategy_name(uint32_t strategy)
{
	static const char *const names[] = {
		"small GEMM",
		"single-wave small GEMM",
		"MFMA and exp interleaved",
		"MFMA and exp interleaved, simple form",
	};
	return strategy < WL_COUNT_OF(names) ? names[strategy] : "unknown";
}

const char *wl_verdict_name(enum wl_verdict verdict)
{
	static const char *const names[] = {
		[WL_CONSISTENT] = "consistent",
		[WL_TOO_FEW] = "too-few",
		[WL_DEPARTS] = "departs",
	};
	return names[verdict];
}
