package config

import (
	"maps"
	"slices"
	"strings"
)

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

// Checkpoints lists the detectors of each part of a conversation.
type Checkpoints struct {
	// Users' messages, and all else that is no tool call or result.
	UserMessage []string `json:"user_message"`
	// Tool calls' arguments.
	ToolCall []string `json:"tool_call"`
	// Tools' results.
	ToolResult []string `json:"tool_result"`
}

var builtinDetectors = []string{"rules", "model"}

// Use reports whether any checkpoint lists the detector.
func (c Checkpoints) Use(detector string) bool {
	return slices.Contains(slices.Concat(c.UserMessage, c.ToolCall, c.ToolResult), detector)
}

func (c *Config) validateDetectors(p *problems) {
	for name, d := range c.Privacy.Detectors {
		if slices.Contains(builtinDetectors, name) {
			p.add("privacy.detectors.%s: a built-in detector has that name; choose another", name)
		}
		if !isHTTP(d.URL) {
			p.add("privacy.detectors.%s.url must be a URL such as http://127.0.0.1:5002", name)
		}
		if d.Threshold < 0 || d.Threshold > 1 {
			p.add("privacy.detectors.%s.threshold is %v; write a number from 0 to 1", name, d.Threshold)
		}
	}
	known, points := append(slices.Clone(builtinDetectors), slices.Sorted(maps.Keys(c.Privacy.Detectors))...), c.Privacy.Checkpoints
	for key, names := range map[string][]string{"user_message": points.UserMessage, "tool_call": points.ToolCall, "tool_result": points.ToolResult} {
		for i, name := range names {
			if names[i] = strings.ToLower(strings.TrimSpace(name)); !slices.Contains(known, names[i]) {
				p.add("privacy.checkpoints.%s[%d] is %q; write one of %s, or add it to privacy.detectors", key, i, name, strings.Join(known, ", "))
			}
		}
	}
}
