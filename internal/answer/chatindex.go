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
type callIndexes struct {
	latest map[place]*indexedCall // by the provider's index
	next   map[int]int            // for each choice, the lowest index that no call has
}

type indexedCall struct {
	index    int
	id, name string
	argued   bool // some of its arguments have come
}

// separate returns the edits that put each call of a chunk under its own index.
func (c *callIndexes) separate(chunk jsonscan.Value) (edits []jsonscan.Edit) {
	if c.latest == nil {
		c.latest, c.next = map[place]*indexedCall{}, map[int]int{}
	}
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

func (c *callIndexes) indexOf(at place, delta jsonscan.Value) int {
	id, call := delta.Get("id").Str(), c.latest[at]
	name, arguments := chatCall(delta)
	if call == nil || name != "" && (id != "" && call.id != "" && id != call.id || call.argued && name != call.name) {
		index := at.inner
		if call != nil || c.taken(at) {
			index = c.next[at.outer]
		}
		call = &indexedCall{index: index, id: strings.Clone(id), name: strings.Clone(name)}
		c.latest[at], c.next[at.outer] = call, max(c.next[at.outer], index+1)
	}
	call.argued = call.argued || arguments != "" && call.name != ""
	return call.index
}

// taken reports whether another call has been moved to this place.
func (c *callIndexes) taken(at place) bool {
	for other, call := range c.latest {
		if other.outer == at.outer && call.index == at.inner {
			return true
		}
	}
	return false
}
