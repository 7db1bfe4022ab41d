package telemetry

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A Report sums up audit logs.
type Report struct {
	Total   Sums   `json:"total"`
	Days    groups `json:"days"` // in UTC
	Clients groups `json:"clients"`
	Models  groups `json:"models"`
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
func NewReport() *Report { return &Report{Days: groups{}, Clients: groups{}, Models: groups{}} }

const (
	maxAuditLine = 1 << 20
	entryStart   = `{"v":`
)

// Read adds an audit log's lines.
func (r *Report) Read(log io.Reader) error {
	lines := bufio.NewScanner(transform.NewReader(log, textunicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxAuditLine)
	number := 1
	for ; lines.Scan(); number++ {
		// Joined files have a byte order mark each, and a power cut can leave zeros.
		line := bytes.Trim(lines.Bytes(), " \t\r\x00\ufeff")
		if len(line) == 0 {
			continue
		}
		if err := r.addLine(line); err != nil {
			return fmt.Errorf("line %d %w", number, err)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d is longer than 1 MiB, so it %w", number, errNoEntry)
	}
	return lines.Err()
}

var errNoEntry = errors.New("is not a line of sluice's audit log; give the file that audit.path names, uncompressed")

func (r *Report) addLine(line []byte) error {
	var e Entry
	switch err := json.Unmarshal(line, &e); {
	case e.Version > entryVersion:
		return fmt.Errorf("has version %d, and this sluice reads up to %d; use a newer sluice", e.Version, entryVersion)
	case err != nil && isCut(line):
		r.Cut++
		return nil
	case err != nil && bytes.HasPrefix(line, []byte(entryStart)):
		return fmt.Errorf("is damaged; correct or remove it: %w", err)
	case err != nil || e.Version < 1 || e.Time.IsZero():
		return errNoEntry
	}
	r.Total.Add(&e)
	r.Days.add(e.Time.UTC().Format(time.DateOnly), &e)
	r.Clients.add(cmp.Or(e.Client, "(none)"), &e)
	r.Models.add(cmp.Or(e.Model, "(none)"), &e)
	return nil
}

// isCut reports whether a line is the beginning of an entry.
func isCut(line []byte) bool {
	start := []byte(entryStart)
	return (bytes.HasPrefix(line, start) || bytes.HasPrefix(start, line)) &&
		errors.Is(json.NewDecoder(bytes.NewReader(line)).Decode(new(any)), io.ErrUnexpectedEOF)
}

// String gives the report as tables.
func (r *Report) String() string {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	row := func(name string, s *Sums) {
		if strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) }) {
			name = strconv.Quote(name)
		}
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%d\t%d\t%d\t%d\t%s\t%s\t%d\n", name, s.Requests, s.Failed, s.S1, s.S2, s.S3, s.Redactions,
			s.InputTokens, s.OutputTokens, dollarsIfKnown(s.Spent, s.Priced, s), dollarsIfKnown(s.Saved, s.Compared, s), s.Unpriced)
	}
	for _, section := range []struct {
		title string
		rows  groups
	}{{"DAY (UTC)", r.Days}, {"CLIENT", r.Clients}, {"MODEL", r.Models}} {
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
		fmt.Fprintf(&out, "With routing.shadow off, a further %s would have been saved.\n", dollars(t.ShadowSaved))
	}
	if t.Unpriced > 0 {
		fmt.Fprintf(&out, "Answers of unknown cost, left out of the dollars: %d. Their model is not in prices, or its provider reported no tokens.\n", t.Unpriced)
	}
	if r.Cut > 0 {
		fmt.Fprintf(&out, "Unfinished lines, left out: %d.\n", r.Cut)
	}
	return out.String()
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
