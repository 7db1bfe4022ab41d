package messages_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/dialect/dialecttest"
	"github.com/sluice-proxy/sluice/internal/dialect/messages"
)

func block(index int, start string, deltas ...string) []string {
	events := []string{fmt.Sprintf(`{"type":"content_block_start","index":%d,"content_block":%s}`, index, start)}
	for _, delta := range deltas {
		events = append(events, fmt.Sprintf(`{"type":"content_block_delta","index":%d,"delta":%s}`, index, delta))
	}
	return append(events, fmt.Sprintf(`{"type":"content_block_stop","index":%d}`, index))
}

var end = []string{`{"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"output_tokens":7}}`, `{"type":"message_stop"}`}

func TestABlockedCallBecomesText(t *testing.T) {
	a := &dialect.Answer{Dialect: messages.Dialect}
	got, err := dialecttest.Pass(a, slices.Concat(
		block(0, `{"type":"text","text":""}`, `{"type":"text_delta","text":"$A"}`, `{"type":"text_delta","text":"$B [RE"}`),
		block(1, `{"type":"tool_use","name":"sh","input":{}}`, `{"type":"input_json_delta","partial_json":"{\"c\":\"rm\"}"}`), end)...)
	if err != nil || a.Usage.Output != 7 {
		t.Fatal(a.Usage, err)
	}
	dialecttest.Expect(t, got, "#.content_block.type", `["text","text"]`)
	dialecttest.Expect(t, got, "#.delta.text", `["","a\"b ","[RE","no"]`)
	dialecttest.Expect(t, got, "#.delta.stop_reason", `["end_turn"]`)
}

func TestThinkingIsLeftAsSignedUnlessALocalModelSignedIt(t *testing.T) {
	events := append(block(0, `{"type":"thinking"}`, `{"type":"thinking_delta","thinking":"$M"}`, `{"type":"signature_delta","signature":"abc"}`), end...)
	for resign, want := range map[bool]string{false: `["abc"]`, true: `["sluice"]`} {
		got, _ := dialecttest.Pass(&dialect.Answer{Dialect: messages.Dialect, Resign: resign}, events...)
		dialecttest.Expect(t, got, "#.delta.signature", want)
		dialecttest.Expect(t, got, `#(delta.thinking%"*REDACTED*")#|#`, "1")
	}
}
