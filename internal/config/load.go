package config

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/knadh/koanf/providers/confmap"
	"github.com/knadh/koanf/v2"

	"github.com/sluice-proxy/sluice/presets"
)

//go:embed defaults.yaml
var defaults []byte

// Sources are the layers of a configuration. Later wins: built-in defaults,
// Presets, File, Env, Flags.
type Sources struct {
	Presets []string
	// File is a YAML file. Relative paths in the configuration start from its folder.
	File string
	// Content, if not nil, is read in place of File, which may then be empty.
	Content []byte
	// Env is the environment, as os.Environ gives it.
	Env []string
	// Flags are values by dotted key.
	Flags map[string]string
}

// Load merges the layers, checks the result and reads the keys that it points to.
func Load(s Sources) (*Config, error) {
	l := loader{k: koanf.New("\x00")} // names of models have dots
	l.yaml("the built-in defaults", defaults)
	for _, name := range s.Presets {
		content, err := presets.Get(name)
		if err != nil {
			return nil, err
		}
		l.yaml("preset "+name, content)
	}
	if s.File != "" || s.Content != nil {
		content := s.Content
		if content == nil {
			var err error
			if content, err = os.ReadFile(s.File); err != nil {
				return nil, fmt.Errorf("reading the config file: %w", err)
			}
		}
		l.yaml(cmp.Or(s.File, "the configuration"), content)
	}
	env := map[string]string{}
	for _, pair := range s.Env {
		name, value, _ := strings.Cut(pair, "=")
		env[name] = value
	}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if path, ok := envPath(name); ok {
			l.set(name, path, env[name])
		}
	}
	for key, value := range s.Flags {
		l.set("the command line", strings.Split(key, "."), value)
	}
	if l.err != nil {
		return nil, l.err
	}

	finish := func(k *koanf.Koanf) (*Config, error) {
		var c Config
		if err := k.UnmarshalWithConf("", &c, koanf.UnmarshalConf{Tag: "json"}); err != nil {
			return nil, err
		}
		c.anchor(filepath.Dir(s.File))
		if err := errors.Join(c.validate(), c.readKeys(env)); err != nil {
			return nil, err
		}
		return &c, nil
	}
	c, err := finish(l.k)
	if err == nil && len(c.Teams) > 0 {
		err = c.loadTeams(l.k, finish)
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

// PresetTiers returns the tiers of the preset that has a provider's name, if there is one.
func PresetTiers(provider string) map[string][]string { return presetTiers()[provider] }

var presetTiers = sync.OnceValue(func() map[string]map[string][]string {
	tiers := map[string]map[string][]string{}
	for _, preset := range presets.List() {
		if c, err := Load(Sources{Presets: []string{preset.Name}}); err == nil {
			tiers[preset.Name] = c.Routing.Tiers
		}
	}
	return tiers
})

var keySources = []string{"api_key", "api_key_env", "api_key_file", "api_keys", "api_key_envs"}

type loader struct {
	k   *koanf.Koanf
	err error
}

func (l *loader) yaml(source string, content []byte) {
	tree, err := decodeYAML(content)
	if err != nil {
		l.err = errors.Join(l.err, fmt.Errorf("%s: %w", source, err))
		return
	}
	l.merge(source, tree)
}

func (l *loader) set(source string, path []string, value string) {
	var tree any = typed(strings.TrimSpace(value)) // an env file or a Secret may leave a line end on it
	for _, key := range slices.Backward(path) {
		tree = map[string]any{key: tree}
	}
	l.merge(source, tree)
}

func (l *loader) merge(source string, tree any) {
	layer, err := conform(tree, reflect.TypeFor[Config](), "", "")
	if err != nil {
		l.err = errors.Join(l.err, fmt.Errorf("%s: %w", source, err))
		return
	}
	values, _ := layer.(map[string]any) // nil for an empty file
	providers, _ := values["providers"].(map[string]any)
	for name, provider := range providers {
		fields, _ := provider.(map[string]any)
		if provider == nil {
			delete(providers, name)
			l.k.Delete("providers\x00" + name)
		}
		// If a layer sets any source for a provider's key, the sources set by lower layers are dropped.
		if slices.ContainsFunc(keySources, func(key string) bool { return fields[key] != nil }) {
			for _, key := range keySources {
				l.k.Delete("providers\x00" + name + "\x00" + key)
			}
		}
	}
	l.err = errors.Join(l.err, l.k.Load(confmap.Provider(values, ""), nil))
}
