/* A function's reachable instructions and the graph of its blocks. */
#ifndef WL_FLOW_CODE_H
#define WL_FLOW_CODE_H

#include "analyzer/base/arena.h"
#include "analyzer/isa/inst.h"
#include "analyzer/load/object.h"

#define WL_NONE UINT32_MAX

struct wl_block {
	uint32_t first, end; /* instructions */
	/* Of a conditional branch: the block that follows it, then its target. */
	const uint32_t *successors;
	const uint32_t *predecessors;
	uint32_t successor_count, predecessor_count;
	/*
	 * Those edges step over calls. These lead from a call into its callee, and from a return to
	 * behind every call that it may end. A dataflow along them covers all that can run.
	 */
	const uint32_t *onward;
	uint32_t onward_count;
	uint32_t rank; /* its place in wl_code.order */
	bool is_entry;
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

struct wl_code {
	const struct wl_object *object;
	const struct wl_function *function;
	const struct wl_processor *processor;
	bool is_kernel; /* it starts with nothing in flight */
	bool wave32;
	bool wave_size_guessed; /* neither a descriptor nor a caller gives it */
	uint64_t classes;	/* of all its instructions together */

	struct wl_inst *insts; /* by address, with VGPR banks applied */
	uint32_t inst_count;
	/* By address. In a graph that keeps paths apart, several blocks share instructions. */
	struct wl_block *blocks;
	uint32_t block_count;
	const uint32_t *order; /* all blocks, in reverse postorder */
	bool has_cycle;
	const struct wl_code *unpruned; /* of a graph that keeps paths apart, else null */

	WL_LIST(struct wl_operand_pool) pools;
	WL_LIST(struct wl_gap) gaps;
};

/* Follows control flow from the entries. Must run under wl_arena_run(). */
struct wl_code *wl_follow(struct wl_arena *arena, const struct wl_object *object,
			  const struct wl_function *function);

static inline uint64_t wl_address(const struct wl_code *code, const struct wl_inst *inst)
{
	const struct wl_section *section = code->function->section;
	return section->address + (uint64_t)(inst->bytes - section->code.data);
}

/* The calling convention keeps the return address in s[30:31]. Other jumps out are tail calls. */
static inline bool wl_is_return(const struct wl_inst *inst)
{
	return inst->classes & WL_LEAVES && inst->op == WL_OP_S_SETPC_B64 && inst->uses &&
	       inst->operands[inst->defs].reg == WL_SGPR0 + 30;
}

/* Whether any operand starts at one of `count` registers. Much faster than a pass over the code. */
bool wl_names_register(const struct wl_code *code, unsigned reg, unsigned count);

/* The block of an instruction, in a graph whose blocks share none. */
const struct wl_block *wl_block_of(const struct wl_code *code, uint32_t inst);

/* The first instruction at or after `address`; inst_count if there is none. */
uint32_t wl_inst_at(const struct wl_code *code, uint64_t address);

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
