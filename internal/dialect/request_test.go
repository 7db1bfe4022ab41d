package dialect_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

// Whatever the body, hiding all of its texts and rewriting it in every way at once leaves valid JSON.
func FuzzEditsKeepTheBodyValid(f *testing.F) {
	f.Add(`{"model":"m","stream":true,"messages":[{"role":"system","content":[]},{"role":"user","content":"a\n\ud83d"},` +
		`{"role":"assistant","content":[{"type":"thinking","signature":"sluice"}],"tool_calls":[{"id":"1","function":{"name":"f","arguments":"{\"A b\":[1,\"\\u00e9\"]}"}}]},` +
		`{"role":"tool","tool_call_id":"1","content":[{"type":"image_url","image_url":{"url":"data:text/plain;base64,aGk="}}]},{"role":"user","content":"b"}],"tools":[{"name":"f"}]}`)
	f.Add(`{"input":[{"role":"user","content":"x"},{"type":"reasoning","id":"rs_sluice1"},{"type":"function_call_output","output":{"k":1}}],"metadata":{"K":[[2]]}}`)
	f.Fuzz(func(t *testing.T, body string) {
		for _, d := range []*dialect.Dialect{Chat, Responses, Messages, Other} {
			r, err := d.Parse("application/json", []byte(body), nil)
			if err != nil || body == "" { // a free-form route may have no body
				continue
			}
			edits := r.KeepTools(func(i int) bool { return i%2 == 1 })
			if d.AddNote != nil {
				edits = append(edits, d.AddNote(r, "note"))
			}
			if d.AskForUsage != nil {
				edits = append(edits, d.AskForUsage(r)...)
			}
			if r.CanWithhold() {
				edits = append(r.Prune(map[int]bool{1: r.Turn > 1}, func(dialect.Thought) bool { return true }), edits...)
			}
			for i, text := range r.Texts {
				if text.Value != "" {
					hidden, err := r.Hide(i, []detect.Finding{{End: len(text.Value)}}, func(string, detect.Finding, string) string { return "[M]" })
					if err != nil {
						t.Fatal(err)
					}
					edits = append(edits, hidden...)
				}
			}
			pieces, _ := r.Splice(edits)
			out := bytes.Join(pieces, nil)
			if _, err := jsonscan.ParseLenient(out); err != nil {
				t.Fatalf("%s: %v in %s", d.Name, err, out)
			}
		}
	})
}

func TestTurnsAndSources(t *testing.T) {
	r, err := Messages.Parse("", []byte(`{"system":"s","messages":[{"role":"user","content":"a"},{"role":"user","content":"b"},
		{"role":"assistant","content":[{"type":"tool_use","id":"1","name":"f","input":{"path":"p"}}]},
		{"role":"user","content":[{"type":"tool_result","tool_use_id":"1","content":[{"type":"text","text":"r"}]},{"type":"text","text":"note"}]},
		{"role":"assistant","content":"c"},{"role":"user","content":"d"}]}`), nil)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, text := range r.Texts {
		got = append(got, string(rune('0'+text.Turn))+" "+string(text.Source)+" "+strings.TrimSpace(text.Value))
	}
	want := `0 system s|1 user_message a|1 user_message b|1 tool_call "path": "p"|1 tool_result r|1 user_message note|1 assistant c|2 user_message d`
	if strings.Join(got, "|") != want || r.Texts[4].Call.Name != "f" || !r.Texts[5].FollowsCall {
		t.Errorf("got %q", got)
	}
}
