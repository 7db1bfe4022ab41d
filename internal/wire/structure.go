package wire

import (
	"strings"

	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

// A structure renders a JSON value as one text of `"key": "value"` lines. The
// keys give detectors their context, and the values are decoded, so that code in
// a tool call reads as code.
type structure struct {
	*walker
	at     spot
	text   strings.Builder
	fields []field
}

// A field is a stretch of a structure's text that stands for one string or number.
type field struct {
	start, end int
	value      jsonscan.Value
	isKey      bool
}

// A mode says how much of a structure is the user's own.
type mode int

const (
	asData       mode = iota // all of it, as in a call's arguments
	asField                  // all but signatures and media
	asDefinition             // its prose; names, keys and numbers are the schema's
)

func (w *walker) structured(v jsonscan.Value, at spot, m mode) {
	s := structure{walker: w, at: at}
	s.text.Grow(min(len(v.Raw())+32, 64<<10))
	s.write(v, v.Name(), m)
	if len(s.fields) > 0 {
		w.add(s.text.String(), place{fields: s.fields, structured: true}, at)
	}
}

// write renders v under name, which for an array's element is the array's.
func (s *structure) write(v, name jsonscan.Value, m mode) {
	// A key can be data too, as in a table of people. It gets a line of its own.
	if key := v.Key(); m != asDefinition && !isPlainName(key) {
		s.text.WriteByte('"')
		s.field(v.Name(), key, true)
		s.text.WriteString("\":\n")
	}
	switch kind := v.Kind(); {
	case kind == jsonscan.Array:
		for element := range v.All() {
			s.write(element, name, m)
		}
	case kind == jsonscan.Object:
		for member := range v.All() {
			s.member(member, v, m)
		}
	case kind == jsonscan.String:
		if text := v.Str(); m != asField || !s.inline(v, text, s.at) {
			s.line(name, v, text)
		}
	case kind == jsonscan.Number && m != asDefinition:
		s.line(name, v, v.Raw())
	}
}

func (s *structure) member(v, parent jsonscan.Value, m mode) {
	key := v.Key()
	switch {
	case m == asField && isSignature(key) && isToken(v) && len(v.Raw()) > minSignature:
		s.noteSignature(key, v, s.at)
		return
	case m != asDefinition:
	case isStructural(key, v), key == "name" && isToken(v), isForProvider(key, parent):
		return
	case (key == "required" || key == "allowed_tools") && v.Kind() == jsonscan.Array && isToken(v.First()):
		return
	case key == "default" || key == "examples" || key == "example" || key == "input_examples":
		if !v.Get("type").Exists() { // else it is the schema of a property with that name
			m = asData
		}
	}
	s.write(v, v.Name(), m)
}

const (
	minSignature = 24 // tells a cryptographic signature from a person's
	maxContext   = 64 // the longest key that is repeated before each element of its array
)

func (s *structure) line(name, v jsonscan.Value, text string) {
	if text == "" {
		return
	}
	s.text.Grow(len(text) + maxContext + 5)
	if key := name.Raw(); key != "" && len(key) <= maxContext {
		s.text.WriteString(key)
		s.text.WriteString(": ")
	}
	s.text.WriteByte('"')
	s.field(v, text, false)
	s.text.WriteString("\"\n")
}

func (s *structure) field(v jsonscan.Value, text string, isKey bool) {
	if text != "" {
		s.fields = append(s.fields, field{s.text.Len(), s.text.Len() + len(text), v, isKey})
		s.text.WriteString(text)
	}
}

// isPlainName reports whether a key is spelled like an API's own, and so is never edited.
func isPlainName(key string) bool {
	for i := range len(key) {
		if c := key[i]; (c < 'a' || c > 'z') && c != '_' {
			return false
		}
	}
	return true
}
