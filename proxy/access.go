package proxy

import (
	"cmp"
	"crypto/sha256"
	"crypto/subtle"
	"net"
	"net/http"
	"slices"
	"strings"

	"github.com/sluice-proxy/sluice/internal/engine"
	"github.com/sluice-proxy/sluice/internal/refusal"
	"github.com/sluice-proxy/sluice/internal/upstream"
)

// A caller is who sent a request.
type caller struct {
	engine.Client
	account *account // nil without auth.keys
	// ownKey says that the request's API key is sluice's, which no provider gets.
	ownKey bool
}

// identify checks who is calling. invited says that the request is from a web page in auth.cors_origins.
func (s *snapshot) identify(r *http.Request, invited bool) (c caller, err error) {
	digest := sha256.Sum256([]byte(upstream.PresentedKey(r.Header)))
	c.Credential = string(digest[:])
	if len(s.accounts) == 0 {
		return c, s.checkBrowser(r, invited)
	}
	// Claude Code can send a token in one header and a key in another.
	c.account = cmp.Or(s.accountOf(r.Header.Get("X-Api-Key")), s.accountOf(upstream.PresentedKey(r.Header)))
	c.ownKey = c.account != nil
	if key := r.Header.Get(keyHeader); key != "" {
		c.account = s.accountOf(key)
		c.ownKey = c.ownKey || s.accountOf(r.Header.Get("Api-Key")) != nil
	}
	if c.account == nil {
		return c, refusal.New(http.StatusUnauthorized, "invalid_api_key", "this sluice needs one of the keys in its auth.keys; send it as your API key, or in "+keyHeader)
	}
	if c.Name, c.Scope = c.account.name, c.account.scope; c.account.team != "" {
		c.Scope = "team:" + c.account.team
	}
	c.Credential = c.Scope
	return c, c.account.admit()
}

// keyHeader carries sluice's key for a client whose Authorization is for the provider, such as a subscription's sign-in.
const keyHeader = "X-Sluice-Key"

func (s *snapshot) accountOf(key string) (found *account) {
	digest := sha256.Sum256([]byte(key))
	for _, a := range s.accounts {
		if subtle.ConstantTimeCompare(digest[:], a.digest[:]) == 1 {
			found = a
		}
	}
	return found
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
