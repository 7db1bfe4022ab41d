// Package words splits text into tokens and looks each up in a lexicon, in one pass that the name tagger and the
// document detector share.
package words

import "sync"

const (
	// Reach is how many tokens may be read on either side of any token of the text.
	Reach = 8
	// Margin is how many tokens of context a Window has on either side, where the text has them.
	Margin = 256

	windowSize = 4096
	maxPhrase  = 7
)

// A Window is a stretch of a text's tokens. Tokens[From:To] are its own: each token of the text is one window's.
// The rest is context, which ends in Reach tokens of padding on either side.
type Window struct {
	Text     string
	Tokens   []Token
	From, To int
}

type scratch struct {
	window Window
	tokens [windowSize + Reach]Token
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// Scan calls visit with each window of text in turn, so its memory does not grow with the text.
// The window is valid only during the call.
func (l Lexicon) Scan(text string, visit func(*Window)) {
	s := scratches.Get().(*scratch)
	defer func() {
		s.window = Window{}
		scratches.Put(s)
	}()
	tokens := s.tokens[:Reach:windowSize]
	for at, from := 0, Reach; ; from = Reach + Margin {
		known := len(tokens)
		tokens, at = split(tokens, text, at)
		end := len(tokens)
		padded := s.tokens[:end+Reach]
		for i := range Reach {
			padded[end+i] = Token{Start: at, End: at, Gap: Newline}
		}
		l.annotate(padded, known, end)
		if end < windowSize {
			s.window = Window{text, padded, from, end}
			visit(&s.window)
			return
		}
		s.window = Window{text, padded, from, end - Margin}
		visit(&s.window)
		tokens = append(tokens[:Reach], tokens[end-2*Margin:]...)
	}
}

// annotate looks up tokens[from:to], then the phrases that they form.
func (l *Lexicon) annotate(tokens []Token, from, to int) {
	for i := from; i < to; i += batchSize {
		l.lookupAll(tokens[i:min(i+batchSize, to)])
	}
	for i := max(from-maxPhrase, Reach); i < to; i++ {
		if t := &tokens[i]; l.mayBegin(t.Key, tokens[i+1].Key) && t.Is(Continues) && t.Phrase == 0 {
			l.markPhrase(tokens[i:])
		}
	}
}

// markPhrase gives the longest listed phrase that tokens begin with the phrase's meaning in place of the words'.
func (l *Lexicon) markPhrase(tokens []Token) {
	var phrase Entry
	length, key := 0, tokens[0].Key
	for n := 1; n < maxPhrase; n++ {
		next := &tokens[n]
		if next.Gap&^(Space|Period|Hyphen|Apostrophe|Underscore|Slash|Decoration) != 0 || next.Shape == Han && next.Gap != 0 {
			break
		}
		key = join(key, next.Key)
		var e Entry
		e.read(l.lookup(key))
		if e.Flags&Listed != 0 {
			phrase, length = e, n+1
		}
		if e.Flags&Continues == 0 {
			break
		}
	}
	for i := range length {
		t := &tokens[i]
		t.Phrase = uint8(i + 1)
		if phrase.Concept != 0 || t.Shape == Han {
			t.Concept = 0
		}
		t.Flags = t.Flags&^(Famous|Thing) | phrase.Flags&(Famous|Thing)
		if t.Shape == Han {
			t.Flags = t.Flags&^(Common|Frequent|Place) | phrase.Flags&(Common|Frequent|Place)
			t.Part = phrase.Part
		}
		if phrase.Role != 0 || t.Shape == Han {
			t.Role = phrase.Role
		}
	}
	if phrase.Concept != 0 {
		tokens[0].Concept = phrase.Concept
	}
}

// A Span is text[Start:End] with the class that a model gave it.
type Span struct{ Class, Start, End int }

// Unsure is the class of a span of training text that teaches nothing either way.
const Unsure = -1
