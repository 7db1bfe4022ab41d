package telemetry

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
	"go.uber.org/zap"
)

type traces struct {
	provider *sdk.TracerProvider
	tracer   trace.Tracer
}

// newTraces returns nil unless the environment asks for traces. The SDK reads
// the variables that tune it from the process's own environment.
func newTraces(environment []string, log *zap.Logger) (*traces, error) {
	env := map[string]string{}
	for _, pair := range environment {
		if name, value, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "OTEL_") {
			env[name] = strings.TrimSpace(value)
		}
	}
	otlp := func(key string) string {
		return cmp.Or(env["OTEL_EXPORTER_OTLP_TRACES_"+key], env["OTEL_EXPORTER_OTLP_"+key])
	}
	chosen := strings.ToLower(env["OTEL_TRACES_EXPORTER"])
	if strings.EqualFold(env["OTEL_SDK_DISABLED"], "true") || chosen == "none" || chosen == "" && otlp("ENDPOINT") == "" {
		return nil, nil
	}
	if chosen != "" && !strings.Contains(chosen, "otlp") || strings.EqualFold(otlp("PROTOCOL"), "grpc") {
		return nil, errors.New("sluice exports OTLP over HTTP only; set OTEL_TRACES_EXPORTER=otlp and OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf, and use the collector's HTTP port")
	}
	endpoint := cmp.Or(env["OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"], strings.TrimRight(cmp.Or(otlp("ENDPOINT"), "http://localhost:4318"), "/")+"/v1/traces")
	if u, err := url.Parse(endpoint); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("OTEL_EXPORTER_OTLP_ENDPOINT must be a URL such as http://localhost:4318")
	}
	client, err := newCollector(endpoint, otlp)
	if err != nil {
		return nil, err
	}
	exporter, err := otlptrace.New(context.Background(), client)
	if err != nil {
		return nil, err
	}

	described := pairs(env["OTEL_RESOURCE_ATTRIBUTES"])
	described["service.name"] = cmp.Or(env["OTEL_SERVICE_NAME"], described["service.name"], "sluice")
	var attributes []attribute.KeyValue
	for key, value := range described {
		attributes = append(attributes, attribute.String(key, value))
	}
	provider := sdk.NewTracerProvider(sdk.WithBatcher(loggedExporter{exporter, log}), sdk.WithResource(resource.NewSchemaless(attributes...)))
	return &traces{provider, provider.Tracer("github.com/sluice-proxy/sluice")}, nil
}

// pairs reads key=value,key=value, with percent-encoded values.
func pairs(list string) map[string]string {
	values := map[string]string{}
	for pair := range strings.SplitSeq(list, ",") {
		key, value, ok := strings.Cut(pair, "=")
		if value, err := url.PathUnescape(strings.TrimSpace(value)); ok && err == nil {
			values[strings.TrimSpace(key)] = value
		}
	}
	return values
}

// A loggedExporter keeps failures in sluice's log. The SDK would print them through a global handler.
type loggedExporter struct {
	sdk.SpanExporter
	log *zap.Logger
}

func (e loggedExporter) ExportSpans(ctx context.Context, spans []sdk.ReadOnlySpan) error {
	if err := e.SpanExporter.ExportSpans(ctx, spans); err != nil {
		e.log.Warn("traces were lost; check the collector and OTEL_EXPORTER_OTLP_ENDPOINT", zap.Int("spans", len(spans)), zap.Error(err))
	}
	return nil
}

// add records a finished request as one span.
func (t *traces) add(r *Record) {
	parent := propagation.TraceContext{}.Extract(context.Background(), propagation.MapCarrier{"traceparent": r.TraceParent})
	_, span := t.tracer.Start(parent, r.Route, trace.WithSpanKind(trace.SpanKindServer), trace.WithTimestamp(r.Time))
	if span.IsRecording() {
		span.SetAttributes(spanAttributes(r)...)
		if r.FirstToken > 0 {
			span.AddEvent("first_token", trace.WithTimestamp(r.Time.Add(r.FirstToken)))
		}
		if r.Status >= http.StatusInternalServerError || r.Error != "" && r.Status < http.StatusBadRequest {
			span.SetStatus(codes.Error, r.Error)
		}
	}
	span.End(trace.WithTimestamp(r.Time.Add(r.Duration)))
}

// operations are the semantic conventions' names for what each route does.
var operations = map[string]string{
	"/v1/chat/completions": "chat", "/v1/responses": "chat", "/v1/messages": "chat", "/v1/completions": "text_completion", "/v1/embeddings": "embeddings",
}

// conventionalNames are their names for the providers that sluice calls otherwise.
var conventionalNames = map[string]string{
	"azure": "azure.ai.openai", "bedrock": "aws.bedrock", "gemini": "gcp.gemini", "vertex": "gcp.vertex_ai", "mistral": "mistral_ai",
}

func providerName(host string) string { return cmp.Or(conventionalNames[host], host) }

func spanAttributes(r *Record) []attribute.KeyValue {
	all := append(make([]attribute.KeyValue, 0, 24),
		attribute.Int("http.response.status_code", r.Status), attribute.Bool("sluice.stream", r.Stream), attribute.Int("sluice.redactions", r.Redactions),
		attribute.Int("sluice.failovers", r.Failovers), attribute.Int64("sluice.added_us", r.Added.Microseconds()))
	for _, text := range [...][2]string{
		{"http.route", r.Route}, {"error.type", r.Error}, {"gen_ai.request.model", r.Requested}, {"gen_ai.response.model", r.Model},
		{"gen_ai.operation.name", operations[r.Route]}, {"gen_ai.provider.name", providerName(r.Host)},
		{"sluice.request_id", r.ID}, {"sluice.client", r.Client}, {"sluice.level", r.Level}, {"sluice.tier", r.Tier},
		{"sluice.team", r.Team}, {"sluice.reason", r.Reason}, {"sluice.shadow", r.Shadow},
	} {
		if text[1] != "" {
			all = append(all, attribute.String(text[0], text[1]))
		}
	}
	if r.Observed {
		all = append(all, attribute.Bool("sluice.observed", true))
	}
	for kind, n := range r.Findings {
		all = append(all, attribute.Int("sluice.findings."+kind, n))
	}
	if len(r.Actions) > 0 {
		all = append(all, attribute.StringSlice("sluice.actions", r.Actions))
	}
	if r.Tokens != nil {
		all = append(all, attribute.Int("gen_ai.usage.input_tokens", r.Tokens.Input), attribute.Int("gen_ai.usage.output_tokens", r.Tokens.Output))
	}
	if r.Cost != nil {
		all = append(all, attribute.Float64("sluice.cost", *r.Cost))
	}
	if r.Baseline != nil {
		all = append(all, attribute.Float64("sluice.baseline", *r.Baseline))
	}
	return all
}
