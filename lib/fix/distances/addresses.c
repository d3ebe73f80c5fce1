/*
 * An address starts at an s_getpc or a call. Each constant that is added to it is a distance from
 * where it pointed to where it points then. If every such step is kept right, so is the sum, and
 * it does not matter whether the places on the way mean anything.
 *
 * Only the low word is followed. Moves keep the order of the code, so no distance changes its
 * sign, and that is all that the high word adds.
 */
#include "lib/fix/distances/addresses.h"

#include <inttypes.h>

#include "analyzer/flow/walk.h"
#include "analyzer/isa/operands.h"
#include "analyzer/isa/operation.h"

enum {
	MOST_STEPS = 6,	     /* constants in a row; a loop that goes on adds an unknown amount */
	LOOK_BACK = 256,     /* instructions, for the constant that a register holds */
	WORK_PER_INST = 512, /* a value in every SGPR, several times over */
};

struct address {
	struct wl_position to;
	uint8_t steps;
	uint8_t lane; /* where it is spilled to a VGPR */
	bool is_indexed;
	bool is_link;	 /* a call made it */
	bool is_callers; /* the function's own return address, which may be anywhere */
};

/* `reg` holds the address from behind `inst`. */
struct holding {
	struct address address;
	uint32_t inst;
	uint32_t reg;
	uint32_t next; /* for the same instruction, or 0 */
};

struct follower {
	struct wl_reliance *reliance;
	struct wl_arena *scratch;
	const struct wl_code *code;
	struct wl_path_walk walk, side_walk;
	WL_LIST(struct holding) holdings; /* the first is unused */
	uint32_t *first_holding;	  /* by instruction */
	int64_t work_left;
};

static uint32_t index_of(const struct follower *follower, const struct wl_inst *inst)
{
	return (uint32_t)(inst - follower->code->insts);
}

void wl_keep_together(struct wl_reliance *reliance, const struct wl_function *function)
{
	struct wl_position start = wl_start_of_function(reliance->tables->object, function);
	*WL_APPEND(reliance->arena, &reliance->distances) = (struct wl_distance){
		.holder = start, .from = start, .to = wl_plus(start, (int64_t)function->size)
	};
}

static void lose_track(struct follower *follower, const struct wl_inst *inst)
{
	struct wl_reliance *reliance = follower->reliance;
	if (!reliance->obstacle)
		reliance->obstacle = wl_arena_printf(
			reliance->arena, "an address from the PC cannot be followed past %#" PRIx64,
			wl_address(follower->code, inst));
}

static void hold(struct follower *follower, const struct wl_inst *inst, unsigned reg,
		 struct address address)
{
	uint32_t *first = &follower->first_holding[index_of(follower, inst)];
	for (uint32_t at = *first; at; at = follower->holdings.items[at].next) {
		const struct holding *old = &follower->holdings.items[at];
		follower->work_left--;
		if (old->reg == reg && old->address.lane == address.lane &&
		    old->address.is_indexed == address.is_indexed &&
		    old->address.is_callers == address.is_callers &&
		    wl_compare_positions(&old->address.to, &address.to) == 0)
			return;
	}
	*WL_APPEND(follower->scratch, &follower->holdings) =
		(struct holding){ address, index_of(follower, inst), reg, *first };
	*first = (uint32_t)follower->holdings.count - 1;
}

static bool is_conditional_move(const struct wl_inst *inst)
{
	return inst->op == WL_OP_S_CMOV_B32 || inst->op == WL_OP_S_CMOV_B64 ||
	       inst->op == WL_OP_S_CMOVK_I32;
}

/* Of a v_readlane or v_writelane with a constant lane; else -1. */
static int lane_of(const struct wl_inst *inst)
{
	uint64_t lane = 0;
	bool selects = inst->op == WL_OP_V_READLANE_B32 || inst->op == WL_OP_V_WRITELANE_B32;
	return selects && wl_constant(inst, WL_SRC1, &lane) && lane < 64 ? (int)lane : -1;
}

static bool replaces(const struct wl_inst *inst, unsigned reg, int lane)
{
	return wl_writes(inst, reg, 1) && !is_conditional_move(inst) &&
	       (inst->op != WL_OP_V_WRITELANE_B32 || lane_of(inst) == lane);
}

/* Calls `visit` for what reads `reg` from behind `start` on, until something replaces it. */
static void for_each_reader(struct follower *follower, struct wl_path_walk *walk, uint32_t start,
			    unsigned reg, int lane,
			    void (*visit)(struct follower *, const struct wl_inst *, void *),
			    void *context)
{
	const struct wl_code *code = follower->code;
	wl_start_walk(walk, start == WL_NONE ? 0 : wl_block_index(code, start), start);
	for (struct wl_span span; follower->work_left > 0 && wl_next_span(walk, &span);) {
		uint32_t at = span.first;
		for (; at < span.end; at++) {
			const struct wl_inst *inst = &code->insts[at];
			if (!wl_may_touch(inst, reg, 1))
				continue;
			if (wl_reads(inst, reg, 1))
				visit(follower, inst, context);
			if (replaces(inst, reg, lane))
				break;
		}
		follower->work_left -= at - span.first + 1;
		if (at == span.end)
			wl_walk_on(walk, &span);
	}
}

/* The one instruction that can have written `reg` before `inst`, or null. */
static const struct wl_inst *writer_of(const struct wl_code *code, const struct wl_inst *inst,
				       unsigned reg)
{
	uint32_t at = (uint32_t)(inst - code->insts);
	const struct wl_block *block = wl_block_of(code, at);
	for (unsigned n = 0; n < LOOK_BACK; n++) {
		if (at == block->first) {
			if (block->predecessor_count != 1 || block->is_entry || block->is_called)
				return NULL;
			block = &code->blocks[block->predecessors[0]];
			at = block->end;
		}
		const struct wl_inst *earlier = &code->insts[--at];
		if (earlier->classes & WL_CALL)
			return NULL;
		if (wl_writes(earlier, reg, 1))
			return earlier;
	}
	return NULL;
}

/* What the constant in a register is used for, besides being added to an address. */
struct other_uses {
	const struct wl_inst *adder;
	unsigned reg;
	bool tests_sign, has_others;
};

static bool tests_sign(const struct wl_inst *inst)
{
	uint64_t other = 1;
	return (inst->op == WL_OP_S_CMP_GE_I32 || inst->op == WL_OP_S_CMP_LT_I32) &&
	       wl_constant(inst, WL_SRC1, &other) && other == 0;
}

static void note_other_use(struct follower *follower, const struct wl_inst *inst, void *context)
{
	struct other_uses *uses = context;
	const struct wl_operand *base = wl_operand(inst, WL_SRC0);
	const struct wl_operand *adders_base = wl_operand(uses->adder, WL_SRC0);
	/* Tensile branches on the sign, to an add or to an s_abs and a subtraction. */
	bool is_other_arm =
		uses->tests_sign && (inst->op == WL_OP_S_ABS_I32 ||
				     (inst->op == WL_OP_S_ADD_U32 && base && adders_base &&
				      base->reg == adders_base->reg && base->reg != uses->reg));
	bool feeds_adder = inst->op == WL_OP_S_ABS_I32 &&
			   writer_of(follower->code, uses->adder, inst->operands[0].reg) == inst;
	if (tests_sign(inst))
		uses->tests_sign = true;
	else if (inst != uses->adder && !is_other_arm && !feeds_adder)
		uses->has_others = true;
}

static struct other_uses uses_of(struct follower *follower, const struct wl_inst *writer,
				 const struct wl_inst *adder)
{
	struct other_uses uses = { .adder = adder, .reg = writer->operands[0].reg };
	for_each_reader(follower, &follower->side_walk, index_of(follower, writer), uses.reg, 0,
			note_other_use, &uses);
	return uses;
}

/* Fills in the holder and its value. */
static bool read_field(const struct follower *follower, const struct wl_inst *inst,
		       enum wl_distance_field field, struct wl_distance *distance)
{
	const struct wl_tables *tables = follower->reliance->tables;
	distance->holder = wl_position_of(follower->code, inst);
	distance->field = wl_relocation_within(tables, distance->holder, inst->size)
				  ? WL_IN_RELOCATION
				  : field;
	return wl_read_distance(tables, inst, distance->holder, distance->field, &distance->value);
}

static enum wl_distance_field constant_field(const struct wl_inst *inst)
{
	return wl_field(inst, WL_FIELD_SIMM16, -1) >= 0 ? WL_IN_IMMEDIATE : WL_IN_CONSTANTS;
}

static bool makes_constant(const struct wl_inst *inst)
{
	struct wl_operation operation;
	return inst->classes & WL_SALU && wl_operation_of(inst, false, &operation) &&
	       operation.shape == WL_COMPUTES && operation.second == WL_KEEP &&
	       operation.sources[0].reg == WL_IS_CONSTANT &&
	       (operation.first == WL_KEEP ||
		(operation.first == WL_ADD && operation.sources[1].reg == WL_IS_CONSTANT));
}

/* Finds the constant that `adder` reads in `reg`. */
static bool read_register(struct follower *follower, const struct wl_inst *adder, unsigned reg,
			  struct wl_distance *distance)
{
	const struct wl_code *code = follower->code;
	const struct wl_inst *writer = writer_of(code, adder, reg);
	const struct wl_operand *signed_source =
		writer && writer->op == WL_OP_S_ABS_I32 ? wl_operand(writer, WL_SRC0) : NULL;
	if (signed_source) {
		distance->is_fixed = uses_of(follower, writer, adder).has_others;
		reg = signed_source->reg;
		writer = writer_of(code, writer, reg);
	}
	if (!writer || !makes_constant(writer) || writer->operands[0].reg != reg ||
	    !read_field(follower, writer, constant_field(writer), distance))
		return false;
	struct other_uses uses = uses_of(follower, writer, adder);
	distance->is_fixed |= uses.has_others;
	/* Behind a test of the sign, s_abs runs only for a negative number. */
	distance->is_subtracted ^= signed_source && (distance->value < 0 || uses.tests_sign);
	return true;
}

/* Notes a distance whose holder is filled in, and returns where it leads from `address`. */
static struct address step(struct follower *follower, struct address address,
			   struct wl_distance distance)
{
	struct wl_reliance *reliance = follower->reliance;
	uint64_t bytes = (uint64_t)distance.value;
	distance.from = address.to;
	distance.from_end = address.steps == 0;
	distance.to = wl_plus(address.to, (int64_t)(distance.is_subtracted ? -bytes : bytes));
	if (distance.field == WL_IN_RELOCATION) {
		const struct wl_relocation_entry *relocation =
			wl_relocation_within(reliance->tables, distance.holder, 8);
		distance.to.section = wl_is_through_got(relocation->type)
					      ? WL_ELSEWHERE
					      : relocation->symbol->at.section;
		distance.to.address -= relocation->type == WL_R_REL16 ? 4 : 0;
	}
	/* Most steps go from one place in a table to the next, and data does not grow. */
	if (address.steps == 0 || wl_code_section_at(follower->code->object, distance.from) ||
	    wl_code_section_at(follower->code->object, distance.to))
		*WL_APPEND(reliance->arena, &reliance->distances) = distance;
	address.to = distance.to;
	address.steps++;
	return address;
}

static struct address with_index(struct address address)
{
	address.is_indexed = true;
	return address;
}

static struct address add_register(struct follower *follower, const struct wl_inst *inst,
				   struct address address, unsigned reg,
				   struct wl_distance distance)
{
	return reg < WL_SGPR_END && read_register(follower, inst, reg, &distance)
		       ? step(follower, address, distance)
		       : with_index(address);
}

static void refer(struct follower *follower, struct address address, enum wl_address_use use)
{
	struct wl_reliance *reliance = follower->reliance;
	*WL_APPEND(reliance->arena, &reliance->references) =
		(struct wl_reference){ address.to, use, address.is_indexed };
}

static void follow_sum(struct follower *follower, const struct wl_inst *inst,
		       const struct holding *holding, const struct wl_operation *sum)
{
	struct address address = holding->address;
	struct wl_source other = sum->sources[sum->sources[0].reg == holding->reg];
	struct wl_distance distance = { .is_subtracted = sum->first == WL_SUB };
	bool may_step = address.steps < MOST_STEPS;
	if (may_step && other.reg != WL_IS_CONSTANT)
		address = add_register(follower, inst, address, other.reg, distance);
	else if (may_step && read_field(follower, inst, constant_field(inst), &distance))
		address = step(follower, address, distance);
	else
		address = with_index(address);
	hold(follower, inst, sum->result->reg, address);
}

static bool is_prefetch(const struct wl_inst *inst)
{
	return inst->classes & WL_CACHE_CONTROL;
}

static void follow_access(struct follower *follower, const struct wl_inst *inst,
			  struct address address)
{
	struct wl_distance distance = { .is_hint = is_prefetch(inst) };
	if (read_field(follower, inst, WL_IN_OFFSET, &distance))
		address = step(follower, address, distance);
	if (is_prefetch(inst))
		return;
	const struct wl_operand *offset = wl_operand(inst, WL_OFFSET);
	if (offset)
		address = add_register(follower, inst, address, offset->reg,
				       (struct wl_distance){ 0 });
	refer(follower, wl_operand(inst, WL_ADDRESS) ? with_index(address) : address,
	      WL_READ_AS_DATA);
}

/* Follows the address into the result, if `inst` only copies it. */
static bool follow_copy(struct follower *follower, const struct wl_inst *inst,
			const struct holding *holding)
{
	struct wl_operation operation;
	bool copies = is_conditional_move(inst) ||
		      (inst->classes & WL_SALU && wl_operation_of(inst, false, &operation) &&
		       (operation.shape == WL_SELECTS ||
			(operation.shape == WL_COMPUTES && operation.first == WL_KEEP)));
	const struct wl_operand *result = wl_operand(inst, WL_DST);
	if (!copies || !result)
		return copies;
	WL_FOR_USES(use, inst)
		if ((use->role == WL_SRC0 || use->role == WL_SRC1) &&
		    wl_overlaps(use, holding->reg, 1))
			hold(follower, inst, result->reg + holding->reg - use->reg,
			     holding->address);
	return true;
}

/* The bare PC is followed into a lane of a VGPR and back, as compilers spill SGPRs. */
static bool follow_spill(struct follower *follower, const struct wl_inst *inst,
			 const struct holding *holding)
{
	struct address address = holding->address;
	const struct wl_operand *result = wl_operand(inst, WL_DST);
	int lane = lane_of(inst);
	if (lane < 0 || !result || address.steps || address.is_link || address.is_callers)
		return false;
	bool is_spilled = holding->reg >= WL_VGPR0;
	if (is_spilled && (inst->op != WL_OP_V_READLANE_B32 || lane != address.lane))
		return true;
	address.lane = is_spilled ? 0 : (uint8_t)lane;
	hold(follower, inst, result->reg, address);
	return true;
}

static bool adds_to(const struct wl_inst *inst, unsigned reg, struct wl_operation *sum)
{
	if (!(inst->classes & WL_SALU) || !wl_operation_of(inst, false, sum) || !sum->result ||
	    sum->shape != WL_COMPUTES || sum->second != WL_KEEP)
		return false;
	bool is_first = sum->sources[0].reg == reg;
	bool is_second = sum->sources[1].reg == reg;
	return sum->first == WL_ADD ? is_first != is_second
				    : sum->first == WL_SUB && is_first && !is_second;
}

/* Whether it may make another address of one, in a way that is not followed. */
static bool computes(const struct wl_inst *inst)
{
	struct wl_operation operation;
	bool only_moves = inst->classes & WL_VOPD || inst->op == WL_OP_V_WRITELANE_B32 ||
			  inst->classes & WL_COMPARE ||
			  (wl_operation_of(inst, false, &operation) &&
			   (operation.shape == WL_SELECTS || operation.first == WL_KEEP));
	return inst->classes & (WL_SALU | WL_VALU) && wl_operand(inst, WL_DST) && !only_moves;
}

static void follow_into(struct follower *follower, const struct wl_inst *inst, void *context)
{
	const struct holding *holding = context;
	struct address address = holding->address;
	const struct wl_operand *base = wl_operand(inst, WL_BASE);
	struct wl_operation sum;
	if (follow_copy(follower, inst, holding) || follow_spill(follower, inst, holding))
		return;
	bool adds = adds_to(inst, holding->reg, &sum);
	bool accesses = base && base->reg == holding->reg && base->count == 2;
	if (address.is_callers) {
		/* A callee may save it, but what it adds is a distance in every caller. */
		if (adds || (accesses && !is_prefetch(inst)))
			lose_track(follower, inst);
	} else if (adds) {
		follow_sum(follower, inst, holding, &sum);
	} else if (accesses) {
		follow_access(follower, inst, address);
	} else if (inst->classes & WL_JUMP) {
		refer(follower, address, WL_JUMPED_TO);
	} else if (address.steps == 0 && !address.is_link) {
		/* The distance has yet to be added, and may lead anywhere. */
		lose_track(follower, inst);
	} else if (computes(inst) && inst->classes & WL_SALU) {
		hold(follower, inst, wl_operand(inst, WL_DST)->reg, with_index(address));
	} else if (address.steps || address.is_indexed) {
		refer(follower, computes(inst) ? with_index(address) : address, WL_PASSED_ON);
	}
}

static struct address address_behind(const struct wl_code *code, const struct wl_inst *inst)
{
	return (struct address){ .to = wl_plus(wl_position_of(code, inst), inst->size),
				 .is_link = inst->classes & WL_CALL };
}

/* The distances that an instruction holds by itself. */
static void find_own_distance(struct follower *follower, const struct wl_inst *inst)
{
	bool prefetches = inst->op == WL_OP_S_PREFETCH_INST_PC_REL ||
			  inst->op == WL_OP_S_PREFETCH_DATA_PC_REL;
	bool branches = inst->classes & WL_BRANCH || inst->op == WL_OP_S_CBRANCH_I_FORK;
	if (!prefetches && !branches && inst->op != WL_OP_S_ADD_PC_I64)
		return;

	struct address address = address_behind(follower->code, inst);
	struct wl_distance distance = { .is_hint = prefetches };
	const struct wl_operand *source = branches ? NULL : wl_operand(inst, WL_SRC0);
	if (source)
		address = add_register(follower, inst, address, source->reg, distance);
	else if (read_field(follower, inst,
			    prefetches ? WL_IN_OFFSET
			    : branches ? WL_IN_BRANCH
				       : WL_IN_CONSTANTS,
			    &distance))
		address = step(follower, address, distance);
	else
		address = with_index(address);
	if (!prefetches && (address.is_indexed || !branches))
		refer(follower, address, WL_JUMPED_TO);
}

/* The high word of a distance that the linker fills in has an addend of its own. */
static void find_high_word(struct follower *follower, const struct wl_inst *inst,
			   const struct wl_inst *last_getpc)
{
	const struct wl_code *code = follower->code;
	const struct wl_relocation_entry *relocation = wl_relocation_within(
		follower->reliance->tables, wl_position_of(code, inst), inst->size);
	const struct wl_operand *source = wl_operand(inst, WL_SRC0);
	if (!relocation || !source ||
	    (relocation->type != WL_R_REL32_HI && relocation->type != WL_R_GOTPCREL32_HI))
		return;
	const struct wl_inst *writer = writer_of(code, inst, source->reg);
	struct wl_distance distance = { 0 };
	if (read_field(follower, inst, WL_IN_RELOCATION, &distance))
		step(follower,
		     address_behind(code, writer && writer->op == WL_OP_S_GETPC_B64 ? writer
										    : last_getpc),
		     distance);
}

static void follow_holdings(struct follower *follower)
{
	for (size_t i = 1; i < follower->holdings.count; i++) {
		struct holding holding = follower->holdings.items[i];
		for_each_reader(follower, &follower->walk, holding.inst, holding.reg,
				holding.address.lane, follow_into, &holding);
		if (follower->work_left <= 0) {
			lose_track(follower, &follower->code->insts[holding.inst]);
			return;
		}
	}
}

void wl_find_distances(struct wl_reliance *reliance, struct wl_arena *scratch,
		       const struct wl_code *code)
{
	struct follower follower = {
		.reliance = reliance,
		.scratch = scratch,
		.code = code,
		.walk = { .arena = scratch, .code = code, .is_forward = true },
		.side_walk = { .arena = scratch, .code = code, .is_forward = true },
		.first_holding = WL_ZEROED(scratch, uint32_t, code->inst_count),
		.work_left = WORK_PER_INST * ((int64_t)code->inst_count + LOOK_BACK),
	};
	(void)WL_APPEND(scratch, &follower.holdings);
	if (!code->is_kernel && code->block_count && code->blocks[0].is_entry) {
		struct holding link = { .address.is_callers = true, .reg = WL_RETURN_ADDRESS_SGPR };
		for_each_reader(&follower, &follower.walk, WL_NONE, link.reg, 0, follow_into,
				&link);
	}

	const struct wl_inst *last_getpc = NULL;
	for (const struct wl_inst *inst = code->insts; inst < code->insts + code->inst_count;
	     inst++) {
		if (!(inst->classes & (WL_SALU | WL_SMEM)))
			continue;
		find_own_distance(&follower, inst);
		if (last_getpc && inst->size > 4 && code->object->relocatable)
			find_high_word(&follower, inst, last_getpc);
		if (inst->op == WL_OP_S_GETPC_B64)
			last_getpc = inst;
		const struct wl_operand *result = wl_operand(inst, WL_DST);
		if (result && (inst == last_getpc || inst->classes & WL_CALL))
			hold(&follower, inst, result->reg, address_behind(code, inst));
	}
	follow_holdings(&follower);
}
