package standin

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sluice-proxy/sluice/detect"
)

// In some scripts no space shows where a name begins or ends. The words that may be joined to it do.

var (
	// arabicPrefixes are "and", "so", "with", "to" and "like", and the article.
	arabicPrefixes = list("- و ف ب ل ك وب ول فب فل ال وال فال بال كال لل ولل وبال")
	// koreanParticles are short enough to start other words too, so only further suffixes may follow them.
	koreanParticles = list("이 가 은 는 을 를 의 에 와 과 도 만 로 으로 랑 야 아 여 요 네 나 든 라 란 다 고 며 면 죠 일 임 측 쪽 건 분 들 쌤 군 양 형 뿐 하고 보다 마저 조차 밖에 같이 에서")
	// koreanSuffixes show that a name is over, whatever follows them.
	koreanSuffixes = slices.Concat(addressForms, list("께 한테 에게 부터 까지 처럼 만큼 더러 입니 이에 예요 에요 이었 였 이라 라고 라는 라면 인데 인가 인지 이신 이시 이세 이십 이잖 잖 거든 니까 지만 언니 오빠 누나 선배 후배 엄마 아빠"))
)

// InsideWord reports whether a name at text[start:end] is only some letters of a longer word, as ジョン (John) is of
// バージョン (version), and 지원 (Jiwon) of 지원금 (a grant). It is false in the scripts that have spaces around every word.
func InsideWord(text string, start, end int) bool {
	name, before, after := text[start:end], lastRune(text[:start]), firstRune(text[end:])
	switch letters := utf8.RuneCountInString(name); scriptOf(firstRune(name)) {
	case katakana:
		return scriptOf(before) == katakana || scriptOf(after) == katakana
	case arabic:
		return !slices.Contains(arabicPrefixes, arabicPrefix(text, start))
	case han:
		return letters == 1 && (runsOn(text, end) || unicode.IsLetter(before) && detect.Ordinary(string(before)+name))
	case hangul:
		if letters > 2 { // a full name is seldom there by chance
			return !endsKoreanName(&cursor{text: text, at: end}) && runsOn(text, end)
		}
		return scriptOf(before) == hangul || !endsKoreanName(&cursor{text: text, at: end})
	}
	return false
}

// runsOn reports whether the characters on either side of text[at] are a word.
func runsOn(text string, at int) bool {
	after := firstRune(text[at:])
	return unicode.IsLetter(after) && detect.Ordinary(string([]rune{lastRune(text[:at]), after}))
}

// isLoneSurname reports whether a family name of one character, between these two, is one without a form of address:
// as the value of a field, or in 小王 and 老王.
func isLoneSurname(before, name, after rune) bool {
	if scriptOf(name) == han {
		return strings.ContainsRune("小老姓", before) || !isLetterOrDigit(before) && !isLetterOrDigit(after)
	}
	// In a Korean sentence, any syllable may be a word.
	return !isLetterOrDigit(before) && (after == endOfText || strings.ContainsRune("\"'*|\n", after))
}

// arabicPrefix returns the letters right before text[start].
func arabicPrefix(text string, start int) string {
	const longest = 10 // bytes
	before := text[max(0, start-longest):start]
	return before[len(strings.TrimRightFunc(before, unicode.IsLetter)):]
}

// endsKoreanName reports whether what is left of the word at the cursor may follow a name. It leaves the cursor anywhere.
func endsKoreanName(c *cursor) bool {
	const mostParticles = 3
	for n := 0; scriptOf(c.peek()) == hangul; n++ {
		if c.skipAny(koreanSuffixes...) {
			break
		}
		if n == mostParticles || !c.skipAny(koreanParticles...) {
			return false
		}
	}
	return true
}
