/*
 * All s_nops, and the waits that nothing needs, are thought away. The spacing engine then says
 * which instructions would come too early, and each gets back the nearest wait states it needs.
 */
#include "sched/advice/needless_guards.h"

#include "analyzer/isa/messages.h"
#include "hazards/plan.h"
#include "sched/advice/needed_waits.h"

/* Wait states given back to a guard for the sake of one candidate. */
struct restored {
	uint32_t inst;
	uint8_t states;
};

struct trimmer {
	struct wl_arena *arena;
	const struct wl_code *code;
	struct wl_needed_waits needed;
	uint8_t *removed;
	struct wl_spacing spacing;
	struct wl_path_walk walk;
	WL_LIST(struct restored) restored;
};

static bool waits_for_nothing(const struct wl_waits *waits)
{
	struct wl_waits nothing = wl_no_waits();
	return !memcmp(waits, &nothing, sizeof(nothing));
}

/* Whether the guards from `first` up to `end` are there for something other than a distance. */
static bool separate_neighbours(const struct wl_code *code, uint32_t first, uint32_t end)
{
	const struct wl_inst *before = first ? &code->insts[first - 1] : NULL;
	const struct wl_inst *after = end < code->inst_count ? &code->insts[end] : NULL;
	if (!before || !after)
		return false;
	bool break_clause = (before->classes & after->classes & WL_SMEM ||
			     (before->classes & WL_VMEM && after->classes & WL_VMEM)) &&
			    code->object->target.xnack != WL_OFF;
	return break_clause || wl_deallocates_vgprs(after) || before->op == WL_OP_S_ICACHE_INV ||
	       before->op == WL_OP_S_GETPC_B64 || before->classes & (WL_GDS | WL_EXPORT);
}

static unsigned removable_states(const struct trimmer *trimmer, uint32_t index)
{
	const struct wl_inst *inst = &trimmer->code->insts[index];
	if (trimmer->needed.must_stay[index])
		return 0;
	if (inst->op == WL_OP_S_NOP)
		return wl_wait_states(trimmer->code->processor, inst);
	return !inst->uses && inst->op != WL_OP_S_WAITCNT_DEPCTR &&
	       waits_for_nothing(&trimmer->needed.counts[index]);
}

static bool remove_all(struct trimmer *trimmer)
{
	const struct wl_code *code = trimmer->code;
	bool any = false;
	for (uint32_t first = 0, end = 0; first < code->inst_count; first = end + 1) {
		for (end = first; end < code->inst_count && wl_is_guard(&code->insts[end]); end++)
			;
		if (end == first)
			continue;
		bool stays = separate_neighbours(code, first, end);
		for (uint32_t i = first; i < end && !stays; i++)
			any |= (trimmer->removed[i] = (uint8_t)removable_states(trimmer, i)) != 0;
	}
	return any;
}

/* How much worse off the candidate is than with all guards in place. */
static unsigned loss(struct trimmer *trimmer, struct wl_candidate candidate)
{
	unsigned without = wl_spacing_shortfall(&trimmer->spacing, candidate);
	if (!without)
		return 0;
	trimmer->spacing.removed = NULL;
	unsigned with = wl_spacing_shortfall(&trimmer->spacing, candidate);
	trimmer->spacing.removed = trimmer->removed;
	return without > with ? without - with : 0;
}

static void restore_nearest(struct trimmer *trimmer, struct wl_candidate candidate, unsigned lost)
{
	wl_start_walk(&trimmer->walk, candidate.block, candidate.inst);
	for (struct wl_span span; lost && wl_next_span(&trimmer->walk, &span);) {
		for (uint32_t i = span.end;
		     lost && span.state < WL_LONGEST_WINDOW && i-- > span.first;) {
			uint8_t states =
				(uint8_t)(trimmer->removed[i] < lost ? trimmer->removed[i] : lost);
			if (states) {
				trimmer->removed[i] -= states;
				*WL_APPEND(trimmer->arena, &trimmer->restored) =
					(struct restored){ i, states };
				lost = loss(trimmer, candidate);
			}
			span.state += wl_ticks(&trimmer->spacing, WL_WAIT_STATES,
					       &trimmer->code->insts[i]);
		}
		if (span.state < WL_LONGEST_WINDOW)
			wl_walk_on(&trimmer->walk, &span);
	}
}

static void satisfy(struct trimmer *trimmer, struct wl_candidate candidate)
{
	unsigned lost = loss(trimmer, candidate);
	trimmer->restored.count = 0;
	if (lost)
		restore_nearest(trimmer, candidate, lost);
	/* With several paths, some of what was restored lies on one that was long enough. */
	for (size_t n = 0; n + 1 < trimmer->restored.count; n++) {
		struct restored last = trimmer->restored.items[n];
		trimmer->removed[last.inst] += last.states;
		if (loss(trimmer, candidate))
			trimmer->removed[last.inst] -= last.states;
	}
}

/* Gives `analysis` a plan that has every rule about wait states. */
static void plan_all_rules(struct wl_analysis *analysis, const struct wl_analysis *checked)
{
	if (checked && checked->options->severity == WL_NOTE && !checked->options->disabled_count) {
		analysis->plan = checked->plan;
		analysis->classified = checked->classified;
		return;
	}
	struct wl_arena *arena = analysis->arena;
	struct wl_plan *plan = WL_ZEROED(arena, struct wl_plan, 1);
	plan->kinds.processor = analysis->code->processor;
	wl_plan_spacing(&plan->spacing[WL_WAIT_STATES], WL_WAIT_STATES, plan->kinds.processor,
			analysis->options, &plan->kinds);
	analysis->plan = plan;
	analysis->classified = wl_classify(&plan->kinds, arena, arena, analysis->code);
}

static void keep_distances(struct trimmer *trimmer, const struct wl_analysis *checked)
{
	const struct wl_check_options everything = { .severity = WL_NOTE };
	struct wl_analysis analysis = { .arena = trimmer->arena,
					.code = trimmer->code,
					.options = &everything };
	plan_all_rules(&analysis, checked);
	trimmer->spacing = wl_spacing(&analysis, WL_WAIT_STATES);
	trimmer->spacing.removed = trimmer->removed;
	wl_filter_spacing(&trimmer->spacing);
	for (size_t n = 0; n < trimmer->spacing.candidates.count; n++)
		satisfy(trimmer, trimmer->spacing.candidates.items[n]);
	trimmer->spacing.analysis = NULL;
}

static bool is_too_strict(const struct trimmer *trimmer, uint32_t index)
{
	const struct wl_inst *inst = &trimmer->code->insts[index];
	if (trimmer->needed.must_stay[index] || !(inst->classes & WL_WAIT) ||
	    waits_for_nothing(&trimmer->needed.counts[index]))
		return false;
	struct wl_waits asked = wl_waits_of(trimmer->code->processor, inst);
	return memcmp(&asked, &trimmer->needed.counts[index], sizeof(asked)) != 0;
}

const struct wl_needless_guard *wl_find_needless_guards(struct wl_arena *arena,
							const struct wl_code *code,
							const struct wl_analysis *checked,
							size_t *count)
{
	*count = 0;
	/* On gfx10.1, moving code can give a branch the offset that it mishandles. */
	if (!code->is_kernel || code->gaps.count || code->callee_count ||
	    code->classes & (WL_LEAVES | WL_INDEXED) || wl_is(code->processor, WL_GFX10_1))
		return NULL;
	struct trimmer trimmer = { .arena = arena,
				   .code = code,
				   .needed = wl_find_needed_waits(arena, code),
				   .removed = WL_ZEROED(arena, uint8_t, code->inst_count),
				   .walk = { .arena = arena, .code = code } };
	if (!trimmer.needed.counts)
		return NULL;
	if (remove_all(&trimmer))
		keep_distances(&trimmer, checked);

	WL_LIST(struct wl_needless_guard) found = { 0 };
	for (uint32_t i = 0; i < code->inst_count; i++) {
		const struct wl_inst *inst = &code->insts[i];
		if (!trimmer.removed[i] && !is_too_strict(&trimmer, i))
			continue;
		*WL_APPEND(arena, &found) = (struct wl_needless_guard){
			i, wl_wait_states(code->processor, inst) - trimmer.removed[i],
			inst->op == WL_OP_S_NOP ? wl_no_waits() : trimmer.needed.counts[i]
		};
	}
	*count = found.count;
	return found.items;
}
