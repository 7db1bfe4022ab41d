package chat

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strconv"

	"github.com/sluice-proxy/sluice/internal/catalog"
	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

func setEffort(body jsonscan.Value, wanted string, t *dialect.Target) (edits []jsonscan.Edit, drop []string) {
	if wanted == "" {
		return nil, nil
	}
	if !t.Local { // a local server may read these, and ignores those that it does not
		drop = []string{"reasoning", "think", "enable_thinking", "chat_template_kwargs"}
	} else if wanted == catalog.NoEffort && !body.Get("chat_template_kwargs").Exists() {
		edits = append(edits, body.Set("chat_template_kwargs", `{"enable_thinking":false}`))
	}
	if wanted == catalog.NoEffort && t.Has(catalog.ThinkingSwitch) {
		return append(edits, body.Set("thinking", `{"type":"disabled"}`)), append(drop, "reasoning_effort")
	}
	if effort := t.Effort(wanted); effort != "" {
		return append(edits, body.Set("reasoning_effort", strconv.Quote(effort))), append(drop, "thinking")
	}
	return edits, append(drop, "thinking", "reasoning_effort")
}

func mendHistory(body jsonscan.Value, t *dialect.Target) (edits []jsonscan.Edit) {
	wantsReasoning := t.Has(catalog.ReasoningReturns) && body.Get("tools").Exists()
	for message := range body.Get("messages").All() {
		if message.Get("role").Str() != "assistant" {
			continue
		}
		if wantsReasoning && message.Get("reasoning_content").Str() == "" && (!t.Has(catalog.ReasoningDetails) || !message.Get("reasoning_details").Exists()) {
			edits = append(edits, message.Set("reasoning_content", `" "`)) // the least that DeepSeek takes
		}
		if t.Has(catalog.SignsCalls) {
			edits = append(edits, sign(message, t)...)
		}
		if t.Has(catalog.PlainMessages) {
			edits = append(edits, message.Delete("reasoning_content", "reasoning", "reasoning_details", "refusal", "annotations")...)
			for call := range message.Get("tool_calls").All() {
				edits = append(edits, call.Delete("extra_content")...)
			}
		}
	}
	if t.Has(catalog.StrictTurns) {
		edits = append(edits, strictTurns(body.Get("messages"))...)
	}
	return edits
}

// unsigned is Google's stand-in for the signature of a call that another model made.
const unsigned = `"skip_thought_signature_validator"`

// sign gives a message's first call a signature, if it has none.
func sign(message jsonscan.Value, t *dialect.Target) []jsonscan.Edit {
	first := message.Get("tool_calls").First()
	switch {
	case first.Kind() != jsonscan.Object:
	case !t.Has(catalog.ReasoningDetails):
		if !first.Get("extra_content").Exists() {
			return []jsonscan.Edit{first.Set("extra_content", `{"google":{"thought_signature":`+unsigned+`}}`)}
		}
	case !message.Get("reasoning_details").First().Exists():
		detail := `{"type":"reasoning.encrypted","format":"google-gemini-v1","index":0,"id":` + jsonscan.Quote(first.Get("id").Str()) + `,"data":` + unsigned + `}`
		return []jsonscan.Edit{message.Set("reasoning_details", "["+detail+"]")}
	}
	return nil
}

var shortID = regexp.MustCompile(`^[a-zA-Z0-9]{9}$`)

func strictTurns(messages jsonscan.Value) (edits []jsonscan.Edit) {
	shorten := func(id jsonscan.Value) {
		if id.Kind() == jsonscan.String && !shortID.MatchString(id.Str()) {
			sum := sha256.Sum256([]byte(id.Str()))
			edits = append(edits, id.Replace(strconv.Quote(hex.EncodeToString(sum[:])[:9])))
		}
	}
	previous, answered := "", false
	for message := range messages.All() {
		role := message.Get("role").Str()
		if answered && (role == "system" || role == "developer") {
			role, edits = "user", append(edits, message.Get("role").Replace(`"user"`))
		}
		if previous == "tool" && role == "user" {
			edits = append(edits, message.InsertBefore(`{"role":"assistant","content":"I have the results."}`))
		}
		shorten(message.Get("tool_call_id"))
		for call := range message.Get("tool_calls").All() {
			shorten(call.Get("id"))
		}
		previous, answered = role, answered || role == "assistant"
	}
	return edits
}
