// Package jsonscan reads a JSON document in one pass, keeping the byte range of
// every value, so that changes are spliced into the original bytes and
// everything else stays exactly as it came.
package jsonscan

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// Limits on a document's shape. They bound recursion and the index's memory.
const (
	MaxDepth  = 200
	MaxValues = 4 << 20
)

// ErrTooMany reports a document with more than MaxValues values.
var ErrTooMany = fmt.Errorf("more than %d JSON values", MaxValues)

type document struct {
	src   []byte
	nodes []node
}

// Nodes lie in document order, so a container's first child follows it directly.
type node struct {
	start, end       int32
	keyStart, keyEnd int32 // the quoted name, for a member of an object
	after            int32 // index of the first node past this one's subtree
}

type scanner struct {
	dec jsontext.Decoder
	buf bytes.Buffer
}

var scanners = sync.Pool{New: func() any { return new(scanner) }}

// Parse indexes src, which must not change afterwards. It refuses duplicate
// keys, because two parsers may disagree on which one counts. Errors give a
// byte offset and never quote the input.
func Parse(src []byte) (Value, error) { return parse(src, false) }

// ParseLenient is Parse for a provider's answer, where duplicate keys and
// broken UTF-8 are the client's to judge.
func ParseLenient(src []byte) (Value, error) { return parse(src, true) }

func parse(src []byte, lenient bool) (Value, error) {
	if len(src) > math.MaxInt32 {
		return Value{}, ErrTooMany
	}
	if !lenient && !utf8.Valid(src) {
		return Value{}, errors.New("invalid UTF-8")
	}
	s := scanners.Get().(*scanner)
	defer func() {
		s.buf = bytes.Buffer{}
		s.dec.Reset(&s.buf)
		scanners.Put(s)
	}()
	s.buf = *bytes.NewBuffer(src) // the decoder reads a bytes.Buffer in place
	// Clients cut strings in the middle of an emoji, and providers accept the
	// lone surrogate escape that is left. Only this option lets it through.
	s.dec.Reset(&s.buf, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(lenient))

	doc := &document{src: src, nodes: make([]node, 0, 20+len(src)/512)}
	if err := doc.read(&s.dec); err != nil {
		return Value{}, err
	}
	if rest := bytes.TrimLeft(src[s.dec.InputOffset():], " \t\r\n"); len(rest) > 0 {
		return Value{}, fmt.Errorf("unexpected text after the JSON value, at byte %d", len(src)-len(rest))
	}
	return Value{doc: doc}, nil
}

func (d *document) read(dec *jsontext.Decoder) error {
	open := make([]int32, 0, 16)
	var end, keyStart, keyEnd int32
	for {
		if _, err := dec.ReadToken(); err != nil {
			return describe(err)
		}
		start := end
		for isSeparator(d.src[start]) {
			start++
		}
		end = int32(dec.InputOffset())

		switch c := d.src[start]; {
		case c == '}' || c == ']':
			n := &d.nodes[open[len(open)-1]]
			n.end, n.after = end, int32(len(d.nodes))
			open = open[:len(open)-1]
		case keyEnd == 0 && len(open) > 0 && d.src[d.nodes[open[len(open)-1]].start] == '{':
			keyStart, keyEnd = start, end
		default:
			i := int32(len(d.nodes))
			if i == MaxValues {
				return ErrTooMany
			}
			d.nodes = append(d.nodes, node{start, end, keyStart, keyEnd, i + 1})
			keyStart, keyEnd = 0, 0
			if c == '{' || c == '[' {
				if open = append(open, i); len(open) > MaxDepth {
					return fmt.Errorf("nested more than %d levels deep", MaxDepth)
				}
			}
		}
		if len(open) == 0 {
			return nil
		}
	}
}

func isSeparator(c byte) bool { return c <= ' ' || c == ',' || c == ':' }

// describe drops the library's own wording, which quotes keys and characters.
func describe(err error) error {
	var syntax *jsontext.SyntacticError
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF) || !errors.As(err, &syntax):
		return errors.New("the JSON ends too early")
	case errors.Is(err, jsontext.ErrDuplicateName):
		return fmt.Errorf("duplicate key at byte %d", syntax.ByteOffset)
	default:
		return fmt.Errorf("invalid JSON at byte %d", syntax.ByteOffset)
	}
}
