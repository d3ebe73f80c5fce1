/* The rules of the wait counters. reservations.c decides which one an instruction breaks. */
#include "hazards/rules/llvm22.h"
#include "hazards/rules/sources.h"
#include "hazards/waits/reservations.h"

#define EXPERT_MODE "s_setreg_imm32_b32 hwreg(HW_REG_WAVE_SCHED_MODE, 0, 2), 2\n"
#define REPLAY_MODE "s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 25, 1), 1\n"

const struct wl_wait_row wl_wait_rows[WL_WAIT_RULE_COUNT] = {
	[WL_WAIT_RAW] = {
		.rule.name = "wait-raw",
		.rule.group = "counters",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_ANY_ARCH,
		.rule.in_llvm22 = true,
		.rule.escapes_llvm22 = wl_llvm22_miscounts,
		.rule.summary =
			"a register is read before the load that writes it has been waited for",
		.rule.why = "The hardware does not stall for loads, returning atomics or messages. "
			    "A wait for N completes an operation only if N younger ones of its own "
			    "kind have issued on every path. Scalar loads return in any order and "
			    "need 0, as do both counters of a generic flat load on gfx9. A global "
			    "load into LDS counts on vmcnt alone; LLVM 22 counts it on lgkmcnt "
			    "too, and so waits for too little.",
		.rule.sources = { GUIDE_COUNTERS, LLVM_WAITS, LLVM_THREAD(179305) },
		.rule.example = { "gfx942", "global_load_dword v1, v0, s[0:1]\n"
					    "global_load_dword v2, v0, s[2:3]\n"
					    "-s_waitcnt vmcnt(2)\n"
					    "+s_waitcnt vmcnt(1)\n"
					    "v_mov_b32 v3, v1" },
		.message = "$r is read before the operation that writes it has been waited for",
	},
	[WL_WAIT_WAW] = {
		.rule.name = "wait-waw",
		.rule.group = "counters",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_ANY_ARCH,
		.rule.in_llvm22 = true,
		.rule.escapes_llvm22 = wl_llvm22_miscounts,
		.rule.summary = "a register is written while a load into it is still in flight",
		.rule.why = "The load can land later and replace the new value. An LDS "
			    "read over an LDS read is safe, and before gfx12 so is a VMEM "
			    "load over one of the same type. From gfx11, other lanes or "
			    "the other half of the register are no excuse.",
		.rule.sources = { GUIDE_COUNTERS, LLVM_WAITS, ACO },
		.rule.example = { "gfx942", "global_load_dword v1, v0, s[0:1]\n"
					    "+s_waitcnt vmcnt(0)\n"
					    "v_mov_b32 v1, 0" },
		.message = "$r is written while an earlier write to it is still in flight",
	},
	[WL_WAIT_WAR_EXPORT] = {
		.rule.name = "wait-war-export",
		.rule.group = "counters",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_ANY_ARCH & ~(WL_GFX950 | WL_GFX12_5),
		.rule.in_llvm22 = true,
		.rule.summary = "a source of an export or GDS operation is overwritten "
				"before it was read",
		.rule.why = "These read their VGPRs and EXEC long after issue; expcnt "
			    "tells when.",
		.rule.sources = { GUIDE_COUNTERS, LLVM_WAITS },
		.rule.example = { "gfx900", "exp mrt0 v0, v1, v2, v3\n"
					    "+s_waitcnt expcnt(0)\n"
					    "v_mov_b32 v1, 0" },
		.message = "$r is overwritten before the export or GDS operation has read it",
	},
	[WL_WAIT_COUNTER_FULL] = {
		.rule.name = "wait-counter-full",
		.rule.group = "counters",
		.rule.severity = WL_NOTE,
		.rule.targets = WL_ANY_ARCH,
		.rule.in_llvm22 = true,
		.rule.summary = "a result is used with no wait, relying on its counter being full",
		.rule.why = "Counters do not wrap; issue stalls. So with 15 younger LDS "
			    "operations on gfx9, or 63 VMEM ones, the oldest must be "
			    "complete, and hipBLASLt relies on that. LLVM still waits, and "
			    "AMD once cured a flaky attention kernel by adding such waits.",
		.rule.sources = { ROCJITSU, "ROCm/rocm-systems issue 11202", LLVM_WAITS },
		.rule.example = { "gfx942", "ds_read_b32 v1, v0\n"
					    ".rept 15\n"
					    "ds_write_b32 v0, v0\n"
					    ".endr\n"
					    "+s_waitcnt lgkmcnt(14)\n"
					    "v_mov_b32 v2, v1" },
		.message = "$r is ready only because its counter has filled up since",
	},
	[WL_WAIT_OTHER_LANES] = {
		.rule.name = "wait-other-lanes",
		.rule.group = "counters",
		.rule.severity = WL_NOTE,
		.rule.targets = WL_GFX8_9 | WL_GFX10,
		.rule.in_llvm22 = true,
		.rule.summary = "the else side of a branch uses a register that the then side is "
				"still loading",
		.rule.why = "A load writes only the lanes that were active as it issued. Before gfx11 "
			    "ACO lets the other lanes go on without a wait; LLVM waits.",
		.rule.sources = { "Mesa ACO, tests/test_insert_waitcnt.cpp, waw.vmem_ds_valu", LLVM_WAITS },
		.rule.example = { "gfx900", "s_and_saveexec_b64 s[2:3], vcc\n"
					    "global_load_dword v1, v0, s[0:1]\n"
					    "s_andn2_b64 exec, s[2:3], exec\n"
					    "+s_waitcnt vmcnt(0)\n"
					    "v_mov_b32 v1, 0" },
		.message = "LLVM would wait for the load into other lanes of $r",
	},
	[WL_WAIT_FLAT_LDS] = {
		.rule.name = "wait-flat-lds",
		.rule.group = "counters",
		.rule.severity = WL_NOTE,
		.rule.targets = WL_GFX8,
		.rule.in_llvm22 = false,
		.rule.summary = "a flat result is used after a wait on vmcnt alone",
		.rule.why = "That is enough unless the address is in LDS. gfx8 has no global_ "
			    "instructions, so compilers reach global memory this way.",
		.rule.sources = { LLVM_WAITS },
		.rule.example = { "gfx803", "flat_load_dword v2, v[0:1]\n"
					    "-s_waitcnt vmcnt(0)\n"
					    "+s_waitcnt vmcnt(0) lgkmcnt(0)\n"
					    "v_mov_b32 v3, v2" },
		.message = "$r is not ready if the flat address is in LDS",
	},
	[WL_WAIT_INDEXED] = {
		.rule.name = "wait-indexed",
		.rule.group = "counters",
		.rule.severity = WL_NOTE,
		.rule.targets = WL_ANY_ARCH,
		.rule.in_llvm22 = false,
		.rule.summary = "an operand that M0 indexes could reach a register with a "
				"load in flight",
		.rule.why = "Neither the index nor the length of the array is known. The "
			    "array's first register is checked as usual, and this notes "
			    "loads into the 31 after it.",
		.rule.sources = { GUIDE_COUNTERS },
		.rule.example = { "gfx900", "ds_read_b32 v9, v0\n"
					    "+s_waitcnt lgkmcnt(0)\n"
					    "s_set_gpr_idx_on s0, gpr_idx(SRC0)\n"
					    "v_mov_b32 v40, v8\n"
					    "s_set_gpr_idx_off" },
		.message = "an indexed operand could reach $r, whose load is still in flight",
	},
	[WL_WAIT_RETURN] = {
		.rule.name = "wait-return",
		.rule.group = "counters",
		.rule.severity = WL_WARNING,
		.rule.targets = WL_ANY_ARCH,
		.rule.in_llvm22 = true,
		.rule.summary = "a function returns with a load in flight",
		.rule.why = "By the calling convention the caller does not wait, and "
			    "callers are checked on that assumption.",
		.rule.sources = { LLVM_WAITS },
		.rule.example = { "gfx942", "// In a function with no descriptor.\n"
					    "s_waitcnt 0\n"
					    "ds_read_b32 v0, v0\n"
					    "+s_waitcnt lgkmcnt(0)\n"
					    "s_setpc_b64 s[30:31]" },
		.message = "the function returns while the load of $r is in flight",
	},
	[WL_WAIT_XCNT] = {
		.rule.name = "wait-xcnt",
		.rule.group = "counters",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX12_5,
		.rule.in_llvm22 = true,
		.rule.summary = "a source of a memory instruction is overwritten while it "
				"could be replayed",
		.rule.why = "After a page fault the instruction is issued again, and reads its "
			    "address, data and EXEC anew. Its completion, a branch, a barrier, "
			    "s_set_vgpr_msb or a switch between scalar and vector memory ends the "
			    "hazard too. It is an error in the multi-group replay mode that LLVM's "
			    "kernels turn on (MODE bit 25). With that bit clear on every path, the "
			    "sources know of a hazard only among adjacent memory instructions: "
			    "that is a warning, and the rest a note.",
		.rule.sources = { LLVM_THREAD(145566), LLVM_THREAD(169016), STINKYTOFU },
		.rule.example = { "gfx1250", REPLAY_MODE "global_load_b32 v1, v0, s[0:1]\n"
							 "+s_wait_xcnt 0x0\n"
							 "v_mov_b32 v0, 0" },
		.message = "$r is overwritten while the instruction that reads it could be "
			   "replayed",
	},
	[WL_XCNT_FLAT] = {
		.rule.name = "xcnt-flat",
		.rule.group = "counters",
		.rule.severity = WL_WARNING,
		.rule.targets = WL_GFX12_5,
		.rule.in_llvm22 = false,
		.rule.summary = "a flat load overwrites a source of a memory instruction that "
				"could be replayed",
		.rule.why = "LLVM lets any VMEM instruction do so, since addresses are translated "
			    "in order. stinkytofu excepts flat ones.",
		.rule.sources = { STINKYTOFU, "ROCm/rocm-libraries pull request 10104" },
		.rule.example = { "gfx1250", REPLAY_MODE "global_store_b32 v0, v1, s[0:1]\n"
							 "+s_wait_xcnt 0x0\n"
							 "flat_load_b32 v0, v[2:3]" },
		.message = "$r is loaded while the instruction that reads it could be replayed",
	},
	[WL_XCNT_ATOMIC] = {
		.rule.name = "xcnt-atomic",
		.rule.group = "counters",
		.rule.severity = WL_WARNING,
		.rule.targets = WL_GFX12_5,
		.rule.in_llvm22 = false,
		.rule.summary = "an atomic issues while an earlier memory instruction "
				"could be replayed",
		.rule.why = "The replay would run the atomic a second time. LLVM guards "
			    "the atomics that it generates, but not in its hazard or "
			    "counter passes.",
		.rule.sources = { STINKYTOFU },
		.rule.example = { "gfx1250", REPLAY_MODE "global_store_b32 v0, v1, s[0:1]\n"
							 "+s_wait_xcnt 0x0\n"
							 "global_atomic_add_u32 v0, v1, s[2:3]" },
		.message = "the atomic could be replayed along with an earlier memory "
			   "instruction",
	},
	[WL_EXPERT_VA_VDST] = {
		.rule.name = "expert-va-vdst",
		.rule.group = "counters",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX12,
		.rule.in_llvm22 = true,
		.rule.summary = "in expert scheduling mode, a memory instruction uses the result "
				"of an unfinished VALU",
		.rule.why =
			"With SCHED_MODE at 2, only VALUs are interlocked with each other. va_vdst "
			"counts in order only within a pipe: plain, transcendental, f64 or XDL.",
		.rule.sources = { LLVM_WAITS, "ROCm/aiter pull request 5402" },
		.rule.example = { "gfx1201", EXPERT_MODE "v_mov_b32 v1, 0\n"
							 "v_mov_b32 v2, 0\n"
							 "-s_wait_alu depctr_va_vdst(2)\n"
							 "+s_wait_alu depctr_va_vdst(1)\n"
							 "ds_store_b32 v0, v1" },
		.message = "$r is used while a VALU may not have finished with it",
	},
	[WL_EXPERT_LOAD_OVERWRITE] = {
		.rule.name = "expert-load-overwrite",
		.rule.group = "counters",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX12,
		.rule.in_llvm22 = false,
		.rule.summary = "in expert scheduling mode, a load overwrites the source of an "
				"unfinished VALU",
		.rule.why = "VALUs, and WMMAs above all, can wait in a queue while a later load "
			    "returns. This gave wrong results on gfx1201, and LLVM 22 does not "
			    "guard against it.",
		.rule.sources = { LLVM_THREAD(201619), "ROCm/llvm-project pull request 1793" },
		.rule.example = { "gfx1201", EXPERT_MODE "v_mov_b32 v2, v1\n"
							 "+s_wait_alu depctr_va_vdst(0)\n"
							 "ds_load_b32 v1, v0" },
		.message = "$r is loaded while a VALU may not have read it",
	},
	[WL_EXPERT_VM_VSRC] = {
		.rule.name = "expert-vm-vsrc",
		.rule.group = "counters",
		.rule.severity = WL_ERROR,
		.rule.targets = WL_GFX12,
		.rule.in_llvm22 = true,
		.rule.summary = "in expert scheduling mode, a VGPR is written before a "
				"memory instruction read it",
		.rule.why = "vm_vsrc counts in order only within LDS, flat or other VMEM "
			    "instructions. An instruction that has completed has read its "
			    "sources.",
		.rule.sources = { LLVM_WAITS, LLVM_THREAD(203292), "ROCm/aiter pull request 5402" },
		.rule.example = { "gfx1201", EXPERT_MODE "ds_store_b32 v0, v1\n"
							 "+s_wait_alu depctr_vm_vsrc(0)\n"
							 "v_mov_b32 v1, 0" },
		.message = "$r is overwritten before the memory instruction has read it",
	},
};

const struct wl_rule_table wl_wait_table = WL_RULE_TABLE(wl_wait_rows);
