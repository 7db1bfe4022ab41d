package config

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"
	"unicode"
)

// Auth says who may use the proxy.
type Auth struct {
	// Clients' keys: each a string, or an entry with a name and limits. With none, and no oidc, anyone who can connect is let in.
	Keys []Key `json:"keys"`
	// Lets clients sign in with a token from your identity provider, or from Kubernetes.
	OIDC OIDC `json:"oidc"`
	// Allows listening beyond loopback with providers' keys and no client keys.
	AllowOpen bool `json:"allow_open"`
	// Web origins that may call the proxy from a browser, such as https://app.acme.example, or *.
	CORSOrigins []string `json:"cors_origins"`
	// Further names by which a loopback listener without client keys may be reached.
	Hosts []string `json:"hosts"`
}

// Required reports whether clients must show a key or a token.
func (a *Auth) Required() bool { return len(a.Keys) > 0 || a.OIDC.Issuer != "" }

// Key is one client's key.
type Key struct {
	// The key itself.
	Key Secret `json:"key,omitempty"`
	// An environment variable that holds the key.
	KeyEnv string `json:"key_env,omitempty"`
	// A file that holds the key.
	KeyFile string `json:"key_file,omitempty"`
	// The key's SHA-256 in hex, as `sluice key new` prints it.
	KeyHash string `json:"key_hash,omitempty"`
	// Shown in logs and the audit log.
	Name string `json:"name,omitempty"`
	// The team whose rules and limits it follows. Empty: the top level's rules.
	Team string `json:"team,omitempty"`
	// When it stops working: a day, such as 2027-06-30, which starts at midnight UTC, or a time, such as 2027-06-30T18:00:00+02:00.
	Expires string `json:"expires,omitempty"`
	// Requests a minute. Without a store, each replica counts its own. 0: no limit.
	RateLimit int `json:"rate_limit,omitempty"`
	// Dollars a day (UTC). Without a store, each replica counts its own, since it started. 0: no limit.
	DailyBudget float64 `json:"daily_budget,omitempty"`
	// Dollars a calendar month (UTC). 0: no limit.
	MonthlyBudget float64 `json:"monthly_budget,omitempty"`
	// The space in memory for its requests that name none. Empty: its team's.
	MemorySpace string `json:"memory_space,omitempty"`
}

// OIDC describes the issuer of clients' tokens.
type OIDC struct {
	// The issuer's URL, exactly as in its tokens' iss claim. Empty turns sign-in off.
	Issuer string `json:"issuer"`
	// What a token's aud claim must hold.
	Audience string `json:"audience"`
	// The claim that picks the team, such as groups. Dots lead into a nested claim, as in kubernetes.io.namespace. Empty: clients have no team.
	TeamClaim string `json:"team_claim"`
	// The claim that names the client in logs and to routers. Empty: sub.
	NameClaim string `json:"name_claim"`
	// Where the issuer's signing keys are. Empty: where its discovery document says.
	JWKSURL string `json:"jwks_url"`
	// PEM file with a private certificate authority to trust for the issuer.
	CAFile string `json:"ca_file"`
	// A file with a bearer token for fetching the signing keys, which Kubernetes asks for.
	TokenFile string `json:"token_file"`
}

// HashPrefix may stand before a key_hash.
const HashPrefix = "sha256:"

// Digest returns the SHA-256 of a key that has been loaded.
func (k Key) Digest() [sha256.Size]byte {
	if digest, err := k.parseHash(); err == nil {
		return digest
	}
	return sha256.Sum256([]byte(k.Key))
}

func (k Key) parseHash() (digest [sha256.Size]byte, err error) {
	raw, err := hex.DecodeString(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(k.KeyHash)), HashPrefix))
	if err != nil || len(raw) != sha256.Size {
		return digest, errors.New("key_hash must be the 64 hex digits of a SHA-256; `sluice key new` makes a key and its hash")
	}
	return [sha256.Size]byte(raw), nil
}

// Expiry returns when the key stops working, or the zero time.
func (k Key) Expiry() (time.Time, error) {
	text := strings.ToUpper(strings.TrimSpace(k.Expires))
	if text == "" {
		return time.Time{}, nil
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if at, err := time.Parse(layout, text); err == nil && !at.IsZero() {
			return at, nil
		}
	}
	return time.Time{}, fmt.Errorf("expires is %q; write a day, such as 2027-06-30, or a time, such as 2027-06-30T18:00:00Z", k.Expires)
}

// readClientKeys fetches and checks the entries of auth.keys.
func (c *Config) readClientKeys(p *problems, env map[string]string) {
	first := map[[sha256.Size]byte]int{}
	for i := range c.Auth.Keys {
		k := &c.Auth.Keys[i]
		if err := k.read(env); err != nil {
			p.add("auth.keys[%d].%w", i, err)
			continue
		}
		if k.Key == "" && k.KeyHash == "" {
			p.add("auth.keys[%d] has no key; set key, key_file, key_hash, or key_env to the name of a variable that is set", i)
			continue
		}
		if k.Team != "" {
			var err error
			if k.Team, err = c.TeamOf(k.Team); err != nil {
				p.add("auth.keys[%d].team: %w", i, err)
			}
		}
		if j, twice := first[k.Digest()]; !twice {
			first[k.Digest()] = i
		} else if c.Auth.Keys[j].Team != k.Team {
			p.add("auth.keys[%d] and auth.keys[%d] are the same key, in different teams; give each its own", j, i)
		}
	}
}

// read fills in Key, unless only its hash is known. Its errors begin with the field at fault.
func (k *Key) read(env map[string]string) error {
	if _, err := k.Expiry(); err != nil {
		return err
	}
	k.Key = trimmed(k.Key)
	switch {
	case k.KeyHash != "" && (k.Key != "" || k.KeyEnv != "" || k.KeyFile != ""):
		return errors.New("key_hash takes the place of key, key_env and key_file; keep one")
	case k.KeyHash != "":
		digest, err := k.parseHash()
		if digest == sha256.Sum256(nil) { // as from a script whose variable was not set
			return errors.New("key_hash is the hash of an empty key, which would let anyone in")
		}
		return err
	case k.Key != "":
	case k.KeyFile != "":
		content, err := readText(k.KeyFile)
		if err != nil {
			return fmt.Errorf("key_file: %w", err)
		}
		if k.Key = trimmed(content); k.Key == "" || strings.ContainsFunc(string(k.Key), unicode.IsControl) {
			return fmt.Errorf("key_file: %s must hold the key alone, on one line", k.KeyFile)
		}
	default:
		k.Key = trimmed(env[k.KeyEnv])
	}
	return nil
}

func (c *Config) validateOIDC(p *problems) {
	o := c.Auth.OIDC
	if o == (OIDC{}) {
		return
	}
	// Over plain HTTP, anyone on the way could hand out signing keys of their own.
	isSafe := func(address string) bool {
		u, err := url.Parse(address)
		return err == nil && u.Host != "" && (u.Scheme == "https" || u.Scheme == "http" && IsLoopback(u.Host))
	}
	switch {
	case o.Issuer == "" || o.JWKSURL == "" && !isSafe(o.Issuer):
		p.add("auth.oidc.issuer must be an https URL, such as https://id.acme.example")
	case o.JWKSURL != "" && !isSafe(o.JWKSURL):
		p.add("auth.oidc.jwks_url must be an https URL")
	}
	if o.Audience == "" {
		p.add("auth.oidc.audience is not set, so a token for any other service would do; set it, such as to sluice")
	}
	if o.TeamClaim != "" && len(c.Teams) == 0 {
		p.add("auth.oidc.team_claim is set and teams is empty, so every token would be refused; add a team")
	}
}
