package dialect

import (
	"strconv"
	"unicode/utf8"

	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/redact"
)

// A citation points into an answer's text by counting characters, and a value is seldom as long as its marker.

// Each offset costs a pass over the text before it. Past these limits, offsets stay as the provider gave them.
const (
	maxCitedText = 256 << 10
	maxCitedWork = 64 << 20
)

// MoveCitations appends the edits that make the citations under v point into text as r restores it.
func (a *Answer) MoveCitations(edits []jsonscan.Edit, v jsonscan.Value, text string, r redact.Restorer) []jsonscan.Edit {
	for member := range v.All() {
		key := member.Key()
		// A file citation's index is a place in the text too. Other indexes number a list.
		isOffset := key == "start_index" || key == "end_index" || key == "index" && v.Get("file_id").Exists()
		if !isOffset || member.Kind() != jsonscan.Number {
			edits = a.MoveCitations(edits, member, text, r)
			continue
		}
		if a.citedWork += len(text); a.citedWork > maxCitedWork {
			break
		}
		end := 0
		for n := member.Int(); n > 0 && end < len(text); n-- {
			_, size := utf8.DecodeRuneInString(text[end:])
			end += size
		}
		if shift := utf8.RuneCountInString(r.Whole(text[:end])) - utf8.RuneCountInString(text[:end]); shift != 0 {
			edits = append(edits, member.Replace(strconv.Itoa(member.Int()+shift)))
		}
	}
	return edits
}

// Cite keeps a piece of the channel's text as the provider wrote it, for citations that come later.
func (c *Channel) Cite(piece string) {
	if c.written.Len() < maxCitedText {
		c.written.WriteString(piece)
	}
}

// MoveCitationsIn is [Answer.MoveCitations] for the text that a channel has kept.
func (s *Stream) MoveCitationsIn(edits []jsonscan.Edit, v jsonscan.Value, c *Channel) []jsonscan.Edit {
	r := s.Restorer
	r.JSON = c.JSON
	return s.MoveCitations(edits, v, c.written.String(), r)
}
