#include "hazards/ordering/acquire.h"

#include "hazards/ordering/caches.h"
#include "hazards/rules/ordering.h"

enum {
	LONGEST_LEAD_IN = 32 /* instructions */
};

static void check_poll(struct wl_protocol *protocol, const struct wl_flag_read *read)
{
	const struct wl_processor *processor = protocol->code->processor;
	const struct wl_inst *inst = &protocol->code->insts[read->inst];
	const struct wl_rule *rule = &wl_ordering_rules[WL_CACHED_POLL];
	if (!(wl_caches_read(processor, inst) & read->caches & ~read->invalidated) ||
	    !wl_rule_active(protocol->analysis, rule))
		return;
	struct wl_hazard *hazard = wl_add_hazard(protocol->analysis, rule, read->inst, WL_NONE);
	hazard->label = "can return the same cached line for ever";
	hazard->help = wl_arena_printf(
		protocol->analysis->arena,
		"poll with `__hip_atomic_load(flag, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT)`; "
		"in assembly, give the load `%s`, or put `%s` inside the loop",
		wl_device_scope_text(processor, inst), wl_invalidate_text(processor, inst));
}

struct load {
	uint32_t inst, via;
	bool is_stale;
};

struct aftermath {
	WL_LIST(struct load) loads; /* of data, nearest first, once for each state of the caches */
	bool is_acquired;	    /* something after the flag does get fresh data */
};

/* A compare-and-swap loop starts from a plain load, and mends a stale one by itself. */
static bool is_first_guess(const struct wl_protocol *protocol, uint32_t load)
{
	const struct wl_code *code = protocol->code;
	for (uint32_t i = load + 1; i < code->inst_count && i <= load + LONGEST_LEAD_IN; i++)
		if (wl_is_global_access(&code->insts[i]))
			return code->insts[i].classes & WL_ATOMIC && code->insts[i].defs &&
			       !wl_touches_flag(protocol, i) &&
			       protocol->origins[i].address & protocol->origins[load].address &
				       WL_POINTERS;
	return false;
}

/* The state of the walk is the caches that have been invalidated. It ends at the next flag. */
static bool follow(struct wl_protocol *protocol, const struct wl_flag_read *read,
		   struct wl_span *span, struct aftermath *after)
{
	const struct wl_processor *processor = protocol->code->processor;
	for (uint32_t i = span->first; i < span->end; i++) {
		const struct wl_inst *inst = &protocol->code->insts[i];
		if (inst->classes & WL_LEAVES)
			return false;
		if (inst->classes & WL_CACHE_CONTROL)
			span->state |= wl_caches_invalidated(processor, inst);
		if (!wl_is_global_access(inst))
			continue;
		if (protocol->is_flag_read[i] || wl_sets_flag(protocol, read, i))
			return false;
		if (!(protocol->origins[i].address & WL_POINTERS) || wl_touches_flag(protocol, i))
			continue;
		bool is_stale = wl_caches_read(processor, inst) & read->caches & ~span->state;
		after->is_acquired |= !is_stale && !(inst->classes & WL_STORE);
		if (inst->classes & WL_LOAD && !is_first_guess(protocol, i))
			*WL_APPEND(protocol->analysis->arena, &after->loads) =
				(struct load){ i, span->via, is_stale };
	}
	return true;
}

static void report(struct wl_protocol *protocol, const struct wl_flag_read *read,
		   const struct load *load, bool is_published)
{
	const struct wl_processor *processor = protocol->code->processor;
	const struct wl_inst *inst = &protocol->code->insts[load->inst];
	struct wl_hazard *hazard = wl_add_hazard(
		protocol->analysis, &wl_ordering_rules[WL_STALE_READ], load->inst, read->inst);
	hazard->via = load->via;
	hazard->cause_label = read->is_poll ? "waits for the flag" : "counts the arrivals";
	hazard->label = "can hit a line from before then";
	if (!is_published || !protocol->minds_caches) {
		hazard->severity = WL_WARNING;
		hazard->message = "data is read after a flag through a cache that may be stale, "
				  "unless the memory is uncached or does not change";
	}
	hazard->help = wl_arena_printf(
		protocol->analysis->arena,
		"read the flag with `__ATOMIC_ACQUIRE` at agent scope, or call `__threadfence()` "
		"after it; in assembly, put `%s` after it, or give each load of the data `%s`",
		wl_invalidate_text(processor, inst), wl_device_scope_text(processor, inst));
}

/* The wave that invalidates may be another one, or do so under the condition of the load. */
static bool is_stale_on_every_path(struct wl_protocol *protocol, const struct aftermath *after,
				   uint32_t inst)
{
	protocol->steps_left -= (int64_t)after->loads.count;
	for (size_t n = 0; n < after->loads.count; n++)
		if (after->loads.items[n].inst == inst && !after->loads.items[n].is_stale)
			return false;
	return true;
}

static void check_data(struct wl_protocol *protocol, const struct wl_flag_read *read)
{
	struct aftermath after = { 0 };
	wl_walk_from(&protocol->forward, read->inst);
	for (struct wl_span span; wl_next_span_of(protocol, &protocol->forward, &span);)
		if (follow(protocol, read, &span, &after))
			wl_walk_on_as_witness(protocol, &span);

	/* The data of a wave that only waits must be among what it goes on to load. */
	bool guards_unknown_data = read->is_poll && read->caches == WL_ALL_CACHES &&
				   !after.is_acquired && !(read->published & read->loaded) &&
				   !(protocol->origins[read->inst].address & WL_FROM_WORK_ITEM);
	for (size_t n = 0; n < after.loads.count && protocol->steps_left > 0; n++) {
		const struct load *load = &after.loads.items[n];
		bool is_published = protocol->origins[load->inst].address & read->published;
		if (load->is_stale && (is_published || guards_unknown_data) &&
		    is_stale_on_every_path(protocol, &after, load->inst)) {
			report(protocol, read, load, is_published);
			return;
		}
	}
}

void wl_check_acquire(struct wl_protocol *protocol, const struct wl_flag_read *read)
{
	if (read->is_poll)
		check_poll(protocol, read);
	if (!read->is_acquired && protocol->origins[read->inst].address & WL_POINTERS &&
	    wl_rule_active(protocol->analysis, &wl_ordering_rules[WL_STALE_READ]))
		check_data(protocol, read);
}
