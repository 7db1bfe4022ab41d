// Package presets holds what sluice embeds as data: configuration presets, the
// prompts for the local model, and the catalogue of models.
package presets

import (
	"embed"
	"fmt"
	"strings"
)

//go:embed *.yaml prompts/*.md
var files embed.FS

// A Preset is a named layer of configuration.
type Preset struct {
	Name, Description string
}

// List returns the presets by name.
func List() []Preset {
	entries, _ := files.ReadDir(".") // embedded, so it is there
	var list []Preset
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".yaml"); ok {
			content, _ := files.ReadFile(entry.Name())
			first, _, _ := strings.Cut(string(content), "\n")
			list = append(list, Preset{name, strings.TrimSpace(strings.TrimPrefix(first, "#"))})
		}
	}
	return list
}

// Get returns a preset's YAML.
func Get(name string) ([]byte, error) {
	content, err := files.ReadFile(strings.ToLower(strings.TrimSpace(name)) + ".yaml")
	if err == nil {
		return content, nil
	}
	var names []string
	for _, p := range List() {
		names = append(names, p.Name)
	}
	return nil, fmt.Errorf("there is no preset %q; choose from: %s", name, strings.Join(names, ", "))
}

// Prompt returns the built-in guard, judge or detector prompt, and "" for any other name.
func Prompt(name string) string {
	content, _ := files.ReadFile("prompts/" + strings.ToLower(name) + ".md")
	return strings.TrimSpace(string(content))
}
