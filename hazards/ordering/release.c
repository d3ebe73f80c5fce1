/* Follows each access to data, and each write-back, forward to the flags that it comes before. */
#include "hazards/ordering/release.h"

#include "analyzer/isa/decode.h"
#include "hazards/ordering/caches.h"
#include "hazards/ordering/polls.h"
#include "hazards/rules/ordering.h"

#define RELEASE_HELP                                                                               \
	"set the flag with `__ATOMIC_RELEASE` at agent scope, or call `__threadfence()` before it"

enum {
	EVENTS_PER_SPAN = 8, /* that take as long to look at */
	ITEMS_PER_STEP = 8,  /* of a list that is searched; likewise */
};

/* What has become of an access on one path. */
union progress {
	struct {
		uint8_t age;	      /* see wl_age_after() */
		bool is_written_back; /* a write-back has been issued since */
		bool passed_barrier;
		uint32_t barrier; /* the last one, if the write was in flight there; or WL_NONE */
	};
	uint64_t state;
};

struct arrival {
	uint32_t flag, via;
	union progress progress;
};

struct access {
	struct wl_protocol *protocol;
	uint32_t index;
	const struct wl_inst *inst;
	enum wl_queue queue;
	unsigned dirtied; /* wl_cache bits */
	WL_LIST(struct arrival) arrivals;
};

/* How well the code shows that an instruction announces an access. */
enum evidence {
	NONE,
	LIKELY,
	SHOWN,
};

static bool is_word_write(const struct wl_inst *inst)
{
	return wl_is_global_write(inst) && !(inst->classes & WL_FLOAT_ATOMIC) &&
	       (inst->classes & WL_ATOMIC || wl_access_bytes(inst) <= WL_WIDEST_FLAG);
}

static void count_search(struct wl_protocol *protocol, size_t items)
{
	protocol->steps_left -= (int64_t)(items / ITEMS_PER_STEP);
}

/* A read in the same function, after which the written data is used. */
static const struct wl_flag_read *reader_of(const struct access *access, uint32_t flag)
{
	struct wl_protocol *protocol = access->protocol;
	count_search(protocol, protocol->reads.count);
	for (size_t n = 0; n < protocol->reads.count; n++) {
		const struct wl_flag_read *read = &protocol->reads.items[n];
		/* Atomics on the same data need no order among themselves. */
		wl_provenance used = access->inst->classes & WL_LOAD ? read->stored | read->updated
				     : access->inst->classes & WL_STORE
					     ? read->loaded | read->updated
					     : read->loaded;
		if (read->caches & WL_CU_CACHE && protocol->origins[access->index].address & used &&
		    wl_sets_flag(protocol, read, flag))
			return read;
	}
	return NULL;
}

static bool can_follow_write_back(const struct wl_processor *processor, const struct wl_inst *inst)
{
	/* gfx90a's atomic stores look like any other. */
	return inst->classes & WL_ATOMIC || wl_has_device_scope(processor, inst) ||
	       wl_is(processor, WL_GFX90A);
}

static enum evidence evidence_for(const struct access *access, uint32_t flag,
				  union progress progress)
{
	const struct wl_protocol *protocol = access->protocol;
	const struct wl_processor *processor = protocol->code->processor;
	const struct wl_inst *inst = &protocol->code->insts[flag];
	if (access->inst->classes & WL_CACHE_CONTROL)
		return can_follow_write_back(processor, inst) ? SHOWN : NONE;
	const struct wl_flag_read *reader = reader_of(access, flag);
	/* To harm a load, the reader must see the flag and then write, all in the load's time. */
	if (access->inst->classes & WL_LOAD)
		return reader && reader->is_poll && progress.age != WL_COMPLETE ? LIKELY : NONE;
	if (reader)
		return SHOWN;

	/* The reader is elsewhere. One word for the wave, apart from the data, may be its flag. */
	struct wl_origins origins = protocol->origins[flag];
	if (origins.address & WL_FROM_WORK_ITEM || !origins.data ||
	    !(origins.address & WL_POINTERS) || !(access->inst->classes & WL_STORE) ||
	    !(protocol->origins[access->index].address & WL_FROM_WORK_ITEM))
		return NONE;
	bool is_written_through =
		wl_has_device_scope(processor, access->inst) &&
		(wl_is(processor, WL_GFX942_UP | WL_GFX12) || inst->classes & WL_STORE);
	if (progress.is_written_back && can_follow_write_back(processor, inst))
		return SHOWN;
	if (inst->classes & WL_ATOMIC)
		return is_written_through && progress.passed_barrier ? LIKELY : NONE;
	if (!wl_has_device_scope(processor, inst))
		return NONE;
	if (is_written_through && progress.passed_barrier)
		return origins.data & WL_NOT_CONSTANT ? LIKELY : SHOWN;
	bool hands_over = is_written_through || progress.passed_barrier || protocol->reads.count;
	return hands_over && !(origins.data & WL_NOT_CONSTANT) ? LIKELY : NONE;
}

/*
 * Up to gfx9, a workgroup's accesses pass through one cache in order, so LLVM lets one wave's
 * release stand for all. On gfx942 that release needs its write-back.
 */
static bool covers_other_waves(const struct access *access, const struct arrival *arrival)
{
	const struct wl_code *code = access->protocol->code;
	const struct wl_kernel *kernel = code->function->kernel;
	if (wl_is(code->processor, WL_GFX10 | WL_GFX11 | WL_GFX12_0))
		return !kernel || !kernel->workgroup_processor_mode;
	if (wl_is(code->processor, WL_GFX12_5) || (kernel && kernel->splits_workgroups))
		return false;
	if (access->inst->classes & WL_CACHE_CONTROL || arrival->progress.is_written_back)
		return true;
	return !wl_is(code->processor, WL_GFX942_UP) &&
	       !(code->insts[arrival->flag].classes & WL_SMEM);
}

static struct wl_hazard *add(const struct access *access, enum wl_ordering_rule rule, uint32_t inst,
			     enum evidence evidence)
{
	struct wl_analysis *analysis = access->protocol->analysis;
	struct wl_hazard *hazard =
		wl_add_hazard(analysis, &wl_ordering_rules[rule], inst, access->index);
	hazard->severity = evidence == SHOWN ? WL_ERROR : WL_WARNING;
	hazard->cause_label = access->inst->classes & WL_CACHE_CONTROL ? "starts the write-back"
								       : "writes the data";
	if (access->inst->classes & WL_LOAD) {
		hazard->cause_label = "reads the data";
		hazard->message = "a flag is set while a load is in flight, whose data the flag's "
				  "reader goes on to change";
	}
	return hazard;
}

static bool is_on(const struct access *access, enum wl_ordering_rule rule)
{
	return wl_rule_active(access->protocol->analysis, &wl_ordering_rules[rule]);
}

static void report_in_flight(const struct access *access, const struct arrival *arrival,
			     enum evidence evidence)
{
	const struct wl_protocol *protocol = access->protocol;
	bool at_barrier = arrival->progress.barrier != WL_NONE;
	if (arrival->progress.age == WL_COMPLETE) {
		if (!at_barrier || covers_other_waves(access, arrival))
			return;
		/* Each wave may be counted, or have a flag, for itself. */
		if (protocol->code->insts[arrival->flag].classes & WL_ATOMIC ||
		    protocol->origins[arrival->flag].address & WL_FROM_WORK_ITEM)
			evidence = LIKELY;
	} else if (arrival->progress.is_written_back && covers_other_waves(access, arrival)) {
		at_barrier = false;
	}
	enum wl_ordering_rule rule = at_barrier ? WL_BARRIER_BEFORE_STORES : WL_FLAG_BEFORE_STORES;
	if (!is_on(access, rule))
		return;
	struct wl_hazard *hazard =
		add(access, rule, at_barrier ? arrival->progress.barrier : arrival->flag, evidence);
	enum wl_counter counter = wl_counter_of(protocol->code->processor, access->queue);
	hazard->guard.waits.count[counter] = 0;
	hazard->via = at_barrier ? WL_NONE : arrival->via;
	char wait[WL_WAITS_TEXT_SIZE];
	hazard->help = wl_arena_printf(
		protocol->analysis->arena, "%s; in assembly, put `%s` before %s",
		at_barrier ? "have every thread call `__threadfence()` before `__syncthreads()`"
			   : RELEASE_HELP,
		wl_print_waits(protocol->code->processor, &hazard->guard.waits, wait),
		at_barrier ? "the barrier" : "it");
}

/* One wave may write back for all, on a path that the others skip. */
static bool is_ever_written_back(const struct access *access, uint32_t flag)
{
	count_search(access->protocol, access->arrivals.count);
	for (size_t n = 0; n < access->arrivals.count; n++)
		if (access->arrivals.items[n].flag == flag &&
		    access->arrivals.items[n].progress.is_written_back)
			return true;
	return false;
}

static void report_dirty(const struct access *access, const struct arrival *arrival,
			 enum evidence evidence)
{
	const struct wl_protocol *protocol = access->protocol;
	const struct wl_processor *processor = protocol->code->processor;
	if (!access->dirtied || is_ever_written_back(access, arrival->flag) ||
	    !is_on(access, WL_FLAG_WITHOUT_WRITE_BACK))
		return;
	struct wl_hazard *hazard = add(access, WL_FLAG_WITHOUT_WRITE_BACK, arrival->flag,
				       protocol->minds_caches ? evidence : LIKELY);
	hazard->via = arrival->via;
	hazard->label = "sets the flag";
	hazard->help = wl_arena_printf(
		protocol->analysis->arena,
		RELEASE_HELP "; in assembly, put `%s` and a wait before it, or give each store of "
			     "the data `%s`",
		wl_write_back_text(processor, access->inst),
		wl_device_scope_text(processor, access->inst));
}

static bool is_data_write(const struct wl_protocol *protocol, uint32_t inst)
{
	return wl_is_global_write(&protocol->code->insts[inst]) &&
	       protocol->origins[inst].address & WL_POINTERS && !wl_touches_flag(protocol, inst);
}

/* A later write of the same kind fares no better, and is followed by itself. */
static bool takes_over(const struct access *access, uint32_t index)
{
	const struct wl_protocol *protocol = access->protocol;
	const struct wl_processor *processor = protocol->code->processor;
	const struct wl_inst *inst = &protocol->code->insts[index];
	return inst->classes == access->inst->classes && inst->defs == access->inst->defs &&
	       protocol->origins[index].address == protocol->origins[access->index].address &&
	       wl_caches_dirtied(processor, inst) == access->dirtied &&
	       is_data_write(protocol, index);
}

static union progress progress_after(const struct access *access, union progress progress,
				     uint32_t index)
{
	const struct wl_processor *processor = access->protocol->code->processor;
	const struct wl_inst *inst = &access->protocol->code->insts[index];
	if (progress.age != WL_COMPLETE)
		progress.age = (uint8_t)wl_age_after(processor, access->queue, progress.age, inst);
	if (inst->classes & WL_BARRIER && inst->op != WL_OP_S_BARRIER_WAIT) {
		progress.passed_barrier = true;
		bool counts = progress.age != WL_COMPLETE && !(access->inst->classes & WL_LOAD);
		progress.barrier = counts ? index : WL_NONE;
	}
	if (inst->classes & WL_CACHE_CONTROL)
		progress.is_written_back |=
			(wl_caches_written_back(processor, inst) &
			 (access->dirtied ? access->dirtied : WL_SHARED_CACHE)) != 0;
	return progress;
}

static bool follow(struct access *access, struct wl_span *span)
{
	struct wl_protocol *protocol = access->protocol;
	union progress progress = { .state = span->state };
	for (uint32_t i = span->first; i < span->end; i++) {
		const struct wl_inst *inst = &protocol->code->insts[i];
		if (inst->classes & WL_VALU)
			continue;
		if (inst->classes & WL_LEAVES || protocol->steps_left < 0)
			return false;
		if (is_word_write(inst) && evidence_for(access, i, progress)) {
			*WL_APPEND(protocol->analysis->arena, &access->arrivals) =
				(struct arrival){ i, span->via, progress };
			return false;
		}
		if (takes_over(access, i))
			return false;
		progress = progress_after(access, progress, i);
		if (progress.age == WL_COMPLETE && progress.barrier == WL_NONE && !access->dirtied)
			return false;
	}
	span->state = progress.state;
	return true;
}

/* Whether any write could announce the access, on whatever path. Out of steps, it could. */
static bool has_any_flag(const struct access *access)
{
	const struct wl_protocol *protocol = access->protocol;
	const union progress best = { .is_written_back = true, .passed_barrier = true };
	for (uint32_t n = 0; n < protocol->event_count; n++)
		if (protocol->steps_left < 0 ||
		    (is_word_write(&protocol->code->insts[protocol->events[n]]) &&
		     evidence_for(access, protocol->events[n], best)))
			return true;
	return false;
}

static void check_access(struct wl_protocol *protocol, uint32_t index)
{
	const struct wl_processor *processor = protocol->code->processor;
	const struct wl_inst *inst = &protocol->code->insts[index];
	unsigned queues =
		wl_queues_of(processor, inst) & ~(1U << WL_QUEUE_LDS | 1U << WL_QUEUE_FLAT_LDS);
	if (!queues)
		return;
	struct access access = { .protocol = protocol,
				 .index = index,
				 .inst = inst,
				 .queue = (enum wl_queue)__builtin_ctz(queues),
				 .dirtied = wl_caches_dirtied(processor, inst) };
	union progress start = { .state = 0 };
	start.barrier = WL_NONE;
	struct wl_path_walk *walk = &protocol->forward;
	wl_walk_from(walk, index);
	for (struct wl_span span; wl_next_span_of(protocol, walk, &span);) {
		if (walk->next == 1)
			span.state = start.state;
		/* Long walks are mostly in vain. By now, to ask costs no more than the walk has. */
		if (walk->next == 1 + protocol->event_count / EVENTS_PER_SPAN &&
		    !has_any_flag(&access))
			return;
		if (follow(&access, &span))
			wl_walk_on_as_witness(protocol, &span);
	}
	for (size_t n = 0; n < access.arrivals.count; n++) {
		const struct arrival *arrival = &access.arrivals.items[n];
		enum evidence evidence = evidence_for(&access, arrival->flag, arrival->progress);
		report_dirty(&access, arrival, evidence);
		report_in_flight(&access, arrival, evidence);
	}
}

/* Whether a write-back, or a call that may do one, can follow. */
static bool may_be_written_back(struct wl_protocol *protocol, uint32_t store, unsigned caches)
{
	struct wl_path_walk *walk = &protocol->forward;
	wl_walk_from(walk, store);
	for (struct wl_span span; wl_next_span_of(protocol, walk, &span); wl_walk_on(walk, &span))
		for (uint32_t i = span.first; i < span.end; i++) {
			const struct wl_inst *inst = &protocol->code->insts[i];
			if (inst->classes & WL_LEAVES ||
			    wl_caches_written_back(protocol->code->processor, inst) & caches)
				return true;
		}
	return protocol->steps_left < 0;
}

static void check_flag_store(struct wl_protocol *protocol, uint32_t index)
{
	const struct wl_processor *processor = protocol->code->processor;
	const struct wl_inst *inst = &protocol->code->insts[index];
	const struct wl_rule *rule = &wl_ordering_rules[WL_CACHED_FLAG_STORE];
	unsigned dirtied = wl_caches_dirtied(processor, inst);
	count_search(protocol, protocol->reads.count);
	for (size_t n = 0; n < protocol->reads.count; n++) {
		const struct wl_flag_read *read = &protocol->reads.items[n];
		if (!(dirtied & read->caches) || !(read->published & read->loaded) ||
		    !wl_sets_flag(protocol, read, index))
			continue;
		if (!wl_rule_active(protocol->analysis, rule) ||
		    may_be_written_back(protocol, index, dirtied))
			return;
		struct wl_hazard *hazard = wl_add_hazard(protocol->analysis, rule, index, WL_NONE);
		hazard->severity = protocol->minds_caches ? WL_ERROR : WL_WARNING;
		hazard->label = "can stay in this part of the device";
		hazard->help = wl_arena_printf(
			protocol->analysis->arena,
			"set the flag with `__hip_atomic_store(flag, value, __ATOMIC_RELEASE, "
			"__HIP_MEMORY_SCOPE_AGENT)`; in assembly, give the store `%s`",
			wl_device_scope_text(processor, inst));
		return;
	}
}

void wl_check_releases(struct wl_protocol *protocol)
{
	const struct wl_code *code = protocol->code;
	/* The pointers that a flag's reader goes on to change, and to use. */
	wl_provenance changed = 0;
	wl_provenance used = protocol->may_release ? WL_POINTERS : 0;
	for (size_t n = 0; n < protocol->reads.count; n++) {
		const struct wl_flag_read *read = &protocol->reads.items[n];
		changed |= read->is_set_here ? read->stored | read->updated : 0;
		used |= read->is_set_here ? read->loaded | read->updated : 0;
	}
	for (uint32_t n = 0; n < protocol->event_count && protocol->steps_left > 0; n++) {
		uint32_t i = protocol->events[n];
		const struct wl_inst *inst = &code->insts[i];
		if (inst->classes & WL_CACHE_CONTROL &&
		    wl_caches_written_back(code->processor, inst) & WL_SHARED_CACHE)
			check_access(protocol, i);
		if (!wl_is_global_access(inst))
			continue;
		if (wl_touches_flag(protocol, i))
			check_flag_store(protocol, i);
		else if (protocol->origins[i].address & (inst->classes & WL_LOAD ? changed : used))
			check_access(protocol, i);
	}
}
