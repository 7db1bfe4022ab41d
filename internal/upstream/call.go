package upstream

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/dialect/sse"
	"github.com/sluice-proxy/sluice/internal/dialect/translate"
	"github.com/sluice-proxy/sluice/internal/httpbody"
	"github.com/sluice-proxy/sluice/internal/local"
	"github.com/sluice-proxy/sluice/internal/plan"
	"github.com/sluice-proxy/sluice/internal/refusal"
)

const codeUntranslatable = "untranslatable"

var errUnwell = errors.New("the provider failed")

// call sends the request to one model in one dialect. With another model to fall
// back on, it waits for a stream's first event, since failover ends with that.
func (s *sender) call(ctx context.Context, p *Provider, t plan.Target, to *dialect.Dialect, canFailOver bool) (*Reply, error) {
	body, translation, err := s.encode(p, t, to)
	if err != nil {
		return nil, refusal.BadRequest(codeUntranslatable, "for %s: %v", t.Name(), err)
	}
	path, query := s.HTTP.URL.Path, ""
	if translation != nil {
		path = to.Path
	} else if s.isDefault(p) || to.FreeForm {
		query = s.HTTP.URL.RawQuery
	}
	if p.Kind == config.KindVertex && to.Family == dialect.Anthropic && to.Generates {
		if path, body, err = forVertexClaude(path, t.Model, s.Stream, body); err != nil {
			return nil, err
		}
		query = ""
	}
	req := &http.Request{Method: s.HTTP.Method, URL: p.URL(path, query), Header: s.header(p, translation == nil)}
	if s.Began.IsZero() {
		s.Began = time.Now()
	}
	if t.Local && t.Model != "" {
		if body, err = p.readyLocal(ctx, t.Model, body, translation != nil); err != nil {
			return nil, err
		}
	}

	r := &Reply{Target: t, Translation: translation, provider: p}
	if err = s.roundTrip(ctx, r, req, body); err == nil {
		err = r.start(s.Request)
	}
	if err == nil && (canFailOver || r.isDoubtful) {
		err = r.peek(to)
	}
	refused, _ := errors.AsType[*refusal.Error](err)
	switch {
	case ctx.Err() != nil:
		if r.Status < http.StatusBadRequest {
			s.Abandoned = new(t)
		}
	case refused != nil && refused.RetryAfter > 0: // it is sluice that is busy
	case err != nil || r.isError || r.Status >= http.StatusInternalServerError:
		p.report(errUnwell)
	default:
		p.report(nil)
	}
	if err != nil {
		r.Close()
		return nil, r.Explain(err)
	}
	if r.Status >= http.StatusBadRequest && t.Local && local.Overflowed(r.Body) {
		return nil, refusal.BadRequest("context_length_exceeded", "the request is too long for the local model; shorten the conversation, or raise local.max_context")
	}
	return r, nil
}

func (p *Provider) installed(ctx context.Context, model string) string {
	if model != local.DefaultModel {
		return model
	}
	ctx, cancel := context.WithTimeout(ctx, time.Duration(p.limits.ConnectTimeout))
	defer cancel()
	return p.Models.Installed(ctx, model)
}

// readyLocal makes sure that a local model is installed and really local, and sizes its context.
func (p *Provider) readyLocal(ctx context.Context, model string, body [][]byte, translated bool) ([][]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(p.limits.ConnectTimeout))
	defer cancel()
	var err error
	if translated && p.isOllama() {
		body = [][]byte{bytes.Join(body, nil)}
		body[0], err = p.Models.Fit(ctx, model, body[0])
	} else {
		_, err = p.Models.Check(ctx, model)
	}
	switch {
	case err == nil:
		return body, nil
	case errors.Is(err, local.ErrTooLong):
		return nil, refusal.BadRequest("context_length_exceeded", "%v, or raise local.max_context", err)
	case errors.Is(err, local.ErrUnable):
		return nil, refusal.BadRequest("local_model_unable", "%v", err)
	case errors.Is(err, local.ErrUnreachable) && p.Models.Ollama:
		return nil, refusal.NoLocalModel("nothing was sent: %v, and once: ollama pull %s", err, model)
	}
	return nil, refusal.NoLocalModel("nothing was sent: %v", err)
}

// roundTrip is the reply's, told to Sending.
func (s *sender) roundTrip(ctx context.Context, r *Reply, req *http.Request, body [][]byte) error {
	if s.Sending == nil {
		return r.roundTrip(ctx, req, body)
	}
	done := s.Sending(r.Target, body)
	err := r.roundTrip(ctx, req, body)
	network, _ := errors.AsType[*net.OpError](err)
	unsent := r.closers == nil || network != nil && network.Op == "dial" // the queue was full, or nothing listens
	done(r.Status, !unsent)
	return err
}

// roundTrip fills in r's status, header and source.
func (r *Reply) roundTrip(ctx context.Context, req *http.Request, body [][]byte) error {
	p := r.provider
	leave, err := p.Enter(ctx)
	if err != nil {
		return err
	}
	source := newWatchdog(ctx, p.limits)
	r.closers = append(make([]func(), 0, 4), leave, source.stop)

	sent := newOutgoing(body)
	defer sent.forget()
	if req.ContentLength = sent.size; sent.size > 0 {
		req.GetBody = sent.open
		req.Body, _ = sent.open() // it fails only once forgotten
	}
	resp, err := p.Transport.RoundTrip(req.WithContext(source.ctx)) //nolint:bodyclose // the reply closes it
	if err != nil {
		return cmp.Or(context.Cause(source.ctx), err)
	}
	source.body, r.watchdog = resp.Body, source
	r.Status, r.Header, r.Length, r.Source = resp.StatusCode, resp.Header, resp.ContentLength, source
	r.closers = append(r.closers, func() { resp.Body.Close() })
	return nil
}

// Explain turns an error in reading the reply into a refusal. That may name an
// address, but never holds a request's text.
func (r *Reply) Explain(err error) error {
	p := r.provider
	var refused *refusal.Error
	var network net.Error
	var dial *net.OpError
	switch {
	case errors.As(err, &refused):
		return refused
	case errors.Is(err, errNoFirstByte) || errors.Is(err, errIdle):
		return refusal.New(http.StatusGatewayTimeout, "upstream_timeout", "provider %s %v", p.Name, err)
	case p.Local && errors.As(err, &dial) && dial.Op == "dial":
		fix := "start it, or correct its base_url"
		if p.Models.Ollama {
			fix = "run: ollama serve"
		}
		return refusal.NoLocalModel("nothing was sent: the local provider %s does not answer; %s", p.Name, fix)
	case errors.As(err, &network) && network.Timeout():
		return refusal.New(http.StatusGatewayTimeout, "upstream_timeout", "provider %s could not be reached within limits.connect_timeout", p.Name)
	case errors.Is(err, httpbody.ErrTooLarge), errors.Is(err, sse.ErrTooLarge):
		return refusal.New(http.StatusBadGateway, "upstream_failed", "provider %s gave an answer that is too large for sluice (%v)", p.Name, err)
	case errors.As(err, &dial), errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, translate.ErrCut), strings.Contains(err.Error(), "tls: "):
		return refusal.New(http.StatusBadGateway, "upstream_failed", "provider %s gave no answer (%v); `sluice doctor` tests it", p.Name, err)
	}
	// Other errors can quote what the provider sent.
	return refusal.New(http.StatusBadGateway, "upstream_failed", "provider %s gave an answer that cannot be read; `sluice doctor` tests it", p.Name)
}
