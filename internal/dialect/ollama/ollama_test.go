package ollama_test

import (
	"bytes"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/dialect/chat"
	"github.com/sluice-proxy/sluice/internal/dialect/dialecttest"
	"github.com/sluice-proxy/sluice/internal/dialect/ollama"
)

func TestAForcedCallComesBackAsACall(t *testing.T) {
	request, translation, err := dialect.Translate(chat.Dialect, ollama.Dialect, []byte(`{"stream":true,"messages":[{"role":"user","content":"hi"}],
		"tools":[{"function":{"name":"f","parameters":{"type":"object"}}}],"tool_choice":{"function":{"name":"f"}}}`), new(dialect.Target))
	if err != nil {
		t.Fatal(err)
	}
	dialecttest.Expect(t, gjson.ParseBytes(request), "format", `{"type":"object"}`)

	s := (&dialect.Answer{Dialect: chat.Dialect, Translation: translation}).NewStream()
	early, _ := s.Push([]byte(`{"message":{"content":"{\"a\":"},"done":false}` + "\n" + `{"message":{"content":"1}"},"done":true,"eval_count":2}`))
	if bytes.Contains(early, []byte(`\"a`)) {
		t.Errorf("the arguments came as text: %s", early)
	}
	last, err := s.Close(nil) // the last line has no line break
	if err != nil || s.Usage.Output != 2 || !bytes.Contains(last, []byte(`"arguments":"{\"a\":1}"`)) || !bytes.Contains(last, []byte(`"finish_reason":"tool_calls"`)) {
		t.Errorf("%s, %+v, %v", last, s.Usage, err)
	}
}
