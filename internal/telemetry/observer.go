package telemetry

import (
	"context"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.uber.org/zap"
)

// An Observer hands each Record to the log, the metrics, the traces and the audit log.
type Observer struct {
	log     *zap.Logger
	metrics *metrics
	audit   *auditLog
	sweeper sweeper
	traces  *traces // nil without OTEL_* variables
}

// NewObserver returns an Observer. env is the environment, for the OTEL_* variables.
func NewObserver(log *zap.Logger, env []string) *Observer {
	o := &Observer{log: log, metrics: newMetrics()}
	o.audit = &auditLog{log: log, lost: func(lines int) { o.metrics.auditLost.Add(float64(lines)) }}
	var err error
	if o.traces, err = newTraces(env, log); err != nil {
		// Bad values are not fatal: a platform may set these variables for every program in a pod.
		log.Warn("traces are off", zap.Error(err))
	}
	return o
}

// Observe takes in a finished request. The record must not change afterwards.
func (o *Observer) Observe(r *Record) {
	logRequest(o.log, r)
	o.metrics.add(r)
	o.audit.add(r)
	if o.traces != nil {
		o.traces.add(r)
	}
}

// Reloaded counts a reload of the configuration, which failed if err is not nil.
func (o *Observer) Reloaded(err error) {
	result := "ok"
	if err != nil {
		result = "failed"
	}
	count(o.metrics.reloads, 1, result)
}

// Metrics serves the Observer's metrics, and any further ones, to Prometheus.
func (o *Observer) Metrics(further ...prometheus.Collector) http.Handler {
	others := prometheus.NewRegistry()
	others.MustRegister(further...)
	// Compression is off: it would take a megabyte of memory to shrink a few kilobytes.
	return promhttp.HandlerFor(prometheus.Gatherers{o.metrics.registry, others}, promhttp.HandlerOpts{DisableCompression: true})
}

// Close writes the log lines, audit lines and spans that still wait, and ends tracing.
func (o *Observer) Close(ctx context.Context) error {
	o.sweeper.stop()
	flushed := make(chan struct{})
	go func() {
		defer close(flushed)
		o.audit.flush()
		_ = o.log.Sync() // there is nowhere to report a broken log
	}()
	var err error
	if o.traces != nil {
		err = o.traces.provider.Shutdown(ctx)
	}
	select {
	case <-flushed:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
