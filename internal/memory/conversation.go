package memory

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode"

	"go.uber.org/zap"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/internal/store"
	"github.com/sluice-proxy/sluice/router"
)

// A conversation has no id, so its turns are known by their content, under three kinds of key:
//
//   - An asked key stands for the user's words so far. Its pin is stored before the request leaves.
//   - An answered key stands for a turn's words and what the model wrote. It tells apart two conversations that
//     began alike, and still fits when a client has dropped earlier turns.
//   - A private key marks something that a model wrote after it had read an S3 record. It belongs to the
//     client and not to the space, so it still fits when a later request names another space, or none.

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

// essence drops what clients change when they send an answer back, such as white space and the spelling of JSON.
func essence(output string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, output)
}

func (c *Conversation) answeredKey(t *Turn, output string) string {
	return digest("answered", c.space.Key(), t.Words, essence(output))
}

// distinctive is the number of bytes from which an essence is private wherever it stands.
// A shorter one, such as "Done", could be anybody's.
const distinctive = 40

// privateKey stands for an output. That of a short one also stands for the words that it answered.
func (s *Space) privateKey(words, output string) string {
	if output = essence(output); len(output) >= distinctive {
		words = ""
	}
	return digest("private", s.Team, s.Client, words, output)
}

// IsPrivateAnswer reports whether a text that stands outside its turn is something that a model wrote with an
// S3 record in view. A short text counts only if byModel says that the request gives it as a model's.
func (s *Space) IsPrivateAnswer(text string, byModel bool) bool {
	if s.library.private.isEmpty() || !byModel && len(text) < distinctive {
		return false
	}
	text = essence(text)
	return (byModel && text != "" || len(text) >= distinctive) && s.library.private.has(s.privateKey("", text))
}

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

// Recall gives each answered turn the notes that it had, and a new turn those that are relevant to it. private says that
// only local models can get the request. withheld reports the turns, by their index, that the model will not read.
func (c *Conversation) Recall(ctx context.Context, private bool, withheld func(turn int) bool) {
	view, now := View{c.space, private}, c.current()
	turns := slices.Clone(c.Turns) // a step that is given up on goes on writing to these
	skipped := make([]bool, len(turns))
	for i := range turns {
		skipped[i] = withheld(i) || turns[i].Words == ""
		now.Private = now.Private || turns[i].Private && !withheld(i)
	}
	turns[len(turns)-1].Private = now.Private
	if c.do(ctx, func(ctx context.Context) error { return view.carry(ctx, turns, skipped) }) {
		copy(c.Turns, turns)
	}
	if len(now.Outputs) == 0 && now.Words != "" && c.do(ctx, func(ctx context.Context) error { return view.recallLast(ctx, turns) }) {
		copy(c.Turns, turns)
	}
	switch counts := &c.space.library.Counts; {
	case c.space.Name == "":
	case c.failed:
		counts.Failed.Add(1)
	case len(now.Notes) > 0:
		counts.WithNotes.Add(1)
	default:
		counts.WithoutNotes.Add(1)
	}
}

// carry fetches the pinned notes. The last turn is private if any of them is S3.
func (v View) carry(ctx context.Context, turns []Turn, skipped []bool) error {
	var pinned []store.Match
	for i := range turns {
		if !skipped[i] {
			pinned = append(pinned, turns[i].pin.Notes...)
		}
	}
	if len(pinned) == 0 {
		return nil
	}
	hits, err := v.hits(ctx, pinned, len(pinned))
	last := &turns[len(turns)-1]
	for i := range turns {
		for _, m := range turns[i].pin.Notes {
			if at := slices.IndexFunc(hits, func(h Hit) bool { return h.ID == m.ID }); at >= 0 && !skipped[i] {
				turns[i].Notes = append(turns[i].Notes, v.excerpt(hits[at], turns[i].Words))
				last.Private = last.Private || hits[at].Level >= router.S3
			}
		}
	}
	return err
}

// recallLast finds the last turn's notes, and pins them. Notes that cannot be pinned are not given:
// the next turn would lack them, and nothing would say that the answer to an S3 note is private.
func (v View) recallLast(ctx context.Context, turns []Turn) error {
	t := &turns[len(turns)-1]
	var present []string // what the model reads anyway
	for i := range turns {
		present = append(append(present, turns[i].id, answerID(turns[i].id)), idsOf(turns[i].pin.Notes)...)
	}
	notes, err := v.relevant(ctx, t.Words, present)
	if err != nil {
		return err
	}
	t.Notes, t.pin = notes, store.Pin{Turn: t.id}
	for _, note := range notes {
		t.pin.Notes, t.Private = append(t.pin.Notes, note.Why), t.Private || note.Level >= router.S3
	}
	if t.pin.Private = t.Private; t.Private {
		v.library.private.add(t.asked)
	}
	return v.library.store.PutPins(ctx, v.Address, map[string]store.Pin{t.asked: t.pin})
}

func answerID(turnID string) string { return idOf(turnID, Answer) }

// Capture stores the current turn's words behind the request, unless the turn has been answered before, as in an
// agent's tool loop. level is theirs, and answerLevel that of what the model reads. It returns the function that takes the answer.
func (c *Conversation) Capture(words Passage, level, answerLevel router.Level, values *Values) func(Reply) {
	now, s := *c.current(), c.space
	if now.Private {
		answerLevel = router.S3
	}
	session, sources := c.Turns[0].id, []string{}
	const mostTurns = 16 // each earlier one is among the sources of an answer that is cited here
	for _, t := range c.Turns[max(len(c.Turns)-mostTurns, 0):] {
		sources = append(append(sources, t.id), idsOf(t.pin.Notes)...)
		if t.id != now.id {
			sources = append(sources, answerID(t.id))
			// The user may be repeating what a private answer told them.
			if t.Private && now.Private {
				level = router.S3
			}
		}
	}
	if s.Name != "" && len(now.Outputs) == 0 && now.Words != "" {
		s.keep(words.record(Record{ID: now.id, Kind: Said, Session: session, Level: level, Pending: true}))
	}
	// The function outlives the request, and must not keep its body in memory.
	now.Words, now.Outputs, now.Notes = strings.Clone(now.Words), nil, nil
	c = &Conversation{space: s}
	return func(reply Reply) {
		c.pinAnswer(&now, reply)
		if text := strings.Join(reply.Texts, "\n\n"); s.Name != "" && now.Words != "" && reply.Final && strings.TrimSpace(text) != "" {
			answer := Passage{text, values.Find(text)}
			s.keep(answer.record(Record{ID: answerID(now.id), Kind: Answer, Session: session, Level: answerLevel, Sources: sources}))
		}
	}
}

// A Reply is what a model wrote in answer to one request.
type Reply struct {
	Texts, Calls []string
	// Final says that it is whole, and calls no tool.
	Final bool
}

func (c *Conversation) pinAnswer(t *Turn, reply Reply) {
	s, pins := c.space, map[string]store.Pin{}
	outputs := slices.Concat(reply.Texts, reply.Calls)
	if len(reply.Texts) > 1 { // some clients join them
		outputs = append(outputs, strings.Join(reply.Texts, ""))
	}
	for _, output := range outputs {
		if s.Name != "" {
			pins[c.answeredKey(t, output)] = store.Pin{Notes: t.pin.Notes, Private: t.Private}
		}
		if !t.Private {
			continue
		}
		for _, key := range []string{s.privateKey(t.Words, output), s.privateKey("", output)} {
			pins[key] = store.Pin{Private: true}
			s.library.private.add(key)
		}
	}
	if len(pins) > 0 {
		s.library.later(func(ctx context.Context) error { return s.library.store.PutPins(ctx, s.Address, pins) })
	}
}

// record completes r with the passage.
func (p Passage) record(r Record) Record {
	p = p.cut(0, MaxText)
	r.Text, r.Findings, r.Time = storable(strings.Clone(p.Text)), detect.Merge(p.Findings), time.Now()
	r.Level = levelWith(r.Level, r.Findings)
	return r
}

// keep stores a record behind the request.
func (s *Space) keep(r Record) {
	s.library.later(func(ctx context.Context) error {
		if r.Kind == Answer && r.Level < router.S3 { // no scan has read it yet
			level, found, err := s.tools.Scan(ctx, r.Text, r.Findings)
			if err != nil {
				return err
			}
			r.Level, r.Findings = max(r.Level, level), detect.Merge(append(r.Findings, found...))
		}
		var added int
		if err := s.library.store.ChangeRecords(ctx, s.Address, func(c *store.Change) (err error) {
			added, err = putNew(ctx, c, []Record{r})
			return err
		}); err != nil {
			return err
		}
		s.library.Counts.Captured.Add(int64(added))
		s.library.wake()
		return nil
	})
}

// IsIdle reports whether a conversation has nothing to do: the space has no name, and no answer anywhere is private.
func (s *Space) IsIdle() bool { return s.Name == "" && s.library.private.isEmpty() }
