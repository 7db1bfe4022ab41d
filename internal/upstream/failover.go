package upstream

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/sluice-proxy/sluice/internal/catalog"
	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/dialect/responses"
	"github.com/sluice-proxy/sluice/internal/plan"
	"github.com/sluice-proxy/sluice/internal/refusal"
)

// Attempts says what was tried for a request.
type Attempts struct {
	Began     time.Time // when the first request was ready to leave
	Failovers int
	// Abandoned is the model that was working on the request when its context ended. It may bill for that.
	Abandoned *plan.Target
}

// A sender takes one request through its attempts.
type sender struct {
	*Request
	Attempts
	providers Providers
}

// Send tries the models in order, and returns the reply that the client is to get, which
// must be closed. Errors are refusals or the context's.
func (ps Providers) Send(ctx context.Context, r *Request, targets []plan.Target) (*Reply, Attempts, error) {
	s := sender{Request: r, providers: ps}
	reply, err := s.send(ctx, targets)
	return reply, s.Attempts, err
}

func (s *sender) send(ctx context.Context, targets []plan.Target) (*Reply, error) {
	var failed *Reply // the most telling error so far, in case no later model does better
	var failure error
	targets, well := s.healthyFirst(targets)
	for i, t := range targets {
		last := i == len(targets)-1
		r, err := s.try(ctx, t, last)
		switch {
		case ctx.Err() != nil:
			r.Close()
			return nil, ctx.Err()
		case err == nil && (last && i < well || !r.worthAnother()):
			return r, nil
		case err == nil && (failed == nil || !failed.explains() || r.isProvidersFault() && i < well):
			failed = r
		case err != nil && (failure == nil || !t.Moved || t.Local):
			failure = err
		}
		if !last {
			s.Failovers++
		}
	}
	if failed != nil && (failed.explains() || failure == nil) {
		return failed, nil
	}
	return nil, failure
}

// isProvidersFault reports whether a reply is an error that says nothing against the request itself.
func (r *Reply) isProvidersFault() bool {
	return r.isError || r.Status == http.StatusTooManyRequests || r.Status >= http.StatusInternalServerError
}

// explains reports whether an error is worth passing on. A stand-in's complaint
// about the request says less than why the named model failed.
func (r *Reply) explains() bool { return r.isProvidersFault() || !r.Target.Moved }

// worthAnother reports whether another model might do better. One that sluice
// chose may also reject what the named one takes.
func (r *Reply) worthAnother() bool {
	return r.isProvidersFault() || r.Status == http.StatusRequestTimeout || r.Status >= http.StatusBadRequest && (r.Target.Moved || r.Target.Local)
}

// healthyFirst moves the models that keep failing, or have asked for a pause, to the end.
// It also returns how many come before those, or how many there are if all look alike.
func (s *sender) healthyFirst(targets []plan.Target) ([]plan.Target, int) {
	if len(targets) == 1 {
		return targets, 1
	}
	var well, unwell []plan.Target
	for _, t := range targets {
		if p := s.providers[t.Provider]; p.ready(s.quota(p, t)) {
			well = append(well, t)
		} else {
			unwell = append(unwell, t)
		}
	}
	return append(well, unwell...), cmp.Or(len(well), len(unwell))
}

func (r *Request) quota(p *Provider, t plan.Target) quota {
	if r.passesKey(p) {
		return quota{Model: t.Model, Credential: r.Credential}
	}
	return quota{Model: t.Model}
}

// try sends the request to one model, in the first dialect that it takes.
func (s *sender) try(ctx context.Context, t plan.Target, last bool) (first *Reply, firstErr error) {
	p := s.providers[t.Provider]
	if t.Local && t.Moved {
		t.Model = p.installed(ctx, t.Model)
	}
	if t.Local && len(s.Draft.ImagesAsText) > 0 {
		t.Facts.Images = p.hasVision(ctx, t)
	}
	for i, d := range s.dialects(p, t) {
		r, err := s.insist(ctx, p, t, d, !last)
		refused, _ := errors.AsType[*refusal.Error](err)
		if err == nil && !p.lacksRoute(r) || err != nil && (refused == nil || refused.Code != codeUntranslatable) {
			return r, err
		}
		if i == 0 {
			first, firstErr = r, err
		}
	}
	return first, firstErr
}

// dialects returns those in which the request can reach a model, in the order to try them.
func (r *Request) dialects(p *Provider, t plan.Target) []*dialect.Dialect {
	if r.Unread {
		return []*dialect.Dialect{r.Dialect}
	}
	if r.Signer != "" && r.Signer == t.Name() && r.Dialect != p.speaks { // only a translation can give it its signatures back
		return []*dialect.Dialect{p.speaks}
	}
	all := p.Dialects(r.Dialect, r.isDefault(p) || r.State != "" && r.Signer == "")
	if r.Dialect.Converses() && (!r.Draft.Untouched || t.Moved) && all[0] != responses.Dialect && p.servesResponses() && r.needsResponses(t) {
		return append([]*dialect.Dialect{responses.Dialect}, all...)
	}
	return all
}

func (r *Request) needsResponses(t plan.Target) bool {
	effort := r.Needs.Effort
	if t.NoThinking {
		effort = catalog.NoEffort
	}
	return slices.Equal(t.Facts.APIs, []string{responses.Dialect.Name}) ||
		len(r.Tools) > 0 && t.Facts.Has(catalog.ToolsNeedResponses) && (t.Facts.ThinksAt(effort) || r.Needs.Thinking)
}

// insist is call, repeated where the provider's refusal has a remedy: another key, or no signed thinking.
func (s *sender) insist(ctx context.Context, p *Provider, t plan.Target, to *dialect.Dialect, canFailOver bool) (*Reply, error) {
	for keysLeft := len(p.APIKeys); ; {
		key := p.key.Load()
		r, err := s.call(ctx, p, t, to, canFailOver)
		switch {
		case err != nil:
			return nil, err
		case r.Status == http.StatusTooManyRequests && keysLeft > 0:
			keysLeft--
			p.key.CompareAndSwap(key, key+1) // unless another request has moved on already
		case r.Status == http.StatusBadRequest && !s.unbound && s.Draft.changesAnything() && bytes.Contains(r.Body, []byte("bound to a different conversation")):
			// The draft cannot foresee every change, such as a new rule in the configuration.
			s.unbound = true
		default:
			if r.Status >= http.StatusBadRequest {
				p.pause(s.quota(p, t), r.Header)
			}
			return r, nil
		}
	}
}

// lacksRoute reports whether a reply says that the provider does not serve the API at all.
// OpenAI's 404 has a code where it is the model or an id that is unknown.
func (p *Provider) lacksRoute(r *Reply) bool {
	return slices.Contains([]int{http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented}, r.Status) &&
		(!p.IsOpenAI() || !bytes.Contains(r.Body, []byte(`"code"`)))
}
