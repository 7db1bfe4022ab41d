package standin

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// One name is written in many ways: Müller, MUELLER, muller. All have one stand-in, and each is restored as it was.

// spelledUmlaut matches the ue of Mueller, but not that of Samuel or Sue.
var spelledUmlaut = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([aou])e([^aeiouy].)`) })

var (
	withoutUmlauts = strings.NewReplacer("ä", "ae", "ö", "oe", "ü", "ue", "ø", "oe", "æ", "ae", "œ", "oe", "ß", "ss")
	plainLetters   = strings.NewReplacer("æ", "ae", "œ", "oe", "ß", "ss", "'", "")
)

// keyOf is the same for all spellings of a piece: O'Brien and the obrien of an email address, Größl and GROESSL.
func keyOf(piece string) string {
	key := plainLetters.Replace(fold(norm.NFC.String(piece)))
	if strings.Contains(key, "ae") || strings.Contains(key, "oe") || strings.Contains(key, "ue") {
		return spelledUmlaut().ReplaceAllString(key, "$1$2")
	}
	return key
}

// A spelling is how a real word was written, and how its stand-in then was.
type spelling struct{ actual, standIn string }

// spell returns the stand-in in the letter case of actual. It fails if that case stands for another spelling already,
// as Mcdonald would after McDonald.
func (s *swap) spell(actual string) (string, bool) {
	if s == nil {
		return "", false
	}
	standIn := s.standIn
	if hasCase(actual) {
		standIn = caseOf(actual).apply(standIn)
	}
	spelled := &s.spelled[caseOf(standIn)]
	if *spelled == "" {
		*spelled = actual
	}
	return standIn, *spelled == actual
}

// respell gives a further spelling of a name its stand-in with an accent, as dice picks it. The model can then
// still see one person in Núñez and Nuñez.
func (s *swap) respell(actual, standIn string, pick func(n int) int) (string, bool) {
	accent, letters := "\u0301", "aeiouаеиоуыя"
	if scriptOf(firstRune(standIn)) == arabic {
		accent, letters = "\u064e", standIn
	}
	var places []int
	for i, r := range standIn {
		if strings.ContainsRune(letters, unicode.ToLower(r)) {
			places = append(places, i+utf8.RuneLen(r))
		}
	}
	if len(places) == 0 {
		return "", false
	}
	at := places[pick(len(places))]
	standIn = norm.NFC.String(standIn[:at] + accent + standIn[at:])
	for _, known := range s.respelled {
		if known.standIn == standIn {
			return standIn, known.actual == actual
		}
	}
	s.respelled = append(s.respelled, spelling{actual, standIn})
	return standIn, true
}

// realFor returns the real word for a stand-in as it was written.
func (s *swap) realFor(written string) string {
	for _, known := range s.respelled {
		if known.standIn == written {
			return known.actual
		}
	}
	c := caseOf(written)
	for _, known := range s.respelled {
		if strings.EqualFold(known.standIn, written) {
			return c.apply(strings.ToLower(known.actual))
		}
	}
	switch {
	case s.spelled[c] != "":
		return s.spelled[c]
	case s.spelled[mixed] != "" && c != mixed:
		return c.apply(s.spelled[mixed])
	case c == mixed:
		return c.apply(strings.ToLower(s.actual))
	}
	return c.apply(s.actual)
}
