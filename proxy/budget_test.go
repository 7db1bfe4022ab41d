package proxy_test

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/sluice-proxy/sluice/internal/fakecloud"
	"github.com/sluice-proxy/sluice/proxy"
)

// A client may leave before the provider has said what it bills. Here a token of the answer costs a dollar, and the prompt next to nothing.
func TestAClientThatLeavesIsCharged(t *testing.T) {
	sentences := `data: {"choices":[{"index":0,"delta":{"content":"` + strings.Repeat("word", 500) + `"}}]}` + "\n\n"
	for name, c := range map[string]struct {
		stream  bool
		limit   int
		sent    string
		dollars float64
	}{
		"before a stream":             {stream: true, limit: 2000},
		"within a stream":             {stream: true, limit: 2000, sent: sentences, dollars: 500},
		"before a whole answer":       {limit: 2000, dollars: 1024},
		"before a short whole answer": {limit: 30, dollars: 30},
	} {
		for budget, want := range map[float64]string{c.dollars + 1e-9: "budget_exceeded", c.dollars + 0.5: ""} {
			r := prepare(t, proxy.Options{Config: fmt.Appendf(nil, `
prices: {openai/dear: {input: 1, output: 1000000}}
auth: {keys: [{key: client-key, daily_budget: %.9f}]}`, budget)}).run()
			ctx, leave := context.WithCancel(t.Context())
			r.openai.Override = func(w http.ResponseWriter, req *http.Request, _ fakecloud.Request) bool {
				if c.sent == "" {
					leave()
				} else {
					w.Header().Set("Content-Type", "text/event-stream")
					fmt.Fprint(w, c.sent)
					w.(http.Flusher).Flush()
				}
				<-req.Context().Done()
				return true
			}
			body := encode(obj{"model": "openai/dear", "stream": c.stream, "max_tokens": c.limit, "messages": list{user("hi")}})
			req, _ := http.NewRequestWithContext(ctx, http.MethodPost, r.url+chatPath, strings.NewReader(body))
			req.Header.Set("Authorization", "Bearer client-key")
			if resp, err := http.DefaultClient.Do(req); err == nil {
				first, _ := bufio.NewReader(resp.Body).ReadString('\n')
				holds(t, first, "word")
				resp.Body.Close()
			}
			leave()
			r.awaitLog("client_left")
			equal(t, fmt.Sprint(name, ", of $", budget), r.post("/v1/sluice/check", streamed("hi")).get("error.code").Str, want)
		}
	}
}
