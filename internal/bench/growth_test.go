package main

import (
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"
)

const (
	smallInput = 10 << 10
	// Ten times the input should cost ten times as much, and costs a hundred times if the work is quadratic.
	// The limit between the two leaves room for caches, sorting and slices that grow in steps.
	maxGrowth = 30
	// Below these costs of the large input, a ratio is mostly noise.
	leastTime  = 5 * time.Millisecond
	leastBytes = 1 << 20
)

// A subject prepares to read an input, and returns the work to measure.
type subject func(b *testing.B, input string) (work func())

// generate fills a pattern to about size bytes. Each part between « and » is repeated, with a counter for any №.
func generate(pattern string, size int) string {
	var out strings.Builder
	share := size / strings.Count(pattern, "«")
	for pattern != "" {
		var fixed, unit string
		fixed, pattern, _ = strings.Cut(pattern, "«")
		unit, pattern, _ = strings.Cut(pattern, "»")
		out.WriteString(fixed)
		for i := 0; unit != "" && i < share/len(unit); i++ {
			out.WriteString(strings.ReplaceAll(unit, "№", strconv.Itoa(10000+i)))
		}
	}
	return out.String()
}

// leastCost returns the time and allocation of reading an input some times over. It takes the least
// of several runs, since other work on the machine only adds to them.
func leastCost(b *testing.B, s subject, input string, times, runs int) (least time.Duration, bytes uint64) {
	for i := range runs {
		works := make([]func(), times)
		for i := range works {
			works[i] = s(b, input)
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		start := time.Now()
		for _, work := range works {
			work()
		}
		took := time.Since(start)
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; i == 0 {
			least, bytes = took, allocated
		} else {
			least, bytes = min(least, took), min(bytes, allocated)
		}
	}
	return max(least, 1), max(bytes, 1)
}

// BenchmarkGrowth feeds each parser and detector repetitive input at 1 and 10 times the size, and
// fails for those whose time or allocated memory grows much faster than the input.
func BenchmarkGrowth(b *testing.B) {
	for _, group := range growthGroups() {
		for i, pattern := range group.patterns {
			b.Run(group.name+"/"+strconv.Itoa(i), func(b *testing.B) {
				small, large := generate(pattern, smallInput), generate(pattern, 10*smallInput)
				group.subject(b, small)() // builds what is loaded on first use
				var timeGrowth, memoryGrowth float64
				var took time.Duration
				var bytes uint64
				// A pause of the machine looks like growth, so a slow result is measured again with more runs.
				for _, runs := range []int{1, 7} {
					// The small input is read ten times, so that both runs are as likely to be interrupted.
					smallTime, smallBytes := leastCost(b, group.subject, small, 10, runs)
					took, bytes = leastCost(b, group.subject, large, 1, runs)
					timeGrowth, memoryGrowth = 10*float64(took)/float64(smallTime), 10*float64(bytes)/float64(smallBytes)
					if timeGrowth <= maxGrowth || took > time.Second {
						break
					}
				}
				b.ReportMetric(float64(took), "ns/op")
				b.ReportMetric(timeGrowth, "time-growth")
				b.ReportMetric(memoryGrowth, "memory-growth")
				if timeGrowth > maxGrowth && took > leastTime || memoryGrowth > maxGrowth && bytes > leastBytes {
					b.Errorf("%q: ten times the input takes %.0f times the time (%v) and %.0f times the memory (%d KB)", pattern, timeGrowth, took, memoryGrowth, bytes>>10)
				}
			})
		}
	}
}
