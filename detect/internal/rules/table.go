package rules

import (
	"strings"
	"unicode/utf8"
)

// A table is a run of lines with equally many cells, as in CSV and Markdown.
type table struct {
	header     string
	separator  byte
	cells      int
	start, end int // of the rows read so far
}

const (
	maxRow   = 1 << 10
	maxTable = 1 << 20 // how much of a table is walked row by row
)

// heading returns the heading of the column whose cell starts at i, if there is one.
func (s *scanner) heading(i int) string {
	edge := s.back(s.back(i, 2, 0, `"(+`), 24, 0, " ") - 1
	separator := s.at(edge)
	if separator == '\n' {
		line := s.restOfLine(i, maxRow)
		if n := strings.IndexAny(line, ",;\t|"); n >= 0 {
			separator = line[n]
		}
	}
	if !among(separator, ",;\t|") {
		return s.alignedHeading(i)
	}
	start := s.rowStart(i)
	if start <= 0 {
		return ""
	}
	row := s.restOfLine(start, maxRow)
	if t := &s.table; t.separator != separator || start < t.start || start >= t.end {
		s.findHeader(start, row, separator)
	}
	rest := s.table.header
	for range cells(s.text[start:edge+1], separator) - 1 {
		_, rest, _ = strings.Cut(rest, s.text[edge:edge+1])
	}
	if n := strings.IndexByte(rest, separator); n >= 0 {
		rest = rest[:n]
	}
	if utf8.RuneCountInString(rest) > 40 {
		return ""
	}
	return rest
}

// findHeader walks up from a row to the table's first line, or to the rows already read.
func (s *scanner) findHeader(start int, row string, separator byte) {
	t := table{separator: separator, cells: cells(row, separator), start: start, end: start + len(row) + 1}
	// Stopping at the last table keeps rows with several kinds of separator from being read over and over.
	for leapt := false; t.start > 0 && t.start >= s.table.end; {
		if !leapt && start-t.start >= maxTable {
			t.start, leapt = s.leapUp(t), true
			continue
		}
		above := s.rowStart(t.start - 1)
		if above >= 0 {
			if line, ok := insideJSON(s.text[above : t.start-1]); ok && cells(line, separator) == t.cells {
				t.header = line
				break
			}
		}
		if above < 0 || cells(s.text[above:t.start-1], separator) != t.cells && !isRule(s.text[above:t.start-1]) {
			break
		}
		if above < s.table.end {
			if s.table.separator == separator {
				t.start, t.header = s.table.start, s.table.header
			}
			break
		}
		if line := s.text[above : t.start-1]; !isRule(line) {
			t.header = line
		}
		t.start = above
	}
	if count(t.header, digit) > 4 || strings.ContainsAny(t.header, "={:") {
		t.header = "" // a row of data or a line of code
	}
	s.table = t
}

// leapUp returns the start of a row near the top of a very long table. It looks at one row in each stride,
// because every chunk of a large text has to find the header anew.
func (s *scanner) leapUp(t table) int {
	const stride = maxTable / 16
	for t.start-stride > s.table.end {
		above := s.rowStart(t.start - stride)
		if above <= s.table.end || cells(s.restOfLine(above, maxRow), t.separator) != t.cells {
			break
		}
		t.start = above
	}
	return t.start
}

// insideJSON returns the start of a JSON string that goes on past the line's end, as when a tool wraps a file in {"output":"…
func insideJSON(line string) (string, bool) {
	at := max(strings.LastIndex(line, `":"`)+len(`":"`), strings.LastIndex(line, `": "`)+len(`": "`))
	if at <= len(`": "`) {
		return "", false
	}
	return line[at:], true
}

// rowStart returns the start of the line that holds i, or -1 if that is too far for a row.
func (s *scanner) rowStart(i int) int {
	window := s.before(i, maxRow)
	if len(window) == maxRow && strings.IndexByte(window, '\n') < 0 {
		return -1
	}
	return i - len(window) + strings.LastIndexByte(window, '\n') + 1
}

func cells(row string, separator byte) int {
	n, quoted := 1, false
	for i := range len(row) {
		if row[i] == '"' {
			quoted = !quoted
		} else if row[i] == separator && !quoted {
			n++
		}
	}
	return n
}

// isRule reports whether line is one that psql or mysql draws above or below a table's header.
func isRule(line string) bool { return strings.Contains(line, "-+-") && only(line, space, "-+") }

// cell returns the range of a row's cell, counted from 0.
func cell(row string, separator byte, column int) (from, to int) {
	seen, quoted := 0, false
	for i := range len(row) {
		if quoted = quoted != (row[i] == '"'); row[i] != separator || quoted {
			continue
		}
		if seen++; seen == column {
			from = i + 1
		} else if seen > column {
			return from, i
		}
	}
	return from, len(row)
}
