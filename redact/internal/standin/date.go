package standin

import (
	_ "embed"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A birth date this late is too likely to be some other date in the answer: an appointment, a delivery.
const firstRecentYear = 2025

// maxDates is how many birth dates of one request get stand-ins. Each stand-in is a real day, which an answer may name for
// another reason, and nothing in the answer tells the two apart. This many are one day in 200 of a lifetime.
const maxDates = 128

type date struct{ year, month, day int }

func (d date) String() string { return fmt.Sprintf("%04d-%02d-%02d", d.year, d.month, d.day) }

func (d date) lastDay() int {
	return time.Date(d.year, time.Month(d.month)+1, 0, 0, 0, 0, 0, time.UTC).Day()
}

// birthDate moves a date within its month, so that only the day's number changes, in any language.
func (t *Table) birthDate(text string) (string, bool) {
	c := &cursor{text: text}
	readings := readDate(c)
	// 03/04/1987 is in March or in April, and a model that rewrites it picks one.
	if len(readings) != 1 || readings[0].year >= firstRecentYear || strings.ContainsFunc(text[c.at:], isDigit) {
		return "", false
	}
	actual := readings[0]
	s := t.swapFor(actual.String(), func() swap {
		t.dates++
		return swap{form: day, standIn: t.move(actual.date).String(), withdrawn: t.dates > maxDates && !t.OneWay}
	})
	if s == nil {
		return "", false
	}
	return text[:actual.dayStart] + actual.writeDay(text, s.standIn) + text[actual.dayEnd:], true
}

// move turns a stretch of days like a ring, so that no two dates meet. Within a stretch, days have
// as many digits, and either all or none could be read as a month.
func (t *Table) move(d date) date {
	starts := []int{1, 10, 13, 21, d.lastDay() + 1}
	i := slices.IndexFunc(starts, func(start int) bool { return start > d.day })
	first, days := starts[i-1], starts[i]-starts[i-1]
	by := 1 + roll(t.dice("date", date{d.year, d.month, first}.String()), days-1)
	d.day = first + (d.day-first+by)%days
	return d
}

// A reading is one way to understand a written date. Its day, with any ordinal ending, is text[dayStart:dayEnd].
type reading struct {
	date
	dayStart, dayEnd int
}

// writeDay returns the day of another date, in ISO form, written as the reading's day is in text.
func (r reading) writeDay(text, other string) string {
	written, number := text[r.dayStart:r.dayEnd], other[len(other)-2:]
	if written[0] != '0' {
		number = strings.TrimPrefix(number, "0")
	}
	ending := strings.TrimLeftFunc(written, isDigit)
	if ending == "" || strings.EqualFold(ending, "er") {
		return number
	}
	ordinal := "th"
	if last := other[len(other)-1]; other[len(other)-2] != '1' && '1' <= last && last <= '3' {
		ordinal = []string{"st", "nd", "rd"}[last-'1']
	}
	if caseOf(ending) == upper {
		ordinal = strings.ToUpper(ordinal)
	}
	return number + ordinal
}

// A datePart is a number, or a month's name, which has no digits.
type datePart struct {
	value, digits int
	start, end    int
	before        string // what separates it from the part before
}

// split cuts eight digits into their parts: 19870312, or 12031987.
func (p datePart) split() [3]datePart {
	at := func(from, digits int) datePart {
		value := p.value / int(math.Pow10(8-from-digits)) % int(math.Pow10(digits))
		return datePart{value: value, digits: digits, start: p.start + from, end: p.start + from + digits}
	}
	if month := at(4, 2); month.value <= 12 { // and not a century
		return [3]datePart{at(0, 4), month, at(6, 2)}
	}
	return [3]datePart{at(0, 2), at(2, 2), at(4, 4)}
}

// readDate reads a day, a month and a year in any usual order, and returns what they may mean.
func readDate(c *cursor) (readings []reading) {
	var parts [3]datePart
	for i := range parts {
		start := c.at
		if i > 0 {
			skipDateSeparator(c)
		}
		before := c.text[start:c.at]
		part, ok := readDatePart(c)
		if parts[i], parts[i].before = part, before; !ok {
			return nil
		}
		if i == 0 && part.digits == 8 {
			parts = part.split()
			break
		}
	}
	try := func(year, month, day datePart) {
		d := date{year.value, month.value, day.value}
		if year.digits == 2 {
			if d.year += 1900; d.year+100 < firstRecentYear {
				d.year += 100
			}
		}
		if d.year >= 1900 && d.year < 2100 && month.digits <= 2 && 1 <= d.month && d.month <= 12 && day.digits > 0 && day.digits <= 2 && 1 <= d.day && d.day <= d.lastDay() {
			readings = append(readings, reading{d, day.start, day.end})
		}
	}
	first, second, third := parts[0], parts[1], parts[2]
	shortYear := third.digits == 2 && second.before == third.before && (third.before == "." || third.before == "/" || third.before == "-" && second.digits == 0)
	switch {
	case first.digits == 4:
		try(first, second, third)
	case third.digits == 4 || shortYear:
		try(third, second, first)
		if first.digits == 0 || !strings.HasPrefix(second.before, ".") { // only the day goes first before a dot
			try(third, first, second)
		}
	}
	return readings
}

func readDatePart(c *cursor) (part datePart, ok bool) {
	part.start = c.at
	for ; isDigit(c.peek()) && part.digits <= 8; c.skip() {
		part.digits++
	}
	if part.digits == 0 {
		name, _ := months().readWord(c, 0)
		if name == nil {
			return part, false
		}
		part.value = name.order
		return part, true
	}
	// An escaped digit, which nobody writes, fails here.
	value, err := strconv.Atoi(c.text[part.start:c.at])
	if part.digits <= 2 {
		c.skipAny("st", "nd", "rd", "th", "er")
	}
	part.value, part.end = value, c.at
	return part, err == nil && (part.digits <= 2 || part.digits == 4 || part.digits == 8)
}

func skipDateSeparator(c *cursor) {
	skipSigns := func() {
		for n := 0; n < 4 && strings.ContainsRune(spacesAndDashes+",./*_年月년월º", c.peek()); n++ {
			c.skip()
		}
	}
	if skipSigns(); c.skipAny("of", "day of", "the", "del", "de", "tháng", "năm") {
		skipSigns()
	}
}

//go:embed data/months.txt
var monthsFile string

// months finds the months' names. A name's swap has the month's number as its order.
var months = sync.OnceValue(func() *index {
	x := new(index)
	for i, line := range strings.Split(monthsFile, "\n") {
		for name := range strings.FieldsSeq(line) {
			x.add(name, &swap{order: i + 1})
		}
	}
	return x
})

func isMonth(text string) bool {
	c := &cursor{text: text}
	name, _ := months().readWord(c, 0)
	return name != nil && c.at == len(text)
}
