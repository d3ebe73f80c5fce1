#include "sched/risk/risk.h"

#include <string.h>
#include <sys/param.h>

#include "analyzer/flow/walk.h"
#include "sched/model/model.h"
#include "sched/risk/least_time.h"

/*
 * The slowest that the traces named in model.c show, in cycles: a load in a small GEMM on RDNA, a
 * cold scalar load on gfx950, and a 128-bit LDS read behind a full queue of eight on gfx942.
 */
enum {
	SLOWEST_VMEM = 900,
	SLOWEST_SMEM = 1400,
	SLOWEST_LDS = 64 + 8 * 32,
	FAR_SLOWER = 4, /* times those */
	MOST_SPANS = 256,
};

struct latency {
	const char *name; /* null if it is not known */
	unsigned best;
	unsigned far; /* from here on, only hardware far slower than any measured is too late */
};

static struct latency latency_of(const struct wl_processor *processor, const struct wl_inst *inst)
{
	const uint16_t *best = wl_model_of(processor)->latency;
	if (inst->classes & WL_SMEM)
		return (struct latency){ "a scalar load", best[WL_SMEM_LATENCY],
					 FAR_SLOWER * SLOWEST_SMEM };
	if ((inst->classes & (WL_DS | WL_GDS | WL_ASYNC)) == WL_DS)
		return (struct latency){ inst->defs ? "an LDS read" : "an LDS write",
					 best[WL_LDS_LATENCY], FAR_SLOWER * SLOWEST_LDS };
	if (!(inst->classes & (WL_VMEM | WL_TENSOR)))
		return (struct latency){ 0 };
	/* At best it hits in the cache, as the reload of a spill does. */
	return (struct latency){ inst->classes & (WL_LDS_DMA | WL_TENSOR) ? "a transfer"
									  : "a vector load",
				 MIN(best[WL_VMEM_LATENCY], WL_SCRATCH_LATENCY),
				 FAR_SLOWER * SLOWEST_VMEM };
}

static bool counts_on(const struct wl_processor *processor, const struct wl_inst *inst,
		      enum wl_counter counter)
{
	for (unsigned queues = wl_queues_of(processor, inst); queues; queues &= queues - 1)
		if (wl_counter_of(processor, (enum wl_queue)__builtin_ctz(queues)) == counter)
			return true;
	return false;
}

/* Walks back. The state counts the counter's operations, up to one more than the wait leaves. */
static bool span_had_time(struct wl_analysis *analysis, const struct wl_hazard *hazard,
			  enum wl_counter counter, struct wl_span *span, bool *goes_on)
{
	const struct wl_processor *processor = analysis->code->processor;
	unsigned count = hazard->guard.waits.count[counter];
	/* A wait for 0 completes the scalar loads too, which are slower, and in no order. */
	bool takes_scalars = !count && counter == wl_counter_of(processor, WL_QUEUE_SCALAR);
	*goes_on = false;
	for (uint32_t i = span->end; i-- > span->first;) {
		const struct wl_inst *inst = &analysis->code->insts[i];
		if (wl_drains_of(processor, inst) & WL_DRAIN(counter))
			return true;
		if (inst->classes & WL_VALU || !counts_on(processor, inst, counter))
			continue;
		unsigned far = latency_of(processor, inst).far;
		if ((span->state == count || (takes_scalars && !(inst->classes & WL_DS))) &&
		    (!far || wl_least_time(analysis, i, hazard->inst, far) < far))
			return false;
		span->state += span->state <= count;
		if (span->state > count && !takes_scalars)
			return true;
	}
	return *goes_on = true;
}

/*
 * The engines go on as if a finding's wait were there, so it stands for every operation that the
 * wait would complete. Whether the youngest of those on each path has had time to spare.
 */
static bool all_had_time(struct wl_analysis *analysis, const struct wl_hazard *hazard,
			 enum wl_counter counter)
{
	const struct wl_code *code = analysis->code;
	struct wl_path_walk walk = { .arena = analysis->arena, .code = code };
	wl_start_walk(&walk, wl_block_index(code, hazard->inst), hazard->inst);
	for (struct wl_span span; wl_next_span(&walk, &span);) {
		bool goes_on = false;
		if (walk.next > MOST_SPANS ||
		    !span_had_time(analysis, hazard, counter, &span, &goes_on))
			return false;
		if (goes_on)
			wl_walk_on(&walk, &span);
	}
	return true;
}

static bool is_unlikely(struct wl_analysis *analysis, const struct wl_hazard *hazard, unsigned far)
{
	unsigned counters = wl_counters_in(&hazard->guard.waits);
	return hazard->timing.least >= far && wl_compared_with(analysis->code->processor) &&
	       __builtin_popcount(counters) == 1 &&
	       all_had_time(analysis, hazard, (enum wl_counter)__builtin_ctz(counters));
}

static void weigh_missing_wait(struct wl_analysis *analysis, struct wl_hazard *hazard)
{
	const struct wl_code *code = analysis->code;
	struct latency latency = latency_of(code->processor, &code->insts[hazard->cause]);
	if (!latency.name)
		return;
	hazard->timing = (struct wl_hazard_timing){
		.least =
			(uint16_t)wl_least_time(analysis, hazard->cause, hazard->inst, latency.far),
		.latency = (uint16_t)latency.best,
		.operation = latency.name,
		.is_measured = wl_compared_with(code->processor),
	};
	if (hazard->severity != WL_ERROR || !hazard->timing.least)
		return;
	/* The quickest path may be one on which the wait is there. `distance` is of the others. */
	unsigned issued =
		(unsigned)MAX(hazard->distance, 0) * wl_model_of(code->processor)->issue->slot;
	/* At a barrier the use is another wave's, and comes at a time that is not known. */
	bool is_own_use = !(code->insts[hazard->inst].classes & WL_BARRIER);
	if (is_own_use && MAX(hazard->timing.least, issued) < latency.best) {
		hazard->risk = WL_RISK_EXPOSED;
	} else if (is_unlikely(analysis, hazard, latency.far)) {
		hazard->risk = WL_RISK_UNLIKELY;
		hazard->severity = WL_WARNING;
	} else {
		hazard->risk = WL_RISK_RACY;
	}
}

/* The other counters tell when sources have been read, for which the model has no time. */
static bool awaits_memory(const struct wl_hazard *hazard)
{
	unsigned memory = WL_DRAIN(WL_LOADCNT) | WL_DRAIN(WL_DSCNT) | WL_DRAIN(WL_SAMPLECNT) |
			  WL_DRAIN(WL_BVHCNT) | WL_DRAIN(WL_KMCNT) | WL_DRAIN(WL_ASYNCCNT) |
			  WL_DRAIN(WL_TENSORCNT);
	return (!strcmp(hazard->rule->group, "counters") || !strcmp(hazard->rule->group, "lds")) &&
	       wl_counters_in(&hazard->guard.waits) & memory;
}

/* Only where every instruction takes a slot are wait states a time. Elsewhere this gives 0. */
static unsigned cycles_of(const struct wl_processor *processor, unsigned wait_states)
{
	const struct wl_issue_model *issue = wl_model_of(processor)->issue;
	return issue->exposes_latency ? 0 : issue->slot * (wait_states + 1);
}

static bool covers(struct wl_analysis *analysis, uint32_t cause, uint32_t use, unsigned wait_states)
{
	unsigned cycles = cycles_of(analysis->code->processor, wait_states);
	return cycles && cause + 1 != use && wl_least_time(analysis, cause, use, cycles) == cycles;
}

static void time_missing_states(struct wl_analysis *analysis, struct wl_hazard *hazard)
{
	unsigned cycles = cycles_of(analysis->code->processor,
				    (unsigned)hazard->have + hazard->guard.wait_states);
	if (cycles)
		hazard->timing = (struct wl_hazard_timing){
			.least = (uint16_t)wl_least_time(analysis, hazard->cause, hazard->inst,
							 cycles),
			.latency = (uint16_t)cycles,
		};
}

static void weigh(struct wl_analysis *analysis)
{
	for (size_t n = 0; n < analysis->hazards.count; n++) {
		struct wl_hazard *hazard = &analysis->hazards.items[n];
		if (hazard->cause == WL_NONE || hazard->severity < analysis->options->severity)
			continue;
		if (hazard->counts_distance && hazard->guard.wait_states)
			time_missing_states(analysis, hazard);
		else if (hazard->severity > WL_NOTE && awaits_memory(hazard))
			weigh_missing_wait(analysis, hazard);
	}
}

const struct wl_risk_model wl_risk_in_cycles = { covers, weigh };
