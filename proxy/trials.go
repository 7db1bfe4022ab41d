package proxy

import (
	"slices"

	"go.uber.org/zap"

	"github.com/sluice-proxy/sluice/internal/engine"
	"github.com/sluice-proxy/sluice/internal/quota"
	"github.com/sluice-proxy/sluice/internal/store"
	"github.com/sluice-proxy/sluice/internal/telemetry"
	"github.com/sluice-proxy/sluice/internal/trial"
	"github.com/sluice-proxy/sluice/internal/upstream"
)

// sampling is what a snapshot needs to run trials.
type sampling struct {
	runner *trial.Runner
	budget *quota.Account
}

// openTrials returns nil unless a configuration has trials on.
func (s *Server) openTrials(e *engine.Engine) *sampling {
	c := e.Config.Trials
	if !c.On() {
		return nil
	}
	if c.Judge != "" && !e.Planner.Target(c.Judge).Priced {
		s.log.Warn("no trial will run, because trials.daily_budget needs the price of trials.judge; add it to prices", zap.String("judge", c.Judge))
	}
	if c.QualityFloor > 0 {
		s.trials.ShareVerdicts()
	}
	return &sampling{s.trials, s.ledger.Account("trials", "trials", quota.Limits{Daily: c.DailyBudget})}
}

func (s *Server) observeTrial(r *telemetry.Record) {
	s.observer.ObserveTrial(r)
	s.dashboard.Observe(r)
}

// sample returns the request's trial, or nil. It must come before the reply is read.
func (x *exchange) sample(job *engine.Job, reply *upstream.Reply) *trial.Trial {
	// What is recalled from memory goes to the model that answers, and to no other.
	if x.sampling == nil || job.UsesMemory() {
		return nil
	}
	own := x.finish()
	return x.sampling.runner.Sample(trial.Candidate{
		Engine: x.Engine, Job: job, Sent: x.outgoing(job.Request, job.Draft), Evidence: x.evidence,
		Client:    engine.Client{Name: x.caller.Name, Scope: x.caller.Scope, Credential: x.caller.Credential},
		Accounts:  append(slices.Clip(x.caller.Accounts), x.sampling.budget),
		Record:    telemetry.Record{ID: newID(), Route: "trial", Client: own.Client, Team: own.Team, Level: own.Level, Tier: own.Tier, Config: own.Config},
		RequestID: own.ID,
	}, reply)
}

func (a dashboardBackend) BelowFloor() []store.Subject {
	return a.trials.Stopped(a.Engine().Config.Trials.QualityFloor)
}
