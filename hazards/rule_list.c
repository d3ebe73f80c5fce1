#include "hazards/rule_list.h"

#include "hazards/lds/lds.h"
#include "hazards/plan.h"
#include "hazards/rules/barrier_counts.h"
#include "hazards/rules/ordering.h"
#include "hazards/rules/races.h"
#include "hazards/rules/setup.h"
#include "hazards/waits/reservations.h"

static const struct wl_rule_table *const tables[] = {
	&wl_wait_table,		 &wl_lds_table,		  &wl_hwreg_spacing_rows,
	&wl_scalar_spacing_rows, &wl_m0_spacing_rows,	  &wl_vector_spacing_rows,
	&wl_matrix_spacing_rows, &wl_gfx908_spacing_rows, &wl_rdna_spacing_rows,
	&wl_valu_slot_rows,	 &wl_wmma_spacing_rows,	  &wl_gfx10_event_rows,
	&wl_sgpr_event_rows,	 &wl_memory_event_rows,	  &wl_clause_errata,
	&wl_neighbour_errata,	 &wl_operand_errata,	  &wl_processor_errata,
	&wl_ordering_table,	 &wl_setup_table,	  &wl_race_table,
	&wl_barrier_count_table,
};

size_t wl_rule_count(void)
{
	size_t count = 0;
	for (size_t t = 0; t < WL_COUNT_OF(tables); t++)
		count += tables[t]->count;
	return count;
}

const struct wl_rule *wl_rule_at(size_t index)
{
	for (size_t t = 0; t < WL_COUNT_OF(tables); index -= tables[t++]->count)
		if (index < tables[t]->count)
			return (const void *)((const char *)tables[t]->rows +
					      index * tables[t]->row_size);
	return NULL;
}
