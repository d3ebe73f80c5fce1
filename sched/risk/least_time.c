#include "sched/risk/least_time.h"

#include <sys/param.h>

#include "analyzer/flow/walk.h"
#include "sched/model/cost.h"

enum {
	REMEMBERED_KINDS = 64,
	/* For all the questions about one function, which keeps the time linear. */
	STEPS_FOR_ANY = 1 << 20,
	STEPS_PER_INSTRUCTION = 128,
};

/* Matrix instructions of one pipe issue no faster than their passes allow. */
enum pipe {
	NO_PIPE,
	XDL_PIPE,
	F32_PIPE,
	F64_PIPE
};

/* What a vector instruction holds, in cycles from its issue. */
struct occupation {
	const struct wl_kind *kind;
	uint8_t valu, matrix;
	uint8_t pipe;
	bool needs_matrix_idle;
};

/* Where one path stands. It fits the state of a walk. */
union moment {
	struct {
		uint16_t now;		     /* the earliest that the next instruction issues */
		uint16_t valu_at, matrix_at; /* when each unit is free */
		uint8_t pipe;		     /* that is busy */
		/* Which units an instruction has taken since the cause did. */
		bool valu_retaken : 1, matrix_retaken : 1;
	};
	uint64_t state;
};

struct arrival {
	uint32_t question;
	union moment earliest;
};

struct wl_stopwatch {
	struct wl_timing timing;
	unsigned slot;
	bool counts_valu;
	struct wl_path_walk walk;
	struct arrival *arrivals; /* for each block */
	struct occupation occupations[REMEMBERED_KINDS];
	int64_t steps_left;
	/* The last question, which the spacing rules ask once for each operand. */
	uint32_t question, cause, use;
	unsigned limit, answer;
};

static enum pipe pipe_of(const struct wl_inst *inst)
{
	if (!(inst->classes & WL_MFMA))
		return NO_PIPE;
	return inst->classes & WL_XDL ? XDL_PIPE : inst->classes & WL_DGEMM ? F64_PIPE : F32_PIPE;
}

/* AMD's guides give the passes of every matrix instruction. The rest counts only if measured. */
static const struct occupation *occupation_of(const struct wl_analysis *analysis, uint32_t index)
{
	struct wl_stopwatch *watch = analysis->stopwatch;
	const struct wl_kind *kind = analysis->classified.kinds[index];
	struct occupation *known = &watch->occupations[kind->op % REMEMBERED_KINDS];
	if (known->kind == kind)
		return known;
	const struct wl_inst *inst = &analysis->code->insts[index];
	struct wl_cost cost = wl_cost_of(&watch->timing, inst);
	*known = (struct occupation){ .kind = kind, .pipe = pipe_of(inst) };
	if (known->pipe)
		known->matrix = (uint8_t)cost.busy;
	/* Nothing in double precision was measured. */
	if (watch->counts_valu && !(inst->classes & (WL_F64 | WL_DGEMM))) {
		known->valu = (uint8_t)(known->pipe ? cost.valu : cost.busy);
		known->needs_matrix_idle = cost.port == WL_PORT_PACKED;
	}
	return known;
}

/* A rule's figure already allows for the time that the use waits for the cause itself. */
static unsigned issue_time(const union moment *moment, const struct occupation *needs, bool is_use)
{
	unsigned time = moment->now;
	if ((needs->pipe ? needs->pipe == moment->pipe : needs->needs_matrix_idle) &&
	    (!is_use || moment->matrix_retaken))
		time = MAX(time, moment->matrix_at);
	if (!needs->pipe && (!is_use || moment->valu_retaken))
		time = MAX(time, moment->valu_at);
	return time;
}

static bool occupies_unit(const struct wl_stopwatch *watch, const struct wl_inst *inst)
{
	/* RDNA issues into a queue, and so runs ahead of its units. */
	return inst->classes & WL_VALU && !watch->timing.model->issue->exposes_latency;
}

static void pass(const struct wl_analysis *analysis, union moment *moment, uint32_t index)
{
	const struct wl_stopwatch *watch = analysis->stopwatch;
	const struct wl_inst *inst = &analysis->code->insts[index];
	if (!occupies_unit(watch, inst)) {
		unsigned cycles = watch->slot;
		if (inst->op == WL_OP_S_NOP || inst->op == WL_OP_S_DELAY_ALU ||
		    inst->op == WL_OP_S_WAITCNT_DEPCTR) {
			struct wl_cost cost = wl_cost_of(&watch->timing, inst);
			cycles = cost.issue + cost.latency;
		}
		moment->now = (uint16_t)(moment->now + cycles);
		return;
	}
	const struct occupation *holds = occupation_of(analysis, index);
	unsigned start = issue_time(moment, holds, false);
	moment->now = (uint16_t)(start + watch->slot);
	moment->valu_at = (uint16_t)(start + holds->valu);
	moment->valu_retaken = true;
	if (holds->pipe) {
		moment->matrix_at = (uint16_t)(start + holds->matrix);
		moment->pipe = holds->pipe;
		moment->matrix_retaken = true;
	}
}

static union moment after_cause(const struct wl_analysis *analysis, uint32_t cause)
{
	union moment moment = { .state = 0 };
	pass(analysis, &moment, cause);
	/* The wait states behind a slow VALU may be counted from its last cycle. */
	if (!moment.pipe)
		moment.valu_at = 0;
	moment.valu_retaken = moment.matrix_retaken = false;
	return moment;
}

/* A path that is behind an earlier one in every way goes on as that one, so states are few. */
static union moment no_later_than_before(struct wl_stopwatch *watch, uint32_t block,
					 union moment moment)
{
	struct arrival *arrival = &watch->arrivals[block];
	union moment earliest = arrival->earliest;
	if (arrival->question != watch->question || moment.now < earliest.now)
		*arrival = (struct arrival){ watch->question, moment };
	else if (moment.now >= MAX(earliest.valu_at, earliest.matrix_at))
		return earliest;
	return moment;
}

static unsigned search(struct wl_analysis *analysis, uint32_t cause, uint32_t use, unsigned least)
{
	struct wl_stopwatch *watch = analysis->stopwatch;
	const struct wl_code *code = analysis->code;
	struct wl_path_walk *walk = &watch->walk;
	walk->code = code;
	wl_start_walk(walk, wl_block_index(code, cause), cause);
	bool may_arrive = false;
	for (struct wl_span span; wl_next_span(walk, &span);) {
		union moment moment = { .state = span.state };
		if (walk->next == 1)
			moment = after_cause(analysis, cause);
		uint32_t i = span.first;
		for (; i < span.end && i != use && moment.now < least; i++)
			pass(analysis, &moment, i);
		watch->steps_left -= 8 + (int64_t)(i - span.first);
		if (watch->steps_left < 0)
			return 0;
		may_arrive |= i < span.end || moment.now >= least;
		if (moment.now >= least)
			continue;
		if (i == span.end) {
			span.state = no_later_than_before(watch, span.block, moment).state;
			wl_walk_on(walk, &span);
		} else if (occupies_unit(watch, &code->insts[use])) {
			least = MIN(least, issue_time(&moment, occupation_of(analysis, use), true));
		} else {
			least = moment.now;
		}
	}
	return may_arrive ? least : 0;
}

static struct wl_stopwatch *new_stopwatch(struct wl_arena *arena, const struct wl_code *code)
{
	struct wl_stopwatch *watch = WL_ZEROED(arena, struct wl_stopwatch, 1);
	watch->timing = (struct wl_timing){ .code = code, .model = wl_model_of(code->processor) };
	watch->slot = watch->timing.model->issue->slot;
	watch->counts_valu = wl_compared_with(code->processor);
	watch->walk = (struct wl_path_walk){ .arena = arena, .is_forward = true };
	watch->arrivals = WL_ZEROED(arena, struct arrival, code->block_count);
	watch->steps_left = STEPS_FOR_ANY + (int64_t)STEPS_PER_INSTRUCTION * code->inst_count;
	return watch;
}

unsigned wl_least_time(struct wl_analysis *analysis, uint32_t cause, uint32_t use, unsigned limit)
{
	if (!analysis->stopwatch)
		analysis->stopwatch = new_stopwatch(analysis->arena, analysis->code);
	struct wl_stopwatch *watch = analysis->stopwatch;
	if (watch->cause != cause || watch->use != use || watch->limit != limit) {
		watch->question++;
		watch->cause = cause;
		watch->use = use;
		watch->limit = limit;
		watch->answer = search(analysis, cause, use, limit);
	}
	return watch->answer;
}
