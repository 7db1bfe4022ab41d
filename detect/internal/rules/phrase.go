package rules

import (
	"strings"
	"unicode/utf8"
)

// appendWords appends the words of text in lower case, each after a space. Identifiers are
// split at their humps, a character of a script without spaces is a word, and so is a line break.
// The letters in a hash or a random id spell nothing, so each of its parts is the word "#". So are those of
// a source file's name.
func (t *tables) appendWords(out []byte, text string) []byte {
	var last class
	runEnd, generated := 0, false
	for i := 0; i < len(text); i++ {
		c := text[i]
		if i >= runEnd && classes[c]&alnum != 0 {
			runEnd, generated = t.generatedRun(text, i)
			generated = generated || t.isSourceEnding(text[runEnd:])
		}
		this := classes[c] & letter
		switch opens := last == 0 || this == upper && (last == small || followsAcronym(text, i)); {
		case this != 0 && generated:
			if opens {
				out = append(out, " #"...)
			}
		case this != 0:
			if opens {
				out = append(out, ' ')
			}
			out = append(out, c|0x20)
		case c == '\n':
			out = append(out, " /"...)
		case c >= utf8.RuneSelf:
			r, size := utf8.DecodeRuneInString(text[i:])
			if i += size - 1; isSpacedLetter(r) {
				this = wide
			} else if !isUnspaced(r) {
				break
			}
			if last == 0 || this == 0 {
				out = append(out, ' ')
			}
			out = utf8.AppendRune(out, foldRune(r))
		}
		last = this
	}
	return out
}

// followsAcronym reports whether the capital at i opens a word as the V in SSNValue does, and not the N in SSNs.
func followsAcronym(text string, i int) bool {
	return i >= 2 && i+2 < len(text) && classes[text[i-2]]&classes[text[i-1]]&upper != 0 && classes[text[i+1]]&classes[text[i+2]]&small != 0
}

// containsWord reports whether the last place where text has word is between other things than letters.
func containsWord(text, word string) bool {
	start := strings.LastIndex(text, word)
	end := start + len(word)
	return start >= 0 && (start == 0 || classes[text[start-1]]&alnum == 0) && (end == len(text) || classes[text[end]]&letter == 0)
}

// isSourceEnding reports whether text opens with the ending of a source file, such as ".go".
func (t *tables) isSourceEnding(text string) bool {
	if len(text) < 3 || text[0] != '.' {
		return false
	}
	end := 1
	for end < len(text) && classes[text[end]]&alnum != 0 {
		end++
	}
	return t.in("source-file", text[1:end])
}
