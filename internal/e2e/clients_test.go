package e2e

import (
	"bytes"
	"crypto/sha1"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pkoukk/tiktoken-go-loader/assets"

	"github.com/sluice-proxy/sluice/internal/fakecloud"
)

const clientKey = "the-apps-own-key"

// clientEnv is all the set-up that the SDKs get.
func (s *sluice) clientEnv() []string {
	return []string{
		"OPENAI_BASE_URL=" + s.url + "/v1", "OPENAI_API_KEY=" + clientKey, "ANTHROPIC_BASE_URL=" + s.url, "ANTHROPIC_API_KEY=" + clientKey,
	}
}

func python(t *testing.T, s *sluice, file string, args ...string) *exec.Cmd {
	return command(t, s.clientEnv(), need(t, "SLUICETEST_PYTHON"), append([]string{filepath.Join("testdata", file)}, args...)...)
}

func node(t *testing.T, s *sluice, file string, args ...string) *exec.Cmd {
	env := append(s.clientEnv(), "NODE_PATH="+need(t, "SLUICETEST_NODE_MODULES"))
	return command(t, env, "node", append([]string{filepath.Join("testdata", file)}, args...)...)
}

// script runs a program that reads and writes JSON.
func script(t *testing.T, cmd *exec.Cmd, in, out any) {
	t.Helper()
	cmd.Stdin = bytes.NewReader(must(json.Marshal(in)))
	if printed := output(t, cmd); json.Unmarshal(printed, out) != nil {
		t.Fatalf("the script printed: %s", printed)
	}
}

// eventsFor returns the events with which an echoing cloud answers a request.
func eventsFor(r *http.Request, got fakecloud.Request) []string {
	answer := httptest.NewRecorder()
	r.Body = io.NopCloser(bytes.NewReader(got.Body))
	new(fakecloud.Cloud).ServeHTTP(answer, r)
	return strings.SplitAfter(answer.Body.String(), "\n\n")
}

// A conversation is a user's turns, and the result of every call of the tool "lookup".
type conversation struct {
	Turns  []string `json:"turns"`
	Result string   `json:"result"`
}

// A transcript is what the app got: the tool's arguments, each turn's answer, and what its SDK raised.
type transcript struct {
	Queries, Answers []string
	Error            string
}

func TestToolLoops(t *testing.T) {
	const card = "4539 1488 0343 6467"
	lookUp := func(kind string) turn {
		return func(r fakecloud.Request) fakecloud.Reply {
			return call("lookup", map[string]any{"query": marker(r, kind)})
		}
	}
	tell := func(kind string) turn {
		return func(r fakecloud.Request) fakecloud.Reply {
			return fakecloud.Reply{Text: "It is " + marker(r, kind) + "."}
		}
	}
	for _, client := range []struct {
		run             func(*testing.T, *sluice, string, ...string) *exec.Cmd
		file, api, path string
	}{
		{python, "loop.py", "chat", "/v1/chat/completions"},
		{python, "loop.py", "responses", "/v1/responses"},
		{python, "loop.py", "messages", "/v1/messages"},
		{python, "loop.py", "langchain", "/v1/chat/completions"},
		{node, "loop.cjs", "chat", "/v1/chat/completions"},
		{node, "loop.cjs", "responses", "/v1/responses"},
		{node, "loop.cjs", "messages", "/v1/messages"},
	} {
		t.Run(client.file+"/"+client.api, func(t *testing.T) {
			// The conversations run in one process, as loading an SDK takes seconds.
			cloud := inTurn(lookUp("EMAIL"), tell("PHONE"), lookUp("CARD"), tell("EMAIL"))
			cloud.Override = func(w http.ResponseWriter, r *http.Request, got fakecloud.Request) bool {
				return bytes.Contains(got.Body, []byte(harmless)) && cutting().Override(w, r, got)
			}
			s := start(t, setup{cloud: cloud})
			var got [3]transcript
			script(t, client.run(t, s, client.file, client.api), []conversation{
				{Turns: []string{"Find the phone number of " + email + ".", "Who pays with the card " + card + "?"}, Result: `{"phone": "` + phone + `"}`},
				{Turns: []string{harmless}},
				{Turns: []string{private}},
			}, &got)

			loop, cut, refused := got[0], got[1], got[2]
			if loop.Error != "" || !slices.Equal(loop.Queries, []string{email, card}) || !slices.Equal(loop.Answers, []string{"It is " + phone + ".", "It is " + email + "."}) {
				t.Errorf("the loop gave %+v", loop)
			}
			if cut.Error == "" {
				t.Errorf("a cut stream looked complete: %+v", cut)
			}
			holds(t, "the error for S3", refused.Error, "503", "ollama serve")
			lacks(t, "the recording", s.Recording(), email, phone, card, password)
			for _, r := range s.Requests() {
				if r.Path != client.path || !r.Get("stream").Bool() {
					t.Errorf("the cloud got %s %s", r.Path, r.Body)
				}
			}
		})
	}
}

// vocabulary returns a cache folder that saves tiktoken its download. tiktoken checks the file's hash.
func vocabulary(t *testing.T) string {
	const url = "https://openaipublic.blob.core.windows.net/encodings/cl100k_base.tiktoken"
	file := must(assets.Assets.ReadFile("cl100k_base.tiktoken"))
	return filepath.Dir(writeFile(t, filepath.Join(t.TempDir(), fmt.Sprintf("%x", sha1.Sum([]byte(url)))), string(file)))
}

func TestLangChainEmbeddings(t *testing.T) {
	s := start(t, setup{})
	cmd := python(t, s, "embed.py")
	cmd.Env = append(cmd.Env, "TIKTOKEN_CACHE_DIR="+vocabulary(t))
	type job struct {
		Model, Text string
		Tokens      bool
	}
	var got [4]struct {
		Vector []float64
		Error  string
	}
	script(t, cmd, []job{
		{"text-embedding-3-small", personal, true},
		{"other-embedder", personal, false},
		{"other-embedder", personal, true},
		{"text-embedding-3-small", private, true},
	}, &got)
	if len(got[0].Vector) != 2 || len(got[1].Vector) != 2 || len(s.Requests()) != 2 {
		t.Fatalf("%+v after %d requests", got, len(s.Requests()))
	}
	for _, r := range s.Requests() {
		holds(t, "the input", r.Get("input").Raw, "Write to [REDACTED:EMAIL:", "[REDACTED:PHONE:")
	}
	holds(t, "the error for unknown tokens", got[2].Error, "check_embedding_ctx_length=False")
	holds(t, "the error for S3", got[3].Error, "S3")
	lacks(t, "the recording", s.Recording(), email, phone, password)
}
