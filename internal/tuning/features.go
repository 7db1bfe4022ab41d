// Package tuning fits a score to a user's own outcomes, and routes by it. [Fit] makes a [Model], and [Load] reads one.
package tuning

import (
	"math"
	"slices"
	"unicode"

	"github.com/sluice-proxy/sluice/internal/complexity"
	"github.com/sluice-proxy/sluice/internal/complexity/model"
)

// Format numbers the model file and the features. Stored models and trials depend on everything in this file, and on
// the classifier's weights. A change to either needs a new number, with the old code kept for the old one.
const Format = 1

// Features is all that is known of a prompt. Words are hashed to 16 bits, so that many share a number, and are kept in no order.
type Features struct {
	Words    []uint16               `json:"words"`
	Pairs    []uint16               `json:"pairs"` // of neighbouring words
	Measures [measures]float64      `json:"measures"`
	Classes  [model.Classes]float64 `json:"classes"` // the classifier's probabilities
	Gain     float64                `json:"gain"`    // and its estimate of what a strong model gains
}

const (
	measures = 8
	// Of a longer text only the two ends are read: the task stands before or after a document.
	headBytes, tailBytes = 1200, 800
	// From here on, scripts are read character by character.
	ideographs = 0x2E80
	// These are FNV-1a's.
	hashStart, hashFactor = 2166136261, 16777619
)

// Read returns the features of a conversation's current task, in bounded time.
func Read(c complexity.Conversation) Features {
	text, estimate := complexity.Task(c)
	size := len(text)
	if size > headBytes+tailBytes {
		text = text[:headBytes] + "\n" + text[size-tailBytes:]
	}
	f := Features{Classes: estimate.Classes, Gain: estimate.Gain}
	n := f.readTokens(text)
	// Each measure is in a unit such that a step of 1 is a clear difference.
	share := func(part float64) float64 { return 10 * math.Sqrt(part/(n.characters+1)) }
	f.Measures = [measures]float64{
		math.Log1p(float64(size)) / 0.7, math.Log1p(n.lines) / 0.7, math.Log1p(n.numbers) / 0.7, share(n.digits), share(n.signs), share(n.capitals),
		n.letters / (n.words + 1), 6 * float64(len(f.Words)) / (n.tokens + 1),
	}
	return f
}

// ReadText is Read for a conversation of one message.
func ReadText(text string) Features {
	return Read(complexity.Conversation{Messages: []complexity.Message{{User: true, Text: text}}})
}

type counts struct{ characters, letters, capitals, digits, signs, lines, words, numbers, tokens float64 }

// readTokens fills in Words and Pairs. A token is a word, a number, an ideograph, a sign or a line break.
// All digits hash alike, so that no number is kept.
func (f *Features) readTokens(text string) (n counts) {
	const none, word, number, single = 0, 1, 2, 3
	var hash, previous uint32
	open := none
	for _, r := range text + " " {
		kind := single
		switch {
		case r == '\r':
			continue
		case r == '\n':
			n.lines++
		case unicode.IsSpace(r):
			kind = none
		case unicode.IsDigit(r):
			kind, r = number, '0'
			n.digits++
		case !unicode.IsLetter(r) && !unicode.IsMark(r):
			n.signs++
		case r < ideographs:
			if unicode.IsUpper(r) {
				n.capitals++
			}
			kind, r = word, unicode.ToLower(r)
			n.letters++
		}
		if n.characters++; kind != open || kind == single {
			if open != none {
				f.Words, f.Pairs = append(f.Words, fold(hash)), append(f.Pairs, fold(previous*hashFactor+hash))
				previous = hash
				n.tokens++
			}
			switch open {
			case word:
				n.words++
			case number:
				n.numbers++
			}
			hash, open = hashStart, kind
		}
		hash = (hash ^ uint32(r)) * hashFactor
	}
	slices.Sort(f.Words)
	slices.Sort(f.Pairs)
	f.Words, f.Pairs = slices.Compact(f.Words), slices.Compact(f.Pairs)
	return n
}

func fold(hash uint32) uint16 { return uint16(hash * 0x9E3779B1 >> 16) }
