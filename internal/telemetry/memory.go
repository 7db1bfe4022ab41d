package telemetry

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/sluice-proxy/sluice/internal/memory"
)

// MemoryMetrics reports on long-term memory. library returns nil until a configuration turns that on.
func MemoryMetrics(library func() *memory.Library) prometheus.Collector {
	describe := func(name, help string, labels ...string) *prometheus.Desc {
		return prometheus.NewDesc("sluice_memory_"+name+"_total", help, labels, nil)
	}
	recalls := describe("recalls", "Requests with a memory space, by what their turn was given.", "result")
	captured := describe("captured_records", "Turns and answers that were stored.")
	lost := describe("lost_writes", "Writes to memory that were given up, because the store was down or too slow.")
	return prometheus.CollectorFunc(func(metrics chan<- prometheus.Metric) {
		report := func(desc *prometheus.Desc, n int64, labels ...string) {
			metrics <- prometheus.MustNewConstMetric(desc, prometheus.CounterValue, float64(n), labels...)
		}
		if l := library(); l != nil {
			report(recalls, l.Counts.WithNotes.Load(), "notes")
			report(recalls, l.Counts.WithoutNotes.Load(), "none")
			report(recalls, l.Counts.Failed.Load(), "failed")
			report(captured, l.Counts.Captured.Load())
			report(lost, l.Counts.Lost.Load())
		}
	})
}
