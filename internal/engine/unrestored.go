package engine

import (
	"slices"
	"strings"

	"github.com/sluice-proxy/sluice/internal/plan"
)

// Unrestored names the places where a model will use a marker or a stand-in and sluice cannot put the value back,
// such as "speech". It is empty if the model gets none.
func (j *Job) Unrestored(t plan.Target) string {
	if uses := j.Request.BeyondText(); len(uses) > 0 && j.Redactions(t) > 0 {
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(uses))), ", ")
	}
	return ""
}
