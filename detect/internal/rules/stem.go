package rules

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A stemSet finds words and phrases of any language, in any letter case. In an entry, a "*" after a word
// allows any ending ("парол*" matches "паролем"), and a "*" before the entry lets it start inside a
// compound ("*passwort" matches "Routerpasswort"). Chinese, Japanese and Korean entries match anywhere.
type stemSet[T any] struct {
	used  hashSet              // the keys in slots, which turn most places away
	slots map[uint32][]stem[T] // by stemKey, longest first
}

type stem[T any] struct {
	pattern string // folded, with one space between words
	inside  bool   // whether it may start inside a word
	value   T

	// head holds the pattern's first letters as leadingLetters packs them, and mask has their bits set.
	head, mask uint64
}

// leadingLetters packs up to four folded letters from the start of text. Comparing those turns most entries away.
func leadingLetters(text string) (head, mask uint64) {
	for shift := 0; shift < 64 && text != ""; shift += 16 {
		r, size := rune(text[0]), 1
		if r >= utf8.RuneSelf {
			r, size = utf8.DecodeRuneInString(text)
		} else if classes[r]&letter == 0 {
			break
		}
		head, mask, text = head|uint64(foldRune(r)&0xFFFF)<<shift, mask|0xFFFF<<shift, text[size:]
		if isUnspaced(r) { // a space may follow in the text and not in the pattern
			break
		}
	}
	return head, mask
}

// add files an entry. A long one is also filed without its accents, which people often leave out.
func (set *stemSet[T]) add(entry string, value T) {
	inside := strings.HasPrefix(entry, "*")
	pattern := strings.Map(foldRune, strings.TrimPrefix(entry, "*"))
	first, _ := utf8.DecodeRuneInString(pattern)
	set.file(stem[T]{pattern: pattern, inside: inside || isUnspaced(first), value: value})
	if bare := withoutAccents(pattern); bare != pattern && len(bare) >= 6 {
		set.file(stem[T]{pattern: bare, inside: inside, value: value})
	}
}

func (set *stemSet[T]) file(st stem[T]) {
	if set.slots == nil {
		set.slots = map[uint32][]stem[T]{}
	}
	st.head, st.mask = leadingLetters(st.pattern)
	// stemKey folds ASCII only, so other scripts are filed under each way to write their first letters.
	_, size := utf8.DecodeRuneInString(st.pattern)
	spellings := []string{st.pattern, strings.ToUpper(st.pattern), strings.ToUpper(st.pattern[:size]) + st.pattern[size:]}
	if classOf(st.pattern[:min(3, len(st.pattern))])&wide == 0 {
		spellings = spellings[:1]
	}
	// The Turkish capital of "i" is "İ".
	spellings = append(spellings, strings.ToUpperSpecial(unicode.TurkishCase, st.pattern), strings.ToUpperSpecial(unicode.TurkishCase, st.pattern[:size])+st.pattern[size:])
	if len(st.pattern) == 2 { // the key's third byte may open a particle, as in "IDは"
		for lead := byte(0xE3); lead <= 0xED; lead++ {
			spellings = append(spellings, st.pattern+string([]byte{lead}))
		}
	}
	var keys []uint32
	for _, spelling := range spellings {
		if key := stemKey(spelling, 0); !slices.Contains(keys, key) {
			keys = append(keys, key)
			set.used.add(key)
			at, _ := slices.BinarySearchFunc(set.slots[key], st, func(a, b stem[T]) int { return len(b.pattern) - len(a.pattern) })
			set.slots[key] = slices.Insert(set.slots[key], at, st)
		}
	}
}

// keyBytes maps a capital to its small letter, and all ASCII but letters to a space.
var keyBytes = func() (table [256]byte) {
	for c := range table {
		if table[c] = lower(byte(c)); classes[c]&(letter|wide) == 0 {
			table[c] = ' '
		}
	}
	return table
}()

// stemKey hashes the three bytes at i.
func stemKey(text string, i int) uint32 {
	if i+2 < len(text) {
		return hash(keyBytes[text[i]], keyBytes[text[i+1]], keyBytes[text[i+2]])
	}
	key := [3]byte{' ', ' ', ' '}
	copy(key[:], text[i:])
	return hash(keyBytes[key[0]], keyBytes[key[1]], keyBytes[key[2]])
}

// candidates returns the entries that may start at text[i].
func (set *stemSet[T]) candidates(text string, i int) []stem[T] {
	if key := stemKey(text, i); set.used.has(key) {
		return set.slots[key]
	}
	return nil
}

// at returns the longest entry that starts at text[i], and its end. The end is 0 if there is none.
func (set *stemSet[T]) at(text string, i int) (value T, end int) {
	candidates := set.candidates(text, i)
	if len(candidates) == 0 {
		return value, 0
	}
	head, _ := leadingLetters(text[i:])
	for k := range candidates {
		if st := &candidates[k]; head&st.mask == st.head && (st.inside || !endsInLetter(text[:i])) {
			if _, end = matchStem(st.pattern, text, i); end > 0 {
				return st.value, end
			}
		}
	}
	return value, 0
}

// end returns the end of the entry that starts at text[i], or 0.
func (set *stemSet[T]) end(text string, i int) int {
	_, end := set.at(text, i)
	return end
}

// within reports whether an entry occurs in text.
func (set *stemSet[T]) within(text string) bool {
	for i := range text {
		if set.end(text, i) > 0 {
			return true
		}
	}
	return false
}

// matchStem returns where the pattern's letters end at text[i:], and where their word does. Both are 0 if it differs.
func matchStem(pattern, text string, i int) (stemEnd, end int) {
	const maxEnding = 36 // bytes
	var last rune
	for _, want := range pattern {
		switch want {
		case '*':
			for limit := i + maxEnding; i < limit; {
				r, size := utf8.DecodeRuneInString(text[i:])
				if !isSpacedLetter(r) {
					break
				}
				i += size
			}
		case ' ':
			from := i
			for i < len(text) && i-from < 3 && among(text[i], " -_.'/") {
				i++
			}
			if i == from && !isUnspaced(last) && startsWithLetter(text[i:]) {
				return 0, 0
			}
		default:
			if isUnspaced(want) && last != 0 && i < len(text) && text[i] == ' ' {
				i++ // Korean is spaced in several ways
			}
			r, size := utf8.DecodeRuneInString(text[i:])
			if r != want && foldRune(r) != want {
				return 0, 0
			}
			i += size
			last, stemEnd = want, i
		}
	}
	if isSpacedLetter(last) && startsWithLetter(text[i:]) {
		return 0, 0
	}
	return stemEnd, i
}

// foldRune returns r in lower case, with the letters that writers use for one another made the same.
func foldRune(r rune) rune {
	switch {
	case r < utf8.RuneSelf:
		return rune(lower(byte(r)))
	case r == 'ı' || r == 'İ':
		return 'i'
	case r == 'ё' || r == 'Ё':
		return 'е'
	case 'а' <= r && r <= 'я', 0x600 <= r && r < 0x1E00 || r >= 0x2000: // small already, or of a script without capitals
		return r
	}
	return unicode.ToLower(r)
}

// withoutAccents spells a Latin pattern in ASCII, and an Arabic one without its hamzas.
func withoutAccents(pattern string) string {
	if classOf(pattern)&wide == 0 {
		return pattern
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r == 'ł':
			return 'l'
		case r == 'đ':
			return 'd'
		case r == 'أ' || r == 'إ' || r == 'آ':
			return 'ا'
		case 0xC0 <= r && r < 0x250 || 0x1E00 <= r && r < 0x1F00:
			r, _ = utf8.DecodeRuneInString(norm.NFD.String(string(r)))
		}
		return r
	}, pattern)
}

// isUnspaced reports whether r is a letter of a script whose words run together or take particles: Thai, Chinese, Japanese, Korean.
func isUnspaced(r rune) bool {
	return 0x3040 <= r && r < 0xD800 && r != '・' || 0xE01 <= r && r < 0xE50
}

// isSpacedLetter reports whether r is a letter or a vowel sign of any other script.
func isSpacedLetter(r rune) bool {
	if r < utf8.RuneSelf {
		return classes[r]&letter != 0
	}
	return 0x400 <= r && r < 0x480 || r >= 0xC0 && r < 0x2000 && !isUnspaced(r) && (unicode.IsLetter(r) || unicode.IsMark(r))
}

func startsWithLetter(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return isSpacedLetter(r)
}

func endsInLetter(text string) bool {
	r, _ := utf8.DecodeLastRuneInString(text)
	return isSpacedLetter(r)
}

// wordEnd returns the end of the letters at text[i], of a script with spaces.
func wordEnd(text string, i int) int {
	_, end := matchStem("*", text, i)
	return max(end, i)
}
