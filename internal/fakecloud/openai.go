package fakecloud

import (
	"cmp"
	"slices"
)

const (
	openAIReasons = `^(o\d|gpt-[5-9])`
	// The supports_none_reasoning_effort flags in LiteLLM's price file.
	openAIAlwaysThinks = `^(o\d|gpt-5(-mini|-nano)?$|gpt-6.*-astra|gpt-6\.\d-sol)`
	// Its default_reasoning_effort is none for gpt-5.1 to gpt-5.4.
	openAIThinks = `^(o\d|gpt-5(-|$)|gpt-5\.[5-9]|gpt-[6-9])`
)

func (r Request) effort() string {
	return cmp.Or(r.Get("reasoning_effort").Str, r.Get("reasoning.effort").Str)
}

// openAIRules hold for chat completions and Responses.
var openAIRules = []rule{
	// openai-go, ChatCompletionNewParams, on max_tokens and stop; LiteLLM, llms/openai/chat, on sampling.
	rejects(openAIReasons, "max_tokens stop presence_penalty frequency_penalty"),
	func(r Request) string {
		v := r.Get("temperature")
		return when(r.is(openAIThinks) && v.Exists() && v.Num != 1, "Unsupported value: 'temperature' supports only the default (1).")
	},
	// The supports_reasoning and supports_*_reasoning_effort flags in LiteLLM's price file.
	rejects(`^gpt-[34]`, "reasoning_effort reasoning.effort"),
	func(r Request) string {
		effort := r.effort()
		return when(effort == "none" && r.is(openAIAlwaysThinks) || effort == "minimal" && r.is(`^(o\d|gpt-5\.|gpt-6)`), "Unsupported value: this model does not support the effort '%s'.", effort)
	},
	// openai-go has no such members in either API's parameters.
	rejects(`^(o\d|gpt-)`, "thinking think top_k transforms chat_template_kwargs cache_control"),
}

var openAIChatRules = append(slices.Clip(openAIRules),
	// LiteLLM, responses/bridge_check.py.
	func(r Request) string {
		reasons := r.is(`^gpt-(5\.[4-9]|[6-9])`) && r.effort() != "none" && (r.effort() != "" || r.is(`^gpt-(5\.[6-9]|[6-9])`))
		return when(reasons && r.Get(`tools.#(type=="function")`).Exists(), "Function tools with reasoning_effort are not supported in /v1/chat/completions. Use /v1/responses.")
	},
	// The mode "responses" in LiteLLM's price file.
	func(r Request) string {
		return when(r.is(`^(o\d|gpt-).*-(pro|codex)`), "This model is only supported in v1/responses.")
	},
)

// chatToolNames follows openai-go, FunctionDefinitionParam.
func chatToolNames(r Request) string { return badName(r.Get("tools.#.function.name"), 64) }

// chatCallsHaveResults follows LiteLLM, which repairs such histories in litellm_core_utils/prompt_templates.
func chatCallsHaveResults(r Request) string {
	var calls pending
	for _, m := range r.Get("messages").Array() {
		switch {
		case m.Get("role").Str == "tool":
			if !calls.answer(m.Get("tool_call_id").Str) {
				return "messages with role 'tool' must be a response to a preceding message with 'tool_calls'"
			}
		case len(calls) == 0:
			calls.add(m.Get("tool_calls.#.id"))
		default:
			return "an assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'"
		}
	}
	return when(len(calls) > 0, "the last 'tool_calls' have no tool messages")
}

// responsesRules follow openai-go, responses.ResponseNewParams.
var responsesRules = []rule{
	rejects(``, "messages max_completion_tokens response_format reasoning_effort"),
	func(r Request) string { return badName(r.Get(`tools.#(type=="function")#.name`), 64) },
	func(r Request) string {
		var calls pending
		calls.add(r.Get(`input.#(type=="function_call")#.call_id`))
		for _, id := range r.Get(`input.#(type=="function_call_output")#.call_id`).Array() {
			if !calls.answer(id.Str) && !r.Get("[previous_response_id,conversation].0").Exists() {
				return "No tool call found for function call output."
			}
		}
		return when(len(calls) > 0, "No tool output found for function call.")
	},
	func(r Request) string {
		return when(r.Get(`input.#(encrypted_content%"sluice*")`).Exists() || r.Get(`input.#(id%"rs_sluice*")`).Exists(), "The reasoning item is not one of ours.")
	},
}
