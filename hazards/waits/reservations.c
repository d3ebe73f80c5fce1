#include "hazards/waits/reservations.h"

#include "analyzer/isa/hwreg.h"
#include "analyzer/isa/operands.h"

#define QUEUE(name) (1U << WL_QUEUE_##name)
#define SOURCE_QUEUES                                                                              \
	(QUEUE(EXPORT_POSITION) | QUEUE(EXPORT_PARAMETER) | QUEUE(EXPORT_OTHER) | QUEUE(GDS_SOURCE))
#define HALVES (WL_LOW_HALF | WL_HIGH_HALF)
#define RETURN_PATHS (WL_RESERVED_PLAIN | WL_RESERVED_SAMPLED | WL_RESERVED_TRACED)

/* LLVM has no register array longer than this. */
enum {
	LONGEST_ARRAY = 32
};

bool wl_tracks_xcnt(const struct wl_code *code)
{
	return wl_is(code->processor, WL_GFX12_5) && code->object->target.xnack != WL_OFF;
}

/* These wait for xcnt by themselves (llvm-project #198823 and #188527). */
static bool drains_xcnt(const struct wl_inst *inst)
{
	return inst->classes & (WL_BRANCH | WL_JUMP | WL_BARRIER) || wl_is_setreg(inst) ||
	       inst->op == WL_OP_S_SET_VGPR_MSB || inst->op == WL_OP_S_GETREG_B32 ||
	       inst->op == WL_OP_S_TRAP || inst->op == WL_OP_S_SENDMSG ||
	       inst->op == WL_OP_S_SENDMSGHALT || inst->op == WL_OP_S_SENDMSG_RTN_B32 ||
	       inst->op == WL_OP_S_SENDMSG_RTN_B64;
}

/* Once the barrier has been passed, its answer to s_barrier_signal_isfirst is in SCC. */
static void settle_barrier_answer(struct wl_inflight *inflight, const struct wl_code *code,
				  const struct wl_inst *wait)
{
	struct wl_reservations *results = &inflight->sets[WL_RESULTS];
	if (!wl_holds_operand(&results->held, (struct wl_operand){ .reg = WL_SCC, .count = 1 }))
		return;
	for (size_t n = 0; n < results->count; n++) {
		struct wl_reservation *reservation = &results->items[n];
		uint64_t barrier = 0;
		if (reservation->registers.reg == WL_SCC &&
		    (!wl_constant(&code->insts[reservation->cause], WL_SRC0, &barrier) ||
		     (uint16_t)barrier == wl_field(wait, WL_FIELD_SIMM16, 0)))
			wl_end_reservation(reservation);
	}
	wl_drop_ended_reservations(inflight, WL_RESULTS);
}

/*
 * Addresses are translated in order. LLVM therefore lets a VMEM instruction overwrite the source
 * of an earlier one, and takes that one and all before it as translated from then on.
 */
static void settle_overwritten_sources(struct wl_inflight *inflight, const struct wl_inst *inst)
{
	struct wl_waits waits = wl_no_waits();
	const struct wl_reservations *sources = &inflight->sets[WL_SOURCES];
	for (size_t n = 0; n < sources->count; n++) {
		const struct wl_reservation *reservation = &sources->items[n];
		if (reservation->queue[0] == WL_QUEUE_XCNT_VMEM &&
		    !wl_has_ended(inflight, reservation) &&
		    wl_writes(inst, reservation->registers.reg, reservation->registers.count) &&
		    wl_younger(inflight, reservation, 0) < waits.count[WL_XCNT])
			waits.count[WL_XCNT] = (uint8_t)wl_younger(inflight, reservation, 0);
	}
	wl_apply_waits(inflight, &waits);
}

void wl_apply_implicit_waits(struct wl_inflight *inflight, const struct wl_code *code,
			     const struct wl_inst *inst)
{
	if (inst->op == WL_OP_S_BARRIER_WAIT)
		settle_barrier_answer(inflight, code, inst);
	if (!(inflight->live_queues & (QUEUE(XCNT_VMEM) | QUEUE(XCNT_SMEM))))
		return;
	if (inst->classes & WL_VMEM & ~WL_FLAT && inst->defs &&
	    wl_holds_operand(&inflight->sets[WL_SOURCES].held, inst->operands[0]))
		settle_overwritten_sources(inflight, inst);
	/* Scalar and vector addresses are never translated at the same time. */
	if (inst->classes & WL_SMEM)
		wl_drain_queues(inflight, QUEUE(XCNT_VMEM));
	else if (inst->classes & WL_VMEM)
		wl_drain_queues(inflight, QUEUE(XCNT_SMEM));
	else if (inst->classes & WL_SALU && drains_xcnt(inst))
		wl_drain_queues(inflight, QUEUE(XCNT_VMEM) | QUEUE(XCNT_SMEM));
}

static unsigned return_paths(const struct wl_code *code, const struct wl_inst *inst)
{
	if (!(inst->classes & (WL_SAMPLER | WL_BVH)))
		return inst->classes & WL_VMEM ? WL_RESERVED_PLAIN : 0;
	if (inst->classes & WL_BVH)
		return WL_RESERVED_TRACED;
	/* Where point samples are accelerated, a sample may come back as a plain load. */
	return WL_RESERVED_SAMPLED |
	       (wl_has(code->processor, WL_FEATURE_POINT_SAMPLE_ACCEL) ? WL_RESERVED_PLAIN : 0);
}

static WL_ALWAYS_INLINE void reserve_sources(struct wl_inflight *inflight,
					     const struct wl_code *code, struct wl_issuer issuer,
					     unsigned lowest, bool with_exec)
{
	const struct wl_inst *inst = &code->insts[issuer.cause];
	WL_FOR_USES(use, inst)
		if (use->reg >= lowest && use->role != WL_OLD)
			wl_add_reservation(inflight, issuer, *use);
	if (with_exec)
		wl_add_reservation(
			inflight, issuer,
			(struct wl_operand){ .reg = WL_EXEC, .count = code->wave32 ? 1 : 2 });
}

static void issue_valu(struct wl_inflight *inflight, const struct wl_code *code, uint32_t index)
{
	const struct wl_inst *inst = &code->insts[index];
	uint8_t queue = inst->classes & WL_XDL	   ? WL_QUEUE_VALU_XDL
			: inst->classes & WL_TRANS ? WL_QUEUE_VALU_TRANS
			: inst->classes & WL_F64   ? WL_QUEUE_VALU_F64
						   : WL_QUEUE_VALU_PLAIN;
	/* A scaled WMMA is two instructions, and counts twice (llvm-project #196353). */
	inflight->issued[queue] += inst->classes & WL_WMMA && inst->size > 12 ? 2 : 1;
	struct wl_issuer issuer = { .flags = WL_RESERVED_BY_VALU,
				    .queue = queue,
				    .other_queue = WL_NO_QUEUE,
				    .cause = index };
	/* Where a WMMA is interlocked instead, other VALUs can pass it for any length of time. */
	inflight->issued[WL_QUEUE_VALU_ANY]++;
	if (inst->classes & WL_XDL || !(inst->classes & WL_WMMA))
		issuer.other_queue = WL_QUEUE_VALU_ANY;
	reserve_sources(inflight, code, issuer, WL_VGPR0, false);
	issuer.other_queue = inst->classes & WL_XDL ? WL_QUEUE_VALU_ANY : WL_NO_QUEUE;
	issuer.flags |= WL_RESERVED_RESULT;
	WL_FOR_DEFS(def, inst)
		if (def->reg >= WL_VGPR0)
			wl_add_reservation(inflight, issuer, *def);
}

/* An operation that has completed has read its sources, so these reservations end with it too. */
static void reserve_late_reads(struct wl_inflight *inflight, const struct wl_code *code,
			       uint32_t index, unsigned queues)
{
	const struct wl_inst *inst = &code->insts[index];
	struct wl_issuer issuer = { .other_queue =
					    (uint8_t)(queues ? __builtin_ctz(queues) : WL_NO_QUEUE),
				    .cause = index };
	if (inst->classes & WL_EXPERT && inst->classes & (WL_VMEM | WL_DS)) {
		issuer.queue = inst->classes & WL_DS			? WL_QUEUE_VSRC_DS
			       : inst->classes & (WL_BUFFER | WL_IMAGE) ? WL_QUEUE_VSRC_VMEM
									: WL_QUEUE_VSRC_FLAT;
		inflight->issued[issuer.queue]++;
		reserve_sources(inflight, code, issuer, WL_VGPR0, false);
	}
	bool has_address = inst->uses || !(inst->classes & WL_CACHE_CONTROL);
	if (wl_tracks_xcnt(code) && inst->classes & (WL_VMEM | WL_SMEM) && has_address) {
		issuer.queue = inst->classes & WL_SMEM ? WL_QUEUE_XCNT_SMEM : WL_QUEUE_XCNT_VMEM;
		issuer.flags = inst->classes & WL_ATOMIC ? WL_RESERVED_BY_ATOMIC : 0;
		inflight->issued[issuer.queue]++;
		reserve_sources(inflight, code, issuer, 0, inst->classes & WL_VMEM);
	}
}

void wl_issue(struct wl_inflight *inflight, const struct wl_inst *inst, uint32_t index,
	      unsigned queues)
{
	struct wl_issuer issuer = {
		.other_queue = WL_NO_QUEUE,
		.cause = index,
		.flags = (uint16_t)(WL_RESERVED_RESULT | return_paths(inflight->code, inst)),
	};
	for (unsigned left = queues & ~SOURCE_QUEUES; left; left &= left - 1) {
		issuer.queue = (uint8_t)__builtin_ctz(left);
		inflight->issued[issuer.queue]++;
		WL_FOR_DEFS(def, inst)
			wl_add_reservation(inflight, issuer, *def);
	}
}

void wl_reserve_sources(struct wl_inflight *inflight, const struct wl_inst *inst, uint32_t index,
			unsigned queues)
{
	const struct wl_code *code = inflight->code;
	for (unsigned left = queues & SOURCE_QUEUES; left; left &= left - 1) {
		struct wl_issuer issuer = { .queue = (uint8_t)__builtin_ctz(left),
					    .other_queue = WL_NO_QUEUE,
					    .cause = index };
		inflight->issued[issuer.queue]++;
		reserve_sources(inflight, code, issuer, WL_VGPR0, true);
	}
	if (!wl_is(code->processor, WL_GFX12))
		return;
	if (!(inst->classes & WL_VALU))
		reserve_late_reads(inflight, code, index, queues);
	else if (inst->classes & WL_EXPERT)
		issue_valu(inflight, code, index);
}

static bool on_other_half(const struct wl_reservation *reservation,
			  const struct wl_operand *operand)
{
	return ((reservation->flags | operand->flags) & HALVES) == HALVES &&
	       reservation->flags & HALVES && operand->flags & HALVES;
}

/* Whether the result of `inst` is sure to land after the one that `reservation` stands for. */
static bool writes_in_order(const struct wl_code *code, const struct wl_inst *inst,
			    const struct wl_reservation *reservation, const struct wl_operand *def)
{
	unsigned queues = wl_queues_of(code->processor, inst);
	unsigned queue =
		reservation->queue[0] == WL_QUEUE_FLAT_VMEM ? WL_QUEUE_VMEM : reservation->queue[0];
	if (wl_is(code->processor, WL_GFX8))
		queues &= ~QUEUE(FLAT_LDS);
	if ((queues & ~QUEUE(GDS_SOURCE)) != 1U << queue || wl_is_unordered(queue))
		return false;
	if (!(inst->classes & WL_VMEM))
		return true;
	if (wl_is(code->processor, WL_GFX12))
		return on_other_half(reservation, def);
	unsigned paths = return_paths(code, inst) | (reservation->flags & RETURN_PATHS);
	return !(paths & (paths - 1));
}

static enum wl_wait_rule result_conflict(const struct wl_code *code, const struct wl_inst *inst,
					 const struct wl_reservation *reservation,
					 const struct wl_operand *operand, bool writes)
{
	if (writes && writes_in_order(code, inst, reservation, operand))
		return WL_NO_CONFLICT;
	/* A load merges its half when it returns; the result operand speaks for that. */
	if (!writes && operand->role == WL_OLD && !(inst->classes & WL_VALU))
		return WL_NO_CONFLICT;
	/* The other half may be read, but a d16 load can clobber a write to it. */
	if (!writes && on_other_half(reservation, operand))
		return WL_NO_CONFLICT;
	if (reservation->queue[0] == WL_QUEUE_FLAT_LDS && wl_is(code->processor, WL_GFX8))
		return WL_WAIT_FLAT_LDS;
	return writes ? WL_WAIT_WAW : WL_WAIT_RAW;
}

static enum wl_wait_rule operand_conflict(const struct wl_code *code, const struct wl_inst *inst,
					  const struct wl_reservation *reservation,
					  const struct wl_operand *operand)
{
	bool writes = operand < inst->operands + inst->defs;
	if (reservation->flags & WL_RESERVED_BY_VALU) {
		bool unguarded = (inst->classes & (WL_EXPERT | WL_VALU)) == WL_EXPERT;
		if (unguarded && reservation->flags & WL_RESERVED_RESULT)
			return WL_EXPERT_VA_VDST;
		return unguarded && writes ? WL_EXPERT_LOAD_OVERWRITE : WL_NO_CONFLICT;
	}
	if (reservation->flags & WL_RESERVED_RESULT)
		return result_conflict(code, inst, reservation, operand, writes);
	if (!writes)
		return WL_NO_CONFLICT;
	switch (reservation->queue[0]) {
	case WL_QUEUE_XCNT_VMEM:
	case WL_QUEUE_XCNT_SMEM:
		if (on_other_half(reservation, operand))
			return WL_NO_CONFLICT;
		return inst->classes & WL_FLAT ? WL_XCNT_FLAT : WL_WAIT_XCNT;
	case WL_QUEUE_VSRC_DS: /* LDS instructions read their sources and return in order */
		return inst->classes & WL_EXPERT && !(inst->classes & WL_DS) ? WL_EXPERT_VM_VSRC
									     : WL_NO_CONFLICT;
	case WL_QUEUE_VSRC_FLAT:
	case WL_QUEUE_VSRC_VMEM:
		return inst->classes & WL_EXPERT ? WL_EXPERT_VM_VSRC : WL_NO_CONFLICT;
	default:
		return WL_WAIT_WAR_EXPORT;
	}
}

static bool may_be_indexed(const struct wl_inst *inst, const struct wl_reservation *reservation)
{
	WL_FOR_OPERANDS(operand, inst)
		if ((operand->reg < WL_VGPR0) == !(inst->classes & WL_VALU) &&
		    reservation->registers.reg > operand->reg &&
		    reservation->registers.reg < operand->reg + LONGEST_ARRAY)
			return true;
	return false;
}

enum wl_wait_rule wl_conflict(const struct wl_code *code, const struct wl_inst *inst,
			      const struct wl_reservation *reservation, struct wl_operand *shared)
{
	*shared = reservation->registers;
	/* Sources come last, and reading too early is the better description. */
	for (const struct wl_operand *operand = inst->operands + inst->defs + inst->uses;
	     operand-- > inst->operands;) {
		if (!wl_overlaps(operand, reservation->registers.reg, reservation->registers.count))
			continue;
		enum wl_wait_rule rule = operand_conflict(code, inst, reservation, operand);
		if (rule != WL_NO_CONFLICT) {
			*shared = wl_intersection(*shared, *operand);
			return rule;
		}
	}

	bool loads = (reservation->flags & (WL_RESERVED_RESULT | WL_RESERVED_BY_VALU)) ==
		     WL_RESERVED_RESULT;
	if (loads && inst->classes & WL_READS_EXEC && wl_overlaps(shared, WL_EXEC, 2))
		return WL_WAIT_RAW;
	if (loads && !code->is_kernel && wl_is_return(inst))
		return reservation->queue[0] == WL_QUEUE_FLAT_LDS && wl_is(code->processor, WL_GFX8)
			       ? WL_WAIT_FLAT_LDS
			       : WL_WAIT_RETURN;
	if (loads && inst->classes & WL_INDEXED && may_be_indexed(inst, reservation))
		return WL_WAIT_INDEXED;
	if (inst->classes & WL_ATOMIC && inst->classes & WL_VMEM &&
	    reservation->queue[0] == WL_QUEUE_XCNT_VMEM &&
	    !(reservation->flags & WL_RESERVED_BY_ATOMIC))
		return WL_XCNT_ATOMIC;
	return WL_NO_CONFLICT;
}
