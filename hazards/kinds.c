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
	if (~inst->classes & pattern->all || inst->classes & pattern->none ||
	    (pattern->writes && !(pattern->writes & writes)))
		return false;
	bool is_any = !(pattern->any || pattern->ops[0]) || inst->classes & pattern->any;
	for (size_t n = 0; n < WL_COUNT_OF(pattern->ops) && pattern->ops[n]; n++)
		is_any |= pattern->ops[n] == inst->op;
	return is_any;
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

static struct wl_kind *new_kind(struct wl_kinds *kinds, struct wl_arena *lasting,
				const struct wl_inst *inst, uint32_t key)
{
	struct wl_kind *kind = WL_NEW(lasting, struct wl_kind, 1);
	*kind = (struct wl_kind){ .classes = inst->classes & ~POSITIONAL,
				  .key = key,
				  .op = inst->op,
				  .passes = inst->passes,
				  .queues = wl_queues_of(kinds->processor, inst) };
	match_rows(kinds, inst, kind);
	return *WL_APPEND(lasting, &kinds->all) = kind;
}

__attribute__((noinline)) static struct wl_kind *
kind_of(struct wl_kinds *kinds, struct wl_arena *lasting, const struct wl_inst *inst)
{
	uint64_t classes = inst->classes & ~POSITIONAL;
	uint32_t key = inst->op | (uint32_t)(inst->defs > 0) << 16 | special_writes(inst) << 17 |
		       (uint32_t)inst->passes << 24;
	struct wl_kind **link = &kinds->buckets[wl_hash(classes + key, WL_KIND_HASH_BITS)];
	while (*link && ((*link)->classes != classes || (*link)->key != key))
		link = &(*link)->next;
	if (!*link)
		*link = new_kind(kinds, lasting, inst, key);
	return *link;
}

/*
 * With the classes, this settles the kind, and it takes no branch. A form has the same implicit
 * operands every time, and it names at most two results, which come first.
 */
static inline uint64_t signature_of(const struct wl_inst *inst)
{
	static const uint8_t specials[WL_REGISTER_END] = {
		[WL_VCC] = 1, [WL_VCC_HI] = 1, [WL_M0] = 2, [WL_EXEC] = 3, [WL_EXEC_HI] = 3,
	};
	union wl_packed_operand first = { inst->operands[0] };
	union wl_packed_operand second = { inst->operands[1] };
	uint64_t special =
		specials[first.bits >> WL_REG_SHIFT] + 4U * specials[second.bits >> WL_REG_SHIFT];
	return (uint64_t)(inst->form | (uint32_t)inst->defs << 16) * 16 + special;
}

static inline struct wl_kind *recent_kind_of(struct wl_kinds *kinds, struct wl_arena *lasting,
					     const struct wl_inst *inst)
{
	uint64_t signature = signature_of(inst);
	struct wl_recent_kind *recent =
		&kinds->recent[wl_hash(inst->classes + signature, WL_RECENT_KIND_BITS)];
	if (__builtin_expect(recent->signature != signature || recent->classes != inst->classes, 0))
		*recent = (struct wl_recent_kind){ inst->classes, signature,
						   kind_of(kinds, lasting, inst) };
	return recent->kind;
}

/* Which kinds a function has cannot be predicted, so they are picked out with no branch. */
static void add_present_rows(const struct wl_kinds *kinds, struct wl_arena *arena,
			     wl_rows present[restrict WL_LANE_COUNT])
{
	const struct wl_kind **seen = WL_NEW(arena, const struct wl_kind *, kinds->all.count);
	size_t count = 0;
	for (size_t n = 0; n < kinds->all.count; n++) {
		seen[count] = kinds->all.items[n];
		count += seen[count]->seen_in == kinds->functions;
	}
	while (count--)
		for (unsigned lane = 0; lane < WL_LANE_COUNT; lane++)
			present[lane] |= seen[count]->rows[lane];
}

struct wl_classified wl_classify(struct wl_kinds *kinds, struct wl_arena *lasting,
				 struct wl_arena *arena, const struct wl_code *code)
{
	const struct wl_kind **found = WL_NEW(arena, const struct wl_kind *, code->inst_count);
	struct wl_classified result = { .kinds = found };
	uint32_t function = ++kinds->functions;
	const struct wl_inst *end = code->insts + code->inst_count;
	for (const struct wl_inst *inst = code->insts; inst != end; inst++) {
		struct wl_kind *kind = recent_kind_of(kinds, lasting, inst);
		*found++ = kind;
		kind->seen_in = function;
	}
	add_present_rows(kinds, arena, result.present);
	return result;
}
