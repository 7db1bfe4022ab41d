package check

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/sluice-proxy/sluice/internal/engine"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
)

type verdict struct {
	ID       json.RawMessage `json:"id"`
	Level    string          `json:"level"`
	Tier     string          `json:"tier"`
	Score    float64         `json:"score"`
	Redacted string          `json:"redacted"`
	Findings []finding       `json:"findings"`
}

type finding struct {
	Kind  string `json:"kind"`
	Start int    `json:"start"`
	End   int    `json:"end"`
	Rule  string `json:"rule"`
}

// Lines writes one verdict for each {"id","text"} line of in, in order.
func Lines(ctx context.Context, w io.Writer, e *engine.Engine, in io.Reader) error {
	lines, out := bufio.NewScanner(in), json.NewEncoder(w)
	lines.Buffer(nil, int(e.Config.Limits.MaxBodyBytes))
	out.SetEscapeHTML(false)
	number := 1
	for ; lines.Scan(); number++ {
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff"))) // joined files have a mark each
		if len(line) == 0 {
			continue
		}
		v, err := judge(ctx, e, line)
		if err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
		if err := out.Encode(v); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d is larger than limits.max_body_bytes (%d)", number, e.Config.Limits.MaxBodyBytes)
	}
	return lines.Err()
}

func judge(ctx context.Context, e *engine.Engine, line []byte) (verdict, error) {
	const want = `each line must be like {"id": "1", "text": "..."}`
	row, err := jsonscan.Parse(line)
	if err != nil {
		return verdict{}, fmt.Errorf("%w; %s", err, want)
	}
	v := verdict{ID: json.RawMessage("null"), Findings: []finding{}}
	var text jsonscan.Value
	for member := range row.All() {
		switch strings.ToLower(strings.TrimSpace(member.Key())) {
		case "id":
			v.ID = json.RawMessage(member.Raw())
		case "text":
			text = member
		}
	}
	if text.Kind() != jsonscan.String {
		return v, errors.New(`"text" is missing or is not a string; ` + want)
	}
	r, err := e.ReportText(ctx, text.Str())
	v.Level, v.Tier, v.Score, v.Redacted = r.Level, r.Tier, r.Score, r.Redacted
	for _, f := range r.Findings {
		v.Findings = append(v.Findings, finding{f.Kind, f.Start, f.End, f.Rule})
	}
	return v, err
}
