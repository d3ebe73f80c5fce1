#include "analyzer/values/value.h"

#include <string.h>

#include "analyzer/values/memory.h"

/* The stride and steps of a value. */
struct spread {
	uint32_t stride, steps;
};

struct wl_workgroup wl_workgroup_new(struct wl_arena *arena, unsigned lanes, unsigned waves,
				     unsigned remembered)
{
	return (struct wl_workgroup){ arena, lanes, waves, wl_value_memory_new(arena, remembered) };
}

static unsigned table_size(const struct wl_workgroup *group, unsigned shape)
{
	return (shape & WL_BY_LANE ? group->lanes : 1) * (shape & WL_BY_WAVE ? group->waves : 1);
}

static unsigned waves_of(const struct wl_workgroup *group, unsigned shape)
{
	return table_size(group, shape & WL_BY_WAVE);
}

static unsigned lanes_of(const struct wl_workgroup *group, unsigned shape)
{
	return table_size(group, shape & WL_BY_LANE);
}

static const struct wl_value *keep(const struct wl_workgroup *group, struct wl_value value)
{
	if (value.stride == 1 && value.steps == UINT32_MAX && !value.loose)
		return NULL;
	return wl_store_value(group, value);
}

const struct wl_value *wl_constant_value(const struct wl_workgroup *group, uint32_t bits)
{
	return wl_store_value(group, (struct wl_value){ .offset = bits });
}

static const struct wl_value *with_symbol(const struct wl_workgroup *group,
					  const struct wl_value *value, uint64_t symbol)
{
	struct wl_value *named = WL_NEW(group->arena, struct wl_value, 1);
	*named = *value;
	named->symbol = symbol;
	return named;
}

static const struct wl_value *without_symbol(const struct wl_workgroup *group,
					     const struct wl_value *value)
{
	struct wl_value rest = *value;
	rest.symbol = 0;
	return value->symbol ? wl_store_value(group, rest) : value;
}

const struct wl_value *wl_symbol_value(const struct wl_workgroup *group, uint64_t symbol)
{
	return with_symbol(group, &(struct wl_value){ 0 }, symbol);
}

const struct wl_value *wl_range_value(const struct wl_workgroup *group, uint32_t most)
{
	return keep(group, (struct wl_value){ .stride = most != 0, .steps = most });
}

static bool repeats(const uint32_t *entries, unsigned count, unsigned period)
{
	return !memcmp(entries, entries + period, (count - period) * sizeof(*entries));
}

/* An exact value, in the smallest table that holds it. */
static struct wl_value tabulate(const struct wl_workgroup *group, unsigned shape,
				const uint32_t *entries)
{
	unsigned lanes = lanes_of(group, shape);
	if (shape & WL_BY_WAVE && repeats(entries, table_size(group, shape), lanes))
		shape &= ~WL_BY_WAVE;
	unsigned waves = waves_of(group, shape);
	bool by_lane = false;
	for (unsigned wave = 0; wave < waves && !by_lane; wave++)
		by_lane = !repeats(entries + wave * lanes, lanes, 1);
	if (!by_lane)
		shape &= ~WL_BY_LANE;
	if (!shape)
		return (struct wl_value){ .offset = entries[0] };

	uint32_t firsts[WL_MAX_WAVES];
	for (unsigned wave = 0; wave < waves && !by_lane; wave++)
		/* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): callers fill them. */
		firsts[wave] = entries[wave * lanes];
	return (struct wl_value){ .table = wl_store_table(group, shape, by_lane ? entries : firsts,
							  table_size(group, shape)),
				  .shape = shape };
}

const struct wl_value *wl_table_value(const struct wl_workgroup *group, unsigned shape,
				      const uint32_t *entries)
{
	return keep(group, tabulate(group, shape, entries));
}

/* Writes out the known part of `value` in a `shape` that includes its own. */
static void expand(const struct wl_workgroup *group, const struct wl_value *value, unsigned shape,
		   uint32_t *restrict entries)
{
	unsigned lanes = lanes_of(group, shape);
	for (unsigned wave = 0; wave < waves_of(group, shape); wave++, entries += lanes) {
		if (value->shape & WL_BY_LANE) {
			const uint32_t *row =
				value->table + wl_table_index(group, value->shape, wave, 0);
			for (unsigned lane = 0; lane < lanes; lane++)
				entries[lane] = row[lane] + value->offset;
		} else {
			uint32_t entry = wl_value_at(group, value, wave, 0);
			for (unsigned lane = 0; lane < lanes; lane++)
				entries[lane] = entry;
		}
	}
}

/* With `op` a constant, the compiler makes a vector loop of this. */
static inline void fold_all(enum wl_operator op, uint32_t *restrict a, const uint32_t *restrict b,
			    unsigned count)
{
	for (unsigned i = 0; i < count; i++)
		/* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): expand() has filled them. */
		a[i] = wl_fold(op, a[i], b[i]);
}

static inline void fold_all_with(enum wl_operator op, uint32_t *a, uint32_t b, unsigned count)
{
	for (unsigned i = 0; i < count; i++)
		/* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): expand() has filled them. */
		a[i] = wl_fold(op, a[i], b);
}

static struct wl_value fold_entries(const struct wl_workgroup *group, enum wl_operator op,
				    const struct wl_value *a, const struct wl_value *b)
{
	unsigned shape = a->shape | b->shape;
	unsigned count = table_size(group, shape);
	uint32_t left[WL_MOST_WORK_ITEMS];
	uint32_t right[WL_MOST_WORK_ITEMS];
	expand(group, a, shape, left);
	if (op == WL_SHIFT_RIGHT && !b->table) {
		fold_all_with(WL_SHIFT_RIGHT, left, b->offset, count);
		return tabulate(group, shape, left);
	}
	expand(group, b, shape, right);
	if (op == WL_ADD)
		fold_all(WL_ADD, left, right, count);
	else if (op == WL_AND)
		fold_all(WL_AND, left, right, count);
	else if (op == WL_MUL)
		fold_all(WL_MUL, left, right, count);
	else if (op == WL_MUL_I24)
		fold_all(WL_MUL_I24, left, right, count);
	else
		fold_all(op, left, right, count);
	return tabulate(group, shape, left);
}

/* `op` of the known parts alone. */
static struct wl_value fold_tables(const struct wl_workgroup *group, enum wl_operator op,
				   const struct wl_value *a, const struct wl_value *b)
{
	if (!a->table && !b->table)
		return (struct wl_value){ .offset = wl_fold(op, a->offset, b->offset) };
	if (op == WL_ADD && !a->table)
		return fold_tables(group, op, b, a);
	if ((op == WL_ADD || op == WL_SUB) && !b->table)
		return (struct wl_value){ .table = a->table,
					  .shape = a->shape,
					  .offset = wl_fold(op, a->offset, b->offset) };
	return fold_entries(group, op, a, b);
}

static uint32_t lowest_bit(uint32_t bits)
{
	return bits & -bits;
}

/* Multiples of `stride` up to `extent`. If they wrap, only their alignment is left. */
static struct spread spread_over(uint32_t stride, uint64_t extent)
{
	if (!stride || !extent)
		return (struct spread){ 0, 0 };
	if (extent > UINT32_MAX) {
		stride = lowest_bit(stride);
		extent = UINT32_MAX;
	}
	return (struct spread){ stride, (uint32_t)extent / stride };
}

static uint64_t extent_of(const struct wl_value *value)
{
	return (uint64_t)value->stride * value->steps;
}

static const struct wl_value *keep_spread(const struct wl_workgroup *group, struct wl_value value,
					  struct spread spread)
{
	value.stride = spread.stride;
	value.steps = spread.steps;
	value.loose = NULL;
	/* Only the remainder tells these apart. */
	if (!value.table && spread.steps &&
	    (uint64_t)spread.stride * (spread.steps + UINT64_C(1)) == UINT64_C(1) << 32)
		value.offset %= spread.stride;
	return keep(group, value);
}

const struct wl_value *wl_remainder_value(const struct wl_workgroup *group, uint32_t number,
					  uint32_t modulus)
{
	return keep_spread(group, (struct wl_value){ .offset = number },
			   spread_over(modulus, UINT64_MAX));
}

static const struct wl_value *add(const struct wl_workgroup *group, enum wl_operator op,
				  const struct wl_value *a, const struct wl_value *b)
{
	if (!a || !b)
		return NULL;
	struct wl_value sum = fold_tables(group, op, a, b);
	if (op == WL_SUB)
		sum.offset -= (uint32_t)extent_of(b);
	return keep_spread(
		group, sum,
		spread_over(wl_common_divisor(a->stride, b->stride), extent_of(a) + extent_of(b)));
}

static const struct wl_value *scale(const struct wl_workgroup *group, const struct wl_value *value,
				    uint32_t factor)
{
	if (!value)
		return factor ? NULL : wl_constant_value(group, 0);
	struct wl_value product =
		fold_tables(group, WL_MUL, value, &(struct wl_value){ .offset = factor });
	uint32_t stride = value->stride * factor;
	return keep_spread(group, product, spread_over(stride, (uint64_t)stride * value->steps));
}

/* The least and the greatest number that `value` can be, in any work-item. */
static void find_bounds(const struct wl_workgroup *group, const struct wl_value *value,
			uint32_t *least, uint32_t *most)
{
	*least = 0;
	*most = UINT32_MAX;
	if (!value)
		return;
	uint32_t low = UINT32_MAX;
	uint32_t high = 0;
	for (unsigned i = 0; i < table_size(group, value->shape); i++) {
		uint32_t entry = value->offset + (value->table ? value->table[i] : 0);
		low = entry < low ? entry : low;
		high = entry > high ? entry : high;
	}
	if (high + extent_of(value) <= UINT32_MAX) {
		*least = low;
		*most = high + (uint32_t)extent_of(value);
	}
}

struct wl_known_bits wl_bits_at(const struct wl_workgroup *group, const struct wl_value *value,
				unsigned wave, unsigned lane)
{
	if (!value || value->symbol)
		return (struct wl_known_bits){ 0, UINT32_MAX };
	uint32_t low = wl_value_at(group, value, wave, lane);
	uint32_t loose = 0;
	if (value->loose) {
		loose = value->loose[wl_table_index(group, value->shape, wave, lane)];
	} else if (value->steps) {
		uint64_t differing = low ^ (low + extent_of(value));
		loose = (uint32_t)(UINT64_MAX >> __builtin_clzll(differing)) &
			-lowest_bit(value->stride);
	}
	return (struct wl_known_bits){ low & ~loose, low | loose };
}

/* WL_KEEP stands for either operand. The amount of a shift is exact. */
static struct wl_known_bits fold_bits(enum wl_operator op, struct wl_known_bits a,
				      struct wl_known_bits b)
{
	switch (op) {
	case WL_KEEP:
		return (struct wl_known_bits){ a.must & b.must, a.may | b.may };
	case WL_XOR:
		return (struct wl_known_bits){ (a.must & ~b.may) | (b.must & ~a.may),
					       (a.may | b.may) & ~(a.must & b.must) };
	case WL_AND_NOT:
	case WL_OR_NOT:
		return (struct wl_known_bits){ wl_fold(op, a.must, b.may),
					       wl_fold(op, a.may, b.must) };
	case WL_UNEQUAL: {
		struct wl_known_bits differing = fold_bits(WL_XOR, a, b);
		return (struct wl_known_bits){ differing.must != 0, differing.may != 0 };
	}
	case WL_EQUAL:
		return fold_bits(WL_XOR, fold_bits(WL_UNEQUAL, a, b),
				 (struct wl_known_bits){ 1, 1 });
	default:
		return (struct wl_known_bits){ wl_fold(op, a.must, b.must),
					       wl_fold(op, a.may, b.may) };
	}
}

static unsigned shape_of(const struct wl_value *value)
{
	return value ? value->shape : 0;
}

static const struct wl_value *combine_bits(const struct wl_workgroup *group, enum wl_operator op,
					   const struct wl_value *a, const struct wl_value *b)
{
	if (!a && !b && op != WL_EQUAL && op != WL_UNEQUAL)
		return NULL;
	unsigned shape = shape_of(a) | shape_of(b);
	unsigned count = table_size(group, shape);
	unsigned lanes = lanes_of(group, shape);
	uint32_t table[2 * WL_MOST_WORK_ITEMS];
	uint32_t *loose = table + count;
	uint32_t loose_in_any = 0;
	uint32_t loose_in_all = UINT32_MAX;
	for (unsigned wave = 0, i = 0; i < count; wave++)
		for (unsigned lane = 0; lane < lanes; lane++, i++) {
			struct wl_known_bits bits = fold_bits(op, wl_bits_at(group, a, wave, lane),
							      wl_bits_at(group, b, wave, lane));
			table[i] = bits.must;
			loose[i] = bits.must ^ bits.may;
			loose_in_any |= loose[i];
			loose_in_all &= loose[i];
		}
	if (!loose_in_any)
		return wl_table_value(group, shape, table);
	if (loose_in_all == UINT32_MAX)
		return NULL;
	struct spread spread = spread_over(lowest_bit(loose_in_any), loose_in_any);
	const uint32_t *stored = wl_store_table(group, shape, table, 2 * count);
	return keep(group, (struct wl_value){ .table = stored,
					      .loose = stored + count,
					      .shape = shape,
					      .stride = spread.stride,
					      .steps = spread.steps });
}

/* For the operators that need no more than the bounds of their operands. */
static const struct wl_value *combine_bounds(const struct wl_workgroup *group, enum wl_operator op,
					     const struct wl_value *a, const struct wl_value *b)
{
	uint32_t least[2];
	uint32_t most[2];
	find_bounds(group, a, &least[0], &most[0]);
	find_bounds(group, b, &least[1], &most[1]);
	uint32_t all_bits = most[0] | most[1];
	if (op == WL_MUL_U24 || op == WL_MUL_I24)
		return all_bits < 1 << 23 ? wl_combine(group, WL_MUL, a, b) : NULL;
	if (op == WL_MIN || (op == WL_MIN_SIGNED && all_bits < WL_SIGN_BIT))
		return wl_range_value(group, wl_fold(WL_MIN, most[0], most[1]));
	if (!wl_compares(op))
		return NULL;
	uint32_t at_best = wl_fold(op, least[0], most[1]);
	bool is_signed = op == WL_LESS_SIGNED || op == WL_AT_MOST_SIGNED;
	if (at_best != wl_fold(op, most[0], least[1]) || (is_signed && all_bits >= WL_SIGN_BIT))
		return wl_range_value(group, 1);
	return wl_constant_value(group, at_best);
}

static const struct wl_value *shift(const struct wl_workgroup *group, enum wl_operator op,
				    const struct wl_value *value, const struct wl_value *amount)
{
	if (op == WL_SHIFT_LEFT && wl_is_constant(amount))
		return scale(group, value, UINT32_C(1) << (amount->offset & 31));
	return wl_is_exact(amount) ? combine_bits(group, op, value, amount) : NULL;
}

static const struct wl_value *combine(const struct wl_workgroup *group, uint32_t op,
				      const struct wl_value *a, const struct wl_value *b)
{
	if (wl_is_exact(a) && wl_is_exact(b) && (op != WL_SHIFT_LEFT || b->table))
		return keep(group, fold_tables(group, op, a, b));
	switch (op) {
	case WL_ADD:
	case WL_SUB:
		return add(group, op, a, b);
	case WL_MUL:
		if (wl_is_constant(a))
			return scale(group, b, a->offset);
		return wl_is_constant(b) ? scale(group, a, b->offset) : NULL;
	case WL_SHIFT_LEFT:
	case WL_SHIFT_RIGHT:
	case WL_SHIFT_RIGHT_SIGNED:
		return shift(group, op, a, b);
	case WL_AND:
	case WL_OR:
	case WL_XOR:
	case WL_AND_NOT:
	case WL_OR_NOT:
	case WL_EQUAL:
	case WL_UNEQUAL:
		return combine_bits(group, op, a, b);
	default:
		return combine_bounds(group, op, a, b);
	}
}

static const struct wl_value *add_with_symbol(const struct wl_workgroup *group, enum wl_operator op,
					      const struct wl_value *a, const struct wl_value *b)
{
	if (!a || !b || (b->symbol && a->symbol != (op == WL_SUB ? b->symbol : 0)))
		return NULL;
	const struct wl_value *sum =
		wl_recall(group, combine, op, without_symbol(group, a), without_symbol(group, b));
	return sum && a->symbol != b->symbol ? with_symbol(group, sum, a->symbol ^ b->symbol) : sum;
}

const struct wl_value *wl_combine(const struct wl_workgroup *group, enum wl_operator op,
				  const struct wl_value *a, const struct wl_value *b)
{
	if (op == WL_KEEP)
		return a;
	if ((a && a->symbol) || (b && b->symbol)) {
		if (op == WL_ADD || op == WL_SUB)
			return add_with_symbol(group, op, a, b);
		a = a && a->symbol ? NULL : a;
		b = b && b->symbol ? NULL : b;
	}
	return wl_recall(group, combine, op, a, b);
}

/* Gives `a` if so. */
static const struct wl_value *have_same_tables(const struct wl_workgroup *group, uint32_t waves,
					       const struct wl_value *a, const struct wl_value *b)
{
	unsigned shape = a->shape | b->shape;
	for (unsigned wave = 0; wave < waves_of(group, shape); wave++) {
		if (shape & WL_BY_WAVE && !(waves >> wave & 1))
			continue;
		for (unsigned lane = 0; lane < lanes_of(group, shape); lane++)
			if (wl_value_at(group, a, wave, lane) !=
				    wl_value_at(group, b, wave, lane) ||
			    (a->loose && wl_bits_at(group, a, wave, lane).may !=
						 wl_bits_at(group, b, wave, lane).may))
				return NULL;
	}
	return a;
}

bool wl_same_contents(const struct wl_workgroup *group, const struct wl_value *a,
		      const struct wl_value *b, uint32_t waves)
{
	if (a->symbol != b->symbol)
		return false;
	bool by_bits = a->loose || b->loose;
	if (by_bits ? !a->loose || !b->loose : a->stride != b->stride || a->steps != b->steps)
		return false;
	if (a->table == b->table && !by_bits)
		return a->offset == b->offset;
	return wl_recall(group, have_same_tables, waves, without_symbol(group, a),
			 without_symbol(group, b));
}

static const struct wl_value *cover_both(const struct wl_workgroup *group, uint32_t unused,
					 const struct wl_value *a, const struct wl_value *b)
{
	(void)unused;
	struct wl_value gap = fold_tables(group, WL_SUB, b, a);
	if (gap.table || a->loose || b->loose)
		return combine_bits(group, WL_KEEP, a, b);

	/* One is the other moved up, like the two halves of a double buffer. */
	bool a_is_lower = gap.offset <= WL_SIGN_BIT;
	const struct wl_value *lower = a_is_lower ? a : b;
	uint32_t distance = a_is_lower ? gap.offset : -gap.offset;
	uint64_t extent = distance + extent_of(a_is_lower ? b : a);
	uint32_t stride = wl_common_divisor(wl_common_divisor(a->stride, b->stride), distance);
	return keep_spread(
		group, *lower,
		spread_over(stride, extent > extent_of(lower) ? extent : extent_of(lower)));
}

const struct wl_value *wl_either(const struct wl_workgroup *group, const struct wl_value *a,
				 const struct wl_value *b)
{
	if (wl_same_value(group, a, b, UINT32_MAX))
		return a;
	if (!a || !b || a->symbol != b->symbol)
		return NULL;
	const struct wl_value *both =
		wl_recall(group, cover_both, 0, without_symbol(group, a), without_symbol(group, b));
	if (!a->symbol || !both)
		return both;
	return both->loose ? NULL : with_symbol(group, both, a->symbol);
}

const struct wl_value *wl_choose(const struct wl_workgroup *group, const struct wl_value *condition,
				 const struct wl_value *a, const struct wl_value *b)
{
	if (wl_is_constant(condition))
		return condition->offset ? a : b;
	if (!wl_is_exact(condition) || !a || !b || a->symbol || b->symbol)
		return wl_either(group, a, b);
	const struct wl_value *zero = wl_constant_value(group, 0);
	const struct wl_value *mask =
		wl_combine(group, WL_SUB, zero, wl_combine(group, WL_UNEQUAL, condition, zero));
	return wl_combine(group, WL_OR, wl_combine(group, WL_AND, a, mask),
			  wl_combine(group, WL_AND_NOT, b, mask));
}
