package proxy_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"unicode/utf8"
)

// analyzer answers like Presidio, and reports each occurrence of one word.
func analyzer(t *testing.T, word, entity string) string {
	return serveDetector(t, func(w http.ResponseWriter, r *http.Request) {
		var asked struct{ Text, Language string }
		if json.NewDecoder(r.Body).Decode(&asked) != nil || asked.Text == "" || asked.Language == "" || r.URL.Path != "/analyze" {
			http.Error(w, `{"error":"No text provided"}`, http.StatusInternalServerError)
			return
		}
		results, at := list{}, 0
		parts := strings.Split(asked.Text, word)
		for _, before := range parts[:len(parts)-1] {
			start := at + utf8.RuneCountInString(before)
			at = start + utf8.RuneCountInString(word)
			results = append(results, obj{"entity_type": entity, "start": start, "end": at, "score": 0.85})
		}
		_, _ = io.WriteString(w, encode(results))
	})
}

func serveDetector(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestOutsideDetectorsStack(t *testing.T) {
	r := newRig(t, fmt.Sprintf(`
privacy:
  custom: {PROJECT: {}}
  detectors:
    first: {url: %q}
    Second: {url: "%s/analyze", language: DE}
    dates: {url: %q}
  checkpoints: {user_message: [rules, First, second, dates], tool_result: [second]}
`, analyzer(t, "teapot", "PROJECT"), analyzer(t, "größe", "made <up>"), analyzer(t, "today", "DATE_TIME")))

	text := "😀 the teapot, its größe, ana@ruiz.example, today" + strings.Repeat(" 字 and so on.", 6000) + " teapot"
	equal(t, "the answer", strings.Contains(r.chat("gpt-4.1", text).get("choices.0.message.content").Str, text), true)
	holds(t, r.cloudSaw(), "the [REDACTED:PROJECT:", "], its [REDACTED:CUSTOM:", "], [REDACTED:EMAIL:", "], today")
	lacks(t, r.cloudSaw(), "teapot", "größe")

	r.post("/v1/chat/completions", obj{"model": "gpt-4.1", "messages": append(list{user("Look.")}, toolRound("1", "read", obj{}, "teapot größe")...)})
	holds(t, r.cloudSaw(), "teapot [REDACTED:CUSTOM:")
}

func TestOutsideDetectorsFailClosed(t *testing.T) {
	var redirected atomic.Bool
	elsewhere := serveDetector(t, func(http.ResponseWriter, *http.Request) { redirected.Store(true) })
	says := func(status int, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", elsewhere)
			w.WriteHeader(status)
			_, _ = io.WriteString(w, body)
		}
	}
	for name, handler := range map[string]http.HandlerFunc{
		"an error that quotes the text": says(500, `{"error":"cannot read teapot"}`),
		"a redirect":                    says(307, ""),
		"an empty answer":               says(200, ""),
		"null":                          says(200, "null"),
		"a page":                        says(200, "<html>teapot</html>"),
		"half a list":                   says(200, `[{"entity_type":"PERSON"`),
		"no offsets":                    says(200, `[{"entity_type":"PERSON"}]`),
		"offsets past the text":         says(200, `[{"entity_type":"PERSON","start":2,"end":900}]`),
		"a broken connection":           func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"silence": func(_ http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, fmt.Sprintf("privacy: {detectors: {ours: {url: %q, timeout: 200ms}}, checkpoints: {user_message: [ours]}}", serveDetector(t, handler)))
			resp := r.chat("gpt-4.1", "the teapot")
			equal(t, "the status", resp.StatusCode, http.StatusServiceUnavailable)
			holds(t, resp.body, "privacy.detectors.ours")
			lacks(t, resp.body, "teapot")
			equal(t, "what the cloud saw", r.cloudSaw(), "")
			equal(t, "a redirect was followed", redirected.Load(), false)
		})
	}
}
