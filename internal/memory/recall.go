package memory

import (
	"context"
	"slices"

	"github.com/sluice-proxy/sluice/internal/store"
	"github.com/sluice-proxy/sluice/router"
)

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
