package proxy

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/dialect/sse"
	"github.com/sluice-proxy/sluice/internal/engine"
	"github.com/sluice-proxy/sluice/internal/jsonscan"
	"github.com/sluice-proxy/sluice/internal/ownership"
	"github.com/sluice-proxy/sluice/internal/refusal"
	"github.com/sluice-proxy/sluice/internal/upstream"
)

// objects is a request's dealings with what providers keep, such as files. It is nil where objects have no owners.
type objects struct {
	*ownership.Use
	owner ownership.Owner
	// batchCost is the estimate for the batch that the request uploads or starts.
	batchCost float64
	events    sse.Framer
}

// checkObjects refuses a request that names another's object, or whose batch holds a model that its team may not use.
func (x *exchange) checkObjects(req *dialect.Request, body []byte) error {
	who := x.caller.who
	if who == nil || x.owners == nil && len(x.snapshot.Config.Teams) == 0 {
		return nil
	}
	use, err := ownership.Read(x.r, req, body)
	if err != nil {
		return err
	}
	o := &objects{Use: use, owner: x.owners.Owner(who.Owner(), x.snapshot.Config.Teams[who.Team].Objects)}
	if o.batchCost, err = o.owner.Check(x.r.Context(), use); err != nil {
		return err
	}
	provider := x.Planner.DefaultProvider(x.dialect.Family)
	if req.Model == "" && use.Draws() { // the provider would pick a model
		if err := x.Planner.Permit(x.Planner.Target(provider + "/")); err != nil {
			return err
		}
	}
	for _, request := range use.Batch {
		model := x.Planner.Target(provider + "/" + request.Get("model").Str())
		if err := x.Planner.Permit(model); err != nil {
			return err
		}
		o.batchCost += batchEstimate(model, request)
	}
	use.Batch, x.objects = nil, o // it would keep the body in memory
	return nil
}

// keepObjects claims what a whole answer says was made, and takes others' entries out of a list.
func (x *exchange) keepObjects(job *engine.Job, reply *upstream.Reply) (err error) {
	o := x.objects
	if o == nil || reply.Status >= http.StatusMultipleChoices {
		return nil
	}
	if o.IsList() { // one that is not whole has no Body, and is refused
		if reply.Body, err = o.owner.Filter(x.r.Context(), o.Use, reply.Body, x.pager(job)); err != nil {
			return err
		}
	}
	o.owner.Keep(o.Use, reply.Body, o.batchCost)
	return nil
}

// redirectResults points the results_url of Anthropic's batches at sluice. Its SDKs follow that address with
// the client's key, which the provider would get and refuse. They resolve a path against their own base URL,
// which sluice cannot know behind a gateway.
func (x *exchange) redirectResults(reply *upstream.Reply) (err error) {
	const batches = "/v1/messages/batches"
	if !x.caller.ownKey || !strings.HasPrefix(x.r.URL.Path, batches) {
		return nil
	}
	root, _ := jsonscan.ParseLenient(reply.Body) // anything else has no members
	var edits []jsonscan.Edit
	for _, batch := range append(slices.Collect(root.Get("data").All()), root) {
		if address := batch.Get("results_url"); address.Str() != "" {
			edits = append(edits, address.Replace(jsonscan.Quote(batches+"/"+url.PathEscape(batch.Get("id").Str())+"/results")))
		}
	}
	if len(edits) > 0 {
		reply.Body, err = jsonscan.Splice(reply.Body, edits)
	}
	return err
}

// watch claims what the next bytes of a stream say was made. It must see them before the client does.
func (o *objects) watch(chunk []byte) {
	if o != nil {
		_ = o.events.Push(chunk, func(e *sse.Event) { o.owner.Keep(o.Use, e.Data, 0) }) // the stream has passed the same limit
	}
}

func (x *exchange) pager(job *engine.Job) ownership.Pager {
	after := "after"
	if x.dialect.Family == dialect.Anthropic {
		after = "after_id"
	}
	return ownership.Pager{Query: x.r.URL.Query(), After: after, Fetch: func(query url.Values) ([]byte, error) {
		req := x.outgoing(job.Request, job.Draft)
		req.HTTP = x.r.Clone(x.r.Context())
		req.HTTP.URL.RawQuery = query.Encode()
		reply, _, err := x.Providers.Send(x.r.Context(), req, job.Plan.Targets)
		if err != nil {
			return nil, err
		}
		defer reply.Close()
		if reply.Status != http.StatusOK {
			return nil, refusal.New(http.StatusBadGateway, "upstream_failed", "the provider answered %d for a later page of this list", reply.Status)
		}
		return reply.Body, nil
	}}
}
