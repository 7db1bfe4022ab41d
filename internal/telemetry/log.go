package telemetry

import (
	"io"
	"sync"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/sluice-proxy/sluice/internal/config"
)

// NewLogger returns the logger that the configuration asks for.
func NewLogger(c config.Log, w io.Writer) *zap.Logger {
	level, _ := zapcore.ParseLevel(c.Level) // the configuration has been checked
	settings := zap.NewProductionEncoderConfig()
	settings.EncodeTime, settings.EncodeDuration = zapcore.RFC3339TimeEncoder, zapcore.StringDurationEncoder
	encoder := zapcore.NewJSONEncoder(settings)
	if c.Format == "console" {
		encoder = zapcore.NewConsoleEncoder(settings)
	}
	return zap.New(zapcore.NewCore(encoder, &burstWriter{out: w}, level))
}

// fieldRoom reuses the slice of log fields, which would be each request's largest allocation.
var fieldRoom = sync.Pool{New: func() any { return new([24]zap.Field) }}

// logRequest writes a request's line.
func logRequest(logger *zap.Logger, r *Record) {
	entry := logger.Check(zap.InfoLevel, "request")
	if entry == nil {
		return
	}
	room := fieldRoom.Get().(*[24]zap.Field)
	defer fieldRoom.Put(room)
	fields := room[:0]
	fields = append(fields, zap.String("id", r.ID), zap.String("route", r.Route), zap.Int("status", r.Status))
	for _, text := range [...][2]string{
		{"error", r.Error}, {"client", r.Client}, {"team", r.Team},
		{"privacy", r.Level}, {"tier", r.Tier}, {"model", r.Model}, {"shadow", r.Shadow}, {"reason", r.Reason},
	} {
		if text[1] != "" {
			fields = append(fields, zap.String(text[0], text[1]))
		}
	}
	fields = append(fields, zap.Int("redactions", r.Redactions), zap.Duration("added", r.Added), zap.Duration("took", r.Duration))
	if len(r.Actions) > 0 {
		fields = append(fields, zap.Strings("actions", r.Actions))
	}
	if r.Observed {
		fields = append(fields, zap.Bool("observed", true))
	}
	if r.Unscanned > 0 {
		fields = append(fields, zap.Int("unscanned", r.Unscanned))
	}
	if r.Failovers > 0 {
		fields = append(fields, zap.Int("failovers", r.Failovers))
	}
	if r.Tokens != nil {
		fields = append(fields, zap.Int("input_tokens", r.Tokens.Input), zap.Int("cached_tokens", r.Tokens.Cached), zap.Int("output_tokens", r.Tokens.Output),
			zap.Float64p("cost", r.Cost), zap.Float64p("baseline", r.Baseline))
	}
	if r.ShadowCost != nil {
		fields = append(fields, zap.Float64p("shadow_cost", r.ShadowCost))
	}
	entry.Write(fields...)
}
