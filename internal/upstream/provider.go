// Package upstream sends a request to the servers that can answer it. It knows their addresses, keys and
// health, encodes the request for each, and fails over. Start at [Providers.Send].
package upstream

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/dialect"
	"github.com/sluice-proxy/sluice/internal/dialect/chat"
	"github.com/sluice-proxy/sluice/internal/dialect/messages"
	"github.com/sluice-proxy/sluice/internal/dialect/ollama"
	"github.com/sluice-proxy/sluice/internal/dialect/responses"
	"github.com/sluice-proxy/sluice/internal/local"
)

// A Provider is one configured server.
type Provider struct {
	config.Provider
	Name string
	// Transport is used bare: a redirect must never carry a request elsewhere.
	Transport http.RoundTripper
	// Models checks and prepares a local provider's models. It is nil for any other.
	Models *local.Client

	base   *url.URL
	speaks *dialect.Dialect // unless its apis say more
	limits config.Limits
	key    atomic.Uint64 // counts the moves to its next key
	health
	queue
}

// Providers are a configuration's servers, by name.
type Providers map[string]*Provider

// New builds every provider of a configuration. transport, if not nil, replaces their own.
func New(c *config.Config, transport http.RoundTripper) (Providers, error) {
	providers := Providers{}
	for name, settings := range c.Providers {
		p := &Provider{Provider: settings, Name: name, Transport: transport, speaks: dialectOf(settings), limits: c.Limits, health: newHealth()}
		var err error
		if p.base, err = url.Parse(settings.BaseURL); err != nil {
			return nil, fmt.Errorf("providers.%s.base_url is not a URL", name)
		}
		if transport == nil {
			if p.Transport, err = newTransport(settings, c.Limits); err != nil {
				return nil, fmt.Errorf("providers.%s.ca_file: %w", name, err)
			}
		}
		if p.Transport, err = withCloudAuth(settings, p.Transport); err != nil {
			return nil, fmt.Errorf("providers.%s.credentials_file: %w", name, err)
		}
		if settings.Local {
			header := http.Header{}
			p.Authorize(header)
			p.Models = &local.Client{
				BaseURL: settings.BaseURL, Ollama: settings.Kind == config.KindOllama,
				HTTP: &http.Client{Transport: p.Transport}, Header: header, MaxContext: c.Local.MaxContext,
			}
			p.slots, p.room = make(chan struct{}, c.Local.Concurrency), make(chan struct{}, c.Local.Concurrency+c.Local.Queue)
		}
		providers[name] = p
	}
	return providers, nil
}

func dialectOf(p config.Provider) *dialect.Dialect {
	switch {
	case p.Kind == config.KindAnthropic, (p.Kind == config.KindBedrock || p.Kind == config.KindVertex) && strings.Contains(p.BaseURL, "/anthropic"):
		return messages.Dialect
	case p.Kind == config.KindOllama && p.Local:
		return ollama.Dialect
	}
	return chat.Dialect
}

// CloseIdleConnections closes the connections that no request is using.
func (p *Provider) CloseIdleConnections() {
	(&http.Client{Transport: p.Transport}).CloseIdleConnections()
}

func newTransport(p config.Provider, limits config.Limits) (*http.Transport, error) {
	connect := time.Duration(limits.ConnectTimeout)
	t := &http.Transport{
		DialContext:         (&net.Dialer{Timeout: connect, KeepAlive: 30 * time.Second}).DialContext,
		TLSHandshakeTimeout: connect,
		ForceAttemptHTTP2:   true,
		HTTP2:               &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
		MaxIdleConnsPerHost: 256,
		IdleConnTimeout:     90 * time.Second,
		DisableCompression:  true, // compression holds a stream's events back
	}
	if !p.Local { // a private request must not pass through a third party
		t.Proxy = http.ProxyFromEnvironment
	}
	if p.CAFile == "" {
		return t, nil
	}
	pem, err := os.ReadFile(p.CAFile)
	if err != nil {
		return nil, err
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, err
	}
	if !roots.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("%s holds no PEM certificate", p.CAFile)
	}
	t.TLSClientConfig = &tls.Config{RootCAs: roots}
	return t, nil
}

// URL returns the address of a path such as /v1/models, with the query added to the provider's own. The
// base URL stands for /v1, and other paths start beside it.
func (p *Provider) URL(path, query string) *url.URL {
	u := *p.base
	u.Path, u.RawPath, u.User = strings.TrimRight(u.Path, "/"), "", nil
	if rest, ok := strings.CutPrefix(path, "/v1/"); ok {
		u.Path += "/" + rest
	} else {
		u.Path = strings.TrimSuffix(u.Path, "/v1") + path
	}
	u.RawQuery = strings.Trim(u.RawQuery+"&"+query, "&")
	return &u
}

// Authorize adds the provider's own key and headers.
func (p *Provider) Authorize(h http.Header) {
	if user := p.base.User; user != nil {
		password, _ := user.Password()
		(&http.Request{Header: h}).SetBasicAuth(user.Username(), password)
	}
	if n := p.key.Load() % uint64(len(p.APIKeys)+1); n > 0 {
		p.SetKey(h, string(p.APIKeys[n-1]))
	} else if p.APIKey != "" {
		p.SetKey(h, string(p.APIKey))
	}
	if p.speaks.Family == dialect.Anthropic && h.Get("Anthropic-Version") == "" {
		h.Set("Anthropic-Version", "2023-06-01")
	}
	for name, value := range p.Headers {
		h.Set(name, string(value))
	}
}

// SetKey puts a key in the header that this kind of provider reads.
func (p *Provider) SetKey(h http.Header, key string) {
	switch {
	case p.speaks.Family == dialect.Anthropic && p.Kind != config.KindVertex:
		h.Set("X-Api-Key", key)
	case p.Kind == config.KindAzure:
		h.Set("Api-Key", key)
	default:
		h.Set("Authorization", "Bearer "+key)
	}
}

// IsOpenAI reports whether the provider serves OpenAI's own API, with all its parameters.
func (p *Provider) IsOpenAI() bool {
	return p.Name == "openai" || p.Kind == config.KindAzure || p.base.Host == "api.openai.com"
}

func (p *Provider) servesResponses() bool {
	if len(p.APIs) > 0 {
		return slices.Contains(p.APIs, responses.Dialect.Name)
	}
	return p.IsOpenAI() || p.Kind == config.KindBedrock && p.speaks.Family == dialect.OpenAI
}

// Dialects returns those in which a request can reach the provider, in the order to try them.
// chosen says that the client meant this provider, so its own dialect is likely to be served.
func (p *Provider) Dialects(own *dialect.Dialect, chosen bool) []*dialect.Dialect {
	switch {
	case !own.Generates:
		return []*dialect.Dialect{own}
	case p.isOllama(), own.Path == "": // only Ollama's native API can size the context
		return []*dialect.Dialect{p.speaks}
	case own == p.speaks || slices.Contains(p.APIs, own.Name):
		return []*dialect.Dialect{own}
	case len(p.APIs) > 0 || p.Local || p.Kind == config.KindVertex || own.Family != p.speaks.Family:
		return []*dialect.Dialect{p.speaks}
	case chosen || p.IsOpenAI() && !own.Legacy:
		return []*dialect.Dialect{own, p.speaks}
	}
	return []*dialect.Dialect{p.speaks, own}
}

func (p *Provider) isOllama() bool { return p.Local && p.Kind == config.KindOllama }
