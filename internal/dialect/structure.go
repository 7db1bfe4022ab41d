package dialect

import (
	"slices"
	"strings"
	"unicode"

	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/router"
)

// A structure renders a JSON value as one text of `"key": "value"` lines. The
// keys give detectors their context, and the values are decoded, so that code in
// a tool call reads as code.
type structure struct {
	*walker
	at     spot
	text   strings.Builder
	fields []field
	depth  int
	isRow  bool // of an uploaded file
}

// A field is a stretch of a structure's text that stands for one string, number or key.
type field struct {
	start, end int
	value      jsonscan.Value
	role       role
}

// A role says what a field is.
type role int

const (
	userValue role = iota
	userKey
	protocolKey // spelled like one of an API's keys, so perhaps not the user's
)

// A mode says how much of a structure is the user's own.
type mode int

const (
	asData       mode = iota // all of it, as in a call's arguments
	asField                  // all but signatures and media
	asDefinition             // its prose; names, keys and numbers are the schema's
)

func (w *walker) structured(v jsonscan.Value, at spot, m mode) {
	at.part = jsonscan.Value{} // a file in here is not what the part is for
	s := structure{walker: w, at: at}
	s.text.Grow(min(len(v.Raw())+32, 64<<10))
	s.outermost(v, m)
	s.end()
}

// outermost renders a member of the request or of a message, whose key is scanned unless it is spelled like an API's.
func (s *structure) outermost(v jsonscan.Value, m mode) {
	switch key := v.Key(); {
	case m == asField && s.ownMedia(key, v, jsonscan.Value{}):
	case m != asDefinition && !isPlainName(key):
		s.keyed(v, m)
	case m == asField && key != "" && v.Kind() == jsonscan.Object:
		s.text.WriteString(v.Name().Raw() + ":\n")
		fallthrough
	default:
		s.write(v, v.Name(), m)
	}
}

func (s *structure) end() {
	if len(s.fields) > 0 {
		s.add(s.text.String(), place{fields: s.fields, structured: true}, s.at)
	}
}

// keyed renders a member whose key can be data too, as in a table of people.
func (s *structure) keyed(v jsonscan.Value, m mode) {
	key, role := v.Key(), userKey
	if m == asField && isPlainName(key) {
		role = protocolKey
	}
	s.open()
	s.field(v.Name(), key, role)
	if text := scalar(v); text != "" && !strings.HasPrefix(text, "data:") {
		s.text.WriteString(`": "`)
		s.field(v, text, userValue)
		s.text.WriteString("\"\n")
		return
	}
	s.text.WriteString("\":\n")
	s.write(v, v.Name(), m)
}

// write renders v under name, which for an array's element is the array's.
func (s *structure) write(v, name jsonscan.Value, m mode) {
	switch kind := v.Kind(); {
	case kind == jsonscan.Array:
		for element := range v.All() {
			s.write(element, name, m)
		}
	case kind == jsonscan.Object:
		s.depth++
		for member := range v.All() {
			s.member(member, v, m)
		}
		s.depth--
	case kind == jsonscan.String:
		if text := v.Str(); m != asField || !s.inline(v, jsonscan.Value{}, text, s.at) {
			s.line(name, v, text)
		}
	case kind == jsonscan.Number && m != asDefinition:
		s.line(name, v, v.Raw())
	}
}

func (s *structure) member(v, parent jsonscan.Value, m mode) {
	switch key := v.Key(); {
	case m == asField && isSignature(key) && isToken(v) && len(v.Raw()) > minSignature:
		s.noteSignature(key, v, s.at)
	case m == asField && v.Kind() == jsonscan.Number && strings.Contains(key, "seed"): // skipped: one random number in ten passes a card's checksum
	case m != asData && s.at.message < 0 && !s.isRow && isDomainSecrets(key, parent):
	case m != asData && s.ownMedia(key, v, parent):
	case m != asDefinition:
		s.keyed(v, m)
	case isStructural(key, v), key == "name" && isToken(v), isForProvider(key, parent):
	case (key == "required" || key == "allowed_tools") && v.Kind() == jsonscan.Array && isToken(v.First()):
	case (key == "default" || key == "examples" || key == "example" || key == "input_examples" || key == "filters") && parent.Key() != "properties":
		s.write(v, v.Name(), asData)
	default:
		s.write(v, v.Name(), m)
	}
}

// ownMedia reads media that the provider is to open. In a tool's result or a file's row, a link to an image is only text.
func (s *structure) ownMedia(key string, v, parent jsonscan.Value) bool {
	return !s.isRow && s.at.source != router.ToolResult && s.media(key, v, parent, parent.Get("type").Str(), s.at)
}

func scalar(v jsonscan.Value) string {
	if v.Kind() == jsonscan.Number {
		return v.Raw()
	}
	return v.Str()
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
	s.open()
	if key := name.Key(); key != "" && len(key) <= maxContext {
		s.text.WriteString(key)
		s.text.WriteString(`": "`)
	}
	s.field(v, text, userValue)
	s.text.WriteString("\"\n")
}

// open starts a line. Its indentation shows what belongs to a key, as the data of a Kubernetes Secret does.
func (s *structure) open() {
	const indented = `        "`
	s.text.WriteString(indented[max(len(indented)-1-s.depth, 0):])
}

func (s *structure) field(v jsonscan.Value, text string, role role) {
	if text != "" {
		s.fields = append(s.fields, field{s.text.Len(), s.text.Len() + len(text), v, role})
		s.text.WriteString(text)
	}
	if role == userValue && s.at.source != router.Definition {
		s.pastedMail(v, text, s.at)
	}
}

// isPlainName reports whether a key is spelled like an API's own.
func isPlainName(key string) bool {
	for i := range len(key) {
		if c := key[i]; (c < 'a' || c > 'z') && c != '_' {
			return false
		}
	}
	return true
}

// isJoinedName reports whether a message's name is words with underscores for spaces, which that field cannot hold.
func isJoinedName(name string) bool {
	return strings.Contains(name, "_") && !strings.ContainsFunc(name, func(r rune) bool { return r != '_' && r != '-' && !unicode.IsLetter(r) }) &&
		!slices.ContainsFunc(strings.Split(name, "_"), func(word string) bool { return len(word) > longestWord })
}

// longestWord tells a name from a token that happens to have no digit.
const longestWord = 20

// speaker reads such a name with its spaces, as detectors know names and as the conversation spells it.
func (w *walker) speaker(name jsonscan.Value, at spot) {
	s := structure{walker: w, at: at}
	s.line(name.Name(), name, strings.ReplaceAll(name.Str(), "_", " "))
	s.end()
}
