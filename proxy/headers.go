package proxy

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/provider"
	"github.com/sluice-proxy/sluice/internal/refusal"
	"github.com/sluice-proxy/sluice/internal/wire"
	"github.com/sluice-proxy/sluice/router"
)

// endsHere reports whether a header, in canonical spelling, describes one
// connection or one spelling of a body, or is sluice's own.
func endsHere(name string) bool {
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
func (x *exchange) isDefault(p *provider.Provider) bool {
	return p.Name == x.Planner.DefaultProvider(x.client.Anthropic) && !p.Local
}

// passesKey reports whether p gets the client's own key. With auth.keys, that key is sluice's.
func (x *exchange) passesKey(p *provider.Provider) bool {
	return x.isDefault(p) && !p.HasKey() && x.account == nil
}

func (x *exchange) upstreamHeader(p *provider.Provider, native bool) http.Header {
	h := make(http.Header, len(x.r.Header)+2)
	isDefault, passesKey := x.isDefault(p), x.passesKey(p)
	sameAPI := x.client.Anthropic == (p.Kind == config.KindAnthropic)
	for name, values := range x.r.Header {
		switch {
		case endsHere(name):
		case provider.IsCredential(name):
			if passesKey && sameAPI {
				h[name] = values
			}
		case isDefault && (native || !strings.HasPrefix(name, "Anthropic-")), isHarmless(name, native):
			h[name] = values
		}
	}
	if key := presentedKey(x.r.Header); passesKey && key != "" && (!sameAPI || p.Kind == config.KindAzure) {
		p.SetKey(h, key)
	}
	if x.dialect != wire.Other {
		h["Content-Type"] = []string{"application/json"}
	} else if kind := x.r.Header["Content-Type"]; kind != nil {
		h["Content-Type"] = kind
	}
	p.Authorize(h)
	return h
}

func copyAnswerHeader(to, from http.Header) {
	for name, values := range from {
		if !endsHere(name) {
			to[name] = values
		}
	}
}

// publicHeaders lets routers read a request's headers, but not its credentials.
func publicHeaders(h http.Header) func(string) string {
	return func(name string) string {
		if provider.IsCredential(name) || strings.EqualFold(name, "Cookie") || strings.EqualFold(name, "Proxy-Authorization") {
			return ""
		}
		return h.Get(name)
	}
}

// headerOverrides reads the level and tier that a client asks for. A misspelt level is
// refused: ignoring it would send to the cloud what was meant to stay.
func headerOverrides(h http.Header) (d router.Decision, err error) {
	for _, name := range h.Values("X-Sluice-Level") {
		level, ok := router.ParseLevel(name)
		if d.Level = max(d.Level, level); !ok && name != "" {
			return d, refusal.BadRequest("invalid_header", "X-Sluice-Level must be S1, S2 or S3")
		}
	}
	if name := h.Get("X-Sluice-Tier"); name != "" {
		var ok bool
		if d.Tier, ok = router.ParseTier(name); !ok {
			return d, refusal.BadRequest("invalid_header", "X-Sluice-Tier must be SIMPLE, MEDIUM, COMPLEX, RESEARCH or REASONING")
		}
	}
	return d, nil
}

// setHeader keeps a value to printable ASCII, which every client can read.
func (x *exchange) setHeader(name, value string) {
	if strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' }) {
		value = strings.Trim(strconv.QuoteToASCII(value), `"`)
	}
	if value != "" {
		x.w.Header()[name] = []string{value}
	}
}
