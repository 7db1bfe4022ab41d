package words

import "sync"

const (
	// Margin is how many tokens of context a Window has on either side, where the text has them.
	Margin     = 128
	windowSize = 4096
	maxPhrase  = 14 // tokens
)

// A Window is a stretch of a text's tokens. Tokens[From:To] are its own: each token of the text is one window's.
// The rest is context.
type Window struct {
	Lexicon  Lexicon
	Text     string
	Tokens   []Token
	From, To int
}

// A Span is text[Start:End] with the class that a network gave it.
type Span struct{ Class, Start, End int }

var buffers = sync.Pool{New: func() any { return new([windowSize]Token) }}

// Scan calls visit with each window of text in turn, so its memory does not grow with the text.
// The window is valid only during the call.
func (l Lexicon) Scan(text string, visit func(*Window)) {
	buffer := buffers.Get().(*[windowSize]Token)
	defer buffers.Put(buffer)
	w := Window{Lexicon: l, Text: text, Tokens: buffer[:0]}
	for at := 0; ; {
		known := len(w.Tokens)
		w.Tokens = split(w.Tokens, text, at)
		l.annotate(w.Tokens, known)
		last := w.Tokens[len(w.Tokens)-1]
		if last.Shape == End {
			w.To = len(w.Tokens)
			visit(&w)
			return
		}
		w.To = windowSize - Margin
		visit(&w)
		w.Tokens, w.From, at = append(w.Tokens[:0], w.Tokens[w.To-Margin:]...), Margin, last.End
	}
}

// annotate looks up the tokens from the given one on, then the phrases that they are in.
func (l Lexicon) annotate(tokens []Token, from int) {
	for i := from; i < len(tokens); i++ {
		if t := &tokens[i]; t.Shape != End && t.Shape < Number {
			t.Entry = l.find(t.key)
		}
	}
	for i := max(from-maxPhrase, 0); i < len(tokens)-1; i++ {
		if tokens[i].Is(continues) && !isPlainPair(&tokens[i], &tokens[i+1]) {
			l.markPhrases(tokens[i:min(i+maxPhrase, len(tokens))])
		}
		if tokens[i].Gap.Last == '@' {
			forgetFame(tokens[max(i-mailboxReach, 0):i])
		}
	}
}

// mailboxReach is how many tokens before its "@" a mailbox's name may start: Peter R. Jackson <p.jackson@…
const mailboxReach = 5

// forgetFame is for the name beside an email address, which is a private person's even if a famous one shares it.
func forgetFame(tokens []Token) {
	for i := range tokens {
		tokens[i].Flags &^= Famous
		tokens[i].Phrase &^= InFamous
	}
}

// isPlainPair reports whether two tokens are like "the house". Some listed title starts with nearly every such first
// word, and the look-ups would be a tenth of a scan's time.
func isPlainPair(first, second *Token) bool {
	return first.Shape == Lower && first.Flags&frequency == frequency && second.Shape == Lower && second.Is(Everyday)
}

// A Phrase is a set of the ways in which a token is part of listed phrases.
type Phrase uint8

// The ways. The first five occur only where a token is a character.
const (
	StartsWord Phrase = 1 << iota
	ContinuesWord
	InCommonWord
	InGiven
	InSurname
	InPlace
	InFamous
	InThing
)

// markPhrases marks the tokens of each listed phrase that starts with the first.
func (l Lexicon) markPhrases(tokens []Token) {
	k, piece, pieceLength := tokens[0].key, uint32(0), 0
	for n, e := 1, tokens[0].Entry; n < len(tokens) && e.Is(continues); n++ {
		var ok bool
		if k, ok = k.then(&tokens[n]); !ok {
			break
		}
		e = l.find(k)
		if e.Is(ownPiece) {
			piece, pieceLength = e.Piece, n+1
		}
		first, others := e.asPhrase()
		tokens[0].Phrase |= first
		for i := 1; i <= n; i++ {
			tokens[i].Phrase |= others
		}
	}
	for i := range pieceLength {
		if tokens[i].phrasePiece == 0 {
			tokens[i].phrasePiece = piece
		}
	}
}

// asPhrase returns what a phrase with this entry says of its first token, and of the others.
func (e Entry) asPhrase() (first, others Phrase) {
	for _, way := range [...]struct {
		flags  Flags
		phrase Phrase
	}{{Frequent, InCommonWord}, {Given, InGiven}, {Surname, InSurname}, {Place, InPlace}, {Famous, InFamous}, {Thing, InThing}} {
		if e.Is(way.flags) {
			first |= way.phrase
		}
	}
	if e.Is(frequency) {
		return first | StartsWord, first | ContinuesWord
	}
	return first, first
}
