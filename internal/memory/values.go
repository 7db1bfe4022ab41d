package memory

import (
	"strings"
	"unicode/utf8"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/redact"
	"github.com/sluice-proxy/sluice/router"
)

// Values are the personal values of a conversation. A record is stored with their places, because on its own
// it may lack the words that let a detector find them. The zero Values is empty.
type Values struct {
	index redact.Index //nolint:staticcheck // it is deprecated only for other programs
}

// Add takes in what was found in a text. A person is then known by each part of their name too.
func (v *Values) Add(text string, findings []detect.Finding) {
	for _, f := range findings {
		value := text[f.Start:f.End]
		if v.index.Add(f.Kind, value); f.Kind == detect.Person {
			for _, part := range strings.Fields(value) {
				v.index.Add(f.Kind, part)
			}
		}
	}
}

// Find returns the places of the values in a text.
func (v *Values) Find(text string) []detect.Finding { return v.index.FindRestored(text) }

func levelWith(level router.Level, findings []detect.Finding) router.Level {
	if len(findings) > 0 {
		return max(level, router.S2)
	}
	return max(level, router.S1)
}

// A Passage is a text with the places of its values.
type Passage struct {
	Text     string
	Findings []detect.Finding
}

// Append adds a separator, if p is not empty, and then from.Text[start:end]. The range is narrowed
// to whole characters. A value that it cuts through stays a finding, or its remains would go out in the clear.
func (p *Passage) Append(separator string, from Passage, start, end int) {
	for start < end && !utf8.RuneStart(from.Text[start]) {
		start++
	}
	for start < end && end < len(from.Text) && !utf8.RuneStart(from.Text[end]) {
		end--
	}
	if p.Text != "" {
		p.Text += separator
	}
	shift := len(p.Text) - start
	for _, f := range from.Findings {
		if f.Start, f.End = max(f.Start, start)+shift, min(f.End, end)+shift; f.Start < f.End {
			p.Findings = append(p.Findings, f)
		}
	}
	p.Text += from.Text[start:end]
}

// cut returns up to size bytes of the passage from start.
func (p Passage) cut(start, size int) (part Passage) {
	part.Append("", p, start, min(start+size, len(p.Text)))
	return part
}
