package proxy

import (
	"net/http"
	"time"

	"go.uber.org/zap"

	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/dialect/cursor"
	"github.com/sluice-proxy/sluice/internal/engine"
	"github.com/sluice-proxy/sluice/internal/ownership"
	"github.com/sluice-proxy/sluice/internal/plan"
	"github.com/sluice-proxy/sluice/internal/telemetry"
	"github.com/sluice-proxy/sluice/internal/upstream"
)

// An exchange is one request on its way through the proxy.
type exchange struct {
	*snapshot
	// Engine is that of the caller's team, once the caller is known.
	*engine.Engine
	output
	r       *http.Request
	dialect *dialect.Dialect
	caller  caller
	memory  reservation
	log     *zap.Logger
	owners  *ownership.Registry // nil without a store
	objects *objects

	record telemetry.Record
	tally  *engine.Tally
	readAt time.Time
}

// proxy is a request's way: read and prepare, send, relay.
func (x *exchange) proxy() error {
	job, err := x.prepareToSend()
	switch {
	case err != nil:
		return err
	case job.Refusal != nil:
		return job.Explain(job.Refusal, x.record.ID)
	case job.Reply != "":
		return x.say(job)
	}
	return x.forward(job)
}

// prepare reads the body and takes it through the engine's stages.
func (x *exchange) prepare() (*engine.Job, error) {
	body, err := x.readBody()
	if err != nil {
		return nil, err
	}
	req, err := x.parse(body)
	if err != nil {
		return nil, err
	}
	if err := x.useMemory(req); err != nil {
		return nil, err
	}
	job, err := x.Prepare(x.r.Context(), req, x.caller.Client)
	if err == nil {
		x.noteDecision(job)
	}
	return job, err
}

func (x *exchange) parse(body []byte) (*dialect.Request, error) {
	x.readAt = time.Now()
	req, err := x.dialect.Parse(x.r.Header.Get("Content-Type"), body, x.memory.reserve)
	if err != nil && cursor.Sent(x.dialect, body) {
		x.dialect = cursor.Dialect
		req, err = x.dialect.Parse("", body, x.memory.reserve)
	}
	if err != nil {
		return nil, err
	}
	if req.SoFar, err = headerOverrides(x.r.Header); err != nil {
		return nil, err
	}
	req.Header = publicHeaders(x.r.Header)
	return req, x.checkObjects(req, body)
}

// largeAnswer is the size from which an answer stays counted until the client has taken it.
const largeAnswer = 1 << 20

// forward sends a job to its models and relays the answer.
func (x *exchange) forward(job *engine.Job) error {
	bill := bill{named: job.Plan.Named, shadow: job.Plan.Shadow}
	tab, err := x.openTab(job)
	if err != nil {
		return err
	}
	var answeredBy plan.Target
	defer func() { x.closeTab(tab, answeredBy) }()

	reply, attempts, err := x.Providers.Send(x.r.Context(), x.outgoing(job.Request, job.Draft), job.Plan.Targets)
	if x.noteAttempts(attempts); attempts.Abandoned != nil {
		tab.addAbandoned(*attempts.Abandoned, job.Request)
	}
	if err != nil {
		return job.Explain(err, x.record.ID)
	}
	defer reply.Close()
	if err := x.keepObjects(job, reply); err != nil {
		return err
	}
	if err := x.redirectResults(reply); err != nil {
		return err
	}
	answeredBy = reply.Target
	x.noteReply(job, reply)
	x.noteAssumedPrice(tab, reply.Target)
	if err := localFailure(job, reply); err != nil {
		return job.Explain(err, x.record.ID)
	}
	trial := x.sample(job, reply)
	defer func() { trial.Finish(x.status == http.StatusOK && x.record.Error == "") }() // not err: an SDK may hang up at the last event
	answer := job.Answer(x.r.Context(), reply.Target, reply.Translation)
	defer x.remember(job, reply, answer)()

	// From here on nothing refers to the job, so that its body can go while the answer streams.
	defer func() { bill.note(&x.record, reply.Target, answer.Usage) }()
	if len(reply.Body) < largeAnswer {
		x.memory.release()
	}
	if reply.Form != upstream.Events {
		err = x.relay(reply, answer)
		x.addWhole(tab, reply, answer.Usage)
		return err
	}
	answer.Reserve = x.memory.reserve
	stream := answer.NewStream()
	streamed := x.meter(stream)
	err = x.relayEvents(reply, stream)
	if answer.Usage == nil || !stream.Ended() {
		tab.addUnreported(reply.Target, answer.Usage, streamed())
	}
	return err
}

func (x *exchange) outgoing(req *dialect.Request, draft upstream.Draft) *upstream.Request {
	return &upstream.Request{
		Request: req, Draft: draft, HTTP: x.r, Default: x.Planner.DefaultProvider(x.dialect.Family),
		Credential: x.caller.Credential, OwnKey: x.caller.ownKey, Reserve: x.memory.reserve, Sending: x.noteSending,
	}
}
