// Package telemetry turns each request's Record into a log line, metrics, a
// trace and an audit line. None of them holds user text.
package telemetry

import (
	"time"

	"github.com/sluice-proxy/sluice/internal/audit"
	"github.com/sluice-proxy/sluice/internal/usage"
)

// A Record is what is kept of one request: kinds and counts, never text.
type Record struct {
	Time time.Time // when the request arrived
	ID   string
	// TraceParent is the request's traceparent header.
	TraceParent string
	// Client is the name of the client's entry in auth.keys, if it has one.
	Client string
	// Team is the client's team, if it has one.
	Team string
	// Route is the route's pattern, such as /v1/chat/completions or /v1/*.
	Route  string
	Status int // 499 if the client left before it got one
	// Error is the code of sluice's own refusal, or of a stream's failure.
	Error  string
	Stream bool

	// Observed says that privacy.mode was observe, so the request went on as it came. Level, Reason, Findings,
	// Redactions and Actions then say what would have happened, and Actions holds "blocked" if it would have been refused.
	Observed bool

	Level      string // empty if the request was refused before it was read
	Tier       string
	Reason     string
	Findings   map[string]int // by kind
	Redactions int            // distinct values replaced
	// Unscanned counts the files and images that were not read in full, and Converted those that the model got in another form.
	Unscanned, Converted int
	// Actions are what the governor did, as kind or kind:rule, such as
	// command_blocked:reverse_shell, secret_withheld, loop_note or trimmed.
	Actions []string

	// Requested and Model are the provider/model that the client named and that
	// answered. A name that may not be a model's, and so could be user text, becomes provider/other.
	Requested, Model string
	// Host is the catalogue's name for the provider that answered, or was to.
	Host string
	// Unlisted says that neither the catalogue nor the config knows Model, so metrics must not use it as a label.
	Unlisted bool
	// Shadow is the model that routing.shadow would have chosen, if another.
	Shadow    string
	Failovers int
	// Trial is nil unless the record is that of a trial. Options.OnRecord gets no such record.
	Trial *Trial
	// Sent lists each time that the request left for a provider, in order.
	Sent []audit.Attempt
	// Config is the hash of the configuration that served the request. It is empty without an audit log.
	Config string

	// Tokens is nil if the provider reported none.
	Tokens *usage.Tokens
	// Cost, Baseline and ShadowCost are those tokens' price in dollars at Model,
	// Requested and Shadow. Each is nil where the price or the tokens are unknown.
	Cost, Baseline, ShadowCost *float64

	Added      time.Duration // from the end of the client's body to the first upstream call
	FirstToken time.Duration // to the first byte of the answer; 0 if there was none
	Duration   time.Duration
	// CacheHits and CacheMisses count look-ups in the findings cache.
	CacheHits, CacheMisses int
}
