package standin

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// fold gives all spellings of a name one key: José, JOSÉ and the jose of an email address.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if isAccent(r) {
			return -1
		}
		return foldRune(r)
	}, text)
}

// isAccent reports whether r is an accent that is written as a character of its own, or an Arabic vowel sign.
func isAccent(r rune) bool { return r >= 0x300 && (r < 0x370 || 0x64B <= r && r <= 0x652) }

func isVowel(r rune) bool { return strings.ContainsRune("aeiouy", foldRune(r)) }

func foldRune(r rune) rune {
	if r < utf8.RuneSelf {
		if 'A' <= r && r <= 'Z' {
			r += 'a' - 'A'
		}
		return r
	}
	switch r = unicode.ToLower(r); r {
	case 'ı':
		return 'i'
	case 'ł':
		return 'l'
	case 'ø':
		return 'o'
	case 'đ':
		return 'd'
	case 'ё':
		return 'е'
	case 'أ', 'إ', 'آ':
		return 'ا'
	case '’':
		return '\''
	}
	// In other scripts a mark makes another letter.
	if unicode.Is(unicode.Latin, r) {
		if parts := norm.NFD.PropertiesString(string(r)).Decomposition(); parts != nil {
			r, _ = utf8.DecodeRune(parts)
		}
	}
	return r
}

// A letterCase is how a word is capitalised. A word of a script without capitals counts as mixed.
type letterCase int

const (
	mixed letterCase = iota
	upper
	lower
	letterCases
)

func hasCase(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return unicode.IsUpper(r) || unicode.IsLower(r) })
}

func caseOf(text string) letterCase {
	capitals, small := 0, 0
	for _, r := range text {
		if unicode.IsUpper(r) {
			capitals++
		} else if unicode.IsLower(r) {
			small++
		}
	}
	switch {
	case capitals == 0 && small > 0:
		return lower
	case capitals > 1 && small == 0 && !strings.HasSuffix(text, "."): // initials have capitals in any name
		return upper
	}
	return mixed
}

// apply writes a word in the letter case. For mixed it gives the word a capital, and leaves the rest.
func (c letterCase) apply(text string) string {
	switch c {
	case upper:
		return strings.ToUpper(text)
	case lower:
		return strings.ToLower(text)
	}
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}

func isLetter(r rune) bool {
	if r < utf8.RuneSelf {
		return 'a' <= r|0x20 && r|0x20 <= 'z'
	}
	return unicode.IsLetter(r) || unicode.IsMark(r)
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isLetterOrDigit(r rune) bool { return isLetter(r) || unicode.IsDigit(r) }

// A script is one that stand-ins are made in. Its value is its name in pools.txt.
type script string

const (
	latin      script = "latin"
	cyrillic   script = "cyrillic"
	arabic     script = "arabic"
	devanagari script = "devanagari"
	katakana   script = "katakana"
	han        script = "han"
	hangul     script = "hangul"
)

func scriptOf(r rune) script {
	switch {
	case r < utf8.RuneSelf && isLetter(r), unicode.Is(unicode.Latin, r):
		return latin
	case r < utf8.RuneSelf:
		return ""
	case unicode.Is(unicode.Cyrillic, r):
		return cyrillic
	case unicode.Is(unicode.Han, r):
		return han
	case unicode.Is(unicode.Hangul, r):
		return hangul
	case unicode.Is(unicode.Katakana, r), r == 'ー':
		return katakana
	case unicode.Is(unicode.Arabic, r):
		return arabic
	case unicode.Is(unicode.Devanagari, r):
		return devanagari
	}
	return ""
}

// scriptOfWord returns the script of all of a word's letters, or "".
func scriptOfWord(text string) script {
	first := scriptOf(firstRune(text))
	if strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) && scriptOf(r) != first }) {
		return ""
	}
	return first
}

// isUnspaced reports whether r is of a script in which nothing shows where a word ends.
func isUnspaced(r rune) bool {
	return r >= 0xE00 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai))
}

// joined reports whether the characters a and b, side by side, belong to one word. Those of userName do not.
func joined(a, b rune) bool {
	switch {
	case !isLetter(a) || !isLetter(b):
		return isDigit(a) && isDigit(b)
	case isUnspaced(a) || isUnspaced(b), !isAccent(a) && !isAccent(b) && isLatin(a) != isLatin(b): // وOkafor
		return false
	}
	return !unicode.IsLower(a) || !unicode.IsUpper(b)
}

func isLatin(letter rune) bool { return letter < 0x370 || unicode.Is(unicode.Latin, letter) }

func firstRune(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

func lastRune(text string) rune {
	r, _ := utf8.DecodeLastRuneInString(text)
	return r
}

// eachRun returns text with every run of the characters that belong replaced. It fails if replace does.
func eachRun(text string, belongs func(rune) bool, replace func(run string) (string, bool)) (string, bool) {
	var out strings.Builder
	for {
		start := strings.IndexFunc(text, belongs)
		if start < 0 {
			return out.String() + text, true
		}
		size := strings.IndexFunc(text[start:], func(r rune) bool { return !belongs(r) })
		if size < 0 {
			size = len(text) - start
		}
		run, ok := replace(text[start : start+size])
		if !ok {
			return "", false
		}
		out.WriteString(text[:start])
		out.WriteString(run)
		text = text[start+size:]
	}
}

// setOf returns a list's words, folded.
func setOf(list string) map[string]bool { return wordSet(fold(list)) }

func wordSet(list string) map[string]bool {
	set := map[string]bool{}
	for item := range strings.FieldsSeq(list) {
		set[item] = true
	}
	return set
}
