// Package completions is OpenAI's legacy completions API. Its answers are shaped like those of chat.
package completions

import (
	"github.com/tidwall/gjson"

	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/dialect/chat"
	"github.com/sluice-proxy/sluice/internal/dialect/translate"
)

type obj = translate.Object

// Dialect describes the API.
var Dialect = &dialect.Dialect{
	Name: "completions", Path: "/v1/completions", Family: dialect.OpenAI,
	Generates: true, Legacy: true, TokenField: "prompt",
	AskForUsage: chat.Dialect.AskForUsage, NewProtocol: chat.Dialect.NewProtocol,
	Error: chat.Dialect.Error, ErrorEvent: chat.Dialect.ErrorEvent,
	Client: translate.Client{ReadRequest: readRequest, WriteAnswer: writeAnswer, NewWriter: newWriter},
}

func readRequest(r *translate.Request, root gjson.Result) {
	r.ReadSettings(root, translate.OpenAIHints+" prompt max_tokens stop")
	prompts := root.Get("prompt").Array()
	if len(prompts) != 1 || prompts[0].Type != gjson.String {
		r.Refuse("prompt", "send one prompt, as text, in each request")
		return
	}
	r.Add(translate.Message{Role: "user", Parts: translate.Text(prompts[0].Str)})
	r.ReadStop(root.Get("stop"))
	r.MaxTokens = root.Get("max_tokens").Int()
	r.NoThinking = true // the format has no place for it, and it would use up max_tokens
}

func writeAnswer(a *translate.Answer) (obj, error) {
	choice := obj{"index": 0, "text": a.All(translate.TextBlock) + a.All(translate.RefusalBlock), "finish_reason": a.Finish, "logprobs": nil}
	return chat.Completion(a, "text_completion", choice), nil
}

type writer struct{ chat.Chunks }

func newWriter(a *translate.Answer, out *translate.Events) translate.Writer {
	return writer{chat.Chunks{Answer: a, Out: out, Object: "text_completion"}}
}

func (w writer) Begin()                {}
func (w writer) Open(*translate.Block) {}
func (w writer) End()                  { w.Last(obj{"text": ""}) }

func (w writer) Delta(b *translate.Block, s string) {
	if b.Kind == translate.TextBlock || b.Kind == translate.RefusalBlock {
		w.Choice(obj{"text": s}, nil)
	}
}
