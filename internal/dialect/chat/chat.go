// Package chat is OpenAI's chat completions API, which most other providers serve too.
package chat

import (
	"strings"

	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/dialect/sse"
	"github.com/sluice-proxy/sluice/internal/dialect/translate"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/router"
)

type obj = translate.Object

// Dialect describes the API.
var Dialect = &dialect.Dialect{
	Name: "chat", Path: "/v1/chat/completions", Family: dialect.OpenAI, Generates: true, Conversation: "messages",
	Inspect: dialect.RequireMessages, AddNote: addNote, AskForUsage: askForUsage, Portable: portable,
	SetEffort: setEffort, MendHistory: mendHistory,
	EditAnswer: editAnswer, Error: errorBody, ErrorEvent: errorEvent,
	NewProtocol: func(s *dialect.Stream) dialect.Protocol { return &stream{Stream: s, finished: map[int]bool{}} },
	Client:      translate.Client{ReadRequest: readRequest, WriteAnswer: writeAnswer, NewWriter: newWriter},
	Server:      translate.Server{WriteRequest: writeRequest, ReadAnswer: readAnswer, ReadEvent: readEvent},
}

func addNote(r *dialect.Request, note string) jsonscan.Edit {
	if first := r.Messages[0].Value; dialect.SourceOf(first) == router.System {
		return dialect.AddText(first, "content", note)
	}
	return r.Root.Get("messages").Prepend(`{"role":"system","content":` + jsonscan.Quote(note) + `}`)
}

func askForUsage(r *dialect.Request) []jsonscan.Edit {
	switch options := r.Root.Get("stream_options"); {
	case !r.Stream || options.Get("include_usage").True():
		return nil
	case options.Kind() == jsonscan.Object:
		return []jsonscan.Edit{options.Set("include_usage", "true")}
	}
	return []jsonscan.Edit{r.Root.Set("stream_options", `{"include_usage":true}`)}
}

// portable does without the role and the hints that only OpenAI takes.
func portable(body jsonscan.Value) (edits []jsonscan.Edit, drop []string) {
	for message := range body.Get("messages").All() {
		if role := message.Get("role"); role.Str() == "developer" {
			edits = append(edits, role.Replace(`"system"`))
		}
	}
	return edits, []string{"store", "metadata", "service_tier", "prompt_cache_key", "prompt_cache_retention", "safety_identifier", "verbosity"}
}

func errorBody(f dialect.Failure) string { return `{"error":{` + f.Members() + `,"param":null}}` }

func errorEvent(f dialect.Failure) *sse.Event { return sse.New("", errorBody(f)) }

func editAnswer(a *dialect.Answer, root jsonscan.Value) (edits []jsonscan.Edit) {
	for choice := range root.Get("choices").All() {
		edits = append(edits, blockInChoice(a, choice)...)
	}
	return edits
}

// blockInChoice puts an explanation in the place of each blocked call.
func blockInChoice(a *dialect.Answer, choice jsonscan.Value) []jsonscan.Edit {
	message := choice.Get("message")
	var reasons []string
	left := 0
	drop := func(call jsonscan.Value) bool {
		why := a.Blocked(call)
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
