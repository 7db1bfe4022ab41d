package wire

import (
	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/router"
)

// AddNote returns the edit that adds a note to the system prompt. It joins the
// app's own, because some servers take only one and others only the last.
func (r *Request) AddNote(note string) []jsonscan.Edit {
	switch r.Dialect {
	case Messages:
		return []jsonscan.Edit{addText(r.Root, "system", note)}
	case Responses:
		return []jsonscan.Edit{addText(r.Root, "instructions", note)}
	case Chat:
		if first := r.Messages[0].Value; sourceOf(first) == router.System {
			return []jsonscan.Edit{addText(first, "content", note)}
		}
		return []jsonscan.Edit{r.Root.Get("messages").Prepend(`{"role":"system","content":` + jsonscan.Quote(note) + `}`)}
	}
	return nil
}

func addText(parent jsonscan.Value, key, text string) jsonscan.Edit {
	switch v := parent.Get(key); v.Kind() {
	case jsonscan.String:
		return v.AppendText("\n\n" + text)
	case jsonscan.Array:
		return v.Append(`{"type":"text","text":` + jsonscan.Quote(text) + `}`)
	}
	return parent.Set(key, jsonscan.Quote(text))
}

func (r *Request) list() jsonscan.Value {
	if r.Dialect == Responses {
		return r.Root.Get("input")
	}
	return r.Root.Get("messages")
}

// What stands for a turn that is withheld.
const placeholder = `{"role":"user","content":"[This exchange is private and was handled elsewhere. Its content is not available.]"},` +
	`{"role":"assistant","content":"[Private answer withheld.]"}`

// Prune returns the edits that take out of the conversation what a model must not get.
//
// Each of turns, with its answers, calls and results, becomes one placeholder
// exchange; a turn opens with the user's words, so the roles still alternate.
// With thoughts, reasoning that no provider signed goes too: it may be the local
// model's, and a provider would reject it.
func (r *Request) Prune(turns map[int]bool, thoughts bool) []jsonscan.Edit {
	if len(turns) == 0 && (!thoughts || len(r.thoughts) == 0) {
		return nil
	}
	var edits []jsonscan.Edit
	replaced, dropped := map[int]bool{}, map[jsonscan.Value]bool{}
	lists := map[jsonscan.Value]bool{r.list(): true}
	for _, m := range r.Messages {
		switch {
		case !turns[m.Turn]:
		case replaced[m.Turn]:
			dropped[m.Value] = true
		default:
			replaced[m.Turn] = true
			edits = append(edits, m.Value.Replace(placeholder))
		}
	}
	for _, t := range r.thoughts {
		dropped[t.block], lists[t.list] = thoughts || dropped[t.block], true
	}
	for list := range lists {
		left := 0
		removal := list.Remove(func(v jsonscan.Value) bool {
			if !dropped[v] {
				left++
			}
			return dropped[v]
		})
		if left == 0 && len(removal) > 0 { // a message may not be empty
			removal = []jsonscan.Edit{list.Replace(`"(no answer)"`)}
		}
		edits = append(edits, removal...)
	}
	return edits
}

// CanWithhold reports whether Prune can reach every turn of the request.
func (r *Request) CanWithhold() bool {
	return r.Dialect.Converses() && r.list().Len() == len(r.Messages)
}

// KeepTools returns the edits that remove every tool definition but the chosen.
func (r *Request) KeepTools(keep func(i int) bool) []jsonscan.Edit {
	dropped := map[jsonscan.Value]bool{}
	for i, tool := range r.Definitions {
		dropped[tool.Value] = !keep(i)
	}
	drop := func(v jsonscan.Value) bool { return dropped[v] }
	return append(r.Root.Get("tools").Remove(drop), r.Root.Get("functions").Remove(drop)...)
}

// AskForUsage returns the edit that makes a stream end with its token counts,
// unless it would anyway.
func (r *Request) AskForUsage() []jsonscan.Edit {
	options := r.Root.Get("stream_options")
	switch {
	case !r.HidesUsage():
		return nil
	case options.Kind() == jsonscan.Object:
		return []jsonscan.Edit{options.Set("include_usage", "true")}
	}
	return []jsonscan.Edit{r.Root.Set("stream_options", `{"include_usage":true}`)}
}

// HidesUsage reports whether the client expects a stream without a usage chunk.
func (r *Request) HidesUsage() bool {
	return r.Stream && (r.Dialect == Chat || r.Dialect == Completions) && !r.Root.Get("stream_options").Get("include_usage").True()
}
