package chat_test

import (
	"testing"

	"github.com/tidwall/gjson"

	"github.com/sluice-proxy/sluice/internal/catalog"
	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/dialect/chat"
	"github.com/sluice-proxy/sluice/internal/dialect/dialecttest"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

func delta(members string) string { return `{"choices":[{"index":0,"delta":{` + members + `}}]}` }

const finished = `{"choices":[{"index":0,"delta":{},"finish_reason":"tool_calls"}]}`

func TestABlockedCallLeavesNoGap(t *testing.T) {
	for way, index := range map[string][2]string{"numbered": {`"index":0,`, `"index":1,`}, "one index": {`"index":0,`, `"index":0,`}, "no index": {}} {
		t.Run(way, func(t *testing.T) {
			got, err := dialecttest.Pass(&dialect.Answer{Dialect: chat.Dialect},
				delta(`"tool_calls":[{`+index[0]+`"id":"a","function":{"name":"sh","arguments":"{\"c\":\"rm\"}"}}]`),
				delta(`"tool_calls":[{`+index[1]+`"id":"b","function":{"name":"sh","arguments":"{\"c\":\"$M\"}"}}]`), finished)
			if err != nil {
				t.Fatal(err)
			}
			dialecttest.Expect(t, got, "#.choices.0.delta.content", `["\n\nno"]`)
			dialecttest.Expect(t, got, "#.choices.0.delta.tool_calls|@flatten|#.[index,id,function.arguments.@fromstr.c]", `[[0,"b","a\"b"]]`)
			dialecttest.Expect(t, got, `#.choices.0.finish_reason|#(=="tool_calls")#`, `["tool_calls"]`)
		})
	}
}

func TestAStreamIsWholeOnceEveryChoiceHasFinished(t *testing.T) {
	for choices, whole := range map[int]bool{1: true, 2: false} {
		if got, err := dialecttest.Pass(&dialect.Answer{Dialect: chat.Dialect, Choices: choices}, finished); (err == nil) != whole || got.Get("1.error").Exists() == whole {
			t.Errorf("%d choices: %s, %v", choices, got.Raw, err)
		}
	}
}

func TestAnotherMakersServerGetsNoOpenAIHints(t *testing.T) {
	body := []byte(`{"store":true,"max_completion_tokens":900,"messages":[{"role":"developer"}]}`)
	root, _ := jsonscan.Parse(body)
	got, err := jsonscan.Splice(body, chat.Dialect.Adapt(root, &dialect.Target{Imitation: true, Model: catalog.Model{MaxOutput: 500}}))
	if err != nil {
		t.Fatal(err)
	}
	dialecttest.Expect(t, gjson.ParseBytes(got), "@this", `{"max_tokens":500,"messages":[{"role":"system"}]}`)
}
