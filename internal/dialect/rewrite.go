package dialect

import (
	"cmp"
	"slices"

	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

// AddText returns the edit that adds text to a member that is a string, a list of parts or absent.
func AddText(parent jsonscan.Value, key, text string) jsonscan.Edit {
	switch v := parent.Get(key); v.Kind() {
	case jsonscan.String:
		return v.AppendText("\n\n" + text)
	case jsonscan.Array:
		return v.Append(`{"type":"text","text":` + jsonscan.Quote(text) + `}`)
	}
	return parent.Set(key, jsonscan.Quote(text))
}

func (r *Request) list() jsonscan.Value {
	return r.Root.Get(cmp.Or(r.Dialect.Conversation, r.Dialect.Retold))
}

// What stands for a turn that is withheld.
const placeholder = `{"role":"user","content":"[This exchange is private and was handled elsewhere. Its content is not available.]"},` +
	`{"role":"assistant","content":"[Private answer withheld.]"}`

// Prune returns the edits that take out of the conversation what a model must not get.
//
// Each of turns, with its answers, calls and results, becomes one placeholder
// exchange; a turn opens with the user's words, so the roles still alternate.
// The thoughts that drop picks go too.
func (r *Request) Prune(turns map[int]bool, drop func(Thought) bool) []jsonscan.Edit {
	if len(turns) == 0 && !slices.ContainsFunc(r.Thoughts, drop) {
		return nil
	}
	var edits []jsonscan.Edit
	replaced, dropped := map[int]bool{}, map[jsonscan.Value]bool{}
	lists := map[jsonscan.Value]bool{r.list(): true}
	for _, m := range r.Messages {
		switch {
		case !turns[m.Turn] && m.earlierParts > 0 && turns[m.earlierTurn]:
			if !replaced[m.earlierTurn] {
				edits = append(edits, m.Value.InsertBefore(placeholder))
			}
			edits = append(edits, m.withoutEarlierParts()...)
		case !turns[m.Turn]:
		case replaced[m.Turn]:
			dropped[m.Value] = true
		default:
			replaced[m.Turn] = true
			edits = append(edits, m.Value.Replace(placeholder))
		}
	}
	for _, t := range r.Thoughts {
		if drop(t) {
			dropped[t.block], lists[t.list] = true, true
		}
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
	return (r.Dialect.Converses() || r.Dialect.Retold != "") && r.list().Len() == len(r.Messages)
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
