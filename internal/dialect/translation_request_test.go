package dialect_test

import (
	"encoding/json"
	"errors"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/dialect/translate"
)

// One tool loop in each client's format, shaped as agents send it.
var conversations = map[*dialect.Dialect]string{
	Chat: `{"model":"m","stream":true,"max_completion_tokens":50,"temperature":0.5,"top_p":0.9,"stop":"END","n":1,
		"user":"u","logprobs":false,"parallel_tool_calls":false,"reasoning_effort":"xhigh",
		"tools":[{"type":"function","function":{"name":"read","parameters":{"type":"object","properties":{"z":{},"a":{}}}}}],
		"messages":[{"role":"developer","content":"Be brief."},
		{"role":"user","content":[{"type":"text","text":"Look"},{"type":"image_url","image_url":{"url":"data:image/png;base64,AAAA"}}]},
		{"role":"assistant","content":null,"reasoning_content":"hm","tool_calls":[
			{"id":"c.1","type":"function","function":{"name":"read","arguments":"{\"z\":1}"}},
			{"id":"c2","type":"function","function":{"name":"read","arguments":""}}]},
		{"role":"tool","tool_call_id":"c.1","content":"one"},{"role":"tool","tool_call_id":"c2","content":""},
		{"role":"user","content":"So?"}]}`,
	Messages: `{"model":"m","stream":true,"max_tokens":50,"metadata":{"user_id":"u"},"thinking":{"type":"adaptive"},
		"context_management":{"edits":[{"type":"clear_thinking_20251015"}]},"output_config":{"effort":"max"},
		"system":[{"type":"text","text":"x-anthropic-billing-header: v=1"},{"type":"text","text":"Be brief.","cache_control":{"type":"ephemeral"}}],
		"tools":[{"name":"read","input_schema":{"type":"object"}},{"type":"web_search_20250305","name":"web_search"}],
		"messages":[{"role":"user","content":"Look"},{"role":"system","content":[{"type":"text","text":"On Linux."}]},
		{"role":"assistant","content":[{"type":"thinking","thinking":"sealed","signature":"abc"},{"type":"thinking","thinking":"hm","signature":"sluice"},
			{"type":"tool_use","id":"c1","name":"read","input":{"z":1}},{"type":"tool_use","id":"c2","name":"read","input":{}}]},
		{"role":"user","content":[
			{"type":"tool_result","tool_use_id":"c1","content":[{"type":"image","source":{"type":"base64","media_type":"image/png","data":"AAAA"}}]},
			{"type":"tool_result","tool_use_id":"c2","content":"no file","is_error":true},{"type":"text","text":"So?"}]}]}`,
	Responses: `{"model":"m","stream":true,"store":false,"include":["reasoning.encrypted_content"],"prompt_cache_key":"k",
		"client_metadata":{"turn_id":"t"},"instructions":"Be brief.","reasoning":{"effort":"low"},"tool_choice":"auto",
		"tools":[{"type":"custom","name":"patch","format":{"type":"grammar","syntax":"lark","definition":"start: X"}},
			{"type":"tool_search","execution":"client"},{"type":"web_search"}],
		"input":[{"type":"additional_tools","role":"developer","tools":[{"type":"namespace","name":"fs","tools":[{"type":"function","name":"read"}]}]},
		{"role":"developer","content":[{"type":"input_text","text":"On Linux."}]},{"role":"user","content":"Look"},
		{"type":"reasoning","id":"rs_1","encrypted_content":"sealed","summary":[{"type":"summary_text","text":"sealed"}]},
		{"type":"reasoning","id":"rs_sluice_1","summary":[{"type":"summary_text","text":"hm"}]},
		{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Sure."}]},
		{"type":"function_call","call_id":"c1","namespace":"fs","name":"read","arguments":"{}"},
		{"type":"custom_tool_call","call_id":"c2","name":"patch","input":"a\nb"},
		{"type":"function_call_output","call_id":"c1","output":"one"},
		{"type":"custom_tool_call_output","call_id":"c2","output":[{"type":"input_text","text":"two"}]}]}`,
	Completions: `{"model":"m","stream":true,"prompt":["Once"],"max_tokens":5,"stop":["END"],"echo":false,"best_of":1}`,
}

// expect compares what a gjson path selects with the JSON in want.
func expect(t *testing.T, body []byte, path, want string) {
	t.Helper()
	var a, b any
	got := gjson.GetBytes(body, path).Raw
	if json.Unmarshal([]byte(got), &a) != nil || json.Unmarshal([]byte(want), &b) != nil || !reflect.DeepEqual(a, b) {
		t.Errorf("%s\n got %s\nwant %s", path, got, want)
	}
}

// hello returns a one-message Chat or Messages request with more fields.
func hello(more string) string {
	return `{"model":"m","messages":[{"role":"user","content":"hi"}],` + more + `}`
}

func saying(part string) string { return `{"messages":[{"role":"user","content":[` + part + `]}]}` }

func TestChatToMessages(t *testing.T) {
	x := translated(t, Chat, Messages, conversations[Chat])
	expect(t, x.Request, "@this", `{"model":"m","stream":true,"max_tokens":50,"temperature":0.5,"stop_sequences":["END"],
		"output_config":{"effort":"high"},"cache_control":{"type":"ephemeral"},"system":[{"type":"text","text":"Be brief."}],
		"tools":[{"name":"read","input_schema":{"type":"object","properties":{"z":{},"a":{}}}}],
		"tool_choice":{"type":"auto","disable_parallel_tool_use":true},"messages":[
		{"role":"user","content":[{"type":"text","text":"Look"},{"type":"image","source":{"type":"base64","media_type":"image/png","data":"AAAA"}}]},
		{"role":"assistant","content":[{"type":"tool_use","id":"c_1","name":"read","input":{"z":1}},{"type":"tool_use","id":"c2","name":"read","input":{}}]},
		{"role":"user","content":[{"type":"tool_result","tool_use_id":"c_1","content":[{"type":"text","text":"one"}]},
			{"type":"tool_result","tool_use_id":"c2"},{"type":"text","text":"So?"}]}]}`)
	if !strings.Contains(string(x.Request), `{"z":{},"a":{}}`) {
		t.Error("a schema's properties changed their order")
	}
}

func TestChatToOllama(t *testing.T) {
	x := translated(t, Chat, Ollama, conversations[Chat])
	expect(t, x.Request, "[stream,think,options,tools.#.function.name]",
		`[true,"high",{"num_predict":50,"stop":["END"],"temperature":0.5,"top_p":0.9},["read"]]`)
	expect(t, x.Request, "messages", `[{"role":"system","content":"Be brief."},{"role":"user","content":"Look","images":["AAAA"]},
		{"role":"assistant","content":"","thinking":"hm","tool_calls":[
			{"id":"c.1","function":{"index":0,"name":"read","arguments":{"z":1}}},{"id":"c2","function":{"index":1,"name":"read","arguments":{}}}]},
		{"role":"tool","content":"one","tool_call_id":"c.1","tool_name":"read"},
		{"role":"tool","content":"","tool_call_id":"c2","tool_name":"read"},{"role":"user","content":"So?"}]`)
}

func TestMessagesToChat(t *testing.T) {
	x := translated(t, Messages, Chat, conversations[Messages])
	expect(t, x.Request, "@this", `{"model":"m","stream":true,"stream_options":{"include_usage":true},"max_tokens":50,
		"reasoning_effort":"high","tools":[{"type":"function","function":{"name":"read","parameters":{"type":"object"}}}],"messages":[
		{"role":"system","content":"Be brief."},{"role":"user","content":"Look"},{"role":"system","content":"On Linux."},
		{"role":"assistant","content":"","reasoning_content":"hm","tool_calls":[
			{"id":"c1","type":"function","function":{"name":"read","arguments":"{\"z\":1}"}},
			{"id":"c2","type":"function","function":{"name":"read","arguments":"{}"}}]},
		{"role":"tool","tool_call_id":"c1","content":"The result is attached to the next user message."},
		{"role":"tool","tool_call_id":"c2","content":"The tool failed.\n\nno file"},
		{"role":"user","content":[{"type":"text","text":"From the result of tool call c1:"},{"type":"image_url","image_url":{"url":"data:image/png;base64,AAAA"}}]},
		{"role":"user","content":"So?"}]}`)
	if !reflect.DeepEqual(x.Omitted(), []string{"web_search"}) {
		t.Errorf("Omitted = %v", x.Omitted())
	}
}

func TestResponsesToChat(t *testing.T) {
	x := translated(t, Responses, Chat, conversations[Responses])
	expect(t, x.Request, `[tools.#.function.name,tools.#(function.description%"*start: X").function.parameters.required]`,
		`[["patch","tool_search","fs__read"],["input"]]`)
	expect(t, x.Request, "messages", `[{"role":"system","content":"Be brief.\n\nOn Linux."},{"role":"user","content":"Look"},
		{"role":"assistant","content":"Sure.","reasoning_content":"hm","tool_calls":[
			{"id":"c1","type":"function","function":{"name":"fs__read","arguments":"{}"}},
			{"id":"c2","type":"function","function":{"name":"patch","arguments":"{\"input\":\"a\\nb\"}"}}]},
		{"role":"tool","tool_call_id":"c1","content":"one"},{"role":"tool","tool_call_id":"c2","content":"two"}]`)
}

func TestSettings(t *testing.T) {
	const (
		tools  = `"tools":[{"type":"function","function":{"name":"f","parameters":{"type":"object"}}}]`
		forced = tools + `,"tool_choice":{"type":"function","function":{"name":"f"}}`
		schema = `"response_format":{"type":"json_schema","json_schema":{"name":"n","strict":true,"schema":{"type":"object"}}}`
	)
	for _, tc := range []struct {
		client, upstream    *dialect.Dialect
		request, path, want string
	}{
		{Completions, Chat, conversations[Completions], "[messages,max_tokens,stop]", `[[{"role":"user","content":"Once"}],5,["END"]]`},
		{Chat, Messages, hello(schema), "[max_tokens,output_config]", `[777,{"format":{"type":"json_schema","schema":{"type":"object"}}}]`},
		{Chat, Messages, hello(`"response_format":{"type":"json_object"}`), `system.#(text%"*JSON*")#|#`, `1`},
		{Chat, Messages, hello(forced), "tool_choice", `{"type":"tool","name":"f"}`},
		{Chat, Messages, hello(tools + `,"tool_choice":"required"`), "tool_choice", `{"type":"any"}`},
		{Chat, Messages, hello(`"reasoning_effort":"low","temperature":1.5`), "[thinking,temperature]", `[{"type":"adaptive"}]`},
		{Chat, Messages, `{"model":"claude-haiku-4-5","reasoning_effort":"low","messages":[{"role":"user","content":"hi"}]}`, "[thinking,output_config]", `[]`},
		{Chat, Messages, saying(`{"type":"file","file":{"file_data":"AAAA"}}`), "messages.0.content.0.[type,source.media_type]", `["document","application/pdf"]`},
		{Chat, Ollama, hello(schema), "[stream,format]", `[false,{"type":"object"}]`},
		{Chat, Ollama, hello(forced), "[tools,format]", `[{"type":"object"}]`},
		{Chat, Ollama, hello(tools + `,"tool_choice":"none"`), "[tools,format]", `[]`},
		{Messages, Ollama, hello(`"thinking":{"type":"disabled"}`), "think", `false`},
		{Messages, Chat, hello(`"tools":[{"name":"f"}],"tool_choice":{"type":"any","disable_parallel_tool_use":true}`), "[tool_choice,parallel_tool_calls]", `["required",false]`},
		{Messages, Chat, `{"tools":[{"name":"f"},{"name":"g"}],"messages":[{"role":"user","content":"hi"},{"role":"system","content":[
			{"type":"tool_removal","tool":{"name":"f"}},{"type":"tool_removal","tool":{"name":"g"}},{"type":"tool_addition","tool":{"name":"g"}}]}]}`, "tools.#.function.name", `["g"]`},
		{Messages, Chat, saying(`{"type":"document","title":"T","source":{"type":"text","data":"D"}}`), "messages.0.content", `"T\n\nD"`},
		{Responses, Chat, `{"input":"hi","text":{"format":{"type":"json_schema","name":"n","strict":true,"schema":{"type":"object"}}}}`, "{response_format}", "{" + schema + "}"},
		{Responses, Chat, `{"input":"hi","tools":[{"type":"function","name":"f"},{"type":"function","name":"g"}],
			"tool_choice":{"type":"allowed_tools","mode":"required","tools":[{"type":"function","name":"g"}]}}`, "[tool_choice,tools.#.function.name]", `["required",["g"]]`},
		{Responses, Chat, `{"model":"gemini-3","input":[{"type":"function_call","name":"f"}]}`, "messages.0.tool_calls.0.extra_content.google.thought_signature", `"skip_thought_signature_validator"`},
	} {
		expect(t, translated(t, tc.client, tc.upstream, tc.request).Request, tc.path, tc.want)
	}
}

func TestUnsupported(t *testing.T) {
	for _, tc := range []struct {
		client, upstream *dialect.Dialect
		request, field   string
	}{
		{Chat, Completions, hello(`"n":1`), "chat request"},
		{Chat, Ollama, hello(`"n":2`), "n"},
		{Chat, Ollama, hello(`"logprobs":true`), "logprobs"},
		{Chat, Ollama, hello(`"My Secret":1`), "unknown"},
		{Chat, Ollama, hello(`"modalities":["text","audio"]`), "modalities"},
		{Chat, Ollama, hello(`"web_search_options":{}`), "web_search_options"},
		{Chat, Ollama, `{"messages":"Secret"}`, "messages"},
		{Chat, Ollama, saying(`{"type":"image_url","image_url":{"url":"https://a.example/Secret.png"}}`), "messages[0].content[0]"},
		{Chat, Messages, saying(`{"type":"text","text":"a"},{"type":"input_audio"}`), "content[1] (type input_audio)"},
		{Chat, Messages, saying(`{"type":"file","file":{"file_id":"f"}}`), "content[0]"},
		{Chat, Messages, hello(`"presence_penalty":1`), "presence_penalty"},
		{Messages, Chat, hello(`"tools":[{"type":"web_search_1","name":"s"}],"tool_choice":{"type":"tool","name":"s"}`), "tool_choice"},
		{Messages, Chat, hello(`"tools":[{"type":"computer_20250124","name":"computer"}]`), "tools[0]"},
		{Messages, Chat, hello(`"mcp_servers":[{}]`), "mcp_servers"},
		{Messages, Chat, saying(`{"type":"image","source":{"type":"file","file_id":"f"}}`), "content[0]"},
		{Messages, Chat, saying(`{"type":"My Secret"}`), "content[0]"},
		{Responses, Chat, `{"input":"hi","previous_response_id":"r"}`, "previous_response_id"},
		{Responses, Chat, `{"input":[{"type":"compaction"}]}`, "input[0]"},
		{Responses, Chat, `{"input":"hi","tools":[{"type":"web_search"}],"tool_choice":"required"}`, "tool_choice"},
		{Responses, Chat, `{"input":"hi","tools":[{"type":"web_search"}],"tool_choice":{"type":"web_search"}}`, "tool_choice"},
		{Completions, Chat, `{"prompt":[1,2]}`, "prompt"},
		{Completions, Chat, `{"prompt":"a","suffix":"Secret"}`, "suffix"},
		{Completions, Chat, `{"prompt":"a","logprobs":0}`, "logprobs"},
	} {
		_, _, err := dialect.Translate(tc.client, tc.upstream, []byte(tc.request), target(tc.request))
		u, ok := errors.AsType[*translate.Unsupported](err)
		if !ok || !strings.Contains(u.Field, tc.field) || u.Fix == "" || strings.Contains(u.Error(), "Secret") {
			t.Errorf("%s: %v", tc.request, err)
		}
	}
}

func TestErrorMessage(t *testing.T) {
	for body, want := range map[string]string{
		`{"error":{"message":"m"}}`: "m", `{"error":"m"}`: "m", `[{"error":{"message":"m"}}]`: "m",
		`{"object":"error","message":"m"}`: "m", `<html>`: "", `{"error":{}}`: "",
	} {
		if got := translate.ErrorMessage([]byte(body)); got != want {
			t.Errorf("%s: %q", body, got)
		}
	}
}

func FuzzRequest(f *testing.F) {
	for _, request := range conversations {
		f.Add([]byte(request))
	}
	f.Fuzz(func(t *testing.T, request []byte) {
		for client := range conversations {
			for _, upstream := range append([]*dialect.Dialect{Responses}, servers...) {
				if body, _, err := dialect.Translate(client, upstream, request, target("")); err == nil && gjson.GetBytes(body, "[messages,input].0.#").Int() == 0 {
					t.Errorf("%s to %s: no messages in %s", client.Name, upstream.Name, body)
				}
			}
		}
	})
}

// A translation lives as long as its stream, so one that kept the body would cost an agent's whole history per stream.
func TestATranslationLetsGoOfTheConversation(t *testing.T) {
	const size = 4 << 20
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // the second empties encoding/json's pools
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	for client, request := range conversations {
		before := heap()
		x := translated(t, client, Ollama, request+strings.Repeat(" ", size))
		x.Request = nil
		if kept := heap() - before; kept > size/2 {
			t.Errorf("%s: the translation keeps %d bytes", client.Name, kept)
		}
		runtime.KeepAlive(x)
	}
}

func TestReasoningOfOneTurnIsKeptWhole(t *testing.T) {
	x := translated(t, Responses, Ollama, `{"input":[{"role":"user","content":"Look"},
		{"type":"reasoning","id":"rs_sluice_1","summary":[{"text":"one "}]},{"role":"assistant","content":"Sure."},
		{"type":"reasoning","id":"rs_sluice_2","summary":[{"text":"two"}]},{"type":"function_call","call_id":"c","name":"f"}]}`)
	expect(t, x.Request, "messages.1.thinking", `"one two"`)
}
