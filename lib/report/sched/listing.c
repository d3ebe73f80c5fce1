/* sched --annotate: the instructions, each with its cycles and its stall. */
#include <inttypes.h>

#include "lib/report/diagnostic.h"
#include "lib/report/sched/study.h"
#include "sched/model/summary.h"

enum {
	NUMBER_WIDTH = 7,
	INSTRUCTION_WIDTH = 60,
};

/* Nothing but spaces for 0. */
static void put_column(struct wl_text *text, uint64_t value)
{
	int digits = 0;
	for (uint64_t rest = value; rest; rest /= 10)
		digits++;
	wl_put_spaces(text, digits < NUMBER_WIDTH ? NUMBER_WIDTH - digits : 1);
	if (value)
		wl_put_unsigned(text, value);
}

/* Only where it differs from the `last` one. */
static void put_source_line(struct wl_text *text, const struct wl_study *study, uint32_t inst,
			    struct wl_source_line *last, ptrdiff_t gap)
{
	struct wl_source_line source;
	if (!wl_study_author_line(study, inst, &source) ||
	    (last->file && source.line == last->line && strcmp(source.file, last->file) == 0))
		return;
	*last = source;
	const char *slash = strrchr(source.file, '/');
	wl_put_spaces(text, gap);
	wl_style(text, WL_DIM);
	wl_put(text, " ; ");
	wl_put_location(text, &(struct wl_location){ .file = slash ? slash + 1 : source.file,
						     .line = source.line });
	wl_style(text, WL_PLAIN);
}

static void put_step(struct wl_text *text, const struct wl_study *study, uint32_t inst,
		     struct wl_source_line *last_line)
{
	const struct wl_step *step = &study->schedule->steps[inst];
	char printed[WL_INST_TEXT_SIZE];
	wl_put_hexadecimal(text, wl_study_address(study, inst), 9);
	put_column(text, wl_step_cycles(step));
	wl_style(text, WL_YELLOW);
	put_column(text, step->stall);
	wl_style(text, WL_PLAIN);
	if (study->schedule->waves > 1)
		put_column(text, step->contention);
	if (study->measured) {
		const struct wl_trace_row *row = study->measured->rows[inst];
		wl_put_spaces(text, 2);
		put_column(text, row ? (row->cycles + row->hits / 2) / row->hits : 0);
		put_column(text, row ? row->hits : 0);
	}
	wl_put(text, "  ");
	wl_put(text, wl_study_text(study, inst, printed));
	ptrdiff_t gap = INSTRUCTION_WIDTH - (ptrdiff_t)strlen(printed);
	if (step->stall && step->cause != WL_NONE) {
		wl_put_spaces(text, gap);
		gap = 0;
		wl_style(text, WL_YELLOW);
		wl_printf(text, " ; %s, waits for 0x%" PRIx64, wl_stall_name(step->reason),
			  wl_study_address(study, step->cause));
		wl_style(text, WL_PLAIN);
	}
	put_source_line(text, study, inst, last_line, gap);
	wl_put_char(text, '\n');
}

static void put_loop_heading(struct wl_text *text, const struct wl_study *study, uint32_t inst)
{
	uint32_t loop = study->schedule->steps[inst].loop;
	if (loop == WL_NONE || study->schedule->scopes[loop].first != inst)
		return;
	const struct wl_scope *scope = &study->schedule->scopes[loop];
	wl_style(text, WL_CYAN);
	wl_printf(text, "  ; loop to 0x%" PRIx64 ", depth %u: %" PRIu64 " cycles",
		  wl_end_address(study->code, scope->end), wl_loop_depth(study->schedule, loop),
		  scope->summary.cycles);
	if (scope->entry_stall)
		wl_printf(text, "; the first iteration stalls for %u more (%s)", scope->entry_stall,
			  wl_stall_name(scope->entry_reason));
	wl_style(text, WL_PLAIN);
	wl_put_char(text, '\n');
}

/* Writes the barriers up to the one before `inst`. Returns the next. */
static size_t put_barriers(struct wl_text *text, const struct wl_study *study, size_t next,
			   uint32_t inst)
{
	const struct wl_barrier *barriers = study->barriers.barriers.items;
	for (; next < study->barriers.barriers.count && barriers[next].inst <= inst; next++) {
		wl_put_styled(text, WL_BLUE, "  ; ");
		wl_style(text, WL_BLUE);
		wl_put_barrier(text, &barriers[next]);
		wl_style(text, WL_PLAIN);
		wl_put_char(text, '\n');
	}
	return next;
}

void wl_put_listing(struct wl_text *text, const struct wl_study *study)
{
	wl_style(text, WL_BOLD);
	wl_printf(text, "\n  address cycles  stall%s%s\n",
		  study->schedule->waves > 1 ? " others" : "",
		  study->measured ? " measured   hits" : "");
	wl_style(text, WL_PLAIN);
	struct wl_source_line last_line = { 0 };
	size_t barrier = 0;
	for (size_t i = 0; i < study->barriers.regions.count; i++) {
		struct wl_region region = study->barriers.regions.items[i];
		put_loop_heading(text, study, region.first);
		barrier = put_barriers(text, study, barrier, region.first);
		wl_style(text, WL_DIM);
		wl_put(text, "  ; region: ");
		wl_put_region_figures(text, study, region);
		wl_style(text, WL_PLAIN);
		wl_put_char(text, '\n');
		for (uint32_t inst = region.first; inst < region.end; inst++) {
			barrier = put_barriers(text, study, barrier, inst);
			put_step(text, study, inst, &last_line);
		}
	}
	put_barriers(text, study, barrier, study->code->inst_count);
}
