package dialect

import (
	"encoding/base64"
	"regexp"
	"slices"
	"sort"
	"strings"
	"sync"
	"unsafe"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/router"
)

// A place is where in the body a text came from.
type place struct {
	// value is the string that holds the text, unless that is a JSON structure of the body itself.
	value jsonscan.Value
	// fields are the editable stretches of a structured text.
	fields     []field
	structured bool
	// script says that the text is JavaScript, so its values are spelled with escapes.
	script bool
	// serialised says that the text may be JSON which a program wrote, not a file.
	// It is parsed only once a value in it turns out to hold an escape.
	serialised, parsed bool
	// base64At, if not 0, is one more than where the text's base64 starts in value.
	base64At int
	// holdsFiles says that passages of the text may be replaced whole, so that nothing may be cut from it.
	holdsFiles bool
	// whole is the tool's result or the call's arguments that the text is part of, if a notice can take their place.
	whole jsonscan.Value
	// part is the index in its message's content of the part that holds the text.
	part int
}

func (w *walker) add(text string, p place, at spot) {
	t := router.Text{Value: text, Source: at.source, Message: at.message, Turn: at.turn, FollowsCall: at.followsCall}
	if at.call != nil {
		t.Call = &at.call.Call
		at.call.Results = append(at.call.Results, len(w.Texts))
	}
	if at.inCall != nil {
		at.inCall.Inputs = append(at.inCall.Inputs, len(w.Texts))
	}
	p.whole, p.part = at.whole, at.nthPart
	w.Texts, w.places = append(w.Texts, t), append(w.places, p)
}

func (w *walker) plain(v jsonscan.Value, at spot) {
	serialised := at.source == router.ToolResult || at.source == router.Assistant && w.JSONOutput
	text, i := v.Str(), len(w.Texts)
	w.add(text, place{value: v, serialised: serialised}, at)
	if w.pastedMail(v, text, at) {
		w.places[i].holdsFiles = true
	}
}

// Value returns what a finding in Texts[i] stands for. In a function's JSON
// result, Jos\u00e9 is José. A file keeps its spelling, as it may be written back.
func (r *Request) Value(i int, f detect.Finding) string {
	p, t := &r.places[i], &r.Texts[i]
	spelled := t.Value[f.Start:f.End]
	if p.script {
		return jsonscan.UnescapeScript(spelled)
	}
	if !p.serialised || !strings.Contains(spelled, `\`) {
		return spelled
	}
	if !p.parsed {
		p.parsed, p.serialised = true, IsJSON([]byte(t.Value)) && (t.Call == nil || !r.mayReadFile(t.Call))
	}
	if v, err := jsonscan.Parse([]byte(`"` + spelled + `"`)); err == nil && p.serialised {
		return v.Str()
	}
	return spelled
}

// mayReadFile guesses from the call's name and the names of its arguments, once for all of its results.
func (r *Request) mayReadFile(call *router.Call) bool {
	if reads, known := r.readsFile[call]; known {
		return reads
	}
	names := []string{call.Name}
	arguments, err := jsonscan.ParseLenient([]byte(call.Arguments))
	for member := range arguments.All() {
		names = append(names, member.Key())
	}
	if r.readsFile == nil {
		r.readsFile = map[*router.Call]bool{}
	}
	r.readsFile[call] = err != nil && call.Arguments != "" || slices.ContainsFunc(names, fileWord().MatchString)
	return r.readsFile[call]
}

var fileWord = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:^|[^a-z])file|path|command|cmd|shell|bash|script\b|(?-i:File)`)
})

// arguments reads a call's input, which may be JSON inside a string.
func (w *walker) arguments(v jsonscan.Value, at spot) {
	if v.Kind() != jsonscan.String {
		w.structured(v, at, asData)
		return
	}
	text := v.Str()
	inner, err := w.meter.parse(unsafe.Slice(unsafe.StringData(text), len(text)))
	if err != nil { // free text, or JSON that the model left unfinished
		w.add(text, place{value: v}, at)
		return
	}
	s := structure{walker: w, at: at}
	s.text.Grow(len(text) + maxContext + 5)
	s.fields = make([]field, 0, 2*min(inner.Len(), 32))
	s.write(inner, jsonscan.Value{}, asData)
	w.add(s.text.String(), place{value: v, fields: s.fields, structured: true}, at)
}

// A Replacer returns what takes the place of the finding f in text, which stands for value.
type Replacer func(text string, f detect.Finding, value string) string

// Hide returns the edits that put markers in place of findings in Texts[i]. The
// findings are in order and do not overlap. One that spans several fields of a
// structure is hidden field by field, so the structure stays valid.
func (r *Request) Hide(i int, findings []detect.Finding, replace Replacer) ([]jsonscan.Edit, error) {
	p, text := &r.places[i], r.Texts[i].Value
	edits := make([]jsonscan.Edit, 0, len(findings))
	if !p.structured {
		for _, f := range findings {
			edits = append(edits, jsonscan.Edit{Start: f.Start, End: f.End, Text: replace(text, f, r.Value(i, f))})
		}
		if !p.value.Exists() { // the text of a File, which is replaced whole
			return nil, nil
		}
		if p.base64At > 0 && len(edits) > 0 {
			file, err := jsonscan.Splice([]byte(text), edits)
			if err != nil {
				return nil, err
			}
			edits = []jsonscan.Edit{{Start: p.base64At - 1, End: len(p.value.Str()), Text: base64.StdEncoding.EncodeToString(file)}}
		}
		return p.value.Within(edits), nil
	}
	for _, field := range p.fields {
		first := sort.Search(len(findings), func(n int) bool { return findings[n].End > field.start })
		var within []jsonscan.Edit
		for _, f := range findings[first:] {
			if f.Start >= field.end {
				break
			}
			if field.role != userValue && !r.mayRename(field, f) {
				continue
			}
			f.Start, f.End = max(f.Start, field.start)-field.start, min(f.End, field.end)-field.start
			content := text[field.start:field.end]
			within = append(within, jsonscan.Edit{Start: f.Start, End: f.End, Text: replace(content, f, content[f.Start:f.End])})
		}
		switch {
		case len(within) == 0:
		case field.value.Kind() == jsonscan.Number: // only a string can hold a marker
			hidden, err := jsonscan.Splice([]byte(field.value.Raw()), within)
			if err != nil {
				return nil, err
			}
			edits = append(edits, field.value.Replace(jsonscan.Quote(string(hidden))))
		default:
			edits = append(edits, field.value.Within(within)...)
		}
	}
	if p.value.Exists() {
		return p.value.Within(edits), nil
	}
	return edits, nil
}

// mayRename reports whether a finding in a key is to be hidden. Changing one of the API's own keys, or
// one that a tool's schema names, would break the request. So a key that is spelled like the API's stays
// if the finding is only a name or an address, which detection guesses at.
func (r *Request) mayRename(key field, f detect.Finding) bool {
	guessed := f.Kind == detect.Person || f.Kind == detect.Address
	if f.Start < key.start || f.End > key.end || key.role == protocolKey && guessed {
		return false
	}
	if r.schemaKeys == nil {
		r.schemaKeys = map[string]bool{}
		for _, tool := range r.Definitions {
			addKeys(r.schemaKeys, tool.Schema)
		}
	}
	return !r.schemaKeys[key.value.Str()]
}

func addKeys(keys map[string]bool, schema jsonscan.Value) {
	for child := range schema.All() {
		keys[child.Key()] = true
		addKeys(keys, child)
	}
}

// EditText turns an edit of Texts[i] into an edit of the body. It returns none
// for a text that is not one plain string.
func (r *Request) EditText(i int, edit jsonscan.Edit) []jsonscan.Edit {
	if p := &r.places[i]; !p.structured && p.base64At == 0 && !p.holdsFiles && p.value.Exists() {
		return p.value.Within([]jsonscan.Edit{edit})
	}
	return nil
}

// ByModel reports whether a model wrote the text.
func ByModel(t *router.Text) bool { return t.Source == router.Assistant || t.Source == router.ToolCall }
