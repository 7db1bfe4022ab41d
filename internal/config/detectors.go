package config

import (
	"maps"
	"slices"
	"strings"
)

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
