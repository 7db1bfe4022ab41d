package eval

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/sluice-proxy/sluice/detect"
)

type privacyRow struct {
	Text  *string
	Level string
	Spans []struct {
		Start, End *float64 // in code points; pandas writes 5 as 5.0
		Kind       string
	}
}

// Privacy checks every row, {"text", "level", "spans": [{"start", "end", "kind"}]}, and prints
// how much was caught and how much harmless text was changed. A value counts as caught when
// every letter and digit of it lies in a finding, or when its text goes to S3. A span of kind
// OTHER may be hidden or not. Spans count code points; findings count bytes.
func Privacy(w io.Writer, rows io.Reader, check func(text string) (level string, findings []detect.Finding, err error)) error {
	scores := shares{}
	err := eachRow(rows, func(row privacyRow) error {
		if row.Text == nil {
			return errors.New(`the row needs a "text"`)
		}
		level, findings, err := check(*row.Text)
		if err != nil {
			return err
		}
		switch strings.ToUpper(strings.TrimSpace(row.Level)) {
		case "S1":
			scores.count("harmless changed", level != "S1")
			scores.count("harmless sent to S3", level == "S3")
		case "S2":
			if level != "S2" {
				findings = nil
			}
			return scores.countValues(row, findings, level == "S3")
		case "S3":
			scores.count("private documents sent to S3", level == "S3")
		default:
			return errors.New(`the row needs a "level" of S1, S2 or S3`)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, measure := range slices.Sorted(maps.Keys(scores)) {
		s := scores[measure]
		if _, err := fmt.Fprintf(w, "%-32s %6.1f%%  (%d of %d)\n", measure, 100*float64(s.hits)/float64(s.total), s.hits, s.total); err != nil {
			return err
		}
	}
	return nil
}

type shares map[string]struct{ hits, total int }

func (s shares) count(measure string, hit bool) {
	share := s[measure]
	share.total++
	if hit {
		share.hits++
	}
	s[measure] = share
}

func (s shares) countValues(row privacyRow, findings []detect.Finding, local bool) error {
	type char struct{ counts, hidden, labelled bool }
	var chars []char
	findings = detect.Merge(findings)
	for i, r := range *row.Text {
		for len(findings) > 0 && findings[0].End <= i {
			findings = findings[1:]
		}
		chars = append(chars, char{counts: unicode.IsLetter(r) || unicode.IsNumber(r), hidden: len(findings) > 0 && findings[0].Start <= i})
	}
	for _, span := range row.Spans {
		if !isWhole(span.Start) || !isWhole(span.End) {
			return errors.New(`a span needs whole numbers in "start" and "end"`)
		}
		end := min(*span.End, float64(len(chars)))
		if *span.Start < 0 || *span.Start >= end {
			return errors.New("a span is empty or lies outside the text; count offsets in Unicode code points")
		}
		caught := true
		for i := int(*span.Start); i < int(end); i++ {
			chars[i].labelled = true
			caught = caught && (local || chars[i].hidden || !chars[i].counts)
		}
		if kind := strings.ToUpper(strings.TrimSpace(span.Kind)); kind != "OTHER" {
			s.count("values caught", caught)
			s.count("values caught: "+kind, caught)
		}
	}
	for _, c := range chars {
		if c.counts && !c.labelled {
			s.count("text around values hidden", c.hidden)
		}
	}
	s.count("texts with values sent to S3", local)
	return nil
}

func isWhole(n *float64) bool { return n != nil && *n == math.Trunc(*n) }
