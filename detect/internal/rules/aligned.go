package rules

import (
	"strings"
	"unicode/utf8"
)

// Tools such as kubectl, and people who type a table, part its columns by two or more spaces.

// An alignedCell is row[from:to], which starts and ends at these character positions.
type alignedCell struct{ from, to, left, right int }

const maxColumns = 16

// alignedCells appends the cells of a row.
func alignedCells(cells []alignedCell, row string) []alignedCell {
	for i, position := 0, 0; i < len(row) && len(cells) < maxColumns; {
		if row[i] == ' ' {
			i, position = i+1, position+1
			continue
		}
		text, _, _ := strings.Cut(row[i:], "  ")
		text = strings.TrimRight(text, " \r")
		width := utf8.RuneCountInString(text)
		if text == "" {
			break
		}
		cells = append(cells, alignedCell{i, i + len(text), position, position + width})
		i, position = i+len(text), position+width
	}
	return cells
}

// counterpart returns the cell of other that is in the same column as row[k]: by its place if no cell is empty, else by its position.
func counterpart(row []alignedCell, k int, other []alignedCell) (alignedCell, bool) {
	if len(row) == len(other) {
		return other[k], true
	}
	for _, c := range other {
		if c.left == row[k].left || c.right == row[k].right {
			return c, true
		}
	}
	return alignedCell{}, false
}

func isAlignedRow(line string) bool { return strings.Contains(strings.TrimSpace(line), "  ") }

// isHeader tells a row of headings from one of data or code.
func isHeader(line string) bool {
	return only(line, letter|wide|space, "_-./()#'") && isAlignedRow(line)
}

// alignedHeading returns the heading above the cell that starts at i, if there is one.
func (s *scanner) alignedHeading(i int) string {
	if edge := s.back(i, 2, 0, "(+"); s.before(edge, 2) != "  " && s.at(edge-1) != '\n' {
		return ""
	}
	start := s.rowStart(i)
	if start <= 0 {
		return ""
	}
	row := s.restOfLine(start, maxRow)
	if !isAlignedRow(row) {
		return ""
	}
	if t := &s.aligned; start < t.start || start >= t.end {
		s.findAlignedHeader(start, start+len(row)+1)
	}
	var buf [2][maxColumns]alignedCell
	cells, headings := alignedCells(buf[0][:0], row), alignedCells(buf[1][:0], s.aligned.header)
	for k, c := range cells {
		if c.from <= i-start && i-start < c.to {
			if h, ok := counterpart(cells, k, headings); ok {
				return s.aligned.header[h.from:h.to]
			}
		}
	}
	return ""
}

// findAlignedHeader walks up from the row text[start:end] to the table's first line, or to the rows already read.
func (s *scanner) findAlignedHeader(start, end int) {
	t := table{start: start, end: end}
	for t.start > 0 && start-t.start < maxTable {
		above := s.rowStart(t.start - 1)
		if above >= 0 && above < s.aligned.end {
			if above >= s.aligned.start {
				t.start, t.header = s.aligned.start, s.aligned.header
			}
			break
		}
		if above < 0 {
			break
		}
		line := s.text[above : t.start-1]
		if underline := strings.Contains(line, "--") && only(line, space, "-"); !underline {
			if !isAlignedRow(line) {
				break
			}
			t.header = line
		}
		t.start = above
	}
	if !isHeader(t.header) {
		t.header = ""
	}
	s.aligned = t
}

// alignedPasswords records the cells below the heading whose word for "password" is text[start:end].
func (s *scanner) alignedPasswords(start, end int) {
	if start < s.read.aligned || s.after(end, 2) != "  " && !s.oneOf(end, "\r\n") {
		return
	}
	top := s.rowStart(start)
	if top < 0 {
		return
	}
	header := s.restOfLine(top, maxRow)
	if s.read.aligned = top + len(header); !isHeader(header) || s.at(top) == '\t' { // a tab indents a Go struct
		return
	}
	var buf [2][maxColumns]alignedCell
	headings, column := alignedCells(buf[0][:0], header), -1
	for k, h := range headings {
		qualifier := strings.Trim(header[min(h.from, start-top):start-top], " _-")
		if h.to == end-top && (qualifier == "" || s.in("password-qualifier", qualifier)) {
			column = k
		}
	}
	for i := s.skip(top+len(header), 2, 0, "\r\n"); column >= 0 && i < min(len(s.text), top+maxTable); s.read.aligned = i {
		row := s.restOfLine(i, maxRow)
		if !isAlignedRow(row) && !strings.HasPrefix(row, "--") {
			return
		}
		if c, ok := counterpart(headings, column, alignedCells(buf[1][:0], row)); ok && s.isPasswordCell(row[c.from:c.to]) && !s.in("product", strings.TrimRight(row[c.from:c.to], "0123456789")) {
			s.add(kindPassword, i+c.from, i+c.to, "password-column")
		}
		i = s.skip(i+len(row), 2, 0, "\r\n")
	}
}
