package fakecloud

import (
	"cmp"
	"slices"

	"github.com/tidwall/gjson"
)

// chatRules holds each provider's own rules for chat completions.
var chatRules = map[string][]rule{
	"openai":     openAIChatRules,
	"deepseek":   {reasoningComesBack, rejects(``, "max_completion_tokens")},
	"gemini":     {callsAreSigned("tool_calls.0.extra_content.google.thought_signature")},
	"openrouter": {callsAreSigned(`reasoning_details.#(type=="reasoning.encrypted").data`)},
	"groq":       {noReasoningInMessages},
	// LiteLLM, llms/mistral/chat/transformation.py, lists the parameters and the members of messages that Mistral takes.
	"mistral": {rejects(``, "stream_options user seed store"), noReasoningInMessages, mistralTurns},
}

// reasoningComesBack follows api-docs.deepseek.com/guides/thinking_mode.
func reasoningComesBack(r Request) string {
	lacking := slices.ContainsFunc(r.Get("messages").Array(), func(m gjson.Result) bool {
		return m.Get("tool_calls.0").Exists() && m.Get("reasoning_content").Str == ""
	})
	return when(lacking && r.thinks() && r.Get("tools").Exists(), "The reasoning_content in the thinking mode must be passed back to the API.")
}

// callSignature is what the cloud signs calls with.
const callSignature = "CiQBjz1rX2Zha2VjbG91ZCBzaWduYXR1cmU="

// callsAreSigned follows Google's error, as OpenRouter passes it on, and its stand-in for other models' calls.
func callsAreSigned(path string) rule {
	return func(r Request) string {
		lacking := slices.ContainsFunc(r.Get("messages").Array(), func(m gjson.Result) bool {
			signature := m.Get(path).Str
			return m.Get("tool_calls.0").Exists() && signature != callSignature && signature != "skip_thought_signature_validator"
		})
		return when(lacking && r.is(`gemini-[3-9]`), "Function call is missing a thought_signature in functionCall parts.")
	}
}

// noReasoningInMessages follows Groq's own error, as its clients quote it.
func noReasoningInMessages(r Request) string {
	return when(r.Get("messages.#.reasoning_content|0").Exists() || r.Get("messages.#.reasoning_details|0").Exists(), "property 'reasoning_content' is unsupported")
}

// mistralTurns follows the validator of mistral-common, as github.com/mistralai/mistral-common/issues/169 quotes it.
func mistralTurns(r Request) (complaint string) {
	previous := ""
	for _, m := range r.Get("messages").Array() {
		role, id := m.Get("role").Str, m.Get("tool_call_id")
		complaint = cmp.Or(complaint,
			when(previous == "tool" && role != "tool" && role != "assistant", "Unexpected role '%s' after role 'tool'", role),
			when(id.Exists() && !matches(`^[a-zA-Z0-9]{9}$`, id.Str), "Tool call id was %s but must be a-z, A-Z, 0-9, with a length of 9.", id.Str))
		previous = role
	}
	return complaint
}

// noBooleanSubschemas follows Ollama 0.24, against which internal/e2e checks it.
func noBooleanSubschemas(r Request) string {
	for _, schema := range r.Get("tools.#.function.parameters.properties.@values|@flatten").Array() {
		if schema.IsBool() {
			return "json: cannot unmarshal bool into a tool's property"
		}
	}
	return ""
}
