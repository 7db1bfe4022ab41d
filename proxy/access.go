package proxy

import (
	"crypto/sha256"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/engine"
	"github.com/sluice-proxy/sluice/internal/identity"
	"github.com/sluice-proxy/sluice/internal/refusal"
	"github.com/sluice-proxy/sluice/internal/upstream"
)

// A caller is who sent a request.
type caller struct {
	engine.Client
	who *identity.Identity // nil where no key or token is asked for
	account
	// ownKey says that the request's API key is sluice's, which no provider gets.
	ownKey bool
}

// keyHeader carries sluice's key for a client whose Authorization is for the provider, such as a subscription's sign-in.
const keyHeader = "X-Sluice-Key"

// identify checks who is calling. invited says that the request is from a web page in auth.cors_origins.
func (s *snapshot) identify(r *http.Request, invited bool) (c caller, err error) {
	credential := upstream.PresentedKey(r.Header)
	if !s.Config.Auth.Required() {
		digest := sha256.Sum256([]byte(credential))
		c.Credential = string(digest[:])
		return c, s.checkBrowser(r, invited)
	}
	c.ownKey = true
	if key := r.Header.Get(keyHeader); key != "" {
		credential, c.ownKey = key, s.holdsOwnKey(r.Header)
	} else if key := r.Header.Get("X-Api-Key"); key != "" && s.clients.Knows(key) {
		credential = key // Claude Code can send a token in one header and a key in another
	}
	if c.who, err = s.clients.Identify(r.Context(), credential); err != nil {
		return c, err
	}
	c.Name, c.Scope, c.Credential, c.account = c.who.Name, c.who.Scope, c.who.Scope, s.accountOf(c.who)
	return c, c.Admit(r.Context())
}

// holdsOwnKey reports whether a header that could be passed on to a provider holds a key or a token that is meant for sluice.
func (s *snapshot) holdsOwnKey(h http.Header) bool {
	for name, values := range h {
		if config.IsCredential(name) && slices.ContainsFunc(values, func(value string) bool {
			_, afterScheme, _ := strings.Cut(value, " ")
			return s.clients.Knows(value) || s.clients.Knows(strings.TrimSpace(afterScheme))
		}) {
			return true
		}
	}
	return false
}

// withoutOwnKey returns r without the copies of sluice's key or token that stand in its query, or in a header that is
// not known as a credential. Gateways and some SDKs put them there, and the default provider would get them.
func (s *snapshot) withoutOwnKey(r *http.Request) *http.Request {
	shown := [...]string{r.Header.Get(keyHeader), r.Header.Get("X-Api-Key"), upstream.PresentedKey(r.Header)}
	isOwn := func(value string) bool {
		if scheme, key, _ := strings.Cut(value, " "); strings.EqualFold(scheme, "Bearer") {
			value = strings.TrimSpace(key)
		}
		const tokenStart = "eyJ" // a gateway may add a second token from the same issuer
		return value != "" && (slices.Contains(shown[:], value) || strings.HasPrefix(value, tokenStart)) && s.clients.Knows(value)
	}
	clean := r
	change := func() *http.Request {
		if clean == r {
			clean = r.Clone(r.Context())
		}
		return clean
	}
	for name, values := range r.Header {
		if !config.IsCredential(name) && !strings.HasPrefix(name, "X-Sluice-") && slices.ContainsFunc(values, isOwn) {
			delete(change().Header, name)
		}
	}
	if r.URL.RawQuery == "" {
		return clean
	}
	query := strings.Join(slices.DeleteFunc(strings.Split(r.URL.RawQuery, "&"), func(pair string) bool {
		_, value, _ := strings.Cut(pair, "=")
		decoded, _ := url.QueryUnescape(value) // it is empty if it is malformed
		return isOwn(value) || isOwn(decoded)
	}), "&")
	if query != r.URL.RawQuery {
		change().URL.RawQuery = query
	}
	return clean
}

// allowOrigin adds the CORS headers for a page in auth.cors_origins, and reports
// whether the request is from one, and whether it is only its preflight.
func (s *snapshot) allowOrigin(h http.Header, r *http.Request) (invited, preflight bool) {
	origin := r.Header.Get("Origin")
	if origin == "" || !slices.ContainsFunc(s.Config.Auth.CORSOrigins, func(allowed string) bool {
		return allowed == "*" || strings.EqualFold(strings.TrimSuffix(allowed, "/"), origin)
	}) {
		return false, false
	}
	h.Set("Access-Control-Allow-Origin", origin)
	h.Set("Access-Control-Expose-Headers", "*")
	h.Add("Vary", "Origin")
	method := r.Header.Get("Access-Control-Request-Method")
	if r.Method != http.MethodOptions || method == "" {
		return true, false
	}
	h.Set("Access-Control-Allow-Methods", method)
	h.Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
	h.Set("Access-Control-Max-Age", "600")
	return true, true
}

// checkBrowser keeps web pages from using a proxy that asks for no key. A page
// can post to any address, and by DNS rebinding read the answers too.
func (s *snapshot) checkBrowser(r *http.Request, invited bool) error {
	site := r.Header.Get("Sec-Fetch-Site")
	if !invited && (r.Header.Get("Origin") != "" || site == "cross-site" || site == "same-site") {
		return refusal.New(http.StatusForbidden, "origin_not_allowed", "web pages may not call this sluice; to allow one, add its origin to auth.cors_origins")
	}
	// A program that embeds sluice has listeners of its own, so it is the connection that tells whether this is loopback.
	at, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	if at == nil || !at.IP.IsLoopback() || s.Config.AnswersTo(s.Config.Listen, r.Host) {
		return nil
	}
	return refusal.New(http.StatusForbidden, "host_not_allowed", "this sluice answers only to localhost; to reach it by another name, add that to auth.hosts")
}
