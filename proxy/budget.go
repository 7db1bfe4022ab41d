package proxy

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"go.uber.org/zap"
	"golang.org/x/time/rate"

	"github.com/sluice-proxy/sluice/internal/catalog"
	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/engine"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/internal/plan"
	"github.com/sluice-proxy/sluice/internal/quota"
	"github.com/sluice-proxy/sluice/internal/upstream"
	"github.com/sluice-proxy/sluice/internal/usage"
)

// A tab is what one request adds to its caller's spending: an estimate while it is under way, and then what it cost.
type tab struct {
	hold *quota.Hold
	// assumesPrices says that a model without a price counts at assumedPrice, because there is a budget to keep.
	assumesPrices bool
	// isFree marks a request that no model works on, such as counting tokens or fetching a stored answer.
	isFree       bool
	promptTokens int // an estimate
	// longest is the most that the answer is expected to have. inBackground says that it will never pass through here.
	longest      int
	inBackground bool
	dollars      float64
}

// assumedPrice is dearer than nearly every model, in dollars for a million tokens.
var assumedPrice = catalog.Model{Input: 15, Output: 75}

const (
	bytesPerToken = 4
	// usualAnswer is expected of a request that sets no limit. shortestAnswer is reserved
	// even under a lower limit, since reasoning and a provider's own tools may be billed on top.
	usualAnswer, shortestAnswer = 16384, 4096
	// unseenAnswer is charged for an answer that is written where sluice cannot see it, unless its limit is lower.
	unseenAnswer = 1024
	// promptMargin allows for scripts that take more tokens, and for the price of writing to a cache.
	promptMargin = 2
)

// openTab reserves what a job may cost. It must be closed.
func (x *exchange) openTab(job *engine.Job) (t *tab, err error) {
	req := job.Request
	t = &tab{
		assumesPrices: x.caller.hasBudget, promptTokens: req.Tokens(), inBackground: req.Root.Get("background").True(),
		isFree: x.caller.KeepsModel || req.Dialect.FreeForm && (req.Model == "" || x.r.URL.Path == "/v1/responses/input_tokens"),
	}
	if len(x.caller.Accounts) == 0 {
		return t, nil
	}
	if !req.Dialect.Embeds {
		t.longest = cmp.Or(max(req.Needs.MaxOutput, 0), usualAnswer) * min(max(req.Root.Get("n").Int(), 1), 128)
	}
	most := usage.Tokens{Input: promptMargin * t.promptTokens, Output: max(t.longest, shortestAnswer)}
	var estimate float64
	for _, model := range job.Plan.Targets {
		estimate = max(estimate, t.cost(model, most))
	}
	if o := x.objects; o != nil && o.RunsBatch() {
		estimate = o.batchCost
	}
	t.hold, err = x.caller.Reserve(x.r.Context(), estimate)
	return t, err
}

func (t *tab) cost(model plan.Target, tokens usage.Tokens) float64 {
	if t.isFree {
		return 0
	}
	if !model.Priced && t.assumesPrices {
		model.Facts = assumedPrice
	}
	return model.Cost(tokens)
}

// addUnreported adds the tokens that a provider bills and did not report, as when its answer was left before
// the counts came. reported may be nil, and seen is an estimate of the answer's tokens.
func (t *tab) addUnreported(model plan.Target, reported *usage.Tokens, seen int) {
	if t.inBackground && reported == nil {
		seen = max(seen, t.longest)
	}
	if reported == nil {
		t.dollars += t.cost(model, usage.Tokens{Input: t.promptTokens, Output: seen})
	} else {
		t.dollars += t.cost(model, usage.Tokens{Output: max(seen-reported.Output, 0)})
	}
}

// addAbandoned adds a request whose client left before the answer began. A provider stops
// a stream then, but may finish and bill any other answer.
func (t *tab) addAbandoned(model plan.Target, req *dialect.Request) {
	written := 0
	if req.Dialect.Generates && !req.Stream {
		written = min(t.longest, unseenAnswer)
	}
	t.addUnreported(model, nil, written)
}

// meter returns a function that estimates the tokens of a stream that is about to be relayed.
// Counting events is not enough for a budget, since some providers put whole sentences into one.
func (x *exchange) meter(stream *dialect.Stream) (tokens func() int) {
	if x.listener == nil && x.caller.hasBudget && x.dialect.Converses() {
		x.listener = x.dialect.NewListener(true)
	}
	return func() int {
		size := 0
		if x.listener != nil {
			for _, text := range slices.Concat(x.listener.Heard()) {
				size += len(text)
			}
		}
		return max(stream.Events, size/bytesPerToken)
	}
}

// addWhole adds what a successful answer that is no stream cost beyond what it reported.
func (x *exchange) addWhole(t *tab, reply *upstream.Reply, reported *usage.Tokens) {
	switch o := x.objects; {
	case reply.Status >= http.StatusMultipleChoices:
	case o != nil && o.RunsBatch():
		t.dollars += o.batchCost
	case reported == nil && x.dialect.Generates:
		t.addUnreported(reply.Target, nil, len(reply.Body)/bytesPerToken)
	case reported == nil:
		t.addUnreported(reply.Target, nil, 0)
	}
}

// closeTab adds the tokens in the request's record, and charges the caller.
func (x *exchange) closeTab(t *tab, model plan.Target) {
	if r := &x.record; r.Cost != nil && !t.isFree {
		t.dollars += *r.Cost
	} else if r.Tokens != nil {
		t.dollars += t.cost(model, *r.Tokens)
	}
	if t.hold != nil {
		t.hold.Settle(t.dollars)
	}
}

var unpricedWarnings = rate.Sometimes{Interval: time.Minute}

// noteAssumedPrice tells the client and the operator that a budget is charged a guess.
func (x *exchange) noteAssumedPrice(t *tab, model plan.Target) {
	if t.assumesPrices && !t.isFree && !model.Priced && !model.Bills() {
		x.setHeader("X-Sluice-Price", "assumed")
		unpricedWarnings.Do(func() {
			x.log.Warn("a model without a price counts against a budget at a high assumed price; add it to prices", zap.String("model", x.record.Model))
		})
	}
}

// batchEstimate returns what one request of a batch is charged. Its real cost is known only hours later, to the provider.
func batchEstimate(model plan.Target, request jsonscan.Value) float64 {
	const discount = 0.5
	limit := max(request.Get("max_tokens").Int(), request.Get("max_completion_tokens").Int(), request.Get("max_output_tokens").Int(), 0)
	tokens := usage.Tokens{Input: len(request.Raw()) / bytesPerToken, Output: cmp.Or(limit, unseenAnswer)}
	return discount * (&tab{assumesPrices: true}).cost(model, tokens)
}
