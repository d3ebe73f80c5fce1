#include "hazards/rules/setup.h"

#include "analyzer/isa/target.h"
#include "hazards/rules/sources.h"

#define USAGE(section) "LLVM 22, AMDGPUUsage.rst, " section
#define WHOLE "// whole kernel\n"
/* For an example that is about its descriptor. */
#define DESCRIBED(code, directives)                                                                \
	"// whole kernel, with no descriptor but this one\n" code ".pushsection .rodata\n"         \
	".p2align 6\n"                                                                             \
	".amdhsa_kernel k\n" directives ".end_amdhsa_kernel\n"                                     \
	".popsection\n"
#define FEW_REGISTERS ".amdhsa_next_free_vgpr 8\n.amdhsa_next_free_sgpr 8\n"
#define ARGUMENTS ".amdhsa_user_sgpr_kernarg_segment_ptr 1\n"
#define CALL_F                                                                                     \
	"s_getpc_b64 s[8:9]\n"                                                                     \
	"s_add_u32 s8, s8, f@rel32@lo+4\n"                                                         \
	"s_addc_u32 s9, s9, f@rel32@hi+12\n"                                                       \
	"s_swappc_b64 s[30:31], s[8:9]\n"
#define FUNCTION_F(code)                                                                           \
	".subsection 1\n"                                                                          \
	".type f,@function\n"                                                                      \
	"f:\n" code "s_setpc_b64 s[30:31]\n"                                                       \
	".size f, .-f\n"                                                                           \
	".subsection 0\n"

const struct wl_rule wl_setup_rules[] = {
	[WL_REGISTER_ALLOCATION] = {
		.name = "register-allocation",
		.group = "setup",
		.severity = WL_ERROR,
		.targets = WL_ANY_ARCH,
		.summary = "a kernel, its callee or its launch uses more registers than the "
			   "descriptor allocates",
		.why = "A wave has only the registers that its descriptor asks for. A write past "
		       "them is lost, and a read gives another register. Before gfx10, VCC and the "
		       "other special SGPRs are the last of the allocation, and arguments that are "
		       "preloaded past it land in another wave. It is a warning where the hardware "
		       "rounds the allocation up far enough.",
		.sources = { USAGE("Kernel Descriptor"), LLVM_THREAD(104743) },
		.example = { "gfx900", DESCRIBED("v_mov_b32 v9, v0\n",
						 "-.amdhsa_next_free_vgpr 8\n"
						 "+.amdhsa_next_free_vgpr 10\n"
						 ".amdhsa_next_free_sgpr 8\n") },
	},
	[WL_ACCUM_OFFSET] = {
		.name = "accum-offset",
		.group = "setup",
		.severity = WL_ERROR,
		.targets = WL_GFX90A_UP,
		.summary = "a VGPR lies past `accum_offset`, where the AGPRs start",
		.why = "VGPRs and AGPRs share one allocation, which `accum_offset` divides. A VGPR "
		       "from there on is an AGPR under another name. It is an error if the kernel "
		       "uses one register under both names, a warning if it uses other AGPRs, and "
		       "a note if it uses none, as shipping kernels do.",
		.sources = { USAGE("compute_pgm_rsrc3 for GFX90A, GFX942") },
		.example = { "gfx942", DESCRIBED("v_accvgpr_write_b32 a0, 0\n"
						 "v_mov_b32 v4, v0\n",
						 ".amdhsa_next_free_vgpr 12\n"
						 ".amdhsa_next_free_sgpr 8\n"
						 "-.amdhsa_accum_offset 4\n"
						 "+.amdhsa_accum_offset 8\n") },
	},
	[WL_USER_SGPRS] = {
		.name = "user-sgprs",
		.group = "setup",
		.severity = WL_ERROR,
		.targets = WL_ANY_ARCH,
		.summary = "the user SGPRs are not where the code or their count takes them to be",
		.why = "The launch packs the enabled user SGPRs from s0 on, and the workgroup ids "
		       "after them. Enabling one more or one fewer moves the rest, and the code "
		       "then loads through something that is no pointer to its arguments.",
		.sources = { USAGE("Initial Kernel Execution State") },
		.example = { "gfx900",
			     DESCRIBED("s_load_dword s6, s[0:1], 0\n",
				       "-.amdhsa_user_sgpr_private_segment_buffer 1\n"
				       ARGUMENTS FEW_REGISTERS) },
	},
	[WL_ID_NOT_ENABLED] = {
		.name = "id-not-enabled",
		.group = "setup",
		.severity = WL_ERROR,
		.targets = WL_GFX90A_UP | WL_GFX11 | WL_GFX12,
		.summary = "the code unpacks a work-item id that the descriptor does not enable",
		.why = "The fields of v0 for y and z are filled only on request, so all rows of "
		       "the workgroup do the work of the first. It is a warning if the size of "
		       "the workgroup is not stated, and is not reported if that is 1 along the "
		       "axis. An id that has a register to itself falls under unset-value.",
		.sources = { USAGE("Initial Kernel Execution State"),
			     "https://github.com/iree-org/wave/pull/1124" },
		.example = { "gfx1100",
			     DESCRIBED("v_bfe_u32 v1, v0, 10, 10\n"
				       "ds_store_b8 v1, v1\n",
				       "+.amdhsa_system_vgpr_workitem_id 1\n"
				       ".amdhsa_group_segment_fixed_size 1024\n"
				       ARGUMENTS FEW_REGISTERS) },
	},
	[WL_WAVE_SIZE] = {
		.name = "wave-size",
		.group = "setup",
		.severity = WL_ERROR,
		.targets = WL_GFX10_UP & ~WL_GFX12_5,
		.summary = "the code is written for another wave size than the descriptor asks for",
		.why = "Code for wave32 masks only the lower half of EXEC, so in wave64 the upper "
		       "lanes escape every test. Code for wave64 in wave32 is reported where it "
		       "names one of the upper lanes, or masks 64 lanes and has metadata for wave64.",
		.sources = { USAGE("Kernel Descriptor"),
			     "https://github.com/ROCm/rocm-systems/pull/6506" },
		.example = { "gfx1030", DESCRIBED("s_mov_b32 s1, 15\n"
						  "s_and_saveexec_b32 s2, s1\n",
						  "-.amdhsa_wavefront_size32 0\n"
						  "+.amdhsa_wavefront_size32 1\n" FEW_REGISTERS) },
	},
	[WL_KERNARG_SIZE] = {
		.name = "kernarg-size",
		.group = "setup",
		.severity = WL_ERROR,
		.targets = WL_ANY_ARCH,
		.summary = "the kernel uses a word from past the end of its arguments",
		.why = "The runtime sets aside as many bytes as the kernel states, and what follows "
		       "belongs to another launch. Compilers widen loads past the end, so a word "
		       "is reported only if it reaches an address, a store or a branch.",
		.sources = { USAGE("Kernel Descriptor") },
		.example = { "gfx900",
			     DESCRIBED("s_load_dwordx2 s[4:5], s[0:1], 8\n"
				       "s_waitcnt lgkmcnt(0)\n"
				       "global_store_byte v0, v0, s[4:5]\n",
				       "-.amdhsa_kernarg_size 8\n"
				       "+.amdhsa_kernarg_size 16\n"
				       ARGUMENTS FEW_REGISTERS) },
	},
	[WL_SCRATCH_SIZE] = {
		.name = "scratch-size",
		.group = "setup",
		.severity = WL_ERROR,
		.targets = WL_ANY_ARCH,
		.summary = "a kernel or its callee uses more scratch memory than the descriptor "
			   "asks for",
		.why = "What lies past a wave's scratch memory is that of another wave, or nothing. "
		       "It is a warning where the address has an index of which more than half "
		       "the range lies outside. A kernel with a dynamic stack is not checked.",
		.sources = { USAGE("Kernel Descriptor") },
		.example = { "gfx1100",
			     DESCRIBED("scratch_store_b32 off, v0, off offset:16\n",
				       "-.amdhsa_private_segment_fixed_size 16\n"
				       "+.amdhsa_private_segment_fixed_size 20\n"
				       ".amdhsa_enable_private_segment 1\n" FEW_REGISTERS) },
	},
	[WL_LDS_SIZE] = {
		.name = "lds-size",
		.group = "setup",
		.severity = WL_ERROR,
		.targets = WL_ANY_ARCH,
		.summary = "a work-item accesses LDS outside what the kernel has",
		.why = "A write past the workgroup's LDS is lost, and a read gives no data of the "
		       "kernel's. Unless Triton's JSON or `--lds` says how much the launch adds, "
		       "only an access that runs across the end of the static LDS is reported. It "
		       "is a warning for a read, where the hardware rounds the allocation up far "
		       "enough, and where the size of the workgroup is not stated exactly.",
		.sources = { USAGE("Kernel Descriptor"),
			     "https://github.com/ROCm/rocSPARSE/pull/194" },
		.example = { "gfx900",
			     DESCRIBED("v_lshlrev_b32 v1, 2, v0\n"
				       "ds_write_b32 v1, v0 offset:4\n",
				       "-.amdhsa_group_segment_fixed_size 256\n"
				       "+.amdhsa_group_segment_fixed_size 260\n"
				       ARGUMENTS FEW_REGISTERS) },
	},
	[WL_LDS_ALIGNMENT] = {
		.name = "lds-alignment",
		.group = "setup",
		.severity = WL_ERROR,
		.targets = WL_GFX8 | WL_GFX10_1,
		.summary = "an LDS access is not aligned, on a processor that then gets it wrong",
		.why = "gfx8 has no unaligned LDS access. gfx10.1 has, but in WGP mode it gets an "
		       "access of more than 4 bytes wrong unless that is aligned to its size, or "
		       "to 16 for 12 bytes. Elsewhere such an access is only slow.",
		.sources = { "LLVM, SITargetLowering::allowsMisalignedMemoryAccessesImpl",
			     "https://github.com/GPUOpen-Drivers/llpc/pull/2143" },
		.example = { "gfx1010",
			     DESCRIBED("v_lshlrev_b32 v1, 4, v0\n"
				       "v_mov_b32 v2, 0\n"
				       "-ds_write_b64 v1, v[1:2] offset:4\n"
				       "+ds_write_b64 v1, v[1:2] offset:8\n",
				       ".amdhsa_workgroup_processor_mode 1\n" FEW_REGISTERS) },
	},
	[WL_UNSET_VALUE] = {
		.name = "unset-value",
		.group = "setup",
		.severity = WL_ERROR,
		.targets = WL_ANY_ARCH,
		.summary = "a value that was never set reaches an address, a store or a branch",
		.why = "Registers and scratch memory start with what an earlier wave left there, "
		       "which is often zero in a test and not in use. The value is followed "
		       "through arithmetic, copies, lanes and scratch memory. It is a warning if "
		       "only some paths bring it to that use.",
		.sources = { USAGE("Initial Kernel Execution State"),
			     "https://github.com/ROCm/FlyDSL/issues/1087" },
		.example = { "gfx900",
			     DESCRIBED("s_load_dwordx2 s[4:5], s[0:1], 0\n"
				       "+v_mov_b32 v4, 0\n"
				       "v_add_f32 v4, 1.0, v4\n"
				       "s_waitcnt lgkmcnt(0)\n"
				       "global_store_byte v0, v4, s[4:5]\n",
				       ARGUMENTS FEW_REGISTERS) },
	},
	[WL_EMPTY_EXEC] = {
		.name = "empty-exec",
		.group = "setup",
		.severity = WL_ERROR,
		.targets = WL_ANY_ARCH,
		.summary = "a store, spill or reload runs where EXEC is always empty",
		.why = "A loop over lanes ends with none left. A spill that lands between the loop "
		       "and the instruction that restores EXEC does nothing, and the reload gets "
		       "what was there before.",
		.sources = { LLVM_THREAD(166657) },
		.example = { "gfx900", WHOLE "v_lshlrev_b32 v1, 2, v0\n"
					     "s_mov_b64 s[4:5], exec\n"
					     "next_lane:\n"
					     "s_lshl_b64 exec, exec, 1\n"
					     "s_cbranch_execnz next_lane\n"
					     "+s_mov_b64 exec, s[4:5]\n"
					     "ds_write_b32 v1, v0\n" },
	},
	[WL_SCC_CLOBBERED] = {
		.name = "scc-clobbered",
		.group = "setup",
		.severity = WL_ERROR,
		.targets = WL_ANY_ARCH,
		.summary = "scalar arithmetic overwrites a compare's SCC before it is tested",
		.why = "Most scalar arithmetic and logic sets SCC as well as its result. If it "
		       "lands between a compare and its branch or select, nothing reads the "
		       "compare, and the test is of the arithmetic.",
		.sources = { LLVM_THREAD(193143) },
		.example = { "gfx900", WHOLE "-s_cmp_eq_u32 s0, 0\n"
					     "s_add_u32 s1, s0, 64\n"
					     "+s_cmp_eq_u32 s0, 0\n"
					     "s_cbranch_scc1 done\n"
					     "v_mov_b32 v1, s1\n"
					     "done:\n" },
	},
	[WL_RETURN_ADDRESS] = {
		.name = "return-address",
		.group = "setup",
		.severity = WL_ERROR,
		.targets = WL_ANY_ARCH,
		.summary = "a function overwrites its return address and does not restore it",
		.why = "A function returns through s[30:31]. A nested call, a long branch or a "
		       "temporary that takes them without saving them sends the return elsewhere, "
		       "often into an endless loop.",
		.sources = { USAGE("Non-Kernel Functions"), LLVM_THREAD(224205) },
		.example = { "gfx900", WHOLE CALL_F FUNCTION_F("s_waitcnt 0\n"
							       "-s_mov_b64 s[30:31], exec\n"
							       "+s_mov_b64 s[4:5], exec\n") },
	},
	[WL_CALL_CLOBBER] = {
		.name = "call-clobber",
		.group = "setup",
		.severity = WL_ERROR,
		.targets = WL_ANY_ARCH,
		.summary = "M0 or another register is used after a call that does not keep it",
		.why = "A callee need not keep M0, VCC, SCC or the lower SGPRs, and one written by "
		       "hand may fail to save the others. It is an error where the callee is in "
		       "the same object and overwrites the register. For M0 it is a warning "
		       "where the callee is not known, and so it is for a rounding or denormal "
		       "mode that the callee leaves behind. v0 to v31 may hold results, and are "
		       "not reported. On gfx8 an LDS access needs only a large enough M0, and "
		       "compiled code sets it to -1: a callee that does just that is left alone, "
		       "and an unknown one is a note.",
		.sources = { USAGE("Non-Kernel Functions") },
		.example = { "gfx803", WHOLE "v_lshlrev_b32 v1, 2, v0\n"
					     "s_mov_b32 m0, -1\n" CALL_F "+s_mov_b32 m0, -1\n"
					     "ds_write_b32 v1, v0\n" FUNCTION_F(
						     "s_waitcnt 0\n"
						     "s_mov_b32 m0, 0\n") },
	},
};

const struct wl_rule_table wl_setup_table = WL_RULE_TABLE(wl_setup_rules);
