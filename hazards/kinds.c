#include "hazards/kinds.h"

#include "analyzer/isa/counters.h"
#include "hazards/rule.h"

/* No pattern looks at these. */
#define POSITIONAL (WL_EXPERT | WL_INDEXED | WL_REPLAYS)

typedef uint64_t lane_pair __attribute__((vector_size(2 * sizeof(uint64_t)), may_alias));

static unsigned special_writes(const struct wl_inst *inst)
{
	static const uint8_t special[1 << 11] = {
		[WL_M0] = WL_WRITES_M0,
		[WL_EXEC] = WL_WRITES_EXEC,
		[WL_EXEC_HI] = WL_WRITES_EXEC,
		[WL_VCC] = WL_WRITES_VCC | WL_WRITES_HALF_OF_VCC,
		[WL_VCC_HI] = WL_WRITES_VCC | WL_WRITES_HALF_OF_VCC,
	};
	/* No instruction has more than three results, and only the first can be half of VCC. */
	static const uint8_t kept[4][3] = { { 0 },
					    { 0xff },
					    { 0xff, ~WL_WRITES_HALF_OF_VCC & 0xff },
					    { 0xff, ~WL_WRITES_HALF_OF_VCC & 0xff,
					      ~WL_WRITES_HALF_OF_VCC & 0xff } };
	if (!(inst->classes & WL_WRITES_SGPR))
		return 0;
	const struct wl_operand *defs = inst->operands;
	const uint8_t *keep = kept[inst->defs & 3];
	/* A write of both registers is none of a half. */
	unsigned whole = defs[0].count > 1 ? WL_WRITES_HALF_OF_VCC : 0;
	return (special[defs[0].reg] & keep[0] & ~whole) | (special[defs[1].reg] & keep[1]) |
	       (special[defs[2].reg] & keep[2]);
}

static bool matches(const struct wl_pattern *pattern, const struct wl_inst *inst, unsigned writes)
{
	/* It runs on every pattern for every new kind, so it branches only on the pattern. */
	bool is_any = !(pattern->any | pattern->ops[0]) | ((inst->classes & pattern->any) != 0);
	for (size_t n = 0; n < WL_COUNT_OF(pattern->ops) && pattern->ops[n]; n++)
		is_any |= pattern->ops[n] == inst->op;
	return is_any & !((~inst->classes & pattern->all) | (inst->classes & pattern->none)) &
	       (!pattern->writes | ((pattern->writes & writes) != 0));
}

static void match_rows(const struct wl_kinds *kinds, const struct wl_inst *inst, unsigned writes,
		       struct wl_kind *kind)
{
	for (unsigned lane = 0; lane < WL_LANE_COUNT; lane++)
		for (unsigned row = 0; row < WL_LANE_WIDTH && kinds->patterns[lane][row]; row++)
			kind->rows[lane] |=
				(uint64_t)matches(kinds->patterns[lane][row], inst, writes) << row;
}

__attribute__((noinline)) static struct wl_kind *find_kind(struct wl_kinds *kinds,
							   struct wl_arena *lasting,
							   const struct wl_inst *inst, uint32_t key,
							   struct wl_kind **link)
{
	uint64_t classes = inst->classes & ~POSITIONAL;
	while (*link && ((*link)->classes != classes || (*link)->key != key))
		link = &(*link)->next;
	if (!*link) {
		*link = WL_NEW(lasting, struct wl_kind, 1);
		**link = (struct wl_kind){ .classes = classes,
					   .key = key,
					   .queues = wl_queues_of(kinds->processor, inst) };
		match_rows(kinds, inst, special_writes(inst), *link);
	}
	return *link;
}

struct wl_classified wl_classify(struct wl_kinds *kinds, struct wl_arena *lasting,
				 struct wl_arena *arena, const struct wl_code *code)
{
	const struct wl_kind **found = WL_NEW(arena, const struct wl_kind *, code->inst_count);
	lane_pair present[(WL_LANE_COUNT + 1) / 2] = { 0 };
	const struct wl_inst *inst = code->insts;
	for (uint32_t i = 0, count = code->inst_count; i < count; i++, inst++) {
		uint64_t classes = inst->classes & ~POSITIONAL;
		uint32_t key =
			inst->op | (uint32_t)(inst->defs > 0) << 16 | special_writes(inst) << 17;
		/* Fibonacci hashing: the product's top bits depend on every bit. */
		uint64_t hash = (classes + key) * UINT64_C(0x9e3779b97f4a7c15);
		struct wl_kind **bucket = &kinds->buckets[hash >> (64 - WL_KIND_HASH_BITS)];
		const struct wl_kind *kind = *bucket;
		if (!kind || kind->classes != classes || kind->key != key)
			kind = find_kind(kinds, lasting, inst, key, bucket);
		found[i] = kind;
#pragma GCC unroll 4
		for (size_t n = 0; n < WL_COUNT_OF(present); n++)
			present[n] |= ((const lane_pair *)kind->rows)[n];
	}
	struct wl_classified result = { .kinds = found };
	/* With memcpy(), `present` would be stored to memory after every instruction. */
#pragma GCC unroll 8
	for (size_t lane = 0; lane < WL_LANE_COUNT; lane++)
		result.present[lane] = present[lane / 2][lane % 2];
	return result;
}
