package telemetry

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/sluice-proxy/sluice/internal/audit"
)

// A Report sums up audit logs.
type Report struct {
	Total   Sums   `json:"total"`
	Days    groups `json:"days"` // in UTC
	Clients groups `json:"clients"`
	Teams   groups `json:"teams"`
	Models  groups `json:"models"`
	// ObservedKinds counts the findings in requests that went on unprotected.
	ObservedKinds map[string]int `json:"observed_kinds,omitempty"`
	// Cut counts the lines that a crash or a full disk left unfinished. They are in no sum.
	Cut int `json:"cut_lines"`
}

type groups map[string]*Sums

func (g groups) add(name string, e *Entry) {
	if g[name] == nil {
		g[name] = new(Sums)
	}
	g[name].Add(e)
}

// NewReport returns an empty report.
func NewReport() *Report {
	return &Report{Days: groups{}, Clients: groups{}, Teams: groups{}, Models: groups{}, ObservedKinds: map[string]int{}}
}

// none names the group of requests that have no client, team or model.
const none = "(none)"

// Read adds an audit log's lines.
func (r *Report) Read(log io.Reader) error {
	return audit.EachLine(log, func(number int, line []byte) error {
		if err := r.addLine(line); err != nil {
			return fmt.Errorf("line %d %w", number, err)
		}
		return nil
	})
}

func (r *Report) addLine(line []byte) error {
	var e Entry
	switch err := json.Unmarshal(line, &e); {
	case e.Version > entryVersion:
		return fmt.Errorf("has version %d, and this sluice reads up to %d; use a newer sluice", e.Version, entryVersion)
	case err != nil && audit.IsCut(line):
		r.Cut++
		return nil
	case err != nil && bytes.HasPrefix(line, []byte(audit.LineStart)):
		return fmt.Errorf("is damaged; correct or remove it: %w", err)
	case err != nil || e.Version < 1 || e.Time.IsZero():
		return audit.ErrForeign
	}
	r.Total.Add(&e)
	r.Days.add(e.Time.UTC().Format(time.DateOnly), &e)
	r.Clients.add(cmp.Or(e.Client, none), &e)
	r.Teams.add(cmp.Or(e.Team, none), &e)
	r.Models.add(cmp.Or(e.Model, none), &e)
	if e.wentUnprotected() {
		for kind, n := range e.Kinds {
			r.ObservedKinds[kind] += n
		}
	}
	return nil
}

// String gives the report as tables.
func (r *Report) String() string {
	var out strings.Builder
	r.writeObserved(&out)
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	row := func(name string, s *Sums) {
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%d\t%d\t%d\t%d\t%s\t%s\t%d\n", printable(name), s.Requests, s.Failed, s.S1, s.S2, s.S3, s.Redactions,
			s.InputTokens, s.OutputTokens, dollarsIfKnown(s.Spent, s.Priced, s), dollarsIfKnown(s.Saved, s.Compared, s), s.Unpriced)
	}
	for _, section := range []struct {
		title string
		rows  groups
	}{{"DAY (UTC)", r.Days}, {"TEAM", r.Teams}, {"CLIENT", r.Clients}, {"MODEL", r.Models}} {
		if section.title == "TEAM" && !r.hasTeams() {
			continue
		}
		fmt.Fprintf(table, "%s\tREQUESTS\tFAILED\tS1\tS2\tS3\tHIDDEN\tTOKENS IN\tTOKENS OUT\tSPENT\tSAVED\tUNPRICED\n", section.title)
		for _, name := range slices.Sorted(maps.Keys(section.rows)) {
			row(name, section.rows[name])
		}
		fmt.Fprintln(table)
	}
	_ = table.Flush() // writing to a Builder cannot fail

	t := &r.Total
	fmt.Fprintf(&out, "Requests: %d. Spent: %s. Saved: %s", t.Requests, dollarsIfKnown(t.Spent, t.Priced, t), dollarsIfKnown(t.Saved, t.Compared, t))
	if t.Baseline > 0 {
		fmt.Fprintf(&out, ", %.0f%% of the %s that the models named by clients would have cost", 100*t.Saved/t.Baseline, dollars(t.Baseline))
	}
	out.WriteString(".\n")
	if t.ShadowSaved != 0 {
		off := "routing.shadow"
		if t.Observed.Requests > 0 { // those are not moved either
			off = "observe mode and routing.shadow"
		}
		fmt.Fprintf(&out, "With %s off, a further %s would have been saved.\n", off, dollars(t.ShadowSaved))
	}
	if t.Unpriced > 0 {
		fmt.Fprintf(&out, "Answers of unknown cost, left out of the dollars: %d. Their model is not in prices, or its provider reported no tokens.\n", t.Unpriced)
	}
	if r.Cut > 0 {
		fmt.Fprintf(&out, "Unfinished lines, left out: %d.\n", r.Cut)
	}
	r.writeTrials(&out)
	return out.String()
}

func (r *Report) hasTeams() bool {
	return len(r.Teams) > 1 || len(r.Teams) == 1 && r.Teams[none] == nil
}

// writeObserved comes first, so that nobody takes the rest for the report of a proxy that protects.
func (r *Report) writeObserved(out io.Writer) {
	if r.Total.Observed.Requests == 0 {
		return
	}
	fmt.Fprintf(out, "OBSERVE MODE: nothing was protected in %d of %d requests. They went to the provider as they came.\n", r.Total.Observed.Requests, r.Total.Requests)
	fmt.Fprint(out, "This is what privacy.mode: enforce would have done. The later tables' S1, S2, S3 and HIDDEN leave these requests out.\n\n")
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "TEAM\tUNPROTECTED\tWOULD HIDE VALUES IN\tVALUES\tWOULD KEEP LOCAL\tWOULD BLOCK")
	for _, team := range slices.Sorted(maps.Keys(r.Teams)) {
		if o := r.Teams[team].Observed; o.Requests > 0 {
			fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%d\n", printable(team), o.Requests, o.Hidden, o.Values, o.KeptLocal, o.Blocked)
		}
	}
	_ = table.Flush() // out is a Builder
	var found []string
	for _, kind := range slices.Sorted(maps.Keys(r.ObservedKinds)) {
		found = append(found, fmt.Sprintf("%s %d", printable(kind), r.ObservedKinds[kind]))
	}
	fmt.Fprintf(out, "Found in them: %s.\n\n", cmp.Or(strings.Join(found, ", "), "nothing"))
}

// printable keeps a name from steering the terminal.
func printable(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return strconv.Quote(name)
	}
	return name
}

// dollarsIfKnown avoids showing zero where no request had a known price.
func dollarsIfKnown(amount float64, known int, s *Sums) string {
	if known == 0 && s.Priced+s.Unpriced > 0 {
		return "unknown"
	}
	return dollars(amount)
}

func dollars(amount float64) string {
	return strings.Replace(fmt.Sprintf("$%.4f", amount), "$-", "-$", 1)
}
