package responses_test

import (
	"fmt"
	"testing"

	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/dialect/dialecttest"
	"github.com/sluice-proxy/sluice/internal/dialect/responses"
)

func TestABlockedCallIsTheSameMessageInEveryEvent(t *testing.T) {
	const call = `{"type":"function_call","call_id":"c","name":"sh","arguments":"%s"}`
	got, err := dialecttest.Pass(&dialect.Answer{Dialect: responses.Dialect, EchoedPrompt: `"mine"`},
		`{"type":"response.output_item.added","sequence_number":4,"output_index":0,"item":`+fmt.Sprintf(call, "")+`}`,
		`{"type":"response.function_call_arguments.delta","sequence_number":5,"output_index":0,"delta":"rm"}`,
		`{"type":"response.output_item.done","sequence_number":6,"output_index":0,"item":`+fmt.Sprintf(call, "rm")+`}`,
		`{"type":"response.completed","sequence_number":7,"response":{"instructions":"mine, $M","output":[`+fmt.Sprintf(call, "rm")+`]}}`)
	if err != nil {
		t.Fatal(err)
	}
	dialecttest.Expect(t, got, "#.sequence_number", "[4,5,6,7,8,9,10]")
	dialecttest.Expect(t, got, "#.delta", `["no"]`)
	dialecttest.Expect(t, got, "5.item.[id,type,content.0.text]", `["msg_c","message","no"]`)
	dialecttest.Expect(t, got, "6.response.output.0", got.Get("5.item").Raw)
	dialecttest.Expect(t, got, "6.response.instructions", `"mine"`)
}

func TestACutStreamEndsInAnErrorThatSDKsRaise(t *testing.T) {
	got, err := dialecttest.Pass(&dialect.Answer{Dialect: responses.Dialect}, `{"type":"response.output_text.delta","output_index":0,"delta":"to $M"}`)
	if err == nil {
		t.Error("it looks whole")
	}
	dialecttest.Expect(t, got, "[0.delta,1.type,1.code,1.error.code]", `["to a\"b","error","upstream_stream_failed","upstream_stream_failed"]`)
}
