package answer

import (
	"slices"
	"strings"

	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/internal/wire"
)

// A blockGate holds calls in the dialects whose answer is a numbered list of
// blocks, each opened and closed by an event. Earlier blocks keep streaming.
// Later ones wait, because SDKs file blocks in the order in which they open.
type blockGate struct {
	*Stream
	pass func(*event)
	// standIn returns the events that replace a blocked call's.
	standIn func(index int, opening *event, why string) []*event

	open    []*heldCall
	queue   []queued
	allowed int // calls that went through
	blocked int
}

type queued struct {
	*event
	index int
}

// begin notes a block that opens.
func (g *blockGate) begin(index int, block jsonscan.Value) {
	kind := block.Get("type").Str()
	call, ok := wire.CallIn(block)
	if g.Guard == nil || !ok && kind != "tool_use" && kind != "function_call" && kind != "custom_tool_call" {
		return
	}
	if !ok {
		call.Name = block.Get("name").Str()
	}
	if !g.Guard.Holds(call.Name) {
		g.allowed++
		return
	}
	c := &heldCall{place: place{outer: index}, name: strings.Clone(call.Name)}
	if call.Arguments != "{}" { // what Messages opens every call with
		c.arguments.WriteString(call.Arguments)
	}
	g.open = append(g.open, c)
}

// take passes or queues an event of the block at index. piece is its share of a call's arguments.
func (g *blockGate) take(e *event, index int, piece string) {
	if len(g.open) == 0 || index < g.open[0].outer && !g.isQueued(index) {
		g.pass(e)
		return
	}
	g.queue = append(g.queue, queued{e.kept(), index})
	for _, c := range g.open {
		if c.outer == index {
			c.arguments.WriteString(piece)
		}
	}
}

func (g *blockGate) isQueued(index int) bool { return len(g.queue) > 0 && index >= g.queue[0].index }

// end reviews the call at index, if one is held. block is the finished call, in a dialect that repeats it.
func (g *blockGate) end(index int, block jsonscan.Value) {
	i := slices.IndexFunc(g.open, func(c *heldCall) bool { return c.outer == index })
	if i < 0 {
		return
	}
	call, ok := wire.CallIn(block)
	if !ok {
		call = g.open[i].call()
	}
	g.open = slices.Delete(g.open, i, i+1)
	review := g.review(call)
	if review.Blocked == "" {
		g.allowed++
		g.noteReview(place{outer: index}, review)
	} else {
		g.blocked++
		ofCall := func(q queued) bool { return q.index == index }
		first := slices.IndexFunc(g.queue, ofCall)
		var standIns []queued
		for _, e := range g.standIn(index, g.queue[first].event, review.Blocked) {
			standIns = append(standIns, queued{e, index})
		}
		g.queue = slices.Insert(slices.DeleteFunc(g.queue, ofCall), first, standIns...)
	}
	if len(g.open) == 0 {
		for _, q := range g.queue {
			g.pass(q.event)
		}
		g.queue = nil
	}
}

// finish reviews the calls that the provider left open.
func (g *blockGate) finish() {
	for len(g.open) > 0 {
		g.end(g.open[0].outer, jsonscan.Value{})
	}
}

// fail notes the provider's error event. A call that is held was never finished.
func (g *blockGate) fail() {
	g.ended, g.failed, g.open, g.queue = true, true, nil, nil
	g.flush(everywhere)
}
