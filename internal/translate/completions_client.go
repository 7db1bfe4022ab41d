package translate

import "github.com/tidwall/gjson"

func readCompletionsRequest(r *request, root gjson.Result) {
	r.readSettings(root, openAIHints+" prompt max_tokens stop")
	prompts := root.Get("prompt").Array()
	if len(prompts) != 1 || prompts[0].Type != gjson.String {
		r.refuse("prompt", "send one prompt, as text, in each request")
		return
	}
	r.add(message{role: "user", parts: text(prompts[0].Str)})
	r.readStop(root.Get("stop"))
	r.maxTokens = root.Get("max_tokens").Int()
	r.noThinking = true // the format has no place for it, and it would use up max_tokens
}

func completionsAnswer(a *answer) (obj, error) {
	choice := obj{"index": 0, "text": a.all(textBlock) + a.all(refusalBlock), "finish_reason": a.finish, "logprobs": nil}
	return a.completion("text_completion", choice).with("usage", a.usage.chat()), nil
}

type completionsWriter struct{ chunks }

func newCompletionsWriter(a *answer, out *events) streamWriter {
	return completionsWriter{chunks{a, out, "text_completion"}}
}

func (w completionsWriter) begin()      {}
func (w completionsWriter) open(*block) {}
func (w completionsWriter) end()        { w.last(obj{"text": ""}) }

func (w completionsWriter) delta(b *block, s string) {
	if b.kind == textBlock || b.kind == refusalBlock {
		w.choice(obj{"text": s}, nil)
	}
}
