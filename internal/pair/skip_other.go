//go:build !amd64 || purego

package pair

func skip(string, byte, byte) int { return 0 }
