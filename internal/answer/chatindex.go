package answer

import (
	"strconv"
	"strings"

	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

// callIndex returns the number of the call that a delta belongs to.
func callIndex(call jsonscan.Value, unnumbered *int) int {
	if index := call.Get("index"); index.Exists() {
		return index.Int()
	}
	if call.Get("id").Str() != "" {
		*unnumbered++
	}
	return max(*unnumbered-1, 0)
}

// callIndexes gives parallel calls an index each where a server, such as Gemini, gives them all the
// same. Otherwise the second would pass as more of the first, without a review of its own.
type callIndexes struct{ calls []*indexedCall }

type indexedCall struct {
	given    place // as the provider numbers it
	index    int
	id, name string
	argued   bool // some of its arguments have come
	open     bool // and they do not end as an object does
}

// separate returns the edits that put each call of a chunk under its own index.
func (c *callIndexes) separate(chunk jsonscan.Value) (edits []jsonscan.Edit) {
	for choice := range chunk.Get("choices").All() {
		for delta := range choice.Get("delta").Get("tool_calls").All() {
			given := delta.Get("index")
			if !given.Exists() {
				continue
			}
			if index := c.indexOf(place{choice.Get("index").Int(), given.Int()}, delta); index != given.Int() {
				edits = append(edits, given.Replace(strconv.Itoa(index)))
			}
		}
	}
	return edits
}

func (c *callIndexes) indexOf(given place, delta jsonscan.Value) int {
	id := delta.Get("id").Str()
	name, arguments := chatCall(delta)
	call := c.find(given, id)
	if call == nil || call.isFollowedBy(id, name) {
		call = &indexedCall{given: given, index: c.free(given), id: strings.Clone(id), name: strings.Clone(name)}
		c.calls = append(c.calls, call)
	}
	if arguments = strings.TrimSpace(arguments); arguments != "" {
		call.argued, call.open = true, !strings.HasSuffix(arguments, "}")
	}
	return call.index
}

// find returns the call at a place with this id, or else the latest there.
func (c *callIndexes) find(given place, id string) (found *indexedCall) {
	for _, call := range c.calls {
		if call.given == given {
			if found = call; id != "" && call.id == id {
				break
			}
		}
	}
	return found
}

// isFollowedBy reports whether a delta opens another call. Some servers repeat the name in every
// piece, even with a new id, and some send the name itself in pieces.
func (c *indexedCall) isFollowedBy(id, name string) bool {
	if name == "" || c.name == "" {
		return false
	}
	newID := id != "" && c.id != "" && id != c.id
	if name == c.name {
		return newID && c.argued && !c.open
	}
	return newID || c.argued
}

// free returns the given index, unless a call of that choice has it already.
func (c *callIndexes) free(given place) int {
	taken, next := false, 0
	for _, call := range c.calls {
		if call.given.outer == given.outer {
			taken, next = taken || call.index == given.inner, max(next, call.index+1)
		}
	}
	if taken {
		return next
	}
	return given.inner
}
