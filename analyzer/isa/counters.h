/* Wait counters: which one counts an instruction, and what a wait asks for. */
#ifndef WL_ISA_COUNTERS_H
#define WL_ISA_COUNTERS_H

#include "analyzer/base/bytes.h"
#include "analyzer/isa/inst.h"
#include "analyzer/isa/target.h"

enum wl_counter {
	WL_LOADCNT, /* vmcnt before gfx12 */
	WL_DSCNT,   /* lgkmcnt before gfx12 */
	WL_EXPCNT,
	WL_STORECNT, /* vscnt on gfx10 and gfx11 */
	WL_SAMPLECNT,
	WL_BVHCNT,
	WL_KMCNT,
	WL_XCNT,
	WL_ASYNCCNT,
	WL_TENSORCNT,
	/* The fields of s_waitcnt_depctr. */
	WL_VA_VDST,
	WL_VM_VSRC,
	WL_VA_SDST,
	WL_VA_SSRC,
	WL_VA_VCC,
	WL_SA_SDST,
	WL_COUNTER_COUNT,
};

/*
 * Operations in one queue complete in the order of their issue, unless the queue is unordered.
 * Several queues can share a counter. A wait for N then completes an operation that has N or
 * more younger ones in its own queue; an unordered operation needs 0.
 */
enum wl_queue {
	WL_QUEUE_VMEM,	     /* loads and returning atomics; before gfx10, stores too */
	WL_QUEUE_VMEM_STORE, /* from gfx10 */
	WL_QUEUE_SAMPLE,     /* gfx12 */
	WL_QUEUE_BVH,	     /* gfx12 */
	WL_QUEUE_LDS,
	WL_QUEUE_GDS,
	WL_QUEUE_SCALAR,    /* unordered: SMEM, messages, barrier state */
	WL_QUEUE_FLAT_VMEM, /* unordered: the two slots of a generic flat operation before gfx10 */
	WL_QUEUE_FLAT_LDS,
	WL_QUEUE_EXPORT_POSITION,
	WL_QUEUE_EXPORT_PARAMETER,
	WL_QUEUE_EXPORT_OTHER,
	WL_QUEUE_GDS_SOURCE,
	WL_QUEUE_LDSDIR,
	WL_QUEUE_ASYNC_LOAD,
	WL_QUEUE_ASYNC_STORE,
	WL_QUEUE_TENSOR,
	WL_QUEUE_COUNT,
};

enum {
	WL_UNORDERED_QUEUES =
		1 << WL_QUEUE_SCALAR | 1 << WL_QUEUE_FLAT_VMEM | 1 << WL_QUEUE_FLAT_LDS,
	WL_NO_WAIT = 0xff,
};

struct wl_waits {
	uint8_t count[WL_COUNTER_COUNT]; /* or WL_NO_WAIT */
};

/* Only instructions of these classes can wait. */
#define WL_MAY_WAIT (WL_WAIT | WL_INTERP | WL_LDSDIR)

/* The queues in which `inst` takes a place, as bits. */
unsigned wl_queues_of(const struct wl_processor *processor, const struct wl_inst *inst);
enum wl_counter wl_counter_of(const struct wl_processor *processor, enum wl_queue queue);
/* The counter's highest value. Issue stalls there, so older operations must have completed. */
unsigned wl_counter_limit(const struct wl_processor *processor, enum wl_counter counter);
const char *wl_counter_name(const struct wl_processor *processor, enum wl_counter counter);

/* What `inst` waits for, be it a wait instruction or one with a wait field. */
struct wl_waits wl_waits_of(const struct wl_processor *processor, const struct wl_inst *inst);

static inline struct wl_waits wl_no_waits(void)
{
	struct wl_waits waits;
	memset(&waits, WL_NO_WAIT, sizeof(waits));
	return waits;
}

/* The counters whose count is `count`, as bits. */
static inline unsigned wl_counters_at(const struct wl_waits *waits, uint8_t count)
{
	const uint64_t ones = UINT64_MAX / 0xff;
	unsigned counters = 0;
	for (unsigned first = 0; first < WL_COUNTER_COUNT; first += 8) {
		uint64_t other = wl_le64(&waits->count[first]) ^ count * ones;
		/* Any bit of a byte carries into its top one, and the product lines those up. */
		uint64_t equal = ~(((other & 0x7f * ones) + 0x7f * ones) | other) >> 7 & ones;
		counters |= (unsigned)(equal * UINT64_C(0x0102040810204080) >> 56) << first;
	}
	return counters;
}

/* The counters that `waits` asks anything of, as bits. */
static inline unsigned wl_counters_in(const struct wl_waits *waits)
{
	return wl_counters_at(waits, WL_NO_WAIT) ^ ((1U << WL_COUNTER_COUNT) - 1);
}

/* Makes `waits` ask for all that `other` does too. */
void wl_tighten_waits(struct wl_waits *waits, const struct wl_waits *other);

enum {
	WL_COMPLETE = 0xff
};
/*
 * An operation's age is the number of younger ones in its queue. This gives it after `inst`, or
 * WL_COMPLETE if that has waited for it or filled its counter.
 */
unsigned wl_age_after(const struct wl_processor *processor, enum wl_queue queue, unsigned age,
		      const struct wl_inst *inst);

enum {
	WL_WAITS_TEXT_SIZE = 512
};
/* The instructions that wait for `waits`, with a newline between them. */
const char *wl_print_waits(const struct wl_processor *processor, const struct wl_waits *waits,
			   char text[WL_WAITS_TEXT_SIZE]);

/* The most wait states that one s_nop gives. Higher bits of its count are ignored. */
unsigned wl_longest_nop(const struct wl_processor *processor);
/* Wait states that `inst` puts between its neighbours: 1, or N + 1 for s_nop N. */
unsigned wl_wait_states(const struct wl_processor *processor, const struct wl_inst *inst);

#endif
