package redact

import (
	"slices"
	"strings"

	"github.com/sluice-proxy/sluice/internal/pair"
)

// A marker's core is what stands between its brackets. Models change its letter
// case and escape its underscores for Markdown.
const opening = "redacted:"

type matchState int

const (
	none matchState = iota
	partial
	whole
)

// Mentions is a quick test that is true for every text with a whole marker in it.
//
// Deprecated: This is the proxy's own plumbing. It keeps working, but is not meant for other programs.
func Mentions(text string) bool { return nextOpening(text, 0) >= 0 }

// nextOpening returns where the next core might start, or -1. Its last two bytes are far quicker to find than all of it in any case.
func nextOpening(text string, from int) int {
	for at := from + len(opening) - 2; at < len(text); at++ {
		i := pair.Index(text[at:], 'd', ':')
		if i < 0 {
			break
		}
		at += i
		if start := at + 2 - len(opening); strings.EqualFold(text[start:at+2], opening) {
			return start
		}
	}
	return -1
}

// maxCore bounds what is held back; kinds are at most 40 bytes.
const maxCore = 128

// match reads the core that text starts with. It is partial if text ends before any core could.
func (v *Vault) match(text string) (entry Entry, size int, state matchState) {
	if len(text) < len(opening) {
		if strings.EqualFold(text, opening[:len(text)]) {
			return Entry{}, 0, partial
		}
		return Entry{}, 0, none
	}
	end := len(opening)
	for end < len(text) && end < maxCore && (isAlnum(text[end]) || text[end] == '_' || text[end] == '\\') {
		end++
	}
	kind := strings.ReplaceAll(text[len(opening):end], `\`, "")
	if end == len(text) {
		return Entry{}, 0, partial
	}
	if text[end] != ':' {
		return Entry{}, 0, none
	}
	size = end + 1 + suffixLen
	if size > len(text) {
		return Entry{}, 0, partial
	}
	entry, ok := v.lookup(strings.ToLower(text[end+1 : size]))
	if !ok || !strings.EqualFold(kind, string(entry.Kind)) {
		return Entry{}, 0, none
	}
	return entry, size, whole
}

func (v *Vault) lookup(suffix string) (Entry, bool) {
	if i, ok := v.bySuffix[suffix]; ok {
		return v.entries[i], true
	}
	if v.Recall != nil {
		return v.Recall(suffix)
	}
	return Entry{}, false
}

// couldBecome reports whether one of the vault's markers starts with a partial core.
func (v *Vault) couldBecome(core string) bool {
	if v.Recall != nil || len(core) < len(opening) {
		return true
	}
	if len(v.sorted) != len(v.bySuffix) {
		v.sorted = v.sorted[:0]
		for _, i := range v.bySuffix {
			v.sorted = append(v.sorted, strings.ToLower(v.entries[i].Marker[len(markerStart):]))
		}
		slices.Sort(v.sorted)
	}
	begun := strings.ToLower(strings.ReplaceAll(core[len(opening):], `\`, ""))
	i, _ := slices.BinarySearch(v.sorted, begun)
	return i < len(v.sorted) && strings.HasPrefix(v.sorted[i], begun)
}

func isAlnum(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' || isDigit(c) }
