//go:build unix

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/openai/openai-go/v3"

	"github.com/sluice-proxy/sluice/internal/fakecloud"
)

func (p *process) signal(t *testing.T, signal os.Signal) {
	t.Helper()
	if err := p.Process.Signal(signal); err != nil {
		t.Fatal(err)
	}
}

// pausing is a cloud whose streams stop half way until resume is closed.
func pausing(resume <-chan struct{}) *fakecloud.Cloud {
	return &fakecloud.Cloud{Override: func(w http.ResponseWriter, r *http.Request, got fakecloud.Request) bool {
		events := eventsFor(r, got)
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, strings.Join(events[:len(events)/2], ""))
		w.(http.Flusher).Flush()
		select {
		case <-resume:
			fmt.Fprint(w, strings.Join(events[len(events)/2:], ""))
		case <-r.Context().Done():
		}
		return true
	}}
}

func TestSIGTERMLetsAStreamFinish(t *testing.T) {
	resume := make(chan struct{})
	s := start(t, setup{cloud: pausing(resume)})
	resp := s.post(t, "gpt-4o", personal)
	s.signal(t, syscall.SIGTERM)
	s.await(t, "stopping")
	close(resume)
	holds(t, "the stream", string(must(io.ReadAll(resp.Body))), email, phone, "[DONE]")
	if code := s.exitCode(t); code != 0 {
		t.Errorf("exit code %d", code)
	}
}

func TestAStreamThatOutlastsTheGraceIsBroken(t *testing.T) {
	s := start(t, setup{cloud: pausing(nil), set: settings{"limits.shutdown_grace": "100ms"}})
	resp := s.post(t, "gpt-4o", personal)
	s.signal(t, syscall.SIGTERM)
	if body, err := io.ReadAll(resp.Body); err == nil {
		t.Errorf("the stream ended as if whole: %s", body)
	}
	s.exitCode(t)
}

func TestSIGHUPReloads(t *testing.T) {
	s := start(t, setup{})
	s.signal(t, syscall.SIGHUP)
	s.await(t, "configuration reloaded") // no file has changed, so it was the signal

	config := string(must(os.ReadFile(s.config)))
	writeFile(t, s.config, `{"privacy":{"rules":{"keywords":{"S3":["France"]}}},`+config[1:])
	s.signal(t, syscall.SIGHUP)
	s.await(t, "(?s)configuration reloaded.*configuration reloaded")
	s.expect(t, "gpt-4o", harmless, http.StatusServiceUnavailable, "local_model_unavailable")

	writeFile(t, s.config, `{"privcy":{},`+config[1:])
	s.signal(t, syscall.SIGHUP)
	s.await(t, "not reloaded.*privacy")
	s.expect(t, "gpt-4o", harmless, http.StatusServiceUnavailable, "local_model_unavailable")
	s.cloudHeardNothing(t)
}

// startOllama serves the test's model at url, and returns what kills it and its runners.
func startOllama(t *testing.T, url string) (kill func()) {
	cmd := command(t, []string{
		"OLLAMA_HOST=" + url, "OLLAMA_MODELS=" + need(t, "SLUICETEST_OLLAMA_MODELS"), "OLLAMA_NO_CLOUD=1", "OLLAMA_NOPRUNE=1",
	}, "ollama", "serve")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	p := launch(t, cmd)
	kill = sync.OnceFunc(func() {
		_ = syscall.Kill(-p.Process.Pid, syscall.SIGKILL) // it may have ended
		<-p.exited
	})
	t.Cleanup(kill)
	p.await(t, "Listening on")
	return kill
}

func TestOllamaKilledInMidStreamAndRestarted(t *testing.T) {
	url := stopped()
	kill := startOllama(t, url)
	s := start(t, setup{ollama: url})

	params := question{Text: private + " Write a long story about it."}.params()
	params.MaxCompletionTokens = openai.Int(2000)
	stream := s.chat().NewStreaming(t.Context(), params)
	defer stream.Close()
	for stream.Next() {
		if choices := stream.Current().Choices; len(choices) > 0 && choices[0].Delta.Content != "" {
			kill()
		}
	}
	holds(t, "the stream's error", fmt.Sprint(stream.Err()), "provider ollama")

	s.expect(t, "gpt-4o", private, http.StatusServiceUnavailable, "ollama serve")
	startOllama(t, url)
	s.expect(t, "gpt-4o", private, http.StatusOK, "[DONE]")
	s.cloudHeardNothing(t)
}
