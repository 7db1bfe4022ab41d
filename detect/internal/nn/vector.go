//go:build (amd64 || arm64) && !purego

package nn

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

// Every arm64 processor has NEON.
var hasVectors = runtime.GOARCH == "arm64" || cpu.X86.HasAVX2

func sumBags(out []int16, table string, width int, bags []Bag) {
	if !hasVectors {
		sumBagsPortable(out, table, width, bags)
		return
	}
	sumBagsVector(out, table, width, bags)
}

// A tiling is one column of tiles, as the vector code wants it. Strides count bytes.
type tiling struct {
	in, out, weights *int16
	residual         *int16 // nil for none
	biases           *int32
	tiles, taps      int
	inStride         int // from one token's input to the next's
	outStride        int
	tapStride        int
	floor            int16
}

func convolve(l *layer, out, in []int16, rows int) {
	if !hasVectors {
		convolvePortable(l, out, in, rows)
		return
	}
	t := tiling{
		in: &in[l.firstInput()], tiles: (rows + tileRows - 1) / tileRows, taps: int(l.Taps), floor: l.floor(),
		inStride: 2 * l.inputs(), outStride: 2 * l.outputs(), tapStride: 2 * l.inputs() * int(l.Dilation),
	}
	for first := 0; first < l.outputs(); first += tileWidth {
		at := padding*l.outputs() + first
		t.out, t.biases, t.weights = &out[at], &l.biases[first], &l.weights[first*t.taps*l.inputs()]
		if l.Residual {
			t.residual = &in[at]
		}
		convolveColumn(&t)
	}
}

//go:noescape
func sumBagsVector(out []int16, table string, width int, bags []Bag)

//go:noescape
func convolveVector(t *tiling)
