#include "hazards/errata/errata.h"

static const struct wl_rule_table *const tables[] = { &wl_operand_errata, &wl_clause_errata,
						      &wl_neighbour_errata, &wl_processor_errata };
WL_ASSERT_LANE_HOLDS(tables);

void wl_plan_errata(struct wl_errata_plan *plan, const struct wl_processor *processor,
		    const struct wl_check_options *options, struct wl_kinds *kinds)
{
	for (size_t t = 0; t < WL_COUNT_OF(tables); t++) {
		const struct wl_erratum_row *rows = tables[t]->rows;
		for (size_t n = 0; n < tables[t]->count; n++) {
			if (!wl_rule_wanted(processor, options, &rows[n].rule))
				continue;
			kinds->lanes[WL_ERRATUM][plan->row_count].pattern = &rows[n].pattern;
			plan->rows[plan->row_count++] = &rows[n];
		}
	}
}

struct wl_hazard *wl_flag(const struct wl_site *site, const struct wl_inst *inst)
{
	const struct wl_inst *insts = site->code->insts;
	struct wl_hazard *hazard =
		wl_add_hazard(site->analysis, &site->row->rule, (uint32_t)(inst - insts),
			      inst == site->inst ? WL_NONE : (uint32_t)(site->inst - insts));
	wl_add_row_guard(hazard, &site->row->guard);
	hazard->message = site->row->message;
	hazard->help = site->row->help;
	return hazard;
}

const struct wl_inst *wl_next_inst(const struct wl_code *code, const struct wl_inst *inst)
{
	bool jumps =
		inst->classes & (WL_BRANCH | WL_JUMP | WL_END) && !(inst->classes & WL_CONDITIONAL);
	if (jumps || inst + 1 == code->insts + code->inst_count ||
	    inst->bytes + inst->size != inst[1].bytes)
		return NULL;
	return inst + 1;
}

const struct wl_inst *wl_earlier_inst(const struct wl_site *site, unsigned back)
{
	return site->inst - site->code->insts >= site->block->first + back ? site->inst - back
									   : NULL;
}

void wl_run_errata_rows(struct wl_analysis *analysis, const struct wl_errata_plan *plan)
{
	const struct wl_code *code = analysis->code;
	wl_rows rows = analysis->classified.present[WL_ERRATUM];
	for (wl_rows left = rows; left;) {
		unsigned row = wl_take_row(&left);
		if (plan->rows[row]->can_occur && !plan->rows[row]->can_occur(analysis))
			rows &= ~wl_row_bit(row);
	}
	const struct wl_kind *const *kinds = analysis->classified.kinds;
	struct wl_path_walk walk = { .arena = analysis->arena, .code = code, .is_forward = true };
	const struct wl_block *block = code->blocks;
	for (uint32_t i = 0, end = code->inst_count;
	     rows && (i = wl_next_matching(kinds, i, end, WL_ERRATUM, rows)) != end; i++) {
		while (block->end <= i)
			block++;
		for (wl_rows left = kinds[i]->rows[WL_ERRATUM] & rows; left;) {
			struct wl_site site = {
				analysis,	 code, plan->rows[wl_take_row(&left)], block,
				&code->insts[i], &walk
			};
			if (site.row->check)
				site.row->check(&site);
			else
				wl_flag(&site, site.inst);
		}
	}
}
