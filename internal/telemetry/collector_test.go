package telemetry

import (
	"compress/gzip"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"
)

func TestGzippedJSONReachesABusyCollectorWithAPrivateCertificate(t *testing.T) {
	var tries atomic.Int32
	received := make(chan []byte, 1)
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if tries.Add(1) == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		unpacked, err := gzip.NewReader(r.Body)
		if err != nil || r.Header.Get("Content-Type") != "application/json" || r.Header.Get("Content-Encoding") != "gzip" {
			t.Errorf("got %v: %v", r.Header, err)
			return
		}
		body, _ := io.ReadAll(unpacked)
		received <- body
	}))
	defer server.Close()
	file := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	o, logs := newTestObserver("OTEL_EXPORTER_OTLP_ENDPOINT="+server.URL, "OTEL_EXPORTER_OTLP_CERTIFICATE="+file,
		"OTEL_EXPORTER_OTLP_TRACES_COMPRESSION=gzip", "OTEL_EXPORTER_OTLP_PROTOCOL=http/json")
	r := fullRecord()
	r.TraceParent = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"
	o.Observe(r)
	if err := o.Close(t.Context()); err != nil || len(received) == 0 {
		t.Fatalf("nothing arrived: %v, %v", err, logs.All())
	}
	got := gjson.GetBytes(<-received, "resourceSpans.0.scopeSpans.0.spans.0.[traceId,parentSpanId,kind]").Raw
	if want := `["0af7651916cd43dd8448eb211c80319c","b7ad6b7169203331",2]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestACollectorsRefusalIsLogged(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	o, logs := newTestObserver("OTEL_EXPORTER_OTLP_ENDPOINT=" + server.URL)
	r := fullRecord()
	r.TraceParent = ""
	o.Observe(r)
	if err := o.Close(t.Context()); err != nil || logs.FilterMessageSnippet("traces were lost").Len() != 1 {
		t.Errorf("got %v, %v", err, logs.All())
	}
}
