#include "analyzer/values/course.h"

#include "analyzer/isa/operation.h"

static const struct wl_operand *data_of(const struct wl_inst *inst, unsigned advice)
{
	if ((inst->classes & (WL_DS | WL_STORE)) != (WL_DS | WL_STORE))
		return NULL;
	const struct wl_operand *data = wl_operand(inst, WL_DATA);
	return data == inst->operands + inst->defs + 1 && advice & WL_STORES_UNKNOWN ? NULL : data;
}

static void list_stops(struct wl_course *course, const struct wl_values *values,
		       const bool *is_watched)
{
	struct wl_arena *arena = course->slice->arena;
	const struct wl_code *code = course->slice->code;
	const uint64_t others = WL_BARRIER | WL_CALL | WL_LEAVES;
	course->first_stop = WL_NEW(arena, uint32_t, code->block_count);
	uint32_t next = 0;
	for (uint32_t b = 0; b < code->block_count; b++) {
		const struct wl_block *block = &code->blocks[b];
		bool is_copy = wl_repeats_block(code, block);
		course->first_stop[b] =
			is_copy ? course->first_stop[b - 1] : (uint32_t)course->stops.count;
		if (is_copy || !(course->slice->contents.classes[b] & (others | WL_MAY_TOUCH_LDS)))
			continue;
		for (uint32_t i = block->first; i < block->end; i++) {
			bool is_access =
				next < values->access_count && values->accesses[next].inst == i;
			if (is_access && (!is_watched || is_watched[next]))
				*WL_APPEND(arena, &course->stops) =
					(struct wl_stop){ i, &values->accesses[next],
							  data_of(&code->insts[i],
								  values->forecast.advice[i]) };
			else if (code->insts[i].classes & others)
				*WL_APPEND(arena, &course->stops) = (struct wl_stop){ .inst = i };
			next += is_access;
		}
	}
	*WL_APPEND(arena, &course->stops) = (struct wl_stop){ .inst = WL_NONE };
}

static void fill_slice(const struct wl_course *course)
{
	struct wl_slice *slice = course->slice;
	if (slice->code->paths)
		wl_keep_all_blocks(slice);
	wl_keep_barriers(slice);
	wl_slice_want_decisions(slice);
	struct wl_demands demands = { 0 };
	for (const struct wl_stop *stop = course->stops.items; stop->inst != WL_NONE; stop++) {
		if (!stop->access)
			continue;
		wl_add_address_demands(slice, stop->access, &demands);
		wl_add_exec_demand(slice, stop->access, &demands);
		if (stop->data)
			*WL_APPEND(slice->arena, &demands.list) =
				(struct wl_demand){ stop->inst, stop->data->reg, 1 };
	}
	wl_slice_demand(slice, demands.list.items, demands.list.count);
}

static bool has_watched_access(const struct wl_course *course, uint32_t block)
{
	const struct wl_stop *stop = &course->stops.items[course->first_stop[block]];
	uint32_t end = course->slice->code->blocks[block].end;
	while (stop->inst < end && !stop->access)
		stop++;
	return stop->inst < end;
}

static void find_loops(struct wl_course *course)
{
	const struct wl_code *code = course->slice->code;
	course->last_latch = WL_ZEROED(course->slice->arena, uint32_t, code->block_count);
	for (uint32_t rank = 0; rank < code->block_count; rank++) {
		const struct wl_block *block = &code->blocks[code->order[rank]];
		if (wl_lead_of(course->slice, code->order[rank]) != code->order[rank])
			continue;
		for (uint32_t edge = 0; edge < block->successor_count; edge++)
			if (wl_rank_ahead(course, block, edge) <= rank)
				course->last_latch[wl_rank_ahead(course, block, edge)] = rank;
		if (has_watched_access(course, code->order[rank]))
			course->horizon = rank + 1;
	}
	for (uint32_t rank = 0; rank < course->horizon; rank++)
		if (course->last_latch[rank] >= course->horizon)
			course->horizon = course->last_latch[rank] + 1;
}

struct wl_course wl_course_of(const struct wl_code *code, const struct wl_values *values,
			      const bool *is_watched)
{
	struct wl_course course = {
		.slice = wl_slice_new(values->launch.group.arena, code, wl_is_modelled_with_parts),
	};
	course.slice->advice = values->forecast.advice;
	course.slice->tells_uniform = true;
	list_stops(&course, values, is_watched);
	fill_slice(&course);
	find_loops(&course);
	return course;
}
