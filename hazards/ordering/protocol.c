#include "hazards/ordering/protocol.h"

#include "analyzer/isa/decode.h"
#include "hazards/ordering/caches.h"
#include "hazards/ordering/polls.h"

enum {
	PAST_DATA = WL_ALL_CACHES + 1,
	STEPS_FOR_ANY = 1 << 20,
	STEPS_PER_INSTRUCTION = 256,
};

void wl_walk_from(struct wl_path_walk *walk, uint32_t inst)
{
	wl_start_walk(walk, wl_block_index(walk->code, inst), inst);
}

bool wl_next_span_of(struct wl_protocol *protocol, struct wl_path_walk *walk, struct wl_span *span)
{
	if (protocol->steps_left < 0 || !wl_next_span(walk, span))
		return false;
	protocol->steps_left -= 1 + (int64_t)(span->end - span->first);
	return true;
}

void wl_walk_on_as_witness(struct wl_protocol *protocol, const struct wl_span *span)
{
	uint32_t last = protocol->code->blocks[span->block].end - 1;
	if (!(protocol->origins[last].address & WL_FLOW_MASK))
		wl_walk_on(&protocol->forward, span);
}

static void add_flag_place(struct wl_flag_places *places, wl_provenance address)
{
	places->pointers |= address & WL_POINTERS;
	places->per_work_item |= address & WL_FROM_WORK_ITEM ? address & WL_POINTERS : 0;
}

/* One allocation may hold data and flags. Where a wave has one flag, the rest is data. */
static bool may_be_flag(const struct wl_protocol *protocol, struct wl_flag_places places,
			uint32_t index)
{
	struct wl_origins access = protocol->origins[index];
	const struct wl_inst *inst = &protocol->code->insts[index];
	return access.address & places.pointers && wl_access_bytes(inst) <= WL_WIDEST_FLAG &&
	       !(inst->classes & WL_FLOAT_ATOMIC) &&
	       (!(access.address & WL_FROM_WORK_ITEM) || access.address & places.per_work_item ||
		(wl_is_global_write(inst) && !(access.data & WL_NOT_CONSTANT)));
}

bool wl_sets_flag(const struct wl_protocol *protocol, const struct wl_flag_read *read,
		  uint32_t inst)
{
	if (!read->is_poll || inst == read->inst)
		return !read->is_poll && inst == read->inst;
	const struct wl_inst *insts = protocol->code->insts;
	/* A store of 0 makes a flag ready for the next time, unless it gives up a lock. */
	bool resets = !protocol->origins[inst].data && !(insts[read->inst].classes & WL_ATOMIC);
	struct wl_flag_places place = { 0 };
	add_flag_place(&place, protocol->origins[read->inst].address);
	return wl_is_global_write(&insts[inst]) && !resets && !protocol->is_poll[inst] &&
	       may_be_flag(protocol, place, inst);
}

bool wl_touches_flag(const struct wl_protocol *protocol, uint32_t inst)
{
	return protocol->is_flag_read[inst] || may_be_flag(protocol, protocol->flags, inst);
}

/* What is seen on the way from a flag, or to it. */
struct surroundings {
	wl_provenance loaded, stored, updated; /* the addresses of data */
	unsigned read;			       /* wl_cache bits: by loads */
	unsigned kept;	     /* not invalidated before the first access to data, on some path */
	bool is_device_wide; /* by what lies nearer than any other access */
};

static bool shows_device_scope(const struct wl_protocol *protocol, const struct wl_inst *inst,
			       bool is_forward)
{
	const struct wl_processor *processor = protocol->code->processor;
	if (!is_forward)
		return wl_caches_written_back(processor, inst) & WL_SHARED_CACHE;
	/* A workgroup that waits as a whole waits for another. */
	return inst->classes & WL_BARRIER ||
	       wl_caches_invalidated(processor, inst) & WL_SHARED_CACHE;
}

static void note_data(const struct wl_protocol *protocol, uint32_t index, struct surroundings *seen)
{
	const struct wl_inst *inst = &protocol->code->insts[index];
	wl_provenance address = protocol->origins[index].address;
	if (!(address & WL_POINTERS))
		return;
	seen->read |= wl_caches_read(protocol->code->processor, inst);
	if (inst->classes & WL_LOAD)
		seen->loaded |= address;
	else if (inst->classes & WL_STORE)
		seen->stored |= address;
	else
		seen->updated |= address;
}

/* The state of the walk is the caches invalidated, or PAST_DATA. False where the path ends. */
static bool look_at(const struct wl_protocol *protocol, const struct wl_flag_read *read,
		    bool is_forward, struct wl_span *span, struct surroundings *seen)
{
	uint32_t first = protocol->events_before[span->first];
	uint32_t end = protocol->events_before[span->end];
	for (uint32_t n = first; n < end; n++) {
		uint32_t i = protocol->events[is_forward ? n : end - 1 - (n - first)];
		const struct wl_inst *inst = &protocol->code->insts[i];
		if (span->state != PAST_DATA && inst->classes & (WL_BARRIER | WL_CACHE_CONTROL)) {
			seen->is_device_wide |= shows_device_scope(protocol, inst, is_forward);
			span->state |= wl_caches_invalidated(protocol->code->processor, inst);
		}
		if (!wl_is_global_access(inst))
			continue;
		/* What a wave loads after passing the flag on is its own business. */
		if (is_forward && wl_sets_flag(protocol, read, i))
			return false;
		if (wl_touches_flag(protocol, i))
			continue;
		if (span->state != PAST_DATA && is_forward)
			seen->is_device_wide |=
				wl_has_device_scope(protocol->code->processor, inst);
		if (span->state != PAST_DATA)
			seen->kept |= ~(unsigned)span->state;
		span->state = PAST_DATA;
		note_data(protocol, i, seen);
	}
	/* What lies further off matters only to a flag whose writer can be found. */
	return span->state != PAST_DATA || protocol->origins[read->inst].address & WL_POINTERS;
}

static void look_around(struct wl_protocol *protocol, const struct wl_flag_read *read,
			struct wl_path_walk *walk, uint32_t from, struct surroundings *seen)
{
	wl_walk_from(walk, from);
	for (struct wl_span span; wl_next_span_of(protocol, walk, &span);)
		if (look_at(protocol, read, walk->is_forward, &span, seen))
			wl_walk_on(walk, &span);
}

/* The workgroup ids that alone decide some branch, and so give workgroups different parts. */
static wl_provenance dividing_ids(const struct wl_protocol *protocol)
{
	wl_provenance ids = 0;
	for (uint32_t b = 0; b < protocol->code->block_count; b++) {
		uint32_t last = protocol->code->blocks[b].end - 1;
		wl_provenance condition = protocol->origins[last].address;
		if (protocol->code->insts[last].classes & WL_CONDITIONAL &&
		    !(condition & WL_FROM_WORK_ITEM))
			ids |= condition & WL_FROM_WORKGROUP;
	}
	return ids;
}

/* The caches that the waves of one workgroup do not share. */
static unsigned caches_within_workgroup(const struct wl_code *code)
{
	const struct wl_kernel *kernel = code->function->kernel;
	bool spans_cus = kernel && kernel->workgroup_processor_mode &&
			 wl_is(code->processor, WL_GFX10 | WL_GFX11 | WL_GFX12_0);
	return WL_SCALAR_CACHE | (spans_cus ? WL_CU_CACHE : 0);
}

static void study(struct wl_protocol *protocol, struct wl_flag_read *read, wl_provenance divided_by)
{
	const struct wl_code *code = protocol->code;
	const struct wl_inst *inst = &code->insts[read->inst];
	wl_provenance flag = protocol->origins[read->inst].address;
	struct surroundings after = { 0 };
	struct surroundings before = { 0 };
	bool is_written = false;
	look_around(protocol, read, &protocol->forward, read->inst, &after);
	for (uint32_t n = 0;
	     flag & WL_POINTERS && n < protocol->event_count && protocol->steps_left-- > 0; n++) {
		uint32_t i = protocol->events[n];
		if (!wl_is_global_write(&code->insts[i]))
			continue;
		wl_provenance address = protocol->origins[i].address;
		is_written |= address & flag & WL_POINTERS || !(address & WL_POINTERS);
		if (!wl_sets_flag(protocol, read, i))
			continue;
		read->is_set_here = true;
		before.is_device_wide |= wl_has_device_scope(code->processor, &code->insts[i]);
		/* What was published matters only if it, or the flag, may be missed. */
		if (!after.is_device_wide || after.read & after.kept ||
		    wl_caches_dirtied(code->processor, &code->insts[i]))
			look_around(protocol, read, &protocol->backward, i, &before);
	}
	read->published = (before.stored | before.updated) & WL_POINTERS;
	read->is_acquired = !(after.read & after.kept);
	read->loaded = after.loaded & WL_POINTERS;
	read->stored = after.stored & WL_POINTERS;
	read->updated = after.updated & WL_POINTERS;

	/* A search that was cut short does not show that there is no write. */
	bool is_set_elsewhere =
		code->is_kernel && flag & WL_POINTERS && !is_written && protocol->steps_left >= 0;
	bool is_shared = (divided_by | before.stored) & ~flag & WL_FROM_WORKGROUP;
	bool is_device_wide = wl_has_device_scope(code->processor, inst) ||
			      inst->classes & WL_SMEM || before.is_device_wide ||
			      after.is_device_wide || is_set_elsewhere || is_shared;
	read->caches = is_device_wide ? WL_ALL_CACHES : caches_within_workgroup(code);
}

static bool minds_caches(const struct wl_protocol *protocol)
{
	const struct wl_code *code = protocol->code;
	for (uint32_t n = 0; n < protocol->event_count; n++) {
		const struct wl_inst *inst = &code->insts[protocol->events[n]];
		if (inst->classes & WL_VMEM &&
		    (wl_is_global_access(inst)
			     ? wl_has_device_scope(code->processor, inst) ||
				       (inst->classes & WL_LOAD &&
					!wl_caches_read(code->processor, inst))
			     : wl_caches_invalidated(code->processor, inst) ||
				       wl_caches_written_back(code->processor, inst)))
			return true;
	}
	return false;
}

/* Where stores have no scope field, glc with slc is how a compiler writes a non-temporal one. */
static bool is_streaming(const struct wl_processor *processor, const struct wl_inst *store)
{
	return !wl_is(processor, WL_GFX942_UP | WL_GFX12) &&
	       store->classes & (WL_GLOBAL | WL_FLAT) && wl_field(store, WL_FIELD_SLC, 0);
}

/* Every function pays for this loop, so it is kept tight. */
static const struct wl_inst *next_write(const struct wl_inst *inst, const struct wl_inst *end)
{
#pragma GCC unroll 4
	for (; inst != end; inst++)
		if (inst->classes & (WL_STORE | WL_ATOMIC | WL_CACHE_CONTROL) &&
		    !(inst->classes & WL_DS))
			break;
	return inst;
}

/* Lists the arrival counters. Says whether anything else may be a release. */
static bool scan_writes(struct wl_protocol *protocol)
{
	const struct wl_code *code = protocol->code;
	bool may_release = false;
	const struct wl_inst *end = code->insts + code->inst_count;
	for (const struct wl_inst *inst = code->insts; (inst = next_write(inst, end)) != end;
	     inst++) {
		uint32_t i = (uint32_t)(inst - code->insts);
		if (inst->classes & WL_CACHE_CONTROL)
			may_release |= wl_caches_written_back(code->processor, inst);
		else if (inst->classes & WL_STORE && !may_release)
			may_release = wl_has_device_scope(code->processor, inst) &&
				      !is_streaming(code->processor, inst) &&
				      (wl_access_bytes(inst) <= WL_WIDEST_FLAG ||
				       code->classes & WL_ATOMIC);
		if (inst->classes & WL_ATOMIC && !(protocol->is_poll && protocol->is_poll[i]) &&
		    wl_counts_arrivals(code, i))
			*WL_APPEND(protocol->analysis->arena, &protocol->reads) =
				(struct wl_flag_read){ .inst = i };
	}
	return may_release;
}

static void list_events(struct wl_protocol *protocol)
{
	const struct wl_code *code = protocol->code;
	uint32_t *events = WL_NEW(protocol->analysis->arena, uint32_t, code->inst_count);
	uint32_t *before = WL_NEW(protocol->analysis->arena, uint32_t, code->inst_count + 1);
	uint32_t count = 0;
	for (uint32_t i = 0; i < code->inst_count; i++) {
		before[i] = count;
		events[count] = i;
		count += (code->insts[i].classes &
			  (WL_GLOBAL_UNITS | WL_BARRIER | WL_CACHE_CONTROL)) != 0;
	}
	before[code->inst_count] = protocol->event_count = count;
	protocol->events = events;
	protocol->events_before = before;
}

bool wl_find_protocol(struct wl_analysis *analysis, struct wl_protocol *protocol)
{
	const struct wl_code *code = analysis->code;
	struct wl_arena *arena = analysis->arena;
	*protocol = (struct wl_protocol){
		.analysis = analysis,
		.code = code,
		.forward = { .arena = arena, .code = code, .is_forward = true },
		.backward = { .arena = arena, .code = code },
		.steps_left = STEPS_FOR_ANY + (int64_t)STEPS_PER_INSTRUCTION * code->inst_count,
	};
	struct wl_polls polls = wl_find_polls(arena, code);
	if (polls.count)
		protocol->is_poll = WL_ZEROED(arena, bool, code->inst_count);
	for (size_t n = 0; n < polls.count; n++) {
		protocol->is_poll[polls.items[n].inst] = true;
		*WL_APPEND(arena, &protocol->reads) = (struct wl_flag_read){
			.inst = polls.items[n].inst,
			.is_poll = true,
			.invalidated = polls.items[n].invalidated,
		};
	}
	protocol->may_release = scan_writes(protocol);
	if (!protocol->may_release && !protocol->reads.count)
		return false;

	list_events(protocol);
	protocol->origins = wl_find_origins(arena, code);
	/* A counter for each work-item is a histogram or a hash table. */
	size_t kept = 0;
	protocol->is_flag_read = WL_ZEROED(arena, bool, code->inst_count);
	for (size_t n = 0; n < protocol->reads.count; n++) {
		struct wl_flag_read read = protocol->reads.items[n];
		wl_provenance address = protocol->origins[read.inst].address;
		if (!read.is_poll && address & WL_FROM_WORK_ITEM)
			continue;
		protocol->reads.items[kept++] = read;
		protocol->is_flag_read[read.inst] = true;
		add_flag_place(&protocol->flags, address);
	}
	protocol->reads.count = kept;
	protocol->minds_caches = minds_caches(protocol);
	wl_provenance divided_by = dividing_ids(protocol);
	for (size_t n = 0; n < kept; n++)
		study(protocol, &protocol->reads.items[n], divided_by);
	return true;
}
