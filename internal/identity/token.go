package identity

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"

	"github.com/sluice-proxy/sluice/internal/config"
	"github.com/sluice-proxy/sluice/internal/memo"
	"github.com/sluice-proxy/sluice/internal/refusal"
)

// tokens identifies clients by the JWTs of one issuer.
type tokens struct {
	config.OIDC
	issuer   *issuer
	teams    map[string][]string // by a value of the team claim, in lower case
	verified *memo.Cache[*Identity]
}

// A verified token is remembered, since checking its signature costs more than the rest of a small request.
const verifiedBytes, verifiedFor = 1 << 20, time.Minute

func newTokens(c *config.Config, issuer *issuer) *tokens {
	t := &tokens{OIDC: c.Auth.OIDC, issuer: issuer, teams: map[string][]string{}, verified: memo.New[*Identity](verifiedBytes, verifiedFor)}
	for name, team := range c.Teams {
		values := team.Claims
		if len(values) == 0 {
			values = []string{name}
		}
		for _, value := range values {
			value = strings.ToLower(strings.TrimSpace(value))
			t.teams[value] = append(t.teams[value], name)
		}
	}
	return t
}

// isFromIssuer reports whether a text is a JWT that names the issuer. It verifies nothing.
func (t *tokens) isFromIssuer(text string) bool {
	_, rest, _ := strings.Cut(text, ".")
	encoded, _, ok := strings.Cut(rest, ".")
	payload, err := base64.RawURLEncoding.DecodeString(encoded)
	var claims struct{ Iss string }
	return ok && err == nil && json.Unmarshal(payload, &claims) == nil && claims.Iss == t.Issuer
}

func invalidToken(format string, args ...any) error {
	return refusal.New(http.StatusUnauthorized, "invalid_token", format, args...)
}

func (t *tokens) identify(ctx context.Context, raw string) (*Identity, error) {
	if who, ok := t.verified.Get(raw); ok && !who.hasExpired() {
		return who, nil
	}
	token, err := t.verify(ctx, raw)
	if err != nil {
		return nil, err
	}
	var claims map[string]any
	if token.Claims(&claims) != nil || token.Subject == "" {
		return nil, invalidToken("this token has no sub claim")
	}
	who := &Identity{ID: opaqueID("user:", []byte(t.Issuer+" "+token.Subject)), expires: token.Expiry}
	name, _ := claimAt(claims, t.NameClaim).(string)
	who.Name, who.MemoryOwner = cmp.Or(name, token.Subject), who.ID
	if t.TeamClaim != "" {
		if who.Team, err = t.teamOf(claimAt(claims, t.TeamClaim)); err != nil {
			return nil, err
		}
	}
	who.Scope = who.Owner()
	t.verified.Set(raw, who, 200+len(who.Name))
	return who, nil
}

// verify checks a token's issuer, signature, audience and times. go-oidc's errors quote the token, so none is passed on.
func (t *tokens) verify(ctx context.Context, raw string) (*oidc.IDToken, error) {
	if !t.isFromIssuer(raw) {
		return nil, invalidToken("this token's iss claim is not %s", t.Issuer)
	}
	keys := &keyCheck{issuer: t.issuer}
	token, err := oidc.NewVerifier(t.Issuer, keys, &oidc.Config{SkipClientIDCheck: true, SupportedSigningAlgs: algorithms}).Verify(ctx, raw)
	_, expired := errors.AsType[*oidc.TokenExpiredError](err)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case keys.unavailable != nil:
		e := refusal.New(http.StatusServiceUnavailable, "issuer_unavailable", "sluice cannot check this token, because it cannot fetch the issuer's keys: %v", keys.unavailable)
		e.RetryAfter = refetchGap
		return nil, e
	case expired:
		return nil, invalidToken("this token has expired; get a new one")
	case err != nil:
		return nil, invalidToken("this token is not signed by %s, or is not valid yet", t.Issuer)
	case !slices.Contains(token.Audience, t.Audience):
		return nil, invalidToken("this token is for another service; its aud claim must hold %s", t.Audience)
	}
	return token, nil
}

// teamOf returns the one team that a claim, a text or a list of them, names. Values that name no team are ignored, as people are in many groups.
func (t *tokens) teamOf(claim any) (string, error) {
	values, isList := claim.([]any)
	if !isList {
		values = []any{claim}
	}
	var teams []string
	for _, value := range values {
		if text, ok := value.(string); ok {
			teams = append(teams, t.teams[strings.ToLower(text)]...)
		}
	}
	slices.Sort(teams)
	switch teams = slices.Compact(teams); len(teams) {
	case 0:
		return "", refusal.New(http.StatusForbidden, "unknown_team", "this token's %s claim names none of this sluice's teams", t.TeamClaim)
	case 1:
		return teams[0], nil
	}
	return "", refusal.New(http.StatusForbidden, "ambiguous_team", "this token's %s claim names several teams (%s), and must name one", t.TeamClaim, strings.Join(teams, ", "))
}

// claimAt follows a dotted path into nested claims. A claim's own name may hold dots too, as in kubernetes.io.namespace.
func claimAt(claims map[string]any, path string) any {
	if value, ok := claims[path]; ok {
		return value
	}
	for dot := strings.LastIndexByte(path, '.'); dot > 0; dot = strings.LastIndexByte(path[:dot], '.') {
		if nested, ok := claims[path[:dot]].(map[string]any); ok {
			return claimAt(nested, path[dot+1:])
		}
	}
	return nil
}
