package rules

import (
	"encoding/base64"
	"strings"
	"unicode/utf8"
)

// base64 reports whether the run holds text, and hands that on to be scanned.
func (s *scanner) base64(start, end int) bool {
	// A block that began in the part of the text before this one is decoded there.
	above := s.back(start, 32, space, "")
	begun := s.from > 0 && above < s.from && above < start && above-s.back(above, 80, alnum, "+/") == end-start && end-start >= 60
	if !begun && !opensText(s.text[start:end]) {
		return false
	}
	// Tools wrap base64 at a fixed width, and only its last line may be shorter.
	for width, line := end-start, end-start; width >= 60 && width%4 == 0 && line == width && s.at(end-1) != '=' && (!begun || end < s.to); {
		next := s.skip(end, 32, space, "")
		stop := s.skip(s.skip(next, width, alnum, "+/"), 2, 0, "=")
		if line = stop - next; line == 0 || line%4 != 0 || !s.oneOf(end, "\r\n") || !s.oneOf(stop, "\r\n\"'") {
			break
		}
		end = stop
	}
	if s.read.token = end; begun {
		return true
	}
	text, ok := decodeText(s.text[start:end])
	if ok {
		s.encoded = append(s.encoded, Encoded{start, end, text})
	}
	return ok
}

// opensText decodes the first characters of a run, to turn nearly all identifiers away without allocating.
func opensText(run string) bool {
	var in [16]byte
	var out [12]byte
	size := copy(in[:], strings.TrimRight(run, "=")) &^ 3
	for i, c := range in[:size] {
		in[i] = byte(standardAlphabet(rune(c)))
	}
	n, err := base64.RawStdEncoding.Decode(out[:], in[:size])
	for head := out[:n]; len(head) > 0 && utf8.FullRune(head); {
		r, size := utf8.DecodeRune(head)
		if isBinary(r) {
			return false
		}
		head = head[size:]
	}
	return err == nil
}

// decodeText returns the text in a base64 run of either alphabet. A few stray bytes, as from
// a file in an old encoding, do not make it binary.
func decodeText(run string) (string, bool) {
	run = strings.Map(standardAlphabet, run)
	if len(run)%4 == 1 {
		run = run[:len(run)-1]
	}
	raw, err := base64.RawStdEncoding.DecodeString(run)
	text, stray := string(raw), 0
	for _, r := range text {
		if isBinary(r) {
			stray++
		}
	}
	return text, err == nil && text != "" && stray <= len(text)/32
}

func standardAlphabet(r rune) rune {
	switch r {
	case '-':
		return '+'
	case '_':
		return '/'
	case '=', ' ', '\t', '\r', '\n':
		return -1
	}
	return r
}

func isBinary(r rune) bool {
	return r == utf8.RuneError || r < ' ' && classes[r]&space == 0 || r == 0x7F
}
