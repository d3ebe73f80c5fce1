/*
 * Stepping up to twenty waves through every instruction would cost twenty times what one does,
 * to find again the delays within a wave, which other waves do not change. So the lone wave's
 * run is cut into short bursts, each with its length and its work for each unit, and the waves
 * are stepped through those. A unit serves bursts in the order in which they start.
 *
 * The waves start evenly spread over the route and go round it, as do those of different
 * workgroups in a loop, or in a kernel whose finished waves are replaced.
 */
#include "sched/model/share.h"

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
	uint64_t waited, delayed; /* summed over the laps that count, then averaged */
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
	uint64_t work[WL_UNIT_COUNT]; /* of all bursts */

	uint64_t unit_free[WL_UNIT_COUNT];
	struct runner runners[WL_MAX_SIMD_WAVES];
};

static bool waits_for_memory(const struct wl_step *step)
{
	return step->stall && step->reason <= WL_STALL_SMEM_LATENCY;
}

/* For how long the step keeps other waves out of `unit`. */
static uint32_t work_of(const struct wl_step *step, enum wl_unit unit)
{
	uint32_t work = step->cost.unit == unit ? step->cost.busy : 0;
	if (unit == WL_UNIT_VALU)
		return work + step->cost.valu + step->valu_stall;
	/* Packed f32 does not run beneath another wave's MFMA either (tingqli/pyhip). */
	return unit == WL_UNIT_MATRIX && step->cost.avoids_matrix ? step->cost.busy : work;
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
		burst->work[WL_UNIT_MATRIX] += work_of(step, WL_UNIT_MATRIX);
		burst->work[WL_UNIT_VALU] += work_of(step, WL_UNIT_VALU);
		if (step->cost.unit > WL_UNIT_VALU && step->cost.unit != WL_NO_UNIT)
			burst->work[step->cost.unit] += step->cost.busy;
		simd->burst_of[inst] = (uint32_t)simd->bursts.count - 1;
	}
}

static void cut_route(struct wl_simd *simd, struct wl_route route)
{
	simd->bursts.count = 0;
	WL_FOR_LEGS(leg, route)
		cut_block(simd, leg);

	uint32_t count = (uint32_t)simd->bursts.count;
	memset(simd->work, 0, sizeof(simd->work));
	for (uint32_t i = 0; i < count; i++) {
		struct burst *burst = &simd->bursts.items[i];
		for (unsigned unit = 0; unit < WL_UNIT_COUNT; unit++)
			simd->work[unit] += burst->work[unit];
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

/* Returns how many laps of each wave were counted. */
static uint32_t run_waves(struct wl_simd *simd)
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
	return laps;
}

/* Of the units that `work` uses, the one that has the most to do on the route; or WL_NO_UNIT. */
static enum wl_unit scarcest_unit(const struct wl_simd *simd, const uint32_t *work)
{
	enum wl_unit scarcest = WL_NO_UNIT;
	uint64_t most = 0;
	for (enum wl_unit unit = 0; unit < WL_UNIT_COUNT; unit++) {
		if ((!work || work[unit]) && simd->work[unit] > most) {
			most = simd->work[unit];
			scarcest = unit;
		}
	}
	return scarcest;
}

/* A few laps can fall short of the steady state, in which no unit is more than fully busy. */
static void enforce_throughput(struct wl_simd *simd, enum wl_unit unit)
{
	struct burst *bursts = simd->bursts.items;
	uint64_t taken = 0;
	for (size_t i = 0; i < simd->bursts.count; i++)
		taken += bursts[i].length + bursts[i].waited + bursts[i].delayed;

	uint64_t work = simd->work[unit];
	uint64_t least = work * simd->schedule->waves;
	uint64_t missing = least > taken ? least - taken : 0;
	for (size_t i = 0; missing; i++) {
		uint64_t part = missing * bursts[i].work[unit] / work;
		bursts[i].delayed += part;
		missing -= part;
		work -= bursts[i].work[unit];
	}
}

/* A burst's delay goes to those of its instructions that need its scarcest unit. */
static void write_back(struct wl_simd *simd, struct wl_route route)
{
	enum wl_unit unit = WL_NO_UNIT;
	WL_FOR_ROUTE(inst, route) {
		struct wl_step *step = &simd->schedule->steps[inst];
		struct burst *burst = &simd->bursts.items[simd->burst_of[inst]];
		if (inst == burst->first) {
			unit = scarcest_unit(simd, burst->work);
			step->stall = burst->stall ? (uint32_t)burst->waited : step->stall;
		}
		uint32_t work = work_of(step, unit);
		if (!work || !burst->delayed)
			continue;
		step->contention = (uint32_t)(burst->delayed * work / burst->work[unit]);
		burst->delayed -= step->contention;
		burst->work[unit] -= work;
	}
}

void wl_share_simd(struct wl_simd *simd, struct wl_route route)
{
	unsigned waves = simd->schedule->waves;
	if (waves < 2)
		return;
	cut_route(simd, route);
	enum wl_unit busiest = scarcest_unit(simd, NULL);
	if (busiest == WL_NO_UNIT)
		return;
	uint64_t laps = (uint64_t)run_waves(simd) * waves;
	for (size_t i = 0; i < simd->bursts.count; i++) {
		simd->bursts.items[i].waited /= laps;
		simd->bursts.items[i].delayed /= laps;
	}
	enforce_throughput(simd, busiest);
	write_back(simd, route);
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
