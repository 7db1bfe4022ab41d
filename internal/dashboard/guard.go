package dashboard

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"strings"

	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/refusal"
)

// Trusted Types with no policy make the browser refuse every string that would become markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

func confine(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", policy)
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}

// guard applies a check with the current configuration, so that a reload changes the token at once.
func (d *Dashboard) guard(check func(*config.Config, *http.Request) error) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if err := check(d.proxy.Engine().Config, r); err != nil {
				refuse(w, err)
				return
			}
			next.ServeHTTP(w, r)
		})
	}
}

func checkHost(c *config.Config, r *http.Request) error {
	if c.AnswersTo(c.Admin.Listen, r.Host) {
		return nil
	}
	return refusal.New(http.StatusForbidden, "host_not_allowed", "this listener answers only to localhost; to reach it by another name, add that to auth.hosts")
}

// checkReach refuses requests from other machines while the dashboard has no token.
func checkReach(c *config.Config, r *http.Request) error {
	listensHere := c.Admin.Listen == "" || config.IsLoopback(c.Admin.Listen)
	calledFromHere := config.IsLoopback(r.RemoteAddr) && config.IsLoopback(r.Host)
	if c.Admin.Token != "" || listensHere && calledFromHere {
		return nil
	}
	return refusal.New(http.StatusForbidden, "dashboard_off", "beyond loopback the dashboard is off until admin.token is set")
}

var sameOrigin = http.NewCrossOriginProtection()

func checkOrigin(_ *config.Config, r *http.Request) error {
	asWrite := *r
	asWrite.Method = http.MethodPost // the cross-origin check lets every GET through
	if sameOrigin.Check(&asWrite) != nil {
		return refusal.New(http.StatusForbidden, "origin_not_allowed", "other sites may not call the dashboard")
	}
	return nil
}

// checkToken takes the token from a header and never from a cookie, which a browser would send for any page.
func checkToken(c *config.Config, r *http.Request) error {
	if c.Admin.Token == "" {
		return nil
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	// A token that was read from a file often ends in a newline.
	got, want := sha256.Sum256([]byte(strings.TrimSpace(token))), sha256.Sum256([]byte(strings.TrimSpace(string(c.Admin.Token))))
	if token != "" && strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare(got[:], want[:]) == 1 {
		return nil
	}
	return refusal.New(http.StatusUnauthorized, "invalid_token", "send admin.token as a bearer token")
}
