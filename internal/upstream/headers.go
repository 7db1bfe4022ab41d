package upstream

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/sluice-proxy/sluice/internal/config"
)

// isHopHeader reports whether a header, in canonical spelling, is not passed on: it describes
// one connection or one encoding of a body, identifies a browser, or is sluice's own.
func isHopHeader(name string) bool {
	switch name {
	case "Connection", "Keep-Alive", "Proxy-Authenticate", "Proxy-Authorization", "Proxy-Connection", "Te", "Trailer", "Transfer-Encoding", "Upgrade",
		"Content-Length", "Content-Encoding", "Content-Md5", "Content-Digest", "Digest", "Accept-Encoding", "Expect", "Alt-Svc", "Http2-Settings",
		"Cookie", "Set-Cookie", "Origin", "Referer", "Forwarded", "X-Real-Ip":
		return true
	}
	return strings.HasPrefix(name, "X-Sluice-") || strings.HasPrefix(name, "X-Forwarded-") || strings.HasPrefix(name, "Access-Control-")
}

// isHarmless reports whether a header may go to a provider that the client did not choose.
func isHarmless(name string, native bool) bool {
	switch name {
	case "User-Agent", "Traceparent", "Tracestate":
		return true
	case "Accept", "Anthropic-Version", "Anthropic-Beta", "Openai-Beta":
		return native
	}
	return false
}

// isDefault reports whether p is the provider that the client believes it is calling.
func (r *Request) isDefault(p *Provider) bool {
	return p.Name == r.Default && !p.Local
}

// passesKey reports whether p gets the client's own key.
func (r *Request) passesKey(p *Provider) bool {
	return r.isDefault(p) && !p.HasKey() && !r.OwnKey
}

func (r *Request) header(p *Provider, native bool) http.Header {
	h := make(http.Header, len(r.HTTP.Header)+2)
	isDefault, passesKey := r.isDefault(p), r.passesKey(p)
	sameAPI := r.Dialect.Family == p.speaks.Family
	for name, values := range r.HTTP.Header {
		switch {
		case isHopHeader(name):
		case config.IsCredential(name):
			if passesKey && sameAPI {
				h[name] = values
			}
		case isDefault && (native || !strings.HasPrefix(name, "Anthropic-")), isHarmless(name, native):
			h[name] = values
		}
	}
	if key := PresentedKey(r.HTTP.Header); passesKey && key != "" && (!sameAPI || p.Kind == config.KindAzure) {
		p.SetKey(h, key)
	}
	if !r.Dialect.FreeForm {
		h["Content-Type"] = []string{"application/json"}
	} else if kind := r.HTTP.Header["Content-Type"]; kind != nil {
		h["Content-Type"] = kind
	}
	p.Authorize(h)
	return h
}

// PresentedKey returns the key that a client sent.
func PresentedKey(h http.Header) string {
	if scheme, key, ok := strings.Cut(h.Get("Authorization"), " "); ok && strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(key)
	}
	return cmp.Or(h.Get("X-Api-Key"), h.Get("Api-Key"), h.Get("Authorization"))
}

// HasKeyFor reports whether the request can reach p with a key, or needs none.
func (r *Request) HasKeyFor(p *Provider) bool {
	return p.Local || p.HasKey() || r.passesKey(p) && PresentedKey(r.HTTP.Header) != ""
}
