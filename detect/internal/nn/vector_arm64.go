//go:build !purego

package nn

func convolveColumn(t *tiling) { convolveVector(t) }
