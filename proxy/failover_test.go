package proxy_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/sluice-proxy/sluice/internal/fakecloud"
)

const twoModels = "providers: {anthropic: {api_key: k}, openai: {api_key: k}}\nrouting: {tiers: {SIMPLE: [%s/a, %s/b]}}"

func TestA200ThatIsNoAnswerIsA502(t *testing.T) {
	for fault, answer := range map[string][2]string{
		"cut short": {"application/json", `{"choices":[{"message":`},
		"empty":     {"application/json", ""},
		"a page":    {"text/html; charset=utf-8", "<html>Sign in to the network</html>"},
	} {
		r := newRig(t, fmt.Sprintf(twoModels, "openai", "anthropic"))
		r.openai.Override = raw(200, answer[0], fixed(answer[1]))
		equal(t, fault+" fails over", model(r.chat("auto", "hi")), "anthropic/b")
		for way, resp := range map[string]response{
			"whole": r.chat("m", "hi"), "streamed": r.post(chatPath, streamed("hi")),
			"translated": r.post("/v1/messages", obj{"model": "openai/m", "messages": list{user("hi")}}),
			"embeddings": r.post("/v1/embeddings", obj{"input": "hi"}), "another route": r.post("/v1/moderations", obj{"input": "hi"}),
		} {
			equal(t, fault+", "+way, fmt.Sprint(resp.StatusCode, " ", resp.get("error.code")), "502 upstream_failed")
		}
		equal(t, fault+" as a stored file", r.do("GET", "/v1/files/f/content", "").body, answer[1])
	}
}

func TestAnErrorUnderStatus200FailsOver(t *testing.T) {
	const failure = `{"type":"error","error":{"type":"overloaded_error","message":"busy"}}`
	for _, first := range [][2]string{{"openai", "anthropic"}, {"anthropic", "openai"}} {
		for name, d := range dialects {
			r := newRig(t, fmt.Sprintf(twoModels, first[0], first[1]))
			failing := map[string]*fakecloud.Cloud{"openai": r.openai, "anthropic": r.anthropic}[first[0]]
			body := d.request("hi")
			body["model"] = "auto"
			failing.Override = raw(200, "application/json", fixed(failure))
			equal(t, name+" whole, from "+first[0], r.post(d.path, body).get(d.text).Str, "hi")

			body["stream"] = true
			failing.Override = slowly(0, ": processing\n\n", "event: error\ndata: "+failure[:9], failure[9:]+"\n\n")
			equal(t, name+" streamed, from "+first[0], r.post(d.path, body).joined(d.delta), "hi")
			equal(t, "tries", len(failing.Requests()), 2)

			r.openai.Override, r.anthropic.Override = failing.Override, failing.Override
			holds(t, r.post(d.path, body).joined("error.message"), "busy")
		}
	}
}

func TestAPausedModelIsStillTriedLast(t *testing.T) {
	r := newRig(t, "")
	limited := true
	r.openai.Override = func(w http.ResponseWriter, req *http.Request, got fakecloud.Request) bool {
		if got.Get("model").Str != "gpt-4o" {
			return raw(400, "application/json", fixed(`{"error":"not for this model"}`))(w, req, got)
		}
		w.Header().Set("Retry-After", "60")
		return limited && raw(429, "application/json", fixed(`{"error":"slow down"}`))(w, req, got)
	}
	equal(t, "first", r.chat("gpt-4o", "hello").StatusCode, http.StatusTooManyRequests)
	equal(t, "the named model's error, not its stand-in's", r.chat("gpt-4o", "hello").StatusCode, http.StatusTooManyRequests)
	limited = false
	resp := r.chat("gpt-4o", "hello")
	equal(t, "once it has room", fmt.Sprint(resp.StatusCode, " ", model(resp)), "200 openai/gpt-4o")
}
