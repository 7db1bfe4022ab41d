package translate

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"strings"
	"time"

	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/internal/usage"
)

// An Answer is what the model has said so far, in no particular format.
type Answer struct {
	Request *Request
	ID      string
	Model   string
	Created int64

	Blocks []*Block
	Calls  map[int64]*Block // by the upstream's index
	Held   strings.Builder  // content that is really a tool call; Ollama's stand-in for tool_choice gives that
	Finish string           // as in Chat: stop, length, tool_calls or content_filter
	Usage  usage.Tokens
	Done   bool // the upstream has marked the answer's end

	size int // of the blocks
}

// A BlockKind says what a Block holds.
type BlockKind int

// The kinds of block.
const (
	TextBlock BlockKind = iota
	ReasoningBlock
	RefusalBlock
	CallBlock
)

// A Block is one text or call of an answer.
type Block struct {
	Kind     BlockKind
	Index    int
	ID, Name string          // of a call
	Body     strings.Builder // the text, or a call's arguments

	nesting jsonscan.Nesting  // of a call's arguments
	seals   []json.RawMessage // of reasoning
	closed  bool              // the client has been told that it is complete
}

// NewAnswer starts the answer to a request.
func NewAnswer(r *Request) *Answer {
	return &Answer{Request: r, ID: rand.Text(), Model: r.Model, Created: time.Now().Unix(), Calls: map[int64]*Block{}}
}

func (a *Answer) newBlock(kind BlockKind) *Block {
	b := &Block{Kind: kind, Index: len(a.Blocks)}
	a.Blocks, a.size = append(a.Blocks, b), a.size+blockBytes
	return b
}

// Say adds text, reasoning or a refusal.
func (a *Answer) Say(kind BlockKind, s string) {
	if s == "" {
		return
	}
	if n := len(a.Blocks); n == 0 || a.Blocks[n-1].Kind != kind {
		a.newBlock(kind)
	}
	a.Blocks[len(a.Blocks)-1].Body.WriteString(s)
	a.size += len(s)
}

// NewCall starts the call that the provider knows by index.
func (a *Answer) NewCall(index int64, id, name string) *Block {
	if id == "" {
		id = "call_" + rand.Text()
	}
	b := a.newBlock(CallBlock)
	b.ID, b.Name = strings.Clone(id), strings.Clone(name)
	a.Calls[index], a.size = b, a.size+len(id)+len(name)
	return b
}

// AddArguments continues a call.
func (a *Answer) AddArguments(b *Block, s string) error {
	if b.closed && strings.TrimSpace(s) != "" {
		return ErrGarbage
	} else if !b.closed {
		b.Body.WriteString(s)
		b.nesting.Add(s)
		a.size += len(s)
	}
	return nil
}

// settle completes an answer whose end has arrived.
func (a *Answer) settle() error {
	a.Finish = cmp.Or(a.Finish, "stop")
	for _, b := range a.Blocks {
		if b.Kind != CallBlock {
			continue
		}
		if b.Name == "" {
			return ErrGarbage
		}
		if a.Finish == "stop" {
			a.Finish = "tool_calls"
		}
		if a.Finish == "tool_calls" && !b.nesting.Begun() {
			b.Body.WriteString("{}")
		}
	}
	return nil
}

// CutShort reports whether the model was stopped before it had finished.
func (a *Answer) CutShort() bool { return a.Finish == "length" || a.Finish == "content_filter" }

// All returns the text of every block of one kind.
func (a *Answer) All(kind BlockKind) string {
	var s strings.Builder
	for _, b := range a.Blocks {
		if b.Kind == kind {
			s.WriteString(b.Body.String())
		}
	}
	return s.String()
}

// ToolName returns the name by which a client without namespaces knows a call's tool.
func (a *Answer) ToolName(b *Block) string {
	t, _ := a.Request.Tool(b.Name)
	return cmp.Or(t.OwnName, b.Name)
}
