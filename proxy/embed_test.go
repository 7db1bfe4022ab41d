package proxy_test

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/internal/fakecloud"
	"github.com/sluice-proxy/sluice/proxy"
)

// inProcess is a transport that opens no connection.
type inProcess struct{ http.Handler }

func (h inProcess) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r)
	return w.Result(), nil
}

func TestAProgramBringsItsOwnParts(t *testing.T) {
	cloud := new(fakecloud.Cloud)
	var records []proxy.Record
	server, err := proxy.New(proxy.Options{
		Config:    []byte("redact: {key: k}\nprivacy: {custom: {PROJECT: {}}, kinds: {PROJECT: S2}}\nproviders: {openai: {base_url: 'http://cloud.invalid/v1', api_key: own}}"),
		Detectors: []detect.Detector{detect.Keywords("PROJECT", "projects", []string{"Bluebird"})},
		Transport: inProcess{cloud},
		OnRecord:  func(r proxy.Record) { records = append(records, r) },
		Env:       []string{}, Log: io.Discard,
	})
	succeed(t, err)
	defer server.Close()
	succeed(t, server.Reload()) // they outlive a reload

	askAt := func(ip string) *httptest.ResponseRecorder {
		ctx := context.WithValue(t.Context(), http.LocalAddrContextKey, &net.TCPAddr{IP: net.ParseIP(ip)})
		w, body := httptest.NewRecorder(), encode(obj{"model": "m", "messages": list{user("Bluebird is late")}})
		server.ServeHTTP(w, httptest.NewRequestWithContext(ctx, http.MethodPost, "http://llm.acme.example"+chatPath, strings.NewReader(body)))
		return w
	}
	holds(t, askAt("192.0.2.1").Body.String(), "Bluebird is late")
	holds(t, cloud.Recording(), "[REDACTED:PROJECT:", "Bearer own")
	lacks(t, cloud.Recording(), "Bluebird")
	equal(t, "that name on loopback", askAt("127.0.0.1").Code, http.StatusForbidden)
	equal(t, "records", len(records), 2)
	equal(t, "findings", records[0].Findings["PROJECT"], 1)
	equal(t, "tokens", records[0].Tokens.Output > 0, true)
}

func TestConfigBytesAreCheckedLikeAFile(t *testing.T) {
	_, err := proxy.New(proxy.Options{Config: []byte("privacy: {alow: [a]}"), Env: []string{}})
	holds(t, err.Error(), "alow")
	_, err = proxy.New(proxy.Options{Config: []byte("{}"), ConfigFile: "sluice.yaml"})
	holds(t, err.Error(), "not both")
}
