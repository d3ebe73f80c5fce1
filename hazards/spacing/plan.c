/* Turns the spacing rows that apply to a processor into bit masks. */
#include "hazards/spacing/spacing.h"

static const struct wl_rule_table *const wait_state_tables[] = {
	&wl_hwreg_spacing_rows,	 &wl_scalar_spacing_rows, &wl_m0_spacing_rows,
	&wl_vector_spacing_rows, &wl_matrix_spacing_rows, &wl_gfx908_spacing_rows,
	&wl_rdna_spacing_rows,
};
static const struct wl_rule_table *const valu_slot_tables[] = { &wl_valu_slot_rows,
								&wl_wmma_spacing_rows };
WL_ASSERT_LANE_HOLDS(wait_state_tables);
WL_ASSERT_LANE_HOLDS(valu_slot_tables);

static void add_to_side(struct wl_spacing_side *side, wl_rows bit, const struct wl_pattern *pattern,
			bool is_tested)
{
	for (unsigned slot = 0; slot < WL_COUNT_OF(side->by_operand); slot++)
		side->by_operand[slot] |= pattern->operands >> slot & 1 ? bit : 0;
	side->tested |= is_tested ? bit : 0;
}

static void add_row(struct wl_spacing_plan *plan, enum wl_clock clock,
		    const struct wl_spacing_row *row, struct wl_kinds *kinds)
{
	unsigned index = plan->row_count++;
	wl_rows bit = wl_row_bit(index);
	plan->rows[index] = row;
	kinds->lanes[wl_first_lane(clock)][index] =
		(struct wl_lane_row){ &row->first, row->distance, row->window };
	kinds->lanes[wl_second_lane(clock)][index].pattern = &row->second;

	for (unsigned distance = 0; distance < row->distance; distance++)
		plan->open_at[distance] |= bit;
	add_to_side(&plan->first, bit, &row->first, row->is_first);
	add_to_side(&plan->second, bit, &row->second, row->is_second);
	plan->without_operands |= row->first.operands ? 0 : bit;
	plan->with_rare_second |= row->has_rare_second ? bit : 0;
	plan->after_read |= row->first.operands & WL_READS ? bit : 0;
	plan->following |= row->follow ? bit : 0;
	plan->sparing_accumulation |= row->spares_accumulation ? bit : 0;
}

void wl_plan_spacing(struct wl_spacing_plan *plan, enum wl_clock clock,
		     const struct wl_processor *processor, const struct wl_check_options *options,
		     struct wl_kinds *kinds)
{
	bool counts_states = clock == WL_WAIT_STATES;
	const struct wl_rule_table *const *tables =
		counts_states ? wait_state_tables : valu_slot_tables;
	size_t count =
		counts_states ? WL_COUNT_OF(wait_state_tables) : WL_COUNT_OF(valu_slot_tables);
	for (size_t t = 0; t < count; t++) {
		const struct wl_spacing_row *rows = tables[t]->rows;
		for (size_t n = 0; n < tables[t]->count; n++)
			if (wl_rule_wanted(processor, options, &rows[n].rule))
				add_row(plan, clock, &rows[n], kinds);
	}
}
