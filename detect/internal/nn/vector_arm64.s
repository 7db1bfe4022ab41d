//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// Go's assembler lacks these signed instructions, so they are encoded here. The arguments are register numbers,
// and half is 0 for a register's low half or 1 for its high half.

// Vd.8H += that half of Vm.16B
#define SADDW(half, m, d) WORD $(0x0E201000 | (half)<<30 | (m)<<16 | (d)<<5 | (d))
// Vd.4S += that half of Vn.8H, times Vm.H[lane]
#define SMLAL(half, n, m, lane, d) WORD $(0x0F402000 | (half)<<30 | (lane)<<20 | (m)<<16 | (n)<<5 | (d))
// that half of Vd.8H = Vn.4S >> weightShift, saturated
#define SQSHRN(half, n, d) WORD $(0x0F009400 | (half)<<30 | (32-const_weightShift)<<16 | (n)<<5 | (d))
// Vd.8H = max(Vd.8H, Vm.8H)
#define SMAX(m, d) WORD $(0x4E606400 | (m)<<16 | (d)<<5 | (d))
// Vd.8H += Vm.8H, saturated
#define SQADD(m, d) WORD $(0x4E600C00 | (m)<<16 | (d)<<5 | (d))

// ADD_ROW adds 16 bytes of the bag's nth row to V0 and V1.
#define ADD_ROW(n) \
	MOVWU (4*n)(R3), R7; \
	MADD  R2, R5, R7, R7; \
	VLD1  (R7), [V2.B16]; \
	SADDW(0, 2, 0);      \
	SADDW(1, 2, 1)

// func sumBagsVector(out []int16, table string, width int, bags []Bag)
TEXT ·sumBagsVector(SB), NOSPLIT, $0-72
	MOVD out_base+0(FP), R0
	MOVD table_base+24(FP), R1
	MOVD width+40(FP), R2
	MOVD bags_base+48(FP), R3
	MOVD bags_len+56(FP), R4
	ADD  R1, R2, R6 // the end of row 0

bag:
	MOVD R1, R5

columns:
	VEOR   V0.B16, V0.B16, V0.B16
	VEOR   V1.B16, V1.B16, V1.B16
	ADD_ROW(0)
	ADD_ROW(1)
	ADD_ROW(2)
	ADD_ROW(3)
	ADD_ROW(4)
	ADD_ROW(5)
	ADD_ROW(6)
	ADD_ROW(7)
	VST1.P [V0.H8, V1.H8], 32(R0)
	ADD    $16, R5
	CMP    R6, R5
	BLO    columns

	ADD  $32, R3
	SUB  $1, R4
	CBNZ R4, bag
	RET

// MULTIPLY adds the pair of inputs in register pair, times the weights in V4 to V7, to the four registers from sums.
// V4 and V6 hold the first input's weights, V5 and V7 the second's.
#define MULTIPLY(pair, sums) \
	SMLAL(0, 4, pair, 0, sums);   \
	SMLAL(1, 4, pair, 0, sums+1); \
	SMLAL(0, 6, pair, 0, sums+2); \
	SMLAL(1, 6, pair, 0, sums+3); \
	SMLAL(0, 5, pair, 1, sums);   \
	SMLAL(1, 5, pair, 1, sums+1); \
	SMLAL(0, 7, pair, 1, sums+2); \
	SMLAL(1, 7, pair, 1, sums+3)

// STORE turns the four registers from sums into a token's outputs. Without a residual it skips four instructions.
#define STORE(sums) \
	SQSHRN(0, sums, 0);   \
	SQSHRN(1, sums+1, 0); \
	SQSHRN(0, sums+2, 1); \
	SQSHRN(1, sums+3, 1); \
	SMAX(8, 0);           \
	SMAX(8, 1);           \
	CBZ  R3, 5(PC);       \
	VLD1 (R3), [V2.H8, V3.H8]; \
	SQADD(2, 0);          \
	SQADD(3, 1);          \
	ADD  R5, R3;          \
	VST1 [V0.H8, V1.H8], (R2); \
	ADD  R6, R2

// func convolveVector(t *tiling)
TEXT ·convolveVector(SB), NOSPLIT, $0-8
	MOVD t+0(FP), R0
	MOVD tiling_in(R0), R1
	MOVD tiling_out(R0), R2
	MOVD tiling_residual(R0), R3
	MOVD tiling_tiles(R0), R4
	MOVD tiling_inStride(R0), R5
	MOVD tiling_outStride(R0), R6
	MOVD tiling_tapStride(R0), R7
	MOVD tiling_biases(R0), R8
	MOVH tiling_floor(R0), R9
	VDUP R9, V8.H8
	ADD  R5, R5, R13
	ADD  R5, R13, R14

tile:
	VLD1 (R8), [V16.S4, V17.S4, V18.S4, V19.S4]
	VLD1 (R8), [V20.S4, V21.S4, V22.S4, V23.S4]
	VLD1 (R8), [V24.S4, V25.S4, V26.S4, V27.S4]
	VLD1 (R8), [V28.S4, V29.S4, V30.S4, V31.S4]
	MOVD tiling_weights(R0), R9
	MOVD tiling_taps(R0), R10
	MOVD R1, R11

tap:
	ADD R5, R11, R12 // the end of the first token's input

pair:
	VLD2.P 32(R9), [V4.H8, V5.H8]
	VLD2.P 32(R9), [V6.H8, V7.H8]
	FMOVS  (R11), F0
	FMOVS  (R11)(R5), F1
	FMOVS  (R11)(R13), F2
	FMOVS  (R11)(R14), F3
	MULTIPLY(0, 16)
	MULTIPLY(1, 20)
	MULTIPLY(2, 24)
	MULTIPLY(3, 28)
	ADD    $4, R11
	CMP    R12, R11
	BLO    pair

	SUB  R5, R11
	ADD  R7, R11
	SUB  $1, R10
	CBNZ R10, tap

	STORE(16)
	STORE(20)
	STORE(24)
	STORE(28)
	ADD  R5<<2, R1
	SUB  $1, R4
	CBNZ R4, tile
	RET
