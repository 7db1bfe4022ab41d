package standin

import (
	"slices"
	"unicode/utf8"
)

// Chinese, Japanese and Korean write a family name and a given name as one word, in that order.

// addressForms follow a family name of one character. Without one, that character may be part of any word.
var addressForms = list(`先生 女士 小姐 太太 阿姨 老师 老師 医生 醫生 律师 律師 博士 经理 經理 老板 教授 同学 同志 主任 总 總 某
	さん さま ちゃん くん 様 氏 君 部長 課長 社長 씨 님 선생 박사 변호사 원장 과장 차장 부장 대리 팀장 사장 대표 교수 고객`)

func (t *Table) unspacedName(name string, script script) (string, bool) {
	for _, title := range addressForms {
		if size := len(name) - len(title); size > 0 && name[size:] == title {
			standIn, ok := t.unspacedName(name[:size], script)
			return standIn + title, ok
		}
	}
	letters := []rune(name)
	if len(letters) > 6 {
		return "", false
	}
	if size := japaneseFamilyName(letters); script == han && size > 0 {
		surname := string(letters[:size])
		standIn, ok := t.swapFor(surname, func() swap {
			return swap{standIn: invent(t.dice("name", surname), "japanese.family")}
		}).spell(surname)
		if size == len(letters) {
			return standIn, ok
		}
		given, known := t.givenName(string(letters[size:]), script)
		return standIn + given, ok && known
	}
	// Two Korean syllables are far more often a given name than a whole one.
	rank := slices.Index(pools()[string(script)+".surnames"][0], string(letters[0]))
	if rank < 0 || len(letters) == 2 && (script == hangul || t.isPiece(name)) {
		return t.givenName(name, script)
	}
	standIn, ok := t.shortSurname(string(letters[0]), rank, script)
	if len(letters) == 1 || !ok {
		return standIn, ok
	}
	given, ok := t.givenName(string(letters[1:]), script)
	if !ok {
		return "", false
	}
	// Before a given name, the family name needs no form of address.
	spaced := string(letters[0]) + " " + string(letters[1:])
	t.swapFor(spaced, func() swap { return swap{standIn: standIn + " " + given, whole: true} })
	return t.swapFor(name, func() swap { return swap{standIn: standIn + given, whole: true} }).spell(name)
}

// isPiece reports whether name is the given name of somebody in the conversation.
func (t *Table) isPiece(name string) bool { return t.byKey[name] != nil && !t.byKey[name].whole }

// japaneseFamilyName returns how many characters at the start of a name are a Japanese family name.
func japaneseFamilyName(letters []rune) int {
	for size := min(3, len(letters)); size >= 2; size-- {
		if roles()[string(letters[:size])] == family {
			return size
		}
	}
	if len(letters) >= 4 {
		return 2
	}
	return 0
}

// shortSurname swaps a common family name for a rare one. There are too few of those to pick at random without collisions.
func (t *Table) shortSurname(surname string, rank int, script script) (string, bool) {
	s := t.swapFor(surname, func() swap {
		rare := slices.Clone(pools()[string(script)+".rare"][0])
		dice := t.dice("surnames", string(script))
		for i := range rank + 1 {
			other := i + roll(dice, len(rare)-i)
			rare[i], rare[other] = rare[other], rare[i]
		}
		return swap{standIn: rare[rank], endings: addressForms, needsEnding: true, vague: true}
	})
	if s == nil || !s.needsEnding { // the character is somebody's given name
		return "", false
	}
	return s.spell(surname)
}

func (t *Table) givenName(name string, script script) (string, bool) {
	s := t.swapFor(name, func() swap {
		role := roles()[name]
		if !role.isGiven() {
			role = roles()[string(lastRune(name))]
		}
		if !role.isGiven() {
			role = "neutral"
		}
		// The particle after a Korean name depends on whether it ends in a consonant.
		for dice := t.dice("name", name); ; {
			if made := invent(dice, string(script)+"."+string(role)); script != hangul || endsInConsonant(made) == endsInConsonant(name) {
				return swap{standIn: made, vague: utf8.RuneCountInString(name) < 2}
			}
		}
	})
	if s == nil || s.needsEnding {
		return "", false
	}
	return s.spell(name)
}

func endsInConsonant(korean string) bool {
	const firstSyllable, finals = '가', 28
	return (lastRune(korean)-firstSyllable)%finals != 0
}
