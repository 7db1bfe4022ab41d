package proxy_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"strings"

	"github.com/sluice-proxy/sluice/proxy"
	"github.com/sluice-proxy/sluice/router"
)

// A custom router keeps one department's requests on the local model.
func Example() {
	legal := router.Func(func(_ context.Context, req *router.Request) (router.Decision, error) {
		if req.Header("X-Department") == "legal" {
			return router.Decision{Level: router.S3, Reason: "privileged"}, nil
		}
		return router.Decision{}, nil
	})
	server, err := proxy.New(proxy.Options{
		Routers: []router.Step{{Name: "legal", Weight: router.FastWeight, Router: legal}},
		Set:     map[string]string{"redact.key": "shared by every replica"},
		Log:     io.Discard,
	})
	if err != nil {
		log.Fatal(err)
	}

	// A program would call server.Run(ctx). Here, one request asks for the decision.
	req := httptest.NewRequest("POST", "http://localhost/v1/sluice/check", strings.NewReader(`{"messages":[{"role":"user","content":"Hello"}]}`))
	req.Header.Set("X-Department", "legal")
	answer := httptest.NewRecorder()
	server.ServeHTTP(answer, req)
	fmt.Println(answer.Header().Get("X-Sluice-Model"))
	fmt.Println(answer.Header().Get("X-Sluice-Reason"))
	// Output:
	// ollama/qwen3:4b-instruct
	// legal: privileged
}
