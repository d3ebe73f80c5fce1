/* What may stand together in a clause, be it made by s_clause or by adjacent instructions. */
#include "analyzer/isa/decode.h"
#include "hazards/errata/errata.h"
#include "hazards/rules/sources.h"

static bool may_replay(const struct wl_analysis *analysis)
{
	enum wl_setting xnack = analysis->code->object->target.xnack;
	return xnack == WL_ON || (xnack == WL_ANY && analysis->options->severity == WL_NOTE);
}

/* The registers of a soft clause so far. */
struct clause {
	struct wl_registers read, written;
	bool has_result, overlaps;
	struct wl_operand shared;
};

static void join_clause(struct clause *clause, const struct wl_inst *inst)
{
	clause->has_result |= inst->defs > 0;
	WL_FOR_OPERANDS(operand, inst) {
		bool writes = operand < inst->operands + inst->defs;
		/* The half that a d16 load keeps is the same when it is replayed. */
		if (operand->role == WL_OLD)
			continue;
		for (unsigned reg = operand->reg; reg < operand->reg + operand->count; reg++) {
			wl_include(writes ? &clause->written : &clause->read, reg);
			if (wl_holds(&clause->read, reg) && wl_holds(&clause->written, reg)) {
				clause->overlaps = true;
				clause->shared =
					(struct wl_operand){ .reg = reg & 0x7ff, .count = 1 };
			}
		}
	}
}

static void check_soft_clause(const struct wl_site *site)
{
	const struct wl_code *code = site->code;
	uint64_t kind = site->inst->classes & WL_SMEM ? WL_SMEM : WL_VMEM;
	bool starts_run = site->inst == code->insts || !(site->inst[-1].classes & kind) ||
			  wl_next_inst(code, site->inst - 1) != site->inst;
	const struct wl_inst *next = wl_next_inst(code, site->inst);
	if (!starts_run || !next || !(next->classes & kind) ||
	    (kind == WL_VMEM && !wl_is(code->processor, WL_GFX8_9)))
		return;

	struct clause clause = { 0 };
	struct wl_site first = *site;
	for (const struct wl_inst *inst = site->inst; inst && inst->classes & kind;
	     inst = wl_next_inst(code, inst)) {
		bool follows_result = clause.has_result;
		bool stores = inst->classes & (WL_STORE | WL_ATOMIC | WL_LDS_DMA);
		join_clause(&clause, inst);
		if (!follows_result || !(clause.overlaps || stores))
			continue;
		struct wl_hazard *hazard = wl_flag(&first, inst);
		hazard->severity = code->object->target.xnack == WL_ON ? WL_ERROR : WL_NOTE;
		hazard->cause_label = "starts the clause";
		hazard->reg = clause.shared.reg;
		hazard->count = clause.shared.count;
		if (!clause.overlaps)
			hazard->message = "a store joins a clause of loads that may be replayed";
		clause = (struct clause){ 0 };
		join_clause(&clause, inst);
		first.inst = inst;
	}
}

static unsigned clause_length(const struct wl_inst *clause)
{
	return (unsigned)(wl_field(clause, WL_FIELD_SIMM16, 0) & 0x3f) + 1;
}

static void flag_in_clause(const struct wl_site *site, uint64_t classes, enum wl_op op)
{
	const struct wl_inst *inst = site->inst;
	for (unsigned n = clause_length(inst); n-- && (inst = wl_next_inst(site->code, inst));)
		if (inst->classes & classes || (op && inst->op == op))
			wl_flag(site, inst)->cause_label = "starts the clause";
}

static void check_nsa_in_clause(const struct wl_site *site)
{
	flag_in_clause(site, WL_NSA, WL_OP_UNKNOWN);
}

static void check_arrive_in_clause(const struct wl_site *site)
{
	flag_in_clause(site, 0, WL_OP_DS_ATOMIC_ASYNC_BARRIER_ARRIVE_B64);
}

static void check_clause_length(const struct wl_site *site)
{
	if (clause_length(site->inst) >
	    (wl_is(site->code->processor, WL_GFX11 | WL_GFX12_0) ? 32 : 63))
		wl_flag(site, site->inst);
}

#define CLAUSE                                                                                     \
	{                                                                                          \
		.ops = { WL_OP_S_CLAUSE }                                                          \
	}

static const struct wl_erratum_row rows[] = {
	{
		.rule.name = "xnack-clause",
		.rule.group = "clauses",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX8_9 | WL_GFX10_1,
		.rule.in_llvm22 = true,
		.rule.summary =
			"adjacent memory instructions overwrite their own sources under XNACK",
		.rule.why =
			"After a page fault the whole run is issued again, so none of it may write "
			"a register that any of it reads, and no store may follow a load. It is an "
			"error under xnack+. Where the object runs with XNACK on or off, it is a "
			"note: replay is rarely on, and AMD's assembly kernels do not pad.",
		.rule.sources = { LLVM_HAZARDS("checkSoftClauseHazards"), ACO },
		.rule.example = { "gfx90a:xnack+", "s_load_dword s4, s[0:1], 0\n"
						   "+s_nop 0\n"
						   "s_load_dwordx2 s[0:1], s[0:1], 8" },
		.pattern = { .any = WL_SMEM | WL_VMEM },
		.can_occur = may_replay,
		.check = check_soft_clause,
		.guard = { .wait_states = 1 },
		.message = "a clause that may be replayed both reads and writes $r",
	},
	{
		.rule.name = "nsa-clause",
		.rule.group = "clauses",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX10_1,
		.rule.in_llvm22 = false,
		.rule.summary = "an NSA image instruction is inside s_clause",
		.rule.why = "The result is unpredictable. LLVM does not form such clauses.",
		.rule.sources = { LLVM_FEATURE("nsa-clause-bug"), ACO },
		.rule.example = { "gfx1010",
				  "-s_clause 1\n"
				  "image_load v0, [v4, v6], s[0:7] dmask:1 dim:SQ_RSRC_IMG_2D\n"
				  "image_load v1, v[4:5], s[0:7] dmask:1 dim:SQ_RSRC_IMG_2D" },
		.pattern = CLAUSE,
		.check = check_nsa_in_clause,
		.message = "an NSA image instruction is inside a clause",
		.help = "end the clause before it",
	},
	{
		.rule.name = "clause-length",
		.rule.group = "clauses",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX10_UP,
		.rule.in_llvm22 = false,
		.rule.summary = "s_clause is longer than the processor allows",
		.rule.why = "The limit is 63 instructions, and 32 on gfx11 and gfx12.0.",
		.rule.sources = { LLVM_FEATURE("max-hard-clause-length-32") },
		.rule.example = { "gfx1100", "-s_clause 32\n"
					     "+s_clause 31\n"
					     ".rept 33\n"
					     "global_store_b32 v0, v1, s[0:1]\n"
					     ".endr" },
		.pattern = CLAUSE,
		.check = check_clause_length,
		.message = "the clause is too long",
		.help = "split it",
	},
	{
		.rule.name = "async-barrier-clause",
		.rule.group = "clauses",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX12_5,
		.rule.in_llvm22 = false,
		.rule.summary = "ds_atomic_async_barrier_arrive_b64 is inside s_clause",
		.rule.why = "It must stand apart from other memory instructions. LLVM does not "
			    "form such clauses.",
		.rule.sources = { LLVM_HAZARDS("fixDsAtomicAsyncBarrierArriveB64") },
		.rule.example = { "gfx1250", "-s_clause 2\n"
					     "ds_store_b32 v0, v1\n"
					     "s_wait_alu depctr_vm_vsrc(0)\n"
					     "ds_atomic_async_barrier_arrive_b64 v0\n"
					     "s_wait_alu depctr_vm_vsrc(0)\n" },
		.pattern = CLAUSE,
		.check = check_arrive_in_clause,
		.message = "the barrier arrival is inside a clause",
		.help = "end the clause before it",
	},
};

WL_DEFINE_ROWS(wl_clause_errata, rows);
