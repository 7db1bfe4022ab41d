package config

import (
	"slices"
	"strings"

	"github.com/knadh/koanf/v2"
)

// An Override is a key of the config file that a later layer sets too, so that the file's value has no effect.
type Override struct {
	Key string `json:"key"`
	// By is the environment variable's name, or "the command line".
	By string `json:"by"`
}

// Overrides returns the keys in content, a config file or a part of one, that the environment or a flag overrides.
func (s Sources) Overrides(content []byte) []Override {
	file := loader{k: koanf.New("\x00")}
	file.yaml("", content)
	var all []Override
	add := func(by string, path []string, value string) {
		layer := loader{k: koanf.New("\x00")}
		layer.set(by, path, value)
		for _, key := range layer.k.Keys() {
			if value, isMap := layer.k.Get(key).(map[string]any); file.k.Exists(key) && (!isMap || len(value) > 0) { // maps are merged
				all = append(all, Override{strings.ReplaceAll(key, "\x00", "."), by})
			}
		}
	}
	for _, pair := range s.Env {
		name, value, _ := strings.Cut(pair, "=")
		if path, ok := envPath(name); ok {
			add(name, path, value)
		}
	}
	for key, value := range s.Flags {
		add("the command line", strings.Split(key, "."), value)
	}
	slices.SortFunc(all, func(a, b Override) int { return strings.Compare(a.Key+a.By, b.Key+b.By) })
	return all
}
