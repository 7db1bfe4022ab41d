package dialect_test

import (
	"bytes"
	"net/http"
	"os"
	"testing"

	"github.com/sluice-proxy/sluice/internal/dialect"
)

func TestRealOllama(t *testing.T) {
	url := os.Getenv("SLUICETEST_OLLAMA")
	if url == "" && os.Getenv("CI") == "true" {
		t.Fatal("SLUICETEST_OLLAMA is not set; start a server with .ci/ollama")
	} else if url == "" {
		t.Skip("SLUICETEST_OLLAMA is not set")
	}
	// Each schema allows one value, so the answer does not depend on how clever the model is.
	const (
		start  = `{"model":"smollm2","stream":true,"temperature":0,`
		schema = `{"type":"object","properties":{"city":{"enum":["Oslo"]}},"required":["city"],"additionalProperties":false}`
		ask    = `"max_tokens":60,"messages":[{"role":"user","content":"Weather in Oslo?"}],`
	)
	for _, tc := range []struct {
		client              *dialect.Dialect
		request, path, want string
	}{
		{Chat, `"max_completion_tokens":2,"messages":[{"role":"user","content":"Tell a long story."}]}`,
			"[choices.0.finish_reason,usage.completion_tokens]", `["length",2]`},
		{Chat, ask + `"response_format":{"type":"json_schema","json_schema":{"schema":` + schema + `}}}`,
			"choices.0.message.content|@fromstr", `{"city":"Oslo"}`},
		{Messages, ask + `"tools":[{"name":"weather","input_schema":` + schema + `}],"tool_choice":{"type":"any"}}`,
			"[stop_reason,content.0.name,content.0.input]", `["tool_use","weather",{"city":"Oslo"}]`},
		{Responses, `"max_output_tokens":60,"input":"Weather in Oslo?","tools":[{"type":"function","name":"weather","parameters":` + schema + `}],
			"tool_choice":{"type":"function","name":"weather"}}`, "output.0.arguments|@fromstr", `{"city":"Oslo"}`},
		{Responses, `"max_output_tokens":1,"tools":[{"type":"custom","name":"patch"}],"input":[{"role":"user","content":"Fix it."},
			{"type":"custom_tool_call","call_id":"c","name":"patch","input":"a"},{"type":"custom_tool_call_output","call_id":"c","output":"ok"}]}`,
			"usage.output_tokens", `1`},
	} {
		x := translated(t, tc.client, Ollama, start+tc.request)
		resp, err := http.Post(url+"/api/chat", "application/json", bytes.NewReader(x.Request))
		if err != nil {
			t.Fatal(err)
		}
		got, err := accumulate(tc.client, x.Stream(resp.Body))
		resp.Body.Close()
		if err != nil {
			t.Errorf("%s: %v", x.Request, err)
		}
		expect(t, got, tc.path, tc.want)
	}
}
