// Package engine takes a parsed request to the point where it can be sent: it
// decides, hides, governs and plans. Start at [Engine.Prepare].
package engine

import (
	"crypto/rand"
	"net/http"
	"time"

	"github.com/sluice-proxy/sluice/detect"
	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/extract"
	"github.com/sluice-proxy/sluice/internal/governor"
	"github.com/sluice-proxy/sluice/internal/memo"
	"github.com/sluice-proxy/sluice/internal/memory"
	"github.com/sluice-proxy/sluice/internal/plan"
	"github.com/sluice-proxy/sluice/internal/upstream"
	"github.com/sluice-proxy/sluice/redact"
	"github.com/sluice-proxy/sluice/router"
)

// An Engine is everything that follows from one configuration. It never changes:
// a reload builds another, so no cached finding outlives the rules that made it.
type Engine struct {
	Config    *config.Config
	Providers upstream.Providers
	Planner   *plan.Planner

	pipeline    *router.Pipeline
	classifier  router.Step
	exempt      *governor.Exemption
	files       *extract.Reader
	guardPrompt string
	key         []byte
	memories    *perClient[redact.Memory]
	state       *ProcessState
	// findings is the room that all detectors' caches share. Each has a partition of its own.
	findings *memo.Cache[[]detect.Finding]

	memoryTools func() memory.Tools

	team  string // empty at the top level
	teams map[string]*Engine
}

// ProcessState is what a process keeps from one Engine to the next.
type ProcessState struct {
	// What a program that embeds sluice adds: routers and detectors beside
	// the configured ones, and a transport in place of each provider's own.
	Routers   []router.Step
	Detectors []detect.Detector
	Transport http.RoundTripper
	// BelowFloor, if not nil, reports whether a provider/model has been as good in less than the share floor of a team's trials of a tier.
	BelowFloor func(team string, tier router.Tier, model string, floor float64) bool

	// key makes markers where the configuration has none.
	key      config.Secret
	archives *perClient[redact.Archive]
	// KeyError says why the key could not be stored, and so lasts only as long as the process.
	KeyError error
}

// NewProcessState starts the state of a new process.
func NewProcessState() *ProcessState {
	return &ProcessState{archives: newPerClient[redact.Archive](256, 24*time.Hour)}
}

func (l *ProcessState) markerKey(c *config.Config) []byte {
	if c.Redact.Key != "" {
		return []byte(c.Redact.Key)
	}
	if l.key == "" {
		if l.key, l.KeyError = config.StoredMarkerKey(); l.KeyError != nil {
			l.key = config.Secret(rand.Text())
		}
	}
	return []byte(l.key)
}

// New builds the engine of a configuration.
func New(c *config.Config, state *ProcessState) (*Engine, error) {
	e := &Engine{Config: c, state: state, memories: newPerClient[redact.Memory](512, 24*time.Hour)}
	e.files, e.findings = newFileReader(c.Files), memo.New[[]detect.Finding](findingsCacheBytes, 0)
	var err error
	if e.Providers, err = upstream.New(c, state.Transport); err != nil {
		return nil, err
	}
	if e.Planner, err = plan.New(c); err != nil {
		return nil, err
	}
	if e.guardPrompt, err = c.Prompt("guard"); err != nil {
		return nil, err
	}
	if err = e.applyRules(); err != nil {
		return nil, err
	}
	if e.teams, err = e.newTeams(); err != nil {
		return nil, err
	}
	return e, nil
}

// applyRules builds what follows from the sections that a team can override: privacy, redact, routing, routers and governor.
func (e *Engine) applyRules() (err error) {
	e.key, e.memoryTools = e.state.markerKey(e.Config), e.newMemoryTools()
	if e.classifier, err = e.newClassifier(); err != nil {
		return err
	}
	e.pipeline, err = e.newPipeline(e.state.Routers)
	return err
}
