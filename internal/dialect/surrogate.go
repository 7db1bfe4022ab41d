package dialect

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/sluice-proxy/sluice/internal/dialect/sse"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

// halves mends a character that a server has split over two events, as the escapes \ud83d and \ude00.
// A translation decodes each event by itself, and would turn both into U+FFFD.
// It holds each first half under the key of the string that it ended.
type halves map[string]string

const escapeSize = len(`\ud83d`)

// join returns an event's data with such a first half taken off, and put before the second half once that comes.
func (h halves) join(e *sse.Event) ([]byte, error) {
	if !bytes.Contains(e.Data, []byte(`\ud`)) && !bytes.Contains(e.Data, []byte(`\uD`)) {
		return e.Data, nil
	}
	return jsonscan.Splice(e.Data, h.edits(nil, e.JSON()))
}

func (h halves) edits(edits []jsonscan.Edit, v jsonscan.Value) []jsonscan.Edit {
	for child := range v.All() {
		edits = h.edits(edits, child)
	}
	raw, text := v.Raw(), v.Str()
	if text == "" || len(raw) < escapeSize+2 {
		return edits
	}
	start, end := v.Span()
	if first, held := h[v.Key()]; held && isEscape(raw[1:], "cdef") {
		edits = append(edits, jsonscan.Edit{Start: start + 1, End: start + 1, Text: first})
		delete(h, v.Key())
	}
	const mostHeld = 16 // an event has only a few texts
	if last := raw[len(raw)-1-escapeSize : len(raw)-1]; isEscape(last, "89ab") && strings.HasSuffix(text, string(utf8.RuneError)) && len(h) < mostHeld {
		edits = append(edits, jsonscan.Edit{Start: end - 1 - escapeSize, End: end - 1})
		h[strings.Clone(v.Key())] = strings.Clone(last)
	}
	return edits
}

// isEscape reports whether s starts with \ud and one of the digits.
func isEscape(s, digits string) bool {
	return strings.HasPrefix(s, `\u`) && s[2]|0x20 == 'd' && strings.IndexByte(digits, s[3]|0x20) >= 0
}
