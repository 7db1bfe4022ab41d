package model

import (
	"math/bits"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// Of a longer text only the two ends are read: the task stands before or after a document.
	headBytes, tailBytes = 1100, 700

	maxFeatures, maxClauses = 2048, 96
	stemLetters             = 5
)

// Features is what the model sees of a text. The zero value is ready for Read.
type Features struct {
	oneLine bool

	keys    [maxFeatures]uint32
	ends    [maxClauses]uint16
	size    int
	clauses int

	words, bytes int
	bulk         uint32 // the text's size class
}

// Clauses returns how many clauses the text has. A clause ends with a sentence, a line or a colon.
func (f *Features) Clauses() int { return f.clauses }

// All returns the hashed features of the whole text.
func (f *Features) All() []uint32 { return f.keys[:f.size] }

// Clause returns the hashed features of clause i.
func (f *Features) Clause(i int) []uint32 {
	if i == 0 {
		return f.keys[:f.ends[0]]
	}
	return f.keys[f.ends[i-1]:f.ends[i]]
}

// The kinds of feature. Each is hashed apart from the others.
const (
	kindWord = iota + 1
	kindStem
	kindOpening
	kindNumber
	kindPlace
	kindSetting
	kindLength
	kindEnding
	kindSize
)

func mix(a, b uint32) uint32 {
	return uint32((uint64(a)<<32|uint64(b))*0x9E3779B97F4A7C15>>32) ^ bits.RotateLeft32(b, 13)
}

// WordKey returns the feature of a word. A Chinese word must have two characters.
func WordKey(word string) uint32 {
	first, rest := nextToken(word)
	if rest == "" {
		return first.key
	}
	second, _ := nextToken(rest)
	return mix(first.key, second.key)
}

// A token is a word, a number, an ideograph or a sign.
type token struct {
	key, stem uint32
	sign      rune // 0 for a word or an ideograph, '0' for a number
	wide      bool
}

// ideographs is where the scripts begin that are read character by character.
const ideographs = 0x2E80

func nextToken(s string) (t token, rest string) {
	hash, letters, i := uint32(2166136261), 0, 0
	for i < len(s) {
		r, size := rune(s[i]|0x20), 1
		if r < 'a' || r > 'z' {
			if r < utf8.RuneSelf {
				break
			}
			if r, size = utf8.DecodeRuneInString(s[i:]); r >= ideographs || !unicode.IsLetter(r) && !unicode.IsMark(r) {
				break
			}
			r = unicode.ToLower(r)
		}
		if letters == stemLetters {
			t.stem = mix(kindStem, hash)
		}
		hash, letters, i = (hash^uint32(r))*16777619, letters+1, i+size
	}
	if letters > 0 {
		if letters == stemLetters {
			t.stem = mix(kindStem, hash)
		}
		t.key = mix(kindWord, hash)
		return t, s[i:]
	}
	if isDigit(s[0]) {
		point := 0
		for ; i < len(s) && (isDigit(s[i]) || (s[i] == '.' || s[i] == ',') && i+1 < len(s) && isDigit(s[i+1])); i++ {
			if s[i] == '.' {
				point = 8
			}
		}
		return token{key: mix(kindNumber, uint32(min(i, 5)+point)), sign: '0'}, s[i:]
	}
	r, size := utf8.DecodeRuneInString(s)
	if r >= ideographs && unicode.IsLetter(r) {
		return token{key: mix(kindWord, uint32(r)), wide: true}, s[size:]
	}
	t.wide = r >= ideographs
	switch {
	case r >= '！' && r <= '～':
		r += '!' - '！'
	case r == '。':
		r = '.'
	case r == '’' || r == '‘':
		r = '\''
	case r == '“' || r == '”' || r == '「' || r == '」':
		r = '"'
	case r == 0:
		r = utf8.RuneError
	}
	t.key, t.sign = mix(kindWord, uint32(r)), r
	return t, s[size:]
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// A clause's setting says where it stands, which tells a task from the material that it is about.
const (
	afterColon = 1 << iota
	afterLine
	afterGap
	inFence
	inQuote
	atEnd
	lastLine
)

// Read replaces f by the features of text, in bounded time.
func (f *Features) Read(text string) {
	f.size, f.clauses, f.words = 0, 0, 0
	text = strings.TrimPrefix(text, "\ufeff")
	size := len(text)
	f.bytes = min(size, headBytes+tailBytes)
	f.bulk = uint32(bits.Len(uint(f.bytes / 200)))
	if size <= headBytes+tailBytes {
		f.read(strings.TrimSpace(text), 0, true, maxFeatures, maxClauses)
	} else {
		setting := f.read(strings.TrimSpace(text[:headBytes]), 0, false, maxFeatures/2, maxClauses/2)
		tail := strings.TrimSpace(text[size-tailBytes:])
		if setting &^= inFence | inQuote; strings.Count(tail, "```")%2 == 1 {
			setting |= inFence
		}
		f.read(tail, setting, true, maxFeatures, maxClauses)
	}
	f.oneLine = !strings.Contains(strings.TrimSpace(text[:min(size, headBytes)]), "\n")
}

// read adds the clauses of s. When room runs out it skips to the last line, where a task may stand.
func (f *Features) read(s string, setting uint32, last bool, features, clauses int) uint32 {
	const reserve = 160
	for skipped := false; s != "" && f.clauses < clauses && f.size < features-16; {
		if !skipped && last && (f.clauses >= clauses-4 || f.size >= features-reserve) {
			s, skipped = s[strings.LastIndexByte(s, '\n')+1:], true
		}
		room := features
		if last && !skipped {
			room -= reserve / 2
		}
		s, setting = f.readClause(s, setting, last, room)
	}
	return setting
}

func (f *Features) add(key uint32) {
	f.keys[f.size] = key
	f.size++
}

func (f *Features) readClause(s string, setting uint32, last bool, room int) (rest string, next uint32) {
	if strings.HasPrefix(s, "```") {
		setting ^= inFence
	}
	next = setting
	var previous, t token
	tokens := 0
	for s != "" && s[0] != '\n' && f.size < room-12 {
		if c := s[0]; c == ' ' || c == '\t' || c == '\r' {
			s = s[1:]
			continue
		}
		if t, s = nextToken(s); t.sign != 0 && t.sign != '0' && t.key == previous.key {
			continue
		}
		f.add(t.key)
		if t.stem != 0 {
			f.add(t.stem)
		}
		if tokens == 0 {
			f.add(mix(kindOpening, t.key))
		} else {
			f.add(mix(previous.key, t.key))
		}
		previous = t
		tokens++
		switch t.sign {
		case 0, '0':
			f.words++
			continue
		case '"':
			next ^= inQuote
		}
		stops := t.sign == '.' || t.sign == '?' || t.sign == '!' || t.sign == ':'
		if stops && setting&inFence == 0 && (t.wide || s == "" || s[0] <= ' ') {
			if t.sign == ':' {
				next |= afterColon
			}
			break
		}
	}
	rest = strings.TrimLeft(s, " \t\r\n")
	if breaks := strings.Count(s[:len(s)-len(rest)], "\n"); breaks > 0 {
		if next = next&^inQuote | afterLine; breaks > 1 {
			next |= afterGap
		}
	}
	if tokens == 0 {
		return rest, next
	}
	if last && rest == "" {
		setting |= atEnd
		f.add(mix(kindSize, uint32(bits.Len(uint(f.words*f.words)))))
	}
	if last && !strings.Contains(s, "\n") {
		setting |= lastLine
	}
	f.add(mix(kindPlace, f.bulk<<16|uint32(min(f.clauses, 3))<<8|setting&(atEnd|lastLine|afterLine)))
	f.add(mix(kindSetting, f.bulk<<16|setting))
	f.add(mix(kindLength, uint32(bits.Len(uint(tokens)))))
	f.add(mix(kindEnding, uint32(previous.sign)))
	f.ends[f.clauses] = uint16(f.size)
	f.clauses++
	return rest, next
}
