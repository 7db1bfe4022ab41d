package extract

import (
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/klippa-app/go-pdfium/responses"
)

// A PDF has only letters and their places. This file works out from those where
// a table's cells end, and which lines merely wrapped, perhaps in the middle of a value.

type pdfChar = responses.GetPageTextStructuredChar

// A pdfLine is a line of a page. Its measures are in points.
type pdfLine struct {
	text                        []byte
	left, right, bottom, height float64
	firstWordEnd                float64
	hasSpace, hasCells          bool
}

// pdfHyphen is what PDFium gives for a hyphen at the end of a line. It leaves out that line's ending.
const pdfHyphen = "\x02"

func pageText(chars []*pdfChar, pageWidth float64) string {
	lines := splitLines(chars)
	margin := 0.7 * pageWidth // a page of short lines has none that wrapped
	for _, l := range lines {
		margin = max(margin, l.right)
	}
	var out strings.Builder
	for i, l := range lines {
		if i > 0 {
			out.WriteString(lines[i-1].jointTo(l, margin))
		}
		out.Write(l.text)
	}
	return ligatures.Replace(out.String())
}

var ligatures = strings.NewReplacer("ﬀ", "ff", "ﬁ", "fi", "ﬂ", "fl", "ﬃ", "ffi", "ﬄ", "ffl")

func splitLines(chars []*pdfChar) []*pdfLine {
	var lines []*pdfLine
	var line *pdfLine
	var blank *pdfChar // since the last letter
	spelled := spellsSpaces(chars)
	for i, c := range chars {
		switch box := c.PointPosition; c.Text {
		case "", "\r":
		case "\n":
			line, blank = nil, nil
		case " ", "\t":
			if blank == nil || !isInferred(c) {
				blank = c
			}
		case pdfHyphen, "\ufffe":
			// Before a small letter it only split a word. Otherwise it belongs to the text, as in Anne-Marie.
			if line != nil && (i+1 == len(chars) || strings.ToUpper(chars[i+1].Text) == chars[i+1].Text) {
				line.text = append(line.text, '-')
			}
		default:
			if line == nil {
				line = &pdfLine{left: box.Left}
				lines = append(lines, line)
			} else if blank != nil {
				line.separate(box.Left-line.right, max(line.height, box.Top-box.Bottom), spelled && isInferred(blank))
			}
			line.text, line.right, line.bottom, line.height = append(line.text, c.Text...), box.Right, box.Bottom, max(line.height, box.Top-box.Bottom)
			if blank = nil; !line.hasSpace {
				line.firstWordEnd = box.Right
			}
		}
	}
	return lines
}

// isInferred reports whether a space is not in the file, but was added by PDFium for a gap.
func isInferred(space *pdfChar) bool { return space.PointPosition.Left == space.PointPosition.Right }

// spellsSpaces reports whether a page has characters between its words, as most programs
// write it. A gap without one is then between two cells, however narrow it is.
func spellsSpaces(chars []*pdfChar) bool {
	spaces, inferred := 0, 0
	for _, c := range chars {
		if c.Text == " " {
			if spaces++; isInferred(c) {
				inferred++
			}
		}
	}
	return 5*inferred < 4*spaces
}

func (l *pdfLine) separate(gap, height float64, betweenObjects bool) {
	if l.hasSpace = true; gap > 2*height || betweenObjects && gap > height/3 {
		l.text, l.hasCells = append(l.text, '\t'), true
	} else {
		l.text = append(l.text, ' ')
	}
}

// jointTo returns what stands between a line and the next. A line has wrapped if the next one's first word would not have fitted on it.
func (l *pdfLine) jointTo(next *pdfLine, margin float64) string {
	wrapped := l.right+l.height/2+next.firstWordEnd-next.left > margin && next.left < l.right && math.Abs(l.bottom-next.bottom) < 2.2*max(l.height, next.height)
	last, _ := utf8.DecodeLastRune(l.text)
	switch {
	case !wrapped || l.hasCells || next.hasCells:
		return "\n"
	case last == '-' && l.hasSpace, unicode.In(last, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
		return ""
	case !l.hasSpace && margin-l.right < l.height: // one token that is longer than the line
		return ""
	case !l.hasSpace:
		return "\n"
	}
	return " "
}

// isGarbled reports whether a page's fonts gave the numbers of their glyphs in place of letters.
func isGarbled(text string) bool {
	odd, all := 0, 0
	for _, c := range text {
		if all++; c == utf8.RuneError || unicode.IsControl(c) && c != '\n' && c != '\t' || c >= 0xe000 && unicode.Is(unicode.Co, c) {
			odd++
		}
	}
	return 10*odd > all
}
