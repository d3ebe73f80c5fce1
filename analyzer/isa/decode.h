/* Bytes to instructions, and the fields of an instruction that are not registers. */
#ifndef WL_ISA_DECODE_H
#define WL_ISA_DECODE_H

#include <stddef.h>

#include "analyzer/base/bytes.h"
#include "analyzer/isa/inst.h"
#include "analyzer/isa/target.h"

/*
 * Decodes the instruction at `bytes` into `inst`, and its operands into `operands`, which has
 * room for WL_MAX_OPERANDS. False if the instruction is longer than `available`.
 */
bool wl_decode(const struct wl_processor *processor, bool wave32, const uint8_t *bytes,
	       size_t available, struct wl_inst *inst, struct wl_operand *operands);

/*
 * The same for up to `room` instructions in a row, and faster. Stops after one that has a class in
 * `last`, or before one that is cut short, and returns how many there were. `operands` has room
 * for WL_MAX_OPERANDS each, and is filled up to wl_end_of_padding() of the last.
 */
size_t wl_decode_run(const struct wl_processor *processor, bool wave32, struct wl_bytes code,
		     uint64_t last, struct wl_inst *insts, size_t room,
		     struct wl_operand *operands);

/* Moves the VGPR operands to the banks that `msb`, the low byte of s_set_vgpr_msb, selects. */
void wl_apply_vgpr_msb(struct wl_inst *inst, unsigned msb);

bool wl_has_trait(const struct wl_inst *inst, enum wl_trait trait);

/* `absent` where the instruction has no such field. */
int64_t wl_field(const struct wl_inst *inst, enum wl_field field, int64_t absent);

/* WL_FIELD_SIMM16 of an instruction that is sure to have it. */
static inline unsigned wl_simm16(const struct wl_inst *inst)
{
	return wl_le32(inst->bytes) & 0xffff;
}

/*
 * The bits of the inline constant or literal that stands in `role` (WL_SRC0 to WL_SRC2, or
 * WL_OFFSET), extended to 64. `null` gives 0. False for a register, or if there is no such source.
 */
bool wl_constant(const struct wl_inst *inst, enum wl_role role, uint64_t *value);
/* The same for either half of a VOPD pair. */
bool wl_constant_of_half(const struct wl_inst *inst, enum wl_role role, bool second_half,
			 uint64_t *value);
/* Of v_bitop3: bit 4 * src0 + 2 * src1 + src2 is the result for those bits of the sources. */
unsigned wl_truth_table(const struct wl_inst *inst);

/* How many bytes one lane moves (at each address, for two-address DS instructions), or 0. */
unsigned wl_access_bytes(const struct wl_inst *inst);

/* A feature that a WL_UNAVAILABLE instruction needs and `processor` lacks. */
enum wl_feature wl_missing_feature(const struct wl_processor *processor,
				   const struct wl_inst *inst);
bool wl_processor_has_inst(const struct wl_processor *processor, const struct wl_inst *inst);

#endif
