package memory

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/internal/store"
	"github.com/sluice-proxy/sluice/router"
)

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
