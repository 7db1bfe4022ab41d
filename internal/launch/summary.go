package launch

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/sluice-proxy/sluice/internal/telemetry"
)

// A Summary adds up a run's requests. Like the records that it is made from, it holds no user text.
type Summary struct {
	mu                      sync.Mutex
	sums                    telemetry.Sums
	keptLocal, withheld     int
	hidden, blocked, failed counts
}

// statusClientLeft is no failure: an agent cancels a request whenever its user interrupts it.
const statusClientLeft = 499

func (s *Summary) add(r telemetry.Record) {
	s.mu.Lock()
	defer s.mu.Unlock()
	entry := r.Entry()
	s.sums.Add(&entry)
	switch {
	case r.Error == "blocked":
		s.blocked.add("request", 1)
	case r.Route == "unknown" || r.Status == statusClientLeft: // agents probe for routes that only their own provider has
	case r.Error != "" || r.Status >= http.StatusBadRequest:
		s.failed.add(cmp.Or(r.Error, fmt.Sprint("status ", r.Status)), 1)
	}
	if r.Observed {
		return
	}
	if r.Level == "S3" {
		s.keptLocal++
	} else if r.Redactions > 0 {
		for kind, n := range r.Findings {
			s.hidden.add(kind, n)
		}
	}
	for _, action := range r.Actions {
		switch kind, _, _ := strings.Cut(action, ":"); kind {
		case "withheld":
			s.withheld++
		case "command_blocked", "secret_withheld", "loop_stop":
			s.blocked.add(action, 1)
		}
	}
}

// Blocked adds what something other than the proxy has stopped.
func (s *Summary) Blocked(what string, n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.blocked.add(what, n)
}

func (s *Summary) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var out strings.Builder
	row := func(shown bool, name, format string, values ...any) {
		if shown {
			fmt.Fprintf(&out, "  %-11s %s\n", name, fmt.Sprintf(format, values...))
		}
	}
	sums, seen := s.sums, s.sums.Observed
	if sums.Requests == 0 {
		out.WriteString("sluice: no request came through the proxy\n")
		row(len(s.blocked) > 0, "blocked", "%s", s.blocked)
		return out.String()
	}
	fmt.Fprintf(&out, "sluice: %s\n", plural(sums.Requests, "request"))
	row(seen.Requests > 0, "observed", "nothing was protected; enforcing would have hidden %s, kept %d local and blocked %d",
		plural(seen.Values, "value"), seen.KeptLocal, seen.Blocked)
	row(true, "hidden", "%s", s.hidden)
	row(s.withheld > 0, "withheld", "private text in %s", plural(s.withheld, "request"))
	row(true, "kept local", "%s", plural(s.keptLocal, "request"))
	row(true, "blocked", "%s", s.blocked)
	row(sums.Unscanned > 0, "unscanned", "%s", plural(sums.Unscanned, "file"))
	row(len(s.failed) > 0, "failed", "%s", s.failed)
	row(true, "spent", "$%.4f", sums.Spent)
	row(sums.Unpriced > 0, "unpriced", "%s", plural(sums.Unpriced, "answer"))
	row(true, "saved", "$%.4f", sums.Saved)
	return out.String()
}

type counts map[string]int

func (c *counts) add(name string, n int) {
	if *c == nil {
		*c = counts{}
	}
	if n > 0 {
		(*c)[name] += n
	}
}

func (c counts) String() string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(c)) {
		parts = append(parts, fmt.Sprintf("%s %d", name, c[name]))
	}
	return cmp.Or(strings.Join(parts, ", "), "nothing")
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
