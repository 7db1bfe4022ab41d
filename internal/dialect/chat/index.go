package chat

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

// callIndexes gives parallel calls an index each where a server, such as Gemini, gives them all the
// same or none. Otherwise the second would pass as more of the first, without a review of its own.
type callIndexes struct {
	// calls are filed under their id, and the latest at each position under "" too.
	calls map[givenCall]*indexedCall
	taken map[dialect.Position]bool
	next  map[int]int // for each choice, one more than its highest index
}

// A givenCall is a call as the provider names it.
type givenCall struct {
	dialect.Position
	id string
}

type indexedCall struct {
	index     int
	id, name  string
	arguments jsonscan.Nesting
}

// separateCalls returns the edits that put each call of a chunk under its own index.
func (s *stream) separateCalls(chunk jsonscan.Value) (edits []jsonscan.Edit) {
	for choice := range chunk.Get("choices").All() {
		for delta := range choice.Get("delta").Get("tool_calls").All() {
			given := dialect.Position{Outer: choice.Get("index").Int(), Inner: delta.Get("index").Int()}
			if index := s.indexOf(given, delta); index != given.Inner && delta.Kind() == jsonscan.Object {
				edits = append(edits, delta.Set("index", strconv.Itoa(index)))
			}
		}
	}
	return edits
}

func (s *stream) indexOf(given dialect.Position, delta jsonscan.Value) int {
	c := &s.indexes
	if c.calls == nil {
		*c = callIndexes{map[givenCall]*indexedCall{}, map[dialect.Position]bool{}, map[int]int{}}
	}
	id := delta.Get("id").Str()
	name, arguments := callDelta(delta)
	call := cmp.Or(c.calls[givenCall{given, id}], c.calls[givenCall{given, ""}])
	// Without an index, each new id is the next call.
	if call == nil || call.isFollowedBy(id, name, arguments) || id != "" && id != call.id && !delta.Get("index").Exists() {
		call = &indexedCall{index: given.Inner, id: strings.Clone(id), name: strings.Clone(name)}
		if c.taken[given] {
			call.index = c.next[given.Outer]
		}
		c.calls[givenCall{given, call.id}], c.calls[givenCall{given, ""}] = call, call
		c.taken[dialect.Position{Outer: given.Outer, Inner: call.index}], c.next[given.Outer] = true, max(c.next[given.Outer], call.index+1)
		s.Keep(len(id) + len(name) + 256) // and the maps' entries
	}
	call.arguments.Add(arguments)
	return call.index
}

// isFollowedBy reports whether a delta opens another call. Some servers repeat the name in every
// piece, even with a new id, and some send the name itself in pieces.
func (c *indexedCall) isFollowedBy(id, name, arguments string) bool {
	if name == "" || c.name == "" {
		return false
	}
	newID := id != "" && c.id != "" && id != c.id
	if name == c.name {
		return c.arguments.Closed() && (newID || id == "" && strings.HasPrefix(arguments, "{"))
	}
	return newID || c.arguments.Begun()
}
