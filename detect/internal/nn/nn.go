// Package nn runs the small convolutional networks that find names, addresses and private documents.
//
// All arithmetic is on integers. AVX2, AVX-512, NEON and plain Go therefore give the same bits, and replicas on different
// processors agree on every finding.
package nn

import (
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strings"
)

const (
	// One is the number 1 in a network's outputs, which are logits.
	One = 256
	// BagSize is how many rows of a network's table are added up to make one vector of its input.
	BagSize = 8
)

// A Bag lists rows of a network's table. Row 0 is all zeros.
type Bag [BagSize]uint32

// A Net turns a sequence of tokens, each described by a fixed number of bags, into a row of outputs for each.
type Net struct {
	width  int    // of a row of the table
	table  string // rows of int8
	layers []layer
	// head, if the network has one, turns what Classify pools from all tokens into one row.
	head []layer
}

// Load reads a network as train/network/export.py writes it. The table is not copied, so a row costs memory only
// once it is used.
func Load(file string) (*Net, error) {
	r := strings.NewReader(file)
	var header struct{ Rows, Width, Layers, HeadLayers int32 }
	if err := binary.Read(r, binary.LittleEndian, &header); err != nil {
		return nil, fmt.Errorf("reading a network: %w", err)
	}
	layers := make([]layer, header.Layers+header.HeadLayers)
	for i := range layers {
		if err := layers[i].read(r); err != nil {
			return nil, fmt.Errorf("reading layer %d: %w", i, err)
		}
	}
	if r.Len() != int(header.Rows*header.Width) {
		return nil, fmt.Errorf("reading a network's table: %w", io.ErrUnexpectedEOF)
	}
	return &Net{int(header.Width), file[len(file)-r.Len():], layers[:header.Layers], layers[header.Layers:]}, nil
}

// MustLoad is Load for a file that is part of the program.
func MustLoad(file string) *Net {
	net, err := Load(file)
	if err != nil {
		panic(err)
	}
	return net
}

// Rows returns how many rows the table has.
func (n *Net) Rows() int { return len(n.table) / n.width }

// Output holds a row of logits for each token. It is valid until its Scratch is used again.
type Output struct {
	values []int16
	width  int
}

// Row returns the logits of token i. A network may use fewer than there are.
func (o Output) Row(i int) []int16 { return o.values[i*o.width:][:o.width] }

// Scratch is the memory that a network works in. The zero value is ready to use, by one goroutine at a time.
type Scratch struct{ in, out []int16 }

// Run returns the outputs for each token. Every row in bags must be below Rows.
func (n *Net) Run(s *Scratch, bags []Bag) Output {
	width := n.layers[0].inputs()
	tokens := len(bags) * n.width / width
	if tokens == 0 {
		return Output{}
	}
	sumBags(padded(&s.in, tokens, width), n.table, n.width, bags)
	return s.through(n.layers, tokens)
}

// sumShift divides a sum over tokens by 64, which keeps that of a passage within 16 bits.
const sumShift = 6

// Classify returns one row of logits for all the tokens, of which there must be at least one. It judges them by
// the highest value and the sum of each output.
func (n *Net) Classify(s *Scratch, bags []Bag) []int16 {
	outputs := n.Run(s, bags)
	highest, sums := slices.Clone(outputs.Row(0)), make([]int32, outputs.width)
	for row := range slices.Chunk(outputs.values, outputs.width) {
		for i, value := range row {
			highest[i] = max(highest[i], value)
			sums[i] += int32(value)
		}
	}
	pooled := padded(&s.in, 1, 2*outputs.width)
	copy(pooled, highest)
	for i, sum := range sums {
		pooled[outputs.width+i] = saturate(sum >> sumShift)
	}
	return s.through(n.head, 1).Row(0)
}

// through passes the rows in s.in through the layers.
func (s *Scratch) through(layers []layer, rows int) Output {
	var out Output
	for i := range layers {
		l := &layers[i]
		out = Output{padded(&s.out, rows, l.outputs()), l.outputs()}
		convolve(l, s.out, s.in, rows)
		// The vector code writes whole tiles, so the last one may have run into the padding.
		clear(s.out[(padding+rows)*out.width:])
		s.in, s.out = s.out, s.in
	}
	return out
}

// padding is how many rows of zeros lie on either side of a layer's input: a tile's overhang and the widest dilation.
const padding = tileRows + maxDilation

// padded sizes *buffer for the rows and their padding, and returns the rows, which may hold anything.
func padded(buffer *[]int16, rows, width int) []int16 {
	size := (rows + 2*padding) * width
	*buffer = slices.Grow((*buffer)[:0], size)[:size]
	start, end := padding*width, (padding+rows)*width
	clear((*buffer)[:start])
	clear((*buffer)[end:])
	return (*buffer)[start:end]
}
