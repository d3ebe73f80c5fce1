#include "sched/model/wave.h"

#include <string.h>
#include <sys/param.h>

#include "analyzer/isa/decode.h"

static const struct wl_model *model_of(const struct wl_wave *wave)
{
	return wave->shared->timing->model;
}

static const struct wl_inst *inst_at(const struct wl_wave *wave, uint32_t index)
{
	return &wave->shared->timing->code->insts[index];
}

/* When the operation that has `younger` ones after it is over. */
static uint64_t operation_done(const struct wl_wave *wave, unsigned queue, unsigned younger)
{
	uint32_t count = wave->operations[queue];
	if (younger >= count || younger >= WL_QUEUE_HISTORY)
		return 0;
	return wl_advanced(wave->done[queue][(count - 1 - younger) % WL_QUEUE_HISTORY],
			   wave->skipped);
}

static uint64_t queues_fall_to(const struct wl_wave *wave, uint32_t queues, unsigned count)
{
	uint64_t end = 0;
	for (queues &= wave->used; queues; queues &= queues - 1)
		end = wl_later(end, operation_done(wave, (unsigned)__builtin_ctz(queues), count));
	return end;
}

uint64_t wl_queues_done(const struct wl_wave *wave, uint32_t queues)
{
	return queues_fall_to(wave, queues, 0);
}

static uint64_t alu_done(const struct wl_alu_history *history, unsigned younger)
{
	return history->done[(history->count - 1 - younger) % WL_ALU_HISTORY];
}

static uint64_t wait_ends(struct wl_wave *wave, uint32_t index)
{
	const struct wl_shared *shared = wave->shared;
	const uint8_t *counts = shared->waits[index].count;
	uint64_t end = 0;
	for (unsigned bits = shared->steps[index].cost.awaits; bits; bits &= bits - 1) {
		unsigned counter = (unsigned)__builtin_ctz(bits);
		wave->awaited |= shared->counted_by[counter];
		end = wl_later(wl_later(end, wave->wait_may_issue),
			       queues_fall_to(wave, shared->counted_by[counter], counts[counter]));
	}
	if (counts[WL_VA_VDST] < WL_ALU_HISTORY)
		end = wl_later(end, alu_done(&wave->valu, counts[WL_VA_VDST]));
	if (counts[WL_VA_VDST] == 0)
		end = wl_later(end, alu_done(&wave->trans, 0));
	if (counts[WL_VA_SDST] == 0 || counts[WL_VA_VCC] == 0)
		end = wl_later(end, wave->scalar_may_issue);
	if (counts[WL_SA_SDST] == 0)
		end = wl_later(end, wave->scalar_written);
	return end;
}

/* The codes of s_delay_alu. Those for scalar results ask for no more than the registers do. */
static uint64_t delay_ends(const struct wl_wave *wave, unsigned code)
{
	enum {
		VALU_DEP_1 = 1,
		TRANS32_DEP_1 = 5,
		FMA_ACCUM_CYCLE_1 = 8
	};
	if (code < VALU_DEP_1 || code >= FMA_ACCUM_CYCLE_1)
		return 0;
	return code < TRANS32_DEP_1 ? alu_done(&wave->valu, code - VALU_DEP_1)
				    : alu_done(&wave->trans, code - TRANS32_DEP_1);
}

static void note_delay(struct wl_wave *wave, const struct wl_inst *inst)
{
	unsigned bits = wl_simm16(inst);
	wave->delays[0] = bits & 0xf;
	wave->delay_skip = bits >> 4 & 7;
	wave->delays[1] = bits >> 7 & 0xf;
}

static uint64_t take_delay(struct wl_wave *wave)
{
	uint64_t end = delay_ends(wave, wave->delays[0]);
	wave->delays[0] = 0;
	if (wave->delay_skip) {
		wave->delay_skip--;
		return end;
	}
	end = wl_later(end, delay_ends(wave, wave->delays[1]));
	wave->delays[1] = 0;
	return end;
}

static uint64_t sources_ready(const struct wl_wave *wave, const struct wl_inst *inst)
{
	uint64_t ready = 0;
	WL_FOR_USES(operand, inst) {
		/* A compare's mask and a carry are forwarded at once (Mesa merge request 31132). */
		if (operand->role == WL_LANE_MASK || operand->role == WL_CARRY_IN)
			continue;
		ready = wl_later(ready,
				 wl_later(wave->ready[operand->reg],
					  wave->ready[operand->reg + MAX(operand->count, 1) - 1]));
	}
	return ready;
}

static bool share_a_vgpr(const struct wl_inst *a, const struct wl_inst *b)
{
	WL_FOR_OPERANDS(first, a) {
		if (first->reg < WL_VGPR0)
			continue;
		WL_FOR_OPERANDS(second, b)
			if (wl_overlaps(second, first->reg, first->count))
				return true;
	}
	return false;
}

/* On RDNA a memory instruction is held until the VALU has let go of its registers. */
static uint64_t registers_released(const struct wl_wave *wave, const struct wl_inst *inst)
{
	for (unsigned younger = 0; younger < WL_ALU_HISTORY; younger++) {
		uint64_t issued =
			wave->valu.issued[(wave->valu.count - 1 - younger) % WL_ALU_HISTORY];
		uint64_t released = wl_postponed(issued, model_of(wave)->issue->valu_to_memory);
		if (wl_time_of(released) <= wave->now)
			break;
		if (share_a_vgpr(inst, inst_at(wave, wl_cause_of(issued))))
			return released;
	}
	return 0;
}

static uint64_t vector_ready(const struct wl_wave *wave, uint32_t index, const struct wl_cost *cost)
{
	if (cost->unit == WL_UNIT_MATRIX)
		return wl_advanced(sources_ready(wave, inst_at(wave, index)),
				   model_of(wave)->matrix_queue);
	return cost->waits_in_alu ? 0 : sources_ready(wave, inst_at(wave, index));
}

static uint64_t scalar_ready(const struct wl_wave *wave, uint32_t index)
{
	if (!wave->ready)
		return wave->scalar_may_issue;
	const struct wl_issue_model *issue = model_of(wave)->issue;
	const struct wl_inst *inst = inst_at(wave, index);
	uint64_t ready = sources_ready(wave, inst);
	return inst->classes & WL_CONDITIONAL
		       ? wl_postponed(ready, issue->scalar_to_branch - issue->scalar_latency)
		       : ready;
}

static uint64_t memory_ready(const struct wl_wave *wave, uint32_t index, const struct wl_cost *cost)
{
	const struct wl_inst *inst = inst_at(wave, index);
	uint64_t ready =
		wave->ready ? wl_later(sources_ready(wave, inst), registers_released(wave, inst))
			    : wave->memory_may_issue;
	/* A counter that is full stalls issue. */
	for (uint32_t queues = cost->queues; queues; queues &= queues - 1) {
		unsigned queue = (unsigned)__builtin_ctz(queues);
		ready = wl_later(
			ready, operation_done(wave, queue, wave->shared->queue_limit[queue] - 1U));
	}
	return ready;
}

uint64_t wl_wave_ready(struct wl_wave *wave, uint32_t index, bool jumps)
{
	const struct wl_cost *cost = &wave->shared->steps[index].cost;
	uint64_t start =
		wl_later(wl_event(wave->now, WL_NO_STALL, WL_NOBODY), wave->port_opens[cost->port]);
	if (wave->delays[0] | wave->delays[1] && cost->kind != WL_KIND_DELAY)
		start = wl_later(start, take_delay(wave));
	if (wl_is_vector_kind(cost->kind))
		return wave->ready ? wl_later(start, vector_ready(wave, index, cost)) : start;

	const struct wl_issue_model *issue = model_of(wave)->issue;
	switch (cost->kind) {
	case WL_KIND_SALU:
	case WL_KIND_SMEM:
		return wl_later(start, scalar_ready(wave, index));
	case WL_KIND_LDS:
	case WL_KIND_VMEM:
		return wl_later(start, memory_ready(wave, index, cost));
	case WL_KIND_WAIT:
		return wl_later(start, wait_ends(wave, index));
	case WL_KIND_DELAY:
		note_delay(wave, inst_at(wave, index));
		return start;
	case WL_KIND_NOP:
		return wl_event(wl_time_of(start) + cost->latency, WL_STALL_NOP, WL_NOBODY);
	case WL_KIND_BRANCH:
		start = wl_later(start, scalar_ready(wave, index));
		return !jumps ? start
			      : wl_event(wl_time_of(start) + issue->taken_branch - issue->slot +
						 cost->latency,
					 WL_STALL_BRANCH, WL_NOBODY);
	default:
		return start;
	}
}

static void close_port(struct wl_wave *wave, enum wl_port port, uint64_t until)
{
	wave->port_opens[port] = wl_later(wave->port_opens[port], until);
	wave->shared->port_opens[port] = MAX(wave->shared->port_opens[port], wl_time_of(until));
}

/* Returns the event at which the unit is free again. */
static uint64_t occupy(struct wl_wave *wave, const struct wl_cost *cost, uint32_t index,
		       uint64_t from)
{
	struct wl_shared *shared = wave->shared;
	shared->unit_free[cost->unit] = from + cost->busy;
	shared->horizon = MAX(shared->horizon, from + MAX(cost->busy, cost->latency));
	return wl_event(from + cost->busy, WL_STALL_UNIT + cost->unit, index);
}

static void occupy_vector_units(struct wl_wave *wave, const struct wl_cost *cost, uint32_t index,
				uint64_t from)
{
	const struct wl_model *model = model_of(wave);
	uint64_t free = occupy(wave, cost, index, from);
	uint64_t valu_free = free;
	if (cost->unit == WL_UNIT_MATRIX) {
		close_port(wave, WL_PORT_MATRIX, wl_advanced(free, model->matrix_queue));
		close_port(wave, WL_PORT_PACKED,
			   wl_event(wl_time_of(free) + model->packed_after_matrix, WL_STALL_PACKED,
				    index));
	} else if (cost->unit == WL_UNIT_TRANS) {
		close_port(wave, WL_PORT_TRANS, free);
	}
	if (cost->unit != WL_UNIT_VALU) {
		valu_free = wl_event(from + cost->valu, WL_STALL_UNIT + cost->unit, index);
		wave->shared->unit_free[WL_UNIT_VALU] = from + cost->valu;
	}
	close_port(wave, WL_PORT_VALU, valu_free);
	close_port(wave, wave->ready ? WL_PORT_TRANS : WL_PORT_PACKED, valu_free);
	close_port(wave, WL_PORT_MATRIX, wl_advanced(valu_free, model->matrix_queue));
}

static void write_results(struct wl_wave *wave, const struct wl_inst *inst, uint64_t ready)
{
	WL_FOR_DEFS(operand, inst)
		for (unsigned n = 0; n < operand->count; n++)
			wave->ready[operand->reg + n] = ready;
}

/* Returns when it issues, which is later than `time` if it stalls in the ALU. */
static uint64_t issue_vector_rdna(struct wl_wave *wave, const struct wl_cost *cost, uint32_t index,
				  uint64_t time, uint64_t sources)
{
	const uint64_t *unit_free = wave->shared->unit_free;
	const struct wl_inst *inst = inst_at(wave, index);
	uint64_t runs = MAX(MAX(time, wl_time_of(sources)),
			    MAX(unit_free[WL_UNIT_VALU], unit_free[cost->unit]));
	if (cost->unit != WL_UNIT_MATRIX)
		time = runs;

	uint64_t done = wl_event(runs + cost->latency, WL_STALL_DEPENDENCY, index);
	struct wl_alu_history *history = cost->kind == WL_KIND_TRANS ? &wave->trans : &wave->valu;
	history->issued[history->count % WL_ALU_HISTORY] = wl_event(time, WL_STALL_HANDOVER, index);
	history->done[history->count++ % WL_ALU_HISTORY] = done;
	write_results(wave, inst, done);
	occupy_vector_units(wave, cost, index, runs);
	return time;
}

static uint64_t issue_vector(struct wl_wave *wave, const struct wl_cost *cost, uint32_t index,
			     uint64_t time, uint64_t sources)
{
	if (wave->ready) {
		time = issue_vector_rdna(wave, cost, index, time, sources);
	} else {
		occupy_vector_units(wave, cost, index, time);
		wave->memory_may_issue =
			wl_later(wave->memory_may_issue,
				 wl_event(time + cost->memory_gap, WL_STALL_HANDOVER, index));
	}
	if (cost->writes_sgpr)
		wave->scalar_may_issue = wl_event(time + model_of(wave)->issue->valu_to_scalar,
						  WL_STALL_HANDOVER, index);
	return time;
}

static void issue_scalar(struct wl_wave *wave, const struct wl_cost *cost, uint32_t index,
			 uint64_t time)
{
	const struct wl_issue_model *issue = model_of(wave)->issue;
	close_port(wave, WL_PORT_SALU,
		   wl_event(time + cost->busy, WL_STALL_UNIT + WL_UNIT_SALU, index));
	if (wave->ready && cost->kind == WL_KIND_SALU && inst_at(wave, index)->defs) {
		uint64_t issued = wl_event(time, WL_STALL_DEPENDENCY, index);
		write_results(wave, inst_at(wave, index),
			      wl_postponed(issued, issue->scalar_latency));
		wave->scalar_written = wl_postponed(issued, issue->scalar_to_branch);
	}
}

static void count_operation(struct wl_wave *wave, uint32_t index, uint64_t issued, uint64_t done)
{
	uint32_t queues = wave->shared->steps[index].cost.queues;
	wave->used |= queues;
	for (; queues; queues &= queues - 1) {
		unsigned queue = (unsigned)__builtin_ctz(queues);
		uint64_t all_done = wl_later(done, operation_done(wave, queue, 0));
		wave->done[queue][wave->operations[queue]++ % WL_QUEUE_HISTORY] =
			wl_postponed(all_done, wave->skipped);
	}
	wave->wait_may_issue =
		wl_event(issued + model_of(wave)->issue->memory_to_wait, WL_STALL_HANDOVER, index);
	wave->shared->horizon = MAX(wave->shared->horizon, wl_time_of(done));
}

/* Requests of all waves queue for the unit, and issue stalls only when that queue is full. */
static void issue_memory(struct wl_wave *wave, const struct wl_cost *cost, uint32_t index,
			 uint64_t time)
{
	const struct wl_model *model = model_of(wave);
	uint64_t served = MAX(time, wave->shared->unit_free[cost->unit]);
	uint64_t free = occupy(wave, cost, index, served);
	uint64_t done = 0;
	if (cost->unit == WL_UNIT_LDS) {
		close_port(wave, WL_PORT_LDS_READ, wl_advanced(free, model->lds_read_queue));
		close_port(wave, WL_PORT_LDS_WRITE, wl_advanced(free, model->lds_write_queue));
		done = wl_event(served + MAX(cost->latency, cost->busy), WL_STALL_LDS_LATENCY,
				index);
	} else {
		close_port(wave, WL_PORT_VMEM, wl_advanced(free, model->vmem_queue));
		done = wl_event(served + MAX(cost->latency, cost->busy), WL_STALL_VMEM_LATENCY,
				index);
	}
	count_operation(wave, index, time, done);
	wave->touched_memory = true;
}

uint64_t wl_wave_issue(struct wl_wave *wave, uint32_t index, uint64_t time)
{
	const struct wl_cost *cost = &wave->shared->steps[index].cost;
	uint64_t awaited = 0;
	if (wl_is_vector_kind(cost->kind)) {
		if (cost->waits_in_alu)
			awaited = sources_ready(wave, inst_at(wave, index));
		time = issue_vector(wave, cost, index, time, awaited);
	} else if (cost->unit == WL_UNIT_SALU) {
		issue_scalar(wave, cost, index, time);
		if (cost->kind == WL_KIND_SMEM)
			count_operation(
				wave, index, time,
				wl_event(time + cost->latency, WL_STALL_SMEM_LATENCY, index));
	} else if (cost->unit != WL_NO_UNIT) {
		issue_memory(wave, cost, index, time);
	}
	wave->now = time + cost->issue;
	return awaited;
}

static uint64_t remaining(const struct wl_wave *wave, uint64_t time)
{
	return time > wave->now ? time - wave->now : 0;
}

uint64_t wl_backlog(const struct wl_wave *wave)
{
	uint64_t sum = remaining(wave, wl_time_of(wave->port_opens[WL_PORT_PACKED])) +
		       remaining(wave, wl_time_of(alu_done(&wave->valu, 0))) +
		       remaining(wave, wl_time_of(alu_done(&wave->trans, 0)));
	for (unsigned unit = 0; unit < WL_UNIT_COUNT; unit++)
		sum += remaining(wave, wave->shared->unit_free[unit]);
	for (uint32_t queues = wave->awaited & wave->used; queues; queues &= queues - 1) {
		unsigned queue = (unsigned)__builtin_ctz(queues);
		uint64_t cycles = 0;
		for (unsigned younger = 0;
		     (cycles = remaining(wave, wl_time_of(operation_done(wave, queue, younger))));
		     younger++)
			sum += cycles;
	}
	return sum;
}

void wl_restart_wave(struct wl_wave *wave, uint64_t time)
{
	wave->now = time;
	wave->skipped = 0;
	wave->awaited = wave->used = 0;
	wave->touched_memory = false;
	wave->delays[0] = wave->delays[1] = 0;
	memset(wave->operations, 0, sizeof(wave->operations));
}

struct wl_wave *wl_new_wave(struct wl_arena *arena, struct wl_shared *shared)
{
	struct wl_wave *wave = WL_NEW(arena, struct wl_wave, 1);
	memset(wave, 0, offsetof(struct wl_wave, done));
	wave->shared = shared;
	if (shared->timing->model->issue->exposes_latency)
		wave->ready = WL_ZEROED(arena, uint64_t, shared->registers);
	return wave;
}

void wl_init_shared(struct wl_shared *shared, struct wl_arena *arena,
		    const struct wl_timing *timing, struct wl_step *steps)
{
	const struct wl_code *code = timing->code;
	struct wl_waits *waits = WL_NEW(arena, struct wl_waits, code->inst_count);
	*shared = (struct wl_shared){ .timing = timing, .steps = steps, .waits = waits };
	for (enum wl_queue queue = 0; queue < WL_QUEUE_COUNT; queue++) {
		enum wl_counter counter = wl_counter_of(code->processor, queue);
		shared->counted_by[counter] |= 1U << queue;
		shared->queue_limit[queue] = (uint8_t)wl_counter_limit(code->processor, counter);
	}
	for (uint32_t index = 0; index < code->inst_count; index++) {
		if (timing->model->issue->exposes_latency)
			WL_FOR_OPERANDS(operand, &code->insts[index])
				shared->registers =
					MAX(shared->registers, operand->reg + operand->count + 1U);
		if (steps[index].cost.kind != WL_KIND_WAIT)
			continue;
		waits[index] = wl_waits_of(code->processor, &code->insts[index]);
		/* expcnt falls when the sources have been read, long before the operation ends. */
		for (unsigned counter = 0; counter < WL_VA_VDST; counter++)
			if (waits[index].count[counter] != WL_NO_WAIT && counter != WL_EXPCNT)
				steps[index].cost.awaits |= (uint16_t)(1U << counter);
	}
}
