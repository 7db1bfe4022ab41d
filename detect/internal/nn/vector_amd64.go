//go:build !purego

package nn

import "golang.org/x/sys/cpu"

// With VNNI one instruction does the work of four.
var hasWideVectors = cpu.X86.HasAVX512F && cpu.X86.HasAVX512VNNI

func convolveColumn(t *tiling) {
	if hasWideVectors {
		convolveWide(t)
	} else {
		convolveVector(t)
	}
}

//go:noescape
func convolveWide(t *tiling)
