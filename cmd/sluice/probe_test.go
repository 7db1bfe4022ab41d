package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sluice-proxy/sluice/internal/config"
)

func TestProbe(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("/readyz", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("/stopping", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })
	mux.HandleFunc("/hung", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	plain, secure := httptest.NewServer(mux), httptest.NewTLSServer(mux)
	defer plain.Close()
	defer secure.Close()
	t.Setenv("SLUICE_LISTEN", plain.Listener.Addr().String())
	broken := filepath.Join(t.TempDir(), "sluice.yaml")
	if err := os.WriteFile(broken, []byte("routing: ["), 0o600); err != nil {
		t.Fatal(err)
	}

	for _, c := range []struct {
		args []string
		want string
	}{
		{[]string{}, "<nil>"},
		{[]string{secure.URL + "/readyz"}, "<nil>"},
		{[]string{"--config", broken, plain.URL + "/readyz"}, "<nil>"},
		{[]string{"--config", broken}, "name a URL"},
		{[]string{plain.URL + "/stopping"}, "status 503"},
		{[]string{"--timeout", "10ms", plain.URL + "/hung"}, "does not answer"},
		{[]string{"localhost:8402"}, "is not a URL"},
	} {
		root := rootCommand()
		root.SetArgs(append([]string{"probe", "--timeout", "1m"}, c.args...))
		if got := fmt.Sprint(root.Execute()); !strings.Contains(got, c.want) {
			t.Errorf("probe %v: got %s, want %s", c.args, got, c.want)
		}
	}
}

func TestReadyURL(t *testing.T) {
	for want, c := range map[string]config.Config{
		"http://127.0.0.1:1/readyz":  {Listen: ":1"},
		"http://127.0.0.1:2/readyz":  {Listen: "0.0.0.0:2"},
		"http://127.0.0.1:3/readyz":  {Listen: "[::]:3"},
		"http://[::1]:4/readyz":      {Listen: "[::1]:4"},
		"https://localhost:5/readyz": {Listen: "localhost:5", TLS: config.TLS{CertFile: "cert.pem"}},
	} {
		if got := readyURL(&c); got != want {
			t.Errorf("listen %s: got %s, want %s", c.Listen, got, want)
		}
	}
}
