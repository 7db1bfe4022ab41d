// Package responses is OpenAI's Responses API.
package responses

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/dialect/chat"
	"github.com/sluice-proxy/sluice/internal/dialect/sse"
	"github.com/sluice-proxy/sluice/internal/dialect/translate"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

type obj = translate.Object

// IDPrefix starts the id of a translated answer, which no provider has stored.
const IDPrefix = "resp_sluice"

// Dialect describes the API.
var Dialect = &dialect.Dialect{
	Name: "responses", Path: "/v1/responses", Family: dialect.OpenAI, Generates: true, Conversation: "input", FormatField: "text",
	Inspect: inspect, SetEffort: setEffort,
	AddNote: func(r *dialect.Request, note string) jsonscan.Edit {
		return dialect.AddText(r.Root, "instructions", note)
	},
	EditAnswer: editAnswer, NewProtocol: newStream, Error: chat.Dialect.Error, ErrorEvent: errorEvent, ShownAs: shownAs,
	Client: translate.Client{ReadRequest: readRequest, WriteAnswer: writeAnswer, NewWriter: newWriter},
	Server: translate.Server{WriteRequest: writeRequest, ReadAnswer: readAnswer, ReadEvent: readEvent},
}

func inspect(r *dialect.Request) error {
	if r.Root.Get("prompt").Exists() { // a template that the provider keeps
		r.State, r.Remote = "prompt", true
	}
	r.Stored = r.Root.Get("store").Raw() != "false"
	r.Unstored = strings.HasPrefix(r.Root.Get("previous_response_id").Str(), IDPrefix)
	r.EchoedPrompt = cmp.Or(r.Root.Get("instructions").Raw(), "null")
	return nil
}

// shownAs also avoids a 429 and a 500, for which Codex has messages of its own.
func shownAs(status int, code string) (int, string) {
	if status == http.StatusTooManyRequests || status == http.StatusInternalServerError {
		status = http.StatusServiceUnavailable
	}
	return dialect.WithoutOverflow(status, code)
}

// errorEvent says it twice: the API puts the fields at the top, but its SDKs raise only on an "error" member.
func errorEvent(f dialect.Failure) *sse.Event {
	return sse.New("error", fmt.Sprintf(`{"type":"error","code":%q,"message":%s,"param":null,%s`, f.Code, jsonscan.Quote(f.Message), chat.Dialect.Error(f)[1:]))
}

func editAnswer(a *dialect.Answer, response jsonscan.Value) []jsonscan.Edit {
	return append(ownInstructions(a, response), blockCalls(a, response)...)
}

// ownInstructions gives the client back its instructions, in place of those that sluice sent.
func ownInstructions(a *dialect.Answer, response jsonscan.Value) []jsonscan.Edit {
	if sent := response.Get("instructions"); a.EchoedPrompt != "" && sent.Kind() == jsonscan.String {
		return []jsonscan.Edit{sent.Replace(a.EchoedPrompt)}
	}
	return nil
}

// blockCalls puts an explanation in the place of each blocked call.
func blockCalls(a *dialect.Answer, response jsonscan.Value) (edits []jsonscan.Edit) {
	for item := range response.Get("output").All() {
		if why := a.Blocked(item); why != "" {
			b := &translate.Block{ID: standInID(item)}
			b.Body.WriteString(why)
			edits = append(edits, item.Replace(string(translate.Encode(finalItem(new(translate.Answer), b)))))
		}
	}
	return edits
}

// standInID names the message that replaces a call, alike in every event that shows it.
func standInID(call jsonscan.Value) string { return "msg_" + call.Get("call_id").Str() }
