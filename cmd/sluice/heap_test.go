package main

import "testing"

func TestGarbageGrowsWithPointersAndNotWithBodies(t *testing.T) {
	const mb = 1 << 20
	for name, c := range map[string]struct{ live, scanned, headroom uint64 }{
		"a small heap": {8 * mb, 2 * mb, minHeadroom},
		"large bodies": {300 * mb, 2 * mb, minHeadroom},
		"many streams": {120 * mb, 90 * mb, 90 * mb},
	} {
		if got := c.live * uint64(gcPercent(c.live, c.scanned)) / 100; got < c.headroom || got > c.headroom+c.live/50 {
			t.Errorf("%s: %d MB of headroom", name, got/mb)
		}
	}
}
