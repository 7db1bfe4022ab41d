package fakecloud

import (
	"fmt"

	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

// Thought is all that a model of the cloud ever thinks.
const Thought = "Let me see."

// tokensToThink is how much of an answer's limit that takes.
const tokensToThink = 256

// thinks reports whether the request's model would reason.
func (r Request) thinks() bool {
	switch kind := r.Get("thinking.type").Str; {
	case r.is(`gemini-[3-9]`):
		return true
	case kind == "disabled", r.effort() == "none" && r.provider != "deepseek":
		return false
	case kind != "", r.effort() != "":
		return true
	}
	return r.is(openAIThinks) || r.is(`^claude-[a-z]+-5|deepseek-(v4|flash)`)
}

// outOfRoom reports whether thinking would use up the request's limit.
func (r Request) outOfRoom() bool {
	limit := r.Get("[max_tokens,max_completion_tokens,max_output_tokens].0").Int()
	return limit > 0 && limit < tokensToThink
}

// reasoning returns the members of a chat message, or of its first delta, that hold the provider's reasoning.
func (r Request) reasoning() string {
	switch text := jsonscan.Quote(Thought); {
	case r.Path == "/v1/messages", r.provider == "deepseek":
		return `,"reasoning_content":` + text
	case r.provider == "openrouter", r.provider == "groq":
		return `,"reasoning":` + text
	}
	return ""
}

// content returns a chat message's content, which at Mistral is a list once the model thinks.
func (r Request) content(text string, thinks bool) string {
	if !thinks || r.provider != "mistral" {
		return jsonscan.Quote(text)
	}
	return fmt.Sprintf(`[{"type":"thinking","thinking":[{"type":"text","text":%q}]},{"type":"text","text":%s}]`, Thought, jsonscan.Quote(text))
}

// signatures returns the members that sign a message's first call: those of the call, and those of the message.
func (r Request) signatures(id string) (ofCall, ofMessage string) {
	switch {
	case !r.is(`gemini-[3-9]`):
		return "", ""
	case r.provider == "openrouter":
		return "", fmt.Sprintf(`,"reasoning_details":[{"type":"reasoning.encrypted","format":"google-gemini-v1","index":0,"id":%q,"data":%q}]`, id, callSignature)
	}
	return fmt.Sprintf(`,"extra_content":{"google":{"thought_signature":%q}}`, callSignature), ""
}
