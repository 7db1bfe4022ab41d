package eval

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"text/tabwriter"
)

// The measures.
const (
	caught       = "values caught"
	around       = "text around values hidden"
	valuesLocal  = "texts with values sent to S3"
	changed      = "harmless changed"
	harmlessS3   = "harmless sent to S3"
	privateLocal = "private documents sent to S3"
)

type share struct{ hits, total int }

func (s share) percent() float64 { return 100 * float64(s.hits) / float64(s.total) }

type shares map[string]share

// A report holds the shares of all rows and of each source's, and the rows that went wrong.
type report struct {
	all      shares
	bySource map[string]shares
	misses   []string
}

func (r *report) count(source, measure string, hit bool) {
	if r.bySource[source] == nil {
		r.bySource[source] = shares{}
	}
	for _, s := range []shares{r.all, r.bySource[source]} {
		share := s[measure]
		if share.total++; hit {
			share.hits++
		}
		s[measure] = share
	}
}

// miss notes what went wrong in a row. The text is quoted, so that it cannot drive the terminal.
func (r *report) miss(row privacyRow, what, text string) {
	const longest = 80 // characters
	source := ""
	if row.Source != nil {
		source = " " + printable(row.source())
	}
	r.misses = append(r.misses, fmt.Sprintf("line %d%s: %s: %.*q", row.line, source, printable(what), longest, text))
}

func printable(text string) string {
	quoted := strconv.Quote(text)
	return quoted[1 : len(quoted)-1]
}

func (r *report) write(w io.Writer, maxMisses int) error {
	out := bufio.NewWriter(w)
	for _, measure := range slices.Sorted(maps.Keys(r.all)) {
		s := r.all[measure]
		fmt.Fprintf(out, "%-32s %6.1f%%  (%d of %d)\n", printable(measure), s.percent(), s.hits, s.total)
	}
	if len(r.bySource) > 1 {
		r.writeSources(out)
	}
	if shown := min(maxMisses, len(r.misses)); shown > 0 {
		fmt.Fprintf(out, "\nMisses, %d of %d:\n", shown, len(r.misses))
		for _, miss := range r.misses[:shown] {
			fmt.Fprintln(out, miss)
		}
	}
	return out.Flush()
}

func (r *report) writeSources(out *bufio.Writer) {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nsource\tvalues caught\tnames caught\ttext hidden\tharmless changed\tprivate to S3")
	for _, source := range slices.Sorted(maps.Keys(r.bySource)) {
		fmt.Fprint(table, printable(source))
		for _, measure := range []string{caught, caught + ": PERSON", around, changed, privateLocal} {
			if s := r.bySource[source][measure]; s.total > 0 {
				fmt.Fprintf(table, "\t%.1f%% of %d", s.percent(), s.total)
			} else {
				fmt.Fprint(table, "\t-")
			}
		}
		fmt.Fprintln(table)
	}
	_ = table.Flush() // out keeps the error
}
