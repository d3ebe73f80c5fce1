#include "hazards/kinds.h"

#include "analyzer/isa/counters.h"

/* No pattern looks at these. */
#define POSITIONAL (WL_EXPERT | WL_INDEXED | WL_REPLAYS)

static inline unsigned special_writes(const struct wl_inst *inst)
{
	if (!(inst->classes & WL_WRITES_SGPR))
		return 0;
	unsigned writes = 0;
	WL_FOR_DEFS(def, inst) {
		if (def->reg < WL_VCC)
			continue;
		if (def->reg == WL_M0)
			writes |= WL_WRITES_M0;
		else if (def->reg == WL_EXEC || def->reg == WL_EXEC_HI)
			writes |= WL_WRITES_EXEC;
		else if (def->reg <= WL_VCC_HI)
			writes |= WL_WRITES_VCC | (def->count == 1 ? WL_WRITES_HALF_OF_VCC : 0);
	}
	return writes;
}

static bool matches(const struct wl_pattern *pattern, const struct wl_inst *inst, unsigned writes)
{
	bool is_any = !(pattern->any || pattern->ops[0]) || inst->classes & pattern->any;
	for (size_t n = 0; n < WL_COUNT_OF(pattern->ops) && pattern->ops[n]; n++)
		is_any |= pattern->ops[n] == inst->op;
	return is_any && !(~inst->classes & pattern->all) && !(inst->classes & pattern->none) &&
	       (!pattern->writes || pattern->writes & writes);
}

static void match_rows(const struct wl_kinds *kinds, const struct wl_inst *inst,
		       struct wl_kind *kind)
{
	unsigned writes = special_writes(inst);
	for (unsigned lane = 0; lane < WL_LANE_COUNT; lane++) {
		const struct wl_lane_row *rows = kinds->lanes[lane];
		for (unsigned n = 0; n < WL_LANE_WIDTH && rows[n].pattern; n++) {
			if (!matches(rows[n].pattern, inst, writes))
				continue;
			unsigned window = wl_window_of(kinds->processor, kind, rows[n].distance,
						       rows[n].window);
			if (window || !rows[n].distance)
				kind->rows[lane] |= wl_row_bit(n);
			if (window > kind->longest_window[lane])
				kind->longest_window[lane] = (uint8_t)window;
		}
	}
}

static struct wl_kind *new_kind(const struct wl_kinds *kinds, struct wl_arena *lasting,
				const struct wl_inst *inst, uint32_t key)
{
	struct wl_kind *kind = WL_NEW(lasting, struct wl_kind, 1);
	*kind = (struct wl_kind){ .classes = inst->classes & ~POSITIONAL,
				  .key = key,
				  .op = inst->op,
				  .passes = inst->passes,
				  .queues = wl_queues_of(kinds->processor, inst) };
	match_rows(kinds, inst, kind);
	return kind;
}

static struct wl_kind *kind_of(struct wl_kinds *kinds, struct wl_arena *lasting,
			       const struct wl_inst *inst)
{
	uint64_t classes = inst->classes & ~POSITIONAL;
	uint32_t key = inst->op | (uint32_t)(inst->defs > 0) << 16 | special_writes(inst) << 17 |
		       (uint32_t)inst->passes << 24;
	/* Fibonacci hashing: the product's top bits depend on every bit. */
	uint64_t hash = (classes + key) * UINT64_C(0x9e3779b97f4a7c15);
	struct wl_kind **link = &kinds->buckets[hash >> (64 - WL_KIND_HASH_BITS)];
	while (*link && ((*link)->classes != classes || (*link)->key != key))
		link = &(*link)->next;
	if (!*link)
		*link = new_kind(kinds, lasting, inst, key);
	return *link;
}

struct wl_classified wl_classify(struct wl_kinds *kinds, struct wl_arena *lasting,
				 struct wl_arena *arena, const struct wl_code *code)
{
	const struct wl_kind **found = WL_NEW(arena, const struct wl_kind *, code->inst_count);
	struct wl_classified result = { .kinds = found };
	uint32_t function = ++kinds->functions;
	const struct wl_inst *end = code->insts + code->inst_count;
	for (const struct wl_inst *inst = code->insts; inst != end; inst++) {
		struct wl_kind *kind = kind_of(kinds, lasting, inst);
		*found++ = kind;
		if (kind->seen_in == function)
			continue;
		kind->seen_in = function;
		for (unsigned lane = 0; lane < WL_LANE_COUNT; lane++)
			result.present[lane] |= kind->rows[lane];
	}
	return result;
}
