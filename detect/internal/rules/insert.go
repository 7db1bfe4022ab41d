package rules

import (
	"slices"
	"strings"
)

// An insertedCell is a value in an SQL statement whose column says what it is.
type insertedCell struct {
	start, end int
	meaning
}

// insert reads the statement whose INTO is text[start:end]. Its columns' names are too far from
// most of its values to be found as their cues.
func (s *scanner) insert(start, end int) {
	if start < s.read.insert || !strings.EqualFold(s.wordBefore(start), "insert") {
		return
	}
	open := s.skip(end, 128, alnum|space, "_.`\"[]")
	closed := s.skip(open+1, maxRow, alnum|space, "_,`\"[]")
	i := s.skip(closed+1, 64, space, "")
	if s.at(open) != '(' || s.at(closed) != ')' || !s.follows(i, "values") {
		return
	}
	columns := strings.Split(s.text[open+1:closed], ",")
	meanings := make([]meaning, len(columns))
	for k, name := range columns {
		columns[k] = strings.Trim(name, " \t\r\n`\"[]")
		meanings[k] = s.meaningOf(columns[k])
	}
	s.inserted = s.inserted[:0]
	for i = s.skip(i+len("values"), 64, space, ""); s.at(i) == '(' && i-start < maxTable; i = s.skip(i+1, 64, space, ",") {
		for k := 0; s.oneOf(i, "(,") && k < len(columns); k++ {
			first := s.skip(i+1, 64, space, "")
			i = s.sqlValueEnd(first)
			s.insertedValue(columns[k], meanings[k], first, i)
		}
	}
	s.read.insert = i
}

func (s *scanner) insertedValue(column string, m meaning, start, end int) {
	if m != noCue && !m.harmless() {
		s.inserted = append(s.inserted, insertedCell{start, end, m})
	}
	// Seed data is mostly made up, so a password in it does not keep the request local.
	if name := column[strings.LastIndexByte(column, '_')+1:]; s.in("password", name) {
		if v := s.value(start); v.quoted && s.isPasswordCell(v.text) {
			s.add(kindSecret, v.start, v.end, "password-column")
		}
	}
}

// sqlValueEnd returns the place of the comma or bracket that ends the value at i.
func (s *scanner) sqlValueEnd(i int) int {
	depth, quoted := 0, false
	for limit := min(len(s.text), i+maxValue); i < limit; i++ {
		switch c := s.text[i]; {
		case c == '\'':
			quoted = !quoted
		case quoted:
		case depth == 0 && (c == ',' || c == ')'):
			return i
		case c == '(':
			depth++
		case c == ')':
			depth--
		}
	}
	return i
}

// insertedAs returns what the column of the value at i says, if that lies in the last INSERT.
func (s *scanner) insertedAs(i int) meaning {
	k, _ := slices.BinarySearchFunc(s.inserted, i, func(c insertedCell, i int) int { return c.end - 1 - i })
	if k < len(s.inserted) && s.inserted[k].start <= i {
		return s.inserted[k].meaning
	}
	return noCue
}
