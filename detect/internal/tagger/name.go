package tagger

import (
	"regexp"
	"strings"

	"github.com/sluice-proxy/sluice/detect/internal/words"
)

// wholeName adds the given or family name that the network left beside a lone one, as half a name is a leak.
// It takes no token before floor.
func wholeName(w *words.Window, first, last, floor int) (int, int) {
	t, before, after := &w.Tokens[first], &w.Tokens[first-1], &w.Tokens[first+1]
	if first != last || t.Shape != words.Capital {
		return first, last
	}
	if first > floor && t.Gap == words.Space && isNamePart(before) && before.Is(words.Given) && !inCode(w, first-1) {
		first--
	}
	unknown := after.Flags&^words.Listed == 0
	if t.Is(words.Given) && after.Gap == words.Space && isNamePart(after) && (unknown || after.Is(words.Surname)) && !inCode(w, last+1) {
		last++
	}
	return first, last
}

func isNamePart(t *words.Token) bool {
	return t.Shape == words.Capital && t.Role == 0 && !t.Is(words.Frequent|words.Code)
}

// authorEnd returns the last token of the name that starts with the given name i and stands where git and mail
// put a person: "Ann Lee <ann@host>", or "(Ann Lee 2024-01-02" in a blame. Otherwise it returns i.
func authorEnd(w *words.Window, i int) int {
	t := &w.Tokens[i]
	if t.Shape != words.Capital || !t.Is(words.Given) || t.Gap == words.Space && w.Tokens[i-1].Shape == words.Capital && w.Tokens[i-1].Role == 0 {
		return i
	}
	last := i
	for last < i+4 && joinsName(w.Tokens[last+1].Gap, &w.Tokens[last]) && mayBeInName(&w.Tokens[last+1]) {
		last++
	}
	if end := &w.Tokens[last]; last == i || end.Shape == words.Lower || end.Is(words.Frequent|words.Code) && !end.Is(words.Surname) {
		return i // a team or a list
	}
	rest := w.Text[w.Tokens[last].End:]
	rest = strings.TrimLeft(rest[:min(len(rest), 80)], " ")
	mailbox, _, _ := strings.Cut(rest, ">")
	if strings.HasPrefix(mailbox, "<") && strings.Contains(mailbox, "@") || strings.HasSuffix(w.Text[:t.Start], " (") && blameTime.MatchString(rest) {
		return last
	}
	return i
}

func mayBeInName(t *words.Token) bool {
	return t.Shape >= words.Capital && t.Shape <= words.Camel || t.Role == words.Particle
}

var blameTime = regexp.MustCompile(`^\d{4}-\d\d-\d\d \d\d:`)

// namesCode reports whether the lone word at i names something in a program, and no person.
func namesCode(w *words.Window, i int) bool {
	t, before := &w.Tokens[i], &w.Tokens[i-1]
	switch {
	case t.Shape >= words.Uncased:
		return false
	case t.Shape == words.Lower && !t.Is(anyName) && namesPackage(w, i):
		return true
	case t.Shape == words.Camel && !t.Is(anyName) && !announced(w, i), declares(w, before):
		return true
	case t.Gap&words.Currency != 0 && w.Text[t.Start-1] == '$':
		return true
	}
	return t.Is(words.Code) && !t.Is(words.TopGiven) && opensComment(w, i) || isDeclaredSoon(w, i)
}

// namesPackage reports whether "version" is the next key after token i, as it is after the name in a manifest.
func namesPackage(w *words.Window, i int) bool {
	for j := i + 1; j < i+words.Reach; j++ {
		if t := &w.Tokens[j]; t.Gap != words.Hyphen && t.Gap != words.Slash {
			return w.Text[t.Start:t.End] == "version"
		}
	}
	return false
}

// opensComment reports whether token i is the subject of a doc comment: "// Lock locks", "// A Conn is".
func opensComment(w *words.Window, i int) bool {
	lead := w.Text[:w.Tokens[i].Start]
	for _, opening := range [...]string{"// ", "// A ", "// An ", "// The "} {
		if strings.HasSuffix(lead, opening) {
			return true
		}
	}
	return false
}

// isDeclaredSoon reports whether a function or a type soon after token i has its spelling.
func isDeclaredSoon(w *words.Window, i int) bool {
	const reach = 96 // tokens
	t := &w.Tokens[i]
	for j := i + 1; j < min(i+reach, len(w.Tokens)); j++ {
		if u := &w.Tokens[j]; u.Key == t.Key && u.Shape == t.Shape && (declares(w, &w.Tokens[j-1]) || isMethod(w, u)) {
			return true
		}
	}
	return false
}

// declares reports whether t is a keyword that declares the word after it.
func declares(w *words.Window, t *words.Token) bool {
	word := w.Text[t.Start:t.End]
	return (word == "func" || word == "def") && strings.HasPrefix(w.Text[t.End:], " ")
}

func isMethod(w *words.Window, t *words.Token) bool {
	return strings.HasSuffix(w.Text[:t.Start], ") ") && strings.HasPrefix(w.Text[t.End:], "(")
}
