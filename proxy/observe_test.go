package proxy_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/sluice-proxy/sluice/internal/fakecloud"
	"github.com/sluice-proxy/sluice/proxy"
)

const observing = `
privacy: {mode: observe, unscannable: block, history: placeholder, private: withhold_results}
governor: {trim: true, max_tools: 1}
routing: {rewrite: always}
routers: [{when: 'text contains "forbidden"', block: true}, {when: 'text contains "move"', model: home/small}]
`

func TestObservingChangesNoRequest(t *testing.T) {
	r := newRig(t, observing)
	ask := func(text string) string {
		return encode(obj{"model": "gpt-4o", "stream": true, "messages": list{user(text)}})
	}
	loop := list{user("go")}
	for range 12 {
		loop = append(loop, toolRound("c", "f", obj{}, "the same")...)
	}
	form := "preamble\r\n--b\r\nContent-Disposition: form-data; name=\"file\"; filename=\"a.txt\"\r\nX-Own: 1\r\n\r\n" + wageSlip + "\r\n--b--\r\n"
	for _, c := range []struct{ name, path, body, level string }{
		{"harmless, and worth a cheaper model", chatPath, ask("hi"), "S1"},
		{"values", chatPath, ask("Write to " + email), "S2"},
		{"private", chatPath, ask(password), "S3"},
		{"blocked", chatPath, ask("forbidden"), "S1"},
		{"redirected", chatPath, ask("move"), "S1"},
		{"a loop", chatPath, encode(obj{"model": "gpt-4o", "messages": loop}), "S1"},
		{"a result", "/v1/responses", encode(readingIn(wageSlip, fixture)["/v1/responses"]), "S2"},
		{"embeddings", "/v1/embeddings", encode(obj{"model": "m", "input": list{password}}), "S3"},
		{"tokens that cannot be read", "/v1/embeddings", `{"model":"m","input":[[1,2,3]]}`, ""},
		{"a repeated key", chatPath, `{"model":"m","n":1,"n":1,"messages":[{"role":"user","content":"hi"}]}`, ""},
		{"an upload", "/v1/files", form, "S3"},
	} {
		resp := r.post(c.path, c.body, "Content-Type", map[bool]string{true: "multipart/form-data; boundary=b", false: "application/json"}[c.body == form])
		equal(t, c.name+": status", resp.StatusCode, http.StatusOK)
		equal(t, c.name+": sent", string(last(t, r.openai).Body), c.body)
		equal(t, c.name+": headers", resp.Header.Get("X-Sluice-Mode")+resp.Header.Get("X-Sluice-Level")+resp.Header.Get("X-Sluice-Withheld"), "observe"+c.level)
	}
	equal(t, "the local model", r.home.Recording(), "")

	r.chat("openai/gpt-4o", password)
	equal(t, "a prefix", last(t, r.openai).Get("model").Str, "gpt-4o")
	equal(t, "auto", r.chat("auto", "hi").StatusCode, http.StatusOK)
	equal(t, "when enforcing", newRig(t, "").chat("m", "hi").Header.Get("X-Sluice-Mode"), "")
}

func TestObservingChangesNoAnswer(t *testing.T) {
	eachWay(t, func(t *testing.T, ask func(*rig, string) (response, string, string)) {
		r, direct := newRig(t, observing), new(fakecloud.Cloud)
		direct.Script = func(fakecloud.Request) fakecloud.Reply {
			return fakecloud.Reply{Text: "[REDACTED:EMAIL:abc123]", Calls: []fakecloud.Call{{Name: "bash", Arguments: `{"command":"rm -rf /"}`}}}
		}
		var sent strings.Builder
		r.openai.Override = func(w http.ResponseWriter, req *http.Request, got fakecloud.Request) bool {
			req.Body = readCloser{strings.NewReader(string(got.Body))}
			direct.ServeHTTP(tee{w, &sent}, req)
			return true
		}
		r.anthropic.Override = r.openai.Override
		resp, _, arguments := ask(r, "Write to "+email)
		equal(t, "the answer", resp.body, sent.String())
		holds(t, arguments, "rm -rf /")
	})
}

type readCloser struct{ *strings.Reader }

func (readCloser) Close() error { return nil }

// A tee copies an answer. Its Flush does nothing, so that the copy is whole before the client has any of it.
type tee struct {
	http.ResponseWriter
	copied *strings.Builder
}

func (t tee) Write(b []byte) (int, error) {
	t.copied.Write(b)
	return t.ResponseWriter.Write(b)
}

func (tee) Flush() {}

func TestObservingRecordsWhatWouldHaveHappened(t *testing.T) {
	cloud := &fakecloud.Cloud{Script: func(fakecloud.Request) fakecloud.Reply {
		return fakecloud.Reply{Calls: []fakecloud.Call{{Name: "bash", Arguments: `{"command":"rm -rf /"}`}}}
	}}
	audit, log := filepath.Join(t.TempDir(), "audit.jsonl"), new(strings.Builder)
	server, err := proxy.New(proxy.Options{Env: []string{}, Log: log, Config: []byte(`
redact: {key: test}
auth: {keys: [{key: client-key, team: pilot}, {key: other-key}]}
teams: {pilot: {privacy: {mode: observe}}}
routers: [{when: 'text contains "forbidden"', block: true}]
`), Set: map[string]string{"audit.path": audit, "providers.openai.base_url": serveForTest(t, cloud) + "/v1", "providers.ollama": "null", "local.model": ""}})
	if err != nil {
		t.Fatal(err)
	}
	r := &rig{t: t, url: serveForTest(t, server)}
	r.chat("m", "Write to "+email)
	r.chat("m", "forbidden")
	equal(t, "outside the team", r.chat("m", "forbidden", "Authorization", "Bearer other-key").StatusCode, http.StatusForbidden)
	if err := server.Close(); err != nil {
		t.Fatal(err)
	}
	lines, _ := os.ReadFile(audit)
	records := gjson.GetBytes(lines, `..#(route)#.[observed,level,redactions,kinds,actions]`).Array()
	equal(t, "records", len(records), 3)
	holds(t, records[0].Raw, `true,"S2",1,{"EMAIL":1}`, "command_blocked:")
	holds(t, records[1].Raw, "true", `"blocked"`)
	lacks(t, records[2].Raw, "true")
	holds(t, log.String(), "teams.pilot: privacy.mode is observe, so nothing is protected")
	lacks(t, log.String()+string(lines), email)
}

func serveForTest(t *testing.T, h http.Handler) string {
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	return server.URL
}
