package guard

import (
	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/router"
)

// An Observer records a Guard's verdicts, and acts on none.
type Observer struct{ Guard *Guard }

// Holds is false, so that calls pass as they come.
func (Observer) Holds(string) bool { return false }

// Review lets every call through.
func (o Observer) Review(call router.Call) dialect.Review {
	o.Guard.Review(call)
	return dialect.Review{}
}
