package extract

import "strings"

// A role is what an element of a document does to the text within it.
type role int

const (
	inline role = iota // nothing: a word may be split over several
	paragraph
	lineBreak
	tab
	space
	cell
	tableRow
	aside // it stands in the middle of a sentence without being part of it, as a comment does
)

// A layout turns a document's elements into lines, rows and notes.
type layout struct {
	body  frame
	stack []*frame // the rows, cells and asides that are open
	notes []labelled
	// aside is the index in notes of the latest aside, which stood at asideAt.
	aside   int
	asideAt position
}

type frame struct {
	role  role
	label string
	text  strings.Builder
	cells []string
}

type labelled struct {
	label  string
	pieces []string
}

// A position is a place in a frame's text.
type position struct {
	frame  *frame
	offset int
}

func (l *layout) top() *frame {
	if len(l.stack) == 0 {
		return &l.body
	}
	return l.stack[len(l.stack)-1]
}

func (l *layout) text(text string) { l.top().text.WriteString(text) }

func (l *layout) note(label, text string) { l.notes = append(l.notes, labelled{label, []string{text}}) }

// setAside notes an aside, or continues the last if nothing stands between
// the two: Word splits deleted text and a field's code anywhere, as it does words.
func (l *layout) setAside(label, text string) {
	if here := (position{l.top(), l.top().text.Len()}); here != l.asideAt || l.notes[l.aside].label != label || label == "Author" {
		l.aside, l.asideAt = len(l.notes), here
		l.note(label, "")
	}
	l.notes[l.aside].pieces = append(l.notes[l.aside].pieces, text)
}

func (l *layout) endLine() {
	if text := l.top().text.String(); text != "" && !strings.HasSuffix(text, "\n") {
		l.text("\n")
	}
}

func (l *layout) open(r role, label string) {
	switch r {
	case paragraph:
		l.endLine()
	case lineBreak:
		l.text("\n")
	case tab:
		l.text("\t")
	case space:
		l.text(" ")
	case cell, tableRow, aside:
		l.stack = append(l.stack, &frame{role: r, label: label})
	}
}

func (l *layout) close(r role) {
	if r == paragraph {
		l.endLine()
	}
	if len(l.stack) == 0 || l.top().role != r { // HTML need not close what it opens
		return
	}
	f := l.top()
	l.stack = l.stack[:len(l.stack)-1]
	switch text := f.text.String(); {
	case r == aside:
		l.setAside(f.label, text)
	case r == cell && l.top().role == tableRow:
		l.top().cells = append(l.top().cells, text)
	case len(f.cells) == 1: // a table that only frames its content keeps its lines
		l.line(text + f.cells[0])
	default:
		l.line(text)
		l.line(row(f.cells))
	}
}

func (l *layout) line(text string) {
	if strings.TrimSpace(text) != "" {
		l.endLine()
		l.text(text)
		l.endLine()
	}
}

// flush writes the text, and then the notes.
func (l *layout) flush(r *reading) {
	for len(l.stack) > 0 {
		l.close(l.top().role)
	}
	r.line(l.body.text.String())
	for _, n := range l.notes {
		if value := strings.Join(n.pieces, ""); n.label == latitude {
			r.position(value)
		} else {
			r.note(n.label, value)
		}
	}
}
