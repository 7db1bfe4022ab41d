package rules

import "strings"

// A password also stands in a table or a form, with no operator and no verb to tie it to its name.

// passwordField checks for the values of the heading or label text[start:end].
func (s *scanner) passwordField(start, end int) {
	s.passwordColumn(start, end)
	// Tables in docs give examples in the same way, so these are hidden without keeping the request local.
	if v := s.fieldValue(start, end); s.isPasswordCell(v.text) && classOf(v.text)&letter != 0 && (!isNumberedName(v) || isMixed(v.text)) {
		s.add(kindSecret, v.start, v.end, "password-field")
	}
}

// passwordColumn records the cells below a table's "password" heading.
func (s *scanner) passwordColumn(start, end int) {
	s.alignedPasswords(start, end)
	left := s.back(start, 2, 0, ` "`)
	if s.oneOf(start-1, "_ ") && s.in("password-qualifier", s.wordBefore(start)) {
		left = s.back(start-1-len(s.wordBefore(start)), 24, 0, ` "`)
	} else if s.at(left-1) == ' ' {
		left = s.back(left, 24, 0, " ")
	}
	separator := s.at(left - 1)
	if !among(separator, ",;\t|") || !s.oneOf(s.skip(end, 24, 0, ` "`), ",;\t|\r\n") {
		return
	}
	top := s.rowStart(start)
	if top < 0 || top < s.read.column {
		return
	}
	header := s.restOfLine(top, maxRow)
	i := s.skip(top+len(header), 2, 0, "\r\n")
	code := s.is(top, space) && !isRule(s.restOfLine(i, maxRow)) // an indented list of arguments
	if s.read.column = top + len(header); code || !only(header, alnum|wide, ",;\t| _-\"") {
		return
	}
	column, columns := cells(s.text[top:left], separator)-1, cells(header, separator)
	for i < min(len(s.text), top+maxTable) {
		row := s.restOfLine(i, maxRow)
		if cells(row, separator) == columns {
			from, to := cell(row, separator, column)
			first := s.skip(i+from, to-from, 0, " \"`")
			if text := strings.TrimRight(s.text[first:i+to], " \"`"); s.isPasswordCell(text) {
				s.add(kindPassword, first, first+len(text), "password-column")
			}
		} else if !isRule(row) {
			return
		}
		i = s.skip(i+len(row), 2, 0, "\r\n")
		s.read.column = i
	}
}

// isPasswordCell leaves out long values, since what a database keeps under "password" is mostly a hash.
func (s *scanner) isPasswordCell(text string) bool {
	return len(text) < 32 && s.isStrong(text) && classOf(text)&space == 0 && !s.isExample(text) && !isCode(text)
}

// fieldValue returns the one word that fills the cell or the line after the label text[start:end].
func (s *scanner) fieldValue(start, end int) value {
	i := s.skip(end, 40, 0, " *:")
	switch {
	case s.at(i) == '|' && s.at(i+1) != '|':
		if v := s.value(s.skipBlanks(i + 1)); s.at(s.skip(v.end, 64, 0, " `")) == '|' {
			return v
		}
	case hasAnyPrefix(s.after(i, 5), "</td>", "</th>"):
		if next := s.skip(i+5, 40, space, ""); s.follows(next, "<td>") {
			return s.value(next + len("<td>"))
		}
	case s.at(i) == '(' && i > end: // Password (new): …
		if closed := s.skip(i+1, 24, letter, " "); s.after(closed, 3) == "): " {
			return s.value(closed + 3)
		}
	case s.oneOf(i, "\r\n") && s.at(s.back(start, 12, letter, " _")-1) == '\n':
		if v := s.value(s.skip(i, 2, 0, "\r\n")); s.oneOf(v.end, "\r\n") && s.at(v.start-1) == '\n' && only(v.text, alnum, "!@#$%^&*") {
			return v
		}
	}
	return value{}
}
