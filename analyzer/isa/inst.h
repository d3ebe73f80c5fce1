/* The decoded instruction: the same record for every generation. */
#ifndef WL_ISA_INST_H
#define WL_ISA_INST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * Generated: enum wl_op. An operation keeps one name in every encoding and generation: that of
 * LLVM's pseudo instruction without its encoding and addressing suffixes. So ds_load_b32 is
 * WL_OP_DS_READ_B32, s_wait_alu is WL_OP_S_WAITCNT_DEPCTR, and gfx8's v_add_u32 is
 * WL_OP_V_ADD_CO_U32. WL_OP_UNKNOWN is 0 and WL_OP_COUNT ends the list.
 */
#include "analyzer/isa/ops.h"

/* Every register has one number, whatever its encoding on the target. */
enum wl_register {
	WL_SGPR0 = 0, /* 0 to 127: the scalar file as gfx9 encodes it, trap registers included */
	WL_RETURN_ADDRESS_SGPR = 30, /* a pair, by the calling convention */
	WL_FLAT_SCRATCH = 102,	     /* a pair, before gfx10 */
	WL_VCC = 106,
	WL_VCC_HI = 107,
	WL_TTMP7 = 115, /* on gfx12 it holds the workgroup ids y and z, */
	WL_TTMP8 = 116, /* this the wave's number, */
	WL_TTMP9 = 117, /* and this the workgroup id x */
	WL_M0 = 124,
	WL_EXEC = 126,
	WL_EXEC_HI = 127,
	WL_SGPR_END = 128,
	WL_SCC = 128,
	WL_MODE = 129, /* listed when written, and for s_getreg; see WL_READS_MODE */
	WL_VCCZ = 130,
	WL_EXECZ = 131,
	WL_LDS_DIRECT = 132,
	WL_FLAT_SCRATCH_BASE = 134, /* src_flat_scratch_base_lo, then _hi */
	WL_VGPR0 = 256,		    /* 1024 of them, with gfx12.5's banks */
	WL_AGPR0 = 1280,
	WL_REGISTER_END = 1536,
};

enum wl_role {
	WL_DST,	      /* the result: vdst, sdst, a compare's mask, what a load or atomic returns */
	WL_CARRY_OUT, /* a VALU's second, scalar result */
	WL_SRC0,      /* A of a matrix instruction; also where v_swap and lane swaps read */
	WL_SRC1,      /* B; the lane select of v_readlane and v_writelane */
	WL_SRC2,      /* C, also where it is tied to the result (v_fmac, v_dot2c, SMFMAC) */
	WL_INDEX,     /* the sparsity index of SMFMAC and SWMMAC */
	WL_SCALE,     /* the scale operands of a scaled MFMA or WMMA */
	WL_CARRY_IN,  /* of v_addc, v_subb and v_subbrev */
	WL_LANE_MASK, /* of v_cndmask and v_div_fmas */
	WL_OLD,	      /* the result's old value, where some lanes or bits of it are kept */
	WL_ADDRESS,   /* vaddr, a DS address, each NSA address; of an async copy, LDS first */
	WL_BASE,      /* saddr, sbase */
	WL_OFFSET,    /* soffset */
	WL_RESOURCE,  /* a buffer, image or tensor descriptor */
	WL_SAMPLER_STATE,
	WL_DATA,  /* what is stored, exported or combined */
	WL_DATA1, /* the second data operand of a DS instruction */
	WL_STATE, /* any other implicit operand: SCC, M0, MODE, EXEC, a branch's VCC */
};

enum wl_operand_flag {
	WL_IMPLICIT = 1 << 0, /* not named by a field of the encoding */
	WL_LOW_HALF = 1 << 1, /* only bits 0-15, of a true16 operand or a d16 load's result */
	WL_HIGH_HALF = 1 << 2,
	WL_PARTIAL = 1 << 3, /* a result that leaves lanes or bits of the register as they were */
	WL_SECOND_HALF = 1 << 4, /* belongs to the Y operation of a VOPD pair */
				 /* Bits 5 to 8 are private to the decoder. */
};

/* A run of registers. Constants and `null` are not operands. */
struct wl_operand {
	uint32_t flags : 9;
	uint32_t role : 6;
	uint32_t count : 6; /* lane masks take 1 or 2, by the wave size */
	uint32_t reg : 11;
};

/* The same as a number, so that several fields can be taken or joined at once. */
union wl_packed_operand {
	struct wl_operand operand;
	uint32_t bits;
};

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "these shifts need a little-endian host");
enum {
	WL_COUNT_SHIFT = 15,
	WL_REG_SHIFT = 21,
	/*
	 * Nearly all instructions have at most so many operands. Those with fewer are padded with
	 * operands of no registers, so that a test can look at this many without a loop.
	 */
	WL_USUAL_OPERANDS = 4,
	WL_MAX_OPERANDS = 24,
};

/*
 * Classes. Those marked (*) depend on the instruction's fields, not only on its opcode. All 64 bits
 * are taken, and one more does not compile: see enum wl_trait.
 */
#define WL_CLASS(bit) (UINT64_C(1) << (bit) * sizeof(char[(bit) < 64 ? 1 : -1]))
/* Units: exactly one of these. */
#define WL_VALU WL_CLASS(0) /* matrix, VOPD and interpolation instructions too */
#define WL_SALU WL_CLASS(1) /* SOPP too */
#define WL_SMEM WL_CLASS(2)
#define WL_DS WL_CLASS(3)
#define WL_BUFFER WL_CLASS(4) /* MUBUF, MTBUF */
#define WL_IMAGE WL_CLASS(5)
#define WL_FLAT WL_CLASS(6) /* the generic address space only */
#define WL_GLOBAL WL_CLASS(7)
#define WL_SCRATCH WL_CLASS(8)
#define WL_TENSOR WL_CLASS(9)
#define WL_EXPORT WL_CLASS(10)
#define WL_LDSDIR WL_CLASS(11)
#define WL_VMEM (WL_BUFFER | WL_IMAGE | WL_FLAT | WL_GLOBAL | WL_SCRATCH)
/* Kinds of VALU. */
#define WL_TRANS WL_CLASS(12)
#define WL_DOT WL_CLASS(13)
#define WL_MFMA WL_CLASS(14) /* SMFMAC too, but not v_accvgpr_* */
#define WL_WMMA WL_CLASS(15) /* SWMMAC too */
#define WL_XDL WL_CLASS(16)  /* an MFMA or gfx12.5 WMMA that runs in the XDL pipe of this target */
#define WL_DGEMM WL_CLASS(17)
#define WL_SPARSE WL_CLASS(18) /* SMFMAC, SWMMAC */
#define WL_ACCVGPR WL_CLASS(19)
#define WL_F64 WL_CLASS(20) /* computes in double precision */
#define WL_PACKED WL_CLASS(21)
#define WL_COMPARE WL_CLASS(22)
#define WL_CMPX WL_CLASS(23)
#define WL_PERMLANE WL_CLASS(24)
#define WL_INTERP WL_CLASS(25) /* VINTRP, and gfx11's VINTERP */
#define WL_DPP WL_CLASS(26)
#define WL_SDWA WL_CLASS(27)
#define WL_VOPD WL_CLASS(28)
#define WL_VOPD3 WL_CLASS(29) /* has WL_VOPD too */
#define WL_VOP3 WL_CLASS(30)  /* VOP3P too */
/* Memory. An atomic has neither WL_LOAD nor WL_STORE; it returns a value if it has a WL_DST. */
#define WL_LOAD WL_CLASS(31)
#define WL_STORE WL_CLASS(32)
#define WL_ATOMIC WL_CLASS(33)
#define WL_FLOAT_ATOMIC WL_CLASS(34) /* has WL_ATOMIC too */
#define WL_LDS_DMA WL_CLASS(35)	     /* (*) with WL_LOAD it fills LDS, with WL_STORE it reads LDS */
#define WL_ASYNC WL_CLASS(36)	     /* counts on asynccnt */
#define WL_GDS WL_CLASS(37)	     /* (*) GWS too */
#define WL_SAMPLER WL_CLASS(38)	     /* sample, gather, msaa_load */
#define WL_BVH WL_CLASS(39)
#define WL_NSA WL_CLASS(40)	      /* (*) */
#define WL_CACHE_CONTROL WL_CLASS(41) /* invalidate, write back, prefetch */
/* Control. */
#define WL_SOPP WL_CLASS(42)
#define WL_BRANCH WL_CLASS(43) /* to the next address + 4 * WL_FIELD_SIMM16, signed */
#define WL_CONDITIONAL WL_CLASS(44)
#define WL_JUMP WL_CLASS(45) /* through registers: setpc, swappc, add_pc, rfe, fork and join */
#define WL_CALL WL_CLASS(46) /* s_call has WL_BRANCH too, s_swappc has WL_JUMP */
#define WL_END WL_CLASS(47)  /* s_endpgm and its variants, s_code_end */
#define WL_WAIT WL_CLASS(48) /* s_waitcnt*, s_wait_* */
#define WL_BARRIER WL_CLASS(49)
#define WL_MOVREL WL_CLASS(50)
/* Changes how later code is read: s_setreg*, s_set_gpr_idx_*, s_set_vgpr_msb, s_getpc. */
#define WL_SETS_CONTEXT WL_CLASS(51)
/* Implicit reads so common that they are not listed among the operands. */
#define WL_READS_EXEC WL_CLASS(52)
#define WL_READS_MODE WL_CLASS(53)
#define WL_WRITES_SGPR WL_CLASS(54) /* (*) has a result below WL_SGPR_END */
#define WL_READS_SGPR WL_CLASS(55)  /* (*) has a listed source below WL_VGPR0 */
/* Exists in the encoding family, but not on this processor. It is decoded all the same. */
#define WL_UNAVAILABLE WL_CLASS(56)
#define WL_UNKNOWN WL_CLASS(57) /* only its size is known, and it has no unit */
/* s_sendmsg*, and the barrier instructions that get an answer. They count as scalar loads do. */
#define WL_SENDS_MESSAGE WL_CLASS(58)
#define WL_READS_ZERO_FLAG WL_CLASS(59) /* (*) has VCCZ or EXECZ as a source */
/* These depend on where an instruction stands, and analyzer/flow sets them. */
/* A call, tail call or return whose other side is not in the graph. */
#define WL_LEAVES WL_CLASS(60)
#define WL_EXPERT WL_CLASS(61)	/* runs in expert scheduling mode on some path */
#define WL_INDEXED WL_CLASS(62) /* has an operand that M0 displaces by an unknown amount */
#define WL_REPLAYS WL_CLASS(63) /* runs in gfx12.5's multi-group replay mode on some path */

/* Such an instruction may read or write any register, whatever its operands say. */
#define WL_HIDES_OPERANDS (WL_LEAVES | WL_INDEXED | WL_UNKNOWN)

/*
 * Classes that no loop over all instructions tests. They are kept with the instruction's form, and
 * so cost decoding nothing; wl_has_trait() reads them. Each is an attribute of the same name in
 * tables/instructions, and is listed in TRAIT_ATTRIBUTES in generator/shape.py.
 */
enum wl_trait {
	WL_FP8_INPUTS, /* or BF8, by its opcode alone */
	WL_TRAIT_COUNT
};

/* What an instruction holds besides registers. wl_field() reads them. */
enum wl_field {
	WL_FIELD_SIMM16,  /* SOPP, SOPK: 16 bits, not sign-extended */
	WL_FIELD_LITERAL, /* its low 32 bits */
	WL_FIELD_OFFSET,  /* of any memory instruction, sign-extended where it is signed */
	WL_FIELD_OFFSET0, /* two-address DS instructions, unscaled */
	WL_FIELD_OFFSET1,
	WL_FIELD_IDXEN,
	WL_FIELD_OP_SEL, /* bit n is source n, bit 3 the result */
	WL_FIELD_OP_SEL_HI,
	WL_FIELD_NEG,
	WL_FIELD_ABS, /* neg_hi in VOP3P */
	WL_FIELD_CLAMP,
	WL_FIELD_OMOD,
	WL_FIELD_DST_SEL, /* SDWA; 6 is DWORD */
	WL_FIELD_SRC0_SEL,
	WL_FIELD_SRC1_SEL,
	WL_FIELD_DPP_CTRL,
	WL_FIELD_ROW_MASK,
	WL_FIELD_BANK_MASK,
	WL_FIELD_BOUND_CTRL,
	WL_FIELD_FORMAT_A, /* cbsz of an MFMA, matrix_a_fmt of a WMMA */
	WL_FIELD_FORMAT_B, /* blgp, matrix_b_fmt */
	WL_FIELD_SCALE_SEL,
	WL_FIELD_WAIT_VDST,
	WL_FIELD_WAIT_VSRC,
	WL_FIELD_WAIT_EXP,
	WL_FIELD_EXPORT_TARGET,
	/* The cache policy. gfx942 calls the first three sc0, nt and sc1. */
	WL_FIELD_GLC,
	WL_FIELD_SLC,
	WL_FIELD_SCC,
	WL_FIELD_DLC,
	WL_FIELD_SCOPE,	    /* gfx12: 0 is the CU, then the shader engine, the device, the system */
	WL_FIELD_SECOND_OP, /* the enum wl_op of a VOPD pair's Y half */
};

struct wl_inst {
	uint64_t classes;
	const uint8_t *bytes;
	/* `defs` results, the main one first, then `uses` sources. A tied register is in both. */
	struct wl_operand *operands;
	uint16_t op;   /* enum wl_op; of a VOPD pair, the plain VALU operation of its X half */
	uint16_t form; /* private to the decoder */
	uint8_t size;  /* in bytes */
	uint8_t defs, uses;
	uint8_t passes; /* (*) of a matrix instruction on this target, 4 cycles each; else 0 */
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `operand` is a name that they declare. */
#define WL_FOR_DEFS(operand, inst)                                                                 \
	for (const struct wl_operand *operand = (inst)->operands,                                  \
				     *operand##_end = operand + (inst)->defs;                      \
	     operand != operand##_end; operand++)
#define WL_FOR_USES(operand, inst)                                                                 \
	for (const struct wl_operand *operand = (inst)->operands + (inst)->defs,                   \
				     *operand##_end = operand + (inst)->uses;                      \
	     operand != operand##_end; operand++)
#define WL_FOR_OPERANDS(operand, inst)                                                             \
	for (const struct wl_operand *operand = (inst)->operands,                                  \
				     *operand##_end = operand + (inst)->defs + (inst)->uses;       \
	     operand != operand##_end; operand++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Where the padding ends. */
static inline struct wl_operand *wl_end_of_padding(const struct wl_inst *inst)
{
	unsigned count = inst->defs + inst->uses;
	return inst->operands + (count > WL_USUAL_OPERANDS ? count : WL_USUAL_OPERANDS);
}

static inline bool wl_overlaps(const struct wl_operand *operand, unsigned reg, unsigned count)
{
	return operand->reg < reg + count && reg < (unsigned)operand->reg + operand->count;
}

/* The first operand with that role, or null. */
static inline const struct wl_operand *wl_operand(const struct wl_inst *inst, enum wl_role role)
{
	WL_FOR_OPERANDS(operand, inst)
		if (operand->role == role)
			return operand;
	return NULL;
}

#endif
