package redact

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/redact/internal/standin"
)

// A placeRule decides, from the text around an occurrence of a known value, whether it counts.
type placeRule func(text string, f detect.Finding) bool

// From this size on, a value is seldom part of another word by chance.
const distinctive = 8

// standsApart also accepts a secret that is glued to a flag, as in "mysql -pSECRET".
func standsApart(text string, f detect.Finding) bool {
	if isInsideWord(text, f) {
		return false
	}
	return isBorder(text, f.Start) && isBorder(text, f.End) || f.End-f.Start >= distinctive && Entry{Kind: f.Kind}.Secret()
}

// mayBeRestored accepts a value followed by a number or a possessive s, but not the Tim in "Time" or "startTimer".
func mayBeRestored(text string, f detect.Finding) bool {
	value := text[f.Start:f.End]
	if len(value) >= distinctive && strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) }) {
		return true
	}
	parts := func(i int) bool { return isBorder(text, i) || isDigit(text[i-1]) != isDigit(text[i]) }
	possessive := f.Kind == detect.Person && strings.HasPrefix(text[f.End:], "s") && parts(f.End+1)
	return parts(f.Start) && (parts(f.End) || possessive) && !isInsideWord(text, f) || standsApart(text, f)
}

// isInsideWord is for names in the scripts where isBorder sees a border everywhere.
func isInsideWord(text string, f detect.Finding) bool {
	return f.Kind == detect.Person && standin.InsideWord(text, f.Start, f.End)
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// isBorder reports whether a token can start or end at i.
func isBorder(text string, i int) bool {
	if i == 0 || i == len(text) {
		return true
	}
	before, _ := utf8.DecodeLastRuneInString(text[:i])
	after, _ := utf8.DecodeRuneInString(text[i:])
	if !joins(before) || !joins(after) {
		return true
	}
	// A terminal's colour code ends in a letter.
	if before == 'm' && strings.HasSuffix(strings.TrimRight(text[max(0, i-24):i-1], "0123456789;"), "[") {
		return true
	}
	// In \nAnna, %20Anna and \u53ebAnna the letter or digit before belongs to an escape.
	return i >= 2 && text[i-2] == '\\' && strings.ContainsRune("nrt", before) || i >= 3 && text[i-3] == '%' || i >= 6 && text[i-6:i-4] == `\u`
}

// joins reports whether r runs into its neighbours to form a word. In scripts
// without spaces, and before Korean particles, a value can end anywhere.
func joins(r rune) bool {
	if r < utf8.RuneSelf {
		return isAlnum(byte(r))
	}
	return (unicode.IsLetter(r) || unicode.IsDigit(r)) &&
		!unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}
