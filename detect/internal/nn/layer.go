package nn

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
)

const (
	// The vector code computes a tile of this many tokens and outputs at a time.
	tileRows, tileWidth = 4, 16
	// weightShift is how many of a weight's bits are its fraction. The vector code has it too.
	weightShift = 12
	maxDilation = 4
)

// A layer is a convolution over tokens. With one tap it is a plain dense layer.
type layer struct {
	shape
	biases []int32
	// weights are ordered as the vector code reads them: by tile of outputs, tap, pair of inputs, output, input.
	weights []int16
}

type shape struct {
	Inputs, Outputs int32
	// Taps is how many tokens an output reads, Dilation apart and centred on its own.
	Taps, Dilation int32
	// Rectified turns negative outputs into 0. Residual then adds the token's input.
	Rectified, Residual bool
}

func (l *layer) inputs() int  { return int(l.Inputs) }
func (l *layer) outputs() int { return int(l.Outputs) }

// floor is the lowest output before the residual is added.
func (l *layer) floor() int16 {
	if l.Rectified {
		return 0
	}
	return math.MinInt16
}

// firstInput is where, in a padded input, the first tap of the first token starts.
func (l *layer) firstInput() int { return (padding - int(l.Taps/2*l.Dilation)) * l.inputs() }

func (l *layer) read(r io.Reader) error {
	if err := binary.Read(r, binary.LittleEndian, &l.shape); err != nil {
		return err
	}
	if l.Inputs%tileWidth != 0 || l.Outputs%tileWidth != 0 || l.Taps/2*l.Dilation > maxDilation {
		return fmt.Errorf("the shape %+v does not fit the vector code", l.shape)
	}
	l.biases, l.weights = make([]int32, l.Outputs), make([]int16, l.Outputs*l.Taps*l.Inputs)
	if err := binary.Read(r, binary.LittleEndian, l.biases); err != nil {
		return err
	}
	return binary.Read(r, binary.LittleEndian, l.weights)
}

func saturate(n int32) int16 { return int16(min(max(n, math.MinInt16), math.MaxInt16)) }
