#include "hazards/lds/severity.h"

static struct wl_reach *reach_at(const struct wl_timeline *timeline, struct wl_spot place)
{
	const struct wl_stretch *stretch = &timeline->stretches[place.stretch];
	return &stretch->reaches[place.event - stretch->first];
}

static const struct wl_footprint *footprint_at(const struct wl_timeline *timeline,
					       struct wl_spot place)
{
	return reach_at(timeline, place)->footprint;
}

static bool go_to_one_place(const struct wl_evidence *evidence, const struct wl_footprint *a,
			    const struct wl_footprint *b)
{
	if (a->access->offsets[0] != b->access->offsets[0])
		return false;
	if (!a->sample->address && !b->sample->address)
		return a->access->reg == b->access->reg && a->access->reg >= WL_VGPR0 &&
		       !evidence->timeline->code->has_cycle;
	return wl_same_value(&evidence->footprints->values->launch.group, a->sample->address,
			     b->sample->address, UINT32_MAX);
}

static bool has_several_buffers(const struct wl_evidence *evidence)
{
	const struct wl_timeline *timeline = evidence->timeline;
	const struct wl_footprint *first = NULL;
	for (uint32_t s = 0; s < timeline->stretch_count; s++)
		for (uint32_t i = timeline->stretches[s].first; i < timeline->stretches[s].end;
		     i++) {
			if (!(timeline->events[i].traits & WL_ACCESSES &
			      ~WL_ACCESSES_BY(WL_ROUTE_DS)))
				continue;
			const struct wl_footprint *transfer =
				footprint_at(timeline, (struct wl_spot){ s, i });
			first = first ? first : transfer;
			if (!go_to_one_place(evidence, first, transfer))
				return true;
		}
	return false;
}

static uint32_t first_wait(const struct wl_timeline *timeline, enum wl_lds_route route)
{
	for (uint32_t i = 0; i < timeline->event_count; i++)
		if (timeline->events[i].waits[route] != WL_NO_WAIT)
			return timeline->events[i].inst;
	return WL_NONE;
}

struct wl_evidence wl_gather_evidence(const struct wl_timeline *timeline,
				      const struct wl_syncs *syncs,
				      struct wl_footprints *footprints)
{
	struct wl_evidence evidence = { .timeline = timeline,
					.footprints = footprints,
					.uses = wl_uses_in(footprints->values->launch.group.arena,
							   timeline->code) };
	evidence.uses_by_trip = evidence.uses;
	if (!(timeline->code->classes & (WL_LDS_DMA | WL_TENSOR)))
		return evidence;
	evidence.has_several_buffers = has_several_buffers(&evidence);
	evidence.first_wait[WL_ROUTE_VMEM] = first_wait(timeline, WL_ROUTE_VMEM);
	if (!wl_is(timeline->code->processor, WL_GFX12_5))
		return evidence;
	for (enum wl_lds_route route = WL_ROUTE_ASYNC_LOAD; route < WL_ROUTE_COUNT; route++)
		evidence.first_wait[route] = first_wait(timeline, route);
	evidence.has_lds_barriers = syncs->has_lds_barriers;
	return evidence;
}

/* An address that is known on the first trips of a loop, but later only as one of several. */
static bool moves(const struct wl_evidence *evidence, const struct wl_footprint *footprint)
{
	const struct wl_values *values = evidence->footprints->values;
	const struct wl_value *address = footprint->sample->address;
	const struct wl_value *first =
		values->first_samples[footprint->access - values->accesses]->address;
	if (address && address->steps <= 1)
		return address->steps == 1;
	return first && !first->steps;
}

/* Of an address that is not known: it seems to go from buffer to buffer, whatever it meets. */
static inline bool rotates(const struct wl_evidence *evidence, struct wl_spot spot)
{
	const struct wl_timeline *timeline = evidence->timeline;
	const struct wl_footprint *footprint = footprint_at(timeline, spot);
	if (footprint->is_exact)
		return false;
	return moves(evidence, footprint) ||
	       (timeline->events[spot.event].route != WL_ROUTE_DS &&
		evidence->has_several_buffers && timeline->code->has_cycle);
}

/* No other buffer can be ready before some transfer has been waited for. */
static bool may_use_other_buffer(const struct wl_evidence *evidence, enum wl_lds_route route,
				 const struct wl_event *use)
{
	uint32_t wait = evidence->first_wait[route];
	return evidence->has_several_buffers &&
	       (wait < use->inst || (wait != WL_NONE && evidence->timeline->code->has_cycle));
}

static bool may_use_other_buffers(const struct wl_evidence *evidence, const struct wl_event *use)
{
	for (enum wl_lds_route route = WL_ROUTE_VMEM; route < WL_ROUTE_COUNT; route++)
		if (evidence->timeline->traits & WL_ACCESSES_BY(route) &&
		    !may_use_other_buffer(evidence, route, use))
			return false;
	return true;
}

bool wl_has_notes_to_mute(const struct wl_evidence *evidence)
{
	const struct wl_timeline *timeline = evidence->timeline;
	for (uint32_t s = 0; s < timeline->stretch_count; s++)
		for (struct wl_spot at = { s, timeline->stretches[s].first };
		     at.event < timeline->stretches[s].end; at.event++)
			if (timeline->events[at.event].effect &&
			    !footprint_at(timeline, at)->is_exact)
				return true;
	return evidence->has_lds_barriers;
}

void wl_mute_notes(const struct wl_evidence *evidence)
{
	const struct wl_timeline *timeline = evidence->timeline;
	for (uint32_t s = 0; s < timeline->stretch_count; s++)
		for (struct wl_spot at = { s, timeline->stretches[s].first };
		     at.event < timeline->stretches[s].end; at.event++) {
			const struct wl_event *event = &timeline->events[at.event];
			if (!event->effect)
				continue;
			struct wl_reach *reach = reach_at(timeline, at);
			if (evidence->has_lds_barriers || rotates(evidence, at))
				reach->extent.granules = 0;
			reach->spares_transfers = !reach->footprint->is_exact &&
						  may_use_other_buffers(evidence, event);
		}
}

static bool suggests_second_buffer(const struct wl_evidence *evidence,
				   const struct wl_encounter *encounter)
{
	const struct wl_timeline *timeline = evidence->timeline;
	const struct wl_event *source = &timeline->events[encounter->source.event];
	const struct wl_event *use = &timeline->events[encounter->use.event];
	if (rotates(evidence, encounter->source) || rotates(evidence, encounter->use))
		return true;
	if (source->route == WL_ROUTE_DS && use->route == WL_ROUTE_DS)
		return encounter->was_counted;
	if (source->route == WL_ROUTE_DS)
		return evidence->has_several_buffers;
	return may_use_other_buffer(evidence, source->route, use);
}

static void doubt(struct wl_lds_verdict *verdict, enum wl_severity severity, const char *reason)
{
	if (severity < verdict->severity) {
		verdict->severity = severity;
		verdict->doubt = reason;
	}
}

static void doubt_workgroup_size(const struct wl_evidence *evidence,
				 const struct wl_encounter *encounter,
				 struct wl_lds_verdict *verdict)
{
	const unsigned *waves = verdict->overlap.waves;
	unsigned needed = 1 + (waves[0] > waves[1] ? waves[0] : waves[1]);
	const struct wl_launch *launch = &evidence->footprints->values->launch;
	if (launch->shape_is_assumed && needed > 1)
		doubt(verdict, WL_WARNING, "the kernel does not say that its workgroup is one row");
	if (!launch->size_is_stated && needed > 1U + encounter->across_waves)
		doubt(verdict, launch->shape_is_assumed ? WL_NOTE : WL_WARNING,
		      "the kernel does not say that its workgroup is so large");
}

static bool reads_into_registers(const struct wl_event *event)
{
	return event->effect == WL_READS_LDS && event->route == WL_ROUTE_DS;
}

static uint32_t block_at(const struct wl_timeline *timeline, struct wl_spot spot)
{
	return (uint32_t)(timeline->stretches[spot.stretch].block - timeline->code->blocks);
}

/* Such as the last prefetch of a pipelined loop: whichever side wins, nothing comes of it. */
static bool is_unused_read(struct wl_evidence *evidence, struct wl_spot spot)
{
	const struct wl_event *event = &evidence->timeline->events[spot.event];
	return reads_into_registers(event) &&
	       !wl_may_be_used(&evidence->uses, block_at(evidence->timeline, spot), event->inst);
}

/* The same in a loop that is not peeled. Whether all waves leave it together is not known here. */
static bool is_last_prefetch(struct wl_evidence *evidence, const struct wl_encounter *encounter)
{
	const struct wl_event *events = evidence->timeline->events;
	const struct wl_event *read = &events[encounter->source.event];
	return encounter->across_waves && reads_into_registers(read) &&
	       wl_is_last_prefetch(&evidence->uses_by_trip,
				   (struct wl_prefetch){
					   .block = block_at(evidence->timeline, encounter->source),
					   .read = read->inst,
					   .barrier = events[encounter->site].inst,
					   .rival = events[encounter->use.event].inst,
				   });
}

struct wl_lds_verdict wl_weigh(struct wl_evidence *evidence, const struct wl_encounter *encounter,
			       enum wl_severity lowest)
{
	const struct wl_footprint *source = footprint_at(evidence->timeline, encounter->source);
	const struct wl_footprint *use = footprint_at(evidence->timeline, encounter->use);
	struct wl_lds_verdict verdict = { .overlap.kind = WL_DISJOINT, .severity = WL_ERROR };
	if (encounter->was_pushed_out)
		doubt(&verdict, WL_NOTE, "enough operations follow it to fill the counter");
	if (evidence->has_lds_barriers)
		doubt(&verdict, WL_NOTE, "a barrier in LDS may put them in order");
	if (!wl_are_comparable(source, use) && suggests_second_buffer(evidence, encounter))
		doubt(&verdict, WL_NOTE,
		      "the addresses are not known, and there seems to be a second buffer");
	if (encounter->is_elsewhere)
		doubt(&verdict, WL_WARNING,
		      "those waves are in other code, at a barrier that seems to match");
	verdict.is_undecided = verdict.severity < lowest;
	if (verdict.is_undecided)
		return verdict;

	verdict.overlap = wl_find_overlap(evidence->footprints, source, use, encounter->waves,
					  encounter->across_waves);
	if (verdict.overlap.kind == WL_APART_IF_BASE_IS_SHARED)
		doubt(&verdict, WL_NOTE, "they are apart if all waves have the same base address");
	if (verdict.overlap.kind == WL_NOT_SETTLED)
		doubt(&verdict, WL_WARNING, "the addresses are not known");
	if (verdict.overlap.kind == WL_OVERLAP_LIKELY)
		doubt(&verdict, WL_WARNING, "the active lanes or the base address are not known");
	if (verdict.overlap.kind >= WL_OVERLAP_LIKELY)
		doubt_workgroup_size(evidence, encounter, &verdict);
	verdict.is_undecided = verdict.overlap.kind != WL_DISJOINT && verdict.severity < lowest;
	if (verdict.overlap.kind == WL_DISJOINT || verdict.severity == WL_NOTE)
		return verdict;
	if (is_unused_read(evidence, encounter->source) || is_unused_read(evidence, encounter->use))
		doubt(&verdict, WL_NOTE, "nothing uses what it reads");
	else if (verdict.severity == WL_ERROR && is_last_prefetch(evidence, encounter))
		doubt(&verdict, WL_WARNING,
		      "what it reads is used only if this wave stays in the loop for longer");
	return verdict;
}
