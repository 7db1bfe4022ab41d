// Package demo shows the real proxy at work against a built-in echo provider.
package demo

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tmaxmax/go-sse"

	"github.com/sluice-proxy/sluice/internal/check"
	"github.com/sluice-proxy/sluice/internal/fakecloud"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/proxy"
)

// A message is what the demo shows of a user's message, and the JSON of its content.
type message struct{ shown, content string }

var exampleTexts = []string{
	"What is the capital of Australia?",
	"Write to Priya Raman at priya.raman@example.org: we charged card 4111 1111 1111 1111, and will call +1 415 555 0132.",
	"My password is Tr0ub4dor&3x. Is it strong enough?",
}

func examples() (messages []message) {
	for _, text := range exampleTexts {
		messages = append(messages, message{text, jsonscan.Quote(text)})
	}
	const letter = "Please send the signed lease to tom.becker@example.org."
	return append(messages, message{
		"letter.pdf, which reads: " + letter + " (The first PDF on a machine takes some seconds.)",
		`[{"type":"file","file":{"filename":"letter.pdf","file_data":"data:application/pdf;base64,` + base64.StdEncoding.EncodeToString(PDF(letter)) + `"}}]`,
	})
}

// indented keeps a text's later lines under its first.
func indented(text string) string {
	return strings.ReplaceAll(check.Printable(text), "\n", "\n               ")
}

// Run sends each text, or else some examples, through a proxy of its own, and
// prints what the app sent, what the cloud saw and what came back.
func Run(ctx context.Context, w io.Writer, texts []string) error {
	cloud := new(fakecloud.Cloud)
	cloudURL, stopCloud, err := serve(cloud)
	if err != nil {
		return err
	}
	defer stopCloud()
	server, err := proxy.New(proxy.Options{Env: []string{}, Log: io.Discard, Set: map[string]string{
		"providers.openai.base_url": cloudURL + "/v1", "local.model": "", "redact.key": rand.Text(),
	}})
	if err != nil {
		return err
	}
	proxyURL, stopProxy, err := serve(server)
	if err != nil {
		return err
	}
	defer stopProxy()

	fmt.Fprint(w, "This is the real proxy. The \"cloud\" is a built-in echo provider, not a model: it repeats what it gets.\nNothing leaves this machine.\n")
	var messages []message
	for _, text := range texts {
		messages = append(messages, message{text, jsonscan.Quote(text)})
	}
	if len(texts) == 0 {
		messages = examples()
	}
	for _, m := range messages {
		fmt.Fprintf(w, "\nThe app sent   %s\n", check.Printable(m.shown))
		before := len(cloud.Requests())
		header, answer, err := ask(ctx, proxyURL, m.content)
		if err != nil {
			return err
		}
		saw := "(nothing)"
		if requests := cloud.Requests(); len(requests) > before {
			saw = fakecloud.Echo(requests[before]).Text
		}
		decision := header.Get("X-Sluice-Level") + ", " + header.Get("X-Sluice-Tier")
		if model := header.Get("X-Sluice-Model"); model != "" {
			decision += "; asked for gpt-4o, sent to " + model
		}
		fmt.Fprintf(w, "sluice decided %s\nThe cloud saw  %s\nThe app got    %s\n", decision, indented(saw), indented(answer))
	}
	fmt.Fprint(w, "\nTry your own: sluice demo \"TEXT\"\nFor real:     sluice serve, then set your app's base_url to http://127.0.0.1:8402/v1\n")
	return nil
}

func serve(handler http.Handler) (url string, stop func(), err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }() // a failure shows in the first request
	return "http://" + listener.Addr().String(), func() { server.Close() }, nil
}

// ask is the app: it streams a chat completion.
func ask(ctx context.Context, url, content string) (http.Header, string, error) {
	body := `{"model":"gpt-4o","stream":true,"messages":[{"role":"user","content":` + content + `}]}`
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, url+"/v1/chat/completions", strings.NewReader(body))
	if err != nil {
		return nil, "", err
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, "", err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		refusal, err := io.ReadAll(resp.Body)
		return resp.Header, fmt.Sprintf("%d: %s", resp.StatusCode, gjson.GetBytes(refusal, "error.message").Str), err
	}
	var answer strings.Builder
	for event, err := range sse.Read(resp.Body, &sse.ReadConfig{MaxEventSize: 1 << 20}) {
		if err != nil {
			return nil, "", err
		}
		answer.WriteString(gjson.Get(event.Data, "choices.0.delta.content").Str)
	}
	return resp.Header, answer.String(), nil
}
