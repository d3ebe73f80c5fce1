; Includes itself, which only its guard makes finite.
.ifndef GUARDED
.set GUARDED, 1
.include "guarded.inc"
.macro pause
	s_nop 1
.endm
	s_nop 0
.ifdef BROKEN
	not_an_instruction
.endif
.endif
