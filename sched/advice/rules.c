#include "sched/advice/rules.h"

#define ADVICE(id, archs)                                                                          \
	.name = (id), .group = "performance", .severity = WL_NOTE, .targets = (archs)

/* An example's loop, around the lines that it is about. */
#define LOOP(body) "loop:\n" body "s_sub_u32 s8, s8, 1\ns_cmp_lg_u32 s8, 0\ns_cbranch_scc1 loop\n"

const struct wl_rule wl_advice_rules[WL_ADVICE_RULE_COUNT] = {
	[WL_NEEDLESS_NOP] = {
		ADVICE("needless-nop", WL_ANY_ARCH),
		.summary = "an s_nop gives more wait states than any hazard needs",
		.why = "Each wait state idles the wave for an issue slot, which is 4 cycles before "
		       "gfx10. The safe value comes from the rules that `wavelint check` applies, on "
		       "every path, and stays safe if all such advice is followed at once. The padding "
		       "before an aligned loop is left alone.",
		.sources = { "wavelint's hazard rules" },
		.example = { "gfx942", "v_readfirstlane_b32 s4, v0\n"
				       "-s_nop 7\n"
				       "+s_nop 4\n"
				       "global_store_dword v0, v1, s[4:5]\n" },
	},
	[WL_NEEDLESS_WAIT] = {
		ADVICE("needless-wait", WL_ANY_ARCH),
		.summary = "a wait asks for more than the code after it needs",
		.why = "Loads of one kind return in order, so a wait can leave the younger ones in "
		       "flight. The safe value holds on every path, and keeps every order between "
		       "memory operations, since any of them may be an acquire or a release. The "
		       "cycles at stake are the wait's whole stall; a later wait may inherit some.",
		.sources = { "wavelint's hazard rules" },
		.example = { "gfx942", "global_load_dword v1, v0, s[4:5]\n"
				       "global_load_dword v2, v0, s[6:7]\n"
				       "-s_waitcnt vmcnt(0)\n"
				       "+s_waitcnt vmcnt(1)\n"
				       "v_mul_f32 v1, v1, v1\n"
				       "s_waitcnt vmcnt(0)\n"
				       "v_add_f32 v1, v1, v2\n" },
	},
	[WL_COULD_BE_DOT2] = {
		ADVICE("could-be-dot2", WL_GFX9 | WL_GFX10_UP),
		.summary = "two f16 products that are summed in f32 could be one v_dot2_f32_f16",
		.why = "The low halves of two registers are multiplied, and so are the high halves, "
		       "and both products go into one f32 sum. v_dot2_f32_f16 does that at once. It "
		       "does not round as two separate operations do, and it may flush denormals, "
		       "which is why a compiler will not always choose it. Reported only where the "
		       "processor has the instruction.",
		.sources = { "LLVM 22, the DOT instructions and their features",
			     "LLVM SITargetLowering::performFMACombine" },
		.example = { "gfx90a", "-v_fma_mix_f32 v3, v1, v2, v3 op_sel_hi:[1,1,0]\n"
				       "-v_fma_mix_f32 v3, v1, v2, v3 op_sel:[1,1,0] op_sel_hi:[1,1,0]\n"
				       "+v_dot2_f32_f16 v3, v1, v2, v3\n" },
	},
	[WL_COULD_BE_DOT4] = {
		ADVICE("could-be-dot4", WL_GFX9 | WL_GFX10_UP),
		.summary = "a sum of four byte products could be one v_dot4",
		.why = "Each byte of one register is multiplied by the same byte of another, and the "
		       "four products are added up. A v_dot4 instruction gives the same result. "
		       "Reported only where the processor has one for that signedness.",
		.sources = { "LLVM 22, the DOT instructions and their features" },
		.example = { "gfx90a",
			     "-v_mul_u32_u24_sdwa v4, v1, v2 src0_sel:BYTE_0 src1_sel:BYTE_0\n"
			     "-v_mul_u32_u24_sdwa v5, v1, v2 src0_sel:BYTE_1 src1_sel:BYTE_1\n"
			     "-v_mul_u32_u24_sdwa v6, v1, v2 src0_sel:BYTE_2 src1_sel:BYTE_2\n"
			     "-v_mul_u32_u24_sdwa v7, v1, v2 src0_sel:BYTE_3 src1_sel:BYTE_3\n"
			     "-v_add3_u32 v3, v3, v4, v5\n"
			     "-v_add3_u32 v3, v3, v6, v7\n"
			     "+v_dot4_u32_u8 v3, v1, v2, v3\n" },
	},
	[WL_COULD_BE_MIX] = {
		ADVICE("could-be-mix", WL_GFX9 | WL_GFX10_UP),
		.summary = "v_fma_mix or v_mad_mix could absorb a conversion from f16",
		.why = "The mixed-precision multiply-adds take either half of a register as an f16 "
		       "source, so a conversion whose result nothing else reads can go. A fused "
		       "operation is only ever matched with v_fma_mix_f32, and an unfused one with "
		       "v_mad_mix_f32, where the processor has it.",
		.sources = { "LLVM 22, the features mad-mix-insts and fma-mix-insts" },
		.example = { "gfx90a", "-v_cvt_f32_f16 v4, v1\n"
				       "-v_fma_f32 v3, v4, v2, v3\n"
				       "+v_fma_mix_f32 v3, v1, v2, v3 op_sel_hi:[1,0,0]\n" },
	},
	[WL_FMAC_CONSTANT] = {
		ADVICE("fmac-constant", WL_GFX9 | WL_GFX10_UP),
		.summary = "a constant is moved into a register for v_fmac, where v_fma takes it inline",
		.why = "v_fmac_f32 and v_fmac_f16 add to their destination, and their second source "
		       "must be a VGPR, so a constant in either place costs a move. v_fma takes an "
		       "inline constant as any source, in no more bytes than the two instructions.",
		.sources = { "AMD ISA manuals, inline constants" },
		.example = { "gfx90a", "-v_mov_b32 v3, 1.0\n"
				       "-v_fmac_f32 v3, v1, v2\n"
				       "+v_fma_f32 v3, v1, v2, 1.0\n" },
	},
	[WL_REDUNDANT_MODE_WRITE] = {
		ADVICE("redundant-mode-write", WL_ANY_ARCH),
		.summary = "a write to MODE changes nothing, or is replaced before anything uses it",
		.why = "The rounding and denormal modes are followed along every path, starting from "
		       "the kernel descriptor. A switch back and forth between two operations that "
		       "want the same mode is the usual cause. The cycles at stake are only the "
		       "write's issue; any delay that it causes in the ALU has not been measured.",
		.sources = { "AMD ISA manuals, the MODE register" },
		.example = { "gfx1030", "s_round_mode 3\n"
					"v_add_f32 v1, v1, v2\n"
					"-s_round_mode 3\n"
					"v_add_f32 v3, v3, v2\n" },
	},
	[WL_MODE_WRITE_IN_LOOP] = {
		ADVICE("mode-write-in-loop", WL_ANY_ARCH),
		.summary = "a loop writes MODE in every iteration",
		.why = "No floating-point instruction can be scheduled across a write to MODE, so it "
		       "costs more than its own slot, which is all that the cycles at stake count. "
		       "Directed rounding and f32 division with denormals off both bring such writes.",
		.sources = { "AMD ISA manuals, the MODE register" },
		.example = { "gfx1030", "+s_round_mode 3\n" LOOP("-s_round_mode 3\n"
								 "v_add_f32 v1, v1, v2\n") },
	},
	[WL_SPILL_IN_LOOP] = {
		ADVICE("spill-in-loop", WL_ANY_ARCH),
		.summary = "a loop spills registers, or uses scratch memory",
		.why = "Scratch has the latency of any vector memory. The code does not tell a spill "
		       "from a private array, so both count. So do v_writelane and v_readlane with a "
		       "constant lane, if the metadata says that the kernel spills SGPRs. Reported "
		       "once for each loop.",
		.sources = { "LLVM's AMDGPUUsage, private segment and code object metadata" },
		.example = { "gfx942", LOOP("-scratch_load_dword v2, off, off offset:16\n"
					    "-s_waitcnt vmcnt(0)\n"
					    "v_add_f32 v1, v1, v2\n") },
	},
	[WL_AGPR_COPY_IN_LOOP] = {
		ADVICE("agpr-copy-in-loop", WL_CDNA),
		.summary = "a loop copies registers to or from AGPRs",
		.why = "Each copy takes a VALU slot, and one that reads an MFMA's result waits for it "
		       "to end. Compilers make them when the VALU works on accumulators, and when "
		       "they spill VGPRs to AGPRs. Reported once for each loop.",
		.sources = { "AMD CDNA ISA manuals, accumulation registers" },
		.example = { "gfx942", LOOP("-v_accvgpr_read_b32 v2, a0\n"
					    "v_add_f32 v1, v1, v2\n") },
	},
	[WL_PACKED_UNDER_MFMA] = {
		ADVICE("packed-f32-under-mfma", WL_GFX90A_UP),
		.summary = "a packed f32 instruction waits for an MFMA, where plain ones would not",
		.why = "Plain VALU instructions run beneath an MFMA, but v_pk_add_f32, v_pk_mul_f32 "
		       "and v_pk_fma_f32 start only some cycles after its end. On gfx942 a 16-cycle "
		       "MFMA with three v_add_f32 takes 16 cycles, and with one v_pk_add_f32 28. It "
		       "has not been measured on gfx90a. Reported once for each loop.",
		.sources = { "github.com/tingqli/pyhip, mfma-valu-coissue.md",
			     "github.com/jhinpan/flydsl-kernel-profiling-lib, MI350X traces" },
		.example = { "gfx942", "v_mfma_f32_16x16x16_f16 v[8:11], v[0:1], v[2:3], v[8:11]\n"
				       "-v_pk_add_f32 v[4:5], v[4:5], v[6:7]\n"
				       "+v_add_f32 v4, v4, v6\n"
				       "+v_add_f32 v5, v5, v7\n" },
	},
	[WL_NEAR_OCCUPANCY_STEP] = {
		ADVICE("near-occupancy-step", WL_ANY_ARCH),
		.summary = "a few registers fewer would fit one more wave on a SIMD",
		.why = "Reported when at most 8 registers of each kind, and at most an eighth of the "
		       "VGPRs, stand in the way, LDS would allow the wave, and no unit is saturated "
		       "already. The example's lines belong in the kernel descriptor.",
		.sources = { "LLVM 22 AMDGPUBaseInfo.cpp" },
		.example = { "gfx1030", "-.amdhsa_next_free_vgpr 130\n"
					"+.amdhsa_next_free_vgpr 128\n" },
	},
	[WL_LDS_BANK_CONFLICT] = {
		ADVICE("lds-bank-conflict", WL_ANY_ARCH),
		.summary = "the lanes of an LDS access fall into the same banks",
		.why = "The LDS has 32 banks of four bytes, or 64 on gfx950, and each delivers one "
		       "dword a cycle. Reported where the addresses follow from the work-item id and "
		       "constants. The count of ways is a lower bound, which holds however the "
		       "hardware groups the lanes, and the cycle estimates include it.",
		.sources = { "github.com/ROCm/gfx950-gluon-tutorials, docs/lds_throughput.md" },
		.example = { "gfx942", "-v_mul_u32_u24 v1, 128, v0\n"
				       "+v_mul_u32_u24 v1, 132, v0\n" LOOP("ds_write_b32 v1, v2\n") },
	},
	[WL_NARROW_LOADS] = {
		ADVICE("narrow-loads", WL_ANY_ARCH),
		.summary = "loads of neighbouring addresses could be one wide load",
		.why = "Every load takes an issue slot and a pass through the address unit, however "
		       "little it moves. A compiler joins them only if it knows the alignment and "
		       "that nothing writes in between, so give it a vector type or an alignment. "
		       "Reported where the loads have the same address registers and modifiers, and "
		       "no wait, store, barrier or change of EXEC stands between them.",
		.sources = { "AMD ISA manuals, vector memory and data share operations" },
		.example = { "gfx942", "-global_load_dword v2, v0, s[4:5]\n"
				       "-global_load_dword v3, v0, s[4:5] offset:4\n"
				       "+global_load_dwordx2 v[2:3], v0, s[4:5]\n" },
	},
	[WL_SUB_DWORD_LOADS] = {
		ADVICE("sub-dword-loads-in-loop", WL_ANY_ARCH),
		.summary = "a loop fetches its data a byte or two at a time",
		.why = "A load of one or two bytes costs as much as one of four, and eight f16 values "
		       "could come in one load. Triton does this when it cannot prove that pointers, "
		       "strides and mask bounds are multiples of 16. A gather has no cure. Reported "
		       "once for each loop that has at least eight.",
		.sources = { "AMD ISA manuals, vector memory operations" },
		.example = { "gfx942", LOOP("-.irp n,1,2,3,4,5,6,7,8\n"
					    "-global_load_ushort v1\\n, v\\n, s[4:5]\n"
					    "-.endr\n"
					    "+global_load_dwordx4 v[12:15], v1, s[4:5]\n") },
	},
	[WL_FLAT_IN_LOOP] = {
		ADVICE("flat-in-loop", WL_GFX9 | WL_GFX10_UP),
		.summary = "a loop uses a pointer whose address space the compiler does not know",
		.why = "A flat access may go to LDS or to global memory, so it counts on both "
		       "counters, and before gfx10 a wait for it drains them. That happens to "
		       "pointers that are read from memory or passed to a function that is not "
		       "inlined. Reported once for each loop.",
		.sources = { "AMD ISA manuals, flat memory instructions" },
		.example = { "gfx942", LOOP("-flat_store_dword v[0:1], v2\n"
					    "+global_store_dword v[0:1], v2, off\n") },
	},
	[WL_DIVISION_IN_LOOP] = {
		ADVICE("division-in-loop", WL_ANY_ARCH),
		.summary = "a loop divides f32 values with correct rounding",
		.why = "There is no instruction for it: a correctly rounded division is some ten, of "
		       "which v_div_fixup_f32 is the last. A multiplication by the reciprocal is two, "
		       "or one if the divisor does not change. The rounding changes. Reported once "
		       "for each loop.",
		.sources = { "AMD ISA manuals, V_DIV_SCALE_F32 and V_DIV_FIXUP_F32" },
		.example = { "gfx942", LOOP("-v_div_fixup_f32 v1, v4, v3, v2\n"
					    "+v_mul_f32 v1, v2, v5\n") },
	},
	[WL_DOUBLE_DETOUR] = {
		ADVICE("double-detour", WL_ANY_ARCH),
		.summary = "an f32 value is widened to f64 for one operation with a constant, and back",
		.why = "That is what `x * 0.1` compiles to when x is a float, since the literal is a "
		       "double. It is three instructions for one, and on processors with slow f64 "
		       "each takes 16 to 32 times as long. The rounding changes. Reported in loops.",
		.sources = { "LLVM 22 SISchedule.td" },
		.example = { "gfx1100", LOOP("-v_cvt_f64_f32 v[2:3], v1\n"
					     "-v_mul_f64 v[2:3], v[2:3], s[4:5]\n"
					     "-v_cvt_f32_f64 v1, v[2:3]\n"
					     "+v_mul_f32 v1, 0.1, v1\n") },
	},
	[WL_UNHIDDEN_LATENCY] = {
		ADVICE("unhidden-load-latency", WL_CDNA | WL_GFX11 | WL_GFX12),
		.summary = "a matrix loop waits for loads of the same iteration",
		.why = "Reported where a third or more of the loop's cycles go to waiting for vector "
		       "memory, with as many waves as fit, and no unit is near its limit. Loading "
		       "one iteration ahead hides that, at the price of registers or LDS.",
		.sources = { "wavelint's cycle model" },
		.example = { "gfx942",
			     LOOP("-global_load_dword v1, v0, s[4:5]\n"
				  "s_waitcnt vmcnt(0)\n"
				  "v_mov_b32 v2, v1\n"
				  "+global_load_dword v1, v0, s[4:5]\n"
				  "+s_nop 0\n"
				  "-s_nop 1\n"
				  "v_mfma_f32_16x16x16_f16 v[8:11], v[2:3], v[4:5], v[8:11]\n") },
	},
};
