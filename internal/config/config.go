// Package config loads the layered configuration. A field's comment is its
// entry in the JSON Schema and in the reference page.
package config

import "time"

// Config is the whole configuration.
type Config struct {
	// Address of the proxy.
	Listen string `json:"listen"`
	// Serves HTTPS when both files are set.
	TLS TLS `json:"tls"`
	// The servers that requests can go to, by name. Set one to null to remove it.
	Providers map[string]Provider `json:"providers"`
	// Gets models that sluice does not know and, if it has no key of its own, the client's key.
	// Empty: anthropic for /v1/messages, else openai.
	DefaultProvider string `json:"default_provider"`
	// Names of your own for models, each a provider/model. They are listed in /v1/models, and never moved for cost.
	Aliases map[string]string `json:"aliases"`
	// The model that answers S3 requests.
	Local Local `json:"local"`
	// How a request's tier picks its model.
	Routing Routing `json:"routing"`
	// Compares cheap and strong answers on a sample of the traffic.
	Trials Trials `json:"trials"`
	// Adds models to the built-in catalogue, or corrects it, by provider/model.
	Prices map[string]Price `json:"prices"`
	// A price file in LiteLLM's format. It overrides the built-in catalogue, and prices overrides it.
	PriceFile string `json:"price_file"`
	// What counts as private.
	Privacy Privacy `json:"privacy"`
	// How attachments and images are read.
	Files Files `json:"files"`
	// Markers.
	Redact Redact `json:"redact"`
	// Custom routers.
	Routers []Router `json:"routers"`
	// Markdown files that replace the built-in prompts.
	Prompts Prompts `json:"prompts"`
	// Who may use the proxy.
	Auth Auth `json:"auth"`
	// Groups of clients with their own rules, models and budgets, by name.
	Teams map[string]Team `json:"teams"`
	// The database that holds spending, rate counts, the owners of objects at providers, and memory.
	Store Store `json:"store"`
	// Long-term memory for the clients that ask for it.
	Memory Memory `json:"memory"`
	// The dashboard and metrics.
	Admin Admin `json:"admin"`
	// Bounds on size and time.
	Limits Limits `json:"limits"`
	// Guards for agents.
	Governor Governor `json:"governor"`
	// The audit log.
	Audit Audit `json:"audit"`
	// The log on standard error.
	Log Log `json:"log"`
}

// TLS names a certificate and its key.
type TLS struct {
	// PEM file with the certificate chain.
	CertFile string `json:"cert_file"`
	// PEM file with the private key.
	KeyFile string `json:"key_file"`
}

// Prompts names the files that replace built-in prompts.
type Prompts struct {
	// The system prompt added to S3 requests. An empty file adds none.
	Guard string `json:"guard"`
	// The model judge's prompt.
	Judge string `json:"judge"`
	// The model detector's prompt.
	Detector string `json:"detector"`
}

// Admin configures the second listener.
type Admin struct {
	// Address of the dashboard and /metrics. Empty turns them off.
	Listen string `json:"listen"`
	// The dashboard's token. Beyond loopback, the dashboard is off without one.
	Token Secret `json:"token"`
}

// Limits bounds size and time.
type Limits struct {
	// The largest request body, after decompression. At most 1 GiB.
	MaxBodyBytes int64 `json:"max_body_bytes"`
	// The memory for requests at once: their bodies as they arrive, their JSON values, and large answers that are read whole. More wait briefly, then get a 503.
	MaxBytesInFlight int64 `json:"max_bytes_in_flight"`
	// For connecting to a provider.
	ConnectTimeout Duration `json:"connect_timeout"`
	// For a provider's first byte. An answer that is not streamed arrives whole within this.
	FirstByteTimeout Duration `json:"first_byte_timeout"`
	// For the silence within a provider's answer.
	IdleTimeout Duration `json:"idle_timeout"`
	// For a client to send its body, and to take each piece of the answer.
	ClientTimeout Duration `json:"client_timeout"`
	// For answers to finish after SIGTERM. A stream that takes longer ends in an error event.
	ShutdownGrace Duration `json:"shutdown_grace"`
}

// Governor configures the guards for agents.
type Governor struct {
	// Repeated tool calls.
	Loop Loop `json:"loop"`
	// What happens to a dangerous shell command: off, flag (recorded only) or block.
	Commands string `json:"commands" enum:"off,flag,block"`
	// Shortens old tool results.
	Trim bool `json:"trim"`
	// With more tool definitions than this, sends only this many of the most relevant, and those in use. 0: all.
	MaxTools int `json:"max_tools"`
}

// Loop configures loop detection.
type Loop struct {
	// The same call with the same result this often earns a note, and three times as often a stop. 0 turns it off.
	Repeats int `json:"repeats"`
	// How many of the latest calls are looked at.
	Window int `json:"window"`
}

// Log configures the log.
type Log struct {
	// info logs one line for each request.
	Level string `json:"level" enum:"debug,info,warn,error"`
	// json, or console for people.
	Format string `json:"format" enum:"json,console"`
}

// A Duration is written like 30s or 5m.
type Duration time.Duration

// MarshalText spells the duration as it is configured.
func (d Duration) MarshalText() ([]byte, error) { return []byte(time.Duration(d).String()), nil }
