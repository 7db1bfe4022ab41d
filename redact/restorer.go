package redact

import (
	"strings"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/redact/internal/standin"
)

// A Restorer puts values back into one text that arrives in pieces. However the
// text is cut, the result is the same. It holds back only what could still
// become a marker or a stand-in.
type Restorer struct {
	Vault *Vault
	// JSON says that the text is JSON source, so values are escaped for a string.
	JSON bool
	// Script says the same of JavaScript source.
	Script bool
	// Permit, if set, is asked before each secret is restored, with the host of
	// the link that its marker stands in, or "" outside links. A marker that it
	// refuses stays.
	Permit func(secret Entry, host string) bool
	// Restored, if set, is called with each value that is put back.
	Restored func(Entry)

	held   string
	inWord bool // the last byte passed on was part of a word
	escape bool // the last byte passed on was a backslash
	link   link
	// standIns are restored first, so that a link's host is known by its real name.
	standIns standin.Stream
}

// Push takes the next piece and returns all that is ready to be passed on.
func (r *Restorer) Push(piece string) string { return r.run(piece, false) }

// Flush ends the text and returns what was held back.
func (r *Restorer) Flush() string { return r.run("", true) }

// Whole restores a complete text.
func (r *Restorer) Whole(text string) string { return r.run(text, true) }

// Holding reports whether Flush would return anything.
func (r *Restorer) Holding() bool { return r.held != "" || r.standIns.Holding() }

func (r *Restorer) run(text string, final bool) string {
	if !r.Vault.Empty() && r.Vault.hasStandIns() {
		text = r.restoreStandIns(text, final)
	}
	text, r.held = r.held+text, ""
	if r.Vault.Empty() || len(r.Vault.bySuffix) == 0 && r.Vault.Recall == nil {
		return text
	}
	return r.restoreMarkers(text, final)
}

func (r *Restorer) restoreStandIns(text string, final bool) string {
	way := r.Vault.way()
	if r.JSON {
		way.Escape = jsonscan.Escape
	} else if r.Script {
		way.Escape = jsonscan.EscapeScript
	}
	if restored := r.Restored; restored != nil {
		way.Restored = func(kind detect.Kind, value, standIn string) { restored(Entry{kind, value, standIn}) }
	}
	return r.standIns.Push(text, final, way)
}

func (r *Restorer) restoreMarkers(text string, final bool) string {
	var out strings.Builder
	copied, passed := 0, 0
	stop := len(text)
	for at := 0; at < len(text); at++ {
		if c := text[at]; c != '[' && c != '\\' && c|0x20 != 'r' {
			continue
		}
		r.pass(text[passed:at])
		passed = at
		value, secret, size, state := r.read(text[at:], final)
		if state == partial {
			stop, r.held = at, strings.Clone(text[at:])
			break
		}
		if state == whole {
			out.WriteString(text[copied:at])
			out.WriteString(value)
			copied, passed, at = at+size, at+size, at+size-1
			r.inWord, r.escape = false, false
			if secret {
				r.link.passSecret()
			} else if r.Permit != nil { // it may be the link's host
				r.link.pass(value, r.JSON)
			}
		}
	}
	r.pass(text[passed:stop])
	if copied == 0 {
		return text[:stop]
	}
	out.WriteString(text[copied:stop])
	return out.String()
}

// pass notes text that goes on unchanged, as context for the next marker.
func (r *Restorer) pass(text string) {
	if r.Permit != nil {
		r.link.pass(text, r.JSON)
	}
	for i := range len(text) {
		// The n of an escaped line break does not start a word.
		r.inWord = isAlnum(text[i]) && !r.escape
		r.escape = text[i] == '\\' && !r.escape
	}
}

// read matches a marker, with its brackets, at the start of text.
func (r *Restorer) read(text string, final bool) (value string, secret bool, size int, state matchState) {
	wait := partial
	if final {
		wait = none
	}
	left, right := r.brackets(text)
	if left == "" && (r.inWord || text[0]|0x20 != 'r') {
		return "", false, 0, none
	}
	if len(text) <= len(left) {
		return "", false, 0, wait
	}
	core := text[len(left):]
	if len(core) >= len(opening) && !strings.EqualFold(core[:len(opening)], opening) {
		return "", false, 0, none
	}
	entry, size, state := r.Vault.match(core)
	if state == partial && !final && r.Vault.couldBecome(core) {
		return "", false, 0, partial
	} else if state != whole {
		return "", false, 0, none
	}
	// With one bracket only, this is no match; the bare core matches next.
	rest := core[size:]
	if !strings.HasPrefix(rest, right) {
		if strings.HasPrefix(right, rest) {
			return "", false, 0, wait
		}
		return "", false, 0, none
	}
	size += len(left) + len(right)

	if r.Permit != nil && entry.Secret() {
		host, known := r.link.host(text[size:], r.JSON, final)
		if !known {
			return "", false, 0, partial
		}
		if !r.Permit(entry, host) {
			return text[:size], true, size, whole
		}
	}
	if r.Restored != nil {
		r.Restored(entry)
	}
	if r.JSON {
		return jsonscan.Escape(entry.Value), entry.Secret(), size, whole
	}
	if r.Script {
		return jsonscan.EscapeScript(entry.Value), entry.Secret(), size, whole
	}
	return entry.Value, entry.Secret(), size, whole
}

// brackets returns the pair that text opens, or might open once more arrives.
func (r *Restorer) brackets(text string) (left, right string) {
	if text[0] == '[' {
		return "[", "]"
	}
	left, right = `\[`, `\]`
	if r.JSON {
		left, right = `\\[`, `\\]`
	}
	if r.JSON && r.escape || !strings.HasPrefix(text, left) && !strings.HasPrefix(left, text) {
		return "", ""
	}
	return left, right
}
