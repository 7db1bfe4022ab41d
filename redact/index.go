package redact

import (
	"math/rand/v2"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/sluice-proxy/sluice/detect"
)

// An Index finds known values again wherever they stand as whole tokens, in the same
// letter case, and long secrets inside other tokens too. It keeps keyed hashes of them,
// never the values. The zero Index is empty. Searches may run concurrently, but not beside Add.
//
// Deprecated: This is the proxy's own plumbing. It keeps working, but is not meant for other programs.
type Index struct {
	seed   uint64
	values int
	kinds  []detect.Kind
	known  map[uint64]int32 // each value's place in kinds

	// Values are indexed by their first bytes, the head, so that only a few lengths are tried at each position.
	sizes [len(headLens)][]int // for each length of head, the largest first
	heads map[uint64]uint64    // a bit for each size, modulo 64, of the values with that head

	starts filter // each value's first three bytes
	inside filter // every four bytes near a value's start
	// The search looks only at the four bytes at every stride-th place. Every value is long enough to cover one such place.
	stride int
}

const (
	minValue  = 3
	maxStride = 8
	// A search may hash this many bytes for each byte of its text, and each size that it tries counts as a few.
	workPerByte, workPerTry = 2048, 32
)

// A value's head is its first 24 bytes, or its first three if it is shorter than that.
var headLens = [...]int{24, minValue}

// Len returns the number of values.
func (x *Index) Len() int { return x.values }

// Add makes value known. Everyday words and values of one or two bytes are left
// out: a customer called Will is no reason to hide every "Will".
//
// The value is also known as JSON, JavaScript and URLs spell it.
func (x *Index) Add(kind detect.Kind, value string) {
	if x.add(kind, value) {
		x.values++
		eachSpelling(value, func(spelling string) { x.add(kind, spelling) })
	}
}

// add reports whether value is new, and worth knowing.
func (x *Index) add(kind detect.Kind, value string) bool {
	if x.known == nil {
		x.seed, x.stride, x.known, x.heads = rand.Uint64(), maxStride, map[uint64]int32{}, map[uint64]uint64{}
	}
	sum := x.hash(value)
	if _, known := x.known[sum]; known || len(value) < minValue || detect.Ordinary(value) {
		return false
	}
	if !slices.Contains(x.kinds, kind) {
		x.kinds = append(x.kinds, kind)
	}
	x.known[sum] = int32(slices.Index(x.kinds, kind))

	class := slices.IndexFunc(headLens[:], func(head int) bool { return len(value) >= head })
	x.heads[x.hash(value[:headLens[class]])] |= 1 << (len(value) % 64)
	if at, listed := slices.BinarySearchFunc(x.sizes[class], len(value), largestFirst); !listed {
		x.sizes[class] = slices.Insert(x.sizes[class], at, len(value))
	}

	x.starts.add(three(value))
	x.stride = min(x.stride, len(value)-3)
	for i := range x.stride {
		x.inside.add(four(value[i:]))
	}
	return true
}

// hash may confuse two texts once in 2^64, which would only hide one too many.
func (x *Index) hash(text string) uint64 { return xxh3.HashStringSeed(text, x.seed) }

// Find returns the known values in text, the longest at each place. They may overlap.
// It leaves out those that lie within one of except, which are ordered by Start.
//
// It takes linear time. If a text repeats the start of a long value too often for that, as when one
// name is written a million times, the rest of the text is returned as one value.
func (x *Index) Find(text string, except ...detect.Finding) []detect.Finding {
	return x.find(text, standsApart, except)
}

// FindRestored is Find for a text that a model wrote. A marker stands apart wherever it is
// put, but its value may then have run into the text around it, as in "Annas" or "id4821937".
func (x *Index) FindRestored(text string, except ...detect.Finding) []detect.Finding {
	return x.find(text, mayBeRestored, except)
}

func (x *Index) find(text string, counts placeRule, except []detect.Finding) (found []detect.Finding) {
	if x.values == 0 {
		return nil
	}
	covered, work := 0, workPerByte*len(text)
	search := func(from, to int) {
		for i := from; i < min(to, len(text)+1-minValue) && covered < len(text); i++ {
			if !x.starts.mayHold(three(text[i : i+3])) {
				continue
			}
			for ; len(except) > 0 && except[0].Start <= i; except = except[1:] {
				covered = max(covered, except[0].End)
			}
			if f, ok := x.at(text, i, covered, counts, &work); ok {
				found, covered = append(found, f), f.End
			}
		}
	}
	if x.stride == 0 {
		search(0, len(text))
		return found
	}
	for i := x.inside.next(text, x.stride-1, x.stride); i >= 0; i = x.inside.next(text, i+x.stride, x.stride) {
		search(i+1-x.stride, i+1)
	}
	return found
}

// at returns the longest value that starts at start and reaches past covered. It takes the bytes that it hashes from work.
func (x *Index) at(text string, start, covered int, counts placeRule, work *int) (detect.Finding, bool) {
	for class, head := range headLens {
		if start+head > len(text) || len(x.sizes[class]) == 0 {
			continue
		}
		sizes := x.heads[x.hash(text[start:start+head])]
		if sizes == 0 {
			continue
		}
		fitting, _ := slices.BinarySearchFunc(x.sizes[class], len(text)-start, largestFirst)
		for _, size := range x.sizes[class][fitting:] {
			end := start + size
			if end <= covered {
				break
			}
			if *work -= workPerTry; sizes>>(size%64)&1 == 0 {
				continue
			}
			if *work -= size; *work < 0 && class == 0 {
				return detect.Finding{Kind: x.strictestKind(), Start: start, End: len(text), Rule: "repeat"}, true
			}
			if kind, ok := x.known[x.hash(text[start:end])]; ok {
				if f := (detect.Finding{Kind: x.kinds[kind], Start: start, End: end, Rule: "repeat"}); counts(text, f) {
					return f, true
				}
			}
		}
	}
	return detect.Finding{}, false
}

func largestFirst(a, b int) int { return b - a }

// strictestKind is the kind of a stretch that may hold any of the values.
func (x *Index) strictestKind() detect.Kind {
	return x.kinds[max(slices.IndexFunc(x.kinds, func(kind detect.Kind) bool { return Entry{Kind: kind}.Secret() }), 0)]
}
