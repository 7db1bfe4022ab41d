package telemetry

import (
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"
)

func TestSpansReachTheCollectorAtShutdown(t *testing.T) {
	received := make(chan *tracepb.TracesData, 1)
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		data := new(tracepb.TracesData)
		if err := proto.Unmarshal(body, data); err != nil || r.URL.Path != "/otlp/v1/traces" || r.Header.Get("Authorization") != "Basic a=" {
			t.Errorf("got %s %v: %v", r.URL, r.Header, err)
		}
		received <- data
	}))
	defer collector.Close()
	o, _ := newTestObserver("OTEL_EXPORTER_OTLP_ENDPOINT="+collector.URL+"/otlp/", "OTEL_EXPORTER_OTLP_HEADERS=authorization=Basic%20a=", "OTEL_SERVICE_NAME=edge")
	const traceID, parentID = "0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"
	for _, parent := range []string{"00-" + traceID + "-" + parentID + "-01", "00-" + traceID + "-" + parentID + "-00", "nonsense"} {
		r := fullRecord()
		r.TraceParent, r.Host = parent, "azure"
		o.Observe(r)
	}
	if err := o.Close(t.Context()); err != nil || len(received) == 0 {
		t.Fatalf("nothing arrived: %v", err)
	}

	resource := (<-received).ResourceSpans[0]
	if name := resource.Resource.Attributes[0]; name.Value.GetStringValue() != "edge" {
		t.Errorf("the resource is %v", name)
	}
	spans := resource.ScopeSpans[0].Spans
	if len(spans) != 2 || len(spans[1].ParentSpanId) != 0 {
		t.Fatalf("want a child and a root, and nothing for the unsampled parent; got %v", spans)
	}
	span := spans[0]
	if hex.EncodeToString(span.TraceId) != traceID || hex.EncodeToString(span.ParentSpanId) != parentID ||
		time.Duration(span.EndTimeUnixNano-span.StartTimeUnixNano) != fullRecord().Duration {
		t.Errorf("got %v", span)
	}
	got := map[string]string{}
	for _, a := range span.Attributes {
		got[a.Key] = a.Value.GetStringValue()
	}
	if got["sluice.level"] != "S2" || got["gen_ai.response.model"] != "openai/gpt-4o-mini" ||
		got["gen_ai.operation.name"] != "chat" || got["gen_ai.provider.name"] != "azure.ai.openai" {
		t.Errorf("got %v", got)
	}
}

func TestTracesAreOffUnlessAskedFor(t *testing.T) {
	const endpoint = "OTEL_EXPORTER_OTLP_ENDPOINT=http://collector.invalid"
	for _, c := range []struct {
		env      []string
		warnings int
	}{
		{nil, 0},
		{[]string{"OTEL_SERVICE_NAME=app"}, 0},
		{[]string{endpoint, "OTEL_SDK_DISABLED=TRUE"}, 0},
		{[]string{endpoint, "OTEL_TRACES_EXPORTER=none"}, 0},
		{[]string{endpoint, "OTEL_EXPORTER_OTLP_PROTOCOL=grpc"}, 1},
		{[]string{"OTEL_EXPORTER_OTLP_ENDPOINT=collector.invalid:4318"}, 1},
	} {
		if o, logs := newTestObserver(c.env...); o.traces != nil || logs.Len() != c.warnings {
			t.Errorf("%v: traces %v, logs %v", c.env, o.traces, logs.All())
		}
	}
}
