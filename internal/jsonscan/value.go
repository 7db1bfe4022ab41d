package jsonscan

import (
	"iter"
	"strconv"
	"unsafe"
)

// A Kind is the first byte of a value of that kind; numbers and booleans have one each.
type Kind byte

// The kinds of value. Absent is the kind of the zero Value.
const (
	Absent Kind = 0
	Null   Kind = 'n'
	Bool   Kind = 't'
	Number Kind = '0'
	String Kind = '"'
	Array  Kind = '['
	Object Kind = '{'
)

// A Value is a place in a parsed document. Every reading method is safe on the
// zero Value, so look-ups chain without checks. Strings that it returns may
// share the document's memory: clone those that are kept.
type Value struct {
	doc  *document
	i    int32
	name bool // stands for the member's name, not its value
}

// Span returns the value's byte range in the document.
func (v Value) Span() (start, end int) {
	if v.doc == nil {
		return 0, 0
	}
	n := &v.doc.nodes[v.i]
	if v.name {
		return int(n.keyStart), int(n.keyEnd)
	}
	return int(n.start), int(n.end)
}

// Raw returns the value as it is spelled in the document.
func (v Value) Raw() string {
	start, end := v.Span()
	if start == end {
		return ""
	}
	return unsafe.String(&v.doc.src[start], end-start)
}

// Kind returns what the value is.
func (v Value) Kind() Kind {
	switch {
	case v.doc == nil:
		return Absent
	case v.name:
		return v.doc.nodes[v.i].keyKind
	}
	return v.doc.nodes[v.i].kind
}

// Exists reports whether the value is there and is not null.
func (v Value) Exists() bool { return v.doc != nil && v.Kind() != Null }

// True reports whether the value is the literal true.
func (v Value) True() bool { return v.Raw() == "true" }

// Int returns a number's whole part, and 0 for anything else.
func (v Value) Int() int {
	if v.Kind() != Number {
		return 0
	}
	if raw := v.Raw(); len(raw) == 1 { // as nearly every index in a stream is
		return int(raw[0] - '0')
	}
	f, _ := strconv.ParseFloat(v.Raw(), 64) // out of range gives ±Inf, clamped below
	return int(max(min(f, 1<<31-1), -1<<31))
}

// Str returns a string's text, and "" for anything else.
func (v Value) Str() string {
	if v.Kind() != String {
		return ""
	}
	n := &v.doc.nodes[v.i]
	if v.name {
		return v.doc.text(n.keyStart, n.keyEnd, n.keyText)
	}
	return v.doc.text(n.start, n.end, n.text)
}

func (d *document) text(start, end, decoded int32) string {
	if decoded > 0 {
		return d.texts[decoded-1]
	}
	return unsafe.String(&d.src[start+1], end-start-2)
}

// Name returns a member's name as a string Value, which can be edited like any other.
func (v Value) Name() Value { return Value{v.doc, v.i, true} }

// Key returns a member's name, and "" for an array's element.
func (v Value) Key() string { return v.Name().Str() }

// All yields an object's members or an array's elements.
func (v Value) All() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if v.doc == nil {
			return
		}
		nodes := v.doc.nodes
		for i := v.i + 1; i < nodes[v.i].after; i = nodes[i].after {
			if !yield(Value{doc: v.doc, i: i}) {
				return
			}
		}
	}
}

// Len returns the number of members or elements.
func (v Value) Len() (n int) {
	for range v.All() {
		n++
	}
	return n
}

// First returns the first member or element.
func (v Value) First() Value {
	for child := range v.All() {
		return child
	}
	return Value{}
}

// Get returns an object's member.
func (v Value) Get(key string) Value {
	if v.Kind() != Object {
		return Value{}
	}
	nodes := v.doc.nodes
	for i, end := v.i+1, nodes[v.i].after; i < end; i = nodes[i].after {
		n := &nodes[i]
		if (int(n.keyEnd-n.keyStart) == len(key)+2 || n.keyText > 0) && v.doc.text(n.keyStart, n.keyEnd, n.keyText) == key {
			return Value{doc: v.doc, i: i}
		}
	}
	return Value{}
}
