//go:build !purego

package pair

import "golang.org/x/sys/cpu"

// skip returns a place before which the pair does not start.
func skip(text string, first, second byte) int {
	if !cpu.X86.HasAVX2 {
		return 0
	}
	return skipBlocks(text, first, second)
}

//go:noescape
func skipBlocks(text string, first, second byte) int
