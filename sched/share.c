/*
 * Stepping up to twenty waves through every instruction would cost twenty times what one does,
 * to find again the delays within a wave, which other waves do not change. So the lone wave's
 * run is cut into short bursts, each with its length and its work for each unit, and the waves
 * are stepped through those. A unit serves bursts in the order in which they start.
 *
 * The waves start evenly spread over the route and go round it, as do those of different
 * workgroups in a loop, or in a kernel whose finished waves are replaced.
 */
#include "sched/share.h"

#include <sys/param.h>

enum {
	BURST_INSTRUCTIONS = 32,
	LAG_HISTORY = 16,
	/* A route of fewer bursts is run once to let the waves settle, and then twice more. */
	SHORT_ROUTE = 32,
	WAVE_BITS = 5,
};
_Static_assert(WL_MAX_SIMD_WAVES <= 1 << WAVE_BITS, "a wave's number fits its bits");

struct burst {
	uint32_t work[WL_UNIT_COUNT];
	uint32_t length; /* for a lone wave, after the stall */
	uint32_t stall;	 /* a lone wave's wait for memory, with which it starts */
	uint32_t reach;	 /* how many bursts ago that memory was asked for */
	uint32_t first;	 /* instruction */
	uint32_t instructions;
	uint64_t waited, delayed; /* summed over the waves and laps that count */
};

struct runner {
	uint32_t burst;
	uint32_t steps;
	/* A ring: how far it was behind a lone wave after each of its last bursts. */
	int64_t lag[LAG_HISTORY];
};

struct wl_simd {
	const struct wl_schedule *schedule;
	struct wl_arena *arena;
	uint32_t *burst_of; /* by instruction */
	WL_LIST(struct burst) bursts;

	uint64_t unit_free[WL_UNIT_COUNT];
	struct runner runners[WL_MAX_SIMD_WAVES];
};

static bool waits_for_memory(const struct wl_step *step)
{
	return step->stall && step->reason <= WL_STALL_SMEM_LATENCY;
}

static void cut_block(struct wl_simd *simd, const struct wl_leg *leg)
{
	struct burst *burst =
		simd->bursts.count ? &simd->bursts.items[simd->bursts.count - 1] : NULL;
	for (uint32_t inst = leg->first; inst < leg->end; inst++) {
		const struct wl_step *step = &simd->schedule->steps[inst];
		bool waits = waits_for_memory(step);
		if (!burst || waits || burst->instructions == BURST_INSTRUCTIONS) {
			burst = WL_APPEND(simd->arena, &simd->bursts);
			*burst = (struct burst){ .first = inst, .stall = waits ? step->stall : 0 };
		}
		burst->instructions++;
		burst->length += step->cost.issue + (waits ? 0 : step->stall);
		if (step->cost.unit != WL_NO_UNIT)
			burst->work[step->cost.unit] += step->cost.busy;
		burst->work[WL_UNIT_VALU] += (unsigned)step->cost.valu + step->valu_stall;
		simd->burst_of[inst] = (uint32_t)simd->bursts.count - 1;
	}
}

static void cut_route(struct wl_simd *simd, struct wl_route route)
{
	simd->bursts.count = 0;
	WL_FOR_LEGS(leg, route)
		cut_block(simd, leg);

	uint32_t count = (uint32_t)simd->bursts.count;
	for (uint32_t i = 0; i < count; i++) {
		struct burst *burst = &simd->bursts.items[i];
		if (!burst->stall)
			continue;
		uint32_t source = simd->burst_of[simd->schedule->steps[burst->first].cause];
		burst->reach = MIN(source < i ? i - source : i + count - source, LAG_HISTORY);
	}
}

/* Returns when the runner is ready for its next burst, the wait for memory included. */
static uint64_t run_burst(struct wl_simd *simd, struct runner *runner, uint64_t start, bool counts)
{
	struct burst *burst = &simd->bursts.items[runner->burst];
	uint64_t end = start + burst->length;
	for (unsigned unit = 0; unit < WL_UNIT_COUNT; unit++) {
		/* A lone wave leaves work queued when a burst ends. That much is no delay. */
		uint64_t served = MAX(simd->unit_free[unit], start);
		uint32_t work = burst->work[unit];
		simd->unit_free[unit] = served + work;
		end = MAX(end, work ? served + MIN(work, burst->length) : 0);
	}
	uint64_t delay = end - start - burst->length;

	runner->burst = runner->burst + 1 < simd->bursts.count ? runner->burst + 1 : 0;
	struct burst *next = &simd->bursts.items[runner->burst];
	int64_t *lag = &runner->lag[runner->steps % LAG_HISTORY];
	*lag += (int64_t)delay;
	/* What it has lost since it asked for the memory, it no longer has to wait. */
	int64_t lost = *lag - runner->lag[(runner->steps + 1 - next->reach) % LAG_HISTORY];
	uint64_t wait = next->stall ? (uint64_t)MAX(0, (int64_t)next->stall - lost) : 0;
	runner->lag[++runner->steps % LAG_HISTORY] = *lag + (int64_t)wait - next->stall;

	if (counts) {
		burst->delayed += delay;
		next->waited += wait;
	}
	return end + wait;
}

/* Fills `turns` with each wave's start time above its number, the earliest first. */
static void spread_waves(struct wl_simd *simd, uint64_t *turns)
{
	const struct burst *bursts = simd->bursts.items;
	uint32_t count = (uint32_t)simd->bursts.count;
	unsigned waves = simd->schedule->waves;
	uint64_t lap = 0;
	for (uint32_t i = 0; i < count; i++)
		lap += (uint64_t)bursts[i].length + bursts[i].stall;

	uint32_t burst = 0;
	uint64_t burst_start = 0;
	for (unsigned wave = 0; wave < waves; wave++) {
		uint64_t phase = lap * wave / waves;
		while (burst_start < phase) {
			burst_start += bursts[burst].length;
			burst = burst + 1 < count ? burst + 1 : 0;
			burst_start += bursts[burst].stall;
		}
		simd->runners[wave] = (struct runner){ .burst = burst };
		uint64_t turn = (burst_start - phase) << WAVE_BITS | wave;
		unsigned place = wave;
		for (; place && turns[place - 1] > turn; place--)
			turns[place] = turns[place - 1];
		turns[place] = turn;
	}
}

/* Returns how many laps of all waves were counted. */
static uint64_t run_waves(struct wl_simd *simd)
{
	enum {
		RING = 1 << WAVE_BITS
	};
	uint32_t count = (uint32_t)simd->bursts.count;
	unsigned waves = simd->schedule->waves;
	uint32_t settling = count < SHORT_ROUTE ? count : 0;
	uint32_t laps = count < SHORT_ROUTE ? 2 : 1;
	uint32_t last_step = settling + laps * count;

	uint64_t turns[RING]; /* a sorted ring that starts at `head` */
	spread_waves(simd, turns);
	memset(simd->unit_free, 0, sizeof(simd->unit_free));
	for (unsigned head = 0, unfinished = waves; unfinished; head++) {
		unsigned wave = turns[head % RING] % RING;
		struct runner *runner = &simd->runners[wave];
		bool counts = runner->steps >= settling && runner->steps < last_step;
		uint64_t ready = run_burst(simd, runner, turns[head % RING] >> WAVE_BITS, counts);
		unfinished -= runner->steps == last_step;

		/* Even bursts of no length must let the other waves have their turn. */
		uint64_t turn = ready << WAVE_BITS | wave;
		unsigned place = head + waves;
		for (; place != head + 1 && turns[(place - 1) % RING] >> WAVE_BITS > ready; place--)
			turns[place % RING] = turns[(place - 1) % RING];
		turns[place % RING] = turn;
	}
	return (uint64_t)laps * waves;
}

/* A few laps can fall short of the steady state, in which no unit is more than fully busy. */
static void enforce_throughput(struct wl_simd *simd, uint64_t laps)
{
	struct burst *bursts = simd->bursts.items;
	uint64_t work[WL_UNIT_COUNT] = { 0 };
	uint64_t taken = 0;
	for (size_t i = 0; i < simd->bursts.count; i++) {
		taken += bursts[i].length + bursts[i].waited / laps + bursts[i].delayed / laps;
		for (unsigned unit = 0; unit < WL_UNIT_COUNT; unit++)
			work[unit] += bursts[i].work[unit];
	}
	unsigned busiest = 0;
	for (unsigned unit = 1; unit < WL_UNIT_COUNT; unit++)
		busiest = work[unit] > work[busiest] ? unit : busiest;

	uint64_t least = work[busiest] * simd->schedule->waves;
	uint64_t missing = least > taken ? least - taken : 0;
	for (size_t i = 0; missing; i++) {
		double share = (double)bursts[i].work[busiest] / (double)work[busiest];
		uint64_t part = (uint64_t)((double)missing * share);
		bursts[i].delayed += part * laps;
		missing -= part;
		work[busiest] -= bursts[i].work[busiest];
	}
}

/* Spreads each burst's delay evenly over its instructions. */
static void write_back(struct wl_simd *simd, struct wl_route route, uint64_t laps)
{
	const struct burst *burst = simd->bursts.items;
	uint32_t left = 0;
	uint32_t each = 0;
	uint32_t extra = 0;
	WL_FOR_ROUTE(inst, route) {
		struct wl_step *step = &simd->schedule->steps[inst];
		if (!left) {
			uint32_t delay = (uint32_t)(burst->delayed / laps);
			left = burst->instructions;
			each = delay / left;
			extra = delay % left;
			if (burst->stall)
				step->stall = (uint32_t)(burst->waited / laps);
			burst++;
		}
		step->contention = each + (left-- <= extra);
	}
}

void wl_share_simd(struct wl_simd *simd, struct wl_route route)
{
	cut_route(simd, route);
	if (!simd->bursts.count)
		return;
	uint64_t laps = run_waves(simd);
	enforce_throughput(simd, laps);
	write_back(simd, route, laps);
}

struct wl_simd *wl_new_simd(struct wl_arena *arena, const struct wl_schedule *schedule)
{
	struct wl_simd *simd = WL_NEW(arena, struct wl_simd, 1);
	simd->schedule = schedule;
	simd->arena = arena;
	simd->burst_of = WL_NEW(arena, uint32_t, schedule->code->inst_count);
	memset(&simd->bursts, 0, sizeof(simd->bursts));
	return simd;
}
