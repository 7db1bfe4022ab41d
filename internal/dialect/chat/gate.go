package chat

import (
	"bytes"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/dialect/sse"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

// A gate queues tool-call events from the first call that the guard holds
// until that call's choice finishes. Text overtakes the queue.
type gate struct {
	calls   map[dialect.Position]*dialect.StreamedCall
	choices map[int]*choiceCalls
	waiting map[int]bool // the choices with a held call that awaits its review
	pending int          // how many calls do, held or not
	queue   [][]byte
}

// choiceCalls is what the gate knows of one choice's calls.
type choiceCalls struct {
	count   int
	pending map[int]*dialect.StreamedCall // by index
	blocked []int                         // their indexes, in order
}

func (g *gate) busy() bool { return g.pending > 0 || len(g.queue) > 0 }

// eachCall visits the call deltas of one choice.
func eachCall(choice jsonscan.Value, visit func(at dialect.Position, delta jsonscan.Value)) {
	index, delta := choice.Get("index").Int(), choice.Get("delta")
	for call := range delta.Get("tool_calls").All() {
		visit(dialect.Position{Outer: index, Inner: call.Get("index").Int()}, call)
	}
	if call := delta.Get("function_call"); call.Exists() {
		visit(dialect.Position{Outer: index, Inner: legacyCall}, call)
	}
}

// hold passes or queues an event, and reviews the calls of the choices that it finishes.
func (s *stream) hold(e *sse.Event) {
	g, choices := &s.gate, e.JSON().Get("choices")
	queuing := len(g.queue) > 0
	waits := queuing && !choices.First().Exists() // the usage must stay last
	for choice := range choices.All() {
		eachCall(choice, func(at dialect.Position, delta jsonscan.Value) {
			waits = s.gather(at, delta).Held || waits || queuing
		})
		waits = waits || queuing && choice.Get("finish_reason").Str() != ""
	}
	if waits {
		s.noteHead(e)
		s.Keep(len(e.Raw))
		g.queue = append(g.queue, bytes.Clone(s.passText(e).Raw))
	}
	for choice := range choices.All() {
		if index := choice.Get("index").Int(); s.finished[index] {
			s.review(index)
		}
	}
	if !waits {
		s.pass(e)
	} else if len(g.waiting) == 0 {
		s.sendQueue()
	}
}

// gather adds a delta to its call, and returns that.
func (s *stream) gather(at dialect.Position, delta jsonscan.Value) *dialect.StreamedCall {
	g := &s.gate
	if g.calls == nil {
		g.calls, g.choices, g.waiting = map[dialect.Position]*dialect.StreamedCall{}, map[int]*choiceCalls{}, map[int]bool{}
	}
	if g.choices[at.Outer] == nil {
		g.choices[at.Outer] = &choiceCalls{pending: map[int]*dialect.StreamedCall{}}
	}
	name, arguments := callDelta(delta)
	c, choice := g.calls[at], g.choices[at.Outer]
	if c == nil {
		c = s.NewCall(at, name)
		g.calls[at] = c
		choice.count++
	} else if name != "" && name != c.Name { // some servers repeat the name in every piece
		c.Name = strings.Clone(c.Name + name)
		s.Keep(len(c.Name))
	}
	if c.Blocked == "" && choice.pending[at.Inner] == nil {
		choice.pending[at.Inner] = c
		if g.pending++; c.Held {
			g.waiting[at.Outer] = true
		}
	}
	s.AddArguments(c, arguments)
	return c
}

// passText sends the text of an event that must wait, and returns the rest of it.
func (s *stream) passText(e *sse.Event) *sse.Event {
	var edits []jsonscan.Edit
	for choice := range e.JSON().Get("choices").All() {
		for _, key := range [...]string{"reasoning", "reasoning_content", "content"} {
			if v := choice.Get("delta").Get(key); v.Str() != "" {
				s.pass(s.chunk(choice.Get("index").Int(), `"delta":{"`+key+`":`+v.Raw()+`}`))
				edits = append(edits, v.Replace(`""`))
			}
		}
	}
	return s.Edit(e, edits)
}

// review judges a choice's pending calls, and tells the client of each that is blocked.
func (s *stream) review(index int) {
	g := &s.gate
	choice := g.choices[index]
	if choice == nil {
		return
	}
	for _, i := range slices.Sorted(maps.Keys(choice.pending)) { // in order, since a blocked call renumbers the later ones
		c := choice.pending[i]
		if s.ReviewCall(c, jsonscan.Value{}); c.Blocked == "" {
			s.Allow(c, dialect.Position{Outer: index, Inner: choice.renumbered(i)})
			continue
		}
		at, _ := slices.BinarySearch(choice.blocked, i)
		choice.blocked = slices.Insert(choice.blocked, at, i)
		s.pass(s.chunk(index, `"delta":{"role":"assistant","content":`+jsonscan.Quote("\n\n"+c.Blocked)+`}`))
	}
	g.pending, choice.pending = g.pending-len(choice.pending), map[int]*dialect.StreamedCall{}
	delete(g.waiting, index)
}

// renumbered closes the gaps that blocked calls leave in the others' indexes.
func (c *choiceCalls) renumbered(index int) int {
	gap, _ := slices.BinarySearch(c.blocked, index)
	return index - gap
}

// Release reviews the calls of the choices that never finished, and sends their reasoning.
func (s *stream) Release() {
	if s.gate.busy() {
		for _, index := range slices.Sorted(maps.Keys(s.gate.choices)) {
			s.review(index)
		}
		s.sendQueue()
	}
	for _, choice := range slices.Sorted(maps.Keys(s.details)) {
		s.sendDetail(choice, true)
	}
}

func (s *stream) sendQueue() {
	for _, raw := range s.gate.queue {
		e := sse.Read(raw)
		var edits []jsonscan.Edit
		for choice := range e.JSON().Get("choices").All() {
			edits = append(edits, s.gate.withoutBlocked(choice)...)
		}
		s.pass(s.Edit(&e, edits))
	}
	s.gate.queue = nil
}

// withoutBlocked removes blocked calls from a choice, and renumbers the others.
func (g *gate) withoutBlocked(choice jsonscan.Value) (edits []jsonscan.Edit) {
	calls := g.choices[choice.Get("index").Int()]
	if calls == nil || len(calls.blocked) == 0 {
		return nil
	}
	dropped, kept := map[jsonscan.Value]bool{}, 0
	eachCall(choice, func(at dialect.Position, delta jsonscan.Value) {
		if g.calls[at].Blocked != "" {
			dropped[delta] = true
			return
		}
		kept++
		if moved := calls.renumbered(at.Inner); moved != at.Inner {
			edits = append(edits, delta.Set("index", strconv.Itoa(moved)))
		}
	})
	if delta := choice.Get("delta"); len(dropped) > 0 && kept == 0 {
		edits = delta.Delete("tool_calls", "function_call")
	} else {
		edits = append(edits, delta.Get("tool_calls").Remove(func(call jsonscan.Value) bool { return dropped[call] })...)
	}
	if len(calls.blocked) == calls.count && choice.Get("finish_reason").Str() != "" {
		edits = append(edits, choice.Set("finish_reason", `"stop"`))
	}
	return edits
}
