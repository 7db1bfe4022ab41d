package translate

import "github.com/sluice-proxy/sluice/internal/catalog"

// A Target is the model that a request is written for. Its Name is provider/model, as configured.
type Target struct {
	catalog.Model
	Local     bool
	Imitation bool // its server only imitates the API's maker
	// NoThinking turns reasoning off, or as far down as it goes, although the client did not ask for that.
	NoThinking bool
	// DefaultMaxTokens is the limit to send where the server requires one and the client gave none.
	DefaultMaxTokens int
}

// WantsReasoningBack reports whether the model needs its own reasoning or signatures in later requests.
func (t *Target) WantsReasoningBack() bool {
	return !t.Local && t.Has(catalog.ReasoningReturns|catalog.SignsCalls)
}
