package config

import (
	"maps"
	"slices"
	"strings"
)

// The kinds of provider.
const (
	KindOpenAI    = "openai"
	KindAnthropic = "anthropic"
	KindOllama    = "ollama"
	KindAzure     = "azure"
	KindBedrock   = "bedrock"
	KindVertex    = "vertex"
)

// Provider is a server that answers requests.
type Provider struct {
	// The API's root, usually ending in /v1. A query, such as ?api-version=..., is sent with every request.
	BaseURL string `json:"base_url"`
	// The API that it speaks. openai, the default, is any compatible server; azure, bedrock and vertex are those clouds' compatible endpoints, with their own authentication.
	Kind string `json:"kind,omitempty" enum:"openai,anthropic,ollama,azure,bedrock,vertex"`
	// Marks a server that you trust with S3 requests. It gets real values, and never a client's key.
	Local bool `json:"local,omitempty"`
	// The key itself.
	APIKey Secret `json:"api_key,omitempty"`
	// An environment variable that holds the key.
	APIKeyEnv string `json:"api_key_env,omitempty"`
	// A file that holds the key.
	APIKeyFile string `json:"api_key_file,omitempty"`
	// More keys. sluice stays on one until it gets a 429, and then takes the next.
	APIKeys []Secret `json:"api_keys,omitempty"`
	// Environment variables that hold more keys.
	APIKeyEnvs []string `json:"api_key_envs,omitempty"`
	// For vertex: the JSON file of a service account or a user. Empty: $GOOGLE_APPLICATION_CREDENTIALS.
	CredentialsFile string `json:"credentials_file,omitempty"`
	// For bedrock without a key: the access key to sign with. Empty: $AWS_ACCESS_KEY_ID, with the two variables that go with it.
	AccessKeyID Secret `json:"access_key_id,omitempty"`
	// Its secret.
	SecretAccessKey Secret `json:"secret_access_key,omitempty"`
	// Its session token, if it is a temporary key.
	SessionToken Secret `json:"session_token,omitempty"`
	// For bedrock without a key: the region to sign for. Empty: the one in base_url, else $AWS_REGION.
	Region string `json:"region,omitempty"`
	// Headers to add to every request.
	Headers map[string]Secret `json:"headers,omitempty"`
	// PEM file with a private certificate authority to trust as well.
	CAFile string `json:"ca_file,omitempty"`
	// The dialects that it serves itself; sluice translates the others. Empty: by its kind.
	APIs []string `json:"apis,omitempty" enum:"chat,responses,messages,completions"`
	// Set it for a server that rejects stream_options. Its streams then have no known cost.
	NoStreamUsage bool `json:"no_stream_usage,omitempty"`
}

// Local configures the answers to S3 requests.
type Local struct {
	// provider/model, of a provider marked local. Empty refuses S3 requests.
	Model string `json:"model"`
	// Other local models, in failover order.
	Fallbacks []string `json:"fallbacks"`
	// The largest context, in tokens, to ask of Ollama. 0: the model's own limit.
	MaxContext int `json:"max_context"`
	// Requests that one local provider is given at once.
	Concurrency int `json:"concurrency"`
	// Requests that may wait for it. More get a 429.
	Queue int `json:"queue"`
}

func (c *Config) validateProviders(p *problems) {
	if len(c.Providers) == 0 {
		p.add("providers is empty; add one, or choose a preset")
	}
	for name, provider := range c.Providers {
		if !isHTTP(provider.BaseURL) {
			p.add("providers.%s.base_url must be a URL such as https://api.example.com/v1", name)
		}
		if strings.Contains(name, "/") {
			p.add("providers.%s: a provider's name cannot hold a slash", name)
		}
	}
	c.DefaultProvider = strings.ToLower(c.DefaultProvider)
	if _, ok := c.Providers[c.DefaultProvider]; !ok && c.DefaultProvider != "" {
		p.add("default_provider is %q; %s", c.DefaultProvider, c.knownProviders())
	}
}

func (c *Config) knownProviders() string {
	return "the configured providers are: " + strings.Join(slices.Sorted(maps.Keys(c.Providers)), ", ")
}
