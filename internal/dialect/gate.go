package dialect

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"github.com/sluice-proxy/sluice/internal/dialect/sse"
	"github.com/sluice-proxy/sluice/internal/dialect/translate"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

// A BlockGate holds calls in the dialects whose answer is a numbered list of
// blocks, each opened and closed by an event. Earlier blocks keep streaming.
// Later ones wait, because SDKs file blocks in the order in which they open.
type BlockGate struct {
	*Stream
	// Pass restores an event and sends it.
	Pass func(*sse.Event)
	// Allowed and Refused count the calls that have been reviewed.
	Allowed, Refused int

	open  map[int]*blockCall // by index
	held  int                // how many of them are held
	queue []queued
	from  int // the index of the block that the queue begins with
}

type blockCall struct {
	*StreamedCall
	standInID string
	replaced  bool
}

type queued struct {
	raw  []byte
	call *blockCall // nil in other blocks
}

// Idle reports whether no call is under way, so that a delta can go straight to Pass.
func (g *BlockGate) Idle() bool { return len(g.open) == 0 }

// Holding reports whether events are being queued.
func (g *BlockGate) Holding() bool { return g.held > 0 }

// Begin notes a block that opens. standInID is the id of the text that would replace it.
func (g *BlockGate) Begin(index int, block jsonscan.Value, standInID string) {
	kind := block.Get("type").Str()
	call, ok := CallIn(block)
	if g.Guard == nil || !ok && kind != "tool_use" && kind != "function_call" && kind != "custom_tool_call" {
		return
	}
	g.End(nil, index, jsonscan.Value{}) // in case the index is being used again
	c := &blockCall{StreamedCall: g.NewCall(Position{Outer: index}, cmp.Or(call.Name, block.Get("name").Str())), standInID: standInID}
	if g.Keep(len(standInID)); g.open == nil {
		g.open = map[int]*blockCall{}
	}
	if g.open[index] = c; c.Held {
		if g.held++; g.held == 1 {
			g.from = index
		}
	}
	if call.Arguments != "{}" { // what Messages opens every call with
		g.AddArguments(c.StreamedCall, call.Arguments)
	}
}

// Take passes or queues an event of the block at index. piece is its share of a call's arguments.
func (g *BlockGate) Take(e *sse.Event, index int, piece string) {
	c := g.open[index]
	if c != nil {
		g.AddArguments(c.StreamedCall, piece)
	}
	if g.held == 0 || index < g.from && (c == nil || !c.Held) {
		g.Pass(e)
		return
	}
	g.Keep(len(e.Raw))
	g.queue = append(g.queue, queued{bytes.Clone(e.Raw), c})
}

// Repeat reviews a call that is not held, before an event that repeats all of its arguments is sent.
func (g *BlockGate) Repeat(index int, arguments string) {
	if c := g.open[index]; c != nil && !c.Held {
		c.arguments.Reset()
		c.arguments.WriteString(arguments)
		g.ReviewCall(c.StreamedCall, jsonscan.Value{})
	}
}

// End takes the event, if any, that closes the block at index. block is the finished call, in a dialect that repeats it.
func (g *BlockGate) End(e *sse.Event, index int, block jsonscan.Value) {
	c := g.open[index]
	if c != nil {
		g.ReviewCall(c.StreamedCall, block)
	}
	if e != nil {
		g.Take(e, index, "")
	}
	if c == nil {
		return
	}
	if delete(g.open, index); c.Blocked != "" {
		g.Refused++
	} else {
		g.Allowed++
		g.Allow(c.StreamedCall, c.Position)
	}
	if c.Held {
		if g.held--; g.held == 0 {
			g.sendQueue()
		}
	}
}

func (g *BlockGate) sendQueue() {
	for _, q := range g.queue {
		if q.call == nil || q.call.Blocked == "" {
			g.Pass(new(sse.Read(q.raw)))
		} else if !q.call.replaced {
			q.call.replaced = true
			g.explain(q.call)
		}
	}
	g.queue = nil
}

// explain sends a block of text in the place of a blocked call.
func (g *BlockGate) explain(c *blockCall) {
	var events translate.Events
	w := g.Dialect.Client.NewWriter(translate.NewAnswer(new(translate.Request)), &events)
	b := &translate.Block{Index: c.Outer, ID: c.standInID}
	b.Body.WriteString(c.Blocked)
	w.Open(b)
	w.Delta(b, c.Blocked)
	w.Close(b)
	_ = new(sse.Framer).Push(events.Bytes(), g.Pass) // only a huge event fails
}

// Release reviews the calls that the provider left open.
func (g *BlockGate) Release() {
	for _, index := range slices.Sorted(maps.Keys(g.open)) {
		g.End(nil, index, jsonscan.Value{})
	}
}

// Fail notes the provider's error event, and drops the calls that are held.
func (g *BlockGate) Fail() {
	g.open, g.held, g.queue = nil, 0, nil
	g.Stream.Fail()
}
