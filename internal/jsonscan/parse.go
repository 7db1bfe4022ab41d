// Package jsonscan reads a JSON document in one pass, keeping the byte range of
// every value, so that changes are spliced into the original bytes and
// everything else stays exactly as it came.
//
// It has a scanner of its own because a request is nearly all long strings,
// which it crosses eight bytes at a time, several times faster than a general
// tokenizer. A fuzz test holds it to the standard library's reading.
package jsonscan

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"unicode/utf8"
)

// Limits on a document's shape. They bound recursion and the index's memory.
const (
	MaxDepth  = 200
	MaxValues = 4 << 20
)

// ErrTooMany reports a document with more than MaxValues values.
var ErrTooMany = fmt.Errorf("more than %d JSON values", MaxValues)

// ErrTooDeep reports a document that is nested deeper than MaxDepth.
var ErrTooDeep = fmt.Errorf("nested more than %d levels deep", MaxDepth)

type document struct {
	src   []byte
	nodes []node
	texts []string // the strings that have escapes, decoded
}

// Nodes lie in document order, so a container's first child follows it directly.
type node struct {
	start, end       int32
	keyStart, keyEnd int32 // the quoted name, for a member of an object
	after            int32 // index of the first node past this one's subtree
	text, keyText    int32 // one more than an index into texts, or 0 without escapes
	kind, keyKind    Kind
}

// Parse indexes src, which must not change afterwards. It refuses duplicate
// keys, because two parsers may disagree on which one counts. It accepts a lone
// surrogate escape, as providers do: clients cut strings in the middle of an
// emoji. Errors give a byte offset and never quote the input.
func Parse(src []byte) (Value, error) { return ParseCounted(src, nil) }

// countEvery is how many values are read between two calls of a count function.
const countEvery = 1024

// ParseCounted is like Parse, but calls count with the number of values as it reads them, since each
// costs memory. An error from count ends the parse.
func ParseCounted(src []byte, count func(values int) error) (Value, error) {
	if !utf8.Valid(src) {
		return Value{}, errors.New("invalid UTF-8")
	}
	return new(document).parse(src, true, count)
}

// ParseLenient is Parse for a provider's answer, where duplicate keys and
// broken UTF-8 are the client's to judge.
func ParseLenient(src []byte) (Value, error) { return new(document).parse(src, false, nil) }

// A Parser reads one small document after another into the same memory. The zero Parser is ready.
type Parser struct{ doc document }

// ParseLenient is like the function [ParseLenient]. It invalidates the values of its previous call.
func (p *Parser) ParseLenient(src []byte) (Value, error) { return p.doc.parse(src, false, nil) }

type scanner struct {
	*document
	at     int
	room   []byte // for decoded strings
	unique bool
	count  func(values int) error
	err    error
}

func (d *document) parse(src []byte, unique bool, count func(int) error) (Value, error) {
	if len(src) > math.MaxInt32 {
		return Value{}, ErrTooMany
	}
	d.src, d.texts = src, d.texts[:0]
	d.nodes = slices.Grow(d.nodes[:0], min(4+len(src)/16, 32)+min(len(src)/256, 4096))
	s := scanner{document: d, unique: unique, count: count}
	switch {
	case s.value(0, node{}):
		if s.peek(); s.at < len(src) {
			return Value{}, fmt.Errorf("unexpected text after the JSON value, at byte %d", s.at)
		}
		if count != nil {
			s.err = count(len(d.nodes) % countEvery)
		}
		return Value{doc: s.document}, s.err
	case s.err != nil:
		return Value{}, s.err
	case s.at >= len(src):
		return Value{}, errors.New("the JSON ends too early")
	}
	return Value{}, fmt.Errorf("invalid JSON at byte %d", s.at)
}

// peek skips white space and returns the next byte, or 0 at the end.
func (s *scanner) peek() byte {
	for ; s.at < len(s.src); s.at++ {
		if c := s.src[s.at]; c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c
		}
	}
	return 0
}

// take consumes c if it is the very next byte.
func (s *scanner) take(c byte) bool {
	if s.at < len(s.src) && s.src[s.at] == c {
		s.at++
		return true
	}
	return false
}

// value reads the next value into n, which holds its name if it has one.
func (s *scanner) value(depth int, n node) (ok bool) {
	c, i := s.peek(), len(s.nodes)
	if i == MaxValues {
		s.err = ErrTooMany
		return false
	}
	if i%countEvery == countEvery-1 && s.count != nil {
		if s.err = s.count(countEvery); s.err != nil {
			return false
		}
	}
	n.start, n.kind = int32(s.at), Kind(c)
	s.nodes = append(s.nodes, n)
	switch c {
	case '"':
		s.nodes[i].text, ok = s.quoted()
	case '{':
		ok = s.children(depth+1, '}')
	case '[':
		ok = s.children(depth+1, ']')
	case 't':
		ok = s.word("true")
	case 'f':
		s.nodes[i].kind, ok = Bool, s.word("false")
	case 'n':
		ok = s.word("null")
	default:
		s.nodes[i].kind, ok = Number, s.number()
	}
	s.nodes[i].end, s.nodes[i].after = int32(s.at), int32(len(s.nodes))
	return ok && (c != '{' || !s.unique || s.keysDiffer(Value{doc: s.document, i: int32(i)}))
}

func (s *scanner) children(depth int, closer byte) bool {
	if depth > MaxDepth {
		s.err = ErrTooDeep
		return false
	}
	s.at++
	for more := s.peek() != closer; more; more = s.peek() == ',' && s.take(',') {
		var child node
		if closer == '}' {
			if s.peek() != '"' {
				return false
			}
			var ok bool
			child.keyStart, child.keyKind = int32(s.at), String
			if child.keyText, ok = s.quoted(); !ok {
				return false
			}
			if child.keyEnd = int32(s.at); s.peek() != ':' {
				return false
			}
			s.at++
		}
		if !s.value(depth, child) {
			return false
		}
	}
	return s.take(closer)
}

func (s *scanner) keysDiffer(object Value) bool {
	var few [16]string // comparing beats hashing for the usual small object
	var many map[string]bool
	n := 0
	for member := range object.All() {
		key, twice := member.Key(), false
		for _, earlier := range few[:n] {
			twice = twice || earlier == key
		}
		if twice || many[key] {
			at, _ := member.Name().Span()
			s.err = fmt.Errorf("duplicate key at byte %d", at)
			return false
		}
		switch {
		case n < len(few):
			few[n], n = key, n+1
		case many == nil:
			many = map[string]bool{key: true}
		default:
			many[key] = true
		}
	}
	return true
}

func (s *scanner) word(word string) bool {
	for i := range len(word) {
		if !s.take(word[i]) {
			return false
		}
	}
	return true
}

func (s *scanner) number() bool {
	if s.take('-'); !s.take('0') && !s.digits() || s.take('.') && !s.digits() {
		return false
	}
	if !s.take('e') && !s.take('E') {
		return true
	}
	_ = s.take('+') || s.take('-')
	return s.digits()
}

func (s *scanner) digits() bool {
	start := s.at
	for s.at < len(s.src) && s.src[s.at]-'0' <= 9 {
		s.at++
	}
	return s.at > start
}
