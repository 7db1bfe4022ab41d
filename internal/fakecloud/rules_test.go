package fakecloud

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// A rule that never fires would let every other test pass.
func TestEachProviderRefusesWhatItDocuments(t *testing.T) {
	const (
		chat, messages = "/v1/chat/completions", "/v1/messages"
		tools          = `"tools":[{"type":"function","function":{"name":"f"}}]`
		call           = `{"role":"assistant","tool_calls":[{"id":"c"}]}`
		loop           = `"messages":[` + call + `,{"role":"tool","tool_call_id":"c"}]`
		opus           = `"model":"claude-opus-5-5","max_tokens":9,`
	)
	for _, c := range [][4]string{
		{"", chat, `"model":"gpt-6-luna","max_tokens":9`, "max_tokens"},
		{"", chat, `"model":"gpt-6-luna","temperature":0`, "temperature"},
		{"", chat, `"model":"gpt-6-luna",` + tools, "Use /v1/responses"},
		{"", chat, `"model":"gpt-6.2-sol","reasoning_effort":"none"`, "'none'"},
		{"", chat, `"model":"gpt-5.5-pro"`, "only supported"},
		{"", chat, `"messages":[` + call + `,{"role":"user"}]`, "must be followed"},
		{"", chat, `"tools":[{"function":{"name":"` + strings.Repeat("a", 65) + `"}}]`, "up to 64"},
		{"", "/v1/responses", `"input":[{"type":"function_call","call_id":"c"}]`, "No tool output"},
		{"", chat, `"model":"deepseek-v4-pro",` + tools + "," + loop, "must be passed back"},
		{"", chat, `"model":"gemini-3.8-flash",` + loop, "thought_signature"},
		{"", chat, `"model":"google/gemini-3.8-flash",` + loop, "thought_signature"},
		{"", chat, `"model":"mistral-large-4",` + loop, "length of 9"},
		{"groq", chat, `"messages":[{"role":"user"},{"reasoning_content":"hm"}]`, "unsupported"},
		{"", messages, opus + `"tool_choice":{"type":"any"}`, "force"},
		{"", messages, opus + `"thinking":{"type":"disabled"}`, "disabled"},
		{"", messages, opus + `"thinking":{"type":"enabled","budget_tokens":2000}`, "budget_tokens"},
		{"", messages, opus + `"tools":[{"name":"f","input_schema":{"anyOf":[{}]}}]`, "top level"},
		{"", messages, opus + `"messages":[{"content":[{"type":"tool_use","id":"c"}]},{"content":"hi"}]`, "without tool_result"},
		{"", messages, opus + `"messages":[{"content":"hi"},{"content":[{"type":"thinking","signature":"Ebound1"}]}]`, "different conversation"},
		{"", "/api/chat", `"tools":[{"function":{"parameters":{"properties":{"x":true}}}}]`, "bool"},
	} {
		answer := httptest.NewRecorder()
		(&Cloud{Provider: c[0]}).ServeHTTP(answer, httptest.NewRequest(http.MethodPost, c[1], strings.NewReader("{"+c[2]+"}")))
		if answer.Code != http.StatusBadRequest || !strings.Contains(answer.Body.String(), c[3]) {
			t.Errorf("%s: %d %s", c[2], answer.Code, answer.Body)
		}
	}
}
