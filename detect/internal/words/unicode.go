package words

import "unicode"

// characterShape returns the shape of a character that is a token by itself, or else End.
func characterShape(r rune) Shape {
	switch {
	case r < '々':
		return End
	case r == '々', r >= 0x3400 && r <= 0x9FFF, r >= 0xF900 && r <= 0xFAFF, r >= 0x20000 && r <= 0x323AF:
		return Han
	case r >= 'ぁ' && r <= 'ゟ':
		return Hiragana
	case r >= 'ァ' && r <= 'ヿ' && r != '・', r >= 'ｦ' && r <= 'ﾟ':
		return Katakana
	case r >= '가' && r <= '힣', r >= 'ㄱ' && r <= 'ㅣ':
		return Hangul
	}
	return End
}

// classify returns the class of a character of a word, or 0 for any other. It also returns the character as the
// lexicon spells it, or 0 if the lexicon leaves it out.
func classify(r rune) (class, rune) {
	switch {
	case r >= 'а' && r <= 'я': // spares Russian a search of Unicode's tables
		return lower, r
	case r == 'ё':
		return lower, 'е'
	case r == 'أ', r == 'إ', r == 'آ': // people often write the bare letter
		return arabic, 'ا'
	case r == 'ـ', r >= 0x064B && r <= 0x0652: // a stretching stroke; short vowels
		return arabic, 0
	case r >= 'ء' && r <= 'ي':
		return arabic, r
	case r == 0x093C: // the dot under a borrowed consonant, which many leave out
		return devanagari, 0
	case r >= 0x0900 && r <= 0x0963:
		return devanagari, r
	case r >= 0x0300 && r <= 0x036F:
		return accent, r
	case characterShape(r) != End, r == 'º', r == 'ª':
		return 0, 0
	case unicode.IsLower(r):
		return lower, r
	case unicode.IsUpper(r):
		return upper, unicode.ToLower(r)
	case unicode.IsDigit(r):
		return digit, r
	case unicode.IsLetter(r), unicode.IsMark(r) && r < 0xFE00: // variation selectors belong to emoji
		return uncased, r
	}
	return 0, 0
}

// fold appends the word's characters as the lexicon spells them.
func fold(letters []rune, word string) []rune {
	for _, r := range word {
		if _, folded := classify(r); folded != 0 {
			letters = append(letters, folded)
		}
	}
	return letters
}

// markOf returns what a character outside ASCII counts as in a gap.
func markOf(r rune) byte {
	switch r {
	case '’', '‘':
		return '\''
	case '“', '”', '„', '«', '»', '「', '」', '『', '』', '《', '》':
		return '"'
	case '【':
		return '['
	case '】':
		return ']'
	case '،':
		return ','
	case '؛':
		return ';'
	case '؟', '¿':
		return '?'
	case '¡':
		return '!'
	case '。', '।', '…':
		return FullStop
	case '、':
		return ListComma
	case '・', '·', '•', '‧':
		return MiddleDot
	case '‐', '‑', '−':
		return '-'
	case '–', '—':
		return Dash
	case '№', 'º', 'ª', '°', '〒':
		return '#'
	}
	switch {
	case r >= '！' && r <= '～': // full-width forms of ASCII
		return byte(r - '！' + '!')
	case unicode.IsSpace(r):
		return ' '
	case unicode.Is(unicode.Sc, r):
		return '$'
	}
	return Symbol
}
