package identity

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sluice-proxy/sluice/internal/config"
)

// memoryOwner stands for a key in the addresses of its memory. A name lets a new key take over an old one's memory.
// The prefix keeps a name from passing for a token's or a nameless key's id.
func memoryOwner(k config.Key) string {
	if k.Name == "" {
		return KeyID(k)
	}
	return "name:" + k.Name
}

// Named returns the client that a command line means. client is a key's name or a MemoryOwner, and may be empty if there
// is only one. Where no key or token is asked for, all requests are one client, which is the zero Identity.
func Named(c *config.Config, client, team string) (who Identity, err error) {
	if team != "" {
		if who.Team, err = c.TeamOf(team); err != nil {
			return who, err
		}
	}
	var names []string
	matches := map[[2]string]Identity{}
	for i, k := range c.Auth.Keys {
		key := ofKey(c, i)
		names = append(names, key.Name)
		if (client == "" && c.Auth.OIDC.Issuer == "" || strings.EqualFold(client, key.Name) || client == key.MemoryOwner) && (team == "" || k.Team == who.Team) {
			matches[[2]string{key.Team, key.MemoryOwner}] = *key
		}
	}
	prefix, _, _ := strings.Cut(client, ":")
	switch {
	case len(matches) == 1:
		return slices.Collect(maps.Values(matches))[0], nil
	case len(matches) == 0 && (prefix == "name" || prefix == "key" || prefix == "user") && prefix != client: // a token's, or a removed key's
		who.MemoryOwner, who.MemorySpace = client, c.Teams[who.Team].MemorySpace
		return who, nil
	case !c.Auth.Required() && client+team == "", client == "-": // as `sluice memory spaces` shows it
		return Identity{}, nil
	case !c.Auth.Required():
		return who, errors.New("without auth.keys all requests are one client; leave out --client and --team")
	}
	return who, fmt.Errorf("say whose space it is with --client, and with --team if two share a name: a key's name (%s), or a client as `sluice memory spaces` shows it",
		cmp.Or(strings.Join(names, ", "), "there is none"))
}
