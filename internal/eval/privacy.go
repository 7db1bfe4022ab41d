package eval

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"unicode"

	"github.com/sluice-proxy/sluice/detect"
)

type privacyRow struct {
	Text   *string
	Level  string
	Source any // a name or a number
	Spans  []struct {
		Start, End *float64 // in code points; pandas writes 5 as 5.0
		Kind       string
	}
	line int
}

func (r privacyRow) source() string {
	if r.Source == nil {
		return "(none)"
	}
	return strings.TrimSpace(fmt.Sprint(r.Source))
}

// A Checker says what would happen to a text.
type Checker func(text string) (level string, findings []detect.Finding, err error)

// Privacy checks every row, {"text", "level", "source", "spans": [{"start", "end", "kind"}]}. It prints how much was
// caught and how much harmless text was changed, in all and for each source, and then up to maxMisses of the misses.
// A value counts as caught when every letter and digit of it lies in a finding, or when its text goes to S3. A span
// of kind OTHER may be hidden or not. Spans count code points; findings count bytes.
func Privacy(w io.Writer, rows io.Reader, maxMisses int, check Checker) error {
	r := report{all: shares{}, bySource: map[string]shares{}}
	err := eachRow(rows, func(line int, row privacyRow) error {
		if row.line = line; row.Text == nil {
			return errors.New(`the row needs a "text"`)
		}
		level, findings, err := check(*row.Text)
		if err != nil {
			return err
		}
		return r.add(row, level, findings)
	})
	if err != nil {
		return err
	}
	return r.write(w, maxMisses)
}

func (r *report) add(row privacyRow, level string, findings []detect.Finding) error {
	text, local := *row.Text, level == "S3"
	switch strings.ToUpper(strings.TrimSpace(row.Level)) {
	case "S1":
		r.count(row.source(), changed, level != "S1")
		r.count(row.source(), harmlessS3, local)
		if level == "S2" && len(findings) > 0 {
			r.miss(row, "harmless, but hidden as "+string(findings[0].Kind), text[findings[0].Start:findings[0].End])
		} else if level != "S1" {
			r.miss(row, "harmless, but "+level, text)
		}
	case "S2":
		if level != "S2" {
			findings = nil
		}
		return r.addValues(row, findings, local)
	case "S3":
		if r.count(row.source(), privateLocal, local); !local {
			r.miss(row, "private, but "+level, text)
		}
	default:
		return errors.New(`the row needs a "level" of S1, S2 or S3`)
	}
	return nil
}

func (r *report) addValues(row privacyRow, findings []detect.Finding, local bool) error {
	type char struct{ counts, hidden, labelled bool }
	var chars []char
	findings = detect.Merge(findings)
	for i, c := range *row.Text {
		for len(findings) > 0 && findings[0].End <= i {
			findings = findings[1:]
		}
		chars = append(chars, char{counts: unicode.IsLetter(c) || unicode.IsNumber(c), hidden: len(findings) > 0 && findings[0].Start <= i})
	}
	for _, span := range row.Spans {
		if !isWhole(span.Start) || !isWhole(span.End) {
			return errors.New(`a span needs whole numbers in "start" and "end"`)
		}
		end := min(*span.End, float64(len(chars)))
		if *span.Start < 0 || *span.Start >= end {
			return errors.New("a span is empty or lies outside the text; count offsets in Unicode code points")
		}
		whole := true
		for i := int(*span.Start); i < int(end); i++ {
			chars[i].labelled = true
			whole = whole && (local || chars[i].hidden || !chars[i].counts)
		}
		if kind := strings.ToUpper(strings.TrimSpace(span.Kind)); kind != "OTHER" {
			r.count(row.source(), caught, whole)
			r.count(row.source(), caught+": "+kind, whole)
			if !whole {
				r.miss(row, kind+" not hidden", string([]rune(*row.Text)[int(*span.Start):int(end)]))
			}
		}
	}
	for _, c := range chars {
		if c.counts && !c.labelled {
			r.count(row.source(), around, c.hidden)
		}
	}
	r.count(row.source(), valuesLocal, local)
	return nil
}

func isWhole(n *float64) bool { return n != nil && *n == math.Trunc(*n) }
