// Package messages is Anthropic's Messages API.
package messages

import (
	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/dialect/sse"
	"github.com/sluice-proxy/sluice/internal/dialect/translate"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

type obj = translate.Object

// Dialect describes the API.
var Dialect = &dialect.Dialect{
	Name: "messages", Path: "/v1/messages", Family: dialect.Anthropic, Generates: true, Conversation: "messages",
	Inspect: dialect.RequireMessages, SetEffort: setEffort,
	AddNote:    func(r *dialect.Request, note string) jsonscan.Edit { return dialect.AddText(r.Root, "system", note) },
	EditAnswer: editAnswer, NewProtocol: newStream, Error: errorBody, ErrorEvent: errorEvent, ShownAs: dialect.WithoutOverflow,
	Client: translate.Client{ReadRequest: readRequest, WriteAnswer: writeAnswer, NewWriter: newWriter},
	Server: translate.Server{WriteRequest: writeRequest, ReadAnswer: readAnswer, ReadEvent: readEvent},
}

func errorBody(f dialect.Failure) string { return `{"type":"error","error":{` + f.Members() + `}}` }

func errorEvent(f dialect.Failure) *sse.Event { return sse.New("error", errorBody(f)) }

// editAnswer puts an explanation in the place of each blocked call, and signs a local model's thinking anew.
func editAnswer(a *dialect.Answer, root jsonscan.Value) (edits []jsonscan.Edit) {
	blocked, allowed := 0, 0
	for block := range root.Get("content").All() {
		switch kind, why := block.Get("type").Str(), a.Blocked(block); {
		case why != "":
			edits, blocked = append(edits, block.Replace(`{"type":"text","text":`+jsonscan.Quote(why)+`}`)), blocked+1
		case kind == "tool_use":
			allowed++
		case kind == "thinking" && a.Resign:
			edits = append(edits, block.Set("signature", jsonscan.Quote(dialect.OwnSignature)))
		}
	}
	if blocked > 0 && allowed == 0 {
		edits = append(edits, root.Set("stop_reason", `"end_turn"`))
	}
	return edits
}
