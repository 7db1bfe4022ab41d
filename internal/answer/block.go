package answer

import (
	"fmt"
	"strings"

	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/internal/wire"
)

// mayHoldCall is a quick look at JSON source for a tool call of any dialect.
func mayHoldCall(source []byte) bool {
	s := text(source)
	return strings.Contains(s, `_call"`) || strings.Contains(s, `"tool_calls"`) || strings.Contains(s, `"tool_use"`)
}

// blocked returns why the call that v is may not be run, or "".
func (a *Answer) blocked(v jsonscan.Value) string {
	call, ok := wire.CallIn(v)
	if !ok {
		return ""
	}
	return a.review(call).Blocked
}

// blockCalls returns the edits that put an explanation in the place of each
// blocked call of a whole answer.
func (a *Answer) blockCalls(root jsonscan.Value) []jsonscan.Edit {
	if a.Guard == nil {
		return nil
	}
	var edits []jsonscan.Edit
	for choice := range root.Get("choices").All() {
		edits = append(edits, a.blockInChoice(choice)...)
	}
	for item := range root.Get("output").All() {
		if why := a.blocked(item); why != "" {
			edits = append(edits, item.Replace(messageItem(standInID(item), "completed", outputText(why))))
		}
	}
	blocks, calls := 0, 0
	for block := range root.Get("content").All() {
		if why := a.blocked(block); why != "" {
			edits, blocks = append(edits, block.Replace(textBlock(why))), blocks+1
		} else if block.Get("type").Str() == "tool_use" {
			calls++
		}
	}
	if blocks > 0 && calls == 0 {
		edits = append(edits, root.Set("stop_reason", `"end_turn"`))
	}
	return edits
}

func (a *Answer) blockInChoice(choice jsonscan.Value) []jsonscan.Edit {
	message := choice.Get("message")
	var reasons []string
	left := 0
	drop := func(call jsonscan.Value) bool {
		why := a.blocked(call)
		if why != "" {
			reasons = append(reasons, why)
		} else if call.Exists() {
			left++
		}
		return why != ""
	}
	edits := message.Get("tool_calls").Remove(drop)
	if drop(message.Get("function_call")); len(reasons) == 0 {
		return nil
	}
	why := strings.Join(reasons, "\n")
	if left == 0 {
		edits = []jsonscan.Edit{choice.Set("finish_reason", `"stop"`)}
		if !message.Get("role").Exists() && message.Get("content").Kind() == jsonscan.Absent { // no member may be left to follow
			return append(edits, message.Replace(`{"role":"assistant","content":`+jsonscan.Quote(why)+`}`))
		}
		edits = append(edits, message.Delete("tool_calls", "function_call")...)
	}
	if content := message.Get("content"); content.Str() != "" {
		return append(edits, content.AppendText("\n\n"+why))
	}
	return append(edits, message.Set("content", jsonscan.Quote(why)))
}

func textBlock(text string) string { return `{"type":"text","text":` + jsonscan.Quote(text) + `}` }

func outputText(text string) string {
	return `{"type":"output_text","text":` + jsonscan.Quote(text) + `,"annotations":[],"logprobs":[]}`
}

func messageItem(id, status, content string) string {
	return fmt.Sprintf(`{"id":%s,"type":"message","role":"assistant","status":%q,"content":[%s]}`, jsonscan.Quote(id), status, content)
}

// standInID names the message that replaces a call, alike in every event that shows it.
func standInID(call jsonscan.Value) string { return "msg_" + call.Get("call_id").Str() }
