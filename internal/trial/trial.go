package trial

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"time"

	"go.uber.org/zap"

	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/dialect/translate"
	"github.com/sluice-proxy/sluice/internal/plan"
	"github.com/sluice-proxy/sluice/internal/store"
	"github.com/sluice-proxy/sluice/internal/telemetry"
	"github.com/sluice-proxy/sluice/internal/tuning"
	"github.com/sluice-proxy/sluice/internal/upstream"
	"github.com/sluice-proxy/sluice/internal/usage"
)

const (
	timeLimit = 10 * time.Minute
	// longestAnswer limits the other model's tokens where the client has not, so that their price has a bound.
	longestAnswer = 16384
	// bytesPerToken errs low, for scripts that take more tokens and for the price of writing to a cache.
	bytesPerToken = 2
)

// A Trial is one sampled request.
type Trial struct {
	Candidate
	runner       *Runner
	pair         plan.Pair
	other, judge plan.Target
	served       *recording
	dollars      float64
}

// The errors' texts are the codes in a failed trial's record.
var (
	errOtherFailed = errors.New("other_model_failed")
	errJudgeFailed = errors.New("judge_failed")
	errNoVerdict   = errors.New("no_verdict")
	errPrivate     = errors.New("kept_from_judge")
)

func (t *Trial) run() {
	req, err := t.cloudRequest()
	if err != nil {
		return
	}
	served, err := t.served.read(req.Dialect)
	if err != nil {
		return
	}
	conversation, answer := transcript(req), spell(served)
	question := usage.Tokens{Input: (len(instructions) + len(conversation) + len(answer) + answerBytes + frameBytes) / bytesPerToken, Output: verdictTokens}
	most := t.other.Cost(mostTokens(req)) + 2*t.judge.Cost(question)
	hold, ok := t.Accounts.TryReserve(most)
	if !ok {
		t.runner.log.Debug("no trial, because a budget has too little left", zap.String("request", t.RequestID))
		t.runner.remind.Do(func() {
			t.runner.log.Info("trials are left out while trials.daily_budget or the client's budget has less left than one may cost", zap.Float64("may_cost", most))
		})
		return
	}
	r := &t.Record
	r.Time, r.Model, r.Cost, r.Status = time.Now(), t.other.Name(), &t.dollars, http.StatusOK
	r.Trial = &telemetry.Trial{Request: t.RequestID, Cheap: t.pair.Cheap.Name(), Strong: t.pair.Strong.Name(), Judge: t.judge.Name()}
	defer func() {
		hold.Settle(t.dollars)
		r.Duration = time.Since(r.Time)
		t.runner.observe(r)
	}()

	ctx, cancel := context.WithTimeout(t.runner.ctx, timeLimit)
	defer cancel()
	points, err := t.compare(ctx, req, conversation, answer)
	if err != nil {
		r.Status, r.Error = http.StatusBadGateway, err.Error()
		return
	}
	t.keep(req, points)
}

// cloudRequest returns the request as the cloud may see it, in a form that no provider stores.
func (t *Trial) cloudRequest() (*dialect.Request, error) {
	body, err := t.Sent.CloudBody()
	if err != nil {
		return nil, err
	}
	req, err := t.Sent.Dialect.Parse("", body, nil)
	if err != nil {
		return nil, err
	}
	return req.Repeat(min(longestAnswer, cmp.Or(t.other.Facts.MaxOutput, longestAnswer)))
}

func mostTokens(req *dialect.Request) usage.Tokens {
	return usage.Tokens{Input: len(req.AsSent()) / bytesPerToken, Output: req.Needs.MaxOutput}
}

// compare gets the other model's answer, and returns the cheap answer's points, from 0 to 1.
func (t *Trial) compare(ctx context.Context, req *dialect.Request, conversation, served string) (float64, error) {
	other, ok := t.ask(ctx, t.other, req, upstream.Draft{}, t.Sent.HTTP)
	if !ok {
		return 0, errOtherFailed
	}
	cheap, strong := served, spell(other)
	if t.other.Name() == t.pair.Cheap.Name() {
		cheap, strong = strong, cheap
	}
	// Judges favour one position, so each answer comes first once.
	cheapFirst, err := t.askJudge(ctx, conversation, cheap, strong)
	if err != nil {
		return 0, err
	}
	strongFirst, err := t.askJudge(ctx, conversation, strong, cheap)
	return (cheapFirst + 1 - strongFirst) / 2, err
}

// ask sends a request to one model, and adds its price to the trial's. The answer is only ever read as text.
func (t *Trial) ask(ctx context.Context, model plan.Target, req *dialect.Request, draft upstream.Draft, route *http.Request) (*translate.Answer, bool) {
	out := &upstream.Request{
		Request: req, Draft: draft, HTTP: route, Default: t.Sent.Default, Credential: t.Sent.Credential, OwnKey: t.Sent.OwnKey,
		Reserve: func(int64) error { return errTooLarge },
		Sending: func(to plan.Target, body [][]byte) func(int, bool) {
			return t.Evidence.Sending(&t.Record, to.Provider, to.Local, body)
		},
	}
	before := len(t.Record.Sent)
	reply, _, err := t.Engine.Providers.Send(ctx, out, []plan.Target{model})
	var answer *translate.Answer
	if err == nil && reply.Status == http.StatusOK {
		content := record(reply)
		if content.isStream {
			_, _ = io.CopyN(io.Discard, reply.Source, largestAnswer+1) // a stream that was cut fails below
		}
		answer, err = content.read(req.Dialect)
	}
	reply.Close()
	switch sent := t.Record.Sent[before:]; {
	case len(sent) == 0 || sent[len(sent)-1].Status >= http.StatusMultipleChoices: // no model worked on it
	case err != nil || answer == nil || answer.Usage.Input == 0: // its price is unknown, and the cap must hold
		t.dollars += model.Cost(mostTokens(req))
	case model.Bills() && answer.Usage.Billed > 0:
		t.dollars += answer.Usage.Billed
	default:
		t.dollars += model.Cost(answer.Usage)
	}
	return answer, err == nil && answer != nil
}

// keep notes a verdict in the record, for the quality floor and in trials.path.
func (t *Trial) keep(req *dialect.Request, points float64) {
	r, settings, asGood := &t.Record, t.Engine.Config.Trials, points >= tie
	if r.Trial.Verdict = telemetry.Worse; asGood {
		r.Trial.Verdict = telemetry.AsGood
	}
	t.runner.addVerdict(store.Subject{Team: r.Team, Tier: r.Tier, Model: r.Trial.Cheap}, asGood, settings.QualityFloor)
	if settings.Path == "" {
		return
	}
	err := t.runner.appendRow(settings.Path, tuning.Row{
		Format: tuning.Format, Features: new(tuning.Read(tuning.Conversation(&req.Request))),
		Weak: new(min(2*points, 1)), Strong: new(min(2*(1-points), 1)), // a tie is full marks for both
		WeakModel: r.Trial.Cheap, StrongModel: r.Trial.Strong, OtherTier: !t.pair.Simplest,
	})
	if err != nil {
		t.runner.log.Error("a trial could not be written; check trials.path", zap.Error(err))
	}
}

// appendRow opens the file for each row, so that it can be moved away at any time.
func (r *Runner) appendRow(path string, row tuning.Row) error {
	r.writing.Lock()
	defer r.writing.Unlock()
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(row), file.Close())
}
