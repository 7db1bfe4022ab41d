package memory

import (
	"context"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/sluice-proxy/sluice/internal/store"
)

// A Turn is what a user said, and what has been answered to that so far.
type Turn struct {
	Words string
	// Outputs are the model's texts and the arguments of its calls.
	Outputs []string

	// Private says that the outputs may hold something of an S3 record. [Conversation.Resume] sets it.
	Private bool
	// Notes are for the model to read before Words. [Conversation.Recall] sets them.
	Notes []Hit

	id, asked string
	pin       store.Pin
}

// A Conversation is one request's dealings with memory: Resume, then Recall, then Capture.
// None of them fails. If the store is slow or down, there are no notes.
type Conversation struct {
	// Turns has the current turn last.
	Turns []Turn

	space    *Space
	deadline time.Time
	failed   bool
}

// Conversation starts on a request's turns. If the space has no name, the conversation only finds out which turns are private.
// origin names the turns that came before these, if the provider keeps them.
func (s *Space) Conversation(origin string, turns []Turn) *Conversation {
	chain := digest(s.Key(), origin)
	for i := range turns {
		chain = digest(chain, turns[i].Words)
		turns[i].asked, turns[i].id = chain, idOf(chain)
	}
	return &Conversation{Turns: turns, space: s, deadline: time.Now().Add(time.Duration(s.tools.Timeout))}
}

func (c *Conversation) current() *Turn { return &c.Turns[len(c.Turns)-1] }

// do runs a step within the time that is left. After one has failed, no other runs.
func (c *Conversation) do(ctx context.Context, step func(context.Context) error) bool {
	if c.failed || c.space.Name == "" {
		return false
	}
	ctx, cancel := context.WithDeadline(ctx, c.deadline)
	defer cancel()
	if err := await(ctx, func() error { return step(ctx) }); err != nil {
		c.failed = true
		c.space.library.warn("a request goes on without its notes from memory", zap.Error(err))
	}
	return !c.failed
}

// Resume looks up what the turns that have been answered were given.
func (c *Conversation) Resume(ctx context.Context) {
	library := c.space.library
	answered, private := make([][]string, len(c.Turns)), make([][]string, len(c.Turns))
	var keys []string
	for i := range c.Turns {
		t := &c.Turns[i]
		if len(t.Outputs) == 0 {
			continue
		}
		for n, output := range t.Outputs {
			key := c.space.privateKey(t.Words, output)
			t.Private = t.Private || library.private.has(key)
			// Another replica may have written the first or the last only a moment ago.
			if n < 2 || n == len(t.Outputs)-1 {
				answered[i], private[i] = append(answered[i], c.answeredKey(t, output)), append(private[i], key)
			}
		}
		keys = append(append(append(keys, t.asked), answered[i]...), private[i]...)
	}
	var pins map[string]store.Pin
	if len(keys) == 0 || !c.do(ctx, func(ctx context.Context) (err error) {
		pins, err = library.store.Pins(ctx, keys)
		return err
	}) {
		// Without the pins, only the user's words can show that an answer which the client has cut or changed is private.
		for i := range c.Turns {
			t := &c.Turns[i]
			t.Private = t.Private || len(t.Outputs) > 0 && library.private.has(t.asked)
		}
		return
	}
	exists := func(key string) bool { return !pins[key].Written.IsZero() }
	for i := range c.Turns {
		if t := &c.Turns[i]; len(t.Outputs) > 0 {
			keys := slices.Concat(answered[i], []string{t.asked})
			t.pin = pins[keys[max(slices.IndexFunc(keys, exists), 0)]]
			t.Private = t.Private || t.pin.Private || slices.ContainsFunc(private[i], exists)
		}
	}
}

// IsIdle reports whether a conversation has nothing to do: the space has no name, and no answer anywhere is private.
func (s *Space) IsIdle() bool { return s.Name == "" && s.library.private.isEmpty() }
