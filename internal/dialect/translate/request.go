package translate

import (
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Request is what a client asks for, in no particular format.
type Request struct {
	Target   *Target
	Signer   string // the target's name, if it wants its reasoning back
	Model    string
	Stream   bool
	Messages []Message

	Tools     []Tool
	Omitted   []string        // hints, and optional tools such as web_search, that the target does not get
	Withdrawn map[string]Tool // by a message; a later one may bring them back
	Choice    string          // "", auto, none or required
	Forced    string          // the one tool that must be called; choice is then required
	Serial    bool            // at most one call a turn

	MaxTokens            int64
	Stop                 []string
	Sampling             map[string]gjson.Result // by the names in samplingFields
	Effort               string                  // none, minimal, low, medium, high, xhigh or max
	Thinking, NoThinking bool                    // the client turned it on, or off
	Budget               int64                   // of thinking tokens
	Cache                gjson.Result            // a cache_control for the whole request
	Format               outputFormat

	Echo Object // settings that the client's format repeats in its answer
	err  error
}

// A Message is one entry of a conversation.
type Message struct {
	Role      string // system, user, assistant or tool
	Parts     []Part
	Reasoning []byte
	Seals     []json.RawMessage // the signatures that the target gave this message
	Calls     []Call
	CallID    string // the call that a tool message answers
}

// HasWord reports whether word is among words, which spaces separate.
func HasWord(words, word string) bool { return slices.Contains(strings.Fields(words), word) }

// Each yields the elements of the list at path, with their own paths.
func (r *Request) Each(path string, list gjson.Result) iter.Seq2[string, gjson.Result] {
	return func(yield func(string, gjson.Result) bool) {
		if !list.IsArray() {
			if Present(list) {
				r.Refuse(path, "send a list")
			}
			return
		}
		for i, v := range list.ForEach {
			if r.err != nil || !yield(fmt.Sprintf("%s[%d]", path, i.Int()), v) {
				return
			}
		}
	}
}

// Role reads the role of a message that is not a tool's.
func (r *Request) Role(path string, v gjson.Result) string {
	role := v.Get("role").Str
	if role == "developer" {
		return "system"
	}
	if !HasWord("system user assistant", role) {
		r.Refuse(path+".role", "use system, developer, user or assistant")
	}
	return role
}

// Add appends m. It joins the pieces of one assistant turn, and system messages in a row, since many chat templates
// accept neither twice.
func (r *Request) Add(m Message) {
	if n := len(r.Messages); n > 0 && r.Messages[n-1].Role == m.Role && (m.Role == "assistant" || m.Role == "system") {
		last := &r.Messages[n-1]
		last.Parts, last.Calls = append(last.Parts, m.Parts...), append(last.Calls, m.Calls...)
		last.Reasoning, last.Seals = append(last.Reasoning, m.Reasoning...), append(last.Seals, m.Seals...)
	} else if m.Role != "system" || len(m.Parts) > 0 {
		r.Messages = append(r.Messages, m)
	}
}

// Instruct adds a sentence to the system prompt.
func (r *Request) Instruct(s string) {
	if len(r.Messages) == 0 || r.Messages[0].Role != "system" {
		r.Messages = slices.Insert(r.Messages, 0, Message{Role: "system"})
	}
	r.Messages[0].Parts = append(r.Messages[0].Parts, Text(s)...)
}

// Text returns the message's text parts as one string.
func (m *Message) Text() string {
	var texts []string
	for _, p := range m.Parts {
		if p.Kind == TextPart {
			texts = append(texts, p.Value)
		}
	}
	return strings.Join(texts, "\n\n")
}

// Media returns the message's images and files.
func (m *Message) Media() []Part {
	return slices.DeleteFunc(slices.Clone(m.Parts), func(p Part) bool { return p.Kind == TextPart })
}

// Omit notes that the target does not get a field or a tool.
func (r *Request) Omit(name string) {
	const most = 32 // they go into a header
	if !slices.Contains(r.Omitted, name) && len(r.Omitted) < most {
		r.Omitted = append(r.Omitted, strings.Clone(name))
	}
}

// check refuses what no upstream could take.
func (r *Request) check() {
	if len(r.Messages) == 0 {
		r.Refuse("an empty conversation", "send at least one message")
	}
	if r.Choice != "" && !HasWord("auto none required", r.Choice) {
		r.Refuse("tool_choice", "use auto, none, required or one function")
	}
	if r.Choice == "required" && len(r.Tools) == 0 {
		r.Refuse("tool_choice", "require a call only when tools lists a function")
	}
	for i := range r.Messages {
		if m := &r.Messages[i]; m.Role == "system" || m.Role == "assistant" {
			for _, p := range m.Media() {
				r.Refuse(p.Path, "put images and files in a user message or a tool result")
			}
		}
	}
}

// forAnswer returns a copy of the little that translating the answer needs. That lives as long as the stream,
// and any string that gjson has read is a slice of the whole body, which it would keep in memory.
func (r *Request) forAnswer() *Request {
	kept := &Request{
		Model: strings.Clone(r.Model), Choice: strings.Clone(r.Choice), Forced: strings.Clone(r.Forced),
		Serial: r.Serial, Signer: strings.Clone(r.Signer), Omitted: r.Omitted, Echo: r.Echo,
	}
	for _, t := range r.Tools {
		kept.Tools = append(kept.Tools, Tool{
			Name: strings.Clone(t.Name), Kind: strings.Clone(t.Kind),
			Namespace: strings.Clone(t.Namespace), OwnName: strings.Clone(t.OwnName),
		})
	}
	return kept
}
