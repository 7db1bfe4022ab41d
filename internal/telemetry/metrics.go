package telemetry

import (
	"strconv"
	"strings"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

type metrics struct {
	registry *prometheus.Registry

	requests, errors, findings, tokens, actions, failovers        *prometheus.CounterVec
	spent, unpriced, baseline, compared, shadow, shadowed         *prometheus.CounterVec
	redactions, cacheHits, cacheMisses, auditLost                 prometheus.Counter
	teamRequests, teamSpent, teamTokens, teamRedactions, observed *prometheus.CounterVec
	unscanned, converted, payloadsLost                            prometheus.Counter
	reloads, trials, trialsSpent                                  *prometheus.CounterVec
	added                                                         prometheus.Histogram
	firstToken, duration                                          *prometheus.HistogramVec

	models, kinds, teams labelSet
}

func newMetrics() *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Name: "sluice_" + name + "_total", Help: help}, labels)
	}
	seconds := func(name, help string, buckets []float64, labels ...string) *prometheus.HistogramVec {
		return with.NewHistogramVec(prometheus.HistogramOpts{Name: "sluice_" + name + "_seconds", Help: help, Buckets: buckets}, labels)
	}
	short := []float64{.000025, .00005, .0001, .00025, .0005, .001, .0025, .005, .01, .025, .1, .5, 2.5, 10}
	long := []float64{.05, .1, .25, .5, 1, 2.5, 5, 10, 30, 60, 180, 600}
	cache := counter("findings_cache_lookups", "Look-ups in the findings cache.", "result")
	return &metrics{
		registry:       registry,
		requests:       counter("requests", "Requests.", "route", "status", "level", "tier", "model"),
		errors:         counter("errors", "Refusals and broken answers.", "code"),
		findings:       counter("findings", "Findings.", "kind"),
		redactions:     counter("redactions", "Distinct values replaced by markers, summed over requests.").WithLabelValues(),
		unscanned:      counter("unscanned_files", "Files and images that were not read in full, summed over requests.").WithLabelValues(),
		converted:      counter("converted_files", "Files that a model got as text or painted over, summed over requests.").WithLabelValues(),
		tokens:         counter("tokens", "Tokens as providers report them. Input includes cached and cache_write.", "model", "type"),
		actions:        counter("governor_actions", "Requests on which the governor acted.", "action", "rule"),
		failovers:      counter("failovers", "Models that were given up on, by the model that was tried last.", "model"),
		spent:          counter("cost_dollars", "What answers with a known cost have cost.", "model"),
		unpriced:       counter("cost_unknown", "Answers whose price or tokens are unknown.", "model"),
		baseline:       counter("baseline_dollars", "What answers would have cost at the model that the client named, where both prices are known.", "model"),
		compared:       counter("baseline_actual_dollars", "What the answers in sluice_baseline_dollars_total did cost.", "model"),
		shadow:         counter("shadow_dollars", "What answers would have cost at the model that routing.shadow chose, where both prices are known.", "model"),
		shadowed:       counter("shadow_actual_dollars", "What the answers in sluice_shadow_dollars_total did cost.", "model"),
		cacheHits:      cache.WithLabelValues("hit"),
		cacheMisses:    cache.WithLabelValues("miss"),
		auditLost:      counter("audit_lost_lines", "Lines that could not be written to the audit log.").WithLabelValues(),
		payloadsLost:   counter("audit_lost_payloads", "Bodies that could not be written to audit.payloads.").WithLabelValues(),
		teamRequests:   counter("team_requests", "A team's requests.", "team", "status", "level"),
		teamSpent:      counter("team_cost_dollars", "What a team's answers with a known cost have cost.", "team", "model"),
		teamTokens:     counter("team_tokens", "A team's tokens as providers report them.", "team", "type"),
		teamRedactions: counter("team_redactions", "A team's distinct values replaced by markers, summed over requests.", "team"),
		observed:       counter("observed_requests", "Requests sent on unprotected in observe mode, by what enforcing would have done.", "team", "would"),
		trials:         counter("trials", "Trials, by whether the cheap answer was as good.", "tier", "verdict"),
		trialsSpent:    counter("trial_cost_dollars", "What trials have cost.", "tier"),
		reloads:        counter("config_reloads", "Reloads of the configuration.", "result"),
		added:          seconds("added_delay", "From the end of the client's body to the first upstream call.", short).WithLabelValues().(prometheus.Histogram),
		firstToken:     seconds("time_to_first_token", "From a request's arrival to the first byte of a model's answer.", long, "model", "stream"),
		duration:       seconds("request_duration", "From a request's arrival to the end of its answer.", long, "route"),
	}
}

func (m *metrics) add(r *Record) {
	model := r.Model
	if r.Unlisted {
		model = otherLabel
	}
	model = m.models.admit(model)

	m.requests.WithLabelValues(r.Route, strconv.Itoa(r.Status), r.Level, r.Tier, model).Inc()
	m.duration.WithLabelValues(r.Route).Observe(r.Duration.Seconds())
	if r.Error != "" {
		m.errors.WithLabelValues(r.Error).Inc()
	}
	if r.Added > 0 {
		m.added.Observe(r.Added.Seconds())
	}
	if r.FirstToken > 0 && model != "" && r.Status < 400 {
		m.firstToken.WithLabelValues(model, strconv.FormatBool(r.Stream)).Observe(r.FirstToken.Seconds())
	}
	for kind, n := range r.Findings {
		count(m.findings, n, m.kinds.admit(kind))
	}
	if !r.Observed { // there, the governor did not act
		for _, action := range r.Actions {
			kind, rule, _ := strings.Cut(action, ":")
			count(m.actions, 1, kind, rule)
		}
	}
	count(m.failovers, r.Failovers, model)
	m.unscanned.Add(float64(r.Unscanned))
	m.converted.Add(float64(r.Converted))
	m.cacheHits.Add(float64(r.CacheHits))
	m.cacheMisses.Add(float64(r.CacheMisses))

	e := r.Entry()
	var s Sums
	s.Add(&e)
	m.redactions.Add(float64(s.Redactions))
	m.addCost(&e, &s, model)
	team := m.teams.admit(r.Team)
	if team != "" {
		m.addTeam(&e, &s, team, model)
	}
	if e.wentUnprotected() {
		count(m.observed, 1, team, e.wouldHave())
	}
}

// addTeam counts in series of their own, so that teams do not multiply those of every route, tier and model.
func (m *metrics) addTeam(e *Entry, s *Sums, team, model string) {
	count(m.teamRequests, 1, team, strconv.Itoa(e.Status), e.Level)
	count(m.teamSpent, s.Spent, team, model)
	count(m.teamTokens, s.InputTokens, team, "input")
	count(m.teamTokens, s.OutputTokens, team, "output")
	count(m.teamRedactions, s.Redactions, team)
}

func (m *metrics) addCost(e *Entry, s *Sums, model string) {
	if t := e.Tokens; t != nil {
		count(m.tokens, t.Input, model, "input")
		count(m.tokens, t.Cached, model, "cached")
		count(m.tokens, t.CacheWrite, model, "cache_write")
		count(m.tokens, t.Output, model, "output")
	}
	count(m.unpriced, s.Unpriced, model)
	count(m.spent, s.Spent, model)
	if s.Compared > 0 {
		count(m.baseline, s.Baseline, model)
		count(m.compared, s.Spent, model)
	}
	if s.Priced > 0 && e.ShadowCost != nil {
		count(m.shadow, *e.ShadowCost, model)
		count(m.shadowed, s.Spent, model)
	}
}

// count ignores negative numbers: a provider may report them, and they make a counter panic.
func count[N int | float64](counter *prometheus.CounterVec, n N, labels ...string) {
	if n > 0 {
		counter.WithLabelValues(labels...).Add(float64(n))
	}
}

const (
	otherLabel = "other"
	maxLabels  = 100
)

// A labelSet bounds a label's values. Even listed models have unlimited
// spellings, as any date may follow a name.
type labelSet struct {
	mu   sync.Mutex
	seen map[string]string
}

func (l *labelSet) admit(value string) string {
	if value == "" {
		return ""
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	label, ok := l.seen[value]
	switch {
	case ok:
		return label
	case len(l.seen) == maxLabels:
		return otherLabel
	case l.seen == nil:
		l.seen = map[string]string{}
	}
	l.seen[value] = strings.ToValidUTF8(value, "?") // Prometheus panics on a label that is not UTF-8
	return l.seen[value]
}
