/* A function's reachable instructions and the graph of its blocks. */
#ifndef WL_FLOW_CODE_H
#define WL_FLOW_CODE_H

#include "analyzer/base/arena.h"
#include "analyzer/base/registers.h"
#include "analyzer/isa/inst.h"
#include "analyzer/load/object.h"

struct wl_templates;

#define WL_NONE UINT32_MAX

/* All that a call can run before it returns. Calls with the same targets share one. */
struct wl_callee {
	const uint32_t *entries, *returns; /* blocks */
	uint32_t entry_count, return_count;
	uint32_t index; /* below wl_code.callee_count */
	/* Of its instructions, and of those that it calls in turn. */
	uint64_t classes;
	uint32_t awaited; /* wl_counter bits */
	struct wl_registers written, named;
};

struct wl_block {
	uint32_t first, end; /* instructions */
	/*
	 * Of a conditional branch: the block that follows it, then its target. These edges step
	 * over calls, and a return has none.
	 */
	const uint32_t *successors, *predecessors;
	uint32_t successor_count, predecessor_count;
	/*
	 * The same, but from a call into its callee, and from a return to behind every call that it
	 * may end. A dataflow along them covers all that can run.
	 */
	const uint32_t *onward, *backward;
	uint32_t onward_count, backward_count;
	struct wl_callee *callee; /* of the call that ends it, if that is in the graph */
	uint32_t rank;		  /* its place in wl_code.order */
	bool is_entry;
	bool is_called; /* it is among the entries of a callee */
	bool returns;	/* it ends in a jump back to whoever called */
};

/* A call or jump to a function that has a symbol, and is checked by itself. */
struct wl_call_out {
	uint32_t inst;
	const struct wl_function *function;
};

/* Something that keeps a part of the function from being checked. */
struct wl_gap {
	uint32_t inst; /* or WL_NONE */
	const char *reason;
};

/* Where the operands of many instructions lie end to end. */
struct wl_operand_pool {
	struct wl_operand *operands;
	size_t count;
};

/*
 * Tells the paths that can run from those that cannot; analyzer/values makes one. What the branches
 * on a path have shown is a set of facts, known by its number.
 */
struct wl_paths {
	const uint32_t *facts_at; /* for each block: what holds on every path to it */
	uint32_t (*across)(struct wl_paths *paths, uint32_t facts, uint32_t from, uint32_t to);
	uint32_t (*common)(struct wl_paths *paths, uint32_t a, uint32_t b);
};

enum {
	WL_NO_FACTS,
	WL_CANNOT_RUN,
};

struct wl_code {
	const struct wl_object *object;
	const struct wl_function *function;
	const struct wl_processor *processor;
	struct wl_templates *templates; /* what it was decoded with, or null */
	bool is_kernel;			/* it starts with nothing in flight */
	bool wave32;
	bool wave_size_guessed; /* neither a descriptor nor a caller gives it */
	/* Control that leaves the function's bytes is not followed, and then sets `was_cut`. */
	bool is_excerpt, was_cut;
	uint64_t classes; /* of all its instructions together */

	struct wl_inst *insts; /* by address, with VGPR banks applied */
	uint32_t inst_count;
	uint32_t own_inst_count; /* any later ones are from wl_attach_callees() */
	struct wl_block *blocks; /* in the order of their instructions */
	uint32_t block_count;
	const uint32_t *order; /* all blocks, in reverse postorder */
	bool has_cycle;	       /* not counting calls */
	uint32_t main_rank;    /* lower ranks are reached only through calls */
	uint32_t callee_count;
	struct wl_paths *paths;	      /* null if every path is taken to be able to run */
	struct wl_contents *contents; /* see wl_contents_of(); may be null */

	WL_LIST(struct wl_operand_pool) pools;
	WL_LIST(struct wl_gap) gaps;
	WL_LIST(struct wl_call_out) calls_out;
	uint32_t blind_jump; /* a jump or call, but no return, that may go anywhere; or WL_NONE */
};

/* Follows control flow from the entries. Must run under wl_arena_run(). */
struct wl_code *wl_follow(struct wl_arena *arena, const struct wl_object *object,
			  const struct wl_function *function);

/* The same, and faster if the templates serve for many functions. */
struct wl_code *wl_follow_with(struct wl_arena *arena, struct wl_templates *templates,
			       const struct wl_object *object, const struct wl_function *function);

/* The same for some bytes of the section of `like`, from the first of them and no further. */
struct wl_code *wl_follow_excerpt(struct wl_arena *arena, const struct wl_code *like,
				  const char *name, uint64_t address, uint64_t size);

static inline uint64_t wl_address(const struct wl_code *code, const struct wl_inst *inst)
{
	const struct wl_section *section = code->function->section;
	return section->address + (uint64_t)(inst->bytes - section->code.data);
}

/* Whether the instruction after `inst` can run next, or once a call has returned. */
static inline bool wl_falls_through(const struct wl_inst *inst)
{
	return !(inst->classes & (WL_BRANCH | WL_JUMP | WL_END)) ||
	       inst->classes & (WL_CONDITIONAL | WL_CALL);
}

/* Other jumps out are tail calls. */
static inline bool wl_is_return(const struct wl_inst *inst)
{
	return inst->classes & WL_LEAVES && inst->op == WL_OP_S_SETPC_B64 && inst->uses &&
	       inst->operands[inst->defs].reg == WL_RETURN_ADDRESS_SGPR;
}

static inline void wl_add_gap(struct wl_arena *arena, struct wl_code *code, uint32_t inst,
			      const char *reason)
{
	*WL_APPEND(arena, &code->gaps) = (struct wl_gap){ inst, reason };
}

static inline uint32_t wl_facts_at(const struct wl_code *code, uint32_t block)
{
	return code->paths ? code->paths->facts_at[block] : WL_NO_FACTS;
}

/* What holds at the start of block `to`, if `facts` held in block `from`. */
static inline uint32_t wl_facts_across(const struct wl_code *code, uint32_t facts, uint32_t from,
				       uint32_t to)
{
	return code->paths ? code->paths->across(code->paths, facts, from, to) : WL_NO_FACTS;
}

/* What holds if either does. Taken again and again, it soon stops changing. */
static inline uint32_t wl_common_facts(const struct wl_code *code, uint32_t a, uint32_t b)
{
	return a == b ? a : code->paths->common(code->paths, a, b);
}

/*
 * Whether any operand starts at one of `count` registers, which lie between s0 and M0: padding may
 * have other numbers. Much faster than a pass over the code.
 */
bool wl_names_register(const struct wl_code *code, unsigned reg, unsigned count);

/* Whether `block` has the instructions of the one before it, for another way into them. */
static inline bool wl_repeats_block(const struct wl_code *code, const struct wl_block *block)
{
	return block != code->blocks && block[-1].first == block->first;
}

const struct wl_block *wl_block_of(const struct wl_code *code, uint32_t inst);

static inline uint32_t wl_block_index(const struct wl_code *code, uint32_t inst)
{
	return (uint32_t)(wl_block_of(code, inst) - code->blocks);
}

/* The first instruction at or after `address`; inst_count if there is none. */
uint32_t wl_inst_at(const struct wl_code *code, uint64_t address);

/* The rank after the loops that begin at rank `first` or overlap those; `first` if none does. */
uint32_t wl_end_of_loops(const struct wl_code *code, uint32_t first);

/*
 * The blocks that a forward dataflow has yet to visit, lowest rank first:
 *
 *	struct wl_worklist work = wl_worklist(arena, code);
 *	for (uint32_t block; (block = wl_next_block(&work)) != WL_NONE;)
 *		... if a successor's state grew: wl_revisit(&work, successor);
 *
 * It starts with every block.
 */
struct wl_worklist {
	const struct wl_code *code;
	uint64_t *pending;
	uint32_t cursor;
};
struct wl_worklist wl_worklist(struct wl_arena *arena, const struct wl_code *code);
uint32_t wl_next_block(struct wl_worklist *work);
void wl_revisit(struct wl_worklist *work, uint32_t block);

#endif
