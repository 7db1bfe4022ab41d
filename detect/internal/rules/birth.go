package rules

import (
	"regexp"
	"strings"
	"sync"
)

var datePattern = sync.OnceValue(func() *regexp.Regexp {
	month := `(?:` + strings.Join(load().lists["month"], "|") + `)\pL*\.?`
	const day, year = `\d\d?(?:st|nd|rd|th|er|\.)?`, `(?:19|20)\d\d`
	return regexp.MustCompile(`(?i)` + strings.Join([]string{
		`\b` + day + `[ /-]?(?:of |de )?` + month + `,?[ /-]?(?:de |of )?` + year,
		`\b` + month + `[ /-](?:the )?` + day + `,?[ /-]?` + year,
		year + ` ?[年년] ?\d\d? ?[月월] ?\d\d? ?[日号일]?`,
		year + `[ ./-]\d\d?[ ./-]\d\d?`,
		year + `[ -]` + month + `[ -]\d\d?\b`,
		`\b\d\d?(?:[ ./-]|\. )\d\d?(?:[ ./-]|\. )(?:` + year + `|\d\d)\b`,
		`\b(?:` + year + `[01]\d[0-3]\d|[0-3]\d[0-3]\d` + year + `)\b`,
	}, "|"))
})

// birthDate records the date that n is a part of, if the words around say that it is a birth date.
func (s *scanner) birthDate(n *number) {
	dated := n.is(8) || n.groups >= 3 && n.size[0] <= 2 && n.size[1] <= 2
	for i := range min(n.groups, 3) {
		dated = dated || n.size[i] == 4 && isYear(n.value(i))
	}
	if !dated || n.start < s.read.birth {
		return
	}
	ahead := s.after(n.stop(), 20)
	if s.cue(n.start) != cueBirth && !strings.Contains(ahead, "出生") && !strings.Contains(ahead, "日生") && !s.datedCell(n) {
		return
	}
	from := n.start - len(s.before(n.start, 24))
	s.read.birth = n.end[0]
	for _, m := range datePattern().FindAllStringIndex(s.text[from:min(n.start+24, len(s.text))], -1) {
		if start, end := from+m[0], from+m[1]; start < n.end[0] && n.start < end {
			s.add(kindDOB, start, end, "birth-date")
			s.read.number, s.read.code = end, end
		}
	}
}

// datedCell reports whether n is the year of a date in words under a heading such as "Born".
func (s *scanner) datedCell(n *number) bool {
	start := s.skipBlanks(s.back(n.start, 20, alnum, " ,"))
	return start < n.start && s.oneOf(s.back(start, 8, 0, " ")-1, "|\t") && s.cue(start) == cueBirth
}
