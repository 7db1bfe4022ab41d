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

// Routing configures cost routing.
type Routing struct {
	// When a request moves to its tier's model: down (only if that is known to be cheaper), always, or auto (only for the model "auto").
	Rewrite string `json:"rewrite" enum:"down,always,auto"`
	// Who picks the tier: embedded (the classifier), model (a local model), or hybrid (the model, when the classifier is unsure).
	Judge string `json:"judge" enum:"embedded,model,hybrid"`
	// The local model that judges. Empty: local.model.
	JudgeModel string `json:"judge_model"`
	// How long the judge may take before the classifier decides.
	JudgeTimeout Duration `json:"judge_timeout"`
	// From -1 (cheapest) to 1 (best quality).
	Bias float64 `json:"bias"`
	// A file from sluice tune. Its score then picks between the cheap and the strong model.
	Tuned string `json:"tuned"`
	// Reports what would be chosen and saved, and changes no model for cost.
	Shadow bool `json:"shadow"`
	// A model, or a list in failover order, for each tier. Unset, SIMPLE is gpt-6-luna at openai and claude-haiku-4-5 at anthropic, and the others keep the named model.
	Tiers map[string][]string `json:"tiers" keys:"SIMPLE,MEDIUM,COMPLEX,RESEARCH,REASONING"`
}

// Price describes one model. What is left out comes from the catalogue.
type Price struct {
	// Dollars per million input tokens.
	Input *float64 `json:"input,omitempty"`
	// Dollars per million output tokens.
	Output *float64 `json:"output,omitempty"`
	// Dollars per million input tokens read from the provider's cache.
	CachedInput float64 `json:"cached_input,omitempty"`
	// Dollars per million input tokens written to the provider's cache.
	CacheWrite float64 `json:"cache_write,omitempty"`
	// The same, for an entry that lasts an hour.
	CacheWriteHour float64 `json:"cache_write_hour,omitempty"`
	// The most tokens in a prompt.
	Context int `json:"context,omitempty"`
	// The most tokens in an answer.
	MaxOutput int `json:"max_output,omitempty"`
	// What it can do. A model that is new to the catalogue is taken to have them all.
	Abilities []string `json:"abilities,omitempty" enum:"tools,images,audio,files,schema,reasoning"`
	// Request parameters that it rejects, such as max_tokens or temperature.
	Rejects []string `json:"rejects,omitempty"`
	// The reasoning efforts that it takes, lowest first. none says that its thinking can be turned off.
	Efforts []string `json:"efforts,omitempty" enum:"none,minimal,low,medium,high,xhigh,max"`
	// How it departs from its API's usual rules; see providers.md.
	Quirks []string `json:"quirks,omitempty" enum:"thinks,thinking-budget,thinking-switch,binds-thinking,tools-need-responses,no-forced-tool,reasoning-returns,signs-calls,reasoning-details,plain-messages,strict-turns"`
	// The day on which it shuts down, such as 2027-01-14. From then on no request is moved to it.
	Retires string `json:"retires,omitempty"`
}

// Privacy configures detection.
type Privacy struct {
	// observe protects nothing: it sends every request on as it came, and only records what enforce would have done.
	Mode string `json:"mode" enum:"enforce,observe"`
	// What S3 text does. local sends the request to the local model. withhold puts a notice in place of the private
	// passage, tool result, file or embedding input, and the rest goes on. withhold_results does that only for tools' results and what a model wrote.
	Private string `json:"private" enum:"local,withhold,withhold_results"`
	// Each kind's level. S1 turns a kind off.
	Kinds map[string]string `json:"kinds" keys:"upper" enum:"S1,S2,S3"`
	// Values that are never findings. * stands for any characters within a word or an address, as in *@acme.example.
	Allow []string `json:"allow"`
	// Your own kinds, by name. They are S2 unless kinds says otherwise.
	Custom map[string]CustomKind `json:"custom" keys:"upper"`
	// What S3 in an earlier turn does: local keeps the conversation local; placeholder hides that turn from the cloud.
	History string `json:"history" enum:"local,placeholder"`
	// Where a request may go that holds something unread: audio, a link to a file, or a file or picture that could not be read.
	Unscannable string `json:"unscannable" enum:"allow,local,block"`
	// Rules that raise the level.
	Rules Rules `json:"rules"`
	// Outside detectors that speak Presidio's /analyze API, by name. They see the real text.
	Detectors map[string]Detector `json:"detectors"`
	// The detectors at each checkpoint: rules (all embedded detection), model, and those in detectors.
	Checkpoints Checkpoints `json:"checkpoints"`
	// The local model of the model detector. Empty: local.model.
	DetectorModel string `json:"detector_model"`
	// How long it may take for each 4 KB of text.
	DetectorTimeout Duration `json:"detector_timeout"`
}

// Observes reports whether requests are only recorded, and nothing is protected.
func (p Privacy) Observes() bool { return p.Mode == "observe" }

// Files configures the reading of attachments and images.
type Files struct {
	// Read images and scanned pages with Tesseract, if it is on the PATH.
	OCR bool `json:"ocr"`
	// Tesseract's languages, such as eng, deu or chi_sim. Each one more slows it down.
	Languages []string `json:"languages"`
	// How long one file may take. What is not read by then is unscannable.
	Timeout Duration `json:"timeout"`
}

// Detector is a service that finds values. It runs at the checkpoints that list its name.
type Detector struct {
	// Where it listens, such as http://127.0.0.1:5002.
	URL string `json:"url"`
	// The language that it is told the texts are in. Empty: en.
	Language string `json:"language,omitempty"`
	// The lowest score that counts, up to 1. 0: 0.35.
	Threshold float64 `json:"threshold,omitempty"`
	// The entities to ask for. Empty: all but DATE_TIME, LOCATION, NRP, ORGANIZATION and URL.
	Entities []string `json:"entities,omitempty"`
	// Headers to send, such as a key.
	Headers map[string]Secret `json:"headers,omitempty"`
	// How long it may take for each 32 KB of text. 0: 30s.
	Timeout Duration `json:"timeout,omitempty"`
}

// CustomKind says how to find a kind of your own.
type CustomKind struct {
	// Whole words or phrases, in any letter case.
	Keywords []string `json:"keywords,omitempty"`
	// RE2 expressions.
	Patterns []string `json:"patterns,omitempty"`
}

// Rules raise a request's level.
type Rules struct {
	// Whole words or phrases, in any letter case, by level.
	Keywords map[string][]string `json:"keywords" keys:"S2,S3"`
	// RE2 expressions, by level.
	Patterns map[string][]string `json:"patterns" keys:"S2,S3"`
	// Tool calls whose results take a level whatever they hold. At S2 the whole result becomes one marker.
	// At S1 it is never a private document, and its values are still hidden.
	Tools map[string]ToolRule `json:"tools" keys:"S1,S2,S3"`
	// The level of what is read from well-known credential files, such as ~/.ssh/id_ed25519.
	CredentialFiles string `json:"credential_files" enum:"S1,S2,S3"`
	// The level of what is read from .env files. Templates such as .env.example do not count.
	EnvFiles string `json:"env_files" enum:"S1,S2,S3"`
}

// ToolRule picks tool calls.
type ToolRule struct {
	// Tool names; * matches anything.
	Tools []string `json:"tools"`
	// Path globs, also found inside shell commands.
	Paths []string `json:"paths"`
}

// Checkpoints lists the detectors of each part of a conversation.
type Checkpoints struct {
	// Users' messages, and all else that is no tool call or result.
	UserMessage []string `json:"user_message"`
	// Tool calls' arguments.
	ToolCall []string `json:"tool_call"`
	// Tools' results.
	ToolResult []string `json:"tool_result"`
}

// Redact configures markers.
type Redact struct {
	// The key that markers are made with; give every replica the same.
	// Empty: made once and kept in the user's config folder.
	Key Secret `json:"key"`
	// What takes a value's place. natural gives people, emails, phones, addresses and birth dates realistic stand-ins.
	Style string `json:"style" enum:"marker,natural"`
	// Adds a short system note that asks the model to copy markers and stand-ins exactly.
	Hint bool `json:"hint"`
	// Hosts that a secret may be restored into a link to or a tool call for, such as api.github.com or *.acme.example.
	AllowHosts []string `json:"allow_hosts"`
	// MCP tools that a secret may be restored for, such as mcp__github__*.
	AllowTools []string `json:"allow_tools"`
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
