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

/* What is constant about the queues of a processor. */
struct wl_queue_plan {
	uint8_t counter[WL_NO_QUEUE + 1];
	uint8_t limit[WL_NO_QUEUE + 1];	 /* so many younger operations mean that one is complete */
	uint8_t oldest[WL_NO_QUEUE + 1]; /* any more younger operations make no difference */
	uint32_t queues[WL_COUNTER_COUNT];
};

void wl_plan_queues(struct wl_queue_plan *plan, const struct wl_processor *processor);

#define WL_ALL_UNORDERED_QUEUES (WL_UNORDERED_QUEUES | 1U << WL_QUEUE_XCNT_SMEM)

static inline bool wl_is_unordered(unsigned queue)
{
	return WL_ALL_UNORDERED_QUEUES >> queue & 1;
}

enum wl_claim_flag {
	WL_CLAIM_RESULT = 1 << 0, /* the operation writes the registers; otherwise it reads them */
	/* Bits 1 and 2 are the operand's WL_LOW_HALF and WL_HIGH_HALF. */
	WL_CLAIM_BY_VALU = 1 << 3,
	WL_CLAIM_BY_ATOMIC = 1 << 4,
	/* Which VMEM return paths the result may take. */
	WL_CLAIM_PLAIN = 1 << 5,
	WL_CLAIM_SAMPLED = 1 << 6,
	WL_CLAIM_TRACED = 1 << 7,
	WL_CLAIM_NOTED = 1 << 8,     /* it has had its note, but can still give something graver */
	WL_CLAIM_INHERITED = 1 << 9, /* from a caller, to which it does not go back */
	/* The rest hold its age, where paths are told apart: each age may have its own facts. */
	WL_CLAIM_AGE_SHIFT = 10,
};

/* One operation's hold on a run of registers. It ends when it has left either of its queues. */
struct wl_claim {
	union {
		struct {
			uint8_t queue[2];
			uint16_t flags;
			struct wl_operand registers;
		};
		uint64_t key; /* claims with the same one can be joined */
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
static inline bool wl_is_probe(const struct wl_claim *claim)
{
	return !claim->registers.count;
}

/* A sorted set of claims that holds on some path, each as young as on any path. */
struct wl_snapshot {
	struct wl_claim *items;
	size_t count, capacity;
};

/* Claims are kept apart by which instructions can disturb them. */
enum wl_claim_set {
	WL_RESULTS,
	WL_SOURCES,
	WL_VALU_OPERANDS,
	WL_CLAIM_SET_COUNT
};

/*
 * Results are used soon after their wait, so their claims are dropped at once. Other claims are
 * many and seldom met, so they linger for a while after they have ended.
 */
struct wl_claims {
	struct wl_claim *items;
	size_t count, capacity;
	size_t tidy_at;
	uint32_t queues[2]; /* bits: the first and the second queue of any of them */
	bool share_registers;
	struct wl_registers held;
};

struct wl_inflight {
	struct wl_arena *arena;
	const struct wl_code *code;
	const struct wl_queue_plan *plan;
	uint32_t forgetful_queues; /* their claims end when a full counter pushes them out */
	uint32_t live_queues;	   /* 0 if there is no claim */
	uint32_t issued[WL_NO_QUEUE + 1], completed[WL_NO_QUEUE + 1];
	uint32_t now;
	uint32_t facts; /* for new claims */
	size_t join_at; /* with so many claims in a set, like ones are joined */
	struct wl_claims sets[WL_CLAIM_SET_COUNT];
	struct wl_snapshot scratch;
};

void wl_inflight_init(struct wl_inflight *inflight, struct wl_arena *arena,
		      const struct wl_code *code, const struct wl_queue_plan *plan,
		      bool keeps_pushed_out);

/* The newest operation of its queues. It is small so that it travels in a register. */
struct wl_claimant {
	uint32_t cause;
	uint8_t queue, other_queue;
	uint16_t flags;
};

static inline enum wl_claim_set wl_claim_set_of(unsigned flags)
{
	return flags & WL_CLAIM_BY_VALU	 ? WL_VALU_OPERANDS
	       : flags & WL_CLAIM_RESULT ? WL_RESULTS
					 : WL_SOURCES;
}

static inline void wl_hold(struct wl_claims *claims, struct wl_operand registers)
{
	claims->share_registers |= wl_holds_operand(&claims->held, registers);
	wl_put_operand(&claims->held, registers, true);
}

static inline void wl_note_queues(struct wl_inflight *inflight, struct wl_claims *claims,
				  unsigned queue, unsigned other_queue)
{
	claims->queues[0] |= 1U << queue;
	claims->queues[1] |= 1U << other_queue;
	inflight->live_queues |= 1U << queue | 1U << other_queue;
}

void wl_make_room_for_claim(struct wl_inflight *inflight, enum wl_claim_set set);

/* Inline, because most of what it depends on is constant where it is called. */
static WL_ALWAYS_INLINE void wl_add_claim(struct wl_inflight *inflight, struct wl_claimant claimant,
					  struct wl_operand operand)
{
	enum wl_claim_set set = wl_claim_set_of(claimant.flags);
	struct wl_claims *claims = &inflight->sets[set];
	if (claims->count >= claims->tidy_at || claims->count == claims->capacity)
		wl_make_room_for_claim(inflight, set);
	struct wl_claim *claim = &claims->items[claims->count++];
	/* Fields that are stored one by one would hold up the next load of the key. */
	uint64_t flags = claimant.flags | (operand.flags & (WL_LOW_HALF | WL_HIGH_HALF));
	claim->key = (uint64_t)wl_registers_of(operand) << (32 + WL_COUNT_SHIFT) | flags << 16 |
		     (unsigned)claimant.other_queue << 8 | claimant.queue;
	claim->place[0] = inflight->issued[claimant.queue];
	claim->place[1] = inflight->issued[claimant.other_queue];
	claim->time = inflight->now;
	claim->cause = claimant.cause;
	claim->facts = inflight->facts;
	wl_hold(claims, operand);
	wl_note_queues(inflight, claims, claimant.queue, claimant.other_queue);
}

void wl_apply_waits(struct wl_inflight *inflight, const struct wl_waits *waits);
/* Whether `waits` would end a claim that was made after the queues had had so many operations. */
bool wl_ends_newer_claim(const struct wl_inflight *inflight, const struct wl_waits *waits,
			 const uint32_t *issued_before);
void wl_drain_queues(struct wl_inflight *inflight, uint32_t queues);
/* It stays in the list until wl_drop_ended_claims(). */
static inline void wl_end_claim(struct wl_claim *claim)
{
	claim->place[0] = 0;
}
static inline bool wl_has_ended(const struct wl_inflight *inflight, const struct wl_claim *claim)
{
	return (claim->place[0] <= inflight->completed[claim->queue[0]]) |
	       (claim->place[1] <= inflight->completed[claim->queue[1]]);
}
void wl_drop_ended_claims(struct wl_inflight *inflight, enum wl_claim_set set);

void wl_clear_inflight(struct wl_inflight *inflight);
void wl_resume_from(struct wl_inflight *inflight, const struct wl_snapshot *snapshot);
/* Valid until `inflight` is next used. */
const struct wl_snapshot *wl_snapshot_of(struct wl_inflight *inflight);
/* Says whether `into` changed. */
bool wl_join_snapshots(struct wl_arena *arena, struct wl_snapshot *into,
		       const struct wl_snapshot *other, const struct wl_code *code);
/* Sorts claims that were added in any order, and joins like ones. */
void wl_tidy_snapshot(struct wl_snapshot *snapshot, const struct wl_code *code);

static inline uint32_t wl_younger(const struct wl_inflight *inflight, const struct wl_claim *claim,
				  unsigned which)
{
	return inflight->issued[claim->queue[which]] - claim->place[which];
}

/* Counters never wrap: issue stalls until the oldest operation has left. */
static inline bool wl_is_pushed_out(const struct wl_inflight *inflight,
				    const struct wl_claim *claim)
{
	for (unsigned which = 0; which < 2; which++)
		if (!wl_is_unordered(claim->queue[which]) &&
		    wl_younger(inflight, claim, which) >=
			    inflight->plan->limit[claim->queue[which]])
			return true;
	return false;
}

#endif
