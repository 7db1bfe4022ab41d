package rules

import "strings"

// A table is a run of lines with equally many cells, as in CSV and Markdown.
type table struct {
	header     string
	separator  byte
	cells      int
	start, end int // of the rows read so far
}

const (
	maxRow   = 1 << 10
	maxTable = 1 << 20 // how far above a cell its heading may be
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
		return ""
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
	if len(rest) > 40 {
		return ""
	}
	return rest
}

// findHeader walks up from a row to the table's first line, or to the rows already read.
func (s *scanner) findHeader(start int, row string, separator byte) {
	t := table{separator: separator, cells: cells(row, separator), start: start, end: start + len(row) + 1}
	// Stopping at the last table keeps rows with several kinds of separator from being read over and over.
	for t.start > 0 && start-t.start < maxTable && t.start >= s.table.end {
		above := s.rowStart(t.start - 1)
		if above < 0 || cells(s.text[above:t.start-1], separator) != t.cells {
			break
		}
		if above < s.table.end {
			if s.table.separator == separator {
				t.start, t.header = s.table.start, s.table.header
			}
			break
		}
		t.start, t.header = above, s.text[above:t.start-1]
	}
	if count(t.header, digit) > 4 || strings.ContainsAny(t.header, "={:") {
		t.header = "" // a row of data or a line of code
	}
	s.table = t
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

// passwordColumn records the cells below a table's "password" heading.
func (s *scanner) passwordColumn(start, end int) {
	separator := s.at(s.back(start, 2, 0, ` "`) - 1)
	if !among(separator, ",;\t|") || !s.oneOf(s.skip(end, 24, 0, ` "`), ",;\t|\r\n") {
		return
	}
	top := s.rowStart(start)
	if top < 0 || top < s.read.column {
		return
	}
	header := s.restOfLine(top, maxRow)
	if s.read.column = top + len(header); !only(header, alnum, ",;\t| _-\"") || s.is(top, space) {
		return
	}
	column, columns := cells(s.text[top:s.back(start, 1, 0, `"`)], separator)-1, cells(header, separator)
	for i := s.skip(top+len(header), 2, 0, "\r\n"); i < min(len(s.text), top+maxTable); {
		row := s.restOfLine(i, maxRow)
		if cells(row, separator) != columns {
			return
		}
		from, to := 0, len(row)
		for k, seen, quoted := 0, 0, false; k < to; k++ {
			if quoted = quoted != (row[k] == '"'); row[k] == separator && !quoted {
				if seen++; seen == column {
					from = k + 1
				} else if seen > column {
					to = k
				}
			}
		}
		first := s.skip(i+from, to-from, 0, " \"`")
		if cell := strings.TrimRight(s.text[first:i+to], " \"`"); s.isStrong(cell) && classOf(cell)&space == 0 && !s.isExample(cell) && !isCode(cell) && len(cell) < 32 {
			s.add(kindPassword, first, first+len(cell), "password-column")
		}
		i = s.skip(i+len(row), 2, 0, "\r\n")
		s.read.column = i
	}
}
