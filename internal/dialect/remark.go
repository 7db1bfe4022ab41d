package dialect

import (
	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/router"
)

// A Remark is a note for the model at a place in the conversation. A note in the system prompt would change
// the start of every later request. A remark is first sent along with its message, and stays beside it.
type Remark struct {
	Message int // one that the model did not write
	Text    string
}

// AddRemark returns the edit that adds a remark before a user's message, or after a round of tool results.
func (r *Request) AddRemark(remark Remark, t *Target) jsonscan.Edit {
	at, text := remark.Message, jsonscan.Quote(remark.Text)
	message := r.Messages[at].Value
	if content := message.Get("content"); content.First().Get("type").Str() == "tool_result" {
		return content.Append(`{"type":"text","text":` + text + `}`)
	}
	if SourceOf(message) != router.ToolResult {
		if SourceOf(message) == router.System {
			return message.InsertBefore(`{"role":` + message.Get("role").Raw() + `,"content":` + text + `}`)
		}
		return message.InsertBefore(`{"role":"user","content":` + text + `}`)
	}
	for at+1 < len(r.Messages) && SourceOf(r.Messages[at+1].Value) == router.ToolResult {
		at++
	}
	role := `"system"`
	if t.Imitation { // some take only one system message, and others only the last
		role = `"user"`
	}
	return r.Messages[at].Value.InsertAfter(`{"role":` + role + `,"content":` + text + `}`)
}
