package config

import (
	"maps"
	"slices"

	"github.com/sluice-proxy/sluice/detect"
)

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

func (c *Config) validateKinds(p *problems) {
	known := slices.Sorted(maps.Keys(c.Privacy.Custom))
	for _, kind := range detect.Kinds() {
		known = append(known, string(kind))
	}
	for name := range c.Privacy.Custom {
		if !kindName.MatchString(name) {
			p.add("privacy.custom.%s: a kind's name is up to 40 letters, digits and underscores", name)
		}
	}
	for name := range c.Privacy.Kinds {
		if !slices.Contains(known, name) {
			p.add("unknown key %q; did you mean %q?", "privacy.kinds."+name, "privacy.kinds."+nearest(name, known))
		}
	}
}
