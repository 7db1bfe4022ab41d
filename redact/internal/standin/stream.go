package standin

import (
	"strings"

	"github.com/sluice-proxy/sluice/detect"
)

// A Stream restores one text that arrives in pieces. However the text is cut, the result is the same.
type Stream struct {
	held string
	scanner
}

// A Way says how a Stream restores.
type Way struct {
	Table *Table
	// Archive, if set, knows the stand-ins of earlier requests.
	Archive *Archive
	// Escape, if set, says that the text is source code, and writes a value for it.
	Escape func(string) string
	// Restored, if set, is called with each piece that is telling enough to be looked for again.
	Restored func(kind detect.Kind, actual, standIn string)
}

// Holding reports whether the stream has kept text back.
func (s *Stream) Holding() bool { return s.held != "" }

// Push takes the next piece, or the final one, and returns all that is ready to be passed on.
func (s *Stream) Push(piece string, final bool, way Way) string {
	c := &cursor{text: s.held + piece, escaped: way.Escape != nil}
	s.held = ""
	var out strings.Builder
	copied := 0
	var only *index
	if way.Archive == nil {
		only = &way.Table.standIns
	}
	for s.skip(c, only); c.at < len(c.text); s.skip(c, only) {
		start := c.at
		m := way.read(c, s.before)
		if c.at = start; c.ranOut && !final {
			s.held, c.text = strings.Clone(c.text[start:]), c.text[:start]
			break
		}
		if m.swap == nil || m.swap.withdrawn {
			s.step(c)
			continue
		}
		actual, end := m.restore(c)
		if way.Restored != nil && !m.swap.vague {
			way.Restored(m.swap.from.kind, actual+c.plain(end, m.after), c.plain(start, m.after))
		}
		if way.Escape != nil {
			actual = way.Escape(actual)
		}
		out.WriteString(c.text[copied:start])
		out.WriteString(actual)
		for copied = end; c.at < m.after; {
			s.step(c)
		}
	}
	if copied == 0 {
		return c.text
	}
	out.WriteString(c.text[copied:])
	return out.String()
}

func (w Way) read(c *cursor, before rune) (m match) {
	start := c.at
	if w.Table != nil {
		m = w.Table.standIns.read(c, before)
	}
	if m.swap == nil && w.Archive != nil {
		c.at = start
		m = w.Archive.read(c, before)
	}
	return m
}

// restore returns the real text for a stand-in, and up to where it replaces the text.
func (m match) restore(c *cursor) (actual string, end int) {
	written := c.plain(m.start, m.end)
	switch r := m.reading; m.swap.form {
	case digits:
		return withLastDigits(written, m.swap.actual), m.end
	case day:
		return c.plain(m.start, r.dayStart) + r.writeDay(c.text, m.swap.actual) + c.plain(r.dayEnd, m.end), m.end
	}
	actual = m.swap.realFor(written)
	if m.swap.dropsEndings && isVowel(firstRune(c.plain(m.end, m.after))) {
		return actual, m.after
	}
	return actual, m.end
}

// MayRestore reports whether a whole text, or with escaped its JSON source, holds a stand-in.
func (w Way) MayRestore(text string, escaped bool) bool {
	if w.Archive != nil {
		return true
	}
	for range w.Table.standIns.all(text, escaped) {
		return true
	}
	return false
}
