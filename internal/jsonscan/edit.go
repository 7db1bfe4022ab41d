package jsonscan

import (
	"cmp"
	"errors"
	"slices"
	"unsafe"
)

// An Edit replaces the bytes from Start to End by Text.
type Edit struct {
	Start, End int
	Text       string
}

// ErrOverlap reports two edits that share some bytes, with neither inside the other.
// Dropping one could leave a secret in place, or the JSON broken.
var ErrOverlap = errors.New("two changes that sluice made to the JSON overlap; please report it as a bug")

// Apply returns a copy of src with the edit applied.
func (e Edit) Apply(src []byte) []byte {
	return slices.Concat(src[:e.Start], []byte(e.Text), src[e.End:])
}

// Splice returns src with the edits applied, and src itself if there are none. It sorts the edits.
// An edit inside a range that another replaces is dropped with that range. Any other overlap is [ErrOverlap].
func Splice(src []byte, edits []Edit) ([]byte, error) {
	if len(edits) == 0 {
		return src, nil
	}
	size := len(src)
	for _, e := range edits {
		size += len(e.Text)
	}
	return AppendSplice(make([]byte, 0, size), src, edits)
}

// AppendSplice appends to dst what [Splice] returns. After an error it returns dst as it was.
func AppendSplice(dst, src []byte, edits []Edit) ([]byte, error) {
	out := dst
	if err := eachPiece(src, edits, func(piece []byte) { out = append(out, piece...) }); err != nil {
		return dst, err
	}
	return out, nil
}

// Pieces is [Splice] without the copy: the result is the pieces in order. They
// share memory with src and the edits, and must not be changed.
func Pieces(src []byte, edits []Edit) ([][]byte, error) {
	pieces := make([][]byte, 0, 2*len(edits)+1)
	if err := eachPiece(src, edits, func(piece []byte) { pieces = append(pieces, piece) }); err != nil {
		return nil, err
	}
	return pieces, nil
}

func eachPiece(src []byte, edits []Edit, use func([]byte)) error {
	slices.SortStableFunc(edits, func(a, b Edit) int {
		// At one place, insertions come first, then the widest replacement.
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(min(a.End-a.Start, 1), min(b.End-b.Start, 1)), cmp.Compare(b.End, a.End))
	})
	at := 0
	for _, e := range edits {
		if e.Start >= at {
			use(src[at:e.Start])
			use(unsafe.Slice(unsafe.StringData(e.Text), len(e.Text)))
			at = e.End
		} else if e.End > at {
			return ErrOverlap
		}
	}
	use(src[at:])
	return nil
}

// Replace puts the JSON text raw in the value's place.
func (v Value) Replace(raw string) Edit {
	start, end := v.Span()
	return Edit{start, end, raw}
}

// Set gives an object's member the JSON text raw, adding the member if need be.
func (v Value) Set(key, raw string) Edit {
	if member := v.Get(key); member.Kind() != Absent {
		return member.Replace(raw)
	}
	return v.Append(Quote(key) + ":" + raw)
}

// Append adds raw at the end of an array or object.
func (v Value) Append(raw string) Edit {
	_, end := v.Span()
	if v.First().Kind() != Absent {
		raw = "," + raw
	}
	return Edit{end - 1, end - 1, raw}
}

// Prepend adds raw at the start of an array or object.
func (v Value) Prepend(raw string) Edit {
	start, _ := v.Span()
	if v.First().Kind() != Absent {
		raw += ","
	}
	return Edit{start + 1, start + 1, raw}
}

// InsertBefore adds raw to an array, before the element v.
func (v Value) InsertBefore(raw string) Edit {
	start, _ := v.Span()
	return Edit{start, start, raw + ","}
}

// InsertAfter adds raw to an array, after the element v.
func (v Value) InsertAfter(raw string) Edit {
	_, end := v.Span()
	return Edit{end, end, "," + raw}
}

// AppendText adds text at the end of a string.
func (v Value) AppendText(text string) Edit {
	_, end := v.Span()
	return Edit{end - 1, end - 1, Escape(text)}
}

// Remove deletes the members or elements that drop picks, with their commas.
func (v Value) Remove(drop func(Value) bool) []Edit {
	var edits []Edit
	kept, previousEnd := false, 0
	for child := range v.All() {
		start, end := child.Span()
		if name, nameEnd := child.Name().Span(); nameEnd > 0 {
			start = name
		}
		if previousEnd == 0 {
			previousEnd = start
		}
		switch {
		case drop(child):
			edits = append(edits, Edit{previousEnd, end, ""})
		case !kept && len(edits) > 0:
			edits[len(edits)-1].End = start // the new first child needs no comma
			fallthrough
		default:
			kept = true
		}
		previousEnd = end
	}
	return edits
}

// Delete removes an object's members by name.
func (v Value) Delete(keys ...string) []Edit {
	return v.Remove(func(member Value) bool { return slices.Contains(keys, member.Key()) })
}
