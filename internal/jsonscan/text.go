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

// shortEscapes gives what the letter after a backslash stands for, and 0 for u and for mistakes.
var shortEscapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// special marks the bytes that a string cannot hold as they are.
func special(word uint64) uint64 {
	// Flipping one bit puts the quote next to the control characters.
	controls, backslashes := (word^(lows*2))-lows*(' '+1), (word^(lows*'\\'))-lows
	return (controls | backslashes) &^ word & highs
}

// quoted consumes the string that starts at s.at. If it has escapes, it is decoded on
// the way, and decoded is one more than its index in s.texts.
func (s *scanner) quoted() (decoded int32, ok bool) {
	src, start := s.src, s.at+1
	at := start
	for ; at+8 <= len(src); at += 8 {
		if marks := special(binary.LittleEndian.Uint64(src[at:])); marks != 0 {
			at += bits.TrailingZeros64(marks) / 8
			break
		}
	}
	for at < len(src) && src[at] != '"' && src[at] != '\\' && src[at] >= ' ' {
		at++
	}
	if s.at = at; at == len(src) || src[at] != '\\' {
		return 0, s.take('"')
	}
	if s.room == nil { // decoding never makes a string longer, so one buffer holds them all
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
		if at+2*blockSize < len(src) && src[at+1] != 'u' {
			at, to = unescapeBlocks(room, src, at, to)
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

const blockSize = 64

type block = [blockSize]byte

// unescapeBlocks does the bulk of it: plain bytes, and escapes of one letter. It stops at anything else, and
// near the end. It always copies a whole block; what follows an escape is overwritten by the next copy.
func unescapeBlocks(room, src []byte, at, to int) (int, int) {
	for at+2*blockSize < len(src) {
		in, out := (*[2*blockSize + 1]byte)(src[at:]), (*[2*blockSize + 1]byte)(room[to:])
		read, saved := 0, 0
		copyBlock(out[:], in[:])
		for marks := specials((*block)(in[:])); marks != 0; marks &^= 3 << ((read - 2) & 63) {
			n := bits.TrailingZeros64(marks) & 63
			c := shortEscapes[in[n+1]]
			if in[n] != '\\' || c == 0 {
				return at + n, to + n - saved
			}
			place := (n - saved) & 63
			out[place] = c
			copyBlock(out[place+1:], in[n+2:])
			read, saved = n+2, saved+1
		}
		read = max(read, blockSize)
		at, to = at+read, to+read-saved
	}
	return at, to
}

// copyBlock copies through a variable, so that the compiler emits no call to memmove.
func copyBlock(to, from []byte) {
	b := block(from)
	*(*block)(to) = b
}

// specials has a bit for each of the block's special bytes, and perhaps for bytes right after one.
func specials(b *block) uint64 {
	const gather = 0x0002040810204081 // moves the eight top bits into the top byte
	eight := func(at int) uint64 { return special(binary.LittleEndian.Uint64(b[at:])) * gather >> 56 << at }
	return eight(0) | eight(8) | eight(16) | eight(24) | eight(32) | eight(40) | eight(48) | eight(56)
}

func isUnicodeEscape(s string) bool {
	return len(s) >= 6 && s[0] == '\\' && s[1] == 'u' && isHex(s[2]) && isHex(s[3]) && isHex(s[4]) && isHex(s[5])
}

func isHex(c byte) bool { return c-'0' <= 9 || (c|0x20)-'a' <= 5 }
