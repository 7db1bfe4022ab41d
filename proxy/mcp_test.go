package proxy_test

import (
	"strings"
	"testing"

	"github.com/sluice-proxy/sluice/internal/fakecloud"
)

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
