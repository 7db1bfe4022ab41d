package main

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"time"
)

const streamEvents = 200

// What the provider repeats: markers, stand-ins, or behind a gateway that makes neither, the values.
var repeated = regexp.MustCompile(`\[REDACTED:\w+:\w+\]|\w+@(?:example\.org|\w+\.example)|\+1 4\d\d \d{3} \d{4}`)

// holdWord makes the provider send one event and keep the stream open.
const holdWord = "hold-open"

func serveProvider(address string) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	server := &http.Server{Handler: http.HandlerFunc(provide), ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }() // a failure shows as failed requests
	return nil
}

func provide(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	if r.Method == http.MethodGet {
		fmt.Fprint(w, `{"object":"list","data":[{"id":"gpt-4o","object":"model","created":1,"owned_by":"openai"}]}`)
		return
	}
	// Only the start is looked at, so that the provider costs little beside the gateways.
	head := make([]byte, 2048)
	n, _ := io.ReadFull(r.Body, head)
	_, _ = io.Copy(io.Discard, r.Body)
	head = head[:n]
	values := string(bytes.Join(repeated.FindAll(head, 2), []byte(" and ")))
	const (
		start = `{"id":"chatcmpl-1","created":1,"model":"gpt-4o","system_fingerprint":"fp_1",`
		usage = `"usage":{"prompt_tokens":250,"completion_tokens":200,"total_tokens":450}`
	)
	sentence := "Here is the answer that you requested, for your records. " + values + " "
	if !bytes.Contains(head, []byte(`"stream":true`)) && !bytes.Contains(head, []byte(`"stream": true`)) {
		fmt.Fprintf(w, `%s"object":"chat.completion","choices":[{"index":0,"message":{"role":"assistant","content":"%s"},"finish_reason":"stop"}],%s}`, start, sentence, usage)
		return
	}

	w.Header().Set("Content-Type", "text/event-stream")
	const chunk = `data: ` + start + `"object":"chat.completion.chunk","choices":[`
	// Whole sentences only: a marker that the end cut off would count as one that was not restored.
	text := strings.Repeat(sentence, streamEvents*4/len(sentence)) + strings.Repeat(".", len(sentence))
	tick := time.NewTicker(time.Millisecond)
	defer tick.Stop()
	for i := range streamEvents {
		fmt.Fprintf(w, chunk+`{"index":0,"delta":{"content":"%s"},"logprobs":null,"finish_reason":null}]}`+"\n\n", text[4*i:4*i+4])
		if http.NewResponseController(w).Flush() != nil {
			return
		}
		if bytes.Contains(head, []byte(holdWord)) {
			<-r.Context().Done()
		}
		<-tick.C
	}
	fmt.Fprint(w, chunk+`{"index":0,"delta":{},"finish_reason":"stop"}]}`+"\n\n")
	if bytes.Contains(head, []byte("include_usage")) {
		fmt.Fprint(w, chunk+`],`+usage+"}\n\n")
	}
	fmt.Fprint(w, "data: [DONE]\n\n")
}

// serveBare is the yardstick: a proxy that reads nothing.
func serveBare(address, provider string) error {
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: provider})
	proxy.Transport = &http.Transport{MaxIdleConnsPerHost: 256}
	server := &http.Server{Addr: address, ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).EnableFullDuplex() // or a quick answer now and then cuts its stream
		proxy.ServeHTTP(w, r)
	})}
	return server.ListenAndServe()
}
