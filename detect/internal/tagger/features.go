package tagger

import (
	"github.com/sluice-proxy/sluice/detect/internal/hashnet"
	"github.com/sluice-proxy/sluice/detect/internal/words"
)

const maxFeatures = 64

// features describes token i and its surroundings. The lexicon's classes stand in for most spellings, so that the
// model learns what names look like and where they stand, not the names that it was shown.
func features(buffer *[maxFeatures]hashnet.Feature, w *words.Window, i int) []hashnet.Feature {
	near := (*[2*words.Reach + 1]words.Token)(w.Tokens[i-words.Reach:])
	const self = words.Reach
	t := &near[self]
	n := 0
	// A feature's kind is its place in the list, so those that only some tokens have come last.
	add := func(value uint64) {
		buffer[n%maxFeatures] = hashnet.Hash(n, value)
		n++
	}
	for j := self - 2; j <= self+2; j++ {
		u := &near[j]
		add(identity(u))
		add(uint64(u.Flags&^words.Continues)<<8 | uint64(u.Shape))
		add(uint64(u.Cluster)<<8 | uint64(min(u.Phrase, 2)))
		add(outline(u)<<8 | uint64(u.Part))
	}
	for j := self - 2; j <= self+3; j++ {
		add(uint64(near[j].Gap))
	}
	for _, j := range [...]int{self - 4, self - 3, self + 3, self + 4} {
		add(outline(&near[j])<<8 | breaks(near[j].Gap))
	}
	add(identity(&near[self-3]))
	add(uint64(near[self+3].Cluster))
	add(identity(&near[self-2])*31 + identity(&near[self-1]))
	add(identity(&near[self+1])*31 + identity(&near[self+2]))
	add(sketch(&near[self-1])<<24 | sketch(t)<<12 | sketch(&near[self+1]))
	add(uint64(t.Role)<<8 | uint64(t.Shape))
	add(uint64(t.Flags&(words.Famous|words.Thing))<<8 | uint64(min(t.Phrase, 1)))

	// An address is long, and its parts are told by the street or the house number several tokens away.
	for _, step := range [...]int{-1, 1} {
		var cue, number, roles, passed, plain uint64
		for d := 1; d <= words.Reach; d++ {
			u := &near[self+d*step]
			passed |= uint64(near[self+max(d*step, d*step-step)].Gap & (words.Newline | words.Question | words.Colon | words.Operator))
			if u.Shape == words.Lower && u.Is(words.Frequent) && u.Role == 0 {
				plain = min(plain+1, 2)
			}
			if u.Role != 0 {
				if cue == 0 && (isStreet(u) || u.Role == words.AddressField) {
					cue = passed<<16 | plain<<12 | uint64(u.Role)<<4 | uint64(d+1)/2
				} else if roles == 0 {
					roles = uint64(u.Role)
				}
			}
			if number == 0 && u.Shape >= words.Number {
				number = plain<<12 | uint64(min(u.End-u.Start, 7))<<4 | uint64(d+1)/2
			}
		}
		add(cue)
		add(number)
		add(roles<<32 | passed&uint64(words.Operator)<<2 | plain)
	}

	// Endings tell streets (-strasse, -vej) and unknown surnames (-escu, -oglu) from other words.
	add(ending(w.Text, &near[self-1], 4))
	add(ending(w.Text, &near[self+1], 4))
	if t.Shape == words.Mixed {
		add(pattern(w.Text[t.Start:t.End]))
	} else if t.Shape < words.Han && !t.Is(words.Frequent) {
		n++ // skips the kind of a pattern
		buffer[n-1] = hashnet.Hash(maxFeatures, uint64(min(t.End-t.Start, 14)))
		add(ending(w.Text, t, 2))
		add(ending(w.Text, t, 3))
		add(ending(w.Text, t, 4))
		add(fold(w.Text[t.Start:min(t.Start+3, t.End)]))
		// What is inside an unknown word tells a foreign name from a coined one.
		for at := t.Start + 1; !t.Is(words.Listed) && at+3 < t.End && n < maxFeatures; at++ {
			buffer[n] = hashnet.Hash(maxFeatures+1, fold(w.Text[at:at+3]))
			n++
		}
	}
	return buffer[:n]
}

// identity is the spelling of a frequent word, and the shape of any other token.
func identity(t *words.Token) uint64 {
	switch {
	case t.Shape >= words.Number:
		return uint64(t.Shape)<<8 | uint64(min(t.End-t.Start, 9))
	case t.Is(words.Frequent) || t.Role != 0 || t.Shape == words.Han && t.Is(words.Listed):
		return t.Key
	}
	return uint64(t.Shape)
}

// outline is a token's shape and role, with the little of its flags that matters at a distance.
func outline(t *words.Token) uint64 {
	if t.Shape >= words.Number {
		return identity(t) << 24
	}
	if t.Role != 0 {
		return uint64(t.Role)<<4 | uint64(t.Shape)
	}
	return uint64(t.Flags&(words.Frequent|words.Given|words.Place|words.Famous))<<12 | uint64(t.Shape)
}

func sketch(t *words.Token) uint64 { return breaks(t.Gap)<<4 | uint64(t.Shape) }

// breaks says how strongly a gap parts two tokens.
func breaks(g words.Gap) uint64 {
	switch {
	case g&^words.Space == 0:
		return 0
	case g&words.Newline != 0:
		return 1
	case g&words.Comma != 0:
		return 2
	case g&(words.Period|words.Question) != 0:
		return 3
	}
	return 4
}

func ending(text string, t *words.Token, size int) uint64 {
	if t.Shape >= words.Han || t.Is(words.Frequent) {
		return 0
	}
	return fold(text[max(t.Start, t.End-size):t.End])
}

func fold(s string) (packed uint64) {
	for i := range len(s) {
		packed = packed<<8 | uint64(s[i]|' ')
	}
	return packed
}

// pattern says which of the first characters are digits, as postcodes are told by that.
func pattern(s string) uint64 {
	bits := uint64(1)
	for i := range min(len(s), 9) {
		if bits <<= 1; s[i] <= '9' {
			bits |= 1
		}
	}
	return bits << 32
}
