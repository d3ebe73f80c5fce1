/*
 * A forward dataflow that visits only the blocks which have an origin or are reached by one. Where
 * paths join, a mere copy of an unset value must come along all of them, because that is how
 * compilers spell a variable that only some paths need. What was computed from one stays.
 */
#include "hazards/setup/taint.h"

#include <stdlib.h>
#include <sys/param.h>

#include "analyzer/isa/operands.h"
#include "analyzer/load/launch.h"
#include "analyzer/values/slice.h"
#include "hazards/setup/launch.h"
#include "hazards/setup/propagation.h"
#include "hazards/setup/unset.h"

/* These keep the time linear. */
enum {
	MOST_SWEEPS = 3,
	MOST_REPORTS = 4,
	MOST_CONFIRMATIONS = 32,
};

struct block_state {
	const struct wl_taint *items; /* at its end */
	unsigned count;
	bool is_pending;
};

struct follower {
	struct wl_setup *setup;
	const struct wl_code *code;
	struct block_state *blocks; /* by rank */
	bool *is_settled;	    /* for each origin: it was reported or refuted */
	struct wl_registers reported;
	unsigned reports, confirmations;
	struct wl_taints taints;
};

static void word_unset_register(const struct wl_setup *setup, struct wl_hazard *hazard)
{
	const struct wl_kernel *kernel = setup->kernel;
	hazard->cause_label = "reads $r, which nothing has set";
	hazard->help = "set $r before it is read";
	if (!kernel->packs_workitem_ids && hazard->reg >= WL_VGPR0 && hazard->reg < WL_VGPR0 + 3)
		hazard->help =
			wl_arena_printf(setup->arena,
					"set $r first; or if it is meant to be a work-item id, set "
					"`.amdhsa_system_vgpr_workitem_id %u`",
					hazard->reg - WL_VGPR0);
	else if (hazard->reg < kernel->initial_sgprs + 3U)
		hazard->help = wl_arena_printf(
			setup->arena,
			"set $r first; or if the launch is meant to, enable it in the descriptor, "
			"which fills %u SGPRs%s",
			kernel->initial_sgprs,
			kernel->workgroup_ids_in_ttmps
				? " (the workgroup ids are in ttmp9 and ttmp7)"
				: " (see `.amdhsa_user_sgpr_*` and `.amdhsa_system_sgpr_*`)");
	else if (hazard->reg > WL_VCC_HI && hazard->reg < WL_M0)
		hazard->help = "enable the workgroup id y or z, as in "
			       "`.amdhsa_system_sgpr_workgroup_id_y 1`";
}

/* Fills in the help and the cause's label, and says what the value is. */
static const char *word_origin(const struct wl_setup *setup, const struct wl_origin *origin,
			       struct wl_hazard *hazard)
{
	struct wl_arena *arena = setup->arena;
	switch ((enum wl_origin_kind)origin->kind) {
	case WL_UNSET_REGISTER:
		word_unset_register(setup, hazard);
		return "$r is never set";
	case WL_CLOBBERED_REGISTER:
		hazard->cause = origin->detail;
		hazard->cause_label = "the callee overwrites $r";
		hazard->help = "keep the value in a register that the callee preserves, or have "
			       "the callee save and restore $r";
		return "$r does not survive a call";
	case WL_UNSET_LANE:
		hazard->cause_label = "reads that lane into $r";
		hazard->help = "spill a value to that lane before it is reloaded";
		return wl_arena_printf(arena, "lane %u of a VGPR is never set", origin->detail);
	case WL_UNSET_SCRATCH:
		hazard->cause_label = "loads it into $r";
		hazard->help = "store to that place first, or mend the offset of the load";
		return wl_arena_printf(arena, "byte %u of scratch memory is never set",
				       origin->detail);
	case WL_PAST_KERNARG:
		hazard->cause_label = "loads it into $r";
		hazard->help = wl_arena_printf(
			arena,
			"mend the offset, or raise `.amdhsa_kernarg_size` and the metadata's "
			"`.kernarg_segment_size` to at least %u",
			origin->detail + 4);
		return wl_arena_printf(arena, "byte %u is past the %u bytes of kernel arguments",
				       origin->detail, wl_kernarg_bytes(setup));
	case WL_DISABLED_ID:
		if (!wl_launch_stated(setup->code->object, setup->code->function).size_from)
			hazard->severity = WL_WARNING;
		hazard->cause_label = "takes it from v0";
		hazard->help = wl_arena_printf(arena, "set `.amdhsa_system_vgpr_workitem_id %u`",
					       origin->detail);
		return wl_arena_printf(arena, "the work-item id %c is not enabled",
				       "xyz"[origin->detail]);
	}
	return "";
}

static void report(struct follower *follower, uint32_t inst, struct wl_sink sink)
{
	static const enum wl_setup_rule rules[] = {
		[WL_UNSET_REGISTER] = WL_UNSET_VALUE, [WL_CLOBBERED_REGISTER] = WL_CALL_CLOBBER,
		[WL_UNSET_LANE] = WL_UNSET_VALUE,     [WL_UNSET_SCRATCH] = WL_UNSET_VALUE,
		[WL_PAST_KERNARG] = WL_KERNARG_SIZE,  [WL_DISABLED_ID] = WL_ID_NOT_ENABLED,
	};
	static const char *const sinks[] = {
		[WL_REACHES_ADDRESS] = "an address",
		[WL_REACHES_STORE] = "what is stored",
		[WL_REACHES_BRANCH] = "a branch",
		[WL_REACHES_EXEC] = "EXEC",
	};
	struct wl_setup *setup = follower->setup;
	const struct wl_origin *origin = &setup->origins.items[sink.taint.origin];
	if (follower->is_settled[sink.taint.origin] || wl_holds(&follower->reported, origin->reg))
		return;
	if (sink.kind >= WL_REACHES_BRANCH && origin->kind == WL_UNSET_REGISTER &&
	    wl_is_former_id_register(setup->kernel, origin->reg))
		return;
	follower->is_settled[sink.taint.origin] = true;
	if (follower->confirmations++ >= MOST_CONFIRMATIONS ||
	    !wl_confirm_origin(setup, origin, inst))
		return;
	if (wl_retry_with_paths(setup->analysis)) {
		follower->reports = MOST_REPORTS;
		return;
	}
	/* The other registers of the instruction are nearly always the same mistake. */
	WL_FOR_OPERANDS(operand, &follower->code->insts[origin->inst])
		if (wl_overlaps(operand, origin->reg, 1))
			wl_put_operand(&follower->reported, *operand, true);
	struct wl_hazard *hazard = wl_report_setup(setup, rules[origin->kind], inst,
						   origin->inst == inst ? WL_NONE : origin->inst);
	follower->reports += wl_rule_active(setup->analysis, hazard->rule);
	hazard->reg = origin->reg;
	hazard->count = 1;
	hazard->severity = sink.taint.is_on_every_path ? WL_ERROR : WL_WARNING;
	hazard->message = wl_arena_printf(
		setup->arena, "%s, and %s %s", word_origin(setup, origin, hazard),
		sink.taint.is_on_every_path ? "reaches" : "may reach", sinks[sink.kind]);
	hazard->label = origin->inst == inst ? "reads $r" : "depends on it";
}

static bool can_cross(const struct wl_code *code, uint32_t from, uint32_t to)
{
	return wl_facts_across(code, wl_facts_at(code, from), from, to) != WL_CANNOT_RUN;
}

static const struct wl_taint *find_in(const struct block_state *state, uint32_t place)
{
	for (unsigned n = 0; n < state->count; n++)
		if (state->items[n].place == place)
			return &state->items[n];
	return NULL;
}

static void enter_block(struct follower *follower, uint32_t index)
{
	const struct wl_code *code = follower->code;
	const struct wl_block *block = &code->blocks[index];
	struct wl_taints *taints = &follower->taints;
	wl_clear_taints(taints);
	bool is_first = !block->is_entry && !block->is_called;
	for (uint32_t p = 0; p < block->predecessor_count; p++) {
		uint32_t rank = code->blocks[block->predecessors[p]].rank;
		const struct block_state *state = &follower->blocks[rank];
		bool is_forward = rank < block->rank;
		if (!can_cross(code, block->predecessors[p], index))
			continue;
		for (unsigned n = taints->count; is_forward && n--;) {
			struct wl_taint *taint = &taints->items[n];
			const struct wl_taint *other = find_in(state, taint->place);
			taint->is_on_every_path &= other && other->is_on_every_path;
			if (!other && taint->is_copy)
				*taint = taints->items[--taints->count];
		}
		for (unsigned n = 0; n < state->count; n++) {
			struct wl_taint taint = state->items[n];
			taint.is_on_every_path &= is_first && is_forward;
			if ((!taint.is_copy || (is_first && is_forward)) &&
			    !follower->is_settled[taint.origin] &&
			    !wl_taint_at(taints, taint.place))
				wl_add_taint(taints, taint);
		}
		is_first &= !is_forward;
	}
}

/* Runs an instruction that has origins, of which `first` is the first. Gives the next origin. */
static size_t run_origins(struct follower *follower, uint32_t inst, size_t first)
{
	struct wl_setup *setup = follower->setup;
	const struct wl_origin *origins = setup->origins.items;
	struct wl_taints *taints = &follower->taints;
	size_t end = first;
	for (; end < setup->origins.count && origins[end].inst == inst; end++)
		if (origins[end].kind <= WL_CLOBBERED_REGISTER && !follower->is_settled[end] &&
		    !wl_holds(&follower->reported, origins[end].reg))
			wl_add_taint(taints, (struct wl_taint){ origins[end].reg, UINT32_MAX,
								(uint32_t)end, true, true });
	struct wl_sink sink = wl_propagate(setup, taints, inst);
	if (sink.kind)
		report(follower, inst, sink);
	for (size_t n = first; n < end; n++) {
		const struct wl_origin *origin = &origins[n];
		if (origin->kind > WL_CLOBBERED_REGISTER && !follower->is_settled[n])
			wl_add_taint(taints,
				     (struct wl_taint){ origin->reg, UINT32_MAX, (uint32_t)n,
							origin->kind != WL_DISABLED_ID, true });
		/* Its next read is an origin too, and until then nothing has to be followed. */
		else if (origin->kind == WL_UNSET_REGISTER &&
			 !wl_writes(&follower->code->insts[inst], origin->reg, 1))
			wl_remove_taints(taints, origin->reg, 1);
	}
	return end;
}

/* The first instruction in [from, end) that has to do with a taint, or `end`. */
static uint32_t next_affected(const struct follower *follower, uint32_t from, uint32_t end)
{
	const struct wl_taints *taints = &follower->taints;
	const struct wl_inst *insts = follower->code->insts;
	uint64_t classes =
		WL_HIDES_OPERANDS | (taints->may_have_scratch ? WL_SCRATCH | WL_BUFFER : 0);
	unsigned lowest = MIN(taints->lowest, taints->end);
	unsigned count = taints->end - lowest;
	const struct wl_inst *inst = insts + from;
	while (inst != insts + end && !(inst->classes & classes) &&
	       !(wl_may_touch(inst, lowest, count) &&
		 wl_holds_any_operand(&taints->registers, inst)))
		inst++;
	return (uint32_t)(inst - insts);
}

static void run_block(struct follower *follower, const struct wl_block *block)
{
	struct wl_setup *setup = follower->setup;
	struct wl_taints *taints = &follower->taints;
	size_t next = wl_count_below(setup->origins.items, setup->origins.count,
				     sizeof(struct wl_origin), block->first);
	for (uint32_t i = block->first; i < block->end; i++) {
		uint32_t origin =
			next < setup->origins.count ? setup->origins.items[next].inst : WL_NONE;
		i = taints->count ? next_affected(follower, i, MIN(origin, block->end)) : origin;
		if (i >= block->end)
			break;
		next = run_origins(follower, i, next);
		if (follower->code->insts[i].classes & WL_HIDES_OPERANDS)
			wl_clear_taints(taints);
	}
	for (unsigned reg = 0; block->callee && taints->count && reg < WL_REGISTER_END; reg++)
		if (wl_holds(&block->callee->written, reg))
			wl_remove_taints(taints, reg, 1);
}

/* True if a block that was already passed has to be visited again. */
static bool leave_block(struct follower *follower, const struct wl_block *block)
{
	const struct wl_taints *taints = &follower->taints;
	struct block_state *state = &follower->blocks[block->rank];
	bool has_news = false;
	for (unsigned n = 0; n < taints->count && !has_news; n++)
		has_news = !find_in(state, taints->items[n].place);
	if (!has_news)
		return false;
	struct wl_taint *items = WL_NEW(follower->setup->arena, struct wl_taint, taints->count);
	state->items = memcpy(items, taints->items, taints->count * sizeof(*items));
	state->count = taints->count;
	bool goes_back = false;
	for (uint32_t s = 0; s < block->successor_count; s++) {
		uint32_t rank = follower->code->blocks[block->successors[s]].rank;
		follower->blocks[rank].is_pending = true;
		goes_back |= rank <= block->rank;
	}
	return goes_back;
}

static int by_place(const void *left, const void *right)
{
	int order = wl_by_inst(left, right);
	return order ? order
		     : ((const struct wl_origin *)left)->reg -
			       ((const struct wl_origin *)right)->reg;
}

void wl_follow_origins(struct wl_setup *setup)
{
	const struct wl_code *code = setup->code;
	if (!setup->origins.count)
		return;
	qsort(setup->origins.items, setup->origins.count, sizeof(struct wl_origin), by_place);
	struct follower *follower = WL_NEW(setup->arena, struct follower, 1);
	follower->setup = setup;
	follower->code = code;
	follower->blocks = WL_ZEROED(setup->arena, struct block_state, code->block_count);
	follower->is_settled = WL_ZEROED(setup->arena, bool, setup->origins.count);
	follower->reported = (struct wl_registers){ 0 };
	follower->reports = follower->confirmations = 0;
	for (size_t n = 0; n < setup->origins.count; n++)
		follower->blocks[wl_block_of(code, setup->origins.items[n].inst)->rank].is_pending =
			true;

	bool goes_on = true;
	for (unsigned sweep = 0; goes_on && sweep < MOST_SWEEPS; sweep++) {
		goes_on = false;
		for (uint32_t rank = 0;
		     rank < code->block_count && follower->reports < MOST_REPORTS; rank++) {
			uint32_t index = code->order[rank];
			if (!follower->blocks[rank].is_pending ||
			    wl_facts_at(code, index) == WL_CANNOT_RUN)
				continue;
			follower->blocks[rank].is_pending = false;
			enter_block(follower, index);
			run_block(follower, &code->blocks[index]);
			goes_on |= leave_block(follower, &code->blocks[index]);
		}
	}
}
