package config

import (
	"maps"
	"net/url"

	"github.com/goccy/go-yaml"
)

// YAML returns the configuration with its secrets hidden.
func (c *Config) YAML() ([]byte, error) {
	shown := *c
	shown.Providers = maps.Clone(c.Providers)
	for name, p := range shown.Providers {
		p.BaseURL = withoutSecrets(p.BaseURL)
		shown.Providers[name] = p
	}
	shown.Privacy, shown.Teams = c.Privacy.withoutSecrets(), maps.Clone(c.Teams)
	for name, team := range shown.Teams {
		if team.Privacy != nil {
			team.Privacy = new(team.Privacy.withoutSecrets())
			shown.Teams[name] = team
		}
	}
	return yaml.MarshalWithOptions(&shown, yaml.IndentSequence(true))
}

func (p Privacy) withoutSecrets() Privacy {
	p.Detectors = maps.Clone(p.Detectors)
	for name, d := range p.Detectors {
		d.URL = withoutSecrets(d.URL)
		p.Detectors[name] = d
	}
	return p
}

// withoutSecrets hides the parts of a URL in which people put credentials.
func withoutSecrets(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return address
	}
	if u.User != nil {
		u.User = url.User("hidden")
	}
	query := u.Query()
	for name := range query {
		if name != "api-version" {
			query.Set(name, "hidden")
		}
	}
	u.RawQuery = query.Encode()
	return u.String()
}
