#include "textflag.h"

// func prefetch(pix []uint32, offset, count int)
TEXT ·prefetch(SB), NOSPLIT, $0-40
	MOVQ pix_base+0(FP), AX
	MOVQ offset+24(FP), BX
	MOVQ count+32(FP), CX
	LEAQ (AX)(BX*4), AX
	LEAQ (AX)(CX*4), CX
	ANDQ $-64, AX

line:
	PREFETCHT0 (AX)
	ADDQ       $64, AX
	CMPQ       AX, CX
	JB         line
	RET
