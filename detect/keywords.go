package detect

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sluice-proxy/sluice/detect/internal/plain"
)

// Keywords returns a detector for the given words and phrases. They match as whole words
// in any letter case, and as substrings in scripts that are written without spaces. A
// space in a phrase matches any run of white space. Blank entries are ignored.
func Keywords(kind Kind, rule string, words []string) Detector {
	t := &trie{next: map[edge]int32{}, final: []bool{false}}
	for _, word := range words {
		t.add(word)
		if decoded, err := plain.Decode(word); err == nil {
			t.add(decoded.Text)
		}
	}
	return matcher{kind, rule, t.search}
}

// A trie holds case-folded keywords. It is walked from each word's start, so the time
// depends on the text and on the longest keyword, not on how many there are.
type trie struct {
	next  map[edge]int32
	final []bool
	first [256]bool // by the low byte of a keyword's first rune; spares most map look-ups
}

type edge struct {
	from int32
	r    rune
}

func (t *trie) add(word string) {
	var node int32
	for i, r := range strings.Join(strings.Fields(word), " ") {
		e := edge{node, foldCase(r)}
		if i == 0 {
			t.first[byte(e.r)] = true
		}
		if t.next[e] == 0 {
			t.next[e] = int32(len(t.final))
			t.final = append(t.final, false)
		}
		node = t.next[e]
	}
	t.final[node] = node != 0
}

func (t *trie) search(text string, found func(start, end int)) {
	inWord := false
	for i, r := range text {
		joins := joinsWord(r)
		if (!inWord || !joins) && t.first[byte(foldCase(r))] {
			if n := t.longest(text[i:]); n > 0 {
				found(i, i+n)
			}
		}
		inWord = joins
	}
}

// longest returns the length of the longest keyword that opens text and ends at a word's end.
func (t *trie) longest(text string) (length int) {
	var node int32
	for rest := text; rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		rest = rest[size:]
		if unicode.IsSpace(r) {
			r, rest = ' ', strings.TrimLeftFunc(rest, unicode.IsSpace)
		}
		if node = t.next[edge{node, foldCase(r)}]; node == 0 {
			break
		}
		if t.final[node] {
			if after, _ := utf8.DecodeRuneInString(rest); !joinsWord(r) || !joinsWord(after) {
				length = len(text) - len(rest)
			}
		}
	}
	return length
}

// foldCase goes through upper case so that both Greek sigmas and both Turkish i's meet.
func foldCase(r rune) rune {
	return unicode.ToLower(unicode.ToUpper(r))
}

// Korean has spaces, but attaches its particles to the word.
var unspaced = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai,
	unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan,
}

// joinsWord reports whether r makes one word with a neighbour that does so too.
func joinsWord(r rune) bool {
	if r < 0xE00 { // below Thai, the first unspaced script
		return unicode.IsLetter(r) || unicode.IsDigit(r) || r >= 0x300 && unicode.IsMark(r)
	}
	return !unicode.In(r, unspaced...) && r != 'ー' && unicode.In(r, unicode.L, unicode.Nd, unicode.M)
}
