package detect

import (
	"context"
	"fmt"
	"regexp"

	"github.com/sluice-proxy/sluice/detect/internal/plain"
)

// Pattern returns a detector for the matches of an RE2 expression. Empty matches are no findings.
func Pattern(kind Kind, rule, expr string) (Detector, error) {
	re, err := regexp.Compile(expr)
	if err != nil {
		return nil, fmt.Errorf("not an RE2 expression (see https://golang.org/s/re2syntax): %w", err)
	}
	return matcher{kind, rule, func(text string, found func(start, end int)) {
		for _, m := range re.FindAllStringIndex(text, -1) {
			if m[0] < m[1] {
				found(m[0], m[1])
			}
		}
	}}, nil
}

// A matcher turns a search into a detector. It searches the text both as written and
// decoded, since only the user knows whether the `\n` in `C:\nora` is an escape.
type matcher struct {
	kind   Kind
	rule   string
	search func(text string, found func(start, end int))
}

func (m matcher) Detect(ctx context.Context, text string) ([]Finding, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	decoded, err := plain.Decode(text)
	if err != nil {
		return nil, err
	}
	var found []Finding
	add := func(start, end int) { found = append(found, Finding{m.kind, start, end, m.rule}) }
	m.search(text, add)
	if decoded.Text != text {
		m.search(decoded.Text, func(start, end int) { add(decoded.Source(start, end)) })
	}
	return ordered(found), nil
}
