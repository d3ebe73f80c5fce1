/* Hazards ended by an event that concern memory operations as a whole, not their registers. */
#include "analyzer/isa/decode.h"
#include "analyzer/isa/messages.h"
#include "hazards/events/events.h"
#include "hazards/rules/shared.h"
#include "hazards/rules/sources.h"

/* The first set has a WL_DRAIN bit for each counter that may not be 0. */
static void step_drains(const struct wl_code *code, const struct wl_inst *inst,
			struct wl_event_state *state)
{
	state->pending[0] &= inst->classes & WL_LEAVES ? 0 : ~wl_drains_of(code->processor, inst);
}

static void step_counters(const struct wl_code *code, const struct wl_inst *inst,
			  struct wl_event_state *state)
{
	step_drains(code, inst, state);
	for (unsigned left = wl_queues_of(code->processor, inst); left; left &= left - 1) {
		enum wl_queue queue = (enum wl_queue)__builtin_ctz(left);
		if (queue != WL_QUEUE_FLAT_LDS || !wl_is(code->processor, WL_GFX8))
			state->pending[0] |= WL_DRAIN(wl_counter_of(code->processor, queue));
	}
}

static bool is_callee(const struct wl_code *code)
{
	return !code->is_kernel;
}

static void caller_may_have_loads(const struct wl_code *code, struct wl_event_state *state)
{
	state->pending[0] = WL_DRAIN(WL_LOADCNT) | WL_DRAIN(WL_DSCNT);
	if (wl_is(code->processor, WL_GFX12))
		state->pending[0] |= WL_DRAIN(WL_KMCNT);
}

static void any_register(const struct wl_code *code, const struct wl_inst *inst,
			 wl_bits pending[WL_PENDING_SETS])
{
	(void)code;
	WL_FOR_OPERANDS(operand, inst)
		if (operand->reg < WL_VCC || operand->reg >= WL_VGPR0)
			pending[0] = WL_ALL_BITS;
}

static bool drain_what_is_pending(const struct wl_code *code, struct wl_conflict *conflict)
{
	(void)code;
	conflict->guard.drains = (unsigned)conflict->pending[0];
	return true;
}

static void step_gds(const struct wl_code *code, const struct wl_inst *inst,
		     struct wl_event_state *state)
{
	step_drains(code, inst, state);
	state->pending[0] |= inst->classes & WL_GDS ? WL_DRAIN(WL_DSCNT) : 0;
}

static void if_ordered(const struct wl_code *code, const struct wl_inst *inst,
		       wl_bits pending[WL_PENDING_SETS])
{
	(void)code;
	pending[0] = wl_is_ordered_gds(inst) ? WL_ALL_BITS : 0;
}

static void step_scalar_store(const struct wl_code *code, const struct wl_inst *inst,
			      struct wl_event_state *state)
{
	(void)code;
	if (inst->op == WL_OP_S_DCACHE_WB || inst->op == WL_OP_S_DCACHE_WB_VOL)
		state->pending[0] = 0;
	else if (inst->classes & WL_SMEM && inst->classes & WL_STORE && !wl_writes_through(inst))
		state->pending[0] = 1;
}

static wl_bits address_sgprs(const struct wl_inst *inst)
{
	wl_bits bits = 0;
	WL_FOR_USES(use, inst)
		if (use->role != WL_DATA)
			bits |= wl_sgpr_bits(use->reg, use->count);
	return bits;
}

static void step_scalar_store_address(const struct wl_code *code, const struct wl_inst *inst,
				      struct wl_event_state *state)
{
	if (wl_drains_of(code->processor, inst) & WL_DRAIN(WL_DSCNT))
		state->pending[0] = 0;
	state->pending[0] &= ~wl_sgprs_written(inst);
	if (inst->classes & WL_SMEM && inst->classes & WL_STORE)
		state->pending[0] |= address_sgprs(inst);
}

static void load_address(const struct wl_code *code, const struct wl_inst *inst,
			 wl_bits pending[WL_PENDING_SETS])
{
	(void)code;
	pending[0] = address_sgprs(inst);
}

static bool same_bytes(const struct wl_code *code, struct wl_conflict *conflict)
{
	(void)code;
	int64_t stored = wl_field(conflict->cause, WL_FIELD_OFFSET, 0);
	int64_t loaded = wl_field(conflict->inst, WL_FIELD_OFFSET, 0);
	return conflict->pending[0] == address_sgprs(conflict->cause) &&
	       conflict->pending[0] == address_sgprs(conflict->inst) &&
	       stored < loaded + wl_access_bytes(conflict->inst) &&
	       loaded < stored + wl_access_bytes(conflict->cause);
}

enum {
	STORE_IN_FLIGHT,
	STORE_WITHOUT_LATER_LOAD
};

static void step_scratch_store(const struct wl_code *code, const struct wl_inst *inst,
			       struct wl_event_state *state)
{
	wl_bits *pending = state->pending;
	pending[STORE_IN_FLIGHT] &= ~(wl_bits)wl_drains_of(code->processor, inst);
	pending[STORE_WITHOUT_LATER_LOAD] &= pending[STORE_IN_FLIGHT];
	if (inst->classes & WL_SCRATCH && inst->classes & WL_STORE)
		pending[STORE_IN_FLIGHT] = pending[STORE_WITHOUT_LATER_LOAD] =
			WL_DRAIN(WL_STORECNT);
	else if (inst->classes & WL_SCRATCH)
		pending[STORE_WITHOUT_LATER_LOAD] = 0;
}

static void if_deallocating(const struct wl_code *code, const struct wl_inst *inst,
			    wl_bits pending[WL_PENDING_SETS])
{
	(void)code;
	pending[STORE_IN_FLIGHT] = pending[STORE_WITHOUT_LATER_LOAD] =
		wl_deallocates_vgprs(inst) ? WL_ALL_BITS : 0;
}

/*
 * A wave's scratch accesses take one path in order, or a reload could miss its spill. So a later
 * load that has returned shows the store to be far along; no source says that this is far enough.
 */
static bool warn_if_overtaken(const struct wl_code *code, struct wl_conflict *conflict)
{
	(void)code;
	if (!conflict->pending[STORE_WITHOUT_LATER_LOAD] && conflict->drained_between)
		conflict->severity = WL_WARNING;
	return true;
}

enum {
	TENSOR_DEPTH = 10
};

/* `marked` has a bit for each transfer that may be in flight. */
static void step_tensor(const struct wl_code *code, const struct wl_inst *inst,
			struct wl_event_state *state)
{
	unsigned most = wl_waits_of(code->processor, inst).count[WL_TENSORCNT];
	if (inst->classes & WL_TENSOR) {
		state->marked = (state->marked << 1 | 1) & ((2U << TENSOR_DEPTH) - 1);
		state->pending[0] = state->marked >> TENSOR_DEPTH;
	} else if (most <= TENSOR_DEPTH) {
		state->marked &= (1U << most) - 1;
		state->pending[0] = 0;
	}
}

static bool is_kernel(const struct wl_code *code)
{
	return code->is_kernel;
}

static void no_vmem_yet(const struct wl_code *code, struct wl_event_state *state)
{
	(void)code;
	state->pending[0] = 1;
}

static void step_first_vmem(const struct wl_code *code, const struct wl_inst *inst,
			    struct wl_event_state *state)
{
	(void)code;
	if (inst->classes & WL_VMEM)
		state->pending[0] = 0;
}

static void if_vmem_follows(const struct wl_code *code, const struct wl_inst *inst,
			    wl_bits pending[WL_PENDING_SETS])
{
	pending[0] = inst + 1 < code->insts + code->inst_count && inst[1].classes & WL_VMEM;
}

/* No instruction has two units. */
#define NOTHING                                                                                    \
	{                                                                                          \
		.all = WL_VALU | WL_SALU                                                           \
	}
#define SCALAR_STORE                                                                               \
	{                                                                                          \
		.all = WL_SMEM | WL_STORE                                                          \
	}

static const struct wl_event_row rows[] = {
	{
		.rule.name = "wait-entry",
		.rule.group = "counters",
		.rule.severity = WL_WARNING,
		.rule.targets = WL_ANY_ARCH,
		.rule.in_llvm22 = true,
		.rule.summary =
			"a function uses registers before it has waited for its caller's loads",
		.rule.why = "By the calling convention the caller does not wait, and callers are "
			    "checked on the assumption that the callee does.",
		.rule.sources = { LLVM_WAITS },
		.rule.example = { "gfx942", "// In a function with no descriptor.\n"
					    "+s_waitcnt vmcnt(0) lgkmcnt(0)\n"
					    "v_add_f32 v0, v0, v1\n"
					    "s_setpc_b64 s[30:31]" },
		.first = NOTHING,
		.can_occur = is_callee,
		.enter = caller_may_have_loads,
		.step = step_drains,
		.needs = any_register,
		.assess = drain_what_is_pending,
		.message = "the caller's loads may still be in flight",
	},
	{
		.rule.name = "wait-barrier-exception",
		.rule.group = "counters",
		.rule.severity = WL_NOTE,
		.rule.targets = WL_GFX8 | WL_GFX900 | WL_GFX908,
		.rule.in_llvm22 = true,
		.rule.summary = "a barrier is reached with memory operations in flight",
		.rule.why = "Before gfx90a a barrier cannot back off for an exception, so LLVM "
			    "waits for everything first. Data is not at risk.",
		.rule.sources = { LLVM_WAITS },
		.rule.example = { "gfx906", "global_load_dword v1, v0, s[0:1]\n"
					    "+s_waitcnt vmcnt(0)\n"
					    "s_barrier" },
		.first = { .any = WL_VMEM | WL_DS | WL_SMEM | WL_EXPORT, .none = WL_CACHE_CONTROL },
		.second = { .ops = { WL_OP_S_BARRIER } },
		.step = step_counters,
		.guard = { .drains = WAITCNT_COUNTERS },
		.message = "LLVM would wait for all memory operations before this barrier",
		.cause_label = "may be in flight",
	},
	{
		.rule.name = "wait-gds-ordered",
		.rule.group = "counters",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX8_9 | WL_GFX10 | WL_GFX11,
		.rule.in_llvm22 = true,
		.rule.summary = "ds_ordered_count or a GWS instruction issues with a GDS operation "
				"in flight",
		.rule.why = "These can overtake earlier GDS operations.",
		.rule.sources = { LLVM_WAITS },
		.rule.example = { "gfx900", "ds_write_b32 v0, v1 gds\n"
					    "+s_waitcnt lgkmcnt(0)\n"
					    "ds_gws_sema_v gds\n"
					    "s_waitcnt lgkmcnt(0)\n"
					    "s_nop 0" },
		.first = { .all = WL_GDS },
		.second = { .all = WL_GDS },
		.step = step_gds,
		.needs = if_ordered,
		.guard = { .drains = WL_DRAIN(WL_DSCNT) },
		.message = "an earlier GDS operation may still be in flight",
		.cause_label = "is not waited for",
	},
	{
		.rule.name = "scalar-store-flush",
		.rule.group = "events",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX8_9 | WL_GFX10_1,
		.rule.in_llvm22 = true,
		.rule.summary = "the wave ends after a scalar store with no s_dcache_wb",
		.rule.why = "The data stays in the scalar cache, and can be lost or land after "
			    "later writes.",
		.rule.sources = { LLVM_WAITS },
		.rule.example = { "gfx900", "s_store_dword s4, s[0:1], 0\n"
					    "+s_dcache_wb" },
		.first = SCALAR_STORE,
		.second = { .all = WL_END },
		.step = step_scalar_store,
		.guard = { .text = "s_dcache_wb" },
		.message = "a scalar store is never written back",
		.cause_label = "stores into the scalar cache",
	},
	{
		.rule.name = "scalar-store-load",
		.rule.group = "events",
		.rule.severity = WL_WARNING,
		.rule.targets = WL_GFX10_1,
		.rule.in_llvm22 = false,
		.rule.summary = "a scalar load reads what a scalar store in flight writes",
		.rule.why = "ACO's authors saw the old value returned; s_nop does not help. Only "
			    "equal address registers and overlapping offsets are recognised.",
		.rule.sources = { ACO },
		.rule.example = { "gfx1010", "s_store_dword s4, s[0:1], 0\n"
					     "+s_waitcnt lgkmcnt(0)\n"
					     "s_load_dword s5, s[0:1], 0\n"
					     "s_dcache_wb" },
		.first = SCALAR_STORE,
		.second = { .all = WL_SMEM | WL_LOAD },
		.step = step_scalar_store_address,
		.needs = load_address,
		.assess = same_bytes,
		.assesses_each_pair = true,
		.guard = { .drains = WL_DRAIN(WL_DSCNT) },
		.message = "the load reads bytes whose scalar store is still in flight",
		.cause_label = "stores them",
	},
	{
		.rule.name = "dealloc-scratch",
		.rule.group = "events",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX11 | WL_GFX12,
		.rule.in_llvm22 = false,
		.rule.summary = "the wave gives up its VGPRs with a scratch store in flight",
		.rule.why =
			"The message frees the wave's scratch memory too, so the store can "
			"land in that of another wave. LLVM leaves the message out in that "
			"case, but does not check one that is already there. It is a warning where "
			"a later load from scratch has returned, as a reload of a spill has.",
		.rule.sources = { LLVM_THREAD(160669) },
		.rule.example = { "gfx1100", "scratch_store_b32 off, v0, off\n"
					     "+s_waitcnt_vscnt null, 0\n"
					     "s_nop 0\n"
					     "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)" },
		.first = { .all = WL_SCRATCH | WL_STORE },
		.second = { .ops = { WL_OP_S_SENDMSG } },
		.step = step_scratch_store,
		.needs = if_deallocating,
		.assess = warn_if_overtaken,
		.watched_counters = WL_DRAIN(WL_LOADCNT),
		.guard = { .drains = WL_DRAIN(WL_STORECNT) },
		.message = "scratch memory is freed while a store to it is in flight",
		.cause_label = "is not waited for",
	},
	{
		.rule.name = "tensor-depth",
		.rule.group = "events",
		.rule.severity = WL_WARNING,
		.rule.targets = WL_GFX12_5,
		.rule.in_llvm22 = false,
		.rule.summary = "a tensor transfer issues with more than 10 others in flight",
		.rule.why = "LLVM after 22 waits for a tensorcnt of 10 between any two transfers; "
			    "no other source has this rule. With fewer in flight that wait does "
			    "nothing, and is not asked for.",
		.rule.sources = { LLVM_THREAD(214885) },
		.rule.example = { "gfx1250", ".rept 11\n"
					     "tensor_store_from_lds s[4:7], s[8:15]\n"
					     ".endr\n"
					     "+s_wait_tensorcnt 10\n"
					     "tensor_store_from_lds s[4:7], s[8:15]" },
		.first = { .any = WL_TENSOR | WL_WAIT },
		.second = { .all = WL_TENSOR },
		.step = step_tensor,
		.guard = { .text = "s_wait_tensorcnt 0xa" },
		.message = "more than 10 tensor transfers may be in flight already",
		.cause_label = "the previous transfer",
	},
	{
		.rule.name = "entry-unclaused-vmem",
		.rule.group = "events",
		.rule.severity = WL_WARNING,
		.rule.targets = WL_GFX12_5,
		.rule.in_llvm22 = false,
		.rule.summary = "a kernel's first VMEM instruction is inside a clause",
		.rule.why = "LLVM after 22 starts every kernel with a lone prefetch to avoid this. "
			    "No other source has this rule.",
		.rule.sources = { LLVM_THREAD(208467) },
		.rule.example = { "gfx1250", "+global_prefetch_b8 v0, s[0:1] scope:SCOPE_SE\n"
					     "+v_nop\n"
					     "s_clause 1\n"
					     "global_load_b32 v1, v0, s[2:3]\n"
					     "global_load_b32 v2, v0, s[4:5]" },
		.first = NOTHING,
		.second = { .ops = { WL_OP_S_CLAUSE } },
		.can_occur = is_kernel,
		.enter = no_vmem_yet,
		.step = step_first_vmem,
		.needs = if_vmem_follows,
		.message = "the kernel's first VMEM instruction is inside this clause",
		.help = "start the kernel with a lone `global_prefetch_b8` and a `v_nop`",
	},
};

WL_DEFINE_ROWS(wl_memory_event_rows, rows);
