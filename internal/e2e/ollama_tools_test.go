package e2e

import (
	"io"
	"net/http"
	"strings"
	"testing"
)

func TestOllamaTakesClientRunToolsAndBooleanSubschemas(t *testing.T) {
	ollama := need(t, "SLUICETEST_OLLAMA")
	s := start(t, setup{ollama: ollama})
	const schema = `{"type":"object","properties":{"x":true,"y":false,"z":{"anyOf":[true]}}}`
	post := func(url, tools string) (int, string) {
		resp := must(s.client.Post(url, "application/json", strings.NewReader(
			`{"model":"smollm2","stream":false,"max_tokens":4,"messages":[{"role":"user","content":"`+private+`"}],"tools":[`+tools+`]}`)))
		defer resp.Body.Close()
		return resp.StatusCode, string(must(io.ReadAll(resp.Body)))
	}
	if status, body := post(ollama+"/api/chat", `{"type":"function","function":{"name":"f","parameters":`+schema+`}}`); status != http.StatusBadRequest {
		t.Errorf("Ollama now takes boolean subschemas, so the fake's rule can go: %d %s", status, body)
	}
	if status, body := post(s.url+"/v1/messages", `{"type":"bash_20250124","name":"bash"},{"name":"f","input_schema":`+schema+`}`); status != http.StatusOK {
		t.Errorf("%d %s", status, body)
	}
	s.cloudHeardNothing(t)
}
