package model

import (
	"encoding/binary"
	"math"
	"math/bits"
	"runtime"
)

// A Model is a header of float32s (each lane's scale, then the Outcome weights of the measures) and a hash table.
// A bucket holds the 16-bit marks of four features, then their weights, a byte each. It is read in place.
type Model string

const (
	headerBytes = 4 * (Lanes + Measures)
	buckets     = 40_000
	slots       = 4
	markBytes   = 2 * slots
	bucketBytes = markBytes + slots*Lanes
	zeroWeight  = 128
)

func (m Model) number(i int) float64 {
	return float64(math.Float32frombits(binary.LittleEndian.Uint32([]byte(m[4*i : 4*i+4]))))
}

// place returns the offset of key's bucket, and its mark. Mark 0 is a free slot.
func place(key uint32) (at int, mark uint16) {
	return headerBytes + int(uint64(key*0x9E3779B1)*buckets>>32)*bucketBytes, max(uint16(key), 1)
}

// fetch brings the buckets of keys into the processor's cache. Between two requests they leave it, and
// a loop that does nothing else waits for many of them at once.
func (m Model) fetch(keys []uint32) {
	var touched byte
	for _, key := range keys {
		at, _ := place(key)
		touched |= m[at] | m[at+bucketBytes-1]
	}
	runtime.KeepAlive(touched)
}

// sum adds up the weights of keys. It works on four 16-bit numbers at a time and
// does not branch on what it loads.
func (m Model) sum(keys []uint32) (sums [Lanes]int32) {
	const ones, lowBytes = 0x0001_0001_0001_0001, 0x00FF_00FF_00FF_00FF
	for len(keys) > 0 {
		chunk := keys[:min(len(keys), 256)] // more could overflow 16 bits
		keys = keys[len(chunk):]
		var even, odd, last, found uint64
		for _, key := range chunk {
			at, mark := place(key)
			bucket := m[at : at+bucketBytes]
			differences := binary.LittleEndian.Uint64([]byte(bucket[:markBytes])) ^ uint64(mark)*ones
			slot := bits.TrailingZeros64((differences-ones)&^differences&(ones<<15)) / 16
			mask := uint64(slot/slots) - 1 // 0 if no mark matches
			row := bucket[markBytes+slot%slots*Lanes:][:Lanes]
			first := binary.LittleEndian.Uint64([]byte(row[:8])) & mask
			even += first & lowBytes
			odd += first >> 8 & lowBytes
			last += (uint64(row[8]) | uint64(row[9])<<16) & mask
			found -= mask
		}
		for lane, total := range [Lanes]uint64{even, odd, even >> 16, odd >> 16, even >> 32, odd >> 32, even >> 48, odd >> 48, last, last >> 16} {
			sums[lane] += int32(uint16(total)) - int32(found)*zeroWeight
		}
	}
	return sums
}

// A Feature is a key with its weights.
type Feature struct {
	Key     uint32
	Weights Weights
}

// Pack quantises features into a model. One whose bucket is full is left out, so the weightiest must come first.
func Pack(features []Feature, measures [Measures]float64) Model {
	var scale Weights
	for _, f := range features {
		for lane, w := range f.Weights {
			scale[lane] = max(scale[lane], math.Abs(w)/math.MaxInt8, 1e-9)
		}
	}
	m := make([]byte, headerBytes+buckets*bucketBytes)
	for i, number := range append(scale[:], measures[:]...) {
		binary.LittleEndian.PutUint32(m[4*i:], math.Float32bits(float32(number)))
	}
	used := map[int]int{}
	for _, f := range features {
		at, mark := place(f.Key)
		if slot := used[at]; slot < slots {
			used[at]++
			binary.LittleEndian.PutUint16(m[at+2*slot:], mark)
			for lane, w := range f.Weights {
				m[at+markBytes+slot*Lanes+lane] = byte(zeroWeight + math.Round(w/scale[lane]))
			}
		}
	}
	return Model(m)
}
