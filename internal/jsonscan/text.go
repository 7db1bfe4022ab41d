package jsonscan

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
	"unsafe"
)

// Eight bytes are tested at once, as one number. A test sets the top bit of the
// first byte that matches; what it does to later bytes is not to be relied on.
const (
	lows  = 0x0101010101010101
	highs = 0x8080808080808080
)

func bytesBelow(word uint64, limit byte) uint64 { return (word - lows*uint64(limit)) &^ word & highs }

// shortEscapes gives what the letter after a backslash stands for, and 0 for u and for mistakes.
var shortEscapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// special marks the bytes that a string cannot hold as they are.
func special(word uint64) uint64 {
	// Flipping one bit puts the quote next to the control characters.
	return bytesBelow(word^(lows*2), ' '+1) | bytesBelow(word^(lows*'\\'), 1)
}

// text passes the string that starts at s.at. If it has escapes, it is decoded on
// the way, and decoded is one more than its index in s.texts.
func (s *scanner) text() (decoded int32, ok bool) {
	src, start := s.src, s.at+1
	at := start
	for at+8 <= len(src) && special(binary.LittleEndian.Uint64(src[at:])) == 0 {
		at += 8
	}
	for at < len(src) && src[at] != '"' && src[at] != '\\' && src[at] >= ' ' {
		at++
	}
	if s.at = at; at == len(src) || src[at] != '\\' {
		return 0, s.take('"')
	}
	if s.room == nil { // no escape is shorter than what it stands for, so this holds every string
		s.room = make([]byte, len(src)-start)
	}
	size := s.unescape(copy(s.room, src[start:at]))
	s.texts, s.room = append(s.texts, unsafe.String(&s.room[0], size)), s.room[size:]
	return int32(len(s.texts)), s.take('"')
}

// unescape decodes into s.room[to:] up to the closing quote or a mistake, and returns where it ended there.
func (s *scanner) unescape(to int) int {
	src, room, at := s.src, s.room, s.at
	for at < len(src) {
		if at+8 <= len(src) { // all eight are copied; what follows a special byte is overwritten later
			word := binary.LittleEndian.Uint64(src[at:])
			binary.LittleEndian.PutUint64(room[to:], word)
			marks := special(word)
			if marks == 0 {
				at, to = at+8, to+8
				continue
			}
			plain := bits.TrailingZeros64(marks) / 8
			at, to = at+plain, to+plain
		}
		switch c := src[at]; {
		case c == '\\' && at+1 < len(src) && shortEscapes[src[at+1]] != 0:
			room[to] = shortEscapes[src[at+1]]
			at, to = at+2, to+1
		case c == '\\' && isUnicodeEscape(unsafe.String(&src[at], len(src)-at)):
			r, size := escapeAt(unsafe.String(&src[at], len(src)-at))
			at, to = at+size, to+utf8.EncodeRune(room[to:], r)
		case c == '"' || c == '\\' || c < ' ':
			s.at = at
			return to
		default:
			room[to] = c
			at, to = at+1, to+1
		}
	}
	s.at = at
	return to
}

func isUnicodeEscape(s string) bool {
	return len(s) >= 6 && s[0] == '\\' && s[1] == 'u' && isHex(s[2]) && isHex(s[3]) && isHex(s[4]) && isHex(s[5])
}

func isHex(c byte) bool { return c-'0' <= 9 || (c|0x20)-'a' <= 5 }
