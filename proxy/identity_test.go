package proxy_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
)

func tempFile(t *testing.T, content string) string {
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

func TestKeysAsHashesAndFilesWithAnExpiry(t *testing.T) {
	digest := sha256.Sum256([]byte("hashed"))
	r := newRig(t, fmt.Sprintf(`
auth:
  keys:
    - {key_hash: "SHA256:%X"}
    - {key_file: '%s', expires: 2999-01-01}
    - {key: old, expires: "2020-01-01T10:00:00+02:00"}`, digest, tempFile(t, "\ufefffiled\r\n")))
	for key, code := range map[string]string{"hashed": "", "filed": "", "old": "expired_api_key", fmt.Sprintf("%x", digest): "invalid_api_key", "": "invalid_api_key"} {
		equal(t, key, r.chat("m", "Hello", as(key)...).get("error.code").Str, code)
	}
	r.chat("m", "Hello", "X-Sluice-Key", "filed", "Authorization", "Bearer old")
	lacks(t, r.cloudSaw(), "Bearer")
}

// An issuer is an OIDC provider with a certificate authority of its own. Like Kubernetes, it shows its keys only to a bearer of "pod-token".
type issuer struct {
	*httptest.Server
	t       *testing.T
	key     atomic.Pointer[ecdsa.PrivateKey]
	down    atomic.Bool
	fetches atomic.Int64
}

func newIssuer(t *testing.T) *issuer {
	i := &issuer{t: t}
	i.rotate()
	i.Server = httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case i.down.Load() || r.Header.Get("Authorization") != "Bearer pod-token":
			w.WriteHeader(http.StatusForbidden)
		case r.URL.Path == "/.well-known/openid-configuration":
			fmt.Fprint(w, encode(obj{"issuer": i.URL, "jwks_uri": i.URL + "/keys"}))
		default:
			i.fetches.Add(1)
			fmt.Fprint(w, encode(obj{"keys": list{obj{"kty": "future"}, jose.JSONWebKey{Key: i.key.Load().Public()}}}))
		}
	}))
	t.Cleanup(i.Close)
	return i
}

func (i *issuer) rotate() {
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	i.key.Store(key)
}

// config returns auth.oidc's keys for this issuer, with more of them.
func (i *issuer) config(more string) string {
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: i.Certificate().Raw})
	return fmt.Sprintf("{issuer: '%s', audience: sluice, ca_file: '%s', token_file: '%s', %s}", i.URL, tempFile(i.t, string(ca)), tempFile(i.t, "pod-token\n"), more)
}

func (i *issuer) token(claims obj) string {
	return i.signed(jose.SigningKey{Algorithm: jose.ES256, Key: i.key.Load()}, claims)
}

func (i *issuer) signed(key jose.SigningKey, claims obj) string {
	all := obj{"iss": i.URL, "aud": "sluice", "sub": "ana", "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(all, claims)
	payload, _ := json.Marshal(all)
	signer, err := jose.NewSigner(key, nil)
	if err != nil {
		i.t.Fatal(err)
	}
	signature, _ := signer.Sign(payload)
	token, _ := signature.CompactSerialize()
	return token
}

func TestATokensClaimPicksItsTeam(t *testing.T) {
	t.Parallel()
	id := newIssuer(t)
	r := newRig(t, `
teams: {hr: {privacy: {kinds: {EMAIL: S3}}}, sales: {claims: [6f1c-77, field-sales]}}
auth: {keys: [key], oidc: `+id.config("team_claim: groups")+"}")
	hr := obj{"groups": "hr"}
	stranger, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	for name, c := range map[string]struct{ token, want string }{
		"one group":       {id.token(hr), "S3"},
		"among others":    {id.token(obj{"groups": list{"everyone", 7, "HR"}, "aud": list{"other", "sluice"}}), "S3"},
		"by a group's id": {id.token(obj{"groups": list{"6f1c-77", "field-sales"}}), "S2"},
		"a key beside it": {"key", "S2"},
		"two teams":       {id.token(obj{"groups": list{"hr", "field-sales"}}), "ambiguous_team"},
		"no such team":    {id.token(obj{"groups": list{"sales"}}), "unknown_team"},
		"no claim":        {id.token(nil), "unknown_team"},
		"expired":         {id.token(obj{"groups": "hr", "exp": 1}), "invalid_token"},
		"never expiring":  {id.token(obj{"groups": "hr", "exp": nil}), "invalid_token"},
		"not yet valid":   {id.token(obj{"groups": "hr", "nbf": time.Now().Add(time.Hour).Unix()}), "invalid_token"},
		"another service": {id.token(obj{"groups": "hr", "aud": "wiki"}), "invalid_token"},
		"another issuer":  {id.token(obj{"groups": "hr", "iss": "https://id.example"}), "invalid_token"},
		"another signer":  {id.signed(jose.SigningKey{Algorithm: jose.ES256, Key: stranger}, hr), "invalid_token"},
		"a shared secret": {id.signed(jose.SigningKey{Algorithm: jose.HS256, Key: make([]byte, 32)}, hr), "invalid_token"},
		"unsigned":        {"eyJhbGciOiJub25lIn0." + strings.Split(id.token(hr), ".")[1] + ".", "invalid_token"},
		"nothing":         {"", "invalid_api_key"},
	} {
		resp := r.chat("m", "Write to "+email, as(c.token)...)
		equal(t, name, resp.Header.Get("X-Sluice-Level")+resp.get("error.code").Str, c.want)
	}

	token := id.token(hr)
	for _, headers := range [][]string{
		as(token), {"X-Api-Key", token}, append(as(token), "X-Sluice-Key", token), append(as(id.token(obj{"exp": 1})), "X-Sluice-Key", "key"),
		{"X-Sluice-Key", "key", "X-Goog-Api-Key", token},
	} {
		equal(t, headers[0], r.chat("m", "Hello", headers...).StatusCode, http.StatusOK)
	}
	lacks(t, r.cloudSaw()+r.home.Recording(), "eyJ")
	r.chat("m", "Hello", "X-Sluice-Key", token, "Authorization", "Bearer for-the-provider")
	holds(t, r.cloudSaw(), "for-the-provider")
}

func TestAServiceAccountSignsInOnceItsIssuerIsUp(t *testing.T) {
	t.Parallel()
	id := newIssuer(t)
	id.down.Store(true)
	r := newRig(t, `
routers: [{when: 'team == "payroll" && client == "indexer"', level: S3}]
teams: {payroll: }
auth: {oidc: `+id.config("team_claim: kubernetes.io.namespace, name_claim: kubernetes.io.serviceaccount.name")+"}")
	ask := func() string {
		claims := obj{"kubernetes.io": obj{"namespace": "payroll", "serviceaccount": obj{"name": "indexer"}}}
		resp := r.chat("m", "Hello", as(id.token(claims))...)
		return resp.Header.Get("X-Sluice-Level") + resp.get("error.code").Str
	}
	equal(t, "while it is down", ask(), "issuer_unavailable")
	id.down.Store(false)
	equal(t, "once it is up", ask(), "S3")
	id.down.Store(true)
	equal(t, "with its keys known", ask(), "S3")
	id.down.Store(false)
	id.rotate()
	equal(t, "with a new key", ask(), "S3")
	equal(t, "fetches", id.fetches.Load(), 2)
}
