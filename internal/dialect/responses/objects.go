package responses

import (
	"strconv"

	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/dialect/sse"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

// eachPiece visits the texts in a delta that is an object, as that of a shell's output or of
// an assistant's thread is. path tells each text from the others, and stays the same between events.
func eachPiece(v jsonscan.Value, path string, visit func(path string, piece jsonscan.Value)) {
	for child := range v.All() {
		key := child.Key()
		if key == "" {
			key = strconv.Itoa(child.Get("index").Int())
		}
		if child.Kind() != jsonscan.String {
			eachPiece(child, path+"."+key, visit)
		} else if key == "stdout" || key == "stderr" || key == "value" || key == "arguments" || key == "input" {
			visit(path+"."+key, child)
		}
	}
}

// restoreObject restores the texts in such a delta, and returns them too.
func (s *stream) restoreObject(e *sse.Event, at dialect.Position) (edits []jsonscan.Edit, pieces []jsonscan.Value) {
	var like *sse.Event
	eachPiece(e.JSON().Get("delta"), "", func(path string, piece jsonscan.Value) {
		c := s.Channel(at, path, piece.Key() == "arguments")
		if edits, pieces = c.Restore(edits, piece, false), append(pieces, piece); c.Emit != nil || !c.Holding() {
			return
		}
		if like == nil {
			like = e.Clone()
			s.Keep(len(e.Raw))
		}
		c.Emit = func(held string) {
			var only []jsonscan.Edit
			eachPiece(like.JSON().Get("delta"), "", func(other string, piece jsonscan.Value) {
				if other == c.Field {
					only = append(only, piece.Replace(jsonscan.Quote(held)))
				} else {
					only = append(only, piece.Replace(`""`))
				}
			})
			s.renumber = true
			s.sendNumbered(like, only)
		}
	})
	return edits, pieces
}
