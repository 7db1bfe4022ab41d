package tagger

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sluice-proxy/sluice/detect/internal/words"
)

const (
	maxUncasedName = 3 // words
	counters       = "这哪一两几每写"
)

// Kana that follow a name, as a title or to end an introduction.
var afterJapaneseName = []string{"さん", "さま", "くん", "ちゃん", "です", "と申", "といい"}

// nameEnd returns the last token of the name in Tokens[first:last+1], or false if
// it is running text. Without capitals to go by, the network takes any words that
// it does not know for a name, and would hide whole sentences.
func nameEnd(w *words.Window, first, last int) (int, bool) {
	tokens, told := w.Tokens[first:last+1], announced(w, first)
	for i, t := range tokens {
		rest := w.Text[t.Start:]
		if r, _ := utf8.DecodeRuneInString(rest); unicode.Is(unicode.Hiragana, r) && (i > 0 || !told) {
			titled := slices.ContainsFunc(afterJapaneseName, func(kana string) bool { return strings.HasPrefix(rest, kana) })
			return first + i - 1, i > 0 && (told || titled)
		}
	}
	switch head := tokens[0]; {
	case told:
	case head.Shape == words.Uncased:
		return last, len(tokens) <= maxUncasedName
	case head.Shape == words.Han:
		// After "this" or "one", a character such as 张 counts things and is no surname.
		before, _ := utf8.DecodeLastRuneInString(w.Text[:head.Start])
		opening, _ := utf8.DecodeRuneInString(w.Text[head.Start:])
		inDictionary := !slices.ContainsFunc(tokens, func(t words.Token) bool { return t.Phrase == 0 || !t.Is(words.Common) })
		return last, !inDictionary && !strings.ContainsRune(counters, before) && !strings.ContainsRune(counters, opening)
	}
	return last, true
}
