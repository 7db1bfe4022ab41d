package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// minHeadroom is how much garbage may always gather between two collections.
const minHeadroom = 24 << 20

// paceCollector lets garbage grow with what a collection costs, unless the user has set GOGC.
//
// Go's own rule, to collect when the heap has doubled, suits a proxy badly at both ends. An idle heap
// is so small that it doubles every few requests. A full one is mostly bodies, which hold no pointers
// and cost nothing to collect, yet would earn as much garbage again.
func paceCollector() {
	if os.Getenv("GOGC") == "" {
		runtime.GC() // for a first figure of what is live
		pace([]metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/total:bytes"}})
	}
}

func pace(samples []metrics.Sample) {
	metrics.Read(samples)
	debug.SetGCPercent(gcPercent(samples[0].Value.Uint64(), samples[1].Value.Uint64()))
	runtime.AddCleanup(new(*byte), pace, samples) // runs after the next collection
}

func gcPercent(live, scanned uint64) int {
	const leastHeap = 4 << 20 // the runtime counts a smaller heap as this large
	return int(100*max(scanned, minHeadroom)/max(live, leastHeap)) + 1
}
