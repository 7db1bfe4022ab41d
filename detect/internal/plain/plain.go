// Package plain undoes the ways in which a value hides from a pattern (escapes, URL
// encoding, entities, look-alike and invisible characters) and maps offsets back.
package plain

import (
	"errors"
	"math"
	"sort"
	"strings"
)

// Decoded is a text in its plainest spelling.
type Decoded struct {
	Text  string
	edits []edit
}

// An edit says that size bytes at Text[at:] stand for sourceSize bytes at the source's offset from.
// It is small because a text can have one for every other byte.
type edit struct {
	at, from         int32
	size, sourceSize uint8
}

var errTooLong = errors.New("the text is longer than 2 GB; split it")

// special marks the bytes that can open another spelling. No two-byte letter of the Latin,
// Greek or Cyrillic scripts has one, nor do the Chinese characters and Hangul under E4 to ED.
var special = [256]uint8{
	'\\': 1, '%': 1, '&': 1,
	0xC2: 1, 0xD8: 1, 0xD9: 1, 0xDB: 1, 0xE0: 1, 0xE1: 1, 0xE2: 1, 0xE3: 1, 0xEF: 1, 0xF0: 1, 0xF3: 1,
}

// Decode returns the plain spelling of source. It allocates only when that differs.
func Decode(source string) (Decoded, error) {
	if len(source) > math.MaxInt32 {
		return Decoded{}, errTooLong
	}
	var (
		out    strings.Builder
		edits  []edit
		copied int
	)
	for i := 0; i < len(source); i++ {
		for ; i+8 < len(source); i += 8 {
			if b := source[i : i+8]; special[b[0]]|special[b[1]]|special[b[2]]|special[b[3]]|special[b[4]]|special[b[5]]|special[b[6]]|special[b[7]] != 0 {
				break
			}
		}
		for i < len(source)-1 && special[source[i]] == 0 {
			i++
		}
		if special[source[i]] == 0 {
			continue
		}
		r, n := respell(source[i:])
		if n == 0 {
			continue
		}
		if edits == nil {
			out.Grow(len(source))
		}
		out.WriteString(source[copied:i])
		at := out.Len()
		if r != invisible {
			out.WriteRune(r)
		}
		edits = append(edits, edit{int32(at), int32(i), uint8(out.Len() - at), uint8(n)})
		copied = i + n
		i = copied - 1
	}
	if edits == nil {
		return Decoded{Text: source}, nil
	}
	out.WriteString(source[copied:])
	return Decoded{out.String(), edits}, nil
}

// Source returns the range of the source that the non-empty Text[start:end] came from.
// Invisible characters next to the range stay outside it.
func (d Decoded) Source(start, end int) (int, int) {
	start, _ = d.origin(start)
	_, end = d.origin(end - 1)
	return start, end
}

// origin returns the range of the source that the byte Text[i] came from.
func (d Decoded) origin(i int) (start, end int) {
	n := sort.Search(len(d.edits), func(k int) bool { return int(d.edits[k].at) > i })
	if n == 0 {
		return i, i + 1
	}
	e := d.edits[n-1]
	after := int(e.from) + int(e.sourceSize)
	past := i - int(e.at) - int(e.size)
	if past < 0 {
		return int(e.from), after
	}
	return after + past, after + past + 1
}
