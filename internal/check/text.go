// Package check prints what sluice would do with texts, for people and for programs.
package check

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/sluice-proxy/sluice/internal/engine"
)

var meanings = map[string]string{
	"S1": "nothing personal: goes to the cloud unchanged",
	"S2": "goes to the cloud with markers for its values",
	"S3": "private: goes to the local model only",
}

// Text shows a text's level, its findings in place with their rules, and where it would go.
func Text(ctx context.Context, w io.Writer, e *engine.Engine, text string) error {
	r, err := e.ReportText(ctx, text)
	if err != nil {
		return err
	}
	printVerdict(w, r)
	return printFindings(w, r, text)
}

func printVerdict(w io.Writer, r engine.Report) {
	meaning := meanings[r.Level]
	if r.Level == "S1" && r.Unscanned > 0 {
		meaning = "nothing personal in what could be read"
	}
	fmt.Fprintf(w, "Level   %s, %s\nTier    %s (confidence %.2f, score %.2f)\n", r.Level, meaning, r.Tier, r.Confidence, r.Score)
	if r.Refusal != "" {
		fmt.Fprintf(w, "Refused %s\n", r.Refusal)
	} else {
		fmt.Fprintf(w, "Model   %s, if the app asks for \"auto\"\n", r.Model)
	}
	fmt.Fprintf(w, "Reason  %s\n", r.Reason)
	if r.Unscanned > 0 {
		fmt.Fprintf(w, "Unread  some or all of the file is unscanned, so privacy.unscannable decides: %s\n", r.Unread)
	}
}

func printFindings(w io.Writer, r engine.Report, text string) error {
	if len(r.Findings) == 0 {
		return nil
	}

	var marked strings.Builder
	points, at := []rune(text), 0
	for _, f := range r.Findings {
		fmt.Fprintf(&marked, "%s«%s: %s»", string(points[at:f.Start]), f.Kind, string(points[f.Start:f.End]))
		at = f.End
	}
	fmt.Fprintf(w, "\n%s\n\n", Printable(marked.String()+string(points[at:])))
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "KIND\tAT\tRULE")
	for _, f := range r.Findings {
		fmt.Fprintf(table, "%s\t%d-%d\t%s\n", f.Kind, f.Start, f.End, f.Rule)
	}
	if err := table.Flush(); err != nil || r.Level == "S3" || r.Blocked {
		return err
	}
	_, err := fmt.Fprintf(w, "\nThe cloud would see:\n%s\n", Printable(r.Redacted))
	return err
}

// Printable spells out the control characters that would act on a terminal.
func Printable(text string) string {
	var out strings.Builder
	for _, r := range strings.TrimRight(strings.ReplaceAll(text, "\r\n", "\n"), "\n") {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
