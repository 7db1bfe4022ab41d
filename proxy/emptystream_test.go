package proxy_test

import (
	"net/http"
	"testing"

	"github.com/sluice-proxy/sluice/internal/fakecloud"
)

func TestAStreamWithNoEventIsAnError(t *testing.T) {
	r := newRig(t, "")
	for _, kind := range []string{eventStream, "text/plain"} {
		for _, content := range []string{"", "nonsense"} {
			r.openai.Override = func(w http.ResponseWriter, _ *http.Request, _ fakecloud.Request) bool {
				w.Header().Set("Content-Type", kind)
				_ = http.NewResponseController(w).Flush() // so that it has no length
				_, _ = w.Write([]byte(content))
				return true
			}
			for _, stream := range []bool{false, true} {
				resp := r.post(chatPath, obj{"model": "m", "stream": stream, "messages": list{user("hi")}})
				if stream && kind == eventStream { // its headers went on at once, so the error is an event
					holds(t, resp.body, `data: {"error":`)
				} else {
					equal(t, kind+" "+content, resp.StatusCode, http.StatusBadGateway)
				}
			}
		}
	}
}
