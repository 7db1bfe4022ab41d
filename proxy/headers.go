package proxy

import (
	"net/http"
	"strings"

	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/refusal"
	"github.com/sluice-proxy/sluice/router"
)

// publicHeaders lets routers read a request's headers, but not its credentials.
func publicHeaders(h http.Header) func(string) string {
	return func(name string) string {
		if config.IsCredential(name) || strings.EqualFold(name, keyHeader) || strings.EqualFold(name, "Cookie") || strings.EqualFold(name, "Proxy-Authorization") {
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
