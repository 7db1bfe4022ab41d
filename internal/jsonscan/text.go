package jsonscan

import (
	"encoding/binary"
	"math/bits"
)

// Eight bytes are tested at once, as one number. A test sets the top bit of the
// first byte that matches; what it does to later bytes is not to be relied on.
const (
	lows  = 0x0101010101010101
	highs = 0x8080808080808080
)

func bytesBelow(word uint64, limit byte) uint64 { return (word - lows*uint64(limit)) &^ word & highs }

func bytesEqual(word uint64, c byte) uint64 { return bytesBelow(word^(lows*uint64(c)), 1) }

// shortEscapes gives what the letter after a backslash stands for, and 0 for u and for mistakes.
var shortEscapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// text passes the string that starts at s.at.
func (s *scanner) text() bool {
	src, at := s.src, s.at+1
	for at < len(src) {
		if at+8 <= len(src) {
			word := binary.LittleEndian.Uint64(src[at:])
			special := bytesEqual(word, '"') | bytesEqual(word, '\\') | bytesBelow(word, ' ')
			if special == 0 {
				at += 8
				continue
			}
			at += bits.TrailingZeros64(special) / 8
		}
		switch c := src[at]; {
		case c == '\\' && at+1 < len(src) && shortEscapes[src[at+1]] != 0:
			at += 2
		case c == '"':
			s.at = at + 1
			return true
		case c == '\\' && at+5 < len(src) && src[at+1] == 'u' && isHex(src[at+2]) && isHex(src[at+3]) && isHex(src[at+4]) && isHex(src[at+5]):
			at += 6
		case c == '\\' || c < ' ':
			s.at = at
			return false
		default:
			at++
		}
	}
	s.at = at
	return false
}

func isHex(c byte) bool { return c-'0' <= 9 || (c|0x20)-'a' <= 5 }
