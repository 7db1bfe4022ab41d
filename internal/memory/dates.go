package memory

import (
	_ "embed"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

//go:embed months.txt
var monthLines string

// A period is the date that a question names, or that a record has. Parts that are not named are 0.
type period struct{ year, month, day int16 }

var monthNames = sync.OnceValue(func() map[string]int16 {
	names := map[string]int16{}
	for line := range strings.Lines(monthLines) {
		if line[0] != '#' {
			for i, name := range strings.Fields(fold(line)) {
				names[name] = int16(i + 1)
			}
		}
	}
	return names
})

func monthNamed(word string) int16 {
	month := monthNames()[word]
	for end := len(word); month == 0 && end > 2; end-- {
		month = monthNames()[word[:end]+"*"]
	}
	return month
}

// numericDates match 2026-05-08, 8.5.2026, 2026年5月8日, 5월 8일 and ngày 8 tháng 5.
var numericDates = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		regexp.MustCompile(`\b(?P<year>\d{4})-(?P<month>\d\d)(?:-(?P<day>\d\d))?\b`),
		regexp.MustCompile(`\b(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4})\b`),
		regexp.MustCompile(`(?:(?P<year>\d{4}) ?[年년] ?)?(?P<month>\d\d?) ?[月월](?: ?(?P<day>\d\d?) ?[日일号])?`),
		regexp.MustCompile(`(?:(?P<day>\d\d?) )?thang (?P<month>\d\d?)(?: nam (?P<year>\d{4}))?`),
	}
})

// periodIn finds the first date in a folded text.
func periodIn(text string) (p period) {
	number := func(word string, low, high int) int16 {
		if n, err := strconv.Atoi(strings.TrimRight(word, "stndrhe")); err == nil && n >= low && n <= high { // 1st, 1er
			return int16(n)
		}
		return 0
	}
	for _, pattern := range numericDates() {
		if m := pattern.FindStringSubmatch(text); m != nil {
			part := func(name string) string { return m[pattern.SubexpIndex(name)] }
			return period{number(part("year"), 1970, 2200), number(part("month"), 1, 12), number(part("day"), 1, 31)}
		}
	}
	var words []string
	for word := range runs(text) {
		if word != "of" && word != "de" { // 8 de mayo
			words = append(words, word)
		}
	}
	words = append(words, "")
	for i, word := range words[:len(words)-1] {
		if p.year == 0 {
			p.year = number(word, 1970, 2200)
		}
		if month := monthNamed(word); month > 0 && p.month == 0 && (i > 0 || word != "may") {
			p.month, p.day = month, max(number(words[max(i-1, 0)], 1, 31), number(words[i+1], 1, 31))
		}
	}
	return p
}

// closeness says how well a record's date fits the period: 1 for its month or year, and 2 for its very days.
func (p period) closeness(date period) int {
	switch {
	case p.year == 0 && p.month == 0, p.year != 0 && p.year != date.year, p.month != 0 && p.month != date.month:
		return 0
	case p.day != 0 && date.day >= p.day-1 && date.day <= p.day+3: // people tell of a day during the next few
		return 2
	}
	return 1
}
