package redact

// A filter is a Bloom filter of three- or four-byte sequences: it can say for certain only that one was never added.
type filter [256]uint64

func (f *filter) add(gram uint32) {
	h := gram * 0x9e3779b1
	f[h>>24] |= 1 << (h >> 18 % 64)
}

func (f *filter) mayHold(gram uint32) bool {
	h := gram * 0x9e3779b1
	return f[h>>24]>>(h>>18%64)&1 != 0
}

// next returns the first of the places from, from+stride and so on whose four bytes it may hold, or -1.
func (f *filter) next(text string, from, stride int) int {
	for i := from; i+4 <= len(text); i += stride {
		if f.mayHold(four(text[i : i+4])) {
			return i
		}
	}
	return -1
}

func three(s string) uint32 { return uint32(s[2])<<16 | uint32(s[1])<<8 | uint32(s[0]) }

func four(s string) uint32 {
	return uint32(s[3])<<24 | uint32(s[2])<<16 | uint32(s[1])<<8 | uint32(s[0])
}
