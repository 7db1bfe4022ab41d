//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// This is convolveVector for AVX-512, where one register holds a token's 16 sums.

// MULTIPLY adds one pair of inputs of each of the four tokens, times its weights, to their sums.
#define MULTIPLY(n, a, b, c, d) \
	VMOVDQU32     (64*n)(BX), Z16;         \
	VPDPWSSD.BCST (4*n)(DX), Z16, a;       \
	VPDPWSSD.BCST (4*n)(DX)(R8*1), Z16, b; \
	VPDPWSSD.BCST (4*n)(DX)(R8*2), Z16, c; \
	VPDPWSSD.BCST (4*n)(DX)(R9*1), Z16, d

// NARROW turns the two halves of a token's sums into its outputs.
#define NARROW(even, odd, out) \
	VPADDD   odd, even, even;                \
	VPSRAD   $const_weightShift, even, even; \
	VPMOVSDW even, out;                      \
	VPMAXSW  Y13, out, out

// func convolveWide(t *tiling)
TEXT ·convolveWide(SB), NOSPLIT, $0-8
	MOVQ         t+0(FP), AX
	MOVQ         tiling_in(AX), SI
	MOVQ         tiling_out(AX), DI
	MOVQ         tiling_residual(AX), R13
	MOVQ         tiling_tiles(AX), R12
	MOVQ         tiling_inStride(AX), R8
	LEAQ         (R8)(R8*2), R9
	VPBROADCASTW tiling_floor(AX), Y13
	MOVQ         tiling_biases(AX), BX
	VMOVDQU32    (BX), Z14

tile:
	// Even and odd pairs are summed apart, so that no instruction waits for the one before.
	VMOVDQA32 Z14, Z0
	VMOVDQA32 Z14, Z1
	VMOVDQA32 Z14, Z2
	VMOVDQA32 Z14, Z3
	VPXORD    Z4, Z4, Z4
	VPXORD    Z5, Z5, Z5
	VPXORD    Z6, Z6, Z6
	VPXORD    Z7, Z7, Z7
	MOVQ      tiling_weights(AX), BX
	MOVQ      tiling_taps(AX), R11
	MOVQ      SI, DX

tap:
	LEAQ (DX)(R8*1), CX // the end of the first token's input

pairs:
	MULTIPLY(0, Z0, Z1, Z2, Z3)
	MULTIPLY(1, Z4, Z5, Z6, Z7)
	MULTIPLY(2, Z0, Z1, Z2, Z3)
	MULTIPLY(3, Z4, Z5, Z6, Z7)
	ADDQ $256, BX
	ADDQ $16, DX
	CMPQ DX, CX
	JB   pairs

	SUBQ R8, DX
	ADDQ tiling_tapStride(AX), DX
	DECQ R11
	JNZ  tap

	NARROW(Z0, Z4, Y0)
	NARROW(Z1, Z5, Y1)
	NARROW(Z2, Z6, Y2)
	NARROW(Z3, Z7, Y3)
	TESTQ   R13, R13
	JZ      store
	VPADDSW (R13), Y0, Y0
	VPADDSW (R13)(R8*1), Y1, Y1
	VPADDSW (R13)(R8*2), Y2, Y2
	VPADDSW (R13)(R9*1), Y3, Y3
	LEAQ    (R13)(R8*4), R13

store:
	MOVQ    tiling_outStride(AX), CX
	VMOVDQU Y0, (DI)
	VMOVDQU Y1, (DI)(CX*1)
	LEAQ    (DI)(CX*2), DI
	VMOVDQU Y2, (DI)
	VMOVDQU Y3, (DI)(CX*1)
	LEAQ    (DI)(CX*2), DI
	LEAQ    (SI)(R8*4), SI
	DECQ    R12
	JNZ     tile
	VZEROUPPER
	RET
