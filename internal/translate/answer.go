package translate

import (
	"cmp"
	"crypto/rand"
	"strings"
	"time"
)

// answer is what the model has said so far, in no particular format.
type answer struct {
	request *request
	id      string
	model   string
	created int64

	blocks []*block
	calls  map[int64]*block // by the upstream's index
	held   strings.Builder  // content that is really a tool call; see ollamaForceCall
	finish string           // as in Chat: stop, length, tool_calls or content_filter
	usage  usage
	done   bool // the upstream has marked the answer's end
}

// usage counts tokens. As in Chat, input includes the cached ones and output the reasoning.
type usage struct{ input, cached, cacheWrite, output, reasoning int64 }

type blockKind int

const (
	textBlock blockKind = iota
	reasoningBlock
	refusalBlock
	callBlock
)

type block struct {
	kind         blockKind
	index        int
	callID, name string
	body         strings.Builder // the text, or a call's arguments
	closed       bool            // the client has been told that it is complete
}

func newAnswer(r *request) *answer {
	return &answer{request: r, id: rand.Text(), model: r.model, created: time.Now().Unix(), calls: map[int64]*block{}}
}

func (a *answer) newBlock(kind blockKind) *block {
	b := &block{kind: kind, index: len(a.blocks)}
	a.blocks = append(a.blocks, b)
	return b
}

// say adds text, reasoning or a refusal.
func (a *answer) say(kind blockKind, s string) {
	if s == "" {
		return
	}
	if n := len(a.blocks); n == 0 || a.blocks[n-1].kind != kind {
		a.newBlock(kind)
	}
	a.blocks[len(a.blocks)-1].body.WriteString(s)
}

func (a *answer) newCall(index int64, id, name string) *block {
	if id == "" {
		id = "call_" + rand.Text()
	}
	b := a.newBlock(callBlock)
	b.callID, b.name = id, name
	a.calls[index] = b
	return b
}

// addArguments continues a call.
func (b *block) addArguments(s string) error {
	if !b.closed {
		b.body.WriteString(s)
	} else if strings.TrimSpace(s) != "" {
		return errGarbage
	}
	return nil
}

// settle completes an answer whose end has arrived.
func (a *answer) settle() error {
	a.finish = cmp.Or(a.finish, "stop")
	for _, b := range a.blocks {
		if b.kind != callBlock {
			continue
		}
		if b.name == "" {
			return errGarbage
		}
		if a.finish == "stop" {
			a.finish = "tool_calls"
		}
		if a.finish == "tool_calls" && strings.TrimSpace(b.body.String()) == "" {
			b.body.WriteString("{}")
		}
	}
	return nil
}

// cutShort reports whether the model was stopped before it had finished.
func (a *answer) cutShort() bool { return a.finish == "length" || a.finish == "content_filter" }

// all returns the text of every block of one kind.
func (a *answer) all(kind blockKind) string {
	var s strings.Builder
	for _, b := range a.blocks {
		if b.kind == kind {
			s.WriteString(b.body.String())
		}
	}
	return s.String()
}
