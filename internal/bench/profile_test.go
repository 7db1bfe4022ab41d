package main

import (
	"cmp"
	"flag"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/sluice-proxy/sluice/proxy"
)

var textsFile = flag.String("texts", "", `a file of {"text"} lines to make requests from`)

// BenchmarkWorkloads runs the workloads in one process, for go test -cpuprofile.
func BenchmarkWorkloads(b *testing.B) {
	texts, err := loadTexts(*textsFile, "")
	german, germanErr := loadTexts(filepath.Join("..", "..", germanTexts), "de")
	if err := cmp.Or(err, germanErr); err != nil {
		b.Fatal(err)
	}
	provider := httptest.NewServer(http.HandlerFunc(provide))
	defer provider.Close()
	for _, w := range workloads(texts, german) {
		b.Run(w.key, func(b *testing.B) {
			front := &gateway{url: serveSluice(b, provider.URL, w.config) + "/v1"}
			b.ReportAllocs()
			failed := 0
			for body := []byte(nil); b.Loop(); {
				body = w.write(body[:0])
				if _, _, ok := ask(front, body); !ok {
					failed++
				}
			}
			// Now and then shuffled lines read as a private document.
			if failed > b.N/10 {
				b.Fatalf("%d of %d requests failed", failed, b.N)
			}
		})
	}
}

func serveSluice(b *testing.B, provider, config string) string {
	file := filepath.Join(b.TempDir(), "sluice.yaml")
	if err := os.WriteFile(file, []byte(config), 0o600); err != nil {
		b.Fatal(err)
	}
	server, err := proxy.New(proxy.Options{ConfigFile: file, Env: []string{"OPENAI_API_KEY=bench"}, Log: io.Discard, Set: map[string]string{
		"providers.openai.base_url": provider + "/v1", "redact.key": "bench", "local.model": "",
	}})
	if err != nil {
		b.Fatal(err)
	}
	front := httptest.NewServer(server)
	b.Cleanup(func() {
		front.Close()
		_ = server.Close() // the figures are in
	})
	return front.URL
}
