package telemetry

import (
	"time"

	"github.com/sluice-proxy/sluice/internal/audit"
	"github.com/sluice-proxy/sluice/internal/usage"
)

// entryVersion changes when a member changes its meaning or goes. Members may be added within a version.
const entryVersion = 1

// An Entry is a Record as the audit log and the dashboard spell it.
type Entry struct {
	Version    int             `json:"v"`
	Time       time.Time       `json:"time"`
	ID         string          `json:"id"`
	Client     string          `json:"client,omitempty"`
	Team       string          `json:"team,omitempty"`
	Route      string          `json:"route"`
	Status     int             `json:"status"`
	Error      string          `json:"error,omitempty"`
	Stream     bool            `json:"stream,omitempty"`
	Observed   bool            `json:"observed,omitempty"`
	Level      string          `json:"level,omitempty"`
	Tier       string          `json:"tier,omitempty"`
	Rule       string          `json:"rule,omitempty"`
	Kinds      map[string]int  `json:"kinds,omitempty"`
	Redactions int             `json:"redactions"`
	Unscanned  int             `json:"unscanned,omitempty"`
	Converted  int             `json:"converted,omitempty"`
	Actions    []string        `json:"actions,omitempty"`
	Requested  string          `json:"requested,omitempty"`
	Model      string          `json:"model,omitempty"`
	Shadow     string          `json:"shadow,omitempty"`
	Failovers  int             `json:"failovers,omitempty"`
	Tokens     *usage.Tokens   `json:"tokens"`
	Cost       *float64        `json:"cost"`
	Baseline   *float64        `json:"baseline"`
	ShadowCost *float64        `json:"shadow_cost,omitempty"`
	AddedUS    int64           `json:"added_us"`
	DurationMS int64           `json:"duration_ms"`
	Config     string          `json:"config,omitempty"`
	Sent       []audit.Attempt `json:"sent,omitempty"`
	Trial      *Trial          `json:"trial,omitempty"`
}

// Entry returns the record's entry.
func (r *Record) Entry() Entry {
	return Entry{
		Version: entryVersion, Time: r.Time.UTC().Truncate(time.Millisecond), ID: r.ID, Client: r.Client, Team: r.Team, Route: r.Route,
		Status: r.Status, Error: r.Error, Stream: r.Stream, Observed: r.Observed,
		Level: r.Level, Tier: r.Tier, Rule: r.Reason, Kinds: r.Findings, Redactions: r.Redactions, Actions: r.Actions,
		Unscanned: r.Unscanned, Converted: r.Converted,
		Requested: r.Requested, Model: r.Model, Shadow: r.Shadow, Failovers: r.Failovers,
		Tokens: r.Tokens, Cost: r.Cost, Baseline: r.Baseline, ShadowCost: r.ShadowCost,
		AddedUS: r.Added.Microseconds(), DurationMS: r.Duration.Milliseconds(), Config: r.Config, Sent: r.Sent, Trial: r.Trial,
	}
}
