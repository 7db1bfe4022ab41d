package dialect

import (
	"maps"
	"slices"
	"strings"

	"github.com/sluice-proxy/sluice/internal/dialect/sse"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/redact"
)

// A Position says where in a streamed answer a text belongs.
//
//	chat:      Outer is the choice, and Inner the index of a tool call in it
//	Messages:  Outer is the content block
//	Responses: Outer is the output item, and Inner the content part in it
type Position struct{ Outer, Inner int }

// A Channel is one text that is streamed in pieces, any of which may end inside a marker.
type Channel struct {
	Position
	Field string // tells apart the texts at one position
	redact.Restorer
	// Emit sends the text that was held back when the channel ends. It must be set once the channel is Holding.
	Emit func(text string)

	written strings.Builder // see Cite
}

// channelBytes is about what a Channel takes.
const channelBytes = 512

// Channel returns the channel of a field at a position, new if need be.
func (s *Stream) Channel(at Position, field string, isJSON bool) *Channel {
	others := s.channels[at.Outer][at.Inner]
	for _, c := range others {
		if c.Field == field {
			return c
		}
	}
	c := &Channel{Position: at, Field: strings.Clone(field), Restorer: s.RestorerAt(at)}
	c.JSON = isJSON
	if s.channels == nil {
		s.channels = map[int]map[int][]*Channel{}
	}
	if s.channels[at.Outer] == nil {
		s.channels[at.Outer] = map[int][]*Channel{}
	}
	s.channels[at.Outer][at.Inner] = append(others, c)
	s.Keep(len(field) + channelBytes*(1+len(others))) // counting the others again keeps the search above short
	return c
}

// RestorerAt returns the restorer for a position, as the review of the call there has set it.
func (s *Stream) RestorerAt(at Position) redact.Restorer { return s.reviewed[at].apply(s.Restorer) }

// Restore appends the edit that restores v as the channel's next piece, or its last.
func (c *Channel) Restore(edits []jsonscan.Edit, v jsonscan.Value, last bool) []jsonscan.Edit {
	piece := v.Str()
	if last {
		return change(edits, v, piece, c.Whole(piece))
	}
	return change(edits, v, piece, c.Push(piece))
}

// RestoreRest appends the edits for an event's strings that belong to no channel.
func (s *Stream) RestoreRest(edits []jsonscan.Edit, e *sse.Event, r redact.Restorer, streamed ...jsonscan.Value) []jsonscan.Edit {
	if !s.mayHoldMarker(e.Data) {
		return edits
	}
	skip := make(map[jsonscan.Value]bool, len(streamed))
	for _, v := range streamed {
		skip[v] = true
	}
	return s.restore(edits, e.JSON(), r, skip)
}

// Flush ends the channels at a position.
func (s *Stream) Flush(at Position) {
	for _, c := range s.channels[at.Outer][at.Inner] {
		if c.Holding() {
			c.Emit(c.Flush())
		}
	}
	delete(s.channels[at.Outer], at.Inner)
}

// FlushOuter ends the channels of a choice, a block or an item.
func (s *Stream) FlushOuter(outer int) {
	for _, inner := range slices.Sorted(maps.Keys(s.channels[outer])) {
		s.Flush(Position{outer, inner})
	}
	delete(s.channels, outer)
}

// FlushAll ends every channel.
func (s *Stream) FlushAll() {
	for _, outer := range slices.Sorted(maps.Keys(s.channels)) {
		s.FlushOuter(outer)
	}
}
