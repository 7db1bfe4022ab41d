package telemetry

import "github.com/prometheus/client_golang/prometheus"

// WatchStore adds the metric that says whether the store answers.
func (o *Observer) WatchStore(isDown func() bool) {
	options := prometheus.GaugeOpts{Name: "sluice_store_up", Help: "1 if the latest attempt to reach the store worked, else 0."}
	o.metrics.registry.MustRegister(prometheus.NewGaugeFunc(options, func() float64 {
		if isDown() {
			return 0
		}
		return 1
	}))
}
