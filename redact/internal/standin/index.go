package standin

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"unicode/utf8"
)

// An index finds one side of the swaps in a text: their stand-ins, or their real pieces.
type index struct {
	words, numbers node
	dates          map[string]*swap
	// pairs has a bit for the first two letters of each word, by their places in the alphabet.
	pairs [32]uint32
}

// A node is a place in a tree of spellings, with one edge for each next character.
type node struct {
	edges []edge // ordered
	swap  *swap  // whose spelling ends here
}

type edge struct {
	letter rune
	to     *node
}

func (n *node) search(r rune) (int, bool) {
	return slices.BinarySearchFunc(n.edges, r, func(e edge, r rune) int { return cmp.Compare(e.letter, r) })
}

func (n *node) next(r rune) *node {
	if i, ok := n.search(r); ok {
		return n.edges[i].to
	}
	return nil
}

// add lists a swap under a spelling, unless another has that already, which it then returns.
func (x *index) add(spelling string, s *swap) (other *swap) {
	if s.form == day {
		if x.dates == nil {
			x.dates = map[string]*swap{}
		}
		if other = x.dates[spelling]; other == nil {
			x.dates[spelling] = s
		}
		return other
	}
	n := &x.words
	if s.form == digits {
		n = &x.numbers
	}
	if spelling = fold(spelling); len(spelling) > 1 && spelling[1] < utf8.RuneSelf {
		x.pairs[spelling[0]&31] |= 1 << (spelling[1] & 31)
	} else if spelling != "" {
		x.pairs[spelling[0]&31] = math.MaxUint32
	}
	for _, r := range spelling {
		i, ok := n.search(r)
		if !ok {
			n.edges = slices.Insert(n.edges, i, edge{r, new(node)})
		}
		n = n.edges[i].to
	}
	if other = n.swap; other == nil {
		n.swap = s
	}
	return other
}

// A match is a swap that was found at text[start:end]. A word's ending follows that, up to after.
type match struct {
	swap              *swap
	start, end, after int
	reading           reading // of a date
}

// read returns what starts at the cursor, which follows the character before. It leaves the cursor anywhere.
func (x *index) read(c *cursor, before rune) match {
	start, first := c.at, c.peek()
	if len(x.dates) > 0 && !joined(before, first) && isLetterOrDigit(first) {
		for _, r := range readDate(c) {
			if s := x.dates[r.String()]; s != nil {
				return match{s, start, c.at, c.at, r}
			}
		}
		c.at = start
	}
	// A country code or a trunk prefix may stand right before a number.
	if isDigit(first) {
		if s := x.readDigits(c); s != nil {
			return match{swap: s, start: start, end: c.at, after: c.at}
		}
	}
	s, end := x.readWord(c, before)
	return match{swap: s, start: start, end: end, after: c.at}
}

// readWord reads the longest known word with its ending, and returns where it ends without that.
func (x *index) readWord(c *cursor, before rune) (found *swap, end int) {
	start, after, last := c.at, c.at, c.peek()
	if !startsWord(before, last) {
		return nil, start
	}
	// Korean has spaces before its words, though not before their particles. Only a full name can do without.
	needsWhole := last >= 0xAC00 && scriptOf(last) == hangul && scriptOf(before) == hangul
	isNumber, isOneWord := isDigit(last), true // MargaretOkafor is two
	for node := x.words.next(foldRune(last)); node != nil; node = node.next(foldRune(c.peek())) {
		isOneWord, last = isOneWord && (c.at == start || joined(last, c.peek())), c.peek()
		for c.skip(); isAccent(c.peek()); {
			c.skip()
		}
		if node.swap == nil || node.swap.login && !isOneWord || needsWhole && !node.swap.whole {
			continue
		}
		here := c.at
		if node.swap.readEnding(c, before, last, isNumber) {
			found, end, after = node.swap, here, c.at
		}
		c.at = here
	}
	c.at = after
	return found, end
}

func startsWord(before, first rune) bool {
	switch {
	case isDigit(first):
		return !isDigit(before) && (!isLetter(before) || isUnspaced(before))
	case first >= 0x600 && first < 0x700: // Arabic joins "and", "to" and "with" to the next word
		return true
	}
	return !joined(before, first)
}

// readEnding passes a word's ending, and reports whether the word is over there.
func (s *swap) readEnding(c *cursor, before, last rune, isNumber bool) bool {
	if s.needsEnding {
		end := c.at
		if c.peek() == ' ' {
			c.skip()
		}
		if c.skipAny(s.endings...) {
			return true
		}
		c.at = end
		return isLoneSurname(before, last, c.peek())
	}
	if isUnspaced(last) {
		end := c.at
		isOver := s.whole || scriptOf(last) != hangul || endsKoreanName(c)
		c.at = end
		return isOver
	}
	next := c.peek()
	if isNumber {
		return !isLetterOrDigit(next) || isUnspaced(next)
	}
	return !joined(last, next) || c.skipAny(s.endings...)
}

// A scanner steps through a text, and knows what stands before each place.
type scanner struct {
	before rune
	// backslash says that before is a backslash, so that an n after it is a line break and starts no word.
	backslash bool
}

// step passes one character.
func (s *scanner) step(c *cursor) {
	r, size := c.decode()
	c.at += size
	if s.backslash && (r == 'n' || r == 'r' || r == 't') {
		r = '\n'
	}
	s.before, s.backslash = r, r == '\\'
}

// skip passes the ASCII characters at which nothing of x can start, which is most of most texts. x may be nil, for any index.
func (s *scanner) skip(c *cursor, x *index) {
	for ; c.at+1 < len(c.text) && !s.backslash; c.at++ {
		this, next := c.text[c.at], c.text[c.at+1]
		inWord := 'a' <= this && this <= 'z' && 'a' <= s.before|0x20 && s.before|0x20 <= 'z'
		if this >= utf8.RuneSelf || this == '\\' || !inWord && (x == nil || x.mayStart(this, next)) {
			return
		}
		s.before = rune(this)
	}
}

// mayStart is a quick look at two bytes, of which the first is ASCII.
func (x *index) mayStart(first, second byte) bool {
	if !isLetterOrDigit(rune(first)) {
		return false
	}
	if isDigit(rune(first)) || second >= utf8.RuneSelf || second == '\\' {
		return true
	}
	return x.pairs[first&31]>>(second&31)&1 != 0 || len(x.dates) > 0 && months().mayStart(first, second)
}

// all yields the matches in a whole text. Others may start inside one that is withdrawn.
func (x *index) all(text string, escaped bool) iter.Seq[match] {
	return func(yield func(match) bool) {
		var s scanner
		for c := (&cursor{text: text, escaped: escaped}); c.at < len(text); s.skip(c, x) {
			start := c.at
			m := x.read(c, s.before)
			if m.swap != nil && !yield(m) {
				return
			}
			for c.at = start; c.at == start || m.swap != nil && !m.swap.withdrawn && c.at < m.after; {
				s.step(c)
			}
		}
	}
}
