package local

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// What a chat template and an image encoder may add, in tokens.
const (
	promptOverhead  = 512
	messageOverhead = 16
	imageTokens     = 4096
)

// estimate brackets the tokens in a prompt, whatever the tokenizer.
type estimate struct{ least, most, images int }

func estimatePrompt(messages, tools gjson.Result) estimate {
	// Templates may leave out earlier thinking and parts of a tool's schema, so only content is sure to count.
	e := estimate{most: promptOverhead + mostTokens(tools.Raw)}
	for _, m := range messages.Array() {
		content := m.Get("content").Str
		e.least += leastTokens(content)
		e.most += messageOverhead + mostTokens(content) + mostTokens(m.Get("thinking").Str) + mostTokens(m.Get("tool_calls").Raw)
		e.images += int(m.Get("images.#").Int())
	}
	e.most += e.images * imageTokens
	return e
}

// mostTokens counts a token a byte, which no tokenizer exceeds and which digits, base64 and rare scripts come close
// to. Only what looks like a word of lower-case letters counts for less.
func mostTokens(s string) int {
	const whole, cluster, syllable, longestWord = 20, 15, 6, 12
	sum, run := 0, 0
	for i := range len(s) {
		switch c := s[i]; {
		case c == ' ' && i+1 < len(s) && isLower(s[i+1]): // part of the next word's token
			run = 0
		case !isLower(c):
			sum, run = sum+whole, 0
		case run == 0 || run >= longestWord:
			sum, run = sum+whole, run+1
		case isVowel(c) == isVowel(s[i-1]):
			sum, run = sum+cluster, run+1
		default:
			sum, run = sum+syllable, run+1
		}
	}
	return (sum + whole - 1) / whole
}

func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
func isVowel(c byte) bool { return strings.IndexByte("aeiou", c) >= 0 }

// leastTokens counts what the most frugal tokenizer needs: a token for each run of letters or digits, and more for
// runs longer than any word.
func leastTokens(s string) int {
	const whole = 48
	tokens, room := 0, 0 // how much more the last token could hold
	var last int
	for _, r := range s {
		var cost int
		switch {
		case unicode.IsDigit(r), r >= utf8.RuneSelf && unicode.In(r, unicode.Han, unicode.Hangul):
			cost = whole / 3
		case unicode.IsLetter(r), unicode.IsMark(r):
			cost = whole / 12
		default:
			room = 0
			continue
		}
		if room < cost || cost != last {
			tokens, room = tokens+1, whole
		}
		room, last = room-cost, cost
	}
	return tokens
}
