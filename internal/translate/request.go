package translate

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// request is what a client asks for, in no particular format.
type request struct {
	model    string
	stream   bool
	messages []message

	tools     []tool
	omitted   []string
	withdrawn map[string]tool // by a message; a later one may bring them back
	choice    string          // "", auto, none or required
	forced    string          // the one tool that must be called; choice is then required
	serial    bool            // at most one call a turn

	maxTokens  int64
	stop       []string
	sampling   map[string]gjson.Result // by the names in samplingFields
	effort     string                  // none, minimal, low, medium, high, xhigh or max
	noThinking bool
	format     outputFormat

	echo obj // settings that the client's format repeats in its answer
	err  error
}

type message struct {
	role      string // system, user, assistant or tool
	parts     []part
	reasoning string
	calls     []call
	callID    string // the call that a tool message answers
}

func hasWord(words, word string) bool { return slices.Contains(strings.Fields(words), word) }

// each yields the elements of the list at path, with their own paths.
func (r *request) each(path string, list gjson.Result) iter.Seq2[string, gjson.Result] {
	return func(yield func(string, gjson.Result) bool) {
		if !list.IsArray() {
			if present(list) {
				r.refuse(path, "send a list")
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

func (r *request) role(path string, v gjson.Result) string {
	role := v.Get("role").Str
	if role == "developer" {
		return "system"
	}
	if !hasWord("system user assistant", role) {
		r.refuse(path+".role", "use system, developer, user or assistant")
	}
	return role
}

// add appends m. It joins the pieces of one assistant turn, and system messages in a row, since many chat templates
// accept neither twice.
func (r *request) add(m message) {
	if n := len(r.messages); n > 0 && r.messages[n-1].role == m.role && (m.role == "assistant" || m.role == "system") {
		last := &r.messages[n-1]
		last.parts, last.calls = append(last.parts, m.parts...), append(last.calls, m.calls...)
		last.reasoning += m.reasoning
	} else if m.role != "system" || len(m.parts) > 0 {
		r.messages = append(r.messages, m)
	}
}

// instruct adds a sentence to the system prompt.
func (r *request) instruct(s string) {
	if len(r.messages) == 0 || r.messages[0].role != "system" {
		r.messages = slices.Insert(r.messages, 0, message{role: "system"})
	}
	r.messages[0].parts = append(r.messages[0].parts, text(s)...)
}

// text returns the message's text parts as one string.
func (m *message) text() string {
	var texts []string
	for _, p := range m.parts {
		if p.kind == textPart {
			texts = append(texts, p.value)
		}
	}
	return strings.Join(texts, "\n\n")
}

func (m *message) media() []part {
	return slices.DeleteFunc(slices.Clone(m.parts), func(p part) bool { return p.kind == textPart })
}

// check refuses what no upstream could take.
func (r *request) check() {
	if len(r.messages) == 0 {
		r.refuse("an empty conversation", "send at least one message")
	}
	if r.choice != "" && !hasWord("auto none required", r.choice) {
		r.refuse("tool_choice", "use auto, none, required or one function")
	}
	if r.choice == "required" && len(r.tools) == 0 {
		r.refuse("tool_choice", "require a call only when tools lists a function")
	}
	for i := range r.messages {
		if m := &r.messages[i]; m.role == "system" || m.role == "assistant" {
			for _, p := range m.media() {
				r.refuse(p.path, "put images and files in a user message or a tool result")
			}
		}
	}
}

// forAnswer returns a copy of the little that translating the answer needs. An exchange lives as long as its stream,
// and any string that gjson has read is a slice of the whole body, which it would keep in memory.
func (r *request) forAnswer() *request {
	kept := &request{
		model: strings.Clone(r.model), choice: strings.Clone(r.choice), forced: strings.Clone(r.forced),
		serial: r.serial, echo: r.echo,
	}
	for _, t := range r.tools {
		kept.tools = append(kept.tools, tool{
			name: strings.Clone(t.name), kind: strings.Clone(t.kind),
			namespace: strings.Clone(t.namespace), ownName: strings.Clone(t.ownName),
		})
	}
	return kept
}
