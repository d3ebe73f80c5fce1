/* Turns the spacing rows that apply to a processor into bit masks. */
#include <assert.h>

#include "hazards/spacing/spacing.h"

static const struct wl_rule_table *const tables[] = {
	&wl_scalar_spacing_rows, &wl_vector_spacing_rows, &wl_matrix_spacing_rows,
	&wl_gfx908_spacing_rows, &wl_rdna_spacing_rows,	  &wl_wmma_spacing_rows,
};

static void add_row(struct wl_spacing_plan *plan, const struct wl_spacing_row *row,
		    struct wl_kinds *kinds)
{
	assert(plan->row_count < WL_LANE_WIDTH && row->distance <= WL_LONGEST_WINDOW);
	unsigned index = plan->row_count++;
	uint64_t bit = UINT64_C(1) << index;
	plan->rows[index] = row;
	kinds->patterns[wl_first_lane(row->clock)][index] = &row->first;
	kinds->patterns[wl_second_lane(row->clock)][index] = &row->second;

	for (unsigned distance = 0; distance < row->distance; distance++)
		plan->open_at[distance] |= bit;
	for (uint64_t slots = row->first.operands; slots;)
		plan->by_operand[0][wl_take_bit(&slots)] |= bit;
	for (uint64_t slots = row->second.operands; slots;)
		plan->by_operand[1][wl_take_bit(&slots)] |= bit;
	plan->without_operands |= row->first.operands ? 0 : bit;
	plan->by_first_source |= row->first.operands & WL_READS ? bit : 0;
	plan->selective[0] |= row->opens ? bit : 0;
	plan->selective[1] |= row->meets ? bit : 0;
	plan->following |= row->follow ? bit : 0;
	plan->crediting |= row->earns_matrix_credit ? bit : 0;
}

void wl_plan_spacing(struct wl_spacing_plan *plan, enum wl_clock clock,
		     const struct wl_processor *processor, const struct wl_check_options *options,
		     struct wl_kinds *kinds)
{
	for (size_t t = 0; t < WL_COUNT_OF(tables); t++) {
		const struct wl_spacing_row *rows = tables[t]->rows;
		for (size_t n = 0; n < tables[t]->count; n++) {
			const struct wl_spacing_row *row = &rows[n];
			/* `need` may hand a pair to a rule that is on, so it is asked anyway. */
			bool wanted = row->need ? wl_is(processor, row->rule.targets) &&
							  row->rule.severity >= options->severity
						: wl_rule_wanted(processor, options, &row->rule);
			if (wanted && row->distance && row->clock == clock)
				add_row(plan, row, kinds);
		}
	}
}
