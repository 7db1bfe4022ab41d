package e2e

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/sluice-proxy/sluice/internal/fakecloud"
)

// Codex's requests in small, for the whole answers that it never asks for and the deltas that it ignores.
func TestValuesInJavaScriptAreEscapedAndHiddenAgain(t *testing.T) {
	const (
		address, want = "o'brien.k@fjordmail.no", `text('o\'brien.k@fjordmail.no')`
		request       = `{"model":"gpt-4o","stream":%t,"input":[{"type":"additional_tools","tools":[{"type":"custom","name":"exec"}]},` +
			`{"role":"user","content":"Print ` + address + `"}%s]}`
	)
	s := start(t, setup{cloud: &fakecloud.Cloud{Script: func(r fakecloud.Request) fakecloud.Reply {
		return javaScript("text('%s')", marker(r, "EMAIL"))
	}}})
	post := func(stream bool, history string) string {
		resp := must(s.client.Post(s.url+"/v1/responses", "application/json", strings.NewReader(fmt.Sprintf(request, stream, history))))
		defer resp.Body.Close()
		return string(must(io.ReadAll(resp.Body)))
	}

	call := gjson.Get(post(false, ""), `output.#(type=="custom_tool_call")`)
	got := map[string]string{"whole": call.Get("input").Str}
	for line := range strings.Lines(post(true, ","+call.Raw)) {
		for _, path := range []string{"delta", "input", "item.input", `response.output.#(type=="custom_tool_call").input`} {
			got[path] += gjson.Get(strings.TrimPrefix(line, "data: "), path).Str
		}
	}
	for path, input := range got {
		if input != want {
			t.Errorf("%s is %s, want %s", path, input, want)
		}
	}
	holds(t, "the history", string(s.Requests()[1].Body), "text('"+marker(s.Requests()[0], "EMAIL")+"')")
	lacks(t, "the recording", s.Recording(), "brien")
}
