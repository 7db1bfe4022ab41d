package config

import (
	"cmp"
	"errors"
	"net/url"
	"regexp"
)

// knownHosts are the catalogue's names for providers, by their addresses.
var knownHosts = map[string]string{
	"api.openai.com": "openai", "api.anthropic.com": "anthropic", "generativelanguage.googleapis.com": "gemini", "api.deepseek.com": "deepseek",
	"api.groq.com": "groq", "api.mistral.ai": "mistral", "api.minimax.io": "minimax", "openrouter.ai": "openrouter",
}

// Host returns the catalogue's name for the provider that the configuration calls name.
func (p Provider) Host(name string) string {
	if p.Kind == KindAzure || p.Kind == KindBedrock || p.Kind == KindVertex {
		return p.Kind
	}
	if base, err := url.Parse(p.BaseURL); err == nil {
		return cmp.Or(knownHosts[base.Hostname()], name)
	}
	return name
}

var bedrockRegion = regexp.MustCompile(`bedrock-(?:mantle|runtime)\.([a-z0-9-]+)\.`)

// readCloudKey fills in a cloud's credentials from its usual variables. It asks no metadata server.
// Its errors begin with the field at fault.
func (p *Provider) readCloudKey(env map[string]string) error {
	switch {
	case p.CredentialsFile != "" && p.Kind != KindVertex:
		return errors.New("credentials_file needs kind: vertex")
	case p.AccessKeyID != "" && p.Kind != KindBedrock:
		return errors.New("access_key_id needs kind: bedrock")
	case p.Kind == KindVertex && !p.HasKey():
		p.CredentialsFile = env["GOOGLE_APPLICATION_CREDENTIALS"]
	case p.Kind == KindBedrock && !p.HasKey():
		if p.APIKey = trimmed(env["AWS_BEARER_TOKEN_BEDROCK"]); p.APIKey == "" {
			p.AccessKeyID, p.SecretAccessKey, p.SessionToken = trimmed(env["AWS_ACCESS_KEY_ID"]), trimmed(env["AWS_SECRET_ACCESS_KEY"]), trimmed(env["AWS_SESSION_TOKEN"])
		}
	}
	if p.AccessKeyID == "" {
		return nil
	}
	if found := bedrockRegion.FindStringSubmatch(p.BaseURL); found != nil {
		p.Region = cmp.Or(p.Region, found[1])
	}
	if p.Region = cmp.Or(p.Region, env["AWS_REGION"]); p.Region == "" {
		return errors.New("region is needed to sign requests; set it, such as us-east-1")
	}
	if p.SecretAccessKey == "" {
		return errors.New("secret_access_key is needed with an access key; set it, or $AWS_SECRET_ACCESS_KEY")
	}
	return nil
}
