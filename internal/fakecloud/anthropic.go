package fakecloud

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

// These follow the flags in LiteLLM's price file: thinking_always_on, supports_forced_tool_use and supports_sampling_params.
const (
	claudeAlwaysThinks = `^claude-((opus|sonnet)-5-[5-9]|fable|mythos)`
	claudeUnforced     = `^claude-((opus|sonnet)-5-[5-9]|(fable|mythos)-5-\d)`
	claudeAdaptiveOnly = `^claude-([a-z]+-5|opus-4-[78])`
	// The models that Anthropic's "preserved thinking" pages list.
	claudeBinds = `^claude-([a-z]+-5-[5-9]|(fable|mythos)-5-\d)`
)

var anthropicRules = []rule{
	// anthropic-sdk-go, MessageNewParams, ThinkingConfigEnabledParam and ToolParam.
	func(r Request) string { return when(!r.Get("max_tokens").Exists(), "max_tokens: Field required") },
	rejects(``, "max_completion_tokens reasoning_effort response_format stream_options stop user"),
	func(r Request) string {
		budget := r.Get("thinking.budget_tokens")
		return when(budget.Exists() && (budget.Int() < 1024 || budget.Int() >= r.Get("max_tokens").Int()), "thinking.budget_tokens must be at least 1024, and less than max_tokens")
	},
	func(r Request) string { return badName(r.Get("tools.#.name"), 128) },
	// The API's own error, as many clients quote it.
	func(r Request) string { return combinatorAtTop(r.Get("tools.#.input_schema")) },
	// The flags named above, and supports_adaptive_thinking and supports_output_config.
	rejects(claudeAdaptiveOnly, "temperature top_p top_k thinking.budget_tokens"),
	rejects(`^claude-haiku-4-5`, "output_config.effort"),
	func(r Request) string {
		kind := r.Get("thinking.type").Str
		return when(kind == "adaptive" && r.is(`^claude-[a-z]+-4-5`) || kind == "disabled" && r.is(claudeAlwaysThinks), "thinking.type: %s is not supported on this model", kind)
	},
	func(r Request) string {
		choice := r.Get("tool_choice.type").Str
		return when((choice == "any" || choice == "tool") && (r.is(claudeUnforced) || r.Get("thinking.type").Str == "enabled"), "tool_choice may not force a call")
	},
	toolUsesHaveResults,
	thinkingIsBound,
}

// toolUsesHaveResults follows LiteLLM, which repairs such histories in litellm_core_utils/prompt_templates.
func toolUsesHaveResults(r Request) string {
	var calls pending
	for i, m := range r.Get("messages").Array() {
		for _, id := range m.Get(`content.#(type=="tool_result")#.tool_use_id`).Array() {
			if !calls.answer(id.Str) {
				return fmt.Sprintf("messages.%d: unexpected tool_use_id found in tool_result blocks", i)
			}
		}
		if len(calls) > 0 {
			return fmt.Sprintf("messages.%d: tool_use ids were found without tool_result blocks immediately after", i-1)
		}
		calls.add(m.Get(`content.#(type=="tool_use")#.id`))
	}
	return when(len(calls) > 0, "the last tool_use ids have no tool_result blocks")
}

// boundPrefix starts the signatures that this cloud makes. Others, which tests make up, are taken on trust.
const boundPrefix = "Ebound"

// thinkingIsBound follows platform.claude.com/docs/en/build-with-claude/preserved-thinking.
func thinkingIsBound(r Request) string {
	for i, m := range r.Get("messages").Array() {
		for _, block := range m.Get(`content.#(type=="thinking")#`).Array() {
			signature := block.Get("signature").Str
			if complaint := cmp.Or(
				when(signature == "" || strings.HasPrefix(signature, "sluice"), "messages.%d: Invalid `signature` in `thinking` block", i),
				when(r.is(claudeBinds) && strings.HasPrefix(signature, boundPrefix) && signature != r.signatureAt(i),
					"messages.%d: Invalid `signature` in `thinking` block. The block is bound to a different conversation.", i),
			); complaint != "" {
				return complaint
			}
		}
	}
	return ""
}

// signatureAt returns the signature of a thinking block that answers the first n messages.
func (r Request) signatureAt(n int) string {
	prefix := []any{boundPart(r.Get("system")), boundPart(r.Get("tools"))}
	for _, m := range r.Get("messages").Array()[:n] {
		prefix = append(prefix, m.Get("role").Str, boundPart(m.Get("content")))
	}
	text, _ := json.Marshal(prefix) // it holds only decoded JSON
	return fmt.Sprintf("%s%x", boundPrefix, sha256.Sum256(text))
}

// boundPart returns a list of blocks without what the check leaves out: cache_control, and Claude Code's billing line.
func boundPart(content gjson.Result) (blocks []any) {
	if content.Type == gjson.String {
		return []any{map[string]any{"type": "text", "text": content.Str}}
	}
	for _, block := range content.Array() {
		members, _ := block.Value().(map[string]any)
		if delete(members, "cache_control"); !strings.HasPrefix(block.Get("text").Str, "x-anthropic-billing-header:") {
			blocks = append(blocks, members)
		}
	}
	return blocks
}
