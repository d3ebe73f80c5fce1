/* The works that rule rows cite. */
#ifndef WL_HAZARDS_RULES_SOURCES_H
#define WL_HAZARDS_RULES_SOURCES_H

#define GUIDE_COUNTERS "AMD CDNA3 and CDNA4 ISA guides, section 4.4"
#define GUIDE_WAIT_STATES "AMD CDNA3 and CDNA4 ISA guides, section 4.5"
#define GUIDE_MATRIX "AMD CDNA3 ISA guide, table of matrix instruction dependences"
#define LLVM_HAZARDS(function) "LLVM 22, GCNHazardRecognizer::" function
#define LLVM_WAITS "LLVM 22, SIInsertWaitcnts.cpp"
#define LLVM_FEATURE(name) "LLVM 22, AMDGPU.td, feature " name
#define LLVM_AFTER_22 "LLVM after version 22"
#define LLVM_THREAD(number) "llvm-project #" #number
#define ACO "Mesa ACO, aco_insert_NOPs.cpp and README-ISA.md"
#define STINKYTOFU "AMD stinkytofu, the assembly back end of hipBLASLt"
#define ROCJITSU "AMD rocJITsu documentation"

#endif
