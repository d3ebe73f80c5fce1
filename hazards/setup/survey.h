/* The one pass over every instruction. The rules of the group look only at what it lists. */
#ifndef WL_HAZARDS_SETUP_SURVEY_H
#define WL_HAZARDS_SETUP_SURVEY_H

#include "analyzer/flow/code.h"

/* A source of which some registers are written on no path to it, back edges apart. */
struct wl_entry_read {
	uint32_t inst;
	struct wl_operand operand;
	uint64_t unwritten; /* a bit for each of its registers */
};

struct wl_inst_indexes {
	uint32_t *items;
	size_t count, capacity;
};

/* Of the function's own code. All lists are in reverse postorder. */
struct wl_setup_survey {
	struct wl_registers named, written;
	struct wl_registers read_on_entry; /* the `unwritten` of all entry reads */
	WL_LIST(struct wl_entry_read) entry_reads;
	struct wl_inst_indexes scalar_loads;
	struct wl_inst_indexes scratch_accesses; /* with buffer instructions that may be such */
	struct wl_inst_indexes lane_moves;	 /* v_readlane and v_writelane */
	struct wl_inst_indexes scc_tests;	 /* branches and selects */
	struct wl_inst_indexes exec_moves;	 /* s_mov of a constant to EXEC */
	bool allocates_vgprs;			 /* by s_alloc_vgpr */
};

void wl_survey_setup(struct wl_arena *arena, const struct wl_code *code,
		     struct wl_setup_survey *survey);

/*
 * A function that calls nothing and leaves its return address alone can break only the rules of
 * wl_check_control(). For such a one this gives true, and fills in only what those need.
 */
bool wl_survey_leaf(struct wl_arena *arena, const struct wl_code *code,
		    struct wl_setup_survey *survey);

/* One more than the highest register of `set` in [first, end), counted from `first`; or 0. */
unsigned wl_extent(const struct wl_registers *set, unsigned first, unsigned end);

/* For qsort(), on structures that begin with an instruction's index. */
static inline int wl_by_inst(const void *left, const void *right)
{
	uint32_t a = *(const uint32_t *)left;
	uint32_t b = *(const uint32_t *)right;
	return (a > b) - (a < b);
}

#endif
