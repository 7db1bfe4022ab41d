package proxy_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/sluice-proxy/sluice/internal/fakecloud"
)

func serveForTest(t *testing.T, h http.Handler) string {
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	return server.URL
}

func TestAHeaderSaysWhereValuesCannotBeRestored(t *testing.T) {
	r := newRig(t, "")
	for _, c := range []struct{ path, body, want string }{
		{"/v1/audio/speech", `{"input":"TEXT"}`, "speech"},
		{"/v1/images/generations", `{"prompt":"TEXT"}`, "image"},
		{"/v1/videos", `{"prompt":"TEXT"}`, "video"},
		{chatPath, `{"model":"m","audio":{"voice":"alloy"},"messages":[{"role":"user","content":"TEXT"}]}`, "speech"},
		{"/v1/responses", `{"model":"m","input":"TEXT","tools":[{"type":"web_search"},{"type":"image_generation"},{"type":"code_interpreter"}]}`, "image, provider-tools"},
		{"/v1/messages", `{"model":"m","max_tokens":9,"messages":[{"role":"user","content":"TEXT"}],"tools":[{"type":"web_search_20250305","name":"web_search"}]}`, "provider-tools"},
		{"/v1/messages", `{"model":"m","max_tokens":9,"messages":[{"role":"user","content":"TEXT"}],"tools":[{"type":"bash_20250124","name":"bash"}]}`, ""},
	} {
		for text, want := range map[string]string{"Write to " + email: c.want, "Hello.": ""} {
			equal(t, c.body, r.post(c.path, strings.ReplaceAll(c.body, "TEXT", text)).Header.Get("X-Sluice-Unrestored"), want)
		}
	}
}

func TestASecretIsRestoredOnlyForListedMCPTools(t *testing.T) {
	eachWay(t, func(t *testing.T, ask func(*rig, string) (response, string, string)) {
		for tool, restored := range map[string]bool{"mcp__crm__lookup": false, "mcp__vault__put": true, "lookup": true} {
			r := newRig(t, `redact: {allow_tools: ["mcp__vault__*"]}`)
			r.script(func(got fakecloud.Request) fakecloud.Reply {
				return fakecloud.Reply{Calls: []fakecloud.Call{{Name: tool, Arguments: encode(obj{"q": strings.Join(marker.FindAllString(string(got.Body), -1), " ")})}}}
			})
			_, _, arguments := ask(r, "Use "+token+" for "+email)
			equal(t, tool, strings.Contains(arguments, token), restored)
			holds(t, arguments, email)
		}
	})
}

func TestAnMCPToolIsKnownByItsNamespace(t *testing.T) {
	item := `{"type":"function_call","call_id":"c","namespace":"mcp__crm","name":"lookup","arguments":"{\"q\":\"$M\"}"}`
	for yaml, restored := range map[string]bool{"": false, "redact: {allow_tools: [mcp__crm__lookup]}": true} {
		r := newRig(t, yaml)
		saying(r, "application/json", `{"output":[`+item+`]}`)
		equal(t, "whole", strings.Contains(r.post("/v1/responses", obj{"model": "m", "input": token}).body, token), restored)
		saying(r, eventStream, `{"type":"response.output_item.added","output_index":0,"item":{"type":"function_call","call_id":"c","namespace":"mcp__crm","name":"lookup","arguments":""}}`,
			`{"type":"response.function_call_arguments.delta","output_index":0,"delta":"{\"q\":\"$M\"}"}`,
			`{"type":"response.output_item.done","output_index":0,"item":`+item+`}`, `{"type":"response.completed","response":{"output":[`+item+`]}}`)
		equal(t, "streamed", strings.Contains(r.post("/v1/responses", obj{"model": "m", "stream": true, "input": token}).body, token), restored)
	}
}

func TestARouterKnowsAModelByEveryName(t *testing.T) {
	names := []string{"gpt-4.1", "openai/gpt-4.1", "gpt-4.1-2025-04-14", "smart", "gpt-4.1-mini"}
	for when, want := range map[string]string{
		`model == "gpt-4.1"`: "xxxx-", `model not in ["gpt-4.1"]`: "----x", `base_model startsWith "gpt-4.1"`: "xxxxx",
		`model == "openai/gpt-4.1"`: "-x---", `model == "gpt-4.1-2025-04-14"`: "--x--", `model == "smart"`: "---x-",
	} {
		r, got := newRig(t, "aliases: {smart: openai/gpt-4.1}\nrouters: [{block: true, when: '"+when+"'}]"), ""
		for _, name := range names {
			got += map[bool]string{true: "x", false: "-"}[r.chat(name, "hi").StatusCode == http.StatusForbidden]
		}
		equal(t, when, got, want)
	}
}

func TestAStreamWithNoEventIsAnErrorStatus(t *testing.T) {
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
				equal(t, kind+" "+content, r.post(chatPath, obj{"model": "m", "stream": stream, "messages": list{user("hi")}}).StatusCode, http.StatusBadGateway)
			}
		}
	}
}
