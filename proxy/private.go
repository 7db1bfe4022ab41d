package proxy

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/sluice-proxy/sluice/internal/dialect/translate"
	"github.com/sluice-proxy/sluice/internal/engine"
	"github.com/sluice-proxy/sluice/internal/upstream"
	"github.com/sluice-proxy/sluice/router"
)

// This file tells a client what became of its private text.

// localFailure turns a local model's error into a refusal, if the client does not know that it was talking to one.
func localFailure(job *engine.Job, r *upstream.Reply) error {
	if r.Status < http.StatusBadRequest || job.Decision.Level != router.S3 || !r.Target.Local || !r.Target.Moved || job.Draft.Untouched {
		return nil
	}
	return engine.LocalFailure(r.Target.Name(), r.Status, translate.ErrorMessage(r.Body))
}

func (x *exchange) noteWithheld(job *engine.Job) {
	count, messages := job.Withheld()
	x.setCount("X-Sluice-Withheld", count)
	x.setHeader("X-Sluice-Withheld-In", spellRanges(messages))
}

// spellRanges writes rising numbers as 3,7-9. It stops with "..." before a proxy in front would refuse the header.
func spellRanges(numbers []int) string {
	const longest = 2000
	var out strings.Builder
	for first, last := 0, 0; first < len(numbers); first = last + 1 {
		if out.Len() > longest {
			return out.String() + "..."
		}
		for last = first; last+1 < len(numbers) && numbers[last] >= 0 && numbers[last+1] == numbers[last]+1; {
			last++
		}
		if fmt.Fprint(&out, numbers[first]); last > first {
			fmt.Fprint(&out, "-", numbers[last])
		}
		out.WriteByte(',')
	}
	return strings.TrimSuffix(out.String(), ",")
}
