package upstream

import (
	"bytes"

	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/plan"
)

// CloudBody returns the request as any cloud model may see it, in the client's dialect.
func (r *Request) CloudBody() ([]byte, error) {
	pieces, err := r.Splice(r.edits(plan.Target{Model: r.Model}, new(dialect.Target), false))
	return bytes.Join(pieces, nil), err
}
