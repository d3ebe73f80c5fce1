/* The works that rule rows cite. */
#ifndef WL_HAZARDS_RULES_SOURCES_H
#define WL_HAZARDS_RULES_SOURCES_H

#define GUIDE_COUNTERS "AMD CDNA3 and CDNA4 ISA guides, section 4.4"
#define GUIDE_WAIT_STATES "AMD CDNA3 and CDNA4 ISA guides, section 4.5"
#define GUIDE_MATRIX "AMD CDNA3 ISA guide, table of matrix instruction dependences"
#define LLVM_HAZARDS(function) "LLVM 22, GCNHazardRecognizer::" function
#define LLVM_WAITS "LLVM 22, SIInsertWaitcnts.cpp"
#define LLVM_FEATURE(name) "LLVM 22, AMDGPU.td, feature " name
#define LLVM_THREAD(number) "llvm-project #" #number
#define LLVM_SGPR_HAZARDS "LLVM 22, AMDGPUWaitSGPRHazards.cpp"
#define ACO "Mesa, src/amd/compiler/aco_insert_NOPs.cpp and README-ISA.md"
#define STINKYTOFU "ROCm/rocm-libraries, shared/stinkytofu/src/transforms/asm"
#define STINKYTOFU_COEXEC "ROCm/rocm-libraries pull request 9998"
#define ROCJITSU "ROCm/rocm-systems, emulation/rocjitsu/docs"

#endif
