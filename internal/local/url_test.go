package local

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestAQueryStaysAtTheEndAndOutOfErrors(t *testing.T) {
	asked := make(chan string, 8)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked <- r.URL.String()
		w.WriteHeader(http.StatusInternalServerError)
	}))
	c := &Client{BaseURL: server.URL + "/v1/?key=hush", Ollama: true}
	if _, err := c.Check(t.Context(), "m"); err == nil || <-asked != "/api/show?key=hush" {
		t.Errorf("another address was asked: %v", err)
	}
	server.Close()
	if _, err := c.Check(t.Context(), "m"); err == nil || strings.Contains(err.Error(), "hush") {
		t.Errorf("got %v", err)
	}
}
