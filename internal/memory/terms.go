package memory

import (
	"cmp"
	_ "embed"
	"iter"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/arabic"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/russian"
	"golang.org/x/text/unicode/norm"
)

// This file turns text into the terms that are indexed and searched for. A record's language is never guessed. Each word
// is indexed by its stem and by its first letters, which stand in for a stemmer in the languages that have none here.

//go:embed stopwords.txt
var stopWordLines string

type language struct {
	name  string
	stops map[string]bool
}

// languages has English first.
var languages = sync.OnceValue(func() (all []language) {
	for line := range strings.Lines(stopWordLines) {
		if name, list, _ := strings.Cut(line, " "); name != "#" {
			l := language{name, map[string]bool{}}
			for _, word := range strings.Fields(fold(list)) {
				l.stops[word] = true
			}
			all = append(all, l)
		}
	}
	return all
})

var stopCharacters = sync.OnceValue(func() map[string]bool {
	return languages()[slices.IndexFunc(languages(), func(l language) bool { return l.name == "zh" })].stops
})

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

// fold removes what people type in more than one way: letter case, accents, Arabic vowel marks and full-width forms.
func fold(text string) string {
	if isASCII(text) {
		return strings.ToLower(text)
	}
	return norm.NFC.String(strings.Map(func(r rune) rune {
		switch r = unicode.ToLower(r); {
		case r >= 0x300 && r <= 0x36f, r >= 0x64b && r <= 0x655, r == 'ـ', unicode.Is(unicode.Cf, r):
			return -1
		case r == 'ı':
			return 'i'
		case r == 'ł':
			return 'l'
		case r == 'đ':
			return 'd'
		}
		return r
	}, strings.ReplaceAll(norm.NFKD.String(text), "ß", "ss")))
}

type script int

const (
	separator script = iota
	spaced
	han
	hangul
	syllabic // katakana and Thai, which have no spaces either
	hiragana
)

func scriptOf(r rune) script {
	switch {
	case !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r):
		return separator
	case r < 0xe00:
		return spaced
	case unicode.Is(unicode.Han, r):
		return han
	case unicode.Is(unicode.Hangul, r):
		return hangul
	case unicode.Is(unicode.Hiragana, r):
		return hiragana
	case r == 'ー' || unicode.In(r, unicode.Katakana, unicode.Thai):
		return syllabic
	}
	return spaced
}

// runs yields the words of a folded text or, where a script has no spaces, its stretches in one script.
func runs(text string) iter.Seq2[string, script] {
	return func(yield func(string, script) bool) {
		start, current := 0, separator
		for at, r := range text + " " {
			if next := scriptOf(r); next != current {
				if current != separator && !yield(text[start:at], current) {
					return
				}
				start, current = at, next
			}
		}
	}
}

// A term is one thing to look for. Its weight is the share of a word that it stands for.
type term struct {
	text   string
	weight float64
}

// prefixMark sets a word's first letters apart from a stem that is spelled the same.
const prefixMark = "*"

// termsOf returns the terms of one run. A word has its stem first.
func termsOf(run string, in script) []term {
	const longestWord, prefixLetters = 64, 4
	letters := []rune(run)
	switch in {
	case spaced:
		if len(letters) > longestWord {
			return nil
		}
		stem := stemOf(run, letters[0])
		if letters = []rune(stem); len(letters) < prefixLetters-1 || unicode.IsDigit(letters[0]) {
			return []term{{stem, 1}}
		}
		return []term{{stem, 0.4}, {string(letters[:min(prefixLetters, len(letters))]) + prefixMark, 0.6}}
	case hangul: // a word's particles and endings follow it
		terms := []term{{string(letters[:1]), 0.5}}
		for i := 1; i < len(letters); i++ {
			terms = append(terms, term{string(letters[i-1 : i+1]), 0.5 / float64(i*i)})
		}
		return terms
	}
	var terms []term
	weight := map[script]float64{han: 0.4, syllabic: 1 / float64(min(max(len(letters)-1, 1), 4)), hiragana: 0.05}[in]
	counts := func(r rune) bool { return in != han || !stopCharacters()[string(r)] }
	for i, r := range letters {
		if in == han && counts(r) {
			terms = append(terms, term{string(r), weight})
		}
		if i > 0 && counts(r) && counts(letters[i-1]) {
			terms = append(terms, term{string(letters[i-1 : i+1]), weight})
		}
	}
	return terms
}

//go:embed irregular.txt
var irregularLines string

var baseForms = sync.OnceValue(func() map[string]string {
	bases := map[string]string{}
	for line := range strings.Lines(irregularLines) {
		if forms := strings.Fields(line); forms[0] != "#" {
			for _, form := range forms[1:] {
				bases[form] = forms[0]
			}
		}
	}
	return bases
})

func stemOf(word string, first rune) string {
	env := snowballstem.NewEnv(cmp.Or(baseForms()[word], word))
	switch {
	case unicode.Is(unicode.Cyrillic, first):
		russian.Stem(env)
	case unicode.Is(unicode.Arabic, first):
		arabic.Stem(env)
	case unicode.Is(unicode.Devanagari, first): // its endings are mostly vowel signs
		return strings.TrimRightFunc(word, unicode.IsMark)
	default:
		english.Stem(env)
	}
	return env.Current()
}

// longestQuestion is how many terms of a question count. Those at its two ends do, since pasted material stands between them.
const longestQuestion = 64

// A question is what a search looks for.
type question struct {
	terms []term
	// words holds, for each term, the run that it came from.
	words  []string
	period period
}

func parseQuestion(text string) (q question) {
	text = fold(ends(text, 2000))
	l := languageOf(text)
	isEnglish, seen := l.name == "en", map[string]bool{}
	for run, in := range runs(text) {
		if l.stops[run] || languages()[0].stops[run] {
			continue
		}
		terms := termsOf(run, in)
		if isEnglish && len(terms) == 2 && isASCII(run) { // its stemmer is better than a prefix
			terms = []term{{terms[0].text, 1}}
		}
		for _, t := range terms {
			if !seen[t.text] {
				seen[t.text], q.terms, q.words = true, append(q.terms, t), append(q.words, run)
			}
		}
	}
	if n, half := len(q.terms), longestQuestion/2; n > longestQuestion {
		q.terms, q.words = slices.Delete(q.terms, half, n-half), slices.Delete(q.words, half, n-half)
	}
	q.period = periodIn(text)
	return q
}

// languageOf returns the language whose stop words a folded text has most of. For none, it has no name.
func languageOf(text string) (best language) {
	most := 0
	for _, l := range languages() {
		count := 0
		for run := range runs(text) {
			if l.stops[run] {
				count++
			}
		}
		if count > most {
			best, most = l, count
		}
	}
	return best
}

// ends returns a text's first and last n bytes, or all of it if it is no longer than both.
func ends(text string, n int) string {
	if len(text) <= 2*n {
		return text
	}
	return strings.ToValidUTF8(text[:n]+"\n"+text[len(text)-n:], "")
}

// SharedWords returns the words of a question that a text has too, in any form.
func SharedWords(asked, text string) []string { return parseQuestion(asked).sharedWith(text) }

func (q question) sharedWith(text string) (shared []string) {
	has := map[string]bool{}
	for run, in := range runs(fold(text)) {
		for _, t := range termsOf(run, in) {
			has[t.text] = true
		}
	}
	for i, t := range q.terms {
		if has[t.text] && !slices.Contains(shared, q.words[i]) {
			shared = append(shared, q.words[i])
		}
	}
	return shared
}
