package proxy

import (
	"cmp"
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"slices"
	"strings"

	"github.com/sluice-proxy/sluice/internal/refusal"
)

// admit checks who is calling. It answers a browser's preflight itself.
func (x *exchange) admit() (answered bool, err error) {
	auth := x.Config.Auth
	origin := x.r.Header.Get("Origin")
	invited := origin != "" && slices.ContainsFunc(auth.CORSOrigins, func(allowed string) bool {
		return allowed == "*" || strings.EqualFold(strings.TrimSuffix(allowed, "/"), origin)
	})
	if invited && x.allowOrigin(origin) {
		return true, nil
	}

	key := presentedKey(x.r.Header)
	digest := sha256.Sum256([]byte(key))
	x.client.Credential = string(digest[:])
	if len(x.clients) == 0 {
		return false, x.checkBrowser(origin, invited)
	}
	// Claude Code can send a token in one header and a key in another.
	for _, digest := range [...][sha256.Size]byte{digest, sha256.Sum256([]byte(x.r.Header.Get("X-Api-Key")))} {
		for _, c := range x.clients {
			if subtle.ConstantTimeCompare(digest[:], c.digest[:]) == 1 {
				x.account = c
			}
		}
	}
	if x.account == nil {
		return false, refusal.New(http.StatusUnauthorized, "invalid_api_key", "this sluice needs one of the keys in its auth.keys; send it as your API key")
	}
	x.client.Scope, x.client.Credential = x.account.scope, x.account.scope
	x.record.Client = x.account.name
	return false, x.account.admit()
}

func presentedKey(h http.Header) string {
	if scheme, key, ok := strings.Cut(h.Get("Authorization"), " "); ok && strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(key)
	}
	return cmp.Or(h.Get("X-Api-Key"), h.Get("Api-Key"), h.Get("Authorization"))
}

// allowOrigin adds the CORS headers, and reports whether that answered a preflight.
func (x *exchange) allowOrigin(origin string) bool {
	h := x.w.Header()
	h.Set("Access-Control-Allow-Origin", origin)
	h.Set("Access-Control-Expose-Headers", "*")
	h.Add("Vary", "Origin")
	method := x.r.Header.Get("Access-Control-Request-Method")
	if x.r.Method != http.MethodOptions || method == "" {
		return false
	}
	h.Set("Access-Control-Allow-Methods", method)
	h.Set("Access-Control-Allow-Headers", x.r.Header.Get("Access-Control-Request-Headers"))
	h.Set("Access-Control-Max-Age", "600")
	x.begin(http.StatusNoContent)
	return true
}

// checkBrowser keeps web pages from using a proxy that asks for no key. A page
// can post to any address, and by DNS rebinding read the answers too.
func (x *exchange) checkBrowser(origin string, invited bool) error {
	site := x.r.Header.Get("Sec-Fetch-Site")
	if !invited && (origin != "" || site == "cross-site" || site == "same-site") {
		return refusal.New(http.StatusForbidden, "origin_not_allowed", "web pages may not call this sluice; to allow one, add its origin to auth.cors_origins")
	}
	if x.Config.AnswersTo(x.Config.Listen, x.r.Host) {
		return nil
	}
	return refusal.New(http.StatusForbidden, "host_not_allowed", "this sluice answers only to localhost; to reach it by another name, add that to auth.hosts")
}
