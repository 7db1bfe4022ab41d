// Package identity finds out who a key or a token belongs to. Start at [Directory.Identify].
package identity

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/refusal"
)

// An Identity is a client that has shown a valid key or token.
type Identity struct {
	// ID stands for the client in the store. It reveals nothing of its key.
	ID   string
	Name string
	// Team is empty if it has none.
	Team string
	// Scope is what its markers are made under: the same for a whole team.
	Scope string
	// MemoryOwner stands for the client in the addresses of its memory. MemorySpace is its key's default space, or its key's team's.
	MemoryOwner, MemorySpace string

	expires time.Time // zero is never
}

// TeamID stands for a team in the store.
func TeamID(name string) string { return "team:" + name }

// KeyID stands for a key in the store.
func KeyID(k config.Key) string {
	digest := k.Digest()
	return opaqueID("key:", digest[:])
}

func opaqueID(prefix string, secret []byte) string {
	sum := sha256.Sum256(secret)
	return prefix + hex.EncodeToString(sum[:16])
}

// Owner stands for whoever owns what the client makes: its team, or else the client alone.
func (i *Identity) Owner() string {
	if i.Team != "" {
		return TeamID(i.Team)
	}
	return i.ID
}

// A Directory knows one configuration's clients.
type Directory struct {
	// A look-up's time can reveal only something of a hash, which is of no help in guessing a key.
	keys   map[[sha256.Size]byte]*Identity
	tokens *tokens // nil without auth.oidc
}

// New builds a configuration's directory, without using the network. previous, which may be nil, is the one
// that it replaces. It keeps that one's signing keys, so that a reload is safe while the issuer is down.
func New(c *config.Config, previous *Directory) (*Directory, error) {
	d := &Directory{keys: map[[sha256.Size]byte]*Identity{}}
	for i, k := range c.Auth.Keys {
		d.keys[k.Digest()] = ofKey(c, i)
	}
	if c.Auth.OIDC.Issuer == "" {
		return d, nil
	}
	issuer, err := newIssuer(c.Auth.OIDC)
	if err != nil {
		return nil, err
	}
	if previous != nil && previous.tokens != nil && previous.tokens.issuer.isSame(issuer) {
		issuer = previous.tokens.issuer
	}
	d.tokens = newTokens(c, issuer)
	return d, nil
}

func ofKey(c *config.Config, i int) *Identity {
	k := c.Auth.Keys[i]
	digest := k.Digest()
	who := &Identity{ID: KeyID(k), Name: cmp.Or(k.Name, fmt.Sprintf("keys[%d]", i)), Team: k.Team, Scope: string(digest[:])}
	if k.Team != "" {
		who.Scope = TeamID(k.Team)
	}
	who.expires, _ = k.Expiry() // the configuration has been checked
	who.MemoryOwner, who.MemorySpace = memoryOwner(k), cmp.Or(k.MemorySpace, c.Teams[k.Team].MemorySpace)
	return who
}

// Knows reports whether a credential is meant for sluice, be it valid or not. No provider may get such a one.
func (d *Directory) Knows(credential string) bool {
	return d.keys[sha256.Sum256([]byte(credential))] != nil || d.tokens != nil && d.tokens.isFromIssuer(credential)
}

// Identify returns the client that a key or a token belongs to. Its errors are refusals or the context's.
func (d *Directory) Identify(ctx context.Context, credential string) (*Identity, error) {
	switch who := d.keys[sha256.Sum256([]byte(credential))]; {
	case who != nil && who.hasExpired():
		return nil, refusal.New(http.StatusUnauthorized, "expired_api_key", "this key expired at %s; ask for a new one", who.expires.Format(time.RFC3339))
	case who != nil:
		return who, nil
	case d.tokens == nil:
		return nil, refusal.New(http.StatusUnauthorized, "invalid_api_key", "this sluice needs one of the keys in its auth.keys; send it as your API key, or in X-Sluice-Key")
	case strings.Count(credential, ".") != 2:
		return nil, refusal.New(http.StatusUnauthorized, "invalid_api_key", "this sluice needs a token from its auth.oidc.issuer, or one of its auth.keys; send it as your API key, or in X-Sluice-Key")
	}
	return d.tokens.identify(ctx, credential)
}

func (i *Identity) hasExpired() bool { return !i.expires.IsZero() && !time.Now().Before(i.expires) }
