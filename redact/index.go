package redact

import (
	"math/rand/v2"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	"github.com/sluice-proxy/sluice/detect"
)

// An Index finds known values again wherever they stand as whole tokens, in the
// same letter case. It keeps keyed hashes of them, never the values. The zero
// Index is empty. Find may be called concurrently, but not beside Add.
type Index struct {
	seed    uint64
	values  int
	starts  filter             // each value's first three bytes
	inside  filter             // every four bytes near the start of a long value
	short   bool               // some value is not long
	lengths map[uint64][]int32 // by a hash of a value's head, longest first
	kinds   map[xxh3.Uint128]detect.Kind
}

const (
	gramLen = 3
	// A long value covers one of every stride places of a text with four bytes,
	// so while all values are long, only those places need a look.
	stride  = 8
	longLen = stride + 3
	// Values at least this long are filed under this much of their start, so
	// that few share a list however many there are.
	headLen = 24
)

// Len returns the number of values.
func (x *Index) Len() int { return x.values }

// Add makes value known. Everyday words and values of one or two bytes are left
// out: a customer called Will is no reason to hide every "Will".
//
// The value is also known as JSON, JavaScript and URLs spell it.
func (x *Index) Add(kind detect.Kind, value string) {
	if !x.add(kind, value) {
		return
	}
	x.values++
	for _, spelling := range spellings(value) {
		if spelling != value {
			x.add(kind, spelling)
		}
	}
}

// add reports whether value is new, and worth knowing.
func (x *Index) add(kind detect.Kind, value string) bool {
	if len(value) < gramLen || detect.Ordinary(value) {
		return false
	}
	if x.kinds == nil {
		x.seed, x.lengths, x.kinds = rand.Uint64(), map[uint64][]int32{}, map[xxh3.Uint128]detect.Kind{}
	}
	sum := xxh3.HashString128Seed(value, x.seed)
	if _, known := x.kinds[sum]; known {
		return false
	}
	x.kinds[sum] = kind
	x.starts.add(three(value))
	x.short = x.short || len(value) < longLen
	for i := 0; i < stride && !x.short; i++ {
		x.inside.add(four(value[i:]))
	}

	head := value[:gramLen]
	if len(value) >= headLen {
		head = value[:headLen]
	}
	key := xxh3.HashStringSeed(head, x.seed)
	lengths := x.lengths[key]
	if at, listed := slices.BinarySearchFunc(lengths, int32(len(value)), func(a, b int32) int { return int(b - a) }); !listed {
		x.lengths[key] = slices.Insert(lengths, at, int32(len(value)))
	}
	return true
}

// A filter says of a few bytes that they were never added, or that they may have been.
type filter [256]uint64

func (f *filter) add(gram uint32) {
	h := gram * 0x9e3779b1
	f[h>>24] |= 1 << (h >> 18 % 64)
}

func (f *filter) mayHold(gram uint32) bool {
	h := gram * 0x9e3779b1
	return f[h>>24]>>(h>>18%64)&1 != 0
}

func three(s string) uint32 { return uint32(s[2])<<16 | uint32(s[1])<<8 | uint32(s[0]) }

func four(s string) uint32 {
	return uint32(s[3])<<24 | uint32(s[2])<<16 | uint32(s[1])<<8 | uint32(s[0])
}

// Find returns the known values in text, the longest at each place. They may overlap.
func (x *Index) Find(text string) []detect.Finding {
	if x.kinds == nil {
		return nil
	}
	if x.short {
		return x.between(nil, text, 0, len(text))
	}
	var found []detect.Finding
	for i := stride - 1; i+4 <= len(text); i += stride {
		if x.inside.mayHold(four(text[i : i+4])) {
			found = x.between(found, text, i+1-stride, i+1)
		}
	}
	return found
}

// between appends the values that start in text[from:to].
func (x *Index) between(found []detect.Finding, text string, from, to int) []detect.Finding {
	for i := from; i < min(to, len(text)+1-gramLen); i++ {
		if !x.starts.mayHold(three(text[i : i+3])) {
			continue
		}
		covered := 0
		if len(found) > 0 {
			covered = found[len(found)-1].End
		}
		if f, ok := x.at(text, i, covered); ok {
			found = append(found, f)
		}
	}
	return found
}

// at returns the longest value that starts at start and reaches past covered.
func (x *Index) at(text string, start, covered int) (detect.Finding, bool) {
	if !isBorder(text, start) {
		return detect.Finding{}, false
	}
	for _, head := range [...]int{headLen, gramLen} {
		if start+head > len(text) {
			continue
		}
		for _, length := range x.lengths[xxh3.HashStringSeed(text[start:start+head], x.seed)] {
			end := start + int(length)
			if end > len(text) || end <= covered || !isBorder(text, end) {
				continue
			}
			if kind, ok := x.kinds[xxh3.HashString128Seed(text[start:end], x.seed)]; ok {
				return detect.Finding{Kind: kind, Start: start, End: end, Rule: "repeat"}, true
			}
		}
	}
	return detect.Finding{}, false
}

// isBorder reports whether a token can start or end at i.
func isBorder(text string, i int) bool {
	if i == 0 || i == len(text) {
		return true
	}
	before, _ := utf8.DecodeLastRuneInString(text[:i])
	after, _ := utf8.DecodeRuneInString(text[i:])
	if !joins(before) || !joins(after) {
		return true
	}
	// In \nAnna, %20Anna and \u53ebAnna the letter or digit before belongs to an escape.
	return i >= 2 && text[i-2] == '\\' && strings.ContainsRune("nrt", before) || i >= 3 && text[i-3] == '%' || i >= 6 && text[i-6:i-4] == `\u`
}

// joins reports whether r runs into its neighbours to form a word. In scripts
// without spaces, and before Korean particles, a value can end anywhere.
func joins(r rune) bool {
	if r < utf8.RuneSelf {
		return isAlnum(byte(r))
	}
	return (unicode.IsLetter(r) || unicode.IsDigit(r)) &&
		!unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}
