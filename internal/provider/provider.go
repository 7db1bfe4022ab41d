// Package provider reaches the servers that answer requests: their addresses,
// keys, connections and health.
package provider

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
	"time"

	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/local"
	"github.com/sluice-proxy/sluice/internal/translate"
	"github.com/sluice-proxy/sluice/internal/wire"
)

// A Provider is one configured server.
type Provider struct {
	config.Provider
	Name string
	// Transport is used bare: a redirect must never carry a request elsewhere.
	Transport *http.Transport
	// Models checks and prepares a local provider's models. It is nil for any other.
	Models *local.Client

	base *url.URL
	health
	queue
}

// NewAll builds every provider of a configuration.
func NewAll(c *config.Config) (map[string]*Provider, error) {
	providers := map[string]*Provider{}
	for name, settings := range c.Providers {
		p := &Provider{Provider: settings, Name: name, health: newHealth()}
		var err error
		if p.base, err = url.Parse(settings.BaseURL); err != nil {
			return nil, fmt.Errorf("providers.%s.base_url is not a URL", name)
		}
		if p.Transport, err = newTransport(settings, c.Limits); err != nil {
			return nil, fmt.Errorf("providers.%s.ca_file: %w", name, err)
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

// URL returns the address of path, which is relative to /v1, with the query added to the provider's own.
func (p *Provider) URL(path, query string) *url.URL {
	u := *p.base
	u.Path, u.RawPath, u.User = strings.TrimRight(u.Path, "/")+path, "", nil
	u.RawQuery = strings.Trim(u.RawQuery+"&"+query, "&")
	return &u
}

// HasKey reports whether the provider has a credential of its own.
func (p *Provider) HasKey() bool {
	for name := range p.Headers {
		if IsCredential(name) {
			return true
		}
	}
	return p.APIKey != "" || p.base.User != nil
}

// IsCredential reports whether a header carries a key.
func IsCredential(header string) bool {
	switch strings.ToLower(header) {
	case "authorization", "x-api-key", "api-key", "x-goog-api-key":
		return true
	}
	return false
}

// Authorize adds the provider's own key and headers.
func (p *Provider) Authorize(h http.Header) {
	if user := p.base.User; user != nil {
		password, _ := user.Password()
		(&http.Request{Header: h}).SetBasicAuth(user.Username(), password)
	}
	if p.APIKey != "" {
		p.SetKey(h, string(p.APIKey))
	}
	if p.Kind == config.KindAnthropic && h.Get("Anthropic-Version") == "" {
		h.Set("Anthropic-Version", "2023-06-01")
	}
	for name, value := range p.Headers {
		h.Set(name, string(value))
	}
}

// SetKey puts a key in the header that this kind of provider reads.
func (p *Provider) SetKey(h http.Header, key string) {
	switch p.Kind {
	case config.KindAnthropic:
		h.Set("X-Api-Key", key)
	case config.KindAzure:
		h.Set("Api-Key", key)
	default:
		h.Set("Authorization", "Bearer "+key)
	}
}

// IsOpenAI reports whether the provider serves OpenAI's own API, with all its parameters.
func (p *Provider) IsOpenAI() bool { return p.Name == "openai" || p.Kind == config.KindAzure }

// Formats returns the formats in which a dialect's request can reach the
// provider, in the order to try them. chosen says that the client meant this
// provider, so its own dialect is likely to be served.
func (p *Provider) Formats(dialect wire.Dialect, chosen bool) []translate.Format {
	own := translate.Format(dialect)
	switch {
	case !dialect.Generates():
		return []translate.Format{own}
	case p.Local && p.Kind == config.KindOllama: // only its native API can size the context
		return []translate.Format{translate.Ollama}
	case slices.Contains(p.APIs, string(dialect)):
		return []translate.Format{own}
	case p.Kind == config.KindAnthropic:
		return []translate.Format{translate.Messages}
	case len(p.APIs) > 0 || dialect == wire.Chat || dialect == wire.Messages || p.Local:
		return []translate.Format{translate.Chat}
	case chosen || p.IsOpenAI() && dialect == wire.Responses:
		return []translate.Format{own, translate.Chat}
	}
	return []translate.Format{translate.Chat, own}
}

// Path returns where a format is served, relative to /v1.
func Path(format translate.Format) string {
	if format == translate.Chat {
		return "/chat/completions"
	}
	return "/" + string(format)
}
