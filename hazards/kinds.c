#include "hazards/kinds.h"

#include "analyzer/isa/counters.h"

/* No pattern looks at these. */
#define POSITIONAL (WL_EXPERT | WL_INDEXED | WL_REPLAYS)

static unsigned special_writes(const struct wl_inst *inst)
{
	unsigned writes = 0;
	WL_FOR_DEFS(def, inst) {
		writes |= wl_overlaps(def, WL_M0, 1) ? WL_WRITES_M0 : 0;
		writes |= wl_overlaps(def, WL_EXEC, 2) ? WL_WRITES_EXEC : 0;
		writes |= wl_overlaps(def, WL_VCC, 2) ? WL_WRITES_VCC : 0;
		writes |=
			wl_overlaps(def, WL_VCC, 2) && def->count == 1 ? WL_WRITES_HALF_OF_VCC : 0;
	}
	return writes;
}

static bool matches(const struct wl_pattern *pattern, const struct wl_inst *inst, unsigned writes)
{
	if ((inst->classes & pattern->all) != pattern->all || inst->classes & pattern->none ||
	    (pattern->writes && !(pattern->writes & writes)))
		return false;
	for (size_t n = 0; n < WL_COUNT_OF(pattern->ops) && pattern->ops[n]; n++)
		if (pattern->ops[n] == inst->op)
			return true;
	return inst->classes & pattern->any || (!pattern->any && !pattern->ops[0]);
}

static void match_rows(const struct wl_kinds *kinds, const struct wl_inst *inst, unsigned writes,
		       struct wl_kind *kind)
{
	for (unsigned lane = 0; lane < WL_LANE_COUNT; lane++)
		for (unsigned row = 0; row < WL_LANE_WIDTH && kinds->patterns[lane][row]; row++)
			if (matches(kinds->patterns[lane][row], inst, writes))
				kind->rows[lane] |= UINT64_C(1) << row;
}

static struct wl_kind *kind_of(struct wl_kinds *kinds, struct wl_arena *lasting,
			       const struct wl_inst *inst)
{
	uint64_t classes = inst->classes & ~POSITIONAL;
	unsigned writes = classes & WL_WRITES_SGPR ? special_writes(inst) : 0;
	uint32_t key = inst->op | writes << 17 | (uint32_t)(inst->defs > 0) << 16;
	/* Fibonacci hashing: the product's top bits depend on every bit. */
	uint64_t hash =
		(classes ^ classes >> 29 ^ (uint64_t)key << 8) * UINT64_C(0x9e3779b97f4a7c15);
	struct wl_kind **link = &kinds->buckets[hash >> 54];
	while (*link && ((*link)->classes != classes || (*link)->key != key))
		link = &(*link)->next;
	if (!*link) {
		*link = WL_NEW(lasting, struct wl_kind, 1);
		**link = (struct wl_kind){ .classes = classes,
					   .key = key,
					   .queues = wl_queues_of(kinds->processor, inst) };
		match_rows(kinds, inst, writes, *link);
	}
	return *link;
}

struct wl_classified wl_classify(struct wl_kinds *kinds, struct wl_arena *lasting,
				 struct wl_arena *arena, const struct wl_code *code)
{
	struct wl_classified result = { WL_NEW(arena, const struct wl_kind *, code->inst_count),
					{ 0 } };
	for (uint32_t i = 0; i < code->inst_count; i++) {
		const struct wl_kind *kind = kind_of(kinds, lasting, &code->insts[i]);
		result.kinds[i] = kind;
		for (unsigned lane = 0; lane < WL_LANE_COUNT; lane++)
			result.present[lane] |= kind->rows[lane];
	}
	return result;
}
