package answer

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/router"
)

// A chatGate queues tool-call events from the first call that the guard holds
// until that call's choice finishes. Text overtakes the queue.
type chatGate struct {
	calls      []*heldCall
	queue      []*event
	unnumbered int
	queuedFrom int // unnumbered when the queue began
}

// A heldCall gathers a call's pieces.
type heldCall struct {
	place
	held      bool
	name      string
	arguments strings.Builder
	blocked   string
}

func (c *heldCall) call() router.Call {
	return router.Call{Name: c.name, Arguments: c.arguments.String()}
}

func (g *chatGate) holding() bool { return len(g.queue) > 0 }

func (g *chatGate) find(at place) *heldCall {
	if i := slices.IndexFunc(g.calls, func(c *heldCall) bool { return c.place == at }); i >= 0 {
		return g.calls[i]
	}
	return nil
}

// eachCall visits the call deltas of one choice.
func eachCall(choice jsonscan.Value, unnumbered *int, visit func(at place, delta jsonscan.Value)) {
	index, delta := choice.Get("index").Int(), choice.Get("delta")
	for call := range delta.Get("tool_calls").All() {
		visit(place{index, callIndex(call, unnumbered)}, call)
	}
	if call := delta.Get("function_call"); call.Exists() {
		visit(place{index, legacyCall}, call)
	}
}

func (s *chatStream) hold(e *event) {
	g := &s.gate
	if !g.holding() {
		g.queuedFrom = g.unnumbered
	}
	waits, choices := false, e.json().Get("choices")
	for choice := range choices.All() {
		eachCall(choice, &g.unnumbered, func(at place, delta jsonscan.Value) {
			name, arguments := chatCall(delta)
			c := g.find(at)
			if c == nil {
				c = &heldCall{place: at, held: s.Guard.Holds(name)}
				g.calls = append(g.calls, c)
			}
			if c.held {
				if name != c.name { // some servers repeat the name in every piece
					c.name = strings.Clone(c.name + name)
				}
				c.arguments.WriteString(arguments)
			}
			waits = waits || c.held || g.holding()
		})
		waits = waits || g.holding() && choice.Get("finish_reason").Str() != ""
	}
	if !waits && (choices.First().Exists() || !g.holding()) {
		s.pass(e)
		return
	}
	s.noteHead(e)
	g.queue = append(g.queue, s.passText(e).kept())
	if !slices.ContainsFunc(g.calls, func(c *heldCall) bool { return c.held && !s.finished[c.outer] }) {
		s.finish()
	}
}

// passText sends the text of an event that must wait, and returns the rest of it.
func (s *chatStream) passText(e *event) *event {
	var edits []jsonscan.Edit
	for choice := range e.json().Get("choices").All() {
		for _, key := range [...]string{"reasoning", "reasoning_content", "content"} {
			if v := choice.Get("delta").Get(key); v.Str() != "" {
				s.pass(s.chunk(choice.Get("index").Int(), `"delta":{"`+key+`":`+v.Raw()+`}`))
				edits = append(edits, v.Replace(`""`))
			}
		}
	}
	return e.with(edits)
}

// finish reviews the held calls and sends the queue on, without those that are blocked.
func (s *chatStream) finish() {
	g := &s.gate
	if !g.holding() {
		return
	}
	for _, c := range g.calls {
		if c.held && c.blocked == "" {
			if c.blocked = s.review(c.call()).Blocked; c.blocked != "" {
				s.pass(s.chunk(c.outer, `"delta":{"role":"assistant","content":`+jsonscan.Quote("\n\n"+c.blocked)+`}`))
			}
		}
	}
	for _, c := range g.calls {
		if c.held && c.blocked == "" {
			s.noteReview(g.renumbered(c.place), s.review(c.call()))
		}
	}
	unnumbered := g.queuedFrom
	for _, e := range g.queue {
		var edits []jsonscan.Edit
		for choice := range e.json().Get("choices").All() {
			edits = append(edits, g.withoutBlocked(choice, &unnumbered)...)
		}
		s.pass(e.with(edits))
	}
	g.queue = nil
}

// renumbered closes the gaps that blocked calls leave in the others' numbers.
func (g *chatGate) renumbered(at place) place {
	gap, _ := g.count(at.outer, at.inner)
	return place{at.outer, at.inner - gap}
}

// count returns how many of a choice's calls before limit are blocked, and how many are not.
func (g *chatGate) count(choice, limit int) (blocked, left int) {
	for _, c := range g.calls {
		switch {
		case c.outer != choice || c.inner >= limit:
		case c.blocked != "":
			blocked++
		default:
			left++
		}
	}
	return blocked, left
}

// withoutBlocked removes blocked calls from a choice, and renumbers the others.
func (g *chatGate) withoutBlocked(choice jsonscan.Value, unnumbered *int) []jsonscan.Edit {
	var edits []jsonscan.Edit
	dropped, kept := map[jsonscan.Value]bool{}, 0
	eachCall(choice, unnumbered, func(at place, delta jsonscan.Value) {
		if g.find(at).blocked != "" {
			dropped[delta] = true
			return
		}
		kept++
		if moved := g.renumbered(at); moved != at && delta.Get("index").Exists() {
			edits = append(edits, delta.Set("index", strconv.Itoa(moved.inner)))
		}
	})
	if delta := choice.Get("delta"); len(dropped) > 0 && kept == 0 {
		edits = delta.Delete("tool_calls", "function_call")
	} else {
		edits = append(edits, delta.Get("tool_calls").Remove(func(call jsonscan.Value) bool { return dropped[call] })...)
	}
	if blocked, left := g.count(choice.Get("index").Int(), 1<<31-1); blocked > 0 && left == 0 && choice.Get("finish_reason").Str() != "" {
		edits = append(edits, choice.Set("finish_reason", `"stop"`))
	}
	return edits
}
