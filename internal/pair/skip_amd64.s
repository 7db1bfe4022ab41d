//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// func skipBlocks(text string, first, second byte) int
TEXT ·skipBlocks(SB), NOSPLIT, $0-32
	MOVQ         text_base+0(FP), SI
	MOVQ         text_len+8(FP), CX
	SUBQ         $33, CX               // the last place from which 32 pairs can be read
	MOVBLZX      first+16(FP), AX
	VMOVD        AX, X0
	VPBROADCASTB X0, Y0
	MOVBLZX      second+17(FP), AX
	VMOVD        AX, X1
	VPBROADCASTB X1, Y1
	MOVL         $const_caseBit, AX
	VMOVD        AX, X2
	VPBROADCASTB X2, Y2
	XORQ         AX, AX

block:
	CMPQ     AX, CX
	JG       done
	VPOR     (SI)(AX*1), Y2, Y3
	VPCMPEQB Y0, Y3, Y3
	VPCMPEQB 1(SI)(AX*1), Y1, Y4
	VPTEST   Y3, Y4
	JNZ      done
	ADDQ     $32, AX
	JMP      block

done:
	VZEROUPPER
	MOVQ AX, ret+24(FP)
	RET
