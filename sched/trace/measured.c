#include "sched/trace/measured.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "analyzer/isa/print.h"

enum {
	/* Versions of LLVM spell a few instructions differently, so one in this many may differ. */
	MATCHES_FOR_A_MISMATCH = 20,
	EARLY_MISMATCHES = 3,
};

static size_t length_without_encoding(const char *text)
{
	size_t length = strcspn(text, " ");
	bool has_encoding = length > 4 && (strncmp(text + length - 4, "_e32", 4) == 0 ||
					   strncmp(text + length - 4, "_e64", 4) == 0);
	return has_encoding ? length - 4 : length;
}

static bool has_mnemonic(const struct wl_code *code, uint32_t inst, const char *mnemonic)
{
	char text[WL_INST_TEXT_SIZE];
	wl_print_inst(code->processor, &code->insts[inst], text);
	size_t length = length_without_encoding(text);
	return length == length_without_encoding(mnemonic) && strncmp(text, mnemonic, length) == 0;
}

/* `shift` turns the trace's addresses into the code's. Fills in `rows`, if that is not null. */
static bool matches(const struct wl_code *code, struct wl_trace_part part, uint64_t shift,
		    const struct wl_trace_row **rows)
{
	size_t alike = 0;
	size_t unlike = 0;
	for (const struct wl_trace_row *row = part.rows; row != part.rows + part.count; row++) {
		uint64_t address = row->address + shift;
		uint32_t inst = wl_inst_at(code, address);
		bool is_there =
			inst < code->inst_count && wl_address(code, &code->insts[inst]) == address;
		if (!row->hits)
			continue;
		if (address - code->function->address >= code->function->size) {
			/* A part without a name can go on into a function that this one calls. */
			unlike += !(code->classes & WL_CALL);
		} else if (is_there && has_mnemonic(code, inst, row->mnemonic)) {
			alike++;
			if (rows)
				rows[inst] = row;
		} else {
			unlike++;
		}
		if (unlike > EARLY_MISMATCHES + alike / MATCHES_FOR_A_MISMATCH)
			return false;
	}
	return alike && unlike <= alike / MATCHES_FOR_A_MISMATCH;
}

/* Assembly, and code that has been linked again, have the function at another address. */
static const struct wl_trace_row **
find_rows(struct wl_arena *arena, const struct wl_thread_trace *trace, const struct wl_code *code)
{
	for (unsigned moved = 0; moved < 2; moved++)
		for (size_t i = 0; i < trace->parts.count; i++) {
			struct wl_trace_part part = trace->parts.items[i];
			uint64_t shift = moved ? code->function->address - part.rows->address : 0;
			if (!matches(code, part, shift, NULL))
				continue;
			const struct wl_trace_row **rows =
				WL_ZEROED(arena, const struct wl_trace_row *, code->inst_count);
			matches(code, part, shift, rows);
			return rows;
		}
	return NULL;
}

/* As in the estimate, a loop counts once in what lies around it, if it was entered at all. */
static void add_up_scopes(const struct wl_schedule *schedule, struct wl_measured *measured,
			  struct wl_arena *arena)
{
	uint32_t count = schedule->loops.count;
	double *cycles = measured->scope_cycles;
	uint64_t passes = 0;
	for (uint32_t inst = 0; inst < schedule->code->inst_count; inst++) {
		uint32_t scope = MIN(schedule->steps[inst].loop, count);
		const struct wl_trace_row *row = measured->rows[inst];
		cycles[scope] += row ? (double)row->cycles : 0;
		passes = row && scope == count ? MAX(passes, row->hits) : passes;
	}
	cycles[count] = passes ? cycles[count] / (double)passes : 0;

	uint32_t *unfinished = WL_ZEROED(arena, uint32_t, count + 1); /* inner loops */
	for (uint32_t loop = 0; loop < count; loop++) {
		const struct wl_trace_row *header = measured->rows[schedule->scopes[loop].first];
		cycles[loop] = header ? cycles[loop] / (double)header->hits : 0;
		unfinished[MIN(schedule->loops.loops[loop].parent, count)]++;
	}
	for (uint32_t first = 0; first < count; first++)
		for (uint32_t loop = first; loop < count && !unfinished[loop];) {
			uint32_t parent = MIN(schedule->loops.loops[loop].parent, count);
			cycles[parent] += cycles[loop];
			unfinished[loop] = WL_NONE;
			unfinished[parent]--;
			loop = parent;
		}
}

static double difference_at(const struct wl_schedule *schedule, const struct wl_measured *measured,
			    uint32_t inst)
{
	const struct wl_trace_row *row = measured->rows[inst];
	return fabs((double)row->cycles -
		    (double)row->hits * (double)wl_step_cycles(&schedule->steps[inst]));
}

static void find_differences(const struct wl_schedule *schedule, struct wl_measured *measured)
{
	uint32_t *largest = measured->differences;
	for (uint32_t inst = 0; inst < schedule->code->inst_count; inst++) {
		const struct wl_trace_row *row = measured->rows[inst];
		double difference = row ? difference_at(schedule, measured, inst) : 0;
		if (!row || difference < (double)row->hits)
			continue;
		unsigned place = measured->difference_count;
		for (; place && difference_at(schedule, measured, largest[place - 1]) < difference;
		     place--)
			if (place < WL_LARGEST_DIFFERENCES)
				largest[place] = largest[place - 1];
		if (place < WL_LARGEST_DIFFERENCES) {
			largest[place] = inst;
			measured->difference_count =
				MIN(measured->difference_count + 1, WL_LARGEST_DIFFERENCES);
		}
	}
}

const struct wl_measured *wl_lay_trace_over(struct wl_arena *arena,
					    const struct wl_thread_trace *trace,
					    const struct wl_schedule *schedule)
{
	const struct wl_trace_row **rows = find_rows(arena, trace, schedule->code);
	if (!rows)
		return NULL;
	struct wl_measured *measured = WL_ZEROED(arena, struct wl_measured, 1);
	measured->rows = rows;
	measured->scope_cycles = WL_ZEROED(arena, double, schedule->loops.count + 1);
	add_up_scopes(schedule, measured, arena);
	find_differences(schedule, measured);
	return measured;
}
