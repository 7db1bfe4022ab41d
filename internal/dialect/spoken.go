package dialect

import (
	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/router"
)

// IsProse reports whether Texts[i] is the text of a message, and not a file, a field, a call or reasoning.
func (r *Request) IsProse(i int) bool {
	p := &r.places[i]
	if !p.value.Exists() || p.structured || p.base64At > 0 {
		return false
	}
	key := p.value.Key()
	return key == "content" || key == "text" || key == "input"
}

// AddPassage adds a text that is not in the body, so that its values are hidden along with the others. It returns its index in Texts.
func (r *Request) AddPassage(text string, message, turn int) int {
	r.Texts = append(r.Texts, router.Text{Value: text, Source: router.Field, Message: message, Turn: turn})
	r.places = append(r.places, place{})
	return len(r.Texts) - 1
}

// SayBefore returns the edits that put a message from the user before another of theirs.
func (r *Request) SayBefore(message int, text string) []jsonscan.Edit {
	said, at := `{"role":"user","content":`+jsonscan.Quote(text)+`}`, r.Messages[message].Value
	if r.list().Kind() == jsonscan.Array {
		return []jsonscan.Edit{at.InsertBefore(said)}
	}
	open, closing := "["+said+",", "]"
	if at.Kind() == jsonscan.String { // the whole conversation is one text
		open, closing = open+`{"role":"user","content":`, "}]"
	}
	start, end := at.Span()
	return []jsonscan.Edit{{Start: start, End: start, Text: open}, {Start: end, End: end, Text: closing}}
}
