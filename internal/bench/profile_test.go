package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/sluice-proxy/sluice/proxy"
)

// BenchmarkWorkloads runs the workloads in one process, for go test -cpuprofile.
func BenchmarkWorkloads(b *testing.B) {
	texts, err := loadTexts("")
	if err != nil {
		b.Fatal(err)
	}
	provider := httptest.NewServer(http.HandlerFunc(provide))
	defer provider.Close()
	server, err := proxy.New(proxy.Options{Env: []string{}, Log: io.Discard, Set: map[string]string{
		"providers.openai.base_url": provider.URL + "/v1", "redact.key": "bench", "local.model": "",
	}})
	if err != nil {
		b.Fatal(err)
	}
	front := httptest.NewServer(server)
	defer front.Close()
	for _, w := range workloads(texts) {
		b.Run(w.key, func(b *testing.B) {
			b.ReportAllocs()
			for body := []byte(nil); b.Loop(); {
				body = w.write(body[:0])
				if _, _, ok := ask(&gateway{url: front.URL + "/v1"}, body); !ok {
					b.Fatal("a request failed")
				}
			}
		})
	}
}
