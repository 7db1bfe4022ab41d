// Package hashnet is a neural network with one hidden layer over hashed features. Its weights are bytes that are
// read where they lie, so an embedded model needs no loading.
package hashnet

import (
	"math"
)

const (
	// Classes is the number of outputs. Class 0 is "nothing".
	Classes = 4

	width = 32 // hidden units
	// A feature's weight w is stored as the byte w*scale + zero.
	scale = 64
	zero  = 128
	// The output layer comes first, as 16-bit numbers with this scale.
	outputScale = 2048
	outputSize  = width * Classes * 2
)

// A Feature is the hash of one fact about an input.
type Feature uint16

// Hash makes the feature that says: the fact numbered kind has this value.
func Hash(kind int, value uint64) Feature {
	h := (value + uint64(kind)*0xD6E8FEB86659FD93) * 0x9E3779B97F4A7C15
	return Feature((h ^ h>>32) * 0xD6E8FEB86659FD93 >> 48)
}

// A Net is a trained network, as Train returns it.
type Net string

// Predict returns the probability of each class.
func (n Net) Predict(features []Feature) [Classes]float32 {
	rows := string(n[outputSize:])
	mask := len(rows)/width - 1
	var hidden [width]int32
	// Four units share a 64-bit sum, 16 bits each, which has room for 256 rows.
	for len(features) > 0 {
		batch := features[:min(len(features), 256)]
		features = features[len(batch):]
		const even = 0x00FF00FF00FF00FF
		var a0, a1, b0, b1, c0, c1, d0, d1 uint64
		for _, f := range batch {
			row := rows[(int(f)&mask)*width:][:width]
			a, b, c, d := uint64At(row), uint64At(row[8:]), uint64At(row[16:]), uint64At(row[24:])
			a0, a1, b0, b1 = a0+a&even, a1+a>>8&even, b0+b&even, b1+b>>8&even
			c0, c1, d0, d1 = c0+c&even, c1+c>>8&even, d0+d&even, d1+d>>8&even
		}
		offset := int32(zero * len(batch))
		for i, sum := range [...]uint64{a0, a1, b0, b1, c0, c1, d0, d1} {
			units := hidden[i/2*8+i%2:][:7]
			units[0] += int32(uint16(sum)) - offset
			units[2] += int32(uint16(sum>>16)) - offset
			units[4] += int32(uint16(sum>>32)) - offset
			units[6] += int32(sum>>48) - offset
		}
	}
	var s0, s1, s2, s3 int64
	output := string(n[:outputSize])
	for unit, h := range &hidden {
		active, w := int64(max(h, 0)), uint64At(output[unit*8:])
		s0 += active * int64(int16(w))
		s1 += active * int64(int16(w>>16))
		s2 += active * int64(int16(w>>32))
		s3 += active * int64(int16(w>>48))
	}
	const unit = 1.0 / (scale * outputScale)
	return softmax([Classes]float32{float32(s0) * unit, float32(s1) * unit, float32(s2) * unit, float32(s3) * unit})
}

func uint64At(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

func softmax(scores [Classes]float32) (p [Classes]float32) {
	top := max(scores[0], scores[1], scores[2], scores[3])
	var total float32
	for i, s := range scores {
		// Most inputs are clear cases, which this decides without an exponential.
		if s == top {
			p[i] = 1
		} else if s > top-7 {
			p[i] = float32(math.Exp(float64(s - top)))
		}
		total += p[i]
	}
	for i := range p {
		p[i] /= total
	}
	return p
}
