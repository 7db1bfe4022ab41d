package plan

import (
	"slices"

	"github.com/sluice-proxy/sluice/internal/catalog"
	"github.com/sluice-proxy/sluice/router"
)

// roomToThink is the limit on an answer below which reasoning, which counts against it, may leave no text.
const roomToThink = 4096

func (q Query) hasNoRoomToThink() bool {
	n := q.Needs
	return n.Effort == catalog.NoEffort || n.MaxOutput > 0 && n.MaxOutput < roomToThink && !n.Thinking
}

// withoutUnwantedThinking turns off the reasoning of the stand-ins that would think unasked, where
// the answer has no room for it, or where a simple request was meant for a model that does not.
func withoutUnwantedThinking(q Query, named Target, targets []Target) []Target {
	unexpected := q.Decision.Tier == router.Simple && named.Known && !named.Facts.Has(catalog.Thinks)
	if q.Needs.Effort != "" || q.Needs.Thinking || !q.hasNoRoomToThink() && !unexpected {
		return targets
	}
	targets = slices.Clone(targets) // the list may be the configuration's own
	for i, t := range targets {
		targets[i].NoThinking = t.Moved && !t.Local && t.Facts.Has(catalog.Thinks)
	}
	return targets
}
