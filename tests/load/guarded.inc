; Included by test_assembly.c, which knows its line numbers.

.ifndef GUARDED
.set GUARDED, 1
.macro pause
	s_nop 1
.endm
	s_nop 0
.ifdef BROKEN
	not_an_instruction
.endif
.endif
