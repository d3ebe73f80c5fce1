#include "hazards/setup/lds.h"

#include <inttypes.h>
#include <sys/param.h>

#include "analyzer/flow/uses.h"
#include "analyzer/isa/decode.h"
#include "analyzer/values/likely_size.h"
#include "hazards/barriers/suspects.h"

enum {
	/* An index that is a little negative. Addresses further off discard a lane on purpose. */
	JUST_BELOW_ZERO = 1024,
	SMALLEST_WORKGROUP = 16,
	DYNAMIC_ALIGNMENT = 16,
};

/* One access in one copy of its block. */
struct visit {
	const struct wl_lds_access *access;
	const struct wl_lds_sample *sample;
	uint32_t waves;
	bool is_first; /* of the copies: a later one may stand for a trip that never happens */
};

struct witness {
	struct visit visit; /* its access is null if there is none */
	unsigned work_item;
	uint32_t address;
	enum wl_severity severity;
};

struct checker {
	struct wl_setup *setup;
	const struct wl_launch *launch;
	struct wl_likely_size size;
	unsigned work_items; /* that can be a witness */
	uint32_t lds_bytes;
	struct wl_uses uses;
	struct witness overrun;
	bool shows_dynamic_lds; /* an access starts just where that would */
};

/* The lanes that are certain to take part. */
static uint64_t active_lanes(const struct checker *checker, const struct visit *visit,
			     unsigned wave)
{
	const struct wl_workgroup *group = &checker->launch->group;
	unsigned count = MIN(checker->work_items - wave * group->lanes, group->lanes);
	if (!count || !(visit->waves >> wave & 1))
		return 0;
	return wl_lanes_of(checker->launch, visit->sample, wave).must & UINT64_MAX >> (64 - count);
}

/* The lowest that the address can be, without the instruction's offsets. */
static uint32_t base_address(const struct checker *checker, const struct visit *visit,
			     unsigned wave, unsigned lane)
{
	return wl_value_at(&checker->launch->group, visit->sample->address, wave, lane) +
	       lane * visit->access->lane_stride;
}

/* Where the lanes of one access lie. */
struct spread {
	struct witness first_outside;
	bool has_inside, fills; /* some lane lies inside, or in the last few bytes */
	bool ends_outside;	/* in the last wave */
	uint32_t end;		/* of the bytes outside */
};

static struct spread find_spread(const struct checker *checker, const struct visit *visit)
{
	const struct wl_lds_access *access = visit->access;
	unsigned lanes = checker->launch->group.lanes;
	uint32_t most = checker->setup->code->processor->max_lds_bytes;
	uint32_t offset = MAX(access->offsets[0], access->offsets[1]);
	struct spread spread = { 0 };
	for (unsigned wave = 0; wave * lanes < checker->work_items; wave++)
		for (uint64_t left = active_lanes(checker, visit, wave); left; left &= left - 1) {
			unsigned lane = (unsigned)__builtin_ctzll(left);
			uint32_t address = base_address(checker, visit, wave, lane) + offset;
			/* No index times an element's size gives all ones. It discards the lane. */
			if (address - offset == UINT32_MAX && access->bytes > 1)
				continue;
			bool is_negative = address >= (uint32_t)-JUST_BELOW_ZERO &&
					   visit->is_first && !visit->sample->address->steps;
			spread.has_inside |= address < checker->lds_bytes;
			spread.fills |=
				checker->lds_bytes - address - access->bytes < DYNAMIC_ALIGNMENT;
			bool is_outside =
				is_negative || (address < most + JUST_BELOW_ZERO &&
						address + access->bytes > checker->lds_bytes);
			spread.ends_outside =
				is_outside && (wave + 1) * lanes >= checker->work_items;
			if (!is_outside)
				continue;
			spread.end =
				MAX(spread.end, is_negative ? most + 1 : address + access->bytes);
			if (!spread.first_outside.visit.access)
				spread.first_outside =
					(struct witness){ *visit, wave * lanes + lane, address, 0 };
		}
	return spread;
}

/* Launch bounds are only a limit, and a kernel may be written for a workgroup well below them. */
static bool fits_smaller_workgroup(const struct checker *checker, const struct spread *spread)
{
	const struct wl_launch *launch = checker->launch;
	unsigned fit = spread->first_outside.work_item;
	if (launch->stated.size_from || !launch->size_is_stated || !spread->ends_outside)
		return false;
	return fit > launch->work_items / 2 ? fit % 32 <= 1 : fit >= SMALLEST_WORKGROUP;
}

static enum wl_severity weigh_overrun(const struct checker *checker, const struct visit *visit,
				      const struct spread *spread)
{
	const struct wl_stated_launch *stated = &checker->launch->stated;
	const struct wl_code *code = checker->setup->code;
	bool is_lost = spread->end > roundup(checker->lds_bytes, code->processor->lds_granule);
	bool writes = visit->access->effect != WL_READS_LDS;
	bool size_is_certain = stated->added_lds_from == WL_LAUNCH_BY_TRITON ||
			       (stated->size_from && spread->has_inside);
	return writes && is_lost && visit->is_first && size_is_certain ? WL_ERROR : WL_WARNING;
}

/*
 * Dynamic LDS starts where the static arrays end. So if nothing says how much is added, only an
 * access that runs across that end is an overrun.
 */
static void find_overrun(struct checker *checker, const struct visit *visit)
{
	const struct wl_value *address = visit->sample->address;
	if ((uint64_t)address->stride * address->steps > INT32_MAX)
		return;
	struct spread spread = find_spread(checker, visit);
	checker->shows_dynamic_lds |=
		spread.first_outside.visit.access && !spread.has_inside && visit->is_first &&
		!checker->launch->stated.added_lds_from &&
		spread.first_outside.address - checker->lds_bytes < DYNAMIC_ALIGNMENT;
	if (!spread.first_outside.visit.access || fits_smaller_workgroup(checker, &spread) ||
	    !(spread.has_inside || (checker->launch->stated.added_lds_from && visit->is_first)))
		return;
	enum wl_severity severity = weigh_overrun(checker, visit, &spread);
	if (checker->overrun.visit.access && checker->overrun.severity >= severity)
		return;
	const struct wl_code *code = checker->setup->code;
	uint32_t inst = visit->access->inst;
	if (code->insts[inst].classes & WL_DS && visit->access->effect == WL_READS_LDS &&
	    !wl_may_be_used(&checker->uses, wl_block_index(code, inst), inst))
		return;
	checker->overrun = spread.first_outside;
	checker->overrun.severity = severity;
}

static void report_overrun(const struct checker *checker)
{
	const struct witness *witness = &checker->overrun;
	const struct wl_stated_launch *stated = &checker->launch->stated;
	struct wl_setup *setup = checker->setup;
	uint32_t inst = witness->visit.access->inst;
	bool reads = witness->visit.access->effect == WL_READS_LDS;
	struct wl_hazard *hazard = wl_report_setup(setup, WL_LDS_SIZE, inst, WL_NONE);
	hazard->severity = witness->severity;
	hazard->message = wl_arena_printf(setup->arena,
					  "work-item %u %s %u bytes at LDS address %" PRId32
					  ", but the kernel has %" PRIu32 " bytes (in %s)",
					  witness->work_item, reads ? "reads" : "writes",
					  witness->visit.access->bytes, (int32_t)witness->address,
					  checker->lds_bytes,
					  wl_describe_size(checker->launch, checker->size));
	hazard->label =
		reads ? "reads outside the kernel's LDS" : "writes outside the kernel's LDS";
	hazard->help =
		stated->added_lds_from
			? wl_arena_printf(setup->arena,
					  "check the index, and the %" PRIu32
					  " bytes that the launch adds according to %s",
					  stated->added_lds,
					  wl_launch_source_name(stated->added_lds_from))
			: "check the index and the array's size; if the launch adds LDS, give "
			  "--lds";
}

static bool aligns_strictly(const struct wl_setup *setup)
{
	return wl_is(setup->code->processor, WL_GFX8) ||
	       (setup->kernel->workgroup_processor_mode &&
		wl_has(setup->code->processor, WL_FEATURE_LDS_MISALIGNED_BUG));
}

/* Where the processor aligns strictly. A power of two; 1 for any address. */
static unsigned needed_alignment(const struct wl_setup *setup, const struct wl_inst *inst)
{
	if (!(inst->classes & WL_DS))
		return 1;
	unsigned bytes = wl_access_bytes(inst);
	return bytes <= (wl_is(setup->code->processor, WL_GFX8) ? 0U : 4U) ? 1
	       : bytes == 12						   ? 16
									   : bytes;
}

static void report_misaligned(const struct checker *checker, const struct witness *witness,
			      unsigned alignment)
{
	struct wl_setup *setup = checker->setup;
	struct wl_hazard *hazard =
		wl_report_setup(setup, WL_LDS_ALIGNMENT, witness->visit.access->inst, WL_NONE);
	hazard->message = wl_arena_printf(
		setup->arena,
		"work-item %u accesses LDS address %" PRIu32 ", but %s needs a multiple of %u%s",
		witness->work_item, witness->address, setup->code->processor->name, alignment,
		wl_is(setup->code->processor, WL_GFX8) ? "" : " in WGP mode");
	hazard->severity = witness->visit.is_first ? WL_ERROR : WL_WARNING;
	hazard->label = "is not aligned";
	hazard->help = "align the data, or use narrower accesses";
}

static bool find_misaligned(const struct checker *checker, const struct visit *visit)
{
	const struct wl_value *value = visit->sample->address;
	unsigned alignment =
		needed_alignment(checker->setup, &checker->setup->code->insts[visit->access->inst]);
	if (alignment == 1 || (value->steps && value->stride % alignment))
		return false;
	unsigned lanes = checker->launch->group.lanes;
	for (unsigned wave = 0; wave * lanes < checker->work_items; wave++)
		for (uint64_t left = active_lanes(checker, visit, wave); left; left &= left - 1) {
			unsigned lane = (unsigned)__builtin_ctzll(left);
			uint32_t address = base_address(checker, visit, wave, lane) +
					   visit->access->offsets[0];
			if (address % alignment == 0 ||
			    address >= checker->setup->code->processor->max_lds_bytes)
				continue;
			struct witness witness = { *visit, wave * lanes + lane, address, 0 };
			report_misaligned(checker, &witness, alignment);
			return true;
		}
	return false;
}

static bool may_be_misaligned(const struct wl_setup *setup)
{
	const struct wl_code *code = setup->code;
	if (!aligns_strictly(setup) ||
	    !wl_rule_active(setup->analysis, &wl_setup_rules[WL_LDS_ALIGNMENT]))
		return false;
	for (uint32_t i = 0; i < code->own_inst_count; i++)
		if (needed_alignment(setup, &code->insts[i]) > 1)
			return true;
	return false;
}

static bool can_check_size(const struct wl_setup *setup)
{
	if (setup->is_fragment || !wl_rule_active(setup->analysis, &wl_setup_rules[WL_LDS_SIZE]))
		return false;
	struct wl_stated_launch stated =
		wl_launch_stated(setup->code->object, setup->code->function);
	return stated.added_lds_from || (stated.static_lds && !stated.takes_dynamic_lds);
}

/* How the address of an access changes from one copy of its block to the next. */
struct course {
	uint32_t last; /* in the first work-item */
	bool falls, becomes_unknown;
};

static const struct course *find_courses(struct wl_arena *arena, const struct wl_values *values)
{
	struct course *courses = WL_ZEROED(arena, struct course, values->access_count);
	for (uint32_t c = 0; c < values->copy_count; c++) {
		const struct wl_copy_values *state = values->copies[c]->state;
		struct course *course = &courses[state->first_access];
		for (uint32_t i = 0; i < state->access_count; i++, course++) {
			const struct wl_value *address = state->samples[i].address;
			course->becomes_unknown |= !wl_is_exact(address);
			if (!wl_is_exact(address))
				continue;
			uint32_t first = wl_value_at(&values->launch.group, address, 0, 0);
			course->falls |= first < course->last;
			course->last = first;
		}
	}
	return courses;
}

/* The trip count keeps such an address inside, while one that rotates takes all of its values. */
static bool only_advances(const struct wl_values *values, const struct course **courses,
			  uint32_t access)
{
	if (!*courses)
		*courses = find_courses(values->launch.group.arena, values);
	return (*courses)[access].becomes_unknown && !(*courses)[access].falls;
}

/* Whether its work-items reach the end of the LDS, and none runs across it. */
static bool fills_lds(struct checker checker, const struct wl_values *values, unsigned work_items)
{
	checker.work_items = work_items;
	bool fills = false;
	for (uint32_t c = 0; c < values->copy_count; c++) {
		const struct wl_copy_values *state = values->copies[c]->state;
		for (uint32_t i = 0; i < state->access_count; i++) {
			struct visit visit = { &values->accesses[state->first_access + i],
					       &state->samples[i], state->waves, false };
			if (!wl_is_exact(visit.sample->address))
				continue;
			struct spread spread = find_spread(&checker, &visit);
			if (spread.first_outside.visit.access && spread.has_inside)
				return false;
			fills |= spread.fills;
		}
	}
	return fills;
}

/* Launch bounds are often a compiler's default, far above the size that the LDS is laid out for. */
static bool suits_smaller_workgroup(const struct checker *checker, const struct wl_values *values)
{
	if (values->launch.stated.size_from || !values->launch.size_is_stated)
		return false;
	if (checker->overrun.work_item >=
	    wl_waves_that_fill_apart(checker->setup->analysis) * values->launch.group.lanes)
		return true;
	for (unsigned size = 64; size <= checker->overrun.work_item; size *= 2)
		if (fills_lds(*checker, values, size))
			return true;
	return false;
}

void wl_check_lds_addresses(struct wl_setup *setup)
{
	if (!(setup->code->classes & (WL_DS | WL_LDS_DMA)))
		return;
	bool checks_size = can_check_size(setup);
	bool checks_alignment = may_be_misaligned(setup);
	if (!checks_size && !checks_alignment)
		return;
	const struct wl_values *values = wl_values_of(setup->analysis);
	struct checker checker = { .setup = setup,
				   .launch = &values->launch,
				   .size = wl_likely_size_of(values),
				   .lds_bytes = wl_launch_lds_bytes(&values->launch.stated),
				   .uses = wl_uses_in(setup->arena, setup->code) };
	bool has_size = values->launch.size_is_stated || checker.size.is_inferred;
	checker.work_items =
		has_size && !values->launch.shape_is_assumed ? checker.size.work_items : 1;
	bool *is_misaligned = WL_ZEROED(setup->arena, bool, values->access_count);
	const struct course *courses = NULL; /* found on first use */
	struct wl_lds_limit limit = { .group = &values->launch.group,
				      .work_items = checker.work_items,
				      .bytes = checker.lds_bytes };
	for (uint32_t c = 0; c < values->copy_count; c++) {
		const struct wl_copy_values *state = values->copies[c]->state;
		bool is_first = !c || values->copies[c - 1]->block != values->copies[c]->block;
		for (uint32_t i = 0, n = state->first_access; i < state->access_count; i++, n++) {
			struct visit visit = { &values->accesses[n], &state->samples[i],
					       state->waves, is_first };
			if (!visit.sample->address || visit.sample->address->symbol ||
			    visit.access->is_tensor)
				continue;
			if (checks_size &&
			    !wl_stays_inside(&limit, visit.access, visit.sample->address) &&
			    (is_first || !only_advances(values, &courses, n)))
				find_overrun(&checker, &visit);
			if (checks_alignment && !is_misaligned[n])
				is_misaligned[n] = find_misaligned(&checker, &visit);
		}
	}
	if (checker.overrun.visit.access && !checker.shows_dynamic_lds &&
	    !suits_smaller_workgroup(&checker, values))
		report_overrun(&checker);
}
