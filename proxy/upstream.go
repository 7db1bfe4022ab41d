package proxy

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/sluice-proxy/sluice/internal/answer"
	"github.com/sluice-proxy/sluice/internal/engine"
	"github.com/sluice-proxy/sluice/internal/local"
	"github.com/sluice-proxy/sluice/internal/plan"
	"github.com/sluice-proxy/sluice/internal/provider"
	"github.com/sluice-proxy/sluice/internal/refusal"
	"github.com/sluice-proxy/sluice/internal/translate"
	"github.com/sluice-proxy/sluice/internal/wire"
)

const codeUntranslatable = "untranslatable"

// call sends the request to one model in one format. With another model to fall
// back on, it waits for a stream's first bytes, since failover ends with them.
func (x *exchange) call(job *engine.Job, t plan.Target, format translate.Format, peek bool) (*reply, error) {
	p := x.Providers[t.Provider]
	body, exchange, err := job.Body(t, format)
	if err != nil {
		return nil, refusal.BadRequest(codeUntranslatable, "for %s: %v", recordedName(t), err)
	}
	req := &http.Request{Method: x.r.Method, Header: x.upstreamHeader(p, exchange == nil)}
	path, query := strings.TrimPrefix(x.r.URL.Path, "/v1"), ""
	if exchange != nil {
		path = provider.Path(format)
	} else if x.isDefault(p) || x.dialect == wire.Other {
		query = x.r.URL.RawQuery
	}
	req.URL = p.URL(path, query)
	if format == translate.Ollama {
		req.URL.Path = strings.TrimSuffix(p.URL("", "").Path, "/v1") + "/api/chat"
	}
	x.noteSent()
	if t.Local && t.Model != "" {
		if body, err = x.readyLocal(p, t, format, body); err != nil {
			return nil, err
		}
	}

	r := &reply{target: t, exchange: exchange}
	if err = x.roundTrip(r, p, req, body); err == nil {
		err = r.start(x.dialect, job.Request.Stream, peek)
	}
	var refused *refusal.Error
	switch {
	case x.r.Context().Err() != nil, errors.As(err, &refused) && refused.Status == http.StatusTooManyRequests: // no fault of the provider
	case err != nil || r.status >= http.StatusInternalServerError:
		p.Report(errBroken)
	default:
		p.Report(nil)
	}
	if err != nil {
		r.close()
		return nil, upstreamRefusal(p, err)
	}
	if r.status >= http.StatusBadRequest {
		p.Pause(x.quota(p, t), r.header)
		if t.Local && local.Overflowed(r.body) {
			return nil, refusal.BadRequest("context_length_exceeded", "the request is too long for the local model; shorten the conversation, or raise local.max_context")
		}
	}
	return r, nil
}

// readyLocal makes sure that a local model is installed and really local, and sizes its context.
func (x *exchange) readyLocal(p *provider.Provider, t plan.Target, format translate.Format, body [][]byte) ([][]byte, error) {
	ctx, cancel := context.WithTimeout(x.r.Context(), time.Duration(x.Config.Limits.ConnectTimeout))
	defer cancel()
	var err error
	if format == translate.Ollama {
		body[0], err = p.Models.Fit(ctx, t.Model, body[0]) // a translation is one piece
	} else {
		_, err = p.Models.Check(ctx, t.Model)
	}
	switch {
	case err == nil:
		return body, nil
	case errors.Is(err, local.ErrTooLong):
		return nil, refusal.BadRequest("context_length_exceeded", "%v, or raise local.max_context", err)
	case errors.Is(err, local.ErrUnable):
		return nil, refusal.BadRequest("local_model_unable", "%v", err)
	case errors.Is(err, local.ErrUnreachable) && p.Models.Ollama:
		return nil, refusal.NoLocalModel("nothing was sent: %v, and once: ollama pull %s", err, t.Model)
	}
	return nil, refusal.NoLocalModel("nothing was sent: %v", err)
}

// roundTrip fills in r's status, header and source.
func (x *exchange) roundTrip(r *reply, p *provider.Provider, req *http.Request, body [][]byte) error {
	leave, err := p.Enter(x.r.Context())
	if err != nil {
		return err
	}
	source := newWatchdog(x.r.Context(), x.Config.Limits)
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
	r.status, r.header, r.length, r.source = resp.StatusCode, resp.Header, resp.ContentLength, source
	r.closers = append(r.closers, func() { resp.Body.Close() })
	return nil
}

// upstreamRefusal says why a provider gave no answer. The cause may name an
// address, but never holds a request's text.
func upstreamRefusal(p *provider.Provider, err error) error {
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
	case errors.As(err, &dial), errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, answer.ErrCut), strings.Contains(err.Error(), "tls: "):
		return refusal.New(http.StatusBadGateway, "upstream_failed", "provider %s gave no answer (%v); `sluice doctor` tests it", p.Name, err)
	}
	// Other errors can quote what the provider sent.
	return refusal.New(http.StatusBadGateway, "upstream_failed", "provider %s gave an answer that cannot be read; `sluice doctor` tests it", p.Name)
}
