/* The formats of `sched`. Each writes one function at a time, on any thread. */
#ifndef WL_LIB_REPORT_SCHED_STUDY_H
#define WL_LIB_REPORT_SCHED_STUDY_H

#include "analyzer/isa/print.h"
#include "lib/report/json_writer.h"
#include "lib/report/sched/lines.h"
#include "sched/advice/advice.h"
#include "sched/barriers/barriers.h"

/* All that is known of a function, and how much of it is wanted. */
struct wl_study {
	const struct wl_code *code;
	const struct wl_schedule *schedule;
	struct wl_barriers barriers;
	struct wl_advice_list advice;
	const struct wl_measured *measured; /* null without a trace of this function */
	struct wl_timed_lines lines;	    /* none unless they were asked for */
	bool with_lines;		    /* of the source */
	bool annotate;			    /* with the listing */
	bool all;			    /* in text: every region and all advice */
};

void wl_put_study(struct wl_text *text, const struct wl_study *study);
void wl_put_listing(struct wl_text *text, const struct wl_study *study);
/* "sched_barrier, line 41: nothing may cross", and the like. */
void wl_put_barrier(struct wl_text *text, const struct wl_barrier *barrier);
/* "96 cycles, bound by mai" */
void wl_put_region_figures(struct wl_text *text, const struct wl_study *study,
			   struct wl_region region);

/* The fields of an object in the array "functions". */
void wl_json_study(struct wl_json *json, const struct wl_study *study);

static inline uint64_t wl_study_address(const struct wl_study *study, uint32_t inst)
{
	return wl_address(study->code, &study->code->insts[inst]);
}

static inline const char *wl_study_text(const struct wl_study *study, uint32_t inst,
					char text[WL_INST_TEXT_SIZE])
{
	wl_print_inst(study->code->processor, &study->code->insts[inst], text);
	return text;
}

/* Where its author wrote it. False if that is not known. */
static inline bool wl_study_author_line(const struct wl_study *study, uint32_t inst,
					struct wl_source_line *line)
{
	return study->with_lines && wl_author_line(study->code, inst, line);
}

/* The same, but a guard in assembly is changed on its own line. */
static inline bool wl_advice_line(const struct wl_study *study, const struct wl_advice *advice,
				  struct wl_source_line *line)
{
	const struct wl_code *code = study->code;
	if (!advice->replacement || !code->object->assembly)
		return wl_study_author_line(study, advice->inst, line);
	return wl_source_lines(code->object, code->function->section,
			       wl_study_address(study, advice->inst), line, 1);
}

#endif
