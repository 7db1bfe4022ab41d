//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// ADD_ROW adds 16 bytes of the bag's nth row to Y0.
#define ADD_ROW(n) \
	MOVL      (4*n)(SI), AX; \
	IMULQ     DX, AX;        \
	VPMOVSXBW (R8)(AX*1), Y1; \
	VPADDW    Y1, Y0, Y0

// func sumBagsVector(out []int16, table string, width int, bags []Bag)
TEXT ·sumBagsVector(SB), NOSPLIT, $0-72
	MOVQ out_base+0(FP), DI
	MOVQ table_base+24(FP), BX
	MOVQ width+40(FP), DX
	MOVQ bags_base+48(FP), SI
	MOVQ bags_len+56(FP), CX
	LEAQ (BX)(DX*1), R9 // the end of row 0

bag:
	MOVQ BX, R8

columns:
	VPXOR Y0, Y0, Y0
	ADD_ROW(0)
	ADD_ROW(1)
	ADD_ROW(2)
	ADD_ROW(3)
	ADD_ROW(4)
	ADD_ROW(5)
	ADD_ROW(6)
	ADD_ROW(7)
	VMOVDQU Y0, (DI)
	ADDQ    $32, DI
	ADDQ    $16, R8
	CMPQ    R8, R9
	JB      columns

	ADDQ $32, SI
	DECQ CX
	JNZ  bag
	VZEROUPPER
	RET

// MULTIPLY adds a token's pair of inputs, times the weights in Y8 and Y9, to its 16 sums.
#define MULTIPLY(pair, low, high) \
	VPBROADCASTD pair, Y10;    \
	VPMADDWD     Y8, Y10, Y11; \
	VPMADDWD     Y9, Y10, Y12; \
	VPADDD       Y11, low, low; \
	VPADDD       Y12, high, high

// NARROW turns a token's 16 sums into its outputs, in low. Packing interleaves the halves, which VPERMQ undoes.
#define NARROW(low, high) \
	VPSRAD    $const_weightShift, low, low;   \
	VPSRAD    $const_weightShift, high, high; \
	VPACKSSDW high, low, low;  \
	VPERMQ    $0xD8, low, low; \
	VPMAXSW   Y13, low, low

// func convolveVector(t *tiling)
TEXT ·convolveVector(SB), NOSPLIT, $0-8
	MOVQ         t+0(FP), AX
	MOVQ         tiling_in(AX), SI
	MOVQ         tiling_out(AX), DI
	MOVQ         tiling_residual(AX), R13
	MOVQ         tiling_tiles(AX), R12
	MOVQ         tiling_inStride(AX), R8
	LEAQ         (R8)(R8*2), R9
	VPBROADCASTW tiling_floor(AX), Y13

tile:
	MOVQ    tiling_biases(AX), BX
	VMOVDQU (BX), Y0
	VMOVDQU 32(BX), Y1
	VMOVDQA Y0, Y2
	VMOVDQA Y1, Y3
	VMOVDQA Y0, Y4
	VMOVDQA Y1, Y5
	VMOVDQA Y0, Y6
	VMOVDQA Y1, Y7
	MOVQ    tiling_weights(AX), BX
	MOVQ    tiling_taps(AX), R11
	MOVQ    SI, DX

tap:
	LEAQ (DX)(R8*1), CX // the end of the first token's input

pair:
	VMOVDQU (BX), Y8
	VMOVDQU 32(BX), Y9
	MULTIPLY((DX), Y0, Y1)
	MULTIPLY((DX)(R8*1), Y2, Y3)
	MULTIPLY((DX)(R8*2), Y4, Y5)
	MULTIPLY((DX)(R9*1), Y6, Y7)
	ADDQ    $64, BX
	ADDQ    $4, DX
	CMPQ    DX, CX
	JB      pair

	SUBQ R8, DX
	ADDQ tiling_tapStride(AX), DX
	DECQ R11
	JNZ  tap

	NARROW(Y0, Y1)
	NARROW(Y2, Y3)
	NARROW(Y4, Y5)
	NARROW(Y6, Y7)
	TESTQ   R13, R13
	JZ      store
	VPADDSW (R13), Y0, Y0
	VPADDSW (R13)(R8*1), Y2, Y2
	VPADDSW (R13)(R8*2), Y4, Y4
	VPADDSW (R13)(R9*1), Y6, Y6
	LEAQ    (R13)(R8*4), R13

store:
	MOVQ    tiling_outStride(AX), CX
	VMOVDQU Y0, (DI)
	VMOVDQU Y2, (DI)(CX*1)
	LEAQ    (DI)(CX*2), DI
	VMOVDQU Y4, (DI)
	VMOVDQU Y6, (DI)(CX*1)
	LEAQ    (DI)(CX*2), DI
	LEAQ    (SI)(R8*4), SI
	DECQ    R12
	JNZ     tile
	VZEROUPPER
	RET
