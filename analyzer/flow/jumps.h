/* The targets that a jump has in its own bits, or computes just before it. */
#ifndef WL_FLOW_JUMPS_H
#define WL_FLOW_JUMPS_H

#include "analyzer/flow/code.h"
#include "analyzer/isa/operation.h"

/* The target of a branch, an s_call, or an s_add_pc with a constant. False for anything else. */
bool wl_direct_target(const struct wl_code *code, const struct wl_inst *inst, uint64_t *target);

/* The SGPRs that hold the target of an s_setpc or s_swappc. Null for anything else. */
static inline const struct wl_operand *wl_jump_register(const struct wl_inst *inst)
{
	if (inst->op != WL_OP_S_SETPC_B64 && inst->op != WL_OP_S_SWAPPC_B64)
		return NULL;
	const struct wl_operand *through = wl_operand(inst, WL_SRC0);
	return through && through->reg < WL_SGPR_END ? through : NULL;
}

/* The first of the SGPRs in which a call leaves its return address; WL_SGPR_END for `null`. */
static inline unsigned wl_link_register(const struct wl_inst *call)
{
	const struct wl_operand *link = wl_operand(call, WL_DST);
	return link ? link->reg : WL_SGPR_END;
}

/* A run of instructions from an s_getpc to a jump through what they have computed. */
struct wl_long_jump {
	const uint8_t *origin, *jump;
	uint64_t target;
	const uint8_t *branch; /* a conditional one on the way, whose way is known; or null */
	bool is_taken;
};

/* False if no such run starts at `origin`. */
bool wl_find_long_jump(const struct wl_code *code, const struct wl_inst *origin,
		       struct wl_long_jump *found);

/* As wl_operation_of(), but false too where the linker has yet to fill in a literal. */
bool wl_linked_operation_of(const struct wl_code *code, const struct wl_inst *inst,
			    struct wl_operation *operation);

/* Only low words are followed: no section is 2 GiB long, so the nearest address is meant. */
static inline uint64_t wl_address_near(uint64_t near, uint32_t low_word)
{
	return near + (uint64_t)(int32_t)(low_word - (uint32_t)near);
}

#endif
