package identity

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/go-jose/go-jose/v4"
	"golang.org/x/sync/singleflight"

	"github.com/sluice-proxy/sluice/internal/config"
)

// algorithms are those with a public key. With any other, whoever can check a token could make one.
var algorithms = []string{oidc.RS256, oidc.RS384, oidc.RS512, oidc.PS256, oidc.PS384, oidc.PS512, oidc.ES256, oidc.ES384, oidc.ES512, oidc.EdDSA}

const (
	fetchTimeout = 5 * time.Second
	// refetchGap keeps a stream of bad tokens from becoming a stream of requests to the issuer.
	refetchGap = time.Second
	// keysLast is the age at which the keys are fetched again, so that a withdrawn key stops working.
	keysLast    = 5 * time.Minute
	maxKeysSize = 1 << 20
)

// An issuer holds an OIDC issuer's signing keys, which it fetches when the first token comes. go-oidc's own
// key set does not serve here: it fetches again for every bad token, and never drops a key while tokens match it.
type issuer struct {
	settings config.OIDC
	ca       []byte
	client   *http.Client

	fetching singleflight.Group
	latest   atomic.Pointer[fetched]
}

// fetched is the outcome of the latest fetch. After a failure, the keys are those from before.
type fetched struct {
	keys oidc.StaticKeySet
	at   time.Time
	err  error
}

func newIssuer(settings config.OIDC) (*issuer, error) {
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true}
	i := &issuer{settings: settings, client: &http.Client{Transport: fetcher{transport, settings.TokenFile}, CheckRedirect: sameHost}}
	i.latest.Store(new(fetched))
	if settings.CAFile == "" {
		return i, nil
	}
	var err error
	if i.ca, err = os.ReadFile(settings.CAFile); err != nil {
		return nil, fmt.Errorf("auth.oidc.ca_file: %w", err)
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, err
	}
	if !roots.AppendCertsFromPEM(i.ca) {
		return nil, fmt.Errorf("auth.oidc.ca_file: %s holds no PEM certificate", settings.CAFile)
	}
	transport.TLSClientConfig = &tls.Config{RootCAs: roots}
	return i, nil
}

func (i *issuer) isSame(other *issuer) bool {
	return i.settings == other.settings && bytes.Equal(i.ca, other.ca)
}

// A keyCheck is the issuer's keys as go-oidc asks for them, for one token.
type keyCheck struct {
	*issuer
	// unavailable says why the token could be neither accepted nor refused.
	unavailable error
}

func (k *keyCheck) VerifySignature(ctx context.Context, token string) ([]byte, error) {
	known := k.latest.Load()
	if payload, err := known.keys.VerifySignature(ctx, token); err == nil {
		if time.Since(known.at) > keysLast {
			k.fetching.DoChan("", k.refresh)
		}
		return payload, nil
	}
	select { // the issuer may have a new key
	case <-k.fetching.DoChan("", k.refresh):
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	known = k.latest.Load()
	payload, err := known.keys.VerifySignature(ctx, token)
	if err != nil {
		k.unavailable = known.err
	}
	return payload, err
}

func (i *issuer) refresh() (any, error) {
	next := *i.latest.Load()
	time.Sleep(time.Until(next.at.Add(refetchGap)))
	ctx, cancel := context.WithTimeout(context.Background(), fetchTimeout)
	defer cancel()
	keys, err := i.fetch(ctx)
	if next.at, next.err = time.Now(), err; err == nil {
		next.keys = keys
	}
	i.latest.Store(&next)
	return nil, nil
}

func (i *issuer) fetch(ctx context.Context) (keys oidc.StaticKeySet, err error) {
	address := i.settings.JWKSURL
	if address == "" {
		var discovery struct {
			Keys string `json:"jwks_uri"`
		}
		if err := i.get(ctx, strings.TrimSuffix(i.settings.Issuer, "/")+"/.well-known/openid-configuration", &discovery); err != nil {
			return keys, err
		}
		address = discovery.Keys
	}
	var set struct{ Keys []json.RawMessage }
	if err := i.get(ctx, address, &set); err != nil {
		return keys, err
	}
	for _, raw := range set.Keys {
		var key jose.JSONWebKey
		if key.UnmarshalJSON(raw) == nil && key.IsPublic() && key.Use != "enc" { // a set may hold kinds that are unknown here
			keys.PublicKeys = append(keys.PublicKeys, key.Key)
		}
	}
	return keys, nil
}

func (i *issuer) get(ctx context.Context, address string, into any) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	resp, err := i.client.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s", req.URL.Redacted(), resp.Status)
	}
	if json.NewDecoder(io.LimitReader(resp.Body, maxKeysSize)).Decode(into) != nil {
		return fmt.Errorf("%s answered with no JSON object", req.URL.Redacted())
	}
	return nil
}

// A fetcher sends only over TLS or loopback, and adds the token in auth.oidc.token_file.
type fetcher struct {
	transport http.RoundTripper
	tokenFile string
}

func (f fetcher) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.URL.Scheme != "https" && !config.IsLoopback(req.URL.Host) {
		return nil, errors.New("signing keys must come over https")
	}
	if f.tokenFile != "" {
		token, err := os.ReadFile(f.tokenFile) // each time, since Kubernetes renews it
		if err != nil {
			return nil, fmt.Errorf("auth.oidc.token_file: %w", err)
		}
		req = req.Clone(req.Context())
		req.Header.Set("Authorization", "Bearer "+strings.TrimSpace(string(token)))
	}
	return f.transport.RoundTrip(req)
}

// sameHost keeps a redirect from taking that token elsewhere.
func sameHost(req *http.Request, via []*http.Request) error {
	if req.URL.Host != via[0].URL.Host || len(via) > 5 {
		return errors.New("it redirects elsewhere; set auth.oidc.jwks_url")
	}
	return nil
}
