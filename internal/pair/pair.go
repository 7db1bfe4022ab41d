// Package pair finds two bytes side by side. The standard library's search stops at each place that has a
// pattern's first byte, and in a request of source code even a colon stands on every line.
package pair

import "strings"

// Index returns the first place in text of the byte first followed by second, or -1.
// It ignores the bit that tells small letters from capitals in first, so a few other bytes match it too.
func Index(text string, first, second byte) int {
	at := skip(text, first|caseBit, second)
	for at++; at < len(text); at++ {
		i := strings.IndexByte(text[at:], second)
		if i < 0 {
			break
		}
		if at += i; text[at-1]|caseBit == first|caseBit {
			return at - 1
		}
	}
	return -1
}

const caseBit = 0x20
