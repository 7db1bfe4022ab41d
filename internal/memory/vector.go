package memory

import (
	"math"
	"math/bits"
)

// A vector is an embedding, with one signed byte for each dimension.
type vector struct {
	parts  []byte
	signs  []uint64 // a bit for each dimension, for a first rough comparison
	length float64
}

// quantise returns the bytes that are stored for an embedding. Only its direction matters.
func quantise(embedding []float64) []byte {
	largest := math.SmallestNonzeroFloat32
	for _, part := range embedding {
		largest = max(largest, math.Abs(part))
	}
	parts := make([]byte, len(embedding))
	for i, part := range embedding {
		parts[i] = byte(int8(math.Round(part / largest * math.MaxInt8)))
	}
	return parts
}

func newVector(parts []byte) vector {
	v := vector{parts: parts, signs: make([]uint64, (len(parts)+63)/64)}
	for i, part := range parts {
		v.signs[i/64] |= uint64(part>>7) << (i % 64)
	}
	v.length = math.Sqrt(float64(dot(parts, parts)))
	return v
}

func dot(a, b []byte) (sum int) {
	b = b[:len(a)]
	for i, part := range a {
		sum += int(int8(part)) * int(int8(b[i]))
	}
	return sum
}

func (v *vector) comparable(w *vector) bool {
	return v.length > 0 && w.length > 0 && len(v.parts) == len(w.parts)
}

func (v *vector) cosine(w *vector) float64 {
	if !v.comparable(w) {
		return 0
	}
	return float64(dot(v.parts, w.parts)) / (v.length * w.length)
}

// distance counts the dimensions in which two comparable vectors differ in sign.
func (v *vector) distance(w *vector) (count int) {
	for i, signs := range v.signs {
		count += bits.OnesCount64(signs ^ w.signs[i])
	}
	return count
}
