/*
 * Issue is in order, so an instruction starts at the latest of the events that it waits for. An
 * event is one number with its time in the high bits, and why and by whom it was set in the low
 * ones. Taking the maximum then yields the stall's cause with its length.
 *
 * The clock never goes back within a function: old events just lie in the past.
 */
#include "sched/model/wave.h"

#include <sys/param.h>

#include "analyzer/isa/counters.h"
#include "analyzer/isa/decode.h"

enum {
	REASON_SHIFT = WL_TIMED_INST_BITS,
	TIME_SHIFT = REASON_SHIFT + 4,
	NOBODY = (1 << WL_TIMED_INST_BITS) - 1,

	MEMORY_COUNTERS = WL_VA_VDST,
	COUNTER_HISTORY = 64, /* no counter goes higher */
	ALU_HISTORY = 16,
	/* About eight requests wait in front of the LDS (ROCm/gfx950-gluon-tutorials). */
	LDS_QUEUE = 8,
};
_Static_assert(WL_STALL_COUNT <= 1 << (TIME_SHIFT - REASON_SHIFT), "a reason fits its bits");

struct counter {
	uint64_t done[COUNTER_HISTORY]; /* a ring: when each operation and all before it end */
	uint32_t count;
};

struct alu_history {
	uint64_t issued[ALU_HISTORY], done[ALU_HISTORY]; /* rings */
	uint32_t count;
};

struct loop_waits {
	unsigned counters; /* as bits */
	uint64_t carried;  /* cycles stalled on what the iteration before asked for */
};

struct wl_wave {
	const struct wl_schedule *schedule;
	const struct wl_model *model;
	uint64_t now;		       /* the earliest cycle for the next instruction */
	uint64_t horizon;	       /* the cycle by which all that has started is over */
	bool accumulates;	       /* stalls are added to those of the run before */
	unsigned awaited;	       /* counters that this route waits on, as bits */
	struct loop_waits *loop_waits; /* by loop */

	/* The rest are events. */
	uint64_t unit_free[WL_UNIT_COUNT];
	uint64_t memory_may_issue, scalar_may_issue, packed_may_issue, wait_may_issue;
	struct counter counters[MEMORY_COUNTERS];

	/* Only where latency is exposed. */
	uint64_t scalar_written;
	struct alu_history valu, trans;
	uint8_t delays[2], delay_skip; /* what the last s_delay_alu still asks for */
	uint64_t *ready;	       /* by register */
};

static uint64_t event(uint64_t time, enum wl_stall reason, uint32_t inst)
{
	return time << TIME_SHIFT | (uint64_t)reason << REASON_SHIFT | inst;
}

static uint64_t time_of(uint64_t event)
{
	return event >> TIME_SHIFT;
}

static uint8_t reason_of(uint64_t event)
{
	return event >> REASON_SHIFT & 0xf;
}

static uint32_t inst_of(uint64_t event)
{
	return event & NOBODY;
}

static uint64_t later(uint64_t a, uint64_t b)
{
	return MAX(a, b);
}

static uint64_t postponed(uint64_t event, uint64_t cycles)
{
	return event + (cycles << TIME_SHIFT);
}

static uint64_t advanced(uint64_t event, uint64_t cycles)
{
	return time_of(event) > cycles ? event - (cycles << TIME_SHIFT) : 0;
}

/* When the operation that has `younger` ones after it is over. */
static uint64_t counter_done(const struct counter *counter, unsigned younger)
{
	if (younger >= COUNTER_HISTORY)
		return 0;
	return counter->done[(counter->count - 1 - younger) % COUNTER_HISTORY];
}

static uint64_t alu_done(const struct alu_history *history, unsigned younger)
{
	return history->done[(history->count - 1 - younger) % ALU_HISTORY];
}

static uint64_t wait_ends(struct wl_wave *wave, const struct wl_inst *inst)
{
	struct wl_waits waits = wl_waits_of(wave->schedule->code->processor, inst);
	uint64_t end = 0;
	for (unsigned counter = 0; counter < MEMORY_COUNTERS; counter++) {
		if (waits.count[counter] == WL_NO_WAIT)
			continue;
		wave->awaited |= 1U << counter;
		end = later(end, counter_done(&wave->counters[counter], waits.count[counter]));
		end = later(end, wave->wait_may_issue);
	}
	if (waits.count[WL_VA_VDST] < ALU_HISTORY)
		end = later(end, alu_done(&wave->valu, waits.count[WL_VA_VDST]));
	if (waits.count[WL_VA_VDST] == 0)
		end = later(end, alu_done(&wave->trans, 0));
	if (waits.count[WL_VA_SDST] == 0 || waits.count[WL_VA_VCC] == 0)
		end = later(end, wave->scalar_may_issue);
	if (waits.count[WL_SA_SDST] == 0)
		end = later(end, wave->scalar_written);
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
	unsigned bits = (unsigned)wl_field(inst, WL_FIELD_SIMM16, 0);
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
	end = later(end, delay_ends(wave, wave->delays[1]));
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
		unsigned last = MIN(operand->reg + operand->count, WL_REGISTER_END) - 1;
		ready = later(ready, later(wave->ready[operand->reg], wave->ready[last]));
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
	for (unsigned younger = 0; younger < ALU_HISTORY; younger++) {
		uint64_t issued = wave->valu.issued[(wave->valu.count - 1 - younger) % ALU_HISTORY];
		uint64_t released = postponed(issued, wave->model->issue->valu_to_memory);
		if (time_of(released) <= wave->now)
			break;
		if (share_a_vgpr(inst, &wave->schedule->code->insts[inst_of(issued)]))
			return released;
	}
	return 0;
}

static void write_results(struct wl_wave *wave, const struct wl_inst *inst, uint64_t ready)
{
	WL_FOR_DEFS(operand, inst) {
		unsigned end = MIN(operand->reg + operand->count, WL_REGISTER_END);
		for (unsigned reg = operand->reg; reg < end; reg++)
			wave->ready[reg] = ready;
	}
}

static void occupy(struct wl_wave *wave, const struct wl_cost *cost, uint32_t index, uint64_t from)
{
	enum wl_stall reason = WL_STALL_UNIT + cost->unit;
	wave->unit_free[cost->unit] = event(from + cost->busy, reason, index);
	if (cost->valu)
		wave->unit_free[WL_UNIT_VALU] = event(from + cost->valu, reason, index);
	wave->horizon = MAX(wave->horizon, from + MAX(cost->busy, cost->latency));
}

/* Each issue_ function takes the earliest start so far, and returns the real one. */
static uint64_t issue_vector_gcn(struct wl_wave *wave, uint32_t index, uint64_t start)
{
	const struct wl_cost *cost = &wave->schedule->steps[index].cost;
	start = later(start, later(wave->unit_free[WL_UNIT_VALU], wave->unit_free[cost->unit]));
	if (cost->avoids_matrix)
		start = later(start, wave->packed_may_issue);

	uint64_t time = time_of(start);
	occupy(wave, cost, index, time);
	wave->memory_may_issue = later(wave->memory_may_issue,
				       event(time + cost->memory_gap, WL_STALL_HANDOVER, index));
	if (cost->unit == WL_UNIT_MATRIX)
		wave->packed_may_issue = event(time + cost->busy + wave->model->packed_after_matrix,
					       WL_STALL_PACKED, index);
	return start;
}

static uint64_t issue_vector_rdna(struct wl_wave *wave, uint32_t index, uint64_t start)
{
	const struct wl_code *code = wave->schedule->code;
	struct wl_step *step = &wave->schedule->steps[index];
	const struct wl_cost *cost = &step->cost;
	uint64_t free =
		later(start, later(wave->unit_free[WL_UNIT_VALU], wave->unit_free[cost->unit]));
	uint64_t runs = later(free, sources_ready(wave, &code->insts[index]));
	uint64_t time = time_of(runs);

	if (cost->unit == WL_UNIT_MATRIX) {
		start = later(start, advanced(runs, wave->model->matrix_queue));
	} else {
		start = runs;
		/* From gfx11, a wave that no s_delay_alu holds back stalls in the shared ALU. */
		if (!wl_is(code->processor, WL_GFX10))
			step->valu_stall = (uint8_t)MIN(time - time_of(free), UINT8_MAX);
	}

	uint64_t done = event(time + cost->latency, WL_STALL_DEPENDENCY, index);
	struct alu_history *history = cost->kind == WL_KIND_TRANS ? &wave->trans : &wave->valu;
	history->issued[history->count % ALU_HISTORY] =
		event(time_of(start), WL_STALL_HANDOVER, index);
	history->done[history->count++ % ALU_HISTORY] = done;
	write_results(wave, &code->insts[index], done);
	occupy(wave, cost, index, time);
	return start;
}

static uint64_t issue_vector(struct wl_wave *wave, uint32_t index, uint64_t start)
{
	const struct wl_issue_model *issue = wave->model->issue;
	start = issue->exposes_latency ? issue_vector_rdna(wave, index, start)
				       : issue_vector_gcn(wave, index, start);
	if (wave->schedule->code->insts[index].classes & WL_WRITES_SGPR)
		wave->scalar_may_issue =
			event(time_of(start) + issue->valu_to_scalar, WL_STALL_HANDOVER, index);
	return start;
}

static uint64_t issue_scalar(struct wl_wave *wave, uint32_t index, uint64_t start)
{
	const struct wl_issue_model *issue = wave->model->issue;
	const struct wl_inst *inst = &wave->schedule->code->insts[index];
	if (!issue->exposes_latency)
		return later(start, wave->scalar_may_issue);

	uint64_t ready = sources_ready(wave, inst);
	if (inst->classes & WL_CONDITIONAL)
		return later(start,
			     postponed(ready, issue->scalar_to_branch - issue->scalar_latency));
	start = later(start, ready);
	if (inst->classes & WL_SALU && inst->defs) {
		uint64_t issued = event(time_of(start), WL_STALL_DEPENDENCY, index);
		write_results(wave, inst, postponed(issued, issue->scalar_latency));
		wave->scalar_written = postponed(issued, issue->scalar_to_branch);
	}
	return start;
}

static void count_operation(struct wl_wave *wave, uint32_t index, uint64_t issued, uint64_t done)
{
	for (unsigned bits = wave->schedule->steps[index].cost.counters; bits; bits &= bits - 1) {
		struct counter *counter = &wave->counters[__builtin_ctz(bits)];
		uint64_t all_done = later(done, counter_done(counter, 0));
		counter->done[counter->count++ % COUNTER_HISTORY] = all_done;
	}
	wave->wait_may_issue =
		event(issued + wave->model->issue->memory_to_wait, WL_STALL_HANDOVER, index);
	wave->horizon = MAX(wave->horizon, time_of(done));
}

static uint64_t issue_memory(struct wl_wave *wave, uint32_t index, uint64_t start)
{
	const struct wl_inst *inst = &wave->schedule->code->insts[index];
	const struct wl_cost *cost = &wave->schedule->steps[index].cost;
	bool is_lds = cost->unit == WL_UNIT_LDS;

	if (wave->model->issue->exposes_latency)
		start = later(start,
			      later(sources_ready(wave, inst), registers_released(wave, inst)));
	else
		start = later(start, wave->memory_may_issue);
	/* Requests queue for the unit, and issue stalls only when that queue is full. */
	uint64_t free = wave->unit_free[cost->unit];
	start = later(start, advanced(free, is_lds ? LDS_QUEUE * cost->busy : cost->latency));

	/* VMEM latency was measured under load, so it contains the time in the queue. */
	uint64_t issued = time_of(start);
	uint64_t served = MAX(issued, time_of(free));
	uint64_t done = MAX((is_lds ? served : issued) + cost->latency, served + cost->busy);
	occupy(wave, cost, index, served);
	count_operation(wave, index, issued,
			event(done, is_lds ? WL_STALL_LDS_LATENCY : WL_STALL_VMEM_LATENCY, index));
	return start;
}

/* When the instruction issues, as an event. */
static uint64_t issue(struct wl_wave *wave, uint32_t index, bool jumps)
{
	const struct wl_inst *inst = &wave->schedule->code->insts[index];
	const struct wl_cost *cost = &wave->schedule->steps[index].cost;
	const struct wl_issue_model *model = wave->model->issue;
	uint64_t start = event(wave->now, WL_NO_STALL, NOBODY);

	if (cost->kind == WL_KIND_DELAY) {
		note_delay(wave, inst);
		return start;
	}
	if (wave->delays[0] | wave->delays[1])
		start = later(start, take_delay(wave));
	if (wl_is_vector_kind(cost->kind))
		return issue_vector(wave, index, start);

	switch (cost->kind) {
	case WL_KIND_SALU:
		return issue_scalar(wave, index, start);
	case WL_KIND_SMEM:
		start = issue_scalar(wave, index, start);
		count_operation(
			wave, index, time_of(start),
			event(time_of(start) + cost->latency, WL_STALL_SMEM_LATENCY, index));
		return start;
	case WL_KIND_LDS:
	case WL_KIND_VMEM:
		return issue_memory(wave, index, start);
	case WL_KIND_WAIT:
		return later(start, wait_ends(wave, inst));
	case WL_KIND_NOP:
		return event(time_of(start) + cost->latency, WL_STALL_NOP, NOBODY);
	case WL_KIND_BARRIER:
		return event(time_of(start) + cost->latency, WL_STALL_BARRIER, NOBODY);
	case WL_KIND_BRANCH:
		start = issue_scalar(wave, index, start);
		if (!jumps)
			return start;
		return event(time_of(start) + model->taken_branch - model->slot, WL_STALL_BRANCH,
			     NOBODY);
	default:
		return start;
	}
}

static void run_block(struct wl_wave *wave, const struct wl_leg *leg)
{
	for (uint32_t index = leg->first; index < leg->end; index++) {
		struct wl_step *step = &wave->schedule->steps[index];
		/* Only a call stands inside a block, and that always jumps. */
		uint64_t start = issue(wave, index, leg->jumps || index + 1 < leg->end);
		uint32_t stall = (uint32_t)(time_of(start) - wave->now);
		wave->now = time_of(start) + step->cost.issue;
		step->stall = wave->accumulates ? step->stall + stall : stall;
		if (stall) {
			step->reason = reason_of(start);
			step->cause = inst_of(start) == NOBODY ? WL_NONE : inst_of(start);
		}
	}
}

static void drain(struct wl_wave *wave)
{
	/* No delay between two instructions is as long as this. */
	wave->now = MAX(wave->now, wave->horizon) + UINT8_MAX;
	wave->delays[0] = wave->delays[1] = 0;
}

static uint64_t remaining(const struct wl_wave *wave, uint64_t event)
{
	return time_of(event) > wave->now ? time_of(event) - wave->now : 0;
}

/* What the code before the loop asked for stands in for what an earlier iteration would have. */
static void pass_loop(struct wl_wave *wave, uint32_t loop)
{
	struct wl_scope *scope = &wave->schedule->scopes[loop];
	const struct loop_waits *waits = &wave->loop_waits[loop];
	uint64_t done = 0;
	for (unsigned bits = waits->counters; bits; bits &= bits - 1)
		done = later(done, counter_done(&wave->counters[__builtin_ctz(bits)], 0));
	wave->awaited |= waits->counters;

	scope->entry_stall = (uint32_t)remaining(wave, advanced(done, waits->carried));
	scope->entry_reason = reason_of(done);
	/* Nothing in flight outlasts this much of the loop, and the clock has few bits. */
	wave->now += scope->entry_stall + MIN(scope->cycles_alone, 2 * (uint64_t)WL_MAX_LATENCY);
}

/* Returns the cycles that it took. */
static uint64_t run(struct wl_wave *wave, struct wl_route route)
{
	uint64_t begin = wave->now;
	WL_FOR_LEGS(leg, route) {
		if (leg->detached)
			drain(wave);
		if (leg->loop == WL_NONE)
			run_block(wave, leg);
		else
			pass_loop(wave, leg->loop);
	}
	return wave->now - begin;
}

void wl_run_once(struct wl_wave *wave, struct wl_route route)
{
	drain(wave);
	wave->awaited = 0;
	run(wave, route);
}

/* A measure of all that is under way and can delay the next iteration. */
static uint64_t backlog(const struct wl_wave *wave)
{
	uint64_t sum = remaining(wave, wave->packed_may_issue) +
		       remaining(wave, alu_done(&wave->valu, 0)) +
		       remaining(wave, alu_done(&wave->trans, 0));
	for (unsigned unit = 0; unit < WL_UNIT_COUNT; unit++)
		sum += remaining(wave, wave->unit_free[unit]);
	for (unsigned bits = wave->awaited; bits; bits &= bits - 1) {
		const struct counter *counter = &wave->counters[__builtin_ctz(bits)];
		uint64_t cycles;
		for (unsigned younger = 0;
		     (cycles = remaining(wave, counter_done(counter, younger))); younger++)
			sum += cycles;
	}
	return sum;
}

/* A queue that is still filling will be full, and issue will then stall by what it grew by. */
static void charge_queue_growth(struct wl_wave *wave, const uint64_t *queued_before)
{
	uint64_t growth = 0;
	uint64_t slowest = 0;
	for (unsigned unit = 0; unit < WL_UNIT_COUNT; unit++) {
		uint64_t queued = remaining(wave, wave->unit_free[unit]);
		if (queued > queued_before[unit] + growth) {
			growth = queued - queued_before[unit];
			slowest = wave->unit_free[unit];
		}
	}
	if (!growth)
		return;
	struct wl_step *step = &wave->schedule->steps[inst_of(slowest)];
	if (growth > step->stall) {
		step->reason = reason_of(slowest);
		step->cause = inst_of(slowest);
	}
	step->stall += (uint32_t)growth;
}

/* For a loop that stalls only in some iterations, as one that loads far ahead does. */
static void average_iterations(struct wl_wave *wave, struct wl_route route, unsigned iterations)
{
	uint64_t queued[WL_UNIT_COUNT];
	for (unsigned unit = 0; unit < WL_UNIT_COUNT; unit++)
		queued[unit] = remaining(wave, wave->unit_free[unit]);
	for (unsigned i = 0; i < iterations; i++) {
		wave->accumulates = i > 0;
		run(wave, route);
	}
	wave->accumulates = false;
	charge_queue_growth(wave, queued);

	uint64_t carried = iterations / 2;
	WL_FOR_ROUTE(index, route) {
		struct wl_step *step = &wave->schedule->steps[index];
		carried += step->stall;
		step->stall = (uint32_t)(carried / iterations);
		carried %= iterations;
	}
}

static void repeat_until_steady(struct wl_wave *wave, struct wl_route route)
{
	enum {
		LEAST_WARM_UP = 4,
		MOST_WARM_UP = 64,
		AVERAGED = 12, /* a multiple of the periods 2, 3, 4 and 6 */
	};
	uint64_t before = 0;
	uint64_t elapsed = 0;
	uint64_t settling = 4 * (uint64_t)wave->schedule->timing.latency[WL_VMEM_LATENCY];
	for (unsigned iteration = 1; iteration < MOST_WARM_UP; iteration++) {
		uint64_t after = backlog(wave);
		if (after == before)
			return;
		if (iteration >= LEAST_WARM_UP && elapsed > settling)
			break;
		before = after;
		elapsed += run(wave, route);
	}
	average_iterations(wave, route, AVERAGED);
}

static uint64_t total_stall(const struct wl_wave *wave, struct wl_route route)
{
	uint64_t total = 0;
	WL_FOR_ROUTE(index, route)
		total += wave->schedule->steps[index].stall;
	return total;
}

void wl_run_loop(struct wl_wave *wave, uint32_t loop)
{
	struct wl_route route = wave->schedule->scopes[loop].route;
	struct loop_waits *waits = &wave->loop_waits[loop];
	wl_run_once(wave, route);
	uint64_t first = total_stall(wave, route);
	repeat_until_steady(wave, route);
	uint64_t steady = total_stall(wave, route);
	*waits = (struct loop_waits){ wave->awaited, steady > first ? steady - first : 0 };
}

struct wl_wave *wl_new_wave(struct wl_arena *arena, const struct wl_schedule *schedule)
{
	struct wl_wave *wave = WL_ZEROED(arena, struct wl_wave, 1);
	wave->schedule = schedule;
	wave->model = schedule->timing.model;
	wave->loop_waits = WL_NEW(arena, struct loop_waits, schedule->loops.count);
	if (wave->model->issue->exposes_latency)
		wave->ready = WL_ZEROED(arena, uint64_t, WL_REGISTER_END);
	return wave;
}
