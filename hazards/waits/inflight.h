/* The registers that operations in flight have yet to write or read, at one point of the code. */
#ifndef WL_HAZARDS_WAITS_INFLIGHT_H
#define WL_HAZARDS_WAITS_INFLIGHT_H

#include "analyzer/base/arena.h"
#include "analyzer/base/bytes.h"
#include "analyzer/flow/code.h"
#include "analyzer/isa/counters.h"
#include "analyzer/isa/operands.h"

/* Queues that only protect registers. They continue enum wl_queue. */
enum {
	WL_QUEUE_XCNT_VMEM = WL_QUEUE_COUNT,
	WL_QUEUE_XCNT_SMEM,
	WL_QUEUE_VALU_PLAIN,
	WL_QUEUE_VALU_TRANS,
	WL_QUEUE_VALU_F64,
	WL_QUEUE_VALU_XDL,
	WL_QUEUE_VSRC_DS,
	WL_QUEUE_VSRC_FLAT,
	WL_QUEUE_VSRC_VMEM,
	WL_QUEUE_VALU_ANY, /* no wait applies to it; see wl_plan_queues() */
	WL_NO_QUEUE,
};

/* A run of registers has a length below 64, and starts at one of the 8 bits of a byte. */
enum {
	WL_RUN_SHAPES = 64 * 8
};

/* What is constant about the queues of a processor. */
struct wl_queue_plan {
	uint8_t counter[WL_NO_QUEUE + 1];
	uint8_t limit[WL_NO_QUEUE + 1];	 /* so many younger operations mean that one is complete */
	uint8_t oldest[WL_NO_QUEUE + 1]; /* any more younger operations make no difference */
	uint32_t queues[WL_COUNTER_COUNT];
	uint64_t run_masks[WL_RUN_SHAPES]; /* see wl_names_held() */
};

void wl_plan_queues(struct wl_queue_plan *plan, const struct wl_processor *processor);

#define WL_ALL_UNORDERED_QUEUES (WL_UNORDERED_QUEUES | 1U << WL_QUEUE_XCNT_SMEM)

static inline bool wl_is_unordered(unsigned queue)
{
	return WL_ALL_UNORDERED_QUEUES >> queue & 1;
}

enum wl_reservation_flag {
	WL_RESERVED_RESULT =
		1 << 0, /* the operation writes the registers; otherwise it reads them */
	/* Bits 1 and 2 are the operand's WL_LOW_HALF and WL_HIGH_HALF. */
	WL_RESERVED_BY_VALU = 1 << 3,
	WL_RESERVED_BY_ATOMIC = 1 << 4,
	/* Which VMEM return paths the result may take. */
	WL_RESERVED_PLAIN = 1 << 5,
	WL_RESERVED_SAMPLED = 1 << 6,
	WL_RESERVED_TRACED = 1 << 7,
	WL_RESERVED_NOTED = 1 << 8, /* it has had its note, but can still give something graver */
	WL_RESERVED_INHERITED = 1 << 9, /* from a caller, to which it does not go back */
	/* The rest hold its age, where paths are told apart: each age may have its own facts. */
	WL_RESERVED_AGE_SHIFT = 10,
};

/* One operation's hold on a run of registers. It ends when it has left either of its queues. */
struct wl_reservation {
	union {
		struct {
			uint8_t queue[2];
			uint16_t flags;
			struct wl_operand registers;
		};
		uint64_t key; /* reservations with the same one can be joined */
	};
	/*
	 * In a wl_inflight: the operation's number in each queue, and the time of its issue. In a
	 * wl_snapshot: how many are younger in each queue, and how many instructions have followed.
	 */
	uint32_t place[2];
	uint32_t time;
	uint32_t cause;
	uint32_t facts; /* that hold on every path along which it is still in flight */
};

/* A probe stands for any operation of some age, and has that in the place of its registers. */
static inline bool wl_is_probe(const struct wl_reservation *reservation)
{
	return !reservation->registers.count;
}

/* A sorted set of reservations that holds on some path, each as young as on any path. */
struct wl_snapshot {
	struct wl_reservation *items;
	size_t count, capacity;
};

/* Reservations are kept apart by which instructions can disturb them. */
enum wl_reservation_set {
	WL_RESULTS,
	WL_SOURCES,
	WL_VALU_OPERANDS,
	WL_RESERVATION_SETS
};

/*
 * Results are used soon after their wait, so their reservations are dropped at once. Other
 * reservations are many and seldom met, so they linger for a while after they have ended.
 */
struct wl_reservations {
	struct wl_reservation *items;
	size_t count, capacity;
	size_t tidy_at;
	uint32_t queues[2]; /* bits: the first and the second queue of any of them */
	bool share_registers;
	union {
		struct wl_registers held;
		uint8_t held_bytes[sizeof(struct wl_registers) + sizeof(uint64_t)];
	};
};

static inline uint64_t wl_held_of(const struct wl_queue_plan *plan,
				  const struct wl_reservations *reservations,
				  struct wl_operand operand)
{
	uint32_t run = wl_registers_of(operand);
	uint64_t held = 0;
	memcpy(&held, &reservations->held_bytes[run / WL_RUN_SHAPES], sizeof(held));
	return held & plan->run_masks[run % WL_RUN_SHAPES];
}

/*
 * As wl_holds_any_operand(), in a third of the steps, for it is asked of nearly every instruction.
 * No operand is longer than 57 registers, so each lies within the eight bytes from its first.
 */
static inline bool wl_names_held(const struct wl_queue_plan *plan,
				 const struct wl_reservations *reservations,
				 const struct wl_inst *inst)
{
	uint64_t held = 0;
#pragma GCC unroll 4
	for (unsigned n = 0; n < WL_USUAL_OPERANDS; n++)
		held |= wl_held_of(plan, reservations, inst->operands[n]);
	for (unsigned n = WL_USUAL_OPERANDS; __builtin_expect(n < inst->defs + inst->uses, 0); n++)
		held |= wl_held_of(plan, reservations, inst->operands[n]);
	return held;
}

/* The reservations that some instruction may disturb, by their sets and first registers. */
struct wl_suspects {
	struct wl_registers first[WL_RESERVATION_SETS];
};

struct wl_inflight {
	struct wl_arena *arena;
	const struct wl_code *code;
	const struct wl_queue_plan *plan;
	uint32_t forgetful_queues; /* their reservations end when a full counter pushes them out */
	uint32_t live_queues;	   /* 0 if there is no reservation */
	uint32_t issued[WL_NO_QUEUE + 1], completed[WL_NO_QUEUE + 1];
	uint32_t now;
	uint32_t facts; /* for new reservations */
	size_t join_at; /* with so many reservations in a set, like ones are joined */
	struct wl_reservations sets[WL_RESERVATION_SETS];
	struct wl_snapshot scratch;
	const struct wl_suspects *followed; /* if set, no other reservation is made */
};

void wl_inflight_init(struct wl_inflight *inflight, struct wl_arena *arena,
		      const struct wl_code *code, const struct wl_queue_plan *plan,
		      bool keeps_pushed_out);

/* The newest operation of its queues. It is small so that it travels in a register. */
struct wl_issuer {
	uint32_t cause;
	uint8_t queue, other_queue;
	uint16_t flags;
};

static inline enum wl_reservation_set wl_reservation_set_of(unsigned flags)
{
	return flags & WL_RESERVED_BY_VALU  ? WL_VALU_OPERANDS
	       : flags & WL_RESERVED_RESULT ? WL_RESULTS
					    : WL_SOURCES;
}

static inline void wl_hold(struct wl_reservations *reservations, struct wl_operand registers)
{
	reservations->share_registers |= wl_holds_operand(&reservations->held, registers);
	wl_put_operand(&reservations->held, registers, true);
}

static inline void wl_note_queues(struct wl_inflight *inflight,
				  struct wl_reservations *reservations, unsigned queue,
				  unsigned other_queue)
{
	reservations->queues[0] |= 1U << queue;
	reservations->queues[1] |= 1U << other_queue;
	inflight->live_queues |= 1U << queue | 1U << other_queue;
}

void wl_make_room_for_reservation(struct wl_inflight *inflight, enum wl_reservation_set set);

/* Inline, because most of what it depends on is constant where it is called. */
static WL_ALWAYS_INLINE void wl_add_reservation(struct wl_inflight *inflight,
						struct wl_issuer issuer, struct wl_operand operand)
{
	enum wl_reservation_set set = wl_reservation_set_of(issuer.flags);
	struct wl_reservations *reservations = &inflight->sets[set];
	if (inflight->followed && !wl_holds(&inflight->followed->first[set], operand.reg))
		return;
	if (reservations->count >= reservations->tidy_at ||
	    reservations->count == reservations->capacity)
		wl_make_room_for_reservation(inflight, set);
	struct wl_reservation *reservation = &reservations->items[reservations->count++];
	/* Fields that are stored one by one would hold up the next load of the key. */
	uint64_t flags = issuer.flags | (operand.flags & (WL_LOW_HALF | WL_HIGH_HALF));
	reservation->key = (uint64_t)wl_registers_of(operand) << (32 + WL_COUNT_SHIFT) |
			   flags << 16 | (unsigned)issuer.other_queue << 8 | issuer.queue;
	reservation->place[0] = inflight->issued[issuer.queue];
	reservation->place[1] = inflight->issued[issuer.other_queue];
	reservation->time = inflight->now;
	reservation->cause = issuer.cause;
	reservation->facts = inflight->facts;
	wl_hold(reservations, operand);
	wl_note_queues(inflight, reservations, issuer.queue, issuer.other_queue);
}

void wl_apply_waits(struct wl_inflight *inflight, const struct wl_waits *waits);
/* Whether `waits` would end a reservation that was made after the queues had had so many
 * operations. */
bool wl_ends_newer_reservation(const struct wl_inflight *inflight, const struct wl_waits *waits,
			       const uint32_t *issued_before);
void wl_drain_queues(struct wl_inflight *inflight, uint32_t queues);
/* It stays in the list until wl_drop_ended_reservations(). */
static inline void wl_end_reservation(struct wl_reservation *reservation)
{
	reservation->place[0] = 0;
}
static inline bool wl_has_ended(const struct wl_inflight *inflight,
				const struct wl_reservation *reservation)
{
	return (reservation->place[0] <= inflight->completed[reservation->queue[0]]) |
	       (reservation->place[1] <= inflight->completed[reservation->queue[1]]);
}
void wl_drop_ended_reservations(struct wl_inflight *inflight, enum wl_reservation_set set);

void wl_clear_inflight(struct wl_inflight *inflight);
void wl_resume_from(struct wl_inflight *inflight, const struct wl_snapshot *snapshot);
/* Valid until `inflight` is next used. */
const struct wl_snapshot *wl_snapshot_of(struct wl_inflight *inflight);
/* Says whether `into` changed. */
bool wl_join_snapshots(struct wl_arena *arena, struct wl_snapshot *into,
		       const struct wl_snapshot *other, const struct wl_code *code);
/* Sorts reservations that were added in any order, and joins like ones. */
void wl_tidy_snapshot(struct wl_snapshot *snapshot, const struct wl_code *code);

static inline uint32_t wl_younger(const struct wl_inflight *inflight,
				  const struct wl_reservation *reservation, unsigned which)
{
	return inflight->issued[reservation->queue[which]] - reservation->place[which];
}

/* Counters never wrap: issue stalls until the oldest operation has left. */
static inline bool wl_is_pushed_out(const struct wl_inflight *inflight,
				    const struct wl_reservation *reservation)
{
	for (unsigned which = 0; which < 2; which++)
		if (!wl_is_unordered(reservation->queue[which]) &&
		    wl_younger(inflight, reservation, which) >=
			    inflight->plan->limit[reservation->queue[which]])
			return true;
	return false;
}

#endif
